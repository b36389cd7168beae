"""Momentum, clipping, the half-life and the count of updates, in the window."""

import pytest

import nnsim
from nnsim.analysis.frame import Rules
from nnsim.model.edits.weights import replay
from tests.setups import on


def more(user):
    user.click("More")
    return user.workspace.top_bar.more_settings


@pytest.mark.parametrize(("name", "value"), [("momentum", 0.5), ("clip", 0.02), ("half_life", 3.0)])
def test_a_typed_setting_trains_as_it_does_from_python_and_is_marked_and_undone(open_window, name, value):
    user = open_window(start := nnsim.train(on("moons"), 2))
    user.type(str(value), into=(panel := more(user)).fields[name])
    panel.close()
    assert [mark.what for mark in user.experiment.progress.marks] == [f"change_{name}"]
    user.click("Replay")
    user.keys(">", ">")
    user.train_until(lambda frame: True)
    reached = user.experiment
    user.session.scrub(2)
    user.settle()
    assert user.experiment.network == nnsim.train(on("moons", **{name: value}), 2).network != start.network
    while user.session.history.undo_title:
        user.keys("Ctrl+Z")
    assert user.experiment is start and replay(reached).network == replay(start).network


def test_a_momentum_of_one_is_refused_and_sgd_says_that_it_has_none(user):
    field = more(user).fields["momentum"]
    user.type("1", into=field)
    assert "momentum" in user.banner and user.experiment.settings.momentum == 0.9
    user.pick(user.workspace.top_bar.more_settings.pickers["optimizer"], "SGD")
    assert not field.isEnabled() and "SGD has no momentum" in field.toolTip()


def test_the_rate_in_force_shows_only_under_a_half_life(open_window):
    user = open_window(nnsim.train(on("moons"), 20))
    bar = user.workspace.top_bar
    assert not bar.rate_now.isVisible()
    user.type("10", into=(panel := more(user)).fields["half_life"])
    assert bar.rate_now.isVisible() and panel.rate_now.isVisible()
    assert bar.rate_now.text() == panel.rate_now.text() == "0.0025"


def test_the_bar_counts_updates_on_request(open_window):
    user = open_window(nnsim.train(on("moons", count=100, batch_size=8), 3))
    bar = user.workspace.top_bar
    assert not bar.updates.isVisible()
    user.menu("View", "Count updates in the bar")
    user.click("Step")
    user.settle()
    user.train_until(lambda frame: True)
    assert bar.updates.isVisible() and bar.updates.text() == f"{user.experiment.progress.updates:,}" != "30"
    user.click(more(user).updates)
    assert not bar.updates.isVisible()


def test_a_lesson_locks_and_hides_them_with_the_optimizer_and_the_rate(open_window):
    user = open_window(on("moons", half_life=5))
    user.session.set_rules(Rules(hidden=frozenset({"learning_rate"}), locked=frozenset({"optimizer", "test_share"})))
    panel = more(user)
    assert not any(w.isVisible() for w in (panel.fields["half_life"], panel.rate_now, user.workspace.top_bar.rate_now))
    assert not any(w.isEnabled() for w in (panel.fields["clip"], panel.fields["momentum"]))
    assert not user.view("data").validation_share.isEnabled()


def test_a_perceptron_follows_rosenblatts_rule_whatever_was_set_before(open_window):
    user = open_window(on("blobs", clip=0.1, half_life=2, momentum=0.3))
    user.menu("Network", "Perceptron")
    settings = user.experiment.settings
    assert (settings.clip, settings.half_life, settings.momentum) == (0, 0, 0.9)
