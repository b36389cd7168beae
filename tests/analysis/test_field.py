import numpy as np
import pytest

import nnsim
from nnsim.analysis.bounds import Bounds
from nnsim.analysis.confusion import confusion, counted_part, ids_in_cell
from nnsim.analysis.dense.hidden import hidden_space
from nnsim.analysis.dense.lines import neuron_line, weights_through, why_no_lines
from nnsim.analysis.dense.neuron import input_lines, read_neuron
from nnsim.analysis.dense.view_state import dense_view
from nnsim.analysis.field import Slice, centres, compute_field, neuron_picture, neuron_pictures
from nnsim.analysis.view_state import ViewState
from nnsim.model.data.encoding import Feature
from nnsim.model.dense import layers
from nnsim.model.dense.network import Neuron
from nnsim.model.edits import data, weights
from nnsim.model.evaluation import assess
from tests.setups import mazur, on, perceptron

SQUARE = Slice(Bounds(-3, 3, -3, 3), (0, 1), (0.0, 0.0))


def cells(plane, side):
    left, right, bottom, top = plane.bounds
    x, y = np.meshgrid(centres(left, right, side), centres(top, bottom, side))
    return np.column_stack([x.ravel(), y.ravel()])


def test_a_perceptrons_boundary_is_exactly_its_line_even_on_a_coarse_grid():
    (line,) = compute_field(perceptron(), SQUARE, 8).lines
    assert np.abs(line @ [-0.46, 0.49]).max() < 1e-12


@pytest.mark.parametrize("output", ["softmax", "sigmoid", "step", "tanh", "sine"])
def test_the_regions_are_the_classes_that_the_network_chooses_with_the_top_row_first(output):
    experiment = layers.set_activation(nnsim.train(on("clusters"), 20), 1, output)
    field = compute_field(experiment, SQUARE, 30)
    assert [experiment.dataset.classes[k] for k in field.choices.ravel()] == experiment.classify(cells(SQUARE, 30))
    assert 0 <= field.values.min() <= field.values.max() <= 1


def test_the_boundary_lies_where_the_two_best_classes_tie():
    experiment = nnsim.train(on("clusters"), 20)
    ranked = np.sort(experiment.predict(np.vstack(compute_field(experiment, SQUARE, 200).lines)), axis=1)
    assert np.median(ranked[:, -1] - ranked[:, -2]) < 1e-3


def test_with_more_inputs_the_field_is_the_slice_through_the_probe():
    experiment = nnsim.train(on("iris"), 30)
    plane = ViewState(probe=(6.0, 3.0, 1.0, 1.5), axes=(2, 0)).slice(Bounds(1, 7, 4, 8))
    across, up = cells(plane, 12).T
    rows = np.column_stack([up, np.full(144, 3.0), across, np.full(144, 1.5)])
    assert (compute_field(experiment, plane, 12).choices.ravel() == experiment.predict(rows).argmax(axis=1)).all()


def test_a_regression_curve_is_in_the_targets_own_units():
    experiment = data.set_standardise(on("parabola"), True)
    (curve,) = compute_field(experiment, Slice(Bounds(-2, 2, -1, 1), (0, 0), (0.0,)), 10).lines
    assert curve[:, 1] == pytest.approx(experiment.predict(curve[:, :1])[:, 0])


def test_a_neurons_picture_is_its_output_over_the_plane():
    experiment = on("moons", (3, 2))
    network = experiment.network
    expected = np.tanh(cells(SQUARE, 6) @ network.weights[0] + network.biases[0])[:, 2].reshape(6, 6)
    assert neuron_pictures(experiment, SQUARE, 6)[1][2] == pytest.approx(expected)
    assert neuron_picture(experiment, SQUARE, 6, Neuron(0, 2)) == pytest.approx(expected)


@pytest.mark.parametrize("axes", [(0, 1), (1, 0)])
@pytest.mark.parametrize("standardised", [False, True])
def test_a_line_and_its_weights_give_each_other(axes, standardised):
    experiment = data.set_standardise(nnsim.train(on("moons"), 5), standardised)
    line = neuron_line(experiment, 1, axes)
    first, second = line.ends(SQUARE.bounds)
    way = second - first
    assert np.dot([-way[1], way[0]], line.normal) > 0, "the positive side is on the left"
    for parameter, value in weights_through(experiment, 1, axes, first, second).items():
        assert value == pytest.approx(experiment.network.value(parameter))

    moved = weights.set_parameters(
        experiment, weights_through(experiment, 1, axes, np.array([0.0, 1]), np.array([2.0, 2]))
    )
    on_line = moved.encoding.encode(np.array([[0.0, 1], [2, 2]])[:, list(axes)])
    assert on_line @ moved.network.weights[0][:, 1] + moved.network.biases[0][1] == pytest.approx([0, 0], abs=1e-12)


def test_there_are_no_lines_with_other_features():
    assert why_no_lines(data.switch_features(on("moons"), [Feature("square", 0)], True))
    assert why_no_lines(on("iris"))


def test_the_inspector_writes_an_equals_sign_only_where_nothing_is_rounded():
    exact = read_neuron(perceptron(), Neuron(0, 0), (1.0, 3.0), 2).lines
    assert "".join(exact[1]).replace("\u00a0", " ") == "= −0.46 × 1.00 + 0.49 × 3.00 + 0.00 =1.01"
    assert exact[2] == ("y = step(a) ", "=", "1.00")
    assert read_neuron(mazur(), Neuron(0, 0), (0.05, 0.1), 9).lines[2][1:] == ("≈", "0.593269992")


def test_the_inspector_shows_a_standardised_input_in_both_units():
    experiment = on("iris")
    scale = experiment.encoding.input_scale
    (line,) = input_lines(experiment, Neuron(0, 0), (7.0, 3.0, 4.0, 1.0), 2)
    assert f"7.00\u00a0→\u00a0{(7 - scale.means[0]) / scale.deviations[0]:.2f}" in line.rule


def test_hidden_space_shows_two_chosen_neurons_and_morphs_between_layers():
    experiment = on("moons", (3,), count=50)
    at = {m: hidden_space(experiment, dense_view(morph=m, hidden_axes=(0, 1)).fitted(experiment)) for m in (0, 0.25, 1)}
    outputs = np.tanh(experiment.dataset.inputs @ experiment.network.weights[0])[:, :2]
    assert at[0].points == pytest.approx(experiment.dataset.inputs)
    assert at[1].points == pytest.approx(outputs)
    assert at[0.25].points == pytest.approx(0.75 * experiment.dataset.inputs + 0.25 * outputs)


def test_hidden_space_finds_the_principal_components():
    from sklearn.decomposition import PCA

    experiment = on("iris", (6,))
    outputs = np.tanh(experiment.encoding.encode(experiment.dataset.inputs) @ experiment.network.weights[0])
    space = hidden_space(experiment, dense_view(morph=1).fitted(experiment))
    assert np.abs(space.points) == pytest.approx(np.abs(PCA(2).fit_transform(outputs)))


def test_the_confusion_matrix_counts_true_classes_down_and_predicted_ones_across():
    assessment = assess(perceptron())
    every, test, training = (counted_part(perceptron(), ViewState(part=name)) for name in ("all", "test", "training"))
    assert confusion(assessment, every).tolist() == [[2, 0], [1, 2]]
    assert confusion(assessment, test).sum() == 0
    assert ids_in_cell(assessment, training, 1, 0).tolist() == [0]
