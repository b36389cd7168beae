"""Experiments that use everything an exported model has to carry, and ways to run their exports."""

import ast
import importlib.util
import runpy

import numpy as np
import onnx
import onnxruntime
import pytest

from nnsim.files.exports import export_onnx, export_script
from nnsim.model.data.columns import Column
from nnsim.model.data.dataset import CLASSIFICATION, REGRESSION, Dataset
from nnsim.model.data.encoding import Encoding, derived_features, in_order
from nnsim.model.dense.network import Network, output_count, usual_output
from nnsim.model.experiment import Experiment
from nnsim.model.settings import Settings

runs_torch = pytest.mark.skipif(not importlib.util.find_spec("torch"), reason="PyTorch is not installed")
AWKWARD = (
    '"""\nraise SystemExit\n"""',
    "'''; raise SystemExit; '''",
    "back\\slash\\",
    "line\rreturn\x00\x0c\u2028\u202e",
    "{braces} %s # größe 温度 🐧",
)


def mixed(task=CLASSIFICATION, hidden="tanh", output=None, classes=("ash", "elm", "oak"), names=None, settings=None):
    """Two numbers and a category, standardised and with every kind of feature."""
    rng = np.random.default_rng(0)
    names = names or ("height", "soil", "age", "clay", "sand")
    columns = (Column(names[0]), Column(names[1], (names[3], names[4], "loam")), Column(names[2]))
    inputs = np.column_stack([rng.normal(170, 10, 60), np.arange(60) % 3, rng.normal(0.01, 0.002, 60)])
    if task == REGRESSION:
        answers, targets = (Column(names[3]), Column(names[4])), inputs[:, [0, 2]] * [-30, 2] + 5
    else:
        answers, targets = (Column("tree", tuple(classes)),), (inputs[:, :1].argsort(0).argsort(0) * len(classes)) // 60
    dataset = Dataset.of_columns(task, columns, answers, inputs, targets.astype(float))
    features = in_order([*Encoding.plain(dataset).features, *derived_features(columns, range(3))])
    output = output or usual_output(dataset)
    network = Network.create([len(features), 5, 4, output_count(dataset, output)], hidden, output)
    network = network.changed(parameters=rng.normal(0, 0.5, network.parameters.size))
    return Experiment(network, dataset, settings or Settings(), Encoding(features).standardised(dataset))


def bare(activation):
    """Its first output is the activation of its only input."""
    outputs = 2 if activation == "softmax" else 1
    network = Network([[[1.0, 0.0][:outputs]]], [[0.0] * outputs], [activation])
    return Experiment(network, Dataset([[0.0], [1.0]], ["no", "yes"]))


def script(experiment, folder):
    export_script(experiment, folder / "model.py", "numpy")
    return runpy.run_path(str(folder / "model.py"))


def session(experiment, folder):
    export_onnx(experiment, folder / "model.onnx")
    onnx.checker.check_model(folder / "model.onnx", full_check=True)
    return onnxruntime.InferenceSession(folder / "model.onnx", providers=["CPUExecutionProvider"])


def constants(path):
    assignments = [node for node in ast.parse(path.read_bytes()).body if isinstance(node, ast.Assign)]
    return {node.targets[0].id: ast.literal_eval(node.value) for node in assignments if node.targets[0].id.isupper()}
