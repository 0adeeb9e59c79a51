"""Cells that say nothing, or something else than their column."""

import csv
from pathlib import Path


def save(name, rows):
    with Path(name).open("w", newline="") as file:
        csv.writer(file).writerows(rows)


def test_stray_cells_in_side_columns_get_one_note(ulmus):
    rows = [[i % 2 * 9 + i % 5, i % 7, 2000 + i % 9, "ab"[i % 2] * (i < 10)] for i in range(40)]
    rows[5][1], rows[20][2] = "7-8", "in press"
    save("a.csv", [["size", "volume", "year", "kind"], *rows])
    for command in ("label a.csv -t kind --model m.ulmus", "predict m.ulmus a.csv"):
        result = ulmus(command)
        assert result.column("kind_predicted" if "pre" in command else "kind") == ["a", "b"] * 20
        assert result.column("volume")[5] == "7-8"
        (note,) = [line for line in result.err.splitlines() if "read as gaps" in line]
        assert '"7-8" in "volume" (row 7), "in press" in "year" (row 22)' in note
    save("b.csv", [["size", "volume", "year"], *([word, 1, 2000] for word in "uvwxy")])
    assert "nor are most cells" in ulmus("predict m.ulmus b.csv", status=2).err


def test_a_row_without_any_text_gets_no_prediction(ulmus):
    words = ["the parcel came late on day", "my card was billed on day"]
    rows = [
        [f"{words[i % 2]} {i}", f"{words[i % 2]} x{i}", "ab"[i % 2] * (i < 10)] for i in range(40)
    ]
    rows[12][0], rows[13][:2] = "", ["", " "]
    save("a.csv", [["id", "title", "body", "kind"], *([i, *row] for i, row in enumerate(rows))])
    result = ulmus("label a.csv -t kind")
    assert result.column("kind")[11:15] == ["b", "a", "", "a"]
    assert (result.rows[13]["kind_source"], result.rows[13]["kind_confidence"]) == ("", "")
    assert "without a text or picture: row 15." in result.err
