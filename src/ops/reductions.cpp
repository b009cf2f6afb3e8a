#include "isokern/reductions.hpp"

#include <cmath>

#include "core/text.hpp"
#include "graph/expression.hpp"
#include "isokern/elementwise.hpp"
#include "ops/axes.hpp"
#include "ops/typing.hpp"

namespace isokern {

using namespace detail;

namespace {

using Kind = Fold::Kind;

struct Reduced {
  primitives::AxisMask along = 0;
  Shape shape;
  std::int64_t count = 1;

  Reduced(const Array& a, const Axes& axes, bool keepdims) {
    if (!axes.list()) along = (primitives::AxisMask(1) << a.ndim()) - 1;
    if (a.ndim() == 0 && (axes.list() == Shape{0} || axes.list() == Shape{-1})) return;  // as in NumPy
    for (std::int64_t axis : checked_axes(axes.list().value_or(Shape()), a.ndim()))
      along |= primitives::AxisMask(1) << axis;
    for (std::size_t d = 0; d < a.ndim(); ++d) {
      const bool goes = along >> d & 1;
      count *= goes ? a.shape()[d] : 1;
      if (!goes || keepdims) shape.push_back(goes ? 1 : a.shape()[d]);
    }
  }
};

Array fold(const char* name, Fold how, const Array& a, const Reduced& reduced, DType item, DType result) {
  const bool takes_vectors = how.kind <= Kind::max || how.kind == Kind::mean;
  if (!item.is_number() && !(takes_vectors && item.kind() == DType::Kind::vector))
    throw TypeError(cat(name, " is not defined for ", item.name()));
  return lazy_fold(how, a, reduced.along, item, result, reduced.shape);
}

Array extreme(const char* name, Kind kind, const Array& a, const Axes& axes, bool keepdims) {
  const Reduced reduced(a, axes, keepdims);
  if (reduced.count == 0)
    throw ValueError(cat(name, " of no items has no value: the shape is ", to_string(a.shape())));
  return fold(name, {kind}, a, reduced, a.dtype(), Fold{kind}.needs_index() ? int64 : a.dtype());
}

Array in_dtype(const char* name, Kind kind, const Array& a, const Axes& axes, bool keepdims, DType dtype) {
  return fold(name, {kind}, a, Reduced(a, axes, keepdims), dtype, dtype);
}

DType mean_type(DType dtype) {
  return dtype.element().is_real() || dtype.kind() == DType::Kind::structure ? dtype
                                                                             : promote_types(dtype, float64);
}

Array unary(const char* name, const Argument& x) { return apply(operation(name), {{&x}}); }

Array spread(const char* name, Kind kind, const Array& a, const Axes& axes, bool keepdims, double ddof) {
  const DType dtype = mean_type(a.dtype());
  if (!dtype.is_complex()) return fold(name, {kind, ddof}, a, Reduced(a, axes, keepdims), dtype, dtype);
  const Array real = var(unary("real", a), axes, keepdims, ddof),
              imag = var(unary("imag", a), axes, keepdims, ddof);
  return kind == Kind::variance ? real + imag : sqrt(real + imag);
}

}  // namespace

Array sum(const Array& a, const Axes& axes, bool keepdims, std::optional<DType> dtype) {
  return in_dtype("sum", Kind::sum, a, axes, keepdims, dtype.value_or(total_type(a.dtype())));
}

Array prod(const Array& a, const Axes& axes, bool keepdims, std::optional<DType> dtype) {
  return in_dtype("prod", Kind::prod, a, axes, keepdims, dtype.value_or(total_type(a.dtype())));
}

Array mean(const Array& a, const Axes& axes, bool keepdims, std::optional<DType> dtype) {
  Array result = in_dtype("mean", Kind::mean, a, axes, keepdims, mean_type(dtype.value_or(a.dtype())));
  return dtype && *dtype != result.dtype() ? result.astype(*dtype) : result;
}

Array min(const Array& a, const Axes& axes, bool keepdims) {
  return extreme("min", Kind::min, a, axes, keepdims);
}
Array max(const Array& a, const Axes& axes, bool keepdims) {
  return extreme("max", Kind::max, a, axes, keepdims);
}
Array argmin(const Array& a, const Axes& axes, bool keepdims) {
  return extreme("argmin", Kind::argmin, a, axes, keepdims);
}
Array argmax(const Array& a, const Axes& axes, bool keepdims) {
  return extreme("argmax", Kind::argmax, a, axes, keepdims);
}
Array any(const Array& a, const Axes& axes, bool keepdims) {
  return in_dtype("any", Kind::max, a, axes, keepdims, bool_);
}
Array all(const Array& a, const Axes& axes, bool keepdims) {
  return in_dtype("all", Kind::min, a, axes, keepdims, bool_);
}
Array count_nonzero(const Array& a, const Axes& axes, bool keepdims) {
  return sum(a.astype(bool_), axes, keepdims);
}

Array var(const Array& a, const Axes& axes, bool keepdims, double ddof) {
  return spread("var", Kind::variance, a, axes, keepdims, ddof);
}
Array stddev(const Array& a, const Axes& axes, bool keepdims, double ddof) {
  return spread("std", Kind::deviation, a, axes, keepdims, ddof);
}

Array norm(const Array& a, const Axes& axes, bool keepdims, double order) {
  if (a.dtype() == float16) return norm(a.astype(float32), axes, keepdims, order).astype(float16);
  const Array x = a.dtype() == mean_type(a.dtype()) ? a : a.astype(mean_type(a.dtype()));
  if (order == 2) return sqrt(sum(unary("squared_abs", x), axes, keepdims));
  if (order == 1) return sum(abs(x), axes, keepdims);
  if (order == 0) return sum(x != 0, axes, keepdims, x.dtype().element());
  if (std::isinf(order))
    return order > 0 ? in_dtype("norm", Kind::max, abs(x), axes, keepdims, x.dtype().element())
                     : min(abs(x), axes, keepdims);
  return pow(sum(pow(abs(x), order), axes, keepdims), 1 / order);
}

Statistics statistics(const Array& a, const Axes& axes, bool keepdims, bool compensated) {
  if (!a.dtype().is_number() || a.dtype().is_complex())
    throw TypeError(cat("statistics is not defined for ", a.dtype().name()));
  const bool exact = compensated && a.dtype().is_real();
  Statistics result{
      Reduced(a, axes, keepdims).count,
      min(a, axes, keepdims),
      max(a, axes, keepdims),
      in_dtype("sum", exact ? Kind::exact_sum : Kind::sum, a, axes, keepdims, total_type(a.dtype())),
      in_dtype("mean", compensated ? Kind::exact_mean : Kind::mean, a, axes, keepdims, mean_type(a.dtype())),
      var(a, axes, keepdims)};
  eval({result.min, result.max, result.sum, result.mean, result.variance});
  return result;
}

}  // namespace isokern
