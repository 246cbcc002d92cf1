import os
import subprocess
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from sulearn import SUClassifier

ROOT = Path(__file__).parents[3]


@dataclass
class Study:
    X: np.ndarray
    labels: np.ndarray
    pairs: np.ndarray
    dissimilar_pairs: np.ndarray

    @property
    def members(self):
        return self.X[self.pairs.ravel()]

    def authors_form(self):
        y = np.repeat([1, 0], [len(self.members), len(self.X)])
        return np.vstack([self.members, self.X]), y


@pytest.fixture(scope="session")
def study():
    """Gaussians at ±(1.5, 1.5, 0) with prior 0.7. The best accuracy is 98.5%."""
    rng = np.random.default_rng(0)
    labels = np.where(rng.random(600) < 0.7, 1, -1)
    X = rng.normal(size=(600, 3)) + np.outer(labels, [1.5, 1.5, 0])
    first, second = np.triu_indices(600, 1)
    chosen = rng.choice(len(first), 800, replace=False)
    pairs = np.column_stack([first[chosen], second[chosen]])
    agree = labels[pairs[:, 0]] == labels[pairs[:, 1]]
    return Study(X, labels, pairs[agree], pairs[~agree])


def nominate(labels, count, rng):
    """Return distinct pairs, in each of which a random row names another of its class."""
    pairs = set()
    while len(pairs) < count:
        a, b = rng.integers(len(labels), size=2)
        while labels[a] != labels[b]:
            b = rng.integers(len(labels))
        if a != b:
            pairs.add((min(a, b), max(a, b)))
    return rng.permutation(sorted(pairs))


def gaussians(rows, shares, centres, seed=0):
    """Return unit Gaussians, with labels from 1 and a nominated pair for each row."""
    rng = np.random.default_rng(seed)
    labels = rng.choice(len(shares), rows, p=shares)
    X = np.array(centres)[labels] + rng.normal(size=(rows, len(centres[0])))
    return Study(X, labels + 1, nominate(labels, rows, rng), None)


@pytest.fixture(scope="session")
def three():
    """Three classes, four standard deviations or more apart. The best accuracy is 97%."""
    return gaussians(600, [0.5, 0.3, 0.2], [[0, 0, 0], [4, 0, 0], [0, 4, 0]])


@pytest.fixture(scope="session")
def overlapping():
    """Two classes whose features allow 80%, so that a row's own pairs matter."""
    study = gaussians(800, [0.65, 0.35], [[0.8, 0], [-0.8, 0]])
    study.labels = np.where(study.labels == 1, 1, -1)
    return study


@pytest.fixture(scope="session")
def fitted(study):
    return SUClassifier().fit(study.X, pairs=study.pairs)


@pytest.fixture
def survey(study):
    """The study as a frame, with ids, categories and gaps."""
    frame = pd.DataFrame(
        {
            "person": [f"{n:04}" for n in range(600)],
            "age": 40 + 5 * study.X[:, 0],
            "town": np.where(study.X[:, 1] > 0, "Ayr", "Bude"),
            "zone": pd.Categorical(np.digitize(study.X[:, 2], [-1, 1])),
            "owner": study.X[:, 2] > 0,
        }
    )
    frame.loc[::17, "age"] = np.nan
    frame.loc[::19, "town"] = None
    return frame


@pytest.fixture
def command(tmp_path):
    """Run the `sulearn` command in the test's directory, and return its output."""
    target = Path(os.environ.get("CARGO_TARGET_DIR", ROOT / "target")).resolve()
    program = os.environ.get("SULEARN", target / "debug" / "sulearn")

    def run(arguments):
        done = subprocess.run(
            [program, *arguments.split()], cwd=tmp_path, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr
        return done.stdout

    return run
