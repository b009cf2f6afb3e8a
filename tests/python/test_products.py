"""Matrix products that are large enough for tiles keep the tree's bits."""

import numpy as np
import pytest
from checks import assert_same
from test_segments import tree

import isokern as ik


def by_the_tree(a, b):
    return tree(np.moveaxis(a[..., None] * b[..., None, :, :], -2, 0))


def tiled(work):
    with ik.Profiler() as profiler:
        results = ik.eval(work())
    names = {record.name for record in profiler.records() if record.phase == "kernel"}
    assert "product" in names and "sum" not in names
    return results


@pytest.mark.parametrize(
    ("dtype", "transposes"), [("f4", (0, 0)), ("f4", (1, 1)), ("f8", (0, 1)), ("i2", (1, 0)), ("i8", (0, 0))]
)
def test_tiles_follow_the_tree(dtype, transposes, device):
    rng = np.random.default_rng(1)
    for m, k, n in [(331, 33, 322), (384, 128, 320), (450, 50, 257), (310, 421, 313)]:
        hosts = [(rng.normal(size=shape) * 1000).astype(dtype) for shape in [(m, k), (k, n)]]
        hosts[0][0], hosts[1][:, 0] = -0.0, 1
        a, b = (
            ik.asarray(host.T.copy(), device=device).T if transposed else ik.asarray(host, device=device)
            for host, transposed in zip(hosts, transposes, strict=True)
        )
        rows = [0, 1, 63, 64, 130, m - 2, m - 1]
        got = tiled(lambda a=a, b=b: a @ b).get()[rows]
        assert got.tobytes() == by_the_tree(hosts[0][rows], hosts[1]).tobytes(), (m, k, n)


def test_batches_views_and_conversions(device):
    rng = np.random.default_rng(2)
    left, right = rng.normal(size=(6, 1, 60, 80)).astype("f4"), rng.normal(size=(5, 40, 130))
    a, b = (ik.asarray(host, device=device) for host in (left, right))
    want = by_the_tree(left[..., ::-2], right[..., ::2])
    for got in tiled(
        lambda: [a[..., ::-2] @ b[..., ::2], ik.einsum("aik,bkj->abij", a[:, 0, :, ::-2], b[..., ::2])]
    ):
        assert_same(got, want)
