"""Inputs that break libraries of this kind."""

import numpy as np
import pytest
from checks import assert_same

import isokern as ik


def f32(values, device):
    return ik.asarray(values, ik.float32, device)


def test_empty_reductions(device):
    nothing = f32([], device)
    assert [result.item() for result in ik.eval(nothing.sum(), nothing.prod())] == [0, 1]
    with pytest.raises(ValueError, match="no items"):
        nothing.max()
    assert_same(ik.zeros((0, 3), ik.float32, device).sum(0), np.zeros(3, "f4"))


def test_infinities_and_nans(device):
    assert f32([np.inf] * 3, device).min().item() == np.inf
    assert np.isnan(f32([2, np.nan, 7], device).max().item())
    assert np.signbit(f32([-0.0, -0.0], device).min().item())


def test_long_sums_are_exact(device):
    one = f32(1, device)
    assert ik.broadcast_to(one, 2**29).sum().item() == 2**29
    assert ik.ones((2**25, 2), ik.float32, device).sum(0).tolist() == [2**25] * 2
    assert ik.ones(2**25, ik.float32, device).cumsum()[-1].item() == 2**25


def test_variance_neither_cancels_nor_overflows(device):
    assert f32([1e6, 1e6 + 1, 1e6 + 2], device).var().item() == np.float32(2 / 3)
    assert f32([3e38, 3e38, 3e38], device).var().item() == 0


def test_products_are_not_fused(device):
    x, y = f32([4097], device), f32([4097], device)
    assert (x * x - y * y).item() == 0


def test_basic_arithmetic_has_numpys_bits(device):
    host = np.arange(0x3F000000, 0x40000000, dtype="u4").view("f4")
    x = ik.asarray(host, device=device)
    assert np.array_equal(ik.sqrt(x).get(), np.sqrt(host))
    few, host = x[::97], host[::97]
    assert_same((few / few[::-1] - 0.1) * few + 3 / few / 7, (host / host[::-1] - 0.1) * host + 3 / host / 7)


def test_integer_division(device):
    x, y = ik.asarray([7, -7, 0], ik.int32, device), ik.asarray([9, -9, -(2**31)], ik.int32, device)
    half, quotient, rest, lowest = ik.eval(x / 2, y // 0, y % 0, y // -1)
    assert_same(half, [3.5, -3.5, 0])
    assert quotient.tolist() == rest.tolist() == [0, 0, 0]
    assert lowest.tolist() == [-9, 9, -(2**31)]


def test_conversion_saturates(device):
    assert f32([np.nan, np.inf, 3e9], device).astype(ik.int32).tolist() == [0, 2**31 - 1, 2**31 - 1]


def test_overlapping_update(device):
    a, host = ik.arange(10**6, device=device), np.arange(10**6)
    a[1:] += a[:-1]
    host[1:] += host[:-1]
    assert_same(a, host)


def test_integers_are_unbiased(device):
    draws = ik.random.Philox(1, device).integers(10**6, ik.uint32, high=3 * 2**30).get()
    assert (draws < 2**30).mean() == pytest.approx(1 / 3, abs=0.002)
