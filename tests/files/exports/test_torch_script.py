"""The PyTorch script. The tests that run it are skipped unless PyTorch is installed."""

import ast
import runpy
import subprocess
import sys

import numpy as np
import pytest

from nnsim.engine.activations import ACTIVATIONS
from nnsim.engine.optimizers import OPTIMIZERS
from nnsim.files.exports import export_script
from nnsim.model.dense.presets import empty_plane, first_sight
from nnsim.model.edits.data import switch_features
from nnsim.model.evaluation import evaluate
from nnsim.model.settings import Settings
from nnsim.model.training import train
from tests.files.exports.experiments import AWKWARD, bare, constants, mixed, runs_torch
from tests.setups import with_gaps

IN_ORDER = {"shuffle": False, "batch_size": 7}


@pytest.fixture
def written(tmp_path):
    def write(experiment):
        export_script(experiment, tmp_path / "model.py", "torch")
        return tmp_path / "model.py"

    return write


def flat(parameters):
    return np.concatenate([np.array(values).T.ravel() for values in parameters])


def assert_trains_alike(written, experiment):
    script, trained = runpy.run_path(str(written(experiment))), train(experiment, 4)
    rows = experiment.dataset.inputs
    np.testing.assert_allclose(script["predict"](rows), experiment.predict(rows), 1e-11, 1e-13, strict=True)
    script["train"](4)
    assert not np.array_equal(trained.network.parameters, experiment.network.parameters)
    reached = flat(parameter.tolist() for parameter in script["model"].parameters())
    np.testing.assert_allclose(reached, trained.network.parameters, rtol=0, atol=1e-9)
    loss = script["loss"](*script["samples"](script["TEST_ROWS"])).item()
    assert loss == pytest.approx(evaluate(trained).test_loss, abs=1e-9)


def test_the_script_holds_the_weights_settings_optimizer_state_and_rows(written):
    experiment = train(mixed(settings=Settings(l1=0.001, l2=0.02, dropout=0.25, batch_size=5)), 2)
    found, dataset = constants(written(experiment)), experiment.dataset
    assert [found[name] for name in ("L1", "L2", "DROPOUT", "BATCH_SIZE")] == [0.001, 0.02, 0.25, 5]
    assert np.array_equal(flat(found["PARAMETERS"]), experiment.network.parameters)
    assert np.array_equal([flat(found["EXP_AVG"]), flat(found["EXP_AVG_SQ"])], experiment.progress.moments)
    for name, rows in (("TRAINING_ROWS", ~dataset.test), ("TEST_ROWS", dataset.test)):
        assert np.array_equal(np.loadtxt(found[name].splitlines()), np.hstack([dataset.inputs, dataset.targets])[rows])


def test_layers_behind_a_hidden_step_are_written_as_locked(written):
    locks = constants(written(mixed(hidden="step")))["LOCKS"]
    assert [np.mean(values) for values in locks] == [1, 1, 1, 1, 0, 0]


@pytest.mark.parametrize("activation", ACTIVATIONS)
def test_awkward_names_stay_text_with_every_activation(written, activation):
    path = written(mixed(output=activation, classes=AWKWARD, names=AWKWARD))
    assert constants(path)["CLASSES"] == list(AWKWARD)
    assert "SystemExit" not in {
        node.id for node in ast.walk(ast.parse(path.read_bytes())) if isinstance(node, ast.Name)
    }


@runs_torch
@pytest.mark.parametrize("activation", ACTIVATIONS)
def test_every_activation_agrees_from_tiny_to_huge_sums(written, activation):
    rows = [[sign * size] for size in (0, 1e-12, 2e-12, 0.3, 5, 21, 41, 800, 1e6, 1e100, 1e300) for sign in (1, -1)]
    predict = runpy.run_path(str(written(bare(activation))))["predict"]
    np.testing.assert_allclose(predict(rows), bare(activation).predict(rows), 1e-12, 1e-14, strict=True)


@runs_torch
@pytest.mark.parametrize("activation", [name for name in ACTIVATIONS if name != "softmax"])
def test_training_matches_nnsim_with_every_hidden_activation(written, activation):
    assert_trains_alike(written, mixed(hidden=activation, settings=Settings(l2=0.01, **IN_ORDER)))


@runs_torch
@pytest.mark.parametrize("classes", ["ab", "abc"])
@pytest.mark.parametrize(
    ("output", "loss"),
    [*((name, None) for name in ACTIVATIONS), *((n, "squared_error") for n in ("sigmoid", "softmax"))],
)
def test_training_matches_nnsim_with_every_output_and_loss(written, output, loss, classes):
    settings = Settings(loss, "sgd", 0.05, **IN_ORDER)
    assert_trains_alike(written, mixed(output=output, classes=classes, settings=settings))


@runs_torch
@pytest.mark.parametrize("epochs", [0, 3])
@pytest.mark.parametrize("optimizer", OPTIMIZERS)
def test_every_optimizer_goes_on_where_nnsim_stopped_with_penalties_and_locks(written, optimizer, epochs):
    experiment = train(mixed("regression", settings=Settings(None, optimizer, l1=0.05, l2=0.01, **IN_ORDER)), epochs)
    locks = np.arange(experiment.network.parameters.size) % 3 == 0
    assert_trains_alike(written, experiment.changed(network=experiment.network.changed(locks=locks)))


@runs_torch
def test_pruned_weights_stay_pruned_and_more_join_them(written):
    experiment = train(mixed(settings=Settings(None, "sgd", 0.1, l1=0.1, l1_prunes=True, **IN_ORDER)), 2)
    pruned = [np.count_nonzero(e.network.parameters == 0) for e in (experiment, train(experiment, 4))]
    assert 0 < pruned[0] < pruned[1]
    assert_trains_alike(written, experiment)


@runs_torch
def test_dropout_acts_in_training_and_not_in_prediction(written):
    experiment = mixed(settings=Settings(dropout=0.5))
    script, rows = runpy.run_path(str(written(experiment))), experiment.dataset.inputs
    assert script["predict"](rows) == pytest.approx(experiment.predict(rows))
    x, t = script["samples"](script["TRAINING_ROWS"])
    script["model"].train()
    assert script["loss"](x, t) != script["loss"](x, t)


@runs_torch
def test_the_script_trains_on_other_rows(written):
    script, rows = runpy.run_path(str(written(mixed()))), [[160, "clay", 0.01], [180, "sand", 0.012]]
    script["train"](100, rows, ["oak", "ash"])
    assert script["predict"](rows).argmax(axis=1).tolist() == [2, 0]


@runs_torch
def test_the_script_predicts_without_points_and_says_why_it_cannot_train(written):
    experiment = empty_plane()
    script = runpy.run_path(str(written(experiment)))
    assert script["predict"]([1, 2]) == pytest.approx(experiment.predict([1, 2]))
    with pytest.raises(ValueError, match="needs rows"):
        script["train"](1)


@runs_torch
@pytest.mark.filterwarnings("ignore:Initializing zero-element tensors")
def test_the_script_predicts_with_no_input_switched_on(written):
    experiment = switch_features(first_sight(), first_sight().encoding.features, False)
    assert runpy.run_path(str(written(experiment)))["predict"]([1, 2]) == pytest.approx(experiment.predict([1, 2]))


@runs_torch
def test_running_the_script_as_it_is_lowers_the_loss(written):
    experiment = first_sight()
    run = subprocess.run([sys.executable, written(experiment)], capture_output=True, text=True, check=True)
    last = run.stdout.splitlines()[-1].replace(",", "").split()
    assert last[:4] == ["epoch", "100:", "training", "loss"]
    assert float(last[4]) < evaluate(experiment).train_loss / 3


@runs_torch
@pytest.mark.parametrize("task", ["classification", "regression"])
def test_rows_with_gaps_and_their_powers_train_alike(written, task):
    assert_trains_alike(written, with_gaps(task, degree=4, settings=Settings(**IN_ORDER)))


@runs_torch
@pytest.mark.parametrize("hindered", [False, True], ids=["free", "with penalties and locks"])
@pytest.mark.parametrize(
    "new",
    [{"momentum": 0.5}, {"momentum": 0}, {"clip": 0.3}, {"half_life": 1.5}, {"validation_fraction": 0.25}],
    ids=str,
)
@pytest.mark.parametrize("optimizer", OPTIMIZERS)
def test_momentum_clipping_a_half_life_and_validation_rows_train_alike(written, optimizer, new, hindered):
    penalties = {"l1": 0.05, "l2": 0.01} if hindered else {}
    experiment = train(mixed("regression", settings=Settings(None, optimizer, **new, **penalties, **IN_ORDER)), 3)
    locks = (np.arange(experiment.network.parameters.size) % 3 == 0) & hindered
    assert_trains_alike(written, experiment.changed(network=experiment.network.changed(locks=locks)))


@runs_torch
@pytest.mark.parametrize("hidden", ["tanh", "step"])
def test_all_of_them_together_train_alike_with_pruning(written, hidden):
    new = {"momentum": 0.7, "clip": 0.2, "half_life": 3, "validation_fraction": 0.2}
    settings = Settings(None, "nesterov", 0.1, l1=0.05, l2=0.01, l1_prunes=True, **new, **IN_ORDER)
    assert_trains_alike(written, train(mixed(hidden=hidden, settings=settings), 2))


@runs_torch
def test_with_validation_rows_the_test_loss_is_printed_once_at_the_end(written):
    experiment = mixed(settings=Settings(validation_fraction=0.25, **IN_ORDER))
    run = subprocess.run([sys.executable, written(experiment), "3"], capture_output=True, text=True, check=True)
    *_, last_epoch, end = run.stdout.splitlines()
    metrics = evaluate(train(experiment, 3))
    assert last_epoch.endswith(f"validation loss {metrics.validation_loss:.6g}")
    assert (end, run.stdout.count("test")) == (f"test loss {metrics.test_loss:.6g}", 1)


def test_the_script_holds_the_validation_rows_apart(written):
    dataset = (experiment := mixed(settings=Settings(validation_fraction=0.25))).dataset
    found = constants(written(experiment))
    for name, rows in (("TRAINING", dataset.train), ("VALIDATION", dataset.validation), ("TEST", dataset.test)):
        assert np.array_equal(np.loadtxt(found[f"{name}_ROWS"].splitlines())[:, :3], dataset.inputs[rows])
