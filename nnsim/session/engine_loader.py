"""Compiling an engine, or reading it from the cache, while the window goes on."""

from typing import Any

from PySide6.QtCore import QObject, QThread, Signal

from nnsim.engine.machine import Machine


class EngineLoader(QThread):
    """A thread of its own, so that a model whose engine is there can train meanwhile."""

    loaded = Signal()
    failed = Signal(object)

    def __init__(self, parent: QObject, engine: type[Machine[Any]]) -> None:
        super().__init__(parent)
        self._engine = engine

    def run(self) -> None:
        try:
            self._engine.load()
            self.loaded.emit()
        except Exception as error:
            self.failed.emit(error)
