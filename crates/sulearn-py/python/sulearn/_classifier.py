"""The estimator."""

import json
import warnings
from collections.abc import Iterable, Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.metrics import accuracy_score
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted

from sulearn import _native, _settings
from sulearn._errors import InputError, SUError, SUWarning
from sulearn._pairs import DISSIMILAR, SIMILAR, Given, Roles
from sulearn._report import Report
from sulearn._selection import SUScorer
from sulearn._settings import Settings
from sulearn._table import Floats, as_floats, as_table, column_names, is_frame

Auto = Literal["auto"]
Column = str | int
Codes = str | float | Sequence[str | float]


def _gives_probabilities(classifier: "SUClassifier") -> bool:
    if hasattr(classifier, "_model") and not classifier._model.gives_probabilities():
        raise AttributeError(
            "this fit gives no probabilities; the likelihood estimator does"
        )
    return True


class SUClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """A binary classifier learned from similar pairs and unlabeled points.

    Class 1 is the class whose share is ``prior``, or the larger class if the prior is
    estimated. The parameters are the options of ``sulearn fit``.

    Parameters
    ----------
    estimator : {"auto", "likelihood", "unbiased"}
        "auto" is the pair likelihood, unless a loss or a solver is named or ``y`` is
        0 and 1. "unbiased" is the risk of Bao, Niu and Sugiyama (2018).
    loss : {"auto", "squared", "double-hinge", "logistic"}
    solver : {"auto", "linear-system", "newton", "interior-point", "clarabel", "osqp"}
    prior : float or "auto"
        The share of class 1.
    lam : float, sequence of floats or "auto"
        The L2 penalty. One value is used as it is; several are cross-validated.
    model : {"linear", "gaussian"}
    scale : {"standard", "none"}
    design : {"auto", "random", "nominated"}
        How the pairs were collected.
    id : column, optional
        The column of ids. With it, pairs and ``known`` hold ids; without it, positions.
        A column is a name, or a position from 0.
    ignore, categorical : columns, optional
        Columns to leave out, and columns of numbers that stand for categories.
    missing : values or dict, optional
        Further values that mean "missing", such as -99; or those of each column, as in
        ``{"q1": [8, 9]}``, where the key None stands for all columns.
    date_order : {"auto", "dmy", "mdy"}
        Whether text such as 03/04/2024 has the day or the month first.
    pairs_from : columns, optional
        Columns in which each row names, by ``id``, partners who share its class.
    unknown_ids : {"error", "skip"}
        What to do with partners who are not in X.
    weight : column, optional
        The column of survey weights.
    known : dict, optional
        Rows whose class is known, with its name. They only name the classes.
    seed : int
        Fixes the folds and the kernel centres.
    threads : int, optional
        By default, all cores. Results do not depend on it.
    strict : bool
        Whether a warning is an error.

    Attributes
    ----------
    classes_ : ndarray of shape (2,)
        ``[-1, 1]``, or their names from ``known``, in that order.
    coef_ : ndarray of shape (1, len(features_))
        In the columns' own units. Linear model only.
    intercept_ : ndarray of shape (1,)
    features_ : ndarray of str
        The encoded features: a column's name, or ``column=level``.
    prior_ : float
    prior_interval_ : (float, float) or None
        A 95% interval for the share of class 1.
    lam_ : float
    report_ : Report
        Absent from a loaded model.
    n_features_in_ : int
    feature_names_in_ : ndarray of str
        If X had column names.
    """

    classes_: NDArray[Any]
    coef_: Floats
    intercept_: Floats
    features_: NDArray[np.object_]
    prior_: float
    prior_interval_: tuple[float, float] | None
    lam_: float
    report_: Report
    n_features_in_: int
    feature_names_in_: NDArray[np.object_]

    def __init__(
        self,
        *,
        estimator: Literal["auto", "likelihood", "unbiased"] = "auto",
        loss: Literal["auto", "squared", "double-hinge", "logistic"] = "auto",
        solver: str = "auto",
        prior: float | Auto = "auto",
        lam: float | Sequence[float] | Floats | Auto = "auto",
        model: Literal["linear", "gaussian"] = "linear",
        scale: Literal["standard", "none"] = "standard",
        design: Literal["auto", "random", "nominated"] = "auto",
        id: Column | None = None,
        ignore: Column | Sequence[Column] | None = None,
        categorical: Column | Sequence[Column] | None = None,
        missing: Codes | Mapping[Column | None, Codes] | None = None,
        date_order: Literal["auto", "dmy", "mdy"] = "auto",
        pairs_from: Column | Sequence[Column] | None = None,
        unknown_ids: Literal["error", "skip"] = "error",
        weight: Column | None = None,
        known: Mapping[Any, str] | None = None,
        seed: int = 0,
        threads: int | None = None,
        strict: bool = False,
    ) -> None:
        self.estimator = estimator
        self.loss = loss
        self.solver = solver
        self.prior = prior
        self.lam = lam
        self.model = model
        self.scale = scale
        self.design = design
        self.id = id
        self.ignore = ignore
        self.categorical = categorical
        self.missing = missing
        self.date_order = date_order
        self.pairs_from = pairs_from
        self.unknown_ids = unknown_ids
        self.weight = weight
        self.known = known
        self.seed = seed
        self.threads = threads
        self.strict = strict

    def fit(
        self,
        X: Any,
        y: ArrayLike | None = None,
        *,
        pairs: Any = None,
        similar: Any = None,
        dissimilar_pairs: Any = None,
        dissimilar: Any = None,
        sample_weight: ArrayLike | None = None,
    ) -> Self:
        """Fit the classifier.

        Parameters
        ----------
        X : array, or pandas or polars frame, or Dask array or frame
            The unlabeled points.
        y : array, optional
            In place of the arguments below, and never class labels: 1 for the rows of
            X that are members of similar pairs and 0 for the others, or from ``stack``.
        pairs, dissimilar_pairs : array-like of shape (n, 2), optional
            Rows of X that share a class, or that differ: positions, or ids with ``id``.
        similar, dissimilar : like X, optional
            Pair members as separate points. The first two rows are a pair, and so on.
        sample_weight : array of shape (len(X),), optional
            Survey weights.
        """
        settings = Settings.parse(self.get_params(deep=False), column_names(X))
        given = [
            Given(SIMILAR, pairs, similar),
            Given(DISSIMILAR, dissimilar_pairs, dissimilar),
        ]
        on_dask = any(_is_dask(part) for part in (X, similar, dissimilar))
        weights = None
        if sample_weight is not None:
            if y is not None or on_dask or settings.weight is not None:
                raise InputError(
                    "invalid-option",
                    "`sample_weight` cannot go with y, `weight` or Dask data",
                )
            weights = as_floats(sample_weight, "sample_weight", matrix=False)
        if y is not None:
            if any(given) or settings.pairs_from or on_dask:
                raise InputError(
                    "invalid-y",
                    "y takes no class labels, and cannot go with other pairs or "
                    "Dask data; leave it out",
                )
            X, given = _unstack(X, y, settings)
        elif not any(given) and not settings.pairs_from:
            raise InputError(
                "empty-data",
                "there are no pairs; give `pairs`, `pairs_from` or `similar`",
            )

        sums, counts = None, {}
        if on_dask:
            from sulearn._dask import reduce

            found = reduce(settings, X, given)
            table, sets, weights = found.table, found.pairs, found.weights
            sums, counts = found.sums, found.counts
        else:
            table = as_table(X)
            settings.add_categorical(table.categorical)
            sets = [
                kind.translate(len(table), settings.id is not None) for kind in given
            ]

        model, summary, text, html = _native.fit(
            settings, table, sets[0], sets[1], weights, sums
        )
        report = Report(json.loads(summary) | counts, text, html)
        self._warn(
            (w["code"], w["message"] + (f" (id {w['id']!r})" if "id" in w else ""))
            for w in report["warnings"]
        )
        self._adopt(model, table.names)
        self.report_ = report
        self._y_held_roles = y is not None
        return self

    def decision_function(self, X: Any) -> Floats:
        """Return each row's score. A score of 0 or more is class 1."""
        check_is_fitted(self)
        table = as_table(X)
        try:
            scores, found = self._model.scores(
                table,
                _settings.threads(self.threads),
                _settings.date_order(self.date_order),
            )
        except InputError as error:
            if error.code != "dimension-mismatch":
                raise
            raise InputError(
                error.code,
                f"X has {np.shape(X)[1]} features, but {type(self).__name__} is "
                f"expecting {self.n_features_in_} features as input",
            ) from None
        self._warn(found)
        return scores

    def predict(self, X: Any) -> NDArray[Any]:
        """Return each row's class, from ``classes_``."""
        is_class_1 = self.decision_function(X) >= 0
        return self.classes_[is_class_1.astype(np.intp)]

    @available_if(_gives_probabilities)  # type: ignore[untyped-decorator]
    def predict_proba(self, X: Any) -> Floats:
        """Return each row's probabilities, in the order of ``classes_``."""
        scores = self.decision_function(X)
        return np.column_stack(
            [self._model.probabilities(f) for f in (-scores, scores)]
        )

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
        if (
            self._y_held_roles
            and (stacked or found == {0, 1})
            and sample_weight is None
        ):
            if not stacked:
                message = (
                    "as in fit, y marks pair members and unlabeled points, so this "
                    "score is SUScorer's estimate; true labels would be 1 and -1"
                )
                self._warn([("score-without-labels", message)])
            return SUScorer()(self, X, labels)
        if classes == [-1, 1] and found <= {0, 1} and not self._y_held_roles:
            labels = np.where(labels == 1, 1, -1)
        elif not found <= set(classes):
            raise InputError("invalid-y", f"score needs true labels among {classes}")
        return float(
            accuracy_score(
                labels.astype(predicted.dtype), predicted, sample_weight=sample_weight
            )
        )

    def save(self, path: str | PathLike[str]) -> None:
        """Write the model file that the command reads, whole or not at all."""
        check_is_fitted(self)
        # The command's "-" for standard output is here a file like any other.
        self._model.save(Path(path).absolute())

    @classmethod
    def load(cls, path: str | PathLike[str]) -> Self:
        """Read a model file. It holds no parameters, so these are the defaults."""
        classifier = cls()
        classifier._adopt(_native.Model.load(Path(path).absolute()), None)
        classifier._y_held_roles = False
        return classifier

    def __setstate__(self, state: dict[str, Any]) -> None:
        # A pickle from an earlier release lacks the later parameters.
        super().__setstate__(SUClassifier().get_params(deep=False) | state)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        tags.target_tags.required = False
        tags.input_tags.allow_nan = True
        return tags

    def _adopt(self, model: _native.Model, names: list[str] | None) -> None:
        """Replace the fitted attributes by those of this model."""
        for stale in ("coef_", "intercept_", "feature_names_in_"):
            if hasattr(self, stale):
                delattr(self, stale)
        file = json.loads(model.to_json())
        fit, encoding = file["fit"], file["encoding"]
        self._model = model
        # The file has class 1 first, and scikit-learn has the positive class last.
        self.classes_ = np.array((file["classes"] or [1, -1])[::-1])
        self.features_ = np.array(model.features(), dtype=object)
        self.prior_, self.lam_ = fit["prior"], fit["lambda"]
        self.prior_interval_ = fit["prior_interval"] and tuple(fit["prior_interval"])
        self.n_features_in_ = len(encoding["header"])
        if encoding["named"]:
            self.feature_names_in_ = np.array(names or encoding["header"], dtype=object)
        if weights := model.coefficients():
            self.coef_, self.intercept_ = (
                np.array([weights[:-1]]),
                np.array(weights[-1:]),
            )

    def _warn(self, found: Iterable[tuple[str, str]]) -> None:
        for code, message in found:
            warning = SUWarning(code, message)
            if self.strict:
                raise SUError("strict", f"`strict` allows no warning: {warning}")
            warnings.warn(warning, stacklevel=3)


def _is_dask(X: Any) -> bool:
    return hasattr(X, "__dask_graph__")


def _unstack(X: Any, y: ArrayLike, settings: Settings) -> tuple[Any, list[Given]]:
    """Split X by y, and suit the settings to what y says."""
    if not (is_frame(X, "pandas") or is_frame(X, "polars")):
        X = as_floats(X, "X")
    roles = Roles.parse(y, len(X))
    if settings.known and settings.id is None:
        raise InputError("invalid-option", "with y, `known` must name rows by `id`")
    if roles.pair is None:
        if settings.estimator == "likelihood":
            raise InputError(
                "invalid-option",
                "a y of 0 and 1 does not say who is paired with whom, which the "
                "likelihood needs; give `pairs` or `similar`, or use sulearn.stack",
            )
        settings.estimator = settings.estimator or "unbiased"
        # The rows may have been shuffled. Only estimating the prior relies on their
        # order, and then the verdict must say whether that was sound.
        settings.assess = settings.prior is None
    return roles.split(X, prior_given=settings.prior is not None)
