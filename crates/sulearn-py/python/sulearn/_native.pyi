from os import PathLike
from typing import Self, final

from sulearn._pairs import Pairs
from sulearn._settings import Settings
from sulearn._table import Floats, Table

__all__ = [
    "VERSION",
    "Model",
    "can_stream",
    "fit",
    "merge_sums",
    "sum_rows",
    "zero_one_risk",
]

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
    def scores(
        self, table: Table, threads: int, date_order: str | None
    ) -> tuple[Floats, list[tuple[str, str]]]: ...
    def gives_probabilities(self) -> bool: ...
    def probabilities(self, scores: Floats) -> Floats: ...

def fit(
    settings: Settings,
    table: Table,
    similar: Pairs | None,
    dissimilar: Pairs | None,
    weights: Floats | None,
    sums: str | None,
) -> tuple[Model, str, str, str]: ...
def can_stream(settings: Settings) -> bool: ...
def sum_rows(rows: Floats, role: int, weights: Floats | None) -> str: ...
def merge_sums(first: str, second: str) -> str: ...
def zero_one_risk(
    prior: float, similar: list[float], dissimilar: list[float], unlabeled: list[float]
) -> float: ...
