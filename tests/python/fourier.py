"""The operations of isokern's FFT, which fix its bits. Rows lie along the last axis. This must never change.

A complex array is its real and imaginary parts, stacked along the first axis.
"""

import functools
from decimal import Decimal, localcontext

import numpy as np

PI = Decimal("3.14159265358979323846264338327950288419716939937510")


def fma(a, b, c):
    """Rounded once, by exact products and sums and a rounding to odd. Nothing may underflow."""

    def exact_sum(x, y):
        total = x + y
        return total, (x - (total - (total - x))) + (y - (total - x))

    def halves(x):
        scaled = x * (2 ** (np.finfo(x.dtype).nmant // 2 + 1) + 1)
        return scaled - (scaled - x), x - (scaled - (scaled - x))

    (a1, a2), (b1, b2) = halves(a), halves(b)
    head, tail = exact_sum(c, a * b)
    rest, error = exact_sum(tail, a1 * b1 - a * b + a1 * b2 + a2 * b1 + a2 * b2)
    is_even = rest.view(f"i{rest.itemsize}") % 2 == 0
    return head + np.where(is_even & (error != 0), np.nextafter(rest, np.copysign(np.inf, error)), rest)


@functools.cache
def sine(turns, n):
    """sin(2 pi turns / n), correctly rounded."""
    with localcontext(prec=45):
        total = term = x = PI * (n - abs((4 * turns + n) % (4 * n) - 2 * n)) / (2 * n)
        for k in range(2, 40, 2):
            total += (term := -term * x * x / (k * k + k))
        return float(total)


def root(j, n):
    """exp(-2 pi i j / n) in float64."""
    return np.array([[sine(n - 4 * k, 4 * n), sine(-k, n)] for k in (j % n).ravel().tolist()]).T


def times(z, w):
    return np.stack([fma(-z[1], w[1], z[0] * w[0]), fma(z[0], w[1], z[1] * w[0])])


def plus_times(c, z, w):
    return np.stack([fma(z[0], w[0], fma(-z[1], w[1], c[0])), fma(z[1], w[0], fma(z[0], w[1], c[1]))])


@functools.cache
def twiddles(q, count, n, real):
    """root(q k, n) for k < count. Many of them come from two short tables."""
    k = np.arange(count)
    if count <= 4096:
        return root(q * k, n).astype(real)
    coarse, fine = root(q * (k - k % 256), n).astype(real), q * (k % 256)
    less_one = np.stack([-2 * root(fine, 2 * n)[1] ** 2, root(fine, n)[1]]).astype(real)
    return plus_times(coarse, coarse, less_one)


def radices(n):
    primes, p = [], 2
    while n > 1 and p < 128:
        n, p, primes = (n // p, p, [*primes, p]) if n % p == 0 else (n, p + 1, primes)
    twos = primes.count(2)
    large, small = [p for p in primes[::-1] if p > 13], [p for p in primes if 2 < p <= 13]
    return [n] * (n > 1) + large + [4] * (twos // 2) + [2] * (twos % 2) + small


def with_quarter_turn(c, e):
    """c - i e and c + i e."""
    return np.stack([c[0] + e[1], c[1] - e[0]]), np.stack([c[0] - e[1], c[1] + e[0]])


def butterfly(a):
    p, real = len(a), a[0].dtype
    if p == 2:
        return [a[0] + a[1], a[0] - a[1]]
    if p == 4:
        first, third = with_quarter_turn(a[0] - a[2], a[1] - a[3])
        return [(a[0] + a[2]) + (a[1] + a[3]), first, (a[0] + a[2]) - (a[1] + a[3]), third]
    if p > 127:
        return np.moveaxis(bluestein(np.stack(a, -1)), -1, 0)
    w, k = root(np.arange(p), p).astype(real), np.arange(p // 2 + 1).reshape(-1, *[1] * a[0].ndim)
    chains = []
    for first in range(1, p // 2 + 1, 8):
        part = [a[0] if first == 1 else np.zeros_like(a[0]), np.zeros_like(a[0])]
        for q in range(first, min(first + 8, p // 2 + 1)):
            part = fma(w[0][q * k % p], a[q] + a[-q], part[0]), fma(-w[1][q * k % p], a[q] - a[-q], part[1])
        chains.append(np.array(part))
    c, e = functools.reduce(np.add, chains)
    pairs = [with_quarter_turn(*both) for both in zip(c[1:], e[1:], strict=True)]
    return [c[0], *(pair[0] for pair in pairs), *(pair[1] for pair in pairs[::-1])]


def bluestein(z):
    p, real = z.shape[-1], z.dtype
    m = min(odd << k for odd in (1, 3, 5) for k in range(62) if odd << k >= max(512, 2 * p - 2))
    chirp, taps = root(np.arange(p) ** 2, 2 * p), np.zeros((2, m))
    taps[:, np.arange(p)] = taps[:, -np.arange(p)] = chirp * [[1], [-1]]
    spectrum = forward(taps)
    spectrum = ((spectrum + spectrum[:, -np.arange(m)]) / (2 * m)).astype(real)
    padded = np.zeros((*z.shape[:-1], m), real)
    padded[..., :p] = times(z, chirp.astype(real))
    return times(backward(times(forward(padded), spectrum))[..., :p], chirp.astype(real))


def forward(z):
    span = 1
    for radix in radices(z.shape[-1]):
        a = list(np.moveaxis(z.reshape(*z.shape[:-1], radix, -1, span), -3, 0))
        for q in range(1, radix if span > 1 else 0):
            a[q] = times(a[q], twiddles(q, span, span * radix, z.dtype))
        z, span = np.stack(butterfly(a), -2).reshape(z.shape), span * radix
    return z


def backward(z):
    return forward(z[::-1])[::-1]


def mix(z, sign):
    """Between the transform of a real row of 2 m items and that of its pairs. `z` has m + 1 items."""
    w, (a, b) = twiddles(1, z.shape[-1], 2 * z.shape[-1] - 2, z.dtype), z[..., ::-1]
    return plus_times([z[0] + a, z[1] - b], [z[0] - a, z[1] + b], [w[1], sign * w[0]])


def fft(x, scale=1):
    return joined(forward(np.stack([x.real, x.imag])) * x.real.dtype.type(scale))


def ifft(x, scale=1):
    return joined(backward(np.stack([x.real, x.imag])) * x.real.dtype.type(scale))


def rfft(x, scale=1):
    n = x.shape[-1]
    if n % 2 == 0:
        z = forward(np.stack([x[..., 0::2], x[..., 1::2]]))
        return joined(mix(np.concatenate([z, z[..., :1]], -1), -1) * x.dtype.type(scale / 2))
    z = forward(np.stack([x, np.zeros_like(x)]))[..., : n // 2 + 1] * x.dtype.type(scale)
    z[1, ..., 0] = 0
    return joined(z)


def irfft(x, n, scale=1):
    z = np.stack([x.real, x.imag])
    z[1, ..., :: n if n % 2 else n // 2] = 0
    if n % 2 == 0:
        return np.stack(backward(mix(z, 1)[..., :-1]), -1).reshape(*x.shape[:-1], n) * z.dtype.type(scale)
    return backward(np.concatenate([z, np.stack([z[0], -z[1]])[..., :0:-1]], -1))[0] * z.dtype.type(scale)


def joined(z):
    return np.stack(z, -1).view(np.result_type(z, np.complex64))[..., 0]
