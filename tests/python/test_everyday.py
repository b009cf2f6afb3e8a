"""The functions that are composed of others: their results, orders, costs and refusals."""

import everyday
import numpy as np
import pytest
from checks import assert_same, spent

import isokern as ik

NOISE = np.random.default_rng(3).standard_normal(3000, np.float32)


@pytest.mark.parametrize("dtype", ["corners", "?", "u1", "i4", "f4", "c16"])
def test_like_numpy(python, dtype):
    """They make hundreds of small kernels, so the CPU interprets them."""
    assert "all agree" in python(everyday.__file__, "cpu", dtype, ISOKERN_COMPILE="never")


def test_like_numpy_on_cuda(cuda):
    everyday.main(cuda, "corners", "f4")


def by_the_tree(combine, items):
    if len(items) == 1:
        return items[0]
    half = 1 << (len(items) - 1).bit_length() - 1
    return combine(by_the_tree(combine, items[:half]), by_the_tree(combine, items[half:]))


@pytest.mark.parametrize(("taps", "launches"), [(5, 1), (45, 2)])
def test_convolutions_follow_the_tree_in_little_memory(device, taps, launches):
    x, v = (ik.asarray(part, device=device) for part in (NOISE, NOISE[:taps]))
    result, cost = spent(lambda: ik.convolve(x, v))
    windows = np.lib.stride_tricks.sliding_window_view(np.pad(NOISE, taps - 1), taps)
    assert_same(result, by_the_tree(np.add, (windows * NOISE[:taps][::-1]).T))
    assert cost["launches"] == launches and cost["allocated_bytes"] < 1.2 * launches * result.nbytes


def test_einsum_follows_the_tree_and_contracts_the_vector_first(device):
    host = NOISE[:2500].reshape(50, 50)
    a = ik.asarray(host, device=device)
    result, cost = spent(lambda: ik.einsum("ij,jk,k", a, a, a[0]))
    assert_same(result, by_the_tree(np.add, (host * by_the_tree(np.add, (host * host[0]).T)).T))
    assert cost["launches"] == 2 and cost["allocated_bytes"] < a.nbytes / 4


def test_a_function_without_a_fold_follows_the_tree():
    x = ik.asarray(NOISE[:7], device="cpu")
    hypot = ik.ufunc(ik.hypot)
    assert_same(hypot.reduce(x), by_the_tree(ik.hypot, list(x)).get())
    assert_same(hypot.accumulate(x)[3], hypot.reduce(x[:4]).get())


@pytest.mark.parametrize(
    "text",
    ["ik.pad(a, 2, 'reflect')", "ik.gradient(a, axis=1)", "ik.cross(a[:, :3], a[:, 1:4])",
     "ik.take(a[0], a.astype(int), mode='wrap')", "ik.ufunc('maximum').accumulate(a * 2, 1)"],
)  # fmt: skip
def test_one_launch_and_no_wait(device, text):
    host = NOISE.reshape(50, 60)
    a = ik.asarray(host, device=device)
    result, cost = spent(lambda: eval(text, {"ik": ik, "a": a}))
    assert (cost["launches"], cost["downloaded_bytes"]) == (1, 0)
    theirs = text.replace("ufunc('maximum')", "maximum")
    assert_same(result, eval(theirs, {"ik": np, "a": host}))


def test_replays_compute_and_check_anew():
    step = ik.jit(lambda x: (ik.nanargmax(x), ik.convolve(x, x[:2]), ik.interp(x, [0, 9], [0, 1])))
    for host in np.array([[1, np.nan, 3], [5, 4, np.nan], [0, 7, 2]]):
        found = step(ik.asarray(host, device=ik.default_device()))
        everyday.compare(found, (np.nanargmax(host), np.convolve(host, host[:2]), host / 9), "")
    with pytest.raises(ValueError, match="nothing but NaN"):
        step(ik.full(3, np.nan))


@pytest.mark.parametrize("norm", [None, "ortho", "forward"])
def test_hermitian_transforms(norm):
    host = NOISE[:24].astype("f8").reshape(4, 6)
    x = ik.asarray(host, device="cpu")
    everyday.compare(ik.fft.ihfft(x, 5, 0, norm), np.fft.ihfft(host, 5, 0, norm), "")
    everyday.compare(ik.fft.hfft(x * (1 + 2j), norm=norm), np.fft.hfft(host * (1 + 2j), norm=norm), "")


REFUSED = """
einsum("ij,ij", a, a.T) | 'i' stands for 3 items and for 4
einsum("ii", a) | stands for
einsum("i,i", v) | for 2 operands, and there are 1
einsum("i", a) | 'i' is for an operand of shape
einsum("ij->ii", a) | repeats a letter
einsum("ij->k", a) | no operand has
einsum("...j->j", a) | output needs
einsum("i.j", a) | letters and one
einsum() | operands
pad(a, -1) | widths -1 and -1
pad(a, 1.5) | must hold integers
pad(a, [1, 2, 3]) | pad_width must be
pad(a, 1, "mirror") | mode must be one of
pad(a, 1, "edge", stat_length=1) | takes no stat_length
pad(none, 1, "edge") | axis 0 is empty
convolve(a, v) | takes vectors
correlate(v, v[:0]) | not empty
interp(t, t, k) | of one length
interp(t, t, t, period=0) | period
gradient(a, 1, 2, 3) | 3 spacings for 2 axes
gradient(v[:2], edge_order=2) | needs 3
gradient(v, k) | coordinates have shape
select([k], [k]) | must hold bools
select([mask], []) | a choice for each
nanargmin(g, 1) | nothing but NaN
nanmax(none, 0) | no items
average(a, weights=k) | needs an axis
average(a, 0, k) | differ along axes
cov(b) | vector or a matrix
cov(a, fweights=k - 1) | whole and not negative
cross(a, a) | 3 items
inner(a, v) | last axis
diag(b) | vector or a matrix
linalg.matrix_power(a[:, :3], -1) | needs an inverse
linalg.matrix_norm(a, ord=2) | singular values
split(v, 2) | equal parts
array_split(v, 0) | 0 parts
rot90(a, 1, (0, -2)) | repeated
sliding_window_view(v, 8) | does not fit
put_along_axis(a, k[:3, None] + 1, 0, 1) | out of bounds for axis 1 with size 4
put_along_axis(a, k, 0, 1) | differ in dimension
take(none, k, 0, mode="wrap") | out of bounds
unravel_index(k, (1, 3)) | out of bounds
ravel_multi_index((k, k), (4, 3)) | out of bounds
insert(v, 8, 0) | from -7 to 7
delete(v, 7) | out of bounds
digitize(t, v) | only rise or only fall
lexsort((v, k)) | keys have shapes
ufunc(ik.subtract).reduce(v) | no subtract.reduce
ufunc(ik.bitwise_or).accumulate(t) | not defined for float64
ufunc(ik.sum) | not one of
"""


@pytest.mark.parametrize("line", REFUSED.strip().splitlines())
def test_bad_arguments(line):
    text, words = line.split(" | ")
    arrays = everyday.arrays_on("cpu", "i8")
    with pytest.raises((ValueError, TypeError, IndexError), match=words):
        eval("ik." + text, {"ik": ik, **arrays})
    assert_same(arrays["a"], everyday.HOSTS["a"])


def test_even_coordinates_take_the_even_gradient():
    f, x = np.array([1, np.nan, 9, 3.3, 0.7]), np.arange(5) * 0.5
    np.testing.assert_array_equal(ik.gradient(ik.asarray(f), ik.asarray(x)).get(), np.gradient(f, x))
