#include "ops/axes.hpp"

#include "core/layout.hpp"
#include "core/text.hpp"
#include "isokern/views.hpp"

namespace isokern::detail {
namespace {

Array with_axes_at(const Array& a, const Shape& axes, std::size_t at) {
  const Shape moved = checked_axes(axes, a.ndim());
  Shape order;
  for (const std::int64_t axis : axis_range(0, std::int64_t(a.ndim()))) {
    if (std::find(moved.begin(), moved.end(), axis) == moved.end()) order.push_back(axis);
  }
  for (const std::int64_t axis : moved) order.insert(at++, axis);
  return a.transpose(order);
}

}  // namespace

Shape axis_range(std::int64_t first, std::int64_t last) {
  Shape axes;
  while (first < last) axes.push_back(first++);
  return axes;
}

Shape checked_axes(const Shape& axes, std::size_t rank) {
  Shape checked;
  for (const std::int64_t axis : axes) {
    const auto d = std::int64_t(checked_axis(axis, rank));
    if (std::find(checked.begin(), checked.end(), d) != checked.end())
      throw ValueError(cat("axis ", axis, " is repeated in ", to_string(axes)));
    checked.push_back(d);
  }
  return checked;
}

Array with_axes_last(const Array& a, const Shape& axes) {
  return with_axes_at(a, axes, a.ndim() - axes.size());
}
Array with_axes_first(const Array& a, const Shape& axes) { return with_axes_at(a, axes, 0); }

Array with_rank(Array a, std::size_t rank) {
  while (a.ndim() < rank) a = expand_dims(a, 0);
  return a;
}

}  // namespace isokern::detail
