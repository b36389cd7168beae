"""Figures and worksheets for the command line, which has no window."""

from collections.abc import Callable, Collection
from pathlib import Path

from nnsim.analysis.frame import Frame
from nnsim.analysis.still import still_frame
from nnsim.errors import NnsimError
from nnsim.files.atomic import PathLike
from nnsim.files.document import Document
from nnsim.ui.figures.animation import write_animation
from nnsim.ui.figures.figure import Figure
from nnsim.ui.figures.page import Page
from nnsim.ui.kit.application import application
from nnsim.ui.kit.theme import apply_look
from nnsim.ui.views.walkthrough.paper import export_worksheet


def write_worksheet(frame: Frame, path: PathLike, answers: bool, stages: Collection[str] | None) -> None:
    """With all stages, unless some are given."""
    if (sheets := frame.family.worksheets) is None:
        raise NnsimError("This model's pass is too long for a worksheet. Export its walkthrough as a .png or an .svg.")
    sheet = sheets.make(frame.experiment, frame.view, sheets.stages if stages is None else stages)
    export_worksheet(sheet, path, answers)


def headless_frame(document: Document) -> Frame:
    """Also sets Qt up to draw without a display."""
    application(headless=True)
    apply_look("light")
    return still_frame(document.experiment, document.view, document.recording)


def write_figure(
    frame: Frame, path: PathLike, view: str | None, scale: float | None, page: Page, progress: Callable[[float], None]
) -> None:
    view = view or frame.family.main_view
    if Path(path).suffix.lower() == ".gif":
        for share in write_animation(view, frame, path, 1 if scale is None else scale, page):
            progress(share)
    else:
        with Figure(view, frame, page) as figure:
            figure.save(path, 2 if scale is None else scale)
