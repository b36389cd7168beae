"""The model as ONNX, in float64 from the data's rows to the targets' units."""

import json
from itertools import groupby
from typing import Any

from nnsim.analysis.families import family_of
from nnsim.engine.activations import ACTIVATIONS
from nnsim.files.atomic import PathLike, replacing
from nnsim.files.exports.onnx_graph import Graph
from nnsim.files.spreadsheet import output_names
from nnsim.model.data.encoding import Encoding, Feature
from nnsim.model.dense.network import Network
from nnsim.model.evaluation import require_experiment
from nnsim.model.experiment import Experiment

INPUT, PIXELS, OUTPUT = "rows", "pixels", "outputs"
# onnxruntime refuses the newest versions, which onnx writes unless told otherwise.
_OPSET, _IR_VERSION = 17, 8


def _like_features(g: Graph, table: str, features: list[Feature]) -> str:
    """Features of one kind and one degree, from the scaled table."""
    x, *others = (g.columns(table, list(places)) for places in zip(*(f.factors for f in features), strict=True))
    for factor in others:
        x = g("Mul", x, factor)
    if features[0].kind == "is":
        return g.where(g("Equal", x, g.constant(f"categories_{len(g.nodes)}", [f.other for f in features])))
    return g("Sin", x) if features[0].kind == "sine" else x


def _features(g: Graph, encoding: Encoding, width: int) -> str:
    table = INPUT
    if encoding.fills is not None:  # only NaN differs from itself
        table = g("Where", g("Equal", table, table), table, g.constant("fills", encoding.fills))
    if scale := encoding.input_scale:
        centred = g("Sub", table, g.constant("input_means", scale.means))
        table = g("Div", centred, g.constant("input_deviations", scale.deviations))
    if [feature.kind for feature in encoding.features] == ["value"] * width:
        return table
    runs = groupby(encoding.features, lambda feature: (feature.kind, feature.degree))
    parts = [_like_features(g, table, list(run)) for _, run in runs]
    return g("Concat", *parts, axis=1) if parts else g.columns(table, [])


def _graph(experiment: Experiment) -> Graph:
    g, network = Graph(), experiment.network
    y = _features(g, experiment.encoding, len(experiment.dataset.input_columns))
    for number, (w, b, name) in enumerate(zip(network.weights, network.biases, network.activations, strict=True), 1):
        sums = g("Gemm", y, g.constant(f"weights_{number}", w), g.constant(f"biases_{number}", b))
        y = ACTIVATIONS[name].onnx(g, sums)
    if scale := experiment.encoding.target_scale:
        stretched = g("Mul", y, g.constant("target_deviations", scale.deviations))
        g("Add", stretched, g.constant("target_means", scale.means))
    return g


def _metadata(experiment: Experiment) -> dict[str, str]:
    """Each value is JSON."""
    dataset = experiment.dataset
    facts: dict[str, object] = {
        "task": dataset.task,
        "columns": [column.name for column in dataset.input_columns],
        "categories": [column.categories for column in dataset.input_columns],
        "outputs": output_names(experiment),
        "classes": dataset.classes,
        "threshold": experiment.network.output.threshold
        if dataset.classes and experiment.network.tensors[-1].size == 1
        else None,
    }
    if experiment.encoding.fills is not None:
        facts["fills"] = experiment.encoding.fills
    return {key: json.dumps(value) for key, value in facts.items()}


def export_onnx(experiment: Experiment[Any], path: PathLike) -> None:
    """Write a model to `outputs`, (count, outputs).

    It takes `rows`, (count, columns) with each category as its place, or `pixels`, (count, channels, height, width).
    """
    from onnx import TensorProto, helper, numpy_helper

    dataset, network = require_experiment(experiment).dataset, experiment.network
    if isinstance(network, Network):
        g, given, shape = _graph(experiment), INPUT, [len(dataset.input_columns)]
    else:
        from nnsim.files.exports.convolutional import onnx_graph

        family_of(experiment)
        g, given, shape = onnx_graph(network, PIXELS), PIXELS, list(network.architecture.image)
    g.nodes[-1], outputs = g.nodes[-1]._replace(output=OUTPUT), network.tensors[-1].size
    graph = helper.make_graph(
        [helper.make_node(n.operator, n.inputs, [n.output], name=n.output, **n.attributes) for n in g.nodes],
        "network",
        [helper.make_tensor_value_info(given, TensorProto.DOUBLE, ["count", *shape])],
        [helper.make_tensor_value_info(OUTPUT, TensorProto.DOUBLE, ["count", outputs])],
        [numpy_helper.from_array(values, name) for name, values in g.constants.items()],
    )
    opsets = [helper.make_opsetid("", _OPSET)]
    model = helper.make_model(graph, opset_imports=opsets, ir_version=_IR_VERSION, producer_name="nnsim")
    helper.set_model_props(model, _metadata(experiment))
    with replacing(path, experiment.dataset.source) as scratch:
        scratch.write_bytes(model.SerializeToString())
