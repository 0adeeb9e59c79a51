"""The few-label method for texts and pictures."""

import numpy as np
import pytest

import ulmus
from tests.encoders.models import sentences
from ulmus._data.columns import as_table, learn_encoder
from ulmus._data.columns.blocks import blocks_of
from ulmus._data.sources import open_source
from ulmus._elm.moments import Engine
from ulmus._fits.few_labels import Pool, classify
from ulmus._fits.reference.block_weights import weigh_blocks
from ulmus._fits.reference.known import Known
from ulmus._fits.reference.meanings import first_guess
from ulmus._fits.reference.priors import hint_of_names
from ulmus._fits.reference.space import Space
from ulmus._fits.structure.views import make_views

CODES = np.arange(300) % 3


def cloud(signal, seed):
    """Rows of about unit length, with a direction for each class."""
    Z = np.random.default_rng(seed).normal(size=(300, 60)).astype(np.float32)
    Z[np.arange(300), CODES] += signal
    return (Z - Z.mean(axis=0)) / np.float32(np.sqrt(Z.var(axis=0).sum()))


def known(count):
    return Known.of(np.arange(count), CODES[:count], np.arange(count, 300), None)


def space_of(Z):
    (view,) = make_views(Z, {"all": np.ones(Z.shape[1])}, Engine(), np.random.default_rng(0))
    return Space.of(view, Engine())


def test_the_labels_silence_a_block_of_noise_and_no_other():
    shares, good, noise = np.array([0.7, 0.3]), cloud(3, 0)[:90], cloud(0, 1)[:90]
    assert weigh_blocks([noise, good], shares, known(90))[0] < 0.35
    assert weigh_blocks([cloud(3, 2)[:90], good], shares, known(90)).tolist() == [0.7, 0.3]


def test_true_names_help_and_wrong_ones_are_overruled():
    Z = cloud(2.5, 0)
    space = space_of(Z)

    def accuracy(count, likeness):
        hints = [hint_of_names(space, likeness, is_alone=False)]
        scores = first_guess(space, known(count), hints, Engine(), quick=True).scores
        return np.mean(scores.argmax(axis=1)[count:] == CODES[count:])

    assert accuracy(6, Z[:, :3]) > accuracy(6, 0 * Z[:, :3]) + 0.15
    assert accuracy(45, Z[:, [1, 2, 0]]) > accuracy(45, 0 * Z[:, :3]) - 0.02


@pytest.mark.parametrize("names", [["A", "B", "C"], ["topic1", "topic2", "topic3"], [0, 1, 2]])
def test_codes_are_not_names(light, names):
    encoder = learn_encoder(as_table({"note": sentences(60)[0]}), seed=0, encoder=light)
    vectors, words = blocks_of(encoder)
    assert not vectors.directions(names).any()
    assert not words.directions(names).any()
    assert vectors.directions(["bad_weather", "food2", "travel"]).any(axis=1).all()


@pytest.mark.parametrize("telling", ["note", "size"])
def test_the_column_that_tells_the_class_decides(light, telling):
    (texts, topics), sizes = sentences(240), np.random.default_rng(0).integers(3, size=240)
    truth = topics if telling == "note" else np.array(["s", "m", "l"], object)[sizes]
    model = ulmus.SemiSupervisedELMClassifier(encoder=light)
    model.fit({"note": texts, "size": sizes}, np.where(np.arange(240) < 24, truth, None))
    assert np.mean(model.transduction_ == truth) > 0.97


@pytest.mark.parametrize("quick", [False, True])
def test_labels_from_outside_the_pool_count(light, quick):
    source = open_source({"note": sentences(300)[0]})
    pool = Pool(source, engine=Engine(), encoder=light, most_rows=100)
    outside = np.setdiff1d(np.arange(300), pool.positions)[:15]
    answers = classify(pool, outside, CODES[outside], 3, quick=quick)
    assert np.mean(answers.probabilities.argmax(axis=1) == CODES[pool.positions]) > 0.95


def test_coin_flips_are_not_taken_for_skill(light):
    flips = np.random.default_rng(0).choice(["heads", "tails"], 200).astype(object)
    model = ulmus.SemiSupervisedELMClassifier(encoder=light)
    model.fit({"note": sentences(200)[0]}, np.where(np.arange(200) < 80, flips, None))
    assert model.predict_proba({"note": sentences(50, seed=1)[0]}).max(axis=1).mean() < 0.68


def test_pieces_join_the_forms_of_a_word():
    stems = ["deliver", "payment", "account"]
    texts = [f"{k % 2} {stems[k % 3]}{ending}" for k, ending in enumerate("abcdefghijkl")]
    model = ulmus.ELMClassifier(columns={"note": "text"}).fit({"note": texts}, CODES[:12])
    new = ["undelivered", "repayments", "accountant"]
    assert model.predict({"note": new}).tolist() == [0, 1, 2]


@pytest.mark.parametrize("quick", [True, False])
def test_one_label_a_class_is_not_enough_to_be_sure_of_random_words(quick):
    rng = np.random.default_rng(0)
    words = ["".join(letters) for letters in rng.choice(list("abcdefghij"), (150, 6))]
    notes = [" ".join(own) for own in rng.choice(words, (400, 10))]
    pool = Pool(open_source({"note": notes}), engine=Engine())
    assert classify(pool, [0, 1], [0, 1], 2, quick=quick).probabilities.max(axis=1).mean() < 0.85


def test_kept_columns_are_those_of_a_fresh_space():
    used, rows = space_of(cloud(3, 0)), np.arange(5, 40)
    used.kernel_columns(np.arange(20))
    fresh = space_of(cloud(3, 0)).kernel_columns(rows)
    np.testing.assert_allclose(used.kernel_columns(rows), fresh, atol=1e-5)
    assert np.diag(fresh[rows]).mean() == pytest.approx(1, abs=0.1)
