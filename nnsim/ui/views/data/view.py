"""The Data view."""

from bisect import bisect_left
from collections.abc import Callable
from functools import partial

from nnsim.analysis.frame import Frame
from nnsim.model.data.generators import GENERATORS, MOST_GROUPS
from nnsim.model.data.holdout import BY_COLUMN
from nnsim.model.edits import data
from nnsim.model.edits.change import Change, change
from nnsim.model.notation import percent
from nnsim.ui.kit.view import Outbox, View, differs
from nnsim.ui.kit.widgets.boxes import boxed, column, row, rule, scrolling
from nnsim.ui.kit.widgets.buttons import Button
from nnsim.ui.kit.widgets.slider import LabelledSlider
from nnsim.ui.kit.widgets.text import label
from nnsim.ui.views.data.gallery import Gallery
from nnsim.ui.views.data.inputs import Inputs

_MOST_HELD_OUT = 0.95
COUNTS = (
    10,
    20,
    30,
    40,
    60,
    80,
    100,
    120,
    160,
    200,
    240,
    300,
    400,
    500,
    600,
    800,
    1000,
    1200,
    2000,
    5000,
    20_000,
    100_000,
)


def not_generated(frame: Frame) -> str:
    dataset = frame.experiment.dataset
    if dataset.is_truth_table:
        return "A truth table always has exactly its four rows."
    return "" if dataset.recipe and GENERATORS[dataset.recipe.name].count else "These points are not generated."


def _holds_nothing_out(side: str, frame: Frame) -> str:
    return f"A truth table has no {side} rows." * frame.experiment.dataset.is_truth_table


def _beside(share: float, other: float) -> float:
    """As much of a share as leaves some points to train on, beside the other that is held out."""
    return min(share, max(0.0, round(_MOST_HELD_OUT - other, 6)))


class DataView(View):
    def __init__(self, outbox: Outbox) -> None:
        super().__init__(outbox)
        self.gallery, self.inputs = self.part(Gallery(outbox)), self.part(Inputs(outbox))
        self.count = self._slider(
            "Points",
            "How many points to generate.",
            lambda v: change(data.set_count, COUNTS[round(v)]),
            0,
            len(COUNTS) - 1,
        )
        self.noise = self._slider(
            "Noise", "How far the points stray from their pattern.", lambda v: change(data.set_noise, v), 0, 0.5, 50
        )
        self.groups = self._slider(
            "Arms", "How many classes the pattern has.", lambda v: change(data.set_groups, round(v)), 2, MOST_GROUPS
        )
        hint = (
            "The share of points that the network never learns from, so that they can test it. "
            "Moving this splits all points anew, at random."
        )
        self.test_share = self._slider(
            "Held out for testing",
            hint,
            lambda v: change(data.set_test_share, _beside(v, self.frame.experiment.settings.validation_fraction)),
            0,
            0.9,
            18,
        )
        hint = (
            "A further share that the network never learns from, to choose settings by. "
            "While there is one, the test points and their score stay covered until you reveal them."
        )
        self.validation_share = self._slider(
            "Held out for validation",
            hint,
            lambda v: change(data.set_validation_share, _beside(v, self.frame.experiment.settings.test_fraction)),
            0,
            0.9,
            18,
        )
        hint = "Draw new random points. Those that you placed or moved by hand stay."
        self.regenerate = Button("Regenerate", hint, lambda: outbox.edit(change(data.regenerate)), "refresh", "chip")
        for name, widget in (("count", self.count), ("noise", self.noise), ("regenerate", self.regenerate)):
            self.control(name, widget, not_generated)
        for side, slider in (("test", self.test_share), ("validation", self.validation_share)):
            self.control("test_share", slider, partial(_holds_nothing_out, side))
        self.control("dataset", self.groups)
        self._credit = label("", "muted", 10.5, wrap=True)
        self._own_split = label("As the table itself marks them", "muted", 10.5, wrap=True)
        self._generating = boxed(column(self.count, row((self.noise, 1), (self.groups, 1), gap=10), gap=3))
        parts = (
            self.gallery,
            self._credit,
            self._generating,
            self.test_share,
            self._own_split,
            self.validation_share,
            self.regenerate,
            2,
            rule(),
            1,
            (self.inputs, 1000),
            None,
        )
        self.setLayout(column(scrolling(boxed(column(*parts, gap=4, margins=(8, 5, 8, 4)))), margins=(1, 0, 1, 5)))

    def redraw(self, old: Frame | None, new: Frame) -> None:
        if (
            not differs(old, new, lambda f: (f.experiment.dataset, f.experiment.settings))
            and old
            and old.rules is new.rules
        ):
            return
        dataset, hidden = new.experiment.dataset, new.rules.hidden
        recipe, generated = dataset.recipe, not not_generated(new)
        count = recipe.count if recipe and generated else len(dataset)
        self.count.show_value(bisect_left(COUNTS, count), f"{count:,}")
        self.noise.show_value(recipe.noise if recipe else 0, f"{recipe.noise:.2f}" if recipe and generated else "")
        groups_are = GENERATORS[recipe.name].groups_are if recipe else ""
        self.groups.title.setText(groups_are)
        self.groups.show_value(recipe.groups if recipe else 2, str(recipe.groups) if recipe else "")
        share = 0.0 if dataset.is_truth_table else new.experiment.settings.test_fraction
        is_own = dataset.split_by == BY_COLUMN and len(dataset) > 0
        if is_own or dataset.placed.any():  # points placed by hand are training points until this slider is moved
            share = dataset.test_count / len(dataset)
        self.test_share.show_value(share, percent(share))
        share = 0.0 if dataset.is_truth_table else new.experiment.settings.validation_fraction
        share = dataset.validation_count / len(dataset) if dataset.placed.any() else share
        self.validation_share.show_value(share, percent(share))
        self._own_split.setVisible(is_own and "test_share" not in hidden)
        self._credit.setText(f"Data: {dataset.credit}" if dataset.credit else dataset.name)
        self._credit.setVisible(recipe is None and bool(self._credit.text()))
        self.inputs.setVisible(not {"features", "standardise"} <= hidden)
        self.gallery.setVisible("dataset" not in hidden)
        self.groups.setVisible(bool(groups_are) and "dataset" not in hidden)
        self._generating.setVisible(recipe is not None)
        self.regenerate.setVisible(recipe is not None and "regenerate" not in hidden)

    def _slider(
        self, title: str, hint: str, edit: Callable[[float], Change], low: float, high: float, steps: int = 0
    ) -> LabelledSlider:
        def moved(value: float) -> None:
            self.outbox.edit(edit(value).within(made.slider.gesture))

        made = LabelledSlider(title, hint, moved, low, high, steps or round(high - low))
        return made
