"""The worksheet and its answer key as PDF."""

import html
from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import QBuffer, QMarginsF, QRectF
from PySide6.QtGui import QPageLayout, QPageSize, QPainter

from nnsim.analysis.walkthrough.worksheet import Worksheet, as_markdown
from nnsim.files.atomic import PathLike, replacing
from nnsim.ui.drawing.canvas import draw_text
from nnsim.ui.figures.figure import new_pdf
from nnsim.ui.theme import font, for_paper
from nnsim.ui.walkthrough.typeset import Block, passage_blocks, text_block
from nnsim.ui.widgets.text import CENTRE


def _blocks(sheet: Worksheet, width: float, answers: bool) -> list[Block]:
    title = "One step of learning" + (": answer key" if answers else "")
    task = "" if answers else " Work out each line."
    blocks = [text_block(title, width, font(22, bold=True), gap=10)]
    if not answers:
        blocks.append(text_block("Name: " + "_" * 40, width, font(13), gap=12))
    blocks.append(text_block(html.escape(sheet.introduction + task), width, font(13), gap=16))
    for passage in sheet.givens:
        blocks += passage_blocks(passage, width, paged=True)
    for passage in sheet.tasks:
        # A perceptron's verdict would give the answer away.
        asked = passage if answers or passage.title != "The error" else replace(passage, words="")
        blocks += passage_blocks(asked, width, blank=not answers, paged=True)
    return blocks


def export_worksheet(sheet: Worksheet, path: PathLike, answers: bool) -> None:
    """As PDF or, for the answer key, as Markdown if the name ends in .md."""
    content = as_markdown(sheet).encode() if Path(path).suffix.lower() == ".md" else _as_pdf(sheet, answers)
    with replacing(path) as scratch:
        scratch.write_bytes(content)


def _as_pdf(sheet: Worksheet, answers: bool) -> bytes:
    buffer = QBuffer()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    writer = new_pdf(buffer, QPageSize(QPageSize.PageSizeId.A4))
    writer.setPageMargins(QMarginsF(20, 18, 20, 14), QPageLayout.Unit.Millimeter)
    with for_paper(), QPainter(writer) as painter:
        width, height, y, page = writer.width(), writer.height() - 28, 0.0, 1
        blocks = _blocks(sheet, width, answers)
        for number, block in enumerate(blocks):
            together = next(k for k in range(number, len(blocks)) if not blocks[k].keeps_next)
            if y and y + sum(b.height for b in blocks[number : together + 1]) > height:
                writer.newPage()
                y, page = 0.0, page + 1
            if not y:
                draw_text(painter, QRectF(0, height + 10, width, 16), str(page), "muted", 11, CENTRE)
            painter.save()
            painter.translate(0, y)
            block.paint(painter)
            painter.restore()
            y += block.height
    return bytes(buffer.data().data())
