#include "isokern/ufuncs.hpp"
#include <cmath>
#include "core/dtype_traits.hpp"
#include "core/text.hpp"
#include "graph/writes.hpp"
#include "isokern/creation.hpp"
#include "isokern/elementwise.hpp"
#include "isokern/scan.hpp"
#include "isokern/views.hpp"
#include "ops/axes.hpp"
#include "ops/composing.hpp"
#include "ops/fused_scan.hpp"

namespace isokern {

using namespace detail;

namespace {

struct UfuncTraits {
  const char* name;
  Array (*combine)(const Argument&, const Argument&);
  std::optional<double> neutral;
};

// In the order of the enum.
const UfuncTraits ufunc_traits[] = {{"add", add, 0},
                                    {"multiply", multiply, 1},
                                    {"minimum", minimum, {}},
                                    {"maximum", maximum, {}},
                                    {"fmin", fmin, {}},
                                    {"fmax", fmax, {}},
                                    {"logical_and", logical_and, 1},
                                    {"logical_or", logical_or, 0},
                                    {"logical_xor", logical_xor, 0},
                                    {"bitwise_and", bitwise_and, -1},
                                    {"bitwise_or", bitwise_or, 0},
                                    {"bitwise_xor", bitwise_xor, 0},
                                    {"hypot", hypot, 0},
                                    {"logaddexp", logaddexp, -HUGE_VAL}};

// The function's own typing decides, and refuses what it is not defined for.
DType combined_type(Ufunc ufunc, const Array& a, std::optional<DType> wanted) {
  if (ufunc <= Ufunc::multiply) return wanted.value_or(total_type(a.dtype()));
  const Array sample = in_dtype_of(a, wanted.value_or(a.dtype()));
  return ufunc_traits[int(ufunc)].combine(sample, sample).dtype();
}

Array neutral_of(Ufunc ufunc, DType dtype, Device device) {
  if (ufunc == Ufunc::bitwise_and) return ~constant_array(0, {}, dtype, device);
  return constant_array(*ufunc_traits[int(ufunc)].neutral, {}, dtype, device);
}

Array scanned_by(const char* name, const Array& a, std::size_t axis, DType dtype) {
  Array result = empty(a.shape(), dtype, a.device());
  if (a.size() == 0) return result;
  const runtime::View target = writable(result);
  const Input input = input_of(a, dtype);
  const FusedInputs fused(target.context(), a.shape(), {&input, 1});
  Lowering lowering(fused.kernel());
  const std::string item = Steps::name_of(lowering.add(fused.term(0))), pair[] = {"a", "b"};
  const primitives::Operand operands[] = {primitives::Operand::item(target), {}};
  run_fused_scan(lowering,
                 {name, storage_type(dtype), cat(type_text(dtype), " *out"), item,
                  operation_text(operation(name), dtype, dtype, pair), "out[i] = item", ""},
                 operands, target.context(), a.shape(), primitives::AxisMask(1) << axis);
  return result;
}

// For the functions that have no fold: rounds of neighbours, which is the tree. Each round is half as long.
Array reduced_by_rounds(Ufunc ufunc, const Array& a, const Axes& axes, const Shape& shape) {
  Shape rows = shape;
  rows.push_back(a.size() / checked_size(shape, 1));
  Array items = (axes.list() && a.ndim() ? with_axes_last(a, *axes.list()) : a).reshape(rows);
  for (std::int64_t n = rows.back(); n > 1; n = (n + 1) / 2) {
    const Array pairs = ufunc_traits[int(ufunc)].combine(slice_axis(items, -1, {0, n - 1, 2}),
                                                         slice_axis(items, -1, {1, n, 2}));
    items = n % 2 ? concatenate({pairs, slice_axis(items, -1, {n - 1})}, -1) : pairs;
  }
  return items.reshape(shape).astype(a.dtype());
}

Array reduced_by(Ufunc ufunc, const Array& a, const Axes& axes, bool keepdims, const Shape& shape) {
  switch (ufunc) {
    case Ufunc::add: return sum(a, axes, keepdims, a.dtype());
    case Ufunc::multiply: return prod(a, axes, keepdims, a.dtype());
    case Ufunc::logical_and:
    case Ufunc::minimum: return min(a, axes, keepdims);
    case Ufunc::logical_or:
    case Ufunc::maximum: return max(a, axes, keepdims);
    case Ufunc::logical_xor: return (sum(a, axes, keepdims, uint32) & 1) != 0;
    case Ufunc::fmin:
    case Ufunc::fmax: {
      const Ufunc plain = ufunc == Ufunc::fmin ? Ufunc::minimum : Ufunc::maximum;
      if (!a.dtype().element().is_real()) return reduced_by(plain, a, axes, keepdims, shape);
      const double far = ufunc == Ufunc::fmin ? HUGE_VAL : -HUGE_VAL;
      const Array is_nan = isnan(a),
                  numbers = where(is_nan, a.dtype().is_complex() ? Scalar(std::complex(far, far)) : far, a);
      return where(all(is_nan, axes, keepdims), NAN, reduced_by(plain, numbers, axes, keepdims, shape));
    }
    default: return reduced_by_rounds(ufunc, a, axes, shape);
  }
}

}  // namespace

std::optional<Ufunc> find_ufunc(std::string_view name) {
  for (const UfuncTraits& traits : ufunc_traits) {
    if (traits.name == name) return Ufunc(&traits - ufunc_traits);
  }
  return {};
}

Array reduce(Ufunc ufunc, const Array& a, const ReduceOptions& options) {
  const UfuncTraits& traits = ufunc_traits[int(ufunc)];
  const DType dtype = combined_type(ufunc, a, options.dtype);
  const Shape shape =
      any(constant_array(false, a.shape(), bool_, a.device()), options.axes, options.keepdims).shape();
  std::optional<Array> initial;
  if (options.initial) initial = constant_array(*options.initial, {}, dtype, a.device());
  const std::optional<Array> filler = traits.neutral ? neutral_of(ufunc, dtype, a.device()) : initial;
  Array items = in_dtype_of(a, dtype);
  if (options.where) {
    if (options.where->dtype() != bool_)
      throw TypeError(cat("where must hold bools, not ", options.where->dtype().name()));
    if (!filler) throw ValueError(cat(traits.name, ": where needs initial, the result for no items"));
    items = where(broadcast_to(*options.where, a.shape()), items, *filler);
  }
  if (a.size() == 0 && filler) return broadcast_to(initial.value_or(*filler), shape).astype(dtype);
  const Array result = reduced_by(ufunc, items, options.axes, options.keepdims, shape);
  return initial ? traits.combine(*initial, result) : result;
}

Array accumulate(Ufunc ufunc, const Array& a, std::int64_t axis, std::optional<DType> dtype) {
  if (a.ndim() == 0) throw TypeError("accumulate: a 0-d array has no axis");
  if (ufunc <= Ufunc::multiply) return (ufunc == Ufunc::add ? cumsum : cumprod)(a, axis, dtype, {});
  if (!a.dtype().is_number()) throw TypeError(cat("accumulate is not defined for ", a.dtype().name()));
  return scanned_by(ufunc_traits[int(ufunc)].name, a, checked_axis(axis, a.ndim()),
                    combined_type(ufunc, a, dtype));
}

Array outer_with(Array (*function)(const Argument&, const Argument&), const Array& a, const Array& b) {
  Shape shape = a.shape();
  shape.resize(a.ndim() + b.ndim(), 1);
  return function(a.reshape(shape), b);
}

}  // namespace isokern
