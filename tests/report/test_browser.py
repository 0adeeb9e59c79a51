"""The report in Chromium. These need the test-browser extra, and Chromium on the PATH."""

import io
import re
from contextlib import chdir, redirect_stdout

import numpy as np
import pytest

import ulmus
from ulmus._apps.cli import main

PHONE, TABLET, DESKTOP = 360, 768, 1280
# What reaches out of its card or section, other than inside a box that scrolls or cuts it.
STRAYS = """() => [...document.querySelectorAll(":is(section, .card) *")].filter(element => {
    const own = element.getBoundingClientRect();
    const box = element.closest("section, .card").getBoundingClientRect();
    const is_out = own.left < box.left || own.right > box.right || own.bottom > box.bottom;
    return own.width && is_out && !element.parentElement.closest(".scroll, .tag");
}).map(element => element.outerHTML.slice(0, 80))"""


@pytest.fixture
def visit(browser):
    """Open a page offline. It may load nothing else, and make no complaint."""
    context, events = browser.new_context(offline=True), []

    def open_page(path):
        page = context.new_page()
        page.on("request", lambda sent: sent.url == path.as_uri() or events.append(sent.url))
        for kind in ("console", "pageerror", "dialog"):
            page.on(kind, lambda event: events.append(str(event)))
        page.goto(path.as_uri())
        return page

    yield open_page
    context.close()
    assert not events


def assert_fits(page):
    for width in (PHONE, TABLET, DESKTOP):
        page.set_viewport_size({"width": width, "height": 800})
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        assert page.evaluate(STRAYS) == []
        for chart in page.locator("svg[role=img]").all():
            box = chart.bounding_box()
            assert box["width"] > 150
            assert box["height"] > 100


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    """What ``ulmus demo`` prints, and its report."""
    folder = tmp_path_factory.mktemp("demo")
    with chdir(folder), redirect_stdout(io.StringIO()) as printed:
        assert main(["demo"]) == 0
    return printed.getvalue(), folder / "ulmus-demo.html"


def test_demo_beats_the_labels_alone(demo):
    ours, alone = map(float, re.findall(r"  (\d+\.\d)%", demo[0]))
    assert ours > max(alone, 85)
    assert "<html" in demo[1].read_text(encoding="utf-8")


def test_demo_writes_a_page_that_draws_every_digit(visit, demo):
    page = visit(demo[1])
    assert page.inner_text("h1") == "Filling in digit"
    assert page.locator("#map circle").count() == 1797
    assert page.locator("#map circle.given").count() == 30
    fills = page.eval_on_selector_all(
        "#map circle", "all => all.map(c => getComputedStyle(c).fill)"
    )
    assert len(set(fills)) == 10
    assert_fits(page)


def test_pointing_at_a_class_picks_it_out(visit, report, blobs):
    page = visit(report(ulmus.ELMClassifier(), *blobs(["ash", "elm", "oak"])))
    clear = """all => all.filter(dot => getComputedStyle(dot).opacity == 1)
        .map(dot => dot.textContent.split(" ")[2])"""
    assert len(page.eval_on_selector_all("#map circle", clear)) == 90
    page.locator(".legend li", has_text="elm").hover()
    assert page.eval_on_selector_all("#map circle", clear) == ["elm"] * 30


@pytest.mark.parametrize("family", ["Sparse", "SemiSupervised"])
def test_users_text_stays_text_and_in_its_place(visit, report, blobs, awkward, family):
    X, y = blobs(awkward, 20, awkward)
    y[0] = awkward[-1]
    if family == "SemiSupervised":
        y[1::2] = None
    model = getattr(ulmus, f"{family}ELMClassifier")(n_nodes=30)
    page = visit(report(model, X, y, file=awkward[1], target=awkward[0]))
    assert page.title() == f"{awkward[0]} in {awkward[1]} · Ulmus report"
    assert page.locator("script, #injected").count() == 0
    assert set(awkward[:-1]) < set(page.locator(".legend bdi").all_text_contents())
    assert_fits(page)


def test_numbers_fit_at_every_width(visit, report, awkward):
    X = np.random.default_rng(0).normal(size=(100, 2))
    y = 4e9 + 1e9 * X[:, 0] + 1e8 * X[:, 1] ** 3
    page = visit(report(ulmus.SparseELMRegressor(n_nodes=30), X, y, target=awkward[-1]))
    assert "4B" in page.locator("#residuals .x-ticks span").all_inner_texts()
    assert page.locator("#pruning polyline").bounding_box()["width"] > 500
    assert_fits(page)


def test_many_classes_fit_at_every_width(visit, report, blobs):
    X, y = blobs([f"a long name for class {i}" for i in range(120)], 3)
    assert_fits(visit(report(ulmus.SparseELMClassifier(n_nodes=20), X, y)))
