// Reductions, with NumPy's names and dtypes. All follow the tree, and fuse the expression they are given.
// They are lazy too: several given to one `eval` share a pass.
#pragma once

#include "isokern/array.hpp"

ISOKERN_API_BEGIN
namespace isokern {

/// One axis, a list of them, or by default all.
class Axes {
 public:
  Axes() = default;
  template <std::integral T>
  Axes(T axis) : list_(Shape{std::int64_t(axis)}) {}
  Axes(std::initializer_list<std::int64_t> axes) : list_(axes) {}
  Axes(const Shape& axes) : list_(axes) {}
  const std::optional<Shape>& list() const { return list_; }

 private:
  std::optional<Shape> list_;
};

/// Integers and bools are summed as 64-bit integers unless `dtype` says otherwise.
Array sum(const Array& a, const Axes& axes = {}, bool keepdims = false, std::optional<DType> dtype = {});
Array prod(const Array& a, const Axes& axes = {}, bool keepdims = false, std::optional<DType> dtype = {});
Array mean(const Array& a, const Axes& axes = {}, bool keepdims = false, std::optional<DType> dtype = {});

/// NaN wins, and ties go to the first. With nothing to reduce they throw ValueError.
Array min(const Array& a, const Axes& axes = {}, bool keepdims = false);
Array max(const Array& a, const Axes& axes = {}, bool keepdims = false);
/// Over several axes, the index counts in C order among them.
Array argmin(const Array& a, const Axes& axes = {}, bool keepdims = false);
Array argmax(const Array& a, const Axes& axes = {}, bool keepdims = false);

Array any(const Array& a, const Axes& axes = {}, bool keepdims = false);
Array all(const Array& a, const Axes& axes = {}, bool keepdims = false);
Array count_nonzero(const Array& a, const Axes& axes = {}, bool keepdims = false);

/// One pass, with no cancellation. The divisor is the count less `ddof`. `stddev` is NumPy's `std`.
Array var(const Array& a, const Axes& axes = {}, bool keepdims = false, double ddof = 0);
Array stddev(const Array& a, const Axes& axes = {}, bool keepdims = false, double ddof = 0);

/// The vector norm of any order, infinities included, of the items along the axes.
Array norm(const Array& a, const Axes& axes = {}, bool keepdims = false, double order = 2);

/// Products summed by the tree. Large real and integer matrices are multiplied in tiles.
Array dot(const Array& a, const Array& b);
Array vdot(const Array& a, const Array& b);
Array matmul(const Array& a, const Array& b);
Array outer(const Array& a, const Array& b);
/// The sums of `conj(a) * b` along an axis.
Array vecdot(const Array& a, const Array& b, std::int64_t axis = -1);
/// Summed over pairs of axes: those listed, or the last `count` of `a` and the first of `b`.
Array tensordot(const Array& a, const Array& b, const Shape& a_axes, const Shape& b_axes);
Array tensordot(const Array& a, const Array& b, std::int64_t count = 2);

struct Statistics {
  std::int64_t count = 0;
  Array min, max, sum, mean, variance;
};

/// All in one pass. With `compensated`, the sum and the mean carry their rounding errors along, which
/// about doubles their precision.
Statistics statistics(const Array& a, const Axes& axes = {}, bool keepdims = false, bool compensated = false);

}  // namespace isokern
ISOKERN_API_END
