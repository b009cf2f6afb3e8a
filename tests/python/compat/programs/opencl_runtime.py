"""Buffers, programs, events and pools."""

import numpy as np
import pyopencl as cl
import pyopencl.array
import pyopencl.tools as T
from pyopencl._cluda import CLUDA_PREAMBLE
from record import record, record_table

ctx = cl.Context(cl.get_platforms()[0].get_devices()[:1])
q, mf = cl.CommandQueue(ctx), cl.mem_flags
host = np.arange(64, dtype="i4")


def fresh():
    return cl.Buffer(ctx, mf.READ_WRITE | mf.COPY_HOST_PTR, hostbuf=host)


def read(buffer, event=None):
    out = np.empty(buffer.size // 4, "i4")
    cl.enqueue_copy(q, out, buffer, wait_for=event and [event])
    return out


macros = "\n".join(line for line in CLUDA_PREAMBLE.splitlines() if line.startswith("#define"))
program = cl.Program(
    ctx,
    macros
    + """
    KERNEL void sums(GLOBAL_MEM int *x, LOCAL_MEM_ARG int *part) {
      part[LID_0] = x[get_global_id(0)];
      for (int step = LDIM_0 / 2; step; step /= 2) {
        local_barrier();
        if (LID_0 < step) part[LID_0] += part[LID_0 + step];
      }
      local_barrier();
      x[get_global_id(0)] = part[0];
    }
    KERNEL void add(GLOBAL_MEM int *x, int2 k, float s, GLOBAL_MEM int *more) {
      x[get_global_id(0)] += k.x * k.y + s + BASE + (more != 0);
    }""",
).build("-DBASE=100 -cl-mad-enable")
add, two = cl.Kernel(program, "add"), cl.cltypes.make_int2(2, 3)

x = fresh()
event = program.sums(q, (4,), (16,), x, cl.LocalMemory(64), g_times_l=True)
record("local memory", read(x, event), host.reshape(4, 16).sum(1).repeat(16))
x = fresh()
add(q, (60,), None, x, two, np.float32(1), None, global_offset=(4,))
record("offset", read(x), host + 107 * (host >= 4))
typed, x = cl.Kernel(program, "add"), fresh()
typed.set_scalar_arg_dtypes([None, cl.cltypes.int2, np.float32, None])
typed.set_args(x, two, 2, x)
cl.enqueue_nd_range_kernel(q, typed, host.shape, None).wait()
record("typed arguments", read(x), host + 109)

x, y = fresh(), fresh()
cl.enqueue_copy(q, x, y, byte_count=8, src_offset=40, dst_offset=4)
cl.enqueue_copy(q, x, np.int32([-1]), dst_offset=12)
cl.enqueue_fill_buffer(q, x, np.int32([7, 8, 9, 10]), 16, 32)
record("copies", read(x)[:13], [0, 10, 11, -1, 7, 8, 9, 10, 7, 8, 9, 10, 12])
box = np.zeros((3, 4), "i4")
cl.enqueue_copy(
    q,
    box,
    y,
    buffer_origin=(4, 2),
    host_origin=(8, 1),
    region=(8, 2),
    buffer_pitches=(32,),
    host_pitches=(16,),
)
record("rectangle", box, [[0, 0, 0, 0], [0, 0, 17, 18], [0, 0, 25, 26]])
cl.enqueue_copy(q, y[128:], np.asfortranarray(box))
record("sub-buffer", read(y)[32:44], box.ravel("F"))
mapped, _ = cl.enqueue_map_buffer(q, y, cl.map_flags.READ | cl.map_flags.WRITE, 8, (2, 2), "i4")
with mapped.base:
    mapped *= -1
record("mapped", read(y)[:7], [0, 1, -2, -3, -4, -5, 6])
shared = host.copy()
z = cl.Buffer(ctx, mf.USE_HOST_PTR, hostbuf=shared)
add(q, (64,), None, z, two, np.float32(0), None)
cl.enqueue_map_buffer(q, z, cl.map_flags.READ, 0, 64, "i4")[0].base.release(q)
record("host pointer", shared, host + 106)

pool = T.MemoryPool(T.ImmediateAllocator(q))
counts = []
for _ in range(2):
    block = cl.array.empty(q, 250, "f4", allocator=pool)
    counts += [
        pool.active_blocks,
        pool.held_blocks,
        pool.active_bytes,
        pool.managed_bytes,
        block[1:].allocator is pool,
    ]
    del block
record("pool", [*counts, pool.active_blocks, pool.held_blocks], [1, 0, 1000, 1023, 1] * 2 + [0, 1])
record(
    "bins", [(pool.bin_number(n), pool.alloc_size(pool.bin_number(n))) for n in (1, 3, 16, 17, 100, 10**9)]
)

one, fields = np.float32(1), np.dtype([("t", "u1"), ("v", "f4", 3), ("w", cl.cltypes.float2)])
record_table(
    """cl.Buffer(ctx, mf.READ_WRITE, 0) ; cl.Buffer(ctx, mf.COPY_HOST_PTR, 4)
    cl.Buffer(ctx, mf.COPY_HOST_PTR, 999, host) ; cl.Buffer(ctx, mf.COPY_HOST_PTR, hostbuf=host[::2])
    cl.enqueue_copy(q, np.ones(99), x) ; cl.enqueue_copy(q, host, host)
    cl.enqueue_marker(q).profile.start ; add(q, (1,), None, x, two, 1.0, None)
    add(q, (1,), None, x, two, np.float64(1), None) ; add(q, (1,), None, x)
    add(q, (3,), (2,), x, two, one, None) ; add(q, 1, None, x, two, one, None)
    add(q, (0,), None, x, two, one, None) ; program.nope ; cl.Kernel(program, "nope")
    cl.Program(ctx, "oops").build() ; program.kernel_names ; add.get_info(cl.kernel_info.NUM_ARGS)
    add.function_name ; x.get_info(cl.mem_info.SIZE) ; x == x ; x == y
    q.device.get_info(cl.device_info.ADDRESS_BITS) ; q.device == ctx.devices[0]
    cl.status_code.to_string(-54) ; T.dtype_to_ctype("u4") ; T.dtype_to_ctype(cl.cltypes.int8)
    T.dtype_to_ctype("f2") ; T.dtype_to_ctype("c8") ; T.get_or_register_dtype("unsigned")
    T.get_or_register_dtype("float", "i4") ; T.VectorArg("f4", "x").declarator()
    T.match_dtype_to_c_struct(q.device, "s", fields)""",
    dict(globals()),
)
for table in (
    "status_code",
    "device_info",
    "mem_flags",
    "mem_info",
    "program_info",
    "kernel_info",
    "event_info",
):
    record(table, {name: value for name, value in vars(getattr(cl, table)).items() if name.isupper()})
