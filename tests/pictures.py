"""Pictures for tests to open and to prepare."""

import functools
import struct

import numpy as np
from PIL import Image, ImageDraw, ImageFilter
from PySide6.QtCore import QPointF

import nnsim
from nnsim.files.pictures.built_in import built_in_pictures

# Lines through points of the unit square.
PEN_PATHS = {
    "0": [(0.5 + 0.3 * np.sin(turn), 0.5 - 0.5 * np.cos(turn)) for turn in np.linspace(0, 2 * np.pi, 30)],
    "1": [(0.55, 0), (0.45, 1)],
    "2": [(0.15, 0.2), (0.3, 0.03), (0.55, 0), (0.72, 0.15), (0.7, 0.4), (0.15, 1), (0.9, 0.97)],
    "3": [(0.2, 0.05), (0.6, 0), (0.75, 0.2), (0.4, 0.47), (0.8, 0.65), (0.75, 0.9), (0.45, 1), (0.15, 0.92)],
    "4": [(0.3, 0), (0.12, 0.58), (0.85, 0.55), (0.65, 0.56), (0.68, 0.05), (0.63, 1)],
    "5": [(0.85, 0), (0.3, 0.02), (0.22, 0.42), (0.55, 0.4), (0.78, 0.6), (0.7, 0.9), (0.42, 1), (0.15, 0.9)],
    "6": [(0.68, 0), (0.35, 0.25), (0.2, 0.7), (0.32, 0.97), (0.62, 0.97), (0.78, 0.72), (0.6, 0.52), (0.24, 0.7)],
    "7": [(0.1, 0), (0.85, 0), (0.4, 1)],
    "8": [(0.5 + 0.26 * np.sin(2 * turn), 0.5 - 0.5 * np.cos(turn)) for turn in np.linspace(0, 2 * np.pi, 40)],
    "9": [(0.72, 0.1), (0.5, 0), (0.24, 0.13), (0.2, 0.36), (0.42, 0.48), (0.7, 0.32), (0.73, 0.1), (0.62, 1)],
}


@functools.cache
def trained_on(name, epochs):
    return nnsim.train(nnsim.open(name), epochs=epochs)


def drawing(digit, frame=(280, 280), corner=(30, 50), size=170, pen=16):
    """White on black."""
    image = Image.new("L", frame)
    points = [(corner[0] + x * size, corner[1] + y * size) for x, y in PEN_PATHS[digit]]
    ImageDraw.Draw(image).line(points, 255, pen, "curve")
    return np.array(image)


def phone_photo(digit):
    """A thin pen on greyish paper, with a shadow, grain, a speck, and the table at one side."""
    ink = Image.fromarray(drawing(digit, (1600, 1200), (800, 200), 500, 7))
    ImageDraw.Draw(ink).ellipse((300, 1000, 308, 1008), 255)
    down, across = np.mgrid[:1200, :1600]
    light = 190 - across / 40 - 45 / (1 + np.exp((500 - down) / 30))
    grey = light * (1 - 0.65 * np.array(ink.filter(ImageFilter.BoxBlur(1))) / 255)
    grey[:, :90] = 45
    grey += np.random.default_rng(0).normal(0, 5, grey.shape)
    return (grey[..., None] * (1, 0.97, 0.9)).clip(0, 255).astype(np.uint8)


def mnist_pixels(count):
    """(count, 28, 28) and their labels. Past 5,000, the pictures come again."""
    dataset = built_in_pictures("mnist")
    rows = np.arange(count) % len(dataset)
    return dataset.inputs[rows].reshape(-1, 28, 28), dataset.labels[rows]


def write_folder(folder, pixels, labels, ending="png"):
    for number, (picture, label) in enumerate(zip(pixels, labels, strict=True)):
        (folder / str(label)).mkdir(parents=True, exist_ok=True)
        Image.fromarray(picture).save(folder / str(label) / f"{number:05}.{ending}")
    return folder


def idx_bytes(values):
    return struct.pack(f">HBB{values.ndim}I", 0, 8, values.ndim, *values.shape) + values.astype(np.uint8).tobytes()


def pen_points(digit, room, size=0.7):
    """Where a mouse goes to write a digit into a QRectF."""
    side = size * room.height()
    return [
        room.topLeft() + QPointF(0.15 * room.width() + x * side, 0.15 * room.height() + y * side)
        for x, y in PEN_PATHS[digit]
    ]
