"""The graph itself: it paints the network, and turns the mouse and the keys into edits."""

from dataclasses import dataclass, field

from PySide6.QtCore import QEvent, QPointF, QRectF, QSizeF, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter, QResizeEvent, QWheelEvent

from nnsim.analysis.field import effort
from nnsim.analysis.frame import Frame
from nnsim.analysis.signals import neuron_title, output_titles, parameter_title
from nnsim.analysis.walkthrough.example import worked_on_show
from nnsim.analysis.walkthrough.stages import stage_on_show
from nnsim.model.edits import weights
from nnsim.model.edits.change import change
from nnsim.model.network import Neuron, Parameter
from nnsim.session.background import Job
from nnsim.ui.drawing.canvas import Canvas, is_exporting, text_width
from nnsim.ui.graph.edges import draw_connections, draw_edges, draw_halo, draw_numbers
from nnsim.ui.graph.editor import ParameterEditor, nudging
from nnsim.ui.graph.layout import Column, GraphLayout
from nnsim.ui.graph.menus import fill_part_menu
from nnsim.ui.graph.neurons import Portraits, draw_labels, draw_neurons, draw_signals, portraits
from nnsim.ui.theme import px
from nnsim.ui.view import Outbox, Pace, differs, is_steady
from nnsim.ui.widgets.boxes import row
from nnsim.ui.widgets.buttons import pop_up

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


class GraphCanvas(Canvas):
    arranged = Signal()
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
        self._plates: dict[Parameter, QRectF] = {}
        self._hovered: Parameter | None = None
        self._drag: _Drag | None = None
        self._scrolled: int | None = None  # the layer whose strip is being dragged
        self._pace = Pace()
        self._job = Job(self, self._take_faces)
        self.editor = ParameterEditor(outbox)
        self.editor.setParent(self)
        self.editor.setObjectName("chip")
        self.editor.setLayout(row(self.editor.field, self.editor.lock, self.editor.cut_button(), gap=0, margins=1))
        self.editor.hide()

    def show_frame(self, old: Frame | None, new: Frame) -> None:
        self.frame, network, view = new, new.experiment.network, new.view
        reshaped = old is None or old.experiment.network.sizes != network.sizes
        if reshaped:
            self._hovered = self._drag = None
        if reshaped or differs(old, new, "dataset", "encoding"):
            self._arrange()
        if not is_steady(old, new):
            stage = stage_on_show(new)
            if stage and stage.place is not None and differs(old, new, "walk"):
                self._reveal(Neuron(stage.layer, stage.place))
            if view.neuron and differs(old, new, "neuron"):
                self._reveal(view.neuron)
            if view.parameter and view.parameter.source is not None and differs(old, new, "parameter"):
                self._reveal(Neuron(view.parameter.layer - 1, view.parameter.source))
        paused = old is not None and old.running and not new.running
        if is_steady(old, new):
            if sum(network.sizes) <= _FEW_NEURONS or self._pace.is_due(new, _PICTURE_SECONDS):
                self._compute(True)
        elif (
            paused
            or new.running
            or differs(old, new, "network", "dataset", "encoding", "bounds", "probe", "axes", "muted")
        ):
            self._compute(False)
        self._place_editor()
        self.update()

    def paint(self, painter: QPainter) -> None:
        if not hasattr(self, "frame"):
            return
        frame, layout, faces = self.frame, self.places, self._faces
        stage, hovered = stage_on_show(frame), None if is_exporting() else self._hovered
        for parameter in {frame.view.parameter, hovered}:
            if parameter:
                draw_halo(painter, layout, parameter)
        if (neuron := frame.view.hover or frame.view.neuron) and not frame.running:
            draw_connections(painter, layout, neuron)
        draw_edges(painter, layout, frame, stage)
        draw_neurons(painter, layout, frame, faces, stage)
        draw_labels(painter, layout, frame, faces, self.width())
        draw_signals(painter, layout, frame, faces, stage, worked_on_show(frame))
        edited = frame.view.parameter if self.editor.isVisible() else None
        self._plates = draw_numbers(painter, layout, frame, hovered, edited, QRectF(self.editor.geometry()))

    def resizeEvent(self, event: QResizeEvent) -> None:
        if hasattr(self, "frame"):
            self._arrange()
            self._compute(False)
            self._place_editor()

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
        if was_editing:
            self._focus_editor()

    def leaveEvent(self, event: QEvent) -> None:
        if hasattr(self, "frame"):
            self._hover(None, False)

    def wheelEvent(self, event: QWheelEvent) -> None:
        """Over a wide layer it scrolls. Elsewhere it changes the selected weight, or the one under the mouse."""
        notches = (event.angleDelta().y() or event.angleDelta().x()) / 120
        column = self.places.column_at(event.position())
        if column and column.strip and not self._hovered:
            self._scroll(column, column.places.start - (round(notches) or (notches > 0) - (notches < 0)))
        elif parameter := self.frame.view.parameter or self._hovered:
            fine = event.modifiers() & Qt.KeyboardModifier.ShiftModifier
            self._outbox.edit(nudging(parameter, notches / 10 if fine else notches))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        network, view, key = self.frame.experiment.network, self.frame.view, Qt.Key(event.key())
        neuron = view.neuron or Neuron(0, 0)
        if key in (Qt.Key.Key_Up, Qt.Key.Key_Down) and view.parameter:
            self._outbox.edit(nudging(view.parameter, -_MOVES[key][1]))
        elif key in _MOVES:
            layer = min(max(neuron.layer + _MOVES[key][0], 0), network.depth - 1)
            place = min(max(neuron.place + _MOVES[key][1], 0), network.sizes[layer + 1] - 1)
            self._outbox.adjust(neuron=Neuron(layer, place), parameter=None)
        elif key in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and neuron.layer >= 0:
            own = network.parameters_of(neuron)
            following = own.index(view.parameter) + 1 if view.parameter in own else 0
            self._outbox.adjust(neuron=neuron, parameter=own[following % len(own)])
            self._focus_editor()
        elif key == Qt.Key.Key_Menu:
            part, at = view.parameter or neuron, self.rect().center()
            pop_up(self, lambda menu: fill_part_menu(menu, self.frame, self._outbox, part), at)
        else:
            event.ignore()

    def _part_at(self, at: QPointF) -> Neuron | Parameter | None:
        network = self.frame.experiment.network
        written = next((p for p, plate in self._plates.items() if p != self._hovered and plate.contains(at)), None)
        return written if written and network.has(written) else self.places.part_at(at, self._hovered)

    def _hover(self, part: Neuron | Parameter | None, on_strip: bool) -> None:
        experiment = self.frame.experiment
        parameter, neuron = (part, None) if isinstance(part, Parameter) else (None, part)
        if parameter != self._hovered:
            self._hovered = parameter
            self.update()
        if neuron != self.frame.view.hover:
            self._outbox.adjust(hover=neuron)
        hint = "Drag here, or use the wheel, to see the layer's other neurons." if on_strip else ""
        if parameter:
            hint = (
                f"{parameter_title(experiment.network, parameter)}. Click to type, "
                "drag up or down, or use the wheel. Right-click to lock or cut."
            )
        elif neuron:
            hint = (
                f"{neuron_title(experiment, neuron)}. Click to inspect it. Right-click to switch it off or remove it."
            )
        self._outbox.hinted.emit(hint)
        pointer = Qt.CursorShape.PointingHandCursor if neuron or on_strip else Qt.CursorShape.ArrowCursor
        self.setCursor(Qt.CursorShape.SizeVerCursor if parameter else pointer)

    def _arrange(self) -> None:
        experiment = self.frame.experiment
        names = experiment.encoding.titles(experiment.dataset)[:40]
        left = max([px(30), *(text_width(name, 14 if len(name) < 7 else 11.5) for name in names)]) + px(14)
        right = max([px(40), *(text_width(name) + px(13) for name in output_titles(experiment))]) + px(14)
        labels = (min(left, self.width() * 0.26), min(right, self.width() * 0.22))
        self.places = GraphLayout(experiment.network.sizes, QSizeF(self.size()), labels, self._firsts)
        if self._faces and not self._fits(self._faces):
            self._faces = None
        self.arranged.emit()

    def _fits(self, faces: Portraits) -> bool:
        sizes = tuple(map(len, faces.signals.outputs))
        return sizes == self.frame.experiment.network.sizes and faces.places == [c.places for c in self.places.columns]

    def _reveal(self, neuron: Neuron) -> None:
        column = self.places.columns[neuron.layer + 1]
        self._scroll(column, min(max(column.places.start, neuron.place - len(column.places) + 1), neuron.place))

    def _scroll(self, column: Column, first: int) -> None:
        if first != column.places.start:
            self._firsts[column.layer] = first
            self._arrange()
            self._compute(False)
            self._place_editor()
            self.update()

    def _compute(self, steady: bool) -> None:
        frame, places = self.frame, [column.places for column in self.places.columns]
        if frame.ready:
            side = 24 if frame.running or self.places.node < 36 else 40
            quick = side * side * effort(frame.experiment.network) < _QUICK_NANOSECONDS
            self._job.start(lambda: [portraits(frame, places, 96 if is_exporting() else side)], quick, steady)

    def _take_faces(self, faces: Portraits) -> None:
        if self._fits(faces):
            self._faces = faces
            self.update()

    def _place_editor(self) -> None:
        parameter = self.frame.view.parameter
        at = (
            None
            if parameter is None or is_exporting() or "weights" in self.frame.rules.hidden
            else self.places.anchor(parameter)
        )
        if parameter is None or at is None:
            if self.editor.field.hasFocus():
                self.setFocus()
            self.editor.hide()
            return
        self.editor.show_parameter(self.frame, parameter)
        size = self.editor.sizeHint()
        x = at.x() - (size.width() + px(8) if parameter.source is None else size.width() / 2)
        corner = (
            min(max(x, 0), self.width() - size.width()),
            min(max(at.y() - size.height() / 2, 0), self.height() - size.height()),
        )
        self.editor.setGeometry(round(corner[0]), round(corner[1]), size.width(), size.height())
        self.editor.show()

    def _focus_editor(self) -> None:
        if self.editor.isVisible():
            self.editor.field.setFocus()
            self.editor.field.selectAll()
