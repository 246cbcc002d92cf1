"""Times whole commands, from the start of the process to its end, and prints a Markdown table.

    pip install -r benches/requirements.txt
    cargo build --release --bin sulearn
    python benches/whole.py [PART ...] [--against PROGRAM] [--networks DIR]

SULEARN names another program to time than target/release/sulearn.
"""

import argparse
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

from inputs import PRIOR, Gaussians, kept, texts
from measure import PROGRAM, Run, best, duration, print_head, print_row, run

Work = Callable[[], Run]
Case = tuple[float, str, int]

# How far apart the classes are, the design, and the number of classes.
WEAK, STRONG, THREE = (2, "random", 2), (5, "nominated", 2), (4, "nominated", 3)
CASES: list[Case] = [WEAK, (2, "nominated", 2), (4, "random", 2), STRONG, THREE]

# The peers print the time of their work, without Python's start and their imports.
READER = """
import sys, time, importlib
read = importlib.import_module(sys.argv[1]).read_csv
started = time.perf_counter()
read("data.csv")
print(time.perf_counter() - started)
"""


def fit(
    folder: Path,
    *options: str,
    files: tuple[str, str] = ("data.csv", "pairs.csv"),
    program: Path = PROGRAM,
    limit: float = 3600,
) -> Work:
    command = ["fit", files[0], "--pairs", files[1], "-o", "model.json", "--json"]
    return partial(run, [program, *command, *options], folder, limit)


def python(folder: Path, code: str, *arguments: str) -> Work:
    return partial(run, [sys.executable, "-c", code, *arguments], folder)


def row(work: str, ours: Run, beside: str = "") -> None:
    seconds = ours.json["seconds"] if ours.output else {}
    parts = [duration(seconds[k]) if k in seconds else "" for k in ["read", "solve"]]
    memory = f"{ours.peak / 1e6:,.0f} MB"
    verdict = ours.json.get("verdict") or "" if ours.output else ""
    print_row(
        work, duration(ours.wall), *parts, duration(ours.cpu), memory, verdict, beside
    )


def over(name: str, theirs: float, ours: float, stopped: bool = False) -> str:
    more = "more than " if stopped else ""
    return f"{name} {more}{duration(theirs)} ({more}{theirs / ours:.1f}×)"


def compared(given: argparse.Namespace, work: str, ours: Callable[..., Work]) -> None:
    if given.against is None:
        [own] = best(ours())
        return row(work, own)
    other = ours(program=given.against.resolve(), limit=given.limit)
    own, theirs = best(ours(), other)
    row(
        work, own, over("The other build", theirs.wall, own.wall, theirs.output is None)
    )


def default(
    given: argparse.Namespace, rows: int, dim: int, pairs: int, cases: list[Case]
) -> None:
    for apart, design, classes in cases:
        study = Gaussians(rows, dim, pairs, apart, design, classes)
        work = (
            f"{study.name}, {pairs:,} {design} pairs, {classes} classes {apart} apart"
        )
        fitting = partial(fit, study.numbers(), "--n-classes", str(classes))
        compared(given, work, fitting)


def hinge(given: argparse.Namespace) -> None:
    study = Gaussians(2000, 2000, 2000)
    work = f"Double hinge, {study.name}, default grid"
    options = "--loss", "double-hinge", "--prior", str(PRIOR)
    compared(given, work, partial(fit, study.numbers(), *options))


def network(given: argparse.Namespace, name: str, classes: int) -> None:
    if given.networks is None:
        return print(f"{name} needs --networks", file=sys.stderr)
    source, folder = given.networks.resolve() / name, kept(name, lambda _: None)
    files = str(source / "data.libsvm.gz"), str(source / "pairs.csv.gz")
    fitting = partial(fit, folder, "--n-classes", str(classes), files=files)
    compared(given, f"{name}, {classes} classes", fitting)


def sparse(_: argparse.Namespace) -> None:
    def both(rows: int) -> list[Run]:
        folder, files = texts(rows), ("data.libsvm", "pairs.csv")
        predict = "predict model.json data.libsvm --pairs pairs.csv -o out.csv"
        return [
            fit(folder, "--n-classes", "5", files=files)(),
            run([PROGRAM, *predict.split()], folder),
        ]

    works = "Sparse, 1,000,000 × 100,000, 5 classes", "`predict --pairs` on that"
    for work, tenth, whole in zip(works, both(100_000), both(1_000_000), strict=True):
        time = f"{duration(tenth.wall)} (1/{whole.wall / tenth.wall:.1f})"
        memory = f"{tenth.peak / 1e6:,.0f} MB (1/{whole.peak / tenth.peak:.1f})"
        row(work, whole, f"A tenth of it {time}, {memory}")


def unbiased(_: argparse.Namespace) -> None:
    study = Gaussians(200_000, 100, 20_000)
    for loss in ["squared", "logistic", "double-hinge"]:
        options = f"--loss {loss} --prior {PRIOR} --lambda 1e-4 --no-verdict"
        [ours] = best(fit(study.numbers(), *options.split()))
        needed = ours.json["seconds"]["read"] + ours.json["seconds"]["solve"]
        name = loss.capitalize().replace("-", " ")
        beside = f"{ours.wall / needed:.2f}× reading plus solving"
        row(f"{name}, {study.name}, one λ, no verdict", ours, beside)


def read(_: argparse.Namespace) -> None:
    study, peers = Gaussians(200_000, 100, 20_000), ["pandas", "polars"]
    # The logistic loss holds every row, as the peers do.
    options = f"--loss logistic --prior {PRIOR} --lambda 10 --no-verdict".split()
    kinds = {"numbers": study.numbers(), "words and gaps": study.survey()}
    for kind, folder in kinds.items():
        readers = [python(folder, READER, peer) for peer in peers]
        ours, *theirs = best(fit(folder, *options), *readers)
        beside = [
            over(peer, own.json, ours.json["seconds"]["read"])
            for peer, own in zip(peers, theirs, strict=True)
        ]
        size = (folder / "data.csv").stat().st_size
        row(f"Reading {size / 1e6:.0f} MB of {kind}", ours, ", ".join(beside))


PARTS: dict[str, Callable[[argparse.Namespace], None]] = {
    "survey": partial(default, rows=1500, dim=20, pairs=1500, cases=CASES),
    "small": partial(default, rows=20_000, dim=20, pairs=2000, cases=CASES),
    "wide": partial(default, rows=2000, dim=2000, pairs=2000, cases=CASES),
    "long": partial(
        default, rows=1_000_000, dim=100, pairs=100_000, cases=[WEAK, THREE]
    ),
    "classes": partial(
        default,
        rows=10_000,
        dim=30,
        pairs=10_000,
        cases=[(4, "random", 30), (8, "nominated", 30)],
    ),
    "cora": partial(network, name="cora", classes=7),
    "wiki": partial(network, name="wiki", classes=17),
    "blogcatalog": partial(network, name="blogcatalog", classes=6),
    "facebook-pages": partial(network, name="facebook-pages", classes=4),
    "sparse": sparse,
    "hinge": hinge,
    "unbiased": unbiased,
    "read": read,
}


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("parts", nargs="*", metavar="PART", help=f"of {', '.join(PARTS)}")
    add(
        "--against",
        type=Path,
        metavar="PROGRAM",
        help="another build, to time in turns",
    )
    add("--limit", type=float, default=90, help="seconds after which that is stopped")
    add("--networks", type=Path, metavar="DIR", help="a folder for each network")
    given = parser.parse_args()
    if unknown := set(given.parts) - set(PARTS):
        parser.error(f"no part is named {unknown.pop()}")
    columns = (
        "Work, Whole command, Reading, Final solve, CPU time, Peak memory, Verdict"
    )
    print_head(*columns.split(", "), "In the same run")
    for name in given.parts or PARTS:
        PARTS[name](given)


if __name__ == "__main__":
    main()
