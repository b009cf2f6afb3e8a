import ctypes.util
import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import fourier
import numpy as np
import pytest

import isokern as ik

CALLS = [
    ("fft", {}), ("fft", {"n": 11, "axis": 0, "norm": "ortho"}), ("ifft", {"n": 4, "axis": 1}),
    ("rfft", {"norm": "forward"}), ("rfft", {"n": 1}), ("rfft", {"n": 34, "axis": 0}), ("irfft", {}),
    ("irfft", {"n": 7, "axis": 1}), ("fft2", {}), ("ifft2", {"s": (3, 9), "axes": (2, 0)}), ("rfft2", {}),
    ("irfft2", {"norm": "ortho"}), ("fftn", {}), ("ifftn", {"axes": (1,)}), ("rfftn", {"axes": (2, 0, 1)}),
    ("irfftn", {"s": (5, 6, 9), "axes": (0, 1, 2)}), ("fftshift", {}), ("ifftshift", {"axes": 0}),
    ("hfft", {"n": 9, "norm": "ortho"}), ("ihfft", {"axis": 1}),
]  # fmt: skip


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("math", ["same_bits", "native"])
def test_transforms_are_numpys(main_device, dtype, math):
    if math == "native" and main_device.kind == "cpu" and not ctypes.util.find_library("fftw3"):
        assert not os.environ.get("CI"), "CI must have FFTW"
        pytest.skip("needs FFTW")
    real, imag = np.random.default_rng(1).standard_normal((2, 5, 6, 8), dtype)
    for name, options in CALLS:
        host = real if name.startswith(("r", "ih")) else real + 1j * imag
        want = getattr(np.fft, name)(host, **options)
        x = ik.asarray(host, device=main_device)
        is_numpys = "shift" in name or (math == "same_bits" and "hfft" not in name)
        got = (
            getattr(np.fft, name)(x, **options)
            if is_numpys
            else getattr(ik.fft, name)(x, **options, math=math)
        )
        assert (type(got), got.shape, got.dtype) == (ik.Array, want.shape, want.dtype), name
        assert abs(got.get() - want).max() < 20 * np.finfo(dtype).eps * abs(want).max(), (name, options)


@pytest.mark.parametrize("shape", [(1 << 20,), (3, 100_000), (2, 10_007), (0, 8), (300, 200)])
def test_long_and_odd_sizes(main_device, shape):
    host = np.random.default_rng(2).standard_normal(shape)
    x = ik.asarray(host, device=main_device)
    np.testing.assert_allclose(ik.fft.rfft(x).get(), np.fft.rfft(host), rtol=0, atol=1e-10)
    np.testing.assert_allclose(ik.fft.irfft(ik.fft.rfft(x), shape[-1]).get(), host, rtol=0, atol=1e-13)
    np.testing.assert_array_equal(x.get(), host)


def test_frequencies():
    for n in (1, 6, 7):
        np.testing.assert_array_equal(ik.fft.fftfreq(n, 0.3, device="cpu").get(), np.fft.fftfreq(n, 0.3))
        np.testing.assert_array_equal(ik.fft.rfftfreq(n, device="cpu").get(), np.fft.rfftfreq(n))


def test_a_size_of_minus_one_means_the_whole_axis():
    host = np.random.default_rng(0).random((3, 6))
    x = ik.asarray(host, device="cpu")
    for name in "fftn", "rfftn", "irfftn":
        ours, numpys = (getattr(module.fft, name)(a, (5, -1), (0, 1)) for module, a in ((ik, x), (np, host)))
        np.testing.assert_allclose(ours.get(), numpys, atol=1e-13)
    with pytest.raises(ValueError, match="-1 points"):
        ik.fft.fft(x, -1)


def rows_for(name, real, n, outer=1, inner=1):
    shape = (2, outer, n // 2 + 1 if name == "irfft" else n, inner)
    parts = np.random.default_rng(n).standard_normal(shape).astype(real)
    return parts[0] if name == "rfft" else parts[0] + 1j * parts[1]


def defined(name, host, n, axis=1):
    arguments = {"ifft": [1 / n], "irfft": [n, 1 / n]}.get(name, [])
    return np.moveaxis(getattr(fourier, name)(np.moveaxis(host, axis, -1), *arguments), -1, axis)


NAMES = ["fft", "ifft", "rfft", "irfft"]
# Each radix; large primes alone, in pairs and by Bluestein's method; twiddles from two entries.
LENGTHS = [1, 2, 3, 8, 30, 34, 127, 131, 323, 786, 1024, 2002, 2187, 4099, 8198, 19683, 40000]
BATCHES = [(1, 1), (37, 1), (2, 35), (19, 3)]


def check_lengths(device, lengths, every=1):
    cases = [(n, k, j) for n in lengths for k in range(4) for j in range(4)]
    for n, k, j in cases[::every]:
        outer, inner = BATCHES[k] if n < 1100 else np.minimum(BATCHES[k], (2, 9 if n < 9000 else 2))
        host = rows_for(NAMES[j], "f4" if (n + k + j) % 2 else "f8", n, outer, inner)
        got = getattr(ik.fft, NAMES[j])(ik.asarray(host, device=device), n, 1).get()
        np.testing.assert_array_equal(
            got, defined(NAMES[j], host, n), str((NAMES[j], host.shape)), strict=True
        )


def test_the_bits_are_the_definitions(main_device):
    check_lengths(main_device, LENGTHS, 1 if os.environ.get("ISOKERN_TEST_THOROUGH") else 3)


@pytest.mark.parametrize("vector_bytes", [16, 32])
def test_the_cpus_narrower_vectors(python, vector_bytes):
    code = f"import sys; sys.path.append({str(Path(__file__).parent)!r}); import test_fft as t"
    python("-c", code + "; t.check_lengths('cpu', t.LENGTHS[:14], 5)", ISOKERN_TEST_VECTOR_BYTES=vector_bytes)


@pytest.mark.parametrize(
    ("name", "real", "n", "outer", "inner"),
    [
        ("rfft", "f4", 1 << 17, 2, 1),
        ("irfft", "f8", 393, 3, 2),
        ("ifft", "f4", 323, 9, 1),
        ("rfft", "f8", 60, 9, 1),
    ],
)
def test_each_device_has_the_cpus_bits(device, name, real, n, outer, inner):
    host = rows_for(name, real, n, outer, inner)
    host[0] = np.where(host[0].real > 0, 0.0, -0.0)
    got, want = (getattr(ik.fft, name)(ik.asarray(host, device=d), n, 1).get() for d in (device, "cpu"))
    assert got.tobytes() == want.tobytes()


def test_long_rows_and_long_columns(main_device):
    """Those in several passes have the bits of the same row alone, and are right."""
    for name, n, inner in (
        ("fft", 1 << 21, 1),
        ("rfft", 3 << 19, 1),
        ("irfft", 1 << 14, 40),
        ("ifft", 131 * 1009, 1),
        ("fft", 5003, 40),
    ):
        host = rows_for(name, "f8", n, 1, inner)
        got = getattr(ik.fft, name)(ik.asarray(host, device=main_device), n, 1).get()
        alone = getattr(ik.fft, name)(ik.asarray(host[0, :, -1], device="cpu"), n).get()
        np.testing.assert_array_equal(got[0, :, -1], alone)
        want = getattr(np.fft, name)(host, n, 1)
        assert np.linalg.norm(got - want) < 1e-15 * np.linalg.norm(want)


@pytest.mark.parametrize("real", ["f4", "f8"])
def test_the_error_is_near_numpys(real):
    """With no scale to apply, NumPy transforms float32 in double. Here it has one."""
    for n in [
        *range(5, 140),
        157,
        241,
        262,
        526,
        1000,
        1009,
        2187,
        131 * 64,
        10007,
        127 * 128,
        1 << 16,
        5**7,
    ]:
        for name in NAMES:
            host = rows_for(name, real, n, max(1, 3000 // n))
            exact = getattr(np.fft, name)(host.astype(np.result_type(host, np.longdouble)), n, 1, "ortho")
            ours, numpys = (
                getattr(xp.fft, name)(x, n, 1, "ortho")
                for xp, x in ((ik, ik.asarray(host, device="cpu")), (np, host))
            )
            assert np.linalg.norm(ours.get() - exact) <= 1.5 * np.linalg.norm(numpys - exact), (name, n)


def test_several_axes_go_in_a_fixed_order(main_device):
    host = rows_for("rfft", "f4", 10, 6, 12)
    modes = ik.fft.rfftn(ik.asarray(host, device=main_device), axes=(1, 2, 0))
    want = defined("fft", defined("fft", defined("rfft", host, 6, 0), 12, 2), 10, 1)
    np.testing.assert_array_equal(modes.get(), want)
    for axis in 1, 2:
        want = np.moveaxis(fourier.ifft(np.moveaxis(want, axis, -1)), -1, axis)
    want = np.moveaxis(fourier.irfft(np.moveaxis(want, 0, -1), 6, 1 / 720), -1, 0)
    np.testing.assert_array_equal(ik.fft.irfftn(modes, axes=(1, 2, 0)).get(), want)


def test_no_row_touches_another(main_device):
    for name, n in ("rfft", 64), ("irfft", 35), ("fft", 131):
        host = rows_for(name, "f4", n, 40)[..., 0]
        want = defined(name, host[1::3], n)
        host[0::3], host[2::3] = np.nan, 3e38
        np.testing.assert_array_equal(
            getattr(ik.fft, name)(ik.asarray(host, device=main_device), n)[1::3].get(), want
        )


def test_views_and_expressions_have_the_bits_of_their_copies(main_device):
    host = rows_for("fft", "f4", 40, 21, 38)
    forms = [
        lambda x: x[::-1, ::-1, 1:-1], lambda x: x.transpose(2, 0, 1), lambda x: x[:, 3:4, ::2],
        lambda x: np.broadcast_to(x[0, 0], (9, 20, 38)), lambda x: x.real * x[:, :1, :1].imag,
    ]  # fmt: skip
    for k, form in enumerate(forms):
        for axis in range(3) if not main_device.is_gpu else [k % 3]:
            plain = np.ascontiguousarray(form(host))
            for name in ("rfft", "fft") if plain.dtype.kind == "f" else ("ifft", "irfft"):
                got = getattr(ik.fft, name)(
                    form(ik.asarray(host, device=main_device)), max(2, plain.shape[axis]), axis
                )
                want = getattr(ik.fft, name)(ik.asarray(plain, device="cpu"), max(2, plain.shape[axis]), axis)
                np.testing.assert_array_equal(got.get(), want.get(), str((k, axis, name)))


def test_a_filter_takes_no_launch_and_no_memory(main_device):
    def spent(work):
        before = ik.counters()
        work()
        return [ik.counters()[name] - before[name] for name in ("launches", "allocated_bytes")]

    modes = ik.asarray(rows_for("fft", "f4", 64, 1, 48)[0], device=main_device)
    k = ik.eval(ik.fft.fftfreq(64, dtype="f4", device=main_device))[:, None]
    ik.fft.ifft2(modes)
    assert (
        spent(lambda: ik.fft.ifft2(modes * ik.exp(-k * abs(modes))))
        == spent(lambda: ik.fft.ifft2(modes))
        == [2, modes.nbytes]
    )


def test_scratch_is_one_copy(main_device):
    for name, shape in ("fftn", (1 << 21,)), ("irfftn", (1 << 13, 9, 17)):
        x = ik.eval(ik.ones(shape, ik.complex64, device=main_device))
        getattr(ik.fft, name)(x)
        main_device.reset_peak_memory()
        before = main_device.memory_usage()["in_use"]
        getattr(ik.fft, name)(x)
        assert main_device.memory_usage()["peak"] - before <= 2.3 * x.nbytes


def test_tables_are_kept_within_a_bound():
    cpu, x = ik.device("cpu"), ik.eval(ik.ones(1500, ik.complex64, device="cpu"))
    used = []
    for lengths in range(1300, 1000, -1), range(1000, 700, -1):
        for n in lengths:
            ik.fft.fft(x, n)
        used.append(cpu.memory_usage()["in_use"])
    assert used[1] <= used[0]


def test_threads_share_plans_and_tables():
    hosts = [rows_for("fft", "f8", n, 5) for n in 4 * [97, 360, 1031, 5000]]
    with ThreadPoolExecutor(4) as pool:
        results = pool.map(lambda host: ik.fft.fft(ik.asarray(host, device="cpu"), axis=1).get(), hosts)
    for host, got in zip(hosts, results, strict=True):
        np.testing.assert_allclose(got, np.fft.fft(host, axis=1), atol=1e-12)


def test_the_cpu_needs_no_compiler_and_strict_mode_agrees(python):
    code = """
import numpy as np, isokern as ik
x = np.random.default_rng(0).random((30, 50))
modes = np.fft.fft2(ik.asarray(x, device="cpu"))
np.testing.assert_allclose(np.fft.ifft2(2 * modes).get(), 2 * x, atol=1e-14)
assert "fftw" not in open("/proc/self/maps").read()
"""
    python("-c", code, ISOKERN_CXX="/nowhere", ISOKERN_COMPILE="", ISOKERN_STRICT=1)


def test_bad_math_is_refused():
    with pytest.raises(ValueError, match="'same_bits' or 'native'"):
        ik.fft.fft([1.0, 2.0], math="fast")
