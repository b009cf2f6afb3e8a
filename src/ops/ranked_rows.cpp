// Radix selection, from the highest digit down. A pass counts the next digit of the keys that start as a
// wanted item does, and the counts tell that item's digit. Nothing is read by the host. Short rows are sorted
// instead, and many very short ones by an expression over their columns.
#include "ops/ranked_rows.hpp"

#include <bit>
#include <cmath>

#include "core/dtype_traits.hpp"
#include "graph/expression.hpp"
#include "isokern/creation.hpp"
#include "isokern/elementwise.hpp"
#include "isokern/reductions.hpp"
#include "isokern/scan.hpp"
#include "isokern/sort.hpp"
#include "isokern/views.hpp"
#include "ops/scatter.hpp"

namespace isokern::detail {
namespace {

// These decide the speed, and no result.
constexpr std::int64_t shortest_selected_row = 1 << 13, most_selected_ranks = 16, items_for_each_count = 4;
constexpr std::int64_t longest_exchanged_row = 16, most_exchanged_ranks = 6, fewest_exchanged_rows = 1 << 18;
constexpr int wide_digit = 11, narrow_digit = 8;

int key_bits(DType dtype) { return 8 * int(dtype.size()); }
DType key_type(DType dtype) { return dtype.size() == 8 ? uint64 : uint32; }
std::uint64_t top_bit(DType dtype) { return std::uint64_t(1) << (key_bits(dtype) - 1); }

// Unsigned, and in the items' order: see device/sort/keys.h.
Array keys_of(const Array& items) {
  const DType dtype = items.dtype(), key = key_type(dtype);
  const std::uint64_t sign = top_bit(dtype);
  if (!dtype.is_real()) return items.astype(key) + (dtype.kind() == DType::Kind::signed_int ? sign : 0);
  const Argument argument = items;
  const Array bits =
      lazy_operation(operation("real_bits"), {{&argument}}, {{dtype}}, unsigned_type(dtype.size()))
          .astype(key);
  const Array size = bits & (sign - 1);
  return where(isnan(items), 2 * sign - 1, where(bits == size, sign + size, sign - size));
}

Array items_of(const Array& keys, DType dtype) {
  const std::uint64_t sign = top_bit(dtype);
  if (!dtype.is_real()) return (keys - (dtype.kind() == DType::Kind::signed_int ? sign : 0)).astype(dtype);
  return where(keys >= sign, keys - sign, (sign - keys) | sign)
      .astype(unsigned_type(dtype.size()))
      .view(dtype);
}

// A column with `step` times each row's number.
Array row_starts(const Array& rows, std::int64_t step) {
  return lazy_positions(rows.device().context(), {{rows.shape()[0], 1}, {step, 0}});
}

// Batcher's merge exchange, on whole columns.
void sort_across(std::vector<Array>& columns) {
  const std::size_t count = columns.size(), top = std::bit_ceil(count) / 2;
  for (std::size_t bit = top; bit > 0; bit /= 2) {
    for (std::size_t reach = top, side = 0, gap = bit; gap > 0; gap = reach - bit, reach /= 2, side = bit) {
      for (std::size_t k = 0; k + gap < count; ++k) {
        if ((k & bit) != side) continue;
        const Array least = minimum(columns[k], columns[k + gap]);
        columns[k + gap] = maximum(columns[k], columns[k + gap]), columns[k] = least;
      }
    }
  }
}

}  // namespace

RankedRows::RankedRows(const Array& rows, std::int64_t ranks) : rows_(rows) {
  const std::int64_t count = rows.shape()[0], length = rows.shape()[1];
  const bool may_have_nan = rows.dtype().is_real();
  numbers_ = broadcast_to(lazy_number(rows.device().context(), Scalar(length).to(int64)), {count, 1});
  if (length <= longest_exchanged_row && count >= fewest_exchanged_rows && ranks <= most_exchanged_ranks) {
    const Array keys = keys_of(rows);
    for (std::int64_t k = 0; k < length; ++k) columns_.push_back(slice_axis(keys, 1, {k, k + 1}));
    sort_across(columns_);
    if (may_have_nan) numbers_ = count_nonzero(rows == rows, 1, true);
    return;
  }
  if (length < shortest_selected_row || ranks > most_selected_ranks ||
      (ranks << narrow_digit) * items_for_each_count > length) {
    rows_ = sort(rows);
    if (may_have_nan) numbers_ = count_nonzero(rows_ == rows_, 1, true);
    return;
  }
  if (rows.strides()[1] != 1) rows_ = eval(rows.copy());
  const int bits = key_bits(rows.dtype());
  digit_bits_ =
      bits > 16 && (ranks << wide_digit) * 8 * items_for_each_count <= length ? wide_digit : narrow_digit;
  const std::int64_t radix = std::int64_t(1) << digit_bits_;
  const auto bins = [&] {
    const Array digits = keys_of(rows_) >> (bits - digit_bits_);
    return (may_have_nan ? where(isnan(rows_), radix, digits) : digits).astype(int64) +
           row_starts(rows_, radix + 1);
  };
  top_counts_ = binned_totals(bins(), 1, count * (radix + 1), int64).reshape({count, radix + 1});
  if (may_have_nan) numbers_ = length - slice_axis(top_counts_, 1, {radix});
}

Array RankedRows::selected(const Array& ranks) const {
  runtime::Context& context = rows_.device().context();
  const std::int64_t count = rows_.shape()[0], wanted = ranks.shape()[1];
  const DType key = key_type(rows_.dtype());
  // For each rank: the digits known so far, and its rank among the keys that start with them.
  Array prefix, rest = broadcast_to(ranks, {count, wanted});
  for (int shift = key_bits(rows_.dtype()); shift > 0;) {
    const int known = shift, bits = std::min(digit_bits_, shift);
    const std::int64_t radix = std::int64_t(1) << bits;
    shift -= bits;
    Array counts;
    if (!prefix.handle()) {
      counts = expand_dims(slice_axis(top_counts_, 1, {0, radix}), 1);
    } else {
      // Ranks with one prefix share the counts of the first of them.
      const auto bins = [&] {
        const Array keys = keys_of(rows_), high = keys >> known;
        Array slot = lazy_number(context, Scalar(-1).to(int32));
        for (std::int64_t k = wanted; k-- > 0;)
          slot = where(high == slice_axis(prefix, 1, {k, k + 1}), k << bits, slot);
        const Array own = slot | ((keys >> shift) & (radix - 1)).astype(int32);
        return count == 1 ? own.astype(int64) : where(own < 0, -1, own + row_starts(rows_, wanted << bits));
      };
      const Array all = binned_totals(bins(), 1, count * wanted << bits, int64);
      const Array first = argmax(expand_dims(prefix, 2) == expand_dims(prefix, 1), 2, true);
      counts = lazy_gather(
          all, first * radix + lazy_positions(context, {{count, 1, radix}, {wanted << bits, 0, 1}}));
    }
    const Array ends = cumsum(counts, 2), is_passed = ends <= expand_dims(rest, 2);
    const Array digit = minimum(count_nonzero(is_passed, 2), radix - 1).astype(key);
    rest = rest - max(where(is_passed, ends, 0), 2);
    prefix = prefix.handle() ? prefix << bits | digit : digit;
    eval({prefix, rest});
  }
  const Array items = items_of(prefix, rows_.dtype());
  return items.dtype().is_real() ? where(ranks < numbers_, items, NAN) : items;
}

Array RankedRows::at(const Array& ranks) const {
  if (digit_bits_) return selected(ranks);
  if (!columns_.empty()) {
    const Array narrow = ranks.astype(int32);
    Array keys = columns_[0];
    // Even a single column takes one `where`, which gives it the shape of the ranks.
    for (std::size_t k = columns_.size() > 1 ? 1 : 0; k < columns_.size(); ++k)
      keys = where(narrow == int(k), columns_[k], keys);
    return items_of(keys, rows_.dtype());
  }
  const Array items = lazy_gather(rows_, ranks + row_starts(rows_, rows_.shape()[1]));
  return items.dtype().is_real() ? where(items == 0, 0, items) : items;
}

}  // namespace isokern::detail
