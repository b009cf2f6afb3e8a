"""Rolls and joins of lazy expressions, whose pieces a GPU computes as one where they are alike."""

import numpy as np
import pytest
from checks import assert_same, tree

import isokern as ik

PROGRAMS = {
    "roll of an expression": lambda xp, a, b: xp.roll(3 * a - b * a, (2, -5), (0, 1)) + a,
    "roll of a broadcast": lambda xp, a, b: xp.roll(a[0] * b[:, :1] + 2, (-1, 1), (0, 1)),
    "two rolls along one axis": lambda xp, a, b: xp.roll(xp.roll(a + 1, 3, 1) * b, 7, 1),
    "roll of a transpose": lambda xp, a, b: xp.roll((a + b).T[::-1], 1, 0) - xp.roll(a.T, -1, 1),
    "other numbers": lambda xp, a, b: xp.concatenate([a[:1] * 2, a[5:] * 3, a[1:5] * 4]) + b,
    "other arrays": lambda xp, a, b: xp.concatenate([a[:, 9:] * 2, b[:, :9] * 2], 1) - a,
    "other strides": lambda xp, a, b: xp.concatenate([-a[:, ::2], -a[:, 1::2][::-1]], 1) * b,
    "other operations": lambda xp, a, b: xp.concatenate([a[:7] + b[:7], a[7:] - b[7:]]) * a,
    "a roll within a piece": lambda xp, a, b: xp.concatenate([xp.roll(a[:7] * 2, 1, 1), b[7:]]) + a,
    "divisions": lambda xp, a, b: xp.roll(a // 7 + b % 5, 1, 1) + a,
    "casts": lambda xp, a, b: xp.roll(xp.where(a > b, a.astype("f8"), 0.5), 4, 0) + b,
}


@pytest.mark.parametrize("name", PROGRAMS)
def test_pieces_keep_their_own_values(name, device):
    dtype = "u1" if "roll" in name else "i4"
    hosts = np.random.default_rng(0).integers(0, 200, (2, 19, 37)).astype(dtype)
    a, b = (ik.asarray(host, device=device) for host in hosts)
    assert_same(PROGRAMS[name](ik, a, b), PROGRAMS[name](np, *hosts))


def test_a_reduction_of_rolled_products(device):
    host = np.random.default_rng(1).normal(size=(23, 41)).astype("f4")
    x = ik.asarray(host, device=device)
    energy = (ik.roll(x * x - 1, 1, 1) * x).sum()
    if device.kind != "cpu":
        assert ik.explain(energy).count(" - ") == 1
    assert_same(energy, tree((np.roll(host * host - 1, 1, 1) * host).ravel()))


@pytest.mark.parametrize("shape", [(0, 3), (3, 0), (1, 1), (2, 3)])
def test_a_roll_by_nothing_is_a_copy(shape, device):
    host = np.arange(np.prod(shape)).reshape(shape)
    x = ik.asarray(host, device=device)
    rolled = [ik.roll(x, (0, shape[1]), (0, 1)), ik.roll(x, 0, 0)]
    x += 1
    for result in rolled:
        assert_same(result, host)
