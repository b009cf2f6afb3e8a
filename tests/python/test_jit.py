"""A recorded function against the plain one, bit for bit."""

import collections
import concurrent.futures
import dataclasses
import functools
import gc
import types
import weakref

import numpy as np
import pytest

import isokern as ik

Pair = collections.namedtuple("Pair", "first second")


@pytest.fixture(autouse=True)
def on_device(device):
    before = ik.default_device()
    ik.set_default_device(device)
    yield
    ik.set_default_device(before)


def noise(seed, shape=64, dtype=np.float32):
    return ik.asarray(np.random.default_rng(seed).normal(size=shape).astype(dtype))


def bits(tree):
    if isinstance(tree, ik.Array):
        return tree.shape, tree.dtype, tree.get().tobytes()
    if isinstance(tree, dict):
        return [(name, bits(item)) for name, item in tree.items()]
    return (type(tree), [bits(item) for item in tree]) if isinstance(tree, tuple | list) else repr(tree)


def compare(function, arguments, recordings=1, calls=4):
    """Results and arguments agree, also after all later calls. `arguments(k)` makes the k-th call's."""
    runs = []
    recorded = ik.jit(lambda *given: runs.append(1) or function(*given))
    ours, theirs = [arguments(k) for k in range(calls)], [arguments(k) for k in range(calls)]
    results = [recorded(*given) for given in ours]
    assert bits(results) == bits([function(*given) for given in theirs])
    assert bits(ours) == bits(theirs)
    assert recordings is None or len(runs) == recordings


def test_containers_in_and_out():
    def f(tree, pair, scale):
        total = tree["a"][0] * scale + tree["a"][1] * pair.second
        return {
            "sum": total.sum(),
            "more": [Pair(total, None), (total[::2], 1.5, "text")],
            "same": pair.first,
        }

    compare(f, lambda k: ({"a": [noise(k), noise(k + 9) + 1]}, Pair(noise(k), ik.asarray(np.float32(k))), 2))
    keywords = ik.jit(lambda x, *, a=1, b=1: x * a - b)
    x = noise(0)
    for named in 2 * [{}, {"a": 2}, {"b": 2}]:
        assert bits(keywords(x, **named)) == bits(keywords.__wrapped__(x, **named))


def test_numbers_select_by_type_and_bits():
    numbers = [0.0, -0.0, 0, False, np.float32(0), np.float64(0), 0j, float("nan"), 1, True]
    compare(lambda x, c: (x * c, c), lambda k: (ik.arange(3), numbers[k % 10]), recordings=10, calls=20)


def test_rows_of_one_array_and_strided_views(device):
    def f(row, column):
        row += column
        return row[1:], row * 2

    def arguments(k):
        return noise(k, (8, 8))[k], noise(k + 1, (8, 8))[:, 0]

    compare(f, arguments, recordings=8 if device.kind == "opencl" else 1, calls=8)
    compare(f, lambda k: (noise(k, 40)[k : k + 9], noise(k, 40)[::-4][:9]), recordings=None, calls=20)


def test_arguments_that_share_memory():
    def f(a, b):
        a += b * 2
        return a + b

    def arguments(k):
        x, y = noise(k, 65), noise(k + 50, 65)
        return [(x[:64], y[:64]), (x[:64], x[:64]), (x[1:], x[:64]), (x[:64], x[1:])][k % 4]

    compare(f, arguments, recordings=4, calls=12)


@pytest.mark.parametrize("order", ["wxwx", "xwxw"])
def test_an_argument_that_is_also_captured(order):
    def outcome(wrap):
        w, x = noise(1), noise(2)

        @wrap
        def f(a):
            old = w * 1
            a += w
            return old, w + a

        return bits([f({"w": w, "x": x}[name]) for name in order] + [w, x])

    assert outcome(ik.jit) == outcome(lambda f: f)


def test_lazy_arrays_outside_keep_their_values():
    def outcome(wrap):
        w = noise(1)
        frozen = w * 3
        seen = []

        @wrap
        def step(x):
            w[...] = w + frozen * x

        for k in range(4):
            seen.append(w - 1)
            step(w * 0.5 + k)
        return bits([seen, w, frozen])

    assert outcome(ik.jit) == outcome(lambda f: f)


def test_methods_see_new_attributes_and_closures():
    def outcome(wrap):
        shift = 1.0

        class Model:
            def __init__(self, seed):
                self.w, self.rate, self.momentum, self.runs = noise(seed), 0.5, None, 0

            @wrap
            def step(self, x):
                self.runs += 1
                if self.momentum is None:
                    self.momentum = ik.zeros_like(x)
                self.momentum += x
                self.w -= self.rate * self.momentum + shift
                return self.w

        models, seen = [Model(1), Model(2)], []
        for k in range(12):
            seen += [model.step(noise(k)).copy() for model in models]
            if k == 3:
                models[0].rate = 0.25
            if k == 6:
                models[1].w = noise(7)
            shift = 2.0 if k > 8 else 1.0
        return bits(seen), [model.runs for model in models]

    (ours, runs), (theirs, _) = outcome(ik.jit), outcome(lambda f: f)
    assert ours == theirs
    assert runs == [4, 4]


def test_a_captured_array_that_is_replaced():
    params = [noise(0)]
    f = ik.jit(lambda x: x * params[0])
    for k in range(3):
        params[0] = noise(k + 1)
        assert bits(f(noise(9))) == bits(noise(9) * params[0])


def test_state_on_the_host_is_never_stale():
    def outcome(wrap):
        settings, table, now, spare, steps = {"rate": 1.0}, np.ones(64, np.float32), noise(0), noise(1), 0

        @wrap
        def swaps():
            nonlocal now, spare
            spare[...] = now * 2 + 1
            now, spare = spare, now

        @wrap
        def counts(x):
            nonlocal steps
            steps += 1
            return x / steps

        @wrap
        def delegates(x):
            with concurrent.futures.ThreadPoolExecutor() as pool:
                pool.submit(x.fill, 3).result()

        reads, seen = wrap(lambda x: x * settings["rate"] + table), []
        for k in range(6):
            settings["rate"], table[0], filled = float(k // 2), k // 3, noise(k)
            swaps(), delegates(filled)
            seen += [now.copy(), counts(noise(k)), reads(noise(k)), filled]
        return bits(seen)

    assert outcome(ik.jit) == outcome(lambda f: f)


def test_generators_outside_and_inside():
    def outcome(wrap):
        outer = ik.random.Philox(0)

        @wrap
        def f(x, given):
            inner = ik.random.Philox(0)
            outer.uniform(3)
            return (
                x + outer.normal(64) * inner.normal(64),
                given.integers(5, np.int32, 0, 9),
                outer.uniform(64).mean(),
            )

        given, seen = ik.random.Threefry(4), []
        for k in range(5):
            seen += [f(noise(k), given), outer.uniform(2)]
            if k == 2:
                outer.state = {"engine": "philox", "seed": 8, "draws": 100}
        return bits(seen), outer.state, given.state

    assert outcome(ik.jit) == outcome(lambda f: f)


def test_users_kernels_with_numbers_that_vary():
    axpy = ik.ElementwiseKernel("float *y, const float *x, float a", "y[i] += a * x[i]")
    dot = ik.ReductionKernel(np.float32, "0", "a + b", "x[i] * y[i]", "const float *x, const float *y")
    scale = ik.Program("kernel void scale(global float *x, float a) { x[get_global_id(0)] *= a; }").kernel(
        "scale"
    )

    def f(x, y, a):
        axpy(y, x, a)
        scale(y[::2], dot(x, y), global_size=32)
        return dot(y, y)

    compare(f, lambda k: (noise(k), noise(k + 5), ik.asarray(k + 0.5)))


def test_scans_sorts_indexing_and_constants():
    def f(x, keys, index):
        x[index] = ik.asarray([1, 2, 3], dtype=np.float32)
        return (
            ik.cumsum(x),
            ik.sort(x),
            ik.argsort(keys),
            ik.sort(keys, descending=True),
            x[index[::-1]],
            ik.zeros(0),
        )

    def arguments(k):
        keys = np.random.default_rng(k).integers(0, 10 ** (2 * k + 1), 5000).astype(np.int32)
        return noise(k), ik.asarray(keys), ik.asarray([k, -1, 7])

    compare(f, arguments)


def test_ffts(device):
    compare(lambda x: (ik.fft.irfft(ik.fft.rfft(x) * 2), ik.fft.fft(x)), lambda k: (noise(k),))


def test_a_grid_step():
    def outcome(wrap):
        grid = ik.grid.Grid((4, 4, 4))
        field = ik.grid.Field(grid, halo=1)
        field[...] = noise(0, (4, 4, 4), np.float64)
        stepper = ik.grid.Stepper([field], lambda time: [field.shifted(1, 0, 0) - field])
        step = wrap(lambda: stepper.step(0.0, 0.1))
        for _ in range(3):
            step()
            stepper.step(0.0, 0.1)
        return bits(field.copy())

    assert outcome(ik.jit) == outcome(lambda f: f)


def test_nested_functions_and_counters():
    inner = ik.jit(lambda x: x - x.mean())
    inner(noise(0))
    compare(lambda x: inner(inner(x) * 2), lambda k: (noise(k),))
    x, counts = noise(0), []
    for function in (inner, inner.__wrapped__):
        before = ik.counters()["launches"]
        with ik.Profiler() as profiler:
            ik.eval(function(x))
        counts.append(
            (ik.counters()["launches"] - before, len([r for r in profiler.records() if r.phase == "kernel"]))
        )
    assert counts[0] == counts[1] != (0, 0)


@pytest.mark.parametrize(
    "read", [float, bool, np.asarray, ik.nonzero, lambda x: x[x > 0], lambda x: x.__dlpack__()]
)
def test_reads_are_refused_at_their_line(read):
    def f(x):
        return read(x[:1].reshape(()) if read in (float, bool) else x)

    with pytest.raises(ValueError, match="jit: a recorded function cannot") as caught:
        ik.jit(f)(noise(0))
    assert "f" in [entry.name for entry in caught.traceback]


def test_what_a_replay_could_not_do_is_an_error():
    generator, history = ik.random.Philox(0), []

    def swallows(x):
        try:
            return float(x[0])
        except ValueError:
            return 0

    def rebinds(params):
        params[0] = params[0] + 1

    for function, argument, words in [
        (swallows, noise(0), "to the host"),
        (rebinds, [noise(0)], "changed a list"),
        (lambda x: history.append(x + 1), noise(0), "keeps an array"),
        (lambda x: history.append(x), noise(0), "keeps an array"),
        (lambda x: generator.next_draw(), 0, "generator"),
        (lambda x: x, np.zeros(3), "asarray"),
        (lambda x: object(), 0, "returned a object"),
    ]:
        recorded = ik.jit(function)
        with pytest.raises((ValueError, TypeError), match=words):
            recorded(argument), recorded(argument)


@pytest.mark.parametrize("failure", [KeyboardInterrupt, RuntimeError])
def test_an_exception_leaves_all_usable(failure):
    failures = [failure]

    def f(x):
        x += 1
        if failures:
            raise failures.pop()
        return x * 2

    recorded, x = ik.jit(f), ik.zeros(4)
    with pytest.raises(failure):
        recorded(x)
    assert [recorded(x).get()[0] for _ in range(3)] == [4, 6, 8]


def test_recordings_are_bounded_and_hold_no_arrays(device):
    gc.collect()
    in_use = device.memory_usage()["in_use"]
    f = ik.jit(lambda x, c: ik.eval(x * c) + ik.asarray(np.ones(64, np.float32)))
    held = []
    for c in range(120):
        f(noise(0), c), f(noise(0), c)
        held.append(device.memory_usage()["in_use"])
    assert held[-1] == held[60]
    reference = weakref.ref(f)
    del f
    assert reference() is None
    assert device.memory_usage()["in_use"] == in_use


@pytest.mark.parametrize("mode", ["auto", "never"])
def test_with_and_without_a_compiler(python, device, mode):
    code = "import isokern as ik; f = ik.jit(lambda x: (x * 2).sum())\n"
    code += "print([int(f(ik.full(3, k))) for k in range(3)])"
    assert python("-c", code, ISOKERN_COMPILE=mode, ISOKERN_DEVICE=device.name).strip() == "[0, 6, 12]"


def test_draws_among_more_values_than_opencl_takes_as_arguments():
    def outcome(wrap):
        generator = ik.random.Philox(2)
        f = wrap(lambda x: sum((generator.uniform(8) * (k + 1) for k in range(24)), x))
        return bits([f(noise(k, 8)) for k in range(3)])

    assert outcome(ik.jit) == outcome(lambda f: f)


@dataclasses.dataclass(slots=True)
class Slotted:
    rate: float = 1


def host_states():
    """Pairs of a function of an array, and a change to what it reads."""
    slotted, module, items, table = Slotted(), types.ModuleType("settings"), [1.0], {"rate": 1}
    module.rate = 1

    class Model:
        rate, _inner = 1, 1
        inner = property(lambda self: self._inner)

    def helper():
        return table["rate"]

    def double(owner, name="rate"):
        return lambda: setattr(owner, name, 2 * getattr(owner, name))

    model = Model()
    yield lambda x: x * slotted.rate, double(slotted)
    yield lambda x: x * module.rate, double(module)
    yield lambda x: x * Model.rate, double(Model)
    yield lambda x: x * model.inner, double(model, "_inner")
    yield functools.partial(lambda owner, x: x * owner.rate, slotted), double(slotted)
    yield lambda x: x * helper(), lambda: table.update(rate=table["rate"] + 1)
    yield lambda x: sum(x * item for item in items), lambda: items.append(3)


def test_the_hosts_state_is_never_stale():
    x = ik.ones(2)
    for function, change in host_states():
        recorded = ik.jit(function)
        for _ in range(3):
            np.testing.assert_array_equal(recorded(x).get(), function(x).get())
            change()
    dice, same = np.random.default_rng(0), ik.jit(lambda a, b: a * (a is b))
    noisy = ik.jit(lambda x: x * dice.random())
    assert len({float(noisy(x)[0]) for _ in range(3)}) == 3
    assert [float(same(x, other)[0]) for other in (x, x[:], x)] == [1, 0, 1]


def test_counting_the_calls_does_not_stop_the_replay():
    calls, log = [0], []

    @ik.jit
    def counted(x):
        calls[0] += 1
        log.append(None)
        return x + 1

    assert [float(counted(ik.asarray(k))) for k in range(3)] == [1, 2, 3]
    assert (calls, log) == ([1], [None])
