"""With validation rows, choices are made by those. And the other new settings, below the window."""

import csv

import numpy as np
import pytest

import nnsim
from nnsim.analysis.comparison import differences
from nnsim.analysis.dense.health import examine
from nnsim.files.spreadsheet import export_points
from nnsim.model.edits import data, points
from nnsim.model.edits.settings import configure
from nnsim.model.evaluation import assess
from tests.setups import on, sweep_of, swept


def findings(experiment):
    return {finding.key: finding for finding in examine(assess(experiment)).findings}


def test_overfitting_is_found_by_the_validation_rows_alone():
    start = on("moons", (32, 32), count=80, noise=0.5, test_fraction=0.05, validation_fraction=0.55)
    cause = findings(nnsim.train(start, 600))["overfitting"].cause
    assert "validation loss has risen" in cause and "test" not in cause
    few = on("moons", (32, 32), count=80, noise=0.5, test_fraction=0.55, validation_fraction=0.05)
    assert "overfitting" not in findings(nnsim.train(few, 600))


@pytest.mark.parametrize(
    ("settings", "cause"), [({"half_life": 1}, "half-life"), ({"optimizer": "sgd", "clip": 1e-4}, "Clipping")]
)
def test_health_names_a_half_life_or_a_clip_that_stops_training(settings, cause):
    stuck = nnsim.train(on("circle", **settings), 100)
    finding = findings(stuck)["stuck"]
    assert cause in finding.cause
    assert nnsim.evaluate(nnsim.train(finding.remedy.action(stuck), 1000)).train_accuracy > 0.9


@pytest.mark.parametrize("knob", ["momentum", "clip", "half_life"])
def test_a_sweep_turns_the_setting_and_scores_by_the_validation_rows(knob):
    base = on("moons", noise=0.4, validation_fraction=0.3)
    sweep = swept(base, knob, (0.1, 0.8), 1, 5)
    assert "validation points" in sweep.measure()
    assert [getattr(trial.experiment.settings, knob) for trial in sweep.trials] == [0.1, 0.8]
    assert all(trial.score == nnsim.evaluate(trial.experiment).validation_accuracy for trial in sweep.trials)


def test_a_sweep_of_a_momentum_that_is_not_used_is_refused():
    with pytest.raises(nnsim.NnsimError, match="SGD has none"):
        sweep_of(on("moons", optimizer="sgd"), "momentum", (0.5, 0.9), 2, 5)


def test_compare_names_each_difference():
    pinned = on("moons", validation_fraction=0.1)
    now = configure(data.set_validation_share(pinned, 0.25), momentum=0.5, clip=1, half_life=30)
    assert differences(pinned, now) == [
        *("momentum 0.9 → 0.5", "gradient clipping 0 → 1", "half-life 0 → 30", "validation share 10% → 25%")
    ]
    moved = points.mark_as_validation(pinned, pinned.dataset.ids[pinned.dataset.train][:1])
    assert differences(pinned, moved) == ["the points"]


def test_the_points_file_names_all_three_sets(tmp_path):
    export_points(experiment := on("moons", validation_fraction=0.3), tmp_path / "a.csv")
    sets = np.array([row["set"] for row in csv.DictReader((tmp_path / "a.csv").read_text("utf-8-sig").splitlines())])
    assert all(
        np.array_equal(sets == side, getattr(experiment.dataset, side)) for side in ("train", "validation", "test")
    )
