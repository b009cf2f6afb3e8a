// Values that go to the bins which an index names. A bin is the exact sum of its old value and all its terms,
// rounded once, so their order does not matter. Integers wrap.
#pragma once

#include "isokern/array.hpp"

ISOKERN_API_BEGIN
namespace isokern {

/// `a[index] += values`, where every repeat of an index counts. An index out of range throws IndexError, and
/// leaves `a` as it was.
void scatter_add(const Array& a, ListOf<Index> index, const Argument& values);
/// NaN wins, and -0 is below 0.
void scatter_min(const Array& a, ListOf<Index> index, const Argument& values);
void scatter_max(const Array& a, ListOf<Index> index, const Argument& values);

/// Along one axis. `indices` with as many axes as `a` give each line its own; others name whole slices.
void scatter_add(const Array& a, const Array& indices, const Argument& values, std::int64_t axis = 0);
void scatter_min(const Array& a, const Array& indices, const Argument& values, std::int64_t axis = 0);
void scatter_max(const Array& a, const Array& indices, const Argument& values, std::int64_t axis = 0);

/// Exact sums that last over many calls. Copies share their bins.
///
/// A kernel declares it as `accumulator_float *bins` (or `_double`, `_cfloat`, `_cdouble`, `_long`), and adds
/// with `accumulate(&bins[j], value)`.
class Accumulator {
 public:
  /// Zeros of float32, float64, complex64, complex128 or int64.
  explicit Accumulator(const Shape& shape, DType dtype = float64, Device device = {});
  /// Over what `bins()` gave, or a view or a copy of that.
  static Accumulator from_bins(const Array& bins);

  /// As `scatter_add`. The values are first converted to the dtype.
  void add(ListOf<Index> index, const Argument& values) const;
  void add(const Array& indices, const Argument& values, std::int64_t axis = 0) const;
  /// Adds all of the other's terms. It has the same shape and dtype, on any device.
  void merge(const Accumulator& other) const;
  void clear() const;
  /// Each sum, rounded to nearest.
  Array result() const;

  DType dtype() const { return dtype_; }
  const Shape& shape() const { return bins_.shape(); }
  Device device() const { return bins_.device(); }
  /// The unrounded sums, as structs.
  const Array& bins() const { return bins_; }
  operator Argument() const { return bins_; }

 private:
  Accumulator(Array bins, DType dtype) : bins_(std::move(bins)), dtype_(dtype) {}
  Array bins_;
  DType dtype_;
};

}  // namespace isokern
ISOKERN_API_END
