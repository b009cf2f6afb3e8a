"""Random programs of views, joins, reductions, writes and loops, against NumPy. Integers make them exact."""

import os
import pickle
import random

import numpy as np
from checks import assert_same

import isokern as ik

ROUNDS = int(
    os.environ.get("ISOKERN_TEST_ROUNDS") or (300 if os.environ.get("ISOKERN_TEST_THOROUGH") else 12)
)
SEED = int(os.environ.get("ISOKERN_TEST_SEED") or 1)


def random_slices(dice, shape):
    def one(extent):
        low, high = sorted(dice.randrange(extent + 1) for _ in range(2))
        return dice.choice([slice(None), slice(low, high + 1), slice(None, None, -1), slice(low, None, 2)])

    return tuple(dice.randrange(n) if n and len(shape) > 1 and dice.random() < 0.1 else one(n) for n in shape)


def random_step(dice, a):
    """A function of the module and two arrays."""
    axis, shift, number = dice.randrange(max(a.ndim, 1)), dice.randint(-3, 3), dice.randint(1, 9)
    index, order = (*random_slices(dice, a.shape), ...), dice.sample(range(a.ndim), a.ndim)
    fold, keepdims = dice.choice(["sum", "max", "min", "sum"]), dice.random() < 0.7

    def loop(xp, x, y):
        for _ in range(number * 6):
            x, y = (3 * x + y) % 1009, xp.roll(y, 1) + (x.sum() % 7 if keepdims else 1)
        return x

    return dice.choice(
        [
            lambda xp, x, y: x + y,
            lambda xp, x, y: x * number - y,
            lambda xp, x, y: xp.where(x > y, x, number),
            lambda xp, x, y: (x % 101).astype("i2"),
            lambda xp, x, y: x[index],
            lambda xp, x, y: x[index] + number,
            lambda xp, x, y: x.transpose(order),
            lambda xp, x, y: (x + 1).reshape(x.shape[::-1]),
            lambda xp, x, y: (x - 1).reshape(-1),
            lambda xp, x, y: x[..., None] * x[..., None, :3],
            lambda xp, x, y: xp.roll(x, shift, axis),
            lambda xp, x, y: xp.roll(x, shift, axis) - xp.roll(xp.roll(y, 1, 0), number, -1),
            lambda xp, x, y: xp.concatenate([x, y], axis),
            lambda xp, x, y: xp.concatenate([xp.arange(number, **place(xp, x)), x.ravel() * 2]),
            lambda xp, x, y: xp.stack([x, y, x - y], axis),
            lambda xp, x, y: xp.diff(x * y, axis=axis),
            lambda xp, x, y: getattr(x, fold)(axis, keepdims=keepdims),
            lambda xp, x, y: x - getattr(x + y, fold)(-1, keepdims=True),
            lambda xp, x, y: (
                x * x.argmax(-1)[..., None] - (x - x.max(-1, keepdims=True)).sum(-1, keepdims=True)
            ),
            lambda xp, x, y: xp.cumsum(x + y, axis),
            lambda xp, x, y: x[x > y],
            lambda xp, x, y: xp.take(x, y % max(x.size, 1)),
            loop,
        ]
    )


def place(xp, x):
    return {"device": x.device} if xp is ik else {}


def run_program(dice, device):
    shape = [dice.choice([1, 2, 3, 5, 20, 37]) for _ in range(dice.randint(1, 3))]
    hosts = [np.random.default_rng(dice.getrandbits(32)).integers(-99, 99, shape) for _ in range(2)]
    pairs = [(host, ik.asarray(host, device=device)) for host in hosts]
    for _ in range(30):
        (a, x), action = dice.choice(pairs[-4:]), dice.random()
        b, y = dice.choice([pair for pair in pairs if pair[0].shape == a.shape])
        if action < 0.07:
            assert_same(x, a)
        elif action < 0.17:
            a += 2 * b.astype(a.dtype)
            x += 2 * y.astype(x.dtype)
        elif action < 0.22:
            index = random_slices(dice, a.shape)
            a[index], x[index] = np.roll(b, 1)[index].astype(a.dtype), ik.roll(y, 1)[index]
        else:
            step = random_step(dice, a)
            made = np.asarray(step(np, a, b))
            if made.ndim in (1, 2, 3, 4) and 0 < made.size < 100_000:
                # Whether a reshape is a view depends on strides, so only plain views may stay shared.
                made = made if np.shares_memory(made, a) else made.copy()
                pairs.append((made, step(ik, x, y)))
        if len(pairs) > 3 and dice.random() < 0.6:
            del pairs[dice.randrange(len(pairs) - 1)]
    for a, x in pairs:
        assert_same(x, a)


def test_random_programs(main_device):
    for number in range(ROUNDS):
        print("seed", SEED, "round", number)
        run_program(random.Random(SEED << 32 | number), main_device)


def run_calls(seed, device, wrap):
    """One random function, called on views that may overlap each other and what it captures."""
    data, runs = np.random.default_rng(seed), []
    pools = [ik.asarray(data.integers(-99, 99, (6, 4, 4)), device=device) for _ in range(3)]
    captured = [pools[0][1], pools[2][2] * 3]
    same_dice = pickle.dumps(random.Random(seed))  # A function that names a host's generator never replays.

    @wrap
    def function(x, y):
        dice, arrays = pickle.loads(same_dice), [x, y, *captured]
        runs.append(1)
        for _ in range(7):
            a = dice.choice(arrays)
            b = dice.choice([other for other in arrays if other.shape == a.shape])
            if dice.random() < 0.3:
                a[...] = (a + ik.roll(b, 1)) % 1009
            else:
                made = random_step(dice, a)(ik, a, b)
                arrays += [made] if 0 < made.ndim < 5 and 0 < made.size < 10_000 else []
        return dice.sample(arrays, 3)

    dice, seen = random.Random(seed + 1), []
    for _ in range(12):
        x, y = (dice.choice([*pools, pools[1] + 1])[dice.randrange(6)] for _ in range(2))
        seen += [x + captured[0], *function(x, y)]
    return [array.get().tobytes() for array in seen + pools + captured], len(runs)


def test_random_programs_under_jit(main_device):
    replays = 0
    for seed in range(SEED << 32, (SEED << 32) + ROUNDS // 3):
        try:
            ours, runs = run_calls(seed, main_device, ik.jit)
        except ValueError as error:
            assert "shape that depends" in str(error)
            continue
        assert ours == run_calls(seed, main_device, lambda function: function)[0], seed
        replays += 12 - runs
    assert replays > 0
