"""The one QApplication."""

import os
import sys

from PySide6.QtWidgets import QApplication

# pyqtgraph and qtawesome would pick PyQt where it is installed too.
os.environ["PYQTGRAPH_QT_LIB"], os.environ["QT_API"] = "PySide6", "pyside6"


def has_display() -> bool:
    """Qt aborts the process where it finds none, so this is asked first."""
    if QApplication.instance() or sys.platform in ("win32", "darwin"):
        return True
    return any(os.environ.get(name) for name in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"))


def application(headless: bool = False) -> QApplication:
    existing = QApplication.instance()
    if isinstance(existing, QApplication):
        return existing
    made = QApplication(["nnsim", *["-platform", "offscreen"] * headless])
    made.setApplicationName("nnsim")
    made.setDesktopFileName("nnsim")
    made.setQuitOnLastWindowClosed(False)
    return made
