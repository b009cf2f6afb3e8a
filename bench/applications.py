"""Everyday programs from imaging, statistics, simulation and learning.

Importing this adds them to the list.
"""

import functools
import math
from typing import Any

import numpy as np
from programs import PROGRAMS, Input, program, reals, topic, whole


def as_type(xp: Any, x: Any, name: str) -> Any:
    return x.to(getattr(xp, name)) if xp.__name__ == "torch" else x.astype(name)


def permuted(x: Any, *axes: int) -> Any:
    return x.permute(*axes) if hasattr(x, "permute") else x.transpose(*axes)


def stored(xp: Any, x: Any) -> Any:
    """In C order."""
    return x.contiguous() if xp.__name__ == "torch" else getattr(xp, "ascontiguousarray", xp.asarray)(x)


def assigned(xp: Any, x: Any, key: Any, value: Any) -> Any:
    """A copy with `[key] = value`."""
    if xp.__name__ == "jax.numpy":
        return x.at[key].set(value)
    x = x.clone() if xp.__name__ == "torch" else x.copy()
    x[key] = value
    return x


def each(*makers: Input, torch: Any = None, jax: Any = None) -> Any:
    """Decorator: the program has the function's name."""
    return lambda run: program(run.__name__.replace("_", " "), run, *makers, torch=torch, jax=jax)


def exactly(*shape: int, dtype: str = "f4") -> Input:
    return lambda rng, _: rng.random(shape).astype(dtype)


PHOTO = whole(256, -1, 1023, 3, dtype="u1")


topic("imaging")


@each(PHOTO, exactly(3))
def grey_from_rgb(xp: Any, photo: Any, weights: Any) -> Any:
    return (photo * weights).sum(-1)


@each(PHOTO, exactly(3))
def normalised_channels_first(xp: Any, photo: Any, mean: Any) -> Any:
    return stored(xp, permuted((as_type(xp, photo, "float32") / 255 - mean) / (mean + 1), 2, 0, 1))


@each(reals(-1, 1023, 3))
def channel_means(xp: Any, photo: Any) -> Any:
    return photo.mean((0, 1))


@each(reals())
def sobel(xp: Any, x: Any) -> Any:
    across = x[:-2, 2:] + 2 * x[1:-1, 2:] + x[2:, 2:] - x[:-2, :-2] - 2 * x[1:-1, :-2] - x[2:, :-2]
    down = x[2:, :-2] + 2 * x[2:, 1:-1] + x[2:, 2:] - x[:-2, :-2] - 2 * x[:-2, 1:-1] - x[:-2, 2:]
    return xp.hypot(across, down)


@each(reals(-1, 2, 1024, 2))
def halve_by_means(xp: Any, x: Any) -> Any:
    return x.mean((1, 3))


@each(reals(-1, 16, 32, 2, 32, 2))
def max_pooling(xp: Any, x: Any) -> Any:
    return xp.amax(x, (3, 5))


@each(PHOTO, whole(256, 256, dtype="u1"), torch=lambda t, photo, table: table[photo.int()])
def lookup_table(xp: Any, photo: Any, table: Any) -> Any:
    return table[photo]


@each(reals())
def gamma_correction(xp: Any, x: Any) -> Any:
    return xp.where(x <= 0.0031308, 12.92 * x, 1.055 * x ** (1 / 2.4) - 0.055)


@each(reals())
def contrast_stretch(xp: Any, x: Any) -> Any:
    return (x - x.min()) / (x.max() - x.min())


@each(whole(256, dtype="u1"))
def integral_image(xp: Any, x: Any) -> Any:
    return xp.cumsum(xp.cumsum(x, 0, dtype=xp.int32), 1, dtype=xp.int32)


@each(PHOTO)
def quarter_turn(xp: Any, photo: Any) -> Any:
    return stored(xp, xp.rot90(photo))


@each(reals(less=2), torch=lambda t, x: x.repeat_interleave(2, 0).repeat_interleave(2, 1))
def enlarge(xp: Any, x: Any) -> Any:
    return xp.repeat(xp.repeat(x, 2, 0), 2, 1)


@each(
    reals(),
    torch=lambda t, x: t.nn.functional.avg_pool2d(t.nn.functional.pad(x[None], (1,) * 4, "reflect"), 3, 1)[0],
)
def box_blur(xp: Any, x: Any) -> Any:
    padded, (n, m) = xp.pad(x, 1, "reflect"), x.shape
    return sum(padded[i : i + n, j : j + m] for i in range(3) for j in range(3)) / 9


@each(PHOTO, PHOTO)
def difference_of_frames(xp: Any, a: Any, b: Any) -> Any:
    return (abs(as_type(xp, a, "int16") - as_type(xp, b, "int16")) > 30).any(-1).sum()


@each(reals(less=2), reals(less=2), reals(less=2))
def bilinear_warp(xp: Any, image: Any, du: Any, dv: Any) -> Any:
    n = len(image)
    grid = xp.cumsum(xp.ones_like(image[0]), 0)
    u, v = xp.clip(grid[:, None] + 8 * du, 0, n - 2), xp.clip(grid + 8 * dv, 0, n - 2)
    i, j = as_type(xp, u, "int64"), as_type(xp, v, "int64")
    s, t = u - xp.floor(u), v - xp.floor(v)
    return (1 - s) * ((1 - t) * image[i, j] + t * image[i, j + 1]) + s * (
        (1 - t) * image[i + 1, j] + t * image[i + 1, j + 1]
    )


@each(reals())
def low_pass_filter(xp: Any, x: Any) -> Any:
    """The gains are even in the first frequency, or libraries would each do their own with the result."""
    gains = (x[:, :1] + xp.roll(xp.flip(x[:, :1], (0,)), 1, 0)) * x[0, : len(x) // 2 + 1]
    return xp.fft.irfft2(xp.fft.rfft2(x) * gains)


@each(reals(-1, 160, 192))
def projections(xp: Any, volume: Any) -> Any:
    return [xp.amax(volume, axis) for axis in range(3)]


topic("statistics")


@each(reals(-1, 37, dtype="f8"), torch=lambda t, x: (x - x.mean(0)) / x.std(0, correction=0))
def standard_scores(xp: Any, x: Any) -> Any:
    return (x - x.mean(0)) / x.std(0)


@each(reals(-1, 20, dtype="f8"))
def correlation_matrix(xp: Any, x: Any) -> Any:
    return xp.corrcoef(x.T)


@each(reals(-1))
def masked_mean(xp: Any, x: Any) -> Any:
    return xp.where(x > 0.3, x, 0).sum() / (x > 0.3).sum()


@each(reals(-1))
def boolean_selection(xp: Any, x: Any) -> Any:
    return x[x > 0.5]


@each(reals(-1, 8))
def rows_by_mask(xp: Any, x: Any) -> Any:
    return x[x[:, 0] > 0.5]


@each(reals(-1), jax=lambda xp, x: xp.where(x < 0.25, 0, x))
def masked_assignment(xp: Any, x: Any) -> Any:
    return assigned(xp, x, x < 0.25, 0)


@each(reals(-1, 250))
def means_without_nans(xp: Any, x: Any) -> Any:
    return xp.nanmean(xp.where(x < 0.1, math.nan, x), 0)


@each(reals(-1, dtype="f8"))
def moving_average(xp: Any, x: Any) -> Any:
    total = xp.cumsum(x, 0)
    return (total[50:] - total[:-50]) / 50


@each(
    reals(-1, 252, dtype="f8"),
    torch=lambda t, r: ((p := t.cumprod(1 + (r - 0.5) / 50, 1)) / p.cummax(1).values).amin(1),
)
def largest_drawdown(xp: Any, returns: Any) -> Any:
    prices = xp.cumprod(1 + (returns - 0.5) / 50, 1)
    running = xp.ufunc(xp.maximum) if xp.__name__ == "isokern" else xp.maximum
    return (prices / running.accumulate(prices, 1)).min(1)


@each(
    whole(1000, -1),
    reals(-1, dtype="f8"),
    jax=lambda xp, k, x: xp.bincount(k, x, length=1000) / xp.bincount(k, length=1000),
)
def means_by_group(xp: Any, keys: Any, values: Any) -> Any:
    return xp.bincount(keys, values, minlength=1000) / xp.bincount(keys, minlength=1000)


@each(reals(-1), lambda rng, _: np.sort(rng.random(1000, "f4")))
def bins_by_search(xp: Any, x: Any, edges: Any) -> Any:
    return xp.searchsorted(edges, x)


@each(whole(50_000, -1, dtype="i4", less=2))
def distinct_values(xp: Any, x: Any) -> Any:
    return xp.unique(x, return_counts=True)


@each(reals(-1, less=2), torch=lambda t, x: t.argsort(t.argsort(x, stable=True)))
def ranks(xp: Any, x: Any) -> Any:
    return xp.argsort(xp.argsort(x, stable=True) if xp.__name__ != "cupy" else xp.argsort(x))


for label, maker, axis in (
    ("50,000", exactly(50_000), 0), ("1,000", exactly(1000), 0), ("rows of 100", reals(-1, 100), 1),
    ("rows of 2,000", reals(-1, 2000), 1), ("columns", reals(-1, 512, less=2), 0),
):  # fmt: skip
    program(f"sort {label}", functools.partial(lambda axis, xp, x: xp.sort(x, axis), axis), maker,
            torch=functools.partial(lambda axis, t, x: t.sort(x, axis).values, axis))  # fmt: skip


@each(exactly(10_000, dtype="f8"), whole(10_000, -1, 10_000))
def bootstrap(xp: Any, sample: Any, picks: Any) -> Any:
    return sample[picks].mean(1)


@each(reals(-1, dtype="f8"))
def skewness_and_kurtosis(xp: Any, x: Any) -> Any:
    d = x - x.mean()
    return [(d**3).mean() / (d**2).mean() ** 1.5 + 1, (d**4).mean() / (d**2).mean() ** 2]


@each(reals(-1, less=8), reals(-1, less=14))
def density_estimate(xp: Any, sample: Any, points: Any) -> Any:
    return xp.exp(-0.5 * ((points[:, None] - sample) / 0.05) ** 2).mean(1)


PROGRAMS[-1].stalls_xla = True


@each(reals(-1, 12))
def entropy_of_rows(xp: Any, x: Any) -> Any:
    p = x / x.sum(1)[:, None]
    return -xp.where(p > 0, p * xp.log2(p), 0).sum(1)


@each(whole(10**9, -1, dtype="i4"))
def hours_and_minutes(xp: Any, seconds: Any) -> Any:
    return seconds // 3600 % 24 * 100 + seconds // 60 % 60


@each(exactly(1000, dtype="f8"), exactly(1000, dtype="f8"))
def small_line_fit(xp: Any, x: Any, y: Any) -> Any:
    return ((x - x.mean()) * (y - y.mean())).sum() / ((x - x.mean()) ** 2).sum()


topic("simulation")


@each(reals(-1, 128, 128, dtype="f8"))
def diffusion_in_a_box(xp: Any, u: Any) -> Any:
    c, up, down = slice(1, -1), slice(2, None), slice(None, -2)
    around = u[up, c, c] + u[down, c, c] + u[c, up, c] + u[c, down, c] + u[c, c, up] + u[c, c, down]
    return assigned(xp, u, (c, c, c), 0.4 * u[c, c, c] + 0.1 * around)


@each(reals(-1, 3, dtype="f8"), reals(-1, 3, dtype="f8"))
def unit_cross_products(xp: Any, a: Any, b: Any) -> Any:
    c = xp.linalg.cross(a, b) if xp.__name__ == "torch" else xp.cross(a, b)
    return c / xp.sqrt((c * c).sum(1))[:, None]


@each(reals(-1, 3), exactly(3, 3))
def rotate_points(xp: Any, points: Any, turn: Any) -> Any:
    return points @ turn.T + turn[0]


@each(reals(-1, 2, dtype="f8"), reals(-1, 2, dtype="f8"))
def bounce_and_wrap(xp: Any, places: Any, speeds: Any) -> Any:
    moved = places + 0.1 * speeds
    return moved % 1.0, xp.where(moved > 1, -speeds, speeds)


@each(reals(-1, dtype="c8"), reals(-1))
def phase_and_intensity(xp: Any, psi: Any, potential: Any) -> Any:
    return abs(psi * xp.exp(-1j * potential) + 0.5) ** 2


@each(reals(-1, 2, 64, dtype="c16", less=1), exactly(2, 2, dtype="c16"))
def gate_on_a_qubit(xp: Any, state: Any, gate: Any) -> Any:
    return xp.einsum("ab,ibj->iaj", gate, state)


@each(reals(-1, 512, 9, less=1))
def lattice_boltzmann(xp: Any, f: Any) -> Any:
    moves = [(i, j) for i in (-1, 0, 1) for j in (-1, 0, 1)]
    rho = f.sum(2)
    u, v = (sum(move[d] * f[..., k] for k, move in enumerate(moves)) / rho for d in (0, 1))
    relaxed = [0.4 * f[..., k] + rho / 15 * (1 + 3 * (i * u + j * v)) for k, (i, j) in enumerate(moves)]
    return xp.stack([xp.roll(part, move, (0, 1)) for part, move in zip(relaxed, moves, strict=True)], 2)


@each(whole(2, dtype="i1"), reals())
def ising_sweep(xp: Any, bits: Any, chance: Any) -> Any:
    spins = 2 * bits - 1
    field = sum(xp.roll(spins, step, axis) for step in (1, -1) for axis in (0, 1))
    return xp.where(chance < xp.exp(-0.8 * as_type(xp, spins * field, "float32")), -spins, spins).sum()


@each(reals(dtype="f8", less=4))
def logistic_map(xp: Any, x: Any) -> Any:
    for _ in range(30):
        x = 2.9 * x * (1 - x)
    return x


@each(reals(-1, dtype="f8", less=1), reals(-1, dtype="f8", less=1))
def great_circles(xp: Any, lat: Any, lon: Any) -> Any:
    return xp.arcsin(xp.sqrt(xp.sin((lat - 0.3) / 2) ** 2 + xp.cos(lat) * 0.95 * xp.sin((lon - 1) / 2) ** 2))


@each(reals(dtype="f8"))
def slope(xp: Any, height: Any) -> Any:
    return xp.hypot(*xp.gradient(height))


@each(reals(-1), exactly(31), torch=lambda t, x, k: t.conv1d(x[None], k.flip(0)[None, None], padding=15)[0])
def convolution(xp: Any, signal: Any, taps: Any) -> Any:
    return xp.convolve(signal, taps, "same")


@each(reals(-1, dtype="f8"), lambda rng, _: np.sort(rng.random(200)), exactly(200, dtype="f8"))
def interpolation(xp: Any, x: Any, knots: Any, values: Any) -> Any:
    return xp.interp(x, knots, values)


@each(reals(-1, 3, dtype="f8", less=3), whole(1 << 16, -1, 3, less=2))
def triangle_areas(xp: Any, points: Any, corners: Any) -> Any:
    a, b, c = (points[corners[:, k] % len(points)] for k in range(3))
    return (((b - a) ** 2).sum(1) * ((c - a) ** 2).sum(1) - ((b - a) * (c - a)).sum(1) ** 2).sum()


@each(reals(-1, 24, 40, 56))
def reversed_axes(xp: Any, x: Any) -> Any:
    return stored(xp, permuted(x, 3, 2, 1, 0))


@each(reals())
def symmetric_part(xp: Any, a: Any) -> Any:
    return (a + a.T) / 2


topic("learning")


@each(reals(-1, 3072), torch=lambda t, x: t.nn.functional.gelu(x, approximate="tanh"))
def gelu(xp: Any, x: Any) -> Any:
    return 0.5 * x * (1 + xp.tanh(0.7978845608 * (x + 0.044715 * x**3)))


@each(reals(-1, 1000), whole(1000, -1, 1000), torch=lambda t, x, y: t.nn.functional.cross_entropy(x, y[:, 0]))
def cross_entropy(xp: Any, logits: Any, labels: Any) -> Any:
    shifted = logits - logits.max(1, keepdims=True)
    return (xp.log(xp.exp(shifted).sum(1)) - shifted[xp.arange(len(logits)), labels[:, 0]]).mean()


@each(*[reals(-1, less=1)] * 4)
def adam_step(xp: Any, w: Any, g: Any, m: Any, v: Any) -> Any:
    m, v = 0.9 * m + 0.1 * g, 0.999 * v + 0.001 * g * g
    return w - 0.001 * m / (xp.sqrt(v) + 1e-8), m, v


@each(reals(-1, 64, 28, 28), torch=lambda t, x: t.nn.functional.batch_norm(x, None, None, training=True))
def batch_norm(xp: Any, x: Any) -> Any:
    return (x - x.mean((0, 2, 3), keepdims=True)) / xp.sqrt(x.var((0, 2, 3), keepdims=True) + 1e-5)


@each(reals(-1, 8, less=3), exactly(20, 8))
def nearest_centres(xp: Any, points: Any, centres: Any) -> Any:
    return ((points[:, None] - centres) ** 2).sum(-1).argmin(1).sum()


@each(exactly(30_000, 96), whole(30_000, -1, 96))
def embeddings(xp: Any, table: Any, tokens: Any) -> Any:
    return table[tokens[:, 0]]


@each(reals(-1, 10), whole(10, -1, 10))
def accuracy(xp: Any, scores: Any, labels: Any) -> Any:
    return (scores.argmax(1) == labels[:, 0]).sum()


@each(reals(-1, 50), reals(-1, 50), exactly(50))
def logistic_gradient(xp: Any, x: Any, y: Any, w: Any) -> Any:
    return x.T @ (1 / (1 + xp.exp(-(x @ w) / 50)) - y[:, 0] / 2)


@each(reals(-1, 384), exactly(384))
def cosine_similarities(xp: Any, vectors: Any, query: Any) -> Any:
    return vectors @ query / (xp.sqrt((vectors * vectors).sum(1)) * xp.sqrt(query @ query))


@each(*[reals(-1, 128, 32, less=4)] * 3)
def attention(xp: Any, q: Any, k: Any, v: Any) -> Any:
    scores = xp.exp(q @ permuted(k, 0, 2, 1) / 6)
    return scores / scores.sum(-1)[..., None] @ v


@each(reals(-1, 4, less=11))
def box_overlaps(xp: Any, boxes: Any) -> Any:
    low, high = boxes[:, :2], boxes[:, :2] + boxes[:, 2:]
    sides = xp.minimum(high[:, None], high) - xp.maximum(low[:, None], low)
    return xp.clip(sides, 0, None).prod(-1)


@each(reals(-1, 512, dtype="f2"))
def quantised_rows(xp: Any, x: Any) -> Any:
    wide = as_type(xp, x, "float32")
    top = xp.amax(abs(wide), 1)[:, None]
    return as_type(xp, xp.round(wide * (127 / top)), "int8").sum(1)


@each(reals(-1, 5, less=1), reals(-1, 3, less=1))
def joined_features(xp: Any, a: Any, b: Any) -> Any:
    return xp.concatenate([a, a * a, b[: len(a)]], 1)
