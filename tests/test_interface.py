"""The Python names that users' scripts rely on."""

import subprocess
import sys

import numpy as np
import pytest

import nnsim

INPUTS = np.random.default_rng(0).normal(size=(60, 2)) / 3 + [[0, 2], [2, 0], [-2, 0]] * 20
LABELS = ["up", "right", "left"] * 20


def test_the_documented_script_runs_from_start_to_end(tmp_path):
    network = nnsim.Network.create([2, 5, 3], activation="tanh", output="softmax", init="glorot", seed=0)
    assert [w.shape for w in network.weights] == [(2, 5), (5, 3)]
    assert [b.shape for b in network.biases] == [(5,), (3,)]
    assert list(network.activations) == ["tanh", "softmax"]

    dataset = nnsim.Dataset(INPUTS, LABELS, task="classification")
    trained = nnsim.train(nnsim.Experiment(network.locked(biases=True), dataset, nnsim.Settings()), epochs=100)
    assert (trained.epoch, len(trained.dataset), trained.settings.loss) == (100, 60, "cross_entropy")
    assert not np.concatenate(trained.network.biases).any()
    assert trained.predict([[-2, 0], [2, 0], [0, 2]]).argmax(axis=1).tolist() == [0, 1, 2]

    metrics = nnsim.evaluate(trained)
    assert metrics.train_accuracy == metrics.test_accuracy == 1
    assert max(metrics.train_loss, metrics.test_loss) < 0.1
    nnsim.save(trained, tmp_path / "three.nnsim")
    assert nnsim.load(tmp_path / "three.nnsim") == trained


def test_training_and_saving_import_no_qt(tmp_path):
    script = (
        "import sys, nnsim; print('numba' in sys.modules);"
        "start = nnsim.Experiment(nnsim.Network.create([1, 1]), nnsim.Dataset([0, 1], [0, 1]));"
        "nnsim.save(nnsim.train(start, 1), 'a.nnsim'); nnsim.evaluate(nnsim.load('a.nnsim'));"
        "print(any(name.startswith(('PySide', 'PyQt', 'pyqtgraph')) for name in sys.modules))"
    )
    answer = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True, check=True)
    assert answer.stdout.split() == ["False", "False"]


def test_the_settings_have_the_documented_defaults():
    assert nnsim.Settings() == nnsim.Settings(
        optimizer="adam",
        learning_rate=0.01,
        batch_size=32,
        l1=0,
        l2=0,
        dropout=0,
        shuffle=True,
        test_fraction=0.2,
        seed=0,
    )


@pytest.mark.parametrize(
    ("output", "task", "fitting"),
    [
        ("sigmoid", "classification", ["cross_entropy", "squared_error"]),
        ("softmax", "classification", ["cross_entropy", "squared_error"]),
        ("tanh", "classification", ["squared_error"]),
        ("step", "classification", ["perceptron"]),
        ("sigmoid", "regression", ["squared_error"]),
        ("identity", "regression", ["squared_error"]),
    ],
)
def test_the_loss_defaults_to_one_that_fits_and_others_are_refused(output, task, fitting):
    network = nnsim.Network.create([1, 2 if output == "softmax" else 1], output=output)
    dataset = nnsim.Dataset([0, 1], [0, 1], task=task)
    assert nnsim.Experiment(network, dataset).settings.loss == fitting[0]
    for loss in ("cross_entropy", "squared_error", "perceptron"):
        if loss in fitting:
            assert nnsim.Experiment(network, dataset, nnsim.Settings(loss=loss)).settings.loss == loss
        else:
            with pytest.raises(nnsim.NnsimError, match=f"Use {fitting[0]}"):
                nnsim.Experiment(network, dataset, nnsim.Settings(loss=loss))


@pytest.mark.parametrize("targets", [INPUTS[:, 0], INPUTS[:, :1].tolist(), INPUTS])
def test_regression_has_one_neuron_for_each_target_and_scales_nothing(targets):
    outputs = np.size(targets) // 60
    network = nnsim.Network.create([2, outputs], output="identity")
    dataset = nnsim.Dataset((100 * INPUTS).tolist(), targets, task="regression")
    trained = nnsim.train(nnsim.Experiment(network, dataset, nnsim.Settings(test_fraction=0)), 2)
    assert trained.predict([1, 2]).shape == (1, outputs)
    assert (trained.predict(INPUTS) == trained.network.predict(INPUTS)).all()

    metrics = nnsim.evaluate(trained)
    errors = trained.predict(100 * INPUTS) - np.reshape(targets, (60, -1))
    assert metrics.train_loss == pytest.approx(0.5 * (errors**2).sum() / 60)
    assert metrics.test_loss is metrics.train_accuracy is metrics.test_accuracy is None


@pytest.mark.parametrize(
    ("name", "value", "cause"),
    [
        ("loss", "hinge", "hinge"),
        ("optimizer", "Adam", "Adam.*adam"),
        ("learning_rate", -1, "learning rate"),
        ("learning_rate", float("nan"), "learning rate"),
        ("learning_rate", "0.1", "learning rate"),
        pytest.param("l2", 10**400, "L2", id="l2-huge"),
        ("batch_size", 2.5, "batch size"),
        ("dropout", 1, "Dropout"),
        ("test_fraction", 1, "test fraction"),
        ("seed", -1, "seed"),
        ("shuffle", "no", "shuffle"),
        ("shuffle", np.ones(2), "shuffle"),
    ],
)
def test_a_bad_setting_is_named(name, value, cause):
    with pytest.raises(nnsim.NnsimError, match=cause):
        nnsim.Settings(**{name: value})


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda e: nnsim.train(e.network), "Experiment, not a Network"),
        (lambda e: nnsim.evaluate(None), "Experiment"),
        (lambda e: nnsim.train(e, -1), "epochs"),
        (lambda e: nnsim.Experiment(e.dataset, e.network), "Network, not a Dataset"),
        (lambda e: nnsim.save("a.nnsim", e), "Experiment"),
        (lambda e: nnsim.save(e, None), "file's name"),
        (lambda e: nnsim.load(7), "file's name"),
        (lambda e: e.predict([[1, 2, 3]]), "2 inputs"),
    ],
)
def test_a_wrong_argument_is_named(call, cause):
    with pytest.raises(nnsim.NnsimError, match=cause):
        call(nnsim.Experiment(nnsim.Network.create([2, 3]), nnsim.Dataset(INPUTS, LABELS)))
