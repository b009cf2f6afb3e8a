"""Short programs as NumPy's users write them. Each takes a module like NumPy, and then its inputs."""

import functools
import itertools
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

Run = Callable[..., Any]
Input = Callable[[np.random.Generator, int], Any]  # from a generator, and the power of two of the usual size


@dataclass
class Program:
    """`torch` and `jax` are how those libraries' experts would write it, where that differs."""

    name: str
    run: Run
    makers: tuple[Input, ...]
    torch: Run | None = None
    jax: Run | None = None
    topic: str = ""
    stalls_xla: bool = False  # Its compiler for GPUs does not finish.

    def inputs(self, rng: np.random.Generator, power: int) -> list[Any]:
        return [make(rng, power) for make in self.makers]


PROGRAMS: list[Program] = []
TOPICS: list[str] = []


def topic(name: str) -> None:
    """Of the programs that follow."""
    TOPICS.append(name)


def program(name: str, run: Run, *makers: Input, torch: Run | None = None, jax: Run | None = None) -> None:
    PROGRAMS.append(Program(name, run, makers, torch, jax, TOPICS[-1]))


def reals(*shape: int, dtype: str = "f4", less: int = 0) -> Input:
    """An extent of -1 makes up the usual size, or 2^less times less. With no extents, it is a square."""

    def make(rng: np.random.Generator, power: int) -> Any:
        size = 1 << max(power - less, 6)
        rest = max(1, size // abs(int(np.prod(shape))))
        extents = [rest if extent < 0 else extent for extent in shape] or [int(size**0.5)] * 2
        return rng.random(extents).astype(dtype)

    return make


def whole(top: int, *shape: int, dtype: str = "i8", less: int = 0) -> Input:
    return lambda rng, power: (reals(*shape, dtype="f8", less=less)(rng, power) * top).astype(dtype)


def normal(dtype: str) -> Input:
    return lambda rng, power: rng.normal(size=1 << power).astype(dtype)


def softmax(xp: Any, x: Any) -> Any:
    e = xp.exp(x - x.max(axis=-1, keepdims=True))
    return e / e.sum(axis=-1, keepdims=True)


def layer_norm(xp: Any, x: Any) -> Any:
    return (x - x.mean(-1, keepdims=True)) / xp.sqrt(x.var(-1, keepdims=True) + 1e-5) * x[0] + x[1]


def forces(xp: Any, points: Any) -> Any:
    d = points[:, None] - points[None]
    r2 = (d * d).sum(-1) + 0.01
    return (d / (r2 * xp.sqrt(r2))[..., None]).sum(1)


def life(xp: Any, cells: Any) -> Any:
    around = sum(xp.roll(xp.roll(cells, i, 0), j, 1) for i in (-1, 0, 1) for j in (-1, 0, 1) if i or j)
    return (around == 3) | (cells == 1) & (around == 2)


def heat(xp: Any, u: Any) -> Any:
    return u + 0.2 * (xp.roll(u, 1, 0) + xp.roll(u, -1, 0) + xp.roll(u, 1, 1) + xp.roll(u, -1, 1) - 4 * u)


topic("rows and rolls")
program("copy", lambda xp, x: x + 1, reals(-1))
for length in (10, 128, 1001, 4096, 50_000):
    program(f"softmax of {length}", softmax, reals(-1, length), torch=lambda t, x: t.softmax(x, -1))
for length in (768, 4096):
    program(
        f"layer norm of {length}",
        layer_norm,
        reals(-1, length),
        torch=lambda t, x: t.layer_norm(x, x.shape[-1:], x[0], x[1]),
    )
program("float16 axpy", lambda xp, x, y: 2 * x + y, normal("f2"), normal("f2"))
program("float16 softmax", softmax, reals(-1, 1024, dtype="f2"), torch=lambda t, x: t.softmax(x, -1))
program("all-pairs forces", forces, reals(-1, 3, less=10))
program("life", life, whole(2, dtype="u1"))
program("heat by rolls", heat, reals())
program("column sums", lambda xp, x: x.sum(0), reals())
program("row sums", lambda xp, x: x.sum(1), reals())


def scatter(xp: Any, bins: Any, index: Any, values: Any) -> Any:
    totals = xp.zeros_like(bins)
    xp.scatter_add(totals, index, values) if hasattr(xp, "scatter_add") else xp.add.at(totals, index, values)
    return totals


def put(xp: Any, index: Any, values: Any) -> Any:
    out = xp.zeros_like(values)
    out[index] = values
    return out


def scatter_program(name: str, dtype: str, bins: int, index: Input | None = None) -> None:
    program(
        name,
        scatter,
        lambda rng, power: np.zeros(bins, dtype),
        index or whole(bins, -1),
        normal(dtype),
        torch=lambda t, zeros, index, values: t.zeros_like(zeros).index_add_(0, index, values),
        jax=lambda xp, zeros, index, values: zeros.at[index].add(values),
    )


topic("scatters and selection")
for dtype, bins in itertools.product(("f4", "f8"), (16, 1000, 1 << 16, 1 << 20, 1 << 24)):
    scatter_program(f"scatter {dtype} to {bins}", dtype, bins)
scatter_program("scatter, all to one bin", "f4", 1 << 20, whole(1, -1))
scatter_program(
    "scatter, half to one bin", "f4", 1 << 20, lambda *how: whole(1 << 21, -1)(*how).clip(1 << 20) - (1 << 20)
)
for bins in (256, 1 << 20):
    program(
        f"bincount of {bins}",
        lambda xp, x: xp.bincount(x),
        whole(bins, -1),
        jax=functools.partial(lambda length, xp, x: xp.bincount(x, length=length), bins),
    )
program(
    "histogram",
    lambda xp, x: xp.histogram(x, 100, (-4, 4))[0],
    normal("f4"),
    torch=lambda t, x: t.histc(x, 100, -4, 4),
)
for dtype in ("f4", "f8"):
    program(
        f"put {dtype}",
        put,
        lambda rng, power: rng.permutation(1 << power),
        normal(dtype),
        jax=lambda xp, index, values: xp.zeros_like(values).at[index].set(values),
    )


def torch_median(torch: Any, x: Any) -> Any:
    return torch.median(x) if x.ndim == 1 else torch.median(x, 1).values


def odd(maker: Input) -> Input:
    """PyTorch's median is the lower of the middle two, so it agrees only for odd lengths."""
    return lambda rng, power: np.ascontiguousarray(maker(rng, power)[..., 1:])


for dtype in ("f4", "f8"):
    program(f"median {dtype}", lambda xp, x: xp.median(x), odd(normal(dtype)), torch=torch_median)
for length in (64, 4096, 1 << 16):
    program(f"medians of {length}", lambda xp, x: xp.median(x, 1), odd(reals(-1, length)), torch=torch_median)
program(
    "quartiles",
    lambda xp, x: xp.quantile(x, [0.25, 0.5, 0.75]),
    normal("f4"),
    torch=lambda t, x: t.quantile(x, t.tensor([0.25, 0.5, 0.75], device=x.device)),
    jax=lambda xp, x: xp.quantile(x, xp.asarray([0.25, 0.5, 0.75])),
)
program(
    "argpartition",
    lambda xp, x: x[xp.argpartition(x, 1000)[:1000]].max(),
    normal("f4"),
    torch=lambda t, x: t.topk(x, 1000, largest=False, sorted=False).values.max(),
)


def chained(xp: Any, a: Any, b: Any) -> Any:
    return xp.matmul(a, b, order="fma") if xp.__name__ == "isokern" else a @ b


topic("products")
for dtype, (order, product) in itertools.product(
    ("f4", "f8"), (("", lambda xp, a, b: a @ b), (", fma", chained))
):
    square = reals(dtype=dtype)
    program(f"A @ B, {dtype}{order}", product, square, square)
    program(
        f"A @ B.T, odd, {dtype}{order}",
        functools.partial(lambda product, xp, a, b: product(xp, a[3:, 1:], b[7:, 1:].T), product),
        *[reals(dtype=dtype, less=2)] * 2,
    )
program("A @ B, complex", lambda xp, a, b: a @ b, *[reals(dtype="c8", less=2)] * 2)
for side in (3, 8, 16, 24, 32):
    program(f"A @ B, batch of {side}", lambda xp, a, b: a @ b, *[reals(-1, side, side)] * 2)
program("A @ x", lambda xp, a: a @ a[0], reals())
program("x @ A", lambda xp, a: a[0] @ a, reals())
for side in (3, 64):
    program(f"A.T @ B, {side} columns", lambda xp, a, b: a.T @ b, *[reals(-1, side)] * 2)
