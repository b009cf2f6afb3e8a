"""Matrix products have the bits of their order's definition, whatever method their shapes call for."""

import ctypes
import ctypes.util
import functools

import numpy as np
import pytest
from checks import assert_same
from test_segments import tree

import isokern as ik

LIBM = ctypes.CDLL(ctypes.util.find_library("m"))
FUSED = {
    ctypes.sizeof(real): np.frompyfunc(ctypes.CFUNCTYPE(real, real, real, real)((name, LIBM)), 3, 1)
    for name, real in [("fmaf", ctypes.c_float), ("fma", ctypes.c_double)]
}
ORDERS = ["tree", "fma"]


def fma(x, y, c):
    return FUSED[c.dtype.itemsize](x, y, c).astype(c.dtype)


def chain(a, b):
    """The definition of order="fma"."""
    shape = np.broadcast_shapes(a[..., :1].shape, b[..., :1, :].shape)
    re = im = np.zeros(shape, a.real.dtype)
    for k in range(a.shape[-1]):
        x, y = a[..., k : k + 1], b[..., k : k + 1, :]
        re = fma(x.real, y.real, re)
        if a.dtype.kind == "c":
            re = fma(-x.imag, y.imag, re)
            im = fma(x.imag, y.real, fma(x.real, y.imag, im))
    return np.stack([re, im], -1).view(a.dtype)[..., 0] if a.dtype.kind == "c" else re


def defined(a, b, order):
    a, b = (x.astype(np.result_type(a, b)) for x in (a, b))
    if order == "fma" and a.dtype.kind in "fc":
        return chain(a, b)
    x, y = a[..., None], b[..., None, :, :]
    if a.dtype.kind != "c":
        return tree(np.moveaxis(x * y, -2, 0))
    parts = [x.real * y.real - x.imag * y.imag, x.real * y.imag + x.imag * y.real]  # NumPy's own may fuse.
    return tree(np.moveaxis(np.stack(parts, -1).view(a.dtype)[..., 0], -2, 0))


def noise(shape, dtype):
    values = np.random.default_rng(shape).normal(size=(*shape, 2)) * 1000
    if np.dtype(dtype).kind == "c":
        return values.view("c16")[..., 0].astype(dtype)
    return values[..., 0].astype(int if np.dtype(dtype).kind == "i" else dtype).astype(dtype)


def check(shape, dtype, transposes, order, device):
    """Some rows and columns against the definition, and all against NumPy. Gives the kernels' names."""
    *batch, m, k, n = shape
    hosts = noise((*batch, m, k), dtype), noise((*batch, k, n), dtype)
    if hosts[0].dtype.kind == "f" and min(m, n) > 1:  # A sum that is -0 shows padding of the wrong sign.
        hosts[0][..., 0, :], hosts[1][..., 0] = -np.finfo(dtype).tiny, np.finfo(dtype).tiny
    a, b = (
        ik.asarray(host.mT.copy(), device=device).mT if how == "T" else ik.asarray(host, device=device)
        for host, how in zip(hosts, transposes, strict=True)
    )
    with ik.Profiler() as profiler:
        got = ik.matmul(a, b, order=order).get()
    with np.errstate(under="ignore"):
        np.testing.assert_allclose(got, hosts[0] @ hosts[1], 0, 0 if got.dtype.kind == "i" else 5 * k)
        rows, columns = (sorted({0, side // 2, side - 1}) for side in (m, n))
        last = (-1,) * len(batch)
        want = defined(hosts[0][last][rows], hosts[1][last][:, columns], order)
    assert got[last][np.ix_(rows, columns)].tobytes() == want.tobytes(), shape
    return {record.name for record in profiler.records() if record.phase == "kernel"}


@pytest.mark.parametrize(("transposes", "order"), [("NN", "tree"), ("NT", "fma")])
def test_large_matrices(transposes, order, device):
    for shape in [(331, 133, 323), (311, 789, 313)] + [(2048, 144, 2048)] * device.is_gpu:
        assert "product" in check(shape, "f4", transposes, order, device)


@pytest.mark.parametrize(
    ("dtype", "transposes", "order"),
    [
        ("f8", "TT", "tree"),
        ("c8", "NT", "tree"),
        ("i2", "TN", "tree"),
        ("f8", "NN", "fma"),
        ("c16", "TN", "fma"),
    ],
)
def test_large_matrices_of_other_dtypes(dtype, transposes, order, main_device):
    for shape in [(331, 533, 323)] + [(1024, 128, 1536)] * main_device.is_gpu:
        assert "product" in check(shape, dtype, transposes, order, main_device)


@pytest.mark.parametrize("order", ORDERS)
def test_batches_of_small_matrices(order, device):
    for shape, dtype in [((99, 13, 11, 17), "f4"), ((99, 5, 3, 2), "c16")]:
        assert check(shape, dtype, "NN", order, device) == {"product"}


@pytest.mark.parametrize("order", ORDERS)
def test_vectors_on_either_side(order, main_device):
    for length in (65, 203, 1501):
        check((601, length, 1), "f4", "NN", order, main_device)
        check((1, length, 601), "c8", "NN", order, main_device)
    a, x = noise((601, 65), "f4"), noise((65,), "f4")
    left, right = ik.asarray(a, device=main_device), ik.asarray(x, device=main_device)
    assert_same(ik.matmul(left, right, order=order), defined(a, x[:, None], order)[:, 0])
    assert_same(ik.dot(right, right, order=order), defined(x[None], x[:, None], order)[0, 0])


@pytest.mark.parametrize("side", [5, 40])
def test_a_long_inner_axis_with_few_results(side, device):
    check((side, 70_001, side), "f4", "TN", "tree", device)


def test_scratch_does_not_grow_with_the_inner_axis(device):
    def scratch(length):
        a = ik.eval(ik.ones((length, 64), "f4", device=device).copy())
        before = device.memory_usage()["in_use"]
        device.reset_peak_memory()
        assert (a.T @ a).get()[5, 7] == length
        return device.memory_usage()["peak"] - before

    # A GPU takes up to a tile for each group that it can run in two rounds. A reduction would take 32 MiB.
    short, floor = (1 << 19, 12 << 20) if device.is_gpu else (1 << 16, 0)
    assert scratch(4 * short) <= max(floor, 1.5 * scratch(short))


@pytest.mark.parametrize("order", ORDERS)
def test_views_conversions_and_several_axes(order, main_device):
    left, right = noise((3, 1, 24, 6, 14), "f4"), noise((2, 7, 6, 52), "f8")
    a, b = (ik.asarray(host, device=main_device) for host in (left, right))
    a, b, left, right = a[..., ::-2], b[..., ::2], left[..., ::-2], right[..., ::2]
    want = defined(left.reshape(3, 1, 24, 42), right.swapaxes(1, 2).reshape(2, 42, 26), order)
    assert_same(ik.einsum("aikl,blkj->abji", a[:, 0], b, order=order), want.mT)
    assert_same(ik.tensordot(a[:, 0], b, ([2, 3], [2, 1]), order=order), want.swapaxes(1, 2))
    assert_same(
        ik.matmul(a[..., 0, :], b[:, :, 0], order=order), defined(left[..., 0, :], right[:, :, 0], order)
    )


def test_chains_of_other_kinds(main_device):
    on = functools.partial(ik.asarray, device=main_device)
    a = (noise((5, 70), "f4") / 1000).astype("f2")
    assert_same(ik.matmul(on(a), on(a).T, order="fma"), chain(a.astype("f4"), a.T.astype("f4")).astype("f2"))
    assert_same(ik.matmul(on(a > 1), on(a.T > 1), order="fma"), (a > 1) @ (a.T > 1))
    assert_same(ik.matmul(on(a[:, :0]), on(a.T[:0]), order="fma"), np.zeros((5, 5), "f2"))
    step = ik.jit(lambda x: ik.matmul(x, x.T, order="fma") + x @ x.T)
    for scale in (1, 2, 3):
        x = noise((90, 300), "i1").astype("f8") * scale
        assert_same(step(on(x)), 2 * x @ x.T)


def test_tensor_cores_give_the_chain(cuda):
    """Against the CPU, since the definition is too slow for every cell. The second scale is subnormal."""
    for scale in (1, 1e-163):
        a = noise((2, 300, 300), "f8") * 2.0 ** (noise((2, 300, 300), "i1") % 16) * scale
        got, want = (ik.matmul(*ik.asarray(a, device=d), order="fma").get() for d in (cuda, "cpu"))
        assert got.tobytes() == want.tobytes() and want.any()


@pytest.mark.parametrize(
    ("error", "call"),
    [
        (ValueError, lambda a, b: a @ b),
        (ValueError, lambda a, b: ik.dot(a, b, order="fma")),
        (ValueError, lambda a, b: ik.vecdot(a, b)),
        (ValueError, lambda a, b: ik.matmul(a, b, order="fast")),
        (ValueError, lambda a, b: ik.einsum("ijk,ikl", a, b)),
        (ValueError, lambda a, b: ik.einsum("ijk,lmn", a, b, order=1)),
        (ValueError, lambda a, b: ik.tensordot(a, b, 1)),
        (ValueError, lambda a, b: ik.tensordot(a, b, ([0, 0], [1, 2]))),
        (IndexError, lambda a, b: ik.tensordot(a, b, ([3], [0]))),
    ],
)
def test_errors_name_both_shapes(error, call):
    with pytest.raises(error, match=r"\(2, 3, 4\).*\(5, 6, 7\)"):
        call(ik.ones((2, 3, 4)), ik.ones((5, 6, 7)))
