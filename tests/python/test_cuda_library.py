"""Variables at file scope, CUDA's headers and the rest of its everyday library."""

import math
import statistics
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
from checks import assert_same

import isokern as ik

KERNELS = Path(__file__).parent / "kernels"
EVERYDAY, CLASSES = (ik.Program((KERNELS / name).read_text()) for name in ("everyday.cu", "classes.cu"))
OPERANDS = dict.fromkeys(["add", "sub", "mul", "div"], "x[i], y[i]") | {"sqrt": "fabs(x[i])"}


def run(name, device, *arguments, program=EVERYDAY, items=1):
    given = [ik.asarray(x, device=device) if isinstance(x, np.ndarray) else x for x in arguments]
    program.kernel(name)(*given, grid=-(-items // 64), block=min(items, 64), shared_bytes=256)
    return [x.get() for x in given if isinstance(x, ik.Array)]


def test_the_host_reads_and_writes_variables_at_file_scope(device):
    text = (KERNELS / "everyday.cu").read_text()
    program = ik.Program(text[text.index("struct Span") : text.index("__global__ void halves")])
    program.get_global("weights", device)[...] = np.arange(6).reshape(2, 3)
    before = program.get_global("calls", device) + 0
    assert run("weigh", device, np.ones(3, "f4"), program=program, items=3)[0].tolist() == [72] * 3
    assert program.get_global("span", device).item().tolist() == (3, 4)
    assert_same(program.get_global("offsets", device), np.array([10, 20], "f4"))
    program.get_global("offsets", device)[1] = 0
    step = ik.jit(lambda x: program.kernel("weigh")(x, grid=1, block=1))
    for _ in range(3):
        x = ik.ones(1, "f4", device=device).copy()
        step(x)
        assert x.item() == 52
    assert (before.item(), program.get_global("calls", device).item()) == (0, 6)
    assert program.kernel_names == ["weigh"]
    with pytest.raises(ValueError, match=r"no variable named 'weight'.*weights, scale"):
        program.get_global("weight", device)


def nearest_half(exact):
    near = np.float16(float(exact))
    around = [near, *np.nextafter(near, np.array([-np.inf, np.inf], "f2"))]
    return min(around, key=lambda h: (abs(Fraction(float(h)) - exact), h.view("u2") & 1))


def test_halves_round_once(device):
    x, *y = np.random.default_rng(0).normal(size=(3, 900)).astype("f2")
    x[0], y[0][0], y[1][0] = 1.5, 1 + 3 * 2**-10, 2**-24  # In float, this sum would be a tie.
    out = run("halves", device, x, np.stack(y, -1), np.empty((4, 900), "f2"), 900, items=900)[-1]
    exact = [[Fraction(float(h)) for h in row] for row in (x, *y)]
    whole = 7 * np.arange(900)
    below = np.where(whole.astype("f2") > whole, np.nextafter(whole.astype("f2"), 0), whole.astype("f2"))
    want = [x + y[0], [nearest_half(p * q + r) for p, q, r in zip(*exact, strict=True)], x * y[1], below]
    np.testing.assert_array_equal(out, np.array(want, "f2"))


def test_cucomplex(device):
    z = np.array([1 + 2j, -3j])
    np.testing.assert_allclose(run("rotate", device, z, items=2)[0], z * (3 + 4j) / 5j + (3 - 4j), 1e-15)


def test_curand_reads_philox_draws(device):
    states = ik.RawArray(ik.empty(3 * 48, "u1", device=device))
    out = run("draw", device, states, np.empty((3, 20_000)), 20_000, items=3)[0]
    rng = ik.random.Philox(7, "cpu")
    for row in out:
        words = rng.integers(8, "u4", 0, 2**32).get()[2:]
        assert row[:6].tolist() == [*words[:3], *(1 - (words[3:] >> 8) / 2**24)]
    assert out[0, 6:100].tolist() == ik.random.Philox(7, "cpu").normal(102, "f4").get()[8:].tolist()
    np.testing.assert_allclose([out[1:, 6:].mean(1), out[1:, 6:].var(1)], [[3, 50]] * 2, 0.04)


def test_inverse_error_functions(device):
    p = np.concatenate([np.linspace(0.001, 0.999, 500), 10.0 ** -np.arange(1, 37)]).astype("f4").astype("f8")
    out = run("special", device, p, np.empty((5, len(p))), len(p), items=len(p))[-1]
    for row, tolerance in (0, 1e-15), (1, 5e-7):
        errors = [
            (math.erf(x) - y if y < 0.5 else 1 - y - math.erfc(x)) * math.exp(x * x) / x
            for x, y in zip(out[row], p, strict=True)
        ]
        assert np.abs(errors).max() < tolerance
    np.testing.assert_allclose(out[2], [statistics.NormalDist().inv_cdf(y) for y in p], 2e-15)
    np.testing.assert_allclose(out[3], [math.erfc(37 * y / 2**0.5) / 2 for y in p], 1e-12)
    np.testing.assert_allclose(out[4], [math.erfc(8 * y / 2**0.5) / 2 for y in p], 6e-7)


def test_the_small_things(device):
    x = np.array([2.5], "f4")
    out = run("assorted", device, x, np.empty(8))[-1]
    assert out.tolist() == [1512, 0x01010101, x.view("i4")[0], 4.5, -27, 16777218, 1 + 2**-23, 0x00772255]
    if device.kind == "cpu":
        with pytest.raises(ValueError, match=r"this assertion failed\n.*assert\(x\[0\] < 100\)"):
            run("assorted", device, x * 50, np.empty(8))


def test_classes_operators_and_templates(device):
    if device.kind == "opencl":
        with pytest.raises(ik.CompileError, match=r"is C\+\+"):
            CLASSES.build(device)
        return
    x = ik.asarray(np.array([1, 2, 3, 4], "f4"), device=device)
    assert run("vectors", device, x, program=CLASSES)[0].tolist() == [2, 1, 0, 542.5]
    z, h, pairs = np.array([1 + 2j, 3], "c8"), np.array([0.7, 0.01], "f2"), np.full((2, 2), 3, "f2")
    got = run("numbers", device, z, 3 + 4j, h, pairs, program=CLASSES, items=2)
    a = h + np.float16(0.1) * h
    assert got[0].tolist() == (2 * z * z + (3 - 4j) / 1j + 31j).tolist()
    assert got[1].tolist() == [-a[0], 2 * a[1]]
    assert got[2].tolist() == (pairs * np.stack([a, np.full(2, 0.1, "f2")], -1)).tolist()
    k = np.arange(64, dtype="i4")
    assert (
        run("templates", device, k, program=CLASSES, items=64)[0].tolist() == (k + 2 * k.sum() + 32).tolist()
    )
    assert device.kind != "cpu" or "fibers, because" not in CLASSES.source(device)


def test_habits_of_public_files(device):
    text, k = (KERNELS / "habits.cu").read_text(), np.arange(128)
    got = run("count", device, np.empty((128, 4), "i4"), program=ik.Program(text), items=128)[0]
    assert got.T.tolist() == [[*(40 + k % 16 // 4)], [*(5 << k % 2)], [128] * 128, [*(7 - k % 64)]]
    if device.kind == "opencl":
        return
    x = np.arange(64, dtype="f4") ** 2
    assert run("by_pointer", device, x, program=ik.Program(text), items=64)[0].tolist() == [x.sum() / 2] * 64
    assert run("modern", device, x, program=ik.Program(text), items=64)[0].tolist() == [*(-x - 32767)]
    # Without the pointer, the CPU runs loops and not fibers.
    for program in ik.Program(text), ik.Program(text.replace("__global__ void by_pointer", "// ")):
        got, totals = run("whole_values", device, x, np.zeros(4, "f2"), program=program, items=64)
        assert got.tolist() == (np.ptp(x.reshape(8, 8), axis=1).repeat(8) + 1 - k[:64] % 2).tolist()
        assert totals.tolist() == [32, 128, 0, 64]


def test_a_destructor_runs_after_the_barrier_in_its_scope():
    program = ik.Program("""
        struct Tally { int *p; __device__ ~Tally() { *p += 1; } };
        __global__ void k(int *x) { Tally tally{x + threadIdx.x}; __syncthreads(); x[threadIdx.x] = 5; }""")
    assert run("k", "cpu", np.zeros(4, "i4"), program=program, items=4)[0].tolist() == [6] * 4


@pytest.mark.parametrize("statement", ["later(x[k]) = k", "x[k] = converted(k)"])
def test_references_outlast_a_barrier(statement):
    program = ik.Program(f"""
        template <class T> __device__ T& later(T& place) {{ __syncthreads(); return place; }}
        __device__ float converted(const float& value) {{ __syncthreads(); return value; }}
        __global__ void fill(int *x) {{ const int k = threadIdx.x; {statement}; }}""")
    assert run("fill", "cpu", np.zeros(4, "i4"), program=program, items=4)[0].tolist() == [0, 1, 2, 3]


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_directed_roundings_bracket_the_exact_result(dtype, device):
    info, rng = np.finfo(dtype), np.random.default_rng(0)
    edges = [
        1,
        3,
        -3,
        0.1,
        -0.7,
        info.max,
        -info.max,
        info.tiny,
        info.smallest_subnormal,
        -7 * info.smallest_subnormal,
    ]
    values = np.array(
        [*edges, *np.ldexp(rng.normal(size=10), rng.integers(info.minexp, info.maxexp - 3, 10))], dtype
    )
    x, y = (each.ravel() for each in np.meshgrid(values, values))
    letter, name = ("f", "float") if dtype is np.float32 else ("d", "double")
    calls = [f"{op}_{mode}({at})" for op, at in OPERANDS.items() for mode in ("rd", "ru", "rz")]
    out = ik.empty((x.size, 5, 3), dtype, device)
    ik.ElementwiseKernel(
        f"const {name} *x, const {name} *y, {name} *out",
        "".join(f"out[15 * i + {k}] = __{letter}{call};" for k, call in enumerate(calls)),
    )(ik.asarray(x, device=device), ik.asarray(y, device=device), out)

    def exactly(number):
        return Fraction(float(number)) if np.isfinite(number) else float(number)

    for p, q, results in zip(map(exactly, x), map(exactly, y), out.get(), strict=True):
        for k, (exact, (down, up, inward)) in enumerate(
            zip([p + q, p - q, p * q, p / q, abs(p)], results, strict=True)
        ):
            low, high = (exactly(end) ** (2 if k == 4 else 1) for end in (down, up))
            with np.errstate(over="ignore"):
                assert low == exact == high or (low < exact < high and np.nextafter(down, up) == up), (
                    p,
                    q,
                    k,
                )
            assert inward == (down if exact > 0 else up)
            assert exact != 0 or (np.signbit(down) and not np.signbit(up))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("#include <cub/cub.cuh>", "program:2:10: cub/cub.cuh is not supported"),
        ("#include <vector>", "vector is not supported"),
        ("__device__ float f(float x) { return __fmaf_rz(x, x, x); }", "program:2:38: .* not supported"),
        ("__device__ void f() { cooperative_groups::this_grid().sync(); }", "program:2:43: .* supported"),
        ("__device__ void f() { auto g = cooperative_groups::this_grid(); g.sync(); }", "of the grid, only"),
        ("struct S { int *p; }; __device__ S s;", "must hold numbers"),
    ],
)
def test_what_is_unsupported_says_so(text, message):
    with pytest.raises(ik.CompileError, match=message) as error:
        ik.Program("__global__ void k() {}\n" + text)
    assert "-I" not in str(error.value)
