"""The commands, on pictures."""

import csv
import io
import json

import numpy as np
import pytest
from PIL import Image

import nnsim
from tests.pictures import drawing, mnist_pixels, phone_photo, trained_on, write_folder


@pytest.fixture
def model(tmp_path):
    nnsim.save(trained_on("mnist", 4), tmp_path / "m.nnsim")
    return "m.nnsim"


def rows_of(outcome):
    assert outcome.status == 0, outcome.err
    return list(csv.DictReader(io.StringIO(outcome.out)))


def test_training_reports_the_model_and_saves_what_python_trains(command):
    report = json.loads(command("train digits --epochs 2 --json -o d.nnsim").out)
    assert (report["model"], report["image"], report["parameters"]) == ("convolutional", [1, 8, 8], 1370)
    assert nnsim.load("d.nnsim").network == nnsim.train(nnsim.open("digits"), 2).network


def test_options_shape_the_network_and_its_training(command):
    assert not command(
        "train digits --epochs 1 --model dense --hidden 7,5 --activation tanh --turn 9 -o d.nnsim"
    ).status
    experiment = nnsim.load("d.nnsim")
    assert experiment.network.architecture.layers == (nnsim.Dense(7, "tanh"), nnsim.Dense(5, "tanh"))
    assert experiment.settings.turn == 9


def test_a_saved_network_goes_on_as_if_it_had_never_stopped(command):
    command("train strokes --epochs 2 --shift 1 -o a.nnsim")
    command("train a.nnsim --epochs 2 -o b.nnsim")
    command("train strokes --epochs 4 --shift 1 -o c.nnsim")
    assert nnsim.load("b.nnsim").network == nnsim.load("c.nnsim").network


def test_a_folder_and_a_table_of_the_same_pictures_train_alike(command, tmp_path):
    pixels, labels = mnist_pixels(40)
    order = np.argsort(labels, kind="stable")
    write_folder(tmp_path / "set", pixels, labels)
    np.savetxt(tmp_path / "set.csv", np.column_stack([labels, pixels.reshape(40, -1)])[order], "%d", ",")
    command("train set --epochs 1 -o a.nnsim")
    command("train set.csv --as images --epochs 1 -o b.nnsim")
    assert nnsim.load("a.nnsim").network == nnsim.load("b.nnsim").network


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("train xor --model convolutional", "holds points, not pictures"),
        ("train xor --shift 2", "pictures"),
        ("train digits --degree 2", "go with a table"),
        ("train digits --as table", "do not go with"),
    ],
)
def test_options_that_do_not_fit_are_refused(command, line, cause):
    outcome = command(line)
    assert outcome.status and cause in outcome.err


def test_predict_reads_a_scan_a_photo_and_a_drawing_and_names_what_it_cannot(command, tmp_path, model):
    Image.fromarray(255 - drawing("4", (1500, 1100), (500, 200), 600, 25)).save(tmp_path / "scan.png")
    Image.fromarray(phone_photo("3")).save(tmp_path / "photo.jpg")
    Image.fromarray(drawing("7")).save(tmp_path / "=drawn.png")
    (tmp_path / "cut.png").write_bytes(b"\x89PNG")
    rows = rows_of(command(f"predict {model} scan.png photo.jpg cut.png =drawn.png"))
    assert [row["predicted label"] for row in rows] == ["4", "3", "", "7"]
    assert "damaged" in rows[2]["problem"] and not rows[3]["file"].startswith("=")


@pytest.mark.parametrize("form", ["set", "set.npz", "set.csv"])
def test_predict_answers_for_a_whole_set_as_python_does(command, tmp_path, model, form):
    pixels, labels = mnist_pixels(20)
    write_folder(tmp_path / "set", pixels, ["all"] * 20)
    np.savez(tmp_path / "set.npz", x=pixels)
    np.savetxt(tmp_path / "set.csv", pixels.reshape(20, -1), "%d", ",")
    answers = [row["predicted label"] for row in rows_of(command(f"predict {model} {form}"))]
    assert answers == list(map(str, trained_on("mnist", 4).classify(pixels)))
    assert np.mean(np.array(answers) == labels.astype(str)) > 0.8


def test_predict_refuses_what_holds_no_pictures(command, tmp_path, model):
    (tmp_path / "table.csv").write_text("a,b,c\n1,2,3\n4,5,6\n")
    assert "square picture" in command(f"predict {model} table.csv").err
    assert "no file “gone.png”" in command(f"predict {model} gone.png").err
