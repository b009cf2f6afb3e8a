#include "graph/fourier.hpp"

#include <numeric>

#include "core/text.hpp"
#include "graph/evaluate.hpp"
#include "graph/expression.hpp"
#include "graph/interpreter/interpreter.hpp"
#include "graph/launch.hpp"
#include "graph/lowering.hpp"
#include "primitives/fft/fft.hpp"

namespace isokern::detail {
namespace {

namespace fft = primitives::fft;

// From the slowest axis in memory to the fastest. The result lies as its input does.
Shape memory_order(const Layout& layout) {
  Shape order(layout.rank(), 0);
  std::iota(order.begin(), order.end(), 0);
  if (layout.is_contiguous() || layout.repeats_items()) return order;
  std::stable_sort(order.begin(), order.end(), [&](std::int64_t a, std::int64_t b) {
    return std::abs(layout.strides[a]) > std::abs(layout.strides[b]);
  });
  return order;
}

runtime::View transform_computed(const Array& a, const fft::Transform& transform) {
  runtime::Context& context = a.device().context();
  const Input input = input_of(a, a.dtype());
  const FusedInputs fused(context, a.shape(), {&input, 1});
  Lowering lowering(fused.kernel());
  const Value item = lowering.add(fused.term(0));
  lowering.prepare();
  Steps& steps = lowering.steps;
  const auto with_index = [&] {
    primitives::OperandList all = steps.operands;
    all.push_back({});
    return all;
  };
  runtime::View result;
  const auto compiled = [&] {
    const auto text = [&] {
      return steps.kernel_text(
          {{"item", cat(steps.statements_text(), "return ", Steps::name_of(item), ";")}});
    };
    const std::string key = cat(item, ';', steps.key());
    const primitives::OperandList operands = with_index();
    const fft::Computed computed{key, text, {operands.data(), operands.size()}};
    result =
        fft::transform(context, {{nullptr, a.dtype(), Layout::contiguous(a.shape())}, &computed}, transform);
  };
  const auto stored_first = [&] {
    runtime::View items = runtime::View::allocate(context, a.dtype(), a.shape());
    const Layout layout = items.layout;
    steps.add({.dtype = a.dtype(), .inputs = {item, no_value, no_value}, .code = Step::Code::store},
              {primitives::Operand::Source::item, items.buffer.get(), &layout});
    const primitives::OperandList operands = with_index();
    launch_map(steps, context, {operands.data(), operands.size()}, a.shape(), true);
    result = fft::transform(context, {.view = std::move(items), .is_spare = true}, transform);
  };
  if (runtime::always_compiles(context)) {
    compiled();
    return result;
  }
  const interpreter::Launch launch{steps,
                                   context,
                                   {steps.operands.data(), steps.operands.size()},
                                   a.shape(),
                                   primitives::AxisMask(1) << transform.axis};
  runtime::Account& account = runtime::Account::of(~interpreter::fingerprint(launch));
  const std::size_t length = steps.list().size();
  account.is_compiled()
      ? compiled()
      : account.run(context, {std::size_t(a.size()) * (8 + length), length}, stored_first, compiled);
  return result;
}

runtime::View transform_first(const Array& a, const fft::Transform& transform) {
  const Handle& handle = handle_of(a);
  runtime::Context& context = handle.storage->context;
  if (a.is_lazy() || !fft::reads_directly(context, handle.layout, transform.axis))
    return transform_computed(a, transform);
  const runtime::View view = readable(a);
  ExportGuard exports;
  exports.add(*handle.storage);
  return fft::transform(context, {view}, transform);
}

}  // namespace

Array fourier_transform(const Array& a, FourierKind kind, const Shape& axes, std::int64_t length,
                        double scale) {
  const Layout& layout = handle_of(a).layout;
  const Shape order = memory_order(layout);
  Shape back = order;
  for (std::size_t k = 0; k < order.size(); ++k) back[order[k]] = std::int64_t(k);

  const bool is_backward = fft::is_backward(kind);
  SmallVector<fft::Transform, 4> transforms;
  for (std::size_t k = 0; k < axes.size(); ++k) {
    const std::size_t at = is_backward ? k : axes.size() - 1 - k;
    const FourierKind own = at + 1 == axes.size() ? kind
                            : is_backward         ? FourierKind::backward
                                                  : FourierKind::forward;
    const std::int64_t points = own == FourierKind::to_real ? length : a.shape()[axes[at]];
    if (points > 1 || fft::is_real(own) || (transforms.empty() && k + 1 == axes.size()))
      transforms.push_back({own, std::size_t(back[axes[at]]), points, 1});
  }
  transforms.back().scale = scale;

  runtime::Context& context = a.device().context();
  const bool is_permuted = !std::is_sorted(order.begin(), order.end());
  free_overdue_orphans(a.dtype(), a.size());
  runtime::View data =
      transform_first(is_permuted ? view_of(a, a.dtype(), layout.permuted(order)) : a, transforms[0]);
  for (std::size_t k = 1; k < transforms.size(); ++k)
    data = fft::transform(context, {.view = std::move(data), .is_spare = true}, transforms[k]);
  const Array result = array_of(std::move(data));
  return is_permuted ? view_of(result, result.dtype(), handle_of(result).layout.permuted(back)) : result;
}

}  // namespace isokern::detail
