"""The estimator."""

import json
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import Any, Literal, Self, TypedDict, Unpack

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted

from sulearn import _native
from sulearn._base import Column, Columns, PairEstimator
from sulearn._errors import InputError, warn_all
from sulearn._pairs import Supervision, read_pairs
from sulearn._settings import Settings, parse
from sulearn._table import Floats, as_table, column_names, computed, is_dask


class _Ties(TypedDict, total=False):
    """What may tie the rows to be classed to one another: see ``predict``."""

    pairs: Any
    dissimilar_pairs: Any
    groups: ArrayLike | None
    known_classes: ArrayLike | None
    pairs_from: Columns | None
    group: Column | None
    known_column: Column | None


def _gives_probabilities(classifier: "SUClassifier") -> bool:
    if hasattr(classifier, "_model"):
        gives = classifier._model.gives_probabilities()
    else:
        keys = ("estimator", "loss", "solver")
        choices = {key: getattr(classifier, key) for key in keys}
        gives = not _native.is_unbiased(json.dumps(parse(choices)))
    if not gives:
        raise AttributeError(
            "the unbiased estimator gives no probabilities; the likelihood does"
        )
    return True


@dataclass(kw_only=True, eq=False, repr=False)
class SUClassifier(PairEstimator):
    """A classifier learned from similar pairs and unlabeled points.

    Class 1 is the class whose share is ``prior``, or the largest class if the prior is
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
    scale : {"auto", "standard", "tf-idf", "none"}
        "auto" is tf-idf for word counts, and otherwise standard.
    n_classes : int or "auto"
    design : {"auto", "random", "nominated"}
        How the pairs were collected.
    id : column, optional
        The column of ids. With it, pairs and ``known`` hold ids; without it, positions.
        A column is a name, or a position from 0.
    as_is : columns or "all", optional
        Columns to use as they stand, with their refusal codes and far values.
    keep_totals : bool, default=False
        Whether a first or last row that looks like totals is a person's.
    min_count : int, optional
        The model names no value that fewer rows have. The default is 5.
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
    pair_weight : column, optional
        The column of the pairs, or the attribute of a graph's edges, that says how
        strong or sure each pair is, on any scale.
    weight : column, optional
        The column of survey weights.
    strata, cluster : column, optional
        The sample's design, for the intervals.
    control : columns, "auto" or "none"
        What partners share anyway. Only agreement beyond these columns counts. By
        default the fit finds them.
    group : column, optional
        Rows with one value share a class.
    by : columns, optional
        Columns within whose levels the shares are wanted.
    known_column : column, optional
        The class of some rows. It names the classes, enters the fit and checks it.
    known : dict, optional
        Rows whose class is known, with its name. They name the classes and check the
        fit, but do not enter it.
    like : fitted estimator or path, optional
        An earlier model, whose classes' numbers and names this one takes.
    draws : int
        The least number of draws to keep for ``draw_classes``.
    no_verdict : bool
        Whether to skip the verdict.
    seed : int
        Fixes the folds, the sampler and the kernel centres.
    threads : int, optional
        By default, all cores. Results do not depend on it.
    strict : bool
        Whether a warning is an error.

    Attributes
    ----------
    classes_ : ndarray
        ``[-1, 1]``, 1 to K, or the names that known rows give, sorted.
    coef_ : ndarray of shape (1, len(features_)), or a row for each of more classes
        In the columns' own units. Absent for the Gaussian model and under tf-idf.
    intercept_ : ndarray of shape (len(coef_),)
    features_ : ndarray of str
        The encoded features: a column's name, or ``column=level``.
    prior_ : float
    prior_interval_ : (float, float) or None
        A 95% interval for the share of class 1.
    shares_, share_intervals_ : ndarray
        Each class's share and its 95% interval, in the order of ``classes_``.
    subgroups_, profiles_, coefficients_, shared_columns_ : list of dict
        The report's tables, with classes as in ``classes_``.
    known_ : dict or None
        How many held-out known rows agree with the fit.
    posterior_ : ndarray of shape (len(X), len(classes_))
        Each training row's probabilities, given its columns and all the pairs.
    pair_probabilities_, pairs_ : ndarray
        The probability that each pair holds, similar pairs first, and the positions of
        its two rows. Pickles leave out these and ``posterior_``.
    lam_ : float
    report_ : Report
        Absent from a loaded model, as are the intervals and tables that come from it.
    n_features_in_ : int
    feature_names_in_ : ndarray of str
        If X had column names.
    """

    estimator: Literal["auto", "likelihood", "unbiased"] = "auto"
    loss: Literal["auto", "squared", "double-hinge", "logistic"] = "auto"
    solver: str = "auto"
    model: Literal["linear", "gaussian"] = "linear"

    coef_: Floats = field(init=False)
    intercept_: Floats = field(init=False)
    features_: NDArray[np.object_] = field(init=False)

    # With metadata routing, the pairs arrive without a call of set_predict_request.
    __metadata_request__predict = {
        key: key.endswith("pairs") or None for key in _Ties.__annotations__
    }
    __metadata_request__predict_proba = __metadata_request__predict
    __metadata_request__decision_function = __metadata_request__predict

    def predict(self, X: Any, **ties: Unpack[_Ties]) -> NDArray[Any]:
        """Return each row's class, from ``classes_``.

        By default it follows from the row's features alone. The other arguments add
        what ties these rows to one another, whether or not the fit saw them.

        Parameters
        ----------
        pairs, dissimilar_pairs, groups, known_classes : optional
            As in ``fit``, for the rows of this X. Pairs are ids if the fit had ids.
        pairs_from, group, known_column : optional
            Columns of X that hold the same.
        """
        classes = self._classify(X, **ties)[0]
        return self.classes_.take(self._order.argsort()[classes])

    @available_if(_gives_probabilities)  # type: ignore[untyped-decorator]
    def predict_proba(self, X: Any, **ties: Unpack[_Ties]) -> Floats:
        """Return each row's probabilities, in the order of ``classes_``. See ``predict``."""
        probabilities = self._classify(X, **ties)[2]
        return probabilities.reshape(-1, len(self._order))[:, self._order]

    def decision_function(self, X: Any, **ties: Unpack[_Ties]) -> Floats:
        """Return each row's score for ``classes_[1]``, or for each of more classes.

        The arguments are those of ``predict``.
        """
        return self._arranged(self._classify(X, **ties)[1])

    def save(self, path: str | PathLike[str]) -> None:
        """Write the model file that the command reads, whole or not at all."""
        check_is_fitted(self)
        # The command's "-" for standard output is here a file like any other.
        self._model.save(Path(path).absolute())

    @classmethod
    def load(cls, path: str | PathLike[str]) -> Self:
        """Read a model file. It holds no parameters, so these are the defaults."""
        classifier = cls()
        classifier._adopt_model(_native.Model.load(Path(path).absolute()), set())
        return classifier

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)
        # The oldest pickles lack these attributes.
        if "_model" in state and "_order" not in state:
            self._order = np.array([1, 0])
            self._adopt_encoding(json.loads(self._model.to_json())["encoding"])

    def _fit(self, X: Any, given: Supervision, settings: Settings) -> None:
        if any(map(is_dask, [X, *given.members])):
            from sulearn._dask import reduce

            X, given = reduce(X, given, settings)
        self._fit_native(X, given, settings)
        if names := column_names(X):
            self.feature_names_in_ = np.array(names, dtype=object)

    def _adopt_model(self, model: _native.Model, texts: set[str]) -> dict[str, Any]:
        file = super()._adopt_model(model, texts)
        encoding, features = file["encoding"], file["features"]
        self._adopt_encoding(encoding)
        self.features_ = np.array(features, dtype=object)
        filled = encoding.get("filled")
        self.n_features_in_ = filled["width"] if filled else len(encoding["header"])
        if encoding["named"]:
            self.feature_names_in_ = np.array(encoding["header"], dtype=object)
        if weights := file["weights"]:
            rows = self._arranged(np.reshape(weights, (-1, len(features) + 1)).T).T
            self.coef_, self.intercept_ = rows[:, :-1].copy(), rows[:, -1].copy()
            if filled and len(filled["positions"]) == len(features):
                stored = sparse.csr_array(self.coef_)
                columns = np.take(filled["positions"], stored.indices)
                parts = (stored.data, columns, stored.indptr)
                self.coef_ = sparse.csr_array(parts, (len(rows), filled["width"]))
        return file

    def _adopt_encoding(self, encoding: dict[str, Any]) -> None:
        self._id, self._columns_used = encoding["id"], len(encoding["columns"])

    def _arranged(self, scores: Floats) -> Floats:
        """Turn the library's scores, row after row, into those of ``classes_``."""
        if len(self._order) > 2:
            return scores.reshape(-1, len(self._order))[:, self._order]
        return -scores if self._class_1_is_first else scores

    def _classify(
        self, X: Any, **ties: Any
    ) -> tuple[NDArray[np.uintp], Floats, Floats]:
        """Return the classes, scores and probabilities, flat and in the library's order."""
        check_is_fitted(self)
        if unknown := ties.keys() - _Ties.__annotations__:
            raise TypeError(f"unexpected keyword argument {min(unknown)!r}")
        params = {key: ties.get(key) for key in ("pairs_from", "group", "known_column")}
        for key in ("threads", "date_order", "unknown_ids", "as_is"):
            params[key] = getattr(self, key)
        settings = parse(params | {"id": self._id}, column_names(X))
        pairs = read_pairs(ties.get("pairs"), None, ties.get("dissimilar_pairs"))
        given = Supervision(pairs, ties.get("groups"), ties.get("known_classes"))
        table = as_table(computed(X))
        if table.shape[0] == 0 and not any(pairs) and given.groups is None:
            # Dask's chunks may be empty.
            return np.empty(0, np.uintp), np.empty(0), np.empty(0)
        width = None if table.names else table.shape[1]
        if width not in (None, self.n_features_in_, self._columns_used):
            raise InputError(
                "dimension-mismatch",
                f"X has {width} features, but {type(self).__name__} is "
                f"expecting {self.n_features_in_} features as input",
            )
        classes, scores, probabilities, found = self._model.classify(
            json.dumps(settings), given.native(table, settings)
        )
        warn_all(json.loads(found), self.strict)
        return classes, scores, probabilities
