// Terms that go to the bins which they name, and the words in which those gather.
#pragma once

#include <functional>

#include "isokern/kernel.hpp"
#include "ops/own_kernel.hpp"
#include "primitives/scatter/scatter.hpp"

namespace isokern::detail {

struct Terms {
  Array bins;               ///< int64
  Array values;             ///< Of the same shape.
  std::int64_t first, end;  ///< Terms for other bins are left out.

  /// Whether a pass over the bins would cost much more than the terms.
  bool are_sparse() const { return (end - first) / 16 > bins.size() + 4096 && bins.size() <= INT32_MAX; }
};

/// `value` as `dtype`, in the shape of `bins`. It keeps its items when the array that it came from changes.
Array values_for(const Array& bins, const Argument& value, DType dtype);
/// All the memory under an array, as items of `dtype`.
Array memory_of(const Array& a, DType dtype);
/// A kernel of the library's own, which is kept.
std::shared_ptr<OwnKernel> own_kernel(const char* name, const std::string& arguments,
                                      const std::string& operation);

/// Words for some bins. `notes` is empty if none are kept.
struct Deposit {
  primitives::Bins bins;
  Array words, notes;
};
using DepositUse = std::function<void(const Deposit&)>;

/// `bits` is the text of a term's word, in which `ik_v` is its value. Calls `use` for one stretch of bins
/// after another, each as long as a few times the terms' and the bins' bytes allow.
void deposit(const Terms& terms, primitives::Scattering operation, const std::string& bits,
             primitives::Bins layout, const DepositUse& use);

/// The 0-d arrays that bound the magnitudes of real `values`.
std::vector<Array> magnitudes_of(const Array& values);
/// Exact sums of reals. With no `magnitudes`, the words cover the dtype's whole range.
void deposit_exactly(const Terms& terms, std::span<const Scalar> magnitudes, bool notes_zeros,
                     const DepositUse& use);

/// These write the items of `a`'s memory that the bins number. The first keeps the last value for each, and
/// gives false if it is not suited. For the second, equal positions must have equal values, and -1 is none.
bool try_to_store_last(const Array& a, const Terms& terms);
void store_items(const Array& a, const Array& positions, const Array& values);

/// Text for the bits of a number of at most 8 bytes as a ulong, and the way back.
std::string bits_text(DType dtype, const std::string& value);
std::string from_bits_text(DType dtype, const std::string& bits);

}  // namespace isokern::detail
