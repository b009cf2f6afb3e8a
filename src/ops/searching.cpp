#include <bit>

#include "core/dtype_traits.hpp"
#include "core/lru_cache.hpp"
#include "core/text.hpp"
#include "graph/operation.hpp"
#include "isokern/creation.hpp"
#include "isokern/sort.hpp"
#include "ops/own_kernel.hpp"

namespace isokern {
namespace {

// Every search takes the same steps, written out, so a CPU has no branch to guess and can overlap many. For
// reals each is one comparison, which NaNs fail as they should.
ElementwiseKernel::Definition bisection(DType dtype, Side side, int steps) {
  const std::string type = detail::type_text(dtype);
  const bool is_right = side == Side::right, is_real = dtype.is_real();
  const char* const compare = is_right || is_real ? " <= key" : " < key";
  std::string text =
      cat("const ", type, " x = wanted[i], key = ",
          is_right || !is_real
              ? "x"
              : cat("x != x ? INFINITY : x == -INFINITY ? NAN : nextafter(x, (", type, ")-INFINITY)"),
          ";\nlong low = 0, left = count;\n");
  for (int k = 0; k < steps; ++k)
    text += cat("low += left >> 1 & -(long)(items[low + (left >> 1)]", compare, "), left -= left >> 1;\n");
  return {cat("long *found, const ", type, " *wanted, const ", type, " *items, long count"),
          cat(text, "const long place = low + (items[low]", compare,
              ");\nfound[i] = ", is_right ? "x != x ? count : place" : "place"),
          "", "searchsorted"};
}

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
  const int steps = (int(std::bit_width(std::uint64_t(sorted.size()))) + 3) / 4 * 4;
  const auto kernel = kernels->get(cat(dtype.id(), ' ', int(side), ' ', steps), [&] {
    return std::make_shared<detail::OwnKernel>(bisection(dtype, side, steps));
  });
  const auto typed = [&](const Array& a) { return a.dtype() == dtype ? a : a.astype(dtype); };
  Array found = empty(values.shape(), int64, sorted.device());
  (*kernel)(found, typed(values), typed(sorted), sorted.size());
  return found;
}

}  // namespace isokern
