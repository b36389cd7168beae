"""The bar above the views: training and its settings."""

from bisect import bisect_left
from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QPoint
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QMenu, QWidget

from nnsim.analysis.frame import Frame
from nnsim.analysis.view_state import SPEEDS
from nnsim.model.edits.settings import SETTINGS
from nnsim.model.notation import brief
from nnsim.ui.kit.drawing.canvas import text_width
from nnsim.ui.kit.theme import icon, px
from nnsim.ui.kit.view import Outbox, is_steady
from nnsim.ui.kit.widgets.boxes import boxed, captioned, column, row
from nnsim.ui.kit.widgets.buttons import Button, MenuButton
from nnsim.ui.kit.widgets.slider import Slider
from nnsim.ui.kit.widgets.text import Readout, describe, restyle
from nnsim.ui.shell.settings import MoreSettings, SettingsControls, has_schedule


class TopBar(SettingsControls):
    def __init__(self, outbox: Outbox, fill: Callable[[str, QMenu], None], presenting: bool) -> None:
        """`fill` lists one of the window's groups of actions in a menu."""
        super().__init__(outbox)
        self.buttons: dict[str, Button] = {}
        self._titles: dict[Button, str] = {}

        def button(name: str, title: str, hint: str, symbol: str, kind: str = "") -> Button:
            made = self.buttons[name] = Button(title, hint, partial(outbox.do, name), symbol, kind)
            made.setFixedHeight(px(36))
            self._titles[made] = made.text() and f" {made.text()}"
            return made

        self.train = button("train", "Train", "Start or pause training (Space).", "play", "primary")
        self.train.setFixedWidth(px(92))
        sizes = MenuButton(
            "Kinds of step",
            "Step by an epoch, or to the next mistake.",
            partial(fill, "steps"),
            "chevron-down",
            "quiet",
        )
        sizes.setFixedWidth(px(20))
        step = boxed(
            row(button("step", "Step", "Make one update (.).", "step-forward"), sizes, gap=0, margins=(2, 2, 0, 2))
        )
        button("replay", "Replay", "Go back to the weights that training started from.", "replay")
        button("new_weights", "New weights", "Start again from other random weights.", "dice-multiple-outline")
        self.epoch, self._speed_text = Readout(size=19, bold=True, room="00,000"), Readout("muted", 11.5)
        describe(self.epoch, "Epoch", "How many times the network has been through all the training data.")
        self.updates = Readout(size=19, bold=True, room="00,000")
        describe(self.updates, "Updates", "How many times the weights have been updated: once for each batch.")
        self._updates_box = captioned("Updates", self.updates)
        self.rate_now.setFixedHeight(px(27))
        self._rate_box = captioned("Rate now", self.rate_now)
        self._extras = (False, False)  # whether these two are wanted
        hint = "How fast to train: from one update a second to flat out."
        self.speed = Slider(
            "Speed", hint, lambda place: outbox.adjust(speed=SPEEDS[round(place)]), 0, len(SPEEDS) - 1, len(SPEEDS) - 1
        )
        self.speed.setFixedHeight(px(27))
        speed = boxed(column(self._speed_text, self.speed, gap=2))
        speed.setFixedWidth(px(128))
        self.more_settings = self.part(MoreSettings(outbox, self))
        self.more = Button(
            "More",
            "All settings: penalties, dropout, when to stop, momentum and more.",
            self._open_more,
            "tune",
            "quiet",
        )
        self._optional = {
            name: captioned(widget.accessibleName(), self.control(SETTINGS[name][0], widget))
            for name, widget in {
                "learning_rate": self.number("learning_rate", "0.003"),
                "optimizer": self.picker("optimizer"),
                "batch_size": self.number("batch_size", "128"),
                "loss": self.picker("loss"),
            }.items()
        }
        for name, widget in (
            ("train", self.train),
            ("step", step),
            ("speed", speed),
            *((n, self.buttons[n]) for n in ("replay", "new_weights")),
        ):
            self.control(name, widget)
        ends: list[QWidget] = [
            button("undo", "Undo", "Undo.", "undo", "quiet"),
            button("redo", "Redo", "Redo.", "redo", "quiet"),
        ]
        if presenting:
            ends.append(
                MenuButton(
                    "Views",
                    "Choose the views to present.",
                    partial(fill, "presented"),
                    "view-dashboard-outline",
                    "quiet",
                )
            )
            ends.append(button("present", "Leave", "Leave the presentation (Esc).", "close", "quiet"))
        else:
            ends.append(button("lessons", "Lessons", "Follow the course, or open a lesson file.", "school-outline"))
            ends.append(button("present", "Present", "Full screen, with large type (F5).", "presentation"))
        training = (self.train, step, self.buttons["replay"], self.buttons["new_weights"])
        self._row = row(
            *training,
            4,
            captioned("Epoch", self.epoch),
            self._updates_box,
            speed,
            2,
            *self._settings_boxes(),
            self.more,
            None,
            *ends,
            gap=5,
            margins=(8, 3, 8, 6),
        )
        bar = boxed(self._row, "bar")
        bar.setMinimumWidth(1)
        self.setLayout(column(bar))

    def show_history(self, undo: str, redo: str) -> None:
        for name, title in (("undo", undo), ("redo", redo)):
            self.buttons[name].setEnabled(bool(title))
            self.buttons[name].setToolTip(
                f"{name.capitalize()}: {title.lower()}." if title else f"There is nothing to {name}."
            )

    def redraw(self, old: Frame | None, new: Frame) -> None:
        experiment, speed = new.experiment, new.view.speed
        slow = experiment.progress.position and (len(new.batch) or 0 < speed <= 50) and experiment.epoch < 1000
        self.epoch.setText(
            f"{experiment.epoch}.{int(experiment.exact_epoch % 1 * 100):02}" if slow else _count(experiment.epoch)
        )
        if new.view.show_updates:
            self.updates.setText(_count(experiment.progress.updates))
        super().redraw(old, new)
        if is_steady(old, new):
            return
        if old is None or old.running != new.running:
            self._titles[self.train] = " Pause" if new.running else " Train"
            self.train.setText(self._titles[self.train])
            self.train.setAccessibleName(self.train.text().strip())
            self.train.setIcon(icon("pause" if new.running else "play", "on_accent"))
        self.speed.show_value(bisect_left(SPEEDS[:-1], speed) if speed else len(SPEEDS) - 1)
        epochs = speed / experiment.updates_per_epoch
        rate = f"{float(f'{epochs:.2g}'):,.0f} epochs/s" if epochs >= 5 else f"{speed} update{'s' * (speed > 1)}/s"
        text = f"Speed: {rate if speed else 'flat out'}"
        self._speed_text.setText(text if text_width(text, 11.5) < px(126) else rate)
        extras = new.view.show_updates, has_schedule(new)
        if old is None or old.rules is not new.rules or extras != self._extras:
            self._extras = extras
            restyle(self.more, "highlighted", bool(new.rules.highlighted & {"regularisation", "shuffle", "stop"}))
            self._fit()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit()

    def _fit(self) -> None:
        """Where room is short, buttons lose their words, and then settings move under More."""
        hidden = self.frame.hidden if hasattr(self, "frame") else frozenset()
        for made, title in self._titles.items():
            made.setText(title)
        for name, widget in self._optional.items():
            widget.setVisible(SETTINGS[name][0] not in hidden)
        self._updates_box.setVisible(self._extras[0])
        self._rate_box.setVisible(self._extras[1])
        self.more.setVisible(any(control not in hidden for control, _ in SETTINGS.values()))
        savings = [
            partial(self.buttons[name].setText, "")
            for name in ("present", "new_weights", "replay", "step", "lessons")
            if name in self.buttons
        ]
        for save in savings + [widget.hide for widget in reversed(self._settings_boxes())]:
            self.buttons["step"].parentWidget().adjustSize()  # type: ignore[union-attr]
            self._row.invalidate()
            if self._row.sizeHint().width() <= self.width():
                break
            save()

    def _settings_boxes(self) -> list[QWidget]:
        rate, *others = self._optional.values()
        return [rate, self._rate_box, *others]

    def _open_more(self) -> None:
        panel = self.more_settings
        panel.adjustSize()
        left = min(self.more.mapTo(self, QPoint()).x(), self.width() - panel.width() - px(8))
        panel.move(self.mapToGlobal(QPoint(max(left, 0), self.height() - px(4))))
        panel.show()


def _count(count: int) -> str:
    if count < 1_000_000:
        return f"{count:,}" if count < 100_000 else f"{count // 1000}k"
    return f"{brief(count / 1e6)}M"
