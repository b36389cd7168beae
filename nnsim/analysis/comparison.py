"""A pinned run beside the current one."""

from collections.abc import Iterator
from time import perf_counter

import numpy as np

from nnsim.analysis.families import family_of
from nnsim.analysis.timeline import replaying, updates_between
from nnsim.engine.optimizers import OPTIMIZERS
from nnsim.model.choices import INITIALISERS, LOSSES
from nnsim.model.edits.settings import SETTINGS
from nnsim.model.experiment import Experiment
from nnsim.model.notation import brief, percent
from nnsim.model.training import Run, obstacle

_TITLES = {name: choice.title for table in (LOSSES, OPTIMIZERS, INITIALISERS) for name, choice in table.items()}
_SECONDS_UNSEEN = 0.15


def _shown(value: object) -> str:
    if isinstance(value, bool):
        return "on" if value else "off"
    return brief(value) if isinstance(value, float) else _TITLES.get(str(value), str(value))


def differences(pinned: Experiment, current: Experiment) -> list[str]:
    """What was changed since the run was pinned, such as "learning rate 0.01 → 0.1"."""
    old, new, found = pinned.network, current.network, []
    words = {name: title for name, (control, title) in SETTINGS.items() if control != "stop"}
    for name, title in (words | {"init": "initialiser", "seed": "seed"}).items():
        before, after = getattr(pinned.settings, name), getattr(current.settings, name)
        if before != after:
            found.append(f"{title} {_shown(before)} → {_shown(after)}")
    shares = pinned.settings.validation_fraction, current.settings.validation_fraction
    if shares[0] != shares[1]:
        found.append(f"validation share {percent(shares[0])} → {percent(shares[1])}")
    found += family_of(current).narrator.reshaping(pinned, current)
    if pinned.encoding.features != current.encoding.features:
        found.append("the inputs")
    if pinned.encoding.input_scale != current.encoding.input_scale:
        found.append("standardising")
    if not all(
        np.array_equal(getattr(pinned.dataset, part), getattr(current.dataset, part), equal_nan=True)
        for part in ("inputs", "targets", "test", *["validation"] * (shares[0] == shares[1]))
    ):
        found.append(f"the {current.dataset.layout.noun}s")
    if old.tensors == new.tensors:
        drawn_alike = (pinned.settings.init, pinned.settings.seed) == (current.settings.init, current.settings.seed)
        if drawn_alike and not np.array_equal(old.parameters, (current.progress.first or new).parameters):
            found.append("the first weights")
        if not np.array_equal(old.locks, new.locks):
            found.append("the locks")
    return found


def followed(pinned: Experiment, reached: Experiment | None, epoch: float) -> Iterator[Experiment]:
    """The pinned run on its way to an epoch, going on from where it has `reached` if it can.

    Yields it when it has arrived or diverged, and on a long way now and then before that.
    """
    start = reached if reached is not None and updates_between(reached, epoch) >= 0 else pinned
    if obstacle(start):
        yield start
        return
    run = Run(start, stops=False)
    end, shown_at = run.updates + updates_between(start, epoch), perf_counter()
    for _ in replaying(run, end, 0.05):
        if run.updates < end and perf_counter() - shown_at > _SECONDS_UNSEEN:
            yield run.snapshot()
            shown_at = perf_counter()
    yield run.snapshot()
