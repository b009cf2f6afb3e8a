"""`isokern compare`. Where devices may differ, the program saves its result, and NumPy says if they did."""

import os
import re
import signal
import subprocess
import sys
import textwrap
from pathlib import Path

import numpy as np
import pytest

START = """\
import os, sys, threading, time
import numpy as np
import isokern as ik
def keep(a): np.save(f"kept{len([n for n in os.listdir() if n.startswith('kept')])}", a)
x = ik.asarray(np.arange(1, 6001, dtype="f4") / 700)
out = ik.empty_like(x)
exact = ik.ElementwiseKernel("const float *x, float *out", "out[i] = x[i] + 1", name="exact")
fast = ik.ElementwiseKernel("const float *x, float *out", "out[i] = native_sin(x[i]) * native_exp(-x[i])")
"""
CAUSES = "native math", "float atomics", "a race", "inputs differ"


class Comparer:
    def __init__(self, python, folder, devices):
        self.python, self.folder = python, folder
        self.names = [device.name for device in devices] * (2 if len(devices) == 1 else 1)
        self.devices = [f"--device={name}" for name in self.names]

    def write(self, text, start=START, name="script.py"):
        lines = (start + textwrap.dedent(text).lstrip("\n")).splitlines()
        (self.folder / name).write_text("\n".join(lines) + "\n")
        self.marked = next((f"{name}:{k}" for k, line in enumerate(lines, 1) if "HERE" in line), None)

    def __call__(self, *words, **options):
        return self.python("-m", "isokern", "compare", *words, ISOKERN_COMPILE="auto", **options)

    def script(self, text, *words, start=START, **options):
        self.write(text, start)
        return self(*self.devices, "script.py", *words, **options)

    def agrees(self, text, *words, **options):
        output = self.script(text, *words, **options)
        assert "All results agree" in output and "varies" not in output, output
        return output

    def finds(self, cause, *words):
        """Checks the report against the arrays that the runs kept."""
        process = self(*self.devices, *(words or ["script.py"]), start_only=True)
        output = process.communicate(timeout=600)[0]
        first, *others = (np.load(self.folder / f"kept{k}.npy") for k in range(len(self.names)))
        others = [other for other in others if other.tobytes() != first.tobytes()]
        assert process.returncode == bool(others), output
        if not others:
            pytest.skip(f"{cause} gave the same bits on {' and '.join(self.names)}")
        assert set(re.findall(r"first call that differs is at ([\w.]+:\d+)", output)) == {self.marked}
        assert [known for known in CAUSES if known in output] == [cause], output
        a, b = first, others[0]
        index = tuple(np.argwhere(a != b)[0])
        found = re.search(r"first item \[(.*)\]: (\S+) on .*, (\S+) on .*distance: (\d+) ULP", output)
        assert found[1] == ", ".join(map(str, index)) and f"{(a != b).sum()} of {a.size} items" in output
        assert (np.float32(found[2]), np.float32(found[3])) == (a[index], b[index])
        assert int(found[4]) == abs(int(a.view("i4")[index]) - int(b.view("i4")[index]))


@pytest.fixture
def compare(python, tmp_path, all_devices):
    return Comparer(python, tmp_path, all_devices)


@pytest.fixture
def twice(python, tmp_path, all_devices):
    """On the first device alone, for what depends on none."""
    return Comparer(python, tmp_path, all_devices[:1])


def test_a_program_that_keeps_the_promise(compare):
    """Each of these takes another way on some device, or has bits that the promise leaves open."""
    output = compare.agrees(
        """
        from isokern.grid import Field, Grid, Stepper, laplacian
        print("arguments:", sys.argv[1:])
        first = not os.path.exists("ran")
        open("ran", "w").close()
        ik.eval(x + x if first else x * x)  # Its memory is used again.
        half = ik.empty_like(x)
        exact(x, half, slice=slice(0, 3000))
        half.get()

        pairs = ik.empty(7, ik.struct_dtype("pair", [("flag", "i1"), ("value", "f8")]))
        ik.ElementwiseKernel("pair *p", f'''
            for (int k = 1; k < 8; ++k) ((__global char*)(p + i))[k] = {int(first)};
            p[i].flag = 1; p[i].value = as_double(0x7ff8000000000000L + {int(first)})''')(pairs)
        pairs.get()

        index = ik.asarray(np.arange(6000) % 7)
        out[index] = x
        sums = ik.Accumulator(7)
        sums.add(index, x)
        print(sums.result(), out[:7])
        step = ik.jit(lambda y: y * 0.5 + 1)
        for _ in range(3):
            x = step(x)
        threads = [threading.Thread(target=lambda k=k: float(x[k] * 2)) for k in range(4)]
        for thread in threads[:: 1 if first else -1]:
            thread.start(), thread.join()

        grid = Grid((8, 8))
        f = Field(grid, halo=1)
        f[...] = grid.coordinates(0)
        stepper = Stepper([f], lambda t: [laplacian(f)])
        for k in range(3):
            stepper.step(k * 0.001, 0.001)
        grid.gather(f)
        """,
        *("3; $(exit)", "--size", "--", "--device"),
    )
    assert output.count("arguments: ['3; $(exit)', '--size', '--device']") == 1
    assert all(name in output for name in compare.names)


def test_what_only_a_cpu_copies_is_no_call_of_the_program(compare):
    compare.agrees("""
        points = ik.arange(120_000, dtype="f4").reshape(-1, 3)[1:, 1:]
        print(points.sum(), ik.searchsorted(x, points[:9]).max(), x[7:] + 2)
    """)


def test_native_math_is_found_at_its_call(compare):
    compare.write("""
        exact(x, out)
        ik.asarray(time.time())
        def wave(x):
            result = ik.empty((60, 100), "f4")
            fast(x, result)  # HERE
            return result
        y = wave(x)
        exact(y, out)
        keep(y.get())
        """)
    compare.finds("native math")


def test_items_that_were_not_kept_are_fetched(compare):
    compare.write("""
        for _ in range(8):
            ik.asarray(np.zeros((1 << 22) - 750, "f4"))
        ik.jit(lambda x: fast(x, out))(x)  # HERE
        keep(out.get())
        """)
    compare.finds("native math")


def test_a_thread(compare):
    compare.write("""
        def work():
            fast(x, out)  # HERE
        thread = threading.Thread(target=work)
        thread.start(), thread.join()
        keep(out.get())
        """)
    compare.finds("native math")


@pytest.mark.parametrize(
    ("cause", "operation"),
    [
        ("float atomics", "atomic_add(out + i % 3, 1.0f / (1 + i % 1000))"),
        (
            "float atomics",
            "__global int *p = (__global int *)out + i % 3; int old; do old = atomic_add(p, 0); "
            "while (atomic_cmpxchg(p, old, as_int(as_float(old) + 1.0f / (1 + i % 1000))) != old);",
        ),
        ("a race", "out[i] = atomic_inc(count)"),
    ],
)
def test_what_depends_on_the_order_of_threads(compare, cause, operation):
    compare.write(f"""
        out, count = ik.asarray(np.zeros(1 << 21, "f4")), ik.asarray(np.zeros(1, "i4"))
        ik.ElementwiseKernel("float *out, int *count", "{operation}")(out, count)  # HERE
        keep(out.get())
        """)
    compare.finds(cause)


def test_a_kernel_in_python(compare):
    """Its prints arrive in any order, which is no result."""
    compare.write("""
        @ik.kernel
        def add(total):
            i = ik.index()
            if i % 50000 == 0:
                print(i)
            ik.atomic_add(total, i % 3, np.float32(1 / (1 + i % 1000)))
        add(out, shape=1 << 21)  # HERE
        keep(out.get())
        """)
    compare.finds("float atomics")


def test_the_drop_in(compare):
    start = textwrap.dedent("""\
        import os, numpy as np, pyopencl as cl
        context = cl.create_some_context()
        queue, host = cl.CommandQueue(context), np.empty(500, "f4")
        program = cl.Program(context, '''
            #define i get_global_id(0)
            __kernel void fill(__global float *a) { a[i] = (i + 1) / 70.0f; }
            __kernel void spoil(__global float *a) { a[i] = as_float(0x7fc00000 + PAYLOAD); }
            __kernel void fast(__global float *a) { a[i] = native_sin(a[i]) * native_exp(-a[i]); }
            ''').build(f"-DPAYLOAD={int(os.environ['ISOKERN_DEVICE'] == 'cpu')}")
        memory = cl.Buffer(context, cl.mem_flags.READ_WRITE, host.nbytes)
        program.fill(queue, (400,), None, memory)
        """)
    compare.agrees(
        "program.spoil(queue, (9,), None, memory)\ncl.enqueue_copy(queue, host, memory)", start=start
    )
    compare.write(
        """
        program.fast(queue, (400,), None, memory)  # HERE
        cl.enqueue_copy(queue, host, memory)
        np.save(f"kept{len(os.listdir()) - 1}", host)
        """,
        start,
    )
    compare.finds("native math", "-m", "isokern.compat", "script.py")


@pytest.mark.parametrize(
    "source",
    [
        "ik.asarray(np.random.default_rng().random(6000, 'f4'))",
        "x * (time.time_ns() % 10**7)",
        "ik.random.Philox(time.time_ns()).uniform(6000, 'f4')",
        "ik.ones(os.getpid() % 5000 + 1, 'f4').sum() + x",
        "x[os.getpid() % 5000 + 1 :][:1] + x",
    ],
)
def test_inputs_that_differ(twice, source):
    output = twice.script(f"y = {source}  # HERE\nexact(y, out)", status=1)
    assert [known for known in CAUSES if known in output] == ["inputs differ"]
    assert f"input that differs is at {twice.marked}\n" in output


def test_an_expression_that_differs_is_found_before_its_reader(compare):
    text = "y = x + x if os.environ['ISOKERN_DEVICE'] == sys.argv[1] else x * x  # HERE\nz = y + 1\nz.get()"
    differs = len(set(compare.names)) > 1
    output = compare.script(text, compare.names[0], status=int(differs))
    assert (f"call that differs is at {compare.marked}\n" if differs else "in two runs") in output


def test_a_record(twice, tmp_path):
    twice.write("""
        for k in range(17000):
            exact(x[:8], out[:8])
        out[0] = float(sys.argv[1])  # HERE
        out.get()
        """)
    one = twice.devices[0]
    assert "Saved" in twice("script.py", "1", one, "--save", "record")
    saved = (tmp_path / "record").read_text()
    assert len(saved) < 10_000 and "script" not in saved
    (tmp_path / "moved.py").write_text("# One line further down.\n" + (tmp_path / "script.py").read_text())
    assert "All results agree" in twice("moved.py", "1", twice.devices[-1], "--against=record")
    output = twice("script.py", "2", one, "--against", "record", status=1)
    assert f"input that differs is at {twice.marked}\n" in output and "no items" in output

    assert "failed" in twice("-m", "absent", one, "--save", "record", status=2)
    assert (tmp_path / "record").read_text() == saved
    for text, complaint in [
        (saved[: len(saved) // 2], "damaged"),
        (saved.replace("\n1 ", "\n2 ", 1), "damaged"),
        (saved.replace("record 1", "record 2"), "format 2"),
        ("{}", "not a record"),
    ]:
        (tmp_path / "bad").write_text(text)
        assert complaint in twice("script.py", "--against", "bad", status=2)


def test_a_record_from_another_machine(compare):
    compare.write("exact(x * 3, out)\nfloat(out.sum())")
    record = Path(__file__).with_name("compare_record.txt")
    assert "All results agree" in compare("script.py", *compare.devices, "--against", record)


def test_a_record_names_the_line_that_differs_late_in_a_loop(compare):
    compare.write("""
        late = ik.ElementwiseKernel("const float *x, float *y", f"y[i] = x[i] > 700 ? {sys.argv[1]} : 0")
        x = x[:8]
        for k in range(1000):
            exact(x, x)
            late(x, out[:8])  # HERE
            float(out[0])
        """)
    compare("script.py", "1", compare.devices[0], "--save", "record")
    output = compare("script.py", "2", compare.devices[0], "--against", "record", status=1)
    visit = int(re.search(rf"differs is at {compare.marked}, in call (\d+) there or soon after", output)[1])
    assert 600 < visit <= 700


def test_programs_that_fail_or_give_nothing_to_compare(compare, twice):
    assert "ZeroDivisionError" in twice.script("1 / 0", status=2)
    second_fails = "assert not os.path.exists('ran'), 'the second run'\nopen('ran', 'w')"
    assert "AssertionError: the second run" in twice.script(second_fails, status=2)
    assert "signal" in twice.script("os.kill(os.getpid(), 9)", status=2)
    assert "nothing to compare" in twice.script("print(1)", start="", status=2)
    twice.agrees("y = x + 1")
    if len(set(compare.names)) > 1:
        pinned = f"import isokern as ik\nprint(ik.ones(3, device='{compare.names[0]}'))"
        assert "were not compared" in compare.script(pinned, start="", status=2)


@pytest.mark.parametrize(
    ("words", "complaint"),
    [
        ([], "give a program"),
        (["absent.py"], "cannot read 'absent.py'"),
        (["./absent"], "cannot run './absent'"),
        (["--colour", "script.py"], "unknown option --colour"),
        (["script.py", "--device", "abacus"], "unknown device"),
        (["script.py", "--save"], "needs a value"),
        (["script.py", "--save", "script.py"], "would replace"),
        (["script.py", "--save", "absent/record"], "cannot write"),
        (["script.py", "--against", "absent"], "cannot read"),
    ],
)
def test_bad_input(compare, words, complaint):
    compare.write("")
    assert complaint in compare(*words, status=2)


def test_each_run_gets_the_same_input(twice):
    twice.write("print(ik.asarray(np.loadtxt(sys.stdin)).sum())")
    command = [sys.executable, "-m", "isokern", "compare", twice.folder / "script.py", *twice.devices]
    done = subprocess.run(command, input="1.5\n" * 50_000, capture_output=True, text=True, timeout=600)
    assert done.returncode == 0 and done.stdout.startswith("75000."), done.stdout + done.stderr


def test_a_stopped_comparison_leaves_nothing(compare, tmp_path):
    compare.write("x.get()\nprint(os.getpid(), flush=True)\ntime.sleep(600)")
    (scratch := tmp_path / "scratch").mkdir()
    process = compare("script.py", "--device", "cpu", start_only=True, TMPDIR=scratch)
    child = int(process.stdout.readline())
    process.terminate()
    process.communicate(timeout=60)
    assert process.returncode == -signal.SIGTERM and not os.path.exists(f"/proc/{child}")
    assert not list(scratch.glob("isokern-compare*"))


def test_ranks(twice, job):
    twice.write("""
        from isokern.grid import Field, Grid
        grid = Grid((8, 8))
        f = Field(grid)
        f[...] = time.time_ns() % 10**7 if grid.rank == 1 else 1  # HERE
        float(grid.sum(f))
        """)
    crowded = ["--oversubscribe"] if job.family == "Open MPI" else []
    command = [sys.executable, "-m", "isokern", "compare", *twice.devices, "--"]
    command += [job.launcher, *crowded, "-n", 2, sys.executable, "script.py"]
    assert f"input that differs is at {twice.marked}, on rank 1" in job(0, *command, fails=True)


def test_a_cpp_program(compare, build, tmp_path):
    compare.write(
        """
        #include <cstdlib>
        #include <isokern/creation.hpp>
        #include <isokern/elementwise.hpp>
        int main() {
          const auto x = isokern::ones({3}, isokern::float32);
          const auto y = x * std::atof(std::getenv("FACTOR"));  // HERE
          return y.to_vector<float>().empty();
        }
        """,
        start="",
        name="main.cpp",
    )
    build, include = build.resolve(), Path(__file__).parents[2] / "include"
    link = [f"-L{build}", f"-Wl,-rpath,{build}", "-lisokern"]
    command = ["c++", "-std=c++20", "-g1", f"-I{include}", "main.cpp", "-o", "main", *link]
    subprocess.run(command, cwd=tmp_path, check=True, timeout=600)
    assert "All results agree" in compare("main", *compare.devices, FACTOR=2)
    for folder, factor, device in [("a", 2, 0), ("b", 2, -1), ("c", 3, -1)]:
        settings = {"ISOKERN_RECORD": folder, "FACTOR": str(factor), "ISOKERN_DEVICE": compare.names[device]}
        subprocess.run(["./main"], cwd=tmp_path, env=os.environ | settings, check=True, timeout=600)
    assert "All results agree" in compare("a", "b")
    output = compare("a", "c", status=1)
    assert f"input that differs is at {compare.marked}\n" in output
    assert "2 on a, 3 on c" in output.replace(".0", "")
