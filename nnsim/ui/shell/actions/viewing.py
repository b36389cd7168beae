"""The View menu, and Esc."""

from bisect import bisect_left
from functools import partial

from PySide6.QtWidgets import QMenu

from nnsim.analysis.curves import REVEAL_HINT
from nnsim.analysis.frame import Frame
from nnsim.analysis.view_state import NO_POINTS, can_cover_test
from nnsim.session.preferences import TEXT_SIZES, Preferences
from nnsim.session.session import Session
from nnsim.ui.kit.action import Action, Key, switch_action
from nnsim.ui.kit.widgets.buttons import entry
from nnsim.ui.shell.display import Display
from nnsim.ui.shell.settings import SHOW_UPDATES

_THEMES = {"system": "As the system", "light": "Light", "dark": "Dark", "contrast": "High contrast"}


def _escape(session: Session, display: Display) -> None:
    """One thing at a time."""
    own = session.view.own
    if own.without_editor() != own:
        session.adjust(own=own.without_editor())
    elif display.workspace.enlarged:
        display.workspace.enlarge(None)
    elif display.presenting:
        display.present(False)
    elif session.frame.experiment is not session.frame.latest:
        session.scrub(None)
    elif session.frame.notice:
        session.notify(None)
    else:
        session.adjust(selection=NO_POINTS, own=own.without_selection())


def _why_hidden(display: Display, name: str, frame: Frame) -> str:
    return "This view is not on offer just now." if name in display.workspace.hidden_views(frame) else ""


def _nothing_covered(frame: Frame) -> str:
    is_possible = can_cover_test(frame.experiment.dataset)
    return "" if is_possible else "The test score is covered only where there is both validation and test data."


def _go_to_view(display: Display, name: str) -> None:
    view = display.workspace.view(name)
    view.setFocus()
    if view.focusProxy() is None and not view.focusPolicy().value:
        view.focusNextChild()


def view_actions(session: Session, display: Display, preferences: Preferences) -> dict[str, Action]:
    views = session.frame.family.views

    def change_decimals(way: int) -> None:
        preferences.decimals = min(max(session.view.decimals + way, 0), 12)
        session.adjust(decimals=preferences.decimals)

    def change_text_size(way: int) -> None:
        place = bisect_left(TEXT_SIZES, preferences.text_size) + way
        preferences.text_size = TEXT_SIZES[min(max(place, 0), len(TEXT_SIZES) - 1)]
        display.rebuild()

    def choose_theme(name: str) -> None:
        preferences.theme = name  # type: ignore[assignment]
        display.rebuild()

    def list_themes(menu: QMenu) -> None:
        for name, title in _THEMES.items():
            entry(menu, title, partial(choose_theme, name), checked=name == preferences.theme)

    def switch_presented(name: str) -> None:
        chosen = preferences.presented
        chosen.remove(name) if name in chosen else chosen.append(name)
        display.leave_out_views()
        if name in chosen and not _why_hidden(display, name, session.frame):
            display.workspace.view(name)

    def list_presented(menu: QMenu) -> None:
        for name, view in views.items():
            entry(menu, view.title, partial(switch_presented, name), checked=name in preferences.presented)

    return {
        "escape": Action(
            "Leave or deselect",
            "Leave the presentation or an enlarged view, or drop the selection.",
            partial(_escape, session, display),
            ("Esc",),
        ),
        **{
            f"view_{name}": Action(
                view.title,
                "Bring this view forward.",
                partial(_go_to_view, display, name),
                (view.key,) if view.key else (),
                why_disabled=partial(_why_hidden, display, name),
            )
            for name, view in views.items()
        },
        "log_loss": switch_action(
            session, "log_loss", "Logarithmic loss", "Spread out small losses.", lambda view: view.log_loss
        ),
        "reveal_test": switch_action(
            session,
            "reveal_test",
            "Reveal the test score",
            REVEAL_HINT,
            lambda view: view.reveal_test,
            _nothing_covered,
        ),
        "show_updates": switch_action(session, "show_updates", *SHOW_UPDATES, lambda view: view.show_updates),
        "more_decimals": Action("More decimals", "Show one more decimal.", partial(change_decimals, 1), ("Ctrl+]",)),
        "fewer_decimals": Action("Fewer decimals", "Show one decimal less.", partial(change_decimals, -1), ("Ctrl+[",)),
        "larger_text": Action(
            "Larger text", "Make everything larger.", partial(change_text_size, 1), (Key.ZoomIn, "Ctrl+=")
        ),
        "smaller_text": Action(
            "Smaller text", "Make everything smaller.", partial(change_text_size, -1), (Key.ZoomOut,)
        ),
        "theme": Action("&Theme", "", fill=list_themes),
        "enlarge": Action(
            "Enlarge the view with the focus",
            "Give it the whole window, or give it back.",
            lambda: display.workspace.enlarge(display.workspace.focused_pane()),
            ("Z",),
        ),
        "reset_layout": Action("Reset the layout", "Put the splitters back.", lambda: display.workspace.reset_layout()),
        "present": Action(
            "&Present",
            "Full screen, with large type and thick lines.",
            lambda: display.present(not display.presenting),
            ("F5",),
        ),
        "presented": Action("Views to present", "", fill=list_presented),
    }
