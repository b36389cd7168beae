"""Opening the window, from the command line or from Python."""

import contextlib
import gc
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from dataclasses import replace

from PySide6.QtCore import QEventLoop, QTimer

from nnsim.analysis.dense.view_state import dense_view
from nnsim.analysis.families import family_of
from nnsim.errors import NnsimError
from nnsim.files.document import Document
from nnsim.model.dense.network import Neuron
from nnsim.model.dense.presets import first_sight
from nnsim.model.evaluation import require_experiment
from nnsim.model.experiment import Experiment
from nnsim.ui.kit.application import application, has_display
from nnsim.ui.shell.faults import Faults
from nnsim.ui.window import MainWindow


@contextlib.contextmanager
def smooth_running() -> Iterator[None]:
    """Sets the interpreter up for a window beside a training thread, and puts it back afterwards.

    Python's cycle collector runs on whichever thread allocates, and must not destroy a Qt object on a worker, so a
    timer runs it on this one. What has survived for a while is frozen, or a full collection would cost frames.
    """
    was_collecting, interval, ticks = gc.isenabled(), sys.getswitchinterval(), 0

    def collect() -> None:
        nonlocal ticks
        ticks += 1
        gc.collect(2 if ticks % 20 == 0 else 1)
        if ticks <= 4:
            gc.freeze()

    timer = QTimer(interval=500)
    timer.timeout.connect(collect)
    timer.start()
    gc.disable()
    gc.freeze()
    sys.setswitchinterval(0.001)
    try:
        yield
    finally:
        timer.stop()
        sys.setswitchinterval(interval)
        gc.unfreeze()
        if was_collecting:
            gc.enable()


@contextlib.contextmanager
def _closing_on_interrupt(window: MainWindow) -> Iterator[None]:
    before = signal.signal(signal.SIGINT, lambda *_: QTimer.singleShot(0, window, window.close))
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, before)


def _run(document: Document, asks: bool, then: Callable[[MainWindow], None]) -> Experiment:
    family_of(document.experiment)  # a refusal needs no display
    if threading.current_thread() is not threading.main_thread():
        raise NnsimError("The window can only be opened from the main thread.")
    if not has_display():
        raise NnsimError("There is no display to open the window on. nnsim train and nnsim export work without one.")
    application()
    with smooth_running():
        window, loop = MainWindow(document, asks), QEventLoop()
        window.closed.connect(loop.quit)
        with Faults(window.session).installed(), _closing_on_interrupt(window):
            window.show()
            then(window)
            loop.exec()
    experiment = window.session.experiment
    window.deleteLater()
    return experiment


def first_document() -> Document:
    return Document(first_sight(), dense_view(neuron=Neuron(0, 1), speed=1000))


def run_window(
    source: str | None = None, lesson: str | None = None, model: str | None = None, form: str | None = None
) -> int:
    """A source that cannot be read raises before any window opens, except a file of data, whose preview says why."""
    document, own_lesson, is_file = first_document(), None, False
    source = source or ("mnist" if model == "convolutional" or form == "images" else None)
    if lesson is not None:
        from nnsim.lessons.reading import read_lesson

        own_lesson = read_lesson(lesson)
    elif source is not None:
        from nnsim.files.source import SourceKind, open_source, source_kind
        from nnsim.files.training_setup import Setup

        kind = source_kind(source)
        is_file = kind not in (SourceKind.BUILT_IN, SourceKind.LINK) and not (model or form)
        if not is_file or kind is SourceKind.SCAN:
            document, report = open_source("mnist" if is_file else source, setup=Setup(model=model, form=form))
            document = replace(document, notice=" ".join(report.notices))

    def then(window: MainWindow) -> None:
        if own_lesson:
            window.opener.start_lesson(own_lesson)
        elif source is not None and is_file:
            window.opener.open(source, previewed=False)

    _run(document, True, then)
    return 0


def show(experiment: Experiment | None = None) -> Experiment:
    """Open the window, wait until it is closed, and return the experiment as the user left it."""
    return _run(
        first_document() if experiment is None else Document(require_experiment(experiment)), False, lambda _: None
    )
