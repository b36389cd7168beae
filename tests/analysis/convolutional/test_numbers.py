"""Every number that the views explain is worked out again here, in another way."""

import itertools
import re

import numpy as np
import pytest

import nnsim
from nnsim import Conv, ConvNet, Dataset, Dense, Pool, Settings
from nnsim.analysis.convolutional.arithmetic import arithmetic
from nnsim.analysis.convolutional.gallery import most_exciting, saliency
from nnsim.analysis.convolutional.inspection import inspect, receptive_field
from nnsim.analysis.convolutional.picture import Shown, moved, pictures_of
from nnsim.analysis.convolutional.stages import ConvStage, stages_of
from nnsim.analysis.convolutional.view_state import Spot, shapes_of
from nnsim.analysis.convolutional.walkthrough import ConvNarrator
from nnsim.model.convolutional import layers
from tests.pictures import trained_on

SHAPES = [
    ((1, 9, 9), [Conv(2, 3), Pool(2), Conv(3, 2, activation="tanh")]),
    ((3, 7, 10), [Conv(2, 3, 2, 2, "tanh"), Conv(7, 2, 2, 1, "sigmoid"), Conv(2, 1), Pool(2, "average"), Dense(11)]),
    ((1, 5, 4), [Pool(2), Dense(3, "tanh"), Dense(2, "identity")]),
]


@pytest.fixture(params=SHAPES, ids=["usual", "odd", "dense"])
def experiment(request):
    (image, parts), rng = request.param, np.random.default_rng(3)
    network = ConvNet.create(image, 3, parts)
    network = network.changed(parameters=rng.normal(0.05, 0.5, network.parameters.size))
    dataset = Dataset.images(rng.random((3, *image)), [1, 0, 2])
    return nnsim.Experiment(network, dataset, Settings(None, "sgd", 0.1, test_fraction=0))


def inspected(experiment, row=0):
    pixels = pictures_of(experiment.dataset, np.array([row]))[0]
    return inspect(experiment.network, Shown(pixels, row, int(experiment.dataset.labels[row]), False), True)


def spots(network):
    for layer, shape in enumerate(shapes_of(network)[1:]):
        yield from (Spot(layer, *place) for place in itertools.product(*map(range, shape)))


def calculated(text):
    """As a student would type it into a calculator."""
    for old, new in ((r"^[=≈] ", ""), ("−", "-"), (r"\\times", "*"), (r"\\operatorname\{(\w+)\}|\\(ln)", r"\1\2")):
        text = re.sub(old, new, text)
    names = {"e": np.e, "ln": np.log, "ReLU": lambda a: max(a, 0), "Tanh": np.tanh, "Identity": float}
    names |= {"Linear": float, "Sigmoid": lambda a: 1 / (1 + np.exp(-a)), "tanh": np.tanh, "max": lambda *a: max(a)}
    return eval(text.replace("^{", "**(").replace("}", ")"), names)


def test_every_values_arithmetic_adds_up_to_what_the_engine_gives(experiment):
    inspection = inspected(experiment)
    assert inspection.probabilities == pytest.approx(experiment.predict(inspection.picture.pixels)[0], rel=1e-12)
    for spot in spots(experiment.network):
        lines = arithmetic(inspection, spot, 0, 8)
        assert calculated(lines[-1].result) == pytest.approx(inspection.at(spot.layer).outputs[spot[1:]], abs=1e-8)
        for line in (line for line in lines if line.numbers):
            assert calculated(line.numbers) == pytest.approx(calculated(line.result), abs=1e-6), (spot, line)


def test_a_value_depends_on_its_receptive_field_and_on_nothing_else(experiment):
    network, inspection = experiment.network, inspected(experiment)
    _, height, width = (pixels := inspection.picture.pixels).shape
    for spot in list(spots(network))[::3]:
        _, top, left, down, across = receptive_field(network, spot)[-1]
        is_inside = np.zeros((height, width), bool)
        is_inside[max(top, 0) : max(top + down, 0), max(left, 0) : max(left + across, 0)] = True
        other = inspect(network, Shown(np.where(is_inside, pixels, 9.0), None, 0, False))
        assert other.at(spot.layer).sums[spot[1:]] == inspection.at(spot.layer).sums[spot[1:]]


def test_the_receptive_fields_of_the_mnist_network_are_5_6_14_and_16_pixels():
    network = nnsim.open("mnist").network
    fields = [receptive_field(network, Spot(layer, 0, 1, 2))[-1][1:] for layer in range(4)]
    assert fields == [(1, 2, 5, 5), (2, 4, 6, 6), (2, 4, 14, 14), (4, 8, 16, 16)]


def test_every_equation_in_the_walkthrough_holds(experiment):
    inspection, count = inspected(experiment), 0
    for spot in list(spots(experiment.network))[::5]:
        narrator = ConvNarrator(experiment, inspection, spot, None, 10)
        narrator.write._most_terms = 10**6
        for stage in stages_of(experiment.network, spot):
            for equation in (equation for equation in narrator.passage(stage).equations if equation.working):
                assert calculated(equation.working) == pytest.approx(calculated(equation.result), abs=1e-7), equation
                count += 1
    assert count > 20


def test_a_filter_weights_gradient_is_the_sum_over_positions_and_the_slope_of_the_loss(experiment):
    network, inspection = experiment.network, inspected(experiment)

    def loss(place, by):
        nudged = network.changed(parameters=network.parameters + by * (np.arange(network.parameters.size) == place))
        return -np.log(nudged.predict(inspection.picture.pixels)[0, inspection.picture.label])

    for layer in (k for k, own in enumerate(network.architecture.layers) if isinstance(own, Conv)):
        for place in network.tensors_of_layer(layer)[0].places[1].ravel().tolist():
            narrator = ConvNarrator(experiment, inspection, Spot(layer, 1), place, 4)
            deltas, under = narrator.positions(ConvStage("backward", layer))
            assert (deltas * under).sum() == pytest.approx((loss(place, 1e-6) - loss(place, -1e-6)) / 2e-6, abs=1e-7)


def test_an_upright_edge_filter_is_excited_most_by_an_upright_edge():
    pixels = np.zeros((3, 8, 8))
    pixels[0, 4], pixels[1, 2:5, 6], pixels[2, 3, 3] = 1, 1, 1
    start = nnsim.Experiment(ConvNet.create((1, 8, 8), 3, [Conv(2, 3)]), Dataset.images(pixels, [0, 1, 2]))
    found = most_exciting(layers.start_filter(start, 0, 1, "upright"), Spot(0, 1), np.ones(3, bool))
    assert (found.rows.tolist(), found.values.tolist(), found.regions[0][1:]) == ([1, 2, 0], [3, 1, 0], (2, 4, 3, 3))


def test_what_mattered_lies_on_the_ink():
    experiment = trained_on("mnist", 4)
    pixels = pictures_of(experiment.dataset, np.array([0]))[0]
    found = saliency(experiment.network, pixels)
    assert pixels[0].flat[found.argmax()] > 0.3 and found.max() == 1 and np.abs(found[:2]).max() < 1e-6


def test_the_pad_moves_down_and_right_and_turns_anticlockwise():
    pixels = np.zeros((1, 7, 7))
    pixels[0, 3, 5] = 1
    assert np.argwhere(moved(pixels, (2, -1), 0)).tolist() == [[0, 5, 4]]
    assert np.argwhere(moved(pixels, (0, 0), 90) > 0.5).tolist() == [[0, 1, 3]]
