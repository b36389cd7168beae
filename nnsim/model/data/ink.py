"""Finding the ink in a drawing, a scan or a photo of paper, and redrawing it at another size."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from nnsim.model.data.fitting import Pixels, edge_of

_WORKING_SIDE = 800  # a pen's line in a photo of a whole page is still a pixel wide
_CELLS = 48  # along the longer side, where the light and the specks are judged
_FINE_SIDE = 96  # about how many pixels across ink is redrawn in, before it is averaged down
_FAINTEST = 20  # of 255; anything fainter is the grain of the paper


def stroke_widths(ink: NDArray[Any]) -> NDArray[Any]:
    """Twice the area over the outline, in pixels, for (..., height, width) whose full ink is 1."""
    framed = np.zeros((*ink.shape[:-2], ink.shape[-2] + 2, ink.shape[-1] + 2), np.float32)
    framed[..., 1:-1, 1:-1] = ink
    down, right = framed[..., 1:, 1:] - framed[..., :-1, 1:], framed[..., 1:, 1:] - framed[..., 1:, :-1]
    outline = np.sqrt(down * down + right * right).sum((-2, -1))
    return np.asarray(2 * framed.sum((-2, -1)) / np.maximum(outline, 1e-6))


def _spread(values: NDArray[Any], steps: int, square: bool = True) -> NDArray[Any]:
    """Each value becomes the largest within that many steps: in a square, or else in an octagon."""
    for step in range(steps):
        wide = values.copy()
        np.maximum(wide[:, 1:], values[:, :-1], out=wide[:, 1:])
        np.maximum(wide[:, :-1], values[:, 1:], out=wide[:, :-1])
        source = wide.copy() if square or step % 2 else values
        np.maximum(wide[1:], source[:-1], out=wide[1:])
        np.maximum(wide[:-1], source[1:], out=wide[:-1])
        values = wide
    return values


def _scaled(pixels: Pixels, height: int, width: int) -> Pixels:
    method = Image.Resampling.BOX if height < len(pixels) else Image.Resampling.BILINEAR
    return np.asarray(Image.fromarray(pixels).resize((width, height), method))


def _cells(pixels: Pixels) -> Pixels:
    return np.asarray(Image.fromarray(pixels).reduce(-(-max(pixels.shape) // _CELLS)))


def _off_paper(grey: Pixels) -> Pixels:
    """How much darker each pixel is than the paper around it, whatever shadows lie on that."""
    reach = _CELLS // 8
    # Spreading the light and then the dark wipes out what is narrow, and leaves shadows and the table as they are.
    cells = 255 - _spread(255 - _spread(np.pad(_cells(grey), reach, "edge"), reach), reach)
    cells = cells[reach:-reach, reach:-reach]
    # At the rim of a shadow, its darker side counts as the paper.
    paper = _scaled(255 - _spread(255 - cells, 1), *grey.shape).astype(np.float32)
    darkness = (paper - grey) / np.maximum(paper, 1) * (paper > 0.4 * np.median(cells))
    return np.asarray(darkness.clip(0, 1) * 255, np.uint8)


def _without_specks(ink: Pixels) -> Pixels:
    """Marks that lie apart go, if they have less than an eighth of the largest one's ink."""
    step = -(-max(ink.shape) // _CELLS)
    rows, columns = (np.arange(0, side, step) for side in ink.shape)
    mass = np.add.reduceat(np.add.reduceat(ink, rows, 0, np.int64), columns, 1)
    near = _spread(mass > 0, 1)
    marks = np.arange(1, near.size + 1).reshape(near.shape) * near
    while not np.array_equal(joined := _spread(marks, 1) * near, marks):
        marks = joined
    sizes = np.bincount(marks.ravel(), mass.ravel())
    kept = (sizes >= sizes.max() / 8)[marks]
    return np.asarray(ink * kept.repeat(step, 0).repeat(step, 1)[: ink.shape[0], : ink.shape[1]])


def _stretched(ink: Pixels, floor: float, full: float) -> Pixels:
    levels = ((np.arange(256) - floor) * 255 / (full - floor)).clip(0, 255).round()
    return np.asarray(Image.fromarray(ink).point(levels.astype(int).tolist()))


def ink_of(image: Image.Image, is_solid: bool) -> Pixels:
    """Light on black, from an L image. Solid things, such as clothes, keep their shades, and strokes get full ink."""
    grey = np.asarray(image.reduce(-(-max(image.size) // _WORKING_SIDE)))
    edge = np.sort(edge_of(grey))
    darkest, lightest, ground = int(grey.min()), int(grey.max()), int(edge[len(edge) // 2])
    if lightest - darkest < _FAINTEST:
        return np.zeros_like(grey)
    if ground == 0:  # drawn on a screen, so there is nothing to clean
        return grey if lightest == 255 else _stretched(grey, 0, lightest)
    if is_solid:
        ink = np.abs(grey.astype(np.int16) - ground).astype(np.uint8)
        grain = min(float(np.percentile(edge_of(ink), 60)) * 2, ink.max() / 4)
        return _without_specks(_stretched(ink, grain, float(ink.max())))
    if ground == 255:
        ink = 255 - grey
    else:
        is_dark_ink = np.median(grey) > (darkest + lightest) / 2 or grey.mean() < np.median(grey) - 2
        ink = _off_paper(grey if is_dark_ink else 255 - grey)
    if ink.max() < _FAINTEST:
        return np.zeros_like(grey)
    full = float(np.median(ink[ink > ink.max() / 2]))
    return _without_specks(_stretched(ink, 0.45 * full, 0.8 * full))


def cropped(ink: Pixels) -> Pixels:
    """Without the empty margins. There must be some ink."""
    rows, columns = (np.flatnonzero(ink.max(axis) > 0.1 * ink.max()) for axis in (1, 0))
    return ink[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1]


def fineness(shape: tuple[int, ...]) -> int:
    """Into how many parts `redrawn` should cut the side of each pixel of such a picture."""
    return max(2, round(_FINE_SIDE / max(shape)))


def redrawn(ink: Pixels, height: int, width: int, stroke: float, is_cropped: bool) -> Pixels:
    """At that size, with strokes at least about `stroke` pixels wide. Cropped ink shrinks to make room for them."""
    fine = _scaled(ink, height, width)
    if not (stroke and fine.any()):
        return fine
    # A line that has become thinner than a pixel is faint, and gets its ink back.
    fine = _stretched(fine, 0, float(np.median(fine[fine > fine.max() // 3])))
    steps = round((stroke - float(stroke_widths(fine / np.float32(255)))) / 2)
    if steps <= 0:
        return fine
    thick = _spread(np.pad(fine, steps) if is_cropped else fine, steps, square=False)
    if not is_cropped:
        return thick
    scale = max(height, width) / max(thick.shape)
    return _scaled(thick, *(max(1, round(side * scale)) for side in thick.shape))
