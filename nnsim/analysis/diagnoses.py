"""The health checks that hold for any model which learns from targets."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from nnsim.analysis.health import Finding, Health, Vitals
from nnsim.analysis.notices import Notice, Remedy, divergence_remedy, replay_with
from nnsim.analysis.schedule import rate_in_force
from nnsim.analysis.sides import held_out_side, history_column, scored_count
from nnsim.engine.names import Floats
from nnsim.engine.optimizers import OPTIMIZERS
from nnsim.model.edits import weights
from nnsim.model.edits.change import change
from nnsim.model.edits.settings import setting_change
from nnsim.model.evaluation import Assessment
from nnsim.model.experiment import Experiment
from nnsim.model.notation import brief, percent
from nnsim.model.samples import samples_of
from nnsim.model.settings import Settings
from nnsim.model.task import Record
from nnsim.model.training import divergence_cause, hyperparameters, is_penalty_unstable

FAIR_TRIAL = 50  # epochs
_USUAL = Settings()
_NO_PENALTY = replay_with("Replay without the penalty", "regularisation", "remove_the_penalty", l1=0.0, l2=0.0)


@dataclass(frozen=True, eq=False)
class Patient:
    assessment: Assessment[Any]
    vitals: tuple[Vitals, ...]
    gradient: Floats  # of the loss alone, over a sample of the training rows; laid out like the parameters

    @property
    def experiment(self) -> Experiment[Any]:
        return self.assessment.experiment

    @property
    def struggles(self) -> bool:
        """Whether the training rows are far from fitted. A network that fits them has no use for a cure."""
        record, settings = self.assessment.record, self.experiment.settings
        if (dataset := self.experiment.dataset).classes:
            # Where one class has nearly all the points, always answering that one is no achievement.
            by_guessing = dataset.train_count - int(dataset.train_counts.max())
            # Regularised logistic regression on powers is meant to leave some points wrong.
            is_smoothed = len(self.vitals) == 1 < self.experiment.encoding.degree and settings.l2
            least = 0.8 if is_smoothed else 0.9
            return bool(record[Record.train_accuracy] < least or record[Record.train_mistakes] > 0.8 * by_guessing)
        return not record[Record.train_loss] < 0.05 * samples_of(self.experiment).train.t[:2000].var(axis=0).sum()

    def stalled_since(self, least_epochs: int) -> float | None:
        """The middle of the run since its last edit, if the training loss has hardly fallen from there on."""
        marks, history = self.experiment.progress.marks, self.assessment.history()
        edited, now = marks[-1].epoch if marks else 0.0, self.experiment.exact_epoch
        column = Record.train_mistakes if self.experiment.counts_mistakes else Record.train_loss
        epochs, losses, middle = history[:, Record.epoch], history[:, column], (edited + now) / 2
        earlier, later = losses[((edited + middle) / 2 <= epochs) & (epochs <= middle)], losses[epochs > middle]
        if now - edited < least_epochs or not len(earlier) or not len(later):
            return None
        # A loss that jumps about has no trend, but it is no lower than where it began.
        return middle if np.median(later) > 0.98 * min(np.median(earlier), losses[epochs >= edited][0]) else None


def overfitting(patient: Patient) -> Finding | None:
    experiment, history = patient.experiment, patient.assessment.history()
    side = held_out_side(experiment.dataset)
    if scored_count(experiment, side) < 10 or experiment.counts_mistakes:
        return None
    loss = history_column(side, "loss")
    now, best = history[-1], history[np.nan_to_num(history[:, loss], nan=np.inf).argmin()]
    held_out, training = now[loss], now[Record.train_loss]
    if experiment.dataset.classes:
        # Growing confidence raises the loss of any run with a stray held-out point, so accuracy must suffer too.
        matters = now[Record.train_accuracy] - now[history_column(side, "accuracy")] > 0.08
    else:
        matters = held_out > 0.01 * history[0, loss]
    if not (matters and held_out > 1.4 * best[loss] and held_out > 2 * training < 2 * best[Record.train_loss]):
        return None
    cause = (
        f"Since epoch {best[Record.epoch]:,.0f} the training loss has fallen while the {side} loss has risen by "
        f"{percent(min(held_out / max(best[loss], 1e-300) - 1, 999))}: "
        "the network is learning its points by heart."
    )
    penalty = max(0.01, experiment.settings.l2 * 3)
    remedy = replay_with(f"Replay with L2 = {brief(penalty)}", "regularisation", "add_a_penalty", l2=penalty)
    return Finding("overfitting", "Overfitting", cause, remedy, layers=(len(patient.vitals) - 1,))


def diverging(patient: Patient) -> Finding | None:
    experiment, losses = patient.experiment, patient.assessment.history()[:, Record.train_loss]
    # An edit can raise the loss as far as it likes, so only the time since the last one counts.
    since = experiment.progress.marks[-1].epoch if experiment.progress.marks else -1
    after = losses[patient.assessment.history()[:, Record.epoch] > since]
    start = max(losses[0], after[0] if len(after) else np.inf, 1e-3)
    network, first = experiment.network, experiment.progress.first
    if first is None:
        return None
    # A tanh output keeps the loss small while the weights explode.
    exploded = np.abs(network.parameters).max() > 100 * max(1.0, np.abs(first.parameters).max())
    is_thrown = is_penalty_unstable(experiment.settings) and exploded
    if not is_thrown and (experiment.counts_mistakes or losses[-1] <= min(5 * start, 1e30)):
        return None
    cause = f"The {'weights have' if is_thrown else 'loss has'} grown far past the start. "
    cause += divergence_cause(experiment.settings)
    return Finding("diverged", "Divergence", cause, divergence_remedy(experiment), layers=(len(patient.vitals) - 1,))


def over_penalised(patient: Patient) -> Finding | None:
    experiment, settings, first = patient.experiment, patient.experiment.settings, patient.experiment.progress.first
    if first is None or not (settings.l1 or settings.l2) or not patient.struggles:
        return None
    network, hyper = experiment.network, hyperparameters(experiment)
    penalised = (hyper.penalised * hyper.free) > 0
    w = network.parameters[penalised]
    shrunk = tuple(
        layer
        for layer, span in enumerate(tensor.span for tensor in network.tensors if tensor.is_weights)
        if np.abs(network.parameters[span]).sum() <= 0.25 * np.abs(first.parameters[span]).sum()
    )
    cost = settings.l1 * np.abs(w).sum() + settings.l2 * (w * w).sum() / 2
    pull = np.linalg.norm(settings.l1 * np.sign(w) + settings.l2 * w)
    # Short of a collapse, the penalty has to be both a large part of what is minimised and a match for the gradient.
    holds_back = (
        cost > 0.1 * patient.assessment.record[Record.train_loss]
        and pull > 0.3 * np.linalg.norm(patient.gradient[penalised])
        and patient.stalled_since(10) is not None
    )
    if not len(w) or not (shrunk or holds_back):
        return None
    effect = "has pulled the weights down to almost nothing" if shrunk else "keeps the weights too small for the points"
    remedy = divergence_remedy(experiment) if is_penalty_unstable(settings) and not settings.l1 else _NO_PENALTY
    cause = f"{_penalty_name(settings)} {effect}."
    return Finding("penalty", "The penalty is too strong", cause, remedy, layers=shrunk or (0,))


def _penalty_name(settings: Settings) -> str:
    rates = {"L1": settings.l1, "L2": settings.l2}
    return "The " + " with the ".join(f"{name} penalty of {brief(rate)}" for name, rate in rates.items() if rate)


def stuck(patient: Patient, enlarge: Remedy, frozen: Notice | None = None) -> Finding | None:
    """For a network that has stopped learning for none of the other reasons. `frozen` tells of a hidden step layer."""
    experiment, settings, network = patient.experiment, patient.experiment.settings, patient.experiment.network
    if not patient.struggles or (since := patient.stalled_since(FAIR_TRIAL)) is None:
        return None
    usual_rate = _USUAL.learning_rate * (3 if settings.optimizer == "sgd" else 1)
    is_adaptive = OPTIMIZERS[settings.optimizer].is_adaptive
    if network.locks.mean() > 0.5:
        cause, remedy = "Most of its weights are locked.", Remedy("Unlock them", change(weights.lock_all, False, False))
    elif frozen:
        cause, remedy = "No gradient gets through a hidden step layer.", frozen.remedies[0]
    elif settings.learning_rate < usual_rate / 10:
        cause = f"The learning rate of {brief(settings.learning_rate)} hardly moves the weights."
        remedy = Remedy(f"Use a rate of {brief(usual_rate)}", setting_change("learning_rate", usual_rate))
    elif rate_in_force(experiment) < usual_rate / 10:
        cause = f"The half-life has brought the learning rate down to {brief(rate_in_force(experiment))}."
        remedy = Remedy("Keep the rate constant", setting_change("half_life", 0.0))
    elif settings.clip and not is_adaptive and settings.learning_rate * settings.clip < usual_rate / 100:
        cause = f"Clipping the gradient at {brief(settings.clip)} leaves only tiny steps."
        remedy = Remedy("Stop clipping", setting_change("clip", 0.0))
    elif settings.l1 or settings.l2:
        cause, remedy = f"{_penalty_name(settings)} may be holding it back.", _NO_PENALTY
    elif settings.learning_rate > 10 * usual_rate and not experiment.counts_mistakes:
        cause = f"The learning rate of {brief(settings.learning_rate)} may be jumping over every valley."
        title = f"Replay with a rate of {brief(usual_rate)}"
        remedy = replay_with(title, "learning_rate", "lower_the_learning_rate", learning_rate=usual_rate)
    elif settings.dropout >= 0.3:
        cause = f"Dropout of {percent(settings.dropout)} may silence too many neurons."
        remedy = replay_with("Replay without dropout", "regularisation", "change_dropout", dropout=0.0)
    else:
        cause = "The network may be too small, or the points may be too noisy for any network."
        remedy = enlarge
    cause = f"The training loss has hardly fallen since epoch {since:,.0f}, and the points are far from fitted. {cause}"
    return Finding("stuck", "Training is stuck", cause, remedy, layers=(len(patient.vitals) - 1,))


def health_of[Examined: Patient](
    patient: Examined, diagnoses: Mapping[str, Callable[[Examined], Finding | None]]
) -> Health:
    """A cause hides its symptoms, whose own remedies would not help."""
    found = {key: finding for key, diagnose in diagnoses.items() if (finding := diagnose(patient))}
    if "diverged" in found and is_penalty_unstable(patient.experiment.settings):
        found = {"diverged": found["diverged"]}
    elif "penalty" in found:
        found = {"penalty": found["penalty"]}
    worded = patient.experiment.dataset.layout.worded
    findings = (replace(f, cause=worded(f.cause)) for key, f in found.items() if key != "stuck" or len(found) == 1)
    return Health(patient.experiment, patient.vitals, tuple(findings), patient.struggles)
