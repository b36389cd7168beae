"""The look, the preferences, presenting, and making and checking lessons."""

import pytest
from PySide6.QtCore import QPoint, QRect, Qt
from PySide6.QtWidgets import QScrollArea, QStyle

from nnsim.analysis import families
from nnsim.lessons.reading import read_lesson
from nnsim.model.dense.network import Parameter
from nnsim.ui.kit.theme import THEMES, colour, look
from nnsim.ui.lesson.homework import HomeworkDialog
from tests.setups import perceptron
from tests.ui.legibility import controls

VIEWS = [name for name in families.family_named("dense").views if name not in ("lesson", "picture")]


def test_every_control_has_a_name_and_a_tool_tip_and_takes_the_keyboard(user):
    for name in VIEWS:
        user.view(name)
        for control in controls(user):
            assert control.accessibleName(), control
            assert control.toolTip() or control.parentWidget().toolTip(), control.accessibleName()
            assert control.focusPolicy() & Qt.FocusPolicy.TabFocus, control.accessibleName()


@pytest.mark.parametrize("size", [(1366, 700), (1024, 700)])
def test_everything_fits_a_laptop_and_a_projector(open_window, size):
    user = open_window(size=size)
    assert user.window.size().toTuple() == size
    assert not user.view("data").findChild(QScrollArea).verticalScrollBar().isVisible()
    for name in VIEWS:
        user.view(name)
        user.settle()
        for control in controls(user):
            assert control.parentWidget().rect().contains(control.geometry()), (name, control.accessibleName())
            assert user.window.rect().contains(QRect(control.mapTo(user.window, QPoint()), control.size()))


def test_no_two_actions_share_a_key_and_the_sheet_lists_them(user):
    keys = [key.toString() for action in user.window.menus.table.values() for key in action.shortcuts()]
    assert len(keys) == len(set(keys))
    user.keys("F1")
    assert "Train or pause" in user.dialog().prose.toPlainText()
    user.answer("Close")
    user.menu("Help", "Glossary")
    assert "Backpropagation" in user.dialog().prose.toPlainText()


@pytest.mark.parametrize("theme", THEMES)
def test_text_stands_out_from_its_background_in_every_theme(theme):
    def light(name):
        channels = [int(getattr(THEMES[theme], name)[k : k + 2], 16) / 255 for k in (1, 3, 5)]
        return 0.05 + sum(
            w * ((c + 0.055) / 1.055) ** 2.4 for w, c in zip((0.2126, 0.7152, 0.0722), channels, strict=True)
        )

    for ink, paper in (
        ("text", "panel"),
        ("muted", "window"),
        ("accent_text", "tint"),
        ("on_accent", "accent"),
        ("text", "warning_tint"),
    ):
        assert max(light(ink) / light(paper), light(paper) / light(ink)) >= 4.5, (ink, paper)


def test_the_theme_the_text_size_and_the_layout_are_remembered(open_window):
    user = open_window()
    work = user.experiment
    user.menu("View", "Theme", "Dark")
    user.keys("Ctrl+=")
    handle = user.workspace.splitters["middle"].handle(1)
    user.drag(handle, QPoint(50, 4), QPoint(50, -120), steps=1)
    assert user.experiment is work
    sizes = user.workspace.splitters["middle"].sizes()
    user.window.close()
    again = open_window()
    assert (colour("panel").name(), look.scale) == (THEMES["dark"].panel, 1.15)
    assert again.workspace.splitters["middle"].sizes() == pytest.approx(sizes, abs=3)


@pytest.mark.parametrize(
    "content", [b"\xff\x00", b'{"text_size": 1e9}', b'{"splits": {"across": [1]}, "geometry": "AAAA"}']
)
def test_damaged_preferences_never_stop_a_launch(open_window, own_folders, content):
    (own_folders / "settings").mkdir()
    (own_folders / "settings" / "preferences.json").write_bytes(content)
    assert open_window().plot.isVisible()


def test_folders_that_cannot_be_written_never_stop_the_work(open_window, own_folders):
    for name in ("settings", "state"):
        (own_folders / name).write_text("a file where the folder should be")
    user = open_window()
    user.train(1)
    user.window.offer.recovery.update()
    assert "save it yourself" in user.banner


def test_presenting_shows_only_the_chosen_views_and_esc_leaves(user):
    user.keys("F5")
    assert user.window.isFullScreen()
    assert look.weight > 1
    assert user.frame.view.showing == {"network", "boundary", "loss"}
    user.pick("Views", "Neuron")
    assert "neuron" in user.frame.view.showing
    user.click(user.workspace.panes["plane"].enlarge)
    assert user.frame.view.showing == {"boundary"}
    user.keys("Esc", "Esc")
    assert (user.window.isFullScreen(), look.scale) == (False, 1)
    assert user.frame.view.showing == {"data", "network", "neuron", "boundary", "loss"}


def test_a_teacher_makes_a_lesson_a_student_hands_it_in_and_the_teacher_checks_it(open_window, tmp_path):
    teacher = open_window(perceptron())
    teacher.menu("Lessons", "Make or edit a lesson")
    editor = teacher.window.lessons.editor
    for title in ("Second", "First"):
        teacher.click(editor.buttons["Capture as a new step"])
        teacher.type(title, into=editor.form.lines["title"], enter=False)
    teacher.click(editor.buttons["Move up"])
    teacher.type("Why?", into=editor.form.lines["question"], enter=False)
    teacher.type("100", into=editor.form.goals["accuracy"])
    teacher.pick(editor.form.lists["lock"], "All training")
    teacher.click(editor.buttons["Capture solution"])
    assert "does not meet the goal" in editor.status.text()
    teacher.type("0", into=teacher.view("neuron").weights.rows[0].field)
    teacher.click(editor.buttons["Capture again"])
    assert "it is no start" in editor.status.text()
    teacher.click(editor.buttons["Capture solution"])
    for button, name in (("Save…", "own.toml"), ("Copy for students…", "class.toml")):
        teacher.click(editor.buttons[button])
        teacher.name_file(tmp_path / name)
    editor.close()
    assert [step.title for step in read_lesson(tmp_path / "own.toml").steps] == ["First", "Second"]
    assert "solution" not in (tmp_path / "class.toml").read_text("utf-8")

    student = open_window()
    student.place((2.5, -2.2))
    student.window.opener.open(tmp_path / "class.toml")
    student.answer("Discard")
    panel = student.view("lesson")
    student.keys("Space")
    assert not student.frame.running
    assert not panel.verdict.is_met
    student.type("-0.1", into=student.view("neuron").weights.rows[0].field)
    assert panel.verdict.is_met
    student.type("=because", into=panel.answer, enter=False)
    student.click(panel.next)
    student.type("Student 1", into=panel.student, enter=False)
    student.click(panel.back)
    assert student.experiment.network.value(Parameter(0, 0, 0)) == -0.1
    (tmp_path / "in").mkdir()
    student.keys("Ctrl+S")
    student.name_file(tmp_path / "in" / "work.nnsim")
    (tmp_path / "in" / "broken.nnsim").write_text("?")

    reader = open_window()
    reader.window.opener.open(tmp_path / "in" / "work.nnsim")
    assert (reader.experiment, reader.view("lesson").answer.toPlainText()) == (student.experiment, "=because")

    teacher.activate()
    teacher.menu("Lessons", "Check homework")
    dialog = teacher.dialog(HomeworkDialog)
    dialog.choose_lesson(tmp_path / "own.toml")
    dialog.choose_folder(tmp_path / "in")
    teacher.settle()
    broken, work = dialog.rows
    assert "damaged" in broken[2]
    assert work == ["work.nnsim", "Student 1", "", "1 of 1", "yes", "=because"]
    teacher.answer("Save as CSV…")
    teacher.name_file(tmp_path / "marks.csv")
    assert "'=because" in (tmp_path / "marks.csv").read_text("utf-8-sig")


def test_the_file_dialogs_arrows_show_in_the_dark_theme_and_again_in_the_light_one(user):
    for theme, is_light in (("Dark", True), ("Light", False)):
        user.menu("View", "Theme", theme)
        user.keys("Ctrl+O")
        dialog = user.dialog()
        arrow = dialog.style().standardIcon(QStyle.StandardPixmap.SP_ArrowBack).pixmap(16).toImage()
        assert (arrow.pixelColor(8, 8).lightnessF() > 0.7) == is_light
        dialog.reject()
