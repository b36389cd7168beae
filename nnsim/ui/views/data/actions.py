"""The actions for points on a plane: the Data menu, the tools and the selection."""

from functools import partial

from PySide6.QtWidgets import QMenu

from nnsim.analysis.frame import Frame
from nnsim.model.edits import classes, data, points
from nnsim.model.edits.change import change
from nnsim.session.session import Session
from nnsim.ui.kit.action import Action, ActionContext, Entries, Key, Menu, edit_action
from nnsim.ui.kit.view import Outbox
from nnsim.ui.kit.widgets.buttons import entry
from nnsim.ui.views.data.gallery import PAGES, choosing, title_and_hint
from nnsim.ui.views.data.view import not_generated
from nnsim.ui.views.plane.menus import fill_class_menu, fill_selection_menu
from nnsim.ui.views.plane.tools import TOOLS

SELECTION: Entries = ("select_all", "selection", "delete")
DATA_MENU: Menu = (
    "&Data",
    (
        *("data_sets", "open_table", "regenerate", "clear", ""),
        *("add_class", "class", ""),
        ("&Tool", tuple(f"tool_{name}" for name in TOOLS)),
        "snap",
    ),
)


def no_classes(frame: Frame) -> str:
    return "" if frame.experiment.dataset.classes else "This data has numbers as targets, not classes."


def _no_points(frame: Frame) -> str:
    return "" if len(dataset := frame.experiment.dataset) else f"There are no {dataset.layout.noun}s."


def _list_data_sets(session: Session, menu: QMenu) -> None:
    for names in PAGES.values():
        for name in names[:-1]:
            title, hint = title_and_hint(name)
            entry(menu, title, partial(session.apply, choosing(name)), hint)
        menu.addSeparator()


def _choose_class(session: Session, label: int) -> None:
    if label < len(session.experiment.dataset.classes):
        session.adjust(label=label)
        if session.view.tool == "select" and len(session.view.selection):
            session.apply(change(points.relabel, session.view.selection, label))


def _choose_other_class(session: Session, outbox: Outbox) -> None:
    counts = session.experiment.dataset.train_counts
    session.notify(None)
    if len(counts) < 2:
        outbox.do("add_class")
    session.adjust(label=int(counts.argmin()) if len(counts) > 1 else 1, tool="point")


def row_actions(context: ActionContext) -> dict[str, Action]:
    """For the rows and the classes of any data set."""
    session, outbox, parent, _ = context
    edit, rows = partial(edit_action, session), f"{session.experiment.dataset.layout.noun}s"
    return {
        "select_all": Action(
            f"Select &all {rows}",
            f"Select all the {rows}.",
            lambda: session.adjust(selection=session.experiment.dataset.ids),
            (Key.SelectAll,),
            why_disabled=_no_points,
        ),
        "selection": Action(
            f"&Selected {rows}", "", fill=lambda menu: fill_selection_menu(menu, session.frame, outbox)
        ),
        "delete": Action(
            f"&Delete selected {rows}",
            f"Remove the selected {rows}.",
            lambda: session.apply(change(points.remove_points, session.view.selection)),
            ("Delete", "Backspace"),
            "points",
        ),
        "clear": edit(f"C&lear {rows}", f"Remove all {rows}.", change(points.clear_points), (), _no_points),
        "add_class": edit("&Add a class", "The output layer follows.", change(classes.add_class), (), no_classes),
        "class": Action(
            "Chosen &class",
            "",
            fill=lambda menu: fill_class_menu(menu, session.frame, outbox, session.view.label, parent),
        ),
        "other_class": Action(
            "Choose another class", "", partial(_choose_other_class, session, outbox), why_disabled=no_classes
        ),
    }


def point_actions(context: ActionContext) -> dict[str, Action]:
    session, edit = context.session, partial(edit_action, context.session)
    return {
        **row_actions(context),
        "data_sets": Action("Data &set", "", control="dataset", fill=partial(_list_data_sets, session)),
        "regenerate": edit(
            "&Regenerate", "Draw new points. Those placed by hand stay.", change(data.regenerate), (), not_generated
        ),
        "standardise": edit("Standardise", "", change(data.set_standardise, True)),
        **{
            f"class_{n}": Action(
                f"Class {n}",
                "Paint with this class, and give it to the selected points.",
                partial(_choose_class, session, n - 1),
                (str(n),),
            )
            for n in range(1, 10)
        },
        **{
            f"tool_{name}": Action(
                tool.title,
                tool.hint,
                partial(session.adjust, tool=name),
                (tool.key,),
                "points" * tool.edits,
                checked=partial(lambda name, view: view.tool == name, name),
            )
            for name, tool in TOOLS.items()
        },
        "fit": Action(
            "Fit the plane to the points", "Show all the points.", partial(session.adjust, bounds=None), ("F",)
        ),
    }
