// Finds the items that a sort would put at given places.
#pragma once

#include "isokern/array.hpp"

namespace isokern::detail {

class RankedRows {
 public:
  /// `rows` is a matrix of bools, integers or reals, with at least one item. `ranks` is how many of each row
  /// will be asked for, which decides between selecting and sorting.
  RankedRows(const Array& rows, std::int64_t ranks);

  /// A column of int64: each row's items that are not NaN.
  const Array& numbers() const { return numbers_; }
  /// `ranks` is an int64 matrix that broadcasts along the rows, and lies within them. Zeros are +0.
  Array at(const Array& ranks) const;

 private:
  Array selected(const Array& ranks) const;

  Array rows_, numbers_;
  std::vector<Array> columns_;  ///< For very short rows: the keys of each rank.
  int digit_bits_ = 0;          ///< 0 if the rows are sorted.
  Array top_counts_;            ///< Of each row's highest digits, and then of its NaNs.
};

}  // namespace isokern::detail
