// cumsum and cumprod.
#include "core/dtype_traits.hpp"
#include "core/text.hpp"
#include "graph/exports.hpp"
#include "graph/operation.hpp"
#include "graph/writes.hpp"
#include "isokern/creation.hpp"
#include "isokern/scan.hpp"
#include "ops/fused_scan.hpp"

namespace isokern {

using namespace detail;

namespace {

// False, with nothing written, if the result cannot go straight to `out`.
bool scan_into(const char* name, Fold::Kind kind, const Array& a, primitives::AxisMask along,
               const Array& out) {
  runtime::View target = writable(out);
  const std::optional<Layout> layout = target.layout.reshaped(a.shape());
  check_device(name, target.context(), a);
  if (!layout) return false;
  const Input input = input_of(to_be_walked(a, along), out.dtype());
  const FusedInputs fused(target.context(), a.shape(), {&input, 1}, along);
  if (fused.kernel().reads_elsewhere(fused.term(0), *handle_of(out).storage, out.dtype(), *layout))
    return false;
  target.layout = *layout;

  ExportGuard exports;
  exports.add(*handle_of(out).storage);
  Lowering lowering(fused.kernel());
  const DType total = compute_type(out.dtype());
  const std::string item = cast_text(out.dtype(), total, Steps::name_of(lowering.add(fused.term(0))));
  const FoldText fold = fold_text(kind, total, int64, {item, "", "", "a", "b"});
  const primitives::Operand operands[] = {primitives::Operand::item(target), {}};
  run_fused_scan(lowering,
                 {name, fold.accumulator, cat(type_text(out.dtype()), " *out"), fold.start, fold.combine,
                  "out[i] = " + cast_text(total, out.dtype(), "item"),
                  total.is_complex() ? "" : fold.vector_operators[0]},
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
