"""What a fit infers of its own rows and pairs, and what follows an earlier model."""

import numpy as np
import pandas as pd
import pytest
from conftest import gaussians
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

from sulearn import InputError, PairTrainedClassifier, SUClassifier


@pytest.fixture(scope="module")
def parties():
    return gaussians(600, [0.2, 0.5, 0.3], 2 * np.eye(3))


def test_the_posterior_and_its_draws_follow_the_sorted_classes(parties):
    truth = np.array(["c", "a", "b"])[parties.labels - 1]
    known = np.where(np.arange(600) < 40, truth, None)
    model = SUClassifier(n_classes=3, draws=60)
    model.fit(parties.X, pairs=parties.pairs, known_classes=known)
    assert_allclose(model.posterior_.sum(axis=1), 1)
    assert (model.classes_[model.posterior_.argmax(axis=1)] == truth).mean() > 0.93
    draws = model.draw_classes(60)
    assert draws.shape == (60, 600) and len(np.unique(draws, axis=0)) > 30
    drawn = (draws[..., None] == model.classes_).mean(axis=0)
    assert np.abs(drawn - model.posterior_).mean() < 0.02
    with pytest.raises(InputError, match="draws=5000"):
        model.draw_classes(5000)


def test_wrong_pairs_get_low_probabilities_and_weights_help_to_find_them(study):
    pairs = np.vstack([study.pairs, study.dissimilar_pairs[:80]])
    holds = np.arange(len(pairs)) < len(study.pairs)
    noisy = study.X + np.random.default_rng(1).normal(0, 1.5, study.X.shape)
    plain = SUClassifier().fit(noisy, pairs=pairs)
    assert_array_equal(plain.pairs_, pairs)
    without = roc_auc_score(holds, plain.pair_probabilities_)
    sure = np.where(holds, 1e6, -3.0)
    frame = pd.DataFrame({"a": pairs[:, 0], "b": pairs[:, 1], "sure": sure})
    named = SUClassifier(pair_weight="sure").fit(noisy, pairs=frame)
    given = SUClassifier().fit(noisy, pairs=pairs, pair_weight=sure)
    assert_array_equal(named.pair_probabilities_, given.pair_probabilities_)
    assert 0.75 < without < roc_auc_score(holds, named.pair_probabilities_)
    with pytest.raises(InputError, match="pair"):
        SUClassifier().fit(noisy, pairs=pairs, pair_weight=sure[1:])
    with pytest.raises(InputError, match="goes with `pairs`"):
        SUClassifier(pair_weight="sure").fit(noisy, similar=study.members)


def test_like_keeps_the_numbers_of_classes_whose_sizes_have_changed(parties, tmp_path):
    first = SUClassifier(n_classes=3).fit(parties.X, pairs=parties.pairs)
    first.save(tmp_path / "first.json")
    later, centres = (
        gaussians(600, [0.5, 0.2, 0.3], 2 * np.eye(3), seed=1),
        2 * np.eye(3),
    )
    assert first.predict(centres).tolist() == [3, 1, 2]
    for like in (first, tmp_path / "first.json"):
        again = clone(SUClassifier(n_classes=3, like=like)).fit(
            later.X, pairs=later.pairs
        )
        assert again.predict(centres).tolist() == [3, 1, 2]
        assert_allclose(again.shares_, [0.2, 0.3, 0.5], atol=0.06)
        assert_allclose(again.posterior_.mean(axis=0), again.shares_, atol=0.03)
    with pytest.raises(InputError, match="3 classes"):
        SUClassifier(like=first).fit(later.X, pairs=later.pairs)


def test_a_trained_classifier_takes_an_earlier_models_numbers(parties):
    centres = 2 * np.eye(3)
    first = PairTrainedClassifier(LogisticRegression(), n_classes=3, model="linear")
    assert first.fit(parties.X, pairs=parties.pairs).predict(centres).tolist() == [
        3,
        1,
        2,
    ]
    later = gaussians(600, [0.5, 0.2, 0.3], centres, seed=1)
    again = clone(first).set_params(like=first).fit(later.X, pairs=later.pairs)
    assert again.predict(centres).tolist() == [3, 1, 2]
    assert again.predict_proba(centres).argmax(axis=1).tolist() == [2, 0, 1]
    assert_allclose(again.shares_, [0.2, 0.3, 0.5], atol=0.06)
    assert_allclose(again.posterior_.mean(axis=0), again.shares_, atol=0.03)


def test_the_tables_hold_the_reports_figures(fitted, tmp_path):
    fitted.report_.save_tables(tmp_path / "tables")
    shares = pd.read_csv(tmp_path / "tables" / "shares.csv").sort_values("class")
    assert_allclose(shares["share"], fitted.shares_)
    assert_allclose(shares[["low", "high"]], fitted.share_intervals_)
    assert fitted.report_["convergence"]["rhat"] < 1.1


def test_the_papers_estimator_has_no_posterior(study):
    model = SUClassifier().fit(study.X, pairs=study.pairs)
    model.set_params(loss="squared").fit(study.X, pairs=study.pairs)
    assert not hasattr(model, "posterior_")
    with pytest.raises(InputError, match="no posterior"):
        model.draw_classes(2)
