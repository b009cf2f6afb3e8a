"""An index array that is known to fit is not checked. One that might not fit always is."""

from pathlib import Path

import numpy as np
import pytest
from checks import assert_same

import isokern as ik

TABLE = np.arange(300) * 3


def waits(work):
    before = ik.counters()["downloaded_bytes"]
    work()
    return ik.counters()["downloaded_bytes"] > before


@pytest.mark.parametrize(
    "text",
    [
        "k % 300",
        "k % 300 - 300",
        "xp.clip(k, 0, 298) + 1",
        "k & 255",
        "k.astype('u1')",
        "xp.clip(xp.floor(k / 3), -5, 299).astype(int)",
        "xp.where(k > 0, k % 10 * 30, 7)",
        "xp.argmax(k.reshape(4, 5), 1)",
    ],
)
def test_operations_that_bound_an_index(text, device):
    host = np.arange(-1000, 1000, 100)
    table, index = (
        ik.asarray(TABLE, device=device),
        eval(text, {"xp": ik, "k": ik.asarray(host, device=device)}),
    )
    for _ in range(2):  # Lazy, and then stored.
        assert not waits(lambda: table[index])
        assert_same(table[index], TABLE[eval(text, {"xp": np, "k": host})])
        ik.eval(index)


def test_a_nan_counts_as_0(device):
    table, x = ik.asarray(TABLE, device=device), ik.asarray([np.nan, 1000.0], device=device)
    assert_same(table[ik.clip(x, 5, 9).astype(int) - 5], TABLE[[-5, 4]])
    with pytest.raises(IndexError, match="-1000"):
        table[ik.clip(x, 1000, 1100).astype(int) - 1000]


def test_bools_that_are_other_bytes(device):
    bools = ik.asarray([0, 1, 200], "u1", device=device).view(bool)
    with pytest.raises(IndexError):
        ik.asarray([10, 20], device=device)[bools.astype(int)]


def set_by_kernel(k):
    ik.ElementwiseKernel("long *k", "k[i] = 300")(k)


def set_by_replay(k):
    @ik.jit
    def add(k, step):
        k += step

    for step in (0, 0, 0, 300):
        ik.asarray(TABLE, device=k.device)[k]
        add(k, ik.asarray(step, device=k.device))


@pytest.mark.parametrize(
    "write",
    [
        lambda k: k.__setitem__(3, 300),
        lambda k: k[::2].__iadd__(300),
        lambda k: k.__setitem__(k > 5, 300),
        lambda k: k.__setitem__(k[:2], 300),
        lambda k: k.view("i4").__setitem__(1, 1),
        lambda k: k.__setitem__(..., np.full(20, 300)),
        lambda k: ik.scatter_add(k, k[:1], 300),
        lambda k: ik.cumsum(k + 20, out=k),
        set_by_kernel,
        set_by_replay,
    ],
)
@pytest.mark.parametrize("is_derived", [False, True])
def test_an_index_is_checked_once_until_it_changes(write, is_derived, device):
    table, k = ik.asarray(TABLE, device=device), ik.asarray(np.arange(20), device=device)
    k = ik.eval(k % 20) if is_derived else k
    assert waits(lambda: table[k]) != is_derived
    assert not waits(lambda: table[k]) and not waits(lambda: table[k[::2] + 1])
    with pytest.raises(IndexError):
        table[:19][k]
    write(k)
    with pytest.raises(IndexError):
        table[k]


def test_what_is_known_of_one_view_says_nothing_of_another():
    table, k = ik.asarray(TABLE), ik.asarray([[1, 300], [2, 3]])
    table[k[:, 0]]
    with pytest.raises(IndexError):
        table[k[:, 1]]


def test_memory_that_others_can_change_is_always_checked():
    table, k = ik.asarray(TABLE, device="cpu"), ik.eval(ik.arange(5, device="cpu"))
    shared = np.from_dlpack(k)
    table[k]
    shared[0] = 300
    with pytest.raises(IndexError):
        table[k]


def test_a_replay_checks_other_indices(device):
    table, k = ik.asarray(TABLE, device=device), ik.eval(ik.arange(5, device=device))
    table[k]
    look_up = ik.jit(lambda k: table[k] + table[ik.eval(k % 7)])
    for _ in range(3):
        assert_same(look_up(k), 2 * TABLE[:5])
    with pytest.raises(IndexError):
        look_up(ik.eval(k + 296))


def random_expressions_fail_where_numpys_do():
    rng, fitting = np.random.default_rng(0), 0
    forms = (
        "({} + {})",
        "({} - {})",
        "({} * {})",
        "({} // {})",
        "({} % {})",
        "({} & {})",
        "xp.minimum({}, {})",
        "xp.maximum({}, {})",
    )

    def text(depth):
        if depth == 0:
            return f"k.astype('{rng.choice(['i1', 'u1', 'i2', 'i8'])}')"
        other = text(rng.integers(depth)) if rng.random() < 0.3 else rng.choice([0, 1, 2, 3, 100, 127])
        return rng.choice(forms).format(text(depth - 1), other) + rng.choice(
            ["", "", ".astype('i1')", ".astype(int)"]
        )

    host = np.array([0, 1, -1, 2, 99, 126, 127, 128, 255, -128, 2**15 - 1, -(2**15), 2**63 - 1, -(2**63)])
    for _ in range(3000):
        code, table = text(rng.integers(1, 4)), TABLE[: rng.choice([1, 3, 100, 127, 128, 255, 256])]
        with np.errstate(all="ignore"):
            wanted = eval(code, {"xp": np, "k": host})
        index = eval(code, {"xp": ik, "k": ik.asarray(host, device="cpu")})
        if -len(table) <= int(wanted.min()) and int(wanted.max()) < len(table):
            assert_same(ik.asarray(table, device="cpu")[index], table[wanted], code)
            fitting += 1
        else:
            with pytest.raises(IndexError):
                ik.asarray(table, device="cpu")[index]
    assert 500 < fitting < 2500


def test_random_expressions(python):
    """Through the built-in loops, since each would be a kernel."""
    code = "import test_known_indices as own; own.random_expressions_fail_where_numpys_do()"
    python(
        "-c",
        f"import sys; sys.path.insert(0, {str(Path(__file__).parent)!r}); {code}",
        ISOKERN_COMPILE="never",
    )
