"""The type of an experiment's model. A bare `Experiment` has a dense network, and `Experiment[M]` has any model.

Classes share this variable in place of a type parameter of their own, so that only this file names the default.
"""

from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    from nnsim.model.dense.network import Network
    from nnsim.model.model import Model


M = TypeVar("M", bound="Model", default="Network")
