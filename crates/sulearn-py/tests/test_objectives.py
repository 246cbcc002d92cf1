"""The objectives, as other people's optimisers see them."""

import numpy as np
import pandas as pd
import pytest
from conftest import nominate
from numpy.testing import assert_allclose
from scipy.optimize import minimize
from scipy.special import expit
from sklearn.tree import DecisionTreeRegressor

from sulearn import InputError, PairLikelihood, UnbiasedRisk


def assert_gradient(objective, shape):
    rng, step = np.random.default_rng(0), 1e-6
    scores = rng.normal(size=shape)
    gradient = objective(scores)[1]
    assert gradient.shape == shape
    for direction in rng.normal(size=(3, *shape)):
        up, down = (objective(scores + s * direction)[0] for s in (step, -step))
        slope = (up - down) / (2 * step)
        assert (gradient * direction).sum() == pytest.approx(slope, abs=1e-7)


def test_the_risk_is_the_papers(study):
    f = np.random.default_rng(0).normal(size=600)
    positive, negative = np.logaddexp(0, -f), np.logaddexp(0, f)
    similar = 0.58 * (positive - negative)[study.pairs].mean()
    expected = (similar + (0.7 * negative - 0.3 * positive).mean()) / 0.4
    risk = UnbiasedRisk(study.X, pairs=study.pairs, prior=0.7)
    assert risk(f)[0] == pytest.approx(expected)
    apart = UnbiasedRisk(study.X, similar=study.members, prior=0.7)
    assert apart(np.append(f, f[study.pairs]))[0] == pytest.approx(expected)
    assert apart.start().shape == (600 + study.pairs.size,)


@pytest.mark.parametrize("loss", ["squared", "double-hinge", "logistic"])
def test_the_risks_gradient(study, loss):
    given = {"pairs": study.pairs, "dissimilar_pairs": study.dissimilar_pairs}
    assert_gradient(UnbiasedRisk(study.X, prior=0.7, loss=loss, **given), (600,))


def test_the_likelihoods_gradient(study, three):
    frame = pd.DataFrame(study.X).assign(town=np.tile(["Ayr", "Bude"], 300))
    for design in ("random", "nominated"):
        for more in (
            {"dissimilar_pairs": study.dissimilar_pairs},
            {"groups": np.arange(600) // 3},
            {"control": "town"},
        ):
            objective = PairLikelihood(frame, pairs=study.pairs, design=design, **more)
            assert_gradient(objective, (600,))
    objective = PairLikelihood(
        three.X, pairs=three.pairs, n_classes=3, design="nominated"
    )
    assert_gradient(objective, (600, 3))


def test_the_likelihood_of_certain_scores_follows_from_counting():
    # Of two equal classes, a true pair is twice as likely as a chance one, and a tenth
    # of the pairs are taken to be chance ones.
    labels = np.tile([1, -1], 500)
    pairs = np.arange(1000).reshape(-1, 2, 2).transpose(0, 2, 1).reshape(-1, 2)
    objective = PairLikelihood(labels[:, None], pairs=pairs, design="nominated")
    assert objective(30.0 * labels)[0] == pytest.approx(-np.log(1.9), abs=0.01)
    assert objective(np.zeros(1000))[0] == pytest.approx(0, abs=1e-9)


def test_another_optimiser_finds_the_classes(study):
    rows = np.column_stack([study.X, np.ones(600)])
    for objective in (
        PairLikelihood(study.X, pairs=study.pairs),
        UnbiasedRisk(study.X, pairs=study.pairs, loss="squared"),
    ):

        def loss(w, objective=objective):
            value, gradient = objective(rows @ w)
            return value + 0.005 * w @ w, rows.T @ gradient + 0.01 * w

        found = minimize(loss, [0.3, 0, 0.3, 0], jac=True).x
        assert (np.sign(rows @ found) == study.labels).mean() > 0.95


def test_boosting_from_the_start_learns_what_a_line_cannot():
    rng = np.random.default_rng(0)
    X, new = rng.normal(size=(2, 1500, 2))
    labels, truth = (x[:, 0] + x[:, 1] ** 2 > 0.3 for x in (X, new))
    objective = PairLikelihood(X, pairs=nominate(labels, 1500, rng))
    scores, predicted = objective.start(), objective.start(new)
    assert_allclose(expit(predicted), objective.classifier.predict_proba(new)[:, 1])
    before = ((predicted > 0) == truth).mean()
    for _ in range(60):
        tree = DecisionTreeRegressor(max_depth=4, min_samples_leaf=20, random_state=0)
        tree.fit(X, -1500 * objective(scores)[1])
        scores, predicted = scores + tree.predict(X), predicted + tree.predict(new)
    assert ((predicted > 0) == truth).mean() > max(0.93, before + 0.08)


def test_faults_are_errors(study):
    objective = PairLikelihood(study.X, pairs=study.pairs, design="random")
    with pytest.raises(InputError, match=r"give \(600,\)"):
        objective(np.zeros(599))
    risk = UnbiasedRisk(study.X, pairs=study.pairs, prior=0.7)
    for loss in (objective, risk):
        with pytest.raises(InputError, match="non-finite"):
            loss(np.full(600, np.nan))
    with pytest.raises(InputError, match="no pairs"):
        PairLikelihood(study.X, design="random")
    with pytest.raises(InputError, match="invalid-prior"):
        UnbiasedRisk(study.X, pairs=study.pairs, prior=0.5)
