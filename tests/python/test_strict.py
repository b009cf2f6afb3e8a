"""Where `numpy.` calls run, the warning for a trip to the host, and strict mode."""

import threading
import warnings

import numpy as np
import pytest
from checks import assert_close

import isokern as ik

HOSTS = {
    "a": np.arange(12.0).reshape(3, 4) - 5,
    "k": np.int32([3, 1, 2, 1]),
    "mask": np.array([True, False, True, True]),
}
# What release 0.1.0 did with each, and the function that stays on the device now.
ON_THE_DEVICE = """
np.sum(a, 0, None, None, True)
np.var(a, ddof=1, keepdims=True)
np.amax(a=a, axis=1)
np.add(a, 1, out=a, where=mask)
np.add(k, k, dtype="f4")
np.add.reduce(a, 1, "f4", keepdims=True)
np.multiply.accumulate(k, dtype=None)
np.matmul(a, a.T, dtype="f4")
np.vecdot(a, a)
np.dot(a, k)
np.take(a, k, 1, mode="clip")
np.clip(a, min=0, max=1)
np.linspace(a[0, 0], 1, 3)
np.concatenate([k, mask], axis=None)
np.meshgrid(k, k, indexing="ij")[0]
np.zeros_like(a, "i1", shape=2)
np.zeros(2, like=a)
np.where(mask, a, 0)
np.linalg.norm(a, "fro")
np.linalg.norm(a, 1, 0)
np.fft.fftshift(a, axes=0)
"""
ON_THE_HOST = {
    "np.sum(a, 1, where=mask)": "ik.sum",
    "np.sum(a, initial=1)": "ik.sum",
    "np.sum(a, 0, keepdims=1)": "ik.sum",
    "np.max(a, 0, None, False, 3)": "ik.max",
    "np.var(a, mean=1)": "ik.var",
    "np.dot(a, k, out=None)": "ik.dot",
    "np.add(a, 1, casting='unsafe')": "ik.add",
    "np.add(a, 1, order='C')": "ik.add",
    "np.median(a, 1)": "ik.median",
    "np.bincount(k)": "ik.bincount",
    "np.vecdot(a, a, axis=0)": "ik.vecdot",
    "np.add.reduce(a, initial=1)": "ik.sum",
    "np.maximum.reduce(a, dtype='f4')": "ik.max",
    "np.subtract.outer(k, a)": "ik.ufunc(ik.subtract).outer",
    "np.linspace(a[0], 9, 3)": "ik.linspace",
    "np.linspace(a[0, 0], 9, 3, retstep=True)[0]": "ik.linspace",
    "np.concatenate([k, k], dtype='f4')": "ik.concatenate",
    "np.clip(a, a_min=0, a_max=1)": "ik.clip",
    "np.ravel(a, 'F')": "ik.ravel",
    "np.copy(a, order='C')": "ik.copy",
    "np.tril(m=a)": "ik.tril",
    "np.angle(a, True)": "ik.angle",
    "np.nan_to_num(a, True)": "ik.nan_to_num",
    "np.meshgrid(k, k, copy=False)[0]": "ik.meshgrid",
    "np.ones(2, like=a)": "ik.ones",
    "np.maximum.accumulate(k)": "ik.ufunc(ik.maximum).accumulate",
    "np.heaviside(a, 0.5)": "ik.heaviside",
    "np.linalg.norm(a, 1)": "ik.linalg.norm",
    "np.lib.stride_tricks.sliding_window_view(k, 2)": "ik.sliding_window_view",
}
LACKED = [
    "np.linalg.det(a[:, :3])",
    "np.partition(k, 1)",
    "np.add(a, np.longdouble([1]))",
    "np.concatenate([a, a], dtype=object)",
    "np.equal(a, None)",
    "np.add(a, 1, out=np.empty((3, 4)))",
    "np.sum(a, 0, None, np.empty(4))",
    "np.subtract.reduce(a)",
    "np.add(a, 1, signature='dd->d')",
    "np.zeros_like(a, order='F') + np.copy(a, order='F')",
]


def run(text, device=None):
    arrays = {name: ik.asarray(x, device=device) if device else x.copy() for name, x in HOSTS.items()}
    return eval(text, {"np": np, **arrays})


def counted(name, action):
    before = ik.counters()[name]
    result = action()
    return result, ik.counters()[name] - before


@pytest.mark.parametrize("text", ON_THE_DEVICE.strip().splitlines())
def test_what_stayed_on_the_device_still_does(text):
    result, trips = counted("host_fallbacks", lambda: run(text, "cpu"))
    assert trips == 0
    assert_close(result, run(text))


@pytest.mark.parametrize("text", [*ON_THE_HOST, *LACKED])
def test_what_ran_on_the_host_still_does_and_warns(text):
    with pytest.warns(ik.HostFallbackWarning) as caught:
        result, trips = counted("host_fallbacks", lambda: run(text, "cpu"))
    assert type(result) is type(run(text))
    np.testing.assert_array_equal(result, run(text), strict=True)
    assert (trips, len(caught), caught[0].filename) == (1, 1, "<string>")
    assert text in LACKED or f"; {ON_THE_HOST[text]} stays" in str(caught[0].message)


@pytest.mark.parametrize("text", ON_THE_HOST)
def test_in_strict_mode_it_stays_on_the_device(text):
    with ik.strict():
        result = run(text, "cpu")
    assert_close(result, run(text))


@pytest.mark.parametrize("text", LACKED)
def test_in_strict_mode_what_isokern_lacks_is_refused(text):
    with ik.strict(), pytest.raises(ik.StrictError, match=r"numpy\.\S+ would run on the host, since"):
        run(text, "cpu")


def test_each_function_and_line_warns_once():
    a = ik.eye(2, device="cpu")
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("default")
        before = ik.counters()["host_fallbacks"]
        for _ in range(3):
            np.linalg.det(a), np.linalg.inv(a)
            np.linalg.det(a)
    assert ik.counters()["host_fallbacks"] - before == 9
    assert [(w.filename, w.lineno - caught[0].lineno) for w in caught] == [(__file__, n) for n in (0, 0, 1)]


@pytest.mark.parametrize(
    "text",
    ["np.shape(a), np.ndim(a), np.size(a, 1), np.result_type(a, k, 1), np.can_cast(k, 'f8')",
     "np.iscomplexobj(a), np.isrealobj(a), np.common_type(a, k), np.min_scalar_type(k)",
     "np.empty_like(a, order='F').strides, np.full_like(k, 2, order='C', subok=False).tolist()",
     "np.triu_indices_from(a)[1].tolist(), np.may_share_memory(a, np.ones(2)), np.may_share_memory(a, a[1])",
     "np.shares_memory(a, a.T), np.shares_memory(k[::2], k[1::2]), np.shares_memory(a, k)"],
)  # fmt: skip
def test_questions_download_nothing(device, text):
    assert counted("downloaded_bytes", lambda: run(text, device)) == (run(text), 0)


def test_strict_mode_is_a_threads_own(python):
    seen = []
    with ik.strict():
        thread = threading.Thread(target=lambda: seen.append(ik.is_strict()))
        thread.start(), thread.join()
        with ik.strict(False):
            seen.append(ik.is_strict())
        seen.append(ik.is_strict())
    assert [*seen, ik.is_strict()] == [False, False, True, False]
    first, second = ik.strict(), ik.strict()  # As two coroutines may.
    first.__enter__(), second.__enter__(), first.__exit__(None, None, None), second.__exit__(None, None, None)
    assert not ik.is_strict()
    text = (
        "import isokern as ik, numpy as np; print(type(np.sum(ik.ones(2, device='cpu'), initial=1)).__name__)"
    )
    assert python("-c", text, ISOKERN_STRICT=1) == "Array\n"


@pytest.mark.parametrize(
    ("text", "settings", "words"),
    [
        ("atomic_add(x, 1.0f)", {}, r"operation:1:1.* on reals"),
        (
            "f(x)",
            {"preamble": "__device__ void f(float *p) { atomicAdd(p, 1.0f); }"},
            "preamble:1.* on reals",
        ),
        ("x[i] = native_exp(x[i])", {}, "native_exp is the vendor's"),
        ("x[i] += 1", {"math": "native"}, "native math"),
        ("x[i] += 1", {"options": ["-cl-fast-relaxed-math"]}, "native math"),
    ],
)
def test_kernels_outside_the_promise_are_refused(text, settings, words):
    kernel = ik.ElementwiseKernel("float *x", text, **settings)
    recorded = ik.jit(lambda x: kernel(x))
    x = ik.zeros(3, ik.float32, "cpu")
    recorded(x), recorded(x)
    before = x.tolist()
    for call in (kernel, recorded):
        with ik.strict(), pytest.raises(ik.StrictError, match=words):
            call(x)
    assert x.tolist() == before


def test_only_the_kernel_that_is_called_counts(device):
    program = ik.Program("""
        void bump(global float *x) { atomic_add(x, 1.0f); }
        kernel void reals(global float *x) { bump(x); }
        kernel void integers(global int *k) { atomic_add(k, 1); }""")
    x, k = ik.zeros(1, ik.float32, device), ik.zeros(1, ik.int32, device)
    with ik.strict():
        program.kernel("integers")(k, global_size=5)
        k[[0, 0]] = k[0] + 1
        with pytest.raises(ik.StrictError, match=r"(?s)kernel 'reals'.*program:2:"):
            program.kernel("reals")(x, global_size=5)
    assert (x.item(), k.item()) == (0, 6)


def test_other_kernels_and_transforms_are_refused():
    x = ik.ones(4, ik.float32, "cpu")
    for call in [
        ik.ReductionKernel(ik.float32, "0", "a + b", "half_sqrt(x[i])", "const float *x"),
        ik.ScanKernel(ik.float32, "float *x", "x[i]", "a + b", "0", "x[i] = item", math="native"),
        ik.RadixSort(ik.float32, "float *x", "native_sin(x[i])", ["x"]),
        lambda x: ik.fft.fft(x, math="native"),
    ]:
        with ik.strict(), pytest.raises(ik.StrictError):
            call(x)
