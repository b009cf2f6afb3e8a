"""Fourier transforms with NumPy's names and conventions.

Their bits are the same on every device, unless `math` is "native": then they run in FFTW or cuFFT.
float32 and complex64 stay in single precision; every other number is transformed in double.
"""

from typing import Literal, TypeAlias

from isokern import _core
from isokern._core import Array
from isokern._keywords import delivered
from isokern._typing import ArrayLike, Axes, DeviceLike, DTypeLike

Norm: TypeAlias = Literal["backward", "ortho", "forward"] | None
Math: TypeAlias = Literal["same_bits", "native"]


def fft(
    a: ArrayLike,
    n: int | None = None,
    axis: int = -1,
    norm: Norm = None,
    out: Array | None = None,
    *,
    math: Math = "same_bits",
) -> Array:
    """The transform along one axis."""
    return delivered(_core._fftn("fft", a, n, axis, norm, math), out)


def fft2(
    a: ArrayLike,
    s: Axes = None,
    axes: Axes = (-2, -1),
    norm: Norm = None,
    out: Array | None = None,
    *,
    math: Math = "same_bits",
) -> Array:
    """The transform along two axes."""
    return delivered(_core._fftn("fft", a, s, axes, norm, math), out)


def fftn(
    a: ArrayLike,
    s: Axes = None,
    axes: Axes = None,
    norm: Norm = None,
    out: Array | None = None,
    *,
    math: Math = "same_bits",
) -> Array:
    """The transform along any axes."""
    return delivered(_core._fftn("fft", a, s, axes, norm, math), out)


def ifft(
    a: ArrayLike,
    n: int | None = None,
    axis: int = -1,
    norm: Norm = None,
    out: Array | None = None,
    *,
    math: Math = "same_bits",
) -> Array:
    """The inverse transform along one axis."""
    return delivered(_core._fftn("ifft", a, n, axis, norm, math), out)


def ifft2(
    a: ArrayLike,
    s: Axes = None,
    axes: Axes = (-2, -1),
    norm: Norm = None,
    out: Array | None = None,
    *,
    math: Math = "same_bits",
) -> Array:
    """The inverse transform along two axes."""
    return delivered(_core._fftn("ifft", a, s, axes, norm, math), out)


def ifftn(
    a: ArrayLike,
    s: Axes = None,
    axes: Axes = None,
    norm: Norm = None,
    out: Array | None = None,
    *,
    math: Math = "same_bits",
) -> Array:
    """The inverse transform along any axes."""
    return delivered(_core._fftn("ifft", a, s, axes, norm, math), out)


def rfft(
    a: ArrayLike,
    n: int | None = None,
    axis: int = -1,
    norm: Norm = None,
    out: Array | None = None,
    *,
    math: Math = "same_bits",
) -> Array:
    """The transform of real items, without its negative frequencies, along one axis."""
    return delivered(_core._fftn("rfft", a, n, axis, norm, math), out)


def rfft2(
    a: ArrayLike,
    s: Axes = None,
    axes: Axes = (-2, -1),
    norm: Norm = None,
    out: Array | None = None,
    *,
    math: Math = "same_bits",
) -> Array:
    """The transform of real items, without its negative frequencies, along two axes."""
    return delivered(_core._fftn("rfft", a, s, axes, norm, math), out)


def rfftn(
    a: ArrayLike,
    s: Axes = None,
    axes: Axes = None,
    norm: Norm = None,
    out: Array | None = None,
    *,
    math: Math = "same_bits",
) -> Array:
    """The transform of real items, without its negative frequencies, along any axes."""
    return delivered(_core._fftn("rfft", a, s, axes, norm, math), out)


def irfft(
    a: ArrayLike,
    n: int | None = None,
    axis: int = -1,
    norm: Norm = None,
    out: Array | None = None,
    *,
    math: Math = "same_bits",
) -> Array:
    """The real signal with this half spectrum, along one axis."""
    return delivered(_core._fftn("irfft", a, n, axis, norm, math), out)


def irfft2(
    a: ArrayLike,
    s: Axes = None,
    axes: Axes = (-2, -1),
    norm: Norm = None,
    out: Array | None = None,
    *,
    math: Math = "same_bits",
) -> Array:
    """The real signal with this half spectrum, along two axes."""
    return delivered(_core._fftn("irfft", a, s, axes, norm, math), out)


def irfftn(
    a: ArrayLike,
    s: Axes = None,
    axes: Axes = None,
    norm: Norm = None,
    out: Array | None = None,
    *,
    math: Math = "same_bits",
) -> Array:
    """The real signal with this half spectrum, along any axes."""
    return delivered(_core._fftn("irfft", a, s, axes, norm, math), out)


def hfft(
    a: ArrayLike,
    n: int | None = None,
    axis: int = -1,
    norm: Norm = None,
    out: Array | None = None,
    *,
    math: Math = "same_bits",
) -> Array:
    """The real transform of a signal with Hermitian symmetry, of which `a` is half."""
    return delivered(_core._hfft(False, a, n, axis, norm, math), out)


def ihfft(
    a: ArrayLike,
    n: int | None = None,
    axis: int = -1,
    norm: Norm = None,
    out: Array | None = None,
    *,
    math: Math = "same_bits",
) -> Array:
    """Undo `hfft`."""
    return delivered(_core._hfft(True, a, n, axis, norm, math), out)


def fftfreq(n: int, d: float = 1.0, device: DeviceLike = None, *, dtype: DTypeLike = None) -> Array:
    """The frequencies of `fft` for `n` samples that lie `d` apart."""
    return _core._fftfreq(False, n, d, dtype, device)


def rfftfreq(n: int, d: float = 1.0, device: DeviceLike = None, *, dtype: DTypeLike = None) -> Array:
    """The frequencies of `rfft` for `n` samples that lie `d` apart."""
    return _core._fftfreq(True, n, d, dtype, device)


def fftshift(x: ArrayLike, axes: Axes = None) -> Array:
    """Move frequency 0 to the middle."""
    return _core._fftshift(False, x, axes)


def ifftshift(x: ArrayLike, axes: Axes = None) -> Array:
    """Undo `fftshift`."""
    return _core._fftshift(True, x, axes)
