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
