"""A card with tabs, one for each of its views. A view is built when it is first shown."""

from collections.abc import Callable, Mapping
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QFrame, QMenu, QSizePolicy, QStackedWidget

from nnsim.analysis.frame import Frame
from nnsim.analysis.views import ViewSpec
from nnsim.ui.kit.drawing.canvas import text_width
from nnsim.ui.kit.guard import Guarded
from nnsim.ui.kit.theme import icon, px
from nnsim.ui.kit.view import Needs, View
from nnsim.ui.kit.widgets.boxes import boxed, column, row, rule
from nnsim.ui.kit.widgets.buttons import Button, MenuButton, Toggle, entry
from nnsim.ui.kit.widgets.text import RIGHT, Readout, restyle

_GAP = 14


class Pane(Guarded, QFrame):
    switched = Signal()
    enlarging = Signal()

    def __init__(self, specs: Mapping[str, ViewSpec], build: Callable[[ViewSpec], View]) -> None:
        super().__init__()
        self.setObjectName("card")
        self.views: dict[str, View] = {}
        self.names = list(specs)  # those that the rules leave
        self.current = ""
        self._specs, self._build, self._notes = specs, build, dict.fromkeys(specs, "")
        self._frame: Frame | None = None
        self._stack = QStackedWidget()
        self._stack.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.tabs = {
            name: Toggle(spec.title, spec.hint, partial(self._choose, name), kind="tab") for name, spec in specs.items()
        }
        for name, tab in self.tabs.items():
            tab.setFixedWidth(round(text_width(specs[name].title, 13, bold=True)) + 2)
        self._more = MenuButton(
            "More views", "The views that have no room for a tab.", self._list, "dots-horizontal", "quiet"
        )
        self.note = Readout("muted", 12, align=RIGHT)
        self.note.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.enlarge = Button(
            "Enlarge", "Give this view the whole window, or give it back.", self.enlarging.emit, "arrow-expand", "quiet"
        )
        self.enlarge.setIconSize(self.enlarge.iconSize() * 0.8)
        self._strip = strip = boxed(
            row(
                row(*self.tabs.values(), gap=_GAP),
                self._more,
                (self.note, 1),
                self.enlarge,
                gap=4,
                margins=(12, 0, 8, 0),
            )
        )
        self._rule = rule()
        strip.setMinimumWidth(1)
        strip.setFixedHeight(px(33))
        self.setLayout(column(strip, self._rule, (self._stack, 1), gap=0, margins=(0, 0, 0, 0)))
        self.setMinimumSize(px(150), px(110))

    @property
    def front(self) -> ViewSpec | None:
        return self._specs.get(self.current)

    def display(self, frame: Frame, hidden: frozenset[str]) -> None:
        names = [name for name in self._specs if name not in hidden]
        is_new = self._frame is None or self._frame.rules is not frame.rules
        self._frame = frame
        if names != self.names or not self.current:
            self.names = names
            if names and self.current not in names:
                self.select(names[0])
            self._fit_tabs()
        if is_new:
            for name, tab in self.tabs.items():
                restyle(tab, "highlighted", name in frame.rules.highlighted)
            restyle(self, "highlighted", bool(frame.rules.highlighted & set(names)))
        for view in self.views.values():
            view.display(frame)

    def select(self, name: str) -> None:
        if name not in self.views:
            self.views[name] = view = self._build(self._specs[name])
            view.note = partial(self._write_note, name)
            self._stack.addWidget(view)
            if self._frame:
                view.display(self._frame)
        self.current = name
        self._stack.setCurrentWidget(self.views[name])
        for other, tab in self.tabs.items():
            tab.setChecked(other == name)
        self.note.setText(self._notes[name])
        self._fit_tabs()

    def forget(self, name: str) -> None:
        """Drop a view, so that it is built anew."""
        if view := self.views.pop(name, None):
            self._stack.removeWidget(view)
            view.hide()
            view.deleteLater()
            self.current = "" if self.current == name else self.current

    def needs(self) -> Needs:
        """With its tabs and its border."""
        view = self.views.get(self.current)
        if self.isHidden() or view is None or not hasattr(view, "frame"):
            return Needs(0, 0)
        width, height = view.needs()
        return Needs(width + 2, height + px(33) + 3)

    def show_tabs(self, shown: bool) -> None:
        self._strip.setVisible(shown)
        self._rule.setVisible(shown)

    def show_enlarged(self, enlarged: bool) -> None:
        self.enlarge.setIcon(icon("arrow-collapse" if enlarged else "arrow-expand", "muted"))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit_tabs()

    def _fit_tabs(self) -> None:
        shown = list(self.names)

        def width() -> int:
            return sum(self.tabs[name].maximumWidth() + px(_GAP) for name in shown) + px(30) * (
                1 + (shown != self.names)
            )

        while len(shown) > 1 and width() > self.width():
            shown.remove(next(name for name in reversed(shown) if name != self.current))
        for name, tab in self.tabs.items():
            tab.setVisible(name in shown)
        self._more.setVisible(shown != self.names)

    def _choose(self, name: str, _on: bool = True) -> None:
        self.select(name)
        self.switched.emit()

    def _list(self, menu: QMenu) -> None:
        for name in self.names:
            spec = self._specs[name]
            entry(menu, spec.title, partial(self._choose, name), spec.hint, name == self.current)

    def _write_note(self, name: str, text: str) -> None:
        self._notes[name] = text
        if name == self.current:
            self.note.setText(text)
