"""Loops settle on a few kernels with no `eval`, and give what NumPy gives."""

from pathlib import Path

import loops
import numpy as np
import pytest

import isokern as ik

# A process of its own has built no kernels yet.
COUNTING = """
import sys
sys.path.insert(0, {folder!r})
import isokern as ik, loops

ik.set_default_device({device!r})
results = loops.{name}(ik, ik.asarray, {rounds}, {keep})
ik.eval(*(x for x in results if isinstance(x, ik.Array)))
print(ik.counters()["compiles"] + ik.counters()["disk_cache_hits"])
"""


def flat(results):
    return np.concatenate([np.ravel(np.asarray(x)) for x in results])


@pytest.mark.parametrize("loop", loops.ALL, ids=lambda loop: loop.__name__)
def test_results(loop, main_device):
    def run(keep):
        return flat(loop(ik, lambda host: ik.asarray(host, device=main_device), 30, keep))

    plain = run(lambda *state: None)
    np.testing.assert_allclose(plain, flat(loop(np, np.array, 30, lambda *state: None)), 1e-7, 1e-9)
    np.testing.assert_array_equal(plain, run(ik.eval))


@pytest.mark.parametrize("loop", loops.ALL, ids=lambda loop: loop.__name__)
def test_kernels_are_few(loop, main_device, python):
    def kernels(keep, rounds):
        text = COUNTING.format(
            folder=str(Path(__file__).parent),
            name=loop.__name__,
            device=main_device.name,
            keep=keep,
            rounds=rounds,
        )
        return int(python("-c", text, ISOKERN_COMPILE="always"))

    assert 0 < kernels("lambda *state: None", 1000) <= 4 + 3 * kernels("ik.eval", 12)


UNEVEN = """
import random, isokern as ik
x, dice = ik.linspace(0, 1, 100, device="cpu"), random.Random(0)
for _ in range(3000):
    x = {update}
    if dice.random() < {reads}:
        float(x.max())
x.get()
print(ik.counters()["compiles"] + ik.counters()["disk_cache_hits"])
"""


@pytest.mark.parametrize(
    ("update", "reads"),
    [("x - 0.01 * x * x", 0.1), ("x * x + 0.1 if dice.random() < 0.5 else x * 0.9 - 0.2", 0)],
)
def test_loops_with_no_pattern_settle(update, reads, python):
    assert int(python("-c", UNEVEN.format(update=update, reads=reads), ISOKERN_COMPILE="always")) <= 10


def chunks(array, host):
    total = array(0.0)
    for k in range(60):
        total = total + array(host[k:]).sum()
    return total


def probes(array, host):
    x, history = array(host), []
    for _ in range(60):
        x = x * 0.5 + 1
        history.append(x[5] * 2)
    return np.stack(history)


def many_totals(array, host):
    totals = [array(host[: 1000 + k]) for k in range(100)]
    for _ in range(20):
        totals = [total + array(host[: total.size]) for total in totals]
    return np.stack([total[-1] for total in totals])


@pytest.mark.parametrize("loop", [chunks, probes, many_totals])
def test_what_a_loop_drops_is_freed(loop, main_device):
    host = np.arange(2.0**17)
    main_device.reset_peak_memory()
    before = main_device.memory_usage()["in_use"]
    result = loop(lambda items: ik.asarray(items, device=main_device), host).get()
    assert main_device.memory_usage()["peak"] - before < 4.5 * host.nbytes
    np.testing.assert_array_equal(result, loop(np.array, host))
