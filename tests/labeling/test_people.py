"""Several people: their rows, their conflicts, their files, and how far they agree."""

import json
import shutil

import krippendorff
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from sklearn.metrics import cohen_kappa_score

from tests.labeling.tables import labels_of, opened, tickets
from ulmus import Labeler
from ulmus._labeling.evidence import Store
from ulmus._labeling.evidence.checks import Checks
from ulmus._labeling.goals.checks import one_order

PEOPLE = ("ana", "ben", "cy")


def say(sitting, person, rows, labels, chosen="own"):
    sitting.person = person
    sitting.tell(rows, labels, chosen)


def answer(sitting, y, n, **options):
    rows = [row for row, _ in sitting.questions(n, **options)]
    sitting.tell(rows, y[rows])
    return rows


def checks_of(sitting):
    return Checks.of(sitting.journal.sample, sitting.evidence)


@pytest.mark.parametrize("task", ["classification", "regression"])
@pytest.mark.parametrize("seed", range(3))
def test_alpha_and_kappa_equal_other_implementations(task, seed):
    rng, is_classes = np.random.default_rng(seed), task == "classification"
    said = np.where(
        rng.random((3, 60)) < 0.7, rng.integers(4, size=60), rng.integers(4, size=(3, 60))
    )
    said = np.where(rng.random((3, 60)) < 0.3, np.nan, said)
    with opened(tickets(60), task=task) as own:
        for person, labels in zip(PEOPLE, said, strict=True):
            say(own, person, rows := np.flatnonzero(~np.isnan(labels)), labels[rows])
        found = own.agreement()

    def kappa(values, pair):
        two = values[[PEOPLE.index(name) for name in pair.sources]]
        two = two[:, ~np.isnan(two).any(axis=0)].astype(int)
        return cohen_kappa_score(*two, weights=None if is_classes else "quadratic")

    level = "nominal" if is_classes else "interval"
    assert found.alpha == pytest.approx(krippendorff.alpha(said, level_of_measurement=level))
    assert [pair.kappa for pair in found.pairs] == pytest.approx(
        [kappa(said, p) for p in found.pairs]
    )
    assert len(found.classes) == 4 * is_classes
    for each in found.classes:
        yes = np.where(np.isnan(said), np.nan, said == each.name)
        kappas, sizes = zip(*((kappa(yes, pair), pair.n_rows) for pair in found.pairs), strict=True)
        assert each.alpha == pytest.approx(krippendorff.alpha(yes, level_of_measurement="nominal"))
        assert each.kappa == pytest.approx(np.average(kappas, weights=sizes))
    json.dumps(found.to_dict(), allow_nan=False)


def test_only_blind_answers_count_as_agreement():
    with opened(tickets()) as own:
        say(own, "ana", [0, 1, 2, 3], ["a", "a", "b", "b"])
        say(own, "ana", [0], ["b"])  # a slip, mended before anybody else came
        say(own, "ben", [0, 1, 2], ["b", "b", "a"])
        say(own, "ben", [3], ["b"], "doubt")
        say(own, "ben", [1], ["a"])  # he gives in
        say(own, "cy", [2], ["b"], "conflict")
        found = own.agreement()
    assert (found.n_rows, found.agreed, found.conflicts) == (3, 1 / 3, ())
    assert "33% to 58%" in repr(found)


def test_a_conflict_stays_blank_until_it_is_settled(blobs, path, caplog):
    X, y = blobs[0][:90], blobs[1][:90]
    ana, ben = (Labeler(X, store=path, person=name) for name in PEOPLE[:2])
    ana.tell(range(30), y[:30])
    for _ in range(2):  # as when a notebook's cell is run again
        ben.tell([0, 1], ["yew", y[1]])
    assert f'position 0 (ana: "{y[0]}", ben: "yew")' in caplog.text
    assert ana.status().conflicts == (0,)
    assert ana.agreement().conflicts[0].answers == {"ana": y[0], "ben": "yew"}
    assert ana.predict()[:2].tolist() == ana.finish()[:2].tolist() == [None, y[1]]
    ana.settle(0, "yew")
    assert (ben.predict()[0], ben.status().conflicts, ben.agreement().agreed) == ("yew", (), 0.5)


@settings(max_examples=40, deadline=None, derandomize=True)
@given(
    st.lists(st.tuples(st.sampled_from([*PEOPLE[:2], None]), st.sampled_from("abu-")), max_size=8)
)
def test_a_label_stands_only_if_all_last_words_agree(steps):
    """Besides the labels a and b, "u" is an undo and "-" takes one's answer back."""
    words = {person: [] for person, _ in steps}
    with opened(tickets()) as own:
        for person, word in steps:
            own.person = person
            if word == "u":
                own.undo()
                del words[person][-1:]
            else:
                own.tell([0], None if word == "-" else word)
                words[person].append(word)
        last = {said[-1] for said in words.values() if said} - {"-"}
        assert bool(own.evidence.disputes) == (len(last) > 1)
        assert labels_of(own)[0] in (last or {None})


def test_people_who_cannot_see_each_other_share_a_fifth_and_little_more(blobs, tmp_path):
    X, y = blobs
    asked, paths = [], [tmp_path / name for name in PEOPLE[:2]]
    for path in paths:
        with opened(X, path, person=path.name) as own:
            asked.append((answer(own, y, 30), answer(own, y, 30, checks=True)))
    for ana, ben in zip(*asked, strict=True):
        assert len(set(ana)) == len(set(ben)) == 30
        assert 6 <= len({*ana} & {*ben}) <= 10
    with opened(X, Store(paths[0], is_copy=True), others=paths[1:]) as both:
        checks = checks_of(both)
        assert (set(checks.rows), checks.n_unknown) == (both.evidence.checks.keys(), 0)
        assert len(checks.rows) >= 56
        assert both.agreement().alpha == 1


def test_a_colleague_is_asked_the_earlier_checks_blind_and_no_other_row_again(blobs):
    X, y = blobs
    with opened(X) as own:
        first = answer(own, y, 20)
        own.person = "ben"
        rows = [row for row, _ in own.questions(10)]
        assert own.hints().guess(rows[4]) is None
        own.skip(rows[4:5])
        own.tell(rest := rows[:4] + rows[5:], y[rest])
        rows += answer(own, y, 10)
        assert [row for row in rows if row in first] == first[4::5] == rows[4::5]
        assert (own.agreement().n_rows, own.evidence.label(rows[4])) == (3, y[rows[4]])


def test_the_checks_of_several_people_and_seeds_are_one_uniform_sample():
    X, y, counts, fourth = np.arange(12.0)[:, None], np.full(12, "a"), np.zeros(12), np.zeros(12)
    for seed in range(150):
        with opened(X, person="ana", random_state=seed) as ana:
            with opened(X, person="ben", random_state=seed + 1000 * (seed % 2)) as ben:
                rows = {*answer(ana, y, 3, checks=True), *answer(ben, y, 3, checks=True)}
                ana.journal.merge(ben.journal.log)
            order = one_order(ana.journal.sample, ana.evidence)
            assert set(checks_of(ana).rows) == set(order[: len(rows)]) == rows
            counts[list(rows)] += 1
            fourth[order[3]] += 1
    assert min(stats.chisquare(counts).pvalue, stats.chisquare(fourth).pvalue) > 0.001


def test_copies_of_a_store_combine_with_their_undos_and_renamings_and_only_once(path, tmp_path):
    with opened(tickets(), path) as own:
        own.tell([0], ["bill"])
        own.tell([1], ["post"])
    copy = shutil.copy(path, tmp_path / "copy")
    with opened(tickets(), path) as own, opened(tickets()[::-1], copy) as other:
        own.rename("bill", "billing")
        own.tell([2, 3], ["billing", "billing"])
        other.undo()
        other.tell([9, 8, 7], ["bill", "post", "bill"])
    before, sizes = copy.read_bytes(), []
    for _ in range(2):
        with opened(tickets(), path, others=[copy]) as both:
            assert labels_of(both)[:5] == ["billing", None, "billing", "billing", "billing"]
            assert [own.answers for own in both.agreement().conflicts] == [
                {None: "billing", str(copy): "post"}
            ]
            sizes.append(len(both.journal.log.entries))
    assert (sizes[0], copy.read_bytes()) == (sizes[1], before)


def test_a_settlement_does_not_overrule_an_answer_that_it_has_not_seen(path, tmp_path):
    with opened(tickets(), path) as own, opened(tickets(), tmp_path / "cy", person="cy") as cy:
        say(own, "ana", [0, 1], ["a", "a"])
        say(own, "ben", [0, 1], ["b", "b"])
        say(own, "ana", [0, 1], ["b", "b"], "conflict")
        cy.tell([0, 1], ["c", "b"])
    for first, other in ((path, tmp_path / "cy"), (tmp_path / "cy", path)):
        with opened(tickets(), Store(first, is_copy=True), others=[other]) as both:
            assert list(both.evidence.disputes) == [0]


def test_a_store_of_another_task_or_none_is_refused(path, tmp_path):
    Labeler(tickets(), store=path, task="regression").tell([0], [1.5])
    Labeler(tickets(), store=tmp_path / "other", classes=["a"]).tell([0], ["a"])
    with pytest.raises(ValueError, match="Combine only those of one column"):
        Labeler(tickets(), store=[path, tmp_path / "other"])
    with pytest.raises(OSError, match="there is no store"):
        Labeler(tickets(), store=[path, tmp_path / "typo"])


def test_in_a_search_one_yes_is_enough_to_be_found():
    with opened(tickets(), find="yes") as own:
        say(own, "ana", [0], ["no"])
        say(own, "ben", [0], ["yes"])
        findings = own.findings()
        assert (findings.found().tolist(), findings.read().source[0]) == ([0], "conflict")


def test_the_classes_that_people_confuse_are_named():
    truth = np.resize(["a", "b", "c", "d"], 40)
    with opened(tickets(40)) as sitting:
        say(sitting, "ana", range(40), truth)
        say(sitting, "ben", range(40), np.where((truth == "c") & (np.arange(40) < 20), "d", truth))
        assert 'Alpha is lowest for "c" (0.59), "d" (0.71).' in sitting.agreement().sentences


@pytest.mark.parametrize("is_turned", [False, True])
@pytest.mark.parametrize(("x", "y", "left"), [("x", "y", None), (("x", "y"), ("y",), ("y",))])
def test_a_class_that_one_removes_keeps_the_others_answers(tmp_path, is_turned, x, y, left):
    paths = [tmp_path / name for name in PEOPLE[:2]]
    with opened(tickets(), paths[0], person="ana") as ana:
        ana.tell([0, 1], [x, y])
    with opened(tickets(), paths[1], person="ben") as ben:
        ben.tell([2, 3], [x, y])
        ben.remove_class("x")
    first, other = paths[::-1] if is_turned else paths
    with opened(tickets(), first, others=[other]) as both:
        assert labels_of(both)[:4] == [x, y, left, y]
