"""Copy, paste and drop."""

from PySide6.QtCore import QBuffer, QMimeData
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QApplication

from nnsim.ui.kit.view import Outbox
from nnsim.ui.kit.widgets.grid import Grid
from nnsim.ui.shell.display import Display
from nnsim.ui.shell.opening import Opener


class Clipboard:
    def __init__(self, outbox: Outbox, display: Display, opener: Opener) -> None:
        self._outbox, self._display, self._opener = outbox, display, opener

    def copy(self) -> None:
        from nnsim.ui.figures.figure import Figure

        workspace = self._display.workspace
        if isinstance(grid := workspace.window().focusWidget(), Grid):
            problem = grid.copy_selection()
            self._outbox.complain(problem) if problem else self._outbox.hinted.emit("Copied the cells.")
            return
        name = workspace.focused_view()
        with Figure(name, workspace.frame) as figure:
            QApplication.clipboard().setImage(figure.image(2))
        self._outbox.hinted.emit(f"Copied the {workspace.family.views[name].title} view as a picture.")

    def paste(self) -> None:
        contents = QApplication.clipboard().mimeData()
        if paste_text := getattr(self._display.workspace.window().focusWidget(), "paste_text", None):
            paste_text(QApplication.clipboard().text())
        elif contents is None or not self.take(contents):
            self._outbox.complain("The clipboard holds no table, no picture and no Playground link.")

    def take(self, contents: QMimeData) -> bool:
        """Open what was dropped or pasted. False if there is nothing to open."""
        from nnsim.files.pictures.forms import is_idx_name
        from nnsim.files.playground import is_playground_link

        files = [url.toLocalFile() for url in contents.urls() if url.isLocalFile()]
        text = contents.text() or "".join(url.toString() for url in contents.urls()[:1])
        if len(files) == 2 and all(map(is_idx_name, files)):  # each finds the other
            del files[1]
        if not files and contents.hasImage() and not ("\t" in text or "\n" in text.strip()):
            # A spreadsheet puts a picture of its cells beside their text.
            QImage(contents.imageData()).save(buffer := QBuffer(), "PNG")  # type: ignore[call-overload]
            self._opener.open_scan(bytes(buffer.data().data()))
            return True
        if len(files) > 1:
            self._outbox.complain("nnsim opens one file or folder at a time.")
        elif files:
            self._opener.open(files[0])
        elif "\n" not in text.strip() and is_playground_link(text):
            self._opener.open_link(text)
        elif text.strip():
            self._opener.open_table(text)
        return bool(files or text.strip())
