"""Edits to the classes. The output layer follows them."""

from itertools import count
from string import ascii_uppercase
from typing import Any

from nnsim.errors import NnsimError
from nnsim.model import limits
from nnsim.model.data.columns import class_colour
from nnsim.model.data.dataset import Dataset
from nnsim.model.dense.network import Network
from nnsim.model.dense.rewiring import one_output_as_two, restructured, two_outputs_as_one, with_outputs
from nnsim.model.edits.change import edit
from nnsim.model.edits.rebuilding import rebuilt
from nnsim.model.experiment import Experiment
from nnsim.model.tensors import NEW


def with_classes(dataset: Dataset, names: tuple[str, ...], colours: tuple[str, ...], **others: object) -> Dataset:
    column = dataset.target_columns[0]._replace(categories=names)
    return dataset.changed(target_columns=(column,), colours=colours, **others)


def _require_class(experiment: Experiment, label: int) -> Dataset:
    if not 0 <= label < len(experiment.dataset.classes):
        raise NnsimError("There is no such class.")
    return experiment.dataset


def _following(experiment: Experiment[Any], dataset: Dataset, kept: list[int]) -> Experiment:
    """The experiment on data with a class more or less. `kept` has each class's old number, or NEW."""
    settings = experiment.settings
    if not isinstance(experiment.network, Network):
        return rebuilt(experiment, lambda model: model.with_classes(kept, settings), dataset=dataset)

    def rebuild(network: Network) -> Network:
        """Two classes share one output neuron."""
        output = network.activations[-1]
        if NEW not in kept:
            network = with_outputs(network, kept, output, settings)
            single = "sigmoid" if output == "softmax" else output
            return network if len(kept) > 2 else two_outputs_as_one(network, single, settings)
        if len(kept) <= 2:
            return network
        if network.sizes[-1] == 1:
            network, output = (one_output_as_two(network, settings), "softmax" if output == "sigmoid" else output)
        return with_outputs(network, kept, output, settings)

    return restructured(experiment, rebuild, dataset=dataset)


@edit("classes", "add_class")
def add_class(experiment: Experiment) -> Experiment:
    dataset = _require_class(experiment, 0)
    names = (*ascii_uppercase, *(f"Class {number}" for number in range(27, 2 * limits.CLASSES.most)))
    name = next(name for name in names if name not in dataset.classes)
    colour = next(colour for colour in map(class_colour, count()) if colour not in dataset.colours)
    grown = with_classes(dataset, (*dataset.classes, name), (*dataset.colours, colour))
    return _following(experiment, grown, [*range(len(dataset.classes)), NEW])


@edit("classes", "remove_class")
def remove_class(experiment: Experiment, label: int) -> Experiment:
    """Its points go with it."""
    dataset = _require_class(experiment, label)
    if len(dataset.classes) <= 2:
        raise NnsimError("A classifier needs at least two classes.")
    kept = [number for number in range(len(dataset.classes)) if number != label]
    dataset = dataset.subset(dataset.labels != label)
    names, colours = (tuple(values[number] for number in kept) for values in (dataset.classes, dataset.colours))
    dataset = with_classes(dataset, names, colours, targets=dataset.targets - (dataset.targets > label))
    restarted = experiment.changed(progress=experiment.progress.changed(position=0))
    return _following(restarted, dataset, kept)


@edit("classes", "rename_class", cosmetic=True)
def rename_class(experiment: Experiment, label: int, name: str) -> Experiment:
    dataset = _require_class(experiment, label)
    if not name.strip():
        raise NnsimError("A class needs a name.")
    names = (*dataset.classes[:label], name.strip(), *dataset.classes[label + 1 :])
    return experiment.changed(dataset=with_classes(dataset, names, dataset.colours))


@edit("classes", "recolour_class", cosmetic=True)
def recolour_class(experiment: Experiment, label: int, colour: str) -> Experiment:
    dataset = _require_class(experiment, label)
    colours = (*dataset.colours[:label], colour, *dataset.colours[label + 1 :])
    return experiment.changed(dataset=dataset.changed(colours=colours))
