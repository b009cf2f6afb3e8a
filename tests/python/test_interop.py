"""NumPy's protocols, and memory shared with NumPy, PyTorch and CuPy."""

import gc
import weakref

import numpy as np
import pytest
from checks import NUMBERS, assert_same

import isokern as ik


def test_numpy_functions_stay_on_the_device(device):
    host = np.float32([1, 4, 9])
    x = ik.asarray(host, device=device)
    result = np.sum(np.where(x > 2, np.sqrt(x), np.float32(2) * x) + host)
    assert result.is_lazy and result.device == device
    assert result.item() == 21
    assert np.add.reduce(x).is_lazy and np.linalg.norm(x).device == device
    assert np.negative(x, out=x) is x
    assert_same(x, -host)


@pytest.mark.filterwarnings("ignore::isokern.HostFallbackWarning")
def test_other_numpy_functions_read_host_copies(device, tmp_path):
    x = ik.asarray([[1.0, 2.0], [3.0, 4.0]], device=device)
    assert np.linalg.det(x) == pytest.approx(-2)
    assert np.sum(x, initial=1) == 11 and np.ravel(x, "F").tolist() == [1, 3, 2, 4]
    np.save(tmp_path / "x", x)
    assert_same(x, np.load(tmp_path / "x.npy"))
    host = np.ones((2, 2))
    host += x
    assert host.tolist() == [[2, 3], [4, 5]]
    with pytest.raises(ValueError, match="read-only"):
        np.fill_diagonal(x, 0)


@pytest.mark.parametrize(
    "call",
    [
        "np.less(x, 1.5, dtype=bool)",
        "np.abs(x * 1j, dtype='f4')",
        "np.ldexp(x, k, dtype='f8')",
        "np.add.reduce(x, initial=1)",
        "np.maximum.reduce(x, dtype='f8')",
        "np.add(k, 1.5, out=k, casting='unsafe') is k and k",
        "np.take(x, [2, 1, 0], out=x) is x and x",
        "np.copyto(k, x, 'unsafe') or k",
        "np.linalg.norm(x[None], np.inf)",
        "np.angle(x, True)",
        "np.tile(x, np.array([2, 1]))",
        "np.isclose(x, 0.3, 0, 0)",
        "round(x[0])",
    ],
)
@pytest.mark.filterwarnings("ignore::isokern.HostFallbackWarning")
def test_numpy_arguments_keep_their_meaning(call):
    host = {"x": np.float32([2.75, -4, 0.3]), "k": np.int32([1, 2, 3])}
    ours = {name: ik.asarray(items, device="cpu") for name, items in host.items()}
    actual, expected = (np.asarray(eval(call, {"np": np, **names})) for names in (ours, host))
    np.testing.assert_array_equal(actual, expected, strict=True)


def test_numpy_refuses_lossy_conversions():
    x, k = ik.asarray([1.5], device="cpu"), ik.asarray([1], device="cpu")
    with pytest.raises(TypeError, match="same_kind"):
        np.copyto(k, x)
    with pytest.raises(TypeError, match="same_kind"):
        np.add(x, x, dtype=int)


@pytest.mark.parametrize("dtype", NUMBERS, ids=str)
def test_dlpack_keeps_dtype_and_address(dtype):
    host = np.arange(12).astype(dtype).reshape(3, 4)[::-1, 1::2]
    back = np.from_dlpack(ik.from_dlpack(host))
    assert (back.dtype, back.strides, back.ctypes.data) == (host.dtype, host.strides, host.ctypes.data)


def test_numpy_and_isokern_see_each_others_writes():
    host = np.arange(4.0)
    x = ik.from_dlpack(host)
    before = x * 2
    host[0] = 10
    x[1] = 20
    assert before.tolist() == [0, 2, 4, 6]
    assert x.tolist() == host.tolist() == [10, 20, 2, 3]
    own = ik.asarray(host, device="cpu")
    pending = own * 2
    np.from_dlpack(own)[:] = 0
    assert (own.tolist(), pending.tolist()) == ([0] * 4, [20, 40, 4, 6])


def test_shared_memory_lives_as_long_as_its_users():
    host = np.arange(4.0)
    alive, view = weakref.ref(host), ik.from_dlpack(host)[1:]
    del host
    gc.collect()
    assert alive() is not None and view.tolist() == [1, 2, 3]
    del view
    assert alive() is None


def test_read_only_memory_stays_so():
    host = np.arange(4.0)
    host.flags.writeable = False
    with pytest.raises(ValueError, match="read-only"):
        ik.from_dlpack(host)[0] = 1
    assert not np.from_dlpack(ik.from_dlpack(host)).flags.writeable


def test_dlpack_copies_to_the_host_on_request(device):
    assert np.from_dlpack(ik.asarray([1, 2], device=device), device="cpu").tolist() == [1, 2]


class Producer:
    """Claims to hold `host` on a device of DLPack's type `kind`, and notes what it is asked."""

    def __init__(self, host, kind):
        self.host, self.kind, self.asked = host, kind, None

    def __dlpack_device__(self):
        return self.kind, 0

    def __dlpack__(self, **asked):
        self.asked = asked
        if self.kind != 1 and (asked.get("dl_device") != (1, 0) or asked.get("copy") is False):
            raise BufferError("the items cannot leave without a copy")
        return (self.host if self.kind == 1 else self.host.copy()).__dlpack__(
            max_version=asked["max_version"]
        )


def test_from_dlpack_tells_the_producer_which_device(device):
    near, far = Producer(np.arange(3.0), 1), Producer(np.arange(3.0), 10)
    ik.from_dlpack(near, device="cpu", copy=False)[0] = 5
    assert near.host[0] == 5 and near.asked == {"max_version": (1, 0), "dl_device": (1, 0), "copy": False}
    moved = ik.from_dlpack(far, device=device)
    assert moved.device == device and moved.tolist() == [0, 1, 2]
    with pytest.raises(BufferError, match="device type 10"):
        ik.from_dlpack(far)
    with pytest.raises(BufferError, match="without a copy"):
        ik.from_dlpack(far, device="cpu", copy=False)


def test_to_device_takes_no_stream_but_none(device):
    x = ik.asarray([1, 2], device="cpu")
    assert x.to_device(device, stream=None).tolist() == [1, 2]
    with pytest.raises(ValueError, match="stream must be None"):
        x.to_device(device, stream=1)


def test_torch_on_the_cpu():
    torch = pytest.importorskip("torch")
    tensor = torch.arange(4.0)
    x = ik.from_dlpack(tensor)
    x += 1
    assert torch.from_dlpack(x).data_ptr() == tensor.data_ptr()
    assert tensor.tolist() == [1, 2, 3, 4]


def check_ordering(theirs, take):
    """Neither side waits on the host, so a missing event shows as a wrong total."""
    ours = ik.from_dlpack(theirs)
    for _ in range(20):
        theirs += 1
        ours *= 2
    assert float(take(ours + 0)[-1]) == float(theirs[-1]) == 2**21 - 2


def test_torch_on_cuda(cuda):
    torch = pytest.importorskip("torch")
    check_ordering(torch.zeros(2**26, device="cuda"), torch.from_dlpack)
    with torch.cuda.stream(torch.cuda.Stream()):
        made = ik.from_dlpack(torch.ones(2**26, device="cuda").cumsum(0, dtype=torch.int64))
        assert made[-1].item() == 2**26
        assert torch.from_dlpack(made * 2)[-1].item() == 2**27


def test_cupy(cuda):
    cupy = pytest.importorskip("cupy")
    check_ordering(cupy.zeros(2**26, "f4"), cupy.from_dlpack)
    x = ik.arange(12, device=cuda).reshape(3, 4).T
    cupy.asarray(x)[1] = -1
    assert x[1].tolist() == [-1] * 3

    class OnlyTheInterface:
        array = cupy.arange(6)[::2]
        __cuda_array_interface__ = array.__cuda_array_interface__

    ik.asarray(OnlyTheInterface())[1] = 9
    assert OnlyTheInterface.array.tolist() == [0, 9, 4]


class Torch:
    def __init__(self):
        self.torch = pytest.importorskip("torch")
        self.from_dlpack = self.torch.from_dlpack

    def on(self, kind):
        return self.torch.cuda.stream(None if kind == "default" else self.torch.cuda.Stream())

    def from_interface(self, array):
        return self.torch.as_tensor(Interface(array), device="cuda")

    def ones(self, count):
        return self.torch.ones(count, device="cuda")

    def linger(self):
        self.torch.cuda._sleep(200_000_000)

    def to_host(self, array):
        self.torch.cuda.synchronize()
        return array.cpu().numpy()


class CuPy:
    def __init__(self):
        self.cupy = pytest.importorskip("cupy")
        self.from_dlpack = self.cupy.from_dlpack
        self.spin = self.cupy.RawKernel(
            'extern "C" __global__ void spin() {'
            "  for (long long start = clock64(); clock64() - start < 200000000;) {} }",
            "spin",
        )

    def on(self, kind):
        streams = self.cupy.cuda.Stream
        return (
            streams(non_blocking=True)
            if kind == "own"
            else streams.null
            if kind == "default"
            else streams.ptds
        )

    def from_interface(self, array):
        return self.cupy.asarray(Interface(array))

    def ones(self, count):
        return self.cupy.ones(count, "f4")

    def linger(self):
        self.spin((1,), (1,), ())

    def to_host(self, array):
        self.cupy.cuda.Device().synchronize()
        return array.get()


class Interface:
    """Hides all of an array but its CUDA array interface."""

    def __init__(self, array):
        self.array, self.__cuda_array_interface__ = array, array.__cuda_array_interface__


@pytest.fixture(
    params=[(Torch, "default"), (Torch, "own"), (CuPy, "default"), (CuPy, "own"), (CuPy, "per thread")],
    ids=lambda pair: f"{pair[0].__name__}-{pair[1]}",
)
def library(request, cuda):
    """Another library, at work on one of its streams. Its `linger` holds that stream up."""
    kind, stream = request.param
    library = kind()
    with library.on(stream):
        yield library


# Loading a kernel or allocating can wait for the whole device, which would hide a fault in the first round.
ROUNDS, COUNT = 3, 1 << 20


@pytest.mark.parametrize("way", ["from_dlpack", "from_interface"])
def test_an_exported_block_is_reused_after_the_consumer_has_read_it(library, cuda, way):
    x = ik.eval(ik.ones(COUNT, "f4", cuda))
    for _ in range(ROUNDS):
        taken = getattr(library, way)(x * 2)
        library.linger()
        result = taken + 0
        del taken
        others = [ik.eval(x * 3) for _ in range(4)]
        assert (library.to_host(result) == 2).all()
        del result, others


@pytest.mark.parametrize(
    "way", [ik.from_dlpack, lambda array: ik.asarray(Interface(array))], ids=["dlpack", "interface"]
)
def test_work_on_imported_memory_is_ordered_both_ways(library, way):
    theirs = library.ones(COUNT)
    ours = way(theirs)
    for _ in range(ROUNDS):
        library.linger()
        theirs += 1
        ours *= 2
    theirs += 1
    assert (library.to_host(theirs) == 23).all()


def test_a_transform_reads_shared_memory_before_its_owner_changes_it(library, cuda):
    delay = ik.Program(
        "__global__ void k(float *x) { for (int k = 0; k < 20000000; ++k) *x = *x * *x + 0.25f; }"
    )
    scratch = ik.zeros(1, "f4", cuda)
    for _ in range(ROUNDS):
        theirs = library.ones(COUNT)
        ours = ik.from_dlpack(theirs)
        delay.kernel("k")(scratch, grid=1, block=1)
        spectrum = ik.fft.rfft(ours)
        theirs *= 0
        assert spectrum[0].item() == pytest.approx(COUNT)


@pytest.mark.parametrize("non_blocking", [False, True])
def test_the_consumer_may_destroy_its_stream(cuda, non_blocking):
    library = CuPy()
    for _ in range(ROUNDS):
        ours = ik.ones(COUNT, "f4", cuda)
        with library.cupy.cuda.Stream(non_blocking=non_blocking):
            theirs = library.ones(COUNT)
            taken, given = ik.asarray(Interface(theirs)), library.from_dlpack(ours)
            library.linger()
            given += 1
            theirs += 2
        gc.collect()
        assert ((ours + taken).get() == 5).all()


@pytest.mark.parametrize("index", [np.s_[1::2], np.s_[::-1, 1:], np.s_[:, ::3]])
def test_imported_strides_count_in_expressions(index):
    host = np.arange(42.0).reshape(6, 7)[index]
    x = ik.from_dlpack(host)
    assert_same(x + 1, host + 1)
    assert_same(x.sum(0), host.sum(0))
    assert_same(ik.roll(x, 1, 1), np.roll(host, 1, 1))
