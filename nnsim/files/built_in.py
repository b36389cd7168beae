"""The data sets that come with nnsim, by name."""

from nnsim.model.dataset import Dataset
from nnsim.model.generators import generate, usual_recipe


def built_in_dataset(name: str, seed: int = 0) -> Dataset:
    """The rows, not yet split."""
    return generate(usual_recipe(name, seed))
