"""Commands that go on from the page's answers read the texts as the page did."""

from pathlib import Path

from tests.encoders.models import needs, sentences
from tests.page.conftest import served
from ulmus import load
from ulmus._data.columns import encoder_choice
from ulmus._data.encoders import find_model


def test_they_use_the_encoder_as_long_as_the_page_does(ulmus, light, monkeypatch):
    needs("text")
    monkeypatch.setattr(encoder_choice, "default_model", lambda medium: find_model(light))
    texts, truth = sentences(60)
    Path("t.csv").write_text("\n".join(["note", *texts]))

    def is_encoded(flags=""):
        ulmus(f"label t.csv -t topic --answers t.csv.topic.answers --model m.ulmus {flags}")
        return "numbers from" in load("m.ulmus").summary()

    with served("t.csv", "topic", encoder=None) as client:
        client.sitting.tell(range(12), truth[:12])
    assert is_encoded()
    assert not is_encoded("--encoder none")
    with served("t.csv", "topic", encoder="none"):
        pass
    assert not is_encoded()
