"""Draws the pictures in the README and the manual, with the product's own exports. It needs no display."""

from itertools import pairwise
from pathlib import Path

import numpy as np

import nnsim
from nnsim.analysis.convolutional.strokes import stroked
from nnsim.analysis.convolutional.view_state import ConvState, Drawing, Spot
from nnsim.analysis.dense.view_state import dense_view
from nnsim.analysis.still import still_frame
from nnsim.analysis.view_state import ViewState, lively_speed
from nnsim.model.dense.network import Neuron
from nnsim.model.dense.presets import first_sight
from nnsim.ui.figures.animation import write_animation
from nnsim.ui.figures.figure import Figure
from nnsim.ui.figures.page import Page
from nnsim.ui.kit.application import application
from nnsim.ui.kit.theme import apply_look


def _a_seven(speed: int) -> ViewState:
    drawing = Drawing(np.zeros((280, 280), np.uint8))
    for ends in pairwise([(0.24, 0.24), (0.5, 0.23), (0.74, 0.2), (0.56, 0.5), (0.44, 0.84)]):
        drawing = stroked(drawing, ends, erases=False)
    showing = frozenset({"data", "network", "filter", "draw", "loss"})
    return ViewState(showing=showing, label=7, speed=speed, own=ConvState(drawing=drawing, spot=Spot(0, 1, 7, 12)))


def main(folder: Path) -> None:
    application(headless=True)
    apply_look("light")
    trained = nnsim.train(first_sight(), 170)
    inside = frozenset({"data", "network", "walkthrough", "hidden", "loss"})
    views = {
        "window": dense_view(neuron=Neuron(0, 1)),
        "inside": dense_view(showing=inside, walk=6, morph=2, selection=trained.dataset.ids[[4]]),
    }
    for name, view in views.items():
        with Figure("window", still_frame(trained, view)) as figure:
            figure.save(folder / f"{name}.png", 2)
    reader = nnsim.train(nnsim.open("mnist"), 8)
    with Figure("window", still_frame(reader, _a_seven(lively_speed(reader)))) as figure:
        figure.save(folder / "convolutional.png", 2)
    for _ in write_animation("boundary", still_frame(trained), folder / "learning.gif", 0.6, Page()):
        pass


if __name__ == "__main__":
    main(Path(__file__).parent / "pictures")
