"""Lists the commands and flags. A script that follows the last release's manual must still run."""

import re

import pytest

READING = (
    "--sheet --separator --encoding --header --no-header --all-rows --decimal --dates --missing "
    "--exact-case --labels --header-rows"
)
COLUMNS = "--target -t --task --unlabeled --drop --keep --categorical --numeric --encoder"
HARDWARE = "--n-jobs --device"
LEARNING = f"{READING} {COLUMNS} {HARDWARE} --n-nodes --nodes --seed"
ANSWERING = "--output -o --min-confidence --probabilities --force --scheduler"
SPARSE = "--sparse --max-nodes --max-bytes"
FINDING = "--find --min-recall"
STARTING = "--classes --guesses --earlier"
ASKING = f"{READING} {COLUMNS} {FINDING} {STARTING} --seed --person --answers"
COMMANDS = {
    "demo": "--report",
    "annotate": f"TABLE {ASKING} --port --no-browser",
    "label": f"TABLE {LEARNING} {ANSWERING} {FINDING} --found-only --model --report --answers "
    f"--max-error {STARTING}",
    "suggest": f"TABLE {ASKING} --count -n --output -o --checks --conflicts --max-error",
    "themes": f"TABLE {READING} {COLUMNS} {STARTING} --seed --answers --count -n --each-row "
    "--output -o",
    "shares": f"TABLE {READING} {COLUMNS} {STARTING} --seed --answers --by --weight --output -o "
    "--report",
    "fit": f"TABLE {LEARNING} --output -o {SPARSE} --report --scheduler --answers",
    "predict": f"MODEL TABLE {READING} {HARDWARE} {ANSWERING} --drop",
    "evaluate": f"TABLE {LEARNING} --group --time --folds {SPARSE} --json --answers",
    "inspect": "MODEL --json",
    "export": "MODEL --output -o --precision --intervals --category-codes",
}
CHOICES = ["classification, tags, regression", "point, comma", "day-first, month-first"]


@pytest.fixture
def help_of(ulmus, monkeypatch):
    monkeypatch.setenv("COLUMNS", "300")  # no line is wrapped
    return lambda command: ulmus(f"{command} --help").out


def test_commands(help_of):
    assert re.findall(r"^\W (\w+)  ", help_of(""), re.MULTILINE) == list(COMMANDS)


@pytest.mark.parametrize(("command", "expected"), COMMANDS.items())
def test_arguments_and_flags(help_of, command, expected):
    entries = re.findall(r"^\W[ *]+([A-Z]{2,}|--[\w-]+(?: -\w)?) ", help_of(command), re.MULTILINE)
    found = " ".join(entries).split()
    assert sorted(found) == sorted(expected.split())
    assert list(filter(str.isupper, found)) == list(filter(str.isupper, expected.split()))


def test_choices(help_of):
    assert re.findall(r"\[choices: (.*?)\]", help_of("label")) == CHOICES
