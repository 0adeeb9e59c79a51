"""Damaged files give a table or a ValueError that names the file, and nothing else."""

import gzip
import io
import random
import zipfile
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tests.tables.reading import read_table
from tests.tables.test_formats import ARFF, workbook

ROUNDS = 25
ROWS = [["name", "size", "day", "v", "kind"]] + [
    [f"é {i}", f"{i}.5", f"1{i}/03/2024", f"[{i} 2]", "ab"[i % 2]] for i in range(8)
]
PIECES = [
    b'"',
    b",",
    b";",
    b"\n",
    b"\r",
    b"\0",
    b"\t",
    b" ",
    b"{",
    b"[",
    b"'",
    b"\xff",
    b"9" * 30,
    b"%",
    b"\\ud800",
]


def text(separator):
    return "\n".join(separator.join(row) for row in ROWS).encode()


def saved(save):
    file = io.BytesIO()
    save(file)
    return file.getvalue()


SEEDS = {
    "a.csv": text(","),
    "b.csv": text(";").replace(b".", b",").decode().encode("utf-16"),
    "a.tsv": text("\t"),
    "a.txt": text("   "),
    "a.csv.gz": gzip.compress(text(","), mtime=0),
    "a.arff": ARFF.encode(),
    "a.jsonl": b'{"a": 1.5, "b": "x", "c": [1, 2]}\n' * 5,
    "a.xlsx": workbook(Data=ROWS),
    "a.xls": (Path(__file__).parent / "files" / "plants.xls").read_bytes(),
    "a.parquet": saved(lambda f: pq.write_table(pa.table({"a": [1.5, 2], "b": ["x", "y"]}), f)),
    "a.npy": saved(lambda f: np.save(f, np.eye(3))),
}


def damage(content, rng):
    data = bytearray(content)
    for _ in range(rng.choice([1, 1, 2, 6])):
        at = rng.randrange(len(data) + 1)
        match rng.randrange(6):
            case 0:
                data[at : at + 1] = bytes([rng.randrange(256)])
            case 1:
                data[at : at + 1] = rng.choice(PIECES)[:1]
            case 2 | 3:
                data[at:at] = rng.choice(PIECES)
            case 4:
                del data[at : at + rng.choice([1, 10, 10_000])]
            case 5:
                data[at:at] = data[rng.randrange(at + 1) : at]
    return bytes(data)


def damage_sheet(content, rng):
    """A zip's checksum would hide damage from the XML reader."""
    file = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(content)) as whole, zipfile.ZipFile(file, "w") as damaged:
        for name in whole.namelist():
            part = whole.read(name)
            damaged.writestr(name, damage(part, rng) if "sheet1" in name else part)
    return file.getvalue()


@pytest.mark.parametrize("name", SEEDS)
def test_damage_never_crashes_a_reader(tmp_path, name):
    rng, path, refusals = random.Random(name), tmp_path / name, []
    for _ in range(ROUNDS):
        path.write_bytes((damage_sheet if name == "a.xlsx" else damage)(SEEDS[name], rng))
        try:
            result = read_table(path)
        except ValueError as error:
            refusals.append(str(error))
        else:
            assert {len(values) for values in result.columns.values()} == {len(result.numbers)}
    assert refusals
    assert [message for message in refusals if not message.startswith(str(path))] == []
