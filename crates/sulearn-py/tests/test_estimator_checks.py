"""scikit-learn's estimator checks.

They call fit(X, y) with class labels, which SUClassifier never takes. So they run
twice: as they are, with their 0 and 1 read in the authors' way, and through a
subclass that turns their labels into pairs.
"""

import numpy as np
import pytest
from sklearn.utils import column_or_1d
from sklearn.utils.estimator_checks import check_estimator

from sulearn import SUClassifier

pytestmark = pytest.mark.filterwarnings("ignore")

CANNOT_APPLY = {
    "they test how class labels in y are validated, and y never holds any": [
        "check_classifier_not_supporting_multiclass",
        "check_classifiers_one_label",
        "check_classifiers_one_label_sample_weights",
        "check_classifiers_regression_target",
        "check_supervised_y_2d",
    ],
    "they expect classes_ to come from y, but pairs cannot name classes": [
        "check_classifiers_classes",
        "check_classifiers_train",
    ],
    "a repeated row is not a weighted one, because it is in no pair": [
        "check_sample_weight_equivalence_on_dense_data",
        "check_sample_weight_equivalence_on_sparse_data",
    ],
    "they expect scikit-learn's own wording of an error that we do raise": [
        "check_all_zero_sample_weights_error",
        "check_fit2d_1sample",
    ],
}

# These pass labels other than 0 and 1, or weights, or ask for probabilities.
NEED_PAIRS = [
    "check_classifier_data_not_an_array",
    "check_decision_proba_consistency",
    "check_estimators_dtypes",
    "check_fit2d_1feature",
    "check_sample_weights_list",
    "check_sample_weights_not_an_array",
    "check_sample_weights_not_overwritten",
    "check_sample_weights_pandas_series",
    "check_sample_weights_shape",
]


class FromLabels(SUClassifier):
    def fit(self, X, y, sample_weight=None):
        y = column_or_1d(y)
        order = np.argsort(y, kind="stable")
        pairs = np.column_stack([order[:-1], order[1:]])
        similar = pairs[y[pairs[:, 0]] == y[pairs[:, 1]]]
        return super().fit(X, pairs=similar, sample_weight=sample_weight)


def outcomes(estimator):
    results = check_estimator(estimator, on_fail=None, on_skip=None)
    failed = {
        r["check_name"]: r["exception"] for r in results if r["status"] == "failed"
    }
    passed = {r["check_name"] for r in results if r["status"] == "passed"}
    return passed, failed


def test_the_checks_pass_but_for_those_listed():
    passed, failed = outcomes(SUClassifier(prior=0.7, lam=0.1))
    listed = {name for names in CANNOT_APPLY.values() for name in names} | set(
        NEED_PAIRS
    )
    assert {name: error for name, error in failed.items() if name not in listed} == {}
    assert not passed & listed and len(passed) > 30


def test_those_that_need_pairs_pass_with_pairs():
    passed, failed = outcomes(FromLabels(lam=0.1))
    assert {name: failed[name] for name in NEED_PAIRS if name in failed} == {}
    assert passed >= set(NEED_PAIRS)
