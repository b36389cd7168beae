"""The main window, which joins a session to the parts of the shell. None of them knows this class."""

from importlib.resources import files

from PySide6.QtCore import QByteArray, QSize, Qt, QTimer, Signal
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QIcon
from PySide6.QtWidgets import QApplication, QMainWindow

from nnsim.analysis.family import Family
from nnsim.analysis.frame import Frame
from nnsim.files.document import Document
from nnsim.session.background import end_jobs
from nnsim.session.open_document import OpenDocument
from nnsim.session.preferences import Preferences
from nnsim.session.session import Session
from nnsim.ui.kit.action import ActionContext, FamilyMenus
from nnsim.ui.kit.guard import Guarded
from nnsim.ui.kit.homes import imported
from nnsim.ui.kit.view import Outbox
from nnsim.ui.kit.widgets.pending import commit_typing
from nnsim.ui.shell.actions.editing import editing_actions
from nnsim.ui.shell.actions.files import export_actions, file_actions
from nnsim.ui.shell.actions.help import help_actions
from nnsim.ui.shell.actions.lessons import lesson_actions
from nnsim.ui.shell.actions.models import model_actions
from nnsim.ui.shell.actions.training import training_actions
from nnsim.ui.shell.actions.viewing import view_actions
from nnsim.ui.shell.clipboard import Clipboard
from nnsim.ui.shell.display import Display
from nnsim.ui.shell.exporting import Exporter
from nnsim.ui.shell.menu_bar import Menus
from nnsim.ui.shell.opening import Opener
from nnsim.ui.shell.recovering import RecoveryOffer
from nnsim.ui.shell.saving import Saver
from nnsim.ui.shell.teaching import LessonTools

_USUAL_SIZE = QSize(1440, 860)


class MainWindow(Guarded, QMainWindow):
    closed = Signal()

    def __init__(self, document: Document, asks_on_closing: bool = True) -> None:
        super().__init__()
        self._asks, self._is_closed = asks_on_closing, False
        self._menus_of: Family | None = None
        self.preferences = preferences = Preferences.load()
        self.session = session = Session(document.experiment, self)
        self.outbox = outbox = Outbox(self)
        self.document = OpenDocument(session, preferences)
        self.menus = Menus(self, outbox, session, self.finish_input)

        basics = (self, outbox, preferences, self.document)
        self.display = Display(*basics, session, self.menus.fill)
        self.saver = Saver(*basics, self._settle)
        self.opener = Opener(*basics, self.saver)
        self.exporter = Exporter(*basics, session)
        self.lessons = LessonTools(*basics, self.opener, self.saver, self._current_frame)
        self.clipboard = Clipboard(outbox, self.display, self.opener)
        self.offer = RecoveryOffer(outbox, self.document, self.display, self.saver, self.lessons)

        outbox.edited.connect(session.apply)
        outbox.adjusted.connect(lambda fields: session.adjust(**fields))
        outbox.asked.connect(self.menus.run)
        outbox.held.connect(session.hold)
        outbox.scrubbed.connect(session.scrub)
        outbox.noticed.connect(session.notify)
        self.document.retitled.connect(self._show_title)
        self.display.edited.connect(self._show_title)
        self.display.rebuilt.connect(self._build_menus)

        self.setWindowIcon(QIcon(str(files("nnsim.resources") / "icon.svg")))
        self.setAcceptDrops(True)
        self._take_room()
        self._build_menus()
        self.display.rebuild()
        self.document.show(document)
        QApplication.styleHints().colorSchemeChanged.connect(self._follow_system)

    def finish_input(self) -> None:
        """Bring the experiment in line with the screen: a typed number is entered, and a rewind arrives."""
        self.session.finish_rewinding()
        commit_typing(self)

    def showEvent(self, event: object) -> None:
        if not self._is_closed:
            # Loading the engine competes for the interpreter, so it waits for the first picture.
            QTimer.singleShot(30, self.session, self.session.start)

    def closeEvent(self, event: QCloseEvent) -> None:
        editor = self.lessons.editor
        self.session.pause()
        if not self._is_closed:
            self.finish_input()
            self.document.check_file()
        if editor and editor.has_work_to_lose():
            event.ignore()
            editor.when_safe(self.close)
        elif self._asks and self.document.is_unsaved:
            event.ignore()
            self.saver.when_safe(self.close_anyway)
        elif not self._is_closed:
            self._is_closed = True
            if not self.display.presenting:
                self.preferences.geometry = bytes(self.saveGeometry().data())
            self.preferences.store()
            self.hide()  # at once, since ending the threads may have to wait for the compiler
            QApplication.processEvents()
            for recovery in (self.offer.recovery, *([editor.recovery] if editor else [])):
                recovery.close()
            self.session.close()
            end_jobs(self)
            self.closed.emit()

    def close_anyway(self) -> None:
        self._asks = False
        self.close()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if event.mimeData().hasUrls() or event.mimeData().hasText() or event.mimeData().hasImage():
            event.setDropAction(Qt.DropAction.CopyAction)
            event.accept()

    def dropEvent(self, event: QDropEvent) -> None:
        event.setDropAction(Qt.DropAction.CopyAction)
        event.setAccepted(self.clipboard.take(event.mimeData()))

    def _take_room(self) -> None:
        self.setMinimumSize(800, 520)
        if not self.restoreGeometry(QByteArray(self.preferences.geometry)):
            screen = self.screen().availableSize()
            self.resize(screen.boundedTo(_USUAL_SIZE))
            if screen.width() < _USUAL_SIZE.width() + 40 or screen.height() < _USUAL_SIZE.height() + 60:
                self.setWindowState(Qt.WindowState.WindowMaximized)

    def _build_menus(self) -> None:
        session, family = self.session, self.session.frame.family
        if family is self._menus_of:
            return
        self._menus_of = family
        QTimer.singleShot(0, self, lambda: session.hold(None))  # a view that goes in mid-drag never lets go
        own: FamilyMenus = imported(family.actions)(ActionContext(session, self.outbox, self, self.opener.start))
        self.opener.take_picture = own.take_picture
        table = {
            **file_actions(self.opener, self.saver, self.offer, self.close),
            **export_actions(self.exporter, lambda: self.display.workspace.focused_view()),
            **editing_actions(session, self.clipboard),
            **training_actions(session),
            **model_actions(session, self.document),
            **own.actions,
            **view_actions(session, self.display, self.preferences),
            **lesson_actions(session, self.document, self.lessons),
        }
        self.menus.build(table | help_actions(self, table, own.keys), own)

    def _settle(self) -> None:
        self.session.pause()
        self.finish_input()

    def _current_frame(self) -> Frame:
        self.finish_input()
        return self.session.frame

    def _show_title(self) -> None:
        # Qt would take a [*] in a file's name for the place of its own mark.
        self.setWindowTitle(f"{self.document.name.replace('[*]', '[*][*]')}[*] – nnsim")
        self.setWindowModified(self.document.is_unsaved)

    def _follow_system(self) -> None:
        if self.preferences.theme == "system" and not self._is_closed:
            self.display.rebuild()
