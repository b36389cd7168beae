"""Works the real window with mouse and key events, as a person would."""

import time

from PySide6.QtCore import QCoreApplication, QEvent, QPoint, QPointF, Qt
from PySide6.QtGui import QKeySequence, QMouseEvent, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractItemView,
    QAbstractScrollArea,
    QApplication,
    QDialog,
    QFileDialog,
    QLineEdit,
    QWidget,
)

from nnsim.analysis import families
from nnsim.analysis.dense.view_state import dense_view
from nnsim.analysis.view_state import ViewState
from nnsim.files.document import Document
from nnsim.session.background import is_busy
from nnsim.ui.launch import first_document
from nnsim.ui.window import MainWindow
from tests.pictures import pen_points

LEFT, RIGHT = Qt.MouseButton.LeftButton, Qt.MouseButton.RightButton
PLAIN = Qt.KeyboardModifier.NoModifier


def breathe():
    QApplication.processEvents()
    QCoreApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)


def wait_until(condition, seconds=20):
    """The limit only keeps a broken test from hanging."""
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        breathe()
        time.sleep(0.002)


def enter_file_name(dialog, path):
    for files in dialog.findChildren(QAbstractItemView):
        files.clearSelection()  # as typing does; a selected file would win over the name
    dialog.findChild(QLineEdit, "fileNameEdit").setText(str(path))
    dialog.accept()


def _surface(widget):
    return widget.viewport() if isinstance(widget, QAbstractScrollArea) else widget


def _point(at):
    return at.toPoint() if isinstance(at, QPointF) else at


class User:
    def __init__(self, experiment=None, size=(1366, 740), ready=True, **view):
        is_dense = experiment is not None and experiment.network.family == "dense"
        views = [dense_view(**view)] if is_dense else [ViewState(**view)] * bool(view)
        self.window = MainWindow(first_document() if experiment is None else Document(experiment, *views))
        self.session = self.window.session
        self.window.setWindowState(Qt.WindowState.WindowNoState)
        self.window.resize(*size)
        self.window.show()
        self.session.start()
        self.activate()
        wait_until(lambda: self.frame.ready or not ready)

    @property
    def frame(self):
        return self.session.frame

    @property
    def experiment(self):
        return self.frame.experiment

    @property
    def workspace(self):
        return self.window.display.workspace

    @property
    def banner(self):
        """The banner's text, or nothing if it does not show."""
        return self.workspace.banner.text.text() if self.workspace.banner.isVisible() else ""

    @property
    def plot(self):
        return self.view("boundary").plot

    @property
    def graph(self):
        return self.view("network").canvas

    def quit(self):
        while popup := QApplication.activePopupWidget():
            popup.close()
        for dialog in self.window.findChildren(QDialog):
            dialog.reject()
        if editor := self.window.lessons.editor:
            editor._saved, editor._file = editor.script, None
        self.window.close_anyway()
        self.window.deleteLater()

    def activate(self):
        """The window or, while there is one, the dialog in front of it."""

        def is_active():
            (front := QApplication.activeModalWidget() or self.window).activateWindow()
            return QApplication.focusWindow() is front.windowHandle()

        wait_until(is_active)
        breathe()

    def settle(self):
        """Until the background work is done."""
        breathe()
        wait_until(lambda: not is_busy())
        breathe()

    def view(self, name):
        """Click on its tab, unless it is in front."""
        pane = self.workspace.panes[families.VIEWS[name].pane]
        if pane.current != name:
            self.click(pane.tabs[name]) if pane.tabs[name].isVisible() else self.workspace.view(name)
        return pane.views[name]

    def find(self, name, within=None):
        """The one visible control with that accessible name."""
        found = [
            w for w in (within or self.window).findChildren(QWidget) if w.accessibleName() == name and w.isVisible()
        ]
        found = [w for w in found if w.focusPolicy() != Qt.FocusPolicy.NoFocus] or found
        assert len(found) == 1, f"{len(found)} visible controls are called {name!r}"
        return found[0]

    def click(self, widget, at=None, button=LEFT, modifiers=PLAIN):
        widget = self.find(widget) if isinstance(widget, str) else widget
        assert widget.isVisible()
        self.press(widget, at, button, modifiers)
        self.release(widget, at, button, modifiers)

    def press(self, widget, at=None, button=LEFT, modifiers=PLAIN):
        if widget.focusPolicy().value & Qt.FocusPolicy.ClickFocus.value:
            widget.setFocus(Qt.FocusReason.MouseFocusReason)
        QTest.mousePress(_surface(widget), button, modifiers, _point(at) or widget.rect().center())

    def release(self, widget, at=None, button=LEFT, modifiers=PLAIN):
        QTest.mouseRelease(_surface(widget), button, modifiers, _point(at) or widget.rect().center())
        breathe()

    def move(self, widget, at, buttons=Qt.MouseButton.NoButton):
        at, surface = QPointF(at), _surface(widget)
        event = QMouseEvent(QEvent.Type.MouseMove, at, surface.mapToGlobal(at), Qt.MouseButton.NoButton, buttons, PLAIN)
        QApplication.sendEvent(surface, event)
        breathe()

    def drag(self, widget, start, end, steps=4, modifiers=PLAIN):
        start, end = QPointF(_point(start)), QPointF(_point(end))
        self.press(widget, start, modifiers=modifiers)
        for step in range(1, steps + 1):
            self.move(widget, start + (end - start) * step / steps, LEFT)
        self.release(widget, end)

    def wheel(self, widget, at, notches):
        at, surface = QPointF(at), _surface(widget)
        turn, phase = QPoint(0, 120 * notches), Qt.ScrollPhase.NoScrollPhase
        event = QWheelEvent(at, surface.mapToGlobal(at), QPoint(), turn, Qt.MouseButton.NoButton, PLAIN, phase, False)
        QApplication.sendEvent(surface, event)
        breathe()

    def slide(self, slider, share):
        end = QPointF(9 + (slider.width() - 18) * share, slider.height() / 2)
        self.drag(slider, QPointF(slider.width() * (0.9 if share < 0.5 else 0.1), end.y()), end, steps=2)

    def keys(self, *names):
        """Such as "Space" or "Ctrl+Z", to whatever has the focus."""
        for name in names:
            # Without a window manager, the focus does not come back when a menu or a dialog closes.
            if not QApplication.activePopupWidget():
                self.activate()
            target = QApplication.activePopupWidget() or QApplication.focusWidget() or self.window
            combination = QKeySequence(name)[0]
            QTest.keyClick(target, combination.key(), combination.keyboardModifiers())
            breathe()

    def type(self, text, into=None, enter=True):
        if into is not None:
            into = self.find(into) if isinstance(into, str) else into
            into.setFocus()
            into.selectAll()
        target = into or QApplication.focusWidget()
        QTest.keyClicks(target, text) if text else QTest.keyClick(target, Qt.Key.Key_Delete)
        if enter:
            QTest.keyClick(target, Qt.Key.Key_Return)
        breathe()

    def choose(self, *titles):
        """Click through the menu that is open."""
        menu = QApplication.activePopupWidget()
        for title in titles:
            action = self.entry(menu, title)
            assert action.isEnabled(), action.toolTip()
            if submenu := action.menu():
                menu.setActiveAction(action)
                wait_until(submenu.isVisible)
                menu = submenu
            else:
                QTest.mouseClick(menu, LEFT, PLAIN, menu.actionGeometry(action).center())
        breathe()

    @staticmethod
    def entry(menu, title):
        titles = {action.text().replace("&", "").rstrip("…"): action for action in menu.actions() if action.isVisible()}
        assert title in titles, f"{title!r} is not among {list(titles)}"
        return titles[title]

    def menu(self, top, *titles):
        bar = self.window.menuBar()
        QTest.mouseClick(bar, LEFT, PLAIN, bar.actionGeometry(self.entry(bar, top)).center())
        self.choose(*titles)

    def pick(self, picker, *titles):
        self.click(picker)
        self.choose(*titles)

    def dialog(self, kind=QDialog):
        """The newest dialog, once there is one."""
        wait_until(lambda: any(d.isVisible() for d in self.window.findChildren(kind)))
        return [d for d in self.window.findChildren(kind) if d.isVisible()][-1]

    def answer(self, button):
        self.click(self.dialog().buttons[button])

    def name_file(self, path):
        enter_file_name(self.dialog(QFileDialog), path)
        self.settle()

    def on_plane(self, x, y):
        return self.plot.mapping.pixel(x, y)

    def place(self, *points):
        for point in points:
            self.click(self.plot, self.on_plane(*point))

    def draw(self, digit, size=0.7):
        """On a cleared pad."""
        pad = self.view("draw").pad
        self.click(pad, button=RIGHT)
        self.press(pad, (points := pen_points(digit, pad.room(), size))[0])
        for point in points[1:]:
            self.move(pad, point, LEFT)
        self.release(pad, points[-1])

    def train_until(self, condition):
        self.window.setFocus()
        self.keys("Space")
        wait_until(lambda: condition(self.frame))
        if self.frame.running:
            self.keys("Space")
        self.settle()

    def train(self, epochs):
        """At least that many."""
        goal = self.experiment.epoch + epochs
        self.train_until(lambda frame: frame.experiment.epoch >= goal)
