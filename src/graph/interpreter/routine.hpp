// A list of steps, with the built-in loop for each.
#pragma once

#include "graph/interpreter/interpreter.hpp"
#include "graph/interpreter/loops.hpp"

namespace isokern::interpreter {

using detail::Step;
using detail::Value;

struct Instruction {
  Loop loop = nullptr;  ///< Of an operation or a cast. For an index or a fold's, the cast from or to int64.
  const FoldLoops* fold = nullptr;
  const DrawLoop* draw = nullptr;
  std::int64_t bytes = 0;  ///< Of one item.
  int lanes = 1;           ///< The numbers that a vector has room for. Loops take them as so many items.
  /// A fold's result is known only after a whole pass over its row. This is the first pass that has the
  /// value.
  int first_pass = 0;
  std::uint64_t passes = 0;  ///< Bit p says that pass p needs the value, or makes the store.
  bool is_stored = false;
};

struct Routine {
  explicit Routine(const Launch& launch);

  /// False if some step has no loop.
  bool is_complete = true;
  detail::SmallVector<Instruction, 24> instructions;
  int passes = 1;
  std::size_t cost = 0;         ///< About how many simple operations an item takes.
  std::int64_t item_bytes = 0;  ///< Of all the steps' values and accumulators.
};

}  // namespace isokern::interpreter
