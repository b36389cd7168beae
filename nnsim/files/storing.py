"""From an experiment to its stored sections."""

from dataclasses import asdict
from typing import Any

from numpy.typing import NDArray

from nnsim.analysis.view_state import ViewState
from nnsim.files import schema
from nnsim.files.other_families import layout_section, tape_section
from nnsim.files.schema import Store
from nnsim.model.any_model import M
from nnsim.model.data.dataset import Dataset
from nnsim.model.data.encoding import Scale
from nnsim.model.dense.network import Network
from nnsim.model.experiment import Experiment
from nnsim.model.model import Model
from nnsim.model.progress import COUNTS
from nnsim.model.settings import Settings
from nnsim.model.task import without_unused_validation


def inline(_name: str, values: NDArray[Any]) -> schema.Array:
    return list(values.tolist())


def data_section(dataset: Dataset, store: Store) -> schema.DataSection:
    section = schema.DataSection(
        task=dataset.task,  # type: ignore[arg-type]
        layout=layout_section(dataset.layout, store),
        validation=store("validation", dataset.validation) if dataset.validation_count else None,
        name=dataset.name,
        credit=dataset.credit or None,
        input_columns=[
            schema.CategoricalColumn(name=name, categories=list(categories)) if categories else name
            for name, categories in dataset.input_columns
        ],
        target_columns=[column.name for column in dataset.target_columns],
        classes=list(dataset.classes) or None,
        colours=list(dataset.colours) or None,
        fills=None if dataset.fills is None else list(dataset.fills),
        split=dataset.split_by,  # type: ignore[arg-type]
        origin=dataset.origin,
        **{
            name: store(name, getattr(dataset, name)) for name in ("inputs", "targets", "ids", "keys", "test", "placed")
        },  # type: ignore[arg-type]
    )
    if recipe := dataset.recipe:
        section.source, section.count, section.noise = recipe.name, int(recipe.count), float(recipe.noise)
        section.groups, section.seed = int(recipe.groups), int(recipe.seed)
    return section


def network_section(network: Model, store: Store) -> schema.NetworkSection:
    if not isinstance(network, Network):
        return schema.NetworkSection(tape=tape_section(network, store))

    def masks(name: str, arrays: list[NDArray[Any]]) -> bool | list[bool | schema.Array]:
        if not any(mask.any() for mask in arrays) or all(mask.all() for mask in arrays):
            return any(mask.any() for mask in arrays)
        return [store(name, mask) if mask.any() else False for mask in arrays]

    locks = network.blocks(network.locks)
    return schema.NetworkSection(
        activations=list(network.activations),
        weights=[store("weights", w) for w in network.weights],
        biases=[store("biases", b) for b in network.biases],
        locked_weights=masks("locked_weights", [block[:-1] for block in locks]),
        locked_biases=masks("locked_biases", [block[-1] for block in locks]),
    )


def _exposure_section(network: Model, store: Store) -> schema.ExposureSection | None:
    samples, keys = network.exposure.samples, network.exposure.rows.keys
    return schema.ExposureSection(samples=samples, keys=store("learnt", keys)) if samples else None


def _scale_section(scale: Scale | None) -> schema.ScaleSection | None:
    return schema.ScaleSection(means=list(scale.means), deviations=list(scale.deviations)) if scale else None


def _settings_section(settings: Settings) -> dict[str, Any]:
    """Those that nnsim 0.1 lacks are left out at their defaults, so that a lesson without them opens there too."""
    values = asdict(settings)
    unused = [
        name for name in list(values)[list(values).index("l1_prunes") :] if values[name] == getattr(Settings, name)
    ]
    return {name: value for name, value in values.items() if value is not None and name not in unused}


def experiment_section(experiment: Experiment[M], store: Store) -> schema.ExperimentSection:
    encoding, progress = experiment.encoding, experiment.progress
    section = schema.ExperimentSection(
        data=data_section(experiment.dataset, store),
        encoding=schema.EncodingSection(
            features=[
                [f.kind, f.column, *((f.other, *f.more) if f.other or f.more else ())] for f in encoding.features
            ],
            input_scale=_scale_section(encoding.input_scale),
            target_scale=_scale_section(encoding.target_scale),
        ),
        network=network_section(experiment.network, store),
        settings=_settings_section(experiment.settings),
        exposure=_exposure_section(experiment.network, store),
    )
    if progress.first is not None:
        section.progress = schema.ProgressSection(
            **dict(zip(COUNTS, progress.counts, strict=True)),
            first=network_section(progress.first, store),
            first_exposure=_exposure_section(progress.first, store),
            history=store("history", without_unused_validation(progress.history)),
            moments=None if progress.moments is None else store("moments", progress.moments),
            marks=list(progress.marks),
        )
    return section


def view_section(view: ViewState) -> schema.ViewSection:
    usual, now = vars(ViewState()) | vars(type(view.own)()), vars(view) | vars(view.own)
    names = (now.keys() & schema.ViewSection.__struct_fields__) - {"selection"}
    unusual = {name: now[name] for name in names if now[name] != usual[name]}
    return schema.ViewSection(selection=view.selection[:1000].tolist() or None, **unusual)
