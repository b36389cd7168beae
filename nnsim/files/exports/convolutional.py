"""A convolutional network as a NumPy script, as its part of the PyTorch script, and as an ONNX graph."""

import base64
import zlib
from collections.abc import Iterator
from functools import partial

import numpy as np

from nnsim.analysis.sides import Side, scored_rows
from nnsim.engine.activations import ACTIVATIONS
from nnsim.engine.names import Integers
from nnsim.files.exports import python_source as source
from nnsim.files.exports.onnx_graph import Graph
from nnsim.files.exports.torch_script import TorchParts, body, module
from nnsim.model.convolutional.convnet import Conv, ConvNet, Dense, Pool
from nnsim.model.experiment import Experiment
from nnsim.model.notation import counted

_USAGE = """\
predict(pixels) takes pictures as (count, channels, height, width), from 0 to 1 or as uint8. IMAGE is one's shape.
It gives a probability for each of CLASSES."""
_PICTURES = '''\
def pictures(pixels):
    """As (count, channels, height, width), from 0 to 1. One channel needs no axis."""
    x = np.asarray(pixels)
    if x.shape[-3:] != IMAGE and (IMAGE[0], *x.shape[-2:]) != (1, *IMAGE[1:]):
        raise ValueError(f"Each picture needs the shape {IMAGE}")
    return (x / 255 if x.dtype == np.uint8 else x.astype(float)).reshape(-1, *IMAGE)'''
_NUMPY_SCRIPT = '''\
"""{summary} It needs only NumPy.

{usage}
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

{constants}


def predict(pixels):
    """Each class's probability, (count, classes)."""
    x = pictures(pixels)
{steps}
    return softmax(dense(x, "output"))


{functions}


# A filter is (channels, height, width). A dense layer has a row of weights for each neuron.
WEIGHTS = {{
'''
_NUMPY_LAYERS: dict[type, str] = {
    Conv: '''\
def convolve(x, name, stride, padding):
    """Lay each filter on every patch, and add up the products."""
    filters, biases = WEIGHTS[f"{name}.weight"], WEIGHTS[f"{name}.bias"]
    x = np.pad(x, [(0, 0), (0, 0), (padding, padding), (padding, padding)])
    patches = sliding_window_view(x, filters.shape[2:], axis=(2, 3))[:, :, ::stride, ::stride]
    return np.einsum("ncijuv,fcuv->nfij", patches, filters, optimize=True) + biases[:, None, None]''',
    Pool: '''\
def pool(x, size, combine):
    """One value for each patch. What is left over at the edges is dropped."""
    patches = sliding_window_view(x, (size, size), axis=(2, 3))[:, :, ::size, ::size]
    return combine(patches, axis=(4, 5))''',
    Dense: """\
def dense(x, name):
    weights, biases = WEIGHTS[f"{name}.weight"], WEIGHTS[f"{name}.bias"]
    return x.reshape(len(x), weights.shape[1]) @ weights.T + biases""",
}
_SHUFFLED = '''\
def shuffled(x):
    """Every picture's pixels in the same random order."""
    return x.reshape(len(x), IMAGE[0], len(PIXEL_ORDER))[:, :, PIXEL_ORDER].reshape(x.shape)'''
_SHUFFLE_MODULE = "class Shuffle(nn.Module):\n    def forward(self, x):\n        return shuffled(x)"
_JITTERED = '''\
def jittered(x):
    """Each picture turned and moved at random. Beyond its edge, the edge goes on."""
    _, height, width = IMAGE
    down, across, turn = 2 * torch.rand(3, len(x), dtype=x.dtype) - 1
    sine, cosine = torch.sin(turn * np.radians(TURN)), torch.cos(turn * np.radians(TURN))
    rows = [cosine, sine * height / width, 2 * SHIFT * across / width]
    rows += [-sine * width / height, cosine, 2 * SHIFT * down / height]
    grid = nn.functional.affine_grid(torch.stack(rows, 1).reshape(-1, 2, 3), x.shape, align_corners=False)
    return nn.functional.grid_sample(x, grid, padding_mode="border", align_corners=False)'''
_SAMPLES = '''\
    """The pictures and their classes, from packed text."""
    rows = np.frombuffer(zlib.decompress(base64.b64decode(text)), "{kind}").reshape(-1, np.prod(IMAGE) + 1)
    return tensor(pictures(rows[:, :-1].reshape(-1, *IMAGE))), targets(rows[:, -1])'''


def _summary(experiment: Experiment[ConvNet]) -> str:
    return f"A network for pictures from nnsim, after {counted(experiment.epoch, 'epoch')} of training."


def _constants(experiment: Experiment[ConvNet]) -> str:
    shape = experiment.network.architecture
    lines = [f"IMAGE = {shape.image}", f"CLASSES = {source.listed(map(source.quoted, experiment.dataset.classes))}"]
    return "\n".join(lines + [f"PIXEL_ORDER = {source.numbers(shape.pixel_order)}"] * shape.shuffled)


def _activations(network: ConvNet) -> list[str]:
    return [layer.activation for layer in network.architecture.layers if not isinstance(layer, Pool)]


def numpy_script(experiment: Experiment[ConvNet]) -> Iterator[str]:
    network, shape = experiment.network, experiment.network.architecture
    steps = ["x = shuffled(x)"] * shape.shuffled
    for number, layer in enumerate(shape.layers):
        if isinstance(layer, Pool):
            steps.append(f"x = pool(x, {layer.size}, np.{'max' if layer.kind == 'max' else 'mean'})")
            continue
        options = f", stride={layer.stride}, padding={layer.padding}" if isinstance(layer, Conv) else ""
        steps.append(
            f'x = {layer.activation}({"convolve" if options else "dense"}(x, "{shape.name_of(number)}"{options}))'
        )
    functions = [_PICTURES, *[_SHUFFLED] * shape.shuffled]
    functions += [_NUMPY_LAYERS[kind] for kind in dict.fromkeys([*map(type, shape.layers), Dense])]
    functions += map(source.numpy_function, dict.fromkeys([*_activations(network), "softmax"]))
    yield _NUMPY_SCRIPT.format(
        summary=_summary(experiment),
        usage=_USAGE,
        constants=_constants(experiment),
        steps=body(*steps),
        functions="\n\n\n".join(functions),
    )
    for name, values in network.state_dict().items():
        yield f'    "{name}": np.array({source.numbers(values, 4, 30)}),\n'
    yield "}\n"


def _torch_layers(network: ConvNet) -> str:
    shape, lines = network.architecture, ["Shuffle(),"] * network.architecture.shuffled
    for layer, maps in zip([*shape.layers, None], shape.maps, strict=True):
        if isinstance(layer, Pool):
            lines.append(f"nn.{'Max' if layer.kind == 'max' else 'Avg'}Pool2d({layer.size}),")
        elif isinstance(layer, Conv):
            options = f", stride={layer.stride}" * (layer.stride > 1) + f", padding={layer.padding}" * bool(
                layer.padding
            )
            lines.append(f"nn.Conv2d({maps[2]}, {layer.filters}, {layer.size}{options}), {module(layer.activation)},")
        else:
            after = f"{module(layer.activation)}, nn.Dropout(DROPOUT)" if layer else module("softmax")
            lines += ["nn.Flatten(),"] * (len(maps) == 3)
            lines.append(f"nn.Linear({np.prod(maps)}, {layer.neurons if layer else shape.classes}), {after},")
    return body(*(f"    {line}" for line in lines))


def _packed_rows(experiment: Experiment[ConvNet], side: Side) -> Iterator[str]:
    dataset, rows = experiment.dataset, scored_rows(experiment, side)
    values = np.hstack([dataset.inputs[rows], dataset.targets[rows].astype(dataset.inputs.dtype)])
    yield base64.encodebytes(zlib.compress(values.tobytes(), 3)).decode()


def torch_parts(experiment: Experiment[ConvNet]) -> TorchParts:
    network, settings = experiment.network, experiment.settings
    is_moved = bool(settings.shift or settings.turn)
    moving = f"\nSHIFT = {settings.shift!r}  # pixels\nTURN = {settings.turn!r}  # degrees" * is_moved
    return TorchParts(
        summary=_summary(experiment),
        usage=_USAGE,
        constants=_constants(experiment) + moving,
        layers=_torch_layers(network),
        activations=_activations(network),
        inputs="tensor(pictures(rows))",
        outputs="y",
        loss=body(
            "a = model[:-1](x)  # the output layer's sums, before softmax", "return nn.functional.cross_entropy(a, t)"
        ),
        samples=_SAMPLES.format(kind=experiment.dataset.inputs.dtype.str),
        targets=body('"""From the places of classes in CLASSES."""', "return tensor(values).long()"),
        definitions=[
            _PICTURES,
            *[_JITTERED] * is_moved,
            *[_SHUFFLED, _SHUFFLE_MODULE] * network.architecture.shuffled,
            source.PLACE,
        ],
        locks=network.locks.astype(float),
        about_rows="Each picture's pixels and then the place of its class, packed by zlib.",
        rows=partial(_packed_rows, experiment),
        batch="jittered(x)" if is_moved else "x",
        imports="import base64\nimport sys\nimport zlib",
    )


def _patches(height: int, width: int, size: int, stride: int, padding: int) -> Integers:
    """(places in a patch, patches): which value of a flat map each is. The padding is the one after its last."""
    places = np.pad(np.arange(height * width).reshape(height, width), padding, constant_values=height * width)
    patches = np.lib.stride_tricks.sliding_window_view(places, (size, size))[::stride, ::stride]
    return np.asarray(patches.reshape(-1, size * size).T)


def onnx_graph(network: ConvNet, given: str) -> Graph:
    """onnxruntime has no float64 Conv or AveragePool, so both gather their patches."""
    g, shape, weights = Graph(), network.architecture, network.state_dict()

    def whole(values: object) -> str:
        return g.constant(f"places_{len(g.constants)}", values, np.int64)  # type: ignore[arg-type]

    x = g("Reshape", given, whole([-1, shape.image[0], shape.image[1] * shape.image[2]]))
    x = g("Gather", x, whole(shape.pixel_order), axis=2) if shape.shuffled else x
    for number, (layer, maps) in enumerate(zip([*shape.layers, None], shape.maps, strict=True)):
        if isinstance(layer, Pool):
            x = g("Gather", x, whole(_patches(maps[0], maps[1], layer.size, layer.size, 0)), axis=2)
            x = g("ReduceMax" if layer.kind == "max" else "ReduceMean", x, axes=[2], keepdims=0)
            continue
        w, b = (f"{shape.name_of(number)}.{part}" for part in ("weight", "bias"))
        if isinstance(layer, Conv):
            patches = _patches(maps[0], maps[1], layer.size, layer.stride, layer.padding)
            x = g("Gather", g("Pad", x, whole([0, 0, 0, 0, 0, 1])) if layer.padding else x, whole(patches), axis=2)
            x = g("Reshape", x, whole([-1, maps[2] * len(patches), patches.shape[1]]))
            x = g("MatMul", g.constant(w, weights[w].reshape(layer.filters, -1)), x)
            x = g("Add", x, g.constant(b, weights[b][:, None]))
        else:
            x = g("Gemm", g("Flatten", x), g.constant(w, weights[w]), g.constant(b, weights[b]), transB=1)
        x = ACTIVATIONS[layer.activation if layer else "softmax"].onnx(g, x)
    return g
