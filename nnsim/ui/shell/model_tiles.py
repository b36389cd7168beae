"""The Model tiles, which switch the family."""

from functools import partial

from PySide6.QtWidgets import QSizePolicy

from nnsim.analysis.families import TILES
from nnsim.analysis.frame import Frame
from nnsim.ui.kit.theme import px
from nnsim.ui.kit.view import Outbox, View
from nnsim.ui.kit.widgets.boxes import boxed, column, row
from nnsim.ui.kit.widgets.buttons import Toggle
from nnsim.ui.kit.widgets.text import RIGHT, Readout, label


class ModelTiles(View):
    def __init__(self, outbox: Outbox) -> None:
        super().__init__(outbox)
        self.tiles: dict[str, Toggle] = {}
        for name, tile in TILES.items():
            made = Toggle(tile.title, f"{tile.title}. {tile.hint}", partial(self._choose, name), tile.symbol)
            made.setText("")
            made.setFixedHeight(px(30))
            self.tiles[name] = self.control("layers", made)
        self._name = Readout("muted", 12, align=RIGHT)
        self.heading = heading = boxed(row(label("Model", bold=True), self._name, margins=(4, 0, 4, 0)))
        tiles = row(*((tile, 1) for tile in self.tiles.values()), gap=3)
        self.setLayout(column(boxed(column(heading, tiles, gap=4, margins=(8, 6, 8, 7)), "card")))
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

    def redraw(self, old: Frame | None, new: Frame) -> None:
        if old is None and new.family.name in TILES:
            self._name.setText(TILES[new.family.name].title)
            self.tiles[new.family.name].setChecked(True)

    def _choose(self, name: str, _on: bool) -> None:
        self.outbox.do(f"model_{name}")
