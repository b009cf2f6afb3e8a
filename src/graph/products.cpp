#include "graph/products.hpp"

#include "core/lru_cache.hpp"
#include "core/text.hpp"
#include "graph/evaluate.hpp"
#include "graph/exports.hpp"
#include "graph/expression.hpp"
#include "graph/launch.hpp"
#include "primitives/product/product.hpp"
#include "runtime/strict.hpp"

namespace isokern::detail {
namespace {

std::shared_ptr<primitives::Multiplier> multiplier_for(DType first, DType second, DType dtype) {
  static auto* const multipliers = new LruCache<primitives::Multiplier>(128);
  const char key[] = {char(first.id()), char(second.id()), char(dtype.id())};
  return multipliers->get(std::string_view(key, sizeof key), [&] {
    Steps loads;
    for (const DType item : {first, second}) loads.add({.dtype = item, .code = Step::Code::item}, {});
    codegen::KernelText text = loads.kernel_text(
        {{"first", cast_text(first, dtype, "a"), false}, {"second", cast_text(second, dtype, "a"), false}});
    return std::shared_ptr<primitives::Multiplier>(
        new primitives::Multiplier{{"product", std::move(text)}, dtype});
  });
}

void sum_spans(runtime::Context& context, DType dtype, const primitives::Operand& spans,
               runtime::Buffer* result) {
  Steps steps;
  const Value item = steps.add({.dtype = dtype, .code = Step::Code::item}, spans);
  steps.add({.dtype = dtype,
             .inputs = {item, no_value, no_value},
             .fold = Fold::Kind::sum,
             .code = Step::Code::fold});
  const primitives::Operand operands[] = {spans, {}};
  launch_reduce(steps, context, operands, spans.layout->shape, 1, {&result, 1});
}

}  // namespace

bool try_to_launch_product(const Steps& steps, runtime::Context& context, primitives::Operands operands,
                           const Shape& shape, primitives::AxisMask along, runtime::Buffer& result) {
  static const Operation& multiply = operation("multiply");
  const std::span<const Step> list = steps.list();
  if (shape.size() < 2 || list.size() < 4 || list.size() > 6 || list.back().fold != Fold::Kind::sum)
    return false;
  const Step& product = steps[list.back().inputs[0]];
  const DType dtype = product.dtype;
  const auto is_result = [](const Step& step) {
    return step.code == Step::Code::fold || step.code == Step::Code::store;
  };
  if (product.operation != &multiply || !dtype.is_number() || dtype == bool_ || dtype == float16 ||
      std::ranges::count_if(list, is_result) > 1)
    return false;
  DType items[2];
  for (Value k = 0; k < 2; ++k) {
    const Step& factor = steps[product.inputs[k]];
    const Step& load = factor.code == Step::Code::cast ? steps[factor.inputs[0]] : factor;
    if (load.code != Step::Code::item || load.operand != k || !operands[k].buffer) return false;
    items[k] = load.dtype;
  }
  const auto finish = [&](const primitives::Operand& spans) { sum_spans(context, dtype, spans, &result); };
  return primitives::try_to_multiply(*multiplier_for(items[0], items[1], dtype), context, operands, shape,
                                     along, result, std::cref(finish));
}

Array chained_products(const Array& left, const Array& right, primitives::AxisMask along, DType dtype) {
  runtime::Context& context = left.device().context();
  runtime::check_strict(context);
  Steps result_step;
  result_step.add({.dtype = dtype, .code = Step::Code::item}, {});
  result_step.check_dtypes(context);
  const Shape shape = broadcast_shapes(left.shape(), right.shape());
  Shape kept;
  for (std::size_t d = 0; d < shape.size(); ++d) {
    if (!(along >> d & 1)) kept.push_back(shape[d]);
  }
  const runtime::View first = readable(left), second = readable(right);
  runtime::View results = runtime::View::allocate(context, dtype, kept);
  ExportGuard exports;
  for (const Array* factor : {&left, &right}) exports.add(*handle_of(*factor).storage);
  const primitives::Operand operands[] = {
      primitives::Operand::item(first), primitives::Operand::item(second), {}};
  primitives::multiply_in_chains(*multiplier_for(left.dtype(), right.dtype(), dtype), context, operands,
                                 shape, along, *results.buffer);
  return array_of(std::move(results));
}

}  // namespace isokern::detail
