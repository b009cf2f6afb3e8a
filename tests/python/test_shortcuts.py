"""Idioms whose large temporaries are never stored, and divisions that become products."""

import threading
import time

import numpy as np
import pytest
from checks import assert_close, assert_same, edge_values, spent, tree

import isokern as ik


def both(device, *shape, dtype="f4"):
    host = np.random.default_rng(shape).normal(size=shape).astype(dtype)
    return host, ik.asarray(host, device=device)


@pytest.mark.parametrize("shape", [(7001, 5), (3000, 12), (333, 129), (40, 1001), (600, 20_001)])
def test_a_fold_of_what_a_fold_gave_reads_each_row_once(shape, device):
    host, x = both(device, *shape)
    total, cost = spent(lambda: (x * (x / x.sum(1)[:, None])).sum(1))
    assert_same(total, tree((host * (host / tree(host.T)[:, None])).T))
    assert cost["launches"] == 1 or shape[0] < 2 * ik.cpu_threads()


def test_the_inner_fold_is_a_result_too(device):
    host, x = both(device, 9, 41, 101)
    top = x.max(-1, keepdims=True)
    nearest, cost = spent(lambda: abs(x - top / 2).argmin(-1) + top[..., 0])
    wanted = host.max(-1, keepdims=True)
    assert_same(nearest, abs(host - wanted / 2).argmin(-1) + wanted[..., 0])
    assert cost["launches"] == 2 and not top.is_lazy
    assert_same(top, wanted)


def test_parts_of_a_lazy_complex_array(device):
    host, x = both(device, 50, 62)
    pairs, z = host.view("c8"), x.view("c8")
    result, cost = spent(lambda: (z + z).real.T[::-2] - (-z).imag.T[::2])
    assert_same(result, (pairs + pairs).real.T[::-2] - (-pairs).imag.T[::2])
    assert cost["launches"] == 1
    assert_same((z + z).view("f4")[:, 3::3] + 0, (host + host)[:, 3::3])
    assert_same(ik.roll(-z, 3, 1).imag.sum(0), tree(np.roll(-pairs, 3, 1).imag))


def test_writing_all_of_a_lazy_array_is_one_pass(device):
    host, x = both(device, 30, 70)
    y = x * 2
    before, row, mask = y + 1, y[3], y > 1

    def write():
        y[mask] = 1
        return y

    assert spent(write)[1]["launches"] == 1
    assert_same(y, np.minimum(host * 2, 1))
    assert_same(row, np.minimum(host[3] * 2, 1))
    assert_same(before, host * 2 + 1)
    assert_same(mask, host * 2 > 1)


@pytest.mark.parametrize("value", ["y[::-1]", "y[0]", "y.sum(0) > 0", "2.5", "x", "y * y[:, :1]"])
def test_a_lazy_target_takes_any_value(value, device):
    def written(x):
        y = x + x
        earlier = -y
        y[...] = eval(value)
        x += 1
        return y, earlier

    host, x = both(device, 6, 7)
    for ours, wanted in zip(written(x), written(host), strict=True):
        assert_same(ours, wanted)


def test_a_failed_write_leaves_a_lazy_array_as_it_was(device):
    y = ik.arange(4, device=device) * 2
    huge = ik.broadcast_to(y[0] + 1, (1 << 44,)) * 3
    with pytest.raises(MemoryError):
        y += huge.view("u1")[:4]
    assert_same(y, np.arange(4) * 2)


def test_a_few_items_of_a_large_expression_are_computed_alone(device):
    def picked(xp, x, k):
        shifted = (x - x.max(-1, keepdims=True)) * x[0, :, :1] + x[::-1].astype("f8")
        return shifted[:, 2:][1, k % 50, k] + xp.take_along_axis(-x[2], k[:, None], 1)[:, 0]

    host, x = both(device, 3, 100, 1000)
    k = np.arange(100) * 7
    result, cost = spent(lambda: picked(ik, x, ik.asarray(k, device=device)))
    assert_same(result, picked(np, host, k))
    assert cost["allocated_bytes"] < host.nbytes / 2


def test_picks_keep_their_values_while_another_thread_writes_the_input(device):
    index = ik.asarray(np.arange(8), device=device)
    for _ in range(4):
        x = ik.asarray(np.zeros(1 << 22, "f4"), device=device)
        table, picks = ik.cos(x) + 1, []
        writer = threading.Thread(target=x.fill, args=(3,))
        writer.start()
        while writer.is_alive() or not picks:
            picks.append(table[index])
            time.sleep(2e-4)
        writer.join()
        assert {item for pick in picks for item in pick.tolist()} == {2}


def test_cross_entropy_stores_no_logits(device):
    host, x = both(device, 400, 1000)
    labels = np.arange(400) * 2

    def loss(xp, logits, labels):
        shifted = logits - logits.max(1, keepdims=True)
        return xp.log(xp.exp(shifted).sum(1)) - shifted[xp.arange(400, device=logits.device), labels]

    result, cost = spent(lambda: loss(ik, x, ik.asarray(labels, device=device)))
    assert_close(result, loss(np, host, labels))
    assert cost["allocated_bytes"] < host.nbytes / 20


@pytest.mark.parametrize("dtype", "i1 i2 i4 i8 u1 u2 u4 u8".split())
def test_division_by_a_number(dtype, device):
    rng, (low, high) = np.random.default_rng(5), (np.iinfo(dtype).min, np.iinfo(dtype).max)
    near_powers = [2**k + step for k in range(1, 64) for step in (-1, 0, 1)]
    divisors = [
        d for d in (*near_powers, 10, 60, high, *rng.integers(2, high, 20, dtype).tolist()) if d <= high
    ]
    for d in divisors:
        multiples = [m + step for m in (high // d * d, -(low // -d) * d, d) for step in (-1, 0, 1)]
        exact = np.array([m for m in multiples if low <= m <= high], dtype)
        host = np.resize(np.concatenate([edge_values(dtype), exact, rng.integers(low, high, 40, dtype)]), 64)
        x = ik.asarray(host, device=device)
        assert_same(ik.stack([x // d, x % d]), np.stack([host // d, host % d]), d)


def test_one_value_through_repeated_indices(device):
    host, x = both(device, 50, 7)
    rows, columns = np.arange(300) * 7 % 40, np.arange(300) % 3
    x[ik.asarray(rows, device=device), ik.asarray(columns, device=device)] = x[0, 0]
    x[ik.asarray(rows + 9, device=device)[::30]] = 4
    host[rows, columns] = host[0, 0]
    host[(rows + 9)[::30]] = 4
    assert_same(x, host)


@pytest.mark.parametrize("dtype", ["?", "i1", "u4", "i8"])
def test_small_powers_of_integers_wrap(dtype, device):
    host = edge_values(dtype)
    x = ik.asarray(host, device=device)
    assert_same(ik.stack([x**k for k in range(3, 10)]), np.stack([host**k for k in range(3, 10)]))
