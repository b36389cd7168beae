"""A sweep: its controls, and the wall of small boundaries that fills as the runs finish."""

import math
from collections.abc import Iterator
from functools import partial

from PySide6.QtCore import QEvent, QRectF, Qt
from PySide6.QtGui import QMouseEvent, QPainter, QResizeEvent
from PySide6.QtWidgets import QLineEdit, QMenu, QProgressBar

from nnsim.analysis.frame import Frame
from nnsim.analysis.sweep import SUCCESS, Knob, Sweep, Trial, run_sweep
from nnsim.analysis.view_state import ViewState
from nnsim.errors import NnsimError
from nnsim.model.edits.replacement import Replacement
from nnsim.model.notation import brief, percent, typed_number, typed_numbers
from nnsim.session.background import Job
from nnsim.ui.kit.drawing.canvas import Canvas, draw_message, draw_text, text_width
from nnsim.ui.kit.drawing.miniature import Miniature, WeightsMiniature, miniature_of
from nnsim.ui.kit.theme import colour, icon, px
from nnsim.ui.kit.view import Outbox, View, differs, is_steady
from nnsim.ui.kit.widgets.boxes import boxed, column, row, scrolling
from nnsim.ui.kit.widgets.buttons import Button, Picker, add_choices, entry
from nnsim.ui.kit.widgets.number_field import whole
from nnsim.ui.kit.widgets.text import describe, label, named

_INVITATION = (
    "Try one setting at several values, each from many random starts, and see which differences are more than luck."
)


class Wall(Canvas):
    def __init__(self, outbox: Outbox) -> None:
        super().__init__("Wall of runs")
        self.setMouseTracking(True)
        self.sweep: Sweep | None = None
        self._outbox = outbox
        self._pictures: dict[int, Miniature | WeightsMiniature] = {}

    def show_sweep(self, sweep: Sweep | None) -> None:
        if sweep is None or not sweep.trials:
            self._pictures = {}
        self.sweep = sweep
        self._fit()
        self.update()

    def tiles(self) -> Iterator[tuple[int, int, QRectF]]:
        """Each value's place, each seed, and where its tile is."""
        sweep, (across, pitch) = self.sweep, self._grid()
        for place in range(len(sweep.values)) if sweep else ():
            assert sweep
            top = place * (math.ceil(sweep.seeds / across) * pitch + px(26)) + px(21)
            for seed in range(sweep.seeds):
                yield (
                    place,
                    seed,
                    QRectF(seed % across * pitch, top + seed // across * pitch, pitch - px(3), pitch - px(3)),
                )

    def paint(self, painter: QPainter) -> None:
        if (sweep := self.sweep) is None:
            draw_message(painter, QRectF(self.rect()), _INVITATION)
            return
        for place, seed, tile in self.tiles():
            if seed == 0:
                title, summary = sweep.title(place), sweep.summary(place)
                indent = text_width(title, 12.5, True) + px(8)
                draw_text(painter, QRectF(0, tile.top() - px(20), indent, px(18)), title, size=12.5, bold=True)
                draw_text(
                    painter,
                    QRectF(indent, tile.top() - px(20), self.width() - indent, px(18)),
                    summary.text() if summary else "",
                    "muted",
                    11.5,
                )
            if (trial := self._trial(place, seed)) is None:
                painter.fillRect(tile, colour("window"))
                continue
            if id(trial) not in self._pictures:
                view = ViewState(flat=bool(trial.experiment.dataset.classes))
                self._pictures[id(trial)] = miniature_of(trial.experiment, trial.portrait, view)
            self._pictures[id(trial)].draw(painter, tile)
            if trial.diverged or trial.score >= SUCCESS:
                mark = QRectF(tile.right() - px(14), tile.bottom() - px(14), px(14), px(14))
                painter.setPen(Qt.PenStyle.NoPen)
                painter.setBrush(colour("panel"))
                painter.drawEllipse(mark.adjusted(1, 1, -1, -1))
                (icon("alert-circle", "danger") if trial.diverged else icon("check-circle", "success")).paint(
                    painter, mark.toRect()
                )

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        trial = self._under(event)
        self.setCursor(Qt.CursorShape.PointingHandCursor if trial else Qt.CursorShape.ArrowCursor)
        outcome = "" if trial is None else "diverged" if trial.diverged else percent(trial.score)
        self._outbox.hinted.emit(
            f"Seed {trial.experiment.settings.seed}: {outcome}. Click to open this run." if trial else ""
        )

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self.sweep and (trial := self._under(event)):
            self._outbox.edit(Replacement(lambda _now: trial.experiment, self.sweep.knob.control, "open_run"))

    def leaveEvent(self, event: QEvent) -> None:
        self._outbox.hinted.emit("")

    def _grid(self) -> tuple[int, float]:
        """Tiles in a row, and their pitch: as large as lets the whole wall be seen, down to a least size."""
        if self.sweep is None:
            return 1, 1.0
        room, groups = (self.parentWidget() or self).height(), len(self.sweep.values)
        for across in range(max(1, self.width() // px(110)), max(2, self.width() // px(36) + 1)):
            if groups * (math.ceil(self.sweep.seeds / across) * self.width() / across + px(26)) <= room:
                break
        return across, self.width() / across

    def _fit(self) -> None:
        self.setMinimumHeight(math.ceil(max((tile.bottom() for _, _, tile in self.tiles()), default=0)))

    def _trial(self, place: int, seed: int) -> Trial | None:
        trials = self.sweep.trials_of(place) if self.sweep else ()
        return trials[seed] if seed < len(trials) else None

    def _under(self, event: QMouseEvent) -> Trial | None:
        return next(
            (self._trial(place, seed) for place, seed, tile in self.tiles() if tile.contains(event.position())), None
        )


class SweepView(View):
    _knob: Knob

    def __init__(self, outbox: Outbox) -> None:
        super().__init__(outbox)
        self.wall, self.measure = Wall(outbox), label("", "muted", 11.5, wrap=True)
        self._job = Job[Sweep](self, self._take)
        self._chosen: tuple[str | float, ...] = ()
        self.setting = Picker("Setting", "The setting to vary.", self._list_knobs, "Learning rate")
        self.choices = Picker("Values", "The values to try. Choose one to add it or take it away.", self._list_choices)
        self.numbers, self.seeds, self.epochs = QLineEdit(), QLineEdit(), QLineEdit()
        describe(self.numbers, "Values", "The values to try, with spaces between them.")
        describe(self.seeds, "Seeds", "How many random starts each value gets.")
        describe(self.epochs, "Epochs", "How long each run trains.")
        self.seeds.setFixedWidth(px(44))
        self.epochs.setFixedWidth(px(60))
        self.run = Button(
            "Run", "Train all the runs in the background, or cancel them.", self._run_or_cancel, kind="primary"
        )
        self.run.setFixedWidth(px(76))
        self.control("train", self.run, lambda frame: "" if frame.ready else "The engine is still being prepared.")
        self.progress = named(QProgressBar(textVisible=False), "Runs finished")
        self.progress.setMinimumWidth(px(24))
        what = row(label("Vary", "muted", 12), self.setting, (self.choices, 1), (self.numbers, 1))
        how = row(
            self.seeds,
            label("seeds of", "muted", 12),
            self.epochs,
            label("epochs", "muted", 12),
            (self.progress, 1),
            self.run,
        )
        self.buttons = boxed(column(what, how))
        self.setLayout(column(self.buttons, self.measure, (scrolling(self.wall), 1)))

    def redraw(self, old: Frame | None, new: Frame) -> None:
        if is_steady(old, new):
            return
        sweep, experiment, comparing = new.view.sweep, new.experiment, new.family.comparing
        if old is None:
            self._choose_knob(next(iter(comparing.knobs.values())))
            for field, count in zip((self.seeds, self.epochs), comparing.usual_sweep, strict=True):
                field.setText(str(count))
        if differs(old, new, lambda f: f.view.sweep):
            self.wall.show_sweep(sweep)
        if sweep is None:
            self._job.cancel()
        is_earlier = sweep is not None and (sweep.base.dataset, sweep.base.encoding) != (
            experiment.dataset,
            experiment.encoding,
        )
        setup = f"{sweep.base.network.outline} on {sweep.base.dataset.name or 'the data'}" if sweep else ""
        self.measure.setText(f"{setup}{', as it was then' * is_earlier}. {sweep.measure()}" if sweep else "")
        self._show_progress()

    def _take(self, sweep: Sweep) -> None:
        """Unless another file or step has been opened meanwhile."""
        if self.frame.view.sweep and self.frame.view.sweep.base is sweep.base:
            self.outbox.adjust(sweep=sweep)
        else:
            self._job.cancel()

    def _show_progress(self) -> None:
        sweep = self.frame.view.sweep
        self.progress.setRange(0, sweep.total if sweep else 1)
        self.progress.setValue(len(sweep.trials) if sweep else 0)
        self.run.setText("Cancel" if self._is_running() else "Run")

    def _is_running(self) -> bool:
        sweep = self.frame.view.sweep
        return self._job.is_busy and sweep is not None and len(sweep.trials) < sweep.total

    def _run_or_cancel(self) -> None:
        if self._is_running():
            self._job.cancel()
            self._show_progress()
            return
        experiment, view, portrait = self.frame.experiment, self.frame.view, self.frame.family.comparing.portrait
        try:
            values = self._chosen if self._knob.choices else tuple(dict.fromkeys(typed_numbers(self.numbers.text())))
            seeds, epochs = (whole(typed_number(field.text())) for field in (self.seeds, self.epochs))
            sweep = Sweep(experiment, self._knob, values, seeds, epochs)  # type: ignore[arg-type]
        except NnsimError as error:
            self.outbox.complain(str(error))
            return
        self.outbox.adjust(sweep=sweep)
        self._job.start(lambda: run_sweep(sweep, lambda trained, side: portrait(trained, view, side)))
        self._show_progress()

    def _choose_knob(self, knob: Knob) -> None:
        self._knob = knob
        self.setting.show_value(knob.title)
        self.choices.setVisible(bool(knob.choices))
        self.numbers.setVisible(not knob.choices)
        self.numbers.setText("" if knob.choices else "  ".join(brief(float(value)) for value in knob.usual))
        self._choose_values(knob.usual)

    def _choose_values(self, values: tuple[str | float, ...]) -> None:
        self._chosen, choices = values, self._knob.choices
        self.choices.show_value(", ".join(choices[str(value)].title for value in values) if choices else "")

    def _list_knobs(self, menu: QMenu) -> None:
        for knob in self.frame.family.comparing.knobs.values():
            entry(menu, knob.title, partial(self._choose_knob, knob), checked=knob is self._knob)

    def _list_choices(self, menu: QMenu) -> None:
        def switch(name: str) -> None:
            self._choose_values(
                tuple(v for v in self._chosen if v != name) if name in self._chosen else (*self._chosen, name)
            )

        add_choices(menu, self._knob.choices or {}, set(map(str, self._chosen)), switch)
