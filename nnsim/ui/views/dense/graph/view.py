"""The Network view: layer controls, graph and key together."""

from itertools import pairwise

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter, QResizeEvent
from PySide6.QtWidgets import QWidget

from nnsim.analysis.dense.signals import parameter_title
from nnsim.analysis.dense.view_state import dense_state
from nnsim.analysis.frame import Frame
from nnsim.model.choices import INITIALISERS
from nnsim.model.notation import counted
from nnsim.ui.kit.drawing.canvas import Canvas, draw_text, text_width
from nnsim.ui.kit.theme import colour, pen, px
from nnsim.ui.kit.view import Needs, Outbox, View, is_steady
from nnsim.ui.kit.widgets.boxes import boxed, column, row
from nnsim.ui.kit.widgets.buttons import Picker, Switch
from nnsim.ui.kit.widgets.number_field import NumberField, whole
from nnsim.ui.kit.widgets.text import CENTRE, label
from nnsim.ui.views.dense.graph.canvas import GraphCanvas
from nnsim.ui.views.dense.graph.header import Header
from nnsim.ui.views.dense.graph.layout import BIAS_ROOM, LEAST_PITCH
from nnsim.ui.views.weight_menus import fill_initialiser_menu, initialising


class _Key(Canvas):
    def paint(self, painter: QPainter) -> None:
        x, middle = self.width() - px(168) - text_width("weight", 11), self.height() / 2
        if x >= 0:
            self._paint_bias(painter, self._paint_weights(painter, x, middle), middle)
        elif self.width() >= px(50):  # the colours are easier to guess than the small circle
            self._paint_bias(painter, self.width() - px(50), middle)

    def _paint_weights(self, painter: QPainter, x: float, middle: float) -> float:
        for tone, text in (("", "weight"), ("negative", "−"), ("positive", "+")):
            if tone:
                painter.setPen(pen(tone, 3))
                painter.drawLine(QPointF(x, middle), QPointF(x + px(22), middle))
                x += px(27)
            draw_text(painter, QRectF(x, 0, text_width(text, 11), self.height()), text, "muted", 11)
            x += text_width(text, 11) + px(12)
        return x

    def _paint_bias(self, painter: QPainter, x: float, middle: float) -> None:
        painter.setPen(pen("faint"))
        painter.setBrush(colour("panel"))
        painter.drawEllipse(QPointF(x + px(9), middle), px(7), px(7))
        draw_text(painter, QRectF(x + px(2), 0, px(14), self.height()), "b", size=10, align=CENTRE)
        draw_text(painter, QRectF(x + px(21), 0, px(40), self.height()), "bias", "muted", 11)


class NetworkView(View):
    def __init__(self, outbox: Outbox) -> None:
        super().__init__(outbox)
        self.canvas, self.header = GraphCanvas(outbox), self.part(Header(outbox))
        self.canvas.arranged.connect(self._arrange_header)
        self.canvas.numbered.connect(self._write_note)
        hint = "How the weights are drawn before training. Choosing one starts again."
        self.initialiser = Picker(
            "Initialiser", hint, lambda menu: fill_initialiser_menu(menu, self.frame, outbox), "Small random"
        )
        hint = "The same seed always gives the same first weights and the same order of points."
        self.seed = NumberField(
            "Seed",
            hint,
            self._set_seed,
            "000",
            lambda n: self._set_seed(self.frame.experiment.settings.seed + round(n)),
        )
        self._captions = first, second = label("Start from", "muted", 12), label("Seed", "muted", 12)
        start = boxed(row(first, self.initialiser, second, self.seed, margins=(5, 2, 3, 2)))
        hint = "Write the weights, the biases and each neuron's output at the probe on the graph."
        self.numbers = Switch("Numbers", hint, lambda on: outbox.adjust(all_numbers=on))
        key = _Key("Key")
        key.setFixedHeight(px(26))
        self._controls_box = boxed(row(self.control("init", start), 4, self.numbers))
        footer = row(self._controls_box, (key, 1), margins=(5, 0, 6, 0))
        self.setLayout(column(self.header, (self.canvas, 1), footer, gap=0, margins=(2, 6, 2, 4)))
        self.setFocusProxy(self.canvas)

    def figure(self) -> QWidget:
        self._controls_box.hide()
        self.header.is_figure = True
        self.header.setFixedHeight(px(40))
        return self

    def resizeEvent(self, event: QResizeEvent) -> None:
        """Where the footer is narrow, its controls matter more than their captions."""
        for caption, least in zip(self._captions, (400, 335), strict=True):
            caption.setVisible(self.width() >= px(least))

    def figure_size(self, frame: Frame, usual: tuple[int, int]) -> tuple[int, int]:
        sizes = frame.experiment.network.sizes
        return max(usual[0], 150 * len(sizes)), max(usual[1], 90 + 40 * min(max(sizes), 16))

    def redraw(self, old: Frame | None, new: Frame) -> None:
        self.canvas.show_frame(old, new)
        if is_steady(old, new):
            return
        network, settings = new.experiment.network, new.experiment.settings
        before = old and (old.experiment.network.activations, old.rules, old.ready)
        if before != (network.activations, new.rules, new.ready):
            self._arrange_header()
        self.initialiser.show_value(INITIALISERS[settings.init].title)
        self.seed.show_value(str(settings.seed))
        self.numbers.setChecked(dense_state(new.view).all_numbers)
        self._write_note()

    def needs(self) -> Needs:
        experiment, view = self.frame.experiment, self.frame.view
        sizes = experiment.network.sizes
        rows = min(max(sizes), 6)
        labels = sum(self.canvas.label_widths(experiment))
        if not dense_state(view).all_numbers:
            return Needs(labels + px(48 + 84 * min(len(sizes) - 1, 4)), px(106 + LEAST_PITCH * rows))
        crossing = max(min(before, after) for before, after in pairwise(sizes)) > 1
        return Needs(labels + px(40 + (165 if crossing else 130) * (len(sizes) - 1)), px(106 + (28 + BIAS_ROOM) * rows))

    def _write_note(self) -> None:
        network = self.canvas.frame.experiment.network
        shape = f"{'-'.join(map(str, network.sizes))} · {counted(network.parameters.size, 'parameter')}"
        if (pointed := self.canvas.hovered) and network.has(pointed):
            self.note(parameter_title(network, pointed))
        else:
            self.note("Too many numbers: click a neuron for its own" if self.canvas.lacks_numbers else shape)

    def _arrange_header(self) -> None:
        self.header.resize(self.canvas.width(), self.header.height())
        self.header.arrange(self.canvas.frame, self.canvas.places)

    def _set_seed(self, seed: float) -> None:
        self.outbox.edit(initialising(self.frame.experiment.settings.init, whole(float(seed))))  # type: ignore[arg-type]
