"""The Walkthrough view of a convolutional network: one picture, stage by stage."""

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from nnsim.analysis.convolutional.inspection import inspection_of
from nnsim.analysis.convolutional.picture import shown_picture
from nnsim.analysis.convolutional.stages import stages_of
from nnsim.analysis.convolutional.view_state import chosen_spot, conv_state
from nnsim.analysis.convolutional.walkthrough import ConvNarrator
from nnsim.analysis.frame import Frame
from nnsim.analysis.walkthrough.equations import Passage
from nnsim.engine.names import Floats
from nnsim.ui.kit.drawing.canvas import Canvas, draw_text
from nnsim.ui.kit.drawing.pictures import draw_picture, signed_image, within
from nnsim.ui.kit.theme import px
from nnsim.ui.kit.view import Outbox
from nnsim.ui.kit.widgets.text import RIGHT, tip
from nnsim.ui.views.convolutional.frames import experiment_in, network_in, picture_parts
from nnsim.ui.views.walkthrough.view import EXTRA_DECIMALS, StagedView


class PositionMaps(Canvas):
    """The terms of a filter weight's gradient, each where it comes from."""

    maps: tuple[Floats, ...] = ()

    def paint(self, painter: QPainter) -> None:
        pitch = min(self.height() / 3, px(84))
        for place, (title, values) in enumerate(zip(("δ", "× x", "= terms"), self.maps, strict=False)):
            room = QRectF(px(52), place * pitch + 2, pitch - px(6), pitch - px(6))
            with np.errstate(all="ignore"):
                image = signed_image(values / max(np.abs(values).max(), 1e-300))
            draw_picture(painter, within(room, *values.shape), image, "edge")
            draw_text(painter, QRectF(0, room.top(), px(47), room.height()), title, "muted", 12, RIGHT)


class ConvWalkthroughView(StagedView):
    def __init__(self, outbox: Outbox) -> None:
        super().__init__(outbox, "picture")
        self.positions = PositionMaps("The gradient's terms")
        self.positions.setFixedWidth(px(132))
        self.positions.setToolTip(tip("At each position: δ, the value under the weight, and the two multiplied."))
        self.beside.addWidget(self.positions)
        self.positions.hide()

    def stage_count(self, frame: Frame) -> int:
        return len(stages_of(network_in(frame), chosen_spot(frame.view)))

    def why_empty(self, frame: Frame) -> str:
        is_blank = shown_picture(frame.experiment.dataset, frame.view).is_blank
        return "There is no picture to walk through. Draw one on the pad." if is_blank else ""

    def why_not_learnt(self, frame: Frame) -> str:
        state = conv_state(frame.view)
        if shown_picture(frame.experiment.dataset, frame.view).row is None or state.angle or any(state.offset):
            return "This is not one of the training pictures. Add it to them first."
        return super().why_not_learnt(frame)

    def shown(self, frame: Frame) -> tuple[object, ...]:
        return conv_state(frame.view).spot, conv_state(frame.view).place, *picture_parts(frame)

    def passages(self, frame: Frame, place: int | None) -> list[Passage]:
        experiment, view = experiment_in(frame), frame.view
        inspection, spot = inspection_of(experiment, view, with_gradients=True), chosen_spot(view)
        narrator = ConvNarrator(experiment, inspection, spot, conv_state(view).place, view.decimals + EXTRA_DECIMALS)
        stages, row = stages_of(experiment.network, spot), inspection.picture.row
        self.note("Your drawing, as the chosen class" if row is None else f"Picture {row + 1:,}")
        factors = None if place is None else narrator.positions(stages[place])
        with np.errstate(all="ignore"):
            self.positions.maps = (*factors, factors[0] * factors[1]) if factors else ()
        self.positions.setVisible(factors is not None)
        self.positions.update()
        return list(map(narrator.passage, stages if place is None else stages[place : place + 1]))
