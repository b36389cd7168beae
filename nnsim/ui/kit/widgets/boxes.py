"""Rows, columns and other arrangements."""

from collections.abc import Callable, Iterable

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QResizeEvent, QWheelEvent
from PySide6.QtWidgets import (
    QBoxLayout,
    QFrame,
    QGridLayout,
    QHBoxLayout,
    QLayout,
    QScrollArea,
    QScrollBar,
    QSizePolicy,
    QVBoxLayout,
    QWidget,
)

from nnsim.ui.kit.guard import Guarded
from nnsim.ui.kit.theme import px
from nnsim.ui.kit.widgets.text import label

# A widget or a layout, one of them with a stretch factor, a gap in pixels, or None for a spring.
Item = QWidget | QLayout | tuple[QWidget | QLayout, int] | int | None
Margins = int | tuple[int, int, int, int]


def _filled[Box: QBoxLayout](box: Box, items: tuple[Item, ...], gap: int, margins: Margins) -> Box:
    box.setSpacing(px(gap))
    box.setContentsMargins(*map(px, (margins,) * 4 if isinstance(margins, int) else margins))
    for item in items:
        thing, stretch = item if isinstance(item, tuple) else (item, 0)
        if thing is None:
            box.addStretch(1)
        elif isinstance(thing, int):
            box.addSpacing(px(thing))
        elif isinstance(thing, QWidget):
            box.addWidget(thing, stretch)
        else:
            box.addLayout(thing, stretch)
    return box


def row(*items: Item, gap: int = 6, margins: Margins = 0) -> QHBoxLayout:
    return _filled(QHBoxLayout(), items, gap, margins)


def column(*items: Item, gap: int = 6, margins: Margins = 0) -> QVBoxLayout:
    return _filled(QVBoxLayout(), items, gap, margins)


def grid(across: int, down: int) -> QGridLayout:
    """With those gaps, and no margins."""
    layout = QGridLayout()
    layout.setHorizontalSpacing(px(across))
    layout.setVerticalSpacing(px(down))
    layout.setContentsMargins(0, 0, 0, 0)
    return layout


def boxed(layout: QLayout, style: str = "") -> QFrame:
    """A layout as a widget. `style` is a name in the style sheet."""
    frame = QFrame()
    frame.setObjectName(style)
    frame.setLayout(layout)
    return frame


def captioned(caption: str, widget: QWidget) -> QFrame:
    frame = boxed(column(label(caption, "muted", 11.5), widget, gap=2))
    frame.setToolTip(widget.toolTip())
    return frame


def rule() -> QFrame:
    line = boxed(row(), "rule")
    line.setFixedHeight(1)
    return line


def scrolling(content: QWidget) -> QScrollArea:
    """Shows a scroll bar only where the window is too small for the content."""
    area = QScrollArea(widgetResizable=True)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    content.setObjectName("scrolled")
    area.setWidget(content)
    return area


def discard(widgets: Iterable[QWidget]) -> None:
    """They leave their layout by themselves. Taking its items out through PySide can free them twice."""
    for widget in widgets:
        widget.hide()
        widget.deleteLater()


class RowList[Row: QWidget](Guarded, QWidget):
    """A scrolling list of any length, with only as many widgets as there is room for.

    `make` builds one row's widget, and `bind` shows entry number n in it.
    """

    def __init__(self, height: int, make: Callable[[], Row], bind: Callable[[Row, int], None], wish: int = 3) -> None:
        super().__init__()
        self.rows: list[Row] = []
        self._height, self._make, self._bind, self._wish, self.count = px(height), make, bind, wish, 0
        self._bar = QScrollBar(self)
        self._bar.valueChanged.connect(self._arrange)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Preferred)
        self.setMinimumHeight(self._height)

    def show_entries(self, count: int) -> None:
        if count != self.count:
            self.count = count
            self.setMaximumHeight(max(count, 1) * self._height)
            self.updateGeometry()
        self._arrange()

    def reveal(self, entry: int) -> None:
        self._bar.setValue(min(max(self._bar.value(), entry - self._bar.pageStep() + 1), entry))

    def sizeHint(self) -> QSize:
        return QSize(px(150), min(self.count, self._wish) * self._height)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._arrange()

    def wheelEvent(self, event: QWheelEvent) -> None:
        self._bar.event(event)

    def _arrange(self) -> None:
        shown = min(self.count, max(1, self.height() // self._height))
        self._bar.setPageStep(shown)
        self._bar.setMaximum(self.count - shown)
        self._bar.setVisible(shown < self.count)
        self._bar.setGeometry(self.width() - px(10), 0, px(10), shown * self._height)
        while len(self.rows) < shown:
            self.rows.append(self._make())
            self.rows[-1].setParent(self)
        for place, widget in enumerate(self.rows):
            if place < shown:
                widget.setGeometry(0, place * self._height, self.width() - px(12) * (shown < self.count), self._height)
                self._bind(widget, self._bar.value() + place)
            widget.setVisible(place < shown)
