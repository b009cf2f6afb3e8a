#include "isokern/kernel.hpp"

#include "core/text.hpp"
#include "graph/overlap.hpp"
#include "kernels/kernel_call.hpp"
#include "primitives/map/map.hpp"
#include "primitives/reduce/reduce.hpp"

namespace isokern {

using detail::KernelCall, detail::text_of;

namespace {

std::string first_item(const ReductionKernel::Definition& definition) {
  for (const codegen::Parameter& parameter :
       codegen::translate(text_of(definition, {}, {definition.dtype}), {}).parameters) {
    if (parameter.is_array) return parameter.name + "[i]";
  }
  throw ValueError(cat("kernel '", definition.name, "' has no array argument, so it needs a map_expr"));
}

}  // namespace

struct ElementwiseKernel::State : detail::Fusing<primitives::KernelFamily> {
  using Fusing::Fusing;

  void run(ListOf<Argument> arguments, const CallOptions& options, std::string* source) const {
    KernelCall call(plain, arguments, options, /*fuses=*/true, /*overlaps=*/!source);
    const auto launch = [&](primitives::Operands operands, const Shape& shape) {
      primitives::map(*with(call.fused()), call.context(), operands, shape, source);
    };
    if (const std::optional<Box> middle = call.clear_of_arrivals()) {
      detail::map_around(call.shape(), *middle, call.operands(), launch,
                         [&](bool last_axis_only) { call.finish_arrivals(last_axis_only); });
    } else {
      launch(call.operands(), call.shape());
    }
    if (!source) call.finish();
  }
};

ElementwiseKernel::ElementwiseKernel(Definition definition)
    : state_(new State([&] {
        return primitives::KernelFamily(definition.name,
                                        text_of(definition, {{"operation", definition.operation}}));
      })) {}

void ElementwiseKernel::run(ListOf<Argument> arguments, const CallOptions& options) const {
  if (!detail::journal::is_open()) return state_->run(arguments, options, nullptr);
  detail::run_journaled(state_->plain, arguments, options,
                        [&] { return run(arguments, options), std::vector<Array>(); });
}

std::string ElementwiseKernel::source(ListOf<Argument> arguments, const CallOptions& options) const {
  std::string text;
  state_->run(arguments, options, &text);
  return text;
}

std::vector<KernelParameter> ElementwiseKernel::parameters(Device device) const {
  return detail::describe_parameters(state_->plain, device);
}

struct ReductionKernel::State : detail::Fusing<primitives::Reducer> {
  using Fusing::Fusing;
};

ReductionKernel::ReductionKernel(Definition definition) {
  const DType dtype = definition.dtype;
  const std::string combine = without_spacing(definition.reduce_expr);
  if (combine.empty())
    throw ValueError(cat("kernel '", definition.name, "' needs a reduce_expr, such as \"a + b\""));
  if (definition.arguments.empty() && definition.map_expr.empty())
    definition.arguments = cat("const ", dtype.c_name(), " *in");
  if (definition.map_expr.empty()) definition.map_expr = first_item(definition);

  primitives::ReduceSpec spec{
      .accumulator = dtype, .results = {dtype}, .has_neutral = !without_spacing(definition.neutral).empty()};
  if (combine == "a+b" || combine == "b+a" || combine == "a*b") {
    spec.any_order = dtype.is_integer();
    if (dtype.is_real()) spec.shortcuts.vector_operators = {std::string(combine)};
  }
  const codegen::KernelText text = text_of(definition,
                                           {{"map_expr", definition.map_expr},
                                            {"reduce_expr", definition.reduce_expr, false},
                                            {"neutral", definition.neutral, false},
                                            {"result", "a", false}},
                                           {dtype});
  state_.reset(new State([&] { return primitives::Reducer{{definition.name, text}, spec}; }));
}

Array ReductionKernel::run(ListOf<Argument> arguments, const CallOptions& options) const {
  const primitives::Reducer& reducer = state_->plain;
  if (detail::journal::is_open()) [[unlikely]]
    return detail::run_journaled(reducer.family, arguments, options,
                                 [&] { return std::vector{run(arguments, options)}; })[0];
  KernelCall call(reducer.family, arguments, options, /*fuses=*/true);
  runtime::View result = runtime::View::allocate(call.context(), reducer.spec.accumulator, {});
  primitives::reduce(*state_->with(call.fused()), call.context(), call.operands(), call.shape(),
                     ~primitives::AxisMask(), {{result.buffer.get()}});
  call.finish();
  return detail::array_of(std::move(result));
}

std::string ReductionKernel::source(ListOf<Argument> arguments, const CallOptions& options) const {
  const KernelCall call(state_->plain.family, arguments, options, /*fuses=*/true);
  std::string text;
  primitives::reduce(*state_->with(call.fused()), call.context(), call.operands(), call.shape(),
                     ~primitives::AxisMask(), {}, &text);
  return text;
}

std::vector<KernelParameter> ReductionKernel::parameters(Device device) const {
  return detail::describe_parameters(state_->plain.family, device);
}

}  // namespace isokern
