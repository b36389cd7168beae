"""The Hidden space view of a convolutional network: each picture where a layer puts it."""

import numpy as np
from PySide6.QtCore import QEvent, QPointF, QRectF
from PySide6.QtGui import QMouseEvent, QPainter
from PySide6.QtWidgets import QWidget

from nnsim.analysis.convolutional.hidden import PictureSpace, depth_seen, picture_space
from nnsim.analysis.convolutional.inspection import layer_title
from nnsim.analysis.convolutional.strokes import AFRESH
from nnsim.analysis.convolutional.view_state import conv_state
from nnsim.analysis.frame import Frame
from nnsim.model.data.pictures import picture_shape
from nnsim.session.background import Job
from nnsim.ui.kit.drawing.canvas import Mapping, draw_pill, pill_rect
from nnsim.ui.kit.drawing.markers import draw_markers, draw_probe, point_markers
from nnsim.ui.kit.drawing.pictures import draw_outline, draw_picture, within
from nnsim.ui.kit.drawing.plot import Plot
from nnsim.ui.kit.theme import px
from nnsim.ui.kit.view import Outbox, View, differs, is_steady
from nnsim.ui.kit.widgets.boxes import boxed, column, row
from nnsim.ui.kit.widgets.slider import Slider
from nnsim.ui.kit.widgets.text import Readout, label
from nnsim.ui.views.convolutional.frames import experiment_in, network_in, picture_parts
from nnsim.ui.views.pictures.grid import row_image

_SMALL, _LARGE, _APART = 22, 64, 44


class PicturePlot(Plot):
    """Every picture is a point. Some are shown where there is room, and the one under the mouse is shown large."""

    def __init__(self, outbox: Outbox) -> None:
        self.space: PictureSpace | None = None
        self.pointed: int | None = None
        super().__init__("Hidden space", self._paint)
        self._outbox = outbox

    def pressed(self, event: QMouseEvent) -> None:
        if self.space and (place := self._nearest(event.position())) is not None:
            self._outbox.adjust(**AFRESH | {"selection": self.space.experiment.dataset.ids[self.space.rows[[place]]]})

    def dragged(self, event: QMouseEvent) -> None:
        if (place := self._nearest(event.position())) != self.pointed:
            self.pointed = place
            self.refresh()

    def leaveEvent(self, event: QEvent) -> None:
        self.pointed = None
        self.refresh()

    def _nearest(self, at: QPointF) -> int | None:
        if self.space is None or not len(self.space.rows):
            return None
        distances = np.hypot(*(self.mapping.pixels(self.space.points) - at.toTuple()).T)
        return int(distances.argmin()) if distances.min() < px(14) else None

    def _paint(self, painter: QPainter, mapping: Mapping) -> None:
        if (space := self.space) is None:
            return
        dataset, pixels = space.experiment.dataset, mapping.pixels(space.points)
        markers, kinds = point_markers(dataset)
        draw_markers(painter, mapping.rect, pixels, markers, kinds[space.rows], px(2.8))
        is_free = np.ones(len(pixels), bool)
        while is_free.any():
            self._draw(painter, place := int(is_free.argmax()), QPointF(*pixels[place]), px(_SMALL))
            is_free &= np.abs(pixels - pixels[place]).max(axis=1) > px(_APART)
        draw_probe(painter, mapping.pixel(*space.probe.tolist()), px(7))
        if self.pointed is not None and self.pointed < len(pixels):
            reach, room = px(_LARGE) / 2 + px(6), mapping.rect
            corners = (room.left() + reach, room.top() + reach), (room.right() - reach, room.bottom() - reach - px(18))
            at = QPointF(*np.clip(pixels[self.pointed] - (0, reach + px(24)), *corners))
            self._draw(painter, self.pointed, at, px(_LARGE))
            name = dataset.classes[dataset.labels[space.rows[self.pointed]]]
            draw_pill(painter, pill_rect(at + QPointF(0, reach + px(6)), name), name)

    def _draw(self, painter: QPainter, place: int, at: QPointF, side: int) -> None:
        assert self.space
        dataset, row = self.space.experiment.dataset, int(self.space.rows[place])
        square = QRectF(round(at.x() - side / 2), round(at.y() - side / 2), side, side)
        draw_picture(painter, room := within(square, *picture_shape(dataset.layout)[1:]), row_image(dataset, row))
        draw_outline(painter, room, dataset.colours[dataset.labels[row]], 1.6)


def _shown(frame: Frame) -> tuple[object, ...]:
    return frame.experiment.network, conv_state(frame.view).seen_by, frame.view.reveal_test, *picture_parts(frame)


class PictureSpaceView(View):
    def __init__(self, outbox: Outbox) -> None:
        super().__init__(outbox)
        self.plot, self._layer = PicturePlot(outbox), Readout(room="Dense 12")
        self._job = Job(self, self._show_space)
        hint = "Slide from layer to layer, and watch the classes being pulled apart."
        self.slider = Slider("Layer", hint, lambda depth: outbox.adjust(seen_by=round(depth)))
        self._choices = boxed(row(label("Seen by", "muted", 12), self._layer, (self.slider, 1)))
        self.setLayout(column((self.plot, 1), self._choices, margins=(8, 6, 10, 8)))
        self.setFocusProxy(self.slider)

    def hint(self) -> str:
        return "Point at a marker to see its picture. The cross is the picture on the pad."

    def figure(self) -> QWidget:
        self._choices.hide()
        return self

    def redraw(self, old: Frame | None, new: Frame) -> None:
        if not differs(old, new, _shown):
            return
        experiment, view, earlier = experiment_in(new), new.view, self.plot.space
        layers, depth = len(network_in(new).architecture.layers) + 1, depth_seen(experiment.network, view)
        self.slider.set_span(0, layers, layers)
        self.slider.show_value(depth)
        self._layer.setText(layer_title(experiment.network, depth - 1))
        message = "Preparing…" if not new.ready else "" if len(experiment.dataset) > 2 else "This needs a few pictures."
        self.plot.show_message(message)
        if differs(old, new, lambda f: f.experiment.dataset):
            self.plot.space = None
        if message:
            self._job.cancel()
        else:
            self._job.start(lambda: [picture_space(experiment, view, earlier)], steady=is_steady(old, new))

    def _show_space(self, space: PictureSpace) -> None:
        self.plot.space = space
        self.plot.show_region(space.bounds, False, space.titles)
        self.plot.refresh()
