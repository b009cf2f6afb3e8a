"""@vectorize, and Python functions as the operators of reductions and scans."""

import math

import numpy as np
import pytest
from checks import assert_same

import isokern as ik


@ik.vectorize
def steps(c, limit):
    z = 0j
    for n in range(limit):
        z = z * z + c
        if z.real**2 + z.imag**2 > 4:
            return n
    return limit


def test_it_broadcasts_and_fuses_into_a_reduction(device):
    re, im = np.linspace(-2, 1, 31, dtype="f4"), np.linspace(-1, 1, 17, dtype="f4")[:, None]
    wanted = np.array([[steps.function(c, 20) for c in row] for row in re + 1j * im])
    x, y = ik.asarray(re, device=device), ik.asarray(im, device=device)
    assert_same(steps.interpret(x + 1j * y, limit=20), wanted)
    before = ik.counters()
    counts = steps(x + 1j * y, 20)
    assert counts.shape == (17, 31) and ik.counters()["launches"] == before["launches"]
    assert_same((2 * counts).sum(1), 2 * wanted.sum(1))
    assert ik.counters()["launches"] == before["launches"] + 1


def test_many_operands_and_results(device):
    @ik.vectorize
    def mix(a, k, flag, h, pair, rng, i, scale=2):
        return (a * scale if flag else 0.0), h + k, pair[0] > pair[1], rng.uniform_at(i), steps(a, 3)

    def arguments():
        a, h = np.linspace(-1, 1, 6, dtype="f4").reshape(2, 3), np.array([[0.1], [7]], "f2")
        return (
            ik.asarray(a, device=device),
            3,
            [True, False, True],
            h,
            (0.5, a),
            ik.random.Philox(1),
            range(3),
        )

    results = mix(*arguments())
    assert [result.dtype for result in results] == ["f4", "f2", "?", "f4", "i8"]
    ik.eval(*results)
    for got, wanted in zip(results, mix.interpret(*arguments()), strict=True):
        assert got.device == device
        assert_same(got, wanted.get())


def test_two_functions_of_one_name_share_a_kernel(main_device):
    def times(factor):
        return ik.vectorize(lambda x: x * factor)

    x = ik.arange(5, device=main_device)
    assert_same(ik.cumsum(times(2)(x) + times(3)(times(2)(x))), np.cumsum(np.arange(5) * 8))
    assert float(times(2)(1.5)) == 3 and times(2)(x[:0]).shape == (0,)


def test_assertions_come_at_the_call(main_device):
    @ik.vectorize
    def root(x):
        assert x >= 0, x
        return math.sqrt(x)

    x = ik.asarray([4, 9], device=main_device)
    assert_same(root(x), [2.0, 3.0])
    with pytest.raises(AssertionError, match="assertion failed: -1"):
        root(x - 5)


def test_reductions_and_scans_take_functions(device):
    host = np.random.default_rng(1).normal(size=1000).astype("f4")
    x = ik.asarray(host, device=device)
    squares = ik.ReductionKernel(
        "f4", 0, lambda a, b: a + b, lambda x, w: (w * x) ** 2, "const float *x, float w"
    )
    assert_same(squares(x, 3), ((3 * x) ** 2).sum().get())

    def better(a, b):
        return b if b.value > a.value else a

    found = ik.struct_dtype("found_item", [("value", "f4"), ("place", "i8")])
    best = ik.ReductionKernel(found, (-math.inf, -1), better, lambda x, i: (x, i), "const float *x")
    assert best(x).get().item() == (host.max(), host.argmax()) and best(x[:0]).get().item() == (-math.inf, -1)
    running = ik.ScanKernel(
        "f4",
        "const float *x, float *out",
        lambda x: -x,
        max,
        -math.inf,
        "out[i] = item",
        is_segment_start_expr=lambda i: i % 100 == 0,
    )
    running(x, out := ik.empty_like(x))
    assert_same(out, np.maximum.accumulate(-host.reshape(10, 100), 1).ravel())


def test_bad_operators():
    with pytest.raises(TypeError, match="map_expr: 'y' is not one of the kernel's arguments"):
        ik.ReductionKernel("f4", 0, max, lambda y: y, "const float *x")
    with pytest.raises(TypeError, match="reduce_expr must be text or a function, not int"):
        ik.ReductionKernel("f4", 0, 3)
    with pytest.raises(ik.CompileError, match=r"test_vectorize.py:\d+:\d+: .* cannot print"):
        ik.ReductionKernel("f4", 0, lambda a, b: print(a) or b)
    with pytest.raises(ik.CompileError, match="must return a number or a tuple of them, not None"):
        ik.vectorize(lambda x: None)(1)
