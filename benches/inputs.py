"""Seeded inputs for the benchmarks. Each is written once, and kept under target/bench-inputs."""

from collections.abc import Callable
from functools import cached_property
from pathlib import Path

import numpy as np
import polars as pl
from measure import TARGET
from numpy.typing import NDArray

Array = NDArray[np.float64]

PRIOR = 0.7
PI_S = PRIOR**2 + (1 - PRIOR) ** 2


def kept(name: str, write: Callable[[Path], None]) -> Path:
    folder = (TARGET / "bench-inputs" / name).resolve()
    if not folder.exists():
        draft = folder.with_name(f"{name}.part")
        draft.mkdir(parents=True, exist_ok=True)
        write(draft)
        draft.rename(folder)
    return folder


def draw_pairs(
    labels: NDArray[np.int64], count: int, design: str = "random"
) -> NDArray[np.int64]:
    """Pairs in a class: two random rows that agree, or each row in turn and one it names."""
    rng, found = np.random.default_rng(1), np.empty((0, 2), np.int64)
    if design == "nominated":
        namers = np.arange(count) % len(labels)
        order, sizes = np.argsort(labels, kind="stable"), np.bincount(labels)
        first, size = (np.cumsum(sizes) - sizes)[labels[namers]], sizes[labels[namers]]
        place = np.argsort(order)[namers] - first
        named = order[first + (place + rng.integers(1, size)) % size]
        return np.column_stack([namers, named])
    while len(found) < count:
        a, b = drawn = rng.integers(len(labels), size=(2, count))
        found = np.r_[found, drawn.T[(labels[a] == labels[b]) & (a != b)]]
    return found[:count]


def write_pairs(folder: Path, pairs: NDArray[np.int64]) -> None:
    table = pl.DataFrame(pairs + 1, schema=["a", "b"], orient="row")
    table.write_csv(folder / "pairs.csv")


class Gaussians:
    """Gaussian classes whose means lie so many standard deviations `apart`. Of two, one has 70%."""

    def __init__(
        self,
        rows: int,
        dim: int,
        pairs: int,
        apart: float = 2,
        design: str = "random",
        classes: int = 2,
    ) -> None:
        self.dim, self.name = dim, f"{rows:,} × {dim:,}"
        self.apart, self.classes = apart, classes
        uniform = np.random.default_rng(0).random(rows)
        labels = uniform < PRIOR if classes == 2 else uniform * classes
        self.labels = labels.astype(np.int64)
        self.pairs = draw_pairs(self.labels, pairs, design)
        self.key = f"{rows}x{dim}-{pairs}"
        if (apart, design, classes) != (2, "random", 2):
            self.key += f"-{apart}-{design}-{classes}"

    @cached_property
    def u(self) -> Array:
        rng = np.random.default_rng(2)
        x = rng.standard_normal((len(self.labels), self.dim))
        if self.classes == 2:
            means = np.array([[-0.5], [0.5]])
        else:
            means = rng.standard_normal((self.classes, self.dim)) / np.sqrt(2)
        x += (means * self.apart / np.sqrt(self.dim))[self.labels]
        return x.round(6, out=x)

    @cached_property
    def s(self) -> Array:
        return self.u[self.pairs.ravel()]

    def numbers(self) -> Path:
        """The folder of data.csv and pairs.csv."""
        return self.written("numbers", lambda table: table)

    def survey(self) -> Path:
        """The same, with every fourth column cut into three words, and 5% of cells empty."""
        rng = np.random.default_rng(3)

        def answers(at: int, column: pl.Series) -> pl.Series:
            if at % 4 == 0:
                words = pl.Series(column.name, ["disagree", "not sure", "agree"])
                column = words.gather(np.digitize(column.to_numpy(), [-0.5, 0.5]))
            return column.scatter(np.flatnonzero(rng.random(len(column)) < 0.05), None)

        return self.written(
            "survey",
            lambda table: pl.DataFrame([answers(*c) for c in enumerate(table)]),
        )

    def written(self, kind: str, edit: Callable[[pl.DataFrame], pl.DataFrame]) -> Path:
        def write(folder: Path) -> None:
            edit(pl.DataFrame(self.u, orient="row")).write_csv(folder / "data.csv")
            write_pairs(folder, self.pairs)

        return kept(f"{kind}-{self.key}", write)


def texts(rows: int) -> Path:
    """The folder of data.libsvm and pairs.csv: five classes, and five pairs for each row.

    A text counts 50 different words of 100,000, one from each run of 2,000, at Zipf's
    frequencies. A fifth of them are drawn from the words that its class prefers.
    """
    classes, words, run, batch = 5, 50, 2000, 50_000

    def write(folder: Path) -> None:
        rng = np.random.default_rng(0)
        labels = rng.choice(classes, rows, p=[0.3, 0.25, 0.2, 0.15, 0.1])
        with (folder / "data.libsvm").open("wb") as file:
            for own in np.split(labels, range(batch, rows, batch)):
                shape = len(own), words
                rank = ((run + 1) ** rng.random(shape)).astype(np.int64) - 1
                preferred = rank - rank % classes + own[:, None]
                rank = np.where(rng.random(shape) < 0.2, preferred, rank)
                index, count = (
                    rank + run * np.arange(words) + 1,
                    rng.geometric(0.8, shape),
                )
                cells = [
                    pl.format("{}:{}", pl.Series(i), pl.Series(c)).alias(str(at))
                    for at, (i, c) in enumerate(zip(index.T, count.T, strict=True))
                ]
                lines = pl.select(pl.lit(0), *cells)
                lines.write_csv(file, separator=" ", include_header=False)
        write_pairs(folder, draw_pairs(labels, 5 * rows))

    return kept(f"texts-{rows}", write)
