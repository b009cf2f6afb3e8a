// What the host shares with device/rows, and the whole source text.
#pragma once

#include "primitives/reduce/skeleton.hpp"

namespace isokern::primitives {

/// A row is folded several times in turn, and then mapped. Each fold has three snippets, and the map's comes
/// last. Those for an item hand values on to later ones in `*ik_kept`, and read the row's from `*ik_common`.
struct RowsSpec {
  enum Snippet {
    start,    ///< Statements for an item, which return its accumulator.
    combine,  ///< An expression in `a` and `b`.
    finish,   ///< Statements that put what follows from `a` into `*ik_common`.
    snippets_per_fold
  };
  struct Fold {
    DType accumulator;
    bool any_order;  ///< These are as in ReduceSpec.
    Shortcuts shortcuts;
  };

  std::vector<Fold> folds;
  DType kept, common;
};

struct RowsSkeleton {
  /// The first `kept` dimensions index the rows. `held` items of them keep their values from one pass to
  /// the next. With none, each pass computes them anew. On a GPU, rows are `whole` runs or not, and
  /// `width` threads share one. If it `reduces`, only a row's first item is mapped.
  ISOKERN_CONSTANTS(threads, depth, kept, held, whole, width, reduces);
  ISOKERN_NUMBERS(rows, length, group_rows);
  static constexpr bool allows_int_sizes = true;
};

/// The entry point is `ik_rows`.
std::string rows_source(const codegen::Translation& translation, const codegen::Form& form,
                        const RowsSpec& spec, const codegen::Target& target);

}  // namespace isokern::primitives
