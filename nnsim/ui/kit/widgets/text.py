"""Text on screen. Qt guesses at HTML almost everywhere, so users' words pass through here."""

import html

from PySide6.QtCore import QEvent, QRectF, QSize, Qt
from PySide6.QtGui import QAbstractTextDocumentLayout, QPainter, QPaintEvent, QPalette, QTextDocument, QTextOption
from PySide6.QtWidgets import QLabel, QSizePolicy, QWidget

from nnsim.ui.kit.guard import Guarded
from nnsim.ui.kit.theme import colour, figures_font, font

LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
CENTRE = Qt.AlignmentFlag.AlignCenter


def tip(text: str) -> str:
    """A tool tip that shows exactly this text, wrapped."""
    return f"<qt>{html.escape(text)}</qt>" if text else ""


def literal(text: str, longest: int = 60) -> str:
    """For a menu or a button, where & marks a shortcut key and a tab starts the shortcut's column."""
    text = " ".join(text.split())
    return (text if len(text) <= longest else text[: longest - 1] + "…").replace("&", "&&")


def describe(widget: QWidget, name: str, hint: str) -> None:
    widget.setAccessibleName(name.strip())
    widget.setAccessibleDescription(hint)
    widget.setToolTip(tip(hint))


def named[Widget: QWidget](widget: Widget, name: str) -> Widget:
    """Give a widget the name that a screen reader says."""
    widget.setAccessibleName(name.strip())
    return widget


def restyle(widget: QWidget, name: str, value: bool) -> None:
    """Set a property that the style sheet looks at."""
    if bool(widget.property(name)) != value:
        widget.setProperty(name, value)
        widget.style().unpolish(widget)
        widget.style().polish(widget)
        widget.update()


def label(text: str = "", tone: str = "text", size: float = 13, bold: bool = False, wrap: bool = False) -> QLabel:
    """Plain text that takes the room it needs."""
    made = QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    made.setFont(font(size, bold))
    if tone != "text":
        made.setStyleSheet(f"QLabel {{ color: {colour(tone).name()}; }}")
    return made


class Readout(Guarded, QWidget):
    """One line of plain text that changes often. It is cut short to fit, so it never moves its neighbours."""

    def __init__(
        self, tone: str = "text", size: float = 13, bold: bool = False, align: Qt.AlignmentFlag = LEFT, room: str = ""
    ) -> None:
        super().__init__()
        self._text, self._tone, self._align, self._room = "", tone, align, room
        self.setFont(figures_font(size, bold) if room else font(size, bold))
        across = QSizePolicy.Policy.Fixed if room else QSizePolicy.Policy.Expanding
        self.setSizePolicy(across, QSizePolicy.Policy.Fixed)

    def text(self) -> str:
        return self._text

    def setText(self, text: str) -> None:
        if text != self._text:
            self._text = text
            self.setAccessibleName(text)
            self.update()

    def sizeHint(self) -> QSize:
        return QSize(self.fontMetrics().horizontalAdvance(self._room) + 2, self.fontMetrics().height())

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.ToolTip and not self.accessibleDescription():
            self.setToolTip(tip(self._text) if self.fontMetrics().horizontalAdvance(self._text) > self.width() else "")
        return super().event(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setPen(colour(self._tone if self.isEnabled() else "faint"))
            shown = self.fontMetrics().elidedText(
                " ".join(self._text.split()), Qt.TextElideMode.ElideRight, self.width()
            )
            painter.drawText(self.rect(), self._align, shown)


class Formula(Guarded, QWidget):
    """Rich text that changes often. It shrinks to fit its room."""

    def __init__(self, size: float = 13) -> None:
        super().__init__()
        self._html = ""
        self._document = QTextDocument(self)
        self._document.setDefaultFont(font(size))
        self._document.setDocumentMargin(0)
        wrapping = QTextOption()
        wrapping.setWrapMode(QTextOption.WrapMode.WordWrap)  # never inside a number
        self._document.setDefaultTextOption(wrapping)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)

    def text(self) -> str:
        return self._document.toPlainText()

    def set_html(self, markup: str) -> None:
        if markup != self._html:
            self._html = markup
            self._document.setHtml(markup)
            self.setAccessibleName(self.text())
            self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        for zoom in (1.0, 0.9, 0.8, 0.7, 0.6):
            self._document.setTextWidth(self.width() / zoom)
            size = self._document.size() * zoom
            if size.height() <= self.height() and size.width() <= self.width() + 1:
                break
        with QPainter(self) as painter:
            painter.translate(0, max(0.0, (self.height() - self._document.size().height() * zoom) / 2))
            painter.scale(zoom, zoom)
            draw_document(painter, self._document)


def draw_document(painter: QPainter, document: QTextDocument, ink: str = "text") -> None:
    context = QAbstractTextDocumentLayout.PaintContext()
    palette = QPalette()
    palette.setColor(QPalette.ColorRole.Text, colour(ink))
    context.palette, context.clip = palette, QRectF()
    document.documentLayout().draw(painter, context)
