"""What opens in the window."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Self

from nnsim.analysis.timeline import Recording
from nnsim.analysis.view_state import ViewState
from nnsim.model.experiment import Experiment


@dataclass(frozen=True)
class Work:
    """A student's work on a lesson. Steps count from 0."""

    lesson: str  # the lesson's TOML, so that the file opens by itself
    student: str
    step: int
    experiments: Mapping[int, Experiment]  # as the student left each step that they visited
    answers: Mapping[int, str]
    recordings: Mapping[int, Recording] = field(default_factory=dict, compare=False)  # of the other steps' runs


@dataclass(frozen=True)
class Document:
    experiment: Experiment[Any]  # as it is on show, which may be an earlier moment of its `recording`
    view: ViewState = field(default_factory=ViewState)
    hidden: frozenset[str] = frozenset()  # names from `analysis.controls`
    locked: frozenset[str] = frozenset()
    work: Work | None = None
    notice: str = ""  # to tell the user on opening; not saved
    recording: Recording | None = None

    def with_experiment(self, experiment: Experiment) -> Self:
        """After an edit or training outside the window. In work on a lesson, it is that of the open step."""
        recording = (self.recording or Recording.of(self.experiment)).continued(self.experiment, experiment)
        work = self.work and replace(self.work, experiments={**self.work.experiments, self.work.step: experiment})
        return replace(self, experiment=experiment, recording=recording, work=work)
