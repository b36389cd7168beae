"""A lesson that has been read, and the experiments and rules of its steps."""

import contextlib
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from nnsim.analysis.controls import GROUPS
from nnsim.analysis.frame import Rules
from nnsim.analysis.view_state import ViewState
from nnsim.errors import NnsimError
from nnsim.files.restoring import restored_experiment, restored_view
from nnsim.files.schema import ExperimentSection
from nnsim.lessons.schema import LessonStep, Script, StepSetup, Variation
from nnsim.model.experiment import Experiment
from nnsim.model.training import obstacle, train

# Training that a step asks for runs while the student waits, so it may take about this long at most.
_MOST_NANOSECONDS = 2_000_000_000


@contextlib.contextmanager
def fault_at(step: int, name: str) -> Iterator[None]:
    """Adds the step and the field to the message of a fault."""
    try:
        yield
    except NnsimError as error:
        raise NnsimError(f"Step {step + 1}, `{name}`: {error}") from None


def expanded(names: Iterable[str]) -> frozenset[str]:
    return frozenset(member for name in names for member in GROUPS.get(name, (name,)))


def varied(setup: StepSetup, variation: Variation) -> StepSetup:
    return StepSetup(
        data=getattr(variation, "data", None) or setup.data,
        encoding=variation.encoding or setup.encoding,
        network=variation.network or setup.network,
        settings=setup.settings if variation.settings is None else variation.settings,
        train=variation.train,
    )


def untrained(setup: StepSetup) -> Experiment:
    if setup.data is None:
        raise NnsimError("It needs `data`.")
    parts = {name: part for name in ("encoding", "network", "settings") if (part := getattr(setup, name)) is not None}
    experiment = restored_experiment(ExperimentSection(data=setup.data, **parts))
    if setup.train and (problem := obstacle(experiment)):
        raise NnsimError(f"`train` cannot be done. {problem.value}")
    each_epoch = 3 * len(experiment.dataset) * experiment.network.forward_cost + 300 * experiment.updates_per_epoch
    if setup.train * each_epoch > _MOST_NANOSECONDS:
        raise NnsimError(
            f"`train` can be at most {_MOST_NANOSECONDS // each_epoch:,} here, or students would have to wait."
        )
    return experiment


@dataclass(frozen=True, eq=False)
class Lesson:
    """Steps count from 0."""

    script: Script
    text: str  # its TOML
    pictures: Mapping[str, bytes]
    source: Path | None = None  # the file that it was read from
    _experiments: dict[int, Experiment] = field(default_factory=dict)

    @property
    def steps(self) -> list[LessonStep]:
        return self.script.step

    def origin(self, step: int) -> int:
        """The step that set up the experiment which this one uses."""
        return next((number for number in range(step, 0, -1) if self.steps[number].experiment), 0)

    def setup(self, step: int) -> StepSetup:
        """With everything filled in from the set-ups before it."""
        setup = StepSetup()
        for earlier in self.steps[: step + 1]:
            setup = varied(setup, earlier.experiment) if earlier.experiment else setup
        return setup

    def experiment(self, step: int) -> Experiment:
        """What the lesson itself sets up, before the student touches it."""
        origin = self.origin(step)
        if origin not in self._experiments:
            setup = self.setup(origin)
            with fault_at(origin, "experiment"):
                self._experiments[origin] = train(untrained(setup), setup.train)
        return self._experiments[origin]

    def solution(self, step: int) -> Experiment | None:
        if (solution := self.steps[step].solution) is None:
            return None
        setup = varied(self.setup(step), solution)
        with fault_at(step, "solution"):
            return train(untrained(setup), setup.train)

    def rules(self, step: int) -> Rules:
        one = self.steps[step]
        hidden, locked, highlighted = (expanded(names) for names in (one.hide, one.lock, one.highlight))
        return Rules(
            hidden, locked, highlighted, frozenset(one.silence), tuple(one.show), self.pictures.get(one.picture, b"")
        )

    def view(self, step: int, before: ViewState) -> ViewState:
        """A step without an experiment of its own also goes on with the view that came `before`."""
        one = self.steps[step]
        base = ViewState(decimals=before.decimals) if one.experiment else before
        return restored_view(one.view, base) if one.view else base
