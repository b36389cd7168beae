"""A run as a small picture: a whole plane with regions, boundary and points, or some weights."""

from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QImage, QPainter

from nnsim.analysis.field import Field
from nnsim.analysis.sweep import Portrait
from nnsim.analysis.view_state import ViewState
from nnsim.engine.names import Flags, Floats
from nnsim.model.data.dataset import Dataset
from nnsim.model.experiment import Experiment
from nnsim.ui.kit.drawing.canvas import Mapping, draw_curve
from nnsim.ui.kit.drawing.markers import draw_markers, experiment_markers
from nnsim.ui.kit.drawing.pictures import draw_outline, draw_picture, mosaic, signed_image, within
from nnsim.ui.kit.drawing.shades import as_image, shade_field
from nnsim.ui.kit.theme import hairline, pen


def plane_points(dataset: Dataset, axes: tuple[int, int], output: int = 0) -> Floats:
    """Where each row lies on the plane. Over a single input, its height is its target."""
    if axes[0] != axes[1]:
        return dataset.filled(places=list(axes))
    heights = np.zeros(len(dataset)) if dataset.classes else dataset.targets[:, output]
    return np.column_stack([dataset.filled(places=axes[0]), heights])


def draw_boundaries(painter: QPainter, mapping: Mapping, field: Field, width: float = 1.3) -> None:
    painter.setPen(pen("accent", 2 * width) if field.choices is None else pen("text", width))
    for line in field.lines:
        draw_curve(painter, mapping.pixels(line))


class Miniature(NamedTuple):
    experiment: Experiment
    field: Field
    image: QImage | None

    def draw(
        self, painter: QPainter, room: QRectF, radius: float = 0, output: int = 0, shown: Flags | None = None
    ) -> None:
        """Without a `radius`, the points are left out. `shown` chooses among them."""
        plane, dataset = self.field.plane, self.experiment.dataset
        mapping = Mapping(room, plane.bounds)
        painter.save()
        painter.setClipRect(room, Qt.ClipOperation.IntersectClip)
        if self.image:
            painter.drawImage(room, self.image)
        if radius:
            markers, kinds = experiment_markers(self.experiment, output, plane.is_line)
            rows = np.arange(0, len(dataset), max(1, len(dataset) // 1500) | 1)
            rows = rows if shown is None else rows[shown[rows]]
            pixels = mapping.pixels(plane_points(dataset, plane.axes, output)[rows])
            draw_markers(painter, room, pixels, markers, kinds[rows], radius)
        draw_boundaries(painter, mapping, self.field, hairline())
        painter.restore()
        painter.setPen(pen("line"))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.drawRect(room)


class WeightsMiniature(NamedTuple):
    image: QImage

    def draw(self, painter: QPainter, room: QRectF, *_points: object) -> None:
        draw_outline(painter, room, "line")
        draw_picture(painter, within(room.adjusted(2, 2, -2, -2), self.image.height(), self.image.width()), self.image)


def miniature_of(experiment: Experiment, portrait: Portrait, view: ViewState) -> Miniature | WeightsMiniature:
    if not isinstance(portrait, Field):
        return WeightsMiniature(signed_image(mosaic(portrait)))
    pixels = shade_field(portrait, experiment, view.flat, view.output)
    return Miniature(experiment, portrait, None if pixels is None else as_image(pixels))
