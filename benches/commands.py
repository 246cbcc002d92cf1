"""Times each feature at a usual size and at ten times it, and prints a Markdown table.

    pip install -r benches/requirements.txt .
    cargo build --release --bin sulearn
    python benches/commands.py [WORD ...]

Words choose the rows whose names hold any of them. A command's time is that of its whole
process. A Python estimator's is that of the call, without the imports and the reading.
"""

import sys
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl
from inputs import Gaussians, draw_pairs, kept, write_pairs
from measure import PROGRAM, Run, best, duration, print_head, print_row, run

COLUMNS, TOWNS = 20, 10
FIT = "fit data.csv --pairs pairs.csv -o other.json"
SCRIPT = """
import time
import pandas as pd
from sklearn.ensemble import HistGradientBoostingClassifier as Trees
from sulearn import PairTrainedClassifier, SUClassifier

X, pairs = pd.read_csv("data.csv"), pd.read_csv("pairs.csv").to_numpy() - 1
model = SUClassifier.load("model.json")
started = time.perf_counter()
{}
print(time.perf_counter() - started)
"""


def survey(rows: int) -> Path:
    """The folder of a table of numbers and a town, with a pair for each row, and a model.

    In pairs.csv partners share a class, and in neighbours.csv their town too.
    """

    def write(folder: Path) -> None:
        study = Gaussians(rows, COLUMNS, rows)
        towns = np.random.default_rng(4).integers(TOWNS, size=rows)
        table = pl.DataFrame(study.u, orient="row")
        table = table.with_columns(town="town " + pl.Series(towns).cast(pl.String))
        table.write_csv(folder / "data.csv")
        table.with_columns(label=study.labels).write_csv(folder / "labelled.csv")
        write_pairs(folder, draw_pairs(2 * towns + study.labels, rows))
        (folder / "pairs.csv").rename(folder / "neighbours.csv")
        write_pairs(folder, study.pairs)

    folder = kept(f"towns-{rows}", write)
    if not (folder / "model.json").exists():
        run([PROGRAM, *FIT.replace("other", "model").split()], folder)
    return folder


def command(words: str) -> Callable[[int], Run]:
    """`{}` stands for the number of rows."""
    return lambda rows: run([PROGRAM, *words.format(rows).split()], survey(rows))


def python(call: str) -> Callable[[int], Run]:
    def timed(rows: int) -> Run:
        done = run([sys.executable, "-c", SCRIPT.format(call)], survey(rows))
        return replace(done, wall=done.json)

    return timed


PREDICT = "predict model.json data.csv -o classes.csv"
PLAN = "plan --share 0.7 --accuracy 0.85 --draws 10 --people {}"
WORK = [
    ("`fit`", 2000, command(FIT)),
    ("with the report", 2000, command(f"{FIT} --report r.html --save-tables tables")),
    ("with the Gaussian model", 2000, command(f"{FIT} --model gaussian")),
    ("with a control to find", 2000, command(FIT.replace("pairs.", "neighbours."))),
    ("with subgroups", 2000, command(f"{FIT} --by town")),
    ("`predict`", 20_000, command(PREDICT)),
    ("`predict` with pairs", 20_000, command(f"{PREDICT} --pairs pairs.csv")),
    ("`simulate`", 20_000, command("simulate labelled.csv --pairs {} -o study")),
    ("`plan`, 10 studies", 200, command(PLAN)),
    ("Python: `SUClassifier.fit`", 2000, python("SUClassifier().fit(X, pairs=pairs)")),
    ("Python: `predict`", 20_000, python("model.predict(X)")),
    (
        "Python: `PairTrainedClassifier.fit`, boosted trees",
        2000,
        python("PairTrainedClassifier(Trees(), ignore='town').fit(X, pairs=pairs)"),
    ),
]


def main() -> None:
    print_head("Work", "Rows", "Time", "Ten times the rows", "Peak memory then")
    for name, rows, work in WORK:
        if any(word in name for word in sys.argv[1:] or [""]):
            runs = best(partial(work, rows), partial(work, 10 * rows), seconds=3)
            times = [duration(one.wall) for one in runs]
            print_row(name, f"{rows:,}", *times, f"{runs[1].peak / 1e6:,.0f} MB")


if __name__ == "__main__":
    main()
