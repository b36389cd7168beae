"""A PyTorch script that predicts, and goes on training where nnsim stopped.

The data's rows are in the script, so that it is one file that trains as it is. They are one long string,
which Python reads far faster than lists of numbers.
"""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

from nnsim.analysis.sides import Side, held_out_side, sides_of
from nnsim.engine.activations import ACTIVATIONS
from nnsim.engine.names import Floats
from nnsim.engine.optimizers import OPTIMIZERS
from nnsim.files.exports import python_source as source
from nnsim.model.experiment import Experiment
from nnsim.model.model import Model

_HEAD = '''\
"""{parts.summary} It needs PyTorch and NumPy.

Run this file to go on training, with the number of epochs as an argument if you like. Or import it:
{parts.usage}
train(epochs) trains `model` further, and train(epochs, rows, answers) does so on other data.

The weights, the optimizer's state and all of the data's rows are at the end of the file.
"""

{parts.imports}

import numpy as np
import torch
from torch import nn

{parts.constants}

LEARNING_RATE = {settings.learning_rate!r}
HALF_LIFE = {settings.half_life!r}  # the epochs in which the learning rate halves, or 0 if it stays
MOMENTUM = {settings.momentum!r}
CLIP = {settings.clip!r}  # the greatest length of the gradient, or 0 for no limit
BATCH_SIZE = {settings.batch_size}
L1 = {settings.l1!r}
L2 = {settings.l2!r}
DROPOUT = {settings.dropout!r}
SHUFFLE = {settings.shuffle}
SEED = {settings.seed}

finished_epochs = {epoch}


def build_model():
    model = nn.Sequential(
{parts.layers}
    ).double()
    with torch.no_grad():
        for parameter, values in zip(model.parameters(), PARAMETERS):
            parameter.copy_(tensor(values))
    return model


def build_optimizer(model):
{optimizer}


def predict(rows):
    """The network's outputs as a NumPy array, (rows, outputs)."""
    model.eval()
    with torch.no_grad():
        y = model({parts.inputs}).numpy()
    return {parts.outputs}


def loss(x, t):
    """Summed over the outputs and averaged over the rows, without the penalties."""
{parts.loss}


def update(x, t):
    """One step, on one batch."""
    rate = LEARNING_RATE * (0.5 ** (finished_epochs / HALF_LIFE) if HALF_LIFE else 1)
    optimizer.param_groups[0]["lr"] = rate
    optimizer.zero_grad()
    loss({parts.batch}, t).backward()
    weights = [layer.weight for layer in model if hasattr(layer, "weight")]
    with torch.no_grad():{before_step}
        if CLIP:
            nn.utils.clip_grad_norm_(model.parameters(), CLIP)
        for w{each_lock} in {weights}:
            w.grad += L2 * w{if_free}
{step}{after_step}


def train(epochs, rows=None, answers=None):
    """Train on the rows in this file, or on others. An answer is {answer}."""
    global finished_epochs
    if rows is None:
        x, t = samples(TRAINING_ROWS)
    else:
        x, t = {parts.inputs}, targets({answers})
    if len(x) != len(t) or not len(x):
        raise ValueError("Training needs rows, and an answer for each")
    measured = {{"training": (x, t), "{held_out}": samples({held_out_name}_ROWS)}}
    for epoch in range(1, epochs + 1):
        model.train()
        for batch in (torch.randperm(len(x)) if SHUFFLE else torch.arange(len(x))).split(BATCH_SIZE):
            update(x[batch], t[batch])
        finished_epochs += 1
        if epoch == epochs or epoch % max(1, epochs // 10) == 0:
            model.eval()
            with torch.no_grad():
                losses = [f"{{name}} loss {{loss(*part):.6g}}" for name, part in measured.items() if len(part[0])]
            print(f"epoch {{epoch}}:", ", ".join(losses))
{test_function}

def samples(text):
{parts.samples}


def targets(values):
{parts.targets}


def tensor(values):
    return torch.tensor(np.asarray(values, dtype=float))


{definitions}


'''

_TAIL = """
torch.manual_seed(SEED)
model = build_model()
optimizer = build_optimizer(model)

if __name__ == "__main__":
    train(int(sys.argv[1]) if len(sys.argv) > 1 else 100)
"""
_TEST_REPORT = '    print(f"test loss {test():.6g}")\n'
_TEST_FUNCTION = '''

def test():
    """The test loss. Make your choices by the validation loss, and look at this once, at the end."""
    model.eval()
    with torch.no_grad():
        return loss(*samples(TEST_ROWS)).item()
'''

_STEP = """\
        optimizer.step()
        for w in weights:  # L1 moves a weight toward 0, and stops there
            w.copy_(w.sign() * (w.abs() - rate * L1).clamp(min=0))"""
_PRUNING_STEP = """\
        earlier = [w.clone() for w in weights]
        optimizer.step()
        for w, was in zip(weights, earlier):  # a weight that L1 takes past 0 is pruned for good, and marked by -0.0
            pulled = w - rate * L1 * was.sign()
            w.copy_(torch.where((w * pulled < 0) | ((was == 0) & was.signbit()), -0.0, pulled))"""
_BEFORE_STEP = """
        # Momentum and penalties would move a locked parameter even without a gradient, so it is put back.
        kept = [(p, tensor(locks).bool(), p.clone()) for p, locks in zip(model.parameters(), LOCKS)]
        for parameter, locked, _ in kept:
            parameter.grad.masked_fill_(locked, 0)"""
_AFTER_STEP = """
        for parameter, locked, before in kept:
            parameter.copy_(torch.where(locked, before, parameter))"""


class TorchParts(NamedTuple):
    """The code that depends on the family. What stands for a function's body is indented."""

    summary: str
    usage: str
    constants: str
    layers: str
    activations: Iterable[str]
    inputs: str  # an expression in `rows`
    outputs: str  # in `y`
    loss: str
    samples: str
    targets: str
    definitions: list[str]
    locks: Floats  # laid out like the parameters
    about_rows: str
    rows: Callable[[Side], Iterable[str]]  # the text that `samples` reads
    batch: str = "x"  # what training makes of a batch
    imports: str = "import sys"


def body(*lines: str) -> str:
    return "\n".join(f"    {line}" for line in lines)


def _is_own(activation: str) -> bool:
    """Whether PyTorch lacks it, so that the script has to define it."""
    return not ACTIVATIONS[activation].torch.startswith("nn.")


def module(activation: str) -> str:
    return f"{activation.title()}()" if _is_own(activation) else ACTIVATIONS[activation].torch


def _averages(experiment: Experiment[Any]) -> dict[str, Floats]:
    """The optimizer's running averages, by PyTorch's names for them."""
    moments, state = experiment.progress.moments, OPTIMIZERS[experiment.settings.optimizer].averages
    return {} if moments is None else {name: moments[row] for name, row in state.items()}


def _optimizer(experiment: Experiment[Any]) -> str:
    optimizer = OPTIMIZERS[experiment.settings.optimizer]
    options = ", ".join(filter(None, ["lr=LEARNING_RATE", optimizer.torch_options]))
    made = f"torch.optim.{optimizer.torch}(model.parameters(), {options})"
    state = [f'"{name}": tensor({name.upper()}[k])' for name in _averages(experiment)]
    if not state:
        return body(f"return {made}")
    if optimizer.is_adaptive:
        state.append(f'"step": tensor({experiment.progress.optimizer_steps})')
    return body(
        f"optimizer = {made}",
        "for k, parameter in enumerate(model.parameters()):  # go on from where nnsim stopped",
        f"    optimizer.state[parameter] = {{{', '.join(state)}}}",
        "return optimizer",
    )


def _per_parameter(name: str, network: Model, vector: Floats, kind: type = float) -> Iterator[str]:
    """A list in the order of `model.parameters()`."""
    yield f"{name} = [\n"
    for values in network.by_name(vector.astype(kind)).values():
        yield f"    {source.numbers(values, 4, 1)},\n"
    yield "]\n"


def torch_script(experiment: Experiment[Any], parts: TorchParts) -> Iterator[str]:
    """The script's text, piece by piece."""
    network, classes, locks = experiment.network, experiment.dataset.classes, parts.locks
    own_modules = [
        f"class {name.title()}(nn.Module):\n    def forward(self, a):\n        return {ACTIVATIONS[name].torch}"
        for name in dict.fromkeys(parts.activations)
        if _is_own(name)
    ]
    held_out = held_out_side(experiment.dataset)
    tests_last = held_out != "test" and experiment.scored_count > 0
    yield _HEAD.format(
        parts=parts,
        held_out=held_out,
        held_out_name=held_out.upper(),
        test_function=_TEST_FUNCTION * tests_last,
        settings=experiment.settings,
        optimizer=_optimizer(experiment),
        epoch=experiment.epoch,
        each_lock=", (_, locked, _)" if locks.any() else "",
        weights="zip(weights, kept[::2])" if locks.any() else "weights",
        if_free=" * ~locked" if locks.any() else "",
        before_step=_BEFORE_STEP if locks.any() else "",
        step=_PRUNING_STEP if experiment.settings.l1_prunes else _STEP,
        after_step=_AFTER_STEP if locks.any() else "",
        answer="a name from CLASSES" if classes else "a number for each of TARGETS",
        answers="[place(name, CLASSES) for name in answers]" if classes else "answers",
        definitions="\n\n\n".join([*parts.definitions, *own_modules]),
    )
    yield "# Layer after layer: the weights, with a row for each neuron, then the biases.\n"
    yield from _per_parameter("PARAMETERS", network, network.parameters)
    if locks.any():
        yield "# 1 where a parameter must stay as it is: it is locked, or a step layer stops its gradient.\n"
        yield from _per_parameter("LOCKS", network, locks, int)
    for name, average in _averages(experiment).items():
        yield from _per_parameter(name.upper(), network, average)
    yield f"# {parts.about_rows}\n"
    for side in sides_of(experiment.dataset):
        yield f'{side.upper()}_ROWS = """\n'
        yield from parts.rows(side)
        yield '"""\n'
    yield _TAIL + _TEST_REPORT * tests_last
