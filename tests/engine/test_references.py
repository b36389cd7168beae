"""Runs recorded from PyTorch, scikit-learn and TensorFlow Playground, and numbers that others have published."""

import json
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose

import nnsim

RUNS = json.loads(Path(__file__).with_name("training.json").read_text(encoding="utf-8"))


@pytest.mark.parametrize("run", RUNS, ids=[run["name"] for run in RUNS])
def test_training_reaches_the_recorded_weights(run):
    experiment = nnsim.Experiment(
        nnsim.Network(run["weights"], run["biases"], run["activations"]),
        nnsim.Dataset(run["inputs"], run["targets"], task=run["task"]),
        nnsim.Settings(**run["settings"], shuffle=False, test_fraction=0),
    )
    trained = nnsim.train(experiment, run["epochs"])
    found = trained.network.weights + trained.network.biases
    for ours, theirs in zip(found, run["final_weights"] + run["final_biases"], strict=True):
        assert_allclose(ours, theirs, rtol=0, atol=1e-9)
    if "final_loss" in run:
        assert nnsim.evaluate(trained).train_loss == pytest.approx(run["final_loss"], abs=1e-9)


def test_the_trained_perceptron_answers_1_only_above_its_line():
    perceptron = nnsim.Network(weights=[[[-0.46], [0.49]]], biases=[[0.0]], activations=["step"])
    on_the_line = np.outer(np.arange(-50, 50) / 7, [0.49, 0.46])
    assert perceptron.predict([[1, 3], [3, 1]]).tolist() == [[1.0], [0.0]]
    assert not perceptron.predict(on_the_line).any()
    assert not perceptron.predict(on_the_line - np.array([0, 1e-9])).any()
    assert perceptron.predict(on_the_line + np.array([0, 1e-9])).all()


def test_mazurs_worked_example_gives_his_numbers():
    network = nnsim.Network(
        [[[0.15, 0.25], [0.20, 0.30]], [[0.40, 0.50], [0.45, 0.55]]], [[0.35, 0.35], [0.60, 0.60]], ["sigmoid"] * 2
    )
    start = nnsim.Experiment(
        network.locked(biases=True),
        nnsim.Dataset([[0.05, 0.10]], [[0.01, 0.99]], task="regression"),
        nnsim.Settings(loss="squared_error", optimizer="sgd", learning_rate=0.5),
    )
    assert nnsim.evaluate(start).train_loss == pytest.approx(0.298371109, abs=5e-10)
    first, second = nnsim.train(start, 1).network.weights
    assert_allclose(first, [[0.14978072, 0.24975114], [0.19956143, 0.29950229]], rtol=0, atol=5e-9)
    assert_allclose(second, [[0.35891648, 0.51130127], [0.40866619, 0.56137012]], rtol=0, atol=5e-9)
    assert nnsim.evaluate(nnsim.train(start, 10_000)).train_loss == pytest.approx(3.51e-5, abs=5e-8)
