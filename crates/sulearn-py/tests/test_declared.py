"""What a frame's dtypes and a graph's attributes declare."""

import networkx as nx
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from sulearn import InputError, PairLikelihood, SUClassifier, SUWarning
from sulearn._dask import _key, _with_ids
from sulearn._pairs import read_pairs

QUICK = {"lam": 0.1, "prior": 0.7, "loss": "squared", "no_verdict": True}


@pytest.fixture
def frame(study):
    steps = np.arange(len(study.X)) % 9
    return pd.DataFrame(study.X, columns=["a", "b", "c"]).assign(
        took=pd.to_timedelta(6 * steps, unit="h").where(steps > 0),
        day=pd.to_datetime(steps, unit="D", utc=True).tz_convert("Asia/Tokyo"),
        zone=pd.Categorical((steps % 3).astype(str)),
        owns=steps % 2 == 0,
    )


def test_every_kind_of_frame_scores_as_the_plain_numbers_do(study, frame):
    model = SUClassifier(**QUICK).fit(frame, pairs=study.pairs)
    assert model.features_.tolist()[3:] == [
        *("took", "day", "zone=0", "zone=1", "zone=2", "owns=True")
    ]
    # Durations are days, and 1970 began on day 25,569 of a spreadsheet.
    steps = np.arange(len(frame)) % 9
    plain = frame.assign(
        took=np.where(steps > 0, steps / 4, np.nan),
        day=25569.0 + steps,
        zone=steps % 3,
        owns=1 - steps % 2,
    )
    expected = model.decision_function(plain)
    shuffled = pa.Table.from_pandas(frame.set_axis(frame.index[::-1].to_numpy()))
    for table in (frame, pl.from_pandas(frame), shuffled):
        assert_allclose(model.decision_function(table), expected, atol=1e-9)
    from_arrow = SUClassifier(**QUICK).fit(shuffled, pairs=study.pairs)
    assert from_arrow.feature_names_in_.tolist() == list(frame.columns)
    assert_array_equal(from_arrow.coef_, model.coef_)


def test_a_categorical_control_of_the_objective_is_its_text(study, frame):
    frame = frame[["a", "b"]].assign(
        zone=frame["zone"].cat.rename_categories(list("xyz"))
    )
    found = [
        PairLikelihood(X, pairs=study.pairs, control="zone", design="random")(
            study.X[:, 0]
        )[0]
        for X in (frame, frame.astype({"zone": str}))
    ]
    assert found[0] == found[1]


def test_long_integers_stay_apart_beside_gaps(study):
    order = np.argsort(study.labels, kind="stable").argsort()
    values = [None if at % 4 == 3 else 2**60 + int(at) // 4 for at in order]
    for groups in (
        pl.Series(values),
        pd.Series(values, dtype="Int64"),
        pa.array(values),
    ):
        model = SUClassifier(lam=0.1).fit(study.X, groups=groups)
        assert model.report_["groups"] == len(order) // 4


def test_an_id_may_spell_nan_in_a_dask_frame(frame):
    ids = np.array(["Nan", "NAN", *(f"p{k}" for k in range(2, len(frame)))])
    part = frame[["a", "b", "c"]].assign(id=ids)
    assert _with_ids(part, 3, frozenset([_key("Nan")])).tolist() == [0, 1]


def test_negative_edges_are_no_similar_pairs(study):
    graph = nx.Graph(study.pairs.tolist())
    graph.add_edge(0, 599, sign=-1)
    with pytest.raises(InputError, match="signed graph"):
        SUClassifier().fit(study.X, pairs=graph)


def test_each_form_of_pairs_gives_its_weights():
    listed = [(0, 1, 2.0), (1, 3, 0.5), (2, 3, 7.0)]
    graph = nx.Graph()
    graph.add_weighted_edges_from(listed, weight="ties")
    for rows, weight in (
        (graph, "ties"),
        (pd.DataFrame(listed, columns=["a", "b", "ties"]), "ties"),
        (pl.DataFrame(listed, schema=["a", "b", "ties"], orient="row"), "ties"),
        (np.array(listed), 2),
        (listed, 2),
        (nx.to_numpy_array(graph, nodelist=range(4), weight="ties"), True),
    ):
        given = read_pairs(rows, weight=weight)[0]
        found = zip(np.sort(given.positions(4)).tolist(), given.weights, strict=True)
        assert sorted((a, b, w) for (a, b), w in found) == listed


def test_codes_are_missing_unless_the_column_is_as_is(study, frame):
    answers = 1.0 + np.arange(len(frame)) % 5
    coded, blank = (
        frame[["a", "b"]].assign(q=np.where(frame.index % 7 == 0, code, answers))
        for code in (9, np.nan)
    )
    expected = SUClassifier(**QUICK).fit(blank, pairs=study.pairs)
    found = SUClassifier(**QUICK).fit(coded, pairs=study.pairs)
    assert_array_equal(found.coef_, expected.coef_)
    kept = SUClassifier(as_is="q", **QUICK).fit(coded, pairs=study.pairs)
    assert kept.report_["columns"][2]["missing"] == 0


def test_a_loaded_model_repeats_a_weak_verdict(study, tmp_path):
    with pytest.warns(SUWarning):
        model = SUClassifier().fit(
            study.X, pairs=np.arange(600).reshape(2, -1).T[::-1] * 7 % 600
        )
    model.save(tmp_path / "model.json")
    loaded = SUClassifier.load(tmp_path / "model.json")
    assert loaded.verdict_ == "no-signal"
    with pytest.warns(SUWarning, match="verdict no-signal"):
        loaded.predict(study.X)
