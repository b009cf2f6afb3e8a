"""What 0.1.0 wrote into data/ must load, and hold what was put there."""

import json
import pickle
import tempfile
from pathlib import Path

import numpy as np
from common import DATA, NUMBERS, both_ways, expect, gives, pinned, reals, words

import isokern as ik

RECORD = [("tag", "u1"), ("weight", "f8"), ("pair", "i2", (2,))]
RECORDS = np.array([(k + 1, k / 4, (k, -k)) for k in range(5)], np.dtype(RECORD, align=True))
GRID = (6, 5, 4)
STATES = [
    {"engine": "philox", "seed": 2**64 - 59, "draws": 3},
    {"engine": "threefry", "seed": 7, "draws": 2**40 + 1},
]


def items_of(dtype):
    if np.dtype(dtype).kind in "fc":
        return reals(20, 2, 3, dtype=dtype)
    return (words(20, 6) & np.uint64(1) if dtype == "bool" else words(20, 6)).astype(dtype).reshape(2, 3)


def arrays(device):
    files = {dtype: items_of(dtype) for dtype in NUMBERS}
    files |= {"scalar": np.array(2.5), "empty": np.zeros((0, 3), np.float32), "struct": RECORDS}
    for name, host in files.items():
        gives(host, ik.load, path=DATA / f"{name}.npy", device=device)
    vectors = ik.load(str(DATA / "float4.npy"))
    assert vectors.dtype == ik.dtype("float4")
    expect(vectors.view(ik.float32), reals(21, 12, dtype="float32"))
    with tempfile.TemporaryDirectory() as folder:
        for host in (files["complex64"], RECORDS):
            path = Path(folder) / "saved.npy"
            both_ways(ik.save, path=path, a=ik.asarray(host))
            assert np.array_equal(np.load(path), host)
            expect(ik.load(path), host)


def tables(device):
    with tempfile.TemporaryDirectory() as folder:
        plain, european = Path(folder) / "plain.csv", Path(folder) / "european.csv"
        plain.write_bytes(b'id,note,Value\n1,"a, b",1.5\n2,c,-2e3\n')
        european.write_bytes("Größe;id\r\n1,25;1\r\n2,5;2\r\n".encode("utf-8-sig"))
        expect(
            (ik.load_csv(plain, "value"), ik.load_csv(plain, "id", ik.int32)), ([1.5, -2e3], np.int32([1, 2]))
        )
        only = {"decimal_mark": ",", "device": device}
        gives(np.float32([1.25, 2.5]), ik.load_csv, path=european, column="Größe", dtype="f4", only=only)


def checkpoints(device):
    grid = ik.grid.Grid(GRID)
    f, v = ik.grid.Field(grid, halo=1), ik.grid.Field(grid)
    vector = ik.grid.Field(grid, ik.float32, components=3)
    both_ways(ik.grid.load, path=DATA / "checkpoint.npy", fields=[f, v])
    ik.grid.load(DATA / "checkpoint_of_components.npy", vector)
    assert np.array_equal(f.get(), reals(22, *GRID)) and np.array_equal(v.get(), reals(23, *GRID))
    expect(vector, reals(24, 3, *GRID, dtype="float32"))
    ik.grid.Stepper([f, v], lambda t: [v, ik.grid.laplacian(f)]).step(0, 0.125)
    pinned("a step from the checkpoint", f, v)
    with tempfile.TemporaryDirectory() as folder:
        both_ways(ik.grid.save, path=Path(folder) / "next.npy", fields=[f, v])
        assert np.array_equal(np.load(Path(folder) / "next.npy"), [f.get(), v.get()])


def check_generator(generator, state):
    assert isinstance(generator, ik.random.Generator)
    assert {key: generator.state[key] for key in state} == state
    pinned(f"the draw after a saved {state['engine']} state", generator.uniform(1001))


def check_unpickled(found):
    for dtype in NUMBERS:
        expect(found["numbers"][dtype], items_of(dtype))
    host = items_of("float64")
    expect((found["view"], found["lazy"], found["scalar"]), (host.T[::-1], host + host, 2.5))
    expect((found["struct"], found["field"]), (RECORDS, reals(22, *GRID)))
    expect(found["vectors"].view(ik.float32), reals(21, 12, dtype="float32"))
    assert found["device"] == found["view"].device == ik.device("cpu")
    expect(found["from an absent device"], host)
    assert found["dtypes"] == [ik.float32, ik.vector_dtype(ik.int16, 3), RECORDS.dtype]
    records = ik.asarray(RECORDS, found["dtypes"][2])
    ik.ElementwiseKernel("record *r", "const record old = r[i]; r[i].weight = old.tag")(records)
    assert records.get()["weight"].tolist() == [1, 2, 3, 4, 5]
    for generator, state in zip(found["generators"], STATES, strict=True):
        check_generator(generator, state)
    assert isinstance(found["statistics"], ik.Statistics) and found["statistics"].count == 4
    expect(found["statistics"][1:], (1.0, 3.0, 8.0, 2.0, 1.0))
    values, firsts, inverse, counts = [1.0, 3.0], [1, 0], [1, 0, 1, 0], [2, 2]
    expect(found["unique"], ((values, firsts, inverse, counts), (values, counts), (values, inverse)))
    expect(found["unique"][0].inverse_indices, inverse)
    assert [(type(error), str(error)) for error in found["errors"]] == [
        (ik.CompileError, "text"),
        (ik.DeviceError, "device"),
    ]
    assert found["classes"] == [ik.Array, ik.random.Philox, ik.grid.Field]


def pickles(device):
    for protocol in (2, 5):
        saved = (DATA / f"protocol_{protocol}.pickle").read_bytes()
        check_unpickled(pickle.loads(saved))
    check_unpickled(pickle.loads(pickle.dumps(pickle.loads(saved))))


def states(device):
    for saved, state in zip(json.loads((DATA / "states.json").read_text()), STATES, strict=True):
        for generator in both_ways(ik.Generator, state=saved, device=device):
            check_generator(generator, state)
        generator = ik.random.Philox(0)
        generator.state = saved
        check_generator(generator, state)
