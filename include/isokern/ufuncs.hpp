// The `reduce`, `accumulate` and `outer` of NumPy's ufuncs. The first two follow the tree.
#pragma once

#include "isokern/reductions.hpp"

ISOKERN_API_BEGIN
namespace isokern {

/// The associative functions of two items.
enum class Ufunc {
  add,
  multiply,
  minimum,
  maximum,
  fmin,
  fmax,
  logical_and,
  logical_or,
  logical_xor,
  bitwise_and,
  bitwise_or,
  bitwise_xor,
  hypot,
  logaddexp
};

/// By its name above, if there is one.
std::optional<Ufunc> find_ufunc(std::string_view name);

struct ReduceOptions {
  Axes axes{};
  bool keepdims = false;
  std::optional<DType> dtype{};
  /// Bools that broadcast to the array. The items that it leaves out count as the neutral element, or for a
  /// minimum or a maximum as `initial`.
  std::optional<Array> where{};
  std::optional<Argument> initial{};  ///< Combined with the result, from the left.
};

/// `sum`, `prod`, `min`, `max`, `any` and `all` with NumPy's `where` and `initial`, and their relatives.
Array reduce(Ufunc ufunc, const Array& a, const ReduceOptions& options = {});
Array accumulate(Ufunc ufunc, const Array& a, std::int64_t axis = 0, std::optional<DType> dtype = {});
/// The function of every pair of items, with the axes of `a` and then those of `b`: `outer_with(subtract, a,
/// b)`.
Array outer_with(Array (*function)(const Argument&, const Argument&), const Array& a, const Array& b);

}  // namespace isokern
ISOKERN_API_END
