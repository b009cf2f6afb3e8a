#include "isokern/views.hpp"

#include "core/text.hpp"
#include "graph/expression.hpp"
#include "graph/operation.hpp"
#include "isokern/creation.hpp"
#include "isokern/elementwise.hpp"
#include "ops/axes.hpp"

namespace isokern {

using namespace detail;

namespace {

const Layout& layout_of(const Array& array) { return handle_of(array).layout; }
Array with_layout(const Array& array, const Layout& layout) { return view_of(array, array.dtype(), layout); }

// A view of one member of each item.
Array member(const Array& array, DType dtype, std::size_t byte_offset, std::size_t count = 0) {
  const std::size_t whole = array.dtype().size();
  if (whole % dtype.size() != 0 || byte_offset % dtype.size() != 0) {
    throw ValueError(cat("the ", dtype.name(), " in a ", array.dtype().name(),
                         " is not spaced in whole items, so no view can show it"));
  }
  const auto ratio = std::int64_t(whole / dtype.size());
  Layout layout = layout_of(array);
  for (std::int64_t& stride : layout.strides) stride *= ratio;
  layout.offset = layout.offset * ratio + std::int64_t(byte_offset / dtype.size());
  if (count) {
    layout.shape.push_back(std::int64_t(count));
    layout.strides.push_back(1);
  }
  return view_of(array, dtype, layout);
}

}  // namespace

Array Array::reshape(const Shape& requested) const {
  Shape target = requested;
  if (std::count(target.begin(), target.end(), -1) > 1)
    throw ValueError(cat("reshape: only one extent may be -1, and the shape is ", to_string(requested)));
  auto* unknown = std::find(target.begin(), target.end(), -1);
  if (unknown != target.end()) *unknown = 1;
  const std::int64_t known = checked_size(target, 1);
  if (unknown != target.end() && known != 0) *unknown = size() / known;
  if (checked_size(target, 1) != size() || (unknown != target.end() && known == 0)) {
    throw ValueError(
        cat("cannot reshape an array of shape ", to_string(shape()), " into shape ", to_string(requested)));
  }
  if (target == shape()) return *this;
  const std::optional<Layout> layout = layout_of(*this).reshaped(target);
  return layout ? with_layout(*this, *layout) : copy().reshape(target);
}

Array Array::transpose(const Shape& axes) const {
  Shape order = axis_range(0, std::int64_t(ndim()));
  std::reverse(order.begin(), order.end());
  if (!axes.empty()) {
    if (axes.size() != ndim())
      throw ValueError(cat("transpose: axes ", to_string(axes), " do not match shape ", to_string(shape())));
    order = checked_axes(axes, ndim());
  }
  return with_layout(*this, layout_of(*this).permuted(order));
}

Array Array::view(DType target) const {
  if (target == dtype()) return *this;
  Layout layout = layout_of(*this);
  const auto from = std::int64_t(dtype().size()), to = std::int64_t(target.size());
  const Storage& storage = *handle_of(*this).storage;
  bool possible = !storage.is_ready() || storage.buffer()->address() % target.alignment() == 0;
  if (from != to) {
    possible =
        possible && ndim() > 0 && (layout.strides.back() == 1 || layout.shape.back() <= 1 || size() == 0);
    const auto rescale = [&](std::int64_t& items) {
      possible = possible && items * from % to == 0;
      items = items * from / to;
    };
    for (std::size_t d = 0; d + 1 < ndim(); ++d) {
      if (layout.shape[d] > 1 && size() > 0) rescale(layout.strides[d]);
    }
    rescale(layout.offset);
    if (ndim() > 0) {
      rescale(layout.shape.back());
      layout.strides.back() = 1;
    }
  }
  if (!possible) {
    throw ValueError(cat("cannot view ", dtype().name(), " items of shape ", to_string(shape()), " as ",
                         target.name(),
                         ": the last axis must be contiguous, aligned, and a whole number of the new items"));
  }
  return view_of(*this, target, layout);
}

Array Array::real() const { return dtype().is_complex() ? member(*this, dtype().element(), 0) : *this; }

Array Array::imag() const {
  return dtype().is_complex() ? member(*this, dtype().element(), dtype().size() / 2) : zeros_like(*this);
}

Array Array::field(std::string_view name) const {
  const std::span<const Field> fields = dtype().fields();
  for (const Field& field : fields) {
    if (field.name == name) return member(*this, field.dtype, field.offset, field.count);
  }
  throw ValueError(cat(dtype().name(), " has no field '", name, "'"));
}

Array broadcast_to(const Array& a, const Shape& shape) {
  return with_layout(a, layout_of(a).broadcast_to(shape));
}

Array expand_dims(const Array& a, std::int64_t axis) {
  Layout layout = layout_of(a);
  const std::size_t at = checked_axis(axis, a.ndim() + 1);
  layout.shape.insert(at, 1);
  layout.strides.insert(at, 0);
  return with_layout(a, layout);
}

Array squeeze(const Array& a, const std::optional<Shape>& axes) {
  if (a.ndim() == 0 && (axes == Shape{0} || axes == Shape{-1})) return a;
  std::vector<bool> chosen(a.ndim());
  for (const std::int64_t axis : checked_axes(axes.value_or(Shape()), a.ndim())) chosen[axis] = true;
  Shape kept;
  for (std::size_t d = 0; d < a.ndim(); ++d) {
    if (chosen[d] && a.shape()[d] != 1)
      throw ValueError(cat("cannot squeeze axis ", d, " of shape ", to_string(a.shape())));
    if (axes ? !chosen[d] : a.shape()[d] != 1) kept.push_back(std::int64_t(d));
  }
  return with_layout(a, layout_of(a).permuted(kept));
}

Array swapaxes(const Array& a, std::int64_t first, std::int64_t second) {
  Shape order = axis_range(0, std::int64_t(a.ndim()));
  std::swap(order[checked_axis(first, a.ndim())], order[checked_axis(second, a.ndim())]);
  return a.transpose(order);
}

Array moveaxis(const Array& a, std::int64_t from, std::int64_t to) {
  Shape order = axis_range(0, std::int64_t(a.ndim()));
  const std::size_t axis = checked_axis(from, a.ndim());
  order.erase(axis);
  order.insert(checked_axis(to, a.ndim()), std::int64_t(axis));
  return a.transpose(order);
}

Array matrix_transpose(const Array& a) { return swapaxes(a, -1, -2); }

std::vector<Array> unstack(const Array& a, std::int64_t axis) {
  const Array moved = moveaxis(a, axis, 0);
  std::vector<Array> views;
  for (std::int64_t k = 0; k < moved.shape()[0]; ++k) views.push_back(moved[k]);
  return views;
}

std::vector<Array> broadcast_arrays(ListOf<Array> arrays) {
  Shape shape;
  for (const Array& a : arrays) shape = broadcast_shapes(shape, a.shape());
  std::vector<Array> views;
  for (const Array& a : arrays) views.push_back(broadcast_to(a, shape));
  return views;
}

Array slice_axis(const Array& a, std::int64_t axis, const Slice& slice) {
  Layout layout = layout_of(a);
  const std::size_t d = checked_axis(axis, a.ndim());
  const Progression range = progression(slice, layout.shape[d]);
  layout.offset += range.start * layout.strides[d];
  layout.shape[d] = range.count;
  layout.strides[d] *= range.step;
  return with_layout(a, layout);
}

Array diagonal(const Array& a, std::int64_t offset, std::int64_t axis1, std::int64_t axis2) {
  const std::size_t rows = checked_axis(axis1, a.ndim()), columns = checked_axis(axis2, a.ndim());
  if (rows == columns) throw ValueError(cat("diagonal: both axes are ", rows));
  offset = std::max(offset, -a.shape()[rows]);
  Layout layout = layout_of(slice_axis(a, offset < 0 ? axis1 : axis2, {std::abs(offset)}));
  layout.shape.push_back(std::min(layout.shape[rows], layout.shape[columns]));
  layout.strides.push_back(layout.strides[rows] + layout.strides[columns]);
  for (const std::size_t axis : {std::max(rows, columns), std::min(rows, columns)}) {
    layout.shape.erase(axis);
    layout.strides.erase(axis);
  }
  return with_layout(a, layout);
}

Array flip(const Array& a, const std::optional<Shape>& axes) {
  const Shape list = axes.value_or(axis_range(0, std::int64_t(a.ndim())));
  Array result = a;
  for (std::int64_t axis : checked_axes(list, a.ndim())) result = slice_axis(result, axis, {.step = -1});
  return result;
}

Array as_strided(const Array& a, const Shape& shape, const Shape& strides, std::int64_t offset) {
  const Layout layout{shape, strides, layout_of(a).offset + offset};
  const auto capacity = std::int64_t(handle_of(a).storage->bytes() / a.dtype().size());
  bool inside = shape.size() == strides.size() && offset >= -capacity && offset <= capacity;
  for (std::size_t d = 0; inside && d < shape.size(); ++d) {
    inside = shape[d] <= 1 ||
             (strides[d] <= capacity / (shape[d] - 1) && strides[d] >= -capacity / (shape[d] - 1));
  }
  const bool is_empty = shape.size() == strides.size() && checked_size(shape, 1) == 0;
  if (!is_empty && !(inside && layout.bounds().first >= 0 && layout.bounds().second <= capacity)) {
    throw ValueError(cat("as_strided: shape ", to_string(shape), " with strides ", to_string(strides),
                         " and offset ", offset, " does not lie within the ", capacity, " items of memory"));
  }
  return with_layout(a, layout);
}

std::pair<Array, std::int64_t> underlying_memory(const Array& a) {
  const Layout all = Layout::contiguous({std::int64_t(handle_of(a).storage->bytes())});
  return {view_of(a, uint8, all), layout_of(a).offset * std::int64_t(a.dtype().size())};
}

Array ascontiguousarray(const Array& a) { return a.is_contiguous() ? a : a.copy(); }

}  // namespace isokern
