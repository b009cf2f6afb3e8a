"""float16 against NumPy, for all 65,536 values."""

import pickle
import warnings
from fractions import Fraction

import numpy as np
import pytest
from checks import NUMBERS, assert_same

import isokern as ik

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")
ALL = np.arange(1 << 16, dtype="u2").view("f2")
OTHERS = np.random.default_rng(0).permutation(ALL)
EXACT = "negative positive abs sign square reciprocal sqrt floor ceil trunc rint isnan isinf isfinite signbit"
EXACT_BINARY = """add subtract multiply divide floor_divide remainder fmod copysign nextafter equal not_equal
    less greater_equal logical_and"""
ROUNDED = """exp exp2 expm1 log log2 log10 log1p cbrt sin cos tan sinh cosh tanh asin acos atan asinh acosh
    atanh degrees radians"""
ROUNDED_BINARY = "pow atan2 hypot logaddexp minimum maximum fmin fmax"


def assert_same_bits(actual, expected, note=""):
    assert_same(actual, expected, note)
    if expected.dtype.kind == "f":
        assert (np.signbit(actual.get()) == np.signbit(expected))[~np.isnan(expected)].all(), note


def near_ties(dtype):
    """Every half, every midpoint between two, and the numbers beside those."""
    finite = np.append(ALL[:0x7C00].astype(dtype), dtype(65536))
    points = np.concatenate([finite, (finite[1:] + finite[:-1]) / 2, dtype([1e-44, 1e38, np.inf, np.nan])])
    points = np.concatenate([points, np.nextafter(points, dtype(0)), np.nextafter(points, dtype(np.inf))])
    return np.concatenate([points, -points])


def test_casts(device):
    a = ik.asarray(ALL, device=device)
    kinds = ["f4", "f8", "c8", "?"]
    for kind, result in zip(kinds, ik.eval(*(a.astype(kind) for kind in kinds)), strict=True):
        assert_same_bits(result, ALL.astype(kind), kind)
    assert_same(a.astype("i2"), np.nan_to_num(ALL.astype("f8")).clip(-32768, 32767).astype("i2"))
    whole = np.concatenate([np.arange(-70000, 70000), [2**63 - 1, -(2**63), 2**24 + 1]])
    for host in (near_ties(np.float32), near_ties(np.float64), whole, whole.astype("u8")):
        assert_same_bits(ik.asarray(host, device=device).astype("f2"), host.astype("f2"), host.dtype)


def check_functions(device):
    a, b = ik.asarray(ALL, device=device), ik.asarray(OTHERS, device=device)
    cases = {name: (getattr(ik, name)(a), getattr(np, name)(ALL)) for name in EXACT.split()}
    cases |= {
        name: (getattr(ik, name)(a, b), getattr(np, name)(ALL, OTHERS)) for name in EXACT_BINARY.split()
    }
    cases["chain"] = (a * b + a) / 3 - 0.1, (ALL * OTHERS + ALL) / 3 - 0.1
    cases["where"] = ik.where(a < b, a, 2), np.where(ALL < OTHERS, ALL, 2)
    cases["ldexp"] = ik.ldexp(a, -7), np.ldexp(ALL, -7)
    cases["frexp"] = ik.frexp(a)[0], np.frexp(ALL)[0]
    cases["modf"] = ik.modf(a)[0], np.modf(ALL)[0]
    cases["fabs"] = ik.fabs(a), np.fabs(ALL)
    cases["nan_to_num"] = ik.nan_to_num(a), np.nan_to_num(ALL)
    cases["round"] = ik.round(a, 1), np.round(ALL, 1)
    ik.eval(*(actual for actual, _ in cases.values()))
    for name, (actual, expected) in cases.items():
        assert_same_bits(actual, expected, name)

    cases = {name: (a,) for name in ROUNDED.split()} | {name: (a, b) for name in ROUNDED_BINARY.split()}
    results = ik.eval(*(getattr(ik, name)(*operands) for name, operands in cases.items()))
    for (name, operands), actual in zip(cases.items(), results, strict=True):
        expected = getattr(np, name)(*(x.get().astype("f8") for x in operands)).astype("f2")
        np.testing.assert_allclose(actual.get(), expected, 2**-10, 2**-24, err_msg=name, strict=True)
        assert ((actual.get() != expected) & ~np.isnan(expected)).mean() < 0.001, name


def test_functions(device):
    check_functions(device)


def test_functions_without_a_compiler(python):
    text = f"import sys; sys.path[:0] = [{__file__.rpartition('/')[0]!r}]; import test_float16 as t; "
    python(
        "-W", "ignore", "-c", text + "t.check_functions('cpu'); t.test_casts('cpu')", ISOKERN_COMPILE="never"
    )


def test_promotion():
    host, a = np.ones(2, "f2"), ik.ones(2, ik.float16, "cpu")
    for name in ("add", "divide", "hypot", "less"):
        for other in [
            *(np.ones(2, dtype) for dtype in NUMBERS),
            True,
            3,
            2.5,
            1j,
            np.float16(2),
            np.int16(2),
        ]:
            if name != "hypot" or not np.iscomplexobj(other):
                assert getattr(ik, name)(a, other).dtype == getattr(np, name)(host, other).dtype, (
                    name,
                    other,
                )
    assert ik.sin(a.astype("i1")).dtype == np.float32
    assert ik.finfo(a).max == 65504
    assert_same(a * (1 + 2**-11 + 2**-40), host * (1 + 2**-10))


def test_sums_accumulate_in_float32(device):
    host = np.random.default_rng(1).normal(1, 1, (70, 300)).astype("f2")
    a = ik.asarray(host, device=device)
    wide = ik.eval(a.astype("f4"))
    for text in ("x.sum()", "x.mean(0)", "x.var(1)", "x.max(1)", "x[:, :3].prod(1)", "x.cumsum(1)", "x @ x.T",
                 "ik.linalg.norm(x)", "ik.reduce_segments(x[0], [0, 0, 7, 300])"):  # fmt: skip
        assert_same(
            eval(text, {"ik": ik, "x": a}), eval(text, {"ik": ik, "x": wide}).get().astype("f2"), text
        )
    assert_same(a.argmin(1), host.argmin(1))
    assert_same(ik.ones(5000, "f2", device).sum(), np.float16(5000))
    assert_same(a / a.sum(1, keepdims=True), host / a.sum(1, keepdims=True).get())


def test_sorts_and_indices(device):
    a = ik.asarray(OTHERS, device=device)
    for shape in (-1, (-1, 64)):
        assert_same(ik.argsort(a.reshape(shape)), np.argsort(OTHERS.reshape(shape), kind="stable"))
    assert_same(ik.sort(a, descending=True), -np.sort(-OTHERS))
    assert_same(ik.unique(a), np.unique(OTHERS))
    assert_same(ik.searchsorted(ik.sort(a), a), np.searchsorted(np.sort(OTHERS), OTHERS))
    assert_same(ik.roll(a[a > 1], 3), np.roll(OTHERS[OTHERS > 1], 3))
    host = OTHERS.copy()
    for x in (a, host):
        x[[5, 1, 5]] = x[[7, 8, 9]]
        x.reshape(-1, 4)[[9, 3]] = 0.3
    assert_same(a, host)


def test_scatters_round_once(device):
    rng = np.random.default_rng(2)
    index, values = (
        rng.integers(0, 50, 900),
        (rng.normal(size=900) * 2.0 ** rng.integers(-24, 9, 900)).astype("f2"),
    )
    a, terms = ik.ones(50, "f2", device), ik.asarray(values, device=device)
    ik.scatter_add(a, index, terms)
    exact = [1 + sum(map(Fraction, values[index == k].tolist())) for k in range(50)]
    assert_same(a, np.array(exact, "f8").astype("f2"))
    assert_same(ik.bincount(ik.asarray(index, device=device), terms), np.array(exact, "f8") - 1)
    host = a.get()
    ik.scatter_max(a, index, terms)
    np.maximum.at(host, index, values)
    with pytest.raises(TypeError, match="float32 values to float16"):
        ik.scatter_add(a, index, terms.astype("f4"))
    assert_same(a, host)


def test_making_saving_and_sharing(device, tmp_path):
    a = ik.asarray(ALL, device=device)
    ik.save(tmp_path / "a.npy", a)
    np.save(tmp_path / "big.npy", ALL.astype(">f2"))
    copies = [
        ik.load(tmp_path / "big.npy").get(),
        np.load(tmp_path / "a.npy"),
        pickle.loads(pickle.dumps(a)).get(),
    ]
    for copy in [*copies, np.from_dlpack(ik.from_dlpack(ALL.copy()))]:
        assert copy.dtype == "f2" and copy.tobytes() == ALL.tobytes()
    assert "0.1 " in str(ik.asarray([0.1, 0.25], "f2", device)) and float(a[1]) == 2**-24
    assert_same(ik.arange(0.1, 900, 0.3, "f2", device=device), np.arange(0.1, 900, 0.3, "f2"))
    assert_same(ik.linspace(0, 3, 99, dtype="f2", device=device), np.linspace(0, 3, 99, dtype="f2"))
    for low, high in ((0, 1), (-1, 0), (-3, -2)):
        wide = ik.random.Philox(1, device).uniform(9999, "f4", low, high).get()
        last = np.nextafter(np.float16(high), np.float16(low))
        assert_same(
            ik.random.Philox(1, device).uniform(9999, "f2", low, high), wide.astype("f2").clip(max=last)
        )
    assert_same(
        ik.random.Philox(1, device).normal(99, "f2"), ik.random.Philox(1, device).normal(99).astype("f2")
    )


def test_numpy_calls_stay_on_the_device():
    single, half = ik.ones(2, "f4", "cpu"), ik.ones(2, "f2", "cpu")
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        assert_same(np.float16(2) * half + np.sum(half, dtype="f2"), np.float16([4, 4]))
        assert_same(np.float16(2) * single, np.float32([2, 2]))
        assert_same(np.sum(single, dtype="f2"), np.float16(2))


def directed(x, mode):
    near = x.astype("f2")
    toward = {"rte": near, "rtz": 0, "rtp": np.inf, "rtn": -np.inf}[mode]
    is_past = {"rte": False, "rtz": abs(near) > abs(x), "rtp": near < x, "rtn": near > x}[mode]
    return np.where(is_past, np.nextafter(near, np.float16(toward)), near)


@pytest.mark.parametrize(("kind", "name"), [(np.float32, "float"), (np.float64, "double")])
def test_vstore_half_rounds_each_way(device, kind, name):
    host, modes = near_ties(kind), ["rte", "rtz", "rtp", "rtn"]
    text = "".join(f"vstore_half_{mode}(x[i], {k} * n + i, out);" for k, mode in enumerate(modes))
    out = ik.empty((4, host.size), "f2", device)
    ik.ElementwiseKernel(f"const {name} *x, half *out", text)(ik.asarray(host, device=device), out)
    assert_same_bits(out, np.stack([directed(host, mode) for mode in modes]))


def test_half_pointers_in_a_program(device):
    program = ik.Program("""
        float first(global const half *p) { return vload_half(0, p); }
        kernel void go(global const half *x, constant half *c, global half *y, global float *z) {
          const int i = get_global_id(0);
          ushort mine[4];
          vstore_half4(vload_half4(i, x) * vload_half(1, c), 0, (half *)mine);
          vstorea_half3_rtz(vloada_half3(0, (half *)mine), i, y);
          z[i] = first(x + 4 * i + 3) * sizeof(half);
        }""")
    y, z = ik.zeros(ALL.size, "f2", device), ik.zeros(ALL.size // 4, "f4", device)
    program.kernel("go")(
        ik.asarray(ALL, device=device), ik.asarray([0, 3], "f2", device), y, z, global_size=z.size
    )
    assert_same(y, np.where(np.arange(ALL.size) % 4 < 3, ALL * 3, 0))
    assert_same(z, ALL[3::4].astype("f4") * 2)


def test_kernels_do_no_arithmetic_on_halves(device):
    a = ik.ones(4, "f2", device)
    for arguments, text in [("half *x", "x[i] = x[i] + 1"), ("half *x", "half h = 1")]:
        with pytest.raises(ik.CompileError, match="half"):
            ik.ElementwiseKernel(arguments, text)(a)
    with pytest.raises(TypeError, match="float16"):
        ik.ElementwiseKernel("ushort *x", "x[i] += 1")(a)
    with pytest.raises(TypeError, match="float16"):
        ik.ReductionKernel("f2", "0", "a + b")(a)
    ik.ElementwiseKernel("const half *x, half *y", "y[i] = x[i]")(a.copy() + 1, a)
    assert_same(a, np.full(4, 2, "f2"))
    b = ik.ones(4, "f4", device)
    ik.ElementwiseKernel("float *x, float half", "x[i] = half * x[i]")(b, 0.5)
    assert_same(b, np.full(4, 0.5, "f4"))


def test_chosen_statistics_and_einsum_round_at_the_end():
    large, signs = ik.full(100, 1000, "f2"), ik.asarray([0.5, -0.5] * 35_000, "f2")
    results = ik.mean(large, where=large > 0), ik.nanmean(abs(signs)), ik.nanvar(signs)
    assert [(x.dtype, float(x)) for x in results] == [(np.float16, value) for value in (1000, 0.5, 0.25)]
    assert float(ik.einsum("i,i,i", large, large, ik.full(100, 2**-14, "f2"))) == np.float16(1e8 / 2**14)
