#include "graph/positions.hpp"

#include <utility>

namespace isokern::detail {
namespace {

// With neighbouring axes merged where one continues the other, and none of extent 1.
Layout collapsed(const Layout& layout) {
  Layout result{{}, {}, layout.offset};
  for (std::size_t d = 0; d < layout.rank(); ++d) {
    if (layout.shape[d] == 1) continue;
    if (result.rank() > 0 && result.strides.back() == layout.strides[d] * layout.shape[d]) {
      result.shape.back() *= layout.shape[d];
      result.strides.back() = layout.strides[d];
    } else {
      result.shape.push_back(layout.shape[d]);
      result.strides.push_back(layout.strides[d]);
    }
  }
  return result;
}

Shape index_of(std::int64_t number, const Shape& shape) {
  Shape index = shape;
  for (std::size_t d = shape.size(); d-- > 1; number /= shape[d]) index[d] = number % shape[d];
  if (!shape.empty()) index[0] = number;
  return index;
}

}  // namespace

Layout column_of(Layout layout, std::int64_t index) {
  layout.offset += index * layout.strides.back();
  layout.shape.pop_back();
  layout.strides.pop_back();
  return layout;
}

Layout numbers_among(const Shape& shape, std::uint64_t axes) {
  Layout numbers{shape, Shape(shape.size(), 0)};
  std::int64_t count = 1;
  for (std::size_t d = shape.size(); d-- > 0;) {
    if (axes >> d & 1) numbers.strides[d] = std::exchange(count, count * shape[d]);
  }
  return numbers;
}

// Each of the outer axes must move the index by a fixed step, with no carry from one axis to the next.
std::optional<Layout> composed(const Layout& outer, const Layout& inner) {
  Layout result{outer.shape, Shape(outer.rank(), 0), inner.offset};
  if (outer.size() == 0) return result;
  const Layout through = collapsed(inner);
  const Shape first = index_of(outer.offset, through.shape);
  Shape lowest = first, highest = first;
  for (std::size_t a = 0; a < through.rank(); ++a) result.offset += first[a] * through.strides[a];
  for (std::size_t d = 0; d < outer.rank(); ++d) {
    if (outer.shape[d] == 1 || outer.strides[d] == 0) continue;
    const Shape second = index_of(outer.offset + outer.strides[d], through.shape);
    for (std::size_t a = 0; a < through.rank(); ++a) {
      const std::int64_t step = second[a] - first[a];
      result.strides[d] += step * through.strides[a];
      (step < 0 ? lowest : highest)[a] += step * (outer.shape[d] - 1);
      if (lowest[a] < 0 || highest[a] >= through.shape[a]) return std::nullopt;
    }
  }
  return result;
}

}  // namespace isokern::detail
