"""Edits to the settings of training."""

from dataclasses import replace
from typing import Any

from nnsim.model.edits.change import Change
from nnsim.model.experiment import Experiment

# For each setting, the control whose lock forbids changing it, and its name in a sentence.
SETTINGS = {
    "learning_rate": ("learning_rate", "learning rate"),
    "optimizer": ("optimizer", "optimizer"),
    "momentum": ("optimizer", "momentum"),
    "clip": ("optimizer", "gradient clipping"),
    "half_life": ("learning_rate", "half-life"),
    "batch_size": ("batch_size", "batch size"),
    "loss": ("loss_function", "loss"),
    "l1": ("regularisation", "L1 penalty"),
    "l1_prunes": ("regularisation", "pruning by L1"),
    "l2": ("regularisation", "L2 penalty"),
    "dropout": ("regularisation", "dropout"),
    "shuffle": ("shuffle", "shuffling"),
    "shift": ("augmentation", "moving at random"),
    "turn": ("augmentation", "turning at random"),
    "stop_epoch": ("stop", "last epoch"),
    "stop_loss": ("stop", "loss to stop at"),
    "stop_when_right": ("stop", "stopping when all is right"),
}


def configure(experiment: Experiment, **values: Any) -> Experiment:
    old, progress = experiment.settings, experiment.progress
    new = replace(old, **values)
    if new.optimizer != old.optimizer:
        progress = progress.without_moments()
    if (new.batch_size, new.shuffle) != (old.batch_size, old.shuffle):
        progress = progress.changed(position=0)
    return experiment.changed(settings=new, progress=progress)


def setting_change(name: str, value: Any) -> Change:
    control, _ = SETTINGS[name]
    return Change(
        lambda experiment: configure(experiment, **{name: value}), control, f"change_{name}", control == "stop"
    )
