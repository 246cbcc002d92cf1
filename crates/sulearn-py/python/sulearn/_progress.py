"""One line of progress for a long call."""

import sys
import threading
import time
from multiprocessing import parent_process

DELAY = 2.0
"""The seconds before anything is shown, so that a search over quick fits stays quiet."""
WIDTH = 48


class Progress:
    """Shows on a terminal or in a notebook, and never from a worker of a parallel job."""

    def __init__(self) -> None:
        self.started, self.line = time.monotonic(), ""

    def show(self, stage: str, done: int, total: int) -> None:
        seconds = time.monotonic() - self.started
        if seconds >= DELAY and _is_watched():
            self._write(f"{stage:24.24} {done / max(total, 1):4.0%} {seconds:.0f}s")

    def clear(self) -> None:
        self._write("")

    def _write(self, line: str) -> None:
        if line != self.line:
            print(f"\r{line:{WIDTH}}", end="\r", file=sys.stderr, flush=True)
            self.line = line


def _is_watched() -> bool:
    is_main = threading.current_thread() is threading.main_thread()
    is_shown = "ipykernel" in sys.modules or bool(sys.stderr and sys.stderr.isatty())
    return is_shown and is_main and parent_process() is None
