"""Warps, sub-groups and groups' collectives, against NumPy."""

import functools
from pathlib import Path

import numpy as np
import pytest
from checks import assert_same
from test_segments import tree

import isokern as ik

TEXT = (Path(__file__).parent / "kernels" / "warps.cu").read_text()
X = np.random.default_rng(0).integers(0, 100, 192).astype("f8")
WARPS, LANE, T = X.reshape(-1, 32), np.arange(32), np.arange(192) % 96


@functools.cache
def program(form):
    return ik.Program(TEXT, [f"-D{form}"])


@pytest.fixture(params=["LOOPS", "FIBERS"])
def run(request, device):
    form = request.param if device.kind == "cpu" else "LOOPS"

    def rows(name, count):
        out = ik.zeros((count, 192), device=device)
        program(form).kernel(name)(ik.asarray(X, device=device), out, grid=2, block=(48, 2))
        if device.kind == "cpu":
            how = "in loops" if form == "LOOPS" else "as fibers"
            assert f"'{name}' runs its items {how}" in program(form).source(device)
        return out

    return rows


def from_lanes(lanes):
    return WARPS[:, lanes].ravel()


def each(values, width=32):
    return np.repeat(values, width)


def bits(holds):
    return (holds << np.arange(holds.shape[-1])).sum(-1)


def test_shuffles_votes_and_reductions(run):
    blocks = X.reshape(2, 96)
    want = [
        each(WARPS[:, 5]),
        from_lanes(np.where(LANE < 3, LANE, LANE - 3)),
        from_lanes(np.where(LANE % 8 > 4, LANE, LANE + 3)),
        from_lanes(LANE ^ 9),
        from_lanes(LANE & ~3 | (LANE + 1) & 3) + from_lanes(np.where(LANE < 30, LANE + 1, LANE - 1)),
        each(bits(WARPS > 50)),
        each((WARPS > 97).any(1) + 2 * (WARPS > 1).all(1)),
        each(WARPS.sum(1) + 10000 * WARPS.max(1)),
        bits(WARPS[:, :, None] % 3 == WARPS[:, None] % 3).ravel(),
        each((blocks > 50).sum(1) + 1000 * (blocks > 98).any(1) + 2000, 96),
    ]
    assert_same(run("shuffles", 10), np.array(want))


def test_only_some_warps_and_lanes_take_part(run):
    want = [
        np.where(T < 32, each(X.reshape(2, 96).sum(1), 96), -1),
        np.where(T // 32 == 1, np.where(T % 2, 256 + 37, 0b01010101), 0),
        each(np.ceil(WARPS.max(1) / 10)),
        np.where(T < 32, from_lanes(31 - LANE), 0),
        np.where(X > 50, 99 + (WARPS > 50).cumsum(1).ravel(), 0),
    ]
    assert_same(run("some_warps", 5), np.array(want))


def test_cooperative_groups(run):
    tiles = X.reshape(-1, 8)
    want = [
        X.reshape(2, 96)[:, ::-1].ravel() + each([0, 1], 96),
        each(tiles.sum(1), 8),
        each(tiles.max(1), 8),
        T % 8 + T // 8 * 10 + 1000 * each(bits(tiles > 50), 8),
        (tiles.cumsum(1) - tiles).ravel(),
    ]
    assert_same(run("tiles", 5), np.array(want))


def prefixes(x):
    """The tree's scan."""

    def prefix(k):
        low = k & -k
        return tree(x[:k]) if low == k else prefix(k - low) + tree(x[k - low : k])

    return np.array([prefix(k + 1) for k in range(len(x))])


def test_opencl_collectives_follow_the_tree(device):
    kernel = ik.Program("""kernel void f(global const float *x, global float *out) {
      const int t = get_local_id(0), n = get_local_size(0);
      out[t] = work_group_reduce_add(x[t]);
      out[n + t] = work_group_scan_inclusive_add(x[t]);
      out[2 * n + t] = sub_group_reduce_add(x[t]);
      out[3 * n + t] = sub_group_scan_exclusive_add(x[t]);
      out[4 * n + t] = work_group_scan_exclusive_max(t % 7)
        + (work_group_broadcast(t, 70) + work_group_any(t == 3));
      out[5 * n + t] = get_sub_group_id() + 10 * get_sub_group_size() + 1000 * sub_group_broadcast(t, 2);
    }""").kernel("f")
    x, t = np.random.default_rng(1).normal(size=77).astype("f4"), np.arange(77)
    out, parts = ik.empty((6, 77), "f4", device=device), np.split(x, [32, 64])
    kernel(ik.asarray(x, device=device), out, global_size=77, local_size=77)
    want = [
        np.full(77, tree(x)),
        prefixes(x),
        np.concatenate([np.full(len(part), tree(part)) for part in parts]),
        np.concatenate([[0, *prefixes(part)[:-1]] for part in parts]),
        np.where(t > 0, np.minimum(t - 1, 6), -(2**31)) + 71,
        t // 32 + np.where(t < 64, 320, 130) + 1000 * (t // 32 * 32 + 2),
    ]
    assert_same(out, np.array(want, "f4"))


def test_the_last_warp_sums_through_volatile_global_memory(device):
    kernel = ik.Program("""__global__ void f(volatile int *v) {
      const int t = threadIdx.x;
      if (t < 32) for (int d = 32; d > 0; d /= 2) v[t] += v[t + d];
    }""").kernel("f")
    x = ik.asarray(np.arange(1, 65, dtype="i4"), device=device)
    kernel(x, grid=1, block=64)
    assert x.get()[0] == 2080


def test_a_program_keeps_its_own_meanings_of_these_names(device):
    kernel = ik.Program("""int work_group_reduce_add(int x) { return -x; }
      kernel void f(global int *x, int warpSize) { x[0] = work_group_reduce_add(warpSize); }""").kernel("f")
    x = ik.zeros(1, "i4", device=device)
    kernel(x, 5, global_size=1)
    assert x.item() == -5
