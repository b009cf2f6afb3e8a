"""What a Python kernel may not do is one short error at the user's line."""

import linecache

import numpy as np
import pytest

import isokern as ik

# The body, with § where the caret belongs, and a part of the message.
CASES = [
    ("y = §{1: 2}", "no dicts"),
    ("§try:\n        pass\n    finally:\n        pass", "no 'try'"),
    ("§import os", "no 'import'"),
    ("§return 1", "a kernel returns nothing"),
    ("x[0] = §missing", "name 'missing' is not defined"),
    ("x[0] = §y + 1\n    y = 2", "'y' is read before it is set"),
    ("x[0] = §x[0.5]", "an index must be an integer, not float"),
    ("x[0] = §x[0, 1]", "2 indices are too many for a 1-d array"),
    ("x[0] = §x + 1", "one at a time"),
    ("x[0] = §x[0] & 1", "bitwise_and does not take float32 and int"),
    ("§x[0] = 1j", "cannot store complex as float32"),
    ("x[0] = §np.uint8(n) + 300", "300 is out of bounds for uint8"),
    ("x[0] = §np.sum(x)", "cannot call 'sum'"),
    ("x[0] = §np.random.rand()", "pass an isokern generator"),
    ("x[0] = §math.sqrt(1, 2)", "sqrt takes 1 number"),
    ("x[0] = §len()", "missing"),
    ("x[0] = §round(1j * n)", "cannot convert complex128 to int"),
    ("x[0] = §TABLE[0]", "must be passed to the kernel"),
    ("y = §np.zeros(n)", "must be a positive constant"),
    ("y = [0, 0]\n    §y[0] = 1", "numpy.zeros makes a small array"),
    ("§a, b = ik.index()", "int has no items"),
    ("y = 1\n    if n:\n        y = (1, 2)\n    x[0] = §y", "a tuple of 2 on one path"),
    ("§y = range(n)", "cannot keep a range"),
    ("§y: int = x[0]", "'y' is annotated as int, but is float32"),
    ("x[0] = §x.mean()", "has no 'mean'"),
    ("§ik.atomic_and(x, 0, 1)", "takes integers of 32 or 64 bits"),
    ("§f(x, n)", "calls itself"),
]


def defined(text, name="<cell>"):
    """As a notebook does: only linecache has the source."""
    linecache.cache[name] = len(text), None, text.splitlines(True), name
    names = {"ik": ik, "np": np, "math": __import__("math"), "TABLE": np.ones(3)}
    exec(compile(text, name, "exec"), names)
    return names


@pytest.mark.parametrize(("body", "words"), CASES, ids=[words for _, words in CASES])
def test_an_error_has_the_line_and_a_caret(body, words):
    text = f"def f(x, n):\n    {body}\n"
    row, line = next((k, line) for k, line in enumerate(text.splitlines(), 1) if "§" in line)
    with pytest.raises(ik.CompileError) as caught:
        ik.kernel(defined(text.replace("§", ""))["f"])(ik.zeros(3, "f4", "cpu"), 2)
    head, shown, caret = str(caught.value).splitlines()
    assert head.startswith(f"<cell>:{row}:{line.index('§') + 1}: ") and words in head
    assert shown.strip() == line.replace("§", "").strip() and caret.index("^") == 2 + line.lstrip().index("§")
    assert len(caught.traceback) < 5


def test_annotations_are_checked_at_each_new_type():
    @ik.kernel
    def fill(x: np.typing.NDArray[np.float32], n: int, pair: tuple[float, float]) -> None:
        x[n] = pair[0]

    x = ik.zeros(3, "f4", "cpu")
    assert "kernel void fill(" in fill.source(x, np.int8(1), (1, 2.0))
    for given, words in [
        ((x.astype("f8"), 1, (1, 2)), "'x' is annotated"),
        ((x, 1.5, (1, 2)), "'n' is annotated as int, but is float"),
        ((x, 1, (1,)), "a tuple of 1"),
    ]:
        with pytest.raises(ik.CompileError, match=words):
            fill(*given)


def test_bad_calls():
    one, x = ik.kernel(lambda x: None), ik.zeros(3, device="cpu")
    for given, named, error, words in [
        ((np.ones(3),), {}, TypeError, "writes to NumPy's would be lost"),
        (({},), {"shape": 1}, TypeError, "not dict"),
        ((1,), {}, TypeError, "needs shape="),
        ((x, x), {}, TypeError, "too many positional"),
        ((x,), {"y": 1}, TypeError, "unexpected keyword argument 'y'"),
        ((x,), {"shape": -1}, ValueError, "cannot be"),
    ]:
        with pytest.raises(error, match=words):
            one(*given, **named)
    with pytest.raises(TypeError, match="made by def or lambda"):
        ik.kernel(print)
    with pytest.raises(RuntimeError, match="only inside"):
        ik.index()


def test_a_function_without_source_says_why():
    with pytest.raises(ik.CompileError, match="Python has not kept the source of '<lambda>'"):
        ik.vectorize(eval(compile("lambda x: x", "<nowhere>", "eval")))(1)


def test_a_number_that_keeps_changing_earns_one_warning():
    names = defined("def f(x):\n    return x + time\n")
    shifted = ik.vectorize(names["f"])
    with pytest.warns(RuntimeWarning, match="each time that 'time' changes") as caught:
        for names["time"] in range(20):
            shifted(1)
    assert len(caught) == 1 and int(shifted(1)) == 20


SCRIPT = """
import isokern as ik, numpy as np
def last(row):
    return row[len(row)]
@ik.kernel
def f(out, x):
    out[ik.index()] = last(x[ik.index()])
try:
    f(ik.zeros(2), ik.zeros((2, 3)))
except IndexError as error:
    print(error)
text = open(__file__).read()
def late(x):
    return x + 1
open(__file__, "w").write(text.replace("x + 1", "x + 2"))
ik.vectorize(late)(1)
"""


def test_checked_mode_and_an_edited_file(python, tmp_path):
    (tmp_path / "script.py").write_text(SCRIPT)
    output = python("script.py", status=1, ISOKERN_CHECK=1, ISOKERN_DEVICE="cpu")
    assert "script.py:4:12: index 3 is out of bounds for axis 0 with size 3\n  return row[len(row)]" in output
    assert "this file has changed since 'late' was defined" in output
