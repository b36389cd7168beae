"""The Filter view."""

import html
import re
from functools import partial

from PySide6.QtCore import QTimer
from PySide6.QtGui import QHideEvent, QResizeEvent
from PySide6.QtWidgets import QMenu, QWidget

from nnsim.analysis.convolutional.arithmetic import Working, arithmetic, channel_sums
from nnsim.analysis.convolutional.inspection import (
    COLOURS,
    Inspection,
    inspection_of,
    layer_at,
    patch_of,
    spot_title,
)
from nnsim.analysis.convolutional.view_state import Spot, chosen_spot, conv_state, shapes_of
from nnsim.analysis.frame import Frame
from nnsim.model.convolutional.convnet import Conv, Pool
from nnsim.model.notation import brief, rounded
from nnsim.ui.kit.theme import colour, font, icon, px
from nnsim.ui.kit.view import Needs, Outbox, View, differs, is_steady
from nnsim.ui.kit.widgets.boxes import boxed, column, row
from nnsim.ui.kit.widgets.buttons import Button, MenuButton, Picker, entry
from nnsim.ui.kit.widgets.text import Formula
from nnsim.ui.views.convolutional.filter.grids import TITLE, PatchChannel, WeightGrids
from nnsim.ui.views.convolutional.frames import experiment_in, network_in, picture_parts
from nnsim.ui.views.convolutional.menus import fill_kernel_menu, locking, unit_places

_PAINTS = (1.0, 0.5, 0.0, -0.5, -1.0)
_SLIDE_MILLISECONDS, _SLOWEST_STEP, _QUICKEST_STEP = 25_000, 500, 40


def _shown(frame: Frame) -> tuple[object, ...]:
    state = conv_state(frame.view)
    own = state.spot, state.source, state.place, state.paint, state.sliding
    return frame.experiment.network, frame.view.decimals, frame.rules, *own, *picture_parts(frame)


def _markup(lines: list[Working]) -> str:
    def raised(text: str) -> str:
        return re.sub(r"\^\{(.*?)\}", r"<sup>\1</sup>", html.escape(text))

    muted = colour("muted").name()
    return "<br>".join(
        f'<span style="color: {muted}">{raised(formula)}</span>{"<br>" * (len(numbers) > 0)} {raised(numbers)} '
        f"<b>{result.replace(' ', '&nbsp;')}</b>"
        for formula, numbers, result in lines
    )


def _has_no_weights(frame: Frame) -> str:
    return "" if unit_places(network_in(frame), chosen_spot(frame.view)) else "Only filters and neurons have weights."


def _has_one_place(frame: Frame) -> str:
    spot = chosen_spot(frame.view)
    is_map = spot.layer >= 0 and shapes_of(network_in(frame))[spot.layer + 1][1:] != (1, 1)
    return "" if is_map else "Only filters and pooling slide over a picture."


class FilterView(View):
    calm_seconds = 0.1

    def __init__(self, outbox: Outbox) -> None:
        super().__init__(outbox)
        self.grids, self.formula = WeightGrids(outbox), Formula(12.5)
        hint = "Which of the channels that go in is shown. The list has each one's part of the sum."
        self.channel = Picker("Channel", hint, self._list_channels, "Channel 12 of 12")
        self.channel.setFont(font(12))
        self.channel.setParent(self.grids)
        hint = "Set the whole filter to one that finds edges, blurs or sharpens."
        self.kernel = MenuButton("Start from…", hint, self._list_kernels, kind="chip")
        hint = "Keep training from changing this filter, or let it learn again."
        self.lock = Button("Lock", hint, self._lock, "lock-open-variant-outline", "chip")
        hint = "Move it over the picture step by step, and watch its map fill. Arrow keys in the network do one step."
        self.slide = Button("Slide", hint, self._slide, "play", "chip")
        hint = "Choose a value, and then paint the weights with it."
        self.paint = MenuButton("Paint", hint, self._list_paints, "brush", "chip")
        for button in (self.kernel, self.lock, self.paint):
            self.control("weights", button, _has_no_weights)
        self.control("", self.slide, _has_one_place)
        self._buttons = boxed(
            column(row((self.kernel, 1), (self.lock, 1), gap=4), row((self.slide, 1), (self.paint, 1), gap=4), gap=4)
        )
        self._buttons.setMaximumWidth(px(260))
        self._words = boxed(column((self.formula, 1), self._buttons, gap=3))
        self._words.setMinimumWidth(px(184))
        self.setLayout(row((self.grids, 15), (self._words, 8), gap=10, margins=(8, 4, 8, 7)))
        self.setFocusProxy(self.grids)
        self._timer = QTimer(self)
        self._timer.timeout.connect(self._step)

    def needs(self) -> Needs:
        return Needs(px(460), px(160))

    def figure(self) -> QWidget:
        self._buttons.hide()
        return self

    def redraw(self, old: Frame | None, new: Frame) -> None:
        if not differs(old, new, _shown):
            return
        network, spot, state = network_in(new), chosen_spot(new.view), conv_state(new.view)
        inspection = inspection_of(experiment_in(new), new.view) if new.ready else None
        self.grids.show_channel(new, self._channel(inspection, spot, state.source) if inspection else None)
        self.formula.set_html(
            _markup(arithmetic(inspection, spot, state.source, new.view.decimals)) if inspection else ""
        )
        if is_steady(old, new):
            return
        self.note(spot_title(network, spot, new.experiment.dataset.classes))
        self._show_channels()
        is_locked = bool((places := unit_places(network, spot)) and network.locks[places].all())
        self.lock.setText("Unlock" if is_locked else "Lock")
        self.lock.setIcon(icon("lock" if is_locked else "lock-open-variant-outline"))
        self.paint.setText("Paint" if state.paint is None else f"Paint {brief(state.paint)}")
        self.slide.setText("Stop" if state.sliding else "Slide")
        self.slide.setIcon(icon("pause" if state.sliding else "play"))
        if not state.sliding:
            self._timer.stop()
        elif not self._timer.isActive():
            _, height, width = shapes_of(network)[spot.layer + 1]
            self._timer.start(min(max(_SLIDE_MILLISECONDS // (height * width), _QUICKEST_STEP), _SLOWEST_STEP))

    def resizeEvent(self, event: QResizeEvent) -> None:
        if self.grids.channel:
            self.grids.show_channel(self.grids.frame, self.grids.channel)
            self._show_channels()

    def hideEvent(self, event: QHideEvent) -> None:
        if self._timer.isActive():
            self._timer.stop()
            QTimer.singleShot(0, self, partial(self.outbox.adjust, sliding=False))

    def _sources(self) -> int:
        """How many channels the chosen value reads side by side."""
        frame = self.grids.frame
        if not frame.ready or _has_no_weights(frame):
            return 1
        return len(patch_of(inspection_of(experiment_in(frame), frame.view), chosen_spot(frame.view)).values)

    def _channel(self, inspection: Inspection, spot: Spot, source: int) -> PatchChannel:
        if spot.layer < 0:
            pixel = inspection.at(-1).outputs[spot[1:]].reshape(1, 1)
            return PatchChannel(pixel, None, -1, ("One pixel", ""), True, None)
        own, (values, places, bias) = layer_at(inspection.network, spot.layer), patch_of(inspection, spot)
        source = min(source, len(values) - 1)
        titles = ("Patch", "Filter: type, drag or paint") if isinstance(own, Conv | Pool) else ("Inputs", "Weights")
        marked = int(values.argmax()) if isinstance(own, Pool) and own.kind == "max" else None
        titles = ("" if len(values) > 1 else titles[0], titles[1])
        return PatchChannel(
            values[source], None if places is None else places[source], bias, titles, not spot.layer, marked
        )

    def _channel_name(self, source: int) -> str:
        is_colour = chosen_spot(self.grids.frame.view).layer == 0
        return COLOURS[source].capitalize() if is_colour else f"Channel {source + 1} of {self._sources()}"

    def _show_channels(self) -> None:
        self.channel.setVisible(self.grids.channel is not None and self._sources() > 1)
        if self.grids.channel and self._sources() > 1:
            self.channel.show_value(self._channel_name(conv_state(self.grids.frame.view).source))
            patch, width = self.grids.rooms()[0], self.channel.sizeHint().width()
            left = max(0, min(patch.center().x() - width / 2, patch.right() + px(16) - width))
            self.channel.setGeometry(round(left), 0, min(width, round(patch.right()) + px(16)), px(TITLE - 3))

    def _list_channels(self, menu: QMenu) -> None:
        view = self.frame.view
        for source, part in enumerate(channel_sums(inspection_of(experiment_in(self.frame), view), chosen_spot(view))):
            title = f"{self._channel_name(source)} adds {rounded(part, view.decimals)}"
            entry(menu, title, partial(self.outbox.adjust, source=source), checked=source == conv_state(view).source)

    def _list_kernels(self, menu: QMenu) -> None:
        fill_kernel_menu(menu, self.frame, self.outbox, chosen_spot(self.frame.view))

    def _list_paints(self, menu: QMenu) -> None:
        now = conv_state(self.frame.view).paint
        entry(menu, "Type and drag", partial(self.outbox.adjust, paint=None), checked=now is None)
        for value in _PAINTS:
            entry(menu, f"Paint with {brief(value)}", partial(self.outbox.adjust, paint=value), checked=now == value)

    def _lock(self) -> None:
        network = network_in(self.frame)
        self.outbox.edit(locking(network, unit_places(network, chosen_spot(self.frame.view)))[1])

    def _slide(self) -> None:
        spot = chosen_spot(self.frame.view)
        if conv_state(self.frame.view).sliding:
            self.outbox.adjust(sliding=False)
        else:
            self.outbox.adjust(sliding=True, spot=spot._replace(row=0, column=0))

    def _step(self) -> None:
        spot = chosen_spot(self.frame.view)
        _, height, width = shapes_of(network_in(self.frame))[spot.layer + 1]
        row, column = divmod(spot.row * width + spot.column + 1, width)
        self.outbox.adjust(**{"spot": Spot(*spot[:2], row, column)} if row < height else {"sliding": False})
