import html
import re

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist
from sklearn.metrics import confusion_matrix

import ulmus
from ulmus._apps.report import sample as sampling


def part(path, id):
    """Return the HTML of a card or a section."""
    pattern = rf'<section id="{id}".*?</section>|id="{id}">.*?(?=<div class="card"|<section)'
    return re.search(pattern, path.read_text("utf-8"), re.DOTALL)[0]


def words(markup):
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", markup)).split())


def cells(markup):
    rows = re.findall(r"<tr.*?</tr>", markup.partition("<tbody>")[2], re.DOTALL)
    return [[words(cell) for cell in re.findall(r"(?s)<t[dh].*?</t[dh]>", row)] for row in rows]


def dots(path):
    """Return the map's places and titles."""
    found = re.findall(r'cx="(.*?)%" cy="(.*?)%".*?<title>(.*?)</title>', part(path, "map"))
    return np.array([row[:2] for row in found], float), [html.unescape(row[2]) for row in found]


def test_labeling_page_agrees_with_the_model(report, blobs):
    X, truth = blobs(["ash", "elm", "oak"], 40)
    y = np.where(np.arange(120) % 4, None, truth)
    y[8] = "oak"
    model = ulmus.SemiSupervisedELMClassifier()
    path = report(model, X, y)

    accuracy = model.summary().to_dict()["score"]
    assert f"Estimated accuracy {accuracy['estimate']:.0%}" in words(part(path, "accuracy"))
    assert f"between {accuracy['low']:.0%} and" in words(part(path, "accuracy"))
    assert "90 The model predicts them from 30 labels" in words(part(path, "filled"))
    [(*issue, contents)] = cells(part(path, "issues"))
    assert issue == ["10", "oak", "ash"]
    assert f"length {X['length'][8]:.7g}" in contents
    titles = dict(title.split(": ") for title in dots(path)[1])
    assert [titles[f"Row {i + 2}"][:3] for i in range(120)] == model.transduction_.tolist()
    assert [titles[f"Row {i + 2}"].endswith("(given)") for i in range(120)] == list(y.astype(bool))
    n_sure = np.count_nonzero(model.predict_proba(X)[~y.astype(bool)].max(axis=1) >= 0.9)
    assert f"90% or more {n_sure} " in words(part(path, "confidence"))


def test_map_keeps_each_cloud_together(report, blobs):
    X, y = blobs(list("abcd"))
    places, titles = dots(report(ulmus.ELMClassifier(), X, y))
    names = np.array([title.split()[2] for title in titles])
    assert ((places > 0) & (places < 100)).all()
    assert (names[cdist(places, places).argsort(axis=1)[:, 1]] == names).all()


def test_confusions_are_of_left_out_predictions(report):
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(90, 3)), rng.choice(["a", "b", "c"], 90, p=[0.5, 0.3, 0.2])
    model = ulmus.ELMClassifier(nodes="laplace", n_nodes=90, alpha=1e-4)
    shown = [
        [int(n or 0) for n in row[1:]] for row in cells(part(report(model, X, y), "confusions"))
    ]
    assert shown == confusion_matrix(y, model._left_out.predicted).tolist()
    assert model.score(X, y) > 0.95  # it has learned the noise by heart, and the page is not fooled
    assert np.trace(shown) < 0.6 * 90


def test_numbers_page_finds_a_slip_and_the_column_that_matters(report):
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(size=(200, 2)), columns=["noise", "size"]).assign(same=1)
    y = 100 + 30 * X["size"].to_numpy() + rng.normal(size=200)
    y[17] = 450.25
    path = report(ulmus.ELMRegressor(nodes="linear"), X, y)
    [(row, given, expected, _)] = cells(part(path, "issues"))
    assert (row, given) == ("19", "450.25")
    assert float(expected) == pytest.approx(100 + 30 * X["size"][17], abs=8)
    assert re.search(r"size 9\d.*noise.*every row: same", words(part(path, "columns")))
    assert part(path, "residuals").count("<circle") == 200
    assert sum(map(int, re.findall(r"<title>(\d+) row", part(path, "errors")))) == 200


def test_filling_numbers_shows_the_models_interval(report):
    rng = np.random.default_rng(0)
    X = rng.uniform(size=(120, 2))
    y = np.where(np.arange(120) % 5, np.nan, 50 * X[:, 0] + rng.normal(size=120))
    model = ulmus.SemiSupervisedELMRegressor()
    path = report(model, X, y)
    low, high = model.predict_interval(X)
    shown = re.search(r"±([\d.]+)", words(part(path, "interval")))[1]
    assert float(shown) == pytest.approx(np.median(high - low) / 2, rel=0.01)
    assert "96 The model predicts them from 24 values" in words(part(path, "filled"))


def test_sparse_page_shows_each_outputs_nodes_and_its_best_score(report, blobs):
    model = ulmus.SparseELMClassifier(n_nodes=40)
    pruning = part(report(model, *blobs(["ash", "elm", "oak"])), "pruning")
    for name, count in zip(model.classes_, model.support_.sum(axis=1), strict=True):
        assert f"{name} {count} node" in words(pruning)
    curves = re.findall(r'points="(.*?)".*?class="chosen".*?cy="(.*?)%"', pruning, re.DOTALL)
    assert len(curves) == 3
    for points, chosen in curves:
        lowest = max(float(point.split(",")[1]) for point in points.split())
        assert float(chosen) / 100 == pytest.approx(lowest, abs=1e-3)


def test_users_text_is_escaped_and_cut(report, blobs, awkward):
    X, y = blobs(awkward, 10, awkward)
    model = ulmus.SparseELMClassifier(n_nodes=30)
    path = report(model, X, y, file="caf\udce9\x1b<i>.csv", target=awkward[0])
    page = path.read_text("utf-8")
    assert not re.search("<script|<b id|<i>.csv|\x1b|W{81}", page)
    assert all(name in html.unescape(page) for name in awkward[:-1])
    assert "caf\ufffd\ufffd<i>.csv" in html.unescape(page)


def test_page_is_bounded_on_many_rows_and_classes(report, blobs, monkeypatch):
    monkeypatch.setattr(sampling, "_MOST_ROWS", 1000)
    monkeypatch.setattr(sampling, "_MOST_DOTS", 200)
    X, y = blobs([f"class {i}" for i in range(300)], 10)
    path = report(ulmus.ELMClassifier(nodes="laplace", n_nodes=100), X, y)
    assert len(dots(path)[1]) == 200
    assert re.search("a sample of 200 rows.* 280 more", words(part(path, "map")))
    assert len(cells(part(path, "confusions"))) == 10
    assert path.stat().st_size < 70_000


def test_few_labels_stay_on_the_map_of_a_large_table(report, blobs, monkeypatch):
    monkeypatch.setattr(sampling, "_MOST_ROWS", 100)
    monkeypatch.setattr(sampling, "_MOST_DOTS", 40)
    X, truth = blobs(["ash", "elm"], 300)
    y = np.where(np.arange(600) % 60, None, truth)
    path = report(ulmus.SemiSupervisedELMClassifier(), X, y)
    given = {title for title in dots(path)[1] if "given" in title}
    assert given == {f"Row {i + 2}: {y[i]} (given)" for i in range(0, 600, 60)}


@pytest.mark.parametrize("family", ["", "Sparse", "SemiSupervised"])
@pytest.mark.parametrize("task", ["Classifier", "Regressor"])
@pytest.mark.parametrize(
    ("X", "y"),
    [
        (np.eye(2), [0.0, 1.0]),
        (np.ones((24, 2)), [0.0, 1.0] * 12),
        (np.arange(24.0)[:, None] * 1e-9, [0.0] * 12 + [1e15] * 12),
    ],
    ids=["two rows", "equal rows", "extreme units"],
)
def test_degenerate_tables_give_a_page_of_finite_numbers(report, family, task, X, y):
    path = report(getattr(ulmus, f"{family}ELM{task}")(), X, np.array(y))
    assert len(dots(path)[1]) == len(y)
    assert not re.search(r"\b(nan|inf|None)\b(?! was| of|:)", path.read_text("utf-8"))


def test_one_label_a_class_claims_no_accuracy(report, blobs):
    X, truth = blobs(["ash", "elm"])
    y = np.where(np.arange(60) % 30, None, truth)
    path = report(ulmus.SemiSupervisedELMClassifier(), X, y)
    assert "Unknown No class has two labels" in words(part(path, "accuracy"))


def test_constant_target_is_not_called_wrong(report):
    X = np.random.default_rng(0).normal(size=(30, 2))
    path = report(ulmus.ELMRegressor(), X, np.full(30, 0.1))
    assert "None was found" in words(part(path, "issues"))


def test_the_page_opens_with_the_summarys_verdict_and_every_warning(report):
    rng = np.random.default_rng(0)
    X, y = np.tile(rng.normal(size=(80, 4)), (2, 1)), np.tile(rng.choice(["a", "b"], 80), 2)
    model = ulmus.ELMClassifier(nodes="tanh", n_nodes=20)
    path, facts = report(model, X, y), model.summary().to_dict()
    assert len(facts["warnings"]) == 2
    for sentence in (facts["advice"], facts["quality"], *facts["warnings"]):
        assert sentence in words(part(path, "verdict"))
    assert "Readout" in words(part(path, "details"))


def test_on_new_rows_each_band_of_confidence_shows_how_often_it_is_right(tmp_path):
    rng, path = np.random.default_rng(0), tmp_path / "new.html"
    X = rng.normal(size=(500, 2))
    truth = np.where(X[:, 0] + 0.5 * rng.normal(size=500) > 0, "a", "b")
    model = ulmus.ELMClassifier(nodes="tanh", n_nodes=10).fit(X[:200], truth[:200])
    X, truth = X[200:], truth[200:]
    ulmus.report(model, X, np.where(np.arange(300) < 250, truth, None), new_rows=True).save(path)
    confidence, is_right = model.predict_proba(X).max(axis=1), model.predict(X) == truth
    sure = confidence[:250] >= 0.9
    _, n_filled, checked = cells(part(path, "confidence"))[0]
    assert int(n_filled) == np.count_nonzero(confidence[250:] >= 0.9)
    assert checked.startswith(f"{is_right[:250][sure].sum()} of {sure.sum()} ")
    row, *_, contents = cells(part(path, "unsure"))[0]
    assert int(row) == 250 + confidence[250:].argmin()
    assert f"x0 {X[int(row), 0]:.7g}" in contents


@pytest.mark.parametrize("task", ["Classifier", "Regressor"])
def test_a_loaded_model_has_a_page_that_shows_itself_in_a_notebook(tmp_path, blobs, task):
    X, y = blobs([1, 2], 15)
    model = getattr(ulmus, f"ELM{task}")(nodes="tanh", n_nodes=10).fit(X, y.astype(int))
    model.save(tmp_path / "model.ulmus")
    page = ulmus.report(ulmus.load(tmp_path / "model.ulmus"), X, y.astype(int))
    page.save(tmp_path / "page.html")
    framed = re.fullmatch(r'<iframe [^>]*srcdoc="([^"<]*)"[^>]*></iframe>', page._repr_html_())
    assert html.unescape(framed[1]) == (tmp_path / "page.html").read_text("utf-8")
    assert model.summary().to_dict()["quality"] in words(part(tmp_path / "page.html", "verdict"))


def test_what_a_report_cannot_show_is_refused():
    X = np.random.default_rng(0).normal(size=(20, 2))
    with pytest.raises(ValueError, match="covers one target"):
        ulmus.report(ulmus.ELMRegressor(nodes="tanh").fit(X, X), X, X)
    with pytest.raises(TypeError, match="not one of Ulmus's"):
        ulmus.report(ulmus.ELMFeatures().fit(X), X, X[:, 0])


@pytest.mark.parametrize(
    "model",
    [
        ulmus.ELMRegressor(),
        ulmus.SemiSupervisedELMClassifier(),
        ulmus.SparseELMClassifier(max_bytes=200),
    ],
)
def test_other_rows_are_not_taken_for_the_training_rows(model):
    X = np.tile(np.random.default_rng(0).normal(size=(20, 2)), (4, 1))
    y = np.concatenate([np.arange(40.0) % 2, np.arange(40) % 4 > 0])
    model.fit(X[:40], y[:40])
    ulmus.report(model, X[:40], y[:40])
    for others in (slice(40, 80), slice(30)):
        with pytest.raises(ValueError, match="new_rows=True"):
            ulmus.report(model, X[others], y[others])


def test_a_rare_class_that_is_missed_is_named_and_a_lone_column_is_not_ranked(report):
    y = np.where(np.arange(60) % 12, "well", "sick")
    path = report(ulmus.ELMClassifier(nodes="linear"), np.linspace(0, 1, 60)[:, None], y)
    assert "did worst on sick , and found 0 of 5 such rows" in words(part(path, "confusions"))
    assert "Columns that matter" not in path.read_text("utf-8")
