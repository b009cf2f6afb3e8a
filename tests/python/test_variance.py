"""A variance has the bits of its pairwise update, applied by the tree."""

import numpy as np
import pytest
from checks import assert_same, tree

import isokern as ik


def fma(a, b, c):
    return (a.astype("f8") * b + c).astype("f4")


def combined(left, right):
    (count, origin, mean, squares), (more, other, other_mean, other_squares) = left.T, right.T
    gap = (other - origin) - (mean - other_mean)
    share = more / (count + more)
    squares = fma(gap * (count * share), gap, squares + other_squares)
    return np.stack([count + more, origin, fma(gap, share, mean), squares]).T


def variances(rows):
    """Of float32 rows."""
    nodes = np.stack([np.ones_like(rows), rows, 0 * rows, 0 * rows]).T
    return tree(nodes, combined)[:, 3] / np.float32(rows.shape[1])


def sample(*shape):
    return np.random.default_rng(shape).normal(1000, 3, shape).astype("f4")


def test_rows_of_any_length(main_device):
    for length in (64, 65, 79, 127, 128, 129, 255, 257, 272, 511, 513, 1001, 4096, 4113, 8209, 70_001):
        host = sample(5, length)
        x = ik.asarray(host, device=main_device)
        assert_same(x.var(1), variances(host), length)
        assert_same(x / x.var(1, keepdims=True), host / variances(host)[:, None], length)


def test_rows_of_several_lines(main_device):
    host = sample(70, 3, 41)
    rows = host[..., 2:].transpose(1, 0, 2).reshape(3, -1)
    assert_same(ik.asarray(host, device=main_device)[..., 2:].var((0, 2)), variances(rows))


@pytest.mark.parametrize("count", [1, 7])
def test_beside_folds_of_other_widths(count, main_device):
    host = sample(3, 1001)
    x, small = ik.asarray(host, device=main_device), (host * 20 % 251).astype("u1")
    top = ik.asarray(small, device=main_device).max(1)
    place, total, spreads = x.argmin(1), x.astype("f8").sum(1), [(x * k).var(1) for k in range(1, count + 1)]
    ik.eval(top, place, total, *spreads)
    assert_same(top, small.max(1))
    assert_same(place, host.argmin(1))
    assert_same(total, tree(host.astype("f8").T))
    for k, spread in enumerate(spreads, 1):
        assert_same(spread, variances(host * k))
