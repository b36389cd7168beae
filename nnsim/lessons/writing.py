"""Making lesson files: from the window's state, and as a copy for students."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import replace

from nnsim.errors import NnsimError
from nnsim.files.atomic import PathLike, replacing
from nnsim.files.built_in import BUILT_IN_TABLES
from nnsim.files.restoring import no_arrays, restored_data
from nnsim.files.schema import DataSection
from nnsim.files.storing import experiment_section, inline
from nnsim.lessons.reading import parse_lesson
from nnsim.lessons.schema import LESSON_FAMILY, VERSION, Script, Solution, StepSetup
from nnsim.model.experiment import Experiment
from nnsim.model.exposure import UNEXPOSED
from nnsim.model.limits import Limit
from nnsim.model.progress import UNTRAINED

_NUMBERS = Limit(100_000, "numbers in a step's points and weights")


def _by_name(experiment: Experiment) -> DataSection | None:
    """A built-in data set that nobody has edited needs only its name."""
    dataset, recipe = experiment.dataset, experiment.dataset.recipe
    tables = [name for name, table in BUILT_IN_TABLES.items() if table.credit == dataset.credit]
    if recipe:
        sections = [
            DataSection(
                source=recipe.name, count=recipe.count, noise=recipe.noise, groups=recipe.groups, seed=recipe.seed
            )
        ]
    else:
        sections = [DataSection(source=name, seed=seed) for name in tables for seed in {0, experiment.settings.seed}]
    for section in sections:
        drawn = restored_data(section, no_arrays, experiment.settings)
        if len(drawn) == len(dataset) and drawn.changed(ids=dataset.ids) == dataset:
            return section
    return None


def captured(experiment: Experiment) -> StepSetup:
    if experiment.network.family != LESSON_FAMILY:
        raise NnsimError("A lesson's step can only hold a dense network. Switch to one with the Model tiles.")
    """The experiment as a step's set-up. Its present weights become the step's first weights."""
    short = _by_name(experiment)
    listed = experiment.dataset.subset(experiment.dataset.ids[:0]) if short else experiment.dataset
    _NUMBERS.check(listed.inputs.size + experiment.network.parameters.size)
    # A lesson's format knows no gaps, so it lists what the network gets in their place.
    listed = listed.changed(inputs=listed.filled(), fills=None, origin=None)
    network = experiment.network.changed(exposure=UNEXPOSED)
    section = experiment_section(experiment.changed(network=network, dataset=listed, progress=UNTRAINED), inline)
    # A captured selection names points by their ids, which need no listing while they just count the rows.
    counts_rows = listed.ids.tolist() == list(range(len(listed)))
    data = short or replace(section.data, keys=None, split=None, ids=None if counts_rows else section.data.ids)
    return StepSetup(data=data, encoding=section.encoding, network=section.network, settings=section.settings)


def captured_solution(experiment: Experiment, text: str) -> Solution:
    setup = captured(experiment)
    return Solution(text=text, encoding=setup.encoding, network=setup.network, settings=setup.settings)


def for_students(script: Script) -> Script:
    """Without the solutions and the model answers. The hints stay."""
    steps = [replace(s, solution=None, question=s.question and replace(s.question, answer="")) for s in script.step]
    return replace(script, step=steps)


def as_toml(script: Script) -> str:
    import tomlkit

    def readable(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: readable(part) for key, part in value.items()}
        if isinstance(value, str):
            return tomlkit.string(value, multiline="\n" in value and "\r" not in value and not value.startswith("\n"))
        if not isinstance(value, list | tuple):
            return value
        if value and all(isinstance(part, dict) and "title" in part for part in value):
            return [readable(part) for part in value]
        rows = tomlkit.array()
        rows.extend(part for part in value if part is not None)  # TOML has no None, so a bias is [layer, place]
        return rows.multiline(len(value) > 1 and isinstance(value[0], list) and len(str(value)) > 80)

    return tomlkit.dumps(readable(msgspec.to_builtins(replace(script, version=VERSION))))


def write_lesson(script: Script, path: PathLike, pictures: Mapping[str, bytes]) -> None:
    """Only a lesson that opens again is written. Its pictures go beside it."""
    folder = Path(path).parent
    parse_lesson(as_toml(script))
    for name in {step.picture for step in script.step} & set(pictures):
        if (folder / name).exists() and (folder / name).read_bytes() != pictures[name]:
            raise NnsimError(f"The folder already has another file called “{name}”. Choose another folder.")
        if not (folder / name).exists():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            with replacing(folder / name) as scratch:
                scratch.write_bytes(pictures[name])
    write_draft(script, path)


def write_draft(script: Script, path: PathLike) -> None:
    """As it is, faults and all."""
    with replacing(path) as scratch:
        scratch.write_text(as_toml(script), encoding="utf-8", newline="\n")
