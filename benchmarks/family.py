"""Does a multilayer ELM beat one layer, on the USPS digits?

    python benchmarks/family.py DATA [--kernel]

Method. The usual split: the first 7,291 rows train, and the other 2,007 test. Every model but the
default ends in the same classifier, of 2,000 ReLU nodes. Nothing is tuned: all else is at its
default. A figure is the mean test error over three seeds, with the least and the greatest.
``--kernel`` adds the kernel ELM, which is fitted once.
"""

import argparse
from pathlib import Path

import numpy as np
from common import data_folder, print_table
from sklearn.pipeline import Pipeline, make_pipeline

from ulmus import ELMAutoencoder, ELMClassifier

N_TRAIN, SEEDS = 7_291, range(3)
STACKS = [(), (50,), (100, 50), (700,), (700, 700)]


def multilayer(sizes: tuple[int, ...], seed: int) -> Pipeline:
    layers = [ELMAutoencoder(n_nodes=size, random_state=seed) for size in sizes]
    return make_pipeline(*layers, ELMClassifier(nodes="relu", n_nodes=2_000, random_state=seed))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("--kernel", action="store_true")
    args = parser.parse_args()
    data = np.load(data_folder(args.data, "semi") / "usps.npz")
    (X, X_test), (y, y_test) = (np.split(data[name], [N_TRAIN]) for name in "Xy")

    def error(models: list) -> str:
        errors = [100 * (1 - model.fit(X, y).score(X_test, y_test)) for model in models]
        return f"{np.mean(errors):.1f}% ({min(errors):.1f} to {max(errors):.1f})"

    rivals = {f"Autoencoders of {own}": [multilayer(own, s) for s in SEEDS] for own in STACKS}
    rivals["The default"] = [ELMClassifier(random_state=seed) for seed in SEEDS]
    if args.kernel:
        rivals["The kernel ELM"] = [ELMClassifier(nodes="kernel")]
    print_table(["Model", "Test error"], ([name, error(own)] for name, own in rivals.items()))


if __name__ == "__main__":
    main()
