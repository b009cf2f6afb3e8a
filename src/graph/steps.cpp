#include "graph/steps.hpp"

#include "core/text.hpp"

namespace isokern::detail {

using Code = Step::Code;

Value Steps::add(const Step& step) {
  static_assert(std::has_unique_object_representations_v<Step>);
  if (step.code == Code::cast || step.code == Code::operation) {
    std::size_t first = 0;
    for (const Value input : step.inputs)
      first = input == no_value ? first : std::max<std::size_t>(first, input + 1);
    for (std::size_t value = first; value < steps_.size(); ++value) {
      if (std::memcmp(&steps_[value], &step, sizeof step) == 0) return Value(value);
    }
  }
  steps_.push_back(step);
  return Value(steps_.size() - 1);
}

Value Steps::add(Step step, const primitives::Operand& operand) {
  step.operand = Value(operands.size());
  operands.push_back(operand);
  return add(step);
}

void Steps::check_dtypes(const runtime::Context& context) const {
  if (context.info().has_double) [[likely]]
    return;
  for (const Step& step : steps_) {
    if (step.dtype.element() != float64) continue;
    throw TypeError(cat(context.info().name, " (", context.info().model,
                        ") has no float64, and this computes in ", step.dtype.name(),
                        ". That is also the default for reals, and what integers give with a real number or "
                        "in a division: use float32 (with astype or dtype=), or another device"));
  }
}

std::string Steps::name_of(Value value) { return cat("v", value); }

std::string Steps::arguments_text() const {
  std::string out;
  for (const Step& step : steps_) {
    if (step.operand == no_value) continue;
    const bool is_array = step.code != Code::scalar;
    out += cat(out.empty() ? "" : ", ", is_array && step.code != Code::store ? "const " : "",
               type_text(step.dtype), is_array ? " *" : " ", operand_prefix, step.operand);
  }
  return out;
}

std::string Steps::definition_text(Value value, std::string_view text) const {
  const DType dtype = steps_[value].dtype;
  const bool is_struct = !dtype.is_number() || dtype.is_complex();  // g++ 12 may keep a const one in memory.
  return cat(is_struct ? "" : "const ", type_text(dtype), " ", name_of(value), " = ", text, ";\n");
}

std::string Steps::statement_text(Value value) const {
  const Step& step = steps_[value];
  std::vector<std::string> inputs;
  for (int k = 0; k < 3 && step.inputs[k] != no_value; ++k) inputs.push_back(name_of(step.inputs[k]));
  const std::string operand = cat(operand_prefix, step.operand);
  const auto defined = [&](const std::string& text) { return definition_text(value, text); };
  switch (step.code) {
    case Code::item: return defined(operand + "[i]");
    case Code::scalar: return defined(operand);
    case Code::gather: {
      const std::string item = cat(operand, "[", inputs[0], "]");
      return defined(
          inputs.size() == 1 ? item : cat(inputs[1], " ? ", item, " : ", cast_text(int32, step.dtype, "0")));
    }
    case Code::cast: return defined(cast_text(steps_[step.inputs[0]].dtype, step.dtype, inputs[0]));
    case Code::operation:
      return defined(operation_text(*step.operation, steps_[step.inputs[0]].dtype, step.dtype, inputs));
    case Code::store: return cat(operand, "[i] = ", inputs[0], ";\n");
    default: return "";
  }
}

std::string Steps::statements_text() const {
  std::string values, stores;
  for (std::size_t value = 0; value < steps_.size(); ++value)
    (steps_[value].code == Code::store ? stores : values) += statement_text(Value(value));
  return values + stores;
}

FoldText Steps::fold_text(const Step& fold, const std::string& member) const {
  const auto [item, index, divisor] = fold.inputs;
  return detail::fold_text(
      fold.fold, steps_[item].dtype, index == no_value ? int64 : steps_[index].dtype,
      {name_of(item), name_of(index), divisor == no_value ? "" : cat(operand_prefix, steps_[divisor].operand),
       "a" + member, "b" + member});
}

codegen::KernelText Steps::kernel_text(std::vector<codegen::Snippet> snippets) const {
  std::vector<DType> dtypes;
  for (const Step& step : steps_) {
    const bool is_new = std::find(dtypes.begin(), dtypes.end(), step.dtype) == dtypes.end();
    if (is_new && step.dtype.kind() == DType::Kind::structure) dtypes.push_back(step.dtype);
  }
  std::string preamble;
  for (const Step& step : steps_) {
    const char* const own = step.operation ? step.operation->preamble : nullptr;
    if (own && preamble.find(own) == std::string::npos) preamble += own;
  }
  return {.arguments = arguments_text(),
          .preamble = preamble,
          .snippets = std::move(snippets),
          .dtypes = std::move(dtypes),
          .language = Language::opencl,
          .is_generated = preamble.empty()};
}

}  // namespace isokern::detail
