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
