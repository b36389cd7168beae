"""What is on screen is what is saved, exported and judged, and nothing is lost on the way."""

import csv

import pytest
from PySide6.QtCore import QTimer
from PySide6.QtGui import QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

import nnsim
from nnsim.analysis.curves import best_epoch, loss_curves
from nnsim.analysis.still import still_frame
from nnsim.files.experiment_file import read_document
from nnsim.lessons.checking import checked_row
from nnsim.lessons.reading import parse_lesson, read_lesson
from nnsim.model.dense.network import Neuron
from nnsim.model.edits import weights
from nnsim.model.edits.change import change
from nnsim.model.edits.settings import setting_change
from nnsim.ui.figures.animation import moments
from nnsim.ui.window import MainWindow
from tests.setups import on, perceptron
from tests.ui.user import wait_until


def overfitted(open_window):
    """A run of 600 epochs that was edited at 300, and its best epoch."""
    user = open_window(on("moons", (32,), count=60, noise=0.5, test_fraction=0.6, stop_epoch=300), speed=0)
    user.session.adjust(speed=0)
    user.train_until(lambda frame: frame.experiment.epoch == 300)
    user.session.apply(setting_change("learning_rate", 0.02))
    user.session.apply(setting_change("stop_epoch", 600))
    user.train_until(lambda frame: frame.experiment.epoch == 600)
    best = best_epoch(loss_curves(user.experiment, None))
    assert 0 < best < 200
    return user, best


def save_as(user, path):
    user.keys("Ctrl+Shift+S")
    user.name_file(path)


def test_saving_takes_the_rewound_experiment_and_keeps_the_rest_of_the_run(open_window, tmp_path):
    user, best = overfitted(open_window)
    save_as(user, file := tmp_path / "a.nnsim")
    latest = user.experiment
    user.click("Best test loss")
    user.keys("Ctrl+S")
    assert (nnsim.load(file), user.experiment.epoch) == (user.experiment, best)
    assert not user.window.isWindowModified()
    user.window.opener.open(file)
    assert (user.experiment.epoch, user.frame.latest) == (best, latest)
    user.keys("Esc")
    assert user.experiment == latest


def test_a_saved_run_that_was_edited_rewinds_and_its_animation_ends_on_its_network(open_window, tmp_path):
    user, best = overfitted(open_window)
    save_as(user, file := tmp_path / "a.nnsim")
    user.click("Best test loss")
    user.settle()
    at_best = user.experiment
    again = open_window()
    again.window.opener.open(file)
    again.click("Best test loss")
    again.settle()
    assert (again.experiment, at_best.epoch) == (at_best, best)
    document = read_document(file)
    for recording, least in ((document.recording, 40), (None, 2)):
        shown = [moment for moment in moments(still_frame(document.experiment, None, recording)) if moment]
        assert (shown[0].epoch, shown[-1], len(shown) >= least) == (0, document.experiment, True)


def test_without_checkpoints_the_star_says_why_it_cannot_go_back(open_window):
    user, _ = overfitted(open_window)
    star = open_window(user.experiment).view("loss").best
    assert not star.isEnabled()
    assert "rewinds only to epoch 600" in star.toolTip()


def test_exports_take_the_rewound_experiment(open_window, tmp_path):
    user, best = overfitted(open_window)
    user.click("Best test loss")
    user.menu("File", "Export", "Loss history")
    user.name_file(tmp_path / "loss.csv")
    assert list(csv.DictReader((tmp_path / "loss.csv").read_text("utf-8-sig").splitlines()))[-1]["epoch"] == f"{best:g}"


def test_show_returns_the_rewound_experiment_with_the_number_that_was_typed(qapp):
    def use():
        (window,) = (w for w in QApplication.topLevelWidgets() if isinstance(w, MainWindow) and w.isVisible())
        window.activateWindow()
        wait_until(lambda: window.session.frame.ready and window.isActiveWindow())
        window.session.scrub(7)
        field = window.display.workspace.top_bar.fields["learning_rate"]
        field.setFocus()
        field.selectAll()
        field.insert("0.25")
        window.close()

    QTimer.singleShot(0, use)
    returned = nnsim.show(nnsim.train(on("moons"), 20))
    assert (returned.epoch, returned.settings.learning_rate) == (7, 0.25)


@pytest.mark.parametrize("where", ["neuron", "matrices", "table"])
def test_a_number_that_is_typed_but_not_entered_is_saved(open_window, tmp_path, where):
    user = open_window(perceptron(), neuron=Neuron(0, 0))
    save_as(user, file := tmp_path / "a.nnsim")
    view = user.view(where)
    user.activate()
    if where == "neuron":
        user.type("7", into=view.bias.field, enter=False)
    else:
        grid = view.b if where == "matrices" else view.table
        user.click(grid, grid.visualRect(grid.model().index(0, 0)).center())
        user.keys("7")
    user.keys("Ctrl+S")
    saved = nnsim.load(file)
    assert (saved.dataset.inputs[0, 0] if where == "table" else saved.network.biases[0][0]) == 7
    assert not user.window.isWindowModified()


def test_a_typed_number_counts_before_a_button_acts_and_before_closing(user):
    rate = user.workspace.top_bar.fields["learning_rate"]
    user.type("0.5", into=rate, enter=False)
    user.window.close()
    user.answer("Cancel")
    assert user.experiment.settings.learning_rate == 0.5
    user.type("0.125", into=rate, enter=False)
    user.click(user.view("network").header.layers[0].more)
    assert (user.experiment.settings.learning_rate, user.experiment.network.sizes[1]) == (0.125, 6)


@pytest.mark.parametrize("answer", ["Cancel", "Replace", "Save as…"])
def test_a_second_window_asks_before_it_saves_over_the_first_ones_work(open_window, tmp_path, answer):
    nnsim.save(on("moons"), file := tmp_path / "a.nnsim")
    first, second = open_window(), open_window()
    for user, x in ((first, 1), (second, -1)):
        user.window.opener.open(file)
        user.place((x, 1.5))
    first.keys("Ctrl+S")
    second.keys("Ctrl+S")
    second.answer(answer)
    if answer == "Save as…":
        second.name_file(tmp_path / "b.nnsim")
        assert nnsim.load(tmp_path / "b.nnsim") == second.experiment
    assert nnsim.load(file) == (second if answer == "Replace" else first).experiment


@pytest.mark.parametrize("fate", ["changed", "deleted"])
def test_a_window_whose_file_is_gone_or_changed_asks_before_closing(user, tmp_path, fate):
    save_as(user, file := tmp_path / "a.nnsim")
    file.unlink() if fate == "deleted" else nnsim.save(on("xor"), file)
    user.window.close()
    user.answer("Cancel")
    assert fate in user.banner
    assert user.window.isWindowModified()
    user.keys("Ctrl+S")
    if fate == "changed":
        user.answer("Replace")
    assert (nnsim.load(file), user.banner, user.window.isWindowModified()) == (user.experiment, "", False)


def test_opening_the_open_file_again_and_saving_first_shows_what_was_saved(user, tmp_path):
    save_as(user, file := tmp_path / "a.nnsim")
    user.place((2.5, -2.2))
    edited = user.experiment
    user.window.opener.open(file)
    user.answer("Save")
    assert user.experiment == edited == nnsim.load(file)


def test_an_export_never_replaces_the_table_that_is_open(user, tmp_path):
    (table := tmp_path / "x.csv").write_text(text := "a,b,kind\n" + "1.5,2,x\n2.5,3,y\n3.5,1,y\n0.5,7,x\n" * 3)
    user.window.opener.open(table, previewed=False)
    wait_until(lambda: user.experiment.dataset.source == table)
    user.menu("File", "Export", "Data with predictions")
    dialog = user.dialog()
    dialog.setOption(dialog.Option.DontConfirmOverwrite)
    user.name_file(table)
    assert "read from" in user.banner
    assert table.read_text() == text


def test_holding_out_learnt_points_gives_no_score_and_the_banner_gives_a_fair_one(open_window):
    user = open_window(nnsim.train(on("moons", test_fraction=0), 50))
    user.slide(user.view("data").test_share.slider, 0.3)
    assert user.view("loss").chart.series[1].title == "test: all were learnt from"
    assert "already learnt from every test point" in user.banner
    user.click("Replay from the first weights")
    assert user.view("loss").chart.series[1].title.endswith("right")
    assert not user.banner


QUICK = """title = "Quick"
[[step]]
title = "In ten epochs"
goal = { accuracy = 0.95, epochs = 10 }
experiment = { data = { source = "circle" }, network = { hidden = [8] } }
[[step]]
title = "Done"
"""


def test_training_counts_through_locks_replay_and_undo(user, tmp_path):
    user.window.opener.start_lesson(lesson := parse_lesson(QUICK))
    panel = user.view("lesson")
    user.train_until(lambda frame: frame.assessment.metrics.train_accuracy >= 0.95 and frame.experiment.epoch > 10)
    epochs = user.experiment.exact_epoch
    user.session.apply(change(weights.lock_all, True, True))
    user.click("Replay")
    assert "keep what they have learnt" in user.banner
    user.menu("Network", "Unlock everything")
    user.keys("Ctrl+Z", "Ctrl+Y", "R")
    assert (user.experiment.epoch, [c.is_met for c in panel.verdict.criteria]) == (0, [True, False])
    assert 0 <= int(panel.verdict.criteria[1].now.replace(",", "")) - epochs < 1
    save_as(user, tmp_path / "work.nnsim")
    assert checked_row(lesson, tmp_path / "work.nnsim")[3] == "0 of 1"


def test_a_goal_is_judged_and_handed_in_as_the_timeline_shows_it(user, tmp_path):
    text = QUICK.replace("accuracy = 0.95", "accuracy = 0.1")
    user.window.opener.start_lesson(lesson := parse_lesson(text))
    user.train(30)
    assert not user.view("lesson").verdict.is_met
    user.session.scrub(5)
    user.settle()
    assert user.view("lesson").verdict.is_met
    user.keys("PgDown")
    save_as(user, tmp_path / "work.nnsim")
    assert checked_row(lesson, tmp_path / "work.nnsim")[3] == "1 of 1"
    user.window.opener.open(tmp_path / "work.nnsim")
    user.keys("PgUp")
    assert (user.experiment.epoch, user.frame.latest.epoch >= 30) == (5, True)


def test_homework_is_never_marked_against_the_copy_of_the_lesson_in_a_hand_in(user, tmp_path):
    (tmp_path / "quick.toml").write_text(QUICK)
    user.window.opener.start_lesson(read_lesson(tmp_path / "quick.toml"))
    for expected in ("Quick", "Choose…"):
        user.menu("Lessons", "Check homework")
        assert user.find("Lesson", user.dialog()).value() == expected
        user.answer("Close")
        save_as(user, tmp_path / f"{expected[0]}.nnsim")
        user.window.opener.open(tmp_path / f"{expected[0]}.nnsim")


def test_the_lesson_editor_takes_back_a_removal_a_move_and_typing(user):
    user.menu("Lessons", "Make or edit a lesson")
    editor = user.window.lessons.editor
    for title in ("First", "Second"):
        user.click(editor.buttons["Capture as a new step"])
        user.type(title, into=editor.form.lines["title"], enter=False)
    whole = editor.script
    user.click(editor.buttons["Move up"])
    user.click(editor.buttons["Remove"])
    assert [step.title for step in editor.script.step] == ["First"]
    editor.activateWindow()
    wait_until(editor.isActiveWindow)
    QTest.keySequence(editor.focusWidget(), QKeySequence.StandardKey.Undo)
    assert [step.title for step in editor.script.step] == ["Second", "First"]
    user.click(editor.buttons["Undo"])
    assert (editor.script, editor.form.lines["title"].text()) == (whole, "Second")
    user.click(editor.buttons["Undo"])
    assert editor.form.lines["title"].text() == "Step 2"
    user.click(editor.buttons["Redo"])
    assert editor.script == whole
