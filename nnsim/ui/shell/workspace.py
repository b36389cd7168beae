"""The window's contents: a family's views in their panes, between the top bar and the status bar."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QApplication, QMenu, QSplitter, QWidget

from nnsim.analysis.family import Family
from nnsim.analysis.frame import Frame
from nnsim.analysis.sides import counts_text
from nnsim.analysis.views import LESSON, ViewSpec
from nnsim.ui.kit.drawing.canvas import text_width
from nnsim.ui.kit.homes import imported
from nnsim.ui.kit.theme import px
from nnsim.ui.kit.view import Outbox, View, is_steady
from nnsim.ui.kit.widgets.boxes import boxed, column, row
from nnsim.ui.kit.widgets.text import RIGHT, Readout
from nnsim.ui.shell.banner import Banner
from nnsim.ui.shell.model_tiles import ModelTiles
from nnsim.ui.shell.pane import Pane
from nnsim.ui.shell.recovery_bar import RecoveryBar
from nnsim.ui.shell.room import Claim, divided
from nnsim.ui.shell.top_bar import TopBar

_PANES = ("side", "structure", "detail", "plane", "curves")
_SHARES = {"across": (0, 590, 410), "middle": (700, 300), "right": (725, 275)}  # unless a view asks for more room
_COLUMNS = {"middle": ("structure", "detail"), "right": ("plane", "curves")}
_SIDE_WIDTHS = {"data": 196, "lesson": 310}
_TILES = 73  # the height that the Model tiles take
_WIDEST_SIDE = 290  # thousandths of the window


def build_view(spec: ViewSpec, outbox: Outbox) -> View:
    view: View = imported(spec.home)(outbox)
    return view


class Workspace(View):
    def __init__(
        self,
        outbox: Outbox,
        family: Family,
        fill: Callable[[str, QMenu], None] = lambda _group, _menu: None,
        presenting: bool = False,
        splits: dict[str, list[int]] | None = None,
    ) -> None:
        """`splits` is kept up to date with where the user drags the splitters."""
        super().__init__(outbox)
        self.family = family
        self.enlarged: Pane | None = None
        self.left_out: frozenset[str] = frozenset()  # views that a presentation does without
        self._lesson_panel: Callable[[], View] | None = None
        self._splits = {} if splits is None else splits
        self._arrangement: tuple[object, ...] | None = None
        self.top_bar, self.banner = self.part(TopBar(outbox, fill, presenting)), Banner(outbox)
        self.panes = {
            pane: Pane({name: spec for name, spec in family.views.items() if spec.pane == pane}, self._build)
            for pane in _PANES
        }
        for pane in self.panes.values():
            pane.switched.connect(self.announce)
            pane.enlarging.connect(partial(self.enlarge, pane))
            pane.show_enlarged(False)
        self.panes["side"].enlarge.hide()
        self.splitters: dict[str, QSplitter] = {}
        middle = self._splitter("middle", Qt.Orientation.Vertical, self.panes["structure"], self.panes["detail"])
        right = self._splitter("right", Qt.Orientation.Vertical, self.panes["plane"], self.panes["curves"])
        # The banner goes under the middle, so that it never moves the plane under the mouse.
        self._middle = boxed(column((middle, 1), gap=8))
        self.tiles = self.part(ModelTiles(outbox))
        self._side = boxed(column(self.tiles, (self.panes["side"], 1), gap=8))
        across = self._splitter("across", Qt.Orientation.Horizontal, self._side, self._middle, right)
        across.setStretchFactor(0, 0)
        self.advice, self.counts = Readout("muted", 12), Readout("muted", 12, align=RIGHT)
        self._status = boxed(row((self.advice, 4), (self.counts, 1), margins=(12, 3, 12, 4)))
        self._status.setVisible(not presenting)
        self.recovery = RecoveryBar()
        self._body = column(self.recovery, (across, 1), gap=8, margins=(8, 8, 8, 8 * presenting))
        self.banner.setParent(self)
        self.setLayout(column(self.top_bar, (self._body, 1), self._status, gap=0))
        self.setAutoFillBackground(True)
        self._pointing = ""
        outbox.hinted.connect(self._point)

    def view(self, name: str) -> View:
        """Bring a view forward, and give it."""
        pane = self.panes[self.family.views[name].pane]
        if self.enlarged not in (None, pane):
            self.enlarge(None)
        pane.select(name)
        self.announce()
        return pane.views[name]

    def focused_pane(self) -> Pane:
        focus = self.window().focusWidget()
        own = (pane for name, pane in self.panes.items() if name != "side" and focus and pane.isAncestorOf(focus))
        return self.enlarged or next(own, self.panes["plane"])

    def focused_view(self) -> str:
        return self.focused_pane().current or self.family.main_view

    def set_lesson_panel(self, make: Callable[[], View] | None) -> None:
        self._lesson_panel = make
        self.panes["side"].forget("lesson")
        self.panes["side"].current = ""

    def hidden_views(self, frame: Frame) -> frozenset[str]:
        lacking = {"lesson"} if self._lesson_panel is None else set()
        return (
            frame.rules.hidden
            | (self.left_out - set(frame.rules.front) - frame.rules.highlighted)
            | lacking
            | ({"picture"} if not frame.rules.picture else set())
        )

    def display(self, frame: Frame) -> None:
        old = self.frame if hasattr(self, "frame") else None
        self.banner.display(frame)  # first, so that it can still report a view that fails
        super().display(frame)
        hidden = self.hidden_views(frame)
        for pane in self.panes.values():
            pane.display(frame, hidden)
        if not is_steady(old, frame):
            self.counts.setText(counts_text(frame.experiment.dataset))
            self.counts.setMinimumWidth(round(text_width(self.counts.text(), 12)) + px(4))
            self.announce()

    def bring_forward(self, names: tuple[str, ...]) -> None:
        """For a lesson's step: the named views, and in the other panes the first."""
        self.enlarge(None)
        for pane in self.panes.values():
            if pane.names:
                pane.select(next((name for name in names if name in pane.names), pane.names[0]))
        self.announce()

    def enlarge(self, pane: Pane | None) -> None:
        self.enlarged = None if pane is self.enlarged else pane
        for each in self.panes.values():
            each.show_enlarged(each is self.enlarged)
        self.announce()

    def announce(self) -> None:
        """Arrange the panes for the views in front, and tell the session which those are."""
        if self.enlarged and not self.enlarged.names:
            self.enlarged = None
        shown = {name: pane for name, pane in self.panes.items() if pane.names and self.enlarged in (None, pane)}
        covered = {pane.front.covers for pane in shown.values() if pane.front}
        shown = {name: pane for name, pane in shown.items() if name not in covered}
        showing = frozenset(pane.current for pane in shown.values())
        fronts = [(name, pane.current, pane.needs()) for name, pane in shown.items() if name != "side"]
        rules = self.frame.rules.highlighted if hasattr(self, "frame") else None
        arrangement = (tuple(shown), fronts, rules, "lesson" in self.panes["side"].names)
        # Nothing moves while the mouse holds something.
        if arrangement != self._arrangement and not (
            QApplication.mouseButtons() and self._arrangement and self._arrangement[0] == arrangement[0]
        ):
            self._arrangement = arrangement
            self._arrange(set(shown), showing)
        is_news = hasattr(self, "frame") and showing != self.frame.view.showing
        self._point("" if is_news else self._pointing)
        if is_news:
            self.outbox.adjust(showing=showing, own=self.frame.view.own.without_hover())

    def reset_layout(self) -> None:
        self._splits.clear()
        self._arrangement = None
        self.enlarge(None)

    def resizeEvent(self, event: object) -> None:
        self._share_out()

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._share_out()

    def _arrange(self, shown: set[str], showing: frozenset[str]) -> None:
        has_middle = bool(shown & {"structure", "detail"})
        for name, pane in self.panes.items():
            pane.setVisible(name in shown)
        self._side.setVisible("side" in shown)
        self.tiles.setVisible("lesson" not in self.panes["side"].names)
        self._middle.setVisible(has_middle)
        self.splitters["right"].setVisible(bool(shown & {"plane", "curves"}))
        (self._middle.layout() if has_middle else self._body).addWidget(self.banner)  # type: ignore[union-attr]
        self._share_out()

    def _key(self, splitter: str) -> tuple[str, tuple[int, ...]]:
        """What the splitter's position is remembered under, and its usual shares."""
        fronts = (pane.front for pane in self.panes.values() if pane.names and pane.front)
        roomy = ((view.name, view.room.shares) for view in fronts if view.room and view.room.splitter == splitter)
        name, shares = next(roomy, ("", _SHARES[splitter]))
        with_lesson = "lesson" in self.panes["side"].names
        return f"{splitter} {name}{' lesson' * with_lesson}".strip(), shares

    def _share_out(self) -> None:
        """The widths come first, since some heights depend on them. What the user has dragged stays as it is."""
        for layout in (self.layout(), self._middle.layout()):
            layout.activate()  # type: ignore[union-attr]
        # In a low window, the side column does without its headings, so that its controls fit.
        side = self.panes["side"]
        has_headings = "lesson" in side.names or side.needs().height + px(_TILES) <= self.splitters["across"].height()
        side.show_tabs(has_headings)
        self.tiles.heading.setVisible(has_headings)
        for name in ("across", "middle", "right"):
            splitter, (key, shares) = self.splitters[name], self._key(name)
            own = self._splits.get(key, [])
            if len(own) == len(shares) and all(own):
                splitter.setSizes([share * 50 for share in own])
            else:
                splitter.setSizes(self._widths(key, shares) if name == "across" else self._heights(name, shares))

    def _claim(self, usual: float, needs: float, *panes: str) -> Claim:
        views = [view for pane in panes if not self.panes[pane].isHidden() and (view := self.panes[pane].front)]
        highlighted = self.frame.rules.highlighted if hasattr(self, "frame") else frozenset()
        is_subject = any(view.name in highlighted and not view.is_compact for view in views)
        is_rigid = any(view.is_rigid for view in views) or (len(views) == 1 and views[0].is_compact)
        return Claim(usual, needs, is_subject, is_rigid)

    def _widths(self, key: str, shares: tuple[int, ...]) -> list[int]:
        room = self.width() - px(32)
        side = min(px(_SIDE_WIDTHS["lesson" if key.endswith("lesson") else "data"]), room * _WIDEST_SIDE // 1000)
        side *= not self.panes["side"].isHidden()
        # Beside a wide side pane, the plane would be squeezed most.
        usual = shares[1], max(shares[2], shares[1] * (side > 0.26 * room))
        claims = [
            self._claim(share, max(self.panes[pane].needs().width for pane in panes), *panes)
            for share, panes in zip(usual, _COLUMNS.values(), strict=True)
        ]
        side = (
            round(min(max(room - sum(claim.needs for claim in claims), 0.86 * side), side))
            if key.endswith("lesson")
            else side
        )
        return [side, *divided(room - side, *claims)]

    def _heights(self, column: str, shares: tuple[int, ...]) -> list[int]:
        pairs = zip(shares, _COLUMNS[column], strict=True)
        claims = [self._claim(share, self.panes[pane].needs().height, pane) for share, pane in pairs]
        return divided(self.splitters[column].height() - px(8), *claims)

    def _splitter(self, name: str, orientation: Qt.Orientation, *parts: QWidget) -> QSplitter:
        splitter = self.splitters[name] = QSplitter(orientation, childrenCollapsible=False, handleWidth=px(8))
        for part in parts:
            splitter.addWidget(part)

        def remember() -> None:
            self._splits[self._key(name)[0]] = [
                size * 1000 // max(sum(splitter.sizes()), 1) for size in splitter.sizes()
            ]

        splitter.splitterMoved.connect(remember)
        return splitter

    def _build(self, spec: ViewSpec) -> View:
        return self._lesson_panel() if spec is LESSON and self._lesson_panel else build_view(spec, self.outbox)

    def _point(self, text: str) -> None:
        """What the mouse will do where it is, or else on the plane."""
        self._pointing, plane = text, self.panes["plane"]
        view = plane.views.get(plane.current) if plane.isVisibleTo(self) else None
        self.advice.setText(text or (view.hint() or self.family.views[plane.current].hint if view else ""))
