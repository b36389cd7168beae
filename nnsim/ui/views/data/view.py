"""The Data view."""

from bisect import bisect_left

from nnsim.analysis.frame import Frame
from nnsim.model.data.generators import GENERATORS, MOST_GROUPS
from nnsim.model.edits import data
from nnsim.model.edits.change import change
from nnsim.ui.kit.view import Outbox, differs
from nnsim.ui.kit.widgets.boxes import boxed, column, row, rule, scrolling
from nnsim.ui.kit.widgets.buttons import Button
from nnsim.ui.views.data.gallery import Gallery
from nnsim.ui.views.data.inputs import Inputs
from nnsim.ui.views.data.panel import DataPanel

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


class DataView(DataPanel):
    def __init__(self, outbox: Outbox) -> None:
        super().__init__(outbox)
        self.gallery, self.inputs = self.part(Gallery(outbox)), self.part(Inputs(outbox))
        self.count = self.slider(
            "Points",
            "How many points to generate.",
            lambda v: change(data.set_count, COUNTS[round(v)]),
            0,
            len(COUNTS) - 1,
        )
        self.noise = self.slider(
            "Noise", "How far the points stray from their pattern.", lambda v: change(data.set_noise, v), 0, 0.5, 50
        )
        self.groups = self.slider(
            "Arms", "How many classes the pattern has.", lambda v: change(data.set_groups, round(v)), 2, MOST_GROUPS
        )
        hint = "Draw new random points. Those that you placed or moved by hand stay."
        self.regenerate = Button("Regenerate", hint, lambda: outbox.edit(change(data.regenerate)), "refresh", "chip")
        for name, widget in (("count", self.count), ("noise", self.noise), ("regenerate", self.regenerate)):
            self.control(name, widget, not_generated)
        self.control("dataset", self.groups)
        self._generating = boxed(column(self.count, row((self.noise, 1), (self.groups, 1), gap=10), gap=3))
        parts = (
            self.gallery,
            self.credit,
            self._generating,
            self.test_share,
            self.own_split,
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
        self.show_sides(new)
        self.inputs.setVisible(not {"features", "standardise"} <= hidden)
        self.gallery.setVisible("dataset" not in hidden)
        self.groups.setVisible(bool(groups_are) and "dataset" not in hidden)
        self._generating.setVisible(recipe is not None)
        self.regenerate.setVisible(recipe is not None and "regenerate" not in hidden)
