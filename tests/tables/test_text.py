"""A file as people save it gives the same table as a clean one."""

import bz2
import gzip

import pytest

import ulmus
from ulmus import read_table
from ulmus._data.tables.options import MAX_CELL_BYTES, MAX_COLUMNS

CLEAN = "town,size,count,kind\nKöln,1.5,10,a\nBonn,2.25,20,b\nUlm,3.5,30,a\nJena,4.75,40,b\n"
TABLE = {
    "town": ["Köln", "Bonn", "Ulm", "Jena"],
    "size": [1.5, 2.25, 3.5, 4.75],
    "count": [10, 20, 30, 40],
    "kind": ["a", "b", "a", "b"],
}
HEADER, *BODY = LINES = CLEAN.splitlines()


def joined(*lines):
    return "\n".join(lines) + "\n"


SAME = {
    "clean": CLEAN,
    "tabs": CLEAN.replace(",", "\t"),
    "pipes": CLEAN.replace(",", "|"),
    "semicolons and decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "spaces and decimal commas": CLEAN.replace(",", "   ").replace(".", ","),
    "one space": CLEAN.replace(",", " "),
    "padded": CLEAN.replace(",", ", "),
    "padded and quoted": joined(*('"' + line.replace(",", '", "') + '"' for line in LINES)),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.strip(),
    "bom": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.encode("utf-16"),
    "utf-16 big-endian": ("\ufeff" + CLEAN).encode("utf-16-be"),
    "cp1252": CLEAN.encode("cp1252"),
    "gzip": gzip.compress(CLEAN.encode("utf-16"), mtime=0),
    "bzip2": bz2.compress(CLEAN.encode()),
    "title": joined("Towns, by size", "", *LINES),
    "padded title": joined("Towns,,,", ",,,", *LINES),
    "export details": joined("Exported,2024-01-31", "Rows,4", *LINES),
    "group names": joined("Place,Measures,,", *LINES),
    "sep line": joined("sep=;", CLEAN.replace(",", ";")),
    "comments": joined(
        "# made by hand, with care, in May, 2024, by me", *LINES[:3], "# a, b", *LINES[3:]
    ),
    "blank rows": joined(*LINES[:2], "", ",,,", "  ", *LINES[2:], ",,,", ""),
    "blank columns": joined(*(f",{line},," for line in LINES)),
    "separator after data only": joined(HEADER, *(line + "," for line in BODY)),
    "repeated header": joined(*LINES[:3], "\ufeff" + HEADER, *LINES[3:]),
    "units": joined(HEADER, ",km,people,", *BODY),
    "one unit": joined(HEADER, ",-,$,", *BODY),
    "total": joined(*LINES, "Total,12,100,"),
    "remark": joined(*LINES, "", "Source: a survey, May 2024"),
    "markdown": joined(
        "```", f"|{HEADER}|", "|---|---|---|---|", *(f"|{b}|" for b in BODY), "```"
    ).replace(",", "|"),
}


@pytest.mark.parametrize("name", SAME)
def test_gives_the_clean_table(read, name):
    assert read(SAME[name]).columns == TABLE


def test_a_clean_file_needs_no_guess(read):
    assert read(CLEAN).notes == ""


@pytest.mark.parametrize(
    ("name", "flag"),
    [
        ("title", "--header"),
        ("units", "--all-rows"),
        ("total", "--all-rows"),
        ("cp1252", "--encoding"),
    ],
)
def test_guesses_name_their_flag(read, name, flag):
    assert flag in read(SAME[name]).notes


def test_flags_override_guesses(read):
    assert read(SAME["total"], all_rows=True).columns["town"][-1] == "Total"
    assert list(read("1,2\n3,4\n", header=1).columns) == ["1", "2"]
    assert read("a,b\nc,d\n", header=0).columns["column_1"] == ["a", "c"]
    assert read("a,b:c\n1,2:3\n", separator=":", decimal=",").columns == {"a,b": [1.2], "c": [3]}
    assert read("город,x\nТверь,1\n".encode("cp1251"), encoding="cp1251").columns["город"] == [
        "Тверь"
    ]


def test_rows_are_numbered_as_in_a_spreadsheet(read):
    assert read('Title\n\na,b,c\n1,"x\ny",2\n\n3,z,4\n').numbers == [4, 6]


@pytest.mark.parametrize(
    ("text", "names"),
    [
        (joined(*BODY), ["column_1", "column_2", "column_3", "column_4"]),
        ("x,p\ny,q\nx,q\ny,p\nx,p\n", ["column_1", "column_2"]),
        ("color,shape\nred,box\nblue,ball\nred,ball\n", ["color", "shape"]),
        ("0,1,2\n0.5,1.5,2.5\n0.1,0.2,0.3\n", ["0", "1", "2"]),
        ("land,2015,2016,2017\nA,1.5,2.5,3.1\nB,2.5,3.5,1.1\n", ["land", "2015", "2016", "2017"]),
        ("x,x,,x_2\n1,2,3,4\n5,6,7,8\n", ["x", "x_3", "column_3", "x_2"]),
        ('"a","b"\n"r1",1.5,2\n"r2",2.5,3\n', ["column_1", "a", "b"]),
    ],
)
def test_finds_the_names(read, text, names):
    assert list(read(text).columns) == names


def test_a_known_name_settles_which_row_is_the_header(read):
    assert list(read("Rows,2\nx,kind\n1,a\n2,b\n", expected=("Kind",)).columns) == ["x", "kind"]


def test_one_column_of_sentences(read):
    columns = read('review\n"good, cheap"\nso very bad\n', expected=("review",)).columns
    assert columns == {"review": ["good, cheap", "so very bad"]}


def test_aligned_columns_may_hold_spaces_and_gaps(read):
    text = joined(
        "town       size  kind",
        "New York    1.5  a",
        "Ulm              b",
        "Rio         3.5  a",
        "La Paz      4.5  b",
    )
    columns = read(text).columns
    assert columns["town"] == ["New York", "Ulm", "Rio", "La Paz"]
    assert columns["size"] == [1.5, None, 3.5, 4.5]


@pytest.mark.parametrize("separator", [",", " ", ";"])
def test_a_blank_last_cell_may_be_left_off(read, separator):
    text = "x,y,kind\n1,2,a\n3,4\n5,6\n7,8\n9,0,b\n1,1\n".replace(",", separator)
    assert read(text).columns["kind"] == ["a", None, None, None, "b", None]


def test_tsv_need_not_pair_its_quotes(read):
    assert read('n\ttext\n1\t"Big" Joe\n2\t5" nail\n3\t"open\n4\tx\n').columns["text"] == [
        '"Big" Joe',
        '5" nail',
        '"open',
        "x",
    ]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        (" \n\n", "is empty"),
        (HEADER, "no rows of data"),
        (joined(*LINES[:3], "Ulm,3.5,30,a,more", *BODY), 'row 4 has 5 cells.*"more"'),
        (joined(*LINES[:3], "Ulm,3.5,a", *BODY), 'row 4, column "kind".*after 3 of its 4'),
        (CLEAN + "Hof,5.", 'row 6, column "count".*after 2 of its 4'),
        (joined(*LINES[:2], '"Bonn,2,20,b', *BODY), "line 3.*closing quote"),
        (joined(*LINES[:2], '"Bonn,2,20,b', '"Ulm",3,30,a', *BODY), "line 3.*closing quote"),
        (bytes(range(256)) * 4 + bytes(100), "not a table"),
        (gzip.compress(CLEAN.encode(), mtime=0)[:-12], "damaged"),
        (b"a,b\n1,\x81\n", "line 2.*not valid cp1252.*--encoding cp850"),
    ],
)
def test_broken_files_are_refused_with_the_place_and_cause(read, content, message):
    with pytest.raises(ValueError, match=f"table.csv.*{message}"):
        read(content)


def test_limits(read):
    with pytest.raises(ValueError, match="limit is 50,000"):
        read(joined(*[",".join("1" * (MAX_COLUMNS + 1))] * 2))
    with pytest.raises(ValueError, match=r'row 3, column "b".*limit is 1,000,000'):
        read(f"a,b\n1,x\n2,{'y' * (MAX_CELL_BYTES + 1)}\n")


def test_a_file_in_many_parts_reads_as_one(read, small_parts):
    rows = [f'{i},"line\r\nbreak, and ""{i}""",{i % 3}' for i in range(200)]
    result = read("\r\n".join(["n,text,kind", *rows, "", "The end"]))
    assert result.n_pieces > 20
    assert result.cells == [[str(i), f'line\r\nbreak, and "{i}"', str(i % 3)] for i in range(200)]
    assert result.numbers == list(range(2, 202))


def test_types_come_from_the_whole_file(read, small_parts):
    rows = [f"{i};;{i}" for i in range(150)] + [f"{i},5;7;x{i}" for i in range(150)]
    columns = read(joined("a;b;c", *rows)).columns
    assert (columns["a"][-1], columns["b"][-1], columns["c"][0]) == (149.5, 7, "0")


@pytest.mark.parametrize("named", [None, "utf-16"])
@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
def test_utf16_needs_no_byte_order_mark(read, encoding, named):
    content = "a,b\n1,é\n2,日\n".encode(encoding)
    assert read(content, encoding=named).columns == {"a": [1, 2], "b": ["é", "日"]}


def test_dashes_are_gaps_unless_they_rule_the_table(read):
    assert len(read("a,b,c\n-,-,\n1,2,u\n3,-,v\n").cells) == 3
    assert len(read("a,b,c\n---,---,---\n1,2,u\n3,-,v\n").cells) == 2


def test_a_lone_column_of_short_texts_is_not_cut_at_its_spaces(tmp_path):
    texts = ["wake me at nine", "play some jazz", "turn the kitchen light off", "stop it"] * 5
    (tmp_path / "texts.csv").write_text("\n".join(["request", *texts]))
    assert ulmus.read_table(tmp_path / "texts.csv").to_pydict() == {"request": texts}


def test_the_wide_gaps_of_one_long_text_make_no_columns(tmp_path):
    texts = [f"{'word ' * (k % 9)}ends {k}" for k in range(60)] + ["x" * 80 + "  and  a  tail"]
    (path := tmp_path / "texts.csv").write_text("\n".join(["text", *texts]))
    assert read_table(path).to_pydict() == {"text": texts}
