"""Training, in slices that give the same weights however they are cut."""

import math
import time
from collections.abc import Callable, Iterator
from enum import Enum, auto
from typing import Generic, Self

import numpy as np

from nnsim.engine.names import AT_MISTAKE, LOG_WIDTH, Counter, Floats, Hyperparameters, Integers, Monitor
from nnsim.engine.optimizers import OPTIMIZERS
from nnsim.errors import NnsimError
from nnsim.model.any_model import M
from nnsim.model.evaluation import measure, records, require_experiment
from nnsim.model.experiment import Experiment
from nnsim.model.exposure import Exposure, with_training_rows
from nnsim.model.progress import COUNTS
from nnsim.model.samples import samples_of
from nnsim.model.settings import Settings
from nnsim.model.task import Obstacle
from nnsim.model.value import whole_number

# What a slice changes: the parameters, the optimizer's moments, the counters and the history.
_State = tuple[Floats, Floats, Integers, Floats]


class Stop(Enum):
    """Why training ended by itself."""

    epoch = auto()
    goal = auto()  # the loss is low enough, or all points are right
    mistake = auto()
    diverged = auto()


def obstacle(experiment: Experiment[M]) -> Obstacle | None:
    return experiment.task.obstacle(experiment.dataset, experiment.encoding)


def hyperparameters(experiment: Experiment[M], held: object = None) -> Hyperparameters:
    network, settings = experiment.network, experiment.settings
    free = network.free.astype(float)
    if held is not None and (place := network.place_of(held)) is not None:
        free[place] = 0
    return Hyperparameters(
        loss=experiment.loss,
        optimizer=OPTIMIZERS[settings.optimizer].number,
        groups=network.groups(settings),
        batch=min(settings.batch_size, experiment.dataset.train_count),
        free=free,
        penalised=network.penalised.astype(float),
        momentum=settings.momentum,
        clip=settings.clip,
        half_life=settings.half_life,
        l1=settings.l1,
        prunes=settings.l1_prunes,
        l2=settings.l2,
        dropout=settings.dropout,
        shuffle=settings.shuffle,
        seed=settings.seed,
    )


class Run(Generic[M]):  # noqa: UP046
    """An experiment in training. It belongs to one thread.

    `held` is a parameter that stays put for now. `sparseness` thins the history, to save time.
    """

    def __init__(self, experiment: Experiment[M], held: object = None, stops: bool = True, sparseness: int = 1) -> None:
        self._start, progress, settings = experiment, experiment.progress, experiment.settings
        self._samples, self._hyper = samples_of(experiment), hyperparameters(experiment, held)
        self._machine = experiment.network.machine_for(experiment.dataset, settings)
        self._counters = self._machine.counters
        self._counters[: len(COUNTS)] = progress.counts
        self._moments = np.zeros((2, self._machine.parameters.size))
        if progress.moments is not None:
            self._moments[:] = progress.moments
        self._history = progress.history
        self._learnt = with_training_rows(experiment.network.exposure.rows, experiment.dataset)
        self._pace = 1.0  # updates in the next timed slice

        stop_loss = settings.stop_loss if stops and settings.stop_loss is not None else -1.0
        stop_mistakes = 0.0 if stops and settings.stop_when_right and experiment.task.has_accuracy else -1.0
        if experiment.counts_mistakes:
            stop_loss, stop_mistakes = -1.0, max(stop_loss, stop_mistakes)
        # Without targets the engine has nothing to measure. So its log holds one epoch, and each is measured here.
        room, terms = (256, self._samples.terms[0]) if experiment.task.has_targets else (1, 0)
        _, test, validation = self._samples.parts
        log = np.empty((room, LOG_WIDTH))
        self._monitor = Monitor(test, validation, log, sparseness, terms, stop_loss, stop_mistakes)
        self._stop_epoch = settings.stop_epoch if stops and (settings.stop_epoch or 0) > progress.epoch else None

    @property
    def updates(self) -> int:
        return int(self._counters[Counter.updates])

    def updates_until(self, epoch: int) -> int:
        """How many more updates end that epoch."""
        left = self._start.dataset.train_count - int(self._counters[Counter.position])
        whole_passes = epoch - int(self._counters[Counter.epoch]) - 1
        return whole_passes * self._start.updates_per_epoch + -(-left // self._start.settings.batch_size)

    def advance(self, updates: int, until_mistake: bool = False) -> Stop | None:
        """Make that many updates, unless there is a reason to stop sooner."""
        if self._stop_epoch is not None:
            updates = min(updates, self.updates_until(self._stop_epoch))
        if updates > 0 and not len(self._history):
            self._history = measure(self._start)[None]
        before = self._state()
        self._descend(updates, until_mistake)
        if not self._is_finite():
            self._back_to_finite(before, self.updates - int(before[2][Counter.updates]))
            return Stop.diverged
        if self._counters[Counter.stopped]:
            return Stop.mistake if self._counters[Counter.stopped] == AT_MISTAKE else Stop.goal
        if self._stop_epoch is not None and self._counters[Counter.epoch] >= self._stop_epoch:
            self._stop_epoch = None
            return Stop.epoch
        return None

    def advance_for(self, seconds: float, most: int, until_mistake: bool = False) -> Stop | None:
        """Make at most `most` updates, and as many as should fit in that time."""
        updates, began = min(most, max(1, int(self._pace))), time.perf_counter()
        stop = self.advance(updates, until_mistake)
        self._pace = min(updates * seconds / (time.perf_counter() - began + 1e-7), self._pace * 64)
        return stop

    def slices(self, end: int, seconds: float, stride: float | None = None) -> Iterator[Stop | None]:
        """Train up to that count of updates, or to a stop. Yields after each slice of about `seconds`.

        With a `stride`, a slice also adds no more than that share to the updates made so far.
        """
        stop = None
        while not stop and (left := end - self.updates) > 0:
            most = left if stride is None else min(left, max(1, int(self.updates * stride)))
            yield (stop := self.advance_for(seconds, most))

    def finish(self, updates: int, report: Callable[[Self], None] | None = None) -> Stop | None:
        """Like `advance`, but in slices, so that Ctrl+C works. `report` is called after each."""
        for stop in self.slices(self.updates + updates, 0.05):
            if report:
                report(self)
            if stop:
                return stop
        return None

    def last_batch(self) -> Integers:
        """The places, among the training rows, of the batch that this run learnt from last."""
        end = int(self._counters[Counter.position]) or self._machine.order.size
        return self._machine.order[(end - 1) // self._hyper.batch * self._hyper.batch : end].copy()

    def snapshot(self) -> Experiment[M]:
        start = self._start
        if self.updates == start.progress.updates:
            return start
        progress = start.progress.changed(
            **dict(zip(COUNTS, self._counters.tolist(), strict=False)),
            moments=self._moments.copy() if OPTIMIZERS[start.settings.optimizer].averages else None,
            first=start.progress.first or start.network,
            history=self._history,
        )
        visits = (
            (progress.epoch - start.epoch) * start.dataset.train_count + progress.position - start.progress.position
        )
        exposure = Exposure(start.network.exposure.samples + visits, self._learnt)
        network = start.network.changed(parameters=self._machine.parameters.copy(), exposure=exposure)
        return start.changed(network=network, progress=progress)

    def _descend(self, updates: int, until_mistake: bool = False) -> None:
        end = self.updates + updates
        self._counters[Counter.stopped] = 0
        while self.updates < end and not self._counters[Counter.stopped]:
            log = self._machine.descend(
                self._samples.train, self._hyper, self._monitor, self._moments, end - self.updates, until_mistake
            )
            if len(log):
                entries = records(self._samples, log) if self._monitor.targets else [*log[0, :1], *self._measures()]
                self._history = np.vstack([self._history, entries])

    def _measures(self) -> Floats:
        """Those of the parameters as they are now, without the epoch."""
        network = self._start.network.changed(parameters=self._machine.parameters.copy())
        return measure(self._start.changed(network=network))[1:]

    def _state(self) -> _State:
        counts = self._counters[: len(COUNTS)].copy()
        return self._machine.parameters.copy(), self._moments.copy(), counts, self._history

    def _restore(self, state: _State) -> None:
        self._machine.parameters[:], self._moments[:], self._counters[: len(COUNTS)], self._history = state

    def _is_finite(self) -> bool:
        largest = float(np.abs(self._machine.parameters).max())
        if not (math.isfinite(largest) and np.isfinite(self._moments).all()):
            return False
        # The losses have to be computed only near overflow. This bound leaves room for a square.
        if math.log1p(self._samples.largest) + self._start.network.log_gain(largest) < 330:
            return True
        if not self._start.task.has_targets:
            return bool(np.isfinite(self._measures()).all())
        losses = (self._machine.answer(part, self._hyper.loss, False).loss for part in self._samples.parts)
        return all(map(math.isfinite, losses))

    def _back_to_finite(self, finite: _State, beyond: int) -> None:
        """Training repeats exactly, so bisection finds the last finite state, and the loop needs no check."""
        while beyond > 1:
            self._restore(finite)
            self._descend(beyond // 2)
            if self._is_finite():
                finite, beyond = self._state(), beyond - beyond // 2
            else:
                beyond //= 2
        self._restore(finite)


def is_penalty_unstable(settings: Settings) -> bool:
    """Whether the L2 penalty by itself throws a weight past 0 in one update. Adaptive steps are bounded."""
    return not OPTIMIZERS[settings.optimizer].is_adaptive and settings.learning_rate * settings.l2 > 1


def divergence_cause(settings: Settings) -> str:
    if is_penalty_unstable(settings):
        return (
            f"The L2 penalty of {settings.l2:g} is too strong for a learning rate of {settings.learning_rate:g}: "
            "each update throws the weights past 0."
        )
    return f"The learning rate of {settings.learning_rate:g} is probably too high."


def diverged_message(experiment: Experiment[M]) -> str:
    return (
        f"Training diverged in epoch {experiment.epoch + 1:,}: the numbers grew past what a computer can hold. "
        + divergence_cause(experiment.settings)
    )


def _sparseness(experiment: Experiment[M]) -> int:
    """Measuring the loss takes a third as long as an epoch, which is worth saving where epochs are slow."""
    work = len(experiment.dataset) * experiment.dataset.longest * experiment.network.multiplications
    return 32 if not experiment.task.has_targets else 8 if work > 1_000_000 else 1


def train(experiment: Experiment[M], epochs: int = 100, progress: Callable[[int], None] | None = None) -> Experiment[M]:
    """Train for more epochs, or until a stop condition in the settings is met. Returns a new experiment.

    `progress` is called now and then with the number of epochs done.
    """
    require_experiment(experiment)
    if not whole_number(epochs, "The number of epochs", 0):
        return experiment
    if problem := obstacle(experiment):
        raise NnsimError(problem.value)
    run, last = Run(experiment, sparseness=_sparseness(experiment)), experiment.epoch + int(epochs)

    def report(run: Run[M]) -> None:
        if progress:
            progress(epochs - math.ceil(run.updates_until(last) / experiment.updates_per_epoch))

    if run.finish(run.updates_until(last), report) is Stop.diverged:
        raise NnsimError(diverged_message(run.snapshot()))
    return run.snapshot()
