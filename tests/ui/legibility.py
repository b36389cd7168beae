"""What a class can see of the window."""

from itertools import combinations
from types import SimpleNamespace

from PySide6.QtCore import QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QFontMetricsF, QPainter, QPolygonF
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractSlider,
    QLabel,
    QLineEdit,
    QPlainTextEdit,
    QScrollBar,
    QTableView,
    QWidget,
)

from nnsim.ui.kit.widgets.buttons import Picker
from nnsim.ui.kit.widgets.prose import Prose
from nnsim.ui.kit.widgets.text import Readout

CONTROLS = (QAbstractButton, QAbstractSlider, QLineEdit, QPlainTextEdit)


def on_screen(user, size, presenting):
    """Fill a screen of that size: all of it in a presentation, and else what a task bar and a title bar leave."""
    user.window.screen = lambda: SimpleNamespace(size=lambda: QSize(*size))
    if presenting:
        user.keys("F5")
        user.window.setWindowState(Qt.WindowState.WindowNoState)
    user.window.resize(size[0], size[1] - (0 if presenting else 64))
    user.settle()


def shown(window, *kinds):
    widgets = [w for w in window.findChildren(QWidget) if isinstance(w, kinds) and not isinstance(w, QScrollBar)]
    return [w for w in widgets if w.isVisible() and w.window() is window]


def controls(user):
    found = (w for kind in (QAbstractButton, QAbstractSlider, QLineEdit) for w in user.workspace.findChildren(kind))
    return [
        w
        for w in found
        if w.isVisible() and not isinstance(w, QScrollBar) and not isinstance(w.parent(), QLineEdit | QTableView)
    ]


def name_of(widget):
    return widget.accessibleName() or getattr(widget, "text", str)() or type(widget).__name__


def cut_off(window):
    """The controls and texts that are not wholly in view."""
    widgets = [w for w in shown(window, *CONTROLS, Prose, QLabel) if not w.rect().isEmpty()]
    found = [name_of(w) for w in widgets if w.visibleRegion().boundingRect() != w.rect()]
    for widget in shown(window, QLabel):
        if widget.wordWrap():
            found += [widget.text()] * (widget.heightForWidth(widget.width()) > widget.height())
        else:
            found += [widget.text()] * (widget.sizeHint().width() > widget.width())
    # The axes' pickers may cut a long name short: it stands whole on the axis.
    pickers = [w for w in shown(window, Picker) if name_of(w) not in ("Across", "Up")]
    return found + [w.value() for w in pickers if w.shown_value() != w.value()]


def _outline(transform, rect):
    return transform.map(QPolygonF(rect))


def painted_texts(window, monkeypatch):
    """Each line of text that a picture paints, with its outline in the window."""
    texts, draw = [], QPainter.drawStaticText

    def record(painter, at, text):
        if text.text() not in ("", "b"):  # the b of a bias's circle is stamped from a bitmap
            metrics = QFontMetricsF(painter.font())
            ink = metrics.tightBoundingRect(text.text()).translated(at + QPointF(0, metrics.ascent()))
            texts.append((text.text(), _outline(painter.deviceTransform(), ink)))
        draw(painter, at, text)

    with monkeypatch.context() as patch:
        patch.setattr(QPainter, "drawStaticText", record)
        window.grab()
    return texts


def overlaps(window, texts):
    """Pairs of labels or controls that lie over each other."""
    widgets = [w for w in shown(window, *CONTROLS, QLabel, Readout, Prose) if not isinstance(w.parent(), QLineEdit)]
    for widget in widgets:
        rect = QRectF(widget.rect())
        if isinstance(widget, QLabel | Readout) and not getattr(widget, "wordWrap", bool)():
            centred = (
                widget._align if isinstance(widget, Readout) else widget.alignment()
            ) & Qt.AlignmentFlag.AlignHCenter
            ink = (
                widget.sizeHint().width()
                if isinstance(widget, QLabel)
                else widget.fontMetrics().horizontalAdvance(widget.text())
            )
            spare = max(rect.width() - ink, 0) / 2 if centred else 0
            rect.adjust(spare, 0, -spare, 0)
        if not rect.isEmpty():
            texts = [
                *texts,
                (name_of(widget), QPolygonF(rect.adjusted(1, 1, -1, -1).translated(widget.mapTo(window, QPointF())))),
            ]
    boxes = [(name, outline, outline.boundingRect()) for name, outline in texts]
    return [
        (one, other)
        for (one, outline, box), (other, others_outline, others_box) in combinations(boxes, 2)
        if box.intersects(others_box) and outline.intersects(others_outline)
    ]
