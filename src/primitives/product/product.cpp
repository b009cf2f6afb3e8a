#include "primitives/product/product.hpp"

#include "primitives/product/plan.hpp"

namespace isokern::primitives {
namespace {

// A GPU moves 16 bytes at once where every such run is aligned, and none crosses the factor's edge.
int raw_run(const Factor& factor, std::int64_t outer_extent, const Operand& operand, const Matrices& matrices,
            bool is_cpu) {
  const auto bytes = std::int64_t(matrices.dtype.size());
  if (!factor.is_raw || (!is_cpu && bytes < 4)) return 0;
  if (is_cpu || !factor.is_dense) return 1;
  std::int64_t items = factor.layout.offset | (factor.runs_inward ? factor.step : outer_extent);
  for (std::size_t d = 0; d + factor.runs_inward < factor.layout.rank(); ++d)
    items |= factor.layout.strides[d];
  return (items * bytes | operand.buffer->address()) % 16 == 0 ? int(16 / bytes) : 1;
}

void describe(const Matrices& matrices, Operands operands, bool is_cpu, ProductPlan& plan) {
  const Factor &left = matrices.left, &right = matrices.right;
  ProductSkeleton::Constants& constants = plan.constants;
  constants.swapped = int(left.operand);
  constants.value_bytes = int(product_value(matrices.dtype, is_cpu).size());
  constants.is_integer = matrices.dtype.is_integer(), constants.is_complex = matrices.dtype.is_complex();
  constants.result_is_dense = matrices.result_across == 1 + constants.is_complex;
  constants.left_runs_inward = left.runs_inward, constants.right_runs_inward = right.runs_inward;
  constants.left_is_dense = left.is_dense, constants.right_is_dense = right.is_dense;
  const bool moves_runs = is_cpu || constants.method == ProductSkeleton::tiles;
  if (moves_runs) {
    constants.left_raw_run = raw_run(left, matrices.rows, operands[left.operand], matrices, is_cpu);
    constants.right_raw_run = raw_run(right, matrices.columns, operands[right.operand], matrices, is_cpu);
  }
  ProductSkeleton::Numbers& numbers = plan.numbers;
  numbers.rows = matrices.rows, numbers.columns = matrices.columns, numbers.length = matrices.length;
  numbers.left_step = left.step, numbers.right_step = right.step;
  numbers.result_down = matrices.result_down, numbers.result_across = matrices.result_across;
  numbers.cells = matrices.batch * matrices.rows * matrices.columns;
}

// With no `finish`, in chains.
bool multiply(const Multiplier& multiplier, runtime::Context& context, Operands operands, const Shape& shape,
              AxisMask along, runtime::Buffer& result, const SumOfSpans& finish) {
  const codegen::Translation& translation = multiplier.family.translation(context);
  Matrices matrices(Iteration(context, translation, operands, shape, along), translation, operands,
                    multiplier.dtype);
  std::optional<ProductPlan> plan = context.is_cpu() ? plan_product_for_cpu(matrices, !finish)
                                                     : plan_product_for_gpu(context, matrices, !finish);
  if (!plan) return false;
  describe(matrices, operands, context.is_cpu(), *plan);

  Operand walked[] = {operands[0], operands[1], Operand::index(matrices.results)};
  for (const Factor* factor : {&matrices.left, &matrices.right})
    walked[factor->operand].layout = &factor->layout;
  Iteration iteration(context, translation, walked, matrices.results.shape, matrices.along);
  plan->constants.kept = iteration.kept_rank();
  iteration.settle<ProductSkeleton>(iteration.rank() - 1, 1, plan->constants);
  const auto write = [&](const codegen::Translation& translated, const codegen::Target& target) {
    return product_source(translated, iteration.form(), plan->constants, multiplier.dtype, target);
  };
  const runtime::Kernel& kernel =
      multiplier.family.variant(context, iteration.key(), {"ik_product"}, write)[0];

  const std::int64_t spans = plan->numbers.spans, cells = plan->numbers.cells >> plan->constants.is_complex;
  std::optional<runtime::Buffer> partials, scratch;
  if (spans > 1) partials.emplace(context, spans * cells * multiplier.dtype.size());
  if (constexpr std::int64_t tiles_taken = 0; plan->scratch_bytes)
    scratch.emplace(context, plan->scratch_bytes).upload(0, &tiles_taken, sizeof tiles_taken);
  iteration.launch(kernel, plan->shape, plan->numbers,
                   ProductSkeleton::Buffers{partials ? &*partials : &result, scratch ? &*scratch : nullptr});
  if (partials) {
    const Layout layout = Layout::contiguous({spans, cells});
    finish({Operand::Source::item, &*partials, &layout});
  }
  return true;
}

}  // namespace

bool try_to_multiply(const Multiplier& multiplier, runtime::Context& context, Operands operands,
                     const Shape& shape, AxisMask along, runtime::Buffer& result, const SumOfSpans& finish) {
  return std::ranges::count(shape, 0) == 0 &&
         multiply(multiplier, context, operands, shape, along, result, finish);
}

void multiply_in_chains(const Multiplier& multiplier, runtime::Context& context, Operands operands,
                        const Shape& shape, AxisMask along, runtime::Buffer& result) {
  multiply(multiplier, context, operands, shape, along, result, nullptr);
}

}  // namespace isokern::primitives
