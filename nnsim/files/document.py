"""What opens in the window."""

from collections.abc import Mapping
from dataclasses import dataclass, field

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


@dataclass(frozen=True)
class Document:
    experiment: Experiment
    view: ViewState = field(default_factory=ViewState)
    hidden: frozenset[str] = frozenset()  # names from `analysis.controls`
    locked: frozenset[str] = frozenset()
    work: Work | None = None
    notice: str = ""  # to tell the user on opening; not saved
