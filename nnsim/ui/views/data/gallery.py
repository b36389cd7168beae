"""The built-in data sets as thumbnails."""

import functools
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QFrame

from nnsim.analysis.frame import Frame
from nnsim.analysis.view_state import fitting_bounds, usual_axes
from nnsim.files.built_in import BUILT_IN_TABLES, built_in_dataset
from nnsim.model.data.dataset import Dataset
from nnsim.model.data.generators import GENERATORS, generate, usual_recipe
from nnsim.model.edits import data
from nnsim.model.edits.change import Change, change
from nnsim.ui.kit.drawing.canvas import Mapping
from nnsim.ui.kit.drawing.markers import draw_markers, point_markers
from nnsim.ui.kit.drawing.miniature import plane_points
from nnsim.ui.kit.theme import font, px
from nnsim.ui.kit.view import Outbox, View, differs
from nnsim.ui.kit.widgets.boxes import boxed, column, grid, row
from nnsim.ui.kit.widgets.buttons import Button, Toggle
from nnsim.ui.kit.widgets.thumbnail import Thumbnail

PAGES = {
    "Shapes": ("empty", "blobs", "quadrants", "circle", "moons", "spiral", "clusters", "checkers", "open"),
    "Tables": ("and", "or", "xor", *BUILT_IN_TABLES, "open"),
    "Curves": ("line", "parabola", "curve", "plane", "cones", "open"),
}
_SYMBOLS = {"empty": "pencil-outline", "open": "folder-open-outline"}


def choosing(name: str) -> Change:
    if name in GENERATORS:
        return change(data.choose_data, name)
    return change(data.use_dataset, built_in_dataset(name), standardise=True)


def title_and_hint(name: str) -> tuple[str, str]:
    if name in BUILT_IN_TABLES:
        title, hint, credit = BUILT_IN_TABLES[name]
        return title, f"{hint} Data: {credit}"
    if name in GENERATORS:
        return GENERATORS[name].title, GENERATORS[name].hint
    return "Open…", "Open a table of your own: CSV, text, ARFF, XLSX or ODS. You can also drop or paste one."


@functools.cache
def _sample(name: str) -> Dataset:
    if name in BUILT_IN_TABLES:
        return built_in_dataset(name)
    recipe = usual_recipe(name)
    return generate(
        replace(recipe, count=min(recipe.count, {"checkers": 240, "cones": 700, "plane": 500}.get(name, 130)))
    )


def _paint_points(name: str, painter: QPainter, room: QRectF) -> None:
    dataset = _sample(name)
    axes = usual_axes(dataset)
    bounds = fitting_bounds(dataset, axes)
    is_heat = not dataset.classes and axes[0] != axes[1]
    markers, kinds = point_markers(dataset, dataset.targets[:, 0] * 1.5 if is_heat else None)
    dots = tuple(marker._replace(edge=marker.fill or marker.edge, edge_width=0.01) for marker in markers)
    mapping = Mapping(room, bounds.widened(1, 1) if dataset.recipe else bounds)
    draw_markers(
        painter,
        room,
        mapping.pixels(plane_points(dataset, axes)),
        dots,
        kinds,
        px(4.5) if len(dataset) < 9 else px(1.3) + 0.3,
    )


def _thumbnail(name: str, outbox: Outbox) -> Thumbnail:
    def choose() -> None:
        outbox.do("open_table" if name == "open" else choosing(name))

    return Thumbnail(*title_and_hint(name), choose, _SYMBOLS.get(name) or partial(_paint_points, name))


class Gallery(View):
    def __init__(self, outbox: Outbox) -> None:
        super().__init__(outbox)
        self.thumbnails: dict[str, Thumbnail] = {}
        self.tabs: list[Button] = []
        self._pages, self._current = list[QFrame](), ""
        for number, (title, names) in enumerate(PAGES.items()):
            page = grid(0, 2)
            for place, name in enumerate(names):
                self.thumbnails[name] = self.control("dataset", _thumbnail(name, outbox))
                page.addWidget(self.thumbnails[name], *divmod(place, 3))
            self._pages.append(boxed(page))
            tab = Toggle(
                title,
                f"Show the data sets of this kind: {title.lower()}.",
                partial(self._turn_to, number),
                kind="quiet",
            )
            tab.setFont(font(12))
            self.tabs.append(tab)
        self.setLayout(column(row(*self.tabs, gap=2), *self._pages, gap=5))
        self._turn_to(0)

    def redraw(self, old: Frame | None, new: Frame) -> None:
        if not differs(old, new, lambda f: f.experiment.dataset):
            return
        dataset = new.experiment.dataset
        tables = [name for name, table in BUILT_IN_TABLES.items() if table.credit == dataset.credit]
        current = dataset.recipe.name if dataset.recipe else tables[0] if tables else ""
        if current != self._current:
            self._current = current
            for name, thumbnail in self.thumbnails.items():
                thumbnail.setChecked(name == current)
            for number, names in enumerate(PAGES.values()):
                if current in names:
                    self._turn_to(number)

    def _turn_to(self, page: int, _on: bool = True) -> None:
        for number, tab in enumerate(self.tabs):
            tab.setChecked(number == page)
            self._pages[number].setVisible(number == page)
