#include "core/dtype_traits.hpp"
#include "core/lru_cache.hpp"
#include "core/text.hpp"
#include "graph/operation.hpp"
#include "isokern/creation.hpp"
#include "isokern/sort.hpp"
#include "ops/own_kernel.hpp"

namespace isokern {
namespace {

// Every search takes the same steps, so a CPU has no branch to guess.
ElementwiseKernel::Definition bisection(DType dtype, Side side) {
  const std::string type = detail::type_text(dtype);
  return {cat("long *found, const ", type, " *wanted, const ", type, " *items, long count"),
          R"(long low = 0;
             for (; count > 1; count -= count / 2) low += count / 2 & -(long)PASSES(items[low + count / 2 - 1], wanted[i]);
             found[i] = count ? low + PASSES(items[low], wanted[i]) : 0)",
          cat("#define BEFORE(x, y) (x < y | (y != y & x == x))\n#define PASSES(x, y) ",
              side == Side::right ? "!BEFORE(y, x)" : "BEFORE(x, y)"),
          "searchsorted"};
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
  const auto kernel = kernels->get(cat(dtype.id(), ' ', int(side)), [&] {
    return std::make_shared<detail::OwnKernel>(bisection(dtype, side));
  });
  const auto typed = [&](const Array& a) { return a.dtype() == dtype ? a : a.astype(dtype); };
  Array found = empty(values.shape(), int64, sorted.device());
  (*kernel)(found, typed(values), typed(sorted), sorted.size());
  return found;
}

}  // namespace isokern
