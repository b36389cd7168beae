"""The source code that both scripts share: numbers, names, and the way from a row to the network's inputs.

A user's text enters the code only through `quoted`, and never stands in a docstring.
"""

from collections import Counter
from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike

from nnsim.engine.activations import ACTIVATIONS
from nnsim.files.spreadsheet import output_names
from nnsim.model.data.encoding import Feature, Scale
from nnsim.model.experiment import Experiment
from nnsim.model.notation import counted

_WIDTH = 120

PLACE = '''\
def place(cell, names):
    """A category is given by its name or, unless a name is a number, by its place among the names."""
    text = str(int(cell)) if isinstance(cell, float) and cell.is_integer() else str(cell)
    if text in names:
        return names.index(text)
    if text.isdecimal() and int(text) < len(names) and not any(name.isdecimal() for name in names):
        return int(text)
    raise ValueError(f"{cell!r} is none of {names}")'''


_PLACE_OR_GAP = '''\
def place_or_gap(cell, names):
    """None, NaN and empty text are gaps."""
    return np.nan if cell is None or cell != cell or cell == "" else place(cell, names)'''


def quoted(text: str) -> str:
    """A literal on one line, in which all that is not printable is escaped. It is safe in a comment too."""
    return repr(str(text))


def listed(items: Iterable[str], indent: int = 0, taken: int = 24) -> str:
    """A list display, wrapped unless it fits behind the `taken` characters that precede it."""
    entries = list(items)
    if indent + taken + sum(len(entry) + 2 for entry in entries) < _WIDTH:
        return f"[{', '.join(entries)}]"
    margin = " " * (indent + 3)
    lines = [margin]
    for entry in entries:
        if lines[-1] != margin and len(lines[-1]) + len(entry) + 2 > _WIDTH:
            lines.append(margin)
        lines[-1] += f" {entry},"
    return "\n".join(["[", *lines, " " * indent + "]"])


def numbers(values: ArrayLike, indent: int = 0, taken: int = 24) -> str:
    """An expression for a vector or a matrix, with every digit."""
    array = np.asarray(values)
    if not array.size:
        return f"np.zeros({array.shape})"
    if array.ndim == 1:
        return listed(map(repr, array.tolist()), indent, taken)
    rows = "".join(f"{' ' * (indent + 4)}{numbers(row, indent + 4, 1)},\n" for row in array)
    return f"[\n{rows}{' ' * indent}]"


def numpy_function(activation: str) -> str:
    return "\n    ".join([f"def {activation}(a):", *ACTIVATIONS[activation].numpy.splitlines()])


def summary(experiment: Experiment) -> str:
    shape = "-".join(map(str, experiment.network.sizes))
    return f"A {shape} neural network from nnsim, after {counted(experiment.epoch, 'epoch')} of training."


def reading(experiment: Experiment) -> str:
    """What the outputs mean, in a sentence."""
    if not experiment.dataset.classes:
        return "It gives a number for each of TARGETS, in that target's own units."
    if experiment.network.sizes[-1] > 1:
        return "It gives a number for each of CLASSES, and the largest wins."
    midpoint = experiment.network.output.threshold
    return f"It gives one number for each row: above {midpoint:g} means the second of CLASSES, else the first."


def _scale(prefix: str, scale: Scale | None) -> list[str]:
    return [f"{prefix}_{name.upper()} = {numbers(values)}" for name, values in scale._asdict().items()] if scale else []


def constants(experiment: Experiment) -> str:
    """The names of columns, categories and outputs, the fills and the scaling."""
    dataset, encoding = experiment.dataset, experiment.encoding
    lines = [f"COLUMNS = {listed(quoted(column.name) for column in dataset.input_columns)}"]
    categories = [
        f"    {place}: {listed(map(quoted, column.categories), 4)},"
        for place, column in enumerate(dataset.input_columns)
        if column.categories
    ]
    if categories:
        lines += ["CATEGORIES = {  # by the column's place", *categories, "}"]
    names = listed(map(quoted, dataset.classes or output_names(experiment)))
    lines.append(f"{'CLASSES' if dataset.classes else 'TARGETS'} = {names}")
    if encoding.fills is not None:
        lines += ["# What stands in for a gap, None or NaN, in each column.", f"FILLS = {numbers(encoding.fills)}"]
    return "\n".join([*lines, *_scale("INPUT", encoding.input_scale), *_scale("TARGET", encoding.target_scale)])


def _has_categories(experiment: Experiment) -> bool:
    return any(column.categories for column in experiment.dataset.input_columns)


def _table_function(experiment: Experiment) -> str:
    """Defines `table(rows)`, which reads rows as `stored_rows` does."""
    categories = _has_categories(experiment)
    lines = [
        "def table(rows):",
        '    """Rows as an array of numbers, (rows, columns)."""',
        f"    x = np.array(rows, dtype={'object' if categories else 'float'})",
        "    if x.ndim < 2 and (len(COLUMNS) == 1 or x.size in (0, len(COLUMNS))):",
        "        x = x.reshape(-1, len(COLUMNS))",
        "    if x.shape[1:] != (len(COLUMNS),):",
        '        raise ValueError(f"Each row needs a value for each of {COLUMNS}")',
    ]
    if not categories:
        return "\n".join([*lines, "    return x"])
    reader = "place" if experiment.encoding.fills is None else "place_or_gap"
    lines += [
        "    for column, names in CATEGORIES.items():",
        f"        x[:, column] = [{reader}(cell, names) for cell in x[:, column]]",
        "    return x.astype(float)",
    ]
    return "\n".join(lines)


def _formula(feature: Feature) -> str:
    product = " * ".join(f"x[:, {place}]" + f" ** {n}" * (n > 1) for place, n in Counter(feature.factors).items())
    return {"is": f"{product} == {feature.other}", "sine": f"np.sin({product})"}.get(feature.kind, product)


def _features_function(experiment: Experiment) -> str:
    """Defines `features(x)`, which does what `Encoding.encode` does."""
    columns, encoding = experiment.dataset.input_columns, experiment.encoding
    lines = ["def features(x):", '    """From the data\'s own units to the network\'s inputs."""']
    if encoding.fills is not None:
        lines.append("    x = np.where(np.isnan(x), FILLS, x)")
    if encoding.input_scale:
        lines.append("    x = (x - INPUT_MEANS) / INPUT_DEVIATIONS")
    if all(feature.kind == "value" for feature in encoding.features):
        used = [feature.column for feature in encoding.features]
        lines.append("    return x" if len(used) == len(columns) else f"    return x[:, {listed(map(str, used), 4)}]")
    else:
        lines.append("    return np.column_stack([")
        for feature in encoding.features:
            lines.append(f"        {_formula(feature)},  # {quoted(feature.title(columns))}")
        lines.append("    ]).astype(float)" if _has_categories(experiment) else "    ])")
    return "\n".join(lines)


def input_functions(experiment: Experiment, reads_classes: bool = False) -> list[str]:
    """Defines `table` and `features`, and `place` if there are categories or classes to read."""
    functions = [_table_function(experiment), _features_function(experiment)]
    if _has_categories(experiment) and experiment.encoding.fills is not None:
        functions.append(_PLACE_OR_GAP)
    return [*functions, PLACE] if reads_classes or _has_categories(experiment) else functions


def decoded(experiment: Experiment, outputs: str) -> str:
    """An expression for the outputs in the targets' own units."""
    return f"{outputs} * TARGET_DEVIATIONS + TARGET_MEANS" if experiment.encoding.target_scale else outputs
