"""Bad input raises an exception with a stable code."""

import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.exceptions import NotFittedError

from sulearn import InputError, SUClassifier, SUError, SUScorer, SUWarning


def refused(code, call, match=None):
    with pytest.raises(InputError, match=match) as caught:
        call()
    assert caught.value.code == code


@pytest.mark.parametrize(
    ("params", "code"),
    [
        ({"prior": 1.5}, "invalid-prior"),
        ({"prior": "0.7"}, "invalid-prior"),
        ({"prior": 0.5, "loss": "squared"}, "invalid-prior"),
        ({"lam": 0}, "invalid-lambda"),
        ({"lam": []}, "invalid-lambda"),
        ({"lam": [0.1, float("nan")]}, "invalid-lambda"),
        ({"loss": "hinge"}, "untrainable-loss"),
        ({"loss": "logistic", "solver": "linear-system"}, "solver-mismatch"),
        (
            {"estimator": "likelihood", "loss": "squared", "n_classes": 3},
            "invalid-option",
        ),
        ({"model": "forest"}, "invalid-option"),
        ({"seed": -1}, "invalid-option"),
        ({"threads": 0}, "invalid-option"),
        ({"ignore": -1}, "invalid-option"),
        ({"known": ["yes"]}, "invalid-option"),
        ({"known": {600: "yes"}}, "id-out-of-range"),
        ({"ignore": "age"}, "unknown-column"),
    ],
)
def test_parameters(study, params, code):
    refused(code, lambda: SUClassifier(**params).fit(study.X, pairs=study.pairs))


@pytest.mark.parametrize(
    ("given", "code"),
    [
        ({}, "empty-data"),
        ({"pairs": []}, "empty-data"),
        ({"pairs": [(0, 600)]}, "id-out-of-range"),
        ({"pairs": [(0, -1)]}, "id-out-of-range"),
        ({"pairs": [(0, 10**30)]}, "id-out-of-range"),
        ({"pairs": [("0", "1")]}, "invalid-pairs"),
        ({"pairs": np.array([[0.0, 1.0]])}, "invalid-pairs"),
        ({"pairs": [(True, False)]}, "invalid-pairs"),
        ({"pairs": [(0, 1, 2)]}, "invalid-pairs"),
        ({"pairs": [(0, 1), (2,)]}, "invalid-pairs"),
        ({"pairs": np.full((3, 3), "a")}, "invalid-pairs"),
        ({"pairs": "pairs.csv"}, "invalid-pairs"),
        ({"pairs": [(0, 1)], "dissimilar_pairs": [(1, 0)]}, "contradictory-pair"),
        ({"pairs": [(0, 1)], "similar": np.ones((2, 3))}, "invalid-option"),
        ({"similar": np.ones((3, 3))}, "dimension-mismatch"),
        ({"similar": np.ones((4, 2))}, "dimension-mismatch"),
        ({"similar": np.full((4, 3), np.inf)}, "non-finite"),
        ({"similar": [["a", "b", "c"]] * 2}, "invalid-data"),
        ({"pairs": [(0, 1)], "sample_weight": [1.0]}, "dimension-mismatch"),
        ({"pairs": [(0, 1)], "sample_weight": -np.ones(600)}, "invalid-weight"),
        ({"y": np.tile([1, -1], 300)}, "invalid-y"),
        ({"y": np.tile([0, 1, 2], 200)}, "invalid-y"),
        ({"y": np.tile(["S", "U"], 300)}, "invalid-y"),
        ({"y": np.tile([0, 1], 300), "pairs": [(0, 1)]}, "invalid-y"),
        ({"y": [(0, 1), (2, 3)]}, "dimension-mismatch"),
        ({"y": np.arange(600) < 301}, "dimension-mismatch"),
        ({"y": np.zeros(600)}, "empty-data"),
    ],
)
def test_supervision(study, given, code):
    refused(code, lambda: SUClassifier().fit(study.X, **given))


def test_an_empty_table():
    for X in (np.ones((0, 3)), pd.DataFrame()):
        refused("empty-data", lambda X=X: SUClassifier().fit(X, pairs=[(0, 1)]))


def test_a_dash_is_an_ordinary_file_name(tmp_path, monkeypatch, fitted):
    monkeypatch.chdir(tmp_path)
    fitted.save("-")
    assert SUClassifier.load("-").prior_ == fitted.prior_


def test_ids(survey):
    def fit(pairs, frame=survey):
        return lambda: SUClassifier(id="person").fit(frame, pairs=pairs)

    refused("unknown-id", fit([(7, 8)]), match="7")
    refused("empty-data", fit([("0007", None)]))
    refused("duplicate-id", fit([("0007", "0008")], pd.concat([survey, survey])))


def test_the_authors_y_is_neither_pairs_nor_labels(study):
    X, y = study.authors_form()
    refused("invalid-option", lambda: SUClassifier(estimator="likelihood").fit(X, y))
    model = SUClassifier(prior=0.7, lam=0.1).fit(X, y)
    refused("invalid-y", lambda: model.score(X, y + 1))
    with pytest.warns(SUWarning, match="score-without-labels"):
        assert model.score(X, y) == SUScorer()(model, X, y)


def test_messages_name_parameters_rather_than_flags(study):
    frame = pd.DataFrame({"a": [*map(str, study.X[1:, 0]), "refused"]})
    refused(
        "not-a-number",
        lambda: SUClassifier().fit(frame, pairs=study.pairs),
        "`missing`",
    )


def test_model_files(tmp_path, fitted):
    path = tmp_path / "model.json"
    refused("unreadable-file", lambda: SUClassifier.load(path), match="model.json")
    path.write_text("{}")
    refused("invalid-model", lambda: SUClassifier.load(path))
    with pytest.raises(NotFittedError):
        SUClassifier().save(path)
    with pytest.raises(SUError, match="nowhere"):
        fitted.save(tmp_path / "nowhere" / "model.json")


def test_strict_fails_on_a_warning_and_fits_nothing(study):
    model = SUClassifier(strict=True)
    with pytest.raises(SUError, match="constant-column") as caught:
        model.fit(np.column_stack([study.X, np.ones(600)]), pairs=study.pairs)
    assert caught.value.code == "strict" and not hasattr(model, "classes_")


def test_errors_are_value_errors_that_cross_processes():
    error = pickle.loads(pickle.dumps(InputError("some-code", "what happened")))
    assert isinstance(error, ValueError)
    assert (error.code, str(error)) == ("some-code", "what happened [some-code]")
