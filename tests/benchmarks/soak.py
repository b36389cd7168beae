"""Trains flat out in a real window under random mouse input, and prints the memory as the minutes pass."""

import os
import random
import sys
import tempfile
import time

from PySide6.QtCore import QPointF

from nnsim.analysis import families
from nnsim.ui.kit.application import application
from nnsim.ui.launch import smooth_running
from nnsim.ui.views.plane.tools import TOOLS
from tests.benchmarks.window import pass_time, resident_megabytes
from tests.ui.user import LEFT, User

VIEWS = [name for name in families.family_named("dense").views if name not in ("lesson", "picture")]


def fidget(user, rng):
    """One gesture on a picture, or a change of view, tool or class. Training stays on."""
    panes = [pane for name, pane in user.workspace.panes.items() if name in ("structure", "plane") and pane.isVisible()]
    view = (pane := rng.choice(panes)).views[pane.current]
    if rng.random() < 0.15:
        user.view(rng.choice([*VIEWS, *["network", "boundary"] * 4]))
        user.window.menus.run(rng.choice([*(f"tool_{name}" for name in TOOLS), "class_1", "class_2", "fit"]))
    elif picture := getattr(view, "plot", None) or getattr(view, "canvas", None):
        start, end = (QPointF(rng.random() * picture.width(), rng.random() * picture.height()) for _ in range(2))
        user.move(picture, start)
        user.drag(picture, start, end) if rng.random() < 0.6 else user.click(picture, start, LEFT)
    if len(user.experiment.dataset) > 2000:
        user.window.menus.run("undo" if rng.random() < 0.5 else "clear")
        user.window.menus.run("regenerate")
    if not user.frame.running:
        user.window.menus.run("train")


def run(minutes, with_mouse):
    application()
    faults, rng = [], random.Random(0)
    sys.excepthook = lambda *fault: (faults.append(fault), sys.__excepthook__(*fault))
    with tempfile.TemporaryDirectory() as home, smooth_running():
        os.environ["XDG_CONFIG_HOME"] = os.environ["XDG_STATE_HOME"] = home
        user, began, gestures = User(), time.monotonic(), 0
        user.session.adjust(speed=0)
        user.keys("Space")
        for mark in range(1, 11):
            while time.monotonic() < began + minutes * 6 * mark:
                if with_mouse:
                    fidget(user, rng)
                    gestures += 1
                pass_time(0.05)
            print(
                f"{minutes * mark / 10:5.1f} min: {resident_megabytes():.0f} MB, "
                f"epoch {user.experiment.epoch:,}, {gestures:,} gestures",
                flush=True,
            )
        user.quit()
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(run(float(sys.argv[1]), with_mouse="untouched" not in sys.argv))
