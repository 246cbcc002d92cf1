"""SciPy's sparse matrices."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse

from sulearn import InputError, SUClassifier, stack


@pytest.fixture(scope="module")
def words(study):
    """Counts of 60 words, of which each class prefers 20."""
    rates = np.full((600, 60), 0.05)
    rates[study.labels == 1, :20] = rates[study.labels == -1, 20:40] = 0.35
    return sparse.csr_array(np.random.default_rng(0).poisson(rates))


def test_word_counts_are_classed_in_any_format(study, words):
    model = SUClassifier().fit(words, pairs=study.pairs)
    assert model.score(words, study.labels) > 0.96
    scores = model.decision_function(words)
    for X in (words.tocsc(), sparse.coo_matrix(words, dtype="f4"), words.toarray()):
        assert_allclose(model.decision_function(X), scores, atol=1e-9)
    with pytest.raises(InputError, match="59 features"):
        model.predict(words[:, 1:])


def test_the_papers_estimator_gives_the_dense_answer(study, words):
    model = SUClassifier(loss="squared", prior=0.7, lam=0.1, scale="none")
    members = words[study.pairs.ravel()]
    dense = model.fit(words.toarray(), similar=members.toarray()).coef_
    assert_allclose(model.fit(words, similar=members).coef_, dense, atol=1e-7)


def test_a_matrix_too_wide_to_be_dense_stays_sparse(study, words, tmp_path):
    # 200,000 rows of a million columns would take 1.6 TB.
    shape = (600, 1_000_000)
    wide = sparse.csr_array((words.data, words.indices * 16_000, words.indptr), shape)
    model = SUClassifier(scale="none").fit(wide, pairs=study.pairs)
    assert model.n_features_in_ == shape[1] and model.score(wide, study.labels) > 0.96
    scores = model.decision_function(wide)
    assert_allclose((wide @ model.coef_.T).toarray()[:, 0] + model.intercept_, scores)
    tall = sparse.vstack([wide, sparse.csr_array((199_400, shape[1]))])
    model.save(tmp_path / "model.json")
    loaded = SUClassifier.load(tmp_path / "model.json")
    assert_array_equal(loaded.decision_function(tall)[:600], scores)


def test_entries_may_be_unsorted_or_repeated_and_are_left_so(fitted):
    X = sparse.csr_array(([1.0, 2.0, 3.0], [2, 0, 2], [0, 3]), (1, 3))
    assert_allclose(fitted.decision_function(X), fitted.decision_function([[2, 0, 4]]))
    assert X.indices.tolist() == [2, 0, 2]
    with pytest.raises(InputError, match="non-finite"):
        fitted.predict(X * np.inf)


def test_stack_takes_sparse_rows_and_texts(words):
    X, y = stack(words, pairs=[(5, 2)])
    assert sparse.issparse(X) and (X[600:] != words[[5, 2]]).nnz == 0
    assert y[599:].tolist() == [[0, -1], [1, 0], [1, 0]]
    texts, _ = stack(["a", "b", "c"], pairs=[(2, 0)], dissimilar=["d", "e"])
    assert texts == ["a", "b", "c", "c", "a", "d", "e"]
