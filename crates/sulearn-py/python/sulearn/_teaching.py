"""Any scikit-learn classifier, trained from pairs."""

import json
from dataclasses import KW_ONLY, dataclass, field, replace
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.optimize import linear_sum_assignment
from scipy.special import softmax
from sklearn.base import MetaEstimatorMixin, clone, is_classifier
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.pipeline import Pipeline
from sklearn.utils import get_tags
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted, has_fit_parameter

from sulearn._base import PairEstimator
from sulearn._errors import InputError
from sulearn._pairs import Supervision, read_pairs
from sulearn._scores import log_odds
from sulearn._settings import Settings, no_features
from sulearn._table import (
    Floats,
    Integers,
    as_rows,
    as_table,
    column_names,
    column_of,
    concatenate,
    is_dask,
    take,
    take_columns,
)

SLIGHT = 0.01
"""A row is no example of a class that is less likely than this."""


def _gives_probabilities(classifier: "PairTrainedClassifier") -> bool:
    estimator = getattr(classifier, "estimator_", classifier.estimator)
    return hasattr(estimator, "predict_proba")


@dataclass(eq=False, repr=False)
class PairTrainedClassifier(MetaEstimatorMixin, PairEstimator):  # type: ignore[misc]
    """Trains any classifier from pairs, and gives a verdict on it.

    The pair likelihood is fitted as a teacher, and the estimator learns each row's
    posterior, given its features and its own pairs. For the verdict that is done five
    more times, each without the pairs of a fifth of the rows.

    Parameters
    ----------
    estimator : classifier or pipeline
        It gets X as it is, less the columns that are no features, such as ``id`` and
        ``known_column``. Where its ``random_state`` is None, it is set from ``seed``.
    features : transformer, optional
        Makes the teacher's table from X, with no y. By default that is X itself or,
        for a list of texts, the words that the pipeline's vectorizer finds.
    model : {"auto", "linear", "gaussian"}
        The teacher's. "auto" also tries the Gaussian where the linear is not reliable.

    The other parameters are those of :class:`SUClassifier`, for the teacher's table.

    Attributes
    ----------
    estimator_ : classifier
        The trained estimator, whose classes are numbered from 0.
    estimator_classes_ : ndarray
        The member of ``classes_`` that each of those numbers stands for.
    posterior_ : ndarray of shape (len(X), len(classes_))
        What it was taught of each row of X.
    report_ : Report
        Its verdict, accuracy and shares describe ``estimator_``.

    The other attributes are those of :class:`SUClassifier`, less the coefficients.
    """

    estimator: Any
    _: KW_ONLY
    features: Any = None
    model: Literal["auto", "linear", "gaussian"] = "auto"

    estimator_: Any = field(init=False)
    estimator_classes_: NDArray[Any] = field(init=False)

    def predict(self, X: Any) -> NDArray[Any]:
        """Return each row's class, from ``classes_``."""
        rows = self._rows(X)
        if rows.shape[0] == 0:
            return self.classes_[:0]
        numbers = np.asarray(self.estimator_.predict(rows), dtype=np.intp)
        return self.estimator_classes_[numbers.ravel()]

    @available_if(_gives_probabilities)  # type: ignore[untyped-decorator]
    def predict_proba(self, X: Any) -> Floats:
        """Return each row's probabilities, in the order of ``classes_``."""
        return self._probabilities(X)

    def decision_function(self, X: Any) -> Floats:
        """Return each row's score for ``classes_[1]``, or for each of more classes."""
        return log_odds(self._probabilities(X))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags = get_tags(self.estimator).input_tags
        return tags

    def _settings(self, X: Any, **changed: Any) -> Settings:
        if not is_classifier(self.estimator):
            message = f"`estimator` must be a classifier, not {self.estimator!r}"
            raise InputError("invalid-option", message)
        return super()._settings(X, estimator="likelihood", features=None)

    def _fit(self, X: Any, given: Supervision, settings: Settings) -> None:
        if any(map(is_dask, [X, *given.members])):
            message = "the estimator needs its rows in memory; compute Dask data first"
            raise InputError("invalid-data", message)
        rows, members = as_rows(X), [as_rows(points) for points in given.members]
        table, own = self._teachers_table(rows, given)
        # Distances between sparse rows say little, and the kernel would make them dense.
        may_curve = self.model == "auto" and table is rows and not sparse.issparse(rows)

        # A known class or an id among the estimator's columns would give the answer away.
        hidden = {column_of(rows, name, key) for key, name in no_features(settings)}
        columns = _Columns.without(rows, hidden)
        parts = [columns.of(part) for part in (rows, *members)]
        estimator = clone(self.estimator)
        for key, value in estimator.get_params().items():
            if key.rpartition("__")[2] == "random_state" and value is None:
                estimator.set_params(**{key: settings["seed"] % 2**32})
        learner = _Learner(estimator, concatenate(parts) if members else parts[0])

        self._fit_native(table, own, settings, learner, may_curve)
        for teachers in ("features", "weights", "coefficients"):
            del self.report_[teachers]
        self.coefficients_ = []
        self._columns, self.estimator_ = columns, learner.kept
        lesson, order = learner.lesson[: rows.shape[0]], self._order
        if self.like is not None:
            # The classes got the earlier model's numbers only after the lessons.
            inputs = Supervision(read_pairs()).native(as_table(table), settings)
            now = self._model.classify(json.dumps(settings), inputs)[2]
            agreement = now.reshape(lesson.shape).T @ lesson
            order = linear_sum_assignment(agreement, maximize=True)[1][order]
        self.estimator_classes_ = self.classes_[_numbered(order.argsort())]
        lesson = lesson[:, order]
        with np.errstate(invalid="ignore"):
            self.posterior_ = lesson / lesson.sum(axis=1, keepdims=True)
        if rows.ndim > 1:
            self.n_features_in_ = rows.shape[1]
        if names := column_names(rows):
            self.feature_names_in_ = np.array(names, dtype=object)

    def _teachers_table(self, rows: Any, given: Supervision) -> tuple[Any, Supervision]:
        features = self.features
        if features is None and rows.ndim == 1:
            features = _vectorizer(self.estimator)
        if features is None:
            return rows, given
        features = clone(features)
        table = features.fit_transform(rows)
        pairs = [replace(kind) for kind in given.pairs]
        for kind in pairs:
            if kind.points is not None:
                kind.points = features.transform(kind.points)
        return table, replace(given, pairs=pairs)

    def _rows(self, X: Any) -> Any:
        check_is_fitted(self)
        return self._columns.of(as_rows(X))

    def _probabilities(self, X: Any) -> Floats:
        rows, k = self._rows(X), len(self.classes_)
        if rows.shape[0] == 0:
            return np.empty((0, k))
        numbers = _numbered(self.estimator_classes_).tolist()
        columns = [numbers.index(label) for label in self.classes_.tolist()]
        return _probabilities(self.estimator_, rows, k)[:, columns]


@dataclass
class _Columns:
    """The columns that the estimator gets."""

    names: list[str] | None
    """In a frame."""
    places: list[int] | None
    """In an array, unless that is all of them."""

    @classmethod
    def without(cls, X: Any, hidden: set[int]) -> "_Columns":
        names = column_names(X)
        places = [k for k in range(X.shape[-1]) if k not in hidden] if hidden else None
        names = names and [name for k, name in enumerate(names) if k not in hidden]
        return cls(names, places)

    def of(self, X: Any) -> Any:
        if self.names and column_names(X):
            return take_columns(X, [column_of(X, name, "fit") for name in self.names])
        if self.places is None or X.shape[1] == len(self.places):
            return X
        return take_columns(X, self.places)


@dataclass
class _Learner:
    """What the library calls for each lesson. The first gives the estimator to keep."""

    estimator: Any
    rows: Any
    kept: Any = None
    lesson: Any = None

    def __call__(self, weights: Floats, asked: NDArray[np.uintp]) -> Floats:
        lesson = weights.reshape(self.rows.shape[0], -1)
        taught = np.flatnonzero(lesson.any(axis=1))
        model = clone(self.estimator)
        _train(model, take(self.rows, taught), _numbered(lesson[taught]))
        if self.kept is None:
            self.kept, self.lesson = model, lesson
        rows = take(self.rows, asked.astype(np.intp))
        return _probabilities(model, rows, lesson.shape[1]).ravel()


def _numbered(columns: NDArray[Any]) -> NDArray[Any]:
    """Swap two classes, since the library has class 1 first and scikit-learn last."""
    return columns[..., ::-1] if columns.shape[-1] == 2 else columns


def _train(model: Any, X: Any, lesson: Floats) -> None:
    """Fit the model to rows that are examples of each class with these weights."""
    posterior = lesson / lesson.sum(axis=1, keepdims=True)
    labels = _labels(posterior)
    if type(model) is Pipeline:
        # The earlier steps see each row once, as a vocabulary or an encoder expects.
        if len(model) > 1:
            head = model[:-1]
            X = head.fit_transform(X, labels)
            model.steps[:-1] = head.steps
        _train(model[-1], X if hasattr(X, "columns") else as_rows(X), lesson)
    elif has_fit_parameter(model, "sample_weight"):
        is_example = posterior >= SLIGHT
        is_example[np.arange(len(labels)), labels] = True
        rows, classes = np.nonzero(is_example)
        model.fit(take(X, rows), classes, sample_weight=lesson[rows, classes])
    else:
        model.fit(X, labels)


def _labels(posterior: Floats) -> Integers:
    """Return each row's likeliest class, but give every class a row."""
    labels: Integers = posterior.argmax(axis=1)
    for absent in set(range(posterior.shape[1])) - set(labels.tolist()):
        can_spare = np.bincount(labels)[labels] > 1
        labels[np.where(can_spare, posterior[:, absent], -1).argmax()] = absent
    return labels


def _probabilities(model: Any, X: Any, k: int) -> Floats:
    """Return the model's probabilities, or its nearest to them, in the library's order."""
    if hasattr(model, "predict_proba"):
        found = model.predict_proba(X)
    elif hasattr(model, "decision_function"):
        scores = np.asarray(model.decision_function(X), dtype=np.float64)
        found = softmax(np.outer(scores, [0, 1]) if k == 2 else scores, axis=1)
    else:
        found = np.eye(k)[np.asarray(model.predict(X), dtype=np.intp).ravel()]
    return np.ascontiguousarray(_numbered(np.asarray(found)), dtype=np.float64)


def _vectorizer(estimator: Any) -> Any:
    """Return what makes the teacher's table from a list of texts."""
    steps = estimator.steps[:-1] if isinstance(estimator, Pipeline) else []
    for at, (_, step) in enumerate(steps):
        if hasattr(step, "build_analyzer"):
            # Counts, which the teacher scales itself. A word in one text links no two.
            words = CountVectorizer(analyzer=step.build_analyzer(), min_df=2)
            return Pipeline([*estimator.steps[:at], ("sulearn-words", words)])
    return estimator[:-1] if steps else CountVectorizer(min_df=2)
