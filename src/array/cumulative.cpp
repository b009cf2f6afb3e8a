// cumsum and cumprod.
#include "array/fused_scan.hpp"
#include "array/operations.hpp"
#include "core/text.hpp"
#include "isokern/creation.hpp"
#include "isokern/scan.hpp"

namespace isokern {

using namespace detail;

namespace {

// Whether the graph reads an item of `target` at any index but the one at which it is written.
bool reads_elsewhere(const Node& root, const Handle& target, const Layout& layout) {
  bool found = false;
  for_each_node(root, [&](const Node& node) {
    if (!node.storage ||
        !may_overlap(*node.storage, node.dtype, node.layout, *target.storage, target.dtype, layout))
      return;
    found |= node.kind != Node::Kind::items || node.storage.get() != target.storage ||
             node.dtype.size() != target.dtype.size() || !same_items(node.layout, layout);
  });
  return found;
}

// False, with nothing written, if the result cannot go straight to `out`.
bool scan_into(const char* name, Fold::Kind kind, const Array& a, primitives::AxisMask along,
               const Array& out) {
  runtime::View target = writable(out);
  const std::optional<Layout> layout = target.layout.reshaped(a.shape());
  Expression expression(name);
  expression.place_on(target.context());
  const NodePtr root = cast_node(expression.operand(a), out.dtype());
  if (!layout || reads_elsewhere(*root, handle_of(out), *layout)) return false;
  target.layout = *layout;
  std::optional<Hold> hold(std::in_place, expression.sources());
  if (!expression.is_current()) {
    hold.reset();
    return scan_into(name, kind, eval(a), along, out);
  }

  ExportGuard exports;
  exports.add(*handle_of(out).storage);
  Lowering lowering;
  const FoldText fold =
      fold_text(kind, out.dtype(), int64, {Lowering::value_name(lowering.add(*root)), "", "", "a", "b"});
  const primitives::Operand operands[] = {primitives::Operand::item(target), {}};
  run_fused_scan(lowering,
                 {name, fold.accumulator, cat(type_text(out.dtype()), " *out"), fold.start, fold.combine,
                  "out[i] = item", fold.vector_operator},
                 operands, target.context(), a.shape(), along);
  return true;
}

Array cumulative(const char* name, Fold::Kind kind, const Array& a, std::optional<std::int64_t> axis,
                 std::optional<DType> wanted, const std::optional<Array>& out) {
  const DType dtype = wanted.value_or(out ? out->dtype() : total_type(a.dtype()));
  if (dtype.kind() == DType::Kind::structure)
    throw TypeError(cat(name, " is not defined for ", dtype.name()));
  check_cast(a.dtype(), dtype);
  const std::size_t index = axis ? checked_axis(*axis, std::max<std::size_t>(a.ndim(), 1)) : 0;
  const bool flat = !axis || a.ndim() == 0;
  const primitives::AxisMask along = flat ? ~primitives::AxisMask() : primitives::AxisMask(1) << index;
  const Shape shape = flat ? Shape{a.size()} : a.shape();
  if (out && out->shape() != shape) {
    throw ValueError(
        cat(name, ": out has shape ", to_string(out->shape()), ", but the result has ", to_string(shape)));
  }
  if (out && out->dtype() == dtype && scan_into(name, kind, a, along, *out)) return *out;
  Array result = empty(shape, dtype, a.device());
  scan_into(name, kind, a, along, result);
  if (!out) return result;
  out->assign(result);
  return *out;
}

}  // namespace

Array cumsum(const Array& a, std::optional<std::int64_t> axis, std::optional<DType> dtype,
             const std::optional<Array>& out) {
  return cumulative("cumsum", Fold::Kind::sum, a, axis, dtype, out);
}

Array cumprod(const Array& a, std::optional<std::int64_t> axis, std::optional<DType> dtype,
              const std::optional<Array>& out) {
  return cumulative("cumprod", Fold::Kind::prod, a, axis, dtype, out);
}

}  // namespace isokern
