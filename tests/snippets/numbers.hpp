// C's arithmetic on the host, written from the standard's rules and with nothing of isokern's but its dtypes.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <string_view>

#include "isokern/dtype.hpp"

namespace snippets {

namespace ik = isokern;
using Wide = __int128;

struct Number {
  ik::DType type;
  Wide whole = 0;   ///< Within the type's range.
  double real = 0;  ///< Rounded to the type.

  bool is_true() const { return type.is_real() ? real != 0 : whole != 0; }
};

inline int bit_count(ik::DType type) { return 8 * int(type.size()); }
inline bool is_signed(ik::DType type) { return type.kind() == ik::DType::Kind::signed_int; }
inline Wide lowest(ik::DType type) { return is_signed(type) ? -(Wide(1) << (bit_count(type) - 1)) : 0; }
inline Wide highest(ik::DType type) { return (Wide(1) << (bit_count(type) - is_signed(type))) - 1; }

inline Number whole(ik::DType type, Wide value) {
  if (type == ik::bool_) return {type, value != 0};
  const Wide mask = (Wide(1) << bit_count(type)) - 1;
  return {type, (((value & mask) - lowest(type)) & mask) + lowest(type)};
}

inline Number real(ik::DType type, double value) {
  const volatile float narrow = float(value);
  return {type, 0, type == ik::float32 ? narrow : value};
}

inline Number saturated(ik::DType type, Wide value) {
  return {type, std::clamp(value, lowest(type), highest(type))};
}

/// A real becomes an integer as `convert_T_sat` has it.
inline Number converted(const Number& x, ik::DType type) {
  if (type == ik::bool_) return {type, x.is_true()};
  if (!x.type.is_real() && !type.is_real()) return whole(type, x.whole);
  if (!x.type.is_real()) return real(type, type == ik::float32 ? double(float(x.whole)) : double(x.whole));
  if (type.is_real()) return real(type, x.real);
  return saturated(type, std::isnan(x.real) ? 0 : Wide(std::clamp(x.real, -0x1p70, 0x1p70)));
}

inline ik::DType promoted(ik::DType type) { return !type.is_real() && type.size() < 4 ? ik::int32 : type; }

inline ik::DType common(ik::DType a, ik::DType b) {
  for (const ik::DType type : {ik::float64, ik::float32, ik::uint64, ik::int64, ik::uint32}) {
    if (a == type || b == type) return type;
  }
  return ik::int32;
}

/// A comparison gives a bool. A float's operations are exact enough in double to be rounded again.
inline Number operate(std::string_view op, const Number& left, const Number& right) {
  if (op == "<<" || op == ">>") {
    return whole(promoted(left.type),
                 op == "<<" ? left.whole * (Wide(1) << right.whole) : left.whole >> right.whole);
  }
  const ik::DType type = common(left.type, right.type);
  const Number a = converted(left, type), b = converted(right, type);
  const bool less = type.is_real() ? a.real < b.real : a.whole < b.whole;
  const bool equal = type.is_real() ? a.real == b.real : a.whole == b.whole;
  if (op == "<" || op == "<=") return {ik::bool_, less || (equal && op == "<=")};
  if (op == "==" || op == "!=") return {ik::bool_, equal == (op == "==")};
  if (op == ">" || op == ">=") return operate(op == ">" ? "<" : "<=", right, left);
  if (type.is_real()) {
    return real(type, op == "+"   ? a.real + b.real
                      : op == "-" ? a.real - b.real
                      : op == "*" ? a.real * b.real
                                  : a.real / b.real);
  }
  switch (op[0]) {
    case '+': return whole(type, a.whole + b.whole);
    case '-': return whole(type, a.whole - b.whole);
    case '*': return whole(type, std::uint64_t(a.whole) * std::uint64_t(b.whole));
    case '/': return whole(type, a.whole / b.whole);
    case '%': return whole(type, a.whole % b.whole);
    case '&': return whole(type, a.whole & b.whole);
    case '|': return whole(type, a.whole | b.whole);
    default: return whole(type, a.whole ^ b.whole);
  }
}

/// As a kernel stores it in a ulong. All NaNs are one.
inline std::uint64_t stored(const Number& x) {
  if (!x.type.is_real()) return std::uint64_t(x.whole);
  return std::bit_cast<std::uint64_t>(std::isnan(x.real) ? double(NAN) : x.real);
}

}  // namespace snippets
