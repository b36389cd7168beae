"""A button that is a small picture with a caption."""

from collections.abc import Callable

from PySide6.QtCore import QRectF, QSize, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy

from nnsim.ui.kit.drawing.canvas import draw_text
from nnsim.ui.kit.theme import colour, icon, pen, px
from nnsim.ui.kit.widgets.buttons import Toggle
from nnsim.ui.kit.widgets.text import CENTRE


class Thumbnail(Toggle):
    def __init__(
        self, title: str, hint: str, chosen: Callable[[], object], picture: str | Callable[[QPainter, QRectF], None]
    ) -> None:
        """`picture` is an icon's name, or paints one."""
        super().__init__(title, hint, lambda _on: chosen())
        self._title, self._picture = title, picture
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)

    def sizeHint(self) -> QSize:
        return QSize(px(54), px(68))

    def paintEvent(self, event: QPaintEvent) -> None:
        side = min(self.width() - 4, px(51))
        box, chosen = QRectF((self.width() - side) / 2, 1.5, side, side), self.isChecked()
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setOpacity(1.0 if self.isEnabled() or chosen else 0.4)
            painter.setPen(
                pen("text", 2)
                if self.hasFocus()
                else pen("accent", 2)
                if chosen
                else pen("accent" if self.underMouse() else "line")
            )
            painter.setBrush(colour("panel"))
            painter.drawRoundedRect(box, px(7), px(7))
            if isinstance(self._picture, str):
                icon(self._picture, "muted").paint(
                    painter, box.adjusted(side * 0.3, side * 0.3, -side * 0.3, -side * 0.3).toRect()
                )
            else:
                self._picture(painter, box.adjusted(1, 1, -1, -1))
            caption = QRectF(-px(3), box.bottom() + 1, self.width() + px(6), px(14))
            draw_text(painter, caption, self._title, "accent_text" if chosen else "muted", 10.5, CENTRE)
