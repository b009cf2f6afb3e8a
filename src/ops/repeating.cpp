#include "core/layout.hpp"
#include "core/text.hpp"
#include "isokern/creation.hpp"
#include "isokern/elementwise.hpp"
#include "isokern/histogram.hpp"
#include "isokern/reductions.hpp"
#include "isokern/scan.hpp"
#include "isokern/views.hpp"
#include "ops/axes.hpp"

namespace isokern {
namespace {

// Each axis splits into repeats of the whole, its items, and repeats of each item.
Array repeated(const Array& a, const Shape& of_whole, const Shape& of_each) {
  Shape had, wanted, result;
  for (std::size_t d = 0; d < a.ndim(); ++d) {
    const Shape split = {of_whole[d], a.shape()[d], of_each[d]};
    result.push_back(checked_size(split, 1));
    for (std::size_t k = 0; k < split.size(); ++k) {
      if (split[k] <= 1) continue;  // That keeps the axes few.
      had.push_back(k == 1 ? split[k] : 1);
      wanted.push_back(split[k]);
    }
  }
  if (checked_size(result, 1) == 0) return empty(result, a.dtype(), a.device());
  return broadcast_to(a.reshape(had), wanted).copy().reshape(result);
}

void check_count(std::int64_t count) {
  if (count < 0) throw ValueError(cat("repeat: the count must not be negative, and is ", count));
}

}  // namespace

Array tile(const Array& a, const Shape& counts) {
  if (std::any_of(counts.begin(), counts.end(), [](std::int64_t count) { return count < 0; }))
    throw ValueError(cat("tile: reps must not be negative, and is ", to_string(counts)));
  const Array padded = detail::with_rank(a, counts.size());
  Shape of_whole(padded.ndim() - counts.size(), 1);
  of_whole.append(counts.data(), counts.size());
  return repeated(padded, of_whole, Shape(padded.ndim(), 1));
}

Array repeat(const Array& a, const Argument& counts, std::optional<std::int64_t> axis) {
  if (!axis || (a.ndim() == 0 && (axis == 0 || axis == -1))) return repeat(a.ravel(), counts, 0);
  const std::size_t d = checked_axis(*axis, a.ndim());
  const Array* each = counts.array();
  if (!counts.dtype().is_integer() && counts.dtype() != bool_ && !(each && each->size() == 0))
    throw TypeError(cat("repeat: the counts must be integers, not ", counts.dtype().name()));
  if (!each || each->size() == 1) {
    Shape of_each(a.ndim(), 1);
    check_count(of_each[d] = (each ? each->scalar() : *counts.scalar()).as<std::int64_t>());
    return repeated(a, Shape(a.ndim(), 1), of_each);
  }
  if (each->shape() != Shape{a.shape()[d]}) {
    throw ValueError(
        cat("repeat: the counts have shape ", to_string(each->shape()), ", for ", a.shape()[d], " items"));
  }
  if (each->size() == 0) return a.copy();
  const Array wide = each->to_device(a.device()).astype(int64);
  check_count(min(wide).item<std::int64_t>());
  // An item's source is the number of runs that end before it.
  return take(a, cumsum(bincount(cumsum(wide))[Slice{0, -1}]), d);
}

}  // namespace isokern
