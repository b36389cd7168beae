"""What Health finds in a convolutional network, that its remedies work, and what Compare sets beside it."""

import numpy as np
import pytest

import nnsim
from nnsim.analysis.comparison import differences
from nnsim.analysis.convolutional.comparing import rival
from nnsim.analysis.convolutional.health import examine
from nnsim.files.pictures.built_in import built_in_pictures
from nnsim.model.edits import pictures, weights
from nnsim.model.edits.settings import configure
from nnsim.model.evaluation import assess, evaluate
from tests.pictures import trained_on


def findings(experiment):
    return {finding.key: finding for finding in examine(assess(experiment)).findings}


@pytest.mark.parametrize(("name", "epochs"), [("digits", 30), ("strokes", 100), ("mnist", 4)])
def test_a_sound_run_has_no_findings(name, epochs):
    assert not findings(trained_on(name, epochs))


def test_a_dead_filter_is_named_and_its_revival_changes_no_answer_and_lasts():
    sound = trained_on("mnist", 4)
    ill = nnsim.train(weights.set_parameters(sound, {int(sound.network.tensors_of_layer(2)[1].places[7]): -99.0}), 1)
    found = findings(ill)["dead"]
    assert (found.title, found.neurons) == ("1 dead filter", ((2, 7),))
    cured = found.remedy.action(ill)
    assert evaluate(cured).test_loss == pytest.approx(evaluate(ill).test_loss)
    assert not findings(later := nnsim.train(cured, 1))
    assert np.abs(later.network.state_dict()["output.weight"][:, 7 * 16 : 8 * 16]).max() > 0


def test_a_rate_that_kills_the_filters_is_blamed():
    ill = nnsim.train(configure(nnsim.open("digits"), learning_rate=0.5), 10)
    found = findings(ill)["dead"]
    assert "A learning rate of 0.5" in found.cause
    assert evaluate(ill).test_accuracy < 0.2 < 0.9 < evaluate(nnsim.train(found.remedy.action(ill), 10)).test_accuracy


@pytest.mark.parametrize(
    ("name", "count", "settings", "cure"),
    [("mnist", 200, {"shift": 0, "turn": 0}, "moving and turning"), ("fashion", 200, {}, "L2")],
)
def test_overfitting_is_found_and_cured(name, count, settings, cure):
    start = pictures.use_first(configure(nnsim.open(name), **settings), built_in_pictures(name), count)
    found = findings(ill := nnsim.train(start, 120))["overfitting"]
    assert cure in found.remedy.title and "pictures by heart" in found.cause
    assert evaluate(nnsim.train(found.remedy.action(ill), 120)).test_loss < 0.75 * evaluate(ill).test_loss


def test_the_rival_is_a_dense_network_on_the_same_pictures_and_back():
    dense = rival(experiment := trained_on("digits", 3)).make()
    assert (dense.network.architecture.layers, dense.epoch) == ((nnsim.Dense(32),), 0)
    assert dense.dataset is experiment.dataset and "dense 32" in differences(dense, experiment)[0]
    assert rival(dense).make().network.architecture == experiment.network.architecture
