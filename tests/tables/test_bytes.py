"""Encodings, compression, stray quotes, and a file that changes while it is read."""

import bz2
import gzip
import lzma
import os
import shutil
import zipfile
from types import SimpleNamespace

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tests.tables.reading import read_table, rewrite
from ulmus._data.tables import ReadOptions, open_grid, survey
from ulmus._data.tables.decoding import unpacking

ASCII_ROWS = "a,b\n" + "1,plain\n" * 100_000


@pytest.mark.parametrize("mark", ["", "\ufeff"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"])
def test_unicode_is_read_and_written_as_it_was(tmp_path, encoding, mark):
    (source := tmp_path / "a.csv").write_bytes(f"{mark}n,城市\n1,北京\n2,😀\n".encode(encoding))
    rewrite(source, copy := tmp_path / "b.csv")
    assert copy.read_bytes() == f"{mark}n,城市,new\n1,北京,x\n2,😀,x\n".encode(encoding)


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_a_first_accent_deep_in_a_file(read, encoding):
    result = read((ASCII_ROWS + "2,Köln\n").encode(encoding), typed=False)
    assert result.cells[-1] == ["2", "Köln"]


@pytest.mark.parametrize("n_rows", [5, 100_000])
def test_a_stray_byte_leaves_the_rest_utf_8(read, n_rows):
    result = read(("a,b\n" + "1,plaîn\n" * n_rows).encode() + b"2,K\xf6ln\n", typed=False)
    assert result.cells[-2:] == [["1", "plaîn"], ["2", "K\ufffdln"]]
    assert f"line {n_rows + 2}, " in result.notes


SCRIPTS = {
    "gb18030": ["包裹还没有到", "密码无法重置", "发票金额不对"],
    "cp950": ["包裹還沒有到", "密碼無法重設", "發票金額不對"],
    "cp932": ["荷物が届きません", "ログインできない", "請求が違います"],
    "euc_jp": ["荷物が届きません", "ログインできない", "請求が違います"],
    "cp949": ["택배가 오지 않았습니다", "로그인이 안 됩니다", "요금이 다릅니다"],
    "cp1251": ["Посылка не пришла", "Не могу войти", "Счёт неверный"],
    "koi8-r": ["Посылка не пришла", "Не могу войти", "Счет неверный"],
    "cp1253": ["Το δέμα δεν ήρθε", "Δεν μπορώ να συνδεθώ", "Λάθος λογαριασμός"],
}
WESTERN = [["Köln"], ["£3"], ["12°C", "µg"], ["SÃO JOÃO", "AÇÃO"], ["più", "città"], ["it’s “ok”"]]


@pytest.mark.parametrize(
    ("encoding", "texts"), [*SCRIPTS.items(), *(("cp1252", t) for t in WESTERN)]
)
def test_legacy_encodings_are_read_and_written_as_they_were(tmp_path, encoding, texts):
    lines = ["n,text,size", *(f"{i},{texts[i % len(texts)]},{i / 7:.3f}" for i in range(60))]
    (source := tmp_path / "a.csv").write_bytes("\n".join([*lines, ""]).encode(encoding))
    result = read_table(source, typed=False)
    assert {row[1] for row in result.cells} == set(texts)
    assert "not UTF-8" in result.notes
    rewrite(source, copy := tmp_path / "b.csv")
    assert copy.read_bytes() == source.read_bytes().replace(b"\n", b",x\n").replace(
        b",x", b",new", 1
    )


def test_control_characters_in_ascii_need_no_note(read):
    assert read("a,b\n" + "1,\x1b[0mu\x07\x02\n2,v\x1a\n" * 9, typed=False).notes == ""


def test_the_encoding_that_an_error_offers_reads_the_file(read):
    content = "a,b\n1,Süd\n2,Köln\n".encode("cp850")
    with pytest.raises(ValueError, match=r"line 2.*--encoding cp850"):
        read(content)
    assert read(content, encoding="cp850").columns["b"] == ["Süd", "Köln"]


def test_control_characters_may_separate(read):
    assert read("a\1b\n1\0012\n3\0014\n", separator="\1").columns == {"a": [1, 3], "b": [2, 4]}


@pytest.mark.parametrize("pack", [gzip.compress, lambda b: bz2.compress(b, 1), lzma.compress])
def test_only_a_large_file_is_held_to_the_ratio(read, monkeypatch, pack):
    content = pack(b"a,b\n1,2\n" + b"\n" * 20), pack(b"0" * 3_000_000)
    monkeypatch.setattr(unpacking, "ALWAYS_UNPACKED", 1_000_000)
    assert read(content[0]).columns == {"a": [1], "b": [2]}
    with pytest.raises(ValueError, match="over 500 times its size"):
        read(content[1])


def test_a_workbook_is_held_to_the_ratio_too(tmp_path, monkeypatch):
    monkeypatch.setattr(unpacking, "ALWAYS_UNPACKED", 1_000_000)
    with zipfile.ZipFile(path := tmp_path / "a.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", b" " * 3_000_000)
    with pytest.raises(ValueError, match="over 500 times its size"):
        read_table(path)


def test_a_file_too_large_for_the_disk_is_refused_before_it_fills_it(read, monkeypatch):
    content = gzip.compress(np.random.default_rng(0).bytes(2_000_000).hex().encode(), 1)
    written = []
    monkeypatch.setattr(unpacking, "ALWAYS_UNPACKED", 0)
    monkeypatch.setattr(unpacking, "check_ratio", lambda done, *_: written.append(done))
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=3_000_000))
    with pytest.raises(ValueError, match=r"more than the 3 MB that are free.*TMPDIR"):
        read(content)
    assert max(written) < 3_000_000


@pytest.mark.parametrize("suffix", [".csv", ".jsonl", ".parquet", ".npy"])
def test_a_file_that_is_replaced_between_passes(tmp_path, small_parts, suffix):
    def write(path, first):
        numbers = np.arange(first, first + 200)
        if suffix == ".parquet":
            pq.write_table(pa.table({"n": numbers}), path, row_group_size=50)
        elif suffix == ".npy":
            np.save(path, numbers[:, None])
        else:
            line = '{{"n": {}}}\n' if suffix == ".jsonl" else "{0},{0}\n"
            path.write_text("".join(map(line.format, numbers)))
        os.utime(path, (first, first))

    write(path := tmp_path / f"a{suffix}", 100)
    write(other := tmp_path / f"b{suffix}", 500)
    with open_grid(str(path), ReadOptions(), len) as grid:
        rows = survey(grid, ReadOptions(), len).rows()
        next(rows)
        other.replace(path)
        with pytest.raises(ValueError, match="the file changed"):
            next(rows)


@pytest.mark.parametrize("separator", [",", "\t"])
@pytest.mark.parametrize("order", [1, -1], ids=["text first", "text last"])
def test_two_stray_quotes_swallow_no_rows(read, separator, order):
    texts = ["fine", "poor", '"So good', "slow", "quick", 'it is 32"', "dull", "fun"]
    rows = [["text", "kind"], *([text, "uv"[i % 2]] for i, text in enumerate(texts))]
    with pytest.raises(ValueError, match=r'row 4, column "text".*"So good".*4 lines'):
        read("\n".join(separator.join(row[::order]) for row in rows), target="kind")


def test_a_letter_with_commas_is_one_cell(read):
    result = read('text,kind\nfine,u\n"Dear Ann,\nthanks,\nyours,\nBob",v\npoor,\n', target="kind")
    assert (len(result.cells), result.notes) == (3, "")
