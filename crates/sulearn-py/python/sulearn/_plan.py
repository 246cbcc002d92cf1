"""Sizing a study."""

import json
from collections.abc import Mapping, Sequence
from typing import Any, Literal

from sulearn import _native
from sulearn._base import Codes, Column, Columns
from sulearn._errors import warn
from sulearn._report import Report
from sulearn._settings import Settings, column_name, integer, number, several
from sulearn._table import as_table, as_text, column_names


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
    names = column_names(pilot)
    of_pilot = {"id": id, "ignore": ignore, "categorical": categorical}
    reading = {"missing": missing, "date_order": date_order, "threads": threads}
    fitting = {"model": model, "seed": seed}
    settings = Settings.parse(of_pilot | reading | fitting, names)
    table = None if pilot is None else as_table(pilot, "pilot")
    if table is not None:
        settings.add_categorical(table.categorical)

    def numbers(key: str, values: object) -> list[float]:
        return [number(key, value) for value in several(values)]

    def counts(key: str, values: object) -> list[int]:
        return [integer(key, value, 1, 2**31) for value in several(values)]

    studies = {key: getattr(settings, key) for key in of_pilot} | dict(
        share=numbers("share", share),
        accuracy=None if accuracy is None else number("accuracy", accuracy),
        columns=integer("columns", columns, 1, 2**31),
        people=counts("people", people),
        pairs_per_person=numbers("pairs_per_person", pairs_per_person),
        pairs=counts("pairs", pairs),
        design=str(design),
        arbitrary=number("arbitrary", arbitrary),
        shared=None if shared is None else column_name("shared", shared, names),
        matched=None if matched is None else number("matched", matched),
        no_control=bool(no_control),
        silent=numbers("silent", silent),
        outside=number("outside", outside),
        known=number("known", known),
        draws=integer("draws", draws, 1, 2**31),
        label=None if label is None else column_name("label", label, names),
        classes=None if classes is None else list(map(as_text, several(classes))),
    )
    fields, text, picture = _native.plan(settings, json.dumps(studies), table)
    report = Report(json.loads(fields), text, picture)
    warn((found["code"], found["message"]) for found in report["warnings"])
    return report
