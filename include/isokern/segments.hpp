// Reductions of stretches of any lengths, and sparse matrices. Each stretch follows the tree, so its sum has
// the bits of `sum(values[Slice{begin, end}], 0)`.
#pragma once

#include <string_view>

#include "isokern/array.hpp"

ISOKERN_API_BEGIN
namespace isokern {

/// Segment k is `values[offsets[k]:offsets[k + 1]]`, along `axis`. The operation is "sum", "prod", "min",
/// "max", "mean", "any" or "all". The minimum of an empty segment is the dtype's greatest value, and the
/// maximum its least. A lazy `values` is fused. It waits for the check of the offsets.
Array reduce_segments(const Array& values, const Array& offsets, std::string_view operation = "sum",
                      std::int64_t axis = 0, std::optional<DType> dtype = {});

/// NumPy's `ufunc.reduceat`: from each index to the next, or to the end. Where the next is no greater, it is
/// the item at the index.
Array reduceat(const Array& values, const Array& indices, std::string_view operation = "sum",
               std::int64_t axis = 0, std::optional<DType> dtype = {});

/// A sparse matrix by compressed rows. Row r has `data[k]` in column `indices[k]`, for k from `indptr[r]` up
/// to `indptr[r + 1]`. Entries may come in any order, and repeat.
class CsrMatrix {
 public:
  /// It shares `data`, and checks and copies the other two.
  CsrMatrix(const Array& data, const Array& indices, const Array& indptr, const Shape& shape);

  const Array& data() const { return data_; }
  /// Copies.
  Array indices() const { return indices_.copy(); }
  Array indptr() const { return indptr_.copy(); }
  const Shape& shape() const { return shape_; }

  /// The product with a vector or a matrix. It does not wait.
  Array matmul(const Array& x) const;
  CsrMatrix transpose() const;
  Array to_dense() const;

 private:
  Array rows() const;
  Array data_, indices_, indptr_;
  Shape shape_;
};

}  // namespace isokern
ISOKERN_API_END
