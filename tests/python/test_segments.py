"""Segments and sparse matrices, against the tree's definition, NumPy and SciPy."""

import itertools
import pickle

import numpy as np
import pytest
import scipy.sparse
from checks import assert_close, assert_same, tree

import isokern as ik

LENGTHS = [
    0,
    1,
    2,
    7,
    8,
    9,
    63,
    64,
    65,
    0,
    0,
    511,
    512,
    513,
    1024,
    1025,
    2047,
    2048,
    2049,
    3,
    4096,
    4097,
    9000,
    0,
]


def trees(x, offsets):
    return np.array([tree(x[a:b]) for a, b in itertools.pairwise(offsets)])


@pytest.mark.parametrize("dtype", ["f4", "f8", "c16"])
def test_each_segment_follows_the_tree(dtype, device):
    rng = np.random.default_rng(1)
    mixes = (
        LENGTHS,
        rng.permutation(LENGTHS * 3),
        [0] * 5000 + [300_000, 5],
        rng.geometric(0.2, 3000) - 1,
        [0],
    )
    for lengths in mixes:
        offsets = np.cumsum([3, *lengths])
        x = (rng.random(offsets[-1] + 5) - 0.4).astype(dtype)
        assert_same(ik.reduce_segments(ik.asarray(x, device=device), offsets), trees(x, offsets))


def test_values_fuse(device):
    draws, offsets = (
        ik.random.Philox(1, device).uniform(5_000_000),
        ik.asarray([0, 9, 5_000_000], device=device),
    )
    before = ik.counters()["allocated_bytes"]
    sums = ik.reduce_segments(draws * 2, offsets)
    assert ik.counters()["allocated_bytes"] - before < 100_000
    assert_same(sums, trees(draws.get() * 2, offsets.get()))


def test_operations_and_axes(main_device):
    host, offsets = np.random.default_rng(2).integers(-3, 4, (3, 2600, 2)).astype("i1"), [0, 3, 3, 2500, 2600]
    x = ik.asarray(host, device=main_device)
    for name, options in {
        "sum": {},
        "prod": {},
        "min": {"initial": 127},
        "max": {"initial": -128},
        "any": {},
        "all": {},
    }.items():
        want = [getattr(np, name)(host[:, a:b], 1, **options) for a, b in itertools.pairwise(offsets)]
        assert_same(ik.reduce_segments(x, offsets, name, axis=1), np.stack(want, 1), name)
    assert_same(ik.reduce_segments(x[0, :4, 0] * 0 + 2, [0, 0, 3], "mean"), [np.nan, 2])
    for indices in [0, 5, 2599], [4, 4, 1, 9, 0], []:
        indices = np.array(indices, int)
        assert_same(ik.reduceat(x, indices, axis=1), np.add.reduceat(host, indices, 1))


def test_bad_input(main_device):
    x = ik.ones(5, device=main_device)
    for error, words, call in [
        (ValueError, "must not fall", lambda: ik.reduce_segments(x, [0, 3, 2])),
        (ValueError, "from 0 to 6", lambda: ik.reduce_segments(x, [0, 6])),
        (TypeError, "integers", lambda: ik.reduce_segments(x, [0.0, 1.0])),
        (ValueError, "not 'add'", lambda: ik.reduce_segments(x, [0, 1], "add")),
        (IndexError, "index 5", lambda: ik.reduceat(x, [0, 5])),
        (IndexError, "index 3", lambda: ik.CsrMatrix((x[:1], [3], [0, 1]), (1, 3))),
        (ValueError, "need 3 items", lambda: ik.CsrMatrix((x[:1], [0], [0, 1]), (2, 3))),
        (ValueError, "not aligned", lambda: ik.CsrMatrix((x[:1], [0], [0, 1]), (1, 3)) @ x),
    ]:
        with pytest.raises(error, match=words):
            call()


def test_sparse_products(device):
    rng = np.random.default_rng(3)
    dense = rng.random((60, 3000)) * (rng.random((60, 3000)) < rng.random((60, 1)) ** 9)
    dense[7], dense[8] = 0, 1
    theirs, x = scipy.sparse.csr_array(dense), rng.random((3000, 3))
    ours, given = ik.CsrMatrix(scipy.sparse.coo_array(dense), device=device), ik.asarray(x, device=device)
    want = trees(theirs.data[:, None] * x[theirs.indices], theirs.indptr)
    assert_same(ours @ given, want)
    assert_same(pickle.loads(pickle.dumps(ours)) @ given[:, 1], want[:, 1])
    assert_same(ours.toarray(), dense)
    assert_close(given[:60, 0] @ ours, x[:60, 0] @ dense, ulps=50)
    product = ik.jit(lambda v: ours @ v)
    for column in 0, 2:
        assert_same(product(given[:, column] + 0), want[:, column])
