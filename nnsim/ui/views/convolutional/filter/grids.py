"""A patch beside its weights, as numbers to type, drag and paint."""

import re
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QEvent, QPointF, QRectF, Qt
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter
from PySide6.QtWidgets import QMenu

from nnsim.analysis.convolutional.view_state import conv_state
from nnsim.analysis.frame import Frame
from nnsim.engine.names import Floats, Integers
from nnsim.errors import NnsimError
from nnsim.files.pasted import pasted_numbers
from nnsim.model.edits import weights
from nnsim.model.edits.change import change
from nnsim.model.notation import rounded
from nnsim.ui.kit.drawing.canvas import Canvas, draw_message, draw_text, text_width
from nnsim.ui.kit.drawing.pictures import draw_outline, draw_picture, part_of_picture
from nnsim.ui.kit.drawing.shades import LEVELS, as_image, ramp, shade_signed, signed_colour
from nnsim.ui.kit.theme import icon, look, px
from nnsim.ui.kit.view import Outbox
from nnsim.ui.kit.widgets.buttons import pop_up
from nnsim.ui.kit.widgets.number_field import NumberField
from nnsim.ui.kit.widgets.text import CENTRE, LEFT, RIGHT
from nnsim.ui.views.convolutional.frames import network_in
from nnsim.ui.views.convolutional.menus import locking
from nnsim.ui.views.convolutional.network.canvas import ARROWS
from nnsim.ui.views.weight_menus import offer

TITLE = 26
_SIGN, _BIAS = 22, 50
_PER_PIXEL = 0.01


class PatchChannel(NamedTuple):
    """One channel of a patch, each part (height, width)."""

    values: Floats
    places: Integers | None
    bias: int
    titles: tuple[str, str]
    is_pixels: bool  # and no feature map
    marked: int | None  # the value that pooling keeps


class WeightGrids(Canvas):
    frame: Frame

    def __init__(self, outbox: Outbox) -> None:
        super().__init__("Patch and weights")
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.channel: PatchChannel | None = None
        self._outbox, self._gesture = outbox, object()
        self._grip: tuple[float, float] | None = None  # where a drag began, and the weight then
        self._has_dragged = False
        hint = "Type a value and press Enter. ↑ and ↓ change it by 0.1."
        self.editor = NumberField("Weight", hint, self._enter, nudged=self._nudge)
        self.editor.setParent(self)
        self.editor.hide()

    def show_channel(self, frame: Frame, channel: PatchChannel | None) -> None:
        self.frame, self.channel = frame, channel
        if (room := self.cell_of(self._place)) is None or frame.rules.refusal("weights"):
            self.editor.hide()
        else:
            self.editor.show_value(self._text(self._value))
            self._put_editor(room)
        self.update()

    def rooms(self) -> tuple[QRectF, QRectF]:
        """Of the patch and of the weights. Cells are wide where numbers fit into them, and otherwise square."""
        assert self.channel
        down, across = self.channel.values.shape
        width, height = self.width() - px(_SIGN) - 4, min((self.height() - px(TITLE) - 3) / down, px(64))
        unit = min(width / 2.2 / across, max(1.2 * height, px(40)))
        if unit < px(25) or height < px(14):
            unit = height = min(width / 2 / across, height)
        wider = 1.2 if unit > height or unit >= px(25) else 1
        patch = QRectF(2, px(TITLE), round(unit * across), round(min(height, 1.2 * unit) * down))
        patch.translate(max(0, width - patch.width() * (1 + wider)) // 2, 0)
        return patch, QRectF(patch.right() + px(_SIGN), patch.top(), round(patch.width() * wider), patch.height())

    def cell_of(self, place: int | None) -> QRectF | None:
        if place is None or self.channel is None or self.channel.places is None:
            return None
        room = self.rooms()[1]
        if place == self.channel.bias:
            right = min(max(room.right(), room.left() + px(120)), self.width() - 2)
            return QRectF(right - px(_BIAS), 3, px(_BIAS), px(TITLE - 7))
        found = np.argwhere(self.channel.places == place)
        return part_of_picture(room, self.channel.places.shape, *found[0].tolist()) if len(found) else None

    def paint(self, painter: QPainter) -> None:
        if (channel := self.channel) is None:
            draw_message(painter, QRectF(self.rect()), "Preparing…")
            return
        (patch, room), network = self.rooms(), network_in(self.frame)
        draw_text(
            painter,
            QRectF(patch.left() - px(20), 2, patch.width() + px(40), px(TITLE - 5)),
            channel.titles[0],
            "muted",
            12,
            CENTRE,
        )
        self._draw_grid(painter, patch, channel.values, channel.is_pixels)
        if channel.marked is not None:
            at = divmod(channel.marked, channel.values.shape[1])
            draw_outline(painter, part_of_picture(patch, channel.values.shape, *at), "attention", 2)
        if channel.places is None or (bias := self.cell_of(channel.bias)) is None:
            return
        draw_text(painter, QRectF(patch.right(), room.top(), px(_SIGN), room.height()), "⊙", "muted", 14, CENTRE)
        title = QRectF(room.left(), 2, bias.left() - room.left() - px(14), px(TITLE - 5))
        long, short = channel.titles[1], channel.titles[1].partition(":")[0]
        draw_text(painter, title, long if text_width(long) <= title.width() else short, "muted", 12, LEFT)
        draw_text(painter, QRectF(bias.left() - px(16), 2, px(12), px(TITLE - 5)), "b", "muted", 12, RIGHT)
        self._draw_grid(painter, room, np.where(channel.places >= 0, network.parameters[channel.places], np.nan), False)
        painter.fillRect(bias, signed_colour(network.parameters[channel.bias], 0.4))
        draw_outline(painter, bias, "edge")
        draw_text(painter, bias, self._text(network.parameters[channel.bias]), size=11.5, align=CENTRE)
        places = np.append(channel.places[channel.places >= 0], channel.bias)
        for place in places[network.locks[places]] if room.height() / len(channel.places) >= px(14) else ():
            corner = QRectF((self.cell_of(int(place)) or bias).topLeft(), QPointF(0, 0))
            icon("lock", "muted").paint(painter, round(corner.x()) + 1, round(corner.y()) + 1, px(9), px(9))
        if chosen := self.cell_of(self._place):
            draw_outline(painter, chosen.adjusted(1, 1, -1, -1), "accent", 2)

    def _draw_grid(self, painter: QPainter, room: QRectF, values: Floats, is_pixels: bool) -> None:
        cell, known = part_of_picture(room, values.shape, 0, 0, 1, 1), np.nan_to_num(values)
        texts = (
            [self._text(value) for value in values.ravel()]
            if cell.height() >= px(14) and cell.width() >= px(20)
            else []
        )
        if texts and text_width(max(texts, key=len), 9) > cell.width() - 3:
            texts = [re.sub(r"^(−?)0\.", r"\1.", text) for text in texts]
        if is_pixels:
            pixels = ramp("text", 0.36 if texts else 1.0).take((known.clip(0, 1) * (LEVELS - 1)).astype(np.intp))
        else:
            pixels = shade_signed(known / max(np.abs(known).max(), 0.25), strength=0.5 if texts else 1.0)
        draw_picture(painter, room, as_image(pixels), "edge")
        size = min(
            14,
            cell.height() / look.scale / 2.2 + 3,
            12 * (cell.width() - 3) / text_width(max(texts, key=len, default="0"), 12),
        )
        for place, text in enumerate(texts if size >= 8 else ()):
            row, column = divmod(place, values.shape[1])
            if not np.isnan(values[row, column]):
                draw_text(
                    painter,
                    cell.translated(column * cell.width(), row * cell.height()),
                    text,
                    size=int(size),
                    align=CENTRE,
                )

    def place_at(self, at: QPointF) -> int | None:
        if self.channel is None or (places := self.channel.places) is None:
            return None
        if (bias := self.cell_of(self.channel.bias)) and bias.contains(at):
            return self.channel.bias
        room = self.rooms()[1]
        row = int((at.y() - room.top()) * places.shape[0] // room.height())
        column = int((at.x() - room.left()) * places.shape[1] // room.width())
        is_inside = 0 <= row < places.shape[0] and 0 <= column < places.shape[1] and places[row, column] >= 0
        return int(places[row, column]) if is_inside else None

    def paste_text(self, text: str) -> None:
        """From the chosen weight down and to the right, or from the first."""

        def paste() -> None:
            if self.channel is None or (places := self.channel.places) is None:
                raise NnsimError("Choose a filter or a neuron to paste numbers into.")
            values = pasted_numbers(text, places.shape)
            corner = (
                (0, 0)
                if values.shape == places.shape
                else np.unravel_index((places == self._place).argmax(), places.shape)
            )
            room = places[corner[0] :, corner[1] :][: values.shape[0], : values.shape[1]]
            if room.shape != values.shape or (room < 0).any():
                raise NnsimError(
                    f"These are {values.shape[0]} × {values.shape[1]} numbers, which do not fit from here on."
                )
            self._outbox.edit(
                change(weights.set_parameters, dict(zip(room.ravel().tolist(), values.ravel().tolist(), strict=True)))
            )

        self._outbox.attempt(paste)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.editor.hide()
        self._outbox.adjust(place=(place := self.place_at(event.position())))
        self._gesture, self._has_dragged = object(), False
        if place is None:
            return
        if event.button() == Qt.MouseButton.RightButton:
            pop_up(self, lambda menu: self._fill_menu(menu, place), event.position().toPoint())
        elif (paint := conv_state(self.frame.view).paint) is not None:
            self._set(place, paint)
        else:
            self._grip = event.position().y(), self._value
            self._outbox.held.emit(place)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        place, paint = self.place_at(event.position()), conv_state(self.frame.view).paint
        if self._grip and self._place is not None:
            if self._has_dragged or abs(self._grip[0] - event.position().y()) > px(3):
                self._has_dragged = True
                self._set(self._place, round(self._grip[1] + (self._grip[0] - event.position().y()) * _PER_PIXEL, 2))
        elif place is not None and paint is not None and event.buttons() & Qt.MouseButton.LeftButton:
            self._set(place, paint)
        else:
            shape = Qt.CursorShape.SizeVerCursor if paint is None else Qt.CursorShape.CrossCursor
            self.setCursor(Qt.CursorShape.ArrowCursor if place is None else shape)
            self._outbox.hinted.emit("" if place is None else self._about(place))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._grip:
            self._grip = None
            self._outbox.held.emit(None)
            if not self._has_dragged:
                self._open_editor()

    def leaveEvent(self, event: QEvent) -> None:
        self._outbox.hinted.emit("")

    def event(self, event: QEvent) -> bool:
        # Typing begins an edit, so those keys must not reach the window's shortcuts.
        if event.type() == QEvent.Type.ShortcutOverride and isinstance(event, QKeyEvent) and self._begins_number(event):
            event.accept()
            return True
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        move, places = ARROWS.get(Qt.Key(event.key())), self.channel.places if self.channel else None
        if move and self.channel and places is not None:
            found = np.argwhere(places == self._place)
            row, column = found[0] + move if len(found) else (0, 0)
            place = (
                self.channel.bias
                if row < 0
                else places[min(row, len(places) - 1), np.clip(column, 0, places.shape[1] - 1)]
            )
            self._outbox.adjust(place=self._place if place < 0 else int(place))
        elif self._begins_number(event):
            self._open_editor()
            self.editor.insert(event.text())
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._open_editor()
        else:
            event.ignore()

    @property
    def _place(self) -> int | None:
        return conv_state(self.frame.view).place

    @property
    def _value(self) -> float:
        return float(network_in(self.frame).parameters[self._place or 0])

    def _begins_number(self, event: QKeyEvent) -> bool:
        return self.cell_of(self._place) is not None and len(event.text()) == 1 and event.text() in "0123456789+-−.,"

    def _text(self, value: float) -> str:
        return rounded(float(value), self.frame.view.decimals)

    def _about(self, place: int) -> str:
        assert self.channel and self.channel.places is not None
        weight, under = network_in(self.frame).parameters[place], self.channel.values[self.channel.places == place]
        product = (
            f"{self._text(under[0])} × {self._text(weight)} ≈ {self._text(under[0] * weight)}" if len(under) else ""
        )
        return f"{product or 'The bias'}. Click to type, drag up or down, or right-click to lock."

    def _put_editor(self, cell: QRectF) -> None:
        room = QRectF(0, 0, max(cell.width(), self.editor.sizeHint().width()), self.editor.sizeHint().height())
        room.moveCenter(cell.center())
        room.moveLeft(min(room.left(), self.width() - room.width()))
        room.moveTop(min(max(room.top(), 0), self.height() - room.height()))
        self.editor.setGeometry(room.toRect())

    def _open_editor(self) -> None:
        if (cell := self.cell_of(self._place)) and not self.frame.rules.refusal("weights"):
            self._put_editor(cell)
            self.editor.show()
            self.editor.setFocus()
            self.editor.selectAll()

    def _enter(self, value: float) -> None:
        if (place := self._place) is not None:
            self._outbox.edit(change(weights.set_parameters, {place: value}))
        if self.editor.hasFocus():
            self.setFocus()
        self.editor.hide()

    def _nudge(self, notches: float) -> None:
        if self._place is not None:
            self._set(self._place, round(self._value + notches / 10, 9))

    def _set(self, place: int, value: float) -> None:
        self._outbox.edit(change(weights.set_parameters, {place: value}).within(self._gesture))

    def _fill_menu(self, menu: QMenu, place: int) -> None:
        title, lock = locking(network_in(self.frame), [place])
        offer(menu, self.frame, self._outbox, f"{title} this weight", lock)
        offer(
            menu, self.frame, self._outbox, "Cut it", change(weights.cut, place), hint="Set it to 0, and lock it there."
        )
