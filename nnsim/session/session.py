"""The open experiment. Every edit passes through here, and only on the GUI thread."""

import sys
from dataclasses import replace
from typing import Any

from PySide6.QtCore import QObject, QTimer, Signal, Slot

from nnsim.analysis import notices
from nnsim.analysis.families import family_of
from nnsim.analysis.frame import Frame, Rules
from nnsim.analysis.notices import Notice
from nnsim.analysis.view_state import NO_POINTS, ViewState, view_after
from nnsim.errors import NnsimError
from nnsim.model.edits.change import Change
from nnsim.model.edits.replacement import Replacement
from nnsim.model.experiment import Experiment
from nnsim.model.model import Held
from nnsim.model.training import Stop, obstacle
from nnsim.session.background import end_jobs
from nnsim.session.engine_loader import EngineLoader
from nnsim.session.history import History
from nnsim.session.measures import Measures
from nnsim.session.notice_board import NoticeBoard
from nnsim.session.orders import Orders, StepSize
from nnsim.session.rewinding import Rewinder
from nnsim.session.trainer import Until

# Loading cached machine code takes less than this, and needs no word of explanation.
_COMPILE_NOTICE_AFTER = 1200
_WATCHABLE_SPEED = 20


class Session(QObject):
    """Keeps the history, the orders to the trainer, rewinding and the notices in step, and publishes frames."""

    changed = Signal(object)  # with the new Frame

    frame: Frame

    def __init__(self, experiment: Experiment, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.history = History(experiment)
        self._view, self._rules = ViewState(), Rules()
        self._loaders: dict[type, EngineLoader] = {}
        self._generation, self._measured_generation = 0, -1
        self._batch = NO_POINTS
        self._board = NoticeBoard()
        self._measures = Measures(self, self._measured)
        self._rewinder = Rewinder(self, self._show_past)
        self._orders = Orders(self, self._next_frame)
        self._trainer = self._orders.trainer
        self._trainer.failed.connect(self._trainer_failed)
        self._publish()

    @property
    def experiment(self) -> Experiment:
        """The one on show. Edits, files, exports and goals all take this one."""
        return self.history.now.shown

    @property
    def latest(self) -> Experiment:
        """Where training stands, which is later while the timeline is dragged back."""
        return self.history.now.experiment

    @property
    def is_training(self) -> bool:
        return self._orders.until is not None

    @property
    def view(self) -> ViewState:
        return self._view

    @property
    def _ready(self) -> bool:
        return self.experiment.network.engine.is_loaded() and not self.signalsBlocked()

    def start(self) -> None:
        """Start the training thread. From now on, an engine is loaded as soon as a model needs it."""
        if not self._trainer.isRunning() and not self.signalsBlocked():
            self._trainer.start()
            self._load_engine()

    def close(self) -> None:
        """This waits for a compile, which cannot be interrupted."""
        self.pause()
        self.blockSignals(True)
        self._trainer.finish()
        for loader in self._loaders.values():
            loader.wait()
        end_jobs(self)

    def open(self, history: History, view: ViewState, rules: Rules) -> None:
        """Put another experiment, with its own undo history, in place of this one."""
        family_of(history.now.shown)  # if this fails, nothing has changed yet
        self._halt()
        self.history, self._view, self._rules = history, replace(view, showing=self._view.showing), rules
        self._board.silenced = rules.silenced
        self._board.start_over(notices.leak_notice(self.experiment))
        self._begin_generation()
        self._publish()

    def apply(self, change: Change) -> bool:
        """Make an edit, to the newest state of training. A refusal goes to the banner, and gives False."""
        self._collect()
        before = self.experiment
        try:
            if refusal := self._rules.refusal(change.control):
                raise NnsimError(refusal)
            family_of(after := change(before))
        except NnsimError as error:
            self.notify(Notice(str(error)))
            return False
        if after is not before:
            self.history.add_edit(change, after, self._orders.held)
            self._view = view_after(self._view, before, after)
            self._board.note_edit(after if isinstance(change, Replacement) else before, after, self.is_training)
            self._begin_generation()
        self._publish()
        return True

    def adjust(self, **fields: Any) -> None:
        """Change the view state."""
        self._view = self._view.changed(**fields)
        self._publish()

    def set_rules(self, rules: Rules) -> None:
        self._rules, self._board.silenced = rules, rules.silenced
        self._publish()

    def notify(self, notice: Notice | None) -> None:
        self._board.post(notice)
        self._publish()

    def report(self, fault: Notice) -> None:
        """Pause, and show a notice about a fault, which may lie in measuring the experiment."""
        self._halt()
        self._board.notice = fault
        self.frame = replace(self.frame, notice=fault, running=False)
        self.changed.emit(self.frame)

    def hold(self, parameter: Held) -> None:
        """Keep a parameter from training while it is under the mouse."""
        if parameter != self._orders.held:
            self._collect()
            self._orders.held = parameter
            self.history.add_hold(parameter, self.is_training)
            self._orders.give(self.latest, self._orders.until)

    def undo(self) -> None:
        self._travel(forwards=False)

    def redo(self) -> None:
        self._travel(forwards=True)

    def train(self) -> None:
        self._send(Until("train"), "Train", "train")

    def step(self, size: StepSize) -> None:
        """Train a little."""
        self._collect()
        experiment, known = self.experiment, self._measures.assessment
        is_right = known and known.experiment is experiment and known.metrics.train_mistakes == 0
        if size == "mistake" and (is_right or not experiment.dataset.classes):
            self.notify(notices.NO_MISTAKES)
        else:
            self._send(self._orders.after_step(experiment, size), "Step", "step")

    def pause(self) -> None:
        self._halt()
        self._publish()

    def scrub(self, epoch: float | None) -> None:
        """Show the run as it was at an epoch, or as it is now. An edit or Train goes on from what is shown."""
        self._halt()
        if epoch is None or epoch >= self.latest.exact_epoch or not self._ready:
            self._view, self.history.now.past = view_after(self._view, self.experiment, self.latest), None
            self._begin_generation()
            self._publish()
        else:
            self._rewinder.go(self.history.now.recording, epoch)

    def finish_rewinding(self) -> None:
        self._rewinder.finish(self.history.now.recording)

    def _show_past(self, experiment: Experiment) -> None:
        self._view = view_after(self._view, self.experiment, experiment)
        is_present = experiment.progress.updates == self.latest.progress.updates
        self.history.now.past, self._batch = None if is_present else experiment, NO_POINTS
        self._generation += 1
        self._publish()

    def _travel(self, forwards: bool) -> None:
        self._halt()
        before = self.experiment
        self.history.redo() if forwards else self.history.undo()
        self._view, self._board.notice = view_after(self._view, before, self.latest), None
        self._begin_generation()
        self._publish()

    def _send(self, until: Until, title: str, control: str) -> None:
        self._collect()
        if refusal := self._rules.refusal(control):
            return self.notify(Notice(refusal))
        if self.history.now.past is not None:
            self.history.add_rewind()
            self._begin_generation()
        self.history.begin_training(title)
        self._view = self._view.covered()
        self._board.start_over(family_of(self.latest).narrator.before_training(self.latest))
        if problem := obstacle(self.latest):
            self._board.post(notices.obstacle_notice(self.latest, problem))
        self._orders.give(self.latest, None if problem else until)
        return self._publish()

    def _begin_generation(self) -> None:
        """After a change that training did not make."""
        self._rewinder.cancel()
        self._generation += 1
        self._batch = NO_POINTS
        self._orders.go_on_from(self.latest)

    def _halt(self) -> None:
        self._collect()
        self._orders.give(self.latest, None)

    def _collect(self, is_for_frame: bool = False) -> None:
        if (snapshot := self._orders.take(is_for_frame)) is None:
            return
        experiment, kind = snapshot.experiment, snapshot.order.until.kind
        if experiment is not self.latest:
            self.history.add_training(experiment, self._orders.held)
            watchable = kind in ("updates", "mistake") or 0 < self._view.speed <= _WATCHABLE_SPEED
            dataset = experiment.dataset
            self._batch = dataset.ids[dataset.train][snapshot.batch] if watchable else NO_POINTS
        if snapshot.stop is not None and snapshot.stop is not Stop.mistake:
            self._board.post(notices.stop_notice(experiment, snapshot.stop))
        elif snapshot.finished and kind == "mistake" and snapshot.stop is None:
            self._board.post(notices.NO_MISTAKES)

    def _publish(self) -> None:
        shown, now, until = self.experiment, self.history.now, self._orders.until
        family = family_of(shown)
        self._view = family.fitted(self._view, shown)
        self._trainer.speed = self._view.speed
        if not (ready := self._ready):
            self._measures.forget()
            self._load_engine()
        else:
            self._board.note_compiled()
            steady = self._generation == self._measured_generation and self.is_training
            self._measured_generation = self._generation
            self._measures.follow(shown, steady, family.health.examine if family.needs_health(self._view) else None)
        self.frame = Frame(
            family=family,
            experiment=shown,
            view=self._view,
            latest=now.experiment,
            timeline=now.timeline,
            ready=ready,
            running=until is not None and until.kind == "train",
            generation=self._generation,
            assessment=self._measures.assessment,
            health=self._measures.health,
            batch=self._batch,
            rules=self._rules,
            notice=self._board.notice,
        )
        self.changed.emit(self.frame)

    def _next_frame(self) -> None:
        self._collect(is_for_frame=True)
        measures, frame = self._measures, self.frame
        is_new = measures.assessment is not frame.assessment or measures.health is not frame.health
        if is_new or self.latest is not frame.latest or not self.is_training:
            self._publish()

    def _measured(self) -> None:
        if not self.is_training:  # otherwise the next frame is near
            self._publish()

    def _load_engine(self) -> None:
        engine = self.experiment.network.engine
        if self._ready or engine in self._loaders or not self._trainer.isRunning():
            return
        loader = self._loaders[engine] = EngineLoader(self, engine)
        loader.loaded.connect(self._engine_loaded)
        loader.failed.connect(self._trainer_failed)
        loader.start()
        QTimer.singleShot(_COMPILE_NOTICE_AFTER, self, lambda: None if self._ready else self.notify(notices.COMPILING))

    @Slot()
    def _engine_loaded(self) -> None:
        self._collect()
        self._orders.give(self.latest, self._orders.until)
        self._publish()

    @Slot(object)
    def _trainer_failed(self, error: Exception) -> None:
        self.pause()
        sys.excepthook(type(error), error, error.__traceback__)
