"""The objectives as losses in the scores, for other people's optimisers."""

from functools import cached_property
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from sulearn import _native
from sulearn._base import Auto, Columns
from sulearn._classifier import SUClassifier
from sulearn._errors import InputError
from sulearn._pairs import read_pairs
from sulearn._scores import pairing
from sulearn._selection import stack
from sulearn._settings import integer, parse
from sulearn._table import (
    Floats,
    as_floats,
    as_rows,
    column_names,
    column_of,
    take_columns,
)


class _Objective:
    def __init__(
        self, X: Any, start: SUClassifier, shape: tuple[int, ...], **given: Any
    ) -> None:
        self._X, self._start, self._shape, self._given = X, start, shape, given

    @cached_property
    def classifier(self) -> SUClassifier:
        """Our own fit of this objective, made when it is first needed."""
        return self._start.fit(self._X, **self._given)

    def start(self, X: Any = None) -> Floats:
        """Return good scores to start from, for the objective's rows or for those of X."""
        return self.classifier.decision_function(self._X if X is None else X)

    def _flat(self, scores: ArrayLike) -> Floats:
        if np.shape(scores) not in (self._shape, (*self._shape, 1)):
            message = f"the scores' shape is {np.shape(scores)}; give {self._shape}"
            raise InputError("dimension-mismatch", message)
        return as_floats(np.ravel(np.asarray(scores)), "scores", ndim=1)


class PairLikelihood(_Objective):
    """The negative log-likelihood of each pair, as a loss in the scores of X's rows.

    ``objective(scores)`` returns the loss and its gradient. A row of two classes has
    one score, the log-odds of class 1; of more, a logit for each. Equal scores are
    stationary, so begin at ``objective.start()``.

    The arguments are those of :class:`SUClassifier` and its ``fit``, with pairs by
    position. With ``design="auto"`` our own fit infers the design, and ``model`` is
    that fit's. Otherwise X may be anything that has rows, unless ``start`` is called.
    """

    def __init__(
        self,
        X: Any,
        *,
        pairs: Any = None,
        dissimilar_pairs: Any = None,
        groups: ArrayLike | None = None,
        n_classes: int = 2,
        design: Literal["auto", "random", "nominated"] = "auto",
        control: Columns | None = None,
        model: Literal["linear", "gaussian"] = "linear",
        seed: int = 0,
    ) -> None:
        rows, self._classes = as_rows(X), integer("n_classes", n_classes, 2, 2**31)
        n_rows = rows.shape[0]
        kinds = read_pairs(pairs, None, dissimilar_pairs)
        given = {kind.name: kind.positions(n_rows) for kind in kinds if kind}
        given = {name: ends for name, ends in given.items() if len(ends)}
        start = SUClassifier(n_classes=n_classes, design=design, model=model, seed=seed)
        start.control = control
        shape = (n_rows,) if n_classes == 2 else (n_rows, n_classes)
        super().__init__(rows, start, shape, groups=groups, **given)
        names = parse({"control": control}, column_names(rows))["control"]
        self._pairing = pairing(
            n_rows,
            [given.get(kind.name, np.empty((0, 2), np.intp)) for kind in kinds],
            self.classifier.report_["design"] if design == "auto" else design,
            groups,
            [take_columns(rows, [column_of(rows, name, "control")]) for name in names],
        )

    def __call__(self, scores: ArrayLike) -> tuple[float, Floats]:
        """Return the loss, and its gradient in the shape of the scores."""
        flat = self._flat(scores)
        value, gradient = self._pairing.log_likelihood(flat, self._classes)
        return -value, -gradient.reshape(np.shape(scores))


class UnbiasedRisk(_Objective):
    """The paper's estimate of the risk, as a loss in the scores of X's rows.

    ``objective(scores)`` returns the risk and its gradient. Where pairs are separate
    points, their scores follow those of X, as in :func:`stack`. The pairs must be of
    the random design. A flexible model can drive the estimate far below 0, so stop
    early or penalise it.

    The arguments are those of :class:`SUClassifier` and its ``fit``, with pairs by
    position. With ``prior="auto"`` our own fit estimates the prior.
    """

    def __init__(
        self,
        X: Any,
        *,
        pairs: Any = None,
        similar: Any = None,
        dissimilar_pairs: Any = None,
        dissimilar: Any = None,
        prior: float | Auto = "auto",
        loss: Literal["squared", "double-hinge", "logistic"] = "logistic",
        model: Literal["linear", "gaussian"] = "linear",
        seed: int = 0,
    ) -> None:
        rows = as_rows(X)
        n_rows = end = rows.shape[0]
        given, self._parts = {}, []
        for kind in read_pairs(pairs, similar, dissimilar_pairs, dissimilar):
            members = np.empty(0, np.intp)
            if kind.points is not None:
                given[kind.name] = as_rows(kind.points)
                members = end + np.arange(given[kind.name].shape[0])
                end += len(members)
            elif kind:
                members = given[kind.name] = kind.positions(n_rows)
            self._parts.append(members.ravel())
        self._parts.append(np.arange(n_rows))
        start = SUClassifier(prior=prior, loss=loss, model=model, seed=seed)
        super().__init__(rows, start, (end,), **given)
        self._loss = loss
        stated = parse({"prior": prior}).get("prior")
        self.prior = self.classifier.prior_ if stated is None else stated
        # Faults show now, and not inside somebody's training loop.
        self(np.zeros(end))

    def start(self, X: Any = None) -> Floats:
        """Return good scores to start from, for the objective's rows or for those of X."""
        if X is None:
            points = {key: self._given.get(key) for key in ("similar", "dissimilar")}
            X = stack(self._X, **points)[0]
        return super().start(X)

    def __call__(self, scores: ArrayLike) -> tuple[float, Floats]:
        """Return the risk, and its gradient in the shape of the scores."""
        flat = self._flat(scores)
        parts = [flat[rows] for rows in self._parts]
        value, slopes = _native.unbiased_risk(self._loss, self.prior, parts)
        gradient: Any = np.bincount(np.concatenate(self._parts), slopes)
        return value, gradient.reshape(np.shape(scores))
