"""Dtypes, and making, indexing, viewing and rearranging arrays."""

import copy
import math
import operator

import numpy as np
from common import NUMBERS, both_ways, expect, gives, raises, reals, settle

import isokern as ik

A, B, CUBE = reals(1, 3, 4), reals(2, 3, 4), reals(3, 2, 3, 4)
PICKS = np.array([2, 0, -1, 2])


def dtypes(device):
    for name in NUMBERS:
        assert np.dtype(getattr(ik, name)) == ik.dtype(name) == np.dtype(name)
        expect(ik.asarray(np.arange(3).astype(name)), np.arange(3).astype(name))
    assert ik.bool_ is ik.bool and ik.newaxis is None
    assert (ik.e, ik.pi, ik.inf) == (math.e, math.pi, math.inf) and math.isnan(ik.nan)
    small = ik.asarray([1, 2], ik.int8)
    assert ik.result_type(small, ik.uint8) == np.int16 and ik.result_type(small, 3) == np.int8
    assert both_ways(ik.can_cast, from_=small, to=ik.uint8, casting="unsafe") == (True, True)
    assert not ik.can_cast(small, ik.uint8) and ik.isdtype(ik.int8, "signed integer")
    assert ik.iinfo(small).max == 127 and ik.finfo(ik.float32).eps == 2.0**-23
    assert (small + 1).dtype == np.int8 and (small / 2).dtype == np.float64
    assert (ik.asarray(A, ik.float32) * 2.5).dtype == np.float32 and small.sum().dtype == np.int64

    float4 = ik.dtype(given="float4")
    assert both_ways(ik.vector_dtype, element=ik.float32, lanes=4) == (float4, float4)
    assert ik.vector_dtype(ik.int16, 3).itemsize == 8
    lanes = A.astype(np.float32)
    vectors = ik.asarray(lanes).view(float4)
    expect((vectors + vectors).view(ik.float32), lanes + lanes)
    expect((vectors["y"], vectors["s3"]), (lanes[:, 1:2], lanes[:, 3:]))
    fields = [("tag", "u1"), ("weight", "f8"), ("pair", "i2", (2,))]
    for made in both_ways(ik.struct_dtype, name="tagged", fields=fields):
        assert made == np.dtype(fields, align=True) == ik.dtype("tagged")
    items = ik.zeros(2, made)
    items[1] = (7, 2.5, (3, 4))
    expect(items["weight"], [0, 2.5])
    assert items[1].item()["pair"].tolist() == [3, 4]


def creation(device):
    a = ik.asarray(A)
    for make in (ik.asarray, ik.array):
        gives(A.astype("f4"), make, obj=A.tolist(), dtype="f4", device=device, only={"copy": True})
    assert ik.asarray(a) is a and ik.asarray(a, copy=False) is a and not ik.may_share_memory(ik.array(a), a)
    assert ik.asarray(A, device="cpu").device.kind == "cpu"
    gives(A.T, ik.ascontiguousarray, a=a.T, dtype=ik.float64)
    assert ik.ascontiguousarray(a.T).is_contiguous
    for made in both_ways(ik.empty, shape=(2, 3), dtype=ik.int16, device=device):
        assert (made.shape, made.dtype, made.device) == ((2, 3), np.int16, device)
    gives(np.zeros(3, "i4"), ik.zeros, shape=3, dtype=ik.int32, device=device)
    gives(np.ones(3, "i4"), ik.ones, shape=3, dtype=ik.int32, device=device)
    gives(np.full(3, 7, "i4"), ik.full, shape=3, fill_value=7, dtype=ik.int32, device=device)
    expect((ik.zeros(()), ik.ones(2), ik.full(2, 7), ik.zeros_like(a)), (0.0, [1.0, 1.0], [7, 7], 0 * A))
    like = {"shape": 3, "device": device}
    for made in both_ways(ik.empty_like, a=a, dtype=ik.int32, only=like):
        assert (made.shape, made.dtype) == ((3,), np.int32)
    gives(np.zeros(3, "i4"), ik.zeros_like, a=a, dtype=ik.int32, only=like)
    gives(np.ones(3, "i4"), ik.ones_like, a=a, dtype=ik.int32, only=like)
    gives(np.full(3, 7, "i4"), ik.full_like, a=a, fill_value=7, dtype=ik.int32, only=like)
    gives(np.float32([1, 1.5, 2, 2.5]), ik.arange, start=1, stop=3, step=0.5, dtype="f4", device=device)
    expect((ik.arange(4), ik.linspace(0, 3, 4)), (np.int64([0, 1, 2, 3]), [0.0, 1.0, 2.0, 3.0]))
    spaced = {"start": 1, "stop": 3, "num": 4, "endpoint": False}
    gives(np.float32([1, 1.5, 2, 2.5]), ik.linspace, **spaced, only={"dtype": "f4", "device": device})
    expect(ik.linspace(0, 3 + 6j, 4), [0, 1 + 2j, 2 + 4j, 3 + 6j])
    gives(np.eye(3, 4, 1, "i4"), ik.eye, n_rows=3, n_cols=4, k=1, dtype=ik.int32, device=device)
    expect(ik.meshgrid(a[0], a[1, :3]), tuple(np.meshgrid(A[0], A[1, :3])))
    expect(ik.meshgrid(a[0], a[1], indexing="ij", sparse=True), (A[0][:, None], A[1][None]))
    gives(np.tril(A, 1), ik.tril, a=a, k=1)
    gives(np.triu(A, -1), ik.triu, a=a, k=-1)


def attributes(device):
    a = ik.asarray(A)
    assert (a.shape, a.strides, a.ndim, a.size, a.itemsize, a.nbytes) == ((3, 4), (32, 8), 2, 12, 8, 96)
    assert a.dtype == np.float64 and a.device == device and len(a) == 3
    assert a.is_contiguous and not a.T.is_contiguous and not a.is_read_only and not a.is_lazy
    assert (ik.shape(a=a), ik.ndim(a=a), ik.size(a)) == ((3, 4), 2, 12)
    assert both_ways(ik.size, a=a, axis=1) == (4, 4) and ik.broadcast_shapes((3, 1), (4,)) == (3, 4)
    host = np.empty((3, 4))
    assert a.get(out=host) is host and host.tolist() == a.tolist() == np.asarray(a).tolist() == A.tolist()
    one, whole = ik.asarray(2.75), ik.asarray(2)
    assert (one.item(), float(one), int(one), complex(one), bool(one)) == (2.75, 2.75, 2, 2.75 + 0j, True)
    assert (round(one), round(one, 1), f"{one:.3f}", operator.index(whole)) == (3, 2.8, "2.750", 2)
    assert str(ik.asarray([1, 2])) == "[1 2]" and "[1, 2]" in repr(ik.asarray([1, 2]))
    assert A[1, 1] in a and 5.0 not in a
    expect(tuple(a), tuple(A))
    for copied in (a.copy(), ik.copy(a=a), copy.copy(a), copy.deepcopy(a), a.flatten().reshape(3, 4)):
        assert not ik.may_share_memory(a=copied, b=a)
        expect(copied, A)
    gives(A.astype("f4"), a.astype, dtype=ik.float32, only={"copy": False})
    expect(ik.astype(a, ik.float32, copy=True, device=device), A.astype("f4"))
    expect(ik.asarray([1e30, -1e30, math.nan, -2.7]).astype(ik.int8), np.int8([127, -128, 0, -2]))
    gives(A, a.to_device, device="cpu")
    assert a.to_device("cpu").device == ik.device("cpu")


def indexing(device):
    cube, host = ik.asarray(CUBE), CUBE.copy()
    for index in [1, (1, -1, 2), np.s_[:, ::-1, 1:3], np.s_[..., None, 0], np.s_[:, [2, 0]], CUBE > 0]:
        expect(cube[index], CUBE[index])
    expect((cube[cube > 0], cube[..., ik.asarray(PICKS)]), (CUBE[CUBE > 0], CUBE[..., PICKS]))
    settle()
    for target in (cube, host):
        target[0] = B
        target[1, :, ::2] = 5
        target[target < -0.5] = 0
        target[:, [2, 0]] = 3
        target[1, 1].fill(9)
    expect(cube.copy(), host)
    cube.fill(value=1.5)
    expect(cube, np.full(CUBE.shape, 1.5))
    line = ik.asarray(A).ravel()
    line[1:] = line[:-1]
    expect(line, A.ravel()[[0, *range(11)]])


def views(device):
    a, cube = ik.asarray(A), ik.asarray(CUBE)
    gives(A.reshape(2, 6), ik.reshape, a, shape=(2, -1), only={"copy": False})
    expect(
        (a.reshape(2, 6), a.reshape((2, 6)), a.ravel(), ik.ravel(a=a)),
        (A.reshape(2, 6),) * 2 + (A.ravel(),) * 2,
    )
    turned = CUBE.transpose(1, 2, 0)
    for function in (ik.transpose, ik.permute_dims):
        gives(turned, function, a=cube, axes=(1, 2, 0))
    expect(
        (cube.transpose(1, 2, 0), cube.transpose((1, 2, 0)), a.transpose(), a.T), (turned, turned, A.T, A.T)
    )
    gives(turned, ik.moveaxis, a=cube, source=0, destination=-1)
    swapped = CUBE.swapaxes(1, 2)
    expect((cube.mT, ik.matrix_transpose(cube), ik.linalg.matrix_transpose(cube)), (swapped,) * 3)
    gives(swapped, ik.swapaxes, a=cube, axis1=1, axis2=2)
    gives(swapped, cube.swapaxes, axis1=1, axis2=2)
    gives(A[:, None], ik.expand_dims, a=a, axis=1)
    expect(ik.expand_dims(a), A[None])
    gives(A[None], ik.squeeze, a=a[None, None], axis=0)
    gives(A[None], a[None, None].squeeze, axis=0)
    gives(A[:, ::-1], ik.flip, a=a, axis=1)
    gives(CUBE.diagonal(1, 1, 2), ik.diagonal, a=cube, offset=1, axis1=1, axis2=2)
    gives(CUBE.diagonal(1, 1, 2), cube.diagonal, offset=1, axis1=1, axis2=2)
    expect(ik.unstack(a, axis=1), tuple(A.T))
    gives(A[[0, 0]], ik.broadcast_to, a=a[0], shape=(2, 4))
    assert ik.broadcast_to(a[0], (2, 4)).is_read_only
    expect(ik.broadcast_arrays(a[0], a), (A[[0, 0, 0]], A))
    gives(A[:, 1], ik.as_strided, a=a, shape=(3,), strides=(32,), offset=8)
    gives(A.view(np.uint32), a.view, dtype=ik.uint32)
    z = ik.asarray(A + 1j * B)
    expect((z.real.copy(), z.imag.copy(), ik.real(z), ik.imag(z)), (A, B, z.get().real, z.get().imag))
    z = z.copy()
    z.real, z.imag = B, 2
    expect(z, B + 2j)
    a = a.copy()
    a.T[0] = 7
    expect(a[:, 0], [7.0, 7.0, 7.0])


def rearranging(device):
    a, b = ik.asarray(A), ik.asarray(B)
    for join in (ik.concatenate, ik.concat):
        gives(np.concatenate([A, B], 1), join, arrays=[a, b], axis=1)
    expect(ik.concatenate((a, B), None), np.concatenate([A, B], None))
    gives(np.stack([A, B], 1), ik.stack, arrays=[a, b], axis=1)
    gives(np.hstack([A, B]), ik.hstack, arrays=[a, b])
    gives(np.vstack([A, B[0]]), ik.vstack, arrays=[a, b[0]])
    gives(np.roll(A, (1, -1), (0, 1)), ik.roll, a=a, shift=(1, -1), axis=(0, 1))
    gives(np.tile(A, (2, 1, 2)), ik.tile, a=a, reps=(2, 1, 2))
    gives(A.repeat(2, 1), ik.repeat, a=a, repeats=2, axis=1)
    gives(A.repeat([1, 0, 2, 1], 1), a.repeat, repeats=[1, 0, 2, 1], axis=1)
    gives(A.take(PICKS, 1), ik.take, a=a, indices=PICKS, axis=1, only={"mode": "raise"})
    gives(A.take([1, 3], 1), a.take, indices=[5, -1], axis=1, only={"mode": "wrap"})
    order = A.argsort(1)
    gives(np.sort(A, 1), ik.take_along_axis, a=a, indices=order, axis=1)
    gives(np.diff(A, 2, 1, 0.0, 1.0), ik.diff, a=a, n=2, axis=1, prepend=0.0, append=1.0)
    first, second, third = (ik.asarray([0.0, 0.0, 0.0]) for _ in range(3))
    both_ways(ik.put, a=first, indices=[0, 9], values=[1.0, 2.0], mode="clip")
    both_ways(second.put, indices=[1], values=[3.0], mode="raise")
    both_ways(ik.copyto, dst=third, src=A[0, :3], casting="safe", where=[True, False, True])
    expect((first, second, third), ([1.0, 0.0, 2.0], [0.0, 3.0, 0.0], [A[0, 0], 0.0, A[0, 2]]))


def evaluation(device):
    a, b = ik.asarray(A), ik.asarray(B)
    total, product = a + b, a * b
    assert isinstance(ik.explain(total, product), str) and isinstance(total.is_lazy, bool)
    a.fill(0)
    assert ik.eval(total) is total and ik.eval([total, product])[1] is product
    expect(ik.eval(total, product), (A + B, A * B))
    ik.assign((a, b), (b, a + 1))
    expect((a, b), (B, np.ones((3, 4))))


def errors(device):
    a = ik.asarray(A)
    for kind, call in [
        (ValueError, lambda: a + a.T),
        (ValueError, lambda: a.reshape(5)),
        (ValueError, lambda: bool(a)),
        (ValueError, lambda: ik.broadcast_to(a[0], (2, 4)).fill(0)),
        (np.exceptions.AxisError, lambda: a.sum(2)),
        (IndexError, lambda: a[3]),
        (IndexError, lambda: a[:, [0, 4]]),
        (TypeError, lambda: a & a),
        (TypeError, lambda: operator.iadd(ik.asarray([1]), 0.5)),
        (OverflowError, lambda: ik.asarray([1], ik.int8) + 300),
        (OSError, lambda: ik.load("/no/such/file.npy")),
        (ik.DeviceError, lambda: ik.device("abacus")),
    ]:
        with raises(kind):
            call()
    assert issubclass(ik.DeviceError, RuntimeError) and issubclass(ik.CompileError, RuntimeError)
    expect(a, A)
