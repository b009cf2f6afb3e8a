"""The workloads that PyOpenCL can run, as its users write them."""

import math

import numpy as np
import pyopencl as cl
import pyopencl.array as cla
import pyopencl.clmath
import pyopencl.clrandom
import pyopencl.tools
from pyopencl import cltypes
from pyopencl.algorithm import RadixSort
from pyopencl.bitonic_sort import BitonicSort
from pyopencl.elementwise import ElementwiseKernel
from pyopencl.reduction import ReductionKernel
from record import record

context = cl.create_some_context()
queue = cl.CommandQueue(context, properties=cl.command_queue_properties.PROFILING_ENABLE)
rng = np.random.default_rng(1)
flags = cl.mem_flags


def upload(host, dtype=None):
    return cla.to_device(queue, np.asarray(host, dtype))


def total(dtype, arguments, expression, preamble=""):
    return ReductionKernel(context, dtype, "0", "a + b", expression, arguments, preamble=preamble)


def function_chain():
    steps = "cos acos sin asin tan atan cosh acosh sinh asinh tanh atanh exp log sqrt".split()
    source = f"""
        float S(float x) {{ {" ".join(f"x = {name}(x);" for name in steps)} return pow(x, 2); }}
        __kernel void chain(__global const float *a, __global const float *b, __global float *c) {{
          int i = get_global_id(0);
          float x = a[i], y = b[i];
          for (int k = 0; k < 16; ++k) {{ x = S(x); y = S(y); }}
          c[i] = x + y;
        }}"""
    a, b = rng.uniform(0.3, 0.9, (2, 5000)).astype("f4")
    inputs = [cl.Buffer(context, flags.READ_ONLY | flags.COPY_HOST_PTR, hostbuf=x) for x in (a, b)]
    output, c = cl.Buffer(context, flags.WRITE_ONLY, a.nbytes), np.empty_like(a)
    event = cl.Program(context, source).build().chain(queue, a.shape, None, *inputs, output)
    event.wait()
    assert event.profile.end > event.profile.start >= event.profile.queued
    cl.enqueue_copy(queue, c, output)
    record("function chain", c, a + b, atol=1e-3)


def host_against_device():
    x = rng.uniform(0.5, 1.5, 2000).astype("f4")
    terms = [np.float32(1 / math.factorial(k)) for k in range(6, -1, -1)]
    horner = "".join(f"p = p * x[i] + {float(term).hex()}f;" for term in terms)
    y = cla.empty(queue, x.shape, x.dtype)
    ElementwiseKernel(context, "float *x, float *y", f"float p = 0; {horner} y[i] = p")(upload(x), y)
    record("polynomial", y, np.polyval(terms, x), rtol=1e-6)
    record("log", cl.clmath.log(upload(x)) + y, np.log(x) + y.get(), rtol=1e-6)


def ellipse_fit():
    angle = np.linspace(0, 2 * np.pi, 256, endpoint=False)
    points = (2.5 * np.cos(angle) + 1j * math.sqrt(1.25) * np.sin(angle)) * (2 - 1j) / math.sqrt(5)
    misfit = total(
        np.float64,
        "double2 *p, double a, double2 f, double2 g",
        "pown(distance(p[i], f) + distance(p[i], g) - 2 * a, 2)",
    )
    p = upload(points.view(cltypes.double2))

    def cost(v):
        return misfit(p, v[0], cltypes.make_double2(*v[1:3]), cltypes.make_double2(*v[3:])).get()[()] / p.size

    v, unit = np.array([2.4, 1.8, -0.8, -1.9, 1.1]), 1e-4 * np.eye(5)
    for _ in range(8):  # Newton's method, on differences.
        slope = [(cost(v + e) - cost(v - e)) / 2e-4 for e in unit]
        bend = [[(cost(v + e + d) - cost(v + e) - cost(v + d) + cost(v)) / 1e-8 for d in unit] for e in unit]
        v -= np.linalg.solve(bend, slope)
    record("ellipse", v, [2.5, 2, -1, -2, 1], atol=1e-4)


def option_price():
    generator = cl.clrandom.PhiloxGenerator(context, seed=3)
    price = cla.zeros(queue, 200_000, np.float32).fill(100)
    step = ElementwiseKernel(
        context, "float *s, float *z, float mu, float sigma", "s[i] *= exp(mu + sigma * z[i])"
    )
    for _ in range(4):
        step(price, generator.normal(queue, price.shape, np.float32), 0.03 / 4, 0.1)
    payoff = total(np.float32, "float *s", "fmax(s[i] - 100, 0)")(price).get()
    record("option", math.exp(-0.05) * float(payoff) / price.size, 10.4506, atol=0.25)


def solvers():
    n = 32
    matrix, b = rng.random((n, n)) + n * np.eye(n), rng.random(n)
    product = ElementwiseKernel(
        context,
        "double *y, double *A, double *x",
        "y[i] = 0; for (int j = 0; j < n; ++j) y[i] += A[i * n + j] * x[j]",
    )
    on_device, right, scale = upload(matrix), upload(b), upload(1 / np.diag(matrix))
    x, y = cla.zeros_like(right), cla.empty_like(right)
    for count in range(1, 200):  # noqa: B007
        product(y, on_device, x)
        if cla.dot(right - y, right - y).get() < 1e-20:
            break
        x = x + scale * (right - y)
    record("jacobi", x, np.linalg.solve(matrix, b), atol=1e-10)
    record("jacobi's steps", count)


def step_size_control():
    x, y, z = rng.normal(size=(3, 1000))
    norm = total(
        np.float64,
        "double atol, double rtol, double *x, double *y, double *z",
        "pown(x[i] / (atol + rtol * fmax(fabs(y[i]), fabs(z[i]))), 2)",
    )
    expected = np.sum((x / (0.1 + 0.01 * np.maximum(abs(y), abs(z)))) ** 2)
    record("step size", norm(0.1, 0.01, *map(upload, (x, y, z))), expected, rtol=1e-12)


def qubit():
    state = rng.normal(size=2048).astype("f4").view("c8")
    zero = total(
        np.float32,
        "cfloat_t *v, int t",
        "i >> t & 1 ? 0 : cfloat_abs_squared(v[i])",
        "#include <pyopencl-complex.h>",
    )
    record("qubit", zero(upload(state), 3), np.sum(abs(state.reshape(-1, 2, 8)[:, 0]) ** 2), rtol=1e-5)


def sandpile():
    source = """__kernel void topple(__global const int *old, __global int *new, __global int *changed) {
        int x = get_global_id(0), y = get_global_id(1), at = y * N + x, sum = old[at] % 4;
        if (x > 0) sum += old[at - 1] / 4;
        if (x < N - 1) sum += old[at + 1] / 4;
        if (y > 0) sum += old[at - N] / 4;
        if (y < N - 1) sum += old[at + N] / 4;
        new[at] = sum;
        if (sum != old[at]) atomic_inc(changed);
    }"""
    topple = cl.Program(context, source).build(["-D", "N=16"]).topple
    pile = np.zeros((16, 16), "i4")
    pile[8, 8] = 500
    old, new, changed = upload(pile), upload(pile), upload([1], "i4")
    while changed.get()[0]:
        changed.set(np.zeros(1, "i4"))
        topple(queue, (16, 16), None, old.data, new.data, changed.data)
        old, new = new, old
    while pile.max() > 3:
        spill = np.pad(pile // 4, 1)
        pile = pile % 4 + spill[2:, 1:-1] + spill[:-2, 1:-1] + spill[1:-1, 2:] + spill[1:-1, :-2]
    record("sandpile", old, pile)


def losses():
    p, t = rng.uniform(0.1, 0.9, (2, 1000)).astype("f4")
    guess, truth = upload(p), upload(t)
    record("squared error", cla.sum((guess - truth) ** 2), np.sum((p - t) ** 2), rtol=1e-5)
    record("cross-entropy", cla.sum(truth * cl.clmath.log(guess)), np.sum(t * np.log(p)), rtol=1e-5)
    mask = cl.clrandom.rand(queue, 100_000, np.float32) >= np.float32(0.25)
    record("dropout", [mask.dtype.itemsize, mask.get().mean()], [1, 0.75], atol=0.02)


def image_statistics():
    image = rng.integers(0, 256, (40, 50), "u1")
    preamble = """
        float8 start(float v) { return (float8)(v, v, 1, v, v, 0, 0, 0); }
        float8 merge(float8 a, float8 b) {
          if (a.s2 == 0 || b.s2 == 0) return a.s2 == 0 ? b : a;
          float count = a.s2 + b.s2, step = b.s4 - a.s4;
          return (float8)(min(a.s0, b.s0), max(a.s1, b.s1), count, a.s3 + b.s3, a.s4 + step * b.s2 / count,
                          a.s5 + b.s5 + step * step * a.s2 * b.s2 / count, 0, 0);
        }"""
    statistics = ReductionKernel(
        context,
        cltypes.float8,
        "(float8)(0)",
        "merge(a, b)",
        "start(v[i])",
        "__global const uchar *v",
        preamble=preamble,
    )
    expected = [
        image.min(),
        image.max(),
        image.size,
        image.sum(),
        image.mean(),
        image.var() * image.size,
        0,
        0,
    ]
    record("statistics", statistics(upload(image)).get().item(), expected, rtol=1e-5)


def bounding_box():
    fields = np.dtype([("at", "i8"), ("low", "f4"), ("high", "f4"), ("any", "u1")])
    box, declaration = cl.tools.match_dtype_to_c_struct(context.devices[0], "box", fields)
    box = cl.tools.get_or_register_dtype("box", box)
    preamble = """
        box point(long at, float x, float y, uchar any) { box p = {at, x, y, any}; return p; }
        box merge(box a, box b) {
          if (!a.any || !b.any) return a.any ? a : b;
          box p = b.low < a.low || (b.low == a.low && b.at < a.at) ? b : a;
          p.high = fmax(a.high, b.high);
          return p;
        }"""
    x, y = rng.integers(0, 50, (2, 3000)).astype("f4")
    find = ReductionKernel(
        context,
        box,
        "point(0, 0, 0, 0)",
        "merge(a, b)",
        "point(i, x[i], y[i], 1)",
        "float *x, float *y",
        preamble=declaration + preamble,
    )
    record("box", find(upload(x), upload(y)).get().item(), [x.argmin(), x.min(), y.max(), 1])
    record("box's layout", [box.itemsize, *(box.fields[name][1] for name in box.names)], [24, 0, 8, 12, 16])


def cell_vectors():
    a, b = rng.random((2, 100, 8), "f4")
    out = cla.empty(queue, 100, np.float32)
    kernel = ElementwiseKernel(
        context,
        "float *out, float8 *a, float8 *b, float s",
        "float8 c = a[i] + s * b[i]; out[i] = dot(c.s0123, c.s4567)",
    )
    kernel(out, upload(a.view(cltypes.float8)), upload(b.view(cltypes.float8)), 2)
    record("cells", out, np.sum((a + 2 * b)[:, :4] * (a + 2 * b)[:, 4:], 1), rtol=1e-5)


def sort_race():
    keys = rng.integers(0, 2**16, 5000, "u4")
    sort = RadixSort(context, "uint *keys, int *at", "keys[i]", ["keys", "at"])
    (ordered, order), _ = sort(upload(keys), upload(np.arange(5000), "i4"), key_bits=16)
    record("radix", [ordered, order], [np.sort(keys), np.argsort(keys, kind="stable")])
    rows = rng.random((2, 4, 3), "f4")
    record("bitonic", BitonicSort(context)(upload(rows), axis=1)[0], np.sort(rows, 1))


STENCIL = """
    #define AT(x, y, z) f[(((x) & 7) * 8 + ((y) & 7)) * 8 + ((z) & 7)]
    double laplacian(__global const double *f, int i) {
      int x = i / 64, y = i / 8, z = i;
      return AT(x + 1, y, z) + AT(x - 1, y, z) + AT(x, y + 1, z) + AT(x, y - 1, z) + AT(x, y, z + 1)
           + AT(x, y, z - 1) - 6 * AT(x, y, z);
    }"""


def wave_equation():
    mode = np.sin(2 * np.pi * np.indices((8, 8, 8)).sum(0) / 8)
    frequency, dt = math.sqrt(6 - 6 * math.cos(2 * np.pi / 8)), 0.01
    advance = ElementwiseKernel(
        context,
        "double *old, double *f, double dt",
        "old[i] = 2 * f[i] - old[i] + dt * dt * laplacian(f, i)",
        preamble=STENCIL,
    )
    old, now = upload(mode * math.cos(frequency * dt)), upload(mode)
    for _ in range(100):
        advance(old, now, dt)
        old, now = now, old
    record("wave", now, mode * math.cos(frequency), atol=1e-4)


def scalar_fields():
    p, q = rng.random((2, 8, 8, 8))
    energy = total(
        np.float64,
        "double *p, double *q",
        "(p[i] * (p[i] * (1 + q[i] * q[i]) - laplacian(p, i)) + q[i] * (q[i] - laplacian(q, i))) / 2",
        STENCIL,
    )
    gradients = sum(np.sum((np.roll(f, 1, axis) - f) ** 2) for f in (p, q) for axis in range(3))
    record(
        "energy",
        energy(upload(p), upload(q)),
        (np.sum(p**2 + q**2 + (p * q) ** 2) + gradients) / 2,
        rtol=1e-13,
    )


WORKLOADS = [function_chain, host_against_device, ellipse_fit, option_price, solvers, step_size_control]
WORKLOADS += [qubit, sandpile, losses, image_statistics, bounding_box, cell_vectors, sort_race]
for workload in [*WORKLOADS, wave_equation, scalar_fields]:
    workload()
