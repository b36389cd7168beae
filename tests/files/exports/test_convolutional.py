"""A convolutional network's three exports are run, and have to give what the experiment gives."""

import json
import runpy
import subprocess
import sys

import numpy as np
import pytest

import nnsim
from nnsim import Conv, ConvNet, Dataset, Dense, Pool, Settings
from nnsim.engine.activations import HIDDEN_ACTIVATIONS
from nnsim.files.exports import export_script
from nnsim.model.convolutional.layers import shuffle_pixels
from nnsim.model.evaluation import evaluate
from tests.files.exports.experiments import AWKWARD, constants, runs_torch, script, session

SHAPES = {
    "usual": ((1, 12, 12), [Conv(3, 3), Pool(2), Conv(4, 3), Pool(2)]),
    "odd": ((3, 11, 8), [Conv(2, 4, 2, 3, "tanh"), Pool(3, "average"), Conv(3, 1), Dense(5, "sigmoid"), Dense(4)]),
    "pooling first": ((3, 5, 7), [Pool(2), Conv(2, 2, padding=1)]),
    "no layers": ((1, 4, 3), []),
    "shuffled": ((3, 5, 6), [Conv(2, 3)]),
}


def on_noise(image, layers, classes="abc", as_bytes=True, **settings):
    rng = np.random.default_rng(0)
    pixels = rng.integers(0, 256, (24, *image), np.uint8) if as_bytes else rng.random((24, *image))
    network = ConvNet.create(image, len(classes), layers)
    network = network.changed(parameters=rng.normal(0, 0.4, network.parameters.size))
    dataset = Dataset.images(pixels, [classes[k % len(classes)] for k in range(24)])
    return nnsim.Experiment(network, dataset, Settings(shuffle=False, batch_size=5, **settings))


def shaped(name, **options):
    return shuffle_pixels(on_noise(*SHAPES[name], **options), name == "shuffled")


def pixels_of(experiment):
    return experiment.dataset.inputs.reshape(-1, *experiment.dataset.layout.shape)


def torch_script(experiment, folder):
    export_script(experiment, folder / "model.py", "torch")
    return folder / "model.py"


@pytest.fixture(params=["numpy", "onnx", pytest.param("torch", marks=runs_torch)])
def exported(request, tmp_path):
    def predict(experiment, pixels):
        if request.param == "onnx":
            return session(experiment, tmp_path).run(["outputs"], {"pixels": pixels / 255})[0]
        if request.param == "numpy":
            return script(experiment, tmp_path)["predict"](pixels)
        return runpy.run_path(str(torch_script(experiment, tmp_path)))["predict"](pixels)

    return predict


def assert_agrees(exported, experiment, rows=slice(None)):
    pixels = pixels_of(experiment)[rows]
    np.testing.assert_allclose(exported(experiment, pixels), experiment.predict(pixels), 1e-10, 1e-13, strict=True)


@pytest.mark.parametrize("name", SHAPES)
def test_every_kind_of_layer_agrees(exported, name):
    assert_agrees(exported, nnsim.train(shaped(name, dropout=0.2, shift=1, turn=20), 1))


@pytest.mark.parametrize("activation", HIDDEN_ACTIVATIONS)
def test_every_activation_agrees(exported, activation):
    assert_agrees(exported, on_noise((1, 5, 5), [Conv(2, 3, activation=activation), Dense(3, activation)]))


def test_the_trained_digits_agree_for_one_picture_and_for_many(exported):
    for rows in (slice(1), slice(300)):
        assert_agrees(exported, nnsim.train(nnsim.open("digits"), 1), rows)


def test_the_numpy_script_takes_pictures_as_predict_does(tmp_path):
    predict, pixels = script(experiment := shaped("usual"), tmp_path)["predict"], pixels_of(experiment)
    for form in (pixels[:, 0], pixels[0, 0], pixels / 255, pixels[:0]):
        assert predict(form) == pytest.approx(experiment.predict(form), rel=1e-10)
    with pytest.raises(ValueError, match="needs the shape"):
        predict(pixels[..., 1:])


def test_awkward_classes_stay_text(tmp_path):
    classes = (experiment := shaped("usual", classes=AWKWARD)).dataset.classes
    assert script(experiment, tmp_path)["CLASSES"] == list(classes)
    assert constants(torch_script(experiment, tmp_path))["CLASSES"] == list(classes)
    assert json.loads(session(experiment, tmp_path).get_modelmeta().custom_metadata_map["classes"]) == list(classes)


def test_the_torch_script_holds_the_weights_in_pytorchs_shapes(tmp_path):
    found = constants(torch_script(experiment := shaped("odd"), tmp_path))["PARAMETERS"]
    assert found == [values.tolist() for values in experiment.network.state_dict().values()]


@runs_torch
@pytest.mark.parametrize("as_bytes", [True, False])
@pytest.mark.parametrize("name", SHAPES)
def test_the_torch_script_goes_on_where_nnsim_stopped_with_penalties_and_locks(tmp_path, name, as_bytes):
    experiment = nnsim.train(shaped(name, as_bytes=as_bytes, l1=0.01, l2=0.01, clip=0.5), 2)
    locks = np.arange(experiment.network.parameters.size) % 3 == 0
    experiment = experiment.changed(network=experiment.network.changed(locks=locks))
    found, trained = runpy.run_path(str(torch_script(experiment, tmp_path))), nnsim.train(experiment, 3)
    found["train"](3)
    for reached, wanted in zip(found["model"].parameters(), trained.network.state_dict().values(), strict=True):
        np.testing.assert_allclose(reached.detach().numpy(), wanted, rtol=0, atol=1e-9)
    assert found["loss"](*found["samples"](found["TEST_ROWS"])).item() == pytest.approx(evaluate(trained).test_loss)


@runs_torch
def test_running_the_script_for_mnist_learns_while_it_moves_and_turns(tmp_path):
    path = torch_script(nnsim.open("mnist"), tmp_path)
    run = subprocess.run([sys.executable, path, "2"], capture_output=True, text=True, check=True)
    assert float(run.stdout.split()[-1]) < 0.4
