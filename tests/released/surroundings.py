"""The package's names, devices, the cache, the profiler, and other libraries."""

import importlib
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from common import DATA, expect, raises, reals

import isokern as ik
import isokern.compat

A = reals(1, 3, 4)
X = reals(2, 64, dtype="float32")


def names(device):
    """Each key is a module, or after a colon a class in it."""
    missing = []
    for place, members in json.loads((DATA / "names.json").read_text()).items():
        module, _, name = place.partition(":")
        owner = importlib.import_module(module)
        owner = getattr(owner, name) if name else owner
        missing += [f"{place}.{member}" for member in members.split() if not hasattr(owner, member)]
    assert not missing, missing
    assert isinstance(ik.__version__, str)


def devices(device):
    assert device in ik.devices() and ik.devices()[0].name == "cpu"
    assert (
        device == ik.default_device() == ik.device() == ik.device(name=device.name) == ik.Device(name=device)
    )
    assert str(device) == device.name and {device: 1}[ik.Device(device.name)] == 1
    assert device.kind in ("cpu", "opencl", "cuda") and device.name.startswith(device.kind)
    for kind, members in [
        (str, "model vendor platform driver same_bits_gap"),
        (bool, "is_gpu has_double same_bits"),
        (int, "index memory_bytes local_memory_bytes max_group_threads compute_units"),
    ]:
        assert all(isinstance(getattr(device, member), kind) for member in members.split())
    assert set(ik.absent_backends()).isdisjoint(found.kind for found in ik.devices())
    ik.set_default_device(device="cpu")
    assert ik.empty(1).device.kind == "cpu"
    ik.set_default_device(device)
    threads = ik.cpu_threads()
    ik.set_cpu_threads(count=1)
    assert ik.cpu_threads() == 1
    ik.set_cpu_threads(threads)

    device.reset_peak_memory()
    held = ik.asarray(np.zeros(1 << 20, np.uint8))
    device.synchronize()
    device.release_cached_memory()
    usage = device.memory_usage()
    assert usage["limit"] >= usage["peak"] >= usage["in_use"] >= held.nbytes and usage["cached"] >= 0
    device.set_memory_limit(bytes=usage["in_use"] + (1 << 20))
    with raises(MemoryError):
        ik.asarray(np.zeros(1 << 24, np.uint8))
    device.set_memory_limit(usage["limit"])


CLEARING = """
import isokern as ik
assert (ik.asarray([1.0], device="cpu") + 1).tolist() == [2]
before = ik.cache_info()
ik.clear_cache()
assert before["entries"] > ik.cache_info()["entries"] == 0 and 0 < before["bytes"] <= before["limit_bytes"]
assert before["folder"] and not before["problem"]
"""


def cache(device):
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(
            [sys.executable, "-c", CLEARING], env=os.environ | {"ISOKERN_CACHE_DIR": folder}, check=True
        )


def profiling(device):
    kernel = ik.ElementwiseKernel("float *x", "x[i] += 1", name="profiled")
    before, start = ik.counters(), ik.Event(device=device)
    with ik.Profiler() as profiler:
        x = ik.asarray(X)
        kernel(x)
        assert np.array_equal(x.get(), X + 1)
    end = ik.Event()
    end.wait()
    assert end.done() and end.seconds_since(earlier=start) >= 0
    grown = {name: count - before[name] for name, count in ik.counters().items()}
    assert min(grown[name] for name in ("launches", "allocations", "allocated_bytes")) > 0
    assert min(grown["uploaded_bytes"], grown["downloaded_bytes"]) >= X.nbytes
    assert grown["compiles"] >= 0 and grown["disk_cache_hits"] >= 0
    records = profiler.records()
    assert all(isinstance(r, ik.ProfileRecord) and min(r.start, r.seconds, r.bytes) >= 0 for r in records)
    assert ("kernel", "profiled", device.name) in [(r.phase, r.name, r.device) for r in records]
    assert all(profiler.seconds(phase=p) >= 0 for p in ("build", "allocate", "upload", "kernel", "download"))
    assert "profiled" in profiler.table()
    with tempfile.TemporaryDirectory() as folder:
        profiler.write_chrome_trace(path=Path(folder) / "trace.json")
        assert "profiled" in str(json.loads((Path(folder) / "trace.json").read_text()))
    stopped = ik.Profiler()
    stopped.stop()
    kernel(x)
    assert stopped.records() == []


def numpy_and_dlpack(device):
    a = ik.asarray(A)
    expect((np.negative(a), np.add.reduce(a), np.mean(a, axis=0)), (-A, A.sum(0), A.mean(0)), 1e-12)
    expect(np.concatenate([a, a]), np.concatenate([A, A]))
    out = ik.zeros_like(a)
    assert np.add(a, 1, out=out, where=a > 0) is out
    expect(out, np.where(A > 0, A + 1, 0))
    assert np.allclose(float(np.median(a)), np.median(A))
    assert a.__array_namespace__() is ik and a.__array_namespace__(api_version="2024.12") is ik
    assert ik.__array_api_version__ >= "2024.12"
    info = ik.__array_namespace_info__()
    assert info.capabilities()["boolean indexing"] and info.default_device() == device in info.devices()
    assert info.default_dtypes(device=device)["indexing"] == np.int64
    assert info.dtypes(device=device, kind="real floating")["float32"] == np.float32

    host = np.zeros(3)
    shared, apart = ik.from_dlpack(host), ik.from_dlpack(host, device=device, copy=True)
    shared += 1
    assert host.tolist() == [1, 1, 1] and shared.__dlpack_device__() == (1, 0)
    assert ik.may_share_memory(ik.asarray(host, copy=False), shared)
    host[0] = 5
    expect((shared, apart), ([5.0, 1.0, 1.0], [0.0, 0.0, 0.0]))
    assert np.from_dlpack(shared).tolist() == [5, 1, 1]
    capsule = shared.__dlpack__(stream=None, max_version=(1, 0), dl_device=(1, 0), copy=False)
    assert "dltensor_versioned" in repr(capsule)
    if device.kind == "cuda":
        assert a.__cuda_array_interface__["shape"] == (3, 4)


def pyopencl(device):
    isokern.compat.install()
    cl, cl_array = map(importlib.import_module, ("pyopencl", "pyopencl.array"))
    os.environ["ISOKERN_DEVICE"] = device.name
    context = cl.create_some_context()
    queue = cl.CommandQueue(context)
    buffer = cl.Buffer(context, cl.mem_flags.READ_WRITE | cl.mem_flags.COPY_HOST_PTR, hostbuf=X)
    source = "__kernel void scale(__global float *x, float s) { x[get_global_id(0)] *= s; }"
    cl.Program(context, source).build().scale(queue, X.shape, None, buffer, np.float32(2)).wait()
    host = np.empty_like(X)
    cl.enqueue_copy(queue, host, buffer)
    x = cl_array.to_device(queue, X)
    assert np.array_equal(host, 2 * X) and np.array_equal((x + x).get(), 2 * X)
    assert cl_array.max(x).get() == X.max()


def pycuda(device):
    importlib.import_module("isokern.compat.pycuda.autoinit")
    from isokern.compat.pycuda import compiler, driver, gpuarray

    module = compiler.SourceModule("__global__ void scale(float *x, float s) { x[threadIdx.x] *= s; }")
    host = X.copy()
    module.get_function("scale")(driver.InOut(host), np.float32(2), block=(64, 1, 1), grid=(1, 1))
    x = gpuarray.to_gpu(X)
    assert np.array_equal(host, 2 * X) and np.array_equal((x + x).get(), 2 * X)
