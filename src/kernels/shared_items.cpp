#include "kernels/shared_items.hpp"

#include <map>

#include "graph/storage.hpp"

namespace isokern::detail {
namespace {

// Whether `rest` is within `slack` above some sum of multiples of the steps, each from 0 to its count. The
// steps fall. If `budget` runs out, it is taken to be.
bool is_reached(std::span<const std::pair<std::int64_t, std::int64_t>> steps, std::int64_t rest,
                std::int64_t slack, int& budget) {
  if (steps.empty()) return rest >= 0 && rest <= slack;
  std::int64_t reach = slack;
  for (const auto& [step, count] : steps.subspan(1)) reach += step * count;
  const auto [step, count] = steps[0];
  for (std::int64_t k = std::max<std::int64_t>(0, (rest - reach) / step); k <= count && k * step <= rest;
       ++k) {
    if (--budget < 0 || is_reached(steps.subspan(1), rest - k * step, slack, budget)) return true;
  }
  return false;
}

// Blocks of one matrix have bounds that overlap, and yet no item in common.
bool share_bytes(const Layout& a, std::size_t a_item, const Layout& b, std::size_t b_item) {
  std::map<std::int64_t, std::int64_t, std::greater<>> counts;
  for (const auto& [layout, item] : {std::pair{&a, a_item}, {&b, b_item}}) {
    for (std::size_t d = 0; d < layout->rank(); ++d) {
      if (layout->strides[d] != 0)
        counts[std::abs(layout->strides[d]) * std::int64_t(item)] += layout->shape[d] - 1;
    }
  }
  // Counting a's bytes up from its first and b's down from its last, the two must add up to the distance.
  const std::int64_t distance =
      b.bounds().second * std::int64_t(b_item) - 1 - a.bounds().first * std::int64_t(a_item);
  const std::vector<std::pair<std::int64_t, std::int64_t>> steps(counts.begin(), counts.end());
  int budget = 1 << 20;
  return is_reached(steps, distance, std::int64_t(a_item + b_item) - 2, budget);
}

}  // namespace

bool are_same_items(const Array& a, const Array& b) {
  const Handle &first = handle_of(a), &second = handle_of(b);
  if (first.storage != second.storage || first.dtype.size() != second.dtype.size()) return false;
  const std::optional<Layout> reshaped =
      first.layout.size() == second.layout.size() ? second.layout.reshaped(first.layout.shape) : std::nullopt;
  return reshaped && same_items(first.layout, *reshaped);
}

bool may_share_items(const Array& a, const Array& b) {
  const Handle &first = handle_of(a), &second = handle_of(b);
  if (!may_overlap(*first.storage, first.dtype, first.layout, *second.storage, second.dtype, second.layout))
    return false;
  if (first.storage != second.storage) return true;
  return share_bytes(first.layout, first.dtype.size(), second.layout, second.dtype.size());
}

}  // namespace isokern::detail
