"""Small experiments for the tests."""

import numpy as np

from nnsim import Dataset, Experiment, Network, Settings


def classifier(hidden=(4,), rows=40, classes=2, activation="tanh", output=None, **settings):
    x = np.random.default_rng(0).normal(size=(rows, 2))
    labels = np.argsort(np.argsort(x[:, 0] + 0.3 * x[:, 1])) * classes // rows
    outputs = classes if classes > 2 or output == "softmax" else 1
    network = Network.create([2, *hidden, outputs], activation, output)
    return Experiment(network, Dataset(x, labels), Settings(**{"batch_size": 5} | settings))


def line(x, t, w=0.0, b=0.0, **settings):
    """One linear neuron under plain gradient descent, whose steps are easy to work out by hand."""
    usual = {"optimizer": "sgd", "learning_rate": 0.1, "shuffle": False, "test_fraction": 0}
    dataset = Dataset(x, t, task="regression")
    return Experiment(Network([[[w]]], [[b]], ["identity"]), dataset, Settings(**usual | settings))
