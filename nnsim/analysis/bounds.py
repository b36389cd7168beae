"""A rectangle of the plane."""

from typing import NamedTuple


class Bounds(NamedTuple):
    """In the data's own units."""

    left: float
    right: float
    bottom: float
    top: float

    def widened(self, width: float, height: float) -> Bounds:
        """The smallest rectangle of that shape with this one in its middle."""
        left, right, bottom, top = self
        unit = max((right - left) / width, (top - bottom) / height) / 2
        x, y = (left + right) / 2, (bottom + top) / 2
        return Bounds(x - unit * width, x + unit * width, y - unit * height, y + unit * height)
