"""Each exported model is run, and has to give what the experiment gives."""

import ast
import json

import numpy as np
import pytest

import nnsim
from nnsim.engine.activations import ACTIVATIONS
from nnsim.errors import NnsimError
from nnsim.files.exports import export_onnx, export_script
from nnsim.model.data.encoding import Feature
from nnsim.model.dense.presets import first_sight
from nnsim.model.edits.data import set_standardise, switch_features
from nnsim.model.training import train
from tests.files.exports.experiments import AWKWARD, bare, mixed, script, session
from tests.setups import with_gaps

HIDDEN = [name for name in ACTIVATIONS if name != "softmax"]
SIZES = [0, 1e-13, 1e-12, 2e-12, 1e-7, 0.3, 1, 5, 19, 21, 29, 31, 40, 700, 800, 1e6, 1e15, 1e100, 1e300]


@pytest.fixture(params=["numpy", "onnx"])
def exported(request, tmp_path):
    def predict(experiment, rows):
        if request.param == "numpy":
            return script(experiment, tmp_path)["predict"](rows)
        return session(experiment, tmp_path).run(["outputs"], {"rows": np.asarray(rows, float)})[0]

    return predict


def assert_agrees(exported, experiment, rows=None, atol=1e-13):
    rows = experiment.dataset.inputs if rows is None else rows
    np.testing.assert_allclose(exported(experiment, rows), experiment.predict(rows), 1e-11, atol, strict=True)


@pytest.mark.parametrize("activation", HIDDEN)
def test_every_hidden_activation_agrees_through_features_one_hot_and_scaling(exported, activation):
    assert_agrees(exported, mixed(hidden=activation))


@pytest.mark.parametrize("activation", ACTIVATIONS)
def test_every_activation_agrees_from_tiny_to_huge_sums(exported, activation):
    rows = np.array([[sign * size] for size in SIZES for sign in (1, -1)])
    assert_agrees(exported, bare(activation), rows, atol=1e-14 if activation == "gelu" else 1e-300)


def test_a_sum_within_rounding_of_zero_does_not_fire_a_step(exported):
    assert exported(bare("step"), [[0], [1e-12], [2e-12]]).tolist() == [[0], [0], [1]]


def test_regression_answers_in_the_targets_own_units(exported):
    experiment = train(mixed("regression"), 200)
    assert_agrees(exported, experiment)
    assert exported(experiment, experiment.dataset.inputs) == pytest.approx(experiment.dataset.targets, rel=0.2)


@pytest.mark.parametrize("task", ["classification", "regression"])
@pytest.mark.parametrize("degree", [1, 6])
def test_gaps_are_filled_before_scaling_and_before_powers_and_products(exported, task, degree):
    experiment = train(with_gaps(task, degree=degree), 3)
    rows = np.vstack([experiment.dataset.inputs, np.full(3, np.nan)])
    assert np.isfinite(exported(experiment, rows)).all()
    assert_agrees(exported, experiment, rows)
    assert_agrees(exported, set_standardise(with_gaps(task), False), rows)


def test_the_script_takes_none_and_empty_text_for_gaps(tmp_path):
    experiment, rows = with_gaps(), [[None, 170, "clay"], [30, np.nan, None], [30, 170, ""], [30, 170, "(missing)"]]
    assert script(experiment, tmp_path)["predict"](rows) == pytest.approx(experiment.predict(rows), rel=1e-12)


def test_plain_points_go_in_unscaled(exported):
    assert_agrees(exported, train(first_sight(), 3))


def test_a_single_scaled_input_keeps_all_its_digits(exported):
    experiment = bare("identity")
    experiment = experiment.changed(dataset=experiment.dataset.changed(inputs=np.array([[0.1], [0.73]])))
    assert_agrees(exported, set_standardise(experiment, True))


@pytest.mark.parametrize("off", [[0], [0, 1]])
def test_inputs_that_are_switched_off_stay_in_the_rows(exported, off):
    assert_agrees(exported, switch_features(first_sight(), [Feature("value", column) for column in off], False))


def test_no_rows_give_no_outputs(exported):
    assert exported(mixed(), np.empty((0, 3))).shape == (0, 3)


def test_where_a_name_is_a_number_a_number_is_never_taken_for_a_place(tmp_path):
    experiment = mixed(names=("height", "soil", "age", "clay", "0"))
    predict = script(experiment, tmp_path)["predict"]
    rows = [[160, "clay", 0.01], [160, "0", 0.01], [160, 0.0, 0.01], ["160", "0", "0.01"]]
    assert predict(rows) == pytest.approx(experiment.predict(rows), rel=1e-12)
    assert predict(rows[0]) == pytest.approx(experiment.predict(rows[0]), rel=1e-12)
    for either in (predict, experiment.predict):
        with pytest.raises((ValueError, nnsim.NnsimError), match="clay"):
            either([[160, 2, 0.01]])


@pytest.mark.parametrize(
    ("rows", "cause"),
    [([[160, "peat", 0.01]], "'peat' is none of"), ([[160, 3, 0.01]], "3 is none of"), ([[1, 1]] * 3, "Each row")],
)
def test_the_script_refuses_rows_that_do_not_fit(tmp_path, rows, cause):
    with pytest.raises(ValueError, match=cause):
        script(mixed(), tmp_path)["predict"](rows)


def test_the_script_for_a_small_network_is_short_and_needs_only_numpy(tmp_path):
    script(first_sight(), tmp_path)
    text = (tmp_path / "model.py").read_text(encoding="utf-8")
    imports = [ast.unparse(node) for node in ast.walk(ast.parse(text)) if isinstance(node, ast.Import | ast.ImportFrom)]
    assert imports == ["import numpy as np"]
    assert len(text.splitlines()) < 100
    assert max(map(len, text.splitlines())) <= 120


@pytest.mark.parametrize("task", ["classification", "regression"])
def test_awkward_names_stay_text_in_the_script(tmp_path, task):
    experiment = mixed(task, classes=AWKWARD, names=AWKWARD)
    model = script(experiment, tmp_path)
    assert model["COLUMNS"] == list(AWKWARD[:3])
    assert model.get("CLASSES", model.get("TARGETS")) == list(AWKWARD if task == "classification" else AWKWARD[3:])
    row = [160, AWKWARD[3], 0.01]
    assert model["predict"](row) == pytest.approx(experiment.predict(row), rel=1e-12)


def test_the_onnx_model_names_its_columns_categories_and_classes(tmp_path):
    metadata = session(mixed(classes=AWKWARD[:2], names=AWKWARD), tmp_path).get_modelmeta().custom_metadata_map
    assert {key: json.loads(value) for key, value in metadata.items()} == {
        "task": "classification",
        "columns": list(AWKWARD[:3]),
        "categories": [[], [*AWKWARD[3:], "loam"], []],
        "classes": list(AWKWARD[:2]),
        "outputs": [AWKWARD[1]],
        "threshold": 0.5,
    }


def test_an_unknown_framework_is_refused_and_nothing_is_written(tmp_path):
    with pytest.raises(NnsimError, match="numpy, torch"):
        export_script(mixed(), tmp_path / "model.py", "keras")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("export", [export_onnx, export_script])
def test_a_missing_folder_gives_a_clear_error(tmp_path, export):
    with pytest.raises(NnsimError, match="Cannot write"):
        export(mixed(), tmp_path / "missing" / "model")
