"""Classing rows by their own pairs too, and pairs as graphs."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from conftest import nominate
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse

from sulearn import InputError, SUClassifier, stack


@pytest.fixture(scope="module")
def model(overlapping):
    return SUClassifier().fit(overlapping.X, pairs=overlapping.pairs)


def test_own_pairs_beat_the_features(overlapping, model):
    X, labels, pairs = overlapping.X, overlapping.labels, overlapping.pairs
    classes = model.predict(X, pairs=pairs)
    assert (classes == labels).mean() > model.score(X, labels) + 0.08
    probabilities = model.predict_proba(X, pairs=pairs)
    assert_array_equal(model.classes_[probabilities.argmax(axis=1)], classes)
    assert_array_equal(model.decision_function(X, pairs=pairs) >= 0, classes == 1)
    alone = np.setdiff1d(np.arange(len(X)), pairs)
    assert_allclose(probabilities[alone], model.predict_proba(X)[alone], atol=0.02)


def test_each_kind_of_tie_moves_an_unsure_row_its_way(model):
    unsure = -model.intercept_[0] / model.coef_[0, 0]
    X = np.array([[unsure, 0], [4, 0], [-4, 0]])
    for tie, expected in (
        ({"pairs": [(0, 1)]}, 1),
        ({"pairs": [(0, 2)]}, -1),
        ({"dissimilar_pairs": [(0, 1)]}, -1),
        ({"dissimilar_pairs": [(0, 2)]}, 1),
        ({"groups": ["g", "g", None]}, 1),
        ({"groups": [7, np.nan, 7]}, -1),
    ):
        assert model.predict_proba(X, **tie)[0, int(expected == 1)] > 0.7, tie


def test_ties_by_id_and_from_columns_are_those_by_position(overlapping, model):
    X, ids = overlapping.X, np.array([f"p{n}" for n in range(800)])
    frame = pd.DataFrame(X, columns=["a", "b"]).assign(id=ids)
    named = SUClassifier(id="id").fit(frame, pairs=ids[overlapping.pairs])
    expected = model.predict_proba(X[:4], pairs=[(0, 1), (3, 2)])
    new = frame[:4].assign(friend=["p1", None, "stranger", "p2"])
    assert_allclose(
        named.predict_proba(new, pairs=[("p0", "p1"), ("p3", "p2")]), expected
    )
    with pytest.raises(InputError, match="`unknown_ids`"):
        named.predict(new, pairs_from="friend")
    named.set_params(unknown_ids="skip")
    assert_allclose(named.predict_proba(new, pairs_from="friend"), expected)


def test_ties_are_checked(study, model):
    with pytest.raises(InputError, match="id-out-of-range"):
        model.predict(np.zeros((3, 2)), pairs=[(0, 3)])
    paper = SUClassifier(loss="squared", prior=0.7).fit(study.X, pairs=study.pairs)
    with pytest.raises(InputError, match="no-probabilities"):
        paper.predict(study.X, pairs=study.pairs)


def graphs(pairs, rows):
    one_way = sparse.coo_array((np.ones(len(pairs)), pairs.T), (rows, rows))
    both_ways = one_way + one_way.T
    return {
        "upper triangle": one_way,
        "with loops": sparse.csr_matrix(both_ways + sparse.eye(rows)),
        "dense": both_ways.toarray() > 0,
        "networkx": nx.Graph(pairs.tolist()),
        "directed": nx.Graph(pairs.tolist()).to_directed(),
        "multigraph": nx.MultiGraph(2 * pairs.tolist()),
        "edge index": np.hstack([pairs.T, pairs.T[::-1]]),
        "two lists": pairs.T.tolist(),
    }


def test_every_form_of_graph_holds_each_pair_once(study):
    def members(pairs):
        X, y = stack(np.arange(600)[:, None], pairs=pairs)
        return sorted(map(sorted, X[y[:, 0] == 1].reshape(-1, 2).tolist()))

    for form, graph in graphs(study.pairs, 600).items():
        assert members(graph) == sorted(study.pairs.tolist()), form


def test_graphs_fit_and_predict(study, fitted):
    forms = graphs(study.pairs, 600)
    expected = fitted.predict_proba(study.X, pairs=study.pairs)
    for form in ("with loops", "networkx", "edge index"):
        model = SUClassifier().fit(study.X, pairs=forms[form])
        assert model.report_["similar_pairs"] == len(study.pairs)
        found = model.predict_proba(study.X, pairs=forms[form])
        assert_allclose(found, expected, atol=1e-3)


def test_a_graphs_nodes_are_ids_if_there_are_ids(study, survey):
    graph = nx.Graph(survey["person"].to_numpy()[study.pairs].tolist())
    model = SUClassifier(id="person").fit(survey, pairs=graph)
    assert model.score(survey, study.labels) > 0.93
    with pytest.raises(InputError, match="`id`"):
        SUClassifier().fit(study.X, pairs=graph)


def test_a_matrix_that_is_no_adjacency_is_refused(study):
    with pytest.raises(InputError, match="600 rows"):
        SUClassifier().fit(study.X, pairs=sparse.eye(599, k=1))
    with pytest.raises(InputError, match="dissimilar_pairs"):
        SUClassifier().fit(study.X, pairs=-sparse.eye(600, k=1))


def test_new_pairs_that_are_all_arbitrary_do_little_harm(overlapping, model):
    X, labels = overlapping.X, overlapping.labels
    for seed in range(6):
        pairs = np.random.default_rng(seed).integers(len(X), size=(3600, 2))
        pairs = np.unique(np.sort(pairs[pairs[:, 0] != pairs[:, 1]]), axis=0)
        with_pairs = (model.predict(X, pairs=pairs) == labels).mean()
        assert with_pairs > model.score(X, labels) - 0.04


def test_looped_pairs_split_rows_whose_columns_say_nothing(overlapping, model):
    # Three sound pairs a row connect nearly all of each class, and no row of the other.
    pairs = nominate(overlapping.labels, 2400, np.random.default_rng(0))
    found = model.predict(np.zeros_like(overlapping.X), pairs=pairs)
    agree = (found == overlapping.labels).mean()
    assert max(agree, 1 - agree) > 0.97
