// Products of vectors, matrices and tensors, summed by the tree.
#include "core/layout.hpp"
#include "core/text.hpp"
#include "isokern/elementwise.hpp"
#include "isokern/reductions.hpp"
#include "isokern/views.hpp"
#include "ops/axes.hpp"

namespace isokern {

using namespace detail;

namespace {

Shape extents(const Array& a, std::size_t first, std::size_t last) {
  Shape shape;
  shape.append(a.shape().data() + first, last - first);
  return shape;
}

Shape joined(Shape first, const Shape& second) {
  first.append(second.data(), second.size());
  return first;
}

// float16 is rounded only at the end.
Array summed_products(const Array& left, const Array& right, const Axes& axes) {
  if (promote_types(left.dtype(), right.dtype()) == float16)
    return summed_products(left.astype(float32), right, axes).astype(float16);
  const Array products = left * right;
  return sum(products, axes, false, products.dtype());
}

Array contract(const char* name, const Array& a, const Array& b, const Array& left, const Array& right,
               std::int64_t axis) {
  const std::size_t from_end = -axis;
  if (left.shape()[left.ndim() - from_end] != right.shape()[right.ndim() - from_end]) {
    throw ValueError(
        cat(name, ": shapes ", to_string(a.shape()), " and ", to_string(b.shape()), " are not aligned"));
  }
  return summed_products(left, right, axis);
}

}  // namespace

Array dot(const Array& a, const Array& b) {
  if (a.ndim() == 0 || b.ndim() == 0) return a * b;
  if (b.ndim() == 1) return contract("dot", a, b, a, b, -1);
  Array left = expand_dims(a, -1);
  for (std::size_t d = 2; d < b.ndim(); ++d) left = expand_dims(left, -3);
  return contract("dot", a, b, left, b, -2);
}

Array vdot(const Array& a, const Array& b) {
  const Array left = a.dtype().is_complex() ? conj(a) : a;
  if (a.shape() != b.shape()) return contract("vdot", a, b, left.ravel(), b.ravel(), -1);
  return summed_products(left, b, {});
}

Array matmul(const Array& a, const Array& b) {
  if (a.ndim() == 0 || b.ndim() == 0) throw ValueError("matmul: an operand is 0-d; use multiply");
  if (a.ndim() == 1 || b.ndim() == 1) return dot(a, b);
  if (std::max(a.ndim(), b.ndim()) == max_dimensions) {  // The products need one axis more.
    const auto batch_of = [](const Array& x) { return extents(x, 0, x.ndim() - 2); };
    const Shape batch = broadcast_shapes(batch_of(a), batch_of(b));
    const auto matrices = [&](const Array& x) {
      const Shape own = extents(x, x.ndim() - 2, x.ndim());
      return broadcast_to(x, joined(batch, own)).reshape(joined({checked_size(batch, 1)}, own));
    };
    const Array products = matmul(matrices(a), matrices(b));
    return products.reshape(joined(batch, extents(products, 1, 3)));
  }
  return contract("matmul", a, b, expand_dims(a, -1), expand_dims(b, -3), -2);
}

Array outer(const Array& a, const Array& b) { return expand_dims(a.ravel(), 1) * b.ravel(); }

Array vecdot(const Array& a, const Array& b, std::int64_t axis) {
  const Array left = moveaxis(a, axis, -1), right = moveaxis(b, axis, -1);
  if (left.shape().back() != right.shape().back()) {
    throw ValueError(
        cat("vecdot: the vectors have ", left.shape().back(), " and ", right.shape().back(), " items"));
  }
  return contract("vecdot", a, b, a.dtype().is_complex() ? conj(left) : left, right, -1);
}

Array tensordot(const Array& a, const Array& b, const Shape& a_axes, const Shape& b_axes) {
  const Array left = with_axes_last(a, a_axes), right = with_axes_first(b, b_axes);
  const std::size_t kept = a.ndim() - a_axes.size();
  const Shape rows = extents(left, 0, kept), inner = extents(left, kept, a.ndim()),
              columns = extents(right, b_axes.size(), b.ndim());
  if (inner != extents(right, 0, b_axes.size())) {
    throw ValueError(cat("tensordot: axes ", to_string(a_axes), " of shape ", to_string(a.shape()),
                         " do not match axes ", to_string(b_axes), " of ", to_string(b.shape())));
  }
  if (a.ndim() + columns.size() > max_dimensions) {  // As matrices, the items keep their order in the tree.
    const std::int64_t m = checked_size(rows, 1), k = checked_size(inner, 1), n = checked_size(columns, 1);
    return matmul(left.reshape({m, k}), right.reshape({k, n})).reshape(joined(rows, columns));
  }
  return summed_products(left.reshape(joined(left.shape(), Shape(columns.size(), 1))), right,
                         axis_range(std::int64_t(kept), std::int64_t(a.ndim())));
}

Array tensordot(const Array& a, const Array& b, std::int64_t count) {
  count = std::clamp<std::int64_t>(count, 0, max_dimensions + 1);
  return tensordot(a, b, axis_range(-count, 0), axis_range(0, count));
}

}  // namespace isokern
