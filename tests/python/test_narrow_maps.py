"""Large maps whose last axis is short, or whose strides are small, get kernels of their own on the CPU."""

import numpy as np
import pytest
from checks import assert_same, edge_values

import isokern as ik

ROWS = 70_001


@pytest.mark.parametrize("width", [2, 3, 7, 12])
def test_a_short_last_axis(width):
    host = np.random.default_rng(width).random((ROWS, width), "f4")
    x = ik.asarray(host, device="cpu")
    assert_same(x * x[0] - x[:, :1], host * host[0] - host[:, :1])
    assert_same(
        ik.sin(x + x[0]), ik.sin(ik.asarray((host + host[0]).ravel(), device="cpu")).get().reshape(host.shape)
    )
    assert_same(ik.ascontiguousarray(x.T[::-1]), host.T[::-1])
    x[:, 1:] += x[::-1, :-1]
    host[:, 1:] += host[::-1, :-1]
    assert_same(x, host)


def test_small_strides_draws_and_indices():
    host = np.arange(4 * 3 * ROWS * 2).astype("u1").reshape(-1, 3)
    x = ik.asarray(host, device="cpu")
    assert_same(
        x[:, 0] + x[::-1, 2] * x.ravel()[: 2 * len(x) : 2],
        host[:, 0] + host[::-1, 2] * host.ravel()[: 2 * len(x) : 2],
    )
    drawn = ik.random.Philox(3, "cpu").uniform(3 * ROWS).get().reshape(-1, 3)
    assert_same(ik.random.Philox(3, "cpu").uniform((ROWS, 3)) * x[1], drawn * host[1])
    out = ik.zeros((ROWS, 4), int, "cpu")
    ik.ElementwiseKernel("long *out", "out[i] = i")(out[:, :3])
    assert_same(out[:, :3], np.arange(3 * ROWS).reshape(-1, 3))


@pytest.mark.parametrize("dtype", ["i1", "u2", "i4", "u4"])
def test_division_of_integers_in_vectors(dtype):
    limits, rng = np.iinfo(dtype), np.random.default_rng(0)
    wide = rng.integers(limits.min, limits.max, 300, dtype)
    b = np.concatenate([edge_values(dtype), wide, wide >> rng.integers(0, limits.bits, 300).astype(dtype)])
    a = np.concatenate([b, b * 3, b * 3 - 1])[:, None]
    with np.errstate(all="ignore"):
        for got, wanted in zip(ik.divmod(ik.asarray(a, device="cpu"), b), np.divmod(a, b), strict=True):
            assert_same(got, wanted)


@pytest.mark.parametrize("whole", ["i8", "u8"])
@pytest.mark.parametrize("real", ["f4", "f8"])
def test_conversions_of_long_integers_in_vectors(whole, real):
    rng, digits = np.random.default_rng(2), np.finfo(real).nmant + 1
    ties = [(2 * odd + 1 << shift) + nudge for odd in (2**digits // 2, 2**digits // 2 + 1, 2**digits - 1)
            for shift in range(64 - digits) for nudge in (-1, 0, 1)]  # fmt: skip
    words = rng.integers(0, 2**64, 4000, "u8") >> rng.integers(0, 64, 4000, "u8")
    words = np.concatenate([np.array([0, 2**63, 2**53, *(tie % 2**64 for tie in ties)], "u8"), words])
    host = np.concatenate([words, -words]).view(whole)
    rounded = ik.asarray(host, device="cpu").astype(real).get()
    assert rounded.tobytes() == host.astype(real).tobytes()

    reals = np.concatenate([rounded, rounded / 3, -rounded / 7])
    low, high = np.iinfo(whole).min, np.iinfo(whole).max
    wanted = np.array([min(max(int(x), low), high) for x in reals], whole)
    assert_same(ik.asarray(reals, device="cpu").astype(whole), wanted)
