"""Drivers and cards that this machine lacks, played by the stand-ins in tests/drivers."""

import os
import shutil
import sys
import textwrap
from pathlib import Path

import pytest

import isokern as ik

STAND_INS = Path(os.environ.get("ISOKERN_BUILD") or Path(ik.__file__).parents[2]) / "tests" / "stand_ins"
CUDA_12, CUDA_13 = STAND_INS / "cuda12/nvidia/cuda_nvrtc/lib", STAND_INS / "cuda13/nvidia/cu13/lib"
START = """
import ctypes, os, numpy as np, pytest, isokern as ik
def driver():
    library = ctypes.CDLL("libcuda.so.1")
    library.stand_in_precedes.restype = ctypes.c_bool
    return library
def loaded(name):
    return {line.split()[-1] for line in open("/proc/self/maps") if name in line}
"""


@pytest.fixture
def on_cuda(python, tmp_path):
    def run(code, libraries=(CUDA_13,), **settings):
        path = os.pathsep.join(map(str, [STAND_INS / "driver", *libraries]))
        settings = {"ISOKERN_CACHE_DIR": tmp_path / "cache", "ISOKERN_DEVICE": "", **settings}
        # NVIDIA's OpenCL must not meet the stand-in.
        settings |= {"OCL_ICD_VENDORS": "/nowhere", "OCL_ICD_FILENAMES": ""}
        return python("-c", START + textwrap.dedent(code), LD_LIBRARY_PATH=path, **settings)

    return run


@pytest.fixture
def on_opencl(python):
    if not any("PoCL" in device.platform for device in ik.devices()):
        assert not os.environ.get("CI"), "CI must have PoCL"
        pytest.skip("the stand-in for OpenCL needs PoCL behind it")

    def run(code, **settings):
        path = os.pathsep.join(filter(None, [str(STAND_INS / "opencl"), os.environ.get("LD_LIBRARY_PATH")]))
        code = START + "d = ik.device('opencl:pocl')\n" + textwrap.dedent(code)
        return python(
            "-c", code, LD_LIBRARY_PATH=path, ISOKERN_DEVICE="", CUDA_VISIBLE_DEVICES="", **settings
        )

    return run


@pytest.mark.parametrize(
    ("driver", "card", "chosen"), [(13000, 90, 13), (12040, 90, 12), (13000, 70, 12), (12000, 60, 12)]
)
def test_the_nvrtc_fits_the_driver_and_the_card(on_cuda, driver, card, chosen):
    code = f"""
        assert ik.default_device().kind == "cuda"
        ik.eval(ik.empty(4) * 2)
        assert [name[-5:] for name in loaded("libnvrtc-builtins")] == ["{chosen}.77"]
    """
    on_cuda(code, (CUDA_13, CUDA_12), STAND_IN_DRIVER=driver, STAND_IN_CARDS=card)


@pytest.mark.parametrize(
    ("driver", "card", "words"),
    [
        (
            11040,
            90,
            ["NVRTC 13.77", "NVRTC 12.77", "newer than the driver, which is for CUDA 11.4", "update"],
        ),
        (13000, 35, ["does not support this card's sm_35", "cuda12"]),
        (12000, 79, ["NVRTC 12.77", "newer than the driver"]),  # It would take PTX.
    ],
)
def test_cuda_is_absent_and_says_why_if_no_nvrtc_fits(on_cuda, driver, card, words):
    code = """
        assert ik.default_device().kind != "cuda"
        print(ik.absent_backends()["cuda"])
    """
    said = on_cuda(code, (CUDA_13, CUDA_12), STAND_IN_DRIVER=driver, STAND_IN_CARDS=card)
    assert all(word in said for word in words), said


def test_a_card_that_nothing_compiles_for_keeps_its_number(on_cuda):
    code = """
        assert ik.default_device().name == "cuda:1" and ik.empty(1).__dlpack_device__() == (2, 1)
        with pytest.raises(ik.DeviceError, match="'cuda:0' is absent.*sm_35"):
            ik.device("cuda:0")
    """
    on_cuda(code, STAND_IN_CARDS="35 90")


@pytest.mark.parametrize("way", ["sys.path", "ISOKERN_PACKAGES", "CUDA_HOME"])
@pytest.mark.parametrize("major", [12, 13])
def test_nvrtc_is_found_off_the_loaders_path_with_its_builtins(on_cuda, way, major):
    packages, folder = STAND_INS / f"cuda{major}", CUDA_12 if major == 12 else CUDA_13
    paths = os.pathsep.join([str(packages), *map(os.path.abspath, sys.path)])
    setting = {
        "sys.path": {"PYTHONPATH": paths},
        "ISOKERN_PACKAGES": {"ISOKERN_PACKAGES": f"/nowhere:{packages}"},
        "CUDA_HOME": {"CUDA_HOME": folder.parent},
    }[way]
    code = f"""
        import subprocess, sys
        ik.eval(ik.empty(4, device="cuda") * 2)
        assert "{folder.resolve()}/libnvrtc-builtins.so.{major}.77" in loaded("libnvrtc-builtins")
        assert b"Stand-in 77" in subprocess.check_output([sys.executable, "-m", "isokern", "devices"])
    """
    on_cuda(code, (), STAND_IN_CARDS=77, STAND_IN_DRIVER=1000 * major, **setting)


def test_an_nvrtc_without_its_builtins_is_passed_over(on_cuda, tmp_path):
    shutil.copy(CUDA_12 / "libnvrtc.so.12", tmp_path)
    said = on_cuda(
        "print(ik.absent_backends()['cuda'])", (tmp_path,), STAND_IN_CARDS=77, STAND_IN_DRIVER=12000
    )
    assert "failed to open libnvrtc-builtins.so.12.77" in said and "pip install" in said


def test_a_cufft_that_the_driver_cannot_run_is_not_used(on_cuda, tmp_path):
    (tmp_path / "libcufft.so.12").symlink_to(CUDA_13 / "libcufft.so.12")
    code = """
        try:
            ik.fft.fft(ik.empty(8, "c8"), math="native")
        except ik.DeviceError as error:  # This machine may have a real cuFFT for CUDA 12.
            assert "pip install nvidia-cufft-cu12" in str(error) or loaded("libcufft.so.11")
        assert not loaded("libcufft.so.12")
    """
    on_cuda(code, (tmp_path, CUDA_12), STAND_IN_DRIVER=12040)


@pytest.mark.parametrize("theirs", [None, 0x100, 0x777])
def test_the_current_context_is_left_as_it_was(on_cuda, theirs):
    code = f"""
        driver().cuCtxSetCurrent(ctypes.c_void_p({theirs}))
        for name in "cuda:0", "cuda:1":
            with ik.Profiler() as profiler:
                x = ik.asarray(np.ones(8, "f4"), device=name)
                ik.fft.fft(x * 2).get(), ik.fft.fft(x, math="native")
                x.sum().item(), x.__dlpack__(), ik.Event(name).wait()
            profiler.table(), x.device.synchronize(), x.device.release_cached_memory()
            current = ctypes.c_void_p()
            driver().cuCtxGetCurrent(ctypes.byref(current))
            assert current.value == {theirs}
    """
    on_cuda(code, STAND_IN_CARDS="90 90")


def test_the_driver_says_which_gpu_holds_a_pointer(on_cuda):
    code = """
        class Foreign:
            def __init__(self, array, **changes):
                self.array, self.__cuda_array_interface__ = array, array.__cuda_array_interface__ | changes
        for name in "cuda:0", "cuda:1":
            assert ik.asarray(Foreign(ik.empty(8, device=name)[3:])).device.name == name
        assert ik.asarray(Foreign(ik.empty((0, 2)))).shape == (0, 2)
        with pytest.raises(ValueError, match="not in the memory of a usable CUDA device"):
            ik.asarray(Foreign(ik.empty(8), data=(4096, False)))
    """
    on_cuda(code, STAND_IN_CARDS="90 90")


@pytest.mark.parametrize(
    "protocol", ["x.__dlpack__(stream=s)", "x.__dlpack__(stream=-1)", "x.__cuda_array_interface__"]
)
def test_both_protocols_order_the_consumers_work(on_cuda, protocol):
    on_cuda(f"""
        cuda, source = driver(), ik.empty(1000)
        ik.eval(source * 3)
        x, s = source * 2, cuda.stand_in_stream()
        given = {protocol}
        read = cuda.stand_in_work(s)
        cuda.stand_in_destroy(s)
        del x, given
        ik.eval(source * 3)
        assert cuda.stand_in_precedes(read - 1, read) and cuda.stand_in_precedes(read, read + 1)
    """)


def test_cuda_gives_a_launch_all_the_shared_memory_there_is(on_cuda):
    code = """
        text = "__global__ void k(char *x) { extern __shared__ char s[]; x[0] = s[0]; }"
        kernel = ik.Program(text).kernel("k")
        x = ik.empty(1, "i1")
        for size in 30 << 10, 64 << 10, 207 << 10, 0:
            kernel(x, grid=1, block=1, shared_bytes=size)
        for size in 208 << 10, 1 << 20:
            with pytest.raises(ValueError, match="bytes of local memory.* has 232448"):
                kernel(x, grid=1, block=1, shared_bytes=size)
    """
    on_cuda(code, STAND_IN_STATIC_SHARED=20 << 10)


GROUPS = """
    text = "kernel void k(global int *x) { x[get_global_id(0)] = get_local_size(0); }"
    kernel = ik.Program(text).kernel("k")
    x = ik.empty(1024, "i4", d)
    kernel(x, global_size=1024)
    with pytest.raises(ValueError, match="a group of 128 items is too large.*this kernel allows 64"):
        kernel(x, global_size=1024, local_size=128)
"""


def test_groups_fit_a_cuda_kernels_own_limit_or_name_it(on_cuda):
    code = f"""
    d = ik.device("cuda"){GROUPS}
    os.environ["STAND_IN_KERNEL_THREADS"] = "1024"
    with pytest.raises(ValueError, match="along dimension 2 is too large: this device allows 64"):
        ik.Program("kernel void k() {{}}").kernel("k")(global_size=(1, 1, 128), local_size=(1, 1, 128))
    """
    on_cuda(code, STAND_IN_KERNEL_THREADS=64)


def test_groups_fit_an_opencl_kernels_own_limit_or_name_it(on_opencl):
    on_opencl(GROUPS + "    assert x.tolist() == [64] * 1024", STAND_IN_KERNEL_THREADS=64)


def test_buffers_fit_the_opencl_drivers_limit_or_name_it(on_opencl):
    code = """
        assert ik.empty(10_000_001, "u1", d).size == 10_000_001
        with pytest.raises(MemoryError, match="10000002 bytes.*limit for one buffer is 10000001"):
            ik.empty(10_000_002, "u1", d)
    """
    on_opencl(code, STAND_IN_BUFFER=10_000_001)


@pytest.mark.parametrize(("kind", "is_gpu"), [(4, True), (5, True), (8, False), (16, False), (14, False)])
def test_only_a_gpu_becomes_the_default(on_opencl, kind, is_gpu):
    code = f"assert d.is_gpu == {is_gpu} and ik.default_device().kind == '{'opencl' if is_gpu else 'cpu'}'"
    on_opencl(code, STAND_IN_TYPE=kind)


def test_a_gpu_without_float64_computes_in_float32_and_names_what_it_lacks(on_opencl):
    code = """
        host = np.float32([3, 1, 2, 5])
        x, k = ik.asarray(host, device=d), ik.asarray(host, "i4", d)
        assert not d.has_double
        assert (x > 2.5).tolist() == (k.astype("f4") > 2.5).tolist() == [True, False, False, True]
        assert (x / 2).mean().item() == 1.375 and ik.cumsum(k).tolist() == [3, 4, 6, 11]
        wide = ik.asarray(host, "f8", d)
        assert wide.copy().tolist() == host.tolist()
        for text in "k > 2.5", "k / k", "k.mean()", "ik.cumsum(wide)", "wide * 1j", "wide.astype(int)":
            with pytest.raises(TypeError, match="opencl:.* has no float64.*use float32"):
                eval(text).get()
    """
    on_opencl(code, STAND_IN_TYPE=4, STAND_IN_DOUBLE=0)
