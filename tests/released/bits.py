"""Results whose every bit is pinned."""

import numpy as np
from common import both_ways, expect, pinned, reals, words

import isokern as ik

REALS = ("float32", "float64")


def uploaded(seed, *shape, dtype):
    return ik.asarray(reals(seed, *shape, dtype=dtype))


def products(device):
    shapes = [(5, 7, 3), (64, 256, 64), (67, 301, 45), (3, 5000, 2)]
    for dtype, chosen in [("float32", shapes), ("float64", shapes[1:3]), ("complex64", shapes[2:3])]:
        for rows, inner, columns in chosen:
            a, b = uploaded(1, rows, inner, dtype=dtype), uploaded(2, inner, columns, dtype=dtype)
            expect(a @ b, a.get() @ b.get(), 1e-3)
            pinned(f"matmul {dtype} {rows}x{inner}x{columns}", ik.matmul(a, b))
    a, b = uploaded(3, 4, 33, 70, dtype="float32"), uploaded(4, 70, 19, dtype="float32")
    pinned("matmul of a stack", a @ b)
    pinned("matmul of transposes", b.T @ a[0].T)
    pinned("matmul with vectors", a[0] @ a[1, 0], a[1, 0] @ b, a[1, 0] @ a[1, 1])
    pinned("other products", ik.dot(a[0], b), ik.tensordot(a, b, 1), ik.vecdot(a[0], a[1]), ik.vdot(a, a))


def sums(device):
    for dtype in (*REALS, "complex64"):
        x = uploaded(5, 1_000_003, dtype=dtype)
        expect(x.sum(), x.get().sum(), 1e-2)
        pinned(f"sum {dtype}", *(x[:count].sum() for count in (7, 1000, 65_537, None)))
    x = uploaded(6, 37, 129, 53, dtype="float32")
    pinned("sums along axes", x.sum(0), x.sum(1), x.sum(2), x.sum((0, 2)))
    pinned("sum of a view", x.T[::2, ::-1].sum())
    pinned("sums of expressions", (x * x + x).sum(), (1 + x / 1024).prod(), x.sum(dtype=ik.float64))
    pinned("moments", x.mean(), x.var(), x.std(ddof=1), ik.norm(x))
    pinned("compensated statistics", *ik.statistics(x, compensated=True)[1:])
    kernel = ik.ReductionKernel(ik.float32, "0", "a + b", "x[i] * x[i] + x[i]", "const float *x")
    pinned("ReductionKernel", kernel(x))


def scans(device):
    for dtype in REALS:
        x = uploaded(7, 300_007, dtype=dtype)
        expect(x.cumsum(), x.get().cumsum(dtype=np.float64).astype(dtype), 1e-2)
        pinned(f"cumsum {dtype}", x[:7].cumsum(), x[:1000].cumsum(), x.cumsum())
    x = uploaded(8, 301, 157, dtype="float32")
    pinned("cumsum along axes", x.cumsum(0), x.cumsum(1))
    pinned("cumprod", (1 + x / 64).cumprod())
    segmented = ik.ScanKernel(
        ik.float32, "const float *x, float *out", "x[i]", "a + b", "0", "out[i] = item - prev_item / 2",
        is_segment_start_expr="i % 5003 == 0",
    )  # fmt: skip
    out = ik.empty_like(x)
    segmented(x, out)
    pinned("segmented ScanKernel", out)


def math(device):
    for dtype, complex_dtype in zip(REALS, ("complex64", "complex128"), strict=True):
        unit = reals(9, 2000, dtype=dtype)
        scale = (np.uint64(1) << (words(10, 2000) % np.uint64(60))).astype(dtype) / 2**30
        hosts = unit, unit * 16, unit * scale, abs(unit) * scale, abs(unit) * scale + 1
        unit, medium, wide, positive, above_one = map(ik.asarray, hosts)
        table = [
            ("asin acos atanh", [unit]),
            ("exp exp2 exp10 expm1 sinh cosh tanh erf erfc tgamma", [medium]),
            ("sin cos tan sinpi cospi atan asinh cbrt reciprocal degrees radians", [wide]),
            ("sqrt rsqrt log log2 log10 log1p lgamma", [positive]),
            ("acosh", [above_one]),
            ("pow", [positive, unit]),
            ("atan2 hypot logaddexp fmod remainder divide", [wide, medium]),
            ("fma", [wide, medium, unit]),
        ]
        results = {name: getattr(ik, name)(*given) for names, given in table for name in names.split()}
        z, w = uploaded(11, 2000, dtype=complex_dtype), uploaded(12, 2000, dtype=complex_dtype)
        results |= {f"complex {name}": getattr(ik, name)(z) for name in "abs angle exp log sqrt sin".split()}
        results |= {
            "complex multiply": z * w,
            "complex divide": z / w,
            "not contracted": wide * medium + unit,
        }
        ik.eval(list(results.values()))
        for name, result in results.items():
            pinned(f"{name} {dtype}", result)
    x = uploaded(13, 2000, dtype="float32")
    ik.ElementwiseKernel("float *x", "x[i] = sin(x[i]) * exp(x[i]) + approx_log(2 + x[i], 5)")(x)
    pinned("math in kernel text", x)


def draws(device):
    for engine in (ik.random.Philox, ik.random.Threefry):
        by_name, by_position = both_ways(engine, seed=2**63 + 12345, device=device)
        assert isinstance(by_name, ik.random.Generator) and by_name.device == device
        calls = [
            ("uniform", {"shape": 1001}),
            ("uniform", {"shape": 1001, "dtype": ik.float64, "low": -3, "high": 0.7}),
            ("normal", {"shape": 1001}),
            ("normal", {"shape": 1001, "dtype": ik.float64, "mean": 2, "sigma": 0.3}),
            ("integers", {"shape": 1001, "dtype": ik.int32, "low": -5, "high": 2**31 - 1, "endpoint": True}),
            ("integers", {"shape": 1001, "dtype": ik.uint64, "low": 1, "high": 2**63 + 2**62}),
            ("bernoulli", {"shape": 1001, "probability": 0.3}),
        ]
        drawn = ik.eval([getattr(by_name, method)(**named) for method, named in calls])
        again = ik.eval([getattr(by_position, method)(*named.values()) for method, named in calls])
        for number, (first, second) in enumerate(zip(drawn, again, strict=True)):
            expect(second, first.get())
            pinned(f"{engine.__name__} draw {number}", first)
        assert by_name.next_draw() == len(calls)
        pinned(f"{engine.__name__} spawned", by_name.spawn().uniform((7, 143)))
    rng = ik.random.Philox(42)
    pinned("a complex draw", rng.uniform(500, ik.complex64))
    pinned("a far part of a draw", rng.uniform(10**12)[10**11 : 10**11 + 100].copy())
    out = ik.empty(100, ik.float32)
    own = ik.ElementwiseKernel("float *x, ulong seed, ulong draw", "x[i] = philox_uniform(seed, draw, i)")
    own(out, 42, rng.next_draw())
    expect(out, ik.Generator({"engine": "philox", "seed": 42, "draws": 2}).uniform(100).get())


def wave(device):
    grid = ik.grid.Grid((12, 10, 9), box=(1, 2, 3), device=device)
    for scheme, order in [("rk54", 2), ("rk4", 4)]:
        f, v = ik.grid.Field(grid, halo=order // 2), ik.grid.Field(grid)
        f[...], v[...] = reals(14, *grid.shape), reals(15, *grid.shape)
        stepper = ik.grid.Stepper([f, v], lambda t, f=f, v=v, n=order: [v, ik.grid.laplacian(f, n)], scheme)
        for step in range(3):
            stepper.step(step / 128, 1 / 128)
        pinned(f"wave {scheme}", f, v)
    pinned("sums over a grid", grid.sum(f), grid.mean(f))
    system = ik.grid.ScalarFields(grid, 2, lambda p, q: p * p / 2 + p * p * q * q)
    system.values[...] = reals(16, 2, *grid.shape)
    system.step(0, 1 / 128, lambda t: (1 + t, 0.25))
    pinned("scalar fields", system.values, system.velocities)
