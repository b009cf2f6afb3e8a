// What each step does to a block.
#include <cstring>

#include "graph/interpreter/block.hpp"
#include "primitives/arithmetic.hpp"

namespace isokern::interpreter {

using primitives::move_items;

// visit(at, position, step, count): `count` of the block's values from `at` on are the operand's items from
// `position` on.
template <class Visit>
void Block::for_each_run(Value operand, const Visit& visit) const {
  const bool is_across = cut_.width > 1;
  const primitives::Walk &slow = is_across ? cut_.row : cut_.rows, &fast = is_across ? cut_.rows : cut_.row;
  const Stretch outer = is_across ? items_ : rows_, inner = is_across ? rows_ : items_;
  const std::int64_t offset = launch_.operands[operand].layout->offset, step = fast.step(operand);
  fast.for_each_run(
      operand, inner.first, inner.count, [&](std::int64_t at, std::int64_t start, std::int64_t count) {
        slow.for_each_run(operand, outer.first, outer.count,
                          [&](std::int64_t line, std::int64_t base, std::int64_t lines) {
                            for (std::int64_t k = 0; k < lines; ++k)
                              visit((line + k) * inner.count + at,
                                    offset + start + base + k * slow.step(operand), step, count);
                          });
      });
}

void Block::compute(Value value) {
  const Step& step = launch_.steps[value];
  const Instruction& instruction = routine_.instructions[value];
  const Slot& slot = slots_[value];
  switch (step.code) {
    case Step::Code::item:
      return launch_.operands[step.operand].buffer ? load(value)
             : instruction.draw                    ? draw(value)
                                                   : load_indices(value);
    case Step::Code::gather: return gather(value);
    case Step::Code::cast: return cast(value);
    case Step::Code::operation:
      if (!instruction.loop) return choose(value);
      return instruction.loop(slot.room, input(step, 0), input(step, 1), input(step, 2),
                              size() * instruction.lanes);
    case Step::Code::fold:
      return move_items(slot.room, 1, slot.results, 0, items_.count, rows_.count * instruction.bytes);
    case Step::Code::scalar:
    case Step::Code::store: return;
  }
}

// Consecutive items are used where they lie, unless one store could change them before another reads them.
void Block::load(Value value) {
  const Value operand = launch_.steps[value].operand;
  const Instruction& instruction = routine_.instructions[value];
  const auto* memory = static_cast<const char*>(launch_.operands[operand].buffer->memory());
  Slot& slot = slots_[value];
  slot.values = slot.room;
  for_each_run(operand, [&](std::int64_t at, std::int64_t position, std::int64_t step, std::int64_t count) {
    const char* items = memory + position * instruction.bytes;
    if (count == size() && step == 1 && !instruction.is_stored) {
      slot.values = items;
    } else {
      move_items(slot.room + at * instruction.bytes, 1, items, step, count, instruction.bytes);
    }
  });
}

void Block::store(Value value) {
  const Step& step = launch_.steps[value];
  const std::int64_t bytes = routine_.instructions[value].bytes;
  auto* memory = static_cast<char*>(launch_.operands[step.operand].buffer->memory());
  for_each_run(step.operand,
               [&](std::int64_t at, std::int64_t position, std::int64_t stride, std::int64_t count) {
                 move_items(memory + position * bytes, stride, input(step, 0) + at * bytes, 1, count, bytes);
               });
}

void Block::load_indices(Value value) {
  const Loop cast = routine_.instructions[value].loop;
  std::int64_t* const out = cast ? indices_ : reinterpret_cast<std::int64_t*>(slots_[value].room);
  for_each_run(launch_.steps[value].operand,
               [&](std::int64_t at, std::int64_t position, std::int64_t step, std::int64_t count) {
                 for (std::int64_t j = 0; j < count; ++j) out[at + j] = position + j * step;
               });
  if (cast) cast(slots_[value].room, out, nullptr, nullptr, size());
}

// The generator makes items in groups. Each round makes the groups under as many wanted items as is cheap.
void Block::draw(Value value) {
  const Value number = launch_.steps[value].operand;
  const primitives::Operand& operand = launch_.operands[number];
  const Instruction& instruction = routine_.instructions[value];
  const std::int64_t group = operand.draw->group, bytes = instruction.bytes;
  const int shift = primitives::log2_of(group);
  alignas(64) char made[16 * most_draw_blocks];
  for_each_run(number, [&](std::int64_t at, std::int64_t position, std::int64_t step, std::int64_t count) {
    const std::int64_t reach = (std::int64_t(sizeof made) / bytes - 2 * group),
                       most = step == 0                    ? count
                              : std::abs(step) > 2 * group ? 1
                                                           : reach / std::abs(step);
    for (std::int64_t done = 0; done < count; done += most, position += most * step) {
      const std::int64_t items = std::min(most, count - done), last = position + (items - 1) * step;
      const std::int64_t low = std::min(position, last) >> shift, high = std::max(position, last) >> shift;
      instruction.draw->blocks(static_cast<const unsigned long*>(operand.value), low, high - low + 1, made);
      move_items(slots_[value].room + (at + done) * bytes, 1, made + (position - low * group) * bytes, step,
                 items, bytes);
    }
  });
}

void Block::gather(Value value) {
  const Step& step = launch_.steps[value];
  const primitives::Operand& operand = launch_.operands[step.operand];
  const auto* positions = reinterpret_cast<const std::int64_t*>(input(step, 0));
  const char* guard = input(step, 1);
  char* const out = slots_[value].room;
  primitives::with_item_size(routine_.instructions[value].bytes, [&, count = size()](auto bytes) {
    const char* memory = static_cast<const char*>(operand.buffer->memory()) + operand.layout->offset * bytes;
    for (std::int64_t j = 0; j < count; ++j) {
      if (guard && !guard[j]) {
        std::memset(out + j * bytes, 0, bytes);
      } else {
        std::memcpy(out + j * bytes, memory + positions[j] * bytes, bytes);
      }
    }
  });
}

void Block::cast(Value value) {
  const Step& step = launch_.steps[value];
  const Instruction& instruction = routine_.instructions[value];
  const int lanes = routine_.instructions[step.inputs[0]].lanes;
  char* const out = slots_[value].room;
  instruction.loop(out, input(step, 0), nullptr, nullptr, size() * lanes);
  if (lanes == instruction.lanes) return;
  const std::int64_t bytes = instruction.bytes / instruction.lanes;  // A number fills each vector.
  for (std::int64_t j = size() * instruction.lanes; j-- > 1;)
    std::memcpy(out + j * bytes, out + j / instruction.lanes * bytes, bytes);
}

void Block::choose(Value value) {
  const Step& step = launch_.steps[value];
  const std::int64_t bytes = routine_.instructions[value].bytes;
  for (std::int64_t j = 0; j < size(); ++j)
    std::memcpy(slots_[value].room + j * bytes, input(step, input(step, 2)[j] ? 0 : 1) + j * bytes, bytes);
}

}  // namespace isokern::interpreter
