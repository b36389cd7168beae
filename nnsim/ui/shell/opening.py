"""Open, for experiments, tables, pictures, links and lessons. Each is read first, so that a bad one changes nothing."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PySide6.QtWidgets import QMenu, QWidget

from nnsim.analysis.families import family_of
from nnsim.analysis.notices import Notice, Remedy
from nnsim.files.document import Document
from nnsim.files.experiment_file import SUFFIX, read_document
from nnsim.lessons.lesson import Lesson
from nnsim.model.experiment import Experiment
from nnsim.session.open_document import OpenDocument
from nnsim.session.open_file import OpenFile
from nnsim.session.preferences import Preferences
from nnsim.ui.kit.dialogs import ask_file, ask_text, suggested_name
from nnsim.ui.kit.view import Outbox
from nnsim.ui.kit.widgets.buttons import entry
from nnsim.ui.shell.saving import Saver


class Opener:
    def __init__(
        self, parent: QWidget, outbox: Outbox, preferences: Preferences, document: OpenDocument, saver: Saver
    ) -> None:
        self._parent, self._outbox, self._preferences = parent, outbox, preferences
        self._document, self._saver = document, saver
        self.take_picture: Callable[[NDArray[np.uint8]], None] | None = None  # the open family's

    def ask(self, kind: str) -> None:
        from nnsim.files.pictures.forms import PICTURE_SUFFIXES, SET_SUFFIXES
        from nnsim.files.tables.forms import TABLE_SUFFIXES

        title, endings = {
            "all": ("All that nnsim opens", (SUFFIX, ".toml", *TABLE_SUFFIXES, *SET_SUFFIXES, *PICTURE_SUFFIXES)),
            "pictures": ("Pictures, and sets of them", (*PICTURE_SUFFIXES, *SET_SUFFIXES, *TABLE_SUFFIXES)),
            "table": ("Tables", TABLE_SUFFIXES),
            "lesson": ("Lessons and work on them", (".toml", SUFFIX)),
        }[kind]
        filters = [f"{title} ({' '.join(f'*{ending}' for ending in endings)})", "All files (*)"]
        ask_file(self._parent, "Open", filters, self.open, suggested_name(self._preferences))

    def ask_folder(self) -> None:
        ask_file(self._parent, "Open a folder of pictures", [], self.open, suggested_name(self._preferences))

    def ask_link(self) -> None:
        ask_text(self._parent, "Open a Playground link", "Link", "", self.open_link)

    def list_recent(self, menu: QMenu) -> None:
        for file in self._preferences.recent:
            entry(menu, Path(file).name, partial(self.open, file), file)
        if menu.isEmpty():
            entry(menu, "Nothing yet", lambda: None, why_disabled="Files that you open or save will be listed here.")

    def open(self, source: str | Path, previewed: bool = True) -> None:
        """A SOURCE, or a lesson file."""
        self._outbox.attempt(partial(self._open, source, previewed))

    def open_link(self, link: str) -> None:
        from nnsim.files.playground import playground_document

        self._outbox.attempt(lambda: self.start(playground_document(link)))

    def open_lesson(self, name: str | Path) -> None:
        from nnsim.lessons.reading import read_lesson

        self._outbox.attempt(lambda: self.start_lesson(read_lesson(name)))

    def open_table(self, source: Path | str, previewed: bool = True, proposes_pictures: bool = True) -> None:
        """From a file, or from its text."""
        from nnsim.ui.shell.dialogs.table_preview import TablePreview

        as_pictures = partial(self.open_pictures, source)
        TablePreview(self._parent, source, self._use, as_pictures, previewed, proposes_pictures).open()

    def open_pictures(self, source: Path | str, previewed: bool = True) -> None:
        from nnsim.ui.shell.dialogs.picture_preview import PicturePreview

        as_table = partial(self.open_table, source, proposes_pictures=False)
        PicturePreview(self._parent, source, self._use, as_table, previewed).open()

    def open_scan(self, source: Path | bytes) -> None:
        """One picture, to classify."""
        from nnsim.files.pictures.decoding import read_scan

        if take := self.take_picture:
            self._outbox.attempt(lambda: take(read_scan(source)))
        else:
            text = "One picture is something to classify, and this network takes no pictures."
            self._outbox.noticed.emit(Notice(text, (Remedy("Use a convolutional one", "model_convolutional"),)))

    def _use(self, experiment: Experiment[Any], notice: str) -> None:
        self.start(Document(experiment, notice=notice))

    def start(self, document: Document) -> None:
        self._saver.when_safe(partial(self._document.show, document))

    def start_lesson(self, lesson: Lesson, step: int = 0) -> None:
        self._saver.when_safe(partial(self._document.start_lesson, lesson, step))

    def _open(self, source: str | Path, previewed: bool) -> None:
        from nnsim.files.source import SourceKind, open_source, source_kind

        kind = source_kind(source)
        if kind is SourceKind.TABLE and Path(source).suffix.lower() == ".toml":
            self.open_lesson(source)
        elif kind is SourceKind.TABLE:
            self.open_table(Path(source).expanduser(), previewed)
        elif kind is SourceKind.PICTURES:
            self.open_pictures(Path(source).expanduser(), previewed)
        elif kind is SourceKind.SCAN:
            self.open_scan(Path(source).expanduser())
        else:
            file = OpenFile.at(Path(source).expanduser().absolute()) if kind is SourceKind.EXPERIMENT else None
            document = read_document(source) if file else open_source(source).document
            family_of(document.experiment)  # a refusal comes before the question about unsaved work

            def show() -> None:
                if file and file.conflict():  # the answer to the question was to save this very file
                    self._open(source, previewed)
                else:
                    self._document.show(document, file)

            self._saver.when_safe(show)
        if kind in (SourceKind.TABLE, SourceKind.PICTURES, SourceKind.EXPERIMENT):
            self._preferences.remember(Path(source).expanduser().absolute())
