from collections.abc import Callable, Sequence
from os import PathLike
from typing import Any, Self, final

import numpy as np
from numpy.typing import NDArray

from sulearn._table import Floats, Sparse, Table

__all__ = [
    "VERSION",
    "Model",
    "Pairing",
    "Subsample",
    "can_stream",
    "fit",
    "is_unbiased",
    "merge_sums",
    "plan",
    "sum_rows",
    "unbiased_risk",
    "zero_one_risk",
]

_Positions = NDArray[np.uintp]

VERSION: str

@final
class Model:
    def __new__(cls, json: str) -> Self: ...
    @staticmethod
    def load(path: str | PathLike[str]) -> Model: ...
    def save(self, path: str | PathLike[str]) -> None: ...
    def to_json(self) -> str: ...
    def describe(
        self,
    ) -> tuple[list[str], list[float], list[str], list[float] | None]: ...
    def gives_probabilities(self) -> bool: ...
    def classify(
        self, settings: str, inputs: dict[str, Any]
    ) -> tuple[_Positions, Floats, Floats, str]: ...

@final
class Pairing:
    def __new__(
        cls,
        rows: Sparse,
        widths: list[int],
        pairs: Sequence[_Positions],
        groups: list[int | None],
        design: str,
    ) -> Self: ...
    def log_likelihood(self, scores: Floats, classes: int) -> tuple[float, Floats]: ...

@final
class Subsample:
    def __new__(cls, rows: int, columns: int, named: _Positions, seed: int) -> Self: ...
    def positions(self) -> _Positions: ...

def fit(
    settings: str,
    inputs: dict[str, Any],
    like: Model | None,
    learner: Callable[[Floats, _Positions], Floats] | None,
    may_curve: bool,
) -> tuple[
    Model,
    tuple[str, str, str, list[tuple[str, str | None]]],
    tuple[Floats, NDArray[np.uint8], _Positions, Floats],
]: ...
def plan(settings: str, studies: str, pilot: Table | None) -> list[str]: ...
def can_stream(settings: str) -> bool: ...
def is_unbiased(settings: str) -> bool: ...
def sum_rows(rows: Floats, role: int, weights: Floats | None) -> str: ...
def merge_sums(first: str, second: str) -> str: ...
def unbiased_risk(
    loss: str, prior: float, scores: Sequence[Floats]
) -> tuple[float, Floats]: ...
def zero_one_risk(prior: float, scores: Sequence[list[float]]) -> float: ...
