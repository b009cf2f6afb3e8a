#include "isokern/sets.hpp"
#include "core/layout.hpp"
#include "core/text.hpp"
#include "isokern/elementwise.hpp"
#include "isokern/rearranging.hpp"
#include "isokern/reductions.hpp"
#include "isokern/selection.hpp"
#include "isokern/sort.hpp"
#include "ops/composing.hpp"

namespace isokern {

using namespace detail;

namespace {

// Up to here, comparing with each costs less than a search.
constexpr std::int64_t most_compared_members = 16;

Array members_by(const Array& a, const Array& b, bool wanted) {
  const Array values = unique(a);
  return copy_if(values, isin(values, b) == wanted);
}

}  // namespace

Array lexsort(ListOf<Array> keys, std::int64_t axis) {
  if (keys.empty()) throw TypeError("lexsort needs at least one key");
  std::vector<Array> reals;
  for (const Array& key : keys) {
    if (key.shape() != keys[0].shape())
      throw ValueError(
          cat("lexsort: the keys have shapes ", to_string(keys[0].shape()), " and ", to_string(key.shape())));
    if (key.dtype().is_complex()) reals.push_back(key.imag());
    reals.push_back(key.real());
  }
  if (keys[0].ndim() == 0) return constant_array(0, {}, int64, keys[0].device());
  const std::size_t d = checked_axis(axis, keys[0].ndim());
  Array order = argsort(reals[0], axis);
  for (std::size_t k = 1; k < reals.size(); ++k)
    order = sort_by_key(look_up_along(reals[k], order, d), {order}, axis).values[0];
  return order;
}

Array isin(const Array& a, const Array& items) {
  const DType common = promote_types(a.dtype(), items.dtype());
  const bool would_round = a.dtype().is_integer() && items.dtype().is_integer() && !common.is_integer();
  if (items.size() <= most_compared_members || common.is_complex() || would_round)
    return any(expand_dims(a, -1) == items.ravel(), -1);
  const Array sorted = sort(items, std::nullopt);
  return look_up(sorted, minimum(searchsorted(sorted, a), sorted.size() - 1)) == a;
}

Array digitize(const Array& x, const Array& bins, bool right) {
  if (bins.ndim() != 1)
    throw ValueError(cat("digitize: the bins must be a vector, not shape ", to_string(bins.shape())));
  const Side side = right ? Side::left : Side::right;
  if (bins.size() < 2) return searchsorted(bins, x, side);
  const Array earlier = bins[Slice{0, -1}], later = bins[Slice{1}], falls = any(later < earlier);
  require_all(!(falls & any(later > earlier)), "digitize: the bins must only rise or only fall");
  const Array found = searchsorted(where(falls, flip(bins), bins), x, side);
  return where(falls, bins.size() - found, found);
}

Array union1d(const Array& a, const Array& b) { return unique(append(a, b)); }
Array intersect1d(const Array& a, const Array& b) {
  return in_dtype_of(members_by(a, b, true), promote_types(a.dtype(), b.dtype()));
}
Array setdiff1d(const Array& a, const Array& b) { return members_by(a, b, false); }

Array setxor1d(const Array& a, const Array& b) {
  return unique_all(append(setdiff1d(a, b), setdiff1d(b, a)), {false, false, false, {}, false}).values;
}

}  // namespace isokern
