"""Creation, rearranging, printing, files and bad input."""

import copy
import pickle

import numpy as np
import pytest
from checks import NUMBERS, assert_close, assert_same

import isokern as ik

HOST = np.arange(24.0).reshape(2, 3, 4) - 7

LIKE_NUMPY = [
    "xp.arange(3, 20, 4, **on)",
    "xp.arange(1, 2, 0.125, **on)",
    "xp.linspace(-1, 1, 7, **on)",
    "xp.eye(3, 4, 1, **on)",
    "xp.full((2, 3), 2.5, **on)",
    "xp.full((2, 4), a[0, 0], **on)",
    "xp.zeros_like(a, shape=3)",
    "xp.meshgrid(a[0, 0], a[1, 1, :3])[1]",
    "xp.tril(a, -1) + xp.triu(a, 2)",
    "xp.moveaxis(a, (0, 1), (2, 0))",
    "xp.diagonal(a, 1, 1, 2)",
    "xp.diagonal(a[0], -5)",
    "xp.expand_dims(xp.flip(a, 1), (-1, 1))",
    "a[True, 0]",
    "xp.broadcast_arrays(a[0, :, :1], a)[0]",
    "xp.unstack(a, axis=1)[2]",
    "xp.concat([a, a[:1]])",
    "xp.stack([a[0], a[1]], axis=-1)",
    "xp.roll(a, (1, -5), (0, 2))",
    "xp.tile(a[0], (2, 1, 2))",
    "xp.repeat(a, 2, axis=1)",
    "xp.repeat(a[0], [2, 0, 1], axis=0)",
    "xp.repeat(a[0], [0, 3, 0], axis=0)",
    "xp.repeat(a[0], [0, 0, 0], axis=0)",
    "xp.take(a, [30, -1], mode='wrap')",
    "xp.take_along_axis(a[0], xp.asarray([[3], [0], [1]], **on), 1)",
    "xp.diff(a[0, 0] ** 2, 2, prepend=1.0)",
    "xp.clip(a, -2, 5) + a.clip(max=0)",
    "xp.round(a / 8, 2)",
    "xp.isclose(a, a + 1e-4)",
    "a[0] @ a[1].T",
    "xp.tensordot(a, a[0], 2)",
    "xp.vecdot(a, a[0])",
    "xp.outer(a[0, 0], a[1, 1])",
    "xp.linalg.norm(a)",
    "a[1, [2, 0], 1:3]",
    "a[[], 0]",
    "a[a > 3]",
    "xp.where(a > 3)[1]",
    "xp.vstack([xp.hstack([a[0, 0], 1.0]), [1.0] * 5])",
]


@pytest.mark.parametrize("text", LIKE_NUMPY)
def test_like_numpy(main_device, text):
    ours = eval(text, {"xp": ik, "a": ik.asarray(HOST, device=main_device), "on": {"device": main_device}})
    assert ours.device == main_device
    assert_close(ours, eval(text, {"xp": np, "a": HOST, "on": {}}), ulps=2)


@pytest.mark.parametrize(
    ("text", "kind", "words"),
    [
        ("a + a.T", ValueError, r"\(2, 3, 4\).*\(4, 3, 2\)"),
        ("a.sum(3)", np.exceptions.AxisError, "axis 3"),
        ("a[2]", IndexError, "index 2 .* size 2"),
        ("a[:, [0, 3]]", IndexError, "index 3 .* size 3"),
        ("a[:, [0, -4]] = 1", IndexError, "index -4"),
        ("a[0, 0, 0, 0]", IndexError, "too many"),
        ("a[1.5]", IndexError, "float"),
        ("a[::0]", ValueError, "step"),
        ("a[0] = a", ValueError, r"\(2, 3, 4\)"),
        ("a += 1j", TypeError, "complex128"),
        ("a.reshape(5, -1)", ValueError, r"\(5, -1\)"),
        ("a.astype('M8')", TypeError, "datetime64"),
        ("a.astype('i1') + 300", OverflowError, "300"),
        ("a.astype('i1')[0] = float('nan')", ValueError, "nan"),
        ("a + 'x'", TypeError, "str"),
        ("bool(a)", ValueError, "ambiguous"),
        ("float(a)", TypeError, "shape"),
        ("hash(a)", TypeError, "unhashable"),
        ("ik.zeros(-1, device=a.device)", ValueError, "-1"),
        ("ik.empty(2**50, device=a.device)", MemoryError, None),
        ("ik.broadcast_to(a, (2, 2, 3, 4))[...] = 0", ValueError, "read-only"),
        ("ik.as_strided(a, (25,), (8,))", ValueError, "24 items"),
        ("ik.device('tpu')", ik.DeviceError, "tpu"),
        ("ik.load('absent.npy')", OSError, "absent.npy"),
    ],
)
def test_bad_input_leaves_arrays_intact(main_device, text, kind, words):
    a = ik.asarray(HOST, device=main_device)
    with pytest.raises(kind, match=words):
        exec(text, {"ik": ik, "a": a})
    assert_same(a, HOST)


def test_devices_do_not_mix(device):
    here = ik.asarray(HOST, device=device)
    for other in ik.devices():
        there = here.to_device(other)
        assert there.device == other
        assert_same(there, HOST)
        if other != device:
            with pytest.raises(ValueError, match="different devices"):
                here + there


def test_round_trips(device, tmp_path):
    record = ik.struct_dtype("record", [("t", "u1"), ("v", "f4", 3), ("d", "f8")])
    assert ([record.fields[name][1] for name in record.names], record.itemsize) == ([0, 4, 16], 24)
    for dtype in [*NUMBERS, ik.vector_dtype(ik.float32, 3), record]:
        host = np.arange(6).reshape(2, 3).astype(dtype)
        a = ik.asarray(host, device=device)
        assert ik.dtype(a.dtype) == dtype
        assert_same(a, host)
        assert_same(pickle.loads(pickle.dumps(a)), host)
    a = ik.asarray(HOST.astype(">f8").T, device=device)
    ik.save(tmp_path / "a.npy", a)
    assert np.array_equal(np.load(tmp_path / "a.npy"), HOST.T)
    assert_same(ik.load(tmp_path / "a.npy", device), HOST.T)
    assert not ik.may_share_memory(copy.copy(a), a)
    (tmp_path / "a.csv").write_text("x;Y\n1;2,5\n3;4,5\n")
    assert ik.load_csv(tmp_path / "a.csv", "y", device=device).tolist() == [2.5, 4.5]


def test_fields_and_parts_are_views(main_device):
    cells = ik.asarray(np.zeros(3, ik.dtype("float4")), device=main_device)
    cells["y"] = [1, 2, 3]
    assert cells.get()["s1"].tolist() == [1, 2, 3]
    z = ik.asarray(np.zeros(3, "c8"), device=main_device)
    z.imag = cells["s1"]
    assert z.tolist() == [1j, 2j, 3j]
    with pytest.raises(TypeError, match="C's layout"):
        ik.asarray(np.zeros(2, [("t", "u1"), ("d", "f8")]), device=main_device)


def test_printing_is_numpys_and_reads_only_what_it_shows(main_device):
    host = np.arange(300_000.0).reshape(500, 600)
    a = ik.asarray(host, device=main_device)
    before = ik.counters()["downloaded_bytes"]
    assert str(a) == str(host)
    assert ik.counters()["downloaded_bytes"] - before < 1000
    assert repr(a[0, :2]) == f"Array([0., 1.], dtype=float64, device='{main_device}')"
    assert f"{a[0, 3]:.2f} {a[0, 3]}" == "3.00 3.0"


def test_scalars_and_iteration(device):
    a = ik.asarray([3, 1], device=device)
    assert ([int(item) for item in a], len(a), "abcd"[a[0]], complex(a[1])) == ([3, 1], 2, "d", 1)


def test_reshape_infers_one_extent_at_most():
    with pytest.raises(ValueError, match=r"only one extent.*\(-1, -1\)"):
        ik.zeros(4).reshape(-1, -1)
