"""Passages as a column of blocks, which can be painted on a screen or on pages."""

import functools
import html
from collections.abc import Callable, Iterator
from importlib.resources import files
from typing import NamedTuple

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QFont, QFontDatabase, QPainter, QTextDocument
from PySide6.QtSvg import QSvgRenderer

from nnsim.analysis.walkthrough.equations import Equation, Passage, as_html
from nnsim.ui.theme import colour, font, pen, px
from nnsim.ui.widgets.text import draw_document


class Block(NamedTuple):
    height: float
    paint: Callable[[QPainter], None]  # with the origin at its top left
    keeps_next: bool = False  # a page must not end with it


@functools.cache
def _maths_family() -> str:
    """The face that the formulas are set in, for the lines of numbers under them."""
    number = QFontDatabase.addApplicationFontFromData((files("ziamath.fonts") / "STIXTwoMath-Regular.ttf").read_bytes())
    return QFontDatabase.applicationFontFamilies(number)[0]


@functools.lru_cache(maxsize=64)
def _formula(latex: str, size: int, ink: str) -> bytes:
    import ziamath

    ziamath.config.svg2 = False  # Qt's renderer does not know <symbol>
    return str(ziamath.Latex(latex, size=size, color=ink).svg()).encode()


def text_block(
    markup: str, width: float, face: QFont, ink: str = "text", gap: float = 3, keeps_next: bool = False
) -> Block:
    document = QTextDocument()
    document.setDocumentMargin(0)
    document.setDefaultFont(face)
    document.setUseDesignMetrics(True)
    document.setHtml(markup)
    document.setTextWidth(width)
    return Block(document.size().height() + px(gap), lambda painter: draw_document(painter, document, ink), keeps_next)


def formula_block(latex: str, width: float) -> Block:
    renderer = QSvgRenderer(_formula(latex, px(16), colour("accent_text").name()))
    size = renderer.viewBoxF().size()
    size *= min(1.0, (width - px(8)) / size.width())
    return Block(
        size.height() + px(8), lambda painter: renderer.render(painter, QRectF(QPointF(px(6), px(2)), size)), True
    )


def equations_block(equations: list[Equation], width: float, blank: bool = False, between: str = "") -> Block:
    """One to a line or, with something to put `between` them, running on."""
    face = QFont(_maths_family())
    face.setPixelSize(px(15))
    face.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
    face.setStyleStrategy(QFont.StyleStrategy.NoSubpixelAntialias)
    aside = (
        f'&nbsp; <span style="font-family: {font().family()}; font-size: {px(11)}px; color: {colour("muted").name()}">'
    )
    lines = [
        (as_html(e.left) + " =" if blank else as_html(e.latex()))
        + (f"{aside}{html.escape(e.remark)}</span>" if e.remark else "")
        for e in equations
    ]
    if between:
        lines = [between.join(line.replace(" = ", "&nbsp;=&nbsp;").replace(" ≈ ", "&nbsp;≈&nbsp;") for line in lines)]
    # The face is as tall as its largest integral sign, so the lines get a height of their own.
    style = f"margin: 0 0 0 {px(30)}px; text-indent: -{px(24)}px; line-height: {px(23)}px; -qt-line-height-type: fixed"
    block = text_block("".join(f'<p style="{style}">{line}</p>' for line in lines), width, face, gap=10 if blank else 1)
    if not blank:
        return block

    def paint(painter: QPainter) -> None:
        block.paint(painter)
        painter.setPen(pen("faint", 0.6))
        painter.drawLine(QPointF(px(120), px(22)), QPointF(width, px(22)))

    return block._replace(paint=paint)


def passage_blocks(passage: Passage, width: float, blank: bool = False, paged: bool = False) -> Iterator[Block]:
    """`paged` gives each equation a block of its own, so that a page can end between any two."""
    words = f'&nbsp; <span style="color: {colour("muted").name()}">{html.escape(passage.words)}</span>'
    yield text_block(
        f'<span style="font-weight: 600">{html.escape(passage.title)}</span>{words}', width, font(13), keeps_next=True
    )
    if passage.formula:
        yield formula_block(passage.formula, width)
    if not blank and not any(equation.working for equation in passage.equations):
        for start in range(0, len(passage.equations), 40):
            yield equations_block(passage.equations[start : start + 40], width, between=", &nbsp; &nbsp; ")
    elif paged:
        yield from (equations_block([equation], width, blank) for equation in passage.equations)
    else:
        yield equations_block(passage.equations, width)
    if passage.footnote.strip():
        yield text_block(html.escape(passage.footnote.strip()), width, font(12), "muted")
    yield Block(px(10), lambda _painter: None)
