#include "core/layout.hpp"
#include "core/text.hpp"
#include "isokern/creation.hpp"
#include "isokern/elementwise.hpp"
#include "isokern/rearranging.hpp"
#include "isokern/reductions.hpp"
#include "isokern/sort.hpp"
#include "ops/composing.hpp"

namespace isokern {

using namespace detail;

namespace {

// What goes after an array along one axis. What goes before it is the same, mirrored.
class Margin {
 public:
  Margin(const Array& a, std::int64_t axis, std::int64_t width)
      : a_(a), axis_(axis), width_(width), n_(a.shape()[axis]), shape_(with_extent(a.shape(), axis, width)) {}

  Array filled(const Argument& value) const { return constant_array(value, shape_, a_.dtype(), a_.device()); }
  Array edge() const { return cut({n_ - 1}); }

  Array wrapped() const { return width_ <= n_ ? cut({0, width_}) : look_up_along(a_, steps(0) % n_, axis_); }

  // A reflection skips the edge's own item, and a symmetric one does not.
  Array mirrored(std::int64_t skipped, bool odd) const {
    const std::int64_t run = n_ - skipped;
    if (run == 0) return filled(edge());
    if (width_ <= run) {
      const Array items = flip(cut({run - width_, run}), Shape{axis_});
      return odd ? filled(2 * edge() - items) : items;
    }
    const Array at = steps(n_), phase = at % (2 * run), is_back = phase >= n_;
    Array items = look_up_along(a_, where(is_back, n_ - 1 + run - phase, phase), axis_);
    if (!odd) return items;
    const Array rise = 2 * (edge() - cut({0, 1})) * floor_divide(at, 2 * run).astype(a_.dtype());
    return filled(where(is_back, 2 * edge() - items, items) + rise);
  }

  Array ramp(const Argument& end) const {
    const DType wide = a_.device().info().has_double ? promote_types(a_.dtype(), float64)
                                                     : promote_types(a_.dtype(), float32);
    const Array far = constant_array(end, {}, wide, a_.device());
    const Array values = (width_ - steps(1)).astype(wide) * ((edge() - far) / width_) + far;
    return filled(a_.dtype().is_integer() ? floor(values) : values);
  }

  Array statistic(PadMode mode, std::int64_t length) const {
    if (length < 1) throw ValueError(cat("pad: stat_length must be above 0, and is ", length));
    Array items = cut({n_ - std::min(length, n_)});
    if (mode == PadMode::minimum) return filled(min(items, axis_, true));
    if (mode == PadMode::maximum) return filled(max(items, axis_, true));
    if (mode == PadMode::median) {
      const std::int64_t count = items.shape()[axis_];
      const Array sorted = sort(items, axis_), last = slice_axis(sorted, axis_, {-1});
      items = where(isnan(last), last, slice_axis(sorted, axis_, {(count - 1) / 2, count / 2 + 1}));
    }
    const Array middle = mean(items, axis_, true);
    return filled(a_.dtype().is_integer() ? rint(middle) : middle);
  }

 private:
  Array cut(const Slice& slice) const { return slice_axis(a_, axis_, slice); }
  Array steps(std::int64_t first) const {
    return lying_along(arange(first, first + width_, 1, int64, a_.device()), axis_, a_.ndim());
  }

  const Array& a_;
  std::int64_t axis_, width_, n_;
  Shape shape_;
};

Array margin_after(const Array& a, std::int64_t axis, std::int64_t width, const PadOptions& options,
                   const Argument& value, std::int64_t length) {
  const Margin margin(a, axis, width);
  if (options.mode != PadMode::constant && a.shape()[axis] == 0)
    throw ValueError(cat("pad: axis ", axis, " is empty, so only a constant can extend it"));
  switch (options.mode) {
    case PadMode::constant: return margin.filled(value);
    case PadMode::edge: return margin.filled(margin.edge());
    case PadMode::reflect: return margin.mirrored(1, options.odd);
    case PadMode::symmetric: return margin.mirrored(0, options.odd);
    case PadMode::wrap: return margin.wrapped();
    case PadMode::linear_ramp: return margin.ramp(value);
    default: return margin.statistic(options.mode, length);
  }
}

}  // namespace

Array pad(const Array& a, ListOf<std::pair<std::int64_t, std::int64_t>> widths, const PadOptions& options) {
  if (widths.size() != 1 && widths.size() != a.ndim())
    throw ValueError(
        cat("pad: there are ", widths.size(), " pairs of widths for shape ", to_string(a.shape())));
  const auto lengths = options.stat_length.value_or(std::pair(INT64_MAX, INT64_MAX));
  Array result = a;
  for (std::int64_t axis = 0; axis < std::int64_t(a.ndim()); ++axis) {
    const auto [before, after] = widths[widths.size() == 1 ? 0 : axis];
    if (std::min(before, after) < 0 || std::max(before, after) > INT64_MAX / 4)
      throw ValueError(cat("pad: the widths ", before, " and ", after, " must be from 0 to 2^61"));
    std::vector<Array> parts;
    if (before) {
      const Shape turned = {axis};
      parts.push_back(
          flip(margin_after(flip(result, turned), axis, before, options, options.values.first, lengths.first),
               turned));
    }
    parts.push_back(result);
    if (after)
      parts.push_back(margin_after(result, axis, after, options, options.values.second, lengths.second));
    if (parts.size() > 1) result = concatenate(parts, axis);
  }
  return result.handle() == a.handle() ? a.astype(a.dtype()) : result;
}

}  // namespace isokern
