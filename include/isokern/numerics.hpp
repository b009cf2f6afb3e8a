// Calculus on samples, and functions that are pieced together, with NumPy's names and results.
#pragma once

#include "isokern/array.hpp"

ISOKERN_API_BEGIN
namespace isokern {

/// Every shift with any overlap; as many as the longer vector has items; or those with a full overlap.
enum class Overlap { full, same, valid };

/// Of two vectors. Each result is the tree's sum over the shorter one's items, in the order in which they
/// meet the longer one's, with 0 for those past its ends.
Array convolve(const Array& a, const Array& v, Overlap mode = Overlap::full);
Array correlate(const Array& a, const Array& v, Overlap mode = Overlap::valid);

struct InterpOptions {
  std::optional<Argument> left{}, right{};  ///< The values outside. By default, those at the ends.
  std::optional<double> period{};
};
/// Straight lines between the points (`xp`, `fp`), at `x`. Without a period, `xp` must not decrease.
Array interp(const Array& x, const Array& xp, const Array& fp, const InterpOptions& options = {});

struct DiffOptions {
  std::int64_t n = 1;
  std::optional<Array> prepend{}, append{};
};
/// The n-th differences, after joining what goes before and after.
Array diff_n(const Array& a, std::int64_t axis, const DiffOptions& options);
/// Central differences along one axis. `spacing` is a number, or a vector of coordinates.
Array gradient(const Array& f, std::int64_t axis = -1, const Argument& spacing = 1.0,
               std::int64_t edge_order = 1);
/// `spacing` is a number, or an array of coordinates: a vector, or one that broadcasts with `y`.
Array trapezoid(const Array& y, const Argument& spacing = 1.0, std::int64_t axis = -1);
/// Jumps of at least `discont`, by default half the period, are shortened by whole periods.
Array unwrap(const Array& p, const Scalar& period = 6.283185307179586, std::int64_t axis = -1,
             std::optional<double> discont = {});

/// By Horner's rule, with the highest power's coefficient first.
Array polyval(const Array& coefficients, const Array& x);
/// sin(pi x) / (pi x)
Array sinc(const Array& x);
Array heaviside(const Argument& x, const Argument& at_zero);
/// The choice of the first condition that holds.
Array select(ListOf<Array> conditions, ListOf<Argument> choices, const Argument& otherwise = 0);

}  // namespace isokern
ISOKERN_API_END
