"""Other people's classifiers, trained from pairs."""

import pickle

import numpy as np
import pandas as pd
import pytest
from conftest import nominate
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.svm import LinearSVC
from sklearn.tree import DecisionTreeClassifier
from threadpoolctl import threadpool_limits

from sulearn import (
    InputError,
    PairKFold,
    PairScorer,
    PairTrainedClassifier,
    SUClassifier,
    SUWarning,
    stack,
)


def test_trees_learn_a_curve_that_the_teacher_cannot():
    rng = np.random.default_rng(0)
    X, new = rng.normal(size=(2, 1200, 2))
    labels, truth = (np.where(x[:, 0] + x[:, 1] ** 2 > 0.2, 1, -1) for x in (X, new))
    pairs = nominate(labels, 1200, rng)
    trees = HistGradientBoostingClassifier(max_iter=40)
    with threadpool_limits(1):
        model = PairTrainedClassifier(trees, model="linear").fit(X, pairs=pairs)
        accuracy = model.score(new, truth)
        assert accuracy > clone(trees).fit(X, labels).score(new, truth) - 0.04
    assert accuracy > SUClassifier().fit(X, pairs=pairs).score(new, truth) + 0.08
    assert model.classes_.tolist() == [-1, 1] and not hasattr(trees, "classes_")
    assert model.report_["verdict"] == "reliable"
    assert model.report_["estimated_accuracy"] == pytest.approx(accuracy, abs=0.05)


@pytest.mark.parametrize(
    "estimator", [LogisticRegression(), KNeighborsClassifier(), LinearSVC()]
)
def test_any_classifier_learns_three_classes(three, estimator):
    model = PairTrainedClassifier(estimator, n_classes=3)
    model.fit(three.X, pairs=three.pairs)
    assert model.classes_.tolist() == [1, 2, 3]
    assert model.score(three.X, three.labels) > 0.94
    assert model.report_["verdict"] == "reliable"
    assert_allclose(model.shares_, np.bincount(three.labels)[1:] / 600, atol=0.04)
    assert hasattr(model, "predict_proba") == hasattr(estimator, "predict_proba")
    assert (model.posterior_.argmax(axis=1) + 1 == three.labels).mean() > 0.97
    copy = pickle.loads(pickle.dumps(model))
    assert_array_equal(copy.predict(three.X), model.predict(three.X))


def test_the_verdict_is_on_the_classifier_and_not_its_teacher(study):
    # The tree recites its lesson from the one column that is noise.
    noise = FunctionTransformer(lambda X: X[:, 2:])
    for useless in (DummyClassifier(), make_pipeline(noise, DecisionTreeClassifier())):
        with pytest.warns(SUWarning):
            model = PairTrainedClassifier(useless).fit(study.X, pairs=study.pairs)
        assert model.report_["verdict"] == "no-signal"


@pytest.mark.filterwarnings("ignore::sulearn.SUWarning")
def test_pairs_that_say_nothing_give_no_signal(study):
    pairs = np.random.default_rng(0).permutation(600).reshape(-1, 2)
    model = PairTrainedClassifier(DecisionTreeClassifier()).fit(study.X, pairs=pairs)
    assert model.report_["verdict"] == "no-signal"


def test_every_form_of_supervision_teaches(study):
    model = PairTrainedClassifier(LogisticRegression(), no_verdict=True)
    for given in (
        {"similar": study.members},
        {"dissimilar_pairs": study.dissimilar_pairs},
        {"groups": study.labels * (1 + np.arange(600) // 6)},
        {"pairs": study.pairs, "sample_weight": np.linspace(1, 2, 600)},
    ):
        assert model.fit(study.X, **given).score(study.X, study.labels) > 0.96, given
    assert model.report_["verdict"] is None


def test_a_pipeline_learns_from_raw_text(study):
    rng = np.random.default_rng(0)
    common, own = "the of and to in it was for".split(), {1: "goal", -1: "vote"}
    texts = [
        " ".join([*rng.choice(common, 6), *(f"{own[y]}{n}" for n in rng.choice(9, 3))])
        for y in study.labels
    ]
    pipeline = make_pipeline(TfidfVectorizer(), LogisticRegression())
    model = PairTrainedClassifier(pipeline).fit(texts, pairs=study.pairs)
    assert model.predict(["goal1 and goal2", "the vote3 vote4"]).tolist() == [1, -1]
    assert model.score(pd.Series(texts), study.labels) > 0.97
    assert model.report_["verdict"] == "reliable"


def test_ids_and_known_classes_are_kept_from_the_classifier(study):
    truth, ids = np.where(study.labels == 1, "for", "not"), np.arange(600) + 1000
    frame = pd.DataFrame(study.X, columns=["a", "b", "c"]).assign(id=ids)
    frame["told"] = pd.Series(truth[:50])
    model = PairTrainedClassifier(LogisticRegression(), id="id", known_column="told")
    model.fit(frame, pairs=ids[study.pairs])
    assert model.estimator_.feature_names_in_.tolist() == ["a", "b", "c"]
    assert model.classes_.tolist() == ["for", "not"]
    new = frame[["c", "b", "a"]]
    assert model.score(new, truth) > 0.96
    likeliest = model.predict_proba(new).argmax(axis=1)
    assert_array_equal(model.classes_[likeliest], model.predict(new))
    assert_array_equal(model.decision_function(new) > 0, likeliest)


def test_the_seed_fixes_a_random_classifier(study):
    def fit():
        model = PairTrainedClassifier(RandomForestClassifier(5), no_verdict=True)
        return model.fit(study.X, pairs=study.pairs).predict_proba(study.X)

    assert_array_equal(fit(), fit())


@pytest.mark.filterwarnings("ignore::sulearn.SUWarning")
def test_a_search_tunes_the_classifier(three):
    model = PairTrainedClassifier(
        DecisionTreeClassifier(min_samples_leaf=20),
        n_classes=3,
        model="linear",
        no_verdict=True,
    )
    grid = {"estimator__max_depth": [1, 3]}
    search = GridSearchCV(
        model, grid, scoring=PairScorer(), cv=PairKFold(2), error_score="raise"
    )
    search.fit(*stack(three.X, pairs=three.pairs))
    assert search.best_params_ == {"estimator__max_depth": 3}


def test_faults_of_the_classifier_reach_the_caller(study):
    with pytest.raises(InputError, match="classifier"):
        PairTrainedClassifier(LinearRegression()).fit(study.X, pairs=study.pairs)
    model = PairTrainedClassifier(LogisticRegression(C=-1))
    with pytest.raises(ValueError, match="'C' parameter"):
        model.fit(study.X, pairs=study.pairs)
    assert not hasattr(model, "classes_")
