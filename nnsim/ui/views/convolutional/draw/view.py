"""The Draw view."""

from functools import partial

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter, QResizeEvent
from PySide6.QtWidgets import QBoxLayout, QWidget

from nnsim.analysis.confusion import by_error
from nnsim.analysis.convolutional.gallery import saliency
from nnsim.analysis.convolutional.inspection import inspection_of
from nnsim.analysis.convolutional.picture import centres, drawing_on_show, shown_picture
from nnsim.analysis.convolutional.strokes import AFRESH, why_not_added
from nnsim.analysis.convolutional.view_state import conv_state
from nnsim.analysis.frame import Frame
from nnsim.analysis.sides import reported_side, scored_rows
from nnsim.engine.names import Floats, Integers
from nnsim.model.notation import percent
from nnsim.session.background import Job
from nnsim.ui.kit.drawing.canvas import Canvas, draw_text, text_width
from nnsim.ui.kit.theme import look, px
from nnsim.ui.kit.view import Needs, Outbox, Pace, View, differs, is_steady
from nnsim.ui.kit.widgets.boxes import boxed, column, grid, row
from nnsim.ui.kit.widgets.buttons import Button, Switch, Toggle
from nnsim.ui.kit.widgets.text import CENTRE, RIGHT, Readout, literal
from nnsim.ui.views.convolutional.draw.pad import Pad
from nnsim.ui.views.convolutional.draw.tools import PAD_TOOLS
from nnsim.ui.views.convolutional.frames import experiment_in, network_in, picture_parts
from nnsim.ui.views.pictures.grid import PictureGrid, verdicts
from nnsim.ui.views.plane.legend import Legend
from nnsim.ui.views.plane.menus import fill_selection_menu


class Answer(Canvas):
    """The class that the network chooses, how sure it is, and the truth where that is known."""

    words: tuple[str, str, str] = ("", "", "")
    is_right = True

    def show_words(self, words: tuple[str, str, str], is_right: bool = True) -> None:
        if (words, is_right) != (self.words, self.is_right):
            self.words, self.is_right = words, is_right
            self.setAccessibleDescription(", ".join(words))
            self.update()

    def paint(self, painter: QPainter) -> None:
        name, sureness, truth = self.words
        size = max(13, min(72, self.height() / look.scale - 42, 20 * (self.width() - 4) / text_width(name, 20, True)))
        top = max(0.0, (self.height() - px(size * 1.15 + 36)) / 2)
        draw_text(painter, QRectF(0, top, self.width(), px(size * 1.15)), name, "accent_text", int(size), CENTRE, True)
        for line, (text, tone) in enumerate(((sureness, "muted"), (truth, "success" if self.is_right else "danger"))):
            draw_text(
                painter, QRectF(0, top + px(size * 1.15 + 18 * line), self.width(), px(18)), text, tone, 12.5, CENTRE
            )


def _is_no_drawing(frame: Frame) -> str:
    drawing = drawing_on_show(frame.view)
    return "" if drawing and drawing.kind != "prepared" else "This goes for your own drawings. Draw something first."


class DrawView(View):
    def __init__(self, outbox: Outbox) -> None:
        super().__init__(outbox)
        self.pad, self.answer, self.legend = Pad(outbox), Answer("Answer"), self.part(Legend(outbox, has_markers=False))
        self._job, self._strip_pace, self._answer_pace = Job(self, self._show_saliency), Pace(), Pace()
        self.tools = {
            name: Toggle(tool.title, f"{tool.hint} ({tool.key})", partial(self._take, name), tool.symbol, "quiet")
            for name, tool in PAD_TOOLS.items()
        }
        clear = Button(
            "Clear",
            "Clear the pad (C, or a right-click).",
            partial(outbox.do, "clear_pad"),
            "trash-can-outline",
            "quiet",
        )
        hint = "Crop the drawing, scale it and put its centre of mass in the middle, as MNIST's makers did."
        self.centre = self.control(
            "", Switch("Centre and scale", hint, lambda on: outbox.adjust(centre=on)), _is_no_drawing
        )
        hint = "Cover each part of the picture in turn. Indigo parts speak for the answer, and red ones against it."
        self.mattered = Switch("What mattered", hint, lambda on: outbox.adjust(saliency=on))
        hint = "Add this to the training pictures, in the class that is chosen below (A)."
        self.add = Button("Add", hint, partial(outbox.do, "add_drawing"), kind="chip")
        self.control("points", self.add, lambda frame: why_not_added(frame.experiment.dataset, frame.view))
        self._tools = boxed(column(*self.tools.values(), clear, None, gap=2))
        self._choices = column(self.centre, self.mattered, self.add, gap=4)
        self._switches, self._top = boxed(self._choices), grid(5, 5)
        self._top.addWidget(self._tools, 0, 0, 2, 1)
        self._top.addWidget(self.pad, 0, 1, 2, 1)
        self._top.addWidget(self.answer, 0, 2)
        self._top.setColumnStretch(1, 1)
        self._top.setRowStretch(0, 1)
        self._arrange(is_narrow=True)
        self.heading, self._aside = Readout(size=12.5, bold=True), Readout("muted", 11.5, align=RIGHT)
        self.strip = PictureGrid(
            "Pictures to look at", self._open, lambda menu: fill_selection_menu(menu, self.frame, outbox), 1
        )
        self._examples = boxed(
            column(row((self.heading, 4), (self._aside, 5), margins=(4, 0, 2, 0)), self.strip, gap=1)
        )
        self.setLayout(column((self._top, 1), self._examples, self.legend, gap=5, margins=(7, 7, 9, 7)))
        self.setFocusProxy(self.pad)

    def hint(self) -> str:
        tool = PAD_TOOLS[conv_state(self.frame.view).pad_tool] if hasattr(self, "frame") else PAD_TOOLS["brush"]
        return f"{tool.hint} Point at a value in the network to see what it was made from."

    def needs(self) -> Needs:
        return Needs(px(330), px(250))

    def figure(self) -> QWidget:
        for controls in (self._tools, self._switches, self._aside, self.legend):
            controls.hide()
        return self

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._examples.setVisible(self.height() >= px(340))
        self._arrange(self.width() < px(390))

    def _arrange(self, is_narrow: bool) -> None:
        """Where the pad would be small, the switches go below it."""
        self._top.removeWidget(self._switches)
        self._top.addWidget(self._switches, *((2, 0, 1, 3) if is_narrow else (1, 2, 1, 1)))
        self._choices.setDirection(QBoxLayout.Direction.LeftToRight if is_narrow else QBoxLayout.Direction.TopToBottom)
        self.answer.setFixedWidth(px(84 if is_narrow else 138))
        self.centre.setText("Centre" if is_narrow else "Centre and scale")

    def redraw(self, old: Frame | None, new: Frame) -> None:
        state, dataset, is_training = conv_state(new.view), new.experiment.dataset, is_steady(old, new)
        self.pad.frame, is_other_picture = new, differs(old, new, picture_parts)
        if not is_training:
            self.pad.update()
            for name, button in self.tools.items():
                button.setChecked(name == state.pad_tool)
            self.centre.setChecked(centres(dataset, new.view))
            self.mattered.setChecked(state.saliency)
            words = f"Add as {dataset.classes[new.view.label]}"
            self.add.setText(literal(self.add.fontMetrics().elidedText(words, Qt.TextElideMode.ElideRight, px(100))))
            self.strip.show_selection(new.view.selection)
        if not is_training or self._answer_pace.is_due(new, 0.08):
            self._show_answer(new)
        if is_other_picture or differs(old, new, lambda f: (f.experiment.network, conv_state(f.view).saliency)):
            self._find_saliency(new, is_other_picture)
        is_calm = new.running and old is not None and old.generation == new.generation and len(self.strip.rows) > 0
        if not is_calm or (not self.strip.underMouse() and self._strip_pace.is_due(new, 0.6)):
            self._show_examples(new)

    def _show_answer(self, frame: Frame) -> None:
        picture, classes = shown_picture(frame.experiment.dataset, frame.view), frame.experiment.dataset.classes
        if picture.is_blank or not frame.ready:
            self.answer.show_words(("?", "" if frame.ready else "Preparing…", ""))
            return
        shares = inspection_of(experiment_in(frame), frame.view).probabilities
        is_right = (best := int(shares.argmax())) == picture.label
        truth = "" if picture.row is None else "✓ right" if is_right else f"It is {classes[picture.label]}"
        self.answer.show_words((classes[best], f"{percent(shares[best])} sure", truth), is_right)

    def _find_saliency(self, frame: Frame, is_other_picture: bool) -> None:
        picture, network = shown_picture(frame.experiment.dataset, frame.view), network_in(frame)
        is_wanted = conv_state(frame.view).saliency and frame.ready and not picture.is_blank
        if self.pad.saliency is not None and (is_other_picture or not is_wanted):
            self._show_saliency(None)
        if is_wanted:
            self._job.start(lambda: [saliency(network, picture.pixels)], steady=not is_other_picture)
        else:
            self._job.cancel()

    def _show_saliency(self, found: Floats | None) -> None:
        self.pad.saliency = found
        self.pad.update()

    def _show_examples(self, frame: Frame) -> None:
        experiment, assessment = frame.experiment, frame.assessment
        dataset, side = experiment.dataset, reported_side(experiment)
        if side == "training" and dataset.placed.all():
            rows, heading = np.arange(len(dataset))[::-1], "Your pictures"
        elif assessment and experiment.progress.updates:
            rows = by_error(assessment, scored_rows(experiment, side))
            heading = "Its worst mistakes" if len(rows) and assessment.wrong[rows[0]] else "Its least sure answers"
        else:
            rows, heading = np.flatnonzero(scored_rows(experiment, side)), "Some examples"
        self.heading.setText(heading)
        self._aside.setText(f"{side} pictures · click one" if len(rows) else "")
        self.strip.message = "Choose a class, draw one, and add it. A few of each will do."
        self.strip.show_rows(
            dataset, rows, verdicts(dataset, rows, assessment if experiment.progress.updates else None)
        )

    def _open(self, ids: Integers) -> None:
        self.outbox.adjust(**AFRESH | {"selection": ids})

    def _take(self, name: str, _on: bool) -> None:
        self.outbox.adjust(pad_tool=name)
