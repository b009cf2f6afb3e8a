// Products and norms of matrices and tensors, beyond those of reductions.hpp.
#pragma once

#include "isokern/reductions.hpp"

ISOKERN_API_BEGIN
namespace isokern {

/// How products are summed. Either way the bits are the same on every device. With `fma` each result is
/// `c = 0; for k ascending: c = fma(a[k], b[k], c)`: about twice as fast for large matrices, with a larger
/// error.
enum class ProductOrder { tree, fma };

Array dot_by(const Array& a, const Array& b, ProductOrder order);
Array matmul_by(const Array& a, const Array& b, ProductOrder order);
Array tensordot(const Array& a, const Array& b, const Shape& a_axes, const Shape& b_axes, ProductOrder order);
Array tensordot(const Array& a, const Array& b, std::int64_t count, ProductOrder order);

/// NumPy's subscripts. An axis that only one operand has is summed first, by the tree. Then pairs are
/// contracted, each time the one that shrinks the most, so the order depends on the shapes alone.
Array einsum(std::string_view subscripts, ListOf<Array> operands, ProductOrder order = ProductOrder::tree);
/// Summed over the last axis of each.
Array inner(const Array& a, const Array& b);
/// Of vectors with three items along the axis.
Array cross(const Array& a, const Array& b, std::int64_t axis = -1);
Array kron(const Array& a, const Array& b);
Array trace(const Array& a, std::int64_t offset = 0, std::int64_t axis1 = 0, std::int64_t axis2 = 1,
            std::optional<DType> dtype = {});
/// A matrix's k-th diagonal, or the matrix with a vector there.
Array diag(const Array& a, std::int64_t k = 0);

/// These two take the last two axes. The power must not be negative. The norm's order is 1, -1 or an
/// infinity; with none it is Frobenius's.
Array matrix_power(const Array& a, std::int64_t power);
Array matrix_norm(const Array& a, std::optional<double> order = {}, bool keepdims = false);

}  // namespace isokern
ISOKERN_API_END
