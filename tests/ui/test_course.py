"""The built-in course, played in the real window."""

import pytest
from PySide6.QtWidgets import QScrollArea

import nnsim
from nnsim.lessons.reading import built_in_lessons
from nnsim.model.dense.network import Parameter
from tests.lessons.course import NAMES
from tests.ui.user import wait_until


def begin(user, name):
    user.window.opener.open_lesson(name)
    user.settle()
    return user.view("lesson")


def turn(user, key="PgDown", times=1):
    user.keys(*[key] * times)
    user.settle()


@pytest.mark.parametrize("name", NAMES)
def test_every_step_plays_and_each_goal_is_unmet_until_its_solution(user, name):
    panel = begin(user, name)
    for step in user.window.document.course.lesson.steps:
        assert (panel.title.text(), user.banner) == (step.title, "")
        assert panel.findChild(QScrollArea).verticalScrollBar().maximum() == 0, f"“{step.title}” needs scrolling"
        assert set(step.show) <= user.frame.view.showing
        assert not user.frame.view.showing & user.frame.rules.hidden
        assert not user.frame.rules.highlighted & (user.frame.rules.hidden | user.frame.rules.locked)
        assert bool(step.question and step.question.answer) == panel.answer.isVisible()
        if step.goal:
            assert not panel.verdict.is_met and not panel.verdict.objection
            user.click(panel.hint_button)
            assert panel.extra.isVisible() and panel.extra.toPlainText()
            user.click(panel.solve)
            user.settle()
            assert panel.verdict.is_met, step.title
            assert panel.goal_title.text() == "Goal reached ✓"
        turn(user)


def test_the_chooser_lists_the_course_and_starts_a_lesson(user):
    user.menu("Lessons", "The course")
    chooser = user.dialog()
    assert chooser.list.count() == 13
    chooser.list.setCurrentRow(4)
    user.answer("Start")
    user.settle()
    assert user.window.document.course.lesson.script.title == built_in_lessons()[4].title


def test_a_goal_ticks_as_the_student_types_and_going_back_keeps_their_work(user):
    panel = begin(user, "xor")
    user.type("-1.5", user.view("neuron").bias.field)
    assert panel.verdict.is_met
    turn(user)
    assert not panel.verdict.is_met
    turn(user, "PgUp")
    assert panel.verdict.is_met
    assert user.experiment.network.value(Parameter(0, 0)) == -1.5


def test_the_model_answer_waits_for_the_students_own(user):
    panel = begin(user, "line")
    assert not panel.reveal.isEnabled()
    user.type("It is 0", panel.answer, enter=False)
    user.click(panel.reveal)
    assert panel.extra.toPlainText().startswith("It is exactly 0.")
    turn(user)
    assert (panel.answer.toPlainText(), panel.extra.isVisible(), panel.reveal.isEnabled()) == ("", False, False)
    turn(user, "PgUp")
    assert panel.answer.toPlainText() == "It is 0"


def test_keys_work_in_the_step_after_an_answer_was_typed(user):
    panel = begin(user, "perceptron")
    turn(user)
    user.type("-0.4 and 0.5", panel.answer, enter=False)
    turn(user)
    for _ in range(9):
        user.keys("M")
        wait_until(lambda: not user.session.is_training)
    assert panel.verdict.is_met


def test_clicking_a_point_moves_the_slice_to_its_height(user):
    begin(user, "features")
    point = user.experiment.dataset.inputs[0]
    user.place(point[:2])
    assert (user.frame.view.probe, user.banner) == (tuple(point), "")


def test_features_are_switched_in_the_data_tab_and_the_goal_follows(user):
    panel = begin(user, "features")
    turn(user, times=4)
    user.view("data")
    for name in ("x₁²", "x₂²", "x₁", "x₂"):
        user.click(name)
    user.train_until(lambda frame: frame.experiment.epoch and not frame.running)
    user.view("lesson")
    user.settle()
    assert panel.verdict.is_met


def test_reopened_work_survives_turning_back_and_forth(user, tmp_path):
    begin(user, "features")
    turn(user)  # this step goes on from the first
    user.type("3", user.view("neuron").bias.field)
    user.menu("File", "Save")
    user.name_file(tmp_path / "work.nnsim")
    user.window.opener.open(tmp_path / "work.nnsim")
    turn(user, "PgUp")
    turn(user)
    assert user.experiment.network.value(Parameter(0, 0)) == 3


def test_looking_back_along_the_run_meets_no_goal(user):
    panel = begin(user, "overfitting")
    turn(user, times=4)
    user.click("Best validation loss")
    user.settle()
    assert nnsim.evaluate(user.experiment).validation_loss < 0.14
    assert not panel.verdict.is_met


def test_a_hint_is_brought_into_view_in_a_low_window(open_window):
    user = open_window(size=(1024, 420))
    panel = begin(user, "matrix")
    turn(user, times=4)
    bar = panel.findChild(QScrollArea).verticalScrollBar()
    user.click(panel.hint_button)
    user.settle()
    assert bar.value() > 0 and panel.extra.visibleRegion().boundingRect() == panel.extra.rect()
    turn(user, "PgUp")
    assert bar.value() == 0
