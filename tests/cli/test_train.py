import json
from pathlib import Path

import numpy as np
import pytest

import nnsim

LINK = "https://playground.tensorflow.org/#dataset=xor&networkShape=3,2&activation=relu"
TABLE = "No,size,colour,kind\n" + "".join(
    f"{n},{n * 7 % 11}.5,{('red', 'blue')[n % 2]},{'abc'[n % 3]}\n" for n in range(1, 31)
)


@pytest.fixture
def results(command):
    def call(line):
        status, out, err = command(f"train {line} --json")
        assert status == 0, err
        return json.loads(out)

    return call


def test_the_spiral_is_solved_for_nine_seeds_in_ten(results):
    accuracies = [results(f"spiral --hidden 8,8 --epochs 1000 --seed {seed}")["test_accuracy"] for seed in range(10)]
    assert sum(accuracy >= 0.97 for accuracy in accuracies) >= 9, accuracies


def test_results_go_to_standard_output_and_notices_to_standard_error(command):
    Path("t.csv").write_text(TABLE + "31,?,red,a\n")
    status, out, err = command("train t.csv --epochs 3 --json")
    expected = {
        "task": "classification",
        "rows": 30,
        "skipped_rows": 1,
        "inputs": ["size", "colour"],
        "classes": {"a": 10, "b": 10, "c": 10},
        "shape": [3, 8, 8, 3],
        "epochs": 3,
    }
    assert (status, {name: json.loads(out)[name] for name in expected}) == (0, expected)
    assert err.splitlines() == [
        "Took “kind” as the target, for classification.",
        "Left out “No”: it numbers the rows.",
        "Skipped 1 row: “size” is missing (line 32: “?”).",
    ]


def test_regression_has_neither_classes_nor_accuracy(results):
    Path("t.csv").write_text(TABLE)
    found = results("t.csv --target 2 --inputs kind --hidden 0 --test-fraction 0 --epochs 0")
    assert (found["classes"], found["train_accuracy"], found["test_loss"], found["shape"]) == (None, None, None, [3, 1])


def test_the_summary_reads_as_text(command):
    out = command("train iris").out
    assert "setosa (50)" in out and "4-8-8-3" in out and "accuracy" in out


def test_the_command_trains_as_python_does_and_a_saved_file_goes_on(results):
    results("moons --epochs 4 -o half.nnsim")
    assert results("half.nnsim --epochs 6 -o whole.nnsim")["epochs"] == 10
    assert nnsim.load("whole.nnsim").network == nnsim.train(nnsim.open("moons"), 10).network


@pytest.mark.parametrize("source", ["moons", "saved.nnsim", LINK])
def test_every_option_is_applied_to_every_kind_of_source(results, source):
    results("circle --epochs 2 -o saved.nnsim")
    options = "--hidden 5,4,3 --activation sigmoid --optimizer momentum --learning-rate 0.2 --batch-size 7"
    results(f"{source} {options} --test-fraction 0.4 --seed 3 --epochs 1 -o out.nnsim")
    found = nnsim.load("out.nnsim")
    assert (found.network.sizes, found.network.activations[:3]) == ((2, 5, 4, 3, 1), ("sigmoid",) * 3)
    assert (found.settings.optimizer, found.settings.learning_rate, found.settings.batch_size) == ("momentum", 0.2, 7)
    assert (found.settings.seed, found.dataset.recipe.seed, found.epoch) == (3, 3, 1)
    assert found.dataset.test.mean() == pytest.approx(0.4, abs=0.01)


@pytest.mark.parametrize("source", ["moons", "iris", "saved.nnsim", LINK])
def test_a_seed_repeats_a_run_and_another_changes_its_rows_and_weights(results, source):
    results("iris --epochs 2 -o saved.nnsim")
    for name, seed in (("a", 1), ("b", 1), ("c", 2)):
        results(f"{source} --seed {seed} --epochs 0 -o {name}.nnsim")
    a, b, c = (nnsim.load(f"{name}.nnsim") for name in "abc")
    assert a == b and a.network != c.network and not np.array_equal(a.dataset.test, c.dataset.test)


def test_losing_trained_weights_is_told(command):
    command("train moons --epochs 2 -o saved.nnsim")
    assert "Started again from new weights" in command("train saved.nnsim --hidden 3 --epochs 0").err
    assert not command("train saved.nnsim --hidden 8,8 --epochs 0").err


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("nowhere.csv", "no file “nowhere.csv”"),
        ("moons --target x", "go with a table"),
        (f"{LINK} --sheet 1", "go with a table"),
        ("iris --target colour", "no column “colour”"),
        ("moons --hidden 8,,8", "layer sizes"),
        ("moons --hidden 300", "at most 256 neurons"),
        ("moons --hidden 0 --activation relu", "has none"),
        ("moons --activation softmax", "Choose from"),
        ("moons --optimizer best", "Choose from"),
        ("moons --learning-rate nan", "learning rate"),
        ("moons --epochs -1", "--epochs"),
        ("xor --test-fraction 0.5", "truth table"),
        ("empty", "no training points"),
        ("line --optimizer sgd --learning-rate 1e9", "diverged"),
        ("moons -o table.csv", "must end in .nnsim"),
        ("moons -o gone/out.nnsim", "no folder"),
    ],
)
def test_an_error_is_a_line_or_two_that_names_the_cause(command, line, cause):
    status, out, err = command(f"train {line}")
    assert status != 0 and not out and cause in err and len(err.splitlines()) <= 2
    assert not list(Path().iterdir())
