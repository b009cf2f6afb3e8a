#pragma once

#include <memory>

#include "graph/interpreter/routine.hpp"

namespace isokern::interpreter {

/// How a launch's items are cut into blocks. A row is all the items of one fold's result; a map is one row.
struct Cut {
  Cut(const Launch& launch, const Routine& routine);

  primitives::Walk rows, row;
  /// A block has up to `depth` items, a power of two, of each of `width` neighbouring rows.
  std::int64_t depth = 1, width = 1;
};

/// The indices from `first` on, in a walk's order.
struct Stretch {
  std::int64_t first = 0, count = 0;
};

/// One thread's values of each step, for a block of items. They lie with the rows' index running fastest.
class Block {
 public:
  Block(const Launch& launch, const Routine& routine, const Cut& cut);

  /// One pass over these items of these rows. The items start at a multiple of the cut's depth.
  void run(int pass, Stretch rows, Stretch items);
  /// After its pass, a fold's accumulator for each row.
  char* roots(Value fold) const { return slots_[fold].nodes; }
  /// Writes a fold's results from the accumulators of whole rows.
  void finish(Value fold, void* results, const char* roots, std::int64_t rows) const;

 private:
  struct Slot {
    char* room;
    const char* values;  ///< In its room, or where they lie in an array.
    char *nodes, *results;
  };

  template <class Visit>
  void for_each_run(Value operand, const Visit& visit) const;
  const char* input(const Step& step, int k) const;
  std::int64_t size() const { return rows_.count * items_.count; }

  void compute(Value value);
  void load(Value value);
  void load_indices(Value value);
  void draw(Value value);
  void gather(Value value);
  void cast(Value value);
  void choose(Value value);
  void store(Value value);
  void fold(Value value, std::int64_t blocks_before, bool is_last);

  const Launch& launch_;
  const Routine& routine_;
  const Cut& cut_;
  std::unique_ptr<char[]> memory_;
  detail::SmallVector<Slot, 24> slots_;
  std::int64_t* indices_ = nullptr;
  Stretch rows_, items_;
};

/// Combines `count` lines of `width` accumulators by the tree, into the first line.
void climb(const FoldLoops& fold, char* nodes, std::int64_t count, std::int64_t width);

}  // namespace isokern::interpreter
