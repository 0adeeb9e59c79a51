"""The first questions do not wait for the encoder, and everything else rests on it."""

import threading
import time
from unittest.mock import patch

import numpy as np
import pytest

from tests.encoders.models import needs, sentences, write_picture
from tests.page.conftest import served
from ulmus import Labeler
from ulmus._data.encoders import embedding
from ulmus._labeling import draft


@pytest.fixture(autouse=True)
def short_tables_are_long(monkeypatch):
    needs("text")
    monkeypatch.setattr(draft, "_LONG_WAIT", 5_000)
    monkeypatch.setattr(draft, "_ROWS", 80)


@pytest.fixture
def gate(monkeypatch):
    """No model runs until it is set."""
    event, network = threading.Event(), embedding._network

    def held(*arguments):
        assert event.wait(60)
        return network(*arguments)

    monkeypatch.setattr(embedding, "_network", held)
    yield event
    event.set()


def answer(labeler, truth, rounds):
    asked = []
    for _ in range(rounds):
        labeler.tell(rows := labeler.ask(5), truth[rows])
        asked += rows.tolist()
    return asked


def test_a_run_repeats_whenever_the_encoding_ends(light, gate, encoded):
    texts, truth = sentences(300)
    held = Labeler({"note": texts}, encoder=light)
    asked = answer(held, truth, 4)
    assert len(set(asked)) == draft.FIRST_QUESTIONS
    assert not encoded
    gate.set()
    asked += answer(held, truth, 2)
    assert sorted(encoded) == sorted(set(texts))  # each once

    warm = Labeler({"note": texts}, encoder=light)
    warm._sitting.start()  # as if the encoding had taken no time
    assert answer(warm, truth, 6) == asked
    model = held.model()
    assert "numbers from" in model.summary()
    np.testing.assert_array_equal(model.coef_, warm.model().coef_)
    assert np.mean(held.predict() == truth) > 0.95


def test_encoding_goes_on_behind_the_first_question(light, encoded):
    texts, _ = sentences(300)
    labeler = Labeler({"note": texts}, encoder=light)
    labeler.ask()
    labeler._sitting._follower._draft._behind._thread.join(60)
    assert set(encoded) == set(texts)


def test_a_wrong_encoder_is_refused_at_once(tmp_path):
    with pytest.raises(ValueError, match="is not a folder"):
        Labeler({"note": sentences(300)[0]}, encoder=tmp_path / "missing")


def test_pictures_are_asked_about_unread(vit, gate, tmp_path):
    colors = np.resize(["red", "blue"], 40)
    paths = [tmp_path / f"{k}.png" for k in range(len(colors))]
    for k, path in enumerate(paths):
        write_picture(path, colors[k], k)
    labeler = Labeler({"file": paths}, encoder=vit)
    assert len(set(answer(labeler, colors, 2))) == 10
    assert len(labeler._sitting.evidence.checks) == 2
    gate.set()
    assert np.mean(labeler.predict() == colors) > 0.9


def test_the_page_asks_and_guesses_while_it_encodes(light, gate, tmp_path):
    texts, truth = sentences(300)
    (path := tmp_path / "notes.csv").write_text("\n".join(["note", *texts]))

    def state_when(is_so):
        for _ in range(3000):
            if is_so(state := client.state()):
                return state
            time.sleep(0.02)
        raise TimeoutError(state)

    with served(path, "topic", prepare=False, encoder=str(light)) as client:
        (preparing := threading.Thread(target=client.page.prepare)).start()
        state = state_when(lambda own: own["isReady"] and own["work"])
        assert state["isDrafting"]
        assert state["work"]["doing"] == f"Encoding {len(set(texts))} texts"
        for _ in range(11):
            client.sitting.tell([row := state["question"]["row"]["position"]], [truth[row]])
            state = state_when(lambda own: own["hasFreshGuesses"])
        assert state["question"]["guesses"]
        assert state["isLearning"]
        assert not client.sitting.journal.history()  # no figure is the draft's
        gate.set()
        preparing.join()
        assert not state_when(lambda own: not own["isLearning"])["isDrafting"]
        assert "numbers from" in client.sitting.model().summary()


def test_a_page_that_stops_encodes_no_further_for_finish(light, encoded, tmp_path):
    texts, truth = sentences(300)
    (path := tmp_path / "notes.csv").write_text("\n".join(["note", *texts]))
    with served(path, "topic", prepare=False, encoder=str(light)) as client:
        stopped = patch.object(client.sitting, "start", side_effect=KeyboardInterrupt)
        with stopped, pytest.raises(KeyboardInterrupt):
            client.page.prepare()
        client.sitting.tell([0, 1], truth[:2])
        client.page.desk.close()
        assert "stopping" in client.view("offers")["detail"]
    assert not encoded
