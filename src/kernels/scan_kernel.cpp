#include "kernels/kernel_call.hpp"

#include "core/text.hpp"
#include "isokern/creation.hpp"
#include "isokern/scan.hpp"
#include "primitives/map/map.hpp"
#include "primitives/scan/scan.hpp"

namespace isokern {

using detail::KernelCall, detail::text_of;
using primitives::ScanSpec;
using Definition = ScanKernel::Definition;

namespace {

bool is_blank(const std::string& text) { return without_spacing(text).empty(); }

primitives::Scanner scanner_of(const Definition& definition) {
  const DType dtype = definition.dtype;
  ScanSpec spec{.item = dtype, .node = dtype, .has_neutral = !is_blank(definition.neutral)};
  codegen::KernelText text = text_of(definition,
                                     {{"input_expr", definition.input_expr},
                                      {"scan_expr", definition.scan_expr, false},
                                      {"neutral", definition.neutral, false},
                                      {"output_statement", definition.output_statement}},
                                     {dtype});
  const std::string combine = without_spacing(definition.scan_expr);
  if (!is_blank(definition.is_segment_start_expr)) {
    text.dtypes.push_back(spec.node = primitives::with_segment_flag(dtype));
    text.snippets.push_back({"is_segment_start_expr", definition.is_segment_start_expr});
  } else if ((combine == "a+b" || combine == "a*b") && (dtype.is_real() || dtype.is_integer()) &&
             dtype.size() >= 4) {
    spec.vector_operator = combine;
  }
  return {{definition.name, std::move(text)}, spec};
}

// A scan whose input would see its own output runs in two steps. Both take the same further arguments: the
// first stores the input in them, and the second scans that.
Definition with_stored_input(Definition definition) {
  std::string& arguments = definition.arguments;
  arguments = detail::with_arguments(
      arguments, cat(definition.dtype.c_name(), " *isokern_input, uchar *isokern_starts"));
  definition.input_expr = "isokern_input[i]";
  if (!is_blank(definition.is_segment_start_expr)) definition.is_segment_start_expr = "isokern_starts[i]";
  return definition;
}

primitives::KernelFamily storer_of(const Definition& definition) {
  Definition storer = with_stored_input(definition);
  if (!codegen::mentions(definition.arguments, "N")) storer.preamble += "\n#ifndef N\n#define N n\n#endif\n";
  std::string statements = cat("isokern_input[i] = (", definition.input_expr, "\n);");
  if (!is_blank(definition.is_segment_start_expr))
    statements += cat("isokern_starts[i] = (", definition.is_segment_start_expr, "\n) != 0;");
  return {definition.name, text_of(storer, {{"input_expr", statements}})};
}

}  // namespace

struct ScanKernel::State {
  detail::Fusing<primitives::Scanner> fusing;
  primitives::KernelFamily storer;
  primitives::Scanner stored;
  const primitives::Scanner& direct = fusing.plain;

  // The input has effects, or reads an array that other items' outputs may write.
  bool must_store(runtime::Context& context) const {
    const std::vector<codegen::Parameter>& whole = direct.family.translation(context).parameters;
    if (std::none_of(whole.begin(), whole.end(), [](const auto& parameter) { return parameter.written; }))
      return false;
    const std::vector<codegen::Parameter>& input = storer.translation(context).parameters;
    for (std::size_t k = 0; k < whole.size(); ++k) {
      if (input[k].written || (input[k].used && whole[k].written && !whole[k].item_only)) return true;
    }
    return false;
  }

  void run(ListOf<Argument> arguments, const ScanOptions& options, std::string* source) const {
    CallOptions call_options{.device = options.device};
    if (options.size && *options.size < 0)
      throw ValueError(cat("kernel '", direct.family.name(), "': the size is ", *options.size, ", below 0"));
    if (options.size) call_options.range = Range{0, *options.size};
    runtime::Context& context = detail::context_of(direct.family.name(), arguments, options.device);
    const bool stores = must_store(context);
    std::optional<KernelCall> call(std::in_place, direct.family, arguments, call_options, !stores);
    if (!direct.spec.has_neutral &&
        codegen::mentions(direct.family.translation(context).snippets[ScanSpec::output], "prev_item")) {
      throw ValueError(cat("kernel '", direct.family.name(),
                           "' uses prev_item, so it needs a neutral element for the first item"));
    }
    const auto fused = fusing.with(call->fused());
    const primitives::Scanner* scanner = fused.get();
    std::vector<Argument> extended;
    if (stores) {
      const std::int64_t size = Layout{call->shape()}.size();
      extended.assign(arguments.begin(), arguments.end());
      extended.emplace_back(empty({size}, direct.spec.item, Device(context)));
      extended.emplace_back(empty({direct.spec.is_segmented() ? size : 0}, uint8, Device(context)));
      call_options.range = Range{0, size};
      if (!source) {
        call.emplace(storer, extended, call_options);
        primitives::map(storer, context, call->operands(), call->shape());
        call->finish();
      }
      scanner = &stored;
      call.emplace(stored.family, extended, call_options);
    }
    primitives::scan(*scanner, context, call->operands(), call->shape(), ~primitives::AxisMask(), source);
    if (!source) call->finish();
  }
};

ScanKernel::ScanKernel(Definition definition) {
  const auto require = [&](const std::string& text, const char* what) {
    if (is_blank(text)) throw ValueError(cat("kernel '", definition.name, "' needs ", what));
  };
  require(definition.input_expr, "an input_expr, such as \"x[i]\"");
  require(definition.scan_expr, "a scan_expr, such as \"a + b\"");
  require(definition.output_statement, "an output_statement, such as \"out[i] = item\"");
  state_.reset(new State{detail::Fusing<primitives::Scanner>([&] { return scanner_of(definition); }),
                         storer_of(definition), scanner_of(with_stored_input(definition))});
}

void ScanKernel::run(ListOf<Argument> arguments, const ScanOptions& options) const {
  if (!detail::journal::is_open()) return state_->run(arguments, options, nullptr);
  detail::run_journaled(state_->direct.family, arguments,
                        {.range = Range{0, options.size.value_or(0)}, .device = options.device},
                        [&] { return run(arguments, options), std::vector<Array>(); });
}

std::string ScanKernel::source(ListOf<Argument> arguments, const ScanOptions& options) const {
  std::string text;
  state_->run(arguments, options, &text);
  return text;
}

std::vector<KernelParameter> ScanKernel::parameters(Device device) const {
  return detail::describe_parameters(state_->direct.family, device);
}

}  // namespace isokern
