"""The Network view of a convolutional network."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QScrollArea, QWidget

from nnsim.analysis.convolutional.stages import stage_on_show
from nnsim.analysis.convolutional.view_state import Spot, chosen_spot
from nnsim.analysis.frame import Frame
from nnsim.model.notation import counted
from nnsim.ui.kit.theme import px
from nnsim.ui.kit.view import Needs, Outbox, View, differs, is_steady
from nnsim.ui.kit.widgets.boxes import column, discard
from nnsim.ui.kit.widgets.buttons import Button
from nnsim.ui.kit.widgets.text import CENTRE, Readout
from nnsim.ui.views.convolutional.frames import network_in, picture_parts
from nnsim.ui.views.convolutional.network.canvas import LayersCanvas
from nnsim.ui.views.convolutional.network.header import LayerHeader, insert_button
from nnsim.ui.views.convolutional.network.layout import HEADER, arranged, width_of


def _shown(frame: Frame) -> tuple[object, ...]:
    return frame.experiment.network, frame.view.own, frame.view.showing, frame.health, *picture_parts(frame)


def _followed(frame: Frame) -> Spot:
    """The map that has to be in view."""
    stage = stage_on_show(frame, network_in(frame), spot := chosen_spot(frame.view))
    return Spot(stage.layer) if stage else Spot(*spot[:2])


class ConvNetworkView(View):
    def __init__(self, outbox: Outbox) -> None:
        super().__init__(outbox)
        self.canvas, self.headers, self.inserts = LayersCanvas(outbox), list[LayerHeader](), list[Button]()
        self._ends = [Readout("muted", 12, align=CENTRE) for _ in range(2)]
        for end, title in zip(self._ends, ("Input", "Output"), strict=True):
            end.setParent(self.canvas)
            end.setText(title)
        self._area = QScrollArea()
        self._area.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._area.setWidget(self.canvas)
        self._is_figure, self._kinds = False, [type(None)]
        self.setLayout(column(self._area, margins=(1, 5, 1, 3)))
        self.setFocusProxy(self.canvas)

    def needs(self) -> Needs:
        return Needs(px(420), px(220))

    def figure(self) -> QWidget:
        self._is_figure = True
        return self.canvas

    def redraw(self, old: Frame | None, new: Frame) -> None:
        self.canvas.frame, network = new, network_in(new)
        if not is_steady(old, new):
            if (kinds := list(map(type, network.architecture.layers))) != self._kinds:
                self._build(kinds)
            for header in self.headers:
                header.display(new)
            for insert in self.inserts:
                insert.setVisible(not self._is_figure and "layers" not in new.hidden)
            before = old and (network_in(old).architecture, old.experiment.dataset.classes)
            if before != (network.architecture, new.experiment.dataset.classes):
                self._arrange()
            if old and _followed(old) != _followed(new):
                self._area.ensureVisible(*self.canvas.place_of(_followed(new)).center().toPoint().toTuple())
            stage = stage_on_show(new, network, chosen_spot(new.view))
            usual = f"{network.outline} · {counted(network.parameters.size, 'parameter')}"
            self.note("From this layer on, maps show δ" if stage and stage.phase == "backward" else usual)
        if differs(old, new, _shown):
            self.canvas.update(self.canvas.rect().adjusted(0, px(HEADER - 4), 0, 0))  # the controls stay as they are

    def resizeEvent(self, event: QResizeEvent) -> None:
        if self.canvas.columns:
            self._arrange()

    def _build(self, kinds: list[type]) -> None:
        discard([*self.headers, *self.inserts])
        self._kinds = kinds
        self.headers = [LayerHeader(self.outbox, layer, kind, self._is_figure) for layer, kind in enumerate(kinds)]
        self.inserts = [insert_button(self, place) for place in range(len(kinds) + 1)]
        for widget in (*self.headers, *self.inserts):
            widget.setParent(self.canvas)
            widget.show()

    def _arrange(self) -> None:
        frame = self.canvas.frame
        width, height = self.width() - 2 * px(1), self.height() - px(5) - px(3)
        columns, is_narrow = arranged(network_in(frame), frame.experiment.dataset.classes, width, height)
        if width_of(columns) > width and not self._is_figure:
            height -= self._area.horizontalScrollBar().sizeHint().height()
            columns, is_narrow = arranged(network_in(frame), frame.experiment.dataset.classes, width, height)
        self.canvas.resize(max(width, width_of(columns)), height)
        self.canvas.lay_out(columns)
        for end, own in zip(self._ends, (columns[0], columns[-1]), strict=True):
            end.setGeometry(round(own.left + own.width / 2) - px(24), 0, px(48), px(20))
        for header, own in zip(self.headers, columns[1:], strict=False):
            header.arrange(network_in(frame), is_narrow)
            header.move(round(own.left + (own.width - header.width()) / 2), 0)
        for insert, before, after in zip(self.inserts, columns, columns[1:], strict=False):
            middle = (before.left + before.width + after.left) / 2
            insert.setFixedWidth(min(px(19), int(after.left - before.left - before.width)))
            insert.move(round(middle - insert.width() / 2), px(27))
