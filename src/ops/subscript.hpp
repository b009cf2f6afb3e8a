// NumPy's index, worked out against one array. Integers and slices make a view; index arrays then name items.
#pragma once

#include "core/layout.hpp"
#include "isokern/array.hpp"

namespace isokern::detail {

/// The axes that `index` applies to along `axis`: whole slices for a vector, as in `take`, or with the
/// array's own rank one line at a time, as in `take_along_axis`.
std::vector<Index> index_along(const Array& a, const Array& indices, std::int64_t axis);

class Subscript {
 public:
  /// The values of index arrays are left for `check`.
  Subscript(const Layout& source, Device device, ListOf<Index> index);

  bool has_arrays() const { return has_arrays_; }
  /// The axes that no index array takes.
  const Layout& rest() const { return rest_; }
  /// Of each item that is named, under the source's layout.
  Array positions() const;

  struct Findings {
    std::int64_t first = 0, end = 0;  ///< All positions lie between these.
    std::vector<Scalar> extra;        ///< Empty while a function is recorded.
  };
  /// Unless the indices are known to fit, it waits for the device, so that an IndexError comes from the line
  /// that caused it. The 0-d arrays `extra` are read in the same pass. It is a `preview` if the positions are
  /// used at once.
  Findings check(bool is_preview, std::vector<Array> extra = {}) const;

  /// Whether two indices can name one item.
  bool may_repeat() const { return !checks_.empty(); }
  /// For each index, its item's number among the `candidates` that it could name.
  Array numbers() const;
  std::int64_t candidates() const { return candidates_; }
  /// Gives an array of the indices' shape its place among the result's axes.
  Array spread(const Array& array) const;

 private:
  struct Check {
    Array indices;
    std::size_t axis;
  };
  struct Digit {
    Array indices;
    std::int64_t extent;
  };

  void keep(std::int64_t extent, std::int64_t stride);
  void apply(NewAxis, std::size_t) { keep(1, 0); }
  void apply(Ellipsis, std::size_t axes);
  void apply(const Slice& slice, std::size_t);
  void apply(std::int64_t index, std::size_t);
  void apply(const Array& indices, std::size_t);
  void advance(const Array& indices);
  void accumulate(const Array& indices, std::int64_t stride, std::int64_t extent);

  Layout source_, rest_;
  Device device_;
  std::size_t axis_ = 0;
  std::optional<std::size_t> insert_at_;
  bool has_arrays_ = false, has_mask_ = false;
  std::optional<Array> offsets_;
  std::vector<Digit> digits_;
  std::int64_t candidates_ = 1;
  std::vector<Check> checks_;
};

bool is_mask(const Index& entry);

}  // namespace isokern::detail
