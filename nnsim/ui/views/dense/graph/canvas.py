"""The graph itself: it paints the network, and turns the mouse and the keys into edits."""

from dataclasses import dataclass, field
from itertools import pairwise

from PySide6.QtCore import QEvent, QPointF, QRectF, QSizeF, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter, QResizeEvent, QWheelEvent

from nnsim.analysis.dense.signals import neuron_title, output_titles, parameter_title
from nnsim.analysis.dense.view_state import dense_state
from nnsim.analysis.dense.walkthrough.example import worked_on_show
from nnsim.analysis.dense.walkthrough.stages import stage_on_show
from nnsim.analysis.frame import Frame
from nnsim.model.dense.network import Neuron, Parameter
from nnsim.model.edits import weights
from nnsim.model.edits.change import change
from nnsim.model.experiment import Experiment
from nnsim.session.background import Job
from nnsim.ui.kit.drawing.canvas import Canvas, is_exporting, text_width
from nnsim.ui.kit.theme import pen, px
from nnsim.ui.kit.view import Outbox, Pace, differs, is_steady
from nnsim.ui.kit.widgets.boxes import row
from nnsim.ui.kit.widgets.buttons import pop_up
from nnsim.ui.views.dense.graph.edges import draw_connections, draw_edges, draw_halo, draw_numbers, widest_number
from nnsim.ui.views.dense.graph.editor import InputEditor, ParameterEditor, nudging
from nnsim.ui.views.dense.graph.labels import Label, free_spot, lone_label, place_labels
from nnsim.ui.views.dense.graph.layout import GraphLayout, LayerColumn
from nnsim.ui.views.dense.graph.menus import fill_part_menu
from nnsim.ui.views.dense.graph.neurons import Portraits, draw_labels, draw_neurons, draw_signals, portraits

_QUICK_NANOSECONDS = 1_000_000
_PICTURE_SECONDS, _FEW_NEURONS = 0.04, 9  # the pictures in more neurons than this do not follow every frame
_MOVES = {Qt.Key.Key_Left: (-1, 0), Qt.Key.Key_Right: (1, 0), Qt.Key.Key_Up: (0, -1), Qt.Key.Key_Down: (0, 1)}


@dataclass
class _Drag:
    parameter: Parameter
    last: QPointF
    value: float
    moved: bool = False
    key: object = field(default_factory=object)


def _shown(frame: Frame) -> tuple[object, ...]:
    experiment, view, dense = frame.experiment, frame.view, dense_state(frame.view)
    return (
        *(experiment.network, experiment.dataset, experiment.encoding),
        *(view.bounds, view.probe, view.axes),
        dense.muted,
    )


class GraphCanvas(Canvas):
    arranged, numbered = Signal(), Signal()
    frame: Frame
    places: GraphLayout

    def __init__(self, outbox: Outbox) -> None:
        super().__init__("Network graph")
        self.setAccessibleDescription("The arrow keys choose a neuron, and Enter edits its weights one after another.")
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setMinimumSize(px(200), px(110))
        self._outbox = outbox
        self._firsts: dict[int, int] = {}
        self._faces: Portraits | None = None
        self.labels: dict[Parameter, Label] = {}
        self._labelled: tuple[object, ...] = ()  # what the labels were placed for
        self._widest = ""
        self._editor_at: tuple[object, QPointF] = (None, QPointF())  # what it was placed for, and what it points at
        self.hovered: Parameter | None = None
        self._drag: _Drag | None = None
        self._scrolled: int | None = None  # the layer whose strip is being dragged
        self._pace = Pace()
        self._job = Job(self, self._take_faces)
        self.editor, self.input_editor = ParameterEditor(outbox), InputEditor(outbox)
        self.editor.setLayout(row(self.editor.field, self.editor.lock, self.editor.cut_button(), gap=0, margins=1))
        for editor in (self.editor, self.input_editor):
            editor.setParent(self)
            editor.setObjectName("chip")
            editor.hide()

    @property
    def lacks_numbers(self) -> bool:
        """Whether all the numbers are asked for, and some have no room."""
        columns = self.places.columns
        drawn = sum((len(before.places) + 1) * len(after.places) for before, after in pairwise(columns))
        return dense_state(self.frame.view).all_numbers and len(self.labels) < drawn

    def show_frame(self, old: Frame | None, new: Frame) -> None:
        self.frame, network, view = new, new.experiment.network, new.view
        reshaped = old is None or old.experiment.network.sizes != network.sizes
        if reshaped:
            self.hovered = self._drag = None
        if reshaped or differs(
            old, new, lambda f: (f.experiment.dataset, f.experiment.encoding, dense_state(f.view).all_numbers)
        ):
            self._arrange()
        dense = dense_state(view)
        if not is_steady(old, new):
            stage = stage_on_show(new)
            if stage and stage.place is not None and differs(old, new, lambda f: dense_state(f.view).walk):
                self._reveal(Neuron(stage.layer, stage.place))
            if dense.neuron and differs(old, new, lambda f: dense_state(f.view).neuron):
                self._reveal(dense.neuron)
            if (
                dense.parameter
                and dense.parameter.source is not None
                and differs(old, new, lambda f: dense_state(f.view).parameter)
            ):
                self._reveal(Neuron(dense.parameter.layer - 1, dense.parameter.source))
        paused = old is not None and old.running and not new.running
        if is_steady(old, new):
            if sum(network.sizes) <= _FEW_NEURONS or self._pace.is_due(new, _PICTURE_SECONDS):
                self._compute(True)
        elif paused or new.running or differs(old, new, _shown):
            self._compute(False)
        self._place_numbers()
        self.update()

    def paint(self, painter: QPainter) -> None:
        if not hasattr(self, "frame"):
            return
        frame, layout, faces = self.frame, self.places, self._faces
        stage, hovered = stage_on_show(frame), None if is_exporting() else self.hovered
        dense = dense_state(frame.view)
        for parameter in {dense.parameter, hovered}:
            if parameter:
                draw_halo(painter, layout, parameter)
        if (neuron := dense.hover or dense.neuron) and not frame.running:
            draw_connections(painter, layout, neuron)
        draw_edges(painter, layout, frame, stage, self.labels)
        draw_neurons(painter, layout, frame, faces, stage)
        draw_labels(painter, layout, frame, faces, self.width())
        draw_signals(painter, layout, frame, faces, stage, worked_on_show(frame))
        if editor := next((editor for editor in (self.editor, self.input_editor) if editor.isVisible()), None):
            painter.setPen(pen("accent", 1.2))
            painter.drawLine(self._editor_at[1], QRectF(editor.geometry()).center())
        labels = self.labels
        if hovered and hovered not in labels and (lone := lone_label(layout, hovered, self._widest)):
            labels = labels | {hovered: lone}
        draw_numbers(painter, frame, labels)

    def resizeEvent(self, event: QResizeEvent) -> None:
        if hasattr(self, "frame"):
            self._arrange()
            self._compute(False)
            self._place_numbers()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        at, part = event.position(), self._part_at(event.position())
        if column := self.places.strip_at(at):
            self._scrolled = column.layer
            self.mouseMoveEvent(event)
        elif event.button() == Qt.MouseButton.RightButton:
            if part is not None:
                pop_up(self, lambda menu: fill_part_menu(menu, self.frame, self._outbox, part), at.toPoint())
        elif isinstance(part, Parameter):
            self._outbox.held.emit(part)
            self._outbox.adjust(neuron=part.neuron, parameter=part)
            self._drag = _Drag(part, at, self.frame.experiment.network.value(part))
        else:
            self._outbox.adjust(neuron=part, parameter=None)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        at = event.position()
        if self._scrolled is not None and self._scrolled + 1 < len(self.places.columns):
            column = self.places.columns[self._scrolled + 1]
            if strip := column.strip:
                self._scroll(
                    column, round((at.x() - strip.left()) / strip.width() * column.size - len(column.places) / 2)
                )
        elif drag := self._drag:
            if drag.moved or (at - drag.last).manhattanLength() > px(4):
                fine = event.modifiers() & Qt.KeyboardModifier.ShiftModifier
                drag.value += (drag.last.y() - at.y()) * (0.002 if fine else 0.02)
                drag.last, drag.moved = at, True
                edit = change(weights.set_parameters, {drag.parameter: round(drag.value, 3 if fine else 2) + 0.0})
                self._outbox.edit(edit.within(drag.key))
        else:
            self._hover(self._part_at(at), self.places.strip_at(at) is not None)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        was_editing, self._drag, self._scrolled = self._drag is not None, None, None
        self._outbox.held.emit(None)
        if was_editing or isinstance(self._part_at(event.position()), Neuron):
            self._focus_editor()

    def leaveEvent(self, event: QEvent) -> None:
        if hasattr(self, "frame"):
            self._hover(None, False)

    def wheelEvent(self, event: QWheelEvent) -> None:
        """Over a wide layer it scrolls. Elsewhere it changes the selected weight, or the one under the mouse."""
        notches = (event.angleDelta().y() or event.angleDelta().x()) / 120
        column = self.places.column_at(event.position())
        if column and column.strip and not self.hovered:
            self._scroll(column, column.places.start - (round(notches) or (notches > 0) - (notches < 0)))
        elif parameter := dense_state(self.frame.view).parameter or self.hovered:
            fine = event.modifiers() & Qt.KeyboardModifier.ShiftModifier
            self._outbox.edit(nudging(parameter, notches / 10 if fine else notches))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        network, view, key = self.frame.experiment.network, self.frame.view, Qt.Key(event.key())
        dense = dense_state(view)
        neuron = dense.neuron or Neuron(0, 0)
        if key in (Qt.Key.Key_Up, Qt.Key.Key_Down) and dense.parameter:
            self._outbox.edit(nudging(dense.parameter, -_MOVES[key][1]))
        elif key in _MOVES:
            layer = min(max(neuron.layer + _MOVES[key][0], -bool(network.sizes[0])), network.depth - 1)
            place = min(max(neuron.place + _MOVES[key][1], 0), network.sizes[layer + 1] - 1)
            self._outbox.adjust(neuron=Neuron(layer, place), parameter=None)
        elif key in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and neuron.layer >= 0:
            own = network.parameters_of(neuron)
            following = own.index(dense.parameter) + 1 if dense.parameter in own else 0
            self._outbox.adjust(neuron=neuron, parameter=own[following % len(own)])
            self._focus_editor()
        elif key in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._focus_editor()
        elif key == Qt.Key.Key_Menu:
            part, at = dense.parameter or neuron, self.rect().center()
            pop_up(self, lambda menu: fill_part_menu(menu, self.frame, self._outbox, part), at)
        else:
            event.ignore()

    def _part_at(self, at: QPointF) -> Neuron | Parameter | None:
        written = next((parameter for parameter, label in self.labels.items() if label.contains(at)), None)
        return written or self.places.part_at(at, self.hovered)

    def _hover(self, part: Neuron | Parameter | None, on_strip: bool) -> None:
        experiment = self.frame.experiment
        parameter, neuron = (part, None) if isinstance(part, Parameter) else (None, part)
        if parameter != self.hovered:
            self.hovered = parameter
            self.numbered.emit()
            self.update()
        if neuron != dense_state(self.frame.view).hover:
            self._outbox.adjust(hover=neuron)
        hint = "Drag here, or use the wheel, to see the layer's other neurons." if on_strip else ""
        if parameter:
            hint = (
                f"{parameter_title(experiment.network, parameter)}. Click to type, "
                "drag up or down, or use the wheel. Right-click to lock or cut."
            )
        elif neuron:
            use = "type its value" if neuron.layer < 0 else "inspect it"
            hint = f"{neuron_title(experiment, neuron)}. Click to {use}. Right-click to switch it off or remove it."
        self._outbox.hinted.emit(hint)
        pointer = Qt.CursorShape.PointingHandCursor if neuron or on_strip else Qt.CursorShape.ArrowCursor
        self.setCursor(Qt.CursorShape.SizeVerCursor if parameter else pointer)

    @staticmethod
    def label_widths(experiment: Experiment) -> tuple[float, float]:
        """For the inputs' names and for the outputs'."""
        names = experiment.encoding.titles(experiment.dataset)[:40]
        left = max([px(30), *(text_width(name, 14 if len(name) < 7 else 11.5) for name in names)]) + px(14)
        right = max([px(44), *(text_width(name) + px(13) for name in output_titles(experiment))]) + px(14)
        return min(left, px(130)), min(right, px(110))

    def _arrange(self) -> None:
        experiment = self.frame.experiment
        left, right = self.label_widths(experiment)
        labels = (min(left, self.width() * 0.3), min(right, self.width() * 0.24))
        self.places = GraphLayout(
            experiment.network.sizes,
            QSizeF(self.size()),
            labels,
            self._firsts,
            dense_state(self.frame.view).all_numbers,
        )
        if self._faces and not self._fits(self._faces):
            self._faces = None
        self.arranged.emit()

    def _fits(self, faces: Portraits) -> bool:
        sizes = tuple(map(len, faces.signals.outputs))
        return sizes == self.frame.experiment.network.sizes and faces.places == [c.places for c in self.places.columns]

    def _reveal(self, neuron: Neuron) -> None:
        column = self.places.columns[neuron.layer + 1]
        self._scroll(column, min(max(column.places.start, neuron.place - len(column.places) + 1), neuron.place))

    def _scroll(self, column: LayerColumn, first: int) -> None:
        if first != column.places.start:
            self._firsts[column.layer] = first
            self._arrange()
            self._compute(False)
            self._place_numbers()
            self.update()

    def _compute(self, steady: bool) -> None:
        frame, places = self.frame, [column.places for column in self.places.columns]
        if frame.ready:
            side = 24 if frame.running or self.places.node < 36 else 40
            quick = side * side * frame.experiment.network.forward_cost < _QUICK_NANOSECONDS
            self._job.start(lambda: [portraits(frame, places, 96 if is_exporting() else side)], quick, steady)

    def _take_faces(self, faces: Portraits) -> None:
        if self._fits(faces):
            self._faces = faces
            self.update()

    def _place_numbers(self) -> None:
        frame, view = self.frame, self.frame.view
        self._widest = widest_number(self.places, frame)
        dense = dense_state(view)
        if (wanted := (self.places, self._widest, dense.all_numbers, dense.neuron)) != self._labelled:
            self._labelled, self.labels = wanted, place_labels(*wanted)
            self.numbered.emit()
        parameter = None if "weights" in frame.rules.hidden else dense.parameter
        neuron = dense.neuron if dense.neuron and dense.neuron.layer < 0 and frame.ready else None
        if parameter:
            self.editor.show_parameter(frame, parameter)
        elif neuron:
            self.input_editor.show_input(frame, neuron.place)
        label = self.labels.get(parameter) if parameter else None
        self._place_editor(self.editor, label.centre if label else parameter and self.places.anchor(parameter))
        centre = self.places.centre(neuron) if neuron and not parameter else None
        self._place_editor(self.input_editor, centre and centre + QPointF(0, self.places.node / 2))

    def _place_editor(self, editor: ParameterEditor | InputEditor, at: QPointF | None) -> None:
        """Near what it edits, but over no number and no neuron."""
        if at is None or is_exporting():
            if editor.field.hasFocus():
                self.setFocus()
            editor.hide()
            return
        if (wanted := (editor, at, editor.sizeHint(), self._labelled)) != self._editor_at[0]:
            taken = [self.places.box(QPointF(c.x, y)) for c in self.places.columns for y in c.heights.tolist()]
            taken += [label.outline.boundingRect() for label in self.labels.values()]
            editor.setGeometry(free_spot(QSizeF(editor.sizeHint()), at, QSizeF(self.size()), taken).toRect())
            self._editor_at = wanted, at
        editor.show()

    def _focus_editor(self) -> None:
        for editor in (self.editor, self.input_editor):
            if editor.isVisible():
                editor.field.setFocus()
                editor.field.selectAll()
