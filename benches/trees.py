"""Boosted trees trained from pairs, against the same trees trained on labels.

python benches/trees.py DIR    # every *.libsvm[.gz]
"""

import argparse
import warnings
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.datasets import load_svmlight_file
from sklearn.ensemble import HistGradientBoostingClassifier

from sulearn import PairTrainedClassifier, SUClassifier, SUWarning

ROWS, PAIRS, TEST_ROWS = 3000, 3000, 1000


def draw(
    y: Any, share: float | None, rng: np.random.Generator
) -> tuple[Any, Any] | None:
    """Return training rows and test rows, unless a class has too few for that share."""
    rows = rng.permutation(len(y))
    if share is not None:
        larger = round(share * (ROWS + TEST_ROWS))
        kept = [
            rows[y[rows] == 1][:larger],
            rows[y[rows] != 1][: ROWS + TEST_ROWS - larger],
        ]
        rows = rng.permutation(np.concatenate(kept))
    return (rows[:ROWS], rows[ROWS:]) if len(rows) >= ROWS + TEST_ROWS else None


def nominate(y: Any, rng: np.random.Generator) -> list[tuple[int, int]]:
    """Return pairs in each of which a random row names another of its class."""
    peers = {label: np.flatnonzero(y == label) for label in (1, -1)}
    pairs: set[tuple[int, int]] = set()
    while len(pairs) < PAIRS:
        first = int(rng.integers(len(y)))
        if (second := int(rng.choice(peers[y[first]]))) != first:
            pairs.add((min(first, second), max(first, second)))
    return sorted(pairs)


def trial(X: Any, y: Any, share: float | None, seed: int) -> list[float] | None:
    rng = np.random.default_rng(seed)
    if (drawn := draw(y, share, rng)) is None:
        return None
    train, test = drawn
    pairs, trees = (
        nominate(y[train], rng),
        HistGradientBoostingClassifier(random_state=0),
    )
    models = [
        SUClassifier(no_verdict=True).fit(X[train], pairs=pairs),
        PairTrainedClassifier(trees, no_verdict=True).fit(X[train], pairs=pairs),
        trees.fit(X[train], y[train]),
    ]
    # Pairs cannot say which of two equal classes is which.
    scores = [model.score(X[test], y[test]) for model in models]
    return [100 * max(score, 1 - score) for score in scores]


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folder", type=Path)
    parser.add_argument(
        "--share", type=float, help="of the larger class; default its own"
    )
    parser.add_argument("--trials", type=int, default=3)
    arguments = parser.parse_args()
    warnings.simplefilter("ignore", SUWarning)

    def show(name: str, figures: Any) -> None:
        print(
            f"{name:12}", *(f"{x:14.1f}" for x in np.mean(figures, axis=0)), flush=True
        )

    print(f"{'':12}", *(f"{name:>14}" for name in ("linear", "trees", "with labels")))
    every = []
    for path in sorted(arguments.folder.glob("*.libsvm*")):
        stored, labels = load_svmlight_file(path)
        values, counts = np.unique(labels, return_counts=True)
        X, y = stored.toarray(), np.where(labels == values[counts.argmax()], 1, -1)
        trials = (
            trial(X, y, arguments.share, seed) for seed in range(arguments.trials)
        )
        if figures := [found for found in trials if found]:
            show(path.name.partition(".")[0], figures)
            every += figures
    show("mean", every)


if __name__ == "__main__":
    main()
