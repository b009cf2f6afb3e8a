// Gives each item's value to the bin that it names. No result depends on the order.
#pragma once

#include "primitives/iteration.hpp"
#include "primitives/kernel_family.hpp"

namespace isokern::primitives {

/// The family's one snippet sets `*ik_bin`, and returns the value's bits.
enum class Scattering {
  add,            ///< Wraps at 64 bits.
  max,            ///< Of unsigned words.
  exact_float32,  ///< Adds a real's digits, as in device/scatter/digits.h.
  exact_float64,
  store,  ///< On the CPU alone: the last item stays.
};

/// The bins that one launch works on. It leaves out the items for any other.
struct Bins {
  std::int64_t first = 0, count = 0;
  /// For exact sums: word k counts 2^(origin + k * width) of the least subnormal. They must cover all values.
  int words = 1, origin = 0, width = 0;
  bool words_apart =
      false;  ///< Each word has an array over the bins. Otherwise each bin has its words together.
  std::uint32_t noted = 0;  ///< The notes to keep.
  int item_bytes = 8;       ///< For `store`.

  std::int64_t bin_stride() const { return words_apart ? 1 : words; }
  std::int64_t word_stride() const { return words_apart ? count : 1; }
};
/// For all of a launch's bins together.
inline constexpr std::int64_t most_scatter_words = std::int64_t(1) << 31;

/// `words`, and a uint32 for each bin in `notes` if any are kept, start as zeros. For `store`, `words` is the
/// target, whose items the bins number.
void scatter(const KernelFamily& family, Scattering operation, runtime::Context& context, Operands operands,
             const Shape& shape, const Bins& bins, const runtime::Buffer& words,
             const runtime::Buffer* notes);

}  // namespace isokern::primitives
