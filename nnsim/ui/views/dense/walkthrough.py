"""The Walkthrough view: one point, stage by stage."""

from functools import partial

from PySide6.QtWidgets import QMenu

from nnsim.analysis.dense.view_state import dense_state
from nnsim.analysis.dense.walkthrough.example import work_through
from nnsim.analysis.dense.walkthrough.passages import Narrator
from nnsim.analysis.dense.walkthrough.stages import stages_of
from nnsim.analysis.frame import Frame
from nnsim.analysis.view_state import chosen_row
from nnsim.analysis.walkthrough.equations import Passage
from nnsim.ui.kit.view import Outbox
from nnsim.ui.kit.widgets.buttons import MenuButton, Switch, entry
from nnsim.ui.views.walkthrough.view import EXTRA_DECIMALS, StagedView


class WalkthroughView(StagedView):
    def __init__(self, outbox: Outbox) -> None:
        hint = "Take one neuron at a time, in place of a whole layer."
        by_neuron = Switch("Neuron by neuron", hint, self._set_grain)
        hint = "Export a worksheet or its answer key."
        paper = MenuButton("Worksheet", hint, self._list_exports, "file-document-edit-outline", "quiet")
        super().__init__(outbox, "point", by_neuron, paper)
        self.by_neuron = by_neuron

    def stage_count(self, frame: Frame) -> int:
        return len(stages_of(frame.experiment, dense_state(frame.view).walk_by_neuron))

    def why_empty(self, frame: Frame) -> str:
        return "" if len(frame.experiment.dataset) else "There is no point to walk through. Place one on the plane."

    def shown(self, frame: Frame) -> tuple[object, ...]:
        dense = dense_state(frame.view)
        return dense.walk_by_neuron, dense.neuron, dense.parameter

    def redraw(self, old: Frame | None, new: Frame) -> None:
        self.by_neuron.setChecked(dense_state(new.view).walk_by_neuron)
        super().redraw(old, new)

    def passages(self, frame: Frame, place: int | None) -> list[Passage]:
        experiment, dense = frame.experiment, dense_state(frame.view)
        row, decimals = chosen_row(experiment.dataset, frame.view), frame.view.decimals + EXTRA_DECIMALS
        narrator = Narrator(work_through(experiment, row), decimals, 3 if frame.running else 6, dense.neuron)
        chain = [narrator.chain_rule(dense.parameter)] if dense.parameter else []
        stages = stages_of(experiment, place is not None and dense.walk_by_neuron)
        self.note(f"Point {row + 1}" + ("" if chain else " · click a weight for its chain rule"))
        return [*chain, *map(narrator.passage, stages if place is None else stages[place : place + 1])]

    def walk(self, way: int, **others: object) -> None:
        super().walk(way, parameter=None)

    def _set_grain(self, by_neuron: bool) -> None:
        """Stay at the same phase and layer."""
        experiment, view = self.frame.experiment, self.frame.view
        dense = dense_state(view)
        now = stages_of(experiment, dense.walk_by_neuron)[min(dense.walk, self.stage_count(self.frame) - 1)]
        self.outbox.adjust(
            walk_by_neuron=by_neuron, walk=[stage[:2] for stage in stages_of(experiment, by_neuron)].index(now[:2])
        )

    def _list_exports(self, menu: QMenu) -> None:
        entry(
            menu,
            "Worksheet with blanks…",
            partial(self.outbox.do, "export_worksheet"),
            "A PDF for students to fill in.",
        )
        entry(menu, "Answer key…", partial(self.outbox.do, "export_answers"), "As PDF, or as Markdown with LaTeX.")
        entry(menu, "Worksheet of chosen stages…", partial(self.outbox.do, "export_stages"), "A shorter exercise.")
