// A block's memory, its passes and its folds.
#include "graph/interpreter/block.hpp"

#include <cstring>

#include "primitives/arithmetic.hpp"

namespace isokern::interpreter {
namespace {

constexpr std::int64_t cached_bytes = 32 << 10, most_block_bytes = 1 << 20;
constexpr std::int64_t fewest_block_items = 256, most_block_items = 2048;
constexpr std::int64_t short_row = 128, fewest_neighbours = 8;

bool is_map(const Launch& launch) {
  return std::ranges::count(launch.steps.list(), Step::Code::fold, &Step::code) == 0;
}

Shape axes_of(const Launch& launch, bool folded) {
  Shape axes;
  for (std::size_t axis = 0; axis < launch.shape.size(); ++axis) {
    if (bool(launch.along >> axis & 1) == folded) axes.push_back(std::int64_t(axis));
  }
  return axes;
}

primitives::Walk walk_of_row(const Launch& launch) {
  const std::span<const Step> steps = launch.steps.list();
  const auto store = std::ranges::find(steps, Step::Code::store, &Step::code);
  if (!is_map(launch) || store == steps.end()) return {launch.operands, launch.shape, axes_of(launch, true)};
  return primitives::Walk::in_order_of(store->operand, launch.operands, launch.shape);
}

// The bytes of cache lines that a step along the walk's last dimension touches.
std::int64_t step_bytes(const Launch& launch, const primitives::Walk& walk) {
  std::int64_t bytes = 0;
  for (const Step& step : launch.steps.list()) {
    if (step.code != Step::Code::item && step.code != Step::Code::store) continue;
    bytes += std::min<std::int64_t>(64, std::abs(walk.step(step.operand)) * std::int64_t(step.dtype.size()));
  }
  return bytes;
}

}  // namespace

Cut::Cut(const Launch& launch, const Routine& routine)
    : rows(launch.operands, launch.shape, is_map(launch) ? Shape() : axes_of(launch, false)),
      row(walk_of_row(launch)) {
  using primitives::power_above, primitives::power_below;
  const std::int64_t bytes = std::max<std::int64_t>(1, routine.item_bytes);
  const std::int64_t items =
      std::min(std::clamp(power_below(cached_bytes / bytes), fewest_block_items, most_block_items),
               power_below(most_block_bytes / bytes));
  if (rows.size() >= fewest_neighbours &&
      (row.size() < short_row || step_bytes(launch, rows) < step_bytes(launch, row)))
    width = std::min(rows.size(), std::max<std::int64_t>(1, items / 4));
  depth = std::min(power_below(items / width), power_above(row.size()));
}

Block::Block(const Launch& launch, const Routine& routine, const Cut& cut)
    : launch_(launch), routine_(routine), cut_(cut) {
  // A fold keeps a line of accumulators for each set bit of the count of blocks, then the block's own.
  const std::int64_t items = cut.depth * cut.width;
  const std::int64_t nodes = items + cut.width * std::bit_width(std::uint64_t(cut.row.size() / cut.depth));
  constexpr std::int64_t line = 128;  // The widest vector's alignment.
  const auto lay_out = [&](char* start) {
    std::int64_t used = 0;
    const auto take = [&](std::int64_t bytes) {
      const std::int64_t at = std::exchange(used, used + ((bytes + line - 1) & -line));
      return start ? start + at : nullptr;
    };
    slots_.clear();
    indices_ = reinterpret_cast<std::int64_t*>(take(items * std::int64_t(sizeof *indices_)));
    for (const Instruction& instruction : routine.instructions) {
      char* const room = take(items * instruction.bytes);
      slots_.push_back({room, room});
      if (!instruction.fold) continue;
      slots_.back().nodes =
          take(nodes * instruction.lanes * std::int64_t(instruction.fold->accumulator_bytes));
      slots_.back().results = take(cut.width * instruction.bytes);
    }
    return used;
  };
  memory_.reset(new char[lay_out(nullptr) + line]);
  lay_out(memory_.get() + -reinterpret_cast<std::uintptr_t>(memory_.get()) % line);
  for (Value value = 0; value < Value(slots_.size()); ++value) {
    const Step& step = launch.steps[value];
    if (step.code != Step::Code::scalar) continue;
    primitives::move_items(slots_[value].room, 1, launch.operands[step.operand].value, 0, items,
                           routine.instructions[value].bytes);
  }
}

const char* Block::input(const Step& step, int k) const {
  return step.inputs[k] == detail::no_value ? nullptr : slots_[step.inputs[k]].values;
}

void Block::run(int pass, Stretch rows, Stretch items) {
  const auto each = [&](const auto& visit) {
    for (Value value = 0; value < Value(slots_.size()); ++value) {
      const Instruction& instruction = routine_.instructions[value];
      visit(value, instruction.passes >> pass & 1, instruction.fold && instruction.first_pass == pass + 1);
    }
  };
  rows_ = rows;
  const std::int64_t blocks = primitives::divide_up(items.count, cut_.depth);
  for (std::int64_t block = 0; block < blocks; ++block) {
    items_ = {items.first + block * cut_.depth, std::min(cut_.depth, items.count - block * cut_.depth)};
    each([&](Value value, bool is_needed, bool folds) {
      if (is_needed) compute(value);
      if (folds) fold(value, block, block + 1 == blocks);
    });
    each([&](Value value, bool is_needed, bool) {
      if (is_needed && launch_.steps[value].code == Step::Code::store) store(value);
    });
  }
  each([&](Value value, bool, bool folds) {
    const Instruction& instruction = routine_.instructions[value];
    if (!folds) return;
    if (blocks == 0)
      instruction.fold->neutral(roots(value), nullptr, nullptr, nullptr, rows.count * instruction.lanes);
    if (instruction.passes) finish(value, slots_[value].results, roots(value), rows.count);
  });
}

void Block::fold(Value value, std::int64_t blocks_before, bool is_last) {
  const Step& step = launch_.steps[value];
  const Instruction& instruction = routine_.instructions[value];
  const FoldLoops& loops = *instruction.fold;
  const std::int64_t width = rows_.count * instruction.lanes,
                     line = width * std::int64_t(loops.accumulator_bytes);
  char* top = roots(value) + line * std::popcount(std::uint64_t(blocks_before));
  const void* indices = instruction.loop ? static_cast<const void*>(indices_) : input(step, 1);
  if (instruction.loop) instruction.loop(indices_, input(step, 1), nullptr, nullptr, size());
  loops.start(top, input(step, 0), indices, nullptr, items_.count * width);
  climb(loops, top, items_.count, width);
  for (std::int64_t open = is_last ? -1 : blocks_before; open & 1 && top != roots(value); open >>= 1) {
    top -= line;
    loops.combine(top, top, top + line, nullptr, width);
  }
}

void Block::finish(Value fold, void* results, const char* roots, std::int64_t rows) const {
  const Instruction& instruction = routine_.instructions[fold];
  const std::int64_t length = cut_.row.size();
  instruction.fold->finish(results, roots, &length, input(launch_.steps[fold], 2), rows * instruction.lanes);
}

void climb(const FoldLoops& fold, char* nodes, std::int64_t count, std::int64_t width) {
  const std::int64_t line = width * std::int64_t(fold.accumulator_bytes);
  for (; count > 1; count -= count / 2) {
    if (width == 1) fold.pairs(nodes, nodes, nullptr, nullptr, count / 2);
    for (std::int64_t j = 0; width > 1 && j < count / 2; ++j)
      fold.combine(nodes + j * line, nodes + 2 * j * line, nodes + (2 * j + 1) * line, nullptr, width);
    if (count & 1) std::memcpy(nodes + count / 2 * line, nodes + (count - 1) * line, line);
  }
}

}  // namespace isokern::interpreter
