// Products of vectors, matrices and tensors.
#include "ops/products.hpp"

#include "core/layout.hpp"
#include "core/text.hpp"
#include "graph/products.hpp"
#include "isokern/elementwise.hpp"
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

std::string both_shapes(const char* name, const Array& a, const Array& b) {
  return cat(name, ": shapes ", to_string(a.shape()), " and ", to_string(b.shape()));
}

// float16 is rounded only at the end.
Array wide_sums(const Array& left, const Array& right, std::size_t count, std::size_t after,
                ProductOrder order) {
  if (order == ProductOrder::tree && promote_types(left.dtype(), right.dtype()) == float16)
    return summed_products(left.astype(float32), right, count, after, order).astype(float16);
  return summed_products(left, right, count, after, order);
}

Array contract(const char* name, const Array& a, const Array& b, const Array& left, const Array& right,
               std::size_t after, ProductOrder order = ProductOrder::tree) {
  const std::int64_t first = left.shape()[left.ndim() - 1 - after],
                     second = right.shape()[right.ndim() - 1 - after];
  if (first != second)
    throw ValueError(cat(both_shapes(name, a, b), " are not aligned: ", first, " items meet ", second));
  return wide_sums(left, right, 1, after, order);
}

Array dot_named(const char* name, const Array& a, const Array& b, ProductOrder order) {
  if (b.ndim() == 1) return contract(name, a, b, a, b, 0, order);
  Array left = expand_dims(a, -1);
  for (std::size_t d = 2; d < b.ndim(); ++d) left = expand_dims(left, -3);
  return contract(name, a, b, left, b, 1, order);
}

// Runs `work`, whose errors do not know both shapes.
template <class Work>
auto naming_shapes(const char* name, const Array& a, const Array& b, const Work& work) {
  try {
    return work();
  } catch (const AxisError& error) {
    throw AxisError(cat(both_shapes(name, a, b), " do not fit: ", error.what()));
  } catch (const ValueError& error) {
    throw ValueError(cat(both_shapes(name, a, b), " do not fit: ", error.what()));
  }
}

}  // namespace

Array detail::summed_products(const Array& left, const Array& right, std::size_t count, std::size_t after,
                              ProductOrder order) {
  const Array products = left * right;
  const DType dtype = products.dtype();
  const std::size_t first = products.ndim() - after - count;
  // Integers have the same sum in any order.
  if (order == ProductOrder::tree || count == 0 || products.size() == 0 || !dtype.is_number() ||
      !dtype.element().is_real())
    return sum(products, axis_range(std::int64_t(first), std::int64_t(first + count)), false, dtype);
  const primitives::AxisMask along = ((primitives::AxisMask(1) << count) - 1) << first;
  if (dtype == float16) return chained_products(left, right, along, float32).astype(float16);
  return chained_products(left, right, along, dtype);
}

Array dot(const Array& a, const Array& b) { return dot_by(a, b, ProductOrder::tree); }

Array dot_by(const Array& a, const Array& b, ProductOrder order) {
  return a.ndim() == 0 || b.ndim() == 0 ? a * b : dot_named("dot", a, b, order);
}

Array vdot(const Array& a, const Array& b) {
  const Array left = a.dtype().is_complex() ? conj(a) : a;
  if (a.shape() != b.shape()) return contract("vdot", a, b, left.ravel(), b.ravel(), 0);
  return wide_sums(left, b, a.ndim(), 0, ProductOrder::tree);
}

Array matmul(const Array& a, const Array& b) { return matmul_by(a, b, ProductOrder::tree); }

Array matmul_by(const Array& a, const Array& b, ProductOrder order) {
  if (a.ndim() == 0 || b.ndim() == 0)
    throw ValueError(cat(both_shapes("matmul", a, b), " do not fit: an operand is 0-d; use multiply"));
  if (a.ndim() == 1 || b.ndim() == 1) return dot_named("matmul", a, b, order);
  const auto batch_of = [](const Array& x) { return extents(x, 0, x.ndim() - 2); };
  const Shape batch =
      naming_shapes("matmul", a, b, [&] { return broadcast_shapes(batch_of(a), batch_of(b)); });
  if (batch.size() + 2 == max_dimensions) {  // The products need one axis more.
    const auto matrices = [&](const Array& x) {
      const Shape own = extents(x, x.ndim() - 2, x.ndim());
      return broadcast_to(x, joined(batch, own)).reshape(joined({checked_size(batch, 1)}, own));
    };
    const Array products = matmul_by(matrices(a), matrices(b), order);
    return products.reshape(joined(batch, extents(products, 1, 3)));
  }
  return contract("matmul", a, b, expand_dims(a, -1), expand_dims(b, -3), 1, order);
}

Array outer(const Array& a, const Array& b) { return expand_dims(a.ravel(), 1) * b.ravel(); }

Array vecdot(const Array& a, const Array& b, std::int64_t axis) {
  const auto [left, right] = naming_shapes("vecdot", a, b, [&] {
    std::pair moved(moveaxis(a, axis, -1), moveaxis(b, axis, -1));
    broadcast_shapes(extents(moved.first, 0, a.ndim() - 1), extents(moved.second, 0, b.ndim() - 1));
    return moved;
  });
  return contract("vecdot", a, b, a.dtype().is_complex() ? conj(left) : left, right, 0);
}

Array tensordot(const Array& a, const Array& b, const Shape& a_axes, const Shape& b_axes) {
  return tensordot(a, b, a_axes, b_axes, ProductOrder::tree);
}

Array tensordot(const Array& a, const Array& b, const Shape& a_axes, const Shape& b_axes,
                ProductOrder order) {
  const auto [left, right] = naming_shapes(
      "tensordot", a, b, [&] { return std::pair(with_axes_last(a, a_axes), with_axes_first(b, b_axes)); });
  const std::size_t kept = a.ndim() - a_axes.size();
  const Shape rows = extents(left, 0, kept), inner = extents(left, kept, a.ndim()),
              columns = extents(right, b_axes.size(), b.ndim());
  if (inner != extents(right, 0, b_axes.size())) {
    throw ValueError(cat("tensordot: axes ", to_string(a_axes), " of shape ", to_string(a.shape()),
                         " do not match axes ", to_string(b_axes), " of ", to_string(b.shape())));
  }
  if (a.ndim() + columns.size() > max_dimensions) {  // As matrices, the items keep their order.
    const std::int64_t m = checked_size(rows, 1), k = checked_size(inner, 1), n = checked_size(columns, 1);
    return matmul_by(left.reshape({m, k}), right.reshape({k, n}), inner.empty() ? ProductOrder::tree : order)
        .reshape(joined(rows, columns));
  }
  return wide_sums(left.reshape(joined(left.shape(), Shape(columns.size(), 1))), right, inner.size(),
                   columns.size(), order);
}

Array tensordot(const Array& a, const Array& b, std::int64_t count) {
  return tensordot(a, b, count, ProductOrder::tree);
}

Array tensordot(const Array& a, const Array& b, std::int64_t count, ProductOrder order) {
  count = std::clamp<std::int64_t>(count, 0, max_dimensions + 1);
  return tensordot(a, b, axis_range(-count, 0), axis_range(0, count), order);
}

}  // namespace isokern
