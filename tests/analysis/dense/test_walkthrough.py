import re

import numpy as np
import pytest

import nnsim
from nnsim.analysis.dense.walkthrough.example import work_through
from nnsim.analysis.dense.walkthrough.passages import Narrator
from nnsim.analysis.dense.walkthrough.stages import Stage, stages_of
from nnsim.analysis.dense.walkthrough.worksheet import paper_experiment, worksheet
from nnsim.analysis.walkthrough.equations import atoms
from nnsim.analysis.walkthrough.learning import learn_from
from nnsim.analysis.walkthrough.worksheet import as_markdown
from nnsim.engine.activations import ACTIVATIONS
from nnsim.engine.optimizers import OPTIMIZERS
from nnsim.model.dense import layers
from nnsim.model.dense.network import Parameter
from nnsim.model.edits.settings import configure
from tests.setups import mazur, on, perceptron


def equations(experiment, decimals, row=0, by_neuron=False):
    narrator = Narrator(work_through(experiment, row), decimals, most=100)
    return [(stage.phase, e) for stage in stages_of(experiment, by_neuron) for e in narrator.passage(stage).equations]


def value_of(latex):
    """What a student with a calculator would get."""
    text = latex.replace(r"\times 10^{", "*10**(").replace(r"\times", "*").replace("e^{", "math_e**(")
    text = re.sub(r"\\operatorname\{([^}]*)\}", lambda name: name[1].lower().replace("-", "_"), text)
    text = text.replace(r"\ln", "ln").replace("^{", "**(").replace("}", ")")
    functions = {
        name: lambda a, name=name: nnsim.Network([[[1.0]]], [[0.0]], [name]).predict([[a]])[0, 0]
        for name in ACTIVATIONS
    }
    return eval(text, {**functions, "sin": np.sin, "ln": np.log, "math_e": np.e})


def test_it_gives_every_published_digit_of_mazurs_example():
    found = {(phase, e.left): e.result for phase, e in equations(mazur(), 9)}
    assert found["forward", "a_{1}^{(1)}"] == "0.3775"
    assert found["forward", "y_{1}^{(1)}"] == "0.593269992"
    assert found["forward", "y_{2}^{(1)}"] == "0.596884378"
    assert found["forward", "a_{1}^{(2)}"] == "1.105905967"
    assert found["forward", "y_{1}^{(2)}"] == "0.751365070"
    assert found["loss", "L"] == "0.298371109"
    assert found["backward", r"\partial L / \partial W_{1,1}^{(2)}"] == "0.082167041"
    assert found["backward", r"\partial L / \partial W_{1,1}^{(1)}"] == "0.000438568"
    updated = [e.result for phase, e in equations(mazur(), 8) if phase == "update"]
    assert updated == [
        *("0.35891648", "0.40866619", "0.6", "0.51130127", "0.56137012", "0.6"),
        *("0.14978072", "0.19956143", "0.35", "0.24975114", "0.29950229", "0.35"),
    ]


CASES = {
    **{name: on("moons", (3, 2), name) for name in ACTIVATIONS if name != "softmax"},
    "softmax": on("clusters", (3,)),
    "softmax with squared error": configure(on("clusters", (3,)), loss="squared_error"),
    "standardised": on("iris", (2,), optimizer="sgd"),
    "regression with penalties": on("curve", (2,), l1=0.01, l2=0.1),
    "perceptron": perceptron(),
    "step output after a hidden layer": layers.set_activation(on("clusters", (2,)), 1, "step"),
}


@pytest.mark.parametrize("name", CASES)
def test_the_arithmetic_that_is_written_gives_the_result_that_is_written(name):
    worked = [e for _, e in equations(CASES[name], 12, by_neuron=True) if e.working]
    assert len(worked) > 4
    for equation in worked:
        assert value_of(equation.working) == pytest.approx(value_of(equation.result), abs=1e-9), equation
        assert atoms(equation.latex())


@pytest.mark.parametrize("name", [name for name in CASES if "step" not in name])
def test_each_chain_rule_multiplies_out_and_agrees_with_its_finite_difference(name):
    experiment = CASES[name]
    narrator = Narrator(work_through(experiment, 1), 10)
    for parameter in (Parameter(0, 0, 0), Parameter(experiment.network.depth - 1, 0)):
        passage = narrator.chain_rule(parameter)
        chained, measured = passage.equations
        assert value_of(chained.working) == pytest.approx(value_of(chained.result), abs=1e-8)
        assert value_of(measured.result) == pytest.approx(value_of(chained.result), abs=1e-6)
        assert "agree" in passage.footnote


@pytest.mark.parametrize("optimizer", OPTIMIZERS)
def test_apply_equals_the_engines_own_step_on_that_point(optimizer):
    settings = {"optimizer": optimizer, "batch_size": 1, "shuffle": False, "l2": 0.01, "test_fraction": 0}
    stepped = start = on("moons", count=6, **settings)
    for point in start.dataset.ids:
        stepped = learn_from(stepped, point)
    assert stepped.network == nnsim.train(start, 1).network


def test_a_perceptron_gets_rosenblatts_rule():
    experiment = perceptron()
    assert [stage.phase for stage in stages_of(experiment, False)] == ["input", "forward", "loss", "update"]
    passage = Narrator(work_through(experiment, 0), 4).passage(Stage("update", 0))
    assert "Rosenblatt" in passage.words
    assert passage.equations[0].latex() == r"W_{1,1} = -0.46 + 0.1 \times 1 \times 2 = \mathbf{-0.26}"


def test_a_worksheet_is_computed_from_exactly_the_values_that_it_prints():
    experiment = nnsim.train(on("iris", (2,)), 5)
    sheet = worksheet(experiment, 3, 2)
    given = {e.left: float(e.result) for passage in sheet.givens for e in passage.equations}
    assert all(e.signs[1] == "=" for passage in sheet.givens for e in passage.equations)
    by_hand = given["b_{1}^{(1)}"] + sum(given[f"W_{{{i},1}}^{{(1)}}"] * given[f"x_{{{i}}}"] for i in range(1, 5))
    assert float(sheet.tasks[0].equations[0].result) == pytest.approx(by_hand, abs=1e-12)
    assert paper_experiment(experiment, 3, 2).settings.optimizer == "sgd"
    assert r"\cdots" not in as_markdown(sheet)


def test_a_network_too_large_for_paper_is_refused():
    with pytest.raises(nnsim.NnsimError, match="1,000 weights"):
        worksheet(on("moons", (64, 64)), 0, 2)


def test_a_test_point_can_be_walked_through_but_never_learnt_from():
    experiment = on("moons")
    row = int(experiment.dataset.test.argmax())
    assert work_through(experiment, row).after.network != experiment.network
    with pytest.raises(nnsim.NnsimError, match="test point"):
        learn_from(experiment, experiment.dataset.ids[row])


@pytest.mark.parametrize(
    "settings",
    [
        {"optimizer": "sgd", "clip": 0.01},
        {"optimizer": "sgd", "half_life": 2},
        {"optimizer": "nesterov", "momentum": 0.5, "clip": 0.02, "half_life": 2.5, "l1": 0.01, "l2": 0.1},
    ],
    ids=str,
)
def test_the_update_works_out_with_clipping_a_half_life_or_another_momentum(settings):
    experiment = nnsim.train(on("moons", (3,), validation_fraction=0.2, **settings), 3)
    experiment = experiment.changed(network=experiment.network.locked(biases=True))
    for row in (int(experiment.dataset.train.argmax()), int(experiment.dataset.validation.argmax())):
        updates = [e for phase, e in equations(experiment, 10, row) if phase == "update" and e.working]
        assert len(updates) > 9 and all(atoms(e.latex()) for e in updates)
        assert [value_of(e.working) for e in updates] == pytest.approx([value_of(e.result) for e in updates], abs=1e-8)


def test_the_clipping_factor_is_the_one_that_the_engine_applies_however_far_the_rate_has_fallen():
    experiment = nnsim.train(on("moons", (3,), optimizer="sgd", clip=0.01, half_life=0.1), 9)
    experiment = experiment.changed(network=experiment.network.locked(biases=True))
    worked, found = work_through(experiment, 0), {e.left: e.result for _, e in equations(experiment, 10)}
    gradient = np.concatenate([layer.gradient.ravel() for layer in worked.layers]) * experiment.network.free
    assert value_of(found["c"]) < 1
    assert worked.direction == pytest.approx(value_of(found["c"]) * gradient, abs=1e-9)


def test_a_worksheet_is_plain_gradient_descent_whatever_the_schedule():
    plain = on("moons", (2,))
    scheduled = configure(on("moons", (2,), validation_fraction=0.7), clip=0.001, half_life=1, momentum=0.1)
    assert as_markdown(worksheet(scheduled, 0, 2)) == as_markdown(worksheet(plain, 0, 2))


def test_a_validation_point_is_never_learnt_from():
    dataset = (experiment := on("moons", validation_fraction=0.2)).dataset
    with pytest.raises(nnsim.NnsimError, match="This is a validation point"):
        learn_from(experiment, dataset.ids[dataset.validation][0])
