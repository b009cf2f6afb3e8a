// The loops that are built into the library, one for each operation, cast, fold and draw.
// tools/write_loops.cpp writes them from the text that kernels get. They are slow to build, so this file
// includes nothing.
#pragma once

namespace isokern::interpreter {

/// Makes `count` consecutive items from those at the same places in the inputs. `out` may be `x`.
using Loop = void (*)(void* out, const void* x, const void* y, const void* z, long count);

struct FoldLoops {
  const char* name;
  unsigned long accumulator_bytes;
  Loop start;    ///< From the items x, and their int64 indices y.
  Loop combine;  ///< x with y.
  Loop pairs;    ///< x[2 * j] with x[2 * j + 1].
  Loop neutral;
  Loop finish;  ///< Of x. y points at one int64, the rows' length, and z at one divisor.
};

struct DrawLoop {
  const char* name;
  void (*blocks)(const unsigned long* key, unsigned long first, long count, void* out);
};
inline constexpr long most_draw_blocks = 256;

/// Each table has a column for each dtype that is a number. Where there is no loop, its entry is null.
struct Loops {
  unsigned long columns, fold_kinds;
  const Loop* operations;  ///< In the order of the table of operations. The column is the first operand's.
  const Loop* casts;       ///< The row is the result's dtype.
  const FoldLoops* folds;
  const DrawLoop* draws;  ///< Up to a null name.
};

/// All of them, an item at a time, for any processor.
extern const Loops plain_loops;
/// The common ones, vectorised. On x86-64 they need AVX2 and FMA.
extern const Loops vector_loops;

}  // namespace isokern::interpreter
