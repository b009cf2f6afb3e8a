#!/usr/bin/env python3
"""Derives the constants and polynomials in src/device/math/coefficients with Sollya.

Usage: tools/math_coefficients.py [FILE...], where FILE is a name such as `exp`; all by default.
Needs `sollya` and `clang-format`. Changing a coefficient changes the bits of results.
"""

import subprocess
import sys
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path

FOLDER = Path(__file__).resolve().parent.parent / "src/device/math/coefficients"
FORMAT = {32: "SG", 64: "D"}

# Sollya has no gamma function, so log gamma comes from its series at 2, and the zeta values and Euler's
# constant in that from the Euler-Maclaurin formula. Its erfc is slow, so a long interpolant stands in.
PRELUDE = """
prec = 256!; verbosity = 0!; display = hexadecimal!; points = 301!;
procedure zeta_less_one(s) {
  var sum, n;
  sum = 200^(1-s)/(s-1) + 200^(-s)/2 + s*200^(-s-1)/12 - s*(s+1)*(s+2)*200^(-s-3)/720
        + s*(s+1)*(s+2)*(s+3)*(s+4)*200^(-s-5)/30240;
  for n from 2 to 199 do sum = round(sum + n^(-s), 200, RN);
  return sum;
};
procedure lgamma_series() {
  var sum, k;
  sum = 0;
  for k from 2 to 42 do sum = sum + round((-1)^k * zeta_less_one(k) / k, 200, RN) * _x_^(k-2);
  return horner(sum);
};
procedure interpolant(f, I) {
  var nodes, d, j, k, p;
  nodes = [||]; d = [||]; p = 0;
  for k from 0 to 55 do {
    nodes = nodes :. round(mid(I) + (sup(I) - mid(I)) * cos(pi * (k + 1/2) / 56), D, RN);
    d = d :. round(f(nodes[k]), 250, RN);
  };
  for j from 1 to 55 do for k from 55 to j by -1 do
    d[k] = round((d[k] - d[k-1]) / (nodes[k] - nodes[k-j]), 250, RN);
  for k from 55 to 0 by -1 do p = roundcoefficients(horner(p * (_x_ - nodes[k]) + d[k]), [|250...|]);
  return p;
};
procedure euler() {
  var sum, n;
  sum = -log(2000) - 1/4000 + 1/(12*2000^2) - 1/(120*2000^4) + 1/(252*2000^6) - 1/(240*2000^8);
  for n from 1 to 2000 do sum = round(sum + 1/n, 200, RN);
  return sum;
};
"""


@dataclass(frozen=True)
class Fit:
    """The polynomial that minimises |weight * (polynomial - function)| on the interval."""

    name: str
    function: str
    weight: str
    interval: str
    terms: tuple[int, int]  # In float32 and in float64.


def odd(name: str, function: str, limit: str, terms: tuple[int, int]) -> Fit:
    """P such that function(r) = r + r^3 P(r^2), with small relative error."""
    value = f"{function}(sqrt(x))"
    weight = f"(x + 2^-12) * sqrt(x) / {value}"
    return Fit(name, f"({value} / sqrt(x) - 1) / x", weight, f"[2^-30; ({limit})^2]", terms)


LN2_HALF = "[-0.34661; 0.34662]"
LN2_HALF_SQUARED = "[2^-30; 0.12015]"
ERFC_A = "(BY(2, 3) * (1 + x) / (1 - x))"
POLYNOMIALS = {
    "exp": [
        Fit("exp", "(expm1(x) - x) / x^2", "(x^2 + 2^-9) / exp(x)", LN2_HALF, (5, 10)),
        Fit("expm1", "(expm1(x) - x) / x^2", "sqrt(x^2 + 2^-9)", LN2_HALF, (6, 11)),
        Fit(
            "exp2",
            "expm1(x * log(2)) / x",
            "sqrt(x^2 + 2^-9) / 2^x",
            "[-0.50001; 0.50002]",
            (6, 11),
        ),
        Fit(
            "exp10",
            "expm1(x * log(10)) / x",
            "sqrt(x^2 + 2^-12) / 10^x",
            "[-0.15053; 0.15054]",
            (6, 11),
        ),
    ],
    "log": [
        Fit(
            "log",
            "(log1p(x) - x) / x^2",
            "sqrt(x^2 + 2^-9)",
            "[-0.29290; 0.41422]",
            (9, 20),
        ),
        Fit(
            "log_pair",
            "((2 * atanh(sqrt(x) / 2) / sqrt(x) - 1) / x - 1/12) / x",
            "x^2 + 2^-14",
            "[2^-30; 0.11776]",
            (3, 7),
        ),
    ],
    "trig": [
        odd("sin", "sin", "BY(0.792, 0.786)", (3, 6)),
        Fit(
            "cos",
            "(cos(sqrt(x)) - 1 + x / 2) / x^2",
            "(x^2 + 2^-9) / cos(sqrt(x))",
            "[2^-30; BY(0.792, 0.786)^2]",
            (3, 6),
        ),
        odd("tan", "tan", "BY(0.792, 0.786)", (7, 14)),
    ],
    "inverse_trig": [
        odd("asin", "asin", "0.5", (5, 12)),
        odd("atan", "atan", "1", (8, 21)),
    ],
    "hyperbolic": [
        odd("sinh", "sinh", "0.34662", (3, 5)),
        Fit("cosh", "(cosh(sqrt(x)) - 1) / x", "x + 2^-12", LN2_HALF_SQUARED, (3, 6)),
        odd("tanh", "tanh", "0.625", (5, 11)),
    ],
    "roots": [
        Fit(
            "inverse_cbrt",
            "exp(-log(x) / 3)",
            "exp(log(x) / 3)",
            "[0.3535; 2.8285]",
            (7, 7),
        )
    ],
    "erf": [
        Fit("erf", "erf(sqrt(x)) / sqrt(x) - 1", "1", "[2^-30; 1]", (7, 12)),
        Fit(
            "log_erfc",
            "interpolant(log(erfc(x + 1)), I)",
            "exp(-(x + 1)^2) / (2 * x + 2.3) + BY(2^-21, 2^-50)",
            "[0; BY(3, 5)]",
            (7, 19),
        ),
        Fit(
            "erfc",
            f"interpolant((1 + 2 * {ERFC_A}) * exp({ERFC_A}^2) * erfc({ERFC_A}) - 1, I)",
            "1",
            "[-1; BY(0.68, 0.81)]",
            (11, 24),
        ),
    ],
    "gamma": [Fit("lgamma", "lgamma_series()", "1", "[-0.5; 0.5]", (9, 18))],
}

# Name, value, how many parts it is split into, and how the first part is rounded. Rounding down makes the
# second part positive, so that an infinite multiple of both does not give NaN.
CONSTANTS = [
    ("ln2", "log(2)", 2, "RN"),
    ("log2e", "1 / log(2)", 1, "RN"),
    ("log2_10", "log2(10)", 1, "RN"),
    ("log10_2", "log10(2)", 2, "RD"),
    ("log10e", "1 / log(10)", 2, "RN"),
    ("half_pi", "pi / 2", 3, "RN"),
    ("two_over_pi", "2 / pi", 2, "RN"),
    ("sqrt_half", "sqrt(1/2)", 1, "RN"),
    ("third", "1/3", 2, "RN"),
    ("log_pi", "log(pi)", 2, "RN"),
    ("log_sqrt_two_pi", "log(2 * pi) / 2", 2, "RN"),
    ("one_less_euler", "1 - euler()", 2, "RN"),
]

# Cheap approximations: the fit, its lowest and highest degree, and the degree with no free term and the
# step in degree that each term adds. Both precisions use the same float32 coefficients.
APPROXIMATIONS = [
    (
        Fit(
            "exp",
            "expm1(x * log(2)) / x",
            "sqrt(x^2 + 2^-9) / 2^x",
            "[-0.50001; 0.50002]",
            (0, 0),
        ),
        2,
        6,
        0,
        1,
    ),
    (
        Fit("log", "log1p(x) / x", "x / log1p(x)", "[-0.29290; 0.41422]", (0, 0)),
        2,
        8,
        0,
        1,
    ),
    (
        Fit("atan", "atan(sqrt(x)) / sqrt(x)", "sqrt(x + 2^-9)", "[2^-30; 1]", (0, 0)),
        3,
        15,
        -1,
        2,
    ),
    (
        Fit(
            "sin",
            "sin(sqrt(x)) / sqrt(x)",
            "sqrt(x + 2^-9)",
            "[2^-30; 1.572^2]",
            (0, 0),
        ),
        3,
        9,
        -1,
        2,
    ),
]


def sollya(script: str, bits: int) -> list[str]:
    """The lines that a script prints. In it, BY(a, b) is a for float32 and b for float64."""
    pick = f"procedure BY(a, b) {{ return {'a' if bits == 32 else 'b'}; }};"
    text = f"{PRELUDE}{pick}\n{script}\nquit;\n"
    return subprocess.run(["sollya"], input=text, capture_output=True, text=True, check=True).stdout.split()


def literal(text: str, bits: int) -> str:
    mantissa, exponent = float.fromhex(text).hex().split("p")
    return f"{mantissa.rstrip('0').rstrip('.')}p{exponent}{'f' if bits == 32 else ''}"


def solve(fit: Fit, terms: int, bits: int) -> tuple[list[str], str]:
    """The coefficients, lowest first, and a comment that gives the weighted error."""
    *coefficients, error = sollya(
        f"""
        I = {fit.interval}; g = {fit.function}; w = {fit.weight}; n = {terms - 1};
        best = remez(g * w, n, I, w, 1e-3);
        p = roundcoefficients(best, [|{FORMAT[bits]}...|]);
        q = fpminimax(g, n, [|{FORMAT[bits]}...|], I, absolute, floating, 0, best);
        e = dirtyinfnorm(w * (p - g), I);
        if q == q then {{ eq = dirtyinfnorm(w * (q - g), I); if eq < e then {{ p = q; e = eq; }}; }};
        for k from 0 to n do print(coeff(p, k));
        print(round(log2(e), D, RN));
        """,
        bits,
    )
    comment = f"// Weighted error 2^{float.fromhex(error):.1f}."
    print(fit.name, f"float{bits}", terms, comment, file=sys.stderr)
    return [literal(c, bits) for c in coefficients], comment


def evaluation(c: list[str]) -> str:
    """Horner's rule. Long polynomials start as two chains in x^2, which halves their latency; the last
    steps, which decide the rounding error, stay in one."""
    if len(c) < 9:
        lines, rest = [f"ik_real_fN p = ik_fma_fN(x, {c[-1]}, {c[-2]});"], c[:-2]
    else:
        high, rest = c[:2:-1], c[:3]
        lines = ["const ik_real_fN xx = x * x;"]
        lines += [f"ik_real_fN {v} = ik_fma_fN(xx, {high[k]}, {high[k + 2]});" for k, v in enumerate("pq")]
        lines += [f"{'pq'[k % 2]} = ik_fma_fN({'pq'[k % 2]}, xx, {high[k]});" for k in range(4, len(high))]
        lines.append("p = ik_fma_fN(q, x, p);" if len(high) % 2 else "p = ik_fma_fN(p, x, q);")
    lines += [f"p = ik_fma_fN(p, x, {value});" for value in reversed(rest)]
    return "\n".join([*lines, "return p;"])


def by_precision(single: str, double: str) -> str:
    return f"#if IK_fN == 32\n{single}\n#else\n{double}\n#endif"


def polynomial(fit: Fit) -> str:
    bodies = []
    for bits, terms in zip(FORMAT, fit.terms, strict=True):
        coefficients, comment = solve(fit, terms, bits)
        bodies.append(f"{comment}\n{evaluation(coefficients)}")
    return f"IK_FN ik_real_fN ik_{fit.name}_poly_fN(ik_real_fN x) {{\n{by_precision(*bodies)}\n}}\n"


def approximation(fit: Fit, lowest: int, highest: int, base: int, step: int) -> str:
    lines = [f"IK_FN ik_real_fN ik_approx_{fit.name}_poly_fN(ik_real_fN x, int degree) {{"]
    for degree in range(lowest, highest + 1, step):
        coefficients, comment = solve(fit, (degree - base) // step, 32)
        body = f"{comment}\n{evaluation(coefficients)}"
        lines.append(body if degree == highest else f"if (degree < {degree + step}) {{\n{body}\n}}")
    return "\n".join([*lines, "}\n"])


def constants() -> tuple[list[str], str]:
    names: list[str] = []
    bodies = []
    for bits, form in FORMAT.items():
        names, script = [], ""
        for name, value, parts, rounding in CONSTANTS:
            script += f"v = {value};"
            for suffix in ["", "_lo", "_lower"][:parts]:
                names.append(f"ik_{name}{suffix}_fN")
                script += f"c = round(v, {form}, {'RN' if suffix else rounding}); print(c); v = v - c;"
        values = zip(names, sollya(script, bits), strict=True)
        bodies.append("\n".join(f"IK_CONSTANT ik_scalar_fN {n} = {literal(v, bits)};" for n, v in values))
    return names, by_precision(*bodies) + "\n"


def pi_bits() -> tuple[list[str], str]:
    script = """prec = 2000!; display = decimal!;
    print(round(2^1216 * 2 / pi, 1216, RD)); print(round(2^62 * pi, 64, RN));"""
    bits, quarter = (int(Decimal(line)) for line in sollya(script, 64))
    words = ", ".join(f"0x{bits >> shift & (2**64 - 1):016x}UL" for shift in range(1216, -1, -64))
    return ["ik_two_over_pi_words_fN", "ik_quarter_pi_word_fN"], (
        "// 2/pi in fixed point, starting with its integer part, and pi/4 times 2^64.\n"
        f"IK_TABLE unsigned long ik_two_over_pi_words_fN[] = {{{words}}};\n"
        f"IK_CONSTANT unsigned long ik_quarter_pi_word_fN = 0x{quarter:x}UL;\n"
    )


def generate(name: str) -> tuple[list[str], str]:
    """The names that a file provides, and its text."""
    if name == "constants":
        return constants()
    if name == "pi_bits":
        return pi_bits()
    if name == "approx":
        names = [f"ik_approx_{row[0].name}_poly_fN" for row in APPROXIMATIONS]
        return names, "\n".join(approximation(*row) for row in APPROXIMATIONS)
    fits = POLYNOMIALS[name]
    return [f"ik_{fit.name}_poly_fN" for fit in fits], "\n".join(map(polynomial, fits))


def main() -> None:
    for name in sys.argv[1:] or ["constants", "pi_bits", *POLYNOMIALS, "approx"]:
        names, text = generate(name)
        provides = "".join(f"// provides: {' '.join(names[k : k + 3])}\n" for k in range(0, len(names), 3))
        path = FOLDER / f"{name}.h"
        path.write_text(f"// Generated by tools/math_coefficients.py.\n{provides}\n{text}")
        subprocess.run(["clang-format", "-i", path], check=True)


if __name__ == "__main__":
    main()
