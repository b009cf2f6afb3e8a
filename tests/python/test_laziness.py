"""Fusion, and that it never shows in a result."""

import threading

import numpy as np
from checks import assert_same

import isokern as ik


def spent(work):
    before = ik.counters()
    work()
    cost = {name: count - before[name] for name, count in ik.counters().items()}
    return cost | {"new kernels": cost["compiles"] + cost["disk_cache_hits"]}  # However warm the cache is.


def test_an_expression_is_one_kernel_and_one_allocation(device):
    a, b = (ik.asarray(np.full(1000, value, "f4"), device=device) for value in (1, 2))
    cost = spent(lambda: ik.eval(5 * a + 6 * b))
    assert (cost["launches"], cost["allocations"]) == (1, 1)
    assert spent(lambda: ik.eval(7 * a[:500] + 2.5 * b[:500]))["new kernels"] == 0
    assert spent(lambda: ik.mean((a - b) ** 2).item())["allocated_bytes"] < a.nbytes
    assert ik.explain(np.cos(a) + b).count("kernel 1") == 1


def test_a_write_does_not_change_what_was_computed_before(device):
    a = ik.asarray([1.0, 2.0], device=device)
    twice, total = a * 2, a.sum()
    a[...] = 0
    assert (twice.tolist(), total.item()) == ([2, 4], 3)


def test_a_long_loop_compiles_a_few_kernels(main_device):
    x = ik.asarray(np.zeros(8), device=main_device)

    def loop():
        nonlocal x
        for step in range(100_000):
            x = x + step

    assert spent(loop)["new kernels"] < 5
    assert_same(x, np.full(8, 99_999 * 50_000.0))


def test_several_assignments_read_before_they_write(device):
    a, b = ik.asarray([1.0, 2.0], device=device), ik.asarray([10.0, 20.0], device=device)
    assert spent(lambda: ik.assign((a, b), (b, a + b)))["launches"] == 1
    assert (a.tolist(), b.tolist()) == ([10, 20], [11, 22])


def test_threads_share_a_kernel(device):
    total = ik.ReductionKernel(ik.int64, neutral="0", reduce_expr="a + b")
    results = {}

    def work(k):
        x = ik.asarray(np.full(1000, k), device=device)
        results[k] = {total(x).item() for _ in range(50)}

    threads = [threading.Thread(target=work, args=(k,)) for k in range(8)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert results == {k: {1000 * k} for k in range(8)}
