"""Opening, saving, importing and exporting through the window, and what it says about bad input."""

import csv

import numpy as np
import pytest
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QImage
from PySide6.QtWidgets import QApplication

import nnsim
from nnsim.model.dense import layers
from nnsim.model.edits import data, points
from nnsim.ui.kit.progress import ProgressDialog
from nnsim.ui.shell.dialogs.table_preview import TablePreview
from tests.setups import on
from tests.ui.user import LEFT, PLAIN, wait_until

WEIGHTS = ["NA" if n == 4 else f"{100 + n % 2 * 50 + n % 7},5" for n in range(30)]
TABLE = "id;weight;colour;fruit\n" + "".join(
    f"{n + 1};{weight};{'green' if n % 3 == 1 else 'red'};{'pear' if n % 2 else 'apple'}\n"
    for n, weight in enumerate(WEIGHTS)
)


def preview(user):
    dialog = user.dialog(TablePreview)
    user.settle()
    return dialog


def without_inputs():
    experiment = on("moons")
    return data.switch_features(experiment, experiment.encoding.features, False)


@pytest.mark.parametrize(
    ("experiment", "cause"),
    [(on("empty"), "no training points"), (without_inputs(), "No input is switched on")],
)
def test_training_that_cannot_start_says_why_and_its_button_puts_it_right(open_window, experiment, cause):
    user = open_window(experiment)
    user.keys("Space")
    assert cause in user.banner
    assert (user.experiment, user.frame.running) == (experiment, False)
    user.click(user.workspace.banner.buttons[0])
    assert not user.banner
    user.train(1)


def test_with_one_class_the_banner_offers_the_other(open_window):
    user = open_window(points.add_points(on("empty"), [[0, 0]], 0))
    user.keys("Space")
    assert "one class" in user.banner
    user.click(user.workspace.banner.buttons[0])
    user.place((1, 1))
    assert user.experiment.dataset.labels.tolist() == [0, 1]


def test_a_hidden_step_layer_trains_what_it_can_and_offers_sigmoid(open_window):
    user = open_window(layers.set_activation(on("moons"), 0, "step"))
    user.keys("Space")
    assert user.frame.running
    assert "cannot learn" in user.banner
    user.click("Use sigmoid")
    assert user.experiment.network.activations[0] == "sigmoid"


def test_divergence_stops_at_finite_numbers_in_every_view_and_offers_a_lower_rate(open_window):
    user = open_window(on("plane", (4,), "relu", optimizer="sgd", learning_rate=10.0), speed=0)
    user.train_until(lambda frame: not frame.running)
    assert "diverged" in user.banner
    assert np.isfinite(user.experiment.network.parameters).all()
    for name in ("matrices", "walkthrough", "health", "table", "hidden", "surface", "confusion"):
        user.view(name)
        user.settle()
        user.window.grab()
    user.click(user.workspace.banner.buttons[0])
    assert (user.experiment.settings.learning_rate, user.experiment.epoch) == (0.03, 0)


def test_unsaved_work_is_never_dropped_without_a_question(user, tmp_path):
    user.place((2.5, -2.2))
    work = user.experiment
    user.keys("Ctrl+N")
    user.answer("Cancel")
    user.window.close()
    user.answer("Cancel")
    assert (user.experiment, user.window.isVisible()) == (work, True)
    user.keys("Ctrl+N")
    user.answer("Save")
    user.name_file(tmp_path / "run 0.5")
    assert not len(user.experiment.dataset)
    user.menu("File", "Open recent", "run 0.5.nnsim")
    assert user.experiment == work


def test_a_damaged_file_leaves_the_open_experiment_untouched(user, tmp_path):
    (tmp_path / "broken.nnsim").write_bytes(b"PK\x03\x04 and nothing more")
    before = user.experiment
    user.keys("Ctrl+O")
    user.name_file(tmp_path / "broken.nnsim")
    assert "damaged" in user.banner
    assert user.experiment is before


def test_a_failed_save_leaves_the_old_file_whole_and_the_work_marked_unsaved(user, tmp_path, monkeypatch):
    user.keys("Ctrl+S")
    user.name_file(tmp_path / "a.nnsim")
    saved = user.experiment
    user.place((2.5, -2.2))

    def full_disk(_descriptor):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr("os.fsync", full_disk)
    user.keys("Ctrl+S")
    assert "No space left" in user.banner
    assert user.window.isWindowModified()
    assert nnsim.load(tmp_path / "a.nnsim") == saved
    assert [file.name for file in tmp_path.iterdir()] == ["a.nnsim"]


def test_a_dropped_table_is_previewed_and_the_proposal_can_be_changed(user, tmp_path):
    (tmp_path / "fruit.csv").write_text(TABLE, encoding="utf-16")
    dropped = QMimeData()
    dropped.setUrls([QUrl.fromLocalFile(tmp_path / "fruit.csv")])
    at, copy = QPointF(700, 400), Qt.DropAction.CopyAction
    QApplication.sendEvent(user.window, QDragEnterEvent(at, copy, dropped, LEFT, PLAIN))
    QApplication.sendEvent(user.window, QDropEvent(at, copy, dropped, LEFT, PLAIN))
    dialog = preview(user)
    assert dialog.summary.text() == "30 rows used, 1 cell filled. Classes: apple (15), pear (15)."
    assert "1 missing cell in “weight”" in dialog.notes.toPlainText()

    user.click(dialog.grid, dialog.grid.visualRect(dialog.grid.model().index(1, 0)).center())
    user.choose("Leave out")
    user.settle()
    assert dialog.summary.text().startswith("30 rows used.")
    dialog.set_role(1, "target")
    user.settle()
    user.pick(dialog.pickers["task"], "Regression")
    user.settle()
    user.answer("Open")
    user.settle()
    experiment = user.experiment
    assert experiment.dataset.targets[:2, 0].tolist() == [100.5, 151.5]
    assert experiment.encoding.titles(experiment.dataset) == ["colour = green", "colour = red"]
    assert user.view("data").inputs.standardise.isChecked()


def test_pasted_cells_open_and_an_ambiguous_number_is_settled_in_the_preview(user):
    QApplication.clipboard().setText("x\ty\tz\n1,234\t2\ta\n2,345\t1\tb\n3,456\t5\ta\n7,456\t4\tb\n")
    user.keys("Ctrl+V")
    dialog = preview(user)
    assert "1,234" in dialog.problem.text()
    assert not dialog.buttons["Open"].isEnabled()
    user.pick(dialog.pickers["decimal"], "Comma: 0,5")
    user.settle()
    user.answer("Open")
    user.settle()
    assert user.experiment.dataset.inputs[0].tolist() == [1.234, 2]


def test_a_cancelled_or_failed_import_changes_nothing(user, tmp_path):
    before = user.experiment
    (tmp_path / "long.csv").write_text("a,b,c\n" + "1.5,2,x\n2.5,3,y\n" * 200_000)
    (tmp_path / "empty.csv").write_text("")
    user.window.opener.open(tmp_path / "long.csv")
    user.answer("Cancel")
    user.window.opener.open(tmp_path / "empty.csv")
    assert "empty" in preview(user).problem.text()
    assert user.experiment is before


def test_a_pasted_playground_link_sets_up_the_exercise_with_its_hidden_controls(user):
    link = "https://playground.tensorflow.org/#activation=relu&dataset=xor&networkShape=3&learningRate_hide=true"
    QApplication.clipboard().setText(link)
    user.keys("Ctrl+V")
    rate = user.workspace.top_bar.fields["learning_rate"]
    assert (user.experiment.network.sizes, user.experiment.network.activations) == ((2, 3, 1), ("relu", "tanh"))
    assert "own" in user.banner
    assert not rate.isVisible()
    user.menu("View", "Show hidden controls")
    assert rate.isVisible()


@pytest.mark.parametrize(
    ("title", "name", "sign"),
    [
        ("Model as ONNX", "a.onnx", b"rows"),
        ("Model as a NumPy script", "a.py", b"def predict"),
        ("Model as a PyTorch script", "a.py", b"import torch"),
        ("Loss history", "a.csv", b"train_loss"),
        ("Worksheet with blanks", "a.pdf", b"%PDF"),
        ("Answer key", "a.md", rb"\partial L"),
    ],
)
def test_each_export_writes_its_file(user, tmp_path, title, name, sign):
    user.menu("File", "Export", title)
    user.name_file(tmp_path / name)
    assert sign in (tmp_path / name).read_bytes()


def test_points_are_exported_with_their_predictions(user, tmp_path):
    user.menu("File", "Export", "Data with predictions")
    user.name_file(tmp_path / "points")
    rows = list(csv.DictReader((tmp_path / "points.csv").read_text("utf-8-sig").splitlines()))
    assert [row["predicted class"] for row in rows] == user.experiment.classify(user.experiment.dataset.inputs)


def test_a_figure_is_saved_at_any_scale_or_copied(user, tmp_path):
    user.keys("Ctrl+E")
    dialog = user.dialog()
    user.pick(dialog.view, "Network")
    user.type("1.5", into=dialog.scale)
    user.answer("Save…")
    user.name_file(tmp_path / "network.png")
    assert QImage(str(tmp_path / "network.png")).width() == 1230
    user.keys("Ctrl+4", "Ctrl+C")
    assert QApplication.clipboard().image().width() == 1120


def test_an_animation_is_drawn_between_events_and_cancelling_it_writes_nothing(user, tmp_path):
    user.keys("Ctrl+E")
    user.click(user.dialog().formats["gif"])
    user.answer("Save…")
    user.name_file(tmp_path / "run.gif")
    user.click(user.dialog(ProgressDialog).buttons["Cancel"])
    wait_until(lambda: not user.window.findChildren(ProgressDialog))
    assert not list(tmp_path.iterdir())


def test_large_data_opens_at_a_speed_at_which_its_epochs_go_by(open_window):
    assert [open_window(on("moons", count=count)).frame.view.speed for count in (300, 5000, 50_000)] == [1000, 5000, 0]
