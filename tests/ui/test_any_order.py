"""A state machine that drives the real window through every action, tool and view, in any order.

NNSIM_ACTIONS sets about how many actions it takes, and NNSIM_SEED which ones.
"""

import os
import sys
import traceback
import uuid

import numpy as np
import pytest
from hypothesis import HealthCheck, Phase, seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule, run_state_machine_as_test
from PySide6.QtCore import QPointF
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractSlider,
    QApplication,
    QColorDialog,
    QDialog,
    QFileDialog,
    QLineEdit,
)
from shiboken6 import isValid

import nnsim
from nnsim.analysis.convolutional.view_state import shapes_of
from nnsim.analysis.dense.signals import signals_at
from nnsim.lessons.reading import built_in_lessons
from nnsim.model.evaluation import evaluate
from nnsim.ui.kit.drawing.canvas import Canvas
from nnsim.ui.kit.drawing.plot import Plot
from nnsim.ui.kit.widgets.number_field import NumberField
from nnsim.ui.launch import smooth_running
from tests.setups import mazur, on, perceptron, with_gaps
from tests.ui.user import LEFT, RIGHT, User, breathe, enter_file_name, wait_until

ACTION_COUNT, STEPS = int(os.environ.get("NNSIM_ACTIONS", 500)), 100
ANY, SHARE = st.integers(0, 9999), st.floats(0, 1)
PLACE = st.tuples(st.integers(1, 99), st.integers(1, 99))
TEXTS = ["0", "1", "3", "0.5", "-2", "1/3", "0,01", "40", "1e9", "-1e300", "1e-320", "", "x", "<b>&"]
PASTED = [
    "a,b,c\n1,2,x\n3,1,y\n2,5,x\n4,4,y",
    "1\t2\n3\t4",
    "u;v\n1;2,5\n2;3,5\n4;1,5",
    "?",
    "\n".join(",".join(map(str, [row % 2, *range(row, row + 64)])) for row in range(9)),
    "playground.tensorflow.org/#networkShape=2&problem=regression",
]
KEYS = ["Up", "Down", "Left", "Right", "Return", "Tab", "Esc", "Delete", "2", "+"]


def mixed():
    """Several targets, and inputs of very different sizes."""
    x = np.random.default_rng(0).normal(size=(30, 3)) * (1, 1e6, 1e-6)
    return nnsim.Experiment(
        nnsim.Network.create([3, 20, 2], "relu", "identity"), nnsim.Dataset(x, x[:, :2], "regression")
    )


def one_input_one_class():
    return nnsim.Experiment(nnsim.Network.create([1, 1]), nnsim.Dataset([1, 2], ["a", "a"]))


def colour_pictures():
    pixels = np.random.default_rng(0).integers(0, 256, (12, 3, 6, 9), np.uint8)
    network = nnsim.ConvNet.create((3, 6, 9), 3, [nnsim.Conv(2, 3, 2, 2), nnsim.Pool(2, "average"), nnsim.Dense(9)])
    return nnsim.Experiment(network, nnsim.Dataset.images(pixels, list("abc") * 4))


STARTS = [
    colour_pictures,
    lambda: nnsim.open("strokes"),
    lambda: nnsim.open("digits"),
    lambda: None,
    perceptron,
    mazur,
    mixed,
    one_input_one_class,
    with_gaps,
    lambda: on("iris", (30, 2)),
    lambda: on("curve"),
    lambda: on("empty"),
    lambda: on("moons", validation_fraction=0.25, half_life=5, clip=0.5),
    lambda: on("curve", validation_fraction=0.3, optimizer="nesterov", momentum=0.5),
]


def at(widget, place):
    return QPointF(widget.width() * place[0] / 100, widget.height() * place[1] / 100)


def machine_for(open_window, folder, faults, tally):
    class AnyOrder(RuleBasedStateMachine):
        user: User

        @initialize(start=st.sampled_from(STARTS))
        def launch(self, start):
            self.user = open_window(start())

        def teardown(self):
            if hasattr(self, "user"):
                self.user.quit()
                breathe()

        def pick(self, kinds, number):
            """One of the controls that a person could reach just now."""
            top = QApplication.activePopupWidget() or QApplication.activeModalWidget() or self.user.window
            found = [w for kind in kinds for w in top.findChildren(kind) if w.isVisible() and w.isEnabled()]
            return found[number % len(found)] if found else None

        def clear_the_way(self, number):
            """Click on through the menus that opened, and answer the dialogs."""
            for depth in range(1, 6):
                if (menu := QApplication.activePopupWidget()) is None:
                    break
                entries = [a for a in menu.actions() if a.isEnabled() and a.isVisible() and not a.isSeparator()]
                if not entries:
                    break
                action = entries[number // depth % len(entries)]
                if action.text() == "&Quit":
                    break
                menu.setActiveAction(action)
                if not action.menu():
                    QTest.mouseClick(menu, LEFT, pos=menu.actionGeometry(action).center())
                breathe()
            if not hasattr(QApplication.activePopupWidget(), "fields"):
                while popup := QApplication.activePopupWidget():
                    popup.close()
            for _ in range(3):
                if not isinstance(dialog := QApplication.activeModalWidget(), QDialog):
                    return
                if isinstance(dialog, QFileDialog) and dialog.acceptMode() == QFileDialog.AcceptMode.AcceptSave:
                    enter_file_name(dialog, folder / uuid.uuid4().hex)
                elif isinstance(dialog, QFileDialog | QColorDialog):
                    dialog.reject()
                elif button := self.pick([QAbstractButton], number):
                    QTest.mouseClick(button, LEFT)
                breathe()
            while dialog := QApplication.activeModalWidget():
                dialog.reject()
                breathe()

        def leave_popups(self):
            while popup := QApplication.activePopupWidget():
                popup.close()

        @rule(number=ANY, then=ANY)
        def use_an_action(self, number, then):
            self.leave_popups()
            names = [name for name in self.user.window.menus.actions if name != "quit"]
            self.user.window.menus.run(names[number % len(names)])
            self.clear_the_way(then)

        @rule(top=ANY, then=ANY)
        def use_a_menu(self, top, then):
            self.leave_popups()
            bar = self.user.window.menuBar()
            if bar.isVisible():
                QTest.mouseClick(bar, LEFT, pos=bar.actionGeometry(bar.actions()[top % len(bar.actions())]).center())
                self.clear_the_way(then)

        @rule(number=ANY)
        def go_to_a_view(self, number):
            names = list(self.user.frame.family.views)
            self.user.window.menus.run(f"view_{names[number % len(names)]}")

        @rule(number=ANY, then=ANY)
        def press_a_button(self, number, then):
            if button := self.pick([QAbstractButton], number):
                QTest.mouseClick(button, LEFT)
                self.clear_the_way(then)

        @rule(number=ANY, share=SHARE)
        def drag_a_slider(self, number, share):
            if slider := self.pick([QAbstractSlider], number):
                self.user.slide(slider, share)

        @rule(number=ANY, text=st.sampled_from(TEXTS))
        def type_in_a_field(self, number, text):
            if field := self.pick([QLineEdit], number):
                self.user.type(text, into=field)
                self.clear_the_way(number)

        @rule(tool=ANY, number=ANY, start=PLACE, end=PLACE, undo_midway=st.booleans())
        def drag_on_a_picture(self, tool, number, start, end, undo_midway):
            tools = [name for name in self.user.window.menus.actions if name.startswith("tool_")]
            self.user.window.menus.run(tools[tool % len(tools)])
            if picture := self.pick([Plot, Plot, Canvas], number):
                self.user.move(picture, at(picture, start))
                self.user.press(picture, at(picture, start))
                if undo_midway:
                    self.user.window.menus.run("undo")
                    breathe()
                if isValid(picture):  # Undo may have switched the family
                    self.user.move(picture, at(picture, end), LEFT)
                    self.user.release(picture, at(picture, end))

        @rule(number=ANY, place=PLACE, button=st.sampled_from([LEFT, LEFT, RIGHT]), notches=st.integers(-30, 30))
        def click_and_turn_the_wheel(self, number, place, button, notches):
            if widget := self.pick([Plot, Canvas, QAbstractItemView], number):
                self.user.wheel(widget, at(widget, place), notches)
                self.user.press(widget, at(widget, place), button)
                self.user.release(widget, at(widget, place), button)
                self.clear_the_way(number)

        @rule(keys=st.lists(st.sampled_from(KEYS), min_size=1, max_size=4))
        def press_keys(self, keys):
            for key in keys:
                self.user.keys(key)
                self.clear_the_way(0)

        @rule(text=st.sampled_from(PASTED), then=ANY)
        def paste(self, text, then):
            self.leave_popups()
            QApplication.clipboard().setText(text)
            self.user.window.menus.run("paste")
            self.user.session.pause()
            self.user.settle()  # one preview may hand over to the other
            dialog = QApplication.activeModalWidget()
            if dialog and "Open" in dialog.buttons and dialog.buttons["Open"].isEnabled():
                QTest.mouseClick(dialog.buttons["Open"], LEFT)
                wait_until(lambda: QApplication.activeModalWidget() is not dialog)
            self.clear_the_way(then)

        @rule(number=ANY)
        def start_a_lesson(self, number):
            if number % 4 == 0:
                self.leave_popups()
                lessons = built_in_lessons()
                self.user.window.opener.open_lesson(lessons[number // 4 % len(lessons)].name)
                self.clear_the_way(0)

        @rule(milliseconds=st.integers(0, 40))
        def train_or_pause(self, milliseconds):
            self.user.window.menus.run("train")
            QTest.qWait(milliseconds)

        @rule()
        def undo_and_redo_give_the_same_back(self):
            session = self.user.session
            session.pause()
            if session.history.undo_title:
                before = session.latest  # a rewind is no step, and Undo ends it
                session.undo()
                session.redo()
                assert session.experiment is before

        @rule(share=SHARE, to_best=st.booleans())
        def rewind(self, share, to_best):
            self.leave_popups()
            if self.user.workspace.panes["curves"].isVisible():
                view = self.user.view("loss")
                self.user.click(view.best) if to_best else self.user.slide(view.timeline, share)

        @rule(name=st.sampled_from(["momentum", "clip", "half_life"]), text=st.sampled_from(TEXTS))
        def type_under_more(self, name, text):
            self.leave_popups()
            if (bar := self.user.workspace.top_bar).more.isVisible():
                self.user.click(bar.more)
                if (field := bar.more_settings.fields[name]).isVisible() and field.isEnabled():
                    self.user.type(text, into=field)
                self.leave_popups()

        @rule(share=SHARE, reveal=st.booleans())
        def hold_out_for_validation(self, share, reveal):
            self.leave_popups()
            view = self.user.workspace.panes["side"].views.get("data")
            if view and view.validation_share.isVisible() and view.validation_share.isEnabled():
                self.user.slide(view.validation_share.slider, share)
            if reveal:
                self.user.window.menus.run("reveal_test")

        @rule(number=ANY, text=st.sampled_from(TEXTS))
        def type_without_entering(self, number, text):
            if field := self.pick([NumberField], number):
                self.user.type(text, into=field, enter=False)

        @rule(typed=st.none() | st.integers(-9, 9))
        def save_and_reopen_and_find_what_was_on_screen(self, typed):
            self.leave_popups()
            user, file = self.user, folder / f"{uuid.uuid4().hex}.nnsim"
            user.session.pause()
            user.window.finish_input()
            neuron = user.workspace.panes["detail"].views.get("neuron")
            if is_typed := typed is not None and neuron and neuron.bias.isVisible() and neuron.bias.field.isEnabled():
                user.activate()
                user.type(str(typed), into=neuron.bias.field, enter=False)
            user.window.menus.run("save_as")
            user.name_file(file)
            shown, course = user.frame, user.window.document.course
            answers = course and course.answers
            assert not is_typed or shown.experiment.network.value(neuron.bias.parameter) == typed
            assert nnsim.load(file) == shown.experiment
            user.window.opener.open(file)
            again, course = user.frame, user.window.document.course
            assert again.experiment is not shown.experiment
            assert (again.experiment, again.latest) == (shown.experiment, shown.latest)
            assert repr(evaluate(again.experiment)) == repr(evaluate(shown.experiment))
            assert (again.timeline.start, again.view.probe) == (shown.timeline.start, shown.view.probe)
            assert (course and course.answers) == answers

        @invariant()
        def nothing_failed_and_the_views_agree_with_the_experiment(self):
            tally.append(1)
            breathe()
            assert not faults, faults[0]
            user, frame = self.user, self.user.frame
            experiment = frame.experiment
            views = {
                pane.current: pane.views[pane.current] for pane in user.workspace.panes.values() if pane.isVisible()
            }
            assert all(view.frame is frame for view in views.values())
            assert set(views) == frame.view.showing
            if user.session.is_training:
                return
            assert user.workspace.top_bar.fields["batch_size"]._shown == str(experiment.settings.batch_size)
            if frame.assessment:
                assert repr(frame.assessment.metrics) == repr(evaluate(experiment))
            if (view := views.get("network")) and frame.family.name == "convolutional":
                assert [len(c.maps) for c in view.canvas.columns[1:]] == [
                    s[0] for s in shapes_of(experiment.network)[1:]
                ]
            elif view:
                assert tuple(column.size for column in view.canvas.places.columns) == experiment.network.sizes
            if view := views.get("boundary"):
                assert len(view.plot.contents.pixels(view.plot.mapping)) == len(experiment.dataset)
            if (view := views.get("loss")) and frame.view.covers_test(experiment.dataset):
                assert not any(line.title.startswith("test") for line in view.chart.series)
            if view := views.get("table"):
                assert view.cells.rowCount() == len(experiment.dataset)
            if view := views.get("matrices"):
                assert np.array_equal(view.w.cells.values.T, experiment.network.weights[view.layer])
            if (view := views.get("neuron")) and view.neuron.layer >= 0:
                sums = signals_at(frame.pictured, frame.view.probe).sums
                assert view._curve.reading.a == pytest.approx(sums[view.neuron.layer][view.neuron.place], nan_ok=True)

    return AnyOrder


# Hypothesis looks for what refers to its generator, and cannot see the objects that the window has frozen.
@pytest.mark.filterwarnings("ignore:It looks like `register_random`")
@pytest.mark.qt_no_exception_capture
def test_no_order_of_actions_breaks_the_window(qapp, tmp_path, monkeypatch, own_folders):
    faults, tally = [], []
    monkeypatch.setattr(sys, "excepthook", lambda *fault: faults.append("".join(traceback.format_exception(*fault))))
    monkeypatch.chdir(tmp_path)

    def open_window(experiment):
        (own_folders / "settings" / "preferences.json").unlink(missing_ok=True)
        return User(experiment)

    # Training runs on its own clock, so a failure cannot be replayed step for step, and is not shrunk.
    options = settings(
        max_examples=-(-ACTION_COUNT // STEPS),
        stateful_step_count=STEPS,
        deadline=None,
        database=None,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    machine = seed(int(os.environ.get("NNSIM_SEED", 1)))(machine_for(open_window, tmp_path, faults, tally))
    with smooth_running():
        run_state_machine_as_test(machine, settings=options)
    print(f"{len(tally):,} actions")
    assert len(tally) > ACTION_COUNT / 4
