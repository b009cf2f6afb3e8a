// NumPy's typing rules over the table of operations.
#include "isokern/elementwise.hpp"

#include <cmath>

#include "core/dtype_traits.hpp"
#include "core/text.hpp"
#include "graph/expression.hpp"
#include "ops/typing.hpp"

namespace isokern {
namespace detail {
namespace {

using Typing = Operation::Typing;
using Arguments = std::span<const Argument* const>;

constexpr int longest_written_power = 8;  // Of integers. A loop over the exponent's bits is not vectorised.

// bool, integer, real, complex
int category(DType dtype) {
  if (dtype.kind() == DType::Kind::vector) dtype = dtype.element();
  return dtype == bool_ ? 0 : dtype.is_integer() ? 1 : dtype.is_real() ? 2 : 3;
}

bool is_weak(const Argument& argument) { return argument.scalar() && argument.scalar()->is_weak(); }

DType with_element(DType dtype, DType element) {
  return dtype.kind() == DType::Kind::vector ? DType::vector(element, dtype.lanes()) : element;
}

DType common_type(Arguments arguments) {
  constexpr DType defaults[] = {bool_, int64, float64, complex128};
  std::optional<DType> strong;
  int weak = 0;
  for (const Argument* argument : arguments) {
    if (is_weak(*argument)) {
      weak = std::max(weak, category(argument->dtype()));
    } else {
      strong = strong ? promote_types(*strong, argument->dtype()) : argument->dtype();
    }
  }
  if (!strong) return defaults[weak];
  if (weak <= category(*strong)) return *strong;
  return promote_types(*strong, compute_type(*strong) == float32 ? complex64 : defaults[weak]);
}

DType inexact(DType dtype) { return category(dtype) < 2 ? promote_types(dtype, float32) : dtype; }

DType operand_type(const Operation& operation, Arguments arguments) {
  if (operation.typing == Typing::logical) return bool_;
  DType dtype = common_type(arguments);
  if (operation.typing == Typing::counting && dtype == bool_) return int8;
  if (operation.typing == Typing::ratio && category(dtype) < 2) return with_element(dtype, float64);
  if (operation.typing != Typing::inexact || category(dtype) >= 2) return dtype;
  // Each integer operand picks its own real: int16 with uint16 gives float32, though they promote to int32.
  std::optional<DType> real;
  for (const Argument* argument : arguments) {
    if (!is_weak(*argument)) real = promote_types(real.value_or(float32), argument->dtype());
  }
  return real && !(dtype == int64 && *real == float32) ? *real : inexact(dtype);
}

Array apply_as(const Operation& operation, Arguments arguments, std::span<const DType> operand_types,
               DType result) {
  if (!operation.text_for(operand_types[0]) && operation.name != std::string_view("where")) {
    throw TypeError(cat(operation.name, " is not defined for ", operand_types[0].name()));
  }
  return lazy_operation(operation, arguments, operand_types, result);
}

// Integers compare by value, whatever their types.
Array compare(const Operation& operation, const Argument& x, const Argument& y) {
  const auto widened = [](const Argument& argument, DType other) -> Argument {
    if (!is_weak(argument)) return argument;
    const Scalar& value = *argument.scalar();
    const double number = value.as<double>();
    const double top = std::ldexp(1.0, int(8 * other.size()) - (other.kind() == DType::Kind::signed_int));
    const bool fits = number < top && number > (other.kind() == DType::Kind::signed_int ? -top : -1);
    return other != bool_ && fits ? value.to(other)
                                  : value.to(number < 0 || value.dtype() != uint64 ? int64 : uint64);
  };
  const Argument left = widened(x, y.dtype()), right = widened(y, x.dtype());
  const DType dtype = promote_types(left.dtype(), right.dtype());
  if (!dtype.is_real()) return apply_as(operation, {{&left, &right}}, {{dtype, dtype}}, bool_);
  const bool swapped = left.dtype() == uint64;
  const Argument order =
      apply_as(detail::operation("mixed_order"), {{swapped ? &right : &left, swapped ? &left : &right}},
               {{int64, uint64}}, int8);
  const Argument zero = 0;
  return apply_as(operation, {{swapped ? &zero : &order, swapped ? &order : &zero}}, {{int8, int8}}, bool_);
}

template <class... Each>
Array call(const Operation& operation, const Each&... each) {
  const Argument* const arguments[] = {&each...};
  return apply(operation, arguments);
}

Array typed_angle(const Argument& x) {
  const DType dtype = x.dtype() == bool_ ? float64 : inexact(common_type({{&x}}));
  return apply_as(operation("angle"), {{&x}}, {{dtype}}, dtype.is_complex() ? dtype.element() : dtype);
}

Array typed_ldexp(const Argument& x, const Argument& exponent) {
  if (category(exponent.dtype()) > 1)
    throw TypeError(cat("ldexp: the exponent must be an integer, not ", exponent.dtype().name()));
  constexpr int far = 1 << 20;
  const bool is_wide = exponent.array() && promote_types(exponent.dtype(), int32) != int32;
  const Argument narrowed = is_wide ? clip(exponent, exponent.dtype() == int64 ? -far : 0, far) : exponent;
  const DType dtype = inexact(common_type({{&x}}));
  return apply_as(operation("ldexp"), {{&x, &narrowed}}, {{dtype, with_element(dtype, int32)}}, dtype);
}

Array power(const Operation& general, const Argument& x, const Argument& y) {
  const Scalar* exponent = y.scalar();
  if (!exponent || !exponent->dtype().is_number() || exponent->dtype().is_complex())
    return call(general, x, y);
  const DType dtype = common_type({{&x, &y}});
  if (category(dtype) < 2 && exponent->as<double>() < 0)
    throw ValueError("pow: integers to negative integer powers are not allowed");
  if (const double count = exponent->as<double>();
      dtype.is_integer() && count >= 3 && count <= longest_written_power) {
    const Array base = apply_as(operation("positive"), {{&x}}, {{dtype}}, dtype),
                half = count < 4 ? base : power(general, base, int(count) / 2);
    return int(count) % 2 ? half * half * base : half * half;
  }
  if (exponent->as<double>() != 2) return call(general, x, y);
  static const Operation& square = operation("square");  // The same bits as pow, without its cost.
  return apply_as(square, {{&x}}, {{dtype}}, dtype);
}

}  // namespace

Array apply(const Operation& operation, Arguments arguments) {
  if (arguments.size() == 2 && operation.typing == Typing::test && arguments[0]->dtype().is_number() &&
      arguments[1]->dtype().is_number() && category(arguments[0]->dtype()) < 2 &&
      category(arguments[1]->dtype()) < 2) {
    return compare(operation, *arguments[0], *arguments[1]);
  }
  if (operation.typing == Typing::given)
    return arguments.size() == 1 ? typed_angle(*arguments[0]) : typed_ldexp(*arguments[0], *arguments[1]);
  const DType dtype = operand_type(operation, arguments);
  const DType result = operation.typing == Typing::test                         ? bool_
                       : operation.typing == Typing::part && dtype.is_complex() ? dtype.element()
                                                                                : dtype;
  return apply_as(operation, arguments, {{dtype, dtype, dtype}}, result);
}

}  // namespace detail

using detail::call;
using detail::operation;
using detail::Operation;

#define ISOKERN_DEFINE(name)                          \
  Array name(const Argument& x) {                     \
    static const Operation& entry = operation(#name); \
    return call(entry, x);                            \
  }
ISOKERN_UNARY_FUNCTIONS(ISOKERN_DEFINE)
#undef ISOKERN_DEFINE

#define ISOKERN_DEFINE(name)                                                                  \
  Array name(const Argument& x, const Argument& y) {                                          \
    static const Operation& entry = operation(#name);                                         \
    return std::string_view(#name) == "pow" ? detail::power(entry, x, y) : call(entry, x, y); \
  }
ISOKERN_BINARY_FUNCTIONS(ISOKERN_DEFINE)

Array where(const Argument& condition, const Argument& x, const Argument& y) {
  static const Operation& entry = operation("where");
  const DType dtype = result_type({x, y});
  return detail::apply_as(entry, {{&x, &y, &condition}}, {{dtype, dtype, bool_}}, dtype);
}

Array clip(const Argument& x, const Argument& low, const Argument& high) {
  const DType dtype = result_type({x, low, high});
  // A weak bound beyond an integer's range clips nothing.
  const auto bound = [&](const Argument& limit, int side) -> Argument {
    try {
      return limit.scalar() ? limit.scalar()->to(dtype) : limit;
    } catch (const OverflowError&) {
      if (side * limit.scalar()->as<double>() < 0) throw;
      return x;
    }
  };
  const Argument floor = bound(low, -1), ceiling = bound(high, 1);
  const Array raised = maximum(x, floor);
  return minimum(raised, high.scalar() && ceiling.array() ? raised : ceiling);
}

Array fma(const Argument& x, const Argument& y, const Argument& z) { return call(operation("fma"), x, y, z); }

std::pair<Array, Array> frexp(const Argument& x) {
  Array fraction = call(operation("frexp_fraction"), x);
  const DType dtype = fraction.dtype();
  return {std::move(fraction), detail::apply_as(operation("frexp_exponent"), {{&x}}, {{dtype}},
                                                detail::with_element(dtype, int32))};
}

std::pair<Array, Array> modf(const Argument& x) {
  return {call(operation("modf_fraction"), x), call(operation("modf_whole"), x)};
}

DType result_type(ListOf<Argument> arguments) {
  detail::SmallVector<const Argument*, 4> pointers;
  for (const Argument& argument : arguments) pointers.push_back(&argument);
  return detail::common_type({pointers.data(), pointers.size()});
}

void assign_result(const Array& target, Array result) {
  const DType from = result.dtype(), to = target.dtype();
  const bool loses_sign = from.kind() == DType::Kind::signed_int && to.kind() == DType::Kind::unsigned_int;
  if (detail::category(from) > detail::category(to) || loses_sign) {
    throw TypeError(
        cat("cannot store a ", from.name(), " result in a ", to.name(), " array: convert it with astype"));
  }
  if (result.ndim() > target.ndim()) {
    throw ValueError(cat("cannot store a result of shape ", to_string(result.shape()),
                         " in an array of shape ", to_string(target.shape())));
  }
  if (from != to) result = result.astype(to);
  target.assign(result);
}

}  // namespace isokern
