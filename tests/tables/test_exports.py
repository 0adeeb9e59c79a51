"""Other programs' exports are read as they come, and written so that they import again."""

import json

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import rispy

from tests.tables.reading import fill, read_table
from ulmus._data.tables.formats import spss_stata

TEXTS = ["the parcel is late", "my card was billed twice", "no sign of the box", "wrong sum again"]
RIS = """Provider: A library

TY  - JOUR
AU  - Doe, A.
AU  - Roe, B.
TI  - Elms in towns
AB  - Trees grow,
slowly.
IS  - 7-8
N1  - ASReview_relevant
ER  -\x20

TY  - BOOK
T1  - Oaks
N1  - Cited by: 3
ER  -

TY  - JOUR
TI  - Ashes
N2  - They die back.
ER  - """
MEDLINE = """
PMID- 11
TI  - Elms in
      towns.
AB  - Trees grow.
MH  - Ulmus
MH  - Cities

PMID- 12
TI  - Oaks.
"""


@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_ris_comes_back_with_notes(tmp_path, small_parts, end):
    (source := tmp_path / "a.txt").write_bytes((RIS + "\n\n" + RIS).replace("\n", end).encode())
    columns = read_table(source).columns
    assert columns["title"] == ["Elms in towns", "Oaks", "Ashes"] * 2
    assert columns["abstract"][:3] == ["Trees grow, slowly.", None, "They die back."]
    assert columns["authors"][0] == "Doe, A.; Roe, B."
    had = fill(source, copy := tmp_path / "b.ris", "included", "0101")
    assert had == ["1", None, None] * 2
    lines = copy.read_bytes().splitlines(keepends=True)
    assert b"".join(line for line in lines if b"Ulmus: " not in line) == source.read_bytes()
    assert rispy.loads(copy.read_text())[1]["notes"][:2] == ["Cited by: 3", "Ulmus: included = 0"]
    assert fill(copy, again := tmp_path / "c.ris", "included", "1") == had
    assert read_table(again).columns["included"] == [1, 1, None, 1, None, None]


def test_medline(tmp_path):
    (source := tmp_path / "pubmed.txt").write_text(MEDLINE)
    fill(source, copy := tmp_path / "b.txt", "keep", ["yes", "no"], "answered")
    columns = read_table(copy).columns
    assert columns["title"] == ["Elms in towns.", "Oaks."]
    assert (columns["keywords"], columns["keep"]) == (["Ulmus; Cities", None], ["yes", "no"])
    assert (
        "".join(line for line in copy.read_text().splitlines(True) if line[:2] != "GN") == MEDLINE
    )


def test_a_table_with_a_record_in_a_cell_is_a_table(read):
    assert len(read(f'id,record\n1,"{RIS}"\n2,"{RIS}"\n', typed=False).cells) == 2


@pytest.mark.parametrize("indent", [None, 1])
def test_rows_under_a_key(tmp_path, indent):
    rows = [{"text": text, "at": i} for i, text in enumerate(TEXTS)]
    rows[0] |= {"kind": "post", "cut": "\ud83d"}
    document = {"users": [{"name": "u"}], "chat": {"messages": rows, "open": True}}
    (source := tmp_path / "a.json").write_text(json.dumps(document, indent=indent))
    assert read_table(source, typed=False, sheet="users").cells == [["u"]]
    fill(source, copy := tmp_path / "b.json", "kind", ["bill", "post"])
    written = json.loads(copy.read_text())
    assert [row.pop("kind_source") for row in written["chat"]["messages"]][:2] == [
        "given",
        "predicted",
    ]
    for row in written["chat"]["messages"]:
        del row["kind_confidence"]
    rows[1]["kind"], rows[2]["kind"] = "bill", "post"
    assert written == document


@pytest.mark.parametrize("suffix", [".jsonl", ".json", ".parquet", ".csv"])
def test_labels_in_lists(tmp_path, suffix):
    frame = pd.DataFrame({"text": TEXTS, "label": [["post"], ["bill", "card"], [], []]})
    source, copy, again = (tmp_path / (name + suffix) for name in "abc")
    if suffix == ".parquet":
        frame.to_parquet(source)
    elif suffix == ".csv":
        frame.to_csv(source, index=False)
    else:
        frame.to_json(source, orient="records", lines=suffix == ".jsonl")

    def labels(path):
        if suffix == ".csv":
            return [json.loads(cell.replace("'", '"')) for cell in pd.read_csv(path)["label"]]
        table = (
            pq.read_table(path)
            if suffix == ".parquet"
            else pa.table(pd.read_json(path, lines=suffix == ".jsonl"))
        )
        return table["label"].to_pylist()

    had = fill(source, copy, "label", ["post", '["bill", "post"]'])
    assert had == [("post",), ("bill", "card"), None, None]
    assert labels(copy) == [["post"], ["bill", "card"], ["post"], ["bill", "post"]]
    assert fill(copy, again, "label", ["bill"]) == had
    assert labels(again)[2:] == [["bill"], []]


def test_lists_become_plain_labels_in_a_csv_file_and_spans_are_refused(tmp_path):
    def save(labels):
        rows = ({"text": text, "label": own} for text, own in zip(TEXTS, labels, strict=True))
        (path := tmp_path / "a.jsonl").write_text("\n".join(map(json.dumps, rows)))
        return path

    fill(save([["post"], ["bill"], [], []]), copy := tmp_path / "b.csv", "label", ["post"])
    assert read_table(copy).columns["label"] == ["post", "bill", "post", None]
    fill(save([[1], [2], [], []]), copy := tmp_path / "b.json", "label", ["2"])
    assert [row["label"] for row in json.loads(copy.read_text())] == [[1], [2], [2], []]
    with pytest.raises(ValueError, match="for a whole row"):
        fill(save([[[0, 3, "WHO"]], [], [], []]), copy, "label", [])


def annotation(*choices, **more):
    control = {"from_name": "topic", "to_name": "body", "type": "choices"}
    return {"result": [control | {"value": {"choices": list(choices)}}], **more}


@pytest.mark.parametrize("target", ["topic", "annotations"])
def test_label_studio(tmp_path, target):
    done = [
        [annotation("bill"), annotation("post")],
        [annotation("bill")],
        [],
        [annotation("post", was_cancelled=True)],
    ]
    tasks = [
        {"id": i, "data": {"text": TEXTS[i]}, "annotations": done[i], "predictions": []}
        for i in range(4)
    ]
    (source := tmp_path / "a.json").write_text(json.dumps(tasks))
    had = fill(source, copy := tmp_path / "b.json", target, ["post", '["bill", "card"]'])
    assert had == ["post", "bill", None, None]
    written = json.loads(copy.read_text())
    assert [task["annotations"] for task in written] == done
    assert written[2]["predictions"] == [annotation("post", model_version="ulmus", score=0.5)]
    assert written[3]["predictions"][0]["result"] == annotation("bill", "card")["result"]
    written[2]["annotations"] = [annotation("bill")]  # reviewed in Label Studio
    copy.write_text(json.dumps(written))
    assert fill(copy, source, target, ["post"], "answered") == ["post", "bill", "bill", None]
    last = json.loads(source.read_text())[3]
    assert (last["annotations"][1:], last["predictions"]) == ([annotation("post")], [])


@pytest.mark.parametrize("kind", ["sav", "dta"])
def test_spss_and_stata_with_their_value_labels(tmp_path, monkeypatch, kind):
    pyreadstat = pytest.importorskip("pyreadstat")
    monkeypatch.setattr(spss_stata, "_CHUNK_CELLS", 6)
    frame = pd.DataFrame(
        {"vote": [None, None, 1, 2, 1], "trust": [1.0, 5, 1, 5, 3], "town": list("ababa")}
    )
    labels = {"vote": {1: "None", 2: "Green"}, "trust": {1: "low", 5: "high"}}
    getattr(pyreadstat, f"write_{kind}")(
        frame, path := tmp_path / f"a.{kind}", variable_value_labels=labels
    )
    assert read_table(path).columns == {
        "vote": [None, None, "None", "Green", "None"],
        "trust": [1, 5, 1, 5, 3],
        "town": list("ababa"),
    }
    path.write_bytes(path.read_bytes()[:200])
    with pytest.raises(ValueError, match="cannot be read"):
        read_table(path)
