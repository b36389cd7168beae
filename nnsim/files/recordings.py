"""A run's checkpoints as they are stored, so that a saved run rewinds like a live one."""

from collections.abc import Callable
from dataclasses import replace
from itertools import groupby, pairwise
from typing import Annotated

import msgspec
import numpy as np

from nnsim.analysis.timeline import MOST_CHECKPOINTS, Checkpoint, Recording, Timeline
from nnsim.errors import NnsimError
from nnsim.files import schema
from nnsim.files.restoring import restored_moments
from nnsim.files.schema import Fetch, Store
from nnsim.files.storing import experiment_section
from nnsim.model.dense.network import Parameter
from nnsim.model.experiment import Experiment
from nnsim.model.progress import COUNTS
from nnsim.model.value import finite_numbers

BUDGET = 40_000_000  # bytes, for all the checkpoints in one file
_PLAIN_CHECKPOINTS = 48  # besides those at edits. What lies between them is replayed.
_Most = msgspec.Meta(min_length=1, max_length=MOST_CHECKPOINTS)


class _Place(msgspec.Struct, array_like=True):
    epoch: schema.Count
    position: schema.Count
    updates: schema.Count
    optimizer_steps: schema.Count
    samples: schema.Count
    edited: bool
    sound: bool
    second_steps: schema.Count = 0


class _Stretch(schema.Section):
    """Checkpoints that differ only in their parameters, their optimizer's state and their place in training."""

    start: schema.ExperimentSection
    places: Annotated[list[_Place], _Most]
    parameters: str  # (checkpoints after the start, parameters)
    moments: str | None = None  # (checkpoints after the start, 2, parameters)
    held: Parameter | int | None = None


class RecordingSection(schema.Section):
    latest: schema.ExperimentSection | None = None  # only if the experiment on show is an earlier one
    stretches: Annotated[list[_Stretch], msgspec.Meta(max_length=MOST_CHECKPOINTS)] = []


def _common_part(checkpoint: Checkpoint) -> tuple[object, ...]:
    experiment, network, progress = checkpoint.experiment, checkpoint.experiment.network, checkpoint.experiment.progress
    shared = (experiment.dataset, experiment.encoding, network.locks, network.exposure.rows, progress.first)
    shape = (network.architecture, progress.moments is None)
    return (*map(id, shared), *shape, experiment.settings, progress.marks, checkpoint.held)


def _size(checkpoints: tuple[Checkpoint, ...], stored_anyway: Experiment) -> int:
    experiments = [checkpoint.experiment for checkpoint in checkpoints]
    datasets = {id(e.dataset): e.dataset for e in experiments if e.dataset is not stored_anyway.dataset}
    learnt = {e.network.exposure.rows for e in experiments} - {stored_anyway.network.exposure.rows}
    return (
        sum(dataset.inputs.nbytes + dataset.targets.nbytes + 18 * len(dataset) for dataset in datasets.values())
        + sum(rows.keys.nbytes for rows in learnt)
        + sum(e.network.parameters.nbytes * (1 if e.progress.moments is None else 3) for e in experiments)
    )


def _stretch(checkpoints: list[Checkpoint], store: Store) -> _Stretch:
    start, *later = [checkpoint.experiment for checkpoint in checkpoints]
    places = [
        _Place(
            **dict(zip(COUNTS, c.experiment.progress.counts, strict=True)),
            samples=c.experiment.network.exposure.samples,
            edited=c.edited,
            sound=c.sound,
        )
        for c in checkpoints
    ]
    moments = None if start.progress.moments is None else np.array([e.progress.moments for e in later])
    return _Stretch(
        start=experiment_section(start, store),
        places=places,
        parameters=str(store("parameters", np.array([e.network.parameters for e in later]))),
        moments=None if moments is None else str(store("moments", moments)),
        held=checkpoints[0].held,  # type: ignore[arg-type]
    )


def recording_section(recording: Recording, shown: Experiment, store: Store, budget: int) -> RecordingSection:
    latest, timeline = recording
    most = _PLAIN_CHECKPOINTS + 2 * sum(checkpoint.edited for checkpoint in timeline.checkpoints)
    while (count := len(timeline.checkpoints)) > 1 and (count > most or _size(timeline.checkpoints, latest) > budget):
        timeline = timeline.thinned()
    stretches = groupby(timeline.checkpoints if count > 1 else (), _common_part)
    return RecordingSection(
        latest=None if latest is shown else experiment_section(latest, store),
        stretches=[_stretch(list(checkpoints), store) for _, checkpoints in stretches],
    )


def _checkpoints(stretch: _Stretch, start: Experiment, fetch: Fetch) -> list[Checkpoint]:
    first, *places = stretch.places
    parameters = finite_numbers(fetch(stretch.parameters), "A checkpoint's weights")
    moments = [None] * len(places) if stretch.moments is None else map(restored_moments, fetch(stretch.moments))
    found = [Checkpoint(start, stretch.held, first.edited, first.sound)]
    for place, values, averages in zip(places, parameters, moments, strict=True):
        exposure = replace(start.network.exposure, samples=place.samples)
        counts = {name: getattr(place, name) for name in COUNTS}
        experiment = start.changed(
            network=start.network.changed(parameters=values, exposure=exposure),
            progress=start.progress.changed(moments=averages, **counts),
        )
        found.append(Checkpoint(experiment, stretch.held, place.edited, place.sound))
    return found


def restored_recording(
    section: RecordingSection,
    shown: Experiment,
    restore: Callable[[schema.ExperimentSection], Experiment],
    fetch: Fetch,
) -> Recording:
    latest = restore(section.latest) if section.latest else shown
    if sum(len(stretch.places) for stretch in section.stretches) > MOST_CHECKPOINTS:
        raise NnsimError("It is damaged: it has too many checkpoints.")
    checkpoints = [c for stretch in section.stretches for c in _checkpoints(stretch, restore(stretch.start), fetch)]
    timeline = Timeline.through(checkpoints) if checkpoints else Timeline.of(latest)
    updates = [checkpoint.experiment.progress.updates for checkpoint in timeline.checkpoints]
    is_ordered = all(earlier < later for earlier, later in pairwise(updates))
    if not (is_ordered and shown.progress.updates <= updates[-1] == latest.progress.updates):
        raise NnsimError("It is damaged: its checkpoints do not lead to its network.")
    return Recording(latest, timeline)
