"""scikit-learn's machinery."""

import pickle
import warnings

import numpy as np
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import config_context
from sklearn.base import clone
from sklearn.model_selection import (
    GridSearchCV,
    KFold,
    cross_val_predict,
    cross_val_score,
)
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from sulearn import (
    InputError,
    PairKFold,
    PairScorer,
    SUClassifier,
    SUScorer,
    SUWarning,
    stack,
)


def test_clone_and_pickle(study, fitted):
    params = {"lam": [0.1, 1], "known": {0: "a"}, "ignore": ["x"], "seed": 3}
    assert params.items() <= clone(SUClassifier(**params)).get_params().items()
    assert not hasattr(clone(fitted), "coef_")
    copy = pickle.loads(pickle.dumps(fitted))
    assert_array_equal(
        copy.decision_function(study.X), fitted.decision_function(study.X)
    )
    assert copy.report_ == fitted.report_ and str(copy.report_) == str(fitted.report_)


def test_a_pipeline_passes_pairs_on(study):
    pipeline = make_pipeline(StandardScaler(), SUClassifier())
    pipeline.fit(study.X, suclassifier__pairs=study.pairs)
    scaled = StandardScaler().fit_transform(study.X)
    direct = SUClassifier().fit(scaled, pairs=study.pairs)
    assert_array_equal(pipeline.predict_proba(study.X), direct.predict_proba(scaled))


def test_stacked_rows_fit_as_separate_points_in_any_order(study):
    X, y = stack(study.X, pairs=study.pairs, dissimilar_pairs=study.dissimilar_pairs)
    rows = np.random.default_rng(0).permutation(len(y))
    dissimilar = study.X[study.dissimilar_pairs.ravel()]
    direct = SUClassifier().fit(study.X, similar=study.members, dissimilar=dissimilar)
    shuffled = SUClassifier().fit(X[rows], y[rows])
    assert shuffled.report_["estimator"] == "likelihood"
    assert_allclose(shuffled.coef_, direct.coef_, atol=1e-4)


def test_frames_are_stacked_by_name(study, survey):
    members = survey.iloc[study.pairs.ravel(), ::-1]
    X, y = stack(survey, similar=members)
    assert X.equals(stack(survey, pairs=study.pairs)[0])
    assert SUClassifier(id="person").fit(X, y).score(survey, study.labels) > 0.93
    numbers = pl.DataFrame(study.X, schema=["a", "b", "c"])
    assert_array_equal(
        stack(numbers, pairs=study.pairs)[0], np.vstack([study.X, study.members])
    )
    with pytest.raises(InputError, match="columns of X"):
        stack(survey, similar=members.drop(columns="age"))


@pytest.mark.parametrize("stacked", [True, False])
def test_folds_partition_the_rows_and_keep_pairs_whole(study, stacked):
    X, y = stack(study.X, pairs=study.pairs)
    folds = list(PairKFold(4).split(X, y if stacked else y[:, 0]))
    assert sorted(np.concatenate([test for _, test in folds])) == list(range(len(X)))
    for train, test in folds:
        assert sorted([*train, *test]) == list(range(len(X)))
        assert set(y[train, 1]) & set(y[test, 1]) == {-1}
        assert (y[test, 0] == 0).sum() == 150
        assert abs((y[test, 0] == 1).sum() / 2 - len(study.pairs) / 4) < 1
    assert not np.array_equal(next(PairKFold(4, seed=1).split(X, y))[1], folds[0][1])


def test_the_scorer_is_one_minus_the_papers_risk(study, fitted):
    X, y = study.authors_form()
    s, u = (fitted.predict(x) == -1 for x in (study.members, study.X))
    risk = (0.58 * (2 * s.mean() - 1) + 0.7 * (~u).mean() - 0.3 * u.mean()) / 0.4
    assert SUScorer(prior=0.7)(fitted, X, y) == pytest.approx(1 - risk)
    assert SUScorer()(fitted, X, y) == SUScorer(prior=fitted.prior_)(fitted, X, y)


def test_a_grid_search_rejects_the_useless_setting(study):
    X, y = stack(study.X, pairs=study.pairs)
    pipeline = make_pipeline(StandardScaler(), SUClassifier(prior=0.7, lam=0.1))
    grid = {"suclassifier__ignore": [[0, 1], None]}
    search = GridSearchCV(
        pipeline,
        grid,
        scoring=SUScorer(),
        cv=PairKFold(3),
        n_jobs=2,
        error_score="raise",
    )
    search.fit(X, y)
    assert search.best_params_ == {"suclassifier__ignore": None}
    assert (search.predict(study.X) == study.labels).mean() > 0.96
    assert SUScorer()(search, X, y) == SUScorer(0.7)(search, X, y)


def test_the_authors_form_cross_validates_with_the_usual_folds(study):
    model = SUClassifier(prior=0.7, lam=0.1)
    scores = cross_val_score(
        model, *study.authors_form(), scoring=SUScorer(), cv=7, error_score="raise"
    )
    assert np.isfinite(scores).all() and scores.mean() > 0.8
    with pytest.warns(SUWarning, match="score-without-labels"):
        assert_array_equal(cross_val_score(model, *study.authors_form(), cv=7), scores)


def test_splits_that_break_pairs_are_refused(study):
    X, y = stack(study.X, pairs=study.pairs)
    train, _ = next(KFold(shuffle=True, random_state=0).split(X))
    with pytest.raises(InputError, match="PairKFold"):
        SUClassifier().fit(X[train], y[train])
    with pytest.raises(InputError, match=r"sulearn\.stack"):
        SUClassifier().fit(study.X[:480], pairs=study.pairs)
    with pytest.raises(InputError, match="3 pairs cannot fill 5 folds"):
        next(PairKFold().split(*stack(study.X, pairs=study.pairs[:3])))


@pytest.fixture
def routing():
    with config_context(enable_metadata_routing=True):
        yield


def test_a_pipeline_routes_pairs_and_transforms_separate_points(study, routing):
    X, members = 100 + 5 * study.X, 100 + 5 * study.members
    scaler = StandardScaler().fit(X)
    pipeline = make_pipeline(
        StandardScaler(), SUClassifier(), transform_input=["similar"]
    )
    direct = SUClassifier().fit(scaler.transform(X), similar=scaler.transform(members))
    assert_array_equal(pipeline.fit(X, similar=members)[-1].coef_, direct.coef_)
    pipeline.fit(X, pairs=study.pairs)
    assert_array_equal(
        pipeline.predict_proba(X, pairs=study.pairs),
        pipeline[-1].predict_proba(scaler.transform(X), pairs=study.pairs),
    )


def test_points_that_bypass_a_pipelines_steps_are_not_called_reliable(study):
    pipeline = make_pipeline(StandardScaler(), SUClassifier())
    with pytest.warns(SUWarning):
        pipeline.fit(2 + study.X, suclassifier__similar=2 + study.members)
    assert pipeline[-1].report_["verdict"] != "reliable"


@pytest.mark.parametrize(
    "kinds", [["pairs"], ["dissimilar_pairs"], ["pairs", "dissimilar_pairs"]]
)
def test_cross_val_predict_gives_scores_for_each_kind_of_pairs(study, kinds):
    X, y = stack(study.X, **{kind: getattr(study, kind) for kind in kinds})
    model = SUClassifier(loss="squared", prior=0.7, lam=0.1, no_verdict=True)
    scores = cross_val_predict(model, X, y, cv=PairKFold(), method="decision_function")
    classes = cross_val_predict(model, X, y, cv=PairKFold())
    assert_array_equal(np.where(scores >= 0, 1, -1), classes)
    assert (classes[:600] == study.labels).mean() > 0.9


def test_only_the_likelihood_has_probabilities_even_before_a_fit():
    assert hasattr(SUClassifier(), "predict_proba")
    for params in ({"estimator": "unbiased"}, {"loss": "squared"}, {"solver": "osqp"}):
        assert not hasattr(SUClassifier(**params), "predict_proba")


@pytest.mark.filterwarnings("ignore::sulearn.SUWarning")
def test_the_pair_scorer_ranks_models_on_nominated_pairs(overlapping):
    search = GridSearchCV(
        SUClassifier(),
        {"ignore": [0, None]},
        scoring=PairScorer(),
        cv=PairKFold(3),
        error_score="raise",
    )
    search.fit(*stack(overlapping.X, pairs=overlapping.pairs))
    useless, useful = search.cv_results_["mean_test_score"]
    assert abs(useless) < 0.02 and useful > 0.05


def test_the_pair_scorer_takes_scores_that_are_no_probabilities(study, fitted):
    X, y = stack(study.X, pairs=study.pairs, dissimilar_pairs=study.dissimilar_pairs)
    paper = SUClassifier(loss="squared", prior=0.7).fit(X, y)
    assert PairScorer()(paper, X, y) == pytest.approx(
        PairScorer()(fitted, X, y), abs=0.08
    )


def test_the_papers_scorer_warns_of_nominated_pairs_alone(study, fitted, overlapping):
    X, y = stack(overlapping.X, pairs=overlapping.pairs)
    with pytest.warns(SUWarning, match="PairScorer.*looks-nominated"):
        SUScorer()(SUClassifier().fit(X, y), X, y)
    with warnings.catch_warnings(action="error"):
        SUScorer()(fitted, *stack(study.X, pairs=study.pairs))
