"""Every public callable meets bad arguments."""

import errno
import inspect
import re

import numpy as np
import pytest

import isokern as ik
from isokern import grid

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning")
MODULES = [ik, ik.fft, ik.linalg, ik.random, grid]
RAW = re.compile(r"incompatible function|argument types|Invoked with|bad.cast|std::|nanobind|\barg\d")


class Alien:
    """Of no use to any parameter."""


@pytest.fixture(autouse=True)
def on_the_cpu(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    before, threads = ik.default_device(), ik.cpu_threads()
    ik.set_default_device("cpu")
    yield
    ik.set_default_device(before)
    ik.set_cpu_threads(threads)


def instances():
    mesh = grid.Grid(4)
    field, program = grid.Field(mesh, halo=1), ik.Program("kernel void k(global float *x) {}")
    elementwise = ik.ElementwiseKernel("float *x", "x[i] = 1")
    return [
        *(
            ik.empty(4),
            ik.device(),
            ik.Event(),
            ik.Profiler(),
            ik.random.Generator(ik.random.Philox(1).state),
        ),
        *(elementwise, elementwise.parameters()[0], program, program.kernel("k"), ik.LocalMemory(4)),
        ik.ReductionKernel("f4", "0", "a + b", "x[i]", "float *x"),
        ik.ScanKernel("f4", "float *x", "x[i]", "a + b", "0", "x[i] = item"),
        ik.RadixSort("i4", "int *x", "x[i]", "x"),
        *(mesh, field, mesh.communicator, grid.Edge.periodic(), grid.Spectral(mesh)),
        grid.StencilKernel("double *f", "f[i] = 1"),
        grid.Stepper([field], lambda time: [field]),
        grid.AdaptiveStepper([field], lambda time: [field]),
        grid.Multigrid(mesh),
        grid.Formula(lambda p: p, 1),
        grid.ScalarFields(mesh, 1, lambda p: p),
    ]


def public_callables():
    """Functions, classes and bound methods, by name."""
    found = {}
    for module in MODULES:
        for name, value in vars(module).items():
            if (
                callable(value)
                and not name.startswith("_")
                and getattr(value, "__module__", "").startswith("isokern")
            ):
                found[f"{module.__name__}.{name}"] = value
    for instance in instances():
        for name, member in vars(type(instance)).items():
            if callable(member) and (name == "__call__" or not name.startswith("_")):
                found[f"{type(instance).__name__}.{name}"] = getattr(instance, name)
    del found["Communicator.abort"], found["isokern.clear_cache"], found["Device.set_memory_limit"]
    return {
        name: value
        for name, value in found.items()
        if not (inspect.isclass(value) and issubclass(value, Exception))
    }


def parameters_of(function):
    """(name, annotation, has a default) for a compiled function's named parameters, from its docstring."""
    compiled = function.__init__ if inspect.isclass(function) else function
    if not hasattr(compiled, "__nb_signature__"):
        return None
    line = compiled.__doc__.splitlines()[0]
    return [
        (name, kind.strip(), bool(default))
        for name, kind, default in re.findall(r"(\w+): ([^,=)]+)(=?)", line)
    ]


def failure(function, /, *given, **named):
    try:
        function(*given, **named)
    except Exception as error:
        assert not RAW.search(str(error)) and not isinstance(error, SystemError), f"{function}: {error!r}"
        return str(error)
    return None


def test_no_call_is_answered_with_signatures():
    functions = public_callables()
    assert len(functions) > 350
    for name, function in functions.items():
        for bad in Alien(), None, "\ud800", 2**70, [Alien()]:
            for count in range(6):
                failure(function, *[bad] * count)
        said = failure(function, no_such_name=1)
        assert said, name
        if parameters_of(function):
            assert "no_such_name" in said or name == "Grid.reduce", name


def plausible(name, kind):
    mesh = grid.Grid(4)
    field = grid.Field(mesh, halo=1)
    by_kind = {"int": 1, "float": 1.0, "bool": True, "str": "x", "dict": ik.random.Philox(1).state}
    by_kind |= {
        "Array": ik.empty(4),
        "Grid": mesh,
        "Field": field,
        "Field]": [field],
        "Callable": lambda *p: p[0],
        "Event": ik.Event(),
        "Generator": ik.random.Philox(1),
    }
    by_name = {
        "shape": 4,
        "dtype": "f4",
        "key_dtype": "i4",
        "path": "f.npy",
        "device": "cpu",
        "field": field,
        "axis": 0,
        "halo": 1,
        "high": 2,
        "global_size": 1,
        "values": field,
        "sorted": "x",
        "arrays": [field],
    }
    return (
        by_name.get(name, ik.empty(4, "i4"))
        if kind.startswith("object")
        else by_kind[kind.split(" ")[0].rpartition(".")[2]]
    )


def test_each_compiled_parameter_is_named_when_it_is_wrong():
    unnamed, tried = [], 0
    for title, function in public_callables().items():
        parameters = parameters_of(function) or []
        is_positional = bool(parameters) and ", /" in (function.__doc__ or "").partition("\n")[0]
        for name, kind, _ in parameters:
            required = {
                other: plausible(other, kind)
                for other, kind, has_default in parameters
                if not has_default or other in ("high", "global_size")
            }
            for bad in [Alien()] + [None] * ("None" not in kind) + [2**70, 0.5] * kind.startswith("int"):
                named = {**required, name: bad}
                said = failure(function, *named.values()) if is_positional else failure(function, **named)
                tried += 1
                if not said or not re.search(rf"\b{name}\b", said):
                    unnamed.append(f"{title}({name}={type(bad).__name__}): {said}")
    assert tried > 700
    assert not unnamed, "\n".join(unnamed)


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (
            "x.sum(keepdims='yes')",
            TypeError,
            "Array.sum(): argument 'keepdims' must be True or False, not str",
        ),
        ("x.sum(axes=0)", TypeError, "Array.sum(): got an unexpected keyword argument 'axes'"),
        ("ik.zeros()", TypeError, "zeros(): missing a required argument: 'shape'"),
        (
            "ik.zeros((2, 1.5))",
            TypeError,
            "zeros(): argument 'shape': 'float' object cannot be interpreted as an integer",
        ),
        ("ik.sin(x, x, x)", TypeError, "sin(): got 3 positional arguments, and takes at most 2 (x, out)"),
        ("ik.asarray(object())", TypeError, "asarray(): isokern has no dtype object"),
        ("ik.sin(object())", TypeError, "sin(): argument 'x': isokern has no dtype object"),
        ("ik.where(x, None, 1)", TypeError, "where(): argument 'x' must not be None"),
        ("ik.eval(x, 3)", TypeError, "eval(): argument 2: eval takes isokern arrays, not int"),
        ("ik.LocalMemory(-1)", TypeError, "LocalMemory(): argument 'size' is out of range: -1 is too small"),
        (
            "ik.device().set_memory_limit('1')",
            TypeError,
            "Device.set_memory_limit(): argument 'bytes' must be an integer, not str",
        ),
        ("ik.fft.fftfreq(4, 'wide')", TypeError, "fftfreq(): argument 'd' must be a real number, not str"),
        (
            "grid.save('f', x)",
            TypeError,
            "save(): argument 'fields' must be an isokern Field or a list of Fields or a dict, not Array",
        ),
        ("setattr(ik.random.Philox(1), 'state', 3)", TypeError, "Generator.state must be a dict, not int"),
    ],
)
def test_the_words(call, error, message):
    with pytest.raises(error) as caught:
        eval(call, {"ik": ik, "grid": grid, "x": ik.empty(4)})
    assert str(caught.value) == message


def test_properties_and_methods_refuse_a_wrong_self():
    for instance in instances():
        for name, member in vars(type(instance)).items():
            if isinstance(member, property) and hasattr(member.fget, "__nb_signature__"):
                assert "self" in failure(member.fget, Alien()), name
                assert not member.fset or name in failure(setattr, instance, name, Alien())


@pytest.mark.parametrize(
    ("path", "error", "code"),
    [
        ("absent/f.npy", FileNotFoundError, errno.ENOENT),
        ("plain/f.npy", NotADirectoryError, errno.ENOTDIR),
    ],
)
def test_a_files_error_is_pythons_own_for_its_errno(tmp_path, path, error, code):
    (tmp_path / "plain").write_text("")
    field = grid.Field(grid.Grid(2))
    for call in (
        lambda: ik.load(path),
        lambda: ik.load_csv(path, "v"),
        lambda: ik.save(path, np.ones(2)),
        lambda: grid.save(path, field),
        lambda: grid.load(path, field),
    ):
        with pytest.raises(error, match=path) as caught:
            call()
        assert caught.value.errno == code
    with pytest.raises(IsADirectoryError):
        ik.load(tmp_path)
    with pytest.raises(OSError) as caught:
        ik.load("plain")
    assert type(caught.value) is OSError
