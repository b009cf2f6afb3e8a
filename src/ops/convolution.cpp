#include <bit>
#include "core/text.hpp"
#include "graph/expression.hpp"
#include "isokern/elementwise.hpp"
#include "isokern/numerics.hpp"
#include "isokern/rearranging.hpp"
#include "isokern/reductions.hpp"
#include "isokern/views.hpp"
#include "ops/composing.hpp"

namespace isokern {

using namespace detail;

namespace {

// Up to here each tap is a term of one expression, which reads the signal where it lies.
constexpr std::int64_t most_written_taps = 16;
constexpr std::int64_t long_signal = 1 << 16;

Array taps_by_the_tree(const Array& products, std::int64_t first, std::int64_t count) {
  if (count == 1) return products(Slice{}, first);
  const auto half = std::int64_t(std::bit_floor(std::uint64_t(count - 1)));
  return taps_by_the_tree(products, first, half) + taps_by_the_tree(products, first + half, count - half);
}

// The weights slide along the signal, which is no shorter.
Array slid_along(const Array& signal, const Array& weights, Overlap mode) {
  const std::int64_t n = signal.size(), taps = weights.size();
  const std::int64_t before = mode == Overlap::full ? taps - 1 : mode == Overlap::same ? taps / 2 : 0;
  const std::int64_t after = mode == Overlap::same ? taps - 1 - before : before;
  if (before + after && n >= std::max(long_signal, 4 * taps)) {
    // Only the ends pay for the padding.
    const Array head = eval(slid_along(signal[Slice{0, taps}], weights, mode)),
                tail = eval(slid_along(signal[Slice{n - taps}], weights, mode));
    return concatenate({head[Slice{0, before}], slid_along(signal, weights, Overlap::valid),
                        tail[Slice{tail.size() - after}]});
  }
  const Array padded = before + after ? pad(signal, {{before, after}}) : signal;
  Array products = sliding_window_view(padded, {taps}) * weights;
  if (before + after &&
      weights.dtype().element().is_real()) {  // An infinite weight must not meet the padding.
    const Array at = lazy_positions(signal.device().context(), {products.shape(), {1, 1}, -before});
    products = where(at.astype(padded.size() <= INT32_MAX ? uint32 : uint64) < n, products, 0);
  }
  // Written out, a sum of halves would round after each step.
  if (taps <= (n >= long_signal && products.dtype() != float16 ? 3 : 1) * most_written_taps)
    return taps_by_the_tree(products, 0, taps).astype(products.dtype());
  return sum(products, 1, false, products.dtype());
}

Array checked_signal(const char* name, const Array& a) {
  if (a.ndim() > 1 || a.size() == 0)
    throw ValueError(cat(name, " takes vectors that are not empty, not shape ", to_string(a.shape())));
  return atleast_1d(a);
}

}  // namespace

Array convolve(const Array& a, const Array& v, Overlap mode) {
  const Array first = checked_signal("convolve", a), second = checked_signal("convolve", v);
  return a.size() < v.size() ? slid_along(second, flip(first), mode) : slid_along(first, flip(second), mode);
}

Array correlate(const Array& a, const Array& v, Overlap mode) {
  const Array first = checked_signal("correlate", a),
              second = checked_signal("correlate", v.dtype().is_complex() ? conj(v) : v);
  if (a.size() >= v.size()) return slid_along(first, second, mode);
  const Array backwards = slid_along(second, first, mode);
  return flip(backwards, Shape{0}).astype(backwards.dtype());
}

}  // namespace isokern
