"""Sizing a study."""

import json
from collections.abc import Mapping, Sequence
from typing import Any, Literal

from sulearn import _native
from sulearn._base import Codes, Column, Columns
from sulearn._errors import warn_all
from sulearn._report import Report
from sulearn._settings import parse
from sulearn._table import as_table, column_names


def plan(
    pilot: Any = None,
    *,
    share: float | Sequence[float] | None = None,
    accuracy: float | None = None,
    columns: int = 10,
    people: int | Sequence[int] = (125, 250, 500, 1000, 2000),
    pairs_per_person: float | Sequence[float] | None = None,
    pairs: int | Sequence[int] | None = None,
    design: Literal["nominated", "random"] = "nominated",
    arbitrary: float = 0.0,
    shared: Column | None = None,
    matched: float | None = None,
    no_control: bool = False,
    silent: float | Sequence[float] | None = None,
    outside: float = 0.0,
    known: float = 0.0,
    model: Literal["linear", "gaussian"] = "linear",
    draws: int = 20,
    label: Column | None = None,
    classes: Sequence[Any] | None = None,
    id: Column | None = None,
    ignore: Columns | None = None,
    categorical: Columns | None = None,
    missing: Codes | Mapping[Column | None, Codes] | None = None,
    date_order: Literal["auto", "dmy", "mdy"] = "auto",
    seed: int = 0,
    threads: int | None = None,
) -> Report:
    """Simulate studies of each size, to tell how many people and pairs are needed.

    The parameters are the options of ``sulearn plan``.

    Parameters
    ----------
    pilot : frame or array, optional
        Rows like those of the study, with their classes in the column ``label``.
    share, accuracy, columns
        In place of a pilot: the share of the first of two classes or each class's,
        and the accuracy that so many columns would allow with unlimited labels.
    people, pairs_per_person, pairs : number or numbers
        The sizes to try. By default there is one pair for each person.
    arbitrary : float
        The share of pairs that are formed regardless of class.
    shared, matched, no_control
        A pilot's column that partners share too, the share who do (by default 0.9 with
        ``shared``), and whether the fits overlook it.
    silent, outside, known
        The share of people who name nobody (one for everyone, or one for each class),
        of named partners who are not in the sample, and of people whose class is known.
    draws : int
        The studies to simulate of each size.

    Returns
    -------
    Report
        Its ``"sizes"`` are a list of dicts. It prints as a table, and shows as a plot.
    """
    studies = dict(locals())
    names, table = column_names(pilot), studies.pop("pilot")
    keys = ("model", "missing", "date_order", "seed", "threads")
    settings = parse({key: studies.pop(key) for key in keys}, names)
    fields, text, picture = _native.plan(
        json.dumps(settings),
        json.dumps(parse(studies, names)),
        None if table is None else as_table(table, "pilot"),
    )
    report = Report(json.loads(fields), text, picture)
    warn_all(report["warnings"])
    return report
