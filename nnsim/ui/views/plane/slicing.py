"""With more than two inputs: which two the plane shows, and where it cuts through the others."""

from functools import partial

from PySide6.QtWidgets import QMenu, QWidget

from nnsim.analysis.frame import Frame
from nnsim.model.notation import brief, shared_digits
from nnsim.ui.kit.drawing.canvas import text_width
from nnsim.ui.kit.drawing.chart import ticks
from nnsim.ui.kit.view import Outbox, View, differs
from nnsim.ui.kit.widgets.boxes import RowList, column, row
from nnsim.ui.kit.widgets.buttons import Picker, entry
from nnsim.ui.kit.widgets.slider import Slider
from nnsim.ui.kit.widgets.text import RIGHT, Readout, label


class _InputRow(QWidget):
    def __init__(self, owner: Slicing) -> None:
        super().__init__()
        self.place = 0
        self.name, self.value = Readout("muted", 12), Readout(size=12, align=RIGHT)
        hint = "The value of this input in the slice that the plane shows."
        self.slider = Slider("Input", hint, lambda value: owner.move_probe(self.place, value))
        self.setLayout(row((self.name, 4), (self.slider, 5), (self.value, 2), gap=4))


class Slicing(View):
    def __init__(self, outbox: Outbox) -> None:
        super().__init__(outbox)
        self._others: list[int] = []
        self._spans: dict[int, tuple[float, float, int]] = {}
        self.across = Picker("Across", "The input that runs from left to right.", partial(self._list_inputs, 0))
        self.up = Picker("Up", "The input that runs from bottom to top.", partial(self._list_inputs, 1))
        self.target = Picker("Target", "The target that the colours show.", self._list_targets)
        self.inputs = RowList(20, lambda: _InputRow(self), self._bind, wish=3)
        self._words = [label("Across", "muted", 12), label("Up", "muted", 12)]
        pickers = row(self._words[0], (self.across, 1), self._words[1], (self.up, 1), (self.target, 1))
        self.setLayout(column(pickers, self.inputs, gap=3))

    @staticmethod
    def is_needed(frame: Frame) -> bool:
        dataset = frame.experiment.dataset
        return len(dataset.input_columns) > 2 or len(dataset.target_columns) > 1

    def redraw(self, old: Frame | None, new: Frame) -> None:
        if not differs(old, new, lambda f: (f.experiment.dataset, f.view.axes, f.view.probe, f.view.output)):
            return
        dataset, view = new.experiment.dataset, new.view
        if differs(old, new, lambda f: f.experiment.dataset):
            self._spans = {}
        self._others = [place for place in range(len(dataset.input_columns)) if place not in view.axes]
        for widget in (self.across, self.up, self.inputs, *self._words):
            widget.setVisible(bool(self._others))
        self.target.setVisible(len(dataset.target_columns) > 1)
        self.across.show_value(dataset.input_columns[view.axes[0]].name)
        self.up.show_value(dataset.input_columns[view.axes[1]].name)
        self.target.show_value(dataset.target_columns[view.output].name)
        self.inputs.show_entries(len(self._others))

    def move_probe(self, place: int, value: float) -> None:
        probe = self.frame.view.probe
        self.outbox.adjust(probe=(*probe[:place], value, *probe[place + 1 :]))

    def _span(self, place: int) -> tuple[float, float, int]:
        dataset = self.frame.experiment.dataset
        if count := len(dataset.input_columns[place].categories):
            return 0, count - 1, count - 1
        values = dataset.filled(places=place)
        low, high = (float(values.min()), float(values.max())) if len(values) else (0.0, 0.0)
        stops = ticks(low, high, 150, 1 if (values[:500] % 1 == 0).all() and high - low > 1 else 0)
        return (stops[0], stops[-1], len(stops) - 1) if len(stops) > 1 else (low - 1, high + 1, 100)

    def _bind(self, widget: _InputRow, number: int) -> None:
        columns, probe = self.frame.experiment.dataset.input_columns, self.frame.view.probe
        if number >= len(self._others) or (place := self._others[number]) >= len(columns):
            return
        widget.place, (name, categories) = place, columns[place]
        if place not in self._spans:
            self._spans[place] = self._span(place)
        widget.name.setText(name)
        widget.slider.setAccessibleName(name)
        widget.slider.set_span(*self._spans[place])
        widget.slider.show_value(probe[place])
        low, high, _ = self._spans[place]
        text = (
            categories[int(probe[place])]
            if categories
            else brief(probe[place], max(4, 3 + shared_digits(high, high - low)))
        )
        widget.value.setText(text)
        widget.value.setMinimumWidth(0 if categories else round(text_width(text, 12)) + 2)

    def _list_inputs(self, side: int, menu: QMenu) -> None:
        axes = self.frame.view.axes
        for place, (name, _) in enumerate(self.frame.experiment.dataset.input_columns):
            other = axes[side] if place == axes[1 - side] else axes[1 - side]
            chosen = (other, place) if side else (place, other)
            entry(menu, name, partial(self.outbox.adjust, axes=chosen, bounds=None), checked=place == axes[side])

    def _list_targets(self, menu: QMenu) -> None:
        for place, (name, _) in enumerate(self.frame.experiment.dataset.target_columns):
            entry(
                menu,
                name,
                partial(self.outbox.adjust, output=place, bounds=None),
                checked=place == self.frame.view.output,
            )
