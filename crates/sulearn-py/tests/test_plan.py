"""Sizing a study."""

import json

import pandas as pd
import pytest

from sulearn import InputError, plan


def test_an_assumed_population_gives_the_commands_plan(command):
    found = plan(share=0.7, accuracy=0.95, columns=3, people=[100, 400], draws=3)
    small, large = found["sizes"]
    assert large["width"] < small["width"]
    assert large["accuracy"] == pytest.approx(0.95, abs=0.03)
    options = "plan --share 0.7 --accuracy 0.95 --columns 3 --people 100,400 --draws 3"
    assert found == json.loads(command(options + " --json"))
    assert "Randomised" in str(found) and "<svg" in found.to_html()


def test_a_pilot_gives_the_commands_plan(three, command, tmp_path):
    pilot = pd.DataFrame(three.X, columns=["a", "b", "c"]).round(3)
    pilot = pilot.assign(party=three.labels, town=pd.Categorical([1, 2, 3] * 200))
    pilot.to_csv(tmp_path / "pilot.csv", index=False)
    study = {
        "label": "party",
        "shared": "town",
        "people": 200,
        "pairs": 300,
        "draws": 2,
    }
    flags = " ".join(f"--{key} {value}" for key, value in study.items())
    theirs = command(f"plan pilot.csv {flags} --categorical town --json")
    assert plan(pilot, **study) == json.loads(theirs)
    categories = plan(pilot.astype({"party": "category"}), **study)
    assert categories["sizes"] == json.loads(theirs)["sizes"]


@pytest.mark.parametrize(
    ("given", "named"),
    [
        ({"accuracy": None}, "accuracy"),
        ({"accuracy": 0.2}, "accuracy"),
        ({"people": [100, 5]}, "people"),
        ({"people": 100.5}, "people"),
        ({"pairs": 50, "pairs_per_person": 1}, "not both"),
        ({"outside": None}, "`outside` is None"),
        ({"shared": "town"}, "needs a pilot"),
    ],
)
def test_faults_name_their_parameter(given, named):
    with pytest.raises(InputError, match=named):
        plan(**{"share": 0.7, "accuracy": 0.9} | given)
