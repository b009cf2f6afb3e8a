#include "kernels/fused_arguments.hpp"

#include "core/text.hpp"

namespace isokern::detail {

FusedArguments::FusedArguments(runtime::Context& context, const Shape& shape, std::span<const Input> inputs,
                               std::span<const std::size_t> parameters)
    : inputs_(context, shape, inputs), lowering_(inputs_.kernel()) {
  lowering_.steps.operand_prefix = "ik_operand";
  for (std::size_t k = 0; k < inputs.size(); ++k) {
    if (!inputs[k].storage->is_ready()) computed_.emplace_back(parameters[k], lowering_.add(inputs_.term(k)));
  }
  // One user's text cannot join another's, which has its own language and macros.
  if (std::ranges::any_of(lowering_.steps.list(),
                          [](const Step& step) { return step.operation && step.operation->preamble; }))
    computed_.clear();
  lowering_.prepare();
}

bool FusedArguments::computes(std::size_t parameter) const {
  return std::ranges::any_of(computed_, [&](const auto& entry) { return entry.first == parameter; });
}

std::string FusedArguments::key() const {
  std::string key;
  for (const auto& [parameter, value] : computed_) key += cat(parameter, '=', value, ' ');
  return cat(key, ';', lowering_.steps.key());
}

primitives::KernelFamily FusedArguments::added_to(const primitives::KernelFamily& family) const {
  language::KernelText text = family.text();
  text.computed = {lowering_.steps.arguments_text(), lowering_.steps.statements_text()};
  for (const auto& [parameter, value] : computed_)
    text.computed.items.push_back({parameter, Steps::name_of(value)});
  return {family.name(), std::move(text)};
}

}  // namespace isokern::detail
