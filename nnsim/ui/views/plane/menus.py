"""The menus for selected points and for classes."""

from functools import partial

from PySide6.QtWidgets import QMenu, QWidget

from nnsim.analysis.frame import Frame
from nnsim.model.edits import classes, points
from nnsim.model.edits.change import change
from nnsim.model.notation import counted
from nnsim.ui.kit.dialogs import ask_colour, ask_text
from nnsim.ui.kit.drawing.markers import class_marker, marker_icon
from nnsim.ui.kit.view import Outbox
from nnsim.ui.kit.widgets.buttons import entry, new_menu


def fill_selection_menu(menu: QMenu, frame: Frame, outbox: Outbox) -> None:
    dataset, ids = frame.experiment.dataset, frame.view.selection
    worded, how = dataset.layout.worded, ", with the Select tool" if dataset.input_columns else ""
    why_disabled = frame.rules.refusal("points") or ("" if len(ids) else worded(f"Select some points first{how}."))
    if dataset.classes:
        labels = new_menu(menu, "Relabel as")
        menu.addMenu(labels)
        for label, name in enumerate(dataset.classes):
            relabel = partial(outbox.edit, change(points.relabel, ids, label))
            entry(labels, name, relabel, why_disabled=why_disabled, picture=marker_icon(class_marker(dataset, label)))
    validating = ("Mark as validation", change(points.mark_as_validation, ids), "Hold these out, to make choices by.")
    for title, edit, hint in (
        *[validating] * bool(dataset.validation_count),
        ("Mark as test", change(points.mark_as_test, ids, True), "The network will not learn from these points."),
        ("Mark as training", change(points.mark_as_test, ids, False), "The network will learn from these points."),
        (f"Delete {counted(len(ids), 'point')}", change(points.remove_points, ids), "Remove the selected points."),
    ):
        entry(menu, worded(title), partial(outbox.edit, edit), worded(hint), why_disabled=why_disabled)


def fill_class_menu(menu: QMenu, frame: Frame, outbox: Outbox, label: int, parent: QWidget) -> None:
    dataset, why_disabled = frame.experiment.dataset, frame.rules.refusal("classes")
    if not dataset.classes:
        entry(menu, "No classes", lambda: None, why_disabled="This data has numbers as targets, not classes.")
        return
    name = dataset.classes[label]

    def rename() -> None:
        ask_text(
            parent, "Rename class", "Name", name, lambda new: outbox.edit(change(classes.rename_class, label, new))
        )

    def recolour() -> None:
        ask_colour(parent, dataset.colours[label], lambda new: outbox.edit(change(classes.recolour_class, label, new)))

    entry(menu, f"Rename {name}…", rename, why_disabled=why_disabled)
    entry(menu, f"Recolour {name}…", recolour, why_disabled=why_disabled)
    too_few = "A classifier needs at least two classes." if len(dataset.classes) <= 2 else ""
    remove = partial(outbox.edit, change(classes.remove_class, label))
    entry(menu, f"Remove {name} and its {dataset.layout.noun}s", remove, why_disabled=why_disabled or too_few)
