#include "core/text.hpp"
#include "graph/capture.hpp"
#include "graph/expression.hpp"
#include "isokern/creation.hpp"
#include "isokern/elementwise.hpp"
#include "isokern/reductions.hpp"
#include "isokern/scatter.hpp"
#include "isokern/segments.hpp"
#include "isokern/sort.hpp"
#include "isokern/views.hpp"
#include "ops/segments.hpp"

namespace isokern {

using namespace detail;

CsrMatrix::CsrMatrix(const Array& data, const Array& indices, const Array& indptr, const Shape& shape)
    : data_(data), shape_(shape) {
  if (shape.size() != 2 || shape[0] < 0 || shape[1] < 0)
    throw ValueError(cat("CsrMatrix: the shape must be two extents, not ", to_string(shape)));
  if (!data.dtype().is_number())
    throw TypeError(cat("CsrMatrix: data must be numbers, not ", data.dtype().name()));
  if (!indices.dtype().is_integer())
    throw TypeError(cat("CsrMatrix: indices must be integers, not ", indices.dtype().name()));
  if (data.ndim() != 1 || indices.shape() != data.shape()) {
    throw ValueError(cat("CsrMatrix: data and indices must be vectors of one length, and have shapes ",
                         to_string(data.shape()), " and ", to_string(indices.shape())));
  }
  if (indptr.size() != shape[0] + 1)
    throw ValueError(
        cat("CsrMatrix: ", shape[0], " rows need ", shape[0] + 1, " items in indptr, not ", indptr.size()));
  for (const Array* part : {&indices, &indptr}) check_device("CsrMatrix", data.device().context(), *part);
  check_offsets("CsrMatrix: the items of indptr", indptr, data.size(), true);
  if (data.size() > 0) {
    read_back({min(indices), max(indices)}, [columns = shape[1]](std::span<const Scalar> ends) {
      const bool is_below = ends[0].as<double>() < 0;
      if (is_below || ends[1].as<double>() >= double(columns))
        throw IndexError(cat("CsrMatrix: index ", to_string(ends[!is_below]), " is out of bounds for ",
                             columns, " columns"));
    });
  }
  indices_ = indices.astype(shape[1] <= INT32_MAX ? int32 : int64);
  indptr_ = indptr.astype(data.size() <= INT32_MAX ? int32 : int64);
  eval({data_, indices_, indptr_});
}

Array CsrMatrix::matmul(const Array& x) const {
  if (x.ndim() == 0 || x.ndim() > 2 || x.shape()[0] != shape_[1])
    throw ValueError(
        cat("matmul: shapes ", to_string(shape_), " and ", to_string(x.shape()), " are not aligned"));
  if (promote_types(data_.dtype(), x.dtype()) == float16) return matmul(x.astype(float32)).astype(float16);
  const Layout& layout = handle_of(x).layout;
  const Array rows = indices_.astype(int64) * layout.strides[0] + layout.offset;
  const Array products =
      x.ndim() == 1
          ? data_ * lazy_gather(x, rows)
          : expand_dims(data_, 1) * lazy_gather(x, lazy_positions(x.device().context(),
                                                                  {{layout.shape[1]}, {layout.strides[1]}}) +
                                                       expand_dims(rows, 1));
  return fold_segments(Fold::Kind::sum, products, indptr_, products.dtype());
}

Array CsrMatrix::rows() const {
  return searchsorted(indptr_, arange(data_.size(), indptr_.dtype(), data_.device()), Side::right) - 1;
}

CsrMatrix CsrMatrix::transpose() const {
  const SortedByKey sorted = sort_by_key(indices_, {data_, rows()});
  return {sorted.values[0],
          sorted.values[1],
          searchsorted(sorted.keys, arange(shape_[1] + 1, int64, data_.device())),
          {shape_[1], shape_[0]}};
}

Array CsrMatrix::to_dense() const {
  Array dense = zeros(shape_, data_.dtype(), data_.device());
  scatter_add(dense, {rows(), indices_}, data_);
  return dense;
}

}  // namespace isokern
