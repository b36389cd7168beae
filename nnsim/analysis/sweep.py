"""One setting tried at several values, each over many seeds."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from nnsim.analysis.field import Field
from nnsim.analysis.sides import PREFIXES, reported_side, score_of
from nnsim.engine.activations import HIDDEN_ACTIVATIONS
from nnsim.engine.names import Choice, Floats
from nnsim.engine.optimizers import OPTIMIZERS
from nnsim.errors import NnsimError
from nnsim.model.choices import INITIALISERS
from nnsim.model.edits import weights
from nnsim.model.edits.settings import configure
from nnsim.model.evaluation import evaluate
from nnsim.model.experiment import Experiment
from nnsim.model.limits import Limit
from nnsim.model.notation import brief, percent
from nnsim.model.samples import samples_of
from nnsim.model.training import Run, Stop, obstacle
from nnsim.model.value import whole_number

SUCCESS = 0.95  # of the points right or, in regression, of the variance explained
VALUES, SEEDS = Limit(8, "values in a sweep"), Limit(100, "seeds in a sweep")
_PARAMETERS = Limit(10_000_000, "parameters in all the runs of a sweep together")


# A run at a glance: its plane, or pictures of its weights as (pictures, height, width) from −1 to 1.
Portrait = Field | Floats


def _with_momentum(experiment: Experiment, momentum: float) -> Experiment:
    if not (optimizer := OPTIMIZERS[experiment.settings.optimizer]).has_momentum:
        raise NnsimError(f"This sweep changes the momentum, and {optimizer.title} has none. Choose another optimizer.")
    return configure(experiment, momentum=momentum)


class Knob(NamedTuple):
    title: str
    control: str
    turn: Callable[[Experiment[Any], Any], Experiment[Any]]  # raises if the experiment has no such thing
    usual: tuple[str | float, ...]
    choices: Mapping[str, Choice] | None = None  # None for a number


def width_knob(widen: Callable[[Experiment[Any], int], Experiment[Any]], usual: tuple[float, ...]) -> Knob:
    def turn(experiment: Experiment[Any], width: float) -> Experiment[Any]:
        return widen(experiment, whole_number(int(width) if width == int(width) else width, "A layer's width", 1, 256))

    return Knob("Width", "neurons", turn, usual)


def activation_knob(turn: Callable[[Experiment[Any], str], Experiment[Any]]) -> Knob:
    return Knob("Activation", "activation", turn, ("sigmoid", "tanh", "relu"), HIDDEN_ACTIVATIONS)


NO_HIDDEN_LAYERS = "This sweep changes the hidden layers, and the network has none."
# Those that every family has.
SETTING_KNOBS = {
    "init": Knob(
        "Initialiser", "init", lambda e, v: configure(e, init=v), ("zeros", "small_random", "glorot"), INITIALISERS
    ),
    "learning_rate": Knob(
        "Learning rate", "learning_rate", lambda e, v: configure(e, learning_rate=v), (0.001, 0.01, 0.1)
    ),
    "optimizer": Knob(
        "Optimizer", "optimizer", lambda e, v: configure(e, optimizer=v), ("sgd", "momentum", "adam"), OPTIMIZERS
    ),
    "momentum": Knob("Momentum", "optimizer", _with_momentum, (0.5, 0.9, 0.99)),
    "clip": Knob("Clipping", "optimizer", lambda e, v: configure(e, clip=v), (0.0, 0.1, 1.0)),
    "half_life": Knob("Half-life", "learning_rate", lambda e, v: configure(e, half_life=v), (0.0, 20.0, 200.0)),
}


class Trial(NamedTuple):
    experiment: Experiment
    score: float  # the share right or, in regression, of the variance explained; on the held-out points, if any
    diverged: bool
    portrait: Portrait


class Summary(NamedTuple):
    median: float
    quartiles: tuple[float, float]
    successes: int
    runs: int

    def text(self) -> str:
        low, high = (percent(max(value, 0)) for value in self.quartiles)
        return (
            f"median {percent(max(self.median, 0))} · middle half "
            f"{low}–{high} · {self.successes} of {self.runs} succeed"
        )


@dataclass(frozen=True, eq=False)
class Sweep:
    base: Experiment
    knob: Knob
    values: tuple[str | float, ...]
    seeds: int
    epochs: int
    trials: tuple[Trial, ...] = ()  # seed after seed, and within a seed value after value

    def __post_init__(self) -> None:
        if self.trials:
            return
        if problem := obstacle(self.base):
            raise NnsimError(problem.value)
        VALUES.check(whole_number(len(self.values), "The number of values to try", 1))
        SEEDS.check(whole_number(self.seeds, "The number of seeds", 1))
        whole_number(self.epochs, "The number of epochs", 1)
        _PARAMETERS.check(self.seeds * sum(self.start(value, 0).network.parameters.size for value in self.values))

    @property
    def total(self) -> int:
        return self.seeds * len(self.values)

    def start(self, value: str | float, seed: int) -> Experiment:
        return weights.new_weights(self.knob.turn(weights.replay(self.base), value), seed=seed)

    def title(self, place: int) -> str:
        value, choices = self.values[place], self.knob.choices
        return choices[str(value)].title if choices else f"{self.knob.title} {brief(float(value))}"

    def trials_of(self, place: int) -> tuple[Trial, ...]:
        return self.trials[place :: len(self.values)]

    def summary(self, place: int) -> Summary | None:
        scores = np.array([trial.score for trial in self.trials_of(place)])
        if not len(scores):
            return None
        low, median, high = np.percentile(scores, [25, 50, 75]).tolist()
        return Summary(median, (low, high), int((scores >= SUCCESS).sum()), len(scores))

    def measure(self) -> str:
        dataset = self.base.dataset
        side = reported_side(self.trials[0].experiment if self.trials else self.start(self.values[0], 0))
        points = f"{side} {dataset.layout.noun}s"
        what = f"Share of {points} right" if dataset.classes else f"Share of the {points}' variance explained"
        return f"{what} after {self.epochs:,} epochs. Success is {percent(SUCCESS)}."


def _score(experiment: Experiment) -> float:
    metrics, side = evaluate(experiment), reported_side(experiment)
    if experiment.dataset.classes:
        return score_of(metrics, side, "accuracy") or 0.0
    loss, targets = score_of(metrics, side, "loss"), getattr(samples_of(experiment), PREFIXES[side]).t
    return max(0.0, 1 - 2 * (loss or 0.0) / max(float(targets.var(axis=0).sum()), 1e-12))


def run_sweep(sweep: Sweep, portray: Callable[[Experiment, int], Portrait]) -> Iterator[Sweep]:
    """Yields the sweep after each run."""
    for number in range(sweep.total):
        seed, place = divmod(number, len(sweep.values))
        run = Run(sweep.start(sweep.values[place], seed), stops=False, sparseness=8)
        diverged = run.finish(run.updates_until(sweep.epochs)) is Stop.diverged
        trained = run.snapshot()
        portrait = portray(trained, 56 if trained.network.forward_cost < 20_000 else 24)
        sweep = replace(
            sweep, trials=(*sweep.trials, Trial(trained, 0.0 if diverged else _score(trained), diverged, portrait))
        )
        yield sweep
