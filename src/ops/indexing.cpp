// Reading and writing through an index.
#include "core/text.hpp"
#include "graph/expression.hpp"
#include "graph/picking.hpp"
#include "graph/writes.hpp"
#include "isokern/creation.hpp"
#include "isokern/elementwise.hpp"
#include "isokern/kernel.hpp"
#include "isokern/selection.hpp"
#include "isokern/views.hpp"
#include "ops/composing.hpp"
#include "ops/deposit.hpp"
#include "ops/own_kernel.hpp"
#include "ops/subscript.hpp"

namespace isokern {

using namespace detail;

namespace {

Subscript subscript_of(const Array& array, ListOf<Index> index) {
  return {handle_of(array).layout, array.device(), index};
}

// Whether no later index names the same item. Racing writes would differ from device to device.
Array is_last(const Subscript& subscript) {
  static const detail::OwnKernel clear({"const long *number, uint *last", "last[number[i]] = 0", "", "put"});
  static const detail::OwnKernel claim(
      {"const long *number, uint *last", "atomic_max(last + number[i], (uint)i)", "", "put"});
  static const detail::OwnKernel check(
      {"const long *number, const uint *last, bool *won", "won[i] = last[number[i]] == i", "", "put"});
  const Array numbers = subscript.numbers();
  if (numbers.size() > UINT32_MAX)
    throw ValueError("assignment through index arrays takes fewer than 2^32 indices at a time");
  const Array last = empty({subscript.candidates()}, uint32, numbers.device());
  Array won = empty(numbers.shape(), bool_, numbers.device());
  clear(eval(numbers), last);
  claim(numbers, last);
  check(numbers, last, won);
  return won;
}

void write_through(const Array& array, const Subscript& subscript, const Argument& value) {
  check_writable(array);
  const Array positions = subscript.positions(), values = values_for(positions, value, array.dtype());
  const Subscript::Findings found = subscript.check(/*is_preview=*/true);
  if (positions.size() == 0) return;
  const journal::Quiet quiet;
  const bool can_race = subscript.may_repeat() && value.array() && value.array()->size() > 1;
  if ((can_race || array.device().kind() == DeviceKind::cpu) && subscript.rest().size() == 1 &&
      try_to_store_last(array, {positions, values, found.first, found.end}))
    return;
  store_items(array, can_race ? where(subscript.spread(is_last(subscript)), positions, -1) : positions,
              values);
}

// As int64, counted from the start.
Array checked_indices(const Array& indices, std::size_t axis, const Shape& shape) {
  if (indices.dtype() == bool_) throw IndexError("an index array must hold integers here, not bools");
  std::vector<Index> index(axis, Slice{});
  index.emplace_back(indices);
  const Subscript subscript(Layout::contiguous(shape), indices.device(), index);
  subscript.check(/*is_preview=*/false);
  return subscript.numbers();
}

std::vector<Index> along(std::size_t axis, const Array& indices) {
  std::vector<Index> index(axis, Slice{});
  index.emplace_back(indices.dtype() == bool_ ? indices.astype(int64) : indices);
  return index;
}

}  // namespace

Array Array::at(ListOf<Index> index) const {
  // A whole mask needs no positions.
  if (index.size() == 1 && is_mask(index[0]) && std::get<Array>(index[0]).shape() == shape())
    return copy_if(*this, std::get<Array>(index[0]));
  const Subscript subscript = subscript_of(*this, index);
  if (!subscript.has_arrays()) return view_of(*this, dtype(), subscript.rest());
  subscript.check(/*is_preview=*/false);
  return lazy_pick(*this, subscript.positions());
}

Array Array::operator[](const Index& index) const { return at(std::span(&index, 1)); }

void Array::set_at(ListOf<Index> index, const Argument& value) const {
  // Under a whole mask, one value needs no positions, and others need none along each axis.
  if (const Array* mask = index.size() == 1 && is_mask(index[0]) ? &std::get<Array>(index[0]) : nullptr;
      mask && mask->shape() == shape()) {
    if (value.scalar()) return assign(where(*mask, value.scalar()->to(dtype()), *this));
    if (ndim() > 1 && is_contiguous()) return ravel().set_at({mask->ravel()}, value);
  }
  const Subscript subscript = subscript_of(*this, index);
  if (!subscript.has_arrays()) return view_of(*this, dtype(), subscript.rest()).assign(value);
  write_through(*this, subscript, value);
}

Array take(const Array& a, const Array& indices, std::optional<std::int64_t> axis) {
  return axis ? a.at(along(checked_axis(*axis, a.ndim()), indices)) : a.ravel().at(along(0, indices));
}

Array take_along_axis(const Array& a, const Array& indices, std::int64_t axis) {
  if (indices.ndim() != a.ndim()) {
    throw ValueError(cat("take_along_axis: shapes ", to_string(a.shape()), " and ",
                         to_string(indices.shape()), " differ in dimension"));
  }
  const std::size_t chosen = checked_axis(axis, a.ndim());
  Layout others = handle_of(a).layout;
  others.shape[chosen] = 1;
  const Array places = checked_indices(indices, chosen, a.shape());
  return lazy_pick(a, moved_positions(places * a.strides()[chosen], others));
}

void put(const Array& a, const Array& indices, const Argument& values) {
  if (a.ndim() <= 1 || a.is_contiguous()) return a.ravel().set_at(along(0, indices), values);
  Array flat = checked_indices(indices, 0, {a.size()});
  std::vector<Index> index(a.ndim());
  for (std::size_t d = a.ndim(); d-- > 0; flat = floor_divide(flat, a.shape()[d]))
    index[d] = flat % a.shape()[d];
  a.set_at(index, values);
}

}  // namespace isokern
