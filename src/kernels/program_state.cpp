#include "kernels/program_state.hpp"

#include <algorithm>

#include "core/text.hpp"
#include "graph/writes.hpp"
#include "isokern/creation.hpp"

namespace isokern::detail {

using language::GlobalVariable;

ProgramState::ProgramState(language::ProgramText text) {
  const language::ProgramTranslation translation = language::translate_program(text, {});
  for (const language::WholeKernel& kernel : translation.kernels) {
    if (kernel.name != language::start_globals_kernel) names.push_back(kernel.name);
  }
  has_globals_ = !translation.globals.empty();
  current_ = &programs_.emplace_front(std::move(text));
}

Array ProgramState::globals(const primitives::Program& program, runtime::Context& context) const {
  if (!has_globals_) return {};
  const std::vector<GlobalVariable>& variables = program.globals(context);
  if (std::ranges::none_of(variables, &GlobalVariable::is_in_buffer)) return {};
  const std::lock_guard lock(mutex_);
  Globals& own = globals_[&context];
  const auto start = [&] {
    if (!own.bytes.handle())
      own.bytes =
          eval(zeros({variables.back().offset + variables.back().bytes}, uint8, Device(context)).copy());
    for (int k = 0; k < std::ssize(variables); ++k) {
      if (!variables[k].has_value || !variables[k].is_in_buffer || own.started.contains(variables[k].name))
        continue;
      const primitives::ProgramOperand which{.value = &k, .bytes = sizeof k};
      program.launch(context, program.kernels(context).back(), {.global = {1}}, {&which, 1},
                     writable(own.bytes).buffer.get());
      own.started.insert(variables[k].name);
    }
  };
  runtime::Tape* const tape = runtime::current_tape();
  tape ? tape->aside(start) : start();
  return own.bytes;
}

Array ProgramState::global(std::string_view name, runtime::Context& context) const {
  const std::vector<GlobalVariable>& variables = program().globals(context);
  const auto found = std::ranges::find(variables, name, &GlobalVariable::name);
  if (found == variables.end()) {
    std::string known;
    for (const GlobalVariable& variable : variables) known += cat(known.empty() ? "" : ", ", variable.name);
    throw ValueError(cat("the program has no variable named '", name, "' that can be set: it has ",
                         known.empty() ? "none" : known));
  }
  if (!found->is_in_buffer) {
    const std::lock_guard lock(mutex_);
    language::ProgramText text = program().text();
    text.asked_for.emplace(name);
    const primitives::Program& changed = programs_.emplace_front(std::move(text));
    changed.build(context);
    current_ = &changed;
  }
  return globals(program(), context)[Slice{found->offset, found->offset + found->bytes}]
      .view(found->dtype)
      .reshape(found->shape);
}

}  // namespace isokern::detail
