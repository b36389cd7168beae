"""The Data view of a convolutional network."""

from bisect import bisect_left
from functools import partial

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QMenu

from nnsim.analysis.frame import Frame
from nnsim.files.pictures.built_in import BUILT_IN_PICTURES, built_in_name, built_in_pictures
from nnsim.model.convolutional import layers
from nnsim.model.convolutional.presets import DRAWINGS
from nnsim.model.edits import pictures
from nnsim.model.edits.change import Change, change
from nnsim.model.edits.settings import setting_change
from nnsim.model.notation import brief
from nnsim.ui.kit.drawing.pictures import draw_picture
from nnsim.ui.kit.view import Outbox, differs
from nnsim.ui.kit.widgets.boxes import boxed, column, grid, rule, scrolling
from nnsim.ui.kit.widgets.buttons import Switch, entry, pop_up
from nnsim.ui.kit.widgets.text import label, tip
from nnsim.ui.kit.widgets.thumbnail import Thumbnail
from nnsim.ui.views.convolutional.frames import network_in
from nnsim.ui.views.data.panel import DataPanel
from nnsim.ui.views.pictures.grid import row_image

_COUNTS = (20, 40, 60, 100, 200, 300, 500, 1000, 2000, 3000, 5000)


def _paint_examples(name: str, painter: QPainter, room: QRectF) -> None:
    half = (room.width() - 6) / 2
    for row in range(4):
        tile = QRectF(room.left() + 3 + row % 2 * half, room.top() + 3 + row // 2 * half, half, half)
        draw_picture(painter, tile.adjusted(1, 1, -1, -1), row_image(built_in_pictures(name), row))


def _why_no_count(frame: Frame) -> str:
    dataset = frame.experiment.dataset
    if (name := built_in_name(dataset)) is None:
        return "Only a built-in set has more or fewer pictures to take."
    classes = BUILT_IN_PICTURES[name].classes
    return "" if dataset.classes[: len(classes)] == classes else "The set's classes have been changed."


class PictureDataView(DataPanel):
    def __init__(self, outbox: Outbox) -> None:
        super().__init__(outbox)
        hint = "Name two or three classes, and draw a few examples of each."
        self.thumbnails = {"yours": Thumbnail("Yours", hint, partial(outbox.do, "own_pictures"), "pencil-outline")}
        for name, about in BUILT_IN_PICTURES.items():
            hint = about.hint + f" Data: {about.credit}" * bool(about.credit)
            choose = partial(outbox.do, f"pictures_{name}")
            self.thumbnails[name] = Thumbnail(about.title, hint, choose, partial(_paint_examples, name))
        hint = "Open pictures of your own, or one to classify. You can also drop or paste them."
        self.thumbnails["open"] = Thumbnail("Open…", hint, self._offer_opening, "folder-open-outline")
        page = grid(0, 2)
        for place, thumbnail in enumerate(self.thumbnails.values()):
            page.addWidget(self.control("dataset", thumbnail), *divmod(place, 3))
        self.count = self.slider(
            "Pictures", "How many of the set's pictures to use.", self._counting, 0, len(_COUNTS) - 1
        )
        self.control("count", self.count, _why_no_count)
        hint = "Each time it is learnt from, a training picture is moved by up to this many pixels. Test pictures stay."
        self.shift = self.slider("Move at random", hint, partial(setting_change, "shift"), 0, 6)
        hint = "Each time it is learnt from, a training picture is turned by up to this angle. Test pictures stay."
        self.turn = self.slider("Turn at random", hint, partial(setting_change, "turn"), 0, 180, 36)
        hint = "Give every picture's pixels the same random order. A dense layer learns as well as before. Do filters?"
        self.shuffled = Switch("Shuffle the pixels", hint, lambda on: outbox.edit(change(layers.shuffle_pixels, on)))
        for widget in (self.shift, self.turn, self.shuffled):
            self.control("augmentation", widget)
        sides = self.count, self.test_share, self.own_split, self.validation_share
        training = label("While training", size=12.5, bold=True), self.shift, self.turn
        what_if = label("What if", size=12.5, bold=True), self.shuffled
        parts = boxed(page), self.credit, *sides, 3, rule(), 2, *training, 3, rule(), 2, *what_if, None
        self.setLayout(column(scrolling(boxed(column(*parts, gap=4, margins=(8, 7, 8, 4)))), margins=(1, 0, 1, 5)))

    def redraw(self, old: Frame | None, new: Frame) -> None:
        if not differs(
            old, new, lambda f: (f.experiment.dataset, f.experiment.settings, network_in(f).architecture, f.rules)
        ):
            return
        dataset, settings = new.experiment.dataset, new.experiment.settings
        current = built_in_name(dataset) or ("yours" if dataset.name == DRAWINGS else "open")
        for name, thumbnail in self.thumbnails.items():
            thumbnail.setChecked(name == current)
        counts = self._counts()
        self.count.slider.set_span(0, len(counts) - 1, len(counts) - 1)
        self.count.show_value(bisect_left(counts, len(dataset) - dataset.placed.sum()), f"{len(dataset):,}")
        self.show_sides(new)
        self.credit.setText(dataset.name)
        self.credit.setToolTip(tip(dataset.credit))
        self.credit.setVisible(current == "open")
        self.shift.show_value(settings.shift, f"{brief(settings.shift)} px" if settings.shift else "off")
        self.turn.show_value(settings.turn, f"{brief(settings.turn)}°" if settings.turn else "off")
        self.shuffled.setChecked(network_in(new).architecture.shuffled)

    def _offer_opening(self) -> None:
        def fill(menu: QMenu) -> None:
            entry(menu, "A folder with a folder for each class…", partial(self.outbox.do, "open_pictures"))
            entry(menu, "A zip, IDX, .npz or table of pixels…", partial(self.outbox.do, "open_picture_file"))
            entry(menu, "One picture, to classify…", partial(self.outbox.do, "open_picture_file"))

        pop_up(self.thumbnails["open"], fill, self.thumbnails["open"].rect().bottomLeft())

    def _counts(self) -> list[int]:
        name = built_in_name(dataset := self.frame.experiment.dataset)
        most = len(built_in_pictures(name) if name else dataset)
        return [*(count for count in _COUNTS if count < most), most]

    def _counting(self, place: float) -> Change:
        whole = built_in_pictures(built_in_name(self.frame.experiment.dataset) or "")
        return change(pictures.use_first, whole, self._counts()[round(place)])
