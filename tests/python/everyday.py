"""The functions that are composed of others. Each text runs on NumPy's arrays, and strictly on ours.

python everyday.py DEVICE DTYPE...
"""

import sys
import warnings

import numpy as np
from checks import assert_same

import isokern as ik

NAN, INF = np.nan, np.inf
RANDOM = np.random.default_rng(14)
HOSTS = {
    "a": RANDOM.integers(0, 9, (3, 4)),
    "b": RANDOM.integers(0, 9, (2, 3, 4)),
    "v": np.array([3, 1, 4, 1, 5, 9, 2]),
    "w": RANDOM.integers(0, 5, 40),
    "s": np.array(2),
    "none": np.zeros((0, 3), int),
}
FIXED = {
    "k": np.int32([3, 0, 2, 0]),
    "mask": np.array([True, False, True, True]),
    "g": np.array([[1, NAN, -INF, 4], [NAN, NAN, NAN, NAN], [-0.5, 7, NAN, 2]]),
    "t": np.array([-1, 0, 0.25, 1.5, 2, 4.5, 7]),
}

# These run for every dtype that NumPy takes.
FOR_ANY_DTYPE = """
np.nansum(a, 1), np.nanprod(v), np.nanmean(b, (0, 2), keepdims=True), np.nanvar(a, 0, ddof=1), np.nanstd(s)
np.nanmin(a, 0), np.nanmax(b), np.nanargmin(a, 1), np.nanargmax(v), np.nancumsum(a), np.nancumprod(a, 1)
np.sum(a, 1, where=mask, initial=1), np.max(none, 0, initial=1), np.mean(a, where=mask), np.any(a, where=mask)
np.ptp(a, 0)
np.average(a), np.average(a, 1, k, True), np.average(b, (2, 1), a.T + 1, keepdims=True)
np.cov(a), np.cov(v), np.cov(a, a[0], bias=True), np.cov(a.T, rowvar=False, fweights=k + 1, aweights=t[2:6])
np.corrcoef(a), np.corrcoef(v, t)
np.maximum.accumulate(b, 1), np.minimum.accumulate(w), np.logical_xor.accumulate(a), np.fmax.accumulate(none)
np.logical_or.accumulate(v), np.logical_xor.reduce(b, (0, 1)), np.fmin.reduce(a), np.add.outer(v, a)
np.bitwise_and.accumulate(v), np.bitwise_or.reduce(b, (0, 2)), np.bitwise_xor.reduce(w)
np.bitwise_and.reduce(none)
np.pad(a, 2), np.pad(a, ((1, 0), (0, 2)), constant_values=((1, 0), (0, 1))), np.pad(none, 1), np.pad(s, 1)
[np.pad(a.T, (2, 1), mode) for mode in ("edge", "wrap", "reflect", "symmetric", "minimum", "maximum")]
[np.pad(a, (9, 14), mode) for mode in ("wrap", "reflect", "symmetric")], np.pad(a[:1], 2, "reflect")
[np.convolve(x, y, mode) for mode in ("full", "same", "valid") for x, y in [(v, a[0]), (a[0], v)]]
[np.convolve(w, w[:18], mode) for mode in ("full", "same", "valid")]
[np.correlate(x, y, mode) for mode in ("full", "same", "valid") for x, y in [(v, a[0]), (a[0], v)]]
np.convolve(s, v), np.polyval(v[:3], a), np.polyval(v[:0], a), np.select([mask, a == 0], [a, v[:4]], s)
np.gradient(a), np.gradient(v, t), np.gradient(v, t, edge_order=2), np.gradient(b, 0.5, axis=2, edge_order=2)
np.trapezoid(a), np.trapezoid(v, t), np.trapezoid(b, dx=0.5, axis=1), np.trapezoid(none, axis=0)
np.interp(t * 2 - 1.5, t, v), np.interp(t, t[1:5], v[:4], 1, 0), np.interp(t, t[:4], v[:4], period=3.5)
np.einsum("ij,kj", a, a), np.einsum("...j,j", b, v[:4]), np.einsum("ii", a[:, :3]), np.einsum("ijk->kj", b)
np.einsum("i,j,ij", v[:3], v[:4], a), np.einsum("hij,kj,ki->h", b, a, a[:, :3]), np.einsum(",i", s, v)
np.einsum("hii->ih", b[..., 1:]), np.einsum("a...B,...", b, a[:1, :3]), np.einsum("ij,ik", none, none)
np.einsum(a, [0, 1], a[:1], [0, 1], [1]), np.einsum(b, [..., 27, 0]), np.einsum("ij,k", a, v)
np.einsum("", s)
np.inner(b, a), np.inner(s, v), np.kron(a, b), np.kron(v, s), np.kron(none, a), np.trace(b, 1, 1, 2)
np.cross(a[:, :3], v[:3]), np.cross(b, a, axisa=1, axisb=0, axisc=0), np.linalg.cross(a, a[::-1], axis=0)
np.diag(v), np.diag(v, -2), np.diag(v[:0], 1), np.diag(a, 1), np.diagflat(a, 1)
np.linalg.diagonal(b, offset=1)
np.linalg.trace(b), [np.linalg.matrix_power(b[..., 1:], n) for n in (0, 1, 2, 5)], np.linalg.matrix_norm(b)
[np.linalg.matrix_norm(b, ord=n) for n in (1, -1, INF, -INF)], np.linalg.norm(b, 1, (2, 0), True)
np.split(a, 2, 1), np.split(v, [2, 1, -1, 9]), np.array_split(v, 3), np.array_split(none, 2), np.split(w, k)
np.hsplit(a, [1]), np.hsplit(w, 2), np.vsplit(a, 3), np.dsplit(b, 2), np.dstack([a, a]), np.dstack([v, v])
np.column_stack([v[:3], a]), np.fliplr(b), np.flipud(v), [np.rot90(b, n, (2, 0)) for n in range(-1, 4)]
np.atleast_1d(s), np.atleast_2d(s, v), np.atleast_3d(s, v, a, b), np.append(a, s), np.append(a, a[:1], 0)
np.lib.stride_tricks.sliding_window_view(a.T, (2, 2))
np.lib.stride_tricks.sliding_window_view(w, (3, 2), (0, 0))
np.put_along_axis(a[::-1], k[:3, None] - 1, v[:3, None], 1), np.put_along_axis(b, k, 1, None)
np.take(b.T, k.reshape(2, 2) * 3 - 4, 1, mode="wrap"), np.take(v[::-1], k * 9 - 4, mode="clip")
np.diff(a, 2, prepend=s, append=a), np.diff(v, 9), np.diff(a, 0), np.insert(a, 1, v[:3], 1)
np.insert(v, k, s)
np.insert(a, [-1], a[:2], 0), np.delete(a, -1, 1), np.delete(v, k), np.delete(w, slice(3, None, 2))
np.compress(mask[:3], a, 1), np.extract(a == 0, a.T), np.isreal(v), np.iscomplex(v)
np.lexsort((w, w[::-1], w != 2)), np.lexsort(b, 0), np.isin(a, v), np.isin(a, w, invert=True)
np.isin(s, none)
np.union1d(a, v), np.intersect1d(a, w), np.setdiff1d(v, w), np.setxor1d(a, w)
"""
FOR_SOME_DTYPES = """
np.nansum(g, 1), np.nanprod(g, 0), np.nanmean(g, 1), np.nanmin(g, 1), np.nanmax(g, 1), np.nancumsum(g, 0)
np.nanvar(g, 0, ddof=1), np.nanstd(g, 1), np.nanargmax(g, 0), np.nanargmin(g[::2], 1, keepdims=True)
np.nanmax(g, 1, initial=3, where=mask), np.nansum(g, 0, "f4", initial=2), np.nanmean(g, 0, where=mask)
np.nanmin(g + 1j, 1), np.nanvar(t * 1j + 1), np.nanmean(g.astype("f4"), 0, out=t[:4])
np.fmax.accumulate(g, 1)
np.logaddexp.reduce(t), np.logaddexp.accumulate(t), np.hypot.reduce(a, None), np.divmod.outer(k, v)
np.bitwise_and.reduce(k, initial=6, where=mask), np.maximum.accumulate(g)
np.logical_and.reduce(a, dtype=bool)
[np.pad(x, (3, 2), mode, stat_length=(2, 3)) for mode in ("mean", "median", "maximum") for x in (a, t)]
np.pad(a, (3, 4), "linear_ramp", end_values=(5, -4)), np.pad(t, 4, "linear_ramp"), np.pad(g, 1, "median")
[np.pad(t, n, mode, reflect_type="odd") for mode in ("reflect", "symmetric") for n in (3, (20, 31))]
np.pad(a, 1, constant_values=s), np.pad(a, 1, "empty").shape, np.pad(a, {-1: (1, 2)})
np.convolve(t, g[0, 2:]), np.convolve(w, np.append(w[:20], INF)), np.correlate(t * 1j, v[:3] + 2j, "same")
np.interp(g, t, v), np.interp(t, [1], [5]), np.interp(t, [0, 2, 7], [INF, INF, 1]), np.interp(s, t, t * 1j)
np.sinc(t), np.sinc(k), np.sinc(t + 1j), np.sinc(t.astype("f4")), np.isposinf(g), np.isneginf(g)
np.heaviside(g - 1, 0.5), np.heaviside(k, t[:4]), np.heaviside(0, t.astype("f4"))
np.select([t > 1, t > 0], [t.astype("f4"), 2], NAN), np.select([mask], [[1, 2, 3, 4]])
np.polyval([2, 0, 1], g)
np.unwrap(t * 3), np.unwrap(w * 2, period=5), np.unwrap(a * 3, period=6, axis=0), np.unwrap(t * 3, 7)
np.ediff1d(a, [1, 2], s), np.gradient(a, 2, t[:4]), np.trapezoid(a, a.cumsum(0), axis=0)
np.einsum("ij,j", a, t[:4], out=t[4:]), np.einsum("i,i", k, k, dtype="f8", optimize=True), a.trace()
np.unravel_index(a, (2, 5)), np.unravel_index(s, (2, 3, 2), "F"), np.unravel_index(k, 4)
np.ravel_multi_index((k, a), (4, 9)), np.ravel_multi_index(a, (2, 3, 4), ("clip", "wrap", "clip"), "F")
np.digitize(g, t), np.digitize(t, t, True), np.digitize(t, t[::-1]), np.digitize(t, t[::-2], True)
np.digitize(t, t[:0]), np.isin(g, np.append(w, g)), np.isin(w.astype("u8") + 2**63, w - 1), np.lexsort(g)
np.intersect1d(v, w, return_indices=True), np.setdiff1d(t[::-1], k, True), np.setxor1d(g, t)
np.logspace(s, 3, 4), np.logspace(t[:2], 3, 3, False, 2, "f4", 1), np.geomspace(-s, -32, 5)
np.geomspace(1j, v, 3)
np.diff(s, 0), np.repeat(s, 2, 0)
np.identity(2, like=a), np.tri(3, 4, -1, int, like=a), np.fft.fftshift(np.diag(k))
"""


def arrays_on(device, dtype):
    hosts = {name: x.astype(dtype) for name, x in HOSTS.items()} | {
        name: x.copy() for name, x in FIXED.items()
    }
    if np.dtype(dtype).kind == "c":
        hosts["a"] *= 1 + 2j
    return {name: ik.asarray(x, device=device) if device else x for name, x in hosts.items()}


def run(text, device=None, dtype="i8"):
    """The results, and then the arrays, which the text may have written to."""
    arrays = arrays_on(device, dtype)
    with ik.strict(), np.errstate(all="ignore"), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return eval(text, {"np": np, "ik": ik, "NAN": NAN, "INF": INF, **arrays}), list(arrays.values())


def compare(ours, theirs, note):
    if isinstance(theirs, tuple | list):
        assert type(ours) is type(theirs), note
        for at, pair in enumerate(zip(ours, theirs, strict=True)):
            compare(*pair, f"{note}, {at}")
    elif not isinstance(theirs, np.ndarray | np.generic):
        assert ours == theirs, note
    elif theirs.dtype.kind in "fc":
        bound = 32 * np.finfo(theirs.dtype).eps
        np.testing.assert_allclose(ours.get(), np.asarray(theirs), bound, bound, err_msg=note, strict=True)
    else:
        assert_same(ours, theirs, note)


def main(device, *dtypes):
    for dtype in dtypes:
        corners = dtype == "corners"
        texts = (FOR_SOME_DTYPES if corners else FOR_ANY_DTYPE).strip().splitlines()
        dtype, compared = "i8" if corners else dtype, 0
        for text in texts:
            try:
                theirs = run(text, None, dtype)
            except TypeError:
                assert not corners, text
                continue
            compare(run(text, device, dtype), theirs, f"{dtype}: {text}")
            compared += 1
        assert compared > 0.8 * len(texts)
    print("all agree")


if __name__ == "__main__":
    main(*sys.argv[1:])
