"""Kernels from text, scans, selection and lists."""

import numpy as np
import pyopencl as cl
import pyopencl.array as A
from pyopencl import algorithm, scan
from pyopencl.bitonic_sort import BitonicSort
from pyopencl.elementwise import ElementwiseKernel
from pyopencl.reduction import ReductionKernel
from pyopencl.tools import ScalarArg, VectorArg
from record import THOROUGH, record

context = cl.create_some_context()
queue = cl.CommandQueue(context)
host = np.random.default_rng(0).integers(0, 5, 3000, "i4")
x = A.to_device(queue, host)


def up(values):
    return A.to_device(queue, values)


def kept(results):
    *outs, count, _ = results
    return [outs[0].get()[: count.get()], *(out.get()[: x.size - count.get()] for out in outs[1:]), count]


number = ElementwiseKernel(
    context,
    [VectorArg("i4", "y"), ScalarArg("i4", "k")],
    "if (i == SKIP) PYOPENCL_ELWISE_CONTINUE; y[i] = k * i",
    "number",
    ["-DSKIP=3"],
)
y = up(np.zeros(8, "i4"))
number(y, 2, range=slice(1, 6, 2))
number(y, -1, slice=slice(-2, None), wait_for=[cl.enqueue_marker(queue)]).wait()
record("ranges", y, [0, 2, 0, 0, 0, 10, -6, -7])
y = up(np.zeros((2, 3), "i4", order="F"))
number(y, 1, slice=slice(None))
record("memory order", y, [[0, 2, 4], [1, 0, 5]])

squares = ReductionKernel(context, np.int64, "0", "a + b", "k * i * i", "int k")
out = A.empty(queue, (), np.int64)
record("no arrays", squares(2, range=slice(10), queue=queue, out=out, return_event=True))
record("out", out, 570)

segmented = scan.GenericScanKernel(
    context,
    np.int32,
    "int *x, int *y, int *z",
    "here",
    "across_seg_boundary ? b : a + b",
    "0",
    "y[i] = item; z[i] = prev_item + N",
    is_segment_start_expr="i > 0 && before == 0",
    input_fetch_exprs=[("here", "x", 0), ("before", "x", -1)],
)
y, z = A.empty_like(x), A.empty_like(x)
segmented(x, y, z)
sums = np.concatenate([part.cumsum() for part in np.split(host, np.flatnonzero(host == 0) + 1)])
record("segments", [y, z], [sums, sums - host + host.size])

results = kept(algorithm.partition(x, "ary[i] > limit", [("limit", np.int32(2))]))
record("partition", np.concatenate(results[:2]), np.concatenate([host[host > 2], host[host <= 2]]))
record("partition's count", results[2], np.sum(host > 2))

builder = algorithm.ListOfListsBuilder(
    context,
    [("steps", np.int32), ("halves", np.float32)],
    """void generate(LIST_ARG_DECL USER_ARG_DECL index_type i) {
         for (int k = 0; k < counts[i]; ++k) { APPEND_steps(k + first); APPEND_halves(i / 2.f); }
       }""",
    [VectorArg("i4", "counts"), ScalarArg("i4", "first")],
    count_sharing={"halves": "steps"},
)
lists, _ = builder(queue, x.size, x.data, 10)
record("starts", lists["steps"].starts, [0, *host.cumsum()])
record("steps", lists["steps"].lists, np.concatenate([10 + np.arange(n) for n in host]))
record("halves", lists["halves"].lists, np.arange(x.size).repeat(host) / 2)
record("counts", [lists["steps"].count, lists["halves"].count], [host.sum()] * 2)

if THOROUGH or "isokern" in cl.__name__:
    record("copy_if", kept(algorithm.copy_if(x, "ary[i] == w[0]", [("w", x)]))[0], host[host == host[0]])
    record("remove_if", kept(algorithm.remove_if(x, "ary[i] & 1"))[0], host[host % 2 == 0])
    record("unique", kept(algorithm.unique(x))[0], host[np.diff(host, prepend=-1) != 0])
    record("exclusive", scan.ExclusiveScanKernel(context, "i4", "a + b", "0")(x, "new"), host.cumsum() - host)
    record(
        "inclusive",
        scan.InclusiveScanKernel(context, "i4", "max(a, b)", "0")(x.copy()),
        np.maximum.accumulate(host),
    )
    scan.GenericDebugScanKernel(context, "i4", "int *x, int *y", "x[i]", "a + b", "0", "y[i] = last_item")(
        x, y, size=9
    )
    record("last_item", y[:9], host[:9].sum())
    starts, values, _ = algorithm.KeyValueSorter(context)(queue, x, up(np.arange(3000.0)), 7, np.int32)
    record("keys", starts, np.searchsorted(np.sort(host), range(8)))
    record("values", values, np.argsort(host, kind="stable"))
    keys, order = np.random.default_rng(0).permutation(64).astype("f4"), up(np.arange(64))
    BitonicSort(context)(up(keys), order)
    record("bitonic's indices", order, keys.argsort())
    builder = algorithm.ListOfListsBuilder(
        context,
        [("few", np.int32), ("unused", np.int8)],
        """void generate(LIST_ARG_DECL USER_ARG_DECL index_type i) {
             if (i < 0) APPEND_unused(1);
             for (int k = 0; k < i % 3 * (i % 2); ++k) APPEND_few(i);
           }""",
        [],
        eliminate_empty_output_lists=["few"],
    )
    lists, _ = builder(queue, 8, omit_lists=["unused"])
    record("omitted", list(lists))
    expected = {
        "count": 4, "starts": [0, 1, 3, 4], "lists": [1, 5, 5, 7], "num_nonempty_lists": 3,
        "nonempty_indices": [1, 5, 7], "compressed_indices": [0, 0, 1, 1, 1, 1, 2, 2, 3],
    }  # fmt: skip
    for name, value in expected.items():
        record(f"compact {name}", getattr(lists["few"], name), value)
