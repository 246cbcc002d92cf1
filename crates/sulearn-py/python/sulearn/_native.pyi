from collections.abc import Callable, Sequence
from os import PathLike
from typing import Any, Self, final

import numpy as np
from numpy.typing import NDArray

from sulearn._base import Inputs
from sulearn._pairs import Links
from sulearn._settings import Settings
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
    "sample_rows",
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
    def features(self) -> list[str]: ...
    def coefficients(self) -> list[float] | None: ...
    def class_names(self) -> list[str]: ...
    def shares(self) -> list[float]: ...
    def gives_probabilities(self) -> bool: ...
    def classify(
        self, settings: Settings, table: Table, links: Links
    ) -> tuple[_Positions, Floats, Floats, list[tuple[str, str]]]: ...

@final
class Pairing:
    def __new__(
        cls,
        rows: Sparse,
        widths: list[int],
        pairs: Sequence[_Positions],
        groups: list[int],
        design: str,
    ) -> Self: ...
    def log_likelihood(self, scores: Floats, classes: int) -> tuple[float, Floats]: ...

@final
class Subsample:
    def __new__(cls, rows: int, columns: int, named: _Positions, seed: int) -> Self: ...
    def positions(self) -> _Positions: ...

def fit(
    settings: Settings,
    inputs: Inputs,
    learner: Callable[[Floats, _Positions], Floats] | None,
) -> dict[str, Any]: ...
def plan(
    settings: Settings, studies: str, pilot: Table | None
) -> tuple[str, str, str]: ...
def can_stream(settings: Settings) -> bool: ...
def is_unbiased(settings: Settings) -> bool: ...
def sample_rows(rows: int, most: int, seed: int) -> _Positions: ...
def sum_rows(rows: Floats, role: int, weights: Floats | None) -> str: ...
def merge_sums(first: str, second: str) -> str: ...
def unbiased_risk(
    loss: str, prior: float, scores: Floats, parts: Sequence[_Positions]
) -> tuple[float, Floats]: ...
def zero_one_risk(
    prior: float, similar: list[float], dissimilar: list[float], unlabeled: list[float]
) -> float: ...
