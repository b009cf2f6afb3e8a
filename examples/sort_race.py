"""Sort ever more keys below 2^16, against NumPy. Then sort along a middle axis, and by index."""

import timeit
from collections.abc import Callable
from functools import partial

import numpy as np
from common import check, flags, picture

import isokern as ik

parser = flags(__doc__, draws=True)
parser.add_argument("--up-to", type=int, choices=range(5, 32), default=24, metavar="POWER", help="5 to 31")
args = parser.parse_args()

rng = ik.random.Philox(1, args.device)


def sort_and_wait(keys: ik.Array) -> None:
    ik.sort(keys).device.synchronize()


def keys_a_second(sort: Callable[[], object], size: int) -> float:
    return size / min(timeit.repeat(sort, number=1, repeat=3))


sizes, ours, theirs, wrong = [2**power for power in range(5, args.up_to + 1)], [], [], []
print(f"{'keys':>10} {'isokern/s':>10} {'NumPy/s':>10}")
for size in sizes:
    keys = ik.eval(rng.integers(size, ik.uint32, high=2**16))
    host = keys.get()
    if not np.array_equal(ik.sort(keys).get(), np.sort(host)):
        wrong.append(size)
    ours.append(keys_a_second(partial(sort_and_wait, keys), size))
    theirs.append(keys_a_second(partial(np.sort, host), size))
    print(f"{size:10} {ours[-1]:10.3g} {theirs[-1]:10.3g}", flush=True)

if args.picture:
    with picture(args.picture, "Sorting uint32 keys below 65,536") as axes:
        axes.loglog(sizes, ours, "o-", label=f"isokern on {keys.device.name}")
        axes.loglog(sizes, theirs, "s-", label="NumPy")
        axes.set(xlabel="keys", ylabel="keys a second")
        axes.legend()

check(not wrong, "NumPy agrees at every size")
block = ik.eval(rng.integers((2, min(sizes[-1], 100_000), 3), ik.uint32, high=2**16))
check(np.array_equal(ik.sort(block, axis=1).get(), np.sort(block.get(), axis=1)), "and along a middle axis")
order = np.argsort(block.get(), axis=1, kind="stable")
check(np.array_equal(ik.argsort(block, axis=1).get(), order), "and on the indices, ties included")
