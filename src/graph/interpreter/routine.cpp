#include "graph/interpreter/routine.hpp"

#include <cstring>

#include "graph/interpreter/signature.hpp"

namespace isokern::interpreter {
namespace {

using Code = Step::Code;
using detail::no_value;
using detail::Steps;

bool has_vector_loops() {
#ifdef __x86_64__
  return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
#else
  return true;
#endif
}

bool is_null(Loop loop) { return !loop; }
bool is_null(const FoldLoops& loops) { return !loops.name; }

template <class Entry>
const Entry& fastest(const Entry* Loops::*table, std::size_t row, DType column) {
  const std::size_t at = row * plain_loops.columns + column.id();
  const Entry& fast = (vector_loops.*table)[at];
  return has_vector_loops() && !is_null(fast) ? fast : (plain_loops.*table)[at];
}

const DrawLoop* draw_loop(const char* name) {
  const DrawLoop* draw = (has_vector_loops() ? vector_loops : plain_loops).draws;
  while (draw->name && std::strcmp(draw->name, name) != 0) ++draw;
  return draw->name ? draw : nullptr;
}

DType lane_type(DType dtype) { return dtype.kind() == DType::Kind::vector ? dtype.element() : dtype; }

bool fits(const Signature& signature, const Steps& steps, const Step& step) {
  for (int k = 0; k < 3; ++k) {
    if (step.inputs[k] != no_value && lane_type(steps[step.inputs[k]].dtype) != signature.inputs[k])
      return false;
  }
  return lane_type(step.dtype) == signature.result;
}

// False if there is none.
bool find_loop(const Launch& launch, const Step& step, Instruction& instruction) {
  const DType to = lane_type(step.dtype);
  const DType from = step.inputs[0] == no_value ? int64 : lane_type(launch.steps[step.inputs[0]].dtype);
  const auto find_cast = [&] {
    if (from.is_number() && to.is_number()) instruction.loop = fastest(&Loops::casts, to.id(), from);
    return instruction.loop != nullptr;
  };
  switch (step.code) {
    case Code::item: {
      const primitives::Operand& operand = launch.operands[step.operand];
      if (operand.draw) return (instruction.draw = draw_loop(operand.draw->name)) != nullptr;
      return operand.buffer || step.dtype == int64 || (step.dtype.is_number() && find_cast());
    }
    case Code::cast: return find_cast();
    case Code::operation:
      if (step.operation->preamble) return false;
      // Vectors and structs are chosen as bytes.
      if (!step.dtype.is_number() && step.operation->name == std::string_view("where")) return true;
      if (!from.is_number() || !fits(signature_of(*step.operation, from), launch.steps, step)) return false;
      instruction.loop = fastest(&Loops::operations, step.operation - detail::operations().data(), from);
      return instruction.loop != nullptr;
    case Code::fold: {
      if (!from.is_number() || std::size_t(step.fold) >= plain_loops.fold_kinds) return false;
      instruction.fold = &fastest(&Loops::folds, std::size_t(step.fold), from);
      Signature signature = signature_of(step.fold, from);
      if (step.inputs[1] != no_value && launch.steps[step.inputs[1]].dtype == int32) {
        instruction.loop = fastest(&Loops::casts, int64.id(), int32);
        signature.inputs[1] = int32;
      }
      return !is_null(*instruction.fold) && fits(signature, launch.steps, step);
    }
    case Code::scalar:
    case Code::gather:
    case Code::store: return true;
  }
  return false;
}

std::size_t cost_of(const Launch& launch, const Step& step, const Instruction& instruction) {
  if (instruction.draw) return launch.operands[step.operand].draw->cost;
  if (instruction.fold) return instruction.lanes * instruction.fold->accumulator_bytes / 2 + 1;
  if (step.code == Code::operation)
    return instruction.lanes * step.operation->cost *
           (launch.steps[step.inputs[0]].dtype.is_complex() ? 16 : 1);
  return step.code == Code::scalar ? 0 : 1 + instruction.bytes / 8;
}

}  // namespace

Routine::Routine(const Launch& launch) {
  const std::span<const Step> steps = launch.steps.list();
  for (const Step& step : steps) {
    Instruction instruction{.bytes = std::int64_t(step.dtype.size())};
    instruction.lanes = int(step.dtype.size() / lane_type(step.dtype).size());
    for (const Value input : step.inputs) {
      if (input == no_value) continue;
      instruction.first_pass = std::max(instruction.first_pass, instructions[input].first_pass);
      instructions[input].is_stored |= step.code == Code::store;
    }
    instruction.first_pass += step.code == Code::fold;
    is_complete = find_loop(launch, step, instruction) && instruction.first_pass < 64;
    if (!is_complete) return;
    if (launch.results.empty()) passes = std::max(passes, instruction.first_pass + 1);
    cost += cost_of(launch, step, instruction);
    item_bytes += instruction.bytes;
    if (instruction.fold) item_bytes += instruction.lanes * std::int64_t(instruction.fold->accumulator_bytes);
    instructions.push_back(instruction);
  }
  for (std::size_t k = steps.size(); k-- > 0;) {
    Instruction& instruction = instructions[k];
    if (steps[k].code == Code::store) instruction.passes = std::uint64_t(1) << (passes - 1);
    const std::uint64_t needs =
        instruction.fold ? std::uint64_t(1) << (instruction.first_pass - 1) : instruction.passes;
    for (const Value input : steps[k].inputs) {
      if (input != no_value) instructions[input].passes |= needs;
    }
  }
}

}  // namespace isokern::interpreter
