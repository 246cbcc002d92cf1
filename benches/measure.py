"""The wall time, processor time and peak memory of a whole process."""

import json
import os
import resource
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

TARGET = Path(os.environ.get("CARGO_TARGET_DIR", Path(__file__).parents[1] / "target"))
PROGRAM = Path(os.environ.get("SULEARN", TARGET / "release/sulearn")).resolve()


@dataclass
class Run:
    wall: float
    cpu: float
    peak: int
    output: str | None
    """None if it was stopped at the limit."""

    @property
    def json(self) -> Any:
        return json.loads(self.output or "null")


def run(command: Sequence[str | Path], folder: Path, limit: float = 3600) -> Run:
    # A child starts with its parent's peak, so this file runs between them, as a small process.
    between = [sys.executable, __file__, str(limit), *map(str, command)]
    done = subprocess.run(between, cwd=folder, capture_output=True, text=True)
    if done.returncode != 0:
        sys.exit(f"in {folder}: {' '.join(between[3:])}\n{done.stderr}")
    return Run(**json.loads(done.stdout))


def best(*works: Callable[[], Run], seconds: float = 10) -> list[Run]:
    """The quickest run of each, of up to five in so many seconds.

    They go in turns, since a shared machine's speed drifts.
    """
    turns: list[list[Run]] = []
    started = time.perf_counter()
    while len(turns) < 5 and time.perf_counter() < started + seconds:
        turns.append([work() for work in works])
    return [min(own, key=lambda run: run.wall) for own in zip(*turns, strict=True)]


def duration(seconds: float) -> str:
    if seconds < 0.9995:
        return f"{1e3 * seconds:.{1 if seconds < 0.01 else 0}f} ms"
    return f"{seconds:.{1 if seconds < 100 else 0}f} s"


def print_row(*cells: str) -> None:
    print("| " + " | ".join(cells) + " |", flush=True)


def print_head(*cells: str) -> None:
    print_row(*cells)
    print_row(*["---"] * len(cells))


def main() -> None:
    started = time.perf_counter()
    try:
        output = subprocess.check_output(
            sys.argv[2:], timeout=float(sys.argv[1]), text=True
        )
    except subprocess.TimeoutExpired:
        output = None
    wall = time.perf_counter() - started
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    peak = used.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    print(json.dumps(vars(Run(wall, used.ru_utime + used.ru_stime, peak, output))))


if __name__ == "__main__":
    main()
