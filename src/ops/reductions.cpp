#include "isokern/reductions.hpp"

#include <bit>
#include <cmath>

#include "core/text.hpp"
#include "graph/expression.hpp"
#include "isokern/elementwise.hpp"
#include "isokern/views.hpp"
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

constexpr std::int64_t many_items = 1 << 16, longest_written_choice = 4, shortest_turned_row = 8;

// The kept axis whose items lie closest, unless that is the last one already, or a folded one is closer.
std::optional<std::int64_t> axis_to_turn(const Array& a, primitives::AxisMask along) {
  std::int64_t closest = -1, last = -1;
  for (std::int64_t d = 0; d < std::int64_t(a.ndim()); ++d) {
    if (a.shape()[d] == 1) continue;
    if (a.strides()[d] != 0 && (closest < 0 || std::abs(a.strides()[d]) <= std::abs(a.strides()[closest])))
      closest = d;
    if (!(along >> d & 1)) last = d;
  }
  return closest < 0 || closest == last || along >> closest & 1 ? std::nullopt : std::optional(closest);
}

// Neighbouring results should have neighbouring items. The results are fewer, so they are turned instead.
Array fold_turned(Fold how, const Array& a, const Reduced& reduced, DType item, DType result,
                  std::int64_t axis) {
  const Array turned = moveaxis(a, axis, -1);
  const primitives::AxisMask before = (primitives::AxisMask(1) << axis) - 1,
                             along = (reduced.along & before) | (reduced.along >> 1 & ~before);
  Shape shape = turned.shape();
  for (std::size_t d = 0; d < shape.size(); ++d) shape[d] = along >> d & 1 ? 1 : shape[d];
  return moveaxis(lazy_fold(how, turned, along, item, result, shape), -1, axis)
      .astype(result)
      .reshape(reduced.shape);
}

// Which of a few items is the first least or greatest one. A NaN is both. A test of `best` for that would
// keep g++ from vectorising.
Array chosen_place(const Array& a, std::int64_t axis, bool least) {
  const Array items = moveaxis(a, axis, 0);
  Array best = items[0], has_nan = isnan(best);
  Argument place = Scalar(0).to(uint8);
  for (std::int64_t k = 1; k < items.shape()[0]; ++k) {
    const Array item = items[k], loses = least ? best <= item : best >= item;
    const Array stays = a.dtype().is_real() ? loses | has_nan : loses;
    place = where(stays, place, Scalar(k).to(uint8));
    if (k + 1 < items.shape()[0]) best = where(stays, best, item), has_nan = has_nan | isnan(item);
  }
  return place.array()->astype(int64);
}

Array fold(const char* name, Fold how, const Array& a, const Reduced& reduced, DType item, DType result) {
  const bool takes_vectors = how.kind <= Kind::max || how.kind == Kind::mean;
  if (!item.is_number() && !(takes_vectors && item.kind() == DType::Kind::vector))
    throw TypeError(cat(name, " is not defined for ", item.name()));
  if (a.size() >= many_items && a.dtype().is_number()) {
    if (how.needs_index() && std::has_single_bit(reduced.along) && reduced.count > 1 &&
        reduced.count <= longest_written_choice && !item.is_complex())
      return chosen_place(a, std::countr_zero(reduced.along), how.kind == Kind::argmin)
          .reshape(reduced.shape);
    if (const auto axis = axis_to_turn(a, reduced.along); axis && reduced.count >= shortest_turned_row)
      return fold_turned(how, a, reduced, item, result, *axis);
  }
  return lazy_fold(how, to_be_walked(a, reduced.along), reduced.along, item, result, reduced.shape);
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
  // A view as bools may hold any byte.
  return sum(a.dtype() == bool_ ? a != false : a.astype(bool_), axes, keepdims);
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
