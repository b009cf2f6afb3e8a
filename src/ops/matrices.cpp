// Small products, diagonals, powers and norms.
#include <cmath>
#include "core/text.hpp"
#include "isokern/creation.hpp"
#include "isokern/elementwise.hpp"
#include "isokern/linalg.hpp"
#include "isokern/rearranging.hpp"
#include "ops/axes.hpp"
#include "ops/composing.hpp"

namespace isokern {

using namespace detail;

Array inner(const Array& a, const Array& b) {
  if (a.ndim() == 0 || b.ndim() == 0) return a * b;
  if (a.shape().back() != b.shape().back()) {
    throw ValueError(cat("inner: shapes ", to_string(a.shape()), " and ", to_string(b.shape()),
                         " differ in their last axis"));
  }
  return tensordot(a, b, {-1}, {-1});
}

Array cross(const Array& a, const Array& b, std::int64_t axis) {
  const Array u = moveaxis(a, axis, -1), v = moveaxis(b, axis, -1);
  if (u.shape().back() != 3 || v.shape().back() != 3) {
    throw ValueError(
        cat("cross: the vectors must have 3 items, and have ", u.shape().back(), " and ", v.shape().back()));
  }
  const auto part = [&](std::int64_t j, std::int64_t k) {
    return u(ellipsis, j) * v(ellipsis, k) - u(ellipsis, k) * v(ellipsis, j);
  };
  return stack({part(1, 2), part(2, 0), part(0, 1)}, axis);
}

Array kron(const Array& a, const Array& b) {
  const Array blocks = with_rank(a, b.ndim()), block = with_rank(b, a.ndim());
  Shape outside, inside, shape;
  for (std::size_t d = 0; d < blocks.ndim(); ++d) {
    const std::int64_t count = blocks.shape()[d], extent = block.shape()[d];
    if (count != 1) outside.push_back(count), inside.push_back(1);
    if (extent != 1) outside.push_back(1), inside.push_back(extent);
    shape.push_back(count * extent);
  }
  return (blocks.reshape(outside) * block.reshape(inside)).reshape(shape);
}

Array trace(const Array& a, std::int64_t offset, std::int64_t axis1, std::int64_t axis2,
            std::optional<DType> dtype) {
  return sum(diagonal(a, offset, axis1, axis2), -1, false, dtype);
}

Array diag(const Array& a, std::int64_t k) {
  if (a.ndim() == 2) return diagonal(a, k);
  if (a.ndim() != 1)
    throw ValueError(cat("diag takes a vector or a matrix, not shape ", to_string(a.shape())));
  const Array columns = pad(a, {{std::max<std::int64_t>(k, 0), std::max<std::int64_t>(-k, 0)}});
  return where(eye(columns.size(), columns.size(), bool_, a.device(), k), columns, Scalar(0).to(a.dtype()));
}

Array matrix_power(const Array& a, std::int64_t power) {
  if (a.ndim() < 2 || a.shape().back() != a.shape()[a.ndim() - 2])
    throw ValueError(cat("matrix_power takes square matrices, not shape ", to_string(a.shape())));
  if (power < 0) throw ValueError("matrix_power: a negative power needs an inverse, which isokern lacks");
  const std::int64_t n = a.shape().back();
  if (power <= 1)
    return (power ? a : broadcast_to(eye(n, n, a.dtype(), a.device()), a.shape())).astype(a.dtype());
  const Array even = power < 4 ? matmul(a, a) : matrix_power(matmul(a, a), power / 2);
  return power % 2 ? matmul(even, a) : even;
}

Array matrix_norm(const Array& a, std::optional<double> order, bool keepdims) {
  if (a.ndim() < 2) throw ValueError(cat("matrix_norm takes matrices, not shape ", to_string(a.shape())));
  const Axes both = {-2, -1};
  if (!order) return norm(a, both, keepdims);
  if (std::fabs(*order) != 1 && !std::isinf(*order)) {
    throw ValueError(cat("a matrix norm's order must be 1, -1, an infinity or Frobenius's, not ",
                         to_string(Scalar(*order)), ": isokern has no singular values"));
  }
  return norm(norm(a, std::isinf(*order) ? -1 : -2, true, 1), both, keepdims,
              std::copysign(HUGE_VAL, *order));
}

}  // namespace isokern
