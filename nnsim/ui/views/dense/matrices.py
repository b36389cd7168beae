"""The Matrices view: one layer as A = WᵀY + B and Y = φ(A), with the numbers at the probe."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from PySide6.QtCore import QAbstractTableModel, Qt
from PySide6.QtGui import QColor, QResizeEvent
from PySide6.QtWidgets import QLabel, QMenu, QWidget

from nnsim.analysis.dense.signals import layer_title, row_text, signals_at
from nnsim.analysis.dense.view_state import dense_state
from nnsim.analysis.frame import Frame
from nnsim.analysis.view_state import neighbouring_point, probe_on
from nnsim.engine.activations import ACTIVATIONS
from nnsim.engine.names import Flags, Floats
from nnsim.errors import NnsimError
from nnsim.files.pasted import pasted_numbers
from nnsim.model.dense.network import Neuron, Parameter
from nnsim.model.edits import weights
from nnsim.model.edits.change import change
from nnsim.model.notation import rounded, typed_number
from nnsim.ui.kit.drawing.canvas import text_width
from nnsim.ui.kit.drawing.shades import shade_signed
from nnsim.ui.kit.guard import Guarded
from nnsim.ui.kit.theme import colour, figures_font, px
from nnsim.ui.kit.view import Needs, Outbox, View, differs
from nnsim.ui.kit.widgets.boxes import boxed, column, row
from nnsim.ui.kit.widgets.buttons import Button, Picker, entry
from nnsim.ui.kit.widgets.grid import NO_INDEX, VALUE, Grid, Index, Role, TypedOnly
from nnsim.ui.kit.widgets.text import CENTRE, Readout, label
from nnsim.ui.views.dense.graph.editor import type_inputs

_LEAST_GAP = 14


class MatrixCells(Guarded, QAbstractTableModel):
    def __init__(self, typed: Callable[[int, int, str], None]) -> None:
        super().__init__()
        self.values: Floats = np.zeros((0, 0))
        self.locks: Flags = np.zeros((0, 0), bool)
        self.decimals = 2
        self.strong_row: int | None = None
        self.editable = False
        self._typed = typed

    def show_values(self, values: Floats, locks: Flags | None) -> None:
        reshaped = values.shape != self.values.shape
        if reshaped:
            self.beginResetModel()
        self.values, self.locks = values, np.zeros(values.shape, bool) if locks is None else locks
        with np.errstate(all="ignore"):
            self._inks = shade_signed(values / max(1.0, np.abs(values).max(initial=0)), strength=0.55)
        if reshaped:
            self.endResetModel()

    def rowCount(self, parent: Index = NO_INDEX) -> int:
        return int(self.values.shape[0])

    def columnCount(self, parent: Index = NO_INDEX) -> int:
        return int(self.values.shape[1])

    def flags(self, index: Index) -> Qt.ItemFlag:
        usual = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable
        return usual | Qt.ItemFlag.ItemIsEditable if self.editable else usual

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        cell = index.row(), index.column()
        if role == Role.DisplayRole:
            return rounded(self.values[cell], self.decimals)
        if role == Role.BackgroundRole:
            return QColor(*int(self._inks[cell]).to_bytes(4, "little"))
        if role == Role.TextAlignmentRole:
            return CENTRE
        if role == Role.FontRole and cell[0] == self.strong_row:
            return figures_font(12, bold=True)
        if role == Role.ForegroundRole and self.locks[cell]:
            return colour("muted")
        if role in (Role.EditRole, Role.ToolTipRole):
            return f"{self.values[cell]:z.12g}" + (" (locked)" if role == Role.ToolTipRole and self.locks[cell] else "")
        return float(self.values[cell]) if role == VALUE else None

    def setData(self, index: Index, value: Any, role: int = Role.EditRole) -> bool:
        self._typed(index.row(), index.column(), str(value))
        return True


class Matrix(Grid):
    def __init__(
        self, owner: MatricesView, name: str, parameter_at: Callable[[int, int], Parameter] | None = None
    ) -> None:
        self.cells = MatrixCells(self._type)
        super().__init__(name, self.cells)
        self._owner, self._parameter_at = owner, parameter_at
        self.setItemDelegate(TypedOnly(self))
        self.horizontalHeader().hide()
        self.verticalHeader().hide()
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setStyleSheet(f"QTableView {{ border: solid {colour('text').name()}; border-width: 0 2px; }}")
        self.selectionModel().currentChanged.connect(self._point_out)

    def paste_text(self, text: str) -> None:
        """From the first selected cell on, or from the corner where the numbers fill the whole matrix."""
        owner, shape = self._owner, self.cells.values.shape
        try:
            if self._parameter_at is None and not self.cells.editable:
                raise NnsimError("Only W, B and the inputs X can be changed. The other matrices follow from them.")
            values = pasted_numbers(text, shape)
            spans = self.spans() if values.shape != shape else []
            top, left = (spans[0].top(), spans[0].left()) if spans else (0, 0)
            if top + values.shape[0] > shape[0] or left + values.shape[1] > shape[1]:
                raise NnsimError(
                    f"These are {values.shape[0]} rows of {values.shape[1]} numbers, "
                    "but from the selected cell there is "
                    f"room for {shape[0] - top} rows of {shape[1] - left}. Each row belongs to one neuron."
                )
            if self._parameter_at:
                owner.outbox.edit(change(weights.paste_block, self._parameter_at(top, left), values.T))
            else:
                type_inputs(owner.outbox, owner.frame, dict(enumerate(values[:, 0].tolist(), top)))
        except NnsimError as error:
            owner.outbox.complain(str(error))

    def _type(self, row: int, column: int, text: str) -> None:
        try:
            if self._parameter_at:
                self._owner.outbox.edit(
                    change(weights.set_parameters, {self._parameter_at(row, column): typed_number(text)})
                )
            else:
                type_inputs(self._owner.outbox, self._owner.frame, {row: typed_number(text)})
        except NnsimError as error:
            self._owner.outbox.complain(str(error))

    def _point_out(self, index: Index) -> None:
        if self._parameter_at and index.isValid() and not self._owner.is_redrawing:
            parameter = self._parameter_at(index.row(), index.column())
            self._owner.outbox.adjust(neuron=parameter.neuron, parameter=parameter)


def _shown(frame: Frame) -> tuple[object, ...]:
    experiment, view, dense = frame.experiment, frame.view, dense_state(frame.view)
    return (
        *(experiment.network, experiment.encoding),
        *(view.probe, view.decimals, view.selection),
        *(dense.neuron, dense.parameter, dense.muted),
    )


class MatricesView(View):
    calm_seconds = 0.12

    def __init__(self, outbox: Outbox) -> None:
        super().__init__(outbox)
        self.layer, self.is_redrawing = 0, False
        self.w = Matrix(self, "Weights, a row for each neuron", lambda j, i: Parameter(self.layer, j, i))
        self.b = Matrix(self, "Biases", lambda j, _: Parameter(self.layer, j))
        self.received, self.a, self.given = Matrix(self, "Inputs"), Matrix(self, "Sums"), Matrix(self, "Outputs")
        self._matrices = (self.w, self.received, self.b, self.a, self.given)
        self._titles = [QLabel(alignment=CENTRE, textFormat=Qt.TextFormat.RichText) for _ in self._matrices]
        self._signs = [label(sign, "muted", 15) for sign in ("×", "+", "=", "→")]
        self.w.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAsNeeded)
        self.given.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAsNeeded)
        for one in (self.w, self.b, self.a, self.given):
            for other in {self.w, self.b, self.a, self.given} - {one}:
                one.verticalScrollBar().valueChanged.connect(other.verticalScrollBar().setValue)
        self.w.horizontalScrollBar().valueChanged.connect(self.received.verticalScrollBar().setValue)

        self.picker = Picker("Layer", "The layer whose matrices are shown.", self._list_layers, "Hidden 12")
        self._where = Readout("muted", 12)
        previous = Button(
            "Previous point", "Feed in the point before this one.", partial(self._feed, -1), "chevron-left", "quiet"
        )
        following = Button("Next point", "Feed in the next point.", partial(self._feed, 1), "chevron-right", "quiet")
        for button in (previous, following):
            self.control("", button, lambda frame: "" if len(frame.experiment.dataset) else "There are no points.")
        self._rule = QLabel(textFormat=Qt.TextFormat.RichText, alignment=CENTRE)
        self._stage = QWidget()
        for widget in (*self._matrices, *self._titles, *self._signs):
            widget.setParent(self._stage)
        top = boxed(row(self.picker, previous, following, (self._where, 1), gap=4))
        self.setLayout(column(top, (self._stage, 1), self._rule, gap=2, margins=(10, 6, 12, 6)))
        self.setFocusProxy(self.w)

    def figure(self) -> QWidget:
        for button in self.findChildren(Button):
            button.setVisible(button is self.picker)
        return self

    def redraw(self, old: Frame | None, new: Frame) -> None:
        if not new.ready or not (differs(old, new, _shown) or (old and old.rules is not new.rules)):
            return
        network, view = new.experiment.network, new.view
        dense = dense_state(view)
        layer = max(dense.neuron.layer, 0) if dense.neuron else 0
        if layer != self.layer or (
            differs(old, new, lambda f: dense_state(f.view).neuron) and not self.w.hasFocus() and not self.b.hasFocus()
        ):
            for matrix in self._matrices:
                matrix.reset()  # also closes an editor, whose cell would now be another layer's
        self.layer, self.is_redrawing = layer, True
        signals = signals_at(new.pictured, view.probe)
        block, locks = network.blocks(network.parameters)[layer].T, network.blocks(network.locks)[layer].T
        columns = [
            (signals.outputs[layer], None),
            (block[:, -1], locks[:, -1:]),
            (signals.sums[layer], None),
            (signals.outputs[layer + 1], None),
        ]
        contents = [(block[:, :-1], locks[:, :-1]), *((values[:, None], mask) for values, mask in columns)]
        for matrix, (values, mask) in zip(self._matrices, contents, strict=True):
            cells = matrix.cells
            is_weights = matrix in (self.w, self.b) and "weights" not in new.rules.locked
            cells.decimals, cells.editable = view.decimals, is_weights or (matrix is self.received and not layer)
            cells.strong_row = (
                dense.neuron.place if dense.neuron and (dense.neuron.layer < 0) == (matrix is self.received) else None
            )
            cells.show_values(values, mask)
            matrix.viewport().update()
        if dense.parameter and differs(old, new, lambda f: dense_state(f.view).parameter):
            matrix = self.b if dense.parameter.source is None else self.w
            if matrix.currentIndex() != (
                cell := matrix.cells.index(dense.parameter.place, dense.parameter.source or 0)
            ):
                matrix.setCurrentIndex(cell)
        self.is_redrawing = False
        self._write_titles(new)
        self._arrange()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._arrange()

    def _write_titles(self, frame: Frame) -> None:
        network, layer, dataset = frame.experiment.network, self.layer, frame.experiment.dataset
        inputs, neurons = network.sizes[layer : layer + 2]
        before = f"Y<sup>({layer})</sup>" if layer else "X"
        symbols = ("W<sup>T</sup>", before, "B", "A", f"Y<sup>({layer + 1})</sup>")
        shapes = (f"{neurons}×{inputs}", f"{inputs}×1", *[f"{neurons}×1"] * 3)
        for title, symbol, shape in zip(self._titles, symbols, shapes, strict=True):
            title.setText(f'<b>{symbol}</b><br><small style="color: {colour("muted").name()}">{shape}</small>')
        self._rule.setText(
            f"A = {symbols[0]}{before} + B &nbsp; &nbsp; {symbols[4]} "
            f"= {ACTIVATIONS[network.activations[layer]].title}(A)"
        )
        self.picker.show_value(layer_title(network, layer))
        rows = dataset.rows_of(frame.view.selection[:2])
        on_point = len(rows) == 1 and probe_on(dataset, rows[0]) == frame.view.probe
        name = f"Point {rows[0] + 1}" if on_point else "Probe"
        kind = f", {dataset.classes[dataset.labels[rows[0]]]}" if on_point and dataset.classes else ""
        self._where.setText(f"{name}{kind}: {row_text(frame.experiment, frame.view.probe, frame.view.decimals)}")
        self.note("Type in W, B or X, or paste from a spreadsheet")

    def needs(self) -> Needs:
        sizes = self.frame.experiment.network.sizes
        width = (min(max(sizes[:-1]), 4) + 4) * self._cell_width() + px(4 * _LEAST_GAP + 26) + 20
        return Needs(width, px(116 + 22 * min(max(sizes), 5)))

    def _cell_width(self) -> int:
        largest = max(float(np.abs(matrix.cells.values).max(initial=0)) for matrix in self._matrices)
        digits = rounded(-max(largest, 1.0), self.w.cells.decimals)
        return round(text_width("−" + "0" * (len(digits) - 2) + ".", 12, bold=True)) + 7 + px(2)

    def _arrange(self) -> None:
        room, head, least = self._stage.size(), px(36), self._cell_width()
        shown = self.w.cells.values.shape[1] + 4
        cell = min(max((room.width() - px(4 * 22) - 20) // shown, least), least + px(12))
        gap = min(max((room.width() - shown * cell - 20) // 4, px(_LEAST_GAP)), px(22))
        neurons, inputs = self.w.cells.values.shape
        pitch = min(px(34), max(px(22), (room.height() - head - px(10)) // max(neurons, inputs, 1)))
        fitting = max(1, (room.height() - head - px(10)) // pitch)
        across = max(1, min(inputs, (room.width() - 4 * (cell + gap + 4) - 4 - px(10) * (neurons > fitting)) // cell))
        widths = [across * cell + 4, *[cell + 4] * 3, cell + 4 + px(10) * (neurons > fitting)]
        x, middle = max(0, (room.width() - sum(widths) - 4 * gap) // 2), (room.height() + head - px(10)) // 2
        for place, (matrix, width) in enumerate(zip(self._matrices, widths, strict=True)):
            height = min(matrix.cells.rowCount(), fitting) * pitch
            matrix.horizontalHeader().setDefaultSectionSize(cell)
            matrix.verticalHeader().setDefaultSectionSize(pitch)
            matrix.setGeometry(x, middle - height // 2, width, height + px(10) * (matrix is self.w and across < inputs))
            self._titles[place].setGeometry(x, middle - height // 2 - head, width, head)
            if place < len(self._signs):
                self._signs[place].setAlignment(CENTRE)
                self._signs[place].setGeometry(x + width, middle - gap // 2, gap, gap)
            x += width + gap

    def _list_layers(self, menu: QMenu) -> None:
        network = self.frame.experiment.network
        for layer in range(network.depth):
            choose = partial(self.outbox.adjust, neuron=Neuron(layer, 0), parameter=None)
            entry(menu, layer_title(network, layer), choose, checked=layer == self.layer)

    def _feed(self, way: int) -> None:
        self.outbox.adjust(**neighbouring_point(self.frame.experiment.dataset, self.frame.view, way))
