"""Where each action stands in the menus."""

from collections.abc import Iterable

from nnsim.analysis.families import TILES
from nnsim.ui.kit.action import Entries, FamilyMenus, Menu

_EXPORTS = (
    *("export_figure", ""),
    *("export_onnx", "export_numpy", "export_torch", ""),
    *("export_points", "export_history"),
)
_OPENING = ("open", "open_table", "open_pictures", "open_link", "recent", "recover")
_LOOK = ("more_decimals", "fewer_decimals", "larger_text", "smaller_text", "theme", "reset_layout", "show_all")
_LESSONS = (
    *("lessons", "open_lesson", ""),
    *("next_step", "previous_step", "leave_lesson", ""),
    *("make_lesson", "check_homework"),
)


def steps(own: FamilyMenus) -> Entries:
    return "step", "step_epoch", *own.steps


def menus(own: FamilyMenus, views: Iterable[str]) -> tuple[Menu, ...]:
    go_to = ("&Go to", tuple(f"view_{name}" for name in views))
    return (
        (
            "&File",
            (
                ("&New", own.new),
                ("&Model", tuple(f"model_{name}" for name in TILES)),
                *_OPENING,
                "",
                "save",
                "save_as",
                ("&Export", _EXPORTS + own.exports),
                "",
                "quit",
            ),
        ),
        ("&Edit", ("undo", "redo", "", "copy", "paste", "", *own.edit)),
        *own.menus,
        ("&Train", ("train", *steps(own), "", "replay", "new_weights", "", "faster", "slower")),
        ("&View", (go_to, "enlarge", "", *own.view, "show_updates", "", *_LOOK, "", "present", "presented")),
        ("&Lessons", _LESSONS),
        ("&Help", ("shortcuts", "glossary", "about")),
    )
