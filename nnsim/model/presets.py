"""Ready experiments to start from."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from nnsim.model.dataset import REGRESSION, Column, Dataset, Recipe, numbered_columns
from nnsim.model.encoding import Encoding
from nnsim.model.experiment import Experiment, output_count, usual_output
from nnsim.model.generators import generate, usual_recipe
from nnsim.model.network import Network
from nnsim.model.settings import Settings


def experiment_for(
    dataset: Dataset,
    hidden: Sequence[int] = (8, 8),
    activation: str = "tanh",
    settings: Settings | None = None,
    standardise: bool = False,
) -> Experiment:
    """A new network that fits the data."""
    settings, encoding, output = settings or Settings(), Encoding.plain(dataset), usual_output(dataset)
    shape = [len(encoding.features), *hidden, output_count(dataset, output)]
    experiment = Experiment(Network.create(shape, activation, output, settings.init, settings.seed), dataset, settings)
    return experiment.changed(encoding=encoding.standardised(experiment.dataset)) if standardise else experiment


def first_sight() -> Experiment:
    """What the window opens with: small enough to read, and it visibly learns within a second."""
    return experiment_for(generate(Recipe("spiral", 240, 0.1, 3)), (5, 4), settings=Settings(batch_size=16))


def empty_plane() -> Experiment:
    return experiment_for(generate(usual_recipe("empty")), (4,))


def blank_network(
    shape: Sequence[int], activation: str, output: str, inputs: Sequence[float], targets: Sequence[float]
) -> Experiment:
    """A network with one row of numbers to learn by plain gradient descent, for a worked example."""
    network = Network.create(shape, activation, output)
    network = network.changed(parameters=network.parameters.round(1) + 0.0)
    settings = Settings(optimizer="sgd", learning_rate=0.5, batch_size=1, shuffle=False, test_fraction=0)
    dataset = Dataset.of_columns(
        REGRESSION,
        numbered_columns("x", len(inputs)),
        numbered_columns("t", len(targets)) if len(targets) > 1 else (Column("t"),),
        np.array([inputs], float),
        np.array([targets], float),
        placed=np.ones(1, bool),
        name="Worked example",
    )
    return Experiment(network, dataset, replace(settings, learning_rate=0.1 if output == "identity" else 0.5))
