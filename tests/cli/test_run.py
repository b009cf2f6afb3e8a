"""`isokern run` and `isokern devices`, against NumPy."""

import os
import resource
from pathlib import Path

import numpy as np
import pytest

CPU = ("--device", "cpu")
COPY = ("run", "c[i] = a[i]", "--in", "a=a.npy", "--out", "c=c.npy", *CPU)


def tree_sum(x):
    if len(x) == 1:
        return x[0]
    half = 1 << (len(x) - 1).bit_length() - 1
    return tree_sum(x[:half]) + tree_sum(x[half:])


def test_a_map_over_files_agrees_on_every_device(isokern):
    a, b = np.random.default_rng(1).random((2, 31, 33), np.float32)
    np.save("a.npy", a)
    np.save("b.npy", b)
    report = isokern.json(
        "run",
        "c[i] = exp(a[i]) * sin(b[i])",
        "--in",
        "a=a.npy",
        "--in",
        "b=b.npy",
        "--out",
        "c=c.npy",
    )
    assert [row["device"] for row in report["devices"]] == [
        row["name"] for row in isokern.json("devices")["devices"]
    ]
    assert all(row["differing"] == 0 and row["seconds"]["kernel"] > 0 for row in report["devices"])
    np.testing.assert_array_max_ulp(
        np.load("c.npy"), np.float32(np.exp(np.float64(a)) * np.sin(np.float64(b))), 4
    )


def test_a_reduction_over_a_csv_file_follows_the_tree(isokern):
    x, y = np.random.default_rng(2).random((2, 777), np.float32)
    np.savetxt("d.csv", np.c_[x, y], delimiter=",", header="measured,model", comments="")
    isokern(
        "run",
        "pow(x[i]-y[i], 2)",
        "--reduce",
        "a+b",
        "--neutral",
        "0",
        "--in",
        "x=d.csv:measured",
        "--in",
        "y=d.csv:model",
        "--out",
        "s.npy",
    )
    assert np.load("s.npy") == tree_sum((x - y) * (x - y))


def test_the_function_chain_has_the_same_bits_and_no_nan(isokern):
    chain = Path(__file__).parents[2] / "examples" / "function_chain.cl"
    out = isokern(
        "run",
        "c[i] = S16(a[i]) + S16(b[i])",
        "--preamble",
        chain,
        "--in",
        "a=uniform",
        "--in",
        "b=uniform",
        "--out",
        "c=c.npy",
    )
    assert "do not agree" not in out
    assert np.load("c.npy").shape == (50000,) and np.isfinite(np.load("c.npy")).all()


def test_devices_that_disagree_give_status_1(isokern):
    if len(isokern.json("devices")["devices"]) < 2:
        pytest.skip("needs two devices")
    report = isokern.json(
        "run",
        "c[i] = a[i] * a[i] - 0.3f + sin(a[i])",
        "--in",
        "a=uniform",
        "--math",
        "native",
        status=1,
    )
    assert max(row["max_ulp"] for row in report["devices"]) > 0


@pytest.mark.parametrize("version", [(1, 0), (2, 0), (3, 0)])
@pytest.mark.parametrize("dtype", ["<f4", ">f4", ">i2", ">c16", "?"])
@pytest.mark.parametrize("order", "CF")
def test_npy_files_as_numpy_writes_them(isokern, version, dtype, order):
    a = np.asarray(np.arange(24).reshape(2, 3, 4) % 7, dtype, order=order)
    with open("a.npy", "wb") as file:
        np.lib.format.write_array(file, a, version)
    isokern(*COPY)
    c = np.load("c.npy")
    assert c.dtype == a.dtype.newbyteorder("=") and np.array_equal(c, a)


@pytest.mark.parametrize("shape", [(), (0,), (3, 0), (1,)])
def test_empty_and_single_items(isokern, shape):
    np.save("a.npy", np.full(shape, 2, np.float32))
    isokern(*COPY)
    np.testing.assert_array_equal(np.load("c.npy"), np.load("a.npy"), strict=True)


def test_names_never_reach_a_shell(isokern):
    name = 'it\'s a "file"; $(touch made) `touch made`.npy'
    np.save(name, np.float32([1, 2]))
    isokern(
        "run",
        "c[i] = a[i] * s",
        "--in",
        f"a={name}",
        "--in",
        "s=2.5",
        "--out",
        f"c=out {name}",
        *CPU,
    )
    assert np.load(f"out {name}").tolist() == [2.5, 5] and not os.path.exists("made")


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["c[i] = a[i] +* 2", "--in", "a=a.npy"], ":1:"),
        (["c[i] = a[i] + b[i]", "--in", "a=a.npy"], "b[i]"),
        (
            ["c[i] = a[i] + b[i]", "--in", "a=a.npy", "--in", "b=short.npy"],
            "'b' is too short",
        ),
        (["c[i] = a[i]", "--in", "a=cut.npy"], "truncated"),
        (["c[i] = a[i]", "--in", "a=none.npy"], "No such file"),
        (["c[i] = a[i]", "--in", "a=a.npy", "--dtype", "int32"], "float32"),
        (["c[i] = a[i]", "--in", "a=a.npy", "--device", "tpu"], "Known devices: cpu"),
        (["c[i] = a[i]", "--in", "a=uniform", "--size", "1e15"], "memory"),
        (["c[i] = a[i]", "--in", "a=a.npy", "--fast"], "--fast"),
    ],
)
def test_bad_input_names_its_cause_and_keeps_the_output(isokern, words, message):
    np.save("a.npy", np.ones(100, np.float32))
    np.save("short.npy", np.ones(99, np.float32))
    Path("cut.npy").write_bytes(Path("a.npy").read_bytes()[:-1])
    Path("c.npy").write_text("precious")
    assert message in isokern("run", *words, "--out", "c=c.npy", *CPU, status=2)
    assert Path("c.npy").read_text() == "precious" and len(os.listdir()) == 4


def limited(kind, amount):
    return lambda: resource.setrlimit(kind, (amount, amount))


def test_a_failed_write_keeps_the_output(isokern):
    np.save("a.npy", np.ones(1 << 20, np.float32))
    Path("c.npy").write_text("precious")
    assert "cannot write 'c.npy'" in isokern(
        *COPY, status=2, preexec_fn=limited(resource.RLIMIT_FSIZE, 1 << 20)
    )
    assert Path("c.npy").read_text() == "precious" and len(os.listdir()) == 2


@pytest.mark.parametrize(
    ("header", "message"),
    [
        (
            "{'descr': '<f4', 'fortran_order': False, 'shape': (1099511627776,)}",
            "truncated",
        ),
        ("{'descr': '<f4', 'fortran_order': False, 'shape': (%s)}" % ("1," * 33), "32"),
        ("{'descr': '|O', 'fortran_order': False, 'shape': ()}", "|O"),
        ("{'descr': " + "[" * 100_000, "cannot read"),
        (" " * (2 << 20), "limit"),
    ],
    ids=["size", "dimensions", "objects", "nesting", "length"],
)
def test_headers_past_a_limit_are_refused_in_little_memory(isokern, header, message):
    Path("a.npy").write_bytes(b"\x93NUMPY\2\0" + len(header).to_bytes(4, "little") + header.encode())
    assert message in isokern(*COPY, status=2, preexec_fn=limited(resource.RLIMIT_AS, 256 << 20))


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["c[i] = a[i] + b[i]", "--in", "b=turned.npy", "--out", "c=c.npy"], "(3, 2), but 'a' has (2, 3)"),
        (["c[i] = d[i] = a[i]", "--out", "c=c.npy", "--out", "d=./c.npy"], "twice"),
        (["c[i] = a[i]", "--out", "c=c.csv"], "writes .npy"),
        (["c[i] = a[i] / a[0]", "--out", "c=c.npy"], "ISOKERN_CHECK=1"),
        (["c[i] = a[i + (1L << 50)]", "--out", "c=c.npy"], "ISOKERN_CHECK=1"),
    ],
)
def test_slips_that_would_give_a_wrong_file_or_no_message(isokern, words, message):
    a = np.arange(6).reshape(2, 3)
    np.save("a.npy", a)
    np.save("turned.npy", a.T)
    assert message in isokern("run", *words, "--in", "a=a.npy", "--device", "cpu", status=2)
    assert list(Path().glob("c.*")) == []


def test_results_are_found_in_any_statement(isokern):
    text = "if (a[i] == 1)\n\tc[ i ]\t= 1; else d[i] = 2"
    assert "50" in isokern("run", text, "--in", "a=uniform", "--size", "50", "--device", "cpu")


@pytest.mark.parametrize(
    ("values", "dtype", "text", "options", "warns"),
    [
        ([200, 100], "u1", "x[i]", ["--reduce", "a+b"], True),
        ([2**30, 2**30], "i4", "x[i]", ["--reduce", "a+b"], True),
        ([2**40, 2**40], "i8", "x[i]", ["--reduce", "a*b"], True),
        ([True, True], "?", "x[i]", ["--reduce", "a+b"], True),
        ([1, 3], "i4", "x[i] * 0.5f", ["--reduce", "a+b"], True),
        ([1, 2], "u1", "x[i] << 8", ["--reduce", "a|b"], True),
        ([200, 100], "u1", "x[i]", ["--reduce", "max(a,b)"], False),
        ([200, 100], "u1", "x[i]", ["--reduce", "a+b", "--dtype", "uint8"], False),
        ([200, 100], "u1", "x[i]", ["--reduce", "a+b", "--dtype", "int32"], False),
    ],
)
def test_a_reduction_that_its_inputs_dtype_cuts_short_warns(isokern, values, dtype, text, options, warns):
    np.save("x.npy", np.array(values, dtype))
    process = isokern.start("run", text, "--in", "x=x.npy", "--out", "s.npy", "--device", "cpu", *options)
    errors = process.communicate(timeout=300)[1]
    assert process.returncode == 0, errors
    assert ("warning" in errors and "--dtype" in errors) == warns, errors


@pytest.mark.parametrize("shape", [(2, 3), (1, 3), (0,)])
def test_a_field_that_is_not_a_row_is_refused(isokern, shape):
    np.save("x.npy", np.zeros(2, [("id", "i4"), ("m", "f4", shape)]))
    message = isokern("run", "c[i] = x[i]", "--in", "x=x.npy", "--out", "c=c.npy", status=2)
    assert f"field 'm' has shape {shape}" in message
