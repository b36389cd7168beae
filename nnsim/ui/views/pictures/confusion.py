"""The Confusion view, with the pictures behind the chosen cell."""

import numpy as np

from nnsim.analysis.confusion import by_error
from nnsim.analysis.frame import Frame
from nnsim.model.notation import counted
from nnsim.ui.kit.theme import px
from nnsim.ui.kit.view import Needs, Outbox, Pace, differs, is_steady
from nnsim.ui.kit.widgets.text import Readout
from nnsim.ui.views.confusion import ConfusionView
from nnsim.ui.views.pictures.grid import PictureGrid, verdicts
from nnsim.ui.views.plane.menus import fill_selection_menu


class PictureConfusionView(ConfusionView):
    def __init__(self, outbox: Outbox) -> None:
        super().__init__(outbox)
        self.heading, self._strip_pace = Readout(size=12, bold=True), Pace()
        self.strip = PictureGrid(
            "The cell's pictures",
            lambda ids: outbox.adjust(selection=ids),
            lambda menu: fill_selection_menu(menu, self.frame, outbox),
            lines=1,
        )
        for widget in (self.heading, self.strip):
            self.layout().addWidget(widget)  # type: ignore[union-attr]

    def needs(self) -> Needs:
        return Needs(px(300), px(340))

    def redraw(self, old: Frame | None, new: Frame) -> None:
        super().redraw(old, new)
        if is_steady(old, new) and (self.strip.underMouse() or not self._strip_pace.is_due(new, 0.5)):
            return
        if differs(old, new, lambda f: f.view.selection):
            self.strip.show_selection(new.view.selection)
        dataset, assessment, (true, taken) = new.experiment.dataset, new.assessment, self.chart.cell
        rows, heading = np.empty(0, np.int64), ""
        if assessment and len(new.view.selection) and 0 <= min(true, taken) <= max(true, taken) < len(dataset.classes):
            rows = by_error(assessment, self.chart.part.rows & (dataset.labels == true) & (assessment.choices == taken))
            verb = "read right" if true == taken else f"taken for {dataset.classes[taken]}"
            heading = f"{counted(len(rows), 'picture')} of {dataset.classes[true]}, {verb}"
        elif assessment:
            rows = by_error(assessment, self.chart.part.rows & assessment.wrong)
            heading = f"{counted(len(rows), 'mistake')}" + ", the worst first" * (len(rows) > 1)
        self.heading.setText(heading)
        self.strip.show_rows(dataset, rows, verdicts(dataset, rows, assessment))
