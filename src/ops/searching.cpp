#include "core/dtype_traits.hpp"
#include "core/lru_cache.hpp"
#include "core/text.hpp"
#include "graph/operation.hpp"
#include "isokern/creation.hpp"
#include "isokern/sort.hpp"

namespace isokern {
namespace {

ElementwiseKernel::Definition bisection(DType dtype, Side side) {
  const std::string type = detail::type_text(dtype);
  return {cat("long *found, const ", type, " *wanted, const ", type, " *items, long count"),
          cat(R"(long low = 0;
                 while (count > 0) {
                   const long step = count / 2;
                   const bool passes = )",
              side == Side::right ? "!BEFORE(wanted[i], items[low + step])"
                                  : "BEFORE(items[low + step], wanted[i])",
              R"(;
                   low += passes ? step + 1 : 0;
                   count = passes ? count - step - 1 : step;
                 }
                 found[i] = low)"),
          "#define BEFORE(x, y) (x < y || (y != y && x == x))", "searchsorted"};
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
  static auto* const kernels = new LruCache<ElementwiseKernel>(32);
  const auto kernel = kernels->get(cat(dtype.id(), ' ', int(side)), [&] {
    return std::make_shared<ElementwiseKernel>(bisection(dtype, side));
  });
  const auto typed = [&](const Array& a) { return a.dtype() == dtype ? a : a.astype(dtype); };
  Array found = empty(values.shape(), int64, sorted.device());
  (*kernel)(found, typed(values), typed(sorted), sorted.size());
  return found;
}

}  // namespace isokern
