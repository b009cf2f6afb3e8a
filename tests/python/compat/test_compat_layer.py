"""The launcher, and where isokern's PyOpenCL deliberately does more or less than the original."""

import numpy as np
import pytest

import isokern as ik
from isokern.compat import UnsupportedError
from isokern.compat import pyopencl as cl


@pytest.fixture
def queue(device):
    found = [d for platform in cl.get_platforms() for d in platform.get_devices() if d._core == device]
    return cl.CommandQueue(cl.Context(found))


def test_a_script_sees_what_python_would_give_it(python, tmp_path):
    (tmp_path / "folder").mkdir()
    (tmp_path / "folder" / "beside.py").write_text("import pyopencl.array")
    (tmp_path / "folder" / "script.py").write_text(
        "import sys, beside, pyopencl as cl, pycuda.driver, isokern.compat.pyopencl.array as own\n"
        "assert cl.array is own and __name__ == '__main__' and __file__.endswith('script.py')\n"
        "print(sys.argv)\nsys.exit(7)"
    )
    assert (
        python("-m", "isokern.compat", "folder/script.py", "-m", status=7) == "['folder/script.py', '-m']\n"
    )
    assert "cannot open absent.py" in python("-m", "isokern.compat", "absent.py", status=2)
    assert "usage" in python("-m", "isokern.compat", status=2)


def test_a_test_suite_gets_its_fixtures(python, tmp_path, device):
    (tmp_path / "test_theirs.py").write_text(
        "from pyopencl.tools import pytest_generate_tests_for_pyopencl as pytest_generate_tests\n"
        f"def test_it(ctx_factory): assert ctx_factory().devices[0].name == {device.model!r}"
    )
    assert "1 passed" in python("-m", "isokern.compat", "-m", "pytest", ISOKERN_DEVICE=device)


def test_sizeof_asks_the_device():
    from isokern.compat.pycuda.characterize import sizeof

    assert (sizeof("float3"), sizeof("S", "struct S { char a; long b; };")) == (12, 16)


def test_the_real_packages_are_not_shadowed(python):
    python("-c", "import sys, isokern.compat.pyopencl; assert 'pyopencl' not in sys.modules")


def test_every_device_is_listed_and_the_default_is_first():
    listed = [d._core for platform in cl.get_platforms() for d in platform.get_devices()]
    assert sorted(map(str, listed)) == sorted(map(str, ik.devices()))
    assert listed[0] == ik.default_device()
    for platform in cl.get_platforms():
        device = platform.get_devices()[0]
        assert all(
            maker in platform.name + device.name for maker in ("NVIDIA", "Intel") if maker in device.vendor
        )
        assert {device.get_info(query) is not None for query in cl.device_info._names} == {True}


def test_what_is_missing_says_so(queue, python):
    for attempt in (
        cl.Image,
        lambda: cl.svm_mem_flags.READ_WRITE,
        lambda: queue.int_ptr,
        lambda: cl.tools.nope,
    ):
        with pytest.raises(UnsupportedError, match="docs/compat.md"):
            attempt()
    assert not hasattr(cl, "nope") and not isinstance(queue, cl.SVM)
    assert "docs/compat.md" in python("-m", "isokern.compat", "-c", "import pycuda.gl", status=1)


def test_waiting_runs_lazy_results_and_only_those_still_wanted(queue):
    a = cl.array.to_device(queue, np.ones(100, "f4"))
    for wait in (
        lambda r: queue.finish(),
        lambda r: cl.enqueue_marker(queue).wait(),
        lambda r: r.events[-1].wait(),
    ):
        before = ik.counters()["launches"]
        result = 5 * a + 6 * a
        wait(result)
        assert ik.counters()["launches"] == before + 1 and not result._a.is_lazy


def test_a_buffer_write_does_not_reach_earlier_results(queue):
    a = cl.array.to_device(queue, np.ones(100, "f4"))
    earlier = 5 * a + 6 * a
    cl.enqueue_write_buffer(queue, a.data, np.zeros(100, "f4"))
    out = np.empty(100, "f4")
    cl.enqueue_read_buffer(queue, earlier.data, out).wait()
    assert set(out) == {11} and not a.get().any()


def test_strided_and_mixed_orders_are_right(queue):
    host = np.arange(12, dtype="f4").reshape(3, 4)
    c, f = cl.array.to_device(queue, host), cl.array.to_device(queue, np.asfortranarray(host))
    assert np.array_equal((f + c).get(), 2 * host)
    out = cl.array.empty(queue, (3, 2), "f4", order="F")
    cl.elementwise.ElementwiseKernel(queue.context, "float *y, float *x", "y[i] = x[i]")(out, c[:, ::2])
    assert np.array_equal(out.get(), host[:, ::2])
    assert cl.bitonic_sort.BitonicSort(queue.context)(c[::-1, 0])[0].get().tolist() == [0, 4, 8]


def test_arguments_are_checked(queue):
    kernel = cl.elementwise.ElementwiseKernel(queue.context, "double *y, double *x", "y[i] = x[i]")
    with pytest.raises(TypeError, match="'y'.*float32"):
        kernel(*[cl.array.empty(queue, 4, "f4")] * 2)
    with pytest.raises(ValueError, match="too short"):
        kernel(cl.array.empty(queue, 4, "f8"), cl.array.empty(queue, 3, "f8"))
    buffer = cl.Buffer(queue.context, 0, 8)
    buffer.release()
    with pytest.raises(cl.LogicError, match="released"):
        cl.enqueue_copy(queue, np.ones(1), buffer)


def test_a_struct_may_be_registered_under_two_names(queue):
    for name in ("first_name", "second_name"):
        dtype, text = cl.tools.match_dtype_to_c_struct(queue.device, name, [("low", "i2"), ("high", "i2")])
        dtype = cl.tools.get_or_register_dtype(name, dtype)
    text += "second_name hull(second_name a, second_name b) { a.high = b.high; return a; }"
    hull = cl.reduction.ReductionKernel(
        queue.context, dtype, None, "hull(a, b)", "x[i]", "second_name *x", preamble=text
    )
    assert hull(cl.array.to_device(queue, np.array([(1, 2), (3, 4)], dtype))).get().item() == (1, 4)


def test_streams_are_isokerns(queue, device):
    with pytest.warns(DeprecationWarning, match="retired"):
        generator = cl.clrandom.RanluxGenerator(queue, seed=5)
    expected = ik.random.Philox(5, device).uniform(10, "f8", 1, 2).get()
    assert np.array_equal(generator.uniform(queue, 10, np.float64, a=1, b=2).get(), expected)


def test_fast_math_is_selected_by_its_option(queue):
    source = "#ifndef __FAST_RELAXED_MATH__\n#error slow\n#endif\nkernel void k() {}"
    assert cl.Program(queue.context, source).build("-cl-fast-relaxed-math").kernel_names == "k"
    with pytest.raises(cl.RuntimeError, match="slow"):
        cl.Program(queue.context, source).build()


def test_pocls_version_is_known(queue, device):
    from isokern.compat.pyopencl.characterize import get_pocl_version

    version = get_pocl_version(queue.device.platform)
    assert (version is not None) == ("PoCL" in device.platform)
    assert version is None or device.driver.startswith("{}.{}".format(*version))


def test_a_probe_for_images_fails_as_on_a_device_without_them(queue):
    assert not queue.device.image_support
    with pytest.raises(cl.Error):
        cl.create_image(
            queue.context,
            cl.mem_flags.READ_ONLY,
            cl.ImageFormat(cl.channel_order.R, cl.channel_type.FLOAT),
            (4, 4),
        )


def test_a_buffer_larger_than_the_device_is_refused(queue):
    """Some versions of PoCL accept it."""
    with pytest.raises(cl.LogicError, match="INVALID_BUFFER_SIZE") as refusal:
        cl.Buffer(queue.context, 0, 2**50)
    assert refusal.value.code == -61


def test_a_user_event_that_nobody_can_set_is_an_error_and_no_hang(python):
    program = "import pyopencl as cl; cl.UserEvent(cl.create_some_context()).wait()"
    output = python("-c", f"import isokern.compat as c; c.install(); {program}", status=1)
    assert "no other thread could set its status" in output


def test_pycudas_tools():
    from isokern.compat.pycuda import tools
    from isokern.compat.pycuda._cluda import CLUDA_PREAMBLE

    argument = tools.parse_c_arg("const unsigned *x")
    assert (argument.name, argument.dtype, tools.bitlog2(1025)) == ("x", np.uint32, 10)
    pool = tools.PageLockedMemoryPool()
    block = pool.allocate((3, 4), np.float32)
    assert block.shape == (3, 4) and pool.active_blocks == 1 and "LID_0" in CLUDA_PREAMBLE
    del block
    assert pool.active_blocks == 0
