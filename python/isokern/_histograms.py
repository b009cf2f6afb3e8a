"""Histograms, with NumPy's ways to give the bins."""

import math
import operator
import sys
from collections.abc import Callable
from typing import Any

import numpy as np

from isokern import _core
from isokern._core import Array
from isokern._creation import asarray, beside
from isokern._typing import ArrayLike

__all__ = ["histogram", "histogram2d", "histogram_bin_edges", "histogramdd"]


def _by_quartiles(x: Array, spread: float) -> float:
    low, high = sys.modules["isokern"].percentile(x, [25, 75]).tolist()
    return float(2 * (high - low) * x.size ** (-1 / 3))


def _by_skew(x: Array, spread: float) -> float:
    n, skew = x.size, float((((x - x.mean()) / x.std()) ** 3).mean())
    if n <= 2:
        return 0
    return spread / (
        1 + math.log2(n) + math.log2(1 + abs(skew) / math.sqrt(6 * (n - 2) / ((n + 1) * (n + 3))))
    )


# A bin's width, from the values and their spread.
_RULES: dict[str, Callable[[Array, float], float]] = {
    "sqrt": lambda x, spread: spread / math.sqrt(x.size),
    "sturges": lambda x, spread: spread / (math.log2(x.size) + 1),
    "rice": lambda x, spread: spread / (2 * x.size ** (1 / 3)),
    "scott": lambda x, spread: (24 * math.pi**0.5 / x.size) ** (1 / 3) * float(x.std()),
    "doane": _by_skew,
    "fd": _by_quartiles,
    "auto": lambda x, spread: min(
        max(_by_quartiles(x, spread), _RULES["sqrt"](x, spread) / 2), _RULES["sturges"](x, spread)
    ),
}


def _count_by_rule(rule: str, x: Array, ends: Any) -> int:
    if rule not in _RULES:
        raise ValueError(
            f"bins must be a count, edges or one of {', '.join(map(repr, _RULES))}, not {rule!r}"
        )
    x = x if ends is None else x[(x >= ends[0]) & (x <= ends[1])]
    spread = float(x.max()) - float(x.min()) if x.size else 0
    width = _RULES[rule](x, spread) if 0 < spread < math.inf else 0
    if not width:
        return 1
    return math.ceil((spread if ends is None else ends[1] - ends[0]) / max(width, x.dtype.kind in "iu"))


def _binning(bins: Any, ends: Any, x: Array, of_points: bool = True) -> Any:
    if ends is not None and len(ends) != 2:
        raise ValueError(f"a range is two numbers, not {ends!r}")
    if isinstance(bins, str):
        bins = _count_by_rule(bins, x, ends)
    if np.ndim(bins):
        return beside(bins, x)
    if not hasattr(bins, "__index__"):
        raise TypeError(f"bins must be an integer or edges, not {type(bins).__name__}")
    if ends is None and x.dtype == np.float16 and x.size:
        ends = x.min(), x.max()
    if ends is not None and (x.dtype == np.float16 or any(hasattr(end, "dtype") for end in ends)):
        # Ends with dtypes of their own decide how NumPy rounds the edges.
        typed: list[Any] = [end.get()[()] if isinstance(end, Array) else end for end in ends]
        low, high = typed
        edges = np.histogram_bin_edges(np.empty(0, x.dtype), bins, (low, high))
        return beside(np.linspace(low, high, len(edges)) if of_points and low < high else edges, x)
    return operator.index(bins), *(() if ends is None else ends)


def histogram(
    a: ArrayLike,
    bins: Any = 10,
    range: Any = None,
    density: bool | None = None,
    weights: ArrayLike | None = None,
    *,
    axis: int | None = None,
) -> tuple[Array, Array]:
    """The count, or the exact sum of the weights, in each bin; and the edges.

    With `axis`, each line along it has its own counts there.
    """
    a = beside(a, weights) if isinstance(weights, Array) else asarray(a)
    counts, (edges,) = _core._histogram(
        [a], [_binning(bins, range, a, False)], weights, bool(density), axis, False
    )
    return counts, edges


def histogram_bin_edges(
    a: ArrayLike, bins: Any = 10, range: Any = None, weights: ArrayLike | None = None
) -> Array:
    """The edges that `histogram` gives."""
    return histogram(a, bins, range)[1]


def histogramdd(
    sample: Any,
    bins: Any = 10,
    range: Any = None,
    density: bool | None = None,
    weights: ArrayLike | None = None,
) -> tuple[Array, list[Array]]:
    """`histogram` of points: the rows of a matrix, or a sequence with a vector for each coordinate."""
    if isinstance(sample, Array | np.ndarray):
        sample = list(asarray(sample).T) if sample.ndim == 2 else [sample]
    elif len(sample) and not np.ndim(sample[0]):
        sample = [sample]
    near = next((x.device for x in (*sample, weights) if isinstance(x, Array)), None)
    dtype = np.result_type(*(x.dtype if isinstance(x, Array) else np.asarray(x).dtype for x in sample))
    coordinates = [asarray(x, dtype, None if isinstance(x, Array) else near) for x in sample]
    each = list(bins) if np.iterable(bins) else [bins] * len(sample)
    ranges = [None] * len(sample) if range is None else list(range)
    if not len(each) == len(ranges) == len(sample):
        raise ValueError(
            f"histogramdd: bins and range need one entry for each of the {len(sample)} coordinates"
        )
    binnings = list(map(_binning, each, ranges, coordinates))
    counts, edges = _core._histogram(coordinates, binnings, weights, bool(density), None, True)
    return counts, list(edges)


def histogram2d(
    x: ArrayLike,
    y: ArrayLike,
    bins: Any = 10,
    range: Any = None,
    density: bool | None = None,
    weights: ArrayLike | None = None,
) -> tuple[Array, Array, Array]:
    """`histogram` of points in a plane, and the edges along both axes."""
    shares_edges = hasattr(bins, "__len__") and len(bins) not in (1, 2)
    counts, edges = histogramdd([x, y], [bins, bins] if shares_edges else bins, range, density, weights)
    return counts, edges[0], edges[1]
