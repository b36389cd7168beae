"""Goals are judged on the lesson's own data, split and locks."""

import contextlib

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import nnsim
from nnsim.analysis.controls import CONTROLS
from nnsim.analysis.walkthrough.learning import learn_from
from nnsim.lessons.goals import check_goal
from nnsim.model.data.encoding import Feature
from nnsim.model.dense import layers
from nnsim.model.dense.network import Parameter
from nnsim.model.edits import classes, data, points, weights
from nnsim.model.edits.change import Change, change
from nnsim.model.edits.settings import setting_change
from nnsim.model.edits.titles import TITLES
from nnsim.model.evaluation import assess
from tests.lessons.examples import moons

TRAIN = Change(lambda experiment: nnsim.train(experiment, 2), "train", "train", cosmetic=True)
EDITS = [
    TRAIN,
    change(learn_from, 1),
    change(weights.replay),
    change(weights.new_weights),
    Change(lambda experiment: weights.new_weights(experiment, "he", 3), "init", "change_initial_weights"),
    change(weights.set_parameters, {Parameter(0, 0): 0.7}),
    change(layers.insert_layer, 0),
    change(layers.insert_layer, 1),
    change(layers.remove_layer, 0),
    change(layers.resize_layer, 0, 2),
    change(layers.resize_layer, 0, 3),
    change(layers.set_activation, None, "sigmoid"),
    *(
        Change(lambda e, name=name: layers.set_activation(e, e.network.depth - 1, name), "activation", "activation")
        for name in ("step", "softmax", "tanh", "sigmoid")
    ),
    *(change(data.switch_features, [Feature("value", 0)], on) for on in (True, False)),
    change(data.set_standardise, True),
    change(data.choose_data, "circle"),
    change(data.set_noise, 0.3),
    change(data.set_test_share, 0.5),
    change(data.set_validation_share, 0.2),
    change(points.mark_as_validation, [2]),
    *(setting_change(*pair) for pair in (("momentum", 0.5), ("clip", 1), ("half_life", 5))),
    change(points.remove_points, [3]),
    change(classes.rename_class, 0, "Mine"),
    *(setting_change(*pair) for pair in (("learning_rate", 0.2), ("optimizer", "momentum"), ("batch_size", 7))),
    *(
        setting_change(*pair)
        for pair in (("loss", "squared_error"), ("l2", 0.1), ("shuffle", False), ("stop_epoch", 9))
    ),
]


@settings(max_examples=300, derandomize=True, database=None, deadline=None)
@given(st.lists(st.sampled_from(EDITS), max_size=8), st.sampled_from([(), (3,), (3, 5)]))
def test_what_the_locks_allow_is_never_objected_to(edits, hidden):
    lesson = moons("accuracy = 0.9", CONTROLS.keys() - {edit.control for edit in edits}, hidden, "relu")
    experiment = lesson.experiment(0)
    for edit in edits:
        with contextlib.suppress(nnsim.NnsimError):
            experiment = edit(experiment)
        assert check_goal(lesson, 0, experiment).objection == ""


@pytest.mark.parametrize(
    "edit",
    [
        change(layers.insert_layer, 0),
        change(layers.resize_layer, 0, 9),
        change(layers.set_activation, 0, "relu"),
        change(data.switch_features, [Feature("square", 0)], True),
        change(data.set_standardise, True),
        Change(lambda experiment: weights.new_weights(experiment, "he"), "init", "change_initial_weights"),
        setting_change("learning_rate", 0.1),
        setting_change("optimizer", "rmsprop"),
        setting_change("l2", 1e-6),
        setting_change("momentum", 0.8),
        setting_change("clip", 5),
        setting_change("half_life", 500),
        change(data.set_validation_share, 0.1),
    ],
    ids=lambda edit: edit.control,
)
def test_changing_a_locked_thing_earns_nothing(edit):
    strict, free = moons("accuracy = 0.8", CONTROLS.keys() - {"train"}), moons("accuracy = 0.8")
    work = nnsim.train(edit(free.experiment(0)), 100)
    assert check_goal(free, 0, work).is_met
    assert not check_goal(strict, 0, work).is_met
    assert check_goal(strict, 0, work).objection.startswith(CONTROLS[edit.control])


def test_training_earns_nothing_where_the_weights_are_to_be_set_by_hand():
    lesson = moons("accuracy = 0.8", ["all_training"])
    assert check_goal(lesson, 0, nnsim.train(lesson.experiment(0), 100)).objection.startswith("Training: locked")


@pytest.mark.parametrize("lock", [["weights"], CONTROLS.keys() - {"train"}])
@pytest.mark.parametrize("epochs_before", [0, 1])
def test_typing_in_good_weights_earns_nothing_where_that_is_locked(lock, epochs_before):
    lesson = moons("accuracy = 0.8, epochs = 2", lock)
    good, work = nnsim.train(lesson.experiment(0), 100).network, nnsim.train(lesson.experiment(0), epochs_before)
    for layer, block in enumerate(good.blocks(good.parameters)):
        work = change(weights.paste_block, Parameter(layer, 0, 0), block)(work)
    verdict = check_goal(lesson, 0, nnsim.train(work, 1))
    assert all(criterion.is_met for criterion in verdict.criteria)
    assert verdict.objection.startswith("Weights were set by hand")


def test_deleting_the_hard_points_earns_nothing():
    lesson = moons("accuracy = 1.0", hidden=())
    work = nnsim.train(lesson.experiment(0), 100)
    work = points.remove_points(work, work.dataset.ids[assess(work).wrong])
    assert nnsim.evaluate(work).train_accuracy == 1
    assert not check_goal(lesson, 0, work).is_met


def test_training_on_the_test_points_earns_nothing_even_if_the_split_is_put_back():
    lesson = moons("test_accuracy = 0.8")
    assert check_goal(lesson, 0, nnsim.train(lesson.experiment(0), 100)).is_met
    peeked = nnsim.train(change(data.set_test_share, 0.0)(lesson.experiment(0)), 100)
    covered = change(data.set_test_share, 0.3)(peeked)
    assert (covered.dataset.test == lesson.experiment(0).dataset.test).all()
    assert "split" in check_goal(lesson, 0, peeked).objection
    assert "split" in check_goal(lesson, 0, covered).objection
    assert check_goal(lesson, 0, nnsim.train(weights.replay(covered), 100)).is_met


def test_longer_epochs_earn_nothing():
    lesson = moons("accuracy = 0.8, epochs = 5")
    assert "epochs are longer" in check_goal(lesson, 0, data.set_count(lesson.experiment(0), 2000)).objection


def test_a_milder_loss_earns_nothing():
    lesson = moons("loss = 0.2")
    mild = setting_change("loss", "squared_error")(lesson.experiment(0))
    assert nnsim.evaluate(mild).train_loss < 0.2
    assert not check_goal(lesson, 0, mild).is_met
    assert "not measured" in check_goal(lesson, 0, layers.set_activation(mild, 1, "identity")).objection


def test_points_that_another_computer_rounded_differently_are_the_same_points():
    lesson = moons("test_accuracy = 0.8", CONTROLS.keys() - {"train"})
    own = lesson.experiment(0)
    theirs = own.changed(dataset=own.dataset.changed(inputs=np.nextafter(own.dataset.inputs, 9)))
    assert check_goal(lesson, 0, nnsim.train(theirs, 100)).is_met


def test_a_network_for_other_data_is_told_so():
    lesson = moons("accuracy = 0.8")
    assert "does not fit" in check_goal(lesson, 0, data.choose_data(lesson.experiment(0), "clusters")).objection


def test_rewording_an_edit_changes_no_verdict(monkeypatch):
    lesson = moons("accuracy = 0.5", ["weights"])
    monkeypatch.setitem(TITLES, "edit_weight", "Gewicht ändern")
    typing = change(weights.set_parameters, {Parameter(0, 0, 0): 0.5})
    assert typing.title == "Gewicht ändern"
    assert "set by hand" in check_goal(lesson, 0, typing(nnsim.train(lesson.experiment(0), 5))).objection


@pytest.mark.parametrize("goal", ["validation_accuracy = 0.7", "validation_loss = 0.5", "test_accuracy = 0.7"])
def test_training_on_the_validation_points_earns_nothing_even_if_the_share_is_put_back(goal):
    lesson = moons(goal, validation=0.2)
    assert check_goal(lesson, 0, nnsim.train(lesson.experiment(0), 100)).is_met
    peeked = nnsim.train(change(data.set_validation_share, 0.0)(lesson.experiment(0)), 100)
    put_back = change(data.set_validation_share, 0.2)(peeked)
    assert "split" in check_goal(lesson, 0, peeked).objection
    assert "split" in check_goal(lesson, 0, put_back).objection
    kept = weights.replay(weights.lock_all(put_back, True, True))
    assert "learnt from validation points" in check_goal(lesson, 0, kept).objection
    assert check_goal(lesson, 0, nnsim.train(weights.replay(put_back), 100)).is_met


def test_a_goal_tells_nothing_about_a_covered_test_score():
    lesson = moons("validation_accuracy = 0.7, test_accuracy = 0.7", validation=0.2)
    work = nnsim.train(lesson.experiment(0), 100)
    validation, test = check_goal(lesson, 0, work, covers_test=True).criteria
    assert validation.is_met and (test.now, test.is_met) == ("covered", False)
    assert check_goal(lesson, 0, work).is_met


def test_a_goal_on_validation_points_needs_some():
    with pytest.raises(nnsim.NnsimError, match="needs validation points"):
        moons("validation_loss = 0.5")
