"""The page in Chromium. These tests need the test-browser extra and Chromium, and share one tab.

The page drops what comes too soon after a change. So that no test depends on the machine's speed,
its clock is replaced: it leaps at every reading, or stands still while a person is `hurried`.
"""

from contextlib import ExitStack, contextmanager

import pytest

from tests.conftest import launched_browser
from tests.page.conftest import Tables, served
from ulmus._apps.page.asking import Asking

expect = pytest.importorskip("playwright.sync_api").expect

PATIENCE_MS = 90_000
CLOCK = "{ let now = 0; window.leap = 5000; performance.now = () => (now += leap); }"
# What goes on while a test waits would cost more than the test: quick polls, and animations.
THRIFT = """{
    const later = setTimeout, still = new CSSStyleSheet();
    window.setTimeout = (work, ms) => later(work, work.name === "poll" ? 1000 : ms);
    still.replaceSync("progress { visibility: hidden } * { caret-color: transparent }");
    document.adoptedStyleSheets = [still];
}"""
expect.set_options(timeout=PATIENCE_MS)


class Person:
    def __init__(self, page):
        self.page, self.keys, self.faults = page, page.keyboard, []
        page.add_init_script(CLOCK + THRIFT)
        page.set_default_timeout(PATIENCE_MS)
        fault = self.faults.append
        page.on("console", lambda said: "Failed to load" in said.text or fault(said.text))
        for kind in ("pageerror", "dialog"):
            page.on(kind, lambda event: fault(str(event)))

    def visit(self, address):
        self.page.set_viewport_size({"width": 1100, "height": 720})
        self.page.goto(address)
        return self

    @property
    def row(self):
        return int(self.page.locator(".question[data-row]").get_attribute("data-row"))

    @property
    def number_keys(self):
        return self.page.locator(".choices [aria-keyshortcuts]").evaluate_all(
            "all => Object.fromEntries(all.map(own => "
            "[own.querySelector('bdi').textContent, own.ariaKeyShortcuts]))"
        )

    @property
    def marked(self):
        return self.page.locator(".choices [aria-selected=true] bdi").all_text_contents()

    @contextmanager
    def hurried(self):
        """No time passes in here, but what was on the screen before has been seen."""
        self.page.evaluate("performance.now(), leap = 0")
        yield
        self.page.evaluate("leap = 5000")

    @contextmanager
    def moving_on(self):
        row = self.row
        yield row
        expect(self.page.locator(f'.question[data-row="{row}"]')).to_have_count(0)

    def press(self, key):
        """Press a key that leads to another row, and return the row that it was for."""
        with self.moving_on() as row:
            self.keys.press(key)
        return row

    def strike(self, key, code, **more):
        """Press a key as another layout, or another browser, reports it."""
        session = self.page.context.new_cdp_session(self.page)
        for kind in ("keyDown", "keyUp"):
            session.send("Input.dispatchKeyEvent", {"type": kind, "key": key, "code": code} | more)
        session.detach()

    def answer(self, truth, times=1):
        """Use a class's number key if it has one, and else type it."""
        given = {}
        for _ in range(times):
            row = self.row
            given[row] = label = str(truth[row])
            if not (key := self.number_keys.get(label)):
                self.keys.insert_text(label)
            self.keys.press(key or "Shift+Enter")
            expect(self.page.locator(f'.question[data-row="{row}"]')).to_have_count(0)
        return given

    def go(self, screen):
        self.page.locator("nav a", has_text=screen).press("Enter")
        expect(self.page.locator("nav [aria-current]")).to_have_text(screen)

    def tab_to(self, words):
        for _ in range(40):
            if words in self.page.evaluate("document.activeElement.textContent.slice(0, 60)"):
                return
            self.keys.press("Tab")
        raise AssertionError(f"Tab does not reach {words}")

    def button(self, name):
        return self.page.get_by_role("button", name=name)

    def write(self):
        expect(self.button("Write the files")).to_be_enabled()
        self.keys.press("Enter")
        self.sees("Written", ".result")

    def sees(self, words, where="body"):
        expect(self.page.locator(where)).to_contain_text(words)

    def catch_up(self):
        self.page.evaluate("import('./frame/link.js').then(link => link.poll())")


@pytest.fixture(scope="package")
def tab():
    with launched_browser() as browser:
        yield Person(browser.new_context(device_scale_factor=0.25).new_page())


@pytest.fixture
def person(tab):
    """No script may fail, nor try to load from elsewhere, which the browser would report."""
    tab.faults.clear()
    yield tab
    assert not tab.faults


@pytest.fixture(scope="module")
def shared(tab, tmp_path_factory):
    """Open flowers for all tests of a file. No fit follows the first, so the guesses stay."""
    with ExitStack() as stack:

        def start(n, given):
            tables = Tables(tmp_path_factory.mktemp("shared"))
            truth = tables.flowers(n, given)
            client = stack.enter_context(served(tables.folder / "flowers.csv", "kind"))
            client.sitting.wait()
            stack.enter_context(client.sitting._follower.settled())
            client.truth = truth
            tab.visit(client.address)
            return client

        yield start


def start_over(client, person):
    while client.state()["undo"]:
        client.act("undo")
    screen = client.page.desk.screen
    screen.asking = Asking(screen.sitting, screen.cards)
    person.page.evaluate("leap = 5000, document.querySelector('dialog')?.close()")
    person.catch_up()
    person.page.evaluate(
        """async () => {
            (await import("./frame/banner.js")).withdraw("tab");
            for (const screen of ["classes", "label"]) {
                history.replaceState(null, "", `#${screen}`);
                dispatchEvent(new Event("hashchange"));
            }
        }"""
    )
