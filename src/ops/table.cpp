// The table of elementwise operations, and their kernel text.
#include "graph/operation.hpp"

#include "core/text.hpp"

namespace isokern::detail {
namespace {

using enum Operation::Typing;

// clang-format off
#define REAL(name) {#name, inexact, "ik_" #name "_$F($0)"}
#define REAL2(name) {#name, inexact, "ik_" #name "_$F($0, $1)"}
#define ANALYTIC(name) {#name, inexact, "ik_" #name "_$F($0)", "ik_c" #name "_$F($0)"}
#define ROUNDING(name) {#name, same, "ik_" #name "_$F($0)", nullptr, "$0", "$0", "$0"}
#define BITWISE(name, symbol) {name, same, nullptr, nullptr, "$0 " symbol " $1", "$0 " symbol " $1", "$0 " symbol " $1"}
#define LOGICAL(name, text) {name, logical, nullptr, nullptr, nullptr, nullptr, text}
#define COMPLEX_NUMBER_FIRST(symbol) "$1.real != $1.real || $1.imag != $1.imag || ik_complex_order_$F($0, $1) " symbol " 0 ? $0 : $1"
#define INTEGERS(text) text, text
#define EXACT(text) text, text, text
#define ORDERING(name, symbol, complex_text) {name, test, "ik_sealed_$F($0) " symbol " ik_sealed_$F($1)", complex_text, EXACT("$0 " symbol " $1")}

constexpr Operation table[] = {
    {"add", same, "$0 + $1", "ik_cadd_$F($0, $1)", INTEGERS("($U)$0 + ($U)$1"), "$0 | $1"},
    // Of positions in memory. They never wrap, so a compiler can see which are consecutive.
    {"position_sum", same, nullptr, nullptr, "$0 + $1"},
    {"subtract", same, "$0 - $1", "ik_csub_$F($0, $1)", INTEGERS("($U)$0 - ($U)$1")},
    {"multiply", same, "$0 * $1", "ik_cmul_$F($0, $1)", INTEGERS("($U)$0 * ($U)$1"), "$0 & $1"},
    {"divide", ratio, "$0 / $1", "ik_cdiv_$F($0, $1)"},
    {"floor_divide", counting, "ik_floor_divide_$F($0, $1)", nullptr, INTEGERS("ik_floor_quotient_$T($0, $1)")},
    {"remainder", counting, "ik_floor_remainder_$F($0, $1)", nullptr, INTEGERS("ik_floor_rest_$T($0, $1)")},
    // What `floor_divide` becomes where all items share a divisor. See graph/lowering.cpp.
    {"quotient_by_inverse", same, nullptr, nullptr, INTEGERS("ik_quotient_by_inverse_$T($0, $1, $2)")},
    {"fmod", counting, "ik_fmod_$F($0, $1)", nullptr, "$1 == 0 || $1 == -1 ? 0 : $0 % $1", "$1 == 0 ? 0 : $0 % $1"},
    {"pow", counting, "ik_pow_$F($0, $1)", "ik_cpow_$F($0, $1)",
     "$1 < 0 && $0 != 1 && $0 != -1 ? 0 : ik_whole_power((ulong)$0, (ulong)$1)", "ik_whole_power($0, $1)"},
    {"square", counting, "$0 * $0", "ik_cmul_$F($0, $0)", INTEGERS("($U)$0 * ($U)$0")},
    {"reciprocal", counting, "1 / $0", "ik_cdiv_$F(ik_cnew_$F(1, 0), $0)", "$0 == 1 || $0 == -1 ? $0 : 0", "$0 == 1"},
    {"negative", same, "-$0", "ik_cneg_$F($0)", INTEGERS("0 - ($U)$0")},
    {"positive", same, "$0", "$0", INTEGERS("$0")},
    {"conj", counting, "$0", "ik_cconj_$F($0)", INTEGERS("$0")},
    {"abs", part, "ik_fabs_$F($0)", "ik_cabs_$F($0)", "$0 < 0 ? 0 - ($U)$0 : ($U)$0", "$0", "$0"},
    {"angle", given, "ik_atan2_$F(0, $0)", "ik_carg_$F($0)"},
    {"sign", same, "$0 > 0 ? 1 : $0 < 0 ? -1 : $0 == 0 ? 0 : $0",
     "ik_csign_$F($0)", "($0 > 0) - ($0 < 0)", "$0 > 0"},
    {"minimum", same, "$1 < $0 || $1 != ik_sealed_$F($1) ? $1 : $0", "ik_complex_before_$F($1, $0, 1) ? $1 : $0", EXACT("$1 < $0 ? $1 : $0")},
    {"maximum", same, "$1 > $0 || $1 != ik_sealed_$F($1) ? $1 : $0", "ik_complex_before_$F($1, $0, -1) ? $1 : $0", EXACT("$1 > $0 ? $1 : $0")},
    {"fmin", same, "ik_fmin_$F($0, $1)", COMPLEX_NUMBER_FIRST("<="), EXACT("$1 < $0 ? $1 : $0")},
    {"fmax", same, "ik_fmax_$F($0, $1)", COMPLEX_NUMBER_FIRST(">="), EXACT("$1 > $0 ? $1 : $0")},
    {"fma", inexact, "ik_sealed_fma_$F($0, $1, $2)"},
    {"logaddexp", inexact, "ik_logaddexp_$F($0, $1)"},
    {"degrees", inexact, "$0 * (90 / ik_half_pi_$F)"},
    {"radians", inexact, "$0 * (ik_half_pi_$F / 90)"},

    ANALYTIC(sqrt), ANALYTIC(exp), ANALYTIC(log), ANALYTIC(sin), ANALYTIC(cos), ANALYTIC(tan), ANALYTIC(sinh), ANALYTIC(cosh),
    ANALYTIC(tanh), ANALYTIC(asin), ANALYTIC(acos), ANALYTIC(atan), ANALYTIC(asinh), ANALYTIC(acosh), ANALYTIC(atanh),
    REAL(rsqrt), REAL(cbrt), REAL(exp10), REAL(sinpi), REAL(cospi), REAL(erf), REAL(erfc), REAL(tgamma), REAL(lgamma),
    REAL2(atan2), REAL2(hypot), REAL2(copysign), REAL2(nextafter), ROUNDING(floor), ROUNDING(ceil), ROUNDING(trunc),
    {"exp2", inexact, "ik_exp2_$F($0)", "ik_cexp_$F(ik_complex_scaled_$F($0, ik_ln2_$F))"},
    {"log2", inexact, "ik_log2_$F($0)", "ik_complex_scaled_$F(ik_clog_$F($0), ik_log2e_$F)"},
    {"log10", inexact, "ik_log10_$F($0)", "ik_complex_scaled_$F(ik_clog_$F($0), ik_log10e_$F)"},
    {"log1p", inexact, "ik_log1p_$F($0)", "ik_clog_$F(ik_cnew_$F(1 + $0.real, $0.imag))"},
    {"expm1", inexact, "ik_expm1_$F($0)",
     "ik_cnew_$F(ik_expm1_$F($0.real) * ik_cos_$F($0.imag) - 2 * ik_sin_$F($0.imag / 2) * ik_sin_$F($0.imag / 2), "
     "ik_exp_$F($0.real) * ik_sin_$F($0.imag))"},
    {"rint", inexact, "ik_rint_$F($0)", "ik_cnew_$F(ik_rint_$F($0.real), ik_rint_$F($0.imag))"},
    {"ldexp", given, "ik_ldexp_$F($0, $1)"},
    {"frexp_fraction", inexact, "ik_frexp_fraction_$F($0)"},
    {"frexp_exponent", given, "ik_frexp_exponent_$F($0)"},
    {"modf_fraction", inexact, "ik_copysign_$F(ik_fabs_$F($0) == INFINITY ? 0 : $0 - ik_trunc_$F($0), $0)"},
    {"modf_whole", inexact, "ik_trunc_$F($0)"},
    {"real_bits", given, "ik_to_bits_$F($0)"},
    {"real", part, "$0", "$0.real"},
    {"imag", part, "0", "$0.imag"},
    {"squared_abs", part, "$0 * $0", "$0.real * $0.real + $0.imag * $0.imag"},

    {"isnan", test, "ik_sealed_$F($0) != ik_sealed_$F($0)", "$0.real != $0.real || $0.imag != $0.imag", EXACT("0")},
    {"isinf", test, "ik_fabs_$F(ik_sealed_$F($0)) == INFINITY", "ik_fabs_$F($0.real) == INFINITY || ik_fabs_$F($0.imag) == INFINITY", EXACT("0")},
    {"isfinite", test, "ik_fabs_$F(ik_sealed_$F($0)) < INFINITY", "ik_fabs_$F($0.real) < INFINITY && ik_fabs_$F($0.imag) < INFINITY", EXACT("1")},
    {"signbit", test, "ik_copysign_$F(1, $0) < 0", nullptr, "$0 < 0", "0", "0"},
    ORDERING("equal", "==", "$0.real == $1.real && $0.imag == $1.imag"),
    ORDERING("not_equal", "!=", "$0.real != $1.real || $0.imag != $1.imag"),
    ORDERING("less", "<", "ik_complex_order_$F($0, $1) < 0"),
    ORDERING("less_equal", "<=", "ik_complex_order_$F($0, $1) <= 0"),
    ORDERING("greater", ">", "ik_complex_order_$F($0, $1) > 0"),
    ORDERING("greater_equal", ">=", "ik_complex_order_$F($0, $1) >= 0"),
    // -1, 0 or 1 as a long is below, at or above a ulong. No type holds both.
    {"mixed_order", given, nullptr, nullptr, "$0 < 0 ? -1 : ((ulong)$0 > $1) - ((ulong)$0 < $1)"},

    LOGICAL("logical_and", "$0 & $1"), LOGICAL("logical_or", "$0 | $1"), LOGICAL("logical_xor", "$0 ^ $1"), LOGICAL("logical_not", "$0 ^ 1"),
    BITWISE("bitwise_and", "&"), BITWISE("bitwise_or", "|"), BITWISE("bitwise_xor", "^"),
    {"bitwise_invert", same, nullptr, nullptr, INTEGERS("~$0"), "$0 ^ 1"},
    {"bitwise_left_shift", counting, nullptr, nullptr, INTEGERS("($U)$1 < $B ? ($U)$0 << $1 : 0")},
    {"bitwise_right_shift", counting, nullptr, nullptr, "$0 >> (($U)$1 < $B ? $1 : $B - 1)", "$1 < $B ? $0 >> $1 : 0"},
    {"where", given, "$2 ? $0 : $1", "ik_cnew_$F($2 ? $0.real : $1.real, $2 ? $0.imag : $1.imag)", EXACT("$2 ? $0 : $1")},
};
// clang-format on

}  // namespace

std::span<const Operation> operations() { return table; }

const Operation& operation(std::string_view name) {
  for (const Operation& entry : table) {
    if (entry.name == name) return entry;
  }
  throw Error(cat("no operation '", name, "'"));
}

}  // namespace isokern::detail
