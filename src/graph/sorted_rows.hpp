// Takes arrays to the sort primitive and back.
#pragma once

#include "graph/exports.hpp"
#include "isokern/sort.hpp"
#include "primitives/sort/sort.hpp"

namespace isokern::detail {

void check_key_dtype(std::string_view name, DType dtype);

/// Arrays of one shape, with the sorted axis moved to the end and back.
class SortedRows {
 public:
  SortedRows(std::string_view name, const Array& keys, std::optional<std::int64_t> axis);

  Array arranged(const Array& a) const;
  runtime::View take(const Array& a);
  Array restore(const Array& a) const;
  Array restore(runtime::View view) const { return restore(array_of(std::move(view))); }
  Array restore_indices(runtime::View view) const;

 private:
  bool flat_;
  std::int64_t axis_ = 0;
  ExportGuard exports_;
};

SortedByKey sort_along(SortedRows& rows, primitives::SortJob job, ListOf<Array> values);

}  // namespace isokern::detail
