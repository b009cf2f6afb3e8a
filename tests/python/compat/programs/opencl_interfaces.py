"""What packages that are built on PyOpenCL use: templates, generated calls, user events and subclasses."""

import struct
import threading

import numpy as np
import pyopencl as cl
import pyopencl.array as ca
from pyopencl.compyte.dtypes import dtype_to_ctype
from pyopencl.elementwise import ElementwiseKernel, ElementwiseTemplate, get_elwise_kernel
from pyopencl.reduction import ReductionKernel, ReductionTemplate
from pyopencl.scan import ScanTemplate
from record import THOROUGH, record

ctx = cl.Context(cl.get_platforms()[0].get_devices()[:1])
q = cl.CommandQueue(ctx)
host = np.arange(40, dtype="i4") % 7
x, out = ca.to_device(q, host), ca.zeros(q, 40, "i4")

scale = ElementwiseTemplate(
    "item_t *out, const item_t *x", "out[i] = x[i] * ${factor}", template_processor="mako"
)
scale.build(ctx, (("item_t", np.int32),), (("factor", 3),))(out, x)
record("elementwise template", out, host * 3)
total = ReductionTemplate("const item_t *x", "0", "a + b", "x[i] + %(more)d", template_processor="printf")
record(
    "reduction template",
    total.build(
        ctx,
        (
            ("item_t", "i4"),
            ("reduction_t", "i8"),
        ),
        (("more", 2),),
    )(x),
    host.sum() + 80,
)
if THOROUGH or "isokern" in cl.__name__:
    running = ScanTemplate(
        "scan_t *out, scan_t *x",
        "own(x[i])",
        "a + b",
        "0",
        "out[i] = item;",
        preamble="WITHIN_KERNEL int own(int k) { return k; }",
    )
    running.build(
        ctx,
        (
            ("scan_t", np.int32),
            ("index_t", np.int32),
        ),
    )(out, x)
    np.testing.assert_array_equal(out.get(), host.cumsum())

add = ElementwiseKernel(ctx, "int *out, int k", "out[i] = k + i")
record("source", "out[i] = k + i" in add.get_kernel(False)[0].program.source, True)
whole = get_elwise_kernel(ctx, "int *out, int k", "out[i] = k + i")
whole(q, (8,), None, out, 5, len(out))
record("whole elementwise kernel", out, 5 + np.arange(40))
largest = ReductionKernel(ctx, "i4", "0", "max(a, b)", "x[i] * 12345", "int *x")
record("stage", "12345" in largest.stage_1_inf.source, True)
record("type name", dtype_to_ctype(np.dtype("u2")))

fill = (
    cl.Program(ctx, "kernel void fill(global int *p, int k, float f) { p[get_global_id(0)] += k * f; }")
    .build()
    .fill
)
fill._set_arg_multi((0, out.data))
fill._set_arg_buf_multi((1, struct.pack("i", 4)))
fill._set_arg_buf_pack_multi((2, b"f", 2.5))
cl.enqueue_nd_range_kernel(q, fill, (40,), None)
record("packed arguments", out, 15 + np.arange(40))

ENGINES = [f"{name}{shape}" for name in ("philox", "threefry") for shape in ("2x32", "4x32", "2x64", "4x64")]
text = "#define R123_USE_PHILOX_64BIT 1\n#define R123_64BIT(x) x##UL\n"
text += "#include <pyopencl-random123/philox.cl>\n#include <pyopencl-random123/threefry.cl>\n"
text += "kernel void draw(global ulong *out) {"
for k, name in enumerate(ENGINES):
    text += f"""{{ {name}_ctr_t c = {{{{get_global_id(0), 5}}}}; {name}_key_t key = {{{{0xfedcba98}}}};
                 key.v[sizeof key / sizeof key.v[0] - 1] += 3;
                 c = {name}_R(7, {name}(c, key), key);
                 out[{k} + 8 * get_global_id(0)] = c.v[0] + 3 * c.v[{name[-4]} - 1]; }}"""
words = ca.zeros(q, 24, "u8")
cl.Program(ctx, text + "}").build().draw(q, (3,), None, words.data)
record("Random123", words)

gate = cl.UserEvent(ctx)
held = cl.enqueue_nd_range_kernel(q, fill, (40,), None, wait_for=[gate])
record("held", held.command_execution_status > cl.command_execution_status.RUNNING, True)
threading.Timer(0.01, gate.set_status, [cl.command_execution_status.COMPLETE]).start()
held.wait()
record("released", out, 25 + np.arange(40))


class Tagged(ca.Array):
    def __init__(self, *given, **named):
        super().__init__(*given, **named)
        self.tag = "mine"


tagged = Tagged(q, (40,), "i4")
tagged.set(host)
for name, result in ("sum", tagged + 1), ("view", tagged[2:9]), ("queue", tagged.with_queue(q)):
    record(f"subclass's {name}", [type(result).__name__, result.tag, result.get()])
