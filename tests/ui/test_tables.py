"""The window on real tables: gaps, a table's own split, powers, and numbers that differ only in their last digits."""

import re
import time
from xml.etree import ElementTree

import numpy as np
import pytest
from PySide6.QtCore import QObject, QPointF
from PySide6.QtWidgets import QApplication, QLabel

import nnsim
from nnsim.analysis.dense.inputs import typed_inputs
from nnsim.analysis.dense.view_state import dense_view
from nnsim.analysis.dense.walkthrough.example import work_through
from nnsim.analysis.dense.walkthrough.passages import Narrator
from nnsim.analysis.dense.walkthrough.stages import stages_of
from nnsim.analysis.still import still_frame
from nnsim.analysis.view_state import selecting
from nnsim.cli.main import run
from nnsim.files.document import Document
from nnsim.files.experiment_file import write_document
from nnsim.lessons.reading import parse_lesson
from nnsim.lessons.schema import LessonStep, Script
from nnsim.lessons.writing import as_toml, captured
from nnsim.model.dense.presets import experiment_for
from nnsim.session import background
from nnsim.ui.kit.drawing.axis import Axis
from nnsim.ui.kit.widgets.grid import Role
from tests.setups import DENSE_FIGURES, on, swept, with_gaps
from tests.ui.user import wait_until


def on_a_gap(experiment, **view):
    return dense_view(**selecting(experiment.dataset, np.array([15])), **view)


def cell_place(table, row, place):
    return table.visualRect(table.model().index(row, place)).center()


@pytest.mark.parametrize("task", ["classification", "regression"])
@pytest.mark.parametrize("view", DENSE_FIGURES)
def test_no_figure_of_a_row_with_gaps_shows_an_undefined_number(qapp, tmp_path, view, task):
    experiment = nnsim.train(with_gaps(task), 5)
    write_document(Document(experiment, on_a_gap(experiment, all_numbers=True)), tmp_path / "a.nnsim")
    assert run(["export", str(tmp_path / "a.nnsim"), str(tmp_path / "a.svg"), "--view", view]) == 0
    words = " ".join(ElementTree.parse(tmp_path / "a.svg").getroot().itertext())
    assert re.search(r"\d", words) and "undefined" not in words
    assert not re.search(r"\bnan\b", (tmp_path / "a.svg").read_text(encoding="utf-8").replace("+", "").replace("/", ""))


def test_rows_with_gaps_lie_at_their_fills_and_the_probe_follows_when_the_split_moves_those(open_window):
    user = open_window(with_gaps(), tool="select")
    age, height, _ = user.experiment.encoding.fills
    assert user.plot.titles == (f"age (14 gaps at {age:.3g})", f"height (8 gaps at {height:.0f})")
    user.click(user.plot, user.on_plane(age, height))
    assert user.frame.view.selection[0] % 15 == 0 and user.frame.view.probe[:2] == (age, height)
    user.slide(user.view("data").test_share.slider, 0.7)
    assert user.frame.view.probe[:2] == user.experiment.encoding.fills[:2] != (age, height)
    assert user.view("matrices")._where.text().startswith("Point")


def test_the_points_table_shows_a_gap_as_such_and_typing_closes_or_opens_one(open_window):
    user = open_window(with_gaps())
    view, age = user.view("table"), user.experiment.encoding.fills[0]
    cell = view.cells.index(0, 0)
    assert cell.data() == f"gap: {age:.3g}" and "mean of the training rows" in cell.data(Role.ToolTipRole)
    view.table.copy_selection()
    assert QApplication.clipboard().text().startswith("\t\tclay")
    user.click(view.table, cell_place(view.table, 0, 0))
    user.keys("F2")
    user.type("33")
    assert (cell.data(), user.frame.view.probe[0]) == ("33", 33)
    user.keys("F2")
    user.type("")
    assert np.isnan(user.experiment.dataset.inputs[0, 0]) and cell.data().startswith("gap")
    user.click("Add a row")
    assert user.experiment.dataset.inputs[-1, 0] == age


def test_the_walkthrough_names_a_gap_and_a_typed_input_closes_it():
    experiment = with_gaps()
    age, *_ = Narrator(work_through(experiment, 3), 2).passage(stages_of(experiment, False)[0]).equations
    assert (age.remark, age.result) == ("age: a gap, filled", "0")
    frame = still_frame(experiment, on_a_gap(experiment, showing=frozenset({"walkthrough"})))
    edited = typed_inputs(frame, {0: 1.0})(experiment)
    assert edited.encoding.encode(edited.dataset.inputs[[15]])[0, :2] == pytest.approx([1, 0])


def test_a_sweep_runs_on_gaps():
    frame = still_frame(with_gaps())
    sweep = swept(frame.experiment, "learning_rate", (0.01,), 2, 50)
    assert all(not t.diverged and t.score > 0.5 and np.isfinite(t.portrait.values).all() for t in sweep.trials)


def test_a_lesson_lists_the_fills_in_place_of_gaps_and_needs_no_newer_format():
    experiment = nnsim.train(with_gaps(own_split=True), 3)
    text = as_toml(
        Script(title="Plots", step=[LessonStep(title="Look", text="Look.", experiment=captured(experiment))])
    )
    assert not re.search("nan|fills|origin|split", text)
    assert nnsim.evaluate(parse_lesson(text).experiment(0)) == nnsim.evaluate(experiment)


def test_the_slider_says_that_the_split_is_the_tables_own_until_it_is_moved(open_window):
    user = open_window(with_gaps(own_split=True))
    view = user.view("data")

    def is_told():
        return any("table itself marks" in label.text() and label.isVisible() for label in view.findChildren(QLabel))

    user.click("New weights")
    assert is_told() and view.test_share.readout.text() == "35%"
    user.slide(view.test_share.slider, 0.1)
    assert not is_told() and user.experiment.dataset.test_count == 4
    user.keys("Ctrl+Z")
    assert is_told() and user.experiment.dataset.test[26:].all()


def test_a_degree_is_chosen_beside_the_inputs_and_one_that_is_too_high_says_why(open_window):
    user = open_window(on("circle", ()))
    user.pick("Powers and products", "All powers and products up to degree 6")
    assert user.experiment.network.sizes == (27, 1)
    user.click("Powers and products")
    assert [action.isChecked() for action in QApplication.activePopupWidget().actions()] == [False] * 5 + [True]
    user.choose("No powers or products")
    assert user.experiment.network.sizes == (2, 1)
    user.window.document.show(Document(experiment_for(nnsim.Dataset(np.eye(10), [0, 1] * 5))))
    user.click("Powers and products")
    highest = QApplication.activePopupWidget().actions()[-1]
    assert not highest.isEnabled() and "8,007" in highest.toolTip()


@pytest.mark.parametrize("middle", [1.7e12, -1.7e15])
@pytest.mark.parametrize("task", ["classification", "regression"])
def test_numbers_that_differ_in_their_last_digits_spread_over_the_plane(open_window, middle, task):
    steps = np.arange(49)
    x = middle + np.column_stack([steps % 7 - 3, steps // 7 - 3])
    dataset = nnsim.Dataset(x, steps % 2) if task == "classification" else nnsim.Dataset(x[:, 0], x[:, 1], task)
    user = open_window(experiment_for(dataset, standardise=True))
    room = user.plot.mapping.rect
    assert (np.ptp(user.plot.contents.pixels(user.plot.mapping), axis=0) > 0.8 * np.array(room.size().toTuple())).all()
    assert all(title.endswith(f"{'−' if middle > 0 else '+'} {abs(middle):,.0f}") for title in user.plot.titles)
    assert len({user.view("table").cells.index(row, 0).data() for row in range(7)}) == 7
    user.click(user.plot, user.on_plane(middle + 1.5, middle - 1.5))
    assert user.experiment.dataset.inputs[-1, 0] - middle == pytest.approx(1.5, abs=0.26)
    before = user.plot.mapping.bounds
    user.wheel(user.plot, QPointF(room.center()), -3)
    assert user.plot.mapping.bounds.left < before.left


@pytest.mark.parametrize(
    ("low", "high", "title", "numbers"),
    [
        (1990, 2020, "t", "1990 2000 2010 2020"),
        (1.7e12 - 3, 1.7e12 + 3, "t − 1,700,000,000,000", "−2 0 2"),
        (-52.500031, -52.500009, "t + 52.5", "−3e−5 −2e−5 −1e−5"),
        (-1e99, 1e99, "t", "−1e99 −5e98 0 5e98 1e99"),
    ],
)
def test_what_the_numbers_of_an_axis_share_goes_into_its_title(low, high, title, numbers):
    ruler = Axis("t").ruled(low, high, 4)
    assert (ruler.title, " ".join(text for _, text in ruler.marks)) == (title, numbers)


def test_a_job_that_follows_training_rests_even_if_its_next_request_is_already_waiting(qapp):
    owner, results = QObject(), []
    job = background.Job(owner, results.append)
    job.start(lambda: [time.sleep(0.02), 1], steady=True)
    wait_until(lambda: job.task)
    task = job.task
    while not task.ended:
        time.sleep(0.002)
    job.start(lambda: [2], steady=True)
    job.receive(task, background._DONE)
    assert job._timer.interval() >= int(6000 * task.seconds)
    wait_until(lambda: results == [1, 2])
