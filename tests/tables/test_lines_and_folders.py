"""Texts that stand one a line, and files that lie in folders."""

import pytest

from tests.tables.reading import read_table

LINES = [
    "The box came late, and it was wet",
    '"Never again," I told the driver',
    "I paid 1,200 for this",
    "Thanks",
    "Slow, rude, and dear; avoid them",
    "It works as it should",
]


@pytest.mark.parametrize("name", ["a.txt", "a.csv"])
@pytest.mark.parametrize("header", ["", "review\n"])
def test_one_text_a_line(read, small_parts, name, header):
    result = read(header + "\n\n".join(LINES * 3), name)
    assert result.columns == {header.strip() or "text": LINES * 3}
    assert result.numbers[:2] == [1 + bool(header), 3 + bool(header)]


@pytest.mark.parametrize(
    "lines",
    [
        ["It was fine today.", "Not at all good!", "Would buy it again now."],
        [
            "It came late, so I left it",
            "Fine by me, and cheap, all in all",
            "Not bad, but I had more",
        ],
        ["包裹一直没有送到我家", "密码总是无法重新设置", "发票上的金额完全不对"],
    ],
)
def test_the_first_text_is_no_header(read, lines):
    assert [row[0] for row in read("\n".join(lines), "a.txt", typed=False).cells] == lines


@pytest.mark.parametrize(
    ("content", "width"),
    [
        (
            "text,kind\nthe box came late,post\nit was very wet\nso I paid more\nand left it\n",
            2,
        ),
        ("the box came late, post\nit was very wet, post\nso I paid more, bill\n", 2),
        ("Ann Lee, New York, red\nBo Tan, Los Angeles\nCy Fox, San Jose\nDi Wu, El Paso\n", 3),
        ('text\n"late, and wet too"\n"two\nlines of text here"\nfine by me now\n', 1),
    ],
)
def test_tables_of_texts_stay_tables(read, content, width):
    result = read(content, "a.txt", typed=False)
    assert "each line" not in result.notes
    assert len(result.cells[-1]) in (width, width - 1)


def test_a_row_with_unquoted_commas_is_still_an_error(read):
    with pytest.raises(ValueError, match="Put quotes around"):
        read("n,text,kind\n1,it is bad,u\n2,late, and wet, too,v\n3,it was fine,u\n4,all is ok,v\n")


def test_fasttext(read):
    result = read(
        "__label__a it was late\nno label here\n__label__a __label__b it was wet\n", "a.txt"
    )
    assert result.cells == [
        ["it was late", "a"],
        ["no label here", ""],
        ["it was wet", '["a", "b"]'],
    ]


@pytest.mark.parametrize(
    "labels",
    [
        {"train/cat": "cat", "train/dog": "dog", "test": None},
        {"Training/cat": "cat", "Training/dog": "dog", "val/cat": "cat", "test/images": None},
        {
            "set/seg_train/seg_train/cat": "cat",
            "set/seg_train/seg_train/dog": "dog",
            "set/seg_pred/seg_pred": None,
        },
        {"train/cat": "cat", "train/dog": "dog", "train/unlabeled": None, "": None},
        {"train/train": "train", "train/bus": "bus", "test/bus": "bus"},
        {"train/steam": "train", "train/diesel": "train", "bus": "bus"},
        {"train": "train", "test": "test"},
    ],
)
def test_classes_lie_below_the_splits(tmp_path, labels):
    for place in labels:
        (tmp_path / place).mkdir(parents=True, exist_ok=True)
        (tmp_path / place / "1.txt").write_text(f"in {place}.")
    cells = read_table(tmp_path, typed=False).cells
    assert {text[3:-1]: label for _, text, label in cells} == labels


def test_short_legacy_texts_are_judged_together(tmp_path):
    texts = ["包裹还没有到", "好", "密码无法重置", "差", "发票金额不对"]
    for k, text in enumerate(texts):
        (tmp_path / f"{k}.txt").write_text(text, "gbk")
    (tmp_path / "9.txt").write_text("Köln", "utf-8")
    assert [row[1] for row in read_table(tmp_path, typed=False).cells] == [*texts, "Köln"]
