"""Checkpoints of a run, from which any earlier moment can be replayed exactly."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from nnsim.model.edits.weights import replay
from nnsim.model.experiment import Experiment
from nnsim.model.model import Held
from nnsim.model.progress import UNTRAINED
from nnsim.model.task import Record
from nnsim.model.training import Run, obstacle

MOST_CHECKPOINTS = 240
MOST_BYTES = 100_000_000


class Checkpoint(NamedTuple):
    experiment: Experiment  # without its loss history, which the latest experiment has anyway
    held: Held = None  # what was under the mouse while training went on from here
    edited: bool = False  # training alone does not lead here from the checkpoint before
    sound: bool = True  # no edit is forgotten between this checkpoint and the next
    size: int = 0  # the bytes that it does not share with the checkpoint before


def arrays_of(experiments: Iterable[Experiment]) -> dict[int, int]:
    """The bytes of each large array, by its identity, so that shared ones count once."""
    return {
        id(array): array.nbytes
        for e in experiments
        for array in (
            *(e.network.parameters, e.network.exposure.rows.keys, e.progress.moments),
            *(e.dataset.inputs, e.dataset.targets, e.dataset.keys, e.dataset.test, e.dataset.validation),
        )
        if array is not None
    }


@dataclass(frozen=True, eq=False)
class Timeline:
    checkpoints: tuple[Checkpoint, ...]

    @classmethod
    def of(cls, experiment: Experiment) -> Self:
        """A run without checkpoints can be replayed from its first weights, unless it was edited on the way."""
        progress = experiment.progress
        start = (Checkpoint(replay(experiment)),) if progress.updates and not progress.marks else ()
        return cls((*start, Checkpoint(_lean(experiment))))

    @classmethod
    def through(cls, checkpoints: list[Checkpoint]) -> Self:
        return cls(tuple(_weighed(c, checkpoints[max(n - 1, 0) : n]) for n, c in enumerate(checkpoints)))

    @property
    def start(self) -> float:
        return self.checkpoints[0].experiment.exact_epoch

    def extended(self, experiment: Experiment, held: Held, edited: bool) -> Self:
        """The timeline with a new end. What lay at or beyond that update is dropped."""
        kept = list(self.checkpoints)
        while kept and kept[-1].experiment.progress.updates >= experiment.progress.updates:
            dropped = kept.pop()
            edited |= dropped.edited and dropped.experiment.progress.updates == experiment.progress.updates
        kept.append(_weighed(Checkpoint(_lean(experiment), held, edited), kept[-1:]))
        while len(kept) > 2 and (len(kept) > MOST_CHECKPOINTS or sum(c.size for c in kept) > MOST_BYTES):
            kept = _thinned(kept)
        return type(self)(tuple(kept))

    def thinned(self) -> Self:
        """With fewer checkpoints. The first goes only when just the last is left beside it."""
        kept = list(self.checkpoints)
        return type(self)(tuple(_thinned(kept) if len(kept) > 2 else kept[-1:]))

    def nearest(self, epoch: float, latest: Experiment) -> Experiment:
        checkpoint = min(self.checkpoints, key=lambda c: abs(c.experiment.exact_epoch - epoch))
        return _whole(checkpoint.experiment, latest)

    def replayed(self, epoch: float, latest: Experiment) -> Iterator[Experiment | None]:
        """Yields None now and then while it trains, and at last the experiment as it was at that epoch."""
        before = next((c for c in reversed(self.checkpoints) if c.experiment.exact_epoch < epoch), None)
        if before is None or not before.sound or obstacle(before.experiment):
            yield self.nearest(epoch, latest)
            return
        start = _whole(before.experiment, latest)
        run = Run(start, before.held, stops=False)
        later = [c.experiment.progress.updates for c in self.checkpoints]
        end = min(run.updates + updates_between(start, epoch), *(u for u in later if u > run.updates), 2**62)
        yield from replaying(run, end, 0.02)
        yield _whole(run.snapshot(), latest)


class Recording(NamedTuple):
    """A whole run. The experiment on show may be any moment of it."""

    latest: Experiment
    timeline: Timeline

    @classmethod
    def of(cls, experiment: Experiment) -> Self:
        return cls(experiment, Timeline.of(experiment))

    def continued(self, shown: Experiment, experiment: Experiment) -> Recording:
        """The run that goes on from the moment on show to an experiment, by one edit or by training alone."""
        if experiment == shown:
            return Recording(experiment, self.timeline) if self.latest is shown else self

        def course(e: Experiment) -> tuple[object, ...]:
            return e.progress.first or e.network, e.progress.marks, e.settings, e.encoding, e.dataset

        ahead = experiment.progress.updates - shown.progress.updates
        is_edit = not ahead and np.array_equal(experiment.progress.history, shown.progress.history, equal_nan=True)
        if not (is_edit or (ahead > 0 and course(experiment) == course(shown))):
            return Recording.of(experiment)
        return Recording(experiment, self.timeline.extended(shown, None, False).extended(experiment, None, is_edit))


def replaying(run: Run, end: int, seconds: float, stride: float | None = None) -> Iterator[None]:
    """Yields after each of the run's `slices`, unless it diverges."""
    return (stop for stop in run.slices(end, seconds, stride) if stop is None)


def updates_between(experiment: Experiment, epoch: float) -> int:
    """How many updates take an experiment to an epoch, which may have a fraction."""
    rows, batch, whole = experiment.dataset.train_count, experiment.settings.batch_size, math.floor(epoch)
    into_epoch = math.ceil((epoch - whole) * rows / batch - 1e-6)
    done = -(-experiment.progress.position // batch)
    return (whole - experiment.epoch) * experiment.updates_per_epoch + into_epoch - done


def _weighed(checkpoint: Checkpoint, before: list[Checkpoint]) -> Checkpoint:
    shared = arrays_of(earlier.experiment for earlier in before)
    return checkpoint._replace(
        size=sum(n for key, n in arrays_of([checkpoint.experiment]).items() if key not in shared)
    )


def _lean(experiment: Experiment) -> Experiment:
    if not len(experiment.progress.history):
        return experiment
    return experiment.changed(progress=experiment.progress.changed(history=UNTRAINED.history))


def _whole(experiment: Experiment, latest: Experiment) -> Experiment:
    if not experiment.progress.updates:
        return experiment
    history = latest.progress.history
    past = history[history[:, Record.epoch] <= experiment.epoch]
    return experiment.changed(progress=experiment.progress.changed(history=past))


def _thinned(checkpoints: list[Checkpoint]) -> list[Checkpoint]:
    """Drop about a quarter, where they lie closest. Those after edits go only when they crowd the rest out."""
    updates = np.array([c.experiment.progress.updates for c in checkpoints], float)
    # Half linear and half logarithmic, because most of the change comes early.
    place = updates / updates[-1] + np.log1p(updates) / np.log1p(updates[-1])
    edited = np.array([c.edited for c in checkpoints])
    cost = place[2:] - place[:-2] + edited[1:-1] * (10 if edited.mean() < 0.5 else 0)
    gone: set[int] = set()
    for number in (np.argsort(cost)[: max(1, len(cost) // 2)] + 1).tolist():
        if len(gone) <= len(cost) // 4 and not gone & {number - 1, number + 1}:
            gone.add(number)
    kept: list[Checkpoint] = []
    for number, checkpoint in enumerate(checkpoints):
        if number not in gone:
            kept.append(_weighed(checkpoint, kept[-1:]) if number - 1 in gone or not kept else checkpoint)
        elif checkpoint.edited or not checkpoint.sound:
            kept[-1] = kept[-1]._replace(sound=False)
    return kept
