"""The picture of a convolutional network, and what the mouse and the keys do there."""

from dataclasses import replace

from PySide6.QtCore import QEvent, QPointF, QRectF, Qt
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter, QPixmap

from nnsim.analysis.convolutional.inspection import Inspection, inspection_of, receptive_field, spot_title
from nnsim.analysis.convolutional.stages import ConvStage, followed_spot, stage_on_show
from nnsim.analysis.convolutional.view_state import Spot, chosen_spot, conv_state, shapes_of
from nnsim.analysis.frame import Frame
from nnsim.model.notation import rounded
from nnsim.ui.kit.drawing.canvas import Canvas, is_exporting
from nnsim.ui.kit.drawing.pictures import draw_outline, draw_picture, part_of_picture
from nnsim.ui.kit.theme import colour, pen
from nnsim.ui.kit.view import Outbox
from nnsim.ui.kit.widgets.buttons import pop_up
from nnsim.ui.views.convolutional.frames import experiment_in, network_in
from nnsim.ui.views.convolutional.menus import fill_unit_menu
from nnsim.ui.views.convolutional.network import painting
from nnsim.ui.views.convolutional.network.layout import MapColumn
from nnsim.ui.views.pictures.grid import image_of

ARROWS = {Qt.Key.Key_Left: (0, -1), Qt.Key.Key_Right: (0, 1), Qt.Key.Key_Up: (-1, 0), Qt.Key.Key_Down: (1, 0)}


class LayersCanvas(Canvas):
    frame: Frame

    def __init__(self, outbox: Outbox) -> None:
        super().__init__("Filters and feature maps")
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.columns: list[MapColumn] = []
        self._outbox, self._backdrop = outbox, QPixmap()

    def lay_out(self, columns: list[MapColumn]) -> None:
        self.columns, self._backdrop = columns, QPixmap()
        self.update()

    def place_of(self, spot: Spot) -> QRectF:
        tile = self.columns[spot.layer + 1].maps[spot.channel if spot.layer >= 0 else 0]
        return part_of_picture(tile, shapes_of(network_in(self.frame))[spot.layer + 1][1:], *spot[2:], 1, 1)

    def paint(self, painter: QPainter) -> None:
        if not self.columns:
            return
        frame, network, state = self.frame, network_in(self.frame), conv_state(self.frame.view)
        seen = self.rect() if is_exporting() else self.visibleRegion().boundingRect()
        self._draw_backdrop(painter)
        chosen = chosen_spot(frame.view)
        stage = stage_on_show(frame, network, chosen)
        inspection = inspection_of(experiment_in(frame), frame.view, stage is not None) if frame.ready else None
        for column in (each for each in self.columns if seen.left() - each.width < each.left < seen.right()):
            if column.weights:
                painting.draw_weights(painter, network, column)
            if inspection:
                self._draw_values(painter, column, inspection, stage)
        if state.sliding:
            self._cover_the_rest(painter, chosen)
        lit = state.hover or (followed_spot(inspection, stage.layer, chosen) if inspection and stage else chosen)
        for layer, region in receptive_field(network, lit).items():
            painting.draw_region(painter, self.columns[layer + 1], shapes_of(network)[layer + 1], region)
        if (column := self.columns[chosen.layer + 1]).weights:
            draw_outline(painter, column.weights[chosen.channel], "accent" if self.hasFocus() else "text", 2)
        findings = (
            frame.health.findings if frame.health and frame.health.experiment.network.tensors == network.tensors else ()
        )
        for layer, place in (unit for f in findings if f.key not in frame.rules.silenced for unit in f.neurons):
            draw_outline(painter, tile := self.columns[layer + 1].maps[place], "danger", 1.6)
            painter.setPen(pen("danger", 1.2))
            painter.drawLine(tile.bottomLeft(), tile.topRight())

    def _draw_backdrop(self, painter: QPainter) -> None:
        network, density = network_in(self.frame), self.devicePixelRatioF()
        if is_exporting():
            painting.draw_backdrop(painter, network, self.columns, self.frame.experiment.dataset.classes, self.height())
            return
        if self._backdrop.size() != self.size() * density:
            self._backdrop = QPixmap(self.size() * density)
            self._backdrop.setDevicePixelRatio(density)
            self._backdrop.fill(colour("panel"))
            with QPainter(self._backdrop) as inner:
                inner.setRenderHints(painter.renderHints())
                painting.draw_backdrop(
                    inner, network, self.columns, self.frame.experiment.dataset.classes, self.height()
                )
        painter.drawPixmap(0, 0, self._backdrop)

    def _draw_values(
        self, painter: QPainter, column: MapColumn, inspection: Inspection, stage: ConvStage | None
    ) -> None:
        """On the walkthrough's way forward the later layers are still empty. On its way back, maps show δ."""
        if stage and stage.phase in ("input", "forward") and column.layer > stage.layer:
            return
        values = inspection.at(column.layer)
        if column is self.columns[-1]:
            painting.draw_outputs(painter, column, values.outputs.ravel())
        elif column.layer < 0:
            draw_picture(painter, column.maps[0], image_of(values.outputs, self.frame.experiment.dataset))
        else:
            is_passed = stage is not None and stage.phase == "backward" and column.layer >= stage.layer
            painting.draw_maps(painter, column, values.of_sums if is_passed else values.outputs)

    def _cover_the_rest(self, painter: QPainter, spot: Spot) -> None:
        """Of the map that a sliding filter is filling."""
        shape = shapes_of(network_in(self.frame))[spot.layer + 1][1:]
        tile = self.columns[spot.layer + 1].maps[spot.channel if spot.layer >= 0 else 0]
        for part in ((spot.row, spot.column + 1, 1, shape[1]), (spot.row + 1, 0, *shape)):
            painter.fillRect(part_of_picture(tile, shape, *part), colour("line"))

    def spot_at(self, at: QPointF) -> Spot | None:
        """On a filter, it is where in its map the last spot was, as nearly as can be."""
        shapes, known = shapes_of(network_in(self.frame)), chosen_spot(self.frame.view)
        for column in self.columns:
            _, height, width = shapes[column.layer + 1]
            for place, item in enumerate(column.items):
                if not item.contains(at):
                    continue
                if (tile := column.maps[place]).contains(at):
                    down, across = (at.y() - tile.top()) / tile.height(), (at.x() - tile.left()) / tile.width()
                else:
                    down, across = (
                        (k + 0.5) / size for k, size in zip(known[2:], shapes[known.layer + 1][1:], strict=True)
                    )
                return Spot(
                    column.layer, place, min(int(down * height), height - 1), min(int(across * width), width - 1)
                )
        return None

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        spot, frame = self.spot_at(event.position()), self.frame
        if spot and event.buttons() & Qt.MouseButton.LeftButton:
            self._choose(spot)
        if spot == conv_state(frame.view).hover:
            return
        self._outbox.adjust(hover=spot)
        self.setCursor(Qt.CursorShape.PointingHandCursor if spot else Qt.CursorShape.ArrowCursor)
        text = ""
        if spot and frame.ready:
            value = inspection_of(experiment_in(frame), frame.view).at(spot.layer).outputs[spot[1:]]
            title = spot_title(network_in(frame), spot, frame.experiment.dataset.classes)
            text = f"{title}: {rounded(value, frame.view.decimals)}. Click for its arithmetic."
        self._outbox.hinted.emit(text)

    def leaveEvent(self, event: QEvent) -> None:
        self._outbox.adjust(hover=None)
        self._outbox.hinted.emit("")

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if (spot := self.spot_at(event.position())) is None:
            return
        self._choose(spot)
        if event.button() == Qt.MouseButton.RightButton and spot.layer >= 0:
            pop_up(self, lambda menu: fill_unit_menu(menu, self.frame, self._outbox, spot), event.position().toPoint())
        elif not {"walkthrough", "filter"} & self.frame.view.showing and len(self.frame.view.showing) > 1:
            self._outbox.do("view_filter")

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """With Shift, or where a value has no neighbours, the arrows go to another map or layer."""
        spot, shapes = chosen_spot(self.frame.view), shapes_of(network_in(self.frame))
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._outbox.do("view_filter")
        elif (move := ARROWS.get(Qt.Key(event.key()))) is None:
            event.ignore()
        elif event.modifiers() & Qt.KeyboardModifier.ShiftModifier or shapes[spot.layer + 1][1:] == (1, 1):
            layer = min(max(spot.layer + move[1], -1), len(shapes) - 2)
            self._choose(spot._replace(layer=layer, channel=max(spot.channel + move[0], 0)))
        else:
            self._choose(spot._replace(row=max(spot.row + move[0], 0), column=max(spot.column + move[1], 0)))

    def _choose(self, spot: Spot) -> None:
        state = conv_state(self.frame.view)
        if spot != state.spot:
            is_same_unit = state.spot is not None and spot[:2] == state.spot[:2]
            self._outbox.adjust(
                own=replace(state, spot=spot, sliding=False, place=state.place if is_same_unit else None)
            )
