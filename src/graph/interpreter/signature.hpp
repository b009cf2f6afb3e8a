// The dtypes that the built-in loops are made for.
#pragma once

#include "core/dtype_traits.hpp"
#include "graph/folds.hpp"
#include "graph/operation.hpp"

namespace isokern::interpreter {

struct Signature {
  DType inputs[3], result;
};

/// Of the loop whose first operand is the number `dtype`.
inline Signature signature_of(const detail::Operation& operation, DType dtype) {
  using Typing = detail::Operation::Typing;
  Signature signature{{dtype, dtype, dtype}, dtype};
  if (operation.typing == Typing::test) signature.result = bool_;
  if (operation.typing == Typing::part) signature.result = dtype.element();
  if (operation.typing != Typing::given) return signature;
  const std::string_view name = operation.name;
  if (name == "where") signature.inputs[2] = bool_;
  if (name == "angle") signature.result = dtype.element();
  if (name == "ldexp") signature.inputs[1] = int32;
  if (name == "frexp_exponent") signature.result = int32;
  if (name == "real_bits") signature.result = unsigned_type(dtype.size());
  if (name == "mixed_order") signature = {{dtype, uint64}, int8};
  return signature;
}

inline Signature signature_of(detail::Fold::Kind kind, DType item) {
  return {{item, int64, item}, detail::Fold{kind}.needs_index() ? int64 : item};
}

}  // namespace isokern::interpreter
