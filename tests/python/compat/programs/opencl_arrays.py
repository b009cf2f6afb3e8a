"""Arrays: values, dtypes, orders and the kinds of errors."""

import numpy as np
import pyopencl as cl
import pyopencl.array as A
from pyopencl import clmath as M
from pyopencl import clrandom as R
from pyopencl import cltypes as C
from record import record, record_table

q = cl.CommandQueue(cl.create_some_context())


def up(dtype, values=(1, 2, 3)):
    return A.to_device(q, np.array(values, dtype))


def assigned(array, index, value):
    array[index] = value
    return array


class Labelled(A.Array):
    def __init__(self, *args, **kwargs):
        super().__init__(*args, **kwargs)
        self.label = "mine"


f, D, c, i, b, u = map(up, ("f4", "f8", "c8", "i4", "i1", "u4"))
m, e, at = up("f4", np.arange(6).reshape(2, 3)), up("f4", []), up("i4", [2, 0, 1])
F = A.to_device(q, np.asfortranarray(m.get()))
record("round trip", F, np.arange(6).reshape(2, 3))

record_table(
    """f * 2.5 ; np.float64(2.5) * f ; i / 2 ; b + 300 ; f < D ; f & 1 ; F * 2 ; (F * 2).strides
    F.get().strides ; F.ravel("F") ; F.reshape(3, 2, order="F") ; m.T ; m[0, 1] ; m[1].offset
    m[1].data ; e.data ; str(m.flags) ; F.view("f8").shape ; m.view("u1").shape
    m[None, ..., 1:].strides ; m[::-1].offset ; m[:1].squeeze() ; repr(m) ; len(m[0, 0]) ; bool(f)
    hash(f) ; f[5] ; f[at] ; f.real is f ; +f is f ; i.copy().__iadd__(2.5) ; A.sum(b)
    i.copy().__itruediv__(2) ; f.copy().set(np.ones(3)) ; f.get(ary=np.ones(3)) ; f.get_async()
    A.min(e) ; A.arange(q, 5) ; A.zeros(q, -1, "f4") ; A.zeros(q, 2, "f4", order="X")
    A.zeros(q, 2.0, "f4") ; up("f2") ; A.empty(q.context, 2, "f4").queue
    A.Array(q, 2, "i4", data=m.data, offset=8) ; A.maximum(1, 2) ; M.round(f / 2)
    A.as_strided(m, (2, 2), (4, 8)) ; Labelled(q, 2, "f4")[:1].label ; f.map_to_host().tolist()
    up([("a", "u1"), ("b", "f8")], [(1, 2)]) ; C.make_float3(1, 2, 3) ; C.filled_int2(3)
    C.make_float2(y=1) ; R.rand(q, (2, 3), "i8", a=5, b=6)

    f + np.int64(2) ; i * 2.5 ; i + np.int64(2) ; u - 5 ; u + -1 ; i / i ; 2 / i ; i * f ; b * f
    f * 1j ; c * D ; 1 - c ; i ** 2.5 ; 2 ** f ; f ** D ; i & 1 ; 6 ^ i ; i | b ; ~b ; -u ; abs(c)
    abs(i) ; f == 2 ; 2 >= f ; f + A.sum(f) ; F + F ; F.copy().strides ; A.empty_like(F).strides
    M.sin(F) ; m.reverse() ; F.view("i4") ; f.imag ; (c * 1j).conj() ; (c * 1j).imag ; f.astype("i2")
    i.copy().__imul__(2.5) ; f.copy().__iadd__(D) ; u.copy().__iadd__(i) ; f.any()
    b.copy().__iand__(i) ; f.copy().fill(2) ; f.mul_add(2, D, 3) ; (f - 1).all() ; A.sum(e)
    A.sum(f, initial=2) ; A.sum(i, dtype="f8") ; A.sum(F, slice=slice(0, 2)) ; A.max(i, initial=7.5)
    A.max(up("f4", [1, np.nan, 3])) ; A.dot(i, f) ; A.dot(b, b) ; A.dot(m, m) ; A.vdot(c * 1j, c)
    A.subset_dot(at[:2], f, f) ; A.subset_min(at[:0], f) ; A.subset_max(at, f, slice=slice(1, None))
    A.cumsum(b, "f4", return_event=True) ; A.cumsum(i) ; A.zeros_like(F)
    A.arange(q, 0, 1, 0.3, dtype="f4") ; A.arange(q, 5, step=2, dtype="i4")
    A.if_positive(i - 2, f, -f) ; A.diff(f) ; A.if_positive(i - 2, 1, 0) ; A.maximum(f, np.float32(2))
    A.minimum(i, at) ; A.logical_and(f, 0) ; A.logical_or(at, at) ; A.logical_not(at)
    A.concatenate([f, f]) ; A.stack([f, f], axis=1) ; A.take(f, at)
    A.multi_put([f], at, dest_shape=(3,))
    A.multi_take_put([f], at[1:], at[1:], dest_shape=(2,), src_offsets=[1]) ; assigned(f.copy(), at, f)
    assigned(m.copy(), 1, f) ; assigned(f.copy(), slice(1, None), 7)
    assigned(f.copy(), slice(2), np.ones(2, "f4"))
    A.zeros(q, 2, C.float4).fill(C.make_float4(0, 0, 1, 0)) ; M.ilogb(f) ; M.logb(f) ; M.frexp(f)
    M.modf(f / 2) ; M.ldexp(f, f) ; M.fmod(f, D) ; M.atan2(f, D) ; M.atan2pi(f, f) ; M.acospi(f / 4)
    M.tanpi(f / 8) ; M.exp(c) ; M.sqrt(c * 1j) ; M.tanh(c) ; M.erf(f) ; M.tgamma(D) ; M.exp10(f)
    R.rand(q, 2, C.float4).dtype ; R.ThreefryGenerator(q.context).normal(q, 2, "i4")""",
    dict(globals(), M=M, R=R, C=C),
)
