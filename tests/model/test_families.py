"""What holds for every family, as it does for dense networks."""

import threading
import time
from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import nnsim
from nnsim import NnsimError, evaluate, train
from nnsim.engine.cancellation import Cancellation
from nnsim.errors import Cancelled
from nnsim.model.edits import weights
from nnsim.model.training import Run, Stop
from tests.model.families import KINDS, example, words

every_kind = pytest.mark.parametrize("kind", KINDS)
supervised = pytest.mark.parametrize("kind", [kind for kind in KINDS if kind != "gan"])
BUSY = {"dropout": 0.2, "clip": 0.5, "half_life": 3, "l1": 1e-4, "l2": 1e-3, "discriminator_steps": 3}


@every_kind
def test_results_do_not_depend_on_slicing_pausing_or_reopening(kind, tmp_path):
    start, rng = example(kind, **BUSY, validation_fraction=0.1), np.random.default_rng(0)
    whole, sliced = train(start, 6), start
    while sliced.epoch < 6:
        run = Run(sliced, sparseness=32 if kind == "gan" else 1)
        for _ in range(2):
            run.advance(min(int(rng.integers(1, 4)), run.updates_until(6)))
        nnsim.save(run.snapshot(), tmp_path / "paused.nnsim")
        sliced = nnsim.load(tmp_path / "paused.nnsim")
    assert sliced == whole
    assert evaluate(sliced) == evaluate(whole) != evaluate(start)


@supervised
def test_training_lowers_the_loss_and_the_history_holds_each_epochs_metrics(kind):
    start = example(kind, validation_fraction=0.2)
    trained = train(start, 8)
    assert evaluate(trained).train_loss < 0.95 * evaluate(start).train_loss
    metrics = {"epoch": 8, **vars(evaluate(trained))}
    wanted = np.array([metrics[column.name] for column in trained.task.measures], float)
    assert_allclose(trained.progress.history[-1], wanted, rtol=1e-13)
    assert metrics["validation_loss"] > 0 < metrics["test_loss"]


@supervised
def test_dropout_acts_in_training_only(kind):
    plain, dropping = example(kind), example(kind, dropout=0.5)
    assert evaluate(plain) == evaluate(dropping)
    assert train(plain, 1).network != train(dropping, 1).network


@every_kind
def test_locked_parameters_stay_and_the_others_move(kind):
    start = example(kind, l2=0.1)
    name, values = next(iter(start.network.state_dict().items()))
    mask = np.arange(values.size).reshape(values.shape) % 2 == 0
    trained = train(start.changed(network=start.network.locked(biases=True).with_locks({name: mask})), 2)
    assert_array_equal(trained.network.state_dict()[name] == values, mask)
    biases = ~start.network.penalised
    assert_array_equal(trained.network.parameters[biases], start.network.parameters[biases])


@every_kind
def test_the_edits_to_weights_work_on_every_family(kind, tmp_path):
    start = example(kind)
    tensor = start.network.tensors[0]
    trained = train(weights.cut(start, int(tensor.places.flat[0])), 1)
    assert trained.network.state_dict()[tensor.name].flat[0] == 0
    assert train(weights.replay(trained), 1) == trained
    assert weights.new_weights(train(start, 1), seed=0) == start != weights.new_weights(start)
    nnsim.save(trained, tmp_path / "any.nnsim")
    assert nnsim.open(tmp_path / "any.nnsim") == trained


@every_kind
def test_a_held_parameter_stays(kind):
    start = example(kind, l2=0.1)
    tensor = start.network.tensors[0]
    run = Run(start, held=int(tensor.places.flat[0]))
    run.advance(3)
    is_same = run.snapshot().network.state_dict()[tensor.name] == start.network.state_dict()[tensor.name]
    assert np.flatnonzero(is_same).tolist() == [0]


@every_kind
def test_divergence_ends_on_the_last_finite_state_however_the_run_is_cut(kind):
    start = example(kind, optimizer="sgd", learning_rate=1e6, l2=1)
    leaping, creeping = Run(start), Run(start)
    assert leaping.advance(500) is Stop.diverged
    while creeping.advance(1) is None:
        pass
    assert leaping.snapshot() == creeping.snapshot()
    assert all(np.isfinite(value) for value in vars(evaluate(leaping.snapshot())).values() if value is not None)
    with pytest.raises(NnsimError, match="diverged"):
        train(start, 500)


@supervised
def test_training_stops_at_a_loss(kind):
    goal = evaluate(train(example(kind), 3)).train_loss + 1e-9
    assert train(example(kind, stop_loss=goal), 50).epoch == 3


def test_training_stops_when_every_answer_is_right():
    trained = train(example("convolutional", stop_when_right=True), 200)
    assert 0 < trained.epoch < 200 and evaluate(trained).train_accuracy == 1


def test_a_slow_update_is_cancelled_in_the_middle():
    text = nnsim.Dataset.text("".join(words(40_000)), context=256)
    model = nnsim.Transformer.create(4, 256, 64, 4, 4)
    experiment = nnsim.Experiment(model, text, nnsim.Settings(batch_size=10_000, test_fraction=0))
    progress = experiment.progress.changed(history=np.zeros((1, len(experiment.task.measures))))
    train(example("text"), 1)
    with (cancellation := Cancellation()):
        run = Run(experiment.changed(progress=progress))
    timer = threading.Thread(target=lambda: (time.sleep(0.05), cancellation.cancel()))
    timer.start()
    with pytest.raises(Cancelled):
        run.advance(1)
    timer.join()
    assert run.updates == 0


@every_kind
def test_a_state_dict_goes_back_in_and_a_wrong_one_is_refused(kind):
    start = example(kind).network
    trained = train(example(kind), 1).network
    assert start.with_state_dict(trained.state_dict()) == trained != start
    name, values = next(iter(trained.state_dict().items()))
    values[...] = 7
    assert not (trained.parameters == 7).any()
    for wrong, cause in (({"nothing": values}, "nothing"), ({name: values[1:]}, name), ({name: values * np.nan}, name)):
        with pytest.raises(NnsimError, match=cause):
            start.with_state_dict(wrong)


def test_weights_start_by_pytorchs_fans_and_biases_and_gains_at_0_and_1():
    tensors = nnsim.ConvNet.create((3, 9, 9), 4, [nnsim.Conv(40, 5)]).state_dict()
    tensors |= nnsim.Transformer.create(100, 8, 16, 2, 1).state_dict()
    tensors |= nnsim.Recurrent.create(30, 20, 30, init="he").state_dict()
    assert np.abs(tensors["layers.0.weight"]).max() == pytest.approx((6 / (3 * 25 + 40 * 25)) ** 0.5, rel=0.01)
    assert np.abs(tensors["token.weight"]).max() == pytest.approx((6 / 116) ** 0.5, rel=0.01)
    assert tensors["cells.weight_ih_l0"].std() == pytest.approx((2 / 30) ** 0.5, rel=0.05)
    assert (tensors["norm.weight"] == 1).all()
    assert not any(values.any() for name, values in tensors.items() if "bias" in name)


@every_kind
def test_a_model_refuses_data_that_it_cannot_learn_from(kind):
    model, own = KINDS[kind]()
    table = nnsim.Dataset([[0, 1, 2], [1, 0, 2]], [0, 1])
    for other in (table, *(make()[1] for name, make in KINDS.items() if name not in (kind, "lines", "text"))):
        with pytest.raises(NnsimError):
            nnsim.Experiment(model, other)
    with pytest.raises(NnsimError, match="dense network"):
        nnsim.Experiment(nnsim.Network.create([2, 1]), own)
    with pytest.raises(NnsimError, match="perceptron"):
        nnsim.Experiment(model, own, replace(nnsim.Settings(), loss="perceptron"))


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: nnsim.ConvNet.create((1, 8, 8), 3, [nnsim.Conv(2, 5), nnsim.Conv(2, 5)]), "Layer 2.*4×4"),
        (lambda: nnsim.ConvNet.create((1, 8, 8), 3, [nnsim.Dense(2), nnsim.Pool(2)]), "follow a dense"),
        (lambda: nnsim.ConvNet.create((1, 8, 8), 3, [nnsim.Pool(1)] * 13), "12 layers"),
        (lambda: nnsim.ConvNet.create((1, 8, 8), 3, [8]), "nnsim.Conv"),
        (lambda: nnsim.ConvNet.create((8, 8), 3), "channels, height, width"),
        (lambda: nnsim.ConvNet.create((8, 8, 3), 3), "channels come last"),
        (lambda: nnsim.ConvNet.create((1, 65, 8), 3), "64 pixels"),
        (lambda: nnsim.ConvNet.create((1, 8, 8), 129), "128 classes"),
        (lambda: nnsim.ConvNet.create((3, 64, 64), 100), "1,000,000 parameters"),
        (lambda: nnsim.ConvNet.create((1, 64, 64), 2, [*[nnsim.Conv(256, 1)] * 4, nnsim.Pool(64)]), "64 MB"),
        (lambda: nnsim.Conv(257, 3), "256 filters"),
        (lambda: nnsim.Conv(2, 2.5), "whole number"),
        (lambda: nnsim.Conv(2, 3, activation="softmax"), "hidden activation"),
        (lambda: nnsim.Pool(2, "mean"), "average"),
        (lambda: nnsim.Recurrent.create(5, 257, 5), "256 units"),
        (lambda: nnsim.Recurrent.create(513, 4, 513), "512 symbols"),
        (lambda: nnsim.Recurrent.create(5, 4, 5, cell="LSTM"), "rnn, gru, lstm"),
        (lambda: nnsim.Transformer.create(5, 8, 10, 4), "4 heads"),
        (lambda: nnsim.Transformer.create(5, 257), "256 symbols"),
        (lambda: nnsim.Transformer.create(5, 256, 64, 64, 3), "64 MB"),
        (lambda: nnsim.Transformer.create(5, 8, mask="no"), "True or False"),
        (lambda: nnsim.Gan.create(outputs=1025), "1,024 values"),
        (lambda: nnsim.Gan.create(generator=32), "lists"),
        (lambda: nnsim.Gan.create(game="wasserstein"), "minimax"),
        (lambda: nnsim.Gan(), "create"),
    ],
)
def test_a_shape_that_cannot_be_is_refused_with_its_cause(make, cause):
    with pytest.raises(NnsimError, match=cause):
        make()
