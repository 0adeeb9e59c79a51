"""A table with more rows than the pool: the list of rows and the counts cover all of them."""

from collections import Counter
from functools import partial

import pyarrow as pa
import pyarrow.parquet
import pytest

from ulmus._labeling import learner


@pytest.fixture
def long(serve, tables, monkeypatch):
    """400 tickets with a pool of 100. Every tenth has no text, and 12 have a label."""
    monkeypatch.setattr(learner, "_MOST_ROWS", 100)
    truth = tables.tickets(400)
    rows = tables.read("tickets.csv")
    for n, row in rows.items():
        row |= {"id": f"T{n}", "topic": truth[n] * (n < 14)}
        row["message"] *= n < 14 or n % 10 > 0
    tables.write("tickets.csv", list(rows.values()))
    return serve("tickets.csv", "topic"), truth


def test_the_lists_and_the_counts_are_those_of_the_file(long, tables):
    client, truth = long
    assert len(client.sitting.start().pool.positions) == 100
    client.act("label", rows=[299, 300], label="login")
    client.act("skip", row=301)
    assert client.view("rows", source="predicted")["isBehind"]
    client.view("guesses")
    offered = client.view("offers")["levels"][-1]["nFilled"]
    written = client.act("write", name="out")["written"]
    rows = tables.read("out.csv")
    sources = Counter(row["topic_source"] for row in rows.values())
    assert offered == written["nFilled"] == sources["predicted"] == 400 - 14 - 39
    assert written["nBlank"] == sources[""] == 39
    for source in ("given", "answered", "predicted", "blank"):
        listed = client.view("rows", source=source)
        own = {n - 2 for n, row in rows.items() if (row["topic_source"] or "blank") == source}
        assert (set(listed["positions"]), listed["isBehind"]) == (own, False)
    assert client.view("rows", source="skipped")["positions"] == [301]
    hidden = {row + 2 for row in client.sitting.evidence.checks}
    for name in set(truth.values()):
        cards = client.rows(name=name)
        own = {n for n, row in rows.items() if row["topic"] == name}
        assert {card["number"] for card in cards} == own - hidden
        assert {card["label"] or card["guess"] for card in cards} == {name}


@pytest.mark.parametrize("name", ["t.csv", "t.parquet", "t.xlsx", "t.jsonl"])
def test_a_removed_class_leaves_the_file_also_where_the_table_had_it(serve, tables, name):
    pd = pytest.importorskip("pandas")
    kinds = [1, 2, 3] * 4 + [None] * 18
    table = pa.table({"x": [k % 3 + k / 100 for k in range(30)], "kind": kinds})
    pyarrow.parquet.write_table(table, "in.parquet")
    client = serve("in.parquet", "kind", task="classification")
    client.act("remove", name="3")
    client.act("write", name=name, maxError=0.01)
    written = {
        "t.csv": pd.read_csv,
        "t.parquet": pd.read_parquet,
        "t.xlsx": partial(pd.read_excel, engine="openpyxl"),
        "t.jsonl": partial(pd.read_json, lines=True),
    }[name](name)
    assert written["kind"].fillna(0).tolist() == [1, 2, 0] * 4 + [0] * 18
