"""ARFF as Weka reads it."""

import io
from datetime import datetime

import pytest
from scipy.io import arff

from tests.tables.reading import fill, rewrite

HEAD = "@relation r\n@attribute x numeric % in cm\n@attribute s string\n"
HEAD += "@attribute y {u,v} % {w}\n@data\n"
TABLE = {"x": [1, 2], "s": ["5% off", "b"], "y": ["u", "v"]}


@pytest.mark.parametrize(
    "body",
    [
        "1,'5% off',u % seen, twice\n2,b,v%\n",
        "1\t'5% off'\tu\n2\tb\tv\n",
        '1 "5% off" u\n2 b,v\n',
        "1,'5% off',u, {5}\n2,b,v,{0.5} % light\n",
        "{0 1, 1 '5% off'}, {5}\n{0 2, 1 b, 2 v} % sparse\n",
    ],
)
def test_comments_separators_and_weights(read, body):
    result = read(HEAD + body, "a.arff")
    assert result.columns == TABLE
    assert ("weight" in result.notes) == ("{5}" in body)


def test_declared_values_are_exact(read):
    content = "@relation r\n@attribute g {B,b,NA}\n@data\nB\nb\nNA\n?\nb\n"
    assert read(content, "a.arff").columns == {"g": ["B", "b", "NA", None, "b"]}


@pytest.mark.parametrize(
    ("declared", "cell", "moment"),
    [
        ("yy-MM-dd", "23-04-05", datetime(2023, 4, 5)),
        ("MM/dd/yyyy", "04/05/2023", datetime(2023, 4, 5)),
        ("yyyyMMdd", "20230405", datetime(2023, 4, 5)),
        ("d MMM yyyy 'at' h:mm a", "'5 Apr 2023 at 2:30 PM'", datetime(2023, 4, 5, 14, 30)),
        ("yyyy-MM-dd'T'HH:mm:ssZ", "2023-04-05T14:30:00+0200", datetime(2023, 4, 5, 12, 30)),
    ],
)
def test_dates_have_their_declared_form(read, declared, cell, moment):
    content = f'@relation r\n@attribute d date "{declared}"\n@data\n{cell}\n?\n'
    assert read(content, "a.arff").columns == {"d": [moment, None]}
    with pytest.raises(ValueError, match=r'row 6: "soon" is not a date of the declared form'):
        read(content + "soon\n", "a.arff")


def test_a_new_class_is_declared(tmp_path, small_parts):
    head = "@relation r\n@attribute x real\n@attribute y {u,v}\n@data\n"
    (source := tmp_path / "a.arff").write_text(head + "1,u\n2,v\n" * 40 + "3,?\n4,?\n")
    fill(source, copy := tmp_path / "b.arff", "y", ["v", "w"])
    # SciPy reads no string attribute, such as the source's.
    text = copy.read_text().replace("y_source string", "y_source {given,predicted}")
    rows, declared = arff.loadarff(io.StringIO(text))
    assert declared["y"] == ("nominal", ("u", "v", "w"))
    assert rows["y"][-3:].tolist() == [b"v", b"v", b"w"]


def test_dates_weights_and_rows_of_gaps_are_written_back(tmp_path):
    head = '@relation r\n@attribute d date "yy-MM-dd"\n@attribute x real\n'
    (source := tmp_path / "a.arff").write_text(head + "@data\n23-04-05,1, {2}\n% hm\n?,?\n")
    rewrite(source, copy := tmp_path / "b.arff")
    assert copy.read_text() == head + "@attribute new string\n@data\n23-04-05,1,x,{2}\n?,?,x\n"
