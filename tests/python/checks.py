import numpy as np

import isokern as ik

NUMBERS = [np.dtype(code) for code in "? i1 i2 i4 i8 u1 u2 u4 u8 f4 f8 c8 c16".split()]


def assert_same(actual, expected, note=""):
    """The same dtype, shape and values, with NaN equal to NaN."""
    np.testing.assert_array_equal(actual.get(), np.asarray(expected), str(note), strict=True)


def assert_close(actual, expected, note="", ulps=8):
    expected = np.asarray(expected)
    if expected.dtype.kind not in "fc":
        return assert_same(actual, expected, note)
    limits = np.finfo(expected.dtype)
    np.testing.assert_allclose(
        actual.get(),
        expected,
        ulps * limits.eps,
        ulps * limits.smallest_normal,
        err_msg=str(note),
        strict=True,
    )


def spent(work):
    """Its result, computed, and by how much each counter rose."""
    before = ik.counters()
    result = ik.eval(work())
    return result, {name: count - before[name] for name, count in ik.counters().items()}


def tree(x, combine=np.add):
    """Along the first axis, in the order of every reduction. No items give 0."""
    while len(x) > 1:
        x = np.concatenate([combine(x[:-1:2], x[1::2]), x[len(x) // 2 * 2 :]])
    return x[0] if len(x) else x.sum(0)


def edge_values(dtype):
    dtype = np.dtype(dtype)
    if dtype.kind == "b":
        return np.array([False, True])
    if dtype.kind in "iu":
        low, high = np.iinfo(dtype).min, np.iinfo(dtype).max
        values = [0, 1, 2, 7, 8, 33, 64, high - 1, high, -1, -2, -7, low + 1, low]
        return np.array([value for value in values if value >= low], dtype)
    if dtype.kind == "c":
        return np.array([1, -2j, 0.5 + 0.25j, -3 + 2j, -0.75 - 1.5j, 3 + 2j], dtype)
    limits = np.finfo(dtype)
    values = [0, 0.3, 0.5, 1, 1.5, 2.5, 7, 100.25, 3e9, limits.smallest_normal, limits.max, np.inf]
    return np.array([*values, *(-float(value) for value in values), np.nan], dtype)
