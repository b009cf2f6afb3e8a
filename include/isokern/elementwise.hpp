// Functions of each item, with NumPy's names, broadcasting and promotion. All are lazy, and fuse.
#pragma once

#include <utility>

#include "isokern/array.hpp"

// clang-format off
#define ISOKERN_UNARY_FUNCTIONS(X) \
  X(negative) X(positive) X(abs) X(sign) X(square) X(reciprocal) X(conj) X(angle) X(bitwise_invert) X(logical_not) \
  X(isnan) X(isinf) X(isfinite) X(signbit) X(floor) X(ceil) X(trunc) X(rint) X(sqrt) X(rsqrt) X(cbrt) \
  X(exp) X(exp2) X(exp10) X(expm1) X(log) X(log2) X(log10) X(log1p) X(sin) X(cos) X(tan) X(sinpi) X(cospi) \
  X(asin) X(acos) X(atan) X(sinh) X(cosh) X(tanh) X(asinh) X(acosh) X(atanh) X(erf) X(erfc) X(tgamma) X(lgamma) \
  X(degrees) X(radians)

#define ISOKERN_BINARY_FUNCTIONS(X) \
  X(add) X(subtract) X(multiply) X(divide) X(floor_divide) X(remainder) X(fmod) X(pow) \
  X(minimum) X(maximum) X(fmin) X(fmax) X(atan2) X(hypot) X(copysign) X(nextafter) X(ldexp) X(logaddexp) \
  X(equal) X(not_equal) X(less) X(less_equal) X(greater) X(greater_equal) \
  X(logical_and) X(logical_or) X(logical_xor) \
  X(bitwise_and) X(bitwise_or) X(bitwise_xor) X(bitwise_left_shift) X(bitwise_right_shift)

// `/` is true division and `%` takes the divisor's sign, as in Python.
#define ISOKERN_ARITHMETIC_OPERATORS(X) \
  X(+, add) X(-, subtract) X(*, multiply) X(/, divide) X(%, remainder) \
  X(&, bitwise_and) X(|, bitwise_or) X(^, bitwise_xor) X(<<, bitwise_left_shift) X(>>, bitwise_right_shift)

#define ISOKERN_COMPARISON_OPERATORS(X) \
  X(==, equal) X(!=, not_equal) X(<, less) X(<=, less_equal) X(>, greater) X(>=, greater_equal)
// clang-format on

ISOKERN_API_BEGIN
namespace isokern {

#define ISOKERN_DECLARE(name) Array name(const Argument& x);
ISOKERN_UNARY_FUNCTIONS(ISOKERN_DECLARE)
#undef ISOKERN_DECLARE
#define ISOKERN_DECLARE(name) Array name(const Argument& x, const Argument& y);
ISOKERN_BINARY_FUNCTIONS(ISOKERN_DECLARE)
#undef ISOKERN_DECLARE

Array where(const Argument& condition, const Argument& x, const Argument& y);
Array clip(const Argument& x, const Argument& low, const Argument& high);
/// `x * y + z`, rounded once.
Array fma(const Argument& x, const Argument& y, const Argument& z);
/// The fraction in [0.5, 1) and the int32 exponent.
std::pair<Array, Array> frexp(const Argument& x);
/// The fractional and the whole part.
std::pair<Array, Array> modf(const Argument& x);

/// The quotient and the remainder.
std::pair<Array, Array> divmod(const Argument& x, const Argument& y);
/// The absolute value, as a real.
Array fabs(const Array& x);
/// To the nearest multiple of 10^-decimals, with ties to the even one.
Array round(const Array& x, std::int64_t decimals = 0);
/// NaN and the infinities replaced, those by default with the dtype's limits.
Array nan_to_num(const Array& x, const Argument& nan = 0.0, const std::optional<Argument>& posinf = {},
                 const std::optional<Argument>& neginf = {});

/// Whether `abs(a - b) <= atol + rtol * abs(b)`.
Array isclose(const Argument& a, const Argument& b, const Argument& rtol = 1e-5, const Argument& atol = 1e-8,
              bool equal_nan = false);
/// These two wait for the device.
bool allclose(const Argument& a, const Argument& b, const Argument& rtol = 1e-5, const Argument& atol = 1e-8,
              bool equal_nan = false);
bool array_equal(const Array& a, const Array& b, bool equal_nan = false);

/// The dtype that arithmetic on these gives.
DType result_type(ListOf<Argument> arguments);

/// `target[...] = result` under NumPy's rule for in-place operators: it may narrow within a kind, but not
/// change to a lower kind, such as real to integer.
void assign_result(const Array& target, Array result);

#define ISOKERN_DEFINE(symbol, name) \
  inline Array operator symbol(const Argument& x, const Argument& y) { return name(x, y); }
ISOKERN_ARITHMETIC_OPERATORS(ISOKERN_DEFINE)
ISOKERN_COMPARISON_OPERATORS(ISOKERN_DEFINE)
#undef ISOKERN_DEFINE
#define ISOKERN_DEFINE(symbol, name)                                          \
  inline const Array& operator symbol##=(const Array& x, const Argument& y) { \
    assign_result(x, name(x, y));                                             \
    return x;                                                                 \
  }
ISOKERN_ARITHMETIC_OPERATORS(ISOKERN_DEFINE)
#undef ISOKERN_DEFINE

inline Array operator-(const Array& x) { return negative(x); }
inline Array operator+(const Array& x) { return positive(x); }
inline Array operator~(const Array& x) { return bitwise_invert(x); }
inline Array operator!(const Array& x) { return logical_not(x); }

}  // namespace isokern
ISOKERN_API_END
