"""The timeline, the loss surface, comparisons and sweeps."""

import itertools

import numpy as np
import pytest

import nnsim
from nnsim.analysis import timeline as timelines
from nnsim.analysis.bounds import Bounds
from nnsim.analysis.comparison import differences, followed
from nnsim.analysis.dense.comparing import KNOBS
from nnsim.analysis.dense.surface import surfaces
from nnsim.analysis.field import Slice, centres
from nnsim.analysis.timeline import Timeline
from nnsim.files.training_setup import Setup
from nnsim.model.dense import layers
from nnsim.model.dense.network import Parameter
from nnsim.model.edits import weights
from nnsim.model.edits.change import change
from nnsim.model.edits.settings import configure
from nnsim.model.training import Run
from tests.setups import on, sweep_of, swept

PLANE = Slice(Bounds(-3, 3, -3, 3), (0, 1), (0.0, 0.0))


def at(timeline, epoch, latest):
    return list(timeline.replayed(epoch, latest))[-1]


def test_the_timeline_replays_any_epoch_exactly_on_both_sides_of_an_edit():
    start = on("moons", count=60, dropout=0.1)
    before = nnsim.train(start, 20)
    edited = change(weights.set_parameters, {Parameter(0, 0, 0): 3.0})(before)
    latest = nnsim.train(edited, 20)
    timeline = (
        Timeline.of(start).extended(before, None, False).extended(edited, None, True).extended(latest, None, False)
    )
    assert at(timeline, 0, latest) is start
    assert at(timeline, 7, latest) == nnsim.train(start, 7)
    assert at(timeline, 20, latest).network == before.network
    assert at(timeline, 33, latest) == nnsim.train(edited, 13)


def test_a_saved_run_rewinds_to_its_start_only_if_it_was_never_edited():
    start = on("moons", count=60)
    trained = nnsim.train(start, 30)
    assert at(Timeline.of(trained), 11, trained) == nnsim.train(start, 11)
    assert Timeline.of(change(weights.cut, Parameter(0, 0, 0))(trained)).start == 30


def test_the_timeline_stays_bounded_and_never_replays_across_a_forgotten_edit(monkeypatch):
    monkeypatch.setattr(timelines, "MOST_CHECKPOINTS", 12)
    experiment = on("moons", count=20)
    timeline, truth = Timeline.of(experiment), {0: [experiment]}
    for epoch in range(1, 81):
        experiment = nnsim.train(experiment, 1)
        timeline, truth[epoch] = timeline.extended(experiment, None, False), [experiment]
        if epoch % 3 == 0:
            experiment = change(weights.set_parameters, {Parameter(0, 0): epoch / 100})(experiment)
            timeline = timeline.extended(experiment, None, True)
            truth[epoch].append(experiment)
        assert len(timeline.checkpoints) <= 12
    for epoch in range(81):
        shown = at(timeline, epoch, experiment)
        assert shown.network in [real.network for real in truth[shown.epoch]]


def test_the_timeline_keeps_to_its_bytes(monkeypatch):
    monkeypatch.setattr(timelines, "MOST_BYTES", 200_000)
    experiment = on("moons", (32, 32), count=20)
    timeline = Timeline.of(experiment)
    for _ in range(40):
        experiment = nnsim.train(experiment, 1)
        timeline = timeline.extended(experiment, None, False)
    assert sum(timelines.arrays_of(c.experiment for c in timeline.checkpoints).values()) <= 200_000
    assert at(timeline, 17, experiment).epoch == 17


def test_the_surface_is_the_training_loss_with_the_gradient_and_every_update_of_a_short_path():
    start = on("line", (), optimizer="sgd", learning_rate=0.1, batch_size=1000)
    trained, pair, bounds = nnsim.train(start, 6), (Parameter(0, 0, 0), Parameter(0, 0)), Bounds(-2, 2, -1, 3)
    *coarser, surface = surfaces(trained, Timeline.of(trained), pair, bounds, moving=False)
    side = len(surface.losses)
    assert all(len(earlier.losses) < side for earlier in coarser)
    there = weights.set_parameters(trained, {pair[0]: centres(-2, 2, side)[5], pair[1]: centres(3, -1, side)[2]})
    assert surface.losses[2, 5] == pytest.approx(nnsim.evaluate(there).train_loss)
    step = nnsim.train(trained, 1).network.parameters - trained.network.parameters
    assert surface.gradient == pytest.approx(-step / 0.1)
    for epoch in range(7):
        assert np.abs(surface.path - nnsim.train(start, epoch).network.parameters).sum(axis=1).min() == 0


def test_a_comparison_names_what_differs():
    pinned = on("moons")
    assert differences(pinned, nnsim.train(pinned, 3)) == []
    changed = layers.set_activation(configure(pinned, learning_rate=0.1, optimizer="sgd"), 0, "relu")
    assert differences(pinned, changed) == ["learning rate 0.01 → 0.1", "optimizer Adam → SGD", "Hidden 1 Tanh → ReLU"]
    assert differences(pinned, layers.resize_layer(pinned, 0, 6)) == ["shape 2-4-1 → 2-6-1"]


def test_the_pinned_run_follows_forwards_and_backwards_and_into_an_epoch():
    pinned = on("moons")
    reached = list(followed(pinned, None, 9))[-1]
    assert reached == nnsim.train(pinned, 9)
    assert list(followed(pinned, reached, 4))[-1] == nnsim.train(pinned, 4)
    run = Run(reached)
    run.advance(3)
    assert list(followed(pinned, reached, run.snapshot().exact_epoch))[-1] == run.snapshot()


def test_the_pinned_run_shows_itself_on_the_way_only_when_the_way_is_long(monkeypatch):
    pinned = on("moons")
    monkeypatch.setattr("nnsim.analysis.comparison.perf_counter", lambda: 0.0)
    assert [shown.epoch for shown in followed(pinned, None, 200)] == [200]
    monkeypatch.setattr("nnsim.analysis.comparison.perf_counter", itertools.count().__next__)
    updates = [shown.progress.updates for shown in followed(pinned, None, 200)]
    assert len(updates) > 1 and updates == sorted(set(updates)) and updates[-1] == 200 * pinned.updates_per_epoch


@pytest.mark.parametrize("knob", KNOBS)
def test_each_run_of_a_sweep_is_the_run_that_its_settings_and_seed_give(knob):
    sweep = sweep_of(nnsim.train(on("moons", count=60), 2), knob, KNOBS[knob].usual, 3, 5)
    done = swept(sweep.base, knob, sweep.values, 3, 5)
    trial = done.trials_of(1)[2]
    assert trial.experiment.settings.seed == 2
    assert trial.experiment.network == nnsim.train(sweep.start(sweep.values[1], 2), 5).network
    assert trial.score == nnsim.evaluate(trial.experiment).test_accuracy
    assert done.summary(1).median == np.median([one.score for one in done.trials_of(1)])


def test_a_sweep_counts_successes_and_survives_divergence():
    done = swept(on("line", (), noise=0.05, optimizer="sgd"), "learning_rate", (0.1, 50.0), 3, 200)
    assert (done.summary(0).successes, done.summary(1).successes) == (3, 0)
    assert all(trial.diverged for trial in done.trials_of(1))


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("width", (0.5,), 2, 2), "whole number"),
        (("init", (), 2, 2), "values"),
        (("init", ("he",), 500, 2), "100 seeds"),
    ],
)
def test_a_sweep_that_cannot_run_says_why_at_once(arguments, cause):
    with pytest.raises(nnsim.NnsimError, match=cause):
        sweep_of(on("moons"), *arguments)


def test_options_on_the_command_line_count_as_an_edit_on_the_timeline():
    trained = nnsim.train(on("moons", count=20), 3)
    assert Timeline.of(Setup(learning_rate=0.5).applied(trained)[0]).start == 3
    assert Timeline.of(Setup().applied(trained)[0]).start == 0
