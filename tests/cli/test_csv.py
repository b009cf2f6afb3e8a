"""CSV files as people save them."""

from pathlib import Path

import numpy as np
import pytest

READ = (
    "run",
    "c[i] = a[i]",
    "--in",
    "a=d.csv:height",
    "--out",
    "c=c.npy",
    "--dtype",
    "float64",
    "--device",
    "cpu",
)


@pytest.mark.parametrize(
    "content",
    [
        b"name,height\nx,1.5\ny,-2250.25\n",
        b"name;height\r\nx;1,5\r\ny;-2250,25",
        b"name\theight\rx\t1.5\ry\t-2250.25\r",
        b'\xef\xbb\xbf"HEIGHT","name"\n"1.5","a ""b"",\nc"\n"-2,250.25",d\n',
        b"Heights, measured in May\n\nname,Height\n\nx, 1.5 \n,\ny,-2.25025e3\n\n",
        b"name;height\nx;1,5\ny;-2.250,25\n",
        b"height\n1,5\n-2250,25\n",
        b"# name,height\n1,1.5\n2,-2250.25\n",
        b"sep=;\nname;height\nx;1.5\ny;-2250.25\n",
        b"name,height\nJos\xe9,1.5\ny,-2250.25\n",
        "name\theight\r\nx\t1.5\r\ny\t\u22122250.25\r\n".encode("utf-16"),
        "\ufeffname,height\n\U0001f600,1.5\n\ud83d,-2250.25\n".encode("utf-16-be", "surrogatepass"),
        b'"name","height"\n"x","1.5"\n"",""\n"y","-2250.25"\n',
    ],
)
def test_forms_of_one_table(isokern, content):
    Path("d.csv").write_bytes(content)
    isokern(*READ)
    assert np.load("c.npy").tolist() == [1.5, -2250.25]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (
            "name,height\nx,1\ny,tall\n",
            "row 3, column 2 ('height'): 'tall' is not a number",
        ),
        ("name,height\nx,1\ny,\n", "row 3, column 2"),
        ("name,height\nx,1\ny,1,5\n", "row 3 has 3 cells"),
        ('name,height\nx,"1,234"\n', "ambiguous"),
        ("name;height\nx;1,5\ny;2.5\n", "row 3, column 2"),
        ("height,height\n1,2\n", "ambiguous"),
        ("name,weight\nx,1\n", "its columns are 'name', 'weight'"),
        ('name,height\nx,1\n"y,2\n', "never closed"),
        ("name,height\n", "no values"),
        ("name,height\nx,1.5\ny,2\nTotal:,3.5\n", "row 4, column 2 ('height'): '3.5' is the total"),
        ("name;height\nx;1,25\ny;1,2,5\n", "'1,2,5' is not a number"),
        ("", "empty"),
        ('height\n1.5\n""\n2.5\n', "row 3, column 1 ('height'): the empty cell is not a number"),
        ('height\r\n1.5\r\n " " \r\n', "row 3, column 1"),
        ("tags;height\n1,2;1.250\n", "--decimal"),
        ('tags,height\n"1,2","1,250"\n', "--decimal"),
    ],
)
def test_what_cannot_be_read_is_named(isokern, content, message):
    Path("d.csv").write_text(content)
    assert message in isokern(*READ, status=2)


@pytest.mark.parametrize(("mark", "value"), [(",", 1.234), (".", 1234)])
def test_the_decimal_mark_can_be_given(isokern, mark, value):
    Path("d.csv").write_text('name,height\nx,"1,234"\n')
    isokern(*READ, "--decimal", mark)
    assert np.load("c.npy").tolist() == [value]


def test_a_row_is_a_total_only_by_both_its_label_and_its_value(isokern):
    Path("d.csv").write_text("name,height\nx,1\ny,2\nz,3\nTotal,40\n")
    isokern(*READ)
    assert np.load("c.npy").tolist() == [1, 2, 3, 40]


def test_a_number_names_a_column_only_in_the_header(isokern):
    Path("d.csv").write_text("Sales\nshop,2023,2024\nx,3,1\ny,4,2\n")
    read = [word.replace("height", "2024") for word in READ]
    isokern(*read)
    assert np.load("c.npy").tolist() == [1, 2]
    assert "no column '3'" in isokern(*(word.replace("2024", "3") for word in read), status=2)


@pytest.mark.parametrize(
    "content",
    [
        'id,tags,height\n1,"1,2",1.250\n2,3,2.500\n',
        "tags\theight\n1,2\t1.250\n3\t2.500\n",
        "version;height\n1.2;1,250\n3;2,500\n",
        "version;height\n1,2;1.250\n3;2.5\n",
    ],
)
def test_other_columns_do_not_decide_the_decimal_mark(isokern, content):
    Path("d.csv").write_text(content)
    isokern(*READ)
    assert np.load("c.npy").tolist() == [1.25, 2.5]


@pytest.mark.parametrize(
    ("written", "asked", "encoding"),
    [
        ("HÖHE", "höhe", "latin-1"),
        ("Café°", "CAFÉ°", "latin-1"),
        ("WYSOKOŚĆ", "wysokość", "utf-8"),
        ("ЁМКОСТЬ", "ёмкость", "utf-8"),
        ("ΎΨΟΣ", "ύψος", "utf-16"),
        ("x\U0001d465", "X\U0001d465", "utf-16"),
    ],
)
def test_names_match_in_any_letter_case_whatever_the_locale(isokern, written, asked, encoding):
    Path("d.csv").write_bytes(f"id,{written}\n1,2.5\n".encode(encoding))
    isokern(*(word.replace("height", asked) for word in READ), env={"LC_ALL": "C"})
    assert np.load("c.npy").tolist() == [2.5]
