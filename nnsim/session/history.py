"""Undo and Redo: a list of whole experiments, which share the parts that an edit leaves alone."""

from dataclasses import dataclass

from nnsim.analysis.timeline import Recording, Timeline, arrays_of
from nnsim.model.edits.change import Change, marked
from nnsim.model.edits.replacement import Replacement
from nnsim.model.experiment import Experiment
from nnsim.model.model import Held
from nnsim.model.progress import Mark

MOST_STEPS = 200
MOST_BYTES = 500_000_000


@dataclass
class UndoStep:
    title: str
    experiment: Experiment
    timeline: Timeline
    gesture: object = None
    size: int = 0  # the bytes that it does not share with the step before
    past: Experiment | None = None  # on show while the timeline is dragged back

    @property
    def shown(self) -> Experiment:
        return self.past or self.experiment

    @property
    def recording(self) -> Recording:
        return Recording(self.experiment, self.timeline)

    def arrays(self) -> dict[int, int]:
        return arrays_of([self.experiment, *(checkpoint.experiment for checkpoint in self.timeline.checkpoints)])


class History:
    def __init__(self, shown: Experiment, recording: Recording | None = None) -> None:
        latest, timeline = recording or Recording.of(shown)
        self._done = [UndoStep("", latest, timeline, past=None if shown is latest else shown)]
        self._undone: list[UndoStep] = []
        self._training_title = ""  # of the step that the next result of training begins

    @property
    def now(self) -> UndoStep:
        """The newest step. Training extends it in place."""
        return self._done[-1]

    @property
    def is_blank(self) -> bool:
        return len(self._done) == 1 and not self._undone

    @property
    def undo_title(self) -> str:
        return self.now.title if len(self._done) > 1 else ""

    @property
    def redo_title(self) -> str:
        return self._undone[-1].title if self._undone else ""

    def last_of(self, family: str) -> Experiment | None:
        """The newest experiment of a family that Undo could go back to."""
        return next((s.experiment for s in reversed(self._done) if s.experiment.network.family == family), None)

    def add_edit(self, change: Change, after: Experiment, held: Held) -> None:
        is_other_run = isinstance(change, Replacement)
        timeline = Timeline.of(after) if is_other_run else self.now.timeline.extended(after, held, edited=True)
        self._push(UndoStep(change.title, after, timeline, change.gesture))

    def add_rewind(self) -> None:
        """Make the moment on show the end of the run."""
        past = self.now.shown
        self._push(UndoStep("Rewind", past, self.now.timeline.extended(past, None, edited=False)))

    def add_hold(self, held: Held, is_training: bool) -> None:
        """A parameter has come under the mouse, or been let go. It is no step, but a replay must know."""
        now = self.now
        if is_training and held is not None:
            now.experiment = marked(now.experiment, Mark(now.experiment.exact_epoch, "hold_weight"))
        now.timeline = now.timeline.extended(now.experiment, held, edited=True)

    def begin_training(self, title: str) -> None:
        """Its step is added only with its first result."""
        self._training_title = title

    def add_training(self, experiment: Experiment, held: Held) -> None:
        timeline = self.now.timeline.extended(experiment, held, edited=False)
        if self._training_title:
            self._push(UndoStep(self._training_title, experiment, timeline))
        self.now.experiment, self.now.timeline, self._training_title = experiment, timeline, ""

    def undo(self) -> None:
        self.now.past = None
        if self.undo_title:
            self._undone.append(self._done.pop())
            self.now.gesture = self._undone[-1].gesture = None

    def redo(self) -> None:
        self.now.past = None
        if self._undone:
            self._done.append(self._undone.pop())

    def _push(self, step: UndoStep) -> None:
        self._undone.clear()
        self.now.past = None  # so that Undo brings back the rest of the run
        if step.gesture is not None and step.gesture == self.now.gesture:
            step.title = self._done.pop().title
        elif len(self._done) > 1:
            shared = self._done[-2].arrays()
            self.now.size = sum(size for array, size in self.now.arrays().items() if array not in shared)
        self._done.append(step)
        while len(self._done) > MOST_STEPS or (len(self._done) > 2 and sum(s.size for s in self._done) > MOST_BYTES):
            del self._done[0]
