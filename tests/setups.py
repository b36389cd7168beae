"""Small experiments that several test files start from."""

from dataclasses import replace

import nnsim
from nnsim.files.built_in import built_in_dataset
from nnsim.model.generators import generate, usual_recipe
from nnsim.model.presets import experiment_for


def on(name, hidden=(4,), activation="tanh", count=None, noise=None, **settings):
    if name in ("iris", "penguins"):
        return experiment_for(built_in_dataset(name), hidden, activation, nnsim.Settings(**settings), standardise=True)
    given = {key: value for key, value in (("count", count), ("noise", noise)) if value is not None}
    dataset = generate(replace(usual_recipe(name), **given))
    return experiment_for(dataset, hidden, activation, nnsim.Settings(**settings))


def mazur():
    """Matt Mazur's "A Step by Step Backpropagation Example"."""
    weights = [[[0.15, 0.25], [0.20, 0.30]], [[0.40, 0.50], [0.45, 0.55]]]
    network = nnsim.Network(weights, [[0.35, 0.35], [0.60, 0.60]], ["sigmoid", "sigmoid"]).locked(biases=True)
    dataset = nnsim.Dataset([[0.05, 0.10]], [[0.01, 0.99]], task="regression")
    return nnsim.Experiment(network, dataset, nnsim.Settings(optimizer="sgd", learning_rate=0.5, test_fraction=0))


def perceptron(weights=(-0.46, 0.49), bias=0.0):
    """With the default weights, only the first point is wrong."""
    network = nnsim.Network([[[weights[0]], [weights[1]]]], [[bias]], ["step"])
    dataset = nnsim.Dataset([[2, 1], [-2, 2], [2, -2], [1, -2], [0, 2]], [1, 1, 0, 0, 1])
    settings = nnsim.Settings(optimizer="sgd", learning_rate=0.1, batch_size=1, shuffle=False, test_fraction=0)
    return nnsim.Experiment(network, dataset, settings)
