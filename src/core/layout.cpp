#include "core/layout.hpp"

#include <numeric>

#include "core/text.hpp"
#include "isokern/error.hpp"

namespace isokern {

std::string to_string(const Shape& shape) {
  std::string out = "(";
  for (std::size_t d = 0; d < shape.size(); ++d) out += cat(d ? ", " : "", shape[d]);
  return out + (shape.size() == 1 ? ",)" : ")");
}

Shape broadcast_shapes(const Shape& a, const Shape& b) {
  const Shape& shorter = a.size() < b.size() ? a : b;
  Shape result = a.size() < b.size() ? b : a;
  for (std::size_t d = 0; d < shorter.size(); ++d) {
    std::int64_t& extent = result[d + result.size() - shorter.size()];
    if (extent == 1) {
      extent = shorter[d];
    } else if (shorter[d] != 1 && shorter[d] != extent) {
      throw ValueError(cat("shapes ", to_string(a), " and ", to_string(b), " do not broadcast together"));
    }
  }
  return result;
}

Layout Layout::contiguous(const Shape& shape, std::int64_t offset) {
  Layout layout{shape, shape, offset};
  std::int64_t stride = 1;
  for (std::size_t d = shape.size(); d-- > 0;) {
    layout.strides[d] = stride;
    stride *= std::max<std::int64_t>(shape[d], 1);
  }
  return layout;
}

bool Layout::is_contiguous() const {
  std::int64_t stride = 1;
  for (std::size_t d = rank(); d-- > 0;) {
    if (shape[d] != 1 && strides[d] != stride) return size() == 0;
    stride *= shape[d];
  }
  return true;
}

bool Layout::repeats_items() const {
  for (std::size_t d = 0; d < rank(); ++d) {
    if (shape[d] > 1 && strides[d] == 0) return size() != 0;
  }
  return false;
}

std::pair<std::int64_t, std::int64_t> Layout::bounds() const {
  if (size() == 0) return {offset, offset};
  std::int64_t low = offset, high = offset;
  for (std::size_t d = 0; d < rank(); ++d) (strides[d] < 0 ? low : high) += (shape[d] - 1) * strides[d];
  return {low, high + 1};
}

Layout Layout::broadcast_to(const Shape& target) const {
  Layout result{target, Shape(target.size(), 0), offset};
  bool fits = rank() <= target.size();
  for (std::size_t d = 0; fits && d < rank(); ++d) {
    const std::size_t to = d + target.size() - rank();
    if (shape[d] == target[to]) {
      result.strides[to] = strides[d];
    } else {
      fits = shape[d] == 1;
    }
  }
  if (!fits) throw ValueError(cat("shape ", to_string(shape), " does not broadcast to ", to_string(target)));
  return result;
}

std::optional<Layout> Layout::reshaped(const Shape& target) const {
  Layout result = contiguous(target, offset);
  if (is_contiguous()) return result;
  // From the innermost axis outwards, hand out runs of evenly spaced items.
  std::size_t from = rank();
  std::int64_t run = 1, stride = 1;
  for (std::size_t d = target.size(); d-- > 0;) {
    while (run % target[d] != 0) {
      if (shape[--from] == 1) continue;
      if (run == 1) stride = strides[from];
      if (strides[from] != run * stride) return std::nullopt;
      run *= shape[from];
    }
    result.strides[d] = stride;
    stride *= target[d];
    run /= target[d];
  }
  return result;
}

Layout Layout::permuted(const Shape& axes) const {
  Layout result{{}, {}, offset};
  for (std::int64_t axis : axes) {
    result.shape.push_back(shape[axis]);
    result.strides.push_back(strides[axis]);
  }
  return result;
}

Shape Box::extents() const {
  Shape extents = high;
  for (std::size_t axis = 0; axis < low.size(); ++axis)
    extents[axis] = std::max<std::int64_t>(0, high[axis] - low[axis]);
  return extents;
}

bool Box::empty() const {
  const Shape all = extents();
  return std::find(all.begin(), all.end(), 0) != all.end();
}

Layout Layout::narrowed(const Box& box) const {
  Layout part = *this;
  const Shape extents = box.extents();
  for (std::size_t k = 0, axis = rank() - extents.size(); k < extents.size(); ++k, ++axis) {
    part.shape[axis] = extents[k];
    part.offset += box.low[k] * strides[axis];
  }
  return part;
}

bool same_items(const Layout& a, const Layout& b) {
  if (a.offset != b.offset || a.shape != b.shape) return false;
  for (std::size_t d = 0; d < a.rank(); ++d) {
    if (a.shape[d] > 1 && a.strides[d] != b.strides[d]) return false;
  }
  return true;
}

bool may_overlap(const Layout& a, std::size_t a_item_bytes, const Layout& b, std::size_t b_item_bytes) {
  if (a.size() == 0 || b.size() == 0) return false;
  const auto a_bytes = std::int64_t(a_item_bytes), b_bytes = std::int64_t(b_item_bytes);
  const auto [a_low, a_high] = a.bounds();
  const auto [b_low, b_high] = b.bounds();
  if (a_high * a_bytes <= b_low * b_bytes || b_high * b_bytes <= a_low * a_bytes) return false;
  if (a_bytes != b_bytes) return true;
  // Interleaved views, such as x[0::2] and x[1::2], differ modulo all their strides.
  std::int64_t step = 0;
  for (const Layout* layout : {&a, &b}) {
    for (std::size_t d = 0; d < layout->rank(); ++d) {
      if (layout->shape[d] > 1) step = std::gcd(step, layout->strides[d]);
    }
  }
  return step == 0 || (a.offset - b.offset) % step == 0;
}

std::int64_t checked_size(const Shape& shape, std::size_t item_bytes) {
  if (shape.size() > max_dimensions) {
    throw ValueError(cat("an array has at most ", max_dimensions, " dimensions, not ", shape.size()));
  }
  auto bytes = std::int64_t(item_bytes);
  std::int64_t items = 1;
  for (std::int64_t extent : shape) {
    if (extent < 0) throw ValueError(cat("shape ", to_string(shape), " has a negative extent"));
    if (__builtin_mul_overflow(bytes, std::max<std::int64_t>(extent, 1), &bytes) || bytes >> 62) {
      throw ValueError(cat("shape ", to_string(shape), " is too big: it needs more than 2^62 bytes"));
    }
    items *= extent;
  }
  return items;
}

std::size_t checked_axis(std::int64_t axis, std::size_t rank) {
  const auto count = std::int64_t(rank);
  if (axis < -count || axis >= count) {
    throw AxisError(cat("axis ", axis, " is out of bounds for an array of dimension ", rank));
  }
  return axis < 0 ? axis + count : axis;
}

Progression progression(std::int64_t start, std::int64_t stop, std::int64_t step) {
  if (step == 0) throw ValueError("a slice's or range's step cannot be zero");
  const __int128 distance = __int128(stop) - start;
  const __int128 count = (distance + step + (step > 0 ? -1 : 1)) / step;
  if (count >> 62 > 0)
    throw ValueError(cat("the range from ", start, " to ", stop, " has more than 2^62 items"));
  return {start, count > 1 ? step : 1, count > 0 ? std::int64_t(count) : 0};
}

Progression progression(const Slice& slice, std::int64_t extent) {
  const bool forwards = slice.step > 0;
  const std::int64_t low = forwards ? 0 : -1, high = forwards ? extent : extent - 1;
  const auto resolve = [&](std::optional<std::int64_t> index, std::int64_t absent) {
    return index ? std::clamp(*index < 0 ? *index + extent : *index, low, high) : absent;
  };
  Progression result = progression(resolve(slice.start, forwards ? low : high),
                                   resolve(slice.stop, forwards ? high : low), slice.step);
  if (result.count == 0) result.start = 0;
  return result;
}

}  // namespace isokern
