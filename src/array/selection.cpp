#include "isokern/selection.hpp"

#include "array/fused_scan.hpp"
#include "array/operations.hpp"
#include "core/text.hpp"
#include "isokern/creation.hpp"
#include "isokern/elementwise.hpp"
#include "isokern/reductions.hpp"
#include "isokern/sort.hpp"
#include "isokern/views.hpp"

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

// Counting first costs a second reading of the condition, but no memory beyond the result. The result's
// first `lead` items are left for the caller.
Partition split(const char* name, const Array& a, const Array& condition, bool keeps_rejected,
                std::int64_t lead = 0) {
  const Array mask = as_mask(name, a, condition);
  Expression expression(name);
  NodePtr test, value;
  do {
    expression = Expression(name);
    test = expression.operand(mask);
    value = expression.operand(a);
  } while (!expression.admits(*operation_node(operation("add"), a.dtype(), {{test, value}})));

  const auto count = count_nonzero(mask).item<std::int64_t>();
  runtime::Context& context = a.device().context();
  runtime::View selected = runtime::View::allocate(context, a.dtype(), {lead + count}), rejected;
  if (keeps_rejected) rejected = runtime::View::allocate(context, a.dtype(), {a.size() - count});
  if (count > 0 || keeps_rejected) {
    Lowering lowering;
    const std::string chosen = Lowering::value_name(lowering.add(*test)) + " != 0";
    const std::string item = Lowering::value_name(lowering.add(*value)), type = type_text(a.dtype());
    FusedScanText text{name,
                       a.size() <= UINT32_MAX ? uint32 : int64,
                       cat(type, " *selected"),
                       chosen,
                       "a + b",
                       cat("if (", chosen, ") selected[item - 1] = ", item, ";"),
                       "a + b"};
    const Layout after_lead = Layout::contiguous({count}, lead), index = Layout::contiguous(a.shape());
    primitives::OperandList operands;
    operands.push_back({Operand::Source::pointer, selected.buffer.get(), &after_lead});
    if (keeps_rejected) {
      text.arguments += cat(", ", type, " *rejected");
      text.output += cat(" else rejected[i - item] = ", item, ";");
      operands.push_back(Operand::pointer(rejected));
    }
    operands.push_back(keeps_rejected ? Operand::index(index) : Operand());
    run_fused_scan(lowering, text, {operands.data(), operands.size()}, context, a.shape(),
                   ~primitives::AxisMask());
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
  std::vector<Array> indices(a.ndim());
  for (std::size_t axis = a.ndim() - 1; axis > 0; --axis) {
    const std::int64_t extent = std::max<std::int64_t>(a.shape()[axis], 1);
    indices[axis] = rest % extent;
    rest = floor_divide(rest, extent);
  }
  indices[0] = rest;
  return indices;
}

Array unique(const Array& a) { return unique_consecutive(sort(a, std::nullopt)); }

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
