#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "core/internal.hpp"
#include "isokern/dtype.hpp"

ISOKERN_INTERNAL_BEGIN
namespace isokern::detail {

/// A built-in reduction.
struct Fold {
  enum class Kind : std::uint8_t {
    none,
    sum,
    prod,
    min,
    max,
    argmin,
    argmax,
    mean,
    variance,
    deviation,
    exact_sum,
    exact_mean
  };
  Kind kind = Kind::none;
  double ddof = 0;
  explicit operator bool() const { return kind != Kind::none; }
  bool needs_index() const { return kind == Kind::argmin || kind == Kind::argmax; }
  bool needs_divisor() const { return kind == Kind::variance || kind == Kind::deviation; }
};

/// A fold's kernel text, for items of one dtype.
struct FoldText {
  std::string name;
  DType accumulator;
  std::string preamble, start, combine, neutral, finish;
  bool any_order = false;
  /// As in `primitives::Shortcuts`. The first has an empty entry if there are none.
  std::vector<std::string> vector_operators{""}, constant_fields{};
};

struct Operation;
/// Null unless the fold is just that operation applied by the tree, or for a mean, that and a division.
const Operation* combining_operation(Fold::Kind kind);

/// What sums and products accumulate in: integers and bools widen to 64 bits.
DType total_type(DType dtype);

/// The names that the text is written in.
struct FoldNames {
  std::string item, index, divisor, left, right;
};

FoldText fold_text(Fold::Kind kind, DType item, DType index, const FoldNames& names);

}  // namespace isokern::detail
ISOKERN_INTERNAL_END
