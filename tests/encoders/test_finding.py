import numpy as np
import pandas as pd

from tests.encoders.models import sentences, write_picture
from ulmus import Labeler


def test_a_description_reaches_rows_through_their_vectors(light, encoded):
    texts, topics = sentences(90)
    X = pd.DataFrame({"text": texts, "size": np.random.default_rng(0).normal(size=90)})
    description = texts[0].upper() + " please"
    labeler = Labeler(X, find="it", classes={"it": description}, encoder=light)
    assert (topics[labeler.ask(5)] == topics[0]).all()
    assert description in encoded


def test_pictures_are_found_from_one_example(vit, tmp_path):
    colors = ["red"] * 5 + ["green", "blue"] * 10
    paths = [str(write_picture(tmp_path / f"{k}.png", own, k)) for k, own in enumerate(colors)]
    y = ["red", *[None] * 24]
    labeler = Labeler(pd.DataFrame({"photo": paths}), y, find="red", encoder=vit)
    assert sorted(labeler.ask(4)) == [1, 2, 3, 4]
