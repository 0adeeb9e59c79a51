"""How quickly the labeling page answers, measured in Chromium against a real `ulmus annotate`.

    python benchmarks/page.py DATA [--encoder none] [--only banking77|million]

DATA is the folder with text/banking77.csv.gz. It needs the test-browser extra and Chromium.
"""

import argparse
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
import pyarrow as pa
import pyarrow.csv
from playwright.sync_api import sync_playwright

N_HURRIED, N_CALM = 30, 10
HURRIED_MS = 300  # between keys: about the least that the page takes, so a fit is always running
# From the key's event to the frame that draws the next row.
STOPWATCH = """() => {
    window.waits = [];
    let pressed;
    addEventListener("keydown", event => { pressed = event.timeStamp }, true);
    const question = document.querySelector(".question");
    new MutationObserver(([change]) => {
        if (change.oldValue !== question.dataset.row) {
            requestAnimationFrame(() => waits.push(performance.now() - pressed));
        }
    }).observe(question, {attributeFilter: ["data-row"], attributeOldValue: true});
}"""
UNTIL_LEARNED = """async () => {
    const start = performance.now();
    while (!(await (await fetch("state")).json()).hasFreshGuesses) {
        await new Promise(go => setTimeout(go, 25));
    }
    return performance.now() - start;
}"""


def banking77(data, path):
    frame = pd.read_csv(data / "text" / "banking77.csv.gz")
    truth = frame["label"].to_numpy(copy=True)
    order = frame.groupby("label").cumcount().clip(upper=1).argsort(kind="stable")
    frame.loc[order[400:], "label"] = None  # one of each class, and the rest at random
    frame.to_csv(path, index=False)
    return truth


def million(_, path):
    rng = np.random.default_rng(0)
    codes = rng.integers(5, size=1_000_000)
    X = (rng.normal(size=(5, 20))[codes] + rng.normal(size=(len(codes), 20))).round(3)
    pyarrow.csv.write_csv(pa.table({f"x{j}": column for j, column in enumerate(X.T)}), path)
    return np.array(["ash", "beech", "elm", "oak", "yew"])[codes]


def answer(page, truth):
    row, n = int(page.get_attribute(".question", "data-row")), page.evaluate("waits.length")
    page.keyboard.insert_text(truth[row - 2])
    page.keyboard.press("Shift+Enter")
    page.wait_for_function("n => waits.length > n", arg=n, polling=50)


def seconds(work):
    start = time.perf_counter()
    work()
    return f"{time.perf_counter() - start:.1f} s"


def spread(waits):
    return f"median {np.median(waits):.0f} ms, slowest {max(waits):.0f} ms"


def measure(page, server, truth):
    def start():
        page.goto(server.stdout.readline().strip() + "#label")
        page.wait_for_selector(".question[data-row]")

    def wait_after(step, selector):
        return seconds(lambda: (step(), page.wait_for_selector(selector)))

    yield "command to first row", seconds(start)
    page.evaluate(STOPWATCH)
    for _ in range(N_HURRIED):
        page.wait_for_timeout(HURRIED_MS)
        answer(page, truth)
    yield "key to next row, while fitting", spread(page.evaluate("waits"))
    page.evaluate(UNTIL_LEARNED)
    learning = []
    for _ in range(N_CALM):
        page.wait_for_timeout(1500)
        answer(page, truth)
        learning.append(page.evaluate(UNTIL_LEARNED) + page.evaluate("waits.at(-1)"))
    yield "key to answer in the model", spread(learning)
    yield "list of all rows", wait_after(lambda: page.click("nav >> text=Rows"), ".tile")
    page.get_by_role("searchbox").fill("0.1234")
    search = lambda: page.keyboard.press("Enter")  # noqa: E731
    yield "search of all rows", wait_after(search, "text=No row matches")
    page.get_by_role("searchbox").fill("")
    source = page.get_by_role("combobox", name="Source", exact=True)
    yield "list of predicted rows", wait_after(lambda: source.select_option("Predicted"), ".tile")
    yield "finish screen", wait_after(lambda: page.click("nav >> text=Finish"), ".level")
    yield "its counts", seconds(lambda: page.wait_for_selector("text=The table gets"))
    page.wait_for_timeout(HURRIED_MS)
    yield (
        "table, model and report",
        wait_after(lambda: page.keyboard.press("Enter"), "h3:text('Written')"),
    )
    yield "memory at the end", f"{psutil.Process(server.pid).memory_info().rss / 1e9:.1f} GB"


def main():
    cases = {"banking77": banking77, "million": million}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("--encoder")
    parser.add_argument("--only", choices=cases)
    arguments = parser.parse_args()
    flags = ["-t", "label", "--no-browser"] + ["--encoder", arguments.encoder] * bool(
        arguments.encoder
    )
    with sync_playwright() as driver, tempfile.TemporaryDirectory() as folder:
        browser = driver.chromium.launch(executable_path=shutil.which("chromium"))
        for name in [arguments.only] if arguments.only else cases:
            truth = cases[name](arguments.data, path := Path(folder, f"{name}.csv"))
            page = browser.new_page()
            page.set_default_timeout(1_200_000)
            command = [sys.executable, "-m", "ulmus", "annotate", path, *flags]
            with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
                try:
                    for what, figure in measure(page, server, truth):
                        print(f"{name:10} {what:32} {figure}", flush=True)
                finally:
                    server.kill()
            page.close()


if __name__ == "__main__":
    main()
