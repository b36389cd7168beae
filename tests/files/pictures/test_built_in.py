from dataclasses import replace

import numpy as np
import pytest
from sklearn.datasets import load_digits

import nnsim
from nnsim.files.built_in import data_credits
from nnsim.files.pictures.built_in import BUILT_IN_PICTURES, built_in_pictures
from nnsim.model.convolutional.presets import experiment_for_pictures
from tests.pictures import trained_on


@pytest.mark.parametrize(
    ("name", "count", "side"), [("strokes", 200, 9), ("digits", 1797, 8), ("mnist", 5000, 28), ("fashion", 5000, 28)]
)
def test_any_first_rows_of_a_set_have_equal_classes(name, count, side):
    dataset = built_in_pictures(name)
    assert (len(dataset), dataset.layout.shape, dataset.inputs.dtype) == (count, (1, side, side), np.uint8)
    assert dataset.name == BUILT_IN_PICTURES[name].title
    for first in (20, 57, 199):
        assert np.ptp(np.bincount(dataset.labels[:first])) <= 1


def test_the_digits_are_those_of_scikit_learn_and_others_work_is_credited():
    ours, theirs = built_in_pictures("digits"), load_digits()
    rows = np.column_stack([np.rint(ours.inputs / 255 * 16), ours.labels])
    assert sorted(rows.tolist()) == sorted(np.column_stack([theirs.data, theirs.target]).tolist())
    assert list(data_credits()) == ["Iris", "Penguins", "Digits", "MNIST", "Fashion"]


def test_four_painted_filters_solve_the_strokes():
    experiment = experiment_for_pictures(built_in_pictures("strokes", seed=3))
    across = np.array([[0, 0, 0], [1, 1, 1], [0, 0, 0]])
    painted = {
        "layers.0.weight": np.array([across, across.T, np.eye(3)[::-1], np.eye(3)])[:, None],
        "layers.0.bias": np.zeros(4),
        "output.weight": np.eye(4),
        "output.bias": np.zeros(4),
    }
    metrics = nnsim.evaluate(experiment.changed(network=experiment.network.with_state_dict(painted)))
    assert metrics.train_accuracy == metrics.test_accuracy == 1


@pytest.mark.parametrize(("name", "epochs", "goal"), [("strokes", 60, 1), ("digits", 30, 0.97), ("mnist", 10, 0.96)])
def test_the_recipes_learn(name, epochs, goal):
    assert nnsim.evaluate(trained_on(name, epochs)).test_accuracy >= goal


@pytest.mark.parametrize("shape", [(1, 1, 1), (1, 3, 64), (1, 4, 4), (1, 16, 16), (1, 41, 64), (3, 64, 64)])
def test_there_is_a_recipe_for_every_size_and_for_no_pictures_at_all(shape):
    pixels = np.random.default_rng(0).integers(0, 256, (4, *shape), np.uint8)
    dataset = nnsim.Dataset.images(pixels, ["a", "b", "a", "b"])
    experiment = experiment_for_pictures(dataset)
    assert nnsim.train(experiment, epochs=1).epoch == 1
    empty = experiment_for_pictures(dataset.subset(np.zeros(4, bool)), replace(experiment.settings, seed=1))
    assert empty.predict(pixels).shape == (4, 2)


def test_a_set_of_pictures_takes_no_option_for_tables():
    with pytest.raises(nnsim.NnsimError, match="this is a set of pictures"):
        nnsim.open("MNIST", gaps="skip")
