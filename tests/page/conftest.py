"""A real server on loopback, and tables to serve."""

import csv
import http.client
import json
from contextlib import ExitStack, contextmanager
from urllib.parse import urlencode, urlsplit

import numpy as np
import pytest

from ulmus._apps.options import Columns, Reading
from ulmus._apps.page import open_page

TOPICS = {
    "billing": "invoice charged refund payment receipt price",
    "delivery": "parcel courier late tracking address shipped",
    "login": "password locked account reset code username",
}


class Tables:
    """Each writes a file with an empty or absent target, and returns the truth by row number."""

    def __init__(self, folder):
        self.folder = folder

    def write(self, name, rows):
        with (self.folder / name).open("w", newline="", encoding="utf-8") as file:
            writer = csv.DictWriter(file, rows[0])
            writer.writeheader()
            writer.writerows(rows)

    def read(self, name):
        with (self.folder / name).open(newline="", encoding="utf-8") as file:
            return dict(enumerate(csv.DictReader(file), start=2))

    def tickets(self, n=150, extra=""):
        rng, topics = np.random.default_rng(0), np.resize(list(TOPICS), n).tolist()
        texts = [
            f"{extra}please help my {' '.join(rng.choice(TOPICS[topic].split(), 5))} case{i}"
            for i, topic in enumerate(topics)
        ]
        self.write("tickets.csv", [{"message": text, "topic": ""} for text in texts])
        return dict(enumerate(topics, start=2))

    def flowers(self, n=240, given=0):
        rng, codes = np.random.default_rng(0), np.arange(n) % 3
        places = 6 * np.array([[0, 0], [1, 0], [0, 1]])[codes] + rng.normal(9, 0.6, (n, 2))
        kinds = np.array(["rose", "iris", "lily"])[codes].tolist()
        rows = [
            {"id": f"F{i:03}", "length": f"{x:.3f}", "price": f"${y:.2f}", "kind": ""}
            for i, (x, y) in enumerate(places)
        ]
        for row, kind in zip(rows[:given], kinds, strict=False):
            row["kind"] = kind
        self.write("flowers.csv", rows)
        return dict(enumerate(kinds, start=2))


@pytest.fixture
def tables(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Tables(tmp_path)


class Client:
    """Talks to the server as the page does."""

    def __init__(self, address):
        self.address, self._parts = address, urlsplit(address)

    def send(self, path, body=None, headers=None):
        """A path without a leading slash is under the token."""
        connection = http.client.HTTPConnection(self._parts.netloc)
        path = path if path.startswith("/") else self._parts.path + path
        connection.request("GET" if body is None else "POST", path, body, headers or {})
        response = connection.getresponse()
        response.content = response.read()
        connection.close()
        return response

    def state(self):
        return json.loads(self.send("state").content)

    def view(self, view, **query):
        return json.loads(self.send(f"view/{view}?{urlencode(query)}").content)

    def rows(self, **query):
        """Return the cards of the rows that a filter lists."""
        positions = " ".join(map(str, self.view("rows", **query)["positions"]))
        return self.view("cards", rows=positions, words=query.get("words", ""))

    def label(self, number):
        return self.sitting.evidence.label(int(number) - 2)

    def act(self, action, status=200, **details):
        details = {"action": action, "revision": self.state().get("revision")} | details
        response = self.send("act", json.dumps(details))
        assert response.status == status, response.content
        return json.loads(response.content)


@contextmanager
def served(table, target, *, prepare=True, encoder="none", task=None, **options):
    columns = Columns(encoder=encoder, task=task)
    with open_page(str(table), target, Reading(), columns, **options) as page:
        client = Client(page.address)
        client.page, client.sitting = page, page.labeling.sitting
        if prepare:
            page.prepare()
        yield client


@pytest.fixture
def serve(tables):
    with ExitStack() as stack:
        yield lambda *arguments, **options: stack.enter_context(served(*arguments, **options))
