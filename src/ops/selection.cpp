#include "isokern/selection.hpp"

#include "core/text.hpp"
#include "graph/bounds.hpp"
#include "graph/operation.hpp"
#include "isokern/creation.hpp"
#include "isokern/elementwise.hpp"
#include "isokern/reductions.hpp"
#include "isokern/views.hpp"
#include "ops/fused_scan.hpp"

namespace isokern {

using namespace detail;
using primitives::Operand;

namespace {

Array as_mask(const char* name, const Array& a, const Array& condition) {
  if (!condition.dtype().is_number())
    throw TypeError(cat(name, ": the condition must hold bools or numbers, not ", condition.dtype().name()));
  const Array mask = condition.dtype() == bool_ ? condition : condition.astype(bool_);
  try {
    return mask.shape() == a.shape() ? mask : broadcast_to(mask, a.shape());
  } catch (const ValueError&) {
    throw ValueError(cat(name, ": a condition of shape ", to_string(condition.shape()),
                         " does not fit an array of shape ", to_string(a.shape())));
  }
}

// A CPU would guess wrong at a branch.
std::string store_text(const std::string& chosen, const std::string& value, bool keeps_rejected,
                       bool is_cpu) {
  if (!is_cpu)
    return cat("if (", chosen, ") selected[item - 1] = ", value,
               keeps_rejected ? cat("; else rejected[i - item] = ", value) : "");
  if (!keeps_rejected) return cat("selected[item - 1] = ", value);
  return cat("const long other = i - item, mask = -(long)(", chosen, ");\n",
             "(mask ? selected : rejected)[other + (((long)item - 1 - other) & mask)] = ", value);
}

// Counting first costs a second reading of the condition, but no memory beyond the result. The result's
// first `lead` items are left for the caller.
Partition split(const char* name, const Array& a, const Array& condition, bool keeps_rejected,
                std::int64_t lead = 0) {
  constexpr auto all_axes = ~primitives::AxisMask();
  const Array mask = to_be_walked(as_mask(name, a, condition), all_axes);
  check_device(name, a.device().context(), mask);
  const auto count = count_nonzero(mask).item<std::int64_t>();
  runtime::Context& context = a.device().context();
  runtime::View selected = runtime::View::allocate(context, a.dtype(), {lead + count}), rejected;
  if (keeps_rejected) rejected = runtime::View::allocate(context, a.dtype(), {a.size() - count});
  if (count > 0 || keeps_rejected) {
    const Input inputs[] = {input_of(mask, bool_), input_of(to_be_walked(a, all_axes), a.dtype())};
    const FusedInputs fused(context, a.shape(), inputs, all_axes);
    Lowering lowering(fused.kernel());
    const std::string chosen = Steps::name_of(lowering.add(fused.term(0))) + " != 0",
                      type = type_text(a.dtype());
    const std::string store =
        store_text(chosen, Steps::name_of(lowering.add(fused.term(1))), keeps_rejected, context.is_cpu());
    const Layout after_lead = Layout::contiguous({count}, lead), index = Layout::contiguous(a.shape());
    const Operand operands[] = {{Operand::Source::pointer, selected.buffer.get(), &after_lead},
                                keeps_rejected ? Operand::pointer(rejected) : Operand(),
                                Operand::index(index)};
    run_fused_scan(
        lowering,
        {name, a.size() <= UINT32_MAX ? uint32 : int64, cat(type, " *selected, ", type, " *rejected"), chosen,
         "a + b", store, "a + b", !keeps_rejected},
        operands, context, a.shape(), all_axes);
  }
  return {array_of(std::move(selected)), keeps_rejected ? array_of(std::move(rejected)) : Array()};
}

}  // namespace

Array copy_if(const Array& a, const Array& condition) {
  return split("copy_if", a, condition, false).selected;
}

Partition partition(const Array& a, const Array& condition) { return split("partition", a, condition, true); }

std::vector<Array> nonzero(const Array& a) {
  if (a.ndim() == 0) throw ValueError("nonzero: the array is 0-d; reshape it to one dimension first");
  Array rest = split("nonzero", arange(a.size(), int64, a.device()).reshape(a.shape()), a, false).selected;
  note_bounds(rest, {0, double(a.size() - 1)});
  std::vector<Array> indices(a.ndim());
  for (std::size_t axis = a.ndim() - 1; axis > 0; --axis) {
    const std::int64_t extent = std::max<std::int64_t>(a.shape()[axis], 1);
    indices[axis] = rest % extent;
    rest = floor_divide(rest, extent);
  }
  indices[0] = rest;
  return indices;
}

Array flatnonzero(const Array& a) { return nonzero(a.ravel())[0]; }

Array argwhere(const Array& a) {
  return a.ndim() ? stack(nonzero(a), 1) : empty({a.astype(bool_).item<bool>(), 0}, int64, a.device());
}

Array unique_consecutive(const Array& a) {
  if (!a.dtype().is_number())
    throw TypeError(cat("unique_consecutive is not defined for ", a.dtype().name()));
  const Array items = eval(a.ravel());
  if (items.size() < 2) return items.copy();
  const Array later = items[Slice{1}], earlier = items[Slice{0, -1}];
  Array differs = later != earlier;
  if (a.dtype().element().is_real()) differs = differs & ((later == later) | (earlier == earlier));
  Array result = split("unique", later, differs, false, 1).selected;
  result[Slice{0, 1}].assign(items[Slice{0, 1}]);
  return result;
}

}  // namespace isokern
