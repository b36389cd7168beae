"""What every family's Data view has: the shares that are held out, and the data's credit."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QScrollArea

from nnsim.analysis.frame import Frame
from nnsim.model.data.holdout import BY_COLUMN
from nnsim.model.edits import data
from nnsim.model.edits.change import Change, change
from nnsim.model.notation import percent
from nnsim.ui.kit.theme import px
from nnsim.ui.kit.view import Needs, Outbox, View
from nnsim.ui.kit.widgets.slider import LabelledSlider
from nnsim.ui.kit.widgets.text import label

_MOST_HELD_OUT = 0.95


def _holds_nothing_out(side: str, frame: Frame) -> str:
    return f"A truth table has no {side} rows." * frame.experiment.dataset.is_truth_table


def _beside(share: float, other: float) -> float:
    """As much of a share as leaves some points to train on, beside the other that is held out."""
    return min(share, max(0.0, round(_MOST_HELD_OUT - other, 6)))


class DataPanel(View):
    """A subclass lays these widgets out among its own."""

    def __init__(self, outbox: Outbox) -> None:
        super().__init__(outbox)
        hint = (
            "The share of the data that the network never learns from, so that it can be tested. "
            "Moving this splits it all anew, at random."
        )
        self.test_share = self.slider(
            "Held out for testing",
            hint,
            lambda v: change(data.set_test_share, _beside(v, self.frame.experiment.settings.validation_fraction)),
            0,
            0.9,
            18,
        )
        hint = (
            "A further share that the network never learns from, to choose settings by. "
            "While there is one, the test data and its score stay covered until you reveal them."
        )
        self.validation_share = self.slider(
            "Held out for validation",
            hint,
            lambda v: change(data.set_validation_share, _beside(v, self.frame.experiment.settings.test_fraction)),
            0,
            0.9,
            18,
        )
        for side, slider in (("test", self.test_share), ("validation", self.validation_share)):
            self.control("test_share", slider, partial(_holds_nothing_out, side))
        self.credit = label("", "muted", 10.5, wrap=True)
        self.own_split = label("", "muted", 10.5, wrap=True)

    def needs(self) -> Needs:
        area = self.findChild(QScrollArea)
        return Needs(px(170), area.widget().minimumSizeHint().height() + px(5))  # type: ignore[union-attr]

    def show_sides(self, new: Frame) -> None:
        dataset, hidden = new.experiment.dataset, new.rules.hidden
        self.own_split.setText(f"As the {'table' if dataset.input_columns else 'set'} itself marks them")
        share = 0.0 if dataset.is_truth_table else new.experiment.settings.test_fraction
        is_own = dataset.split_by == BY_COLUMN and len(dataset) > 0
        if is_own or dataset.placed.any():  # points placed by hand are training points until this slider is moved
            share = dataset.test_count / len(dataset)
        self.test_share.show_value(share, percent(share))
        share = 0.0 if dataset.is_truth_table else new.experiment.settings.validation_fraction
        share = dataset.validation_count / len(dataset) if dataset.placed.any() else share
        self.validation_share.show_value(share, percent(share))
        self.own_split.setVisible(is_own and "test_share" not in hidden)
        self.credit.setText(f"Data: {dataset.credit}" if dataset.credit else dataset.name)
        self.credit.setVisible(dataset.recipe is None and bool(self.credit.text()))

    def slider(
        self, title: str, hint: str, edit: Callable[[float], Change], low: float, high: float, steps: int = 0
    ) -> LabelledSlider:
        def moved(value: float) -> None:
            self.outbox.edit(edit(value).within(made.slider.gesture))

        made = LabelledSlider(title, hint, moved, low, high, steps or round(high - low))
        return made
