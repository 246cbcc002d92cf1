"""Cross-validation without labels."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.model_selection import BaseCrossValidator
from sklearn.pipeline import Pipeline

from sulearn import _native
from sulearn._errors import InputError, warn
from sulearn._pairs import DISSIMILAR, SIMILAR, UNLABELED, Roles, read_pairs
from sulearn._scores import log_odds, pairing
from sulearn._settings import integer
from sulearn._table import Integers, as_floats, as_rows, concatenate, take


def stack(
    X: Any,
    *,
    pairs: Any = None,
    similar: Any = None,
    dissimilar_pairs: Any = None,
    dissimilar: Any = None,
) -> tuple[Any, Integers]:
    """Put unlabeled points and pair members in one table that can be split by row.

    The arguments are those of :meth:`SUClassifier.fit`; pairs are positions.

    Returns
    -------
    X : array, sparse matrix, frame or list of texts
        The unlabeled rows, then both members of each pair.
    y : ndarray of shape (n, 2)
        Each row's role (0 unlabeled, 1 similar, -1 dissimilar), and its pair's number.
    """
    rows = as_rows(X)
    n_rows = rows.shape[0]
    parts, roles = [rows], [np.full(n_rows, UNLABELED)]
    for kind in filter(None, read_pairs(pairs, similar, dissimilar_pairs, dissimilar)):
        if kind.points is None:
            members = take(rows, kind.positions(n_rows).ravel())
        else:
            members = as_rows(kind.points)
        if members.shape[0] % 2:
            message = f"`{kind.name}` has an odd number of rows; give two a pair"
            raise InputError("dimension-mismatch", message)
        parts.append(members)
        roles.append(np.full(members.shape[0], kind.role))
    role, stacked = np.concatenate(roles), concatenate(parts)
    pair = np.concatenate([np.full(n_rows, -1), np.arange(len(role) - n_rows) // 2])
    is_listed = isinstance(X, list | tuple) and stacked.ndim == 1
    return stacked.tolist() if is_listed else stacked, np.column_stack([role, pair])


class PairKFold(BaseCrossValidator):  # type: ignore[misc]
    """Shuffled folds that keep pairs whole, and share out each kind of row evenly.

    ``y`` comes from :func:`stack`, or has 1 for pair members, two by two, and 0 for
    unlabeled points.
    """

    def __init__(self, n_splits: int = 5, *, seed: int = 0) -> None:
        self.n_splits = n_splits
        self.seed = seed

    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int:
        """Return the number of folds."""
        return integer("n_splits", self.n_splits, 2, 2**31)

    def split(
        self, X: Any, y: Any = None, groups: Any = None
    ) -> Iterator[tuple[Integers, Integers]]:
        """Yield the training rows and the test rows of each fold."""
        roles = Roles.parse(y, X.shape[0] if hasattr(X, "shape") else len(X))
        folds = self.get_n_splits()
        rng = np.random.default_rng(integer("seed", self.seed, 0, 2**64 - 1))
        fold = np.empty(len(roles.role), dtype=np.intp)
        for role, size in ((UNLABELED, 1), (SIMILAR, 2), (DISSIMILAR, 2)):
            rows = roles.rows(role)
            units = -(-len(rows) // size)
            if 0 < units < folds:
                kind = "pairs" if size == 2 else "points"
                message = f"{units} {kind} cannot fill {folds} folds; use fewer folds"
                raise InputError(f"too-few-{kind}", message)
            fold[rows] = (rng.permutation(units) % folds).repeat(size)[: len(rows)]
        for k in range(folds):
            yield np.flatnonzero(fold != k), np.flatnonzero(fold == k)


@dataclass(frozen=True)
class SUScorer:
    """A ``scoring`` that needs no labels: one minus the 0-1 SU risk.

    For pairs of the random design, it is an unbiased estimate of accuracy. It is
    noisy, and can exceed 1. Of nominated pairs it says nothing, and warns so; see
    :class:`PairScorer`.

    Parameters
    ----------
    prior : float, optional
        The share of class 1. By default each model's own ``prior_``; give it to
        compare models that estimate their priors.
    """

    prior: float | None = None

    def __call__(self, estimator: Any, X: Any, y: Any) -> float:
        """Score a fitted estimator on held-out rows."""
        final, scores = _final(estimator), np.asarray(estimator.decision_function(X))
        if scores.ndim > 1 and scores.shape[1] > 1:
            message = "SUScorer takes two classes only; use sulearn.PairScorer"
            raise InputError("invalid-option", message)
        if getattr(final, "_class_1_is_first", False):
            scores = -scores
        if getattr(final, "report_", {}).get("design") == "nominated":
            message = (
                "the pairs look nominated, and SUScorer cannot tell a good model from "
                "a useless one on such pairs; use sulearn.PairScorer"
            )
            warn("looks-nominated", message)
        roles = Roles.parse(y, len(scores))
        similar, dissimilar, unlabeled = (
            scores[roles.role == role].tolist()
            for role in (SIMILAR, DISSIMILAR, UNLABELED)
        )
        if len(similar) % 2:
            # A splitter has cut a pair. The members' mean is all that counts.
            similar *= 2
        prior = final.prior_ if self.prior is None else self.prior
        return 1 - _native.zero_one_risk(prior, [similar, dissimilar, unlabeled])


@dataclass(frozen=True)
class PairScorer:
    """A ``scoring`` for any design and number of classes: the pair likelihood.

    It is the log-likelihood of each held-out pair over that of two members matched at
    random, so a model that knows nothing scores about 0, and higher is better. A model
    without ``predict_proba`` has its ``decision_function`` read as log-odds, at the
    scale that suits it best.
    """

    def __call__(self, estimator: Any, X: Any, y: Any) -> float:
        """Score a fitted estimator on held-out rows."""
        is_calibrated = hasattr(estimator, "predict_proba")
        if is_calibrated:
            scores = log_odds(estimator.predict_proba(X))
        else:
            scores = np.asarray(estimator.decision_function(X))
        roles = Roles.parse(y, len(scores))
        similar, dissimilar = roles.rows(SIMILAR), roles.rows(DISSIMILAR)
        if len(similar) % 2:
            message = "a pair in y lacks a member; split with sulearn.PairKFold"
            raise InputError("invalid-y", message)
        # Among members alone, a pair of any design is like a nominated one.
        members = np.concatenate([similar, dissimilar])
        pairs = np.split(np.arange(len(members)).reshape(-1, 2), [len(similar) // 2])
        likelihood = pairing(len(members), pairs, "nominated")
        flat = as_floats(scores[members].ravel(), "scores", ndim=1)
        classes = max(2, len(flat) // len(members))
        # Otherwise mean log-odds from 1/64 to 64, in steps of a fifth.
        size = max(np.abs(flat).mean(), 1e-100)
        scales = [1.0] if is_calibrated else np.exp2(np.arange(-24, 25) / 4) / size
        return max(likelihood.log_likelihood(by * flat, classes)[0] for by in scales)


def _final(estimator: Any) -> Any:
    """Return the classifier at the heart of pipelines and searches."""
    if isinstance(estimator, Pipeline):
        return _final(estimator[-1])
    if hasattr(estimator, "best_estimator_"):
        return _final(estimator.best_estimator_)
    return estimator
