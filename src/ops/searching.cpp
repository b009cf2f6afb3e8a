#include <bit>

#include "core/dtype_traits.hpp"
#include "core/layout.hpp"
#include "core/lru_cache.hpp"
#include "core/text.hpp"
#include "graph/operation.hpp"
#include "isokern/creation.hpp"
#include "isokern/elementwise.hpp"
#include "isokern/reductions.hpp"
#include "isokern/sort.hpp"
#include "isokern/views.hpp"
#include "ops/own_kernel.hpp"

namespace isokern {
namespace {

constexpr int cpu_lanes = 16, most_compared_items = 12;

// A comparison with each of a few items costs less than a search, and fuses. NaNs come last.
Array items_before(const Array& items, const Array& values, Side side) {
  const Array x = expand_dims(values, -1);
  const Array is_before = side == Side::right ? (items <= x) | isnan(x) : !((items >= x) | isnan(items));
  return sum(is_before, -1, false, uint8).astype(int64);
}

// For reals each step is one comparison, which NaNs fail as they should.
struct Bisection {
  Bisection(DType dtype, Side side) : type(detail::type_text(dtype)), is_right(side == Side::right) {
    compare = is_right || dtype.is_real() ? " <= " : " < ";
    if (!is_right && dtype.is_real())
      key = cat("x != x ? INFINITY : x == -INFINITY ? NAN : nextafter(x, (", type, ")-INFINITY)");
  }

  // Every search takes the same steps, written out.
  ElementwiseKernel::Definition for_gpu(int steps) const {
    std::string text = cat("const ", type, " x = wanted[i], key = ", key, ";\nlong low = 0, left = count;\n");
    for (int k = 0; k < steps; ++k)
      text +=
          cat("low += left >> 1 & -(long)(items[low + (left >> 1)]", compare, "key), left -= left >> 1;\n");
    return {arguments(), cat(text, "found[i] = ", place("low", "key")), "", "searchsorted"};
  }

  // Several searches go in step, so that their loads overlap, and there is no branch to guess.
  ElementwiseKernel::Definition for_cpu() const {
    const std::string each = cat("for (int k = 0; k < ", cpu_lanes, "; ++k) "),
                      with_x = cat("{\nconst long at = min(i * ", cpu_lanes, " + k, last);\nconst ", type,
                                   " x = wanted[at];\n");
    return {arguments() + ", long last",
            cat(type, " keys[", cpu_lanes, "];\nlong lows[", cpu_lanes, "];\n", each, with_x,
                "keys[k] = ", key, ", lows[k] = 0;\n}\nfor (long left = count; left > 1; left -= left >> 1) ",
                each, "\nlows[k] += left >> 1 & -(long)(items[lows[k] + (left >> 1)]", compare, "keys[k]);\n",
                each, with_x, "found[at] = ", place("lows[k]", "keys[k]"), ";\n}"),
            "", "searchsorted"};
  }

 private:
  std::string arguments() const {
    return cat("long *found, const ", type, " *wanted, const ", type, " *items, long count");
  }
  std::string place(const char* low, const char* sought) const {
    return cat(is_right ? "x != x ? count : " : "", low, " + (items[", low, "]", compare, sought, ")");
  }

  std::string type, key = "x";
  bool is_right;
  const char* compare;
};

}  // namespace

Array searchsorted(const Array& sorted, const Array& values, Side side) {
  if (sorted.ndim() != 1) {
    throw ValueError(
        cat("searchsorted: the sorted array must have one axis, and has shape ", to_string(sorted.shape())));
  }
  DType dtype = promote_types(sorted.dtype(), values.dtype());
  dtype = dtype == bool_ ? uint8 : compute_type(dtype);
  if (!dtype.is_integer() && !dtype.is_real())
    throw TypeError(cat("searchsorted: items must be bools, integers or reals, not ", dtype.name()));
  static auto* const kernels = new LruCache<detail::OwnKernel>(32);
  if (sorted.size() == 0) return zeros(values.shape(), int64, sorted.device());
  const auto typed = [&](const Array& a) { return a.dtype() == dtype ? a : a.astype(dtype); };
  const Array items = typed(sorted), wanted = typed(values);
  if (sorted.size() <= most_compared_items && values.ndim() < max_dimensions)
    return items_before(items, wanted, side);
  const bool is_cpu = sorted.device().context().is_cpu();
  const int steps = is_cpu ? 0 : (int(std::bit_width(std::uint64_t(sorted.size()))) + 3) / 4 * 4;
  const auto kernel = kernels->get(cat(dtype.id(), ' ', int(side), ' ', steps), [&] {
    const Bisection bisection(dtype, side);
    return std::make_shared<detail::OwnKernel>(is_cpu ? bisection.for_cpu() : bisection.for_gpu(steps));
  });
  Array found = empty(values.shape(), int64, sorted.device());
  if (is_cpu) {
    const detail::journal::Quiet quiet;
    kernel->run({found, ascontiguousarray(wanted), items, sorted.size(), values.size() - 1},
                {.range = Range{0, (values.size() + cpu_lanes - 1) / cpu_lanes}});
  } else {
    (*kernel)(found, wanted, items, sorted.size());
  }
  return found;
}

}  // namespace isokern
