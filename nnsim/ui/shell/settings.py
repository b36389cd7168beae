"""The controls for the settings of training."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFormLayout, QLayout, QMenu, QWidget

from nnsim.analysis.frame import Frame
from nnsim.analysis.schedule import rate_in_force
from nnsim.engine.optimizers import OPTIMIZERS
from nnsim.model.choices import LOSSES
from nnsim.model.edits.settings import SETTINGS, setting_change
from nnsim.model.notation import brief
from nnsim.ui.kit.theme import px
from nnsim.ui.kit.view import Outbox, View, is_steady
from nnsim.ui.kit.widgets.boxes import boxed, column, row
from nnsim.ui.kit.widgets.buttons import Picker, Switch, add_choices
from nnsim.ui.kit.widgets.number_field import NumberField, whole
from nnsim.ui.kit.widgets.text import Readout, describe, label

# For each number: its title, its tool tip and its usual values.
_NUMBERS: dict[str, tuple[str, str, tuple[float, ...]]] = {
    "learning_rate": (
        "Learning rate",
        "How large a step each update takes.",
        (0.0001, 0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1, 3, 10),
    ),
    "momentum": (
        "Momentum",
        "How much of its last direction each update keeps, from 0 to just under 1.",
        (0, 0.5, 0.8, 0.9, 0.95, 0.99),
    ),
    "half_life": (
        "Rate's half-life",
        "The learning rate halves in this many epochs, so the steps grow finer. With 0, it stays as it is.",
        (0, 10, 30, 100, 300, 1000),
    ),
    "clip": (
        "Clip gradient at",
        "A longer gradient is shortened to this length, so one steep place cannot throw the weights far. "
        "With 0, there is no limit.",
        (0, 0.1, 0.5, 1, 5),
    ),
    "batch_size": ("Batch", "How many examples each update learns from.", (1, 2, 4, 8, 10, 16, 32, 64, 128, 1024)),
    "l1": (
        "L1 penalty",
        "Pulls weights towards 0 by a fixed amount, so that useless ones vanish.",
        (0, 0.0001, 0.001, 0.01, 0.1),
    ),
    "l2": ("L2 penalty", "Shrinks large weights most, which gives smoother boundaries.", (0, 0.0001, 0.001, 0.01, 0.1)),
    "dropout": ("Dropout", "The share of hidden neurons silenced at random in each update.", (0, 0.1, 0.2, 0.3, 0.5)),
    "stop_epoch": ("Stop at epoch", "Stop when this epoch is reached. Leave it empty to go on.", ()),
    "stop_loss": ("Stop at loss", "Stop when the training loss, or a step output's mistakes, are this low.", ()),
}
_WHOLE = ("batch_size", "stop_epoch")
SHOW_UPDATES = ("Count updates in the bar", "Show how many times the weights have been updated, beside the epochs.")


def _no_classes(frame: Frame) -> str:
    return "" if frame.experiment.dataset.classes else "Only classes can be right."


def _no_momentum(frame: Frame) -> str:
    if (optimizer := OPTIMIZERS[frame.experiment.settings.optimizer]).has_momentum:
        return ""
    *others, last = (each.title for each in OPTIMIZERS.values() if each.has_momentum)
    return f"{optimizer.title} has no momentum. {', '.join(others)} and {last} have one."


class SettingsControls(View):
    """Builds controls for settings by name, and keeps them up to date."""

    def __init__(self, outbox: Outbox) -> None:
        super().__init__(outbox)
        self.fields: dict[str, NumberField] = {}
        self.pickers: dict[str, Picker] = {}
        self.switches: dict[str, Switch] = {}
        self.rate_now = Readout(room="0.000123")
        describe(self.rate_now, "Rate now", "The learning rate that the half-life has left for this epoch.")

    def number(self, name: str, room: str = "0.0001") -> NumberField:
        title, hint, usual = _NUMBERS[name]
        emptied = None if usual else partial(self.set, name, None)
        entered = partial(lambda value: self.set(name, whole(float(value)) if name in _WHOLE else value))
        self.fields[name] = NumberField(
            title, hint, entered, room, emptied=emptied, presets=[(f"{v:g}", v) for v in usual]
        )
        self.fields[name].setPlaceholderText("" if usual else "never")
        return self.fields[name]

    def picker(self, name: str) -> Picker:
        if name == "optimizer":
            self.pickers[name] = Picker(
                "Optimizer", "How the gradient is turned into a step.", self._list_optimizers, "Momentum"
            )
        else:
            self.pickers[name] = Picker("Loss", "How wrong answers are scored.", self._list_losses, "Cross-entropy")
        return self.pickers[name]

    def switch(self, name: str, title: str, hint: str) -> Switch:
        self.switches[name] = Switch(title, hint, partial(self.set, name))
        return self.switches[name]

    def set(self, name: str, value: object) -> None:
        self.outbox.edit(setting_change(name, value))

    def redraw(self, old: Frame | None, new: Frame) -> None:
        settings = new.experiment.settings
        if settings.half_life:
            self.rate_now.setText(brief(rate_in_force(new.experiment)))
        if is_steady(old, new):
            return
        for name, field in self.fields.items():
            field.show_value(
                "" if (value := getattr(settings, name)) is None else str(value) if name in _WHOLE else f"{value:.12g}"
            )
        for name, picker in self.pickers.items():
            picker.show_value((OPTIMIZERS | LOSSES)[getattr(settings, name)].title)
        for name, switch in self.switches.items():
            switch.setChecked(getattr(settings, name))

    def _list_optimizers(self, menu: QMenu) -> None:
        add_choices(menu, OPTIMIZERS, self.frame.experiment.settings.optimizer, partial(self.set, "optimizer"))

    def _list_losses(self, menu: QMenu) -> None:
        experiment = self.frame.experiment
        fitting = experiment.network.fitting_losses(experiment.dataset)
        only = f"This model learns by the {LOSSES[fitting[0]].title.lower()} loss."
        needs = {
            "cross_entropy": "This needs classes, and a sigmoid or softmax output.",
            "squared_error": "A step output has no slope for this loss to work with.",
            "perceptron": "This needs a step output.",
        }
        add_choices(
            menu,
            LOSSES,
            experiment.settings.loss,
            partial(self.set, "loss"),
            lambda name: "" if name in fitting else needs[name] if experiment.dataset.input_columns else only,
        )


class MoreSettings(SettingsControls):
    """Every setting, so that none is lost where the bar is too narrow for it."""

    def __init__(self, outbox: Outbox, parent: QWidget) -> None:
        super().__init__(outbox)
        self.setParent(parent, Qt.WindowType.Popup)
        basics, self._others = (QFormLayout(horizontalSpacing=px(14), verticalSpacing=px(6)) for _ in range(2))
        self._add_rows(basics, "learning_rate", "optimizer", "batch_size", "loss", "l1", "l2", "dropout")
        hint = "Visit the examples in a new order each time."
        basics.addRow(self.control("shuffle", self.switch("shuffle", "Shuffle in each epoch", hint)))
        hint = "A weight that the L1 penalty takes to 0 stays there, as in TensorFlow Playground."
        basics.addRow(self.control("regularisation", self.switch("l1_prunes", "L1 prunes for good", hint)))

        self._add_rows(self._others, "stop_epoch", "stop_loss")
        hint = "Stop after an epoch that leaves no training example wrong."
        right = self.switch("stop_when_right", "Stop when all are right", hint)
        self._others.addRow(self.control("stop", right, _no_classes))
        self._add_rows(self._others, "momentum", "clip", "half_life")
        self._others.addRow(label("Rate now", "muted"), self.rate_now)
        self.updates = Switch(*SHOW_UPDATES, lambda on: outbox.adjust(show_updates=on))
        self._others.addRow(self.updates)
        # In two columns, it fits under the bar of a presentation on a small screen.
        layout = column(boxed(row(basics, self._others, gap=24, margins=(14, 12, 14, 12)), "popup"))
        layout.setSizeConstraint(QLayout.SizeConstraint.SetFixedSize)
        self.setLayout(layout)

    def redraw(self, old: Frame | None, new: Frame) -> None:
        super().redraw(old, new)
        if not is_steady(old, new):
            self.updates.setChecked(new.view.show_updates)
            self._others.setRowVisible(self.rate_now, has_schedule(new))

    def _add_rows(self, form: QFormLayout, *names: str) -> None:
        for name in names:
            widget = self.number(name) if name in _NUMBERS else self.picker(name)
            widget.setFixedWidth(px(128))
            control, why_disabled = SETTINGS[name][0], _no_momentum if name == "momentum" else None
            title = label(widget.accessibleName())
            form.addRow(self.control(control, title, why_disabled), self.control(control, widget, why_disabled))


def has_schedule(frame: Frame) -> bool:
    """Whether there is a changing rate to show."""
    return bool(frame.experiment.settings.half_life) and "learning_rate" not in frame.hidden
