// Draws that are composed of others. docs/random.md defines them, and they never change.
#include <cfloat>
#include <cmath>

#include "core/dtype_traits.hpp"
#include "core/text.hpp"
#include "graph/capture.hpp"
#include "graph/expression.hpp"
#include "graph/writes.hpp"
#include "isokern/creation.hpp"
#include "isokern/elementwise.hpp"
#include "isokern/random.hpp"
#include "isokern/reductions.hpp"
#include "isokern/scan.hpp"
#include "isokern/sort.hpp"
#include "isokern/views.hpp"
#include "ops/own_kernel.hpp"

namespace isokern::random {
namespace {

using detail::check_device, detail::handle_of, detail::lazy_gather, detail::lazy_positions;

// As `take`, for indices that are known to be in range. So nothing waits for them.
Array taken(const Array& a, const Array& indices, std::size_t axis) {
  Layout others{{}, {}, handle_of(a).layout.offset};
  Shape spread = indices.shape();
  for (std::size_t d = 0; d < a.ndim(); ++d) {
    for (std::size_t k = 0; k < (d == axis ? indices.ndim() : 1); ++k) {
      others.shape.push_back(d == axis ? 1 : a.shape()[d]);
      others.strides.push_back(d == axis ? 0 : a.strides()[d]);
    }
    if (d > axis) spread.push_back(1);
  }
  return lazy_gather(
      a, indices.reshape(spread) * a.strides()[axis] + lazy_positions(a.device().context(), others));
}

// Few neighbours have equal `keys`, so each item looks through its own run for its place by `more`.
Array with_ties_ordered(const SortedWithIndices& sorted, const Array& more) {
  static const detail::OwnKernel order({"long *out, const uint *keys, const long *index, const ulong *more",
                                        R"(long place = i;
                                           for (long k = i - 1; k >= 0 && keys[k] == keys[i]; --k)
                                             place -= more[index[k]] > more[index[i]];
                                           for (long k = i + 1; k < n && keys[k] == keys[i]; ++k)
                                             place += more[index[k]] < more[index[i]];
                                           out[place] = index[i])",
                                        "", "permutation"});
  Array out = empty_like(sorted.indices);
  order(out, sorted.values, sorted.indices, more);
  return out;
}

void check_probabilities(const Array& p, std::int64_t count, std::int64_t needed) {
  if (!p.dtype().is_number() || p.dtype().is_complex())
    throw TypeError(cat("choice: p must be reals, not ", p.dtype().name()));
  if (p.shape() != Shape{count})
    throw ValueError(cat("choice: p must have shape (", count, ",), not ", to_string(p.shape())));
  const DType real = p.dtype().is_real() ? compute_type(p.dtype()) : float32;
  const double slack =
      std::sqrt(p.dtype() == float16 ? 0x1p-10 : by_precision<double>(real, FLT_EPSILON, DBL_EPSILON));
  detail::read_back(
      {all(p >= 0), sum(p, {}, false, real), count_nonzero(p)}, [=](std::span<const Scalar> found) {
        if (!found[0].as<bool>()) throw ValueError("choice: p must not be negative or NaN");
        if (!(std::abs(found[1].as<double>() - 1) <= slack))
          throw ValueError(cat("choice: p must sum to 1, not ", to_string(found[1])));
        if (found[2].as<std::int64_t>() < needed) {
          throw ValueError(cat("choice: cannot take ", needed, " items without replacement: only ",
                               to_string(found[2]), " have a probability above 0"));
        }
      });
}

// Whole weights have exact running totals, so an item with no probability is never chosen.
Array by_weight(const Array& p, const Array& words) {
  static const detail::OwnKernel scale({"ulong *out, const ulong *words, const ulong *total",
                                        "out[i] = mul_hi(words[i], total[0])", "", "choice"});
  const Array ends = cumsum((p.astype(promote_types(p.dtype(), float32)) * 0x1p62).astype(uint64));
  const Array points = empty_like(words);
  scale(points, words, ends[Slice{-1}]);
  return searchsorted(ends, points, Side::right);
}

}  // namespace

Array Generator::exponential(const Shape& shape, DType dtype, double scale) {
  constexpr double farthest = 37;  // in scales
  if (!dtype.is_real()) throw TypeError(cat("exponential: the dtype must be real, not ", dtype.name()));
  if (!(scale >= 0)) throw ValueError(cat("exponential: the scale must not be negative, and is ", scale));
  if (!std::isfinite(Scalar(farthest * scale).to(dtype).as<double>()))
    throw OverflowError(cat("exponential: ", dtype.name(), " cannot hold values of the scale ", scale));
  const Array unit =
      dtype == float64 ? 1 - uniform(shape, float64) : (words(shape, uint32) | 1).astype(float32) * 0x1p-32;
  return (abs(log(unit)) * scale).astype(dtype);
}

Array Generator::permutation(std::int64_t count) {
  if (count < 0) throw ValueError(cat("permutation: the count must not be negative, and is ", count));
  const SortedWithIndices sorted = sort_with_indices(words({count}, uint32));
  return with_ties_ordered(sorted, words({count}, uint64));
}

Array Generator::permutation(const Array& a, std::int64_t axis) {
  const std::size_t along = checked_axis(axis, a.ndim());
  check_device("permutation", device_.context(), a);
  return taken(a, permutation(a.shape()[along]), along);
}

void Generator::shuffle(const Array& a, std::int64_t axis) {
  detail::check_writable(a);
  a.assign(eval(permutation(a, axis)));
}

Array Generator::choice(std::int64_t count, const Shape& shape, bool replace, const std::optional<Array>& p) {
  const std::int64_t size = checked_size(shape, sizeof(std::int64_t));
  if (count < 0 || (count == 0 && size > 0) || (!replace && size > count)) {
    throw ValueError(
        cat("choice: cannot take ", size, " of ", count, " items", replace ? "" : " without replacement"));
  }
  const auto first_of = [&](const Array& order) { return eval(order[Slice{0, size}].copy()).reshape(shape); };
  if (!p)
    return replace ? integers(shape, int64, 0, std::max<std::int64_t>(count, 1))
                   : first_of(permutation(count));
  check_device("choice", device_.context(), *p);
  check_probabilities(*p, count, replace ? 0 : size);
  if (replace) return by_weight(*p, words(shape, uint64));
  return first_of(argsort(where(*p > 0, minimum(exponential({count}, float64) / *p, DBL_MAX), HUGE_VAL)));
}

Array Generator::choice(const Array& a, const Shape& shape, bool replace, const std::optional<Array>& p,
                        std::int64_t axis) {
  const std::size_t along = checked_axis(axis, a.ndim());
  check_device("choice", device_.context(), a);
  return taken(a, choice(a.shape()[along], shape, replace, p), along);
}

}  // namespace isokern::random
