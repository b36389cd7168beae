"""The pad's tools."""

from typing import NamedTuple


class PadTool(NamedTuple):
    title: str
    hint: str
    symbol: str
    key: str


PAD_TOOLS = {
    "brush": PadTool("Brush", "Draw on the pad. A right-click clears it.", "brush", "B"),
    "eraser": PadTool("Eraser", "Rub out a part of the picture.", "eraser", "E"),
    "move": PadTool("Move", "Drag the picture to another place, or use the arrow keys.", "cursor-move", "V"),
    "turn": PadTool(
        "Turn", "Drag around the middle to turn the picture, or use Shift and an arrow.", "rotate-right", "T"
    ),
}
