"""An ONNX graph under construction, without the onnx library."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray


class _Node(NamedTuple):
    operator: str
    inputs: list[str]
    output: str
    attributes: dict[str, Any]


class Graph:
    """Calling it adds a node and gives the name of its result. An input is such a name, or a constant."""

    def __init__(self) -> None:
        self.nodes: list[_Node] = []
        self.constants: dict[str, NDArray[Any]] = {}

    def __call__(self, operator: str, *inputs: str | float, **attributes: int | list[int]) -> str:
        names = [given if isinstance(given, str) else self.constant(repr(float(given)), given) for given in inputs]
        self.nodes.append(_Node(operator, names, f"{operator.lower()}_{len(self.nodes)}", attributes))
        return self.nodes[-1].output

    def constant(self, name: str, values: ArrayLike, kind: type = np.float64) -> str:
        self.constants[name] = np.array(values, kind)
        return name

    def where(self, condition: str) -> str:
        """1 where the condition holds, else 0."""
        return self("Where", condition, 1, 0)

    def columns(self, table: str, places: list[int]) -> str:
        return self("Gather", table, self.constant(f"columns_{len(self.nodes)}", places, np.int64), axis=1)
