"""How well a model does on its data."""

import math
from dataclasses import dataclass
from typing import Any, Generic

import numpy as np

from nnsim.engine.machine import Answers
from nnsim.engine.names import Flags, Floats, Integers
from nnsim.errors import NnsimError
from nnsim.model.any_model import M
from nnsim.model.experiment import Experiment
from nnsim.model.samples import Samples, samples_of
from nnsim.model.task import Record

SIDES = ("train", "test", "validation")
_LOSSES, _ACCURACIES, _MISTAKES = (
    [Record[f"{side}_{what}"].value for side in SIDES] for what in ("loss", "accuracy", "mistakes")
)


@dataclass(frozen=True)
class Metrics:
    """None where there is none: without test rows, say, or for accuracy in regression. Losses have no penalties.

    The test and validation figures cover only those rows that the weights have never learnt from.
    """

    train_loss: float | None = None
    test_loss: float | None = None
    train_accuracy: float | None = None
    test_accuracy: float | None = None
    train_mistakes: int | None = None
    test_mistakes: int | None = None
    validation_loss: float | None = None
    validation_accuracy: float | None = None
    validation_mistakes: int | None = None
    discriminator_loss: float | None = None  # a GAN has only these four
    generator_loss: float | None = None
    realism: float | None = None
    coverage: float | None = None


def _metrics(experiment: Experiment[M], record: Floats) -> Metrics:
    """NaN stands for none, except in the loss of rows that exist: there it tells of an overflow."""
    counts = (experiment.dataset.train_count, experiment.scored_count, experiment.validated_count)
    overflows = {f"{side}_loss" for side, count in zip(SIDES, counts, strict=True) if count}
    found: dict[str, Any] = {
        column.name: int(value) if column.name.endswith("mistakes") else value
        for column, value in zip(experiment.task.measures, record.tolist(), strict=True)
        if column and (not math.isnan(value) or column.name in overflows)
    }
    return Metrics(**found)


@dataclass(frozen=True, eq=False)
class Assessment(Generic[M]):  # noqa: UP046
    """The model's answer for every row of an experiment's data set."""

    experiment: Experiment[M]
    outputs: Floats  # (rows, outputs), in the targets' own units
    choices: Integers  # (rows,) class numbers; meaningless in regression
    wrong: Flags  # (rows,)
    record: Floats  # one entry for the loss history

    @property
    def metrics(self) -> Metrics:
        return _metrics(self.experiment, self.record)

    def history(self) -> Floats:
        """The loss history, ending with the present."""
        past = self.experiment.progress.history
        return np.vstack([past[past[:, Record.epoch] < self.record[Record.epoch]], self.record])


def records(samples: Samples, log: Floats) -> Floats:
    """Entries for the loss history, from the engine's log of sums and mistakes."""
    terms, answers = (np.array([count or np.nan for count in counts]) for counts in (samples.terms, samples.answers))
    mistakes, entries = log[:, 2::2] + answers * 0, np.empty((len(log), len(Record)))
    entries[:, Record.epoch], entries[:, _LOSSES] = log[:, 0], log[:, 1::2] / terms
    entries[:, _ACCURACIES], entries[:, _MISTAKES] = (answers - mistakes) / answers, mistakes
    return entries


def _answer(experiment: Experiment[M], keeps_outputs: bool) -> tuple[list[Answers], Floats]:
    """The answers for each side, and their entry for the history."""
    samples, machine = samples_of(experiment), experiment.network.machine_for(experiment.dataset)
    answers = [machine.answer(part, experiment.loss, keeps_outputs) for part in samples.parts]
    log = [experiment.exact_epoch, *(value for found in answers for value in (found.loss, found.mistakes))]
    return answers, records(samples, np.array([log]))[0]


def measure(experiment: Experiment[M]) -> Floats:
    """One entry for the history, with the task's measures."""
    if experiment.task.has_targets:
        return _answer(experiment, keeps_outputs=False)[1]
    if not len(experiment.dataset):
        return np.array([experiment.exact_epoch, *[np.nan] * (len(experiment.task.measures) - 1)])
    return np.array(
        [experiment.exact_epoch, *experiment.network.measure_fakes(experiment.dataset, experiment.encoding)]
    )


def assess(experiment: Experiment[M]) -> Assessment[M]:
    """For a task with one answer for each row."""
    network, dataset, (answers, record) = experiment.network, experiment.dataset, _answer(experiment, True)
    sides: list[Flags | Integers] = [dataset.train, experiment.scored, experiment.validated]
    if len(leaked := experiment.learnt_before_held_out):
        sides.append(leaked)
        rows = network.sampler(dataset, experiment.encoding, leaked)
        answers.append(network.machine_for(dataset).answer(rows, experiment.loss))
    outputs, choices = np.empty((len(dataset), answers[0].outputs.shape[1])), np.empty(len(dataset), np.int64)
    for side, found in zip(sides, answers, strict=True):
        outputs[side], choices[side] = found.outputs, found.choices
    wrong = choices != dataset.labels if dataset.classes else np.zeros(len(dataset), bool)
    return Assessment(experiment, experiment.encoding.decode(outputs), choices, wrong, record)


def evaluate(experiment: Experiment[M]) -> Metrics:
    """The loss and the accuracy on the training, test and validation rows, or a GAN's own measures."""
    require_experiment(experiment)
    return _metrics(experiment, measure(experiment))


def require_experiment(given: object) -> Experiment[Any]:
    if not isinstance(given, Experiment):
        raise NnsimError(f"This needs an nnsim.Experiment, not a {type(given).__name__}.")
    return given
