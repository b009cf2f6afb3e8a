#include <bit>

#include "core/dtype_traits.hpp"
#include "core/text.hpp"
#include "graph/evaluate.hpp"
#include "graph/expression.hpp"
#include "isokern/creation.hpp"
#include "isokern/elementwise.hpp"
#include "isokern/numerics.hpp"
#include "isokern/rearranging.hpp"
#include "isokern/reductions.hpp"
#include "isokern/views.hpp"
#include "language/library.hpp"
#include "ops/composing.hpp"
#include "ops/own_kernel.hpp"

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

OwnKernel sliding_kernel(const char* type) {
  return OwnKernel(
      {cat(type, " *out, const ", type, " *signal, const ", type, " *weights, long items, int taps"),
       "sliding_dots(out, signal, weights, 4 * i, items, taps)",
       cat("typedef ", type, " Item;\ntypedef ", type, "4 Quad;\n",
           language::device_text("array/sliding_dots.h")),
       "convolve"});
}

// As an expression, a GPU would load two items for each product.
Array slid_in_quads(const Array& signal, const Array& weights, DType dtype) {
  static const OwnKernel narrow = sliding_kernel("float"), wide = sliding_kernel("double");
  Array items = in_dtype_of(signal, dtype);
  const runtime::View view = readable(items);
  if (!items.is_contiguous() || (view.buffer->address() + view.byte_offset()) % (4 * dtype.size()))
    items = items.copy();
  Array out = empty({signal.size() - weights.size() + 1}, dtype, signal.device());
  (dtype == float32 ? narrow : wide)
      .run({out, items, eval(weights.astype(dtype)), signal.size(), weights.size()},
           {.range = Range{0, (out.size() + 3) / 4}});
  return out;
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
  const DType dtype = promote_types(signal.dtype(), weights.dtype());
  if (before + after == 0 && (dtype == float32 || dtype == float64) &&
      signal.device().kind() != DeviceKind::cpu && taps > most_written_taps && taps < 1 << 30 &&
      n - taps >= long_signal / 2)
    return slid_in_quads(signal, weights, dtype);
  const Array padded = before + after ? pad(signal, {{before, after}}) : signal;
  Array products = sliding_window_view(padded, {taps}) * weights;
  if (before + after &&
      weights.dtype().element().is_real()) {  // An infinite weight must not meet the padding.
    const Array at = lazy_positions(signal.device().context(), {products.shape(), {1, 1}, -before});
    products = where(at.astype(padded.size() <= INT32_MAX ? uint32 : uint64) < n, products, 0);
  }
  if (taps <= (n >= long_signal ? 3 : 1) * most_written_taps)
    return taps_by_the_tree(in_dtype_of(products, compute_type(products.dtype())), 0, taps)
        .astype(products.dtype());
  return sum(products, 1, false, products.dtype());
}

Array checked_signal(const char* name, const Array& a) {
  if (a.ndim() > 1 || a.size() == 0)
    throw ValueError(cat(name, " takes vectors that are not empty, not shape ", to_string(a.shape())));
  return atleast_1d(a);
}

}  // namespace

Array convolve(const Array& a, const Array& v, Overlap mode) {
  const journal::Quiet quiet;
  const Array first = checked_signal("convolve", a), second = checked_signal("convolve", v);
  return a.size() < v.size() ? slid_along(second, flip(first), mode) : slid_along(first, flip(second), mode);
}

Array correlate(const Array& a, const Array& v, Overlap mode) {
  const journal::Quiet quiet;
  const Array first = checked_signal("correlate", a),
              second = checked_signal("correlate", v.dtype().is_complex() ? conj(v) : v);
  if (a.size() >= v.size()) return slid_along(first, second, mode);
  const Array backwards = slid_along(second, first, mode);
  return flip(backwards, Shape{0}).astype(backwards.dtype());
}

}  // namespace isokern
