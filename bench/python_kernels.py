"""Kernels written in Python, beside the same kernels as text and beside Numba. It prints a table."""

import argparse
import ast
import inspect
import math
import time
from typing import Any

import numpy as np
from timing import Library, race

import isokern as ik

TEXT = """
kernel void scale_add(global float *out, global const float *x, global const float *y, float a) {
  const long i = get_global_id(0);
  out[i] = a * x[i] + y[i];
}
kernel void smooth(global float *out, global const float *x, long n, long m) {
  const long i = get_global_id(1), j = get_global_id(0);
  if (i > 0 && i < n - 1 && j > 0 && j < m - 1)
    out[i * m + j] = 0.25f * (x[(i - 1) * m + j] + x[(i + 1) * m + j] + x[i * m + j - 1] + x[i * m + j + 1]);
}
kernel void periodic(global float *out, global const float *x, long n, long m) {
  const long i = get_global_id(1), j = get_global_id(0);
  out[i * m + j] = x[(i + n - 1) % n * m + j] + x[(i + 1) % n * m + j] + x[i * m + (j + m - 1) % m] +
                   x[i * m + (j + 1) % m] - 4 * x[i * m + j];
}
kernel void escape(global int *out, global const double *re, global const double *im, long limit) {
  const long i = get_global_id(1), j = get_global_id(0);
  double x = 0, y = 0;
  long n = 0;
  for (; n < limit && x * x + y * y <= 4; ++n) {
    const double next = x * x - y * y + re[j];
    y = 2 * x * y + im[i], x = next;
  }
  out[i * get_global_size(0) + j] = n;
}
kernel void potential(global double *out, global const double *p, long n) {
  const long i = get_global_id(0);
  double total = 0;
  for (long j = 0; j < n; ++j) {
    const double x = p[3 * i] - p[3 * j], y = p[3 * i + 1] - p[3 * j + 1], z = p[3 * i + 2] - p[3 * j + 2];
    total += 1 / sqrt(x * x + y * y + z * z + 0.01);
  }
  out[i] = total;
}
"""


def scale_add(out: Any, x: Any, y: Any, a: Any) -> None:
    i = ik.index()
    out[i] = a * x[i] + y[i]


def smooth(out: Any, x: Any) -> None:
    i, j = ik.index()
    if 0 < i < x.shape[0] - 1 and 0 < j < x.shape[1] - 1:
        out[i, j] = 0.25 * (x[i - 1, j] + x[i + 1, j] + x[i, j - 1] + x[i, j + 1])


def periodic(out: Any, x: Any) -> None:
    i, j = ik.index()
    n, m = x.shape
    out[i, j] = x[i - 1, j] + x[(i + 1) % n, j] + x[i, j - 1] + x[i, (j + 1) % m] - 4 * x[i, j]


def escape(out: Any, re: Any, im: Any, limit: int) -> None:
    i, j = ik.index()
    x = y = 0.0
    n = 0
    while n < limit and x * x + y * y <= 4:
        x, y = x * x - y * y + re[j], 2 * x * y + im[i]
        n += 1
    out[i, j] = n


def potential(out: Any, p: Any) -> None:
    i = ik.index()
    total = 0.0
    for j in range(len(p)):
        x, y, z = p[i, 0] - p[j, 0], p[i, 1] - p[j, 1], p[i, 2] - p[j, 2]
        total += 1 / math.sqrt(x * x + y * y + z * z + 0.01)
    out[i] = total


def numbas(item: Any, rank: int) -> Any:
    """The function's own lines inside Numba's parallel loop."""
    import numba

    node: Any = ast.parse(inspect.getsource(item)).body[0]
    loops: Any = ast.parse(
        "for row in prange(len(out)):\n  i = int64(row)\n  for j in range(out.shape[1]): 0"
    )
    outer = loops.body[0]
    if rank == 1:
        outer.body[1:] = node.body[1:]
    else:
        outer.body[1].body = node.body[1:]
    node.body = [outer]
    names = {**globals(), "prange": numba.prange, "int64": np.int64}
    exec(ast.unparse(node), names)
    return numba.njit(names[node.name], parallel=True, error_model="numpy")


def cases(device: ik.Device) -> dict[Any, tuple[tuple[Any, ...], tuple[Any, ...]]]:
    """The function's arguments, and what the text takes besides."""
    rng, side = ik.random.Philox(1, device), 8192 if device.is_gpu else 2048
    x, y, out = ik.eval(
        rng.uniform((side, side)), rng.uniform(side * side), ik.zeros((side, side), "f4", device)
    )
    re, im = (ik.linspace(low, 1, side // 4, device=device).copy() for low in (-2, -1))
    points = rng.uniform((side * (8 if device.is_gpu else 2), 3), "f8").copy()
    return {
        scale_add: ((out.ravel(), x.ravel(), y, np.float32(2.5)), ()),
        smooth: ((out, x), x.shape),
        periodic: ((out, x), x.shape),
        escape: ((ik.zeros((len(im), len(re)), "i4", device), re, im, 200), ()),
        potential: ((ik.zeros(len(points), device=device), points), (len(points),)),
    }


def compare(item: Any, given: tuple[Any, ...], more: tuple[Any, ...], device: ik.Device) -> None:
    out, name = given[0], item.__name__
    kernel, text = ik.kernel(item), ik.Program(TEXT).kernel(name)
    start = time.thread_time()
    kernel.source(*given)
    translation = 1e3 * (time.thread_time() - start)
    works = {
        "Python": lambda: kernel(*given),
        "text": lambda: text(*given, *more, global_size=out.shape[::-1]),
    }
    results = []
    for work in works.values():
        out[...] = 0
        work()
        results.append(out.get().copy())
    np.testing.assert_array_equal(*results)
    if not device.is_gpu:
        host, peer = (
            tuple(a.get().copy() if isinstance(a, ik.Array) else a for a in given),
            numbas(item, out.ndim),
        )
        works["Numba"] = lambda: peer(*host)
        host[0][...] = 0
        peer(*host)
        np.testing.assert_allclose(host[0], results[0], atol=1e-5)
    ms = race(
        [Library(side, {"": work}, device.synchronize) for side, work in works.items()], "", device.is_gpu
    )
    ratios = " | ".join(f"{ms['Python'] / ms[side]:.2f}" if side in ms else "" for side in ("text", "Numba"))
    print(f"| {name} | {ms['Python']:.3g} | {ratios} | {translation:.1f} |", flush=True)


def warm_calls(device: ik.Device) -> None:
    kernel = ik.kernel(scale_add)
    out, x, y = ik.eval(*(ik.zeros(8, "f4", device) for _ in range(3)))
    text = ik.Program(TEXT).kernel("scale_add")
    works = {"Python": lambda: kernel(out, x, y, 2.5), "text": lambda: text(out, x, y, 2.5, global_size=8)}
    ms = race(
        [Library(side, {"": work}, device.synchronize) for side, work in works.items()], "", device.is_gpu
    )
    print(f"\nA warm call takes {1e3 * ms['Python']:.2f} us, and the text's {1e3 * ms['text']:.2f} us.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device")
    device = ik.device(parser.parse_args().device)
    ik.kernel(scale_add).source(*ik.zeros((3, 1), device=device), 1)  # This imports the translator.
    print("| kernel | ms | over the text | over Numba | ms to translate |\n| --- | --- | --- | --- | --- |")
    for item, (given, more) in cases(device).items():
        compare(item, given, more, device)
    warm_calls(device)


if __name__ == "__main__":
    main()
