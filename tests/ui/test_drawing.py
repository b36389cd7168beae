"""The pad, and the ways in which pictures come in."""

import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent, QImage
from PySide6.QtWidgets import QApplication

import nnsim
from nnsim.analysis.convolutional.picture import shown_picture
from nnsim.ui.shell.dialogs.picture_preview import PicturePreview
from tests.pictures import PEN_PATHS, mnist_pixels, phone_photo, trained_on, write_folder
from tests.ui.legibility import cut_off
from tests.ui.user import LEFT, PLAIN, wait_until


@pytest.fixture
def user(open_window):
    return open_window(trained_on("mnist", 4))


def answer(user):
    return user.view("draw").answer.words[0]


def on_pad(user):
    return shown_picture(user.experiment.dataset, user.frame.view).pixels[0]


def drop(user, path):
    (contents := QMimeData()).setUrls([QUrl.fromLocalFile(path)])
    user.window.dropEvent(QDropEvent(QPointF(9, 9), Qt.DropAction.CopyAction, contents, LEFT, PLAIN))


def previewed(user):
    dialog = user.dialog(PicturePreview)
    user.settle()
    return dialog


def test_digits_that_are_drawn_with_the_mouse_are_read(user):
    read = []
    for digit in PEN_PATHS:
        user.draw(digit)
        read.append(answer(user))
    assert sum(map(str.__eq__, read, PEN_PATHS, strict=True)) >= 9


def test_the_answer_follows_a_stroke_while_it_trains(open_window):
    user = open_window(trained_on("mnist", 4))
    user.keys("Space")
    user.draw("7")
    assert (answer(user), user.frame.running) == ("7", True)
    user.keys("C")
    assert answer(user) == "?"


def test_a_small_drawing_in_a_corner_is_centred_unless_that_is_switched_off(user):
    user.draw("3", size=0.3)
    rows = np.flatnonzero(on_pad(user).any(axis=1))
    assert (answer(user), 19 <= len(rows) <= 22) == ("3", True)
    user.click("Centre and scale")
    assert not on_pad(user)[16:].any()


def test_the_picture_is_moved_and_turned_with_the_mouse_and_its_data_stays(user):
    pad, before, dataset = user.view("draw").pad, on_pad(user), user.experiment.dataset
    middle, pixel = pad.room().center(), pad.room().width() / 28
    user.click("Turn")
    user.drag(pad, middle + QPointF(90, 0), middle + QPointF(0, -90))
    assert np.abs(on_pad(user) - np.rot90(before)).mean() < 0.02
    turned = on_pad(user)
    user.click("Move")
    user.drag(pad, middle, middle + QPointF(2 * pixel, 0))
    assert np.allclose(on_pad(user)[:, 2:], turned[:, :-2], atol=1e-6) and user.experiment.dataset is dataset


def test_the_eraser_works_on_a_copy_of_a_training_picture(user):
    pad, before, dataset = user.view("draw").pad, on_pad(user), user.experiment.dataset
    user.keys("E")
    user.drag(pad, pad.room().center() - QPointF(120, 0), pad.room().center() + QPointF(120, 0))
    assert before[13:15].any() and not on_pad(user)[13:15].any()
    assert np.array_equal(on_pad(user)[:11], before[:11]) and user.experiment.dataset is dataset


def test_what_mattered_is_shown_on_a_switch(user):
    user.click("What mattered")
    user.settle()
    assert user.view("draw").pad.saliency.shape == (28, 28)
    user.click("What mattered")
    assert user.view("draw").pad.saliency is None


def test_a_drawing_is_added_as_it_was_seen_in_the_chosen_class_and_undo_takes_it_out(user):
    user.draw("7")
    seen = on_pad(user)
    user.keys("1", "A")
    dataset = user.experiment.dataset
    assert (len(dataset), dataset.labels[-1], dataset.train[-1]) == (5001, 1, True)
    assert np.array_equal(dataset.inputs[-1] / 255, seen.ravel())
    user.keys("Ctrl+Z")
    assert len(user.experiment.dataset) == 5000


def test_a_set_of_ones_own_is_named_drawn_and_learnt(user):
    user.click("Yours")
    user.type("ring, <b>hook", into=user.find("Classes", user.dialog()))
    user.keys("Space")
    assert "picture" in user.banner and not user.frame.running
    for key, digit in (("1", "0"), ("2", "7")):
        for size in (0.5, 0.6, 0.7):
            user.draw(digit, size)
            user.keys(key, "A")
    user.train(30)
    for digit, name in (("0", "ring"), ("7", "<b>hook")):
        user.draw(digit, 0.4)
        assert answer(user) == name


def test_a_photo_is_dropped_or_pasted_onto_the_pad(user, tmp_path):
    for digit in "35":
        Image.fromarray(phone_photo(digit)).save(tmp_path / f"{digit}.jpg")
    drop(user, tmp_path / "3.jpg")
    assert answer(user) == "3" and on_pad(user)[0].max() == 0
    QApplication.clipboard().setImage(QImage(str(tmp_path / "5.jpg")))
    user.keys("Ctrl+V")
    QApplication.clipboard().clear()
    assert answer(user) == "5"
    (tmp_path / "cut.png").write_bytes(b"\x89PNG")
    drop(user, tmp_path / "cut.png")
    assert "cut.png" in user.banner and answer(user) == "5"


def test_a_dropped_folder_is_previewed_and_opened(open_window, tmp_path):
    user, folder = open_window(), write_folder(tmp_path / "mine", *mnist_pixels(40))
    (folder / "3" / "cut.png").write_bytes(b"\x89PNG")
    drop(user, folder)
    dialog = previewed(user)
    assert dialog.summary.text() == "40 grey pictures of 28×28, in 10 classes. Skipped 1."
    assert "3/cut.png" in dialog.notes.toPlainText() and "0 (4)" in dialog.classes.text() and not cut_off(dialog)
    user.pick(dialog.pickers["side"], "At most 16 pixels")
    user.settle()
    user.answer("Open")
    assert (user.frame.family.name, user.experiment.dataset.layout.shape) == ("convolutional", (1, 16, 16))
    wait_until(lambda: user.frame.ready)
    user.train(1)


def test_cancel_leaves_everything_as_it_was(user, tmp_path):
    before = user.experiment
    drop(user, write_folder(tmp_path / "mine", *mnist_pixels(400)))
    user.answer("Cancel")
    user.settle()
    assert user.experiment is before


def test_for_a_pasted_table_of_pixels_the_preview_proposes_pictures(open_window):
    user, dataset = open_window(), nnsim.open("digits").dataset
    rows = np.column_stack([dataset.inputs, dataset.labels])[:100]
    QApplication.clipboard().setText("\n".join(",".join(map(str, row)) for row in rows))
    user.keys("Ctrl+V")
    assert previewed(user).summary.text() == "100 grey pictures of 8×8, in 10 classes."
    user.answer("Open as a table")
    user.settle()
    user.answer("Open")
    user.settle()
    assert user.frame.family.name == "dense" and len(user.experiment.dataset) == 100
