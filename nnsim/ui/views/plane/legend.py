"""The strip under the plane: the classes to paint with, or a regression's scale, and the key."""

from functools import partial

import numpy as np
from PySide6.QtCore import QPoint, QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QPainter, QResizeEvent
from PySide6.QtWidgets import QMenu, QSizePolicy

from nnsim.analysis.field import target_range
from nnsim.analysis.frame import Frame
from nnsim.analysis.sides import Side, row_count
from nnsim.model import limits
from nnsim.model.edits import classes
from nnsim.model.edits.change import change
from nnsim.model.notation import brief, shared_digits
from nnsim.ui.kit.drawing.canvas import Canvas, draw_text, text_width
from nnsim.ui.kit.drawing.markers import (
    SELECTED,
    WRONG,
    Marker,
    class_marker,
    draw_marker,
    heat_marker,
    marker_icon,
    side_marker,
)
from nnsim.ui.kit.drawing.shades import COLD, WARM, as_image, shade_signed
from nnsim.ui.kit.theme import px
from nnsim.ui.kit.view import Outbox, View, differs
from nnsim.ui.kit.widgets.boxes import discard, row
from nnsim.ui.kit.widgets.buttons import Button, MenuButton, Toggle, entry, pop_up
from nnsim.ui.kit.widgets.text import literal
from nnsim.ui.views.plane.menus import fill_class_menu

_LINE, _PITCH = 26, 18


def _width(text: str) -> float:
    return text_width(text, 12) + px(22)


def _side_sample(side: Side, heat: bool) -> Marker:
    if heat and side != "training":
        return heat_marker(side, "panel")._replace(edge="text")
    return side_marker(side, 0, "muted")


class Key(Canvas):
    """Says what the markers mean. In a figure, which has no buttons, it names the classes too."""

    def __init__(self) -> None:
        super().__init__("Key")
        self.frame: Frame | None = None
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self.setFixedHeight(px(_LINE))
        self.names_classes = False
        self.always_heat = False  # where height does not show a single input's targets

    def paint(self, painter: QPainter) -> None:
        if self.frame is None:
            return
        if self._has_heat(self.frame):
            low, high = self._heat_ends(self.frame)
            draw_text(painter, QRectF(0, 0, text_width(low, 12), px(_LINE)), low, "muted", 12)
            bar = QRectF(text_width(low, 12) + px(5), px(_LINE) / 2 - px(5), px(90), px(10))
            painter.drawImage(bar, as_image(shade_signed(np.linspace(-1, 1, 64)[None], COLD, WARM, 1.0)))
            draw_text(painter, QRectF(bar.right() + px(5), 0, text_width(high, 12), px(_LINE)), high, "muted", 12)
        for number, line in enumerate(self._lines(self.frame)):
            x, top = self.width() - sum(_width(text) for _, text in line), number * px(_PITCH)
            for marker, text in line:
                draw_marker(painter, QPointF(x + px(10), top + px(_LINE) / 2), marker, px(4.2))
                draw_text(painter, QRectF(x + px(19), top, text_width(text, 12), px(_LINE)), text, "muted", 12)
                x += _width(text)

    def show_frame(self, frame: Frame) -> None:
        self.frame = frame
        self._fit()
        self.update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit()

    def _fit(self) -> None:
        if self.frame and self.names_classes:
            self.setFixedHeight(px(_LINE) + px(_PITCH) * (len(self._lines(self.frame)) - 1))

    def _has_heat(self, frame: Frame) -> bool:
        return not frame.experiment.dataset.classes and (self.always_heat or frame.view.axes[0] != frame.view.axes[1])

    def _heat_ends(self, frame: Frame) -> tuple[str, str]:
        low, high = target_range(frame.experiment, frame.view.output)
        name = frame.experiment.dataset.target_columns[frame.view.output].name[:24]
        digits = max(3, 2 + shared_digits(high, high - low))
        return f"{name}:  " * self.names_classes + brief(low, digits), brief(high, digits)

    def _lines(self, frame: Frame) -> list[list[tuple[Marker, str]]]:
        """The window has room for one line. A figure gets as many as it needs."""
        dataset, view, heat = frame.experiment.dataset, frame.view, self._has_heat(frame)
        named = dataset.classes if self.names_classes else ()
        entries = [(class_marker(dataset, label), name[:24]) for label, name in enumerate(named)]
        held_out: list[Side] = [side for side in ("validation", "test") if view.show_test and row_count(dataset, side)]
        for side in ["training", *held_out[: 1 if view.covers_test(dataset) else 2]] if held_out else ():
            entries.append((_side_sample(side, heat), side))
        if view.mark_wrong and dataset.classes and not self.always_heat:
            entries.append((WRONG, "wrong"))
        if self.names_classes and len(view.selection):
            entries.append((SELECTED, "selected"))
        lines: list[list[tuple[Marker, str]]] = [[]]
        used = px(100) + sum(text_width(end, 11) for end in self._heat_ends(frame)) if heat else 0.0
        is_crowded = used + sum(_width(text) for _, text in entries) > self.width()
        if is_crowded and dataset.validation_count and not self.names_classes:
            entries = [entry for entry in entries if entry[1] != "training"]  # the one that can be guessed
        for marker, text in entries:
            if (used := used + _width(text)) > self.width():
                lines, used = [*lines, []], _width(text)
            lines[-1].append((marker, text))
        return lines if self.names_classes else lines[:1]


def _shown(frame: Frame) -> tuple[object, ...]:
    view = frame.view
    return frame.experiment.dataset, view.label, view.mark_wrong, view.show_test, view.reveal_test, view.output


class Legend(View):
    def __init__(self, outbox: Outbox, has_markers: bool = True) -> None:
        super().__init__(outbox)
        self._has_markers = has_markers
        self.chips: dict[int, Toggle] = {}
        self.key, self._strip = Key(), row(gap=4)
        self._all = MenuButton("All classes", "Choose among all the classes.", self._list, "dots-horizontal", "quiet")
        self._add = Button("Add class", "Add a class. The output layer follows.", self._add_class, "plus", "quiet")
        self.control("classes", self._add, self._no_more)
        self.setLayout(row(self._strip, self._all, self._add, (self.key, 1) if has_markers else None, gap=2))
        self.key.setParent(self)
        self.key.setVisible(has_markers)

    def minimumSizeHint(self) -> QSize:
        return QSize(px(100), max(px(28), self.key.minimumHeight()))

    def redraw(self, old: Frame | None, new: Frame) -> None:
        if differs(old, new, _shown) or (old and old.rules != new.rules):
            dataset = new.experiment.dataset
            before = old and (old.experiment.dataset.classes, old.experiment.dataset.colours)
            if before != (dataset.classes, dataset.colours) or new.view.label not in self.chips:
                self._build()
            for label, chip in self.chips.items():
                chip.setChecked(label == new.view.label)
            self._add.setVisible(bool(dataset.classes) and "classes" not in new.rules.hidden)
            self.key.show_frame(new)

    def strip_for_figure(self) -> None:
        self.key.names_classes = True
        for button in self.findChildren(Button):
            button.setFixedWidth(0)

    def resizeEvent(self, event: QResizeEvent) -> None:
        if hasattr(self, "frame"):
            self._build()

    def _build(self) -> None:
        """As many classes as fit, always with the chosen one."""
        dataset, chosen = self.frame.experiment.dataset, self.frame.view.label
        discard(self.chips.values())
        widths = [text_width(name[:16], 13) + px(38 if self._has_markers else 26) for name in dataset.classes]
        fitting = max(1, int(np.searchsorted(np.cumsum(widths), self.width() - px(64))))
        shown = [] if self.key.names_classes else list(range(len(widths)))[:fitting]
        if shown and chosen not in shown:
            shown[-1] = chosen
        self.chips = {label: self._chip(label) for label in shown}
        self._all.setVisible(len(shown) < len(widths))

    def _chip(self, label: int) -> Toggle:
        dataset = self.frame.experiment.dataset
        name = dataset.classes[label]
        verb = "Paint with" if self._has_markers else "Choose"
        hint = f"{verb} class {name}. Right-click to rename, recolour or remove it."
        chip = Toggle(name, hint, lambda _on: self.outbox.adjust(label=label))
        chip.setText(literal(name, 16) + " " * self._has_markers)
        if self._has_markers:
            chip.setIcon(marker_icon(class_marker(dataset, label)))
        else:
            chip.setFixedWidth(round(text_width(name[:16], 13)) + px(22))
        chip.setChecked(label == self.frame.view.label)
        chip.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        chip.customContextMenuRequested.connect(partial(self._class_menu, chip, label))
        self._strip.addWidget(chip)
        chip.show()
        return chip

    def _class_menu(self, chip: Toggle, label: int, at: QPoint) -> None:
        pop_up(self, lambda menu: fill_class_menu(menu, self.frame, self.outbox, label, self), chip.mapTo(self, at))

    def _list(self, menu: QMenu) -> None:
        dataset = self.frame.experiment.dataset
        for label, name in enumerate(dataset.classes):
            picture = marker_icon(class_marker(dataset, label))
            entry(menu, name, partial(self.outbox.adjust, label=label), "", label == self.frame.view.label, "", picture)

    def _add_class(self) -> None:
        count = len(self.frame.experiment.dataset.classes)
        self.outbox.edit(change(classes.add_class))
        self.outbox.adjust(label=count)

    @staticmethod
    def _no_more(frame: Frame) -> str:
        full = len(frame.experiment.dataset.classes) >= limits.CLASSES.most
        return f"nnsim takes at most {limits.CLASSES.most} classes." if full else ""
