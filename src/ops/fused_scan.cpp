#include "ops/fused_scan.hpp"

#include "core/text.hpp"
#include "primitives/scan/scan.hpp"

namespace isokern::detail {

void run_fused_scan(Lowering& lowering, const FusedScanText& text, primitives::Operands operands,
                    runtime::Context& context, const Shape& shape, primitives::AxisMask along) {
  lowering.prepare();
  const Steps& steps = lowering.steps;
  static auto* const scanners = new LruCache<primitives::Scanner>(256);
  const std::string key = cat(text.item.id(), text.arguments, ';', text.input, ';', text.combine, ';',
                              text.output, ';', steps.key());
  const auto scanner = scanners->get(key, [&] {
    const std::string statements = steps.statements_text();
    codegen::KernelText whole = steps.kernel_text({{"input", cat(statements, "return ", text.input, ";")},
                                                   {"combine", text.combine, false},
                                                   {"neutral", "", false},
                                                   {"output", statements + text.output}});
    whole.arguments += cat(", ", text.arguments);
    whole.dtypes.push_back(text.item);
    return std::shared_ptr<primitives::Scanner>(
        new primitives::Scanner{{text.name, std::move(whole)},
                                {.item = text.item,
                                 .node = text.item,
                                 .input_returns = true,
                                 .selects = text.selects,
                                 .vector_operator = text.vector_operator}});
  });
  primitives::OperandList all = steps.operands;
  all.append(operands.data(), operands.size());
  primitives::scan(*scanner, context, {all.data(), all.size()}, shape, along);
}

}  // namespace isokern::detail
