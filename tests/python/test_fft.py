import numpy as np
import pytest

import isokern as ik

CALLS = [
    ("fft", {}), ("fft", {"n": 11, "axis": 0, "norm": "ortho"}), ("ifft", {"n": 4, "axis": 1}),
    ("rfft", {"norm": "forward"}), ("rfft", {"n": 1}), ("rfft", {"n": 34, "axis": 0}), ("irfft", {}),
    ("irfft", {"n": 7, "axis": 1}), ("fft2", {}), ("ifft2", {"s": (3, 9), "axes": (2, 0)}), ("rfft2", {}),
    ("irfft2", {"norm": "ortho"}), ("fftn", {}), ("ifftn", {"axes": (1,)}), ("rfftn", {"axes": (2, 0, 1)}),
    ("irfftn", {"s": (5, 6, 9), "axes": (0, 1, 2)}), ("fftshift", {}), ("ifftshift", {"axes": 0}),
]  # fmt: skip


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_transforms_are_numpys(fft_device, dtype):
    real, imag = np.random.default_rng(1).standard_normal((2, 5, 6, 8), dtype)
    for name, options in CALLS:
        host = real if name.startswith("r") else real + 1j * imag
        want = getattr(np.fft, name)(host, **options)
        got = getattr(np.fft, name)(ik.asarray(host, device=fft_device), **options)
        assert (type(got), got.shape, got.dtype) == (ik.Array, want.shape, want.dtype), name
        assert abs(got.get() - want).max() < 20 * np.finfo(dtype).eps * abs(want).max(), (name, options)


@pytest.mark.parametrize("shape", [(1 << 20,), (3, 100_000), (2, 10_007), (0, 8), (300, 200)])
def test_long_and_odd_sizes(fft_device, shape):
    host = np.random.default_rng(2).standard_normal(shape)
    x = ik.asarray(host, device=fft_device)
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
