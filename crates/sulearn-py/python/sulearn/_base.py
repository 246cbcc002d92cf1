"""What the estimators share: the forms of supervision, the classes and the report."""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.metrics import accuracy_score
from sklearn.utils.validation import check_is_fitted

from sulearn import _native
from sulearn._errors import InputError, warn, warn_all
from sulearn._pairs import Pairs, Roles, Supervision, position, read_pairs
from sulearn._report import Report
from sulearn._selection import SUScorer
from sulearn._settings import Settings, integer, invalid, parse
from sulearn._table import (
    Floats,
    Integers,
    as_floats,
    as_id,
    as_rows,
    as_table,
    as_text,
    column_at,
    column_names,
    is_dask,
)

Auto = Literal["auto"]
Column = str | int
Columns = Column | Sequence[Column]
Codes = str | float | Sequence[str | float]

_ROUTED = "pairs similar dissimilar_pairs dissimilar known_classes pair_weight".split()
_OF_ROWS = ("posterior_", "pairs_", "pair_probabilities_", "_draws")
"""The attributes that tell single rows' classes."""


@dataclass(kw_only=True, eq=False, repr=False)
class Parameters:
    """The parameters of both estimators. A pickle that lacks one gets its default."""

    prior: float | Auto = "auto"
    lam: float | Sequence[float] | Floats | Auto = "auto"
    scale: Literal["auto", "standard", "tf-idf", "none"] = "auto"
    n_classes: int | Auto = 2
    design: Literal["auto", "random", "nominated"] = "auto"
    id: Column | None = None
    ignore: Columns | None = None
    categorical: Columns | None = None
    missing: Codes | Mapping[Column | None, Codes] | None = None
    date_order: Literal["auto", "dmy", "mdy"] = "auto"
    as_is: Columns | None = None
    keep_totals: bool = False
    min_count: int | None = None
    pairs_from: Columns | None = None
    unknown_ids: Literal["error", "skip"] = "error"
    pair_weight: Column | None = None
    weight: Column | None = None
    strata: Column | None = None
    cluster: Column | None = None
    control: Columns | None = None
    group: Column | None = None
    by: Columns | None = None
    known_column: Column | None = None
    known: Mapping[Any, str] | None = None
    like: "PairEstimator | str | PathLike[str] | None" = None
    draws: int = 20
    no_verdict: bool = False
    seed: int = 0
    threads: int | None = None
    strict: bool = False


class PairEstimator(ClassifierMixin, BaseEstimator, Parameters):  # type: ignore[misc]
    """A classifier that is fitted to pairs."""

    classes_: NDArray[Any]
    prior_: float
    prior_interval_: tuple[float, float] | None
    shares_: Floats
    share_intervals_: Floats | None
    subgroups_: list[dict[str, Any]]
    coefficients_: list[dict[str, Any]]
    shared_columns_: list[dict[str, Any]]
    profiles_: list[dict[str, Any]]
    known_: dict[str, Any] | None
    posterior_: Floats
    pairs_: Integers
    pair_probabilities_: Floats
    lam_: float
    verdict_: str | None
    report_: Report
    n_features_in_: int
    feature_names_in_: NDArray[np.object_]

    _order: Integers
    """The library's number for each of ``classes_``."""
    _model: _native.Model
    _draws: NDArray[np.uint8]
    _y_held_roles = False

    # With metadata routing, these arrive without a call of set_fit_request.
    __metadata_request__fit = dict.fromkeys(_ROUTED, True)

    def fit(
        self,
        X: Any,
        y: ArrayLike | None = None,
        *,
        pairs: Any = None,
        similar: Any = None,
        dissimilar_pairs: Any = None,
        dissimilar: Any = None,
        groups: ArrayLike | None = None,
        known_classes: ArrayLike | None = None,
        sample_weight: ArrayLike | None = None,
        pair_weight: ArrayLike | None = None,
    ) -> Self:
        """Fit the classifier.

        Parameters
        ----------
        X : array, sparse matrix, pandas or polars frame, or Dask array or frame
            The unlabeled points.
        y : array, optional
            In place of the arguments below, and never class labels: 1 for the rows of
            X that are members of similar pairs and 0 for the others, or from ``stack``.
        pairs, dissimilar_pairs : optional
            Rows of X that share a class, or that differ: positions, or ids with ``id``.
            They are of the shape (n, 2) or (2, n), a networkx graph, or an adjacency
            matrix, which is always by position.
        similar, dissimilar : like X, optional
            Pair members as separate points. The first two rows are a pair, and so on.
        groups, known_classes : array of shape (len(X),), optional
            In place of the columns ``group`` and ``known_column``. None and NaN are
            missing.
        sample_weight : array of shape (len(X),), optional
            Survey weights.
        pair_weight : array of shape (len(pairs),), optional
            How strong or sure each of ``pairs`` is, in place of that parameter.
        """
        settings = self._settings(X)
        kinds = read_pairs(
            pairs, similar, dissimilar_pairs, dissimilar, self.pair_weight
        )
        given = Supervision(kinds, groups, known_classes)
        given.weigh_pairs(self.pair_weight, pair_weight)
        if sample_weight is not None:
            if y is not None or "weight" in settings:
                message = "`sample_weight` cannot go with y or `weight`"
                raise InputError("invalid-option", message)
            given.sample_weight = as_floats(sample_weight, "sample_weight", ndim=1)
        in_columns = settings["pairs_from"] or "group" in settings
        has_pairs = in_columns or any(kinds) or groups is not None
        if y is not None:
            if has_pairs or known_classes is not None or is_dask(X):
                raise InputError(
                    "invalid-y",
                    "y takes no class labels, and cannot go with other pairs, "
                    "`known_classes` or Dask data; leave it out",
                )
            X, given.pairs = _unstack(as_rows(X), y, settings)
        elif not has_pairs:
            remedy = "give `pairs`, `pairs_from`, `groups` or `similar`"
            raise InputError("empty-data", f"there are no pairs; {remedy}")
        self._fit(X, given, settings)
        self._y_held_roles = y is not None
        return self

    def score(
        self, X: Any, y: ArrayLike, sample_weight: ArrayLike | None = None
    ) -> float:
        """Return the accuracy against true labels, without swapping the classes.

        The labels are those of ``classes_``, and 0 may stand for -1. But after
        ``fit(X, y)``, a y of that kind has no labels, and gives ``SUScorer``'s estimate.
        """
        predicted, labels = self.predict(X), np.asarray(y)
        found, classes = set(labels.ravel().tolist()), self.classes_.tolist()
        stacked = labels.shape[1:] == (2,)
        marks_roles = self._y_held_roles and (stacked or found == {0, 1})
        if marks_roles and sample_weight is None:
            if not stacked:
                message = (
                    "as in fit, y marks pair members and unlabeled points, so this "
                    "score is SUScorer's estimate; true labels would be 1 and -1"
                )
                warn("score-without-labels", message, strict=self.strict)
            return SUScorer()(self, X, labels)
        if classes == [-1, 1] and found <= {0, 1} and not self._y_held_roles:
            labels = np.where(labels == 1, 1, -1)
        elif not found <= set(classes):
            raise InputError("invalid-y", f"score needs true labels among {classes}")
        labels = labels.astype(predicted.dtype)
        return float(accuracy_score(labels, predicted, sample_weight=sample_weight))

    def draw_classes(self, n: int = 20) -> NDArray[Any]:
        """Return n joint draws of the training rows' classes, of shape (n, len(X)).

        Repeat an analysis on each, and combine the results by Rubin's rules.
        """
        check_is_fitted(self)
        if not hasattr(self, "_draws"):
            raise InputError(
                "no-probabilities",
                "there is no posterior to draw from: it needs the likelihood and all "
                "rows in memory, and neither a model file nor a pickle keeps it",
            )
        if (n := integer("n", n, 0, 2**31)) > len(self._draws):
            message = f"the fit kept {len(self._draws)} draws; fit with `draws={n}`"
            raise InputError("invalid-option", message)
        return self.classes_.take(self._order.argsort()[self._draws[:n]])

    def __getstate__(self) -> dict[str, Any]:
        """Leave out what is about single rows, since pickles get passed around."""
        state = {k: v for k, v in super().__getstate__().items() if k not in _OF_ROWS}
        # Only a fit needs these ids, so an estimator that has none yet keeps them.
        if "classes_" in state:
            state["known"] = None
        return state

    def __sklearn_clone__(self) -> Any:
        # A clone of the earlier model would be unfitted.
        twin = super().__sklearn_clone__()
        twin.like = self.like
        return twin

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = self.n_classes != 2
        tags.target_tags.required = False
        tags.input_tags.allow_nan = tags.input_tags.sparse = True
        return tags

    @property
    def _class_1_is_first(self) -> bool:
        return bool(self._order[0] == 0)

    def _settings(self, X: Any, **changed: Any) -> Settings:
        params = self.get_params(deep=False) | changed
        for key in ("known", "like", "pair_weight", "strict"):
            del params[key]
        settings = parse(params, column_names(X))
        return settings | {"known": _known(self.known, by_id="id" in settings)}

    def _fit(self, X: Any, given: Supervision, settings: Settings) -> None:
        raise NotImplementedError

    def _fit_native(
        self,
        X: Any,
        given: Supervision,
        settings: Settings,
        learner: Callable[[Floats, NDArray[np.uintp]], Floats] | None = None,
        may_curve: bool = False,
    ) -> None:
        """Fit, and set the attributes that describe the classes and the rows."""
        inputs = given.native(as_table(X), settings)
        model, (fields, text, page, files), posterior = _native.fit(
            json.dumps(settings), inputs, self._earlier(), learner, may_curve
        )
        report = Report(json.loads(fields) | given.counts, text, page, dict(files))
        warn_all(report["warnings"], self.strict)
        self._adopt_model(model, _known_texts(X, given, settings))
        self._adopt_report(report)
        probabilities, draws, pairs, holding = posterior
        if len(probabilities):
            rows = probabilities.reshape(-1, len(self._order))
            self.posterior_ = rows[:, self._order]
            self._draws = draws.reshape(-1, len(rows))
        if len(holding):
            self.pair_probabilities_ = holding
            if len(pairs) == 2 * len(holding) and len(probabilities):
                self.pairs_ = pairs.reshape(-1, 2).astype(np.intp)

    def _earlier(self) -> _native.Model | None:
        if isinstance(self.like, str | PathLike):
            return _native.Model.load(Path(self.like).absolute())
        if self.like is not None and not hasattr(self.like, "_model"):
            message = "`like` takes a fitted estimator, or the path of a model file"
            raise InputError("invalid-option", message)
        return None if self.like is None else self.like._model

    def _adopt_model(self, model: _native.Model, texts: set[str]) -> dict[str, Any]:
        """Forget any earlier fit, take the classes of a model, and return its file."""
        for stale in [key for key in vars(self) if key[-1] == "_" or key in _OF_ROWS]:
            delattr(self, stale)
        self._model, file = model, json.loads(model.to_json())
        names, shares, file["features"], file["weights"] = model.describe()
        fit = file["fit"]
        are_values = fit.get("known_column") and texts.isdisjoint(names)
        classes = (
            _typed(names) if are_values or not file["classes"] else np.array(names)
        )
        self._order = classes.argsort()
        self.classes_ = classes[self._order]
        self.shares_ = np.array(shares)[self._order]
        self.verdict_ = fit.get("verdict")
        self.prior_, self.lam_ = fit["prior"], fit["lambda"]
        self.prior_interval_ = fit["prior_interval"] and tuple(fit["prior_interval"])
        return dict(file)

    def _adopt_report(self, report: Report) -> None:
        names = [report["classes"][at] for at in self._order]
        label = dict(zip(names, self.classes_.tolist(), strict=True))

        def table(key: str) -> list[dict[str, Any]]:
            return [row | {"class": label[row["class"]]} for row in report.get(key, ())]

        intervals = {row["class"]: row["interval"] for row in report["shares"]}
        self.share_intervals_ = None
        if intervals and all(intervals.values()):
            self.share_intervals_ = np.array([intervals[name] for name in names])
        self.subgroups_, self.coefficients_ = table("subgroups"), table("coefficients")
        self.shared_columns_, self.known_ = report["shared_columns"], report["known"]
        self.profiles_ = [
            {key: row[key] for key in ("column", "level")}
            | {"class": label[name], "mean": mean, "interval": interval}
            for row in report["profiles"]
            for name, mean, interval in zip(
                report["classes"], row["means"], row["intervals"], strict=True
            )
        ]
        self.report_ = report


def _known(known: Any, by_id: bool) -> list[tuple[int | str, str]]:
    known = {} if known is None else known
    if not isinstance(known, Mapping) or not all(
        isinstance(name, str) for name in known.values()
    ):
        raise invalid("known", known, 'a dict from rows to class names, as {0: "yes"}')
    places = (integer("known", position(row, "known"), 0, 2**63 - 1) for row in known)
    rows = map(as_id, known) if by_id else places
    return list(zip(rows, known.values(), strict=True))


def _known_texts(X: Any, given: Supervision, settings: Settings) -> set[str]:
    """Return the known classes that were given as texts, which they must stay."""
    told = () if given.known_classes is None else given.known_classes
    names = [name.casefold() for name in column_names(X) or ()]
    if "known_column" in settings and settings["known_column"].casefold() in names:
        told = column_at(as_rows(X), names.index(settings["known_column"].casefold()))
    return {value for value in np.asarray(told, dtype=object) if isinstance(value, str)}


def _typed(names: list[str]) -> NDArray[Any]:
    """Return the classes' names as the truth values or numbers that they spell, if any."""
    if set(names) == {"True", "False"}:
        return np.array([name == "True" for name in names])
    for number in (int, float):
        try:
            values = [number(name) for name in names]
        except ValueError:
            continue
        if [as_text(value) for value in values] == names:
            return np.array(values)
    return np.array(names)


def _unstack(X: Any, y: ArrayLike, settings: Settings) -> tuple[Any, list[Pairs]]:
    """Split X by y, and suit the settings to what y says."""
    roles = Roles.parse(y, X.shape[0])
    if settings["known"] and "id" not in settings:
        raise InputError("invalid-option", "with y, `known` must name rows by `id`")
    if roles.pair is None:
        if settings.get("estimator") == "likelihood":
            raise InputError(
                "invalid-option",
                "a y of 0 and 1 does not say who is paired with whom, which the "
                "likelihood needs; give `pairs` or `similar`, or use sulearn.stack",
            )
        if settings.get("estimator", "auto") == "auto":
            settings["estimator"] = "unbiased"
        # The rows may have been shuffled. Only estimating the prior relies on their
        # order, and then the verdict must say whether that was sound.
        settings["assess"] &= "prior" not in settings
    return roles.split(X, prior_given="prior" in settings)
