"""Permutations, choices and exponentials: their definitions as code, and their distributions."""

import collections
import itertools

import numpy as np
import pytest
from checks import assert_same

import isokern as ik


def words32(rng, count):
    return rng.integers(count, "u4", 0, 2**32).get()


def words64(rng, count):
    return rng.integers(count, "u8", 0, 2**64).get()


def permutation(rng, count):
    first = words32(rng, count)
    return np.lexsort((words64(rng, count), first))


def exponential(rng, count, dtype):
    unit = (
        1 - rng.uniform(count, "f8").get()
        if dtype == "f8"
        else (words32(rng, count) | 1).astype("f4") / 2**32
    )
    return abs(ik.log(ik.asarray(unit, device=rng.device)).get())


def weighted(rng, count, p):
    ends = list(itertools.accumulate(int(x * 2**62) for x in p))
    return np.searchsorted(ends, [int(w) * ends[-1] >> 64 for w in words64(rng, count)], "right")


@pytest.fixture
def twins(device):
    return ik.random.Philox(7, device), ik.random.Philox(7, device)


def test_permutations(twins):
    rng, model = twins
    count = 400_000
    assert len(np.unique(words32(ik.random.Philox(7, "cpu"), count))) < count - 8  # There are ties to order.
    for n in (count, 1, 0, 9):
        assert_same(rng.permutation(n), permutation(model, n))
    host = np.arange(60.0).reshape(3, 4, 5)
    a = ik.asarray(host, device=rng.device)
    assert_same(rng.permutation(a[::-1], 1), host[::-1][:, permutation(model, 4)])
    rng.shuffle(a[1], -1)
    host[1] = host[1][:, permutation(model, 5)]
    assert_same(a, host)


def test_choices(twins):
    rng, model = twins
    host, p = np.arange(24).reshape(2, 6, 2), np.array([0, 0.5, 0.1, 0, 0.4, 0])
    assert_same(rng.choice(host, (3, 2), axis=1), host[:, model.integers((3, 2), "i8", 0, 6).get()])
    assert_same(rng.choice([7, 8, 9]), 7 + model.integers((), "i8", 0, 3).get())
    assert_same(rng.choice(np.array(50), (2, 3), False), permutation(model, 50)[:6].reshape(2, 3))
    assert_same(rng.choice(6, 999, p=p), weighted(model, 999, p))
    with np.errstate(divide="ignore"):
        assert_same(
            rng.choice(6, 3, False, p), np.argsort(exponential(model, 6, "f8") / p, kind="stable")[:3]
        )
    assert rng.choice(0, 0).shape == (0,)


@pytest.mark.parametrize("dtype", ["f2", "f4", "f8"])
def test_exponentials(twins, dtype):
    rng, model = twins
    x = rng.exponential(99_999, dtype, 2.5)
    assert x.is_lazy
    assert_same(x, (exponential(model, 99_999, dtype) * 2.5).astype(dtype))
    below = 1 - np.exp(-np.sort(x.get().astype("f8")) / 2.5)
    assert abs(below - np.linspace(0, 1, x.size)).max() < 0.006


def test_distributions():
    def assert_fits(samples, chances):
        seen = collections.Counter(samples)
        assert set(seen) == set(chances)
        assert sum((seen[k] - len(samples) * c) ** 2 / (len(samples) * c) for k, c in chances.items()) < 25

    rng, p = ik.random.Threefry(6, "cpu"), [0.6, 0, 0.3, 0.1]
    orders = [tuple(rng.permutation(3).tolist()) for _ in range(1500)]
    assert_fits(orders, dict.fromkeys(itertools.permutations(range(3)), 1 / 6))
    assert_fits(rng.choice(4, 50_000, p=p).tolist(), {k: p[k] for k in (0, 2, 3)})
    pairs = [tuple(rng.choice(4, 2, False, p).tolist()) for _ in range(1500)]
    assert_fits(pairs, {(a, b): p[a] * p[b] / (1 - p[a]) for a, b in itertools.permutations((0, 2, 3), 2)})


@pytest.mark.parametrize(
    ("text", "kind", "words"),
    [
        ("rng.choice(3, 4, False)", ValueError, "4 of 3"),
        ("rng.choice(0)", ValueError, "1 of 0"),
        ("rng.choice(2, p=[0.5, 0.6])", ValueError, "sum to 1"),
        ("rng.choice(2, p=[1.5, -0.5])", ValueError, "negative"),
        ("rng.choice(2, p=[1.0])", ValueError, "shape"),
        ("rng.choice(2, 2, False, [1, 0])", ValueError, "only 1"),
        ("rng.permutation(-1)", ValueError, "negative"),
        ("rng.permutation(2.5)", TypeError, "float"),
        ("rng.shuffle([1, 2])", TypeError, "list"),
        ("rng.shuffle(ik.broadcast_to(ik.ones(1, device='cpu'), 3))", ValueError, "read-only|broadcast"),
        ("rng.exponential(3, scale=-1)", ValueError, "negative"),
        ("rng.exponential(3, 'i4')", TypeError, "real"),
    ],
)
def test_errors_take_no_draw(text, kind, words):
    rng = ik.random.Philox(1, "cpu")
    with pytest.raises(kind, match=words):
        eval(text)
    assert rng.state["draws"] == 0


def test_replays_draw_anew(twins):
    def step(rng, x, p):
        rng.shuffle(x)
        return rng.choice(x, 5) + rng.choice(x, 5, p=p) + rng.choice(x, 5, False, p) + rng.exponential(5)

    rng, model = twins
    replayed = ik.jit(lambda x, p: step(rng, x, p))
    a, b = (ik.eval(ik.arange(5000.0, device=rng.device)) for _ in twins)
    p = ik.full(5000, 1 / 5000, device=rng.device)
    for _ in range(4):
        assert_same(replayed(a, p), step(model, b, p).get())
    with pytest.raises(ValueError, match="sum to 1"):
        replayed(a, ik.eval(2 * p))
