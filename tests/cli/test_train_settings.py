"""The options for momentum, clipping, the half-life and validation rows."""

import json
from dataclasses import replace

import pytest

import nnsim
from nnsim.analysis.view_state import ViewState
from nnsim.files.document import Document
from nnsim.files.experiment_file import read_document, write_document
from tests.setups import on, with_gaps

OPTIONS = "--momentum 0.5 --clip 0.1 --half-life 2 --validation-fraction 0.25"
VALUES = {"momentum": 0.5, "clip": 0.1, "half_life": 2, "validation_fraction": 0.25}


def test_they_apply_alike_to_new_and_to_saved_experiments(command):
    command("train moons --epochs 0 -o start.nnsim")
    new, saved = (command(f"train {s} {OPTIONS} --epochs 5 --json -o a.nnsim") for s in ("moons", "start.nnsim"))
    results, trained, start = json.loads(new.out), nnsim.load("a.nnsim"), nnsim.load("start.nnsim")
    assert results == json.loads(saved.out)
    expected = nnsim.train(nnsim.Experiment(start.network, start.dataset, replace(start.settings, **VALUES)), 5)
    assert (trained.settings, trained.network) == (expected.settings, expected.network)
    metrics = nnsim.evaluate(trained)
    assert (results["validation_loss"], results["test_loss"]) == (metrics.validation_loss, metrics.test_loss)
    assert results["train_rows"] + results["validation_rows"] + results["test_rows"] == results["rows"]


def test_the_text_has_a_line_for_validation_rows_only_if_there_are_any(command):
    assert "Validation  30 rows, loss" in command("train iris --validation-fraction 0.2 --epochs 1").out
    assert "Validation" not in command("train iris --epochs 1").out


def test_validation_rows_that_were_learnt_from_are_named_and_not_scored(command):
    command("train iris --epochs 1 -o a.nnsim")
    _, out, err = command("train a.nnsim --validation-fraction 0.2 --epochs 1")
    assert "30 rows, 0 never learnt from\n" in out and "every validation row" in err


@pytest.mark.parametrize(("before", "after"), [((0.1, 0.8), (0.8, 0.1)), ((0.8, 0.1), (0.1, 0.85))])
def test_both_shares_change_at_once(command, before, after):
    nnsim.save(on("moons", test_fraction=before[0], validation_fraction=before[1]), "a.nnsim")
    command(f"train a.nnsim --test-fraction {after[0]} --validation-fraction {after[1]} --epochs 0 -o b.nnsim")
    dataset = nnsim.load("b.nnsim").dataset
    assert (dataset.test.mean(), dataset.validation.mean()) == pytest.approx(after, abs=0.01)


def test_a_tables_own_test_rows_stay(command):
    nnsim.save(own := with_gaps(own_split=True), "a.nnsim")
    command("train a.nnsim --validation-fraction 0.2 --seed 3 --epochs 1 -o b.nnsim")
    dataset = nnsim.load("b.nnsim").dataset
    assert dataset.test.tolist() == own.dataset.test.tolist() and dataset.validation_count


def test_further_training_covers_a_revealed_test_score(command):
    write_document(Document(on("moons", validation_fraction=0.2), ViewState(reveal_test=True)), "a.nnsim")
    command("train a.nnsim --epochs 1 -o b.nnsim")
    assert [read_document(name).view.reveal_test for name in ("a.nnsim", "b.nnsim")] == [True, False]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("moons --momentum 1", "momentum must"),
        ("moons --momentum 0.5 --optimizer sgd", "sgd has no momentum"),
        ("moons --clip -1", "clip the gradient"),
        ("moons --half-life nan", "half-life must"),
        ("moons --validation-fraction 0.8", "leave some rows"),
        ("xor --validation-fraction 0.2", "no validation rows"),
    ],
)
def test_what_cannot_be_applied_is_refused(command, line, cause):
    status, out, err = command(f"train {line}")
    assert status and not out and cause in err
