"""The Pictures view: all the pictures, to sort, relabel and delete."""

from functools import partial

import numpy as np
from PySide6.QtWidgets import QMenu, QWidget

from nnsim.analysis.confusion import by_error
from nnsim.analysis.convolutional.gallery import Excitement, most_exciting
from nnsim.analysis.convolutional.inspection import spot_title
from nnsim.analysis.convolutional.strokes import AFRESH
from nnsim.analysis.convolutional.view_state import chosen_spot, conv_state
from nnsim.analysis.frame import Frame
from nnsim.analysis.sides import side_of
from nnsim.model.data.dataset import Dataset
from nnsim.model.notation import counted, rounded
from nnsim.session.background import Job
from nnsim.ui.kit.view import Outbox, Pace, View, differs, is_steady
from nnsim.ui.kit.widgets.boxes import boxed, column, row
from nnsim.ui.kit.widgets.buttons import Button, MenuButton, Toggle
from nnsim.ui.kit.widgets.text import Readout
from nnsim.ui.views.convolutional.frames import experiment_in, network_in
from nnsim.ui.views.pictures.grid import PictureGrid, verdicts
from nnsim.ui.views.plane.menus import fill_selection_menu

_ORDERS = {
    "class": ("By class", "Each class's pictures together."),
    "error": ("By error", "From the picture whose own class gets the least probability."),
    "excitement": ("By filter", "The patches that excite the chosen filter or neuron most."),
}


def _nothing_selected(frame: Frame) -> str:
    return "" if len(frame.view.selection) else "Click a picture first. Ctrl and Shift select more."


def _sorted_by(frame: Frame) -> tuple[object, ...]:
    order = conv_state(frame.view).order
    return order, chosen_spot(frame.view)[:2] if order == "excitement" else None


class GalleryView(View):
    def __init__(self, outbox: Outbox) -> None:
        super().__init__(outbox)
        self.grid = PictureGrid("Pictures", lambda ids: outbox.adjust(**AFRESH | {"selection": ids}), self._list)
        self.summary, self._sorting, self._job = Readout("muted", 12), Pace(), Job(self, self._show_excitement)
        self.orders = {
            name: Toggle(f" {title} ", hint, partial(lambda name, _on: outbox.adjust(order=name), name))
            for name, (title, hint) in _ORDERS.items()
        }
        relabel = MenuButton(
            "Relabel", "Give the selected pictures another class or side.", self._list, "tag-outline", "quiet"
        )
        delete = Button(
            "Delete", "Remove the selected pictures.", partial(outbox.do, "delete"), "trash-can-outline", "quiet"
        )
        edits = (self.control("points", button, _nothing_selected) for button in (relabel, delete))
        self._buttons = boxed(row(*self.orders.values(), None, *edits, gap=4))
        self.setLayout(column(self._buttons, self.summary, (self.grid, 1), gap=4, margins=(10, 8, 6, 4)))
        self.setFocusProxy(self.grid)

    def hint(self) -> str:
        return "Click a picture to put it through the network. Right-click to relabel or delete it."

    def figure(self) -> QWidget:
        self._buttons.hide()
        return self

    def redraw(self, old: Frame | None, new: Frame) -> None:
        dataset, view, order = new.experiment.dataset, new.view, conv_state(new.view).order
        if not is_steady(old, new):
            self.grid.show_selection(view.selection)
            for name, button in self.orders.items():
                button.setChecked(name == order)
            one = dataset.rows_of(view.selection)[: len(view.selection) == 1]
            chosen = f"A {side_of(dataset, int(one[0]))} picture" if len(one) else f"{len(view.selection):,} selected"
            self.note(chosen if len(view.selection) else "")
        if is_resorted := differs(old, new, _sorted_by):
            self.grid.scroll_to_top()
        is_other = is_resorted or differs(old, new, lambda f: (f.experiment.dataset, f.view.reveal_test))
        is_later = differs(old, new, lambda f: (f.experiment.network, f.assessment, f.running))
        # Pictures must not change places under the mouse.
        is_resting = (
            new.running and len(self.grid.rows) and (self.grid.underMouse() or not self._sorting.is_due(new, 0.8))
        )
        if is_other or (is_later and not is_resting):
            self._sort(new, is_other)

    def _sort(self, frame: Frame, is_other: bool) -> None:
        experiment, order, spot = experiment_in(frame), conv_state(frame.view).order, chosen_spot(frame.view)
        dataset, assessment, among = experiment.dataset, frame.assessment, frame.view.uncovered_rows(experiment.dataset)
        self.grid.message = "" if len(dataset) else "There are no pictures yet. Draw some, and add them."
        if order == "excitement" and len(dataset):
            if is_other:
                self.grid.message = "Searching…" if spot.layer >= 0 else "Click a filter in the network."
                self.grid.clear()
                self.summary.setText("")
            if frame.ready and spot.layer >= 0:
                self._job.start(lambda: [(dataset, most_exciting(experiment, spot, among))], steady=not is_other)
                return
            self._job.cancel()
            return
        self._job.cancel()
        rows = np.flatnonzero(among)
        rows = (
            by_error(assessment, among)
            if order == "error" and assessment
            else rows[np.argsort(dataset.labels[rows], kind="stable")]
        )
        assessment = assessment if experiment.progress.updates or order == "error" else None
        wrong = (
            f", {np.count_nonzero(assessment.wrong & among):,} of them taken for another class" if assessment else ""
        )
        self.summary.setText(counted(len(rows), "picture") + wrong)
        self.grid.show_rows(dataset, rows, verdicts(dataset, rows, assessment))

    def _show_excitement(self, result: tuple[Dataset, Excitement]) -> None:
        (dataset, found), view, network = result, self.frame.view, network_in(self.frame)
        unit = spot_title(network, chosen_spot(view), self.frame.experiment.dataset.classes).partition(", at row")[0]
        self.summary.setText(f"{unit}: its largest values in {counted(found.searched, 'picture')}")
        boxes = [] if network.architecture.shuffled else [region[1:] for region in found.regions]
        self.grid.show_rows(
            dataset, found.rows, lambda place: (rounded(found.values[place], view.decimals), "muted"), boxes
        )

    def _list(self, menu: QMenu) -> None:
        fill_selection_menu(menu, self.frame, self.outbox)
