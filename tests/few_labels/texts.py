"""Made-up texts whose topics are known."""

import numpy as np

_RNG = np.random.default_rng(0)
_WORDS = np.array(["".join(own) for own in _RNG.choice(list("abcdefghijklmnop"), (400, 7))])
TOPICS, FILLERS = _WORDS[:120].reshape(10, 12), _WORDS[120:]


def noise_texts(n, rng):
    return [" ".join(own) for own in rng.choice(FILLERS, (n, 10))]


def topic_texts(n, n_topics, rng, topical=4):
    """Return texts with so many words of their topic among fillers, and the topics' numbers."""
    codes = np.arange(n) % n_topics
    words = [[*rng.choice(TOPICS[code], topical), *rng.choice(FILLERS, 5)] for code in codes]
    return [" ".join(rng.permutation(own)) for own in words], codes
