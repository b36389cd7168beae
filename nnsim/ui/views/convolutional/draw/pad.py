"""The pad: the picture on show, to draw on, move and turn."""

import math

from PySide6.QtCore import QEvent, QPointF, QRectF, Qt
from PySide6.QtGui import QEnterEvent, QImage, QKeyEvent, QMouseEvent, QPainter

from nnsim.analysis.convolutional.inspection import receptive_field
from nnsim.analysis.convolutional.picture import drawing_on_show, shown_picture
from nnsim.analysis.convolutional.strokes import AFRESH, paper_for, stroked
from nnsim.analysis.convolutional.view_state import chosen_spot, conv_state
from nnsim.analysis.frame import Frame
from nnsim.engine.names import Floats
from nnsim.model.data.pictures import picture_shape
from nnsim.ui.kit.drawing.canvas import Canvas, draw_caption, draw_message, is_exporting
from nnsim.ui.kit.drawing.pictures import draw_outline, draw_picture, part_of_picture, shade_pictures, within
from nnsim.ui.kit.drawing.shades import as_image, shade_signed
from nnsim.ui.kit.theme import px
from nnsim.ui.kit.view import Outbox
from nnsim.ui.views.convolutional.frames import network_in
from nnsim.ui.views.convolutional.network.canvas import ARROWS
from nnsim.ui.views.pictures.grid import image_of

_TURN_BY_KEY = 15


class Pad(Canvas):
    """Under the pen it shows the drawing as it is drawn, and otherwise as the network gets it."""

    frame: Frame

    def __init__(self, outbox: Outbox) -> None:
        super().__init__("Pad")
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setCursor(Qt.CursorShape.CrossCursor)
        self.saliency: Floats | None = None
        self._outbox, self._is_pointed_at = outbox, False
        self._grip: tuple[QPointF, tuple[int, int], float] | None = None  # the mouse, the offset and the angle

    def room(self) -> QRectF:
        shape = picture_shape(self.frame.experiment.dataset.layout)[1:]
        return QRectF(within(QRectF(self.rect()).adjusted(2, 2, -2, -2), *shape).toRect())

    def paint(self, painter: QPainter) -> None:
        if not hasattr(self, "frame"):
            return
        dataset, view, room = self.frame.experiment.dataset, self.frame.view, self.room()
        picture, state = shown_picture(dataset, view), conv_state(view)
        if raw := self._raw():
            painter.drawImage(room, raw)
        else:
            draw_picture(painter, room, image_of(picture.pixels, dataset))
        if not (raw or picture.is_blank):
            self._draw_marks(painter, room, picture.pixels.shape[1:])
        draw_outline(painter, room, "accent" if self.hasFocus() else "edge")
        if picture.is_blank:
            draw_message(painter, room, "" if self._is_pointed_at else "Draw here")
        elif not raw and (any(state.offset) or state.angle):
            words = [f"moved by {state.offset[1]}, {-state.offset[0]}"] * any(state.offset)
            words += [f"turned by {state.angle:g}°"] * bool(state.angle)
            draw_caption(painter, room, " and ".join(words).replace("-", "−").capitalize())
        elif not raw and drawing_on_show(view):
            draw_caption(painter, room, "As the network gets it" if room.width() > px(160) else "As it is read")

    def _raw(self) -> QImage | None:
        drawing, is_pen = drawing_on_show(self.frame.view), conv_state(self.frame.view).pad_tool in ("brush", "eraser")
        if not (drawing and drawing.kind == "strokes" and is_pen and self._is_pointed_at) or is_exporting():
            return None
        return as_image(shade_pictures(drawing.pixels[None] / 255, "text"))

    def _draw_marks(self, painter: QPainter, room: QRectF, shape: tuple[int, ...]) -> None:
        network, view = network_in(self.frame), self.frame.view
        if self.saliency is not None:
            painter.setOpacity(0.62)
            painter.drawImage(room, as_image(shade_signed(1.5 * self.saliency, strength=1.0)))
            painter.setOpacity(1)
        elif not network.architecture.shuffled and {"network", "filter"} & view.showing:
            region = receptive_field(network, conv_state(view).hover or chosen_spot(view))[-1]
            if not (part := part_of_picture(room, shape, *region[1:])).isEmpty() and part != room:
                draw_outline(painter, part, "attention", 2)

    def enterEvent(self, event: QEnterEvent) -> None:
        self._is_pointed_at = True
        self.update()

    def leaveEvent(self, event: QEvent) -> None:
        self._is_pointed_at = False
        self.update()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        state = conv_state(self.frame.view)
        if event.button() == Qt.MouseButton.RightButton:
            self._outbox.do("clear_pad")
        elif event.button() == Qt.MouseButton.LeftButton:
            self._grip, self._is_pointed_at = (event.position(), state.offset, state.angle), True
            self.mouseMoveEvent(event)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._grip is None:
            return
        (start, offset, angle), at, room = self._grip, event.position(), self.room()
        dataset, view = self.frame.experiment.dataset, self.frame.view
        if (tool := conv_state(view).pad_tool) == "move":
            by = (at - start) * picture_shape(dataset.layout)[2] / room.width()
            self._move(offset[0] + round(by.y()), offset[1] + round(by.x()))
        elif tool == "turn":
            before, now = (math.atan2(*(point - room.center()).toTuple()) for point in (start, at))
            self._turn(angle + math.degrees(now - before))
        else:
            ends = [((p.x() - room.left()) / room.width(), (p.y() - room.top()) / room.height()) for p in (start, at)]
            self._grip = at, offset, angle
            self._outbox.adjust(drawing=stroked(paper_for(dataset, view), ends, tool == "eraser"), **AFRESH)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._grip = None

    def keyPressEvent(self, event: QKeyEvent) -> None:
        state = conv_state(self.frame.view)
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._outbox.do("add_drawing")
        elif (move := ARROWS.get(Qt.Key(event.key()))) is None:
            event.ignore()
        elif event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            self._turn(state.angle - _TURN_BY_KEY * sum(move))
        else:
            self._move(state.offset[0] + move[0], state.offset[1] + move[1])

    def _move(self, down: int, across: int) -> None:
        _, height, width = picture_shape(self.frame.experiment.dataset.layout)
        self._outbox.adjust(offset=(min(max(down, -height), height), min(max(across, -width), width)))

    def _turn(self, angle: float) -> None:
        self._outbox.adjust(angle=float((round(angle) + 180) % 360 - 180))
