"""Seeded random functions mean on a device what they mean in Python, in value and in type."""

import importlib.util
import math
import os
import random

import numpy as np
import pytest

import isokern as ik

ITEMS, FUNCTIONS = 48, 5
ROUNDS = int(os.environ.get("ISOKERN_TEST_ROUNDS") or (40 if os.environ.get("ISOKERN_TEST_THOROUGH") else 2))
SEED = int(os.environ.get("ISOKERN_TEST_SEED") or 2)
INTEGERS, REALS = ["i1", "u1", "i2", "i4", "u4", "i8"], ["f2", "f4", "f4", "f8"]
VARIABLES = {"int": ["k", "m"], "real": ["u", "v"]}
PRELUDE = """
import math
import numpy as np
import isokern as ik

def fit(x):
    if type(x) is int and abs(x) > 2**52:
        raise OverflowError
    return x

def bump(cell, by):
    cell[0] += 1
    return by + 1

def pair(a, b=2):
    if a > b:
        return b, a
    return a, b

def code(x):
    if isinstance(x, np.generic):
        if isinstance(x, np.floating):
            return 1 if isinstance(x, np.float16) else 2 if isinstance(x, np.float32) else 3
        size = 10 * isinstance(x, np.int8 | np.uint8) + 20 * isinstance(x, np.int16)
        size += 40 * isinstance(x, np.int64)
        return 4 + size + isinstance(x, np.unsignedinteger) + 2 * isinstance(x, np.bool_)
    return 100 + isinstance(x, bool) + 2 * isinstance(x, float)
"""


class Writer:
    """FIT marks where the Python side gives up an item, since a kernel's integers have 64 bits."""

    def __init__(self, seed):
        self.random, self.loops = random.Random(seed), 0

    def one_of(self, *forms, depth):
        text = self.random.choice(forms)
        for mark, sort in ("$I", "int"), ("$R", "real"), ("$C", "condition"):
            while mark in text:
                text = text.replace(mark, getattr(self, sort)(depth - 1), 1)
        return text

    def int(self, depth):
        if depth <= 0:
            return self.random.choice(["k", "m", "a", "b", "n", "i", "1", "3", "7", "int(cell[0])"])
        forms = [f"FIT($I {op} $I)" for op in ("+", "-", "*", "//", "%", "&", "|", "^")]
        more = [
            "(-$I)",
            "(~$I)",
            "abs($I)",
            "FIT($I ** 2)",
            "($I >> 2)",
            "FIT($I << 3)",
            "min($I, $I)",
            "($I if $C else $I)",
        ]
        more += [
            "($I or $I)",
            "bump(cell, $I)",
            "(k := $I)",
            "FIT(int($R))",
            "FIT(round($R))",
            "FIT(math.floor($R))",
            "(3, $I, 5)[$I % 3]",
        ]
        return self.one_of(*forms, *more, "(1 + $C)", "$I", "$I", depth=depth)

    def real(self, depth):
        if depth <= 0:
            return self.random.choice(["u", "v", "x", "y", "w", "0.1", "2.5", "0.0", "small[-1]", "b"])
        forms = [f"FIT($R {op} $R)" for op in ("+", "-", "*", "/", "//", "%", "+", "*")]
        more = [
            "($I / $I)",
            "($R * $I)",
            "abs($R)",
            "max($R, $R)",
            "($R if $C else $R)",
            "np.sqrt(abs($R))",
            "math.sqrt($R)",
        ]
        more += [
            "np.float32($R)",
            "float($R)",
            "($R and $R)",
            "(u := $R)",
            "small[int($I) % 5 - 3]",
            "pair($R, $R)[1]",
            "np.where($C, x, $R)[()]",
        ]
        return self.one_of(*forms, *more, "$R", "$R", depth=depth)

    def condition(self, depth):
        forms = [
            "($R < $R)",
            "($I >= $I)",
            "($I == $R)",
            "($I < $I <= $I)",
            "(0 <= $R != $R)",
            "($I in (1, $I))",
            "(k > 0)",
        ]
        return self.one_of(*forms, *["($C and $C)", "($C or not $C)"] * (depth > 0), depth=depth)

    def block(self, depth, in_loop=False):
        return [line for _ in range(self.random.randint(1, 3)) for line in self.statement(depth, in_loop)]

    def statement(self, depth, in_loop):
        def nested(head, *first, in_loop=in_loop):
            return [
                self.one_of(head, depth=2),
                *(f"    {line}" for line in [*first, *self.block(depth - 1, in_loop)]),
            ]

        choice = self.random.randrange(8 if depth else 4)
        if choice == 0 and depth < 2:
            jumps = ["return k, m, u, v", *["break", "continue"] * 2 * in_loop]
            return [self.one_of("if $C:", depth=2), f"    {self.random.choice(jumps)}"]
        if choice < 4:
            forms = [
                "k = $I",
                "m = $I",
                "u = $R",
                "v = $R",
                "v += $R",
                "m -= $I",
                "k, m = m, $I",
                "u, v = pair($R, u)",
            ]
            return [self.one_of(*forms, "small[int($I) % 3] += $R", "u = v = $R", depth=3)]
        if choice < 6:
            return nested("if $C:") + (nested("else:") if choice == 5 else [])
        self.loops += 1
        count = f"count{self.loops}"
        if choice == 6:
            head = self.random.choice(
                [
                    "for m in range(int($I) % 4):",
                    "for k in range(2, int($I) % 3 - 2, -1):",
                    "for v in (x, 1.5):",
                ]
            )
            return nested(head, in_loop=True) + (nested("else:") if self.loops % 3 == 0 else [])
        return [f"{count} = 0", *nested(f"while {count} < 3 and $C:", f"{count} += 1", in_loop=True)]

    def function(self, name):
        lines = [
            "k, m, u, v = 0, a, 0.0, x",
            "cell = np.zeros(1, np.int32)",
            "small = np.array([1, 0.5, -3], np.float32)",
        ]
        lines += [*self.block(2), *self.block(2), "return k, m + int(cell[0]), u, v + small[1]"]
        return f"def {name}(i, a, b, n, x, y, w):\n" + "".join(f"    {line}\n" for line in lines)


def module_of(text, path):
    path.write_text(PRELUDE + text)
    spec = importlib.util.spec_from_file_location(path.stem, path)
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


@pytest.mark.parametrize("seed", range(SEED, SEED + ROUNDS))
def test_a_random_function_means_what_it_does_in_python(seed, device, tmp_path):
    writer, rng = Writer(seed), np.random.default_rng(seed)
    text = "".join(writer.function(f"f{k}") for k in range(FUNCTIONS))
    text += "@ik.kernel\ndef run(values, codes, a, b, n, x, y, w):\n    i = ik.index()\n"
    for k in range(FUNCTIONS):
        text += f"    results = f{k}(i, a[i], b[i], n, x[i], y[i], w)\n"
        text += f"    values[{k}, i] = results\n    codes[{k}, i] = [code(result) for result in results]\n"
    plain = module_of(text.replace("FIT(", "fit("), tmp_path / "plain.py")
    run = module_of(text.replace("FIT(", "(").replace("[()]", ""), tmp_path / "translated.py").run
    a, b = (rng.integers(-9, 100, ITEMS).astype(rng.choice(INTEGERS)) for _ in range(2))
    x, y = ((rng.normal(size=ITEMS) * 4).astype(rng.choice(REALS)) for _ in range(2))
    values, codes = (ik.zeros((FUNCTIONS, ITEMS, 4), dtype, device) for dtype in ("f8", "i4"))

    def launch():
        given = [ik.asarray(array, device=device) for array in (a, b, x, y)]
        run(values, codes, *given[:2], -5, *given[2:], 1.7, shape=ITEMS)

    try:
        launch()
    except ik.CompileError as error:  # NumPy too refuses a constant such as -4 beside an unsigned number.
        assert "is out of bounds for" in str(error)
        a, b = a.astype("i8"), b.astype("i8")
        launch()
    values, codes, compared = values.get(), codes.get(), 0
    for k, i in np.ndindex(FUNCTIONS, ITEMS):
        try:
            with np.errstate(all="ignore"):
                results = getattr(plain, f"f{k}")(i, a[i], b[i], -5, x[i], y[i], 1.7)
        except (ArithmeticError, ValueError):
            continue
        compared += 1
        assert codes[k, i].tolist() == [plain.code(result) for result in results], (k, i, results)
        for got, wanted in zip(values[k, i], map(float, results), strict=True):
            assert got.hex() == wanted.hex() or (math.isnan(got) and math.isnan(wanted)), (k, i, results)
    assert compared > ITEMS // 2
