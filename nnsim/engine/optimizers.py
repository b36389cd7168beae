"""One update of the parameters from their gradient. Each optimizer follows PyTorch's definition.

An optimizer turns the gradient g into the direction of the step, in place. It may keep the running averages `mean`,
of g, and `square`, of g². β is the momentum, and `steps` counts this update.
"""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from nnsim.engine.compiling import compiled, dot, flat, inlined, matrix, switch
from nnsim.engine.names import Choice, Floats, Hyperparameters

MEAN, SQUARE = 0, 1  # the rows of an array of moments


@dataclass(frozen=True, kw_only=True)
class Optimizer(Choice):
    number: int
    direct: Callable[[Floats, Floats, Floats, float, int], None]
    torch: str  # its class in torch.optim
    torch_options: str = ""
    averages: Mapping[str, int] = field(default_factory=dict)  # those that it keeps, by PyTorch's names
    is_adaptive: bool = False  # it divides by the gradient's size, so its steps are bounded

    @property
    def has_momentum(self) -> bool:
        return MEAN in self.averages.values()


OPTIMIZERS: dict[str, Optimizer] = {}


def optimizer[Function: Callable[..., Any]](title: str, hint: str, **facts: Any) -> Callable[[Function], Function]:
    def declare(function: Function) -> Function:
        pasted = inlined(function)
        OPTIMIZERS[function.__name__] = Optimizer(title, hint, number=len(OPTIMIZERS), direct=pasted, **facts)
        return pasted

    return declare


@inlined
def settle(value: float) -> float:
    """Round a dying average or weight to 0. It would end as a subnormal number, which processors handle slowly."""
    return 0.0 if abs(value) < 1e-280 else value


@optimizer("SGD", "Plain gradient descent: one step downhill for each batch.", torch="SGD")
def sgd(g: Floats, mean: Floats, square: Floats, beta: float, steps: int) -> None:
    """The direction is the gradient itself."""


@optimizer(
    "Momentum",
    "Keeps most of the last step, like a rolling ball.",
    torch="SGD",
    torch_options="momentum=MOMENTUM",
    averages={"momentum_buffer": MEAN},
)
def momentum(g: Floats, mean: Floats, square: Floats, beta: float, steps: int) -> None:
    for k in range(g.size):
        mean[k] = settle(beta * mean[k] + g[k])
        g[k] = mean[k]


@optimizer(
    "Adam",
    "Momentum, with a step size of its own for each weight.",
    torch="Adam",
    torch_options="betas=(MOMENTUM, 0.999)",
    averages={"exp_avg": MEAN, "exp_avg_sq": SQUARE},
    is_adaptive=True,
)
def adam(g: Floats, mean: Floats, square: Floats, beta: float, steps: int) -> None:
    # The averages start at 0, and these factors make up for it. They are exactly 1 in the long run.
    mean_factor = 1.0 / (1.0 - beta ** float(steps)) if steps * (1.0 - beta) < 40 else 1.0
    square_factor = 1.0 / (1.0 - 0.999 ** float(steps)) if steps < 40_000 else 1.0
    for k in range(g.size):
        mean[k] = settle(beta * mean[k] + (1 - beta) * g[k])
        square[k] = settle(0.999 * square[k] + (1 - 0.999) * g[k] * g[k])
        g[k] = mean[k] * mean_factor / (math.sqrt(square[k] * square_factor) + 1e-8)


@optimizer(
    "Nesterov",
    "Momentum that looks one step ahead.",
    basic=False,
    torch="SGD",
    torch_options="momentum=MOMENTUM, nesterov=MOMENTUM > 0",
    averages={"momentum_buffer": MEAN},
)
def nesterov(g: Floats, mean: Floats, square: Floats, beta: float, steps: int) -> None:
    for k in range(g.size):
        mean[k] = settle(beta * mean[k] + g[k])
        g[k] += beta * mean[k]


@optimizer(
    "AdaGrad",
    "Takes smaller steps for weights that have moved a lot.",
    basic=False,
    torch="Adagrad",
    averages={"sum": SQUARE},
    is_adaptive=True,
)
def adagrad(g: Floats, mean: Floats, square: Floats, beta: float, steps: int) -> None:
    for k in range(g.size):
        square[k] += g[k] * g[k]
        g[k] /= math.sqrt(square[k]) + 1e-10


@optimizer(
    "RMSProp",
    "Divides each step by the recent size of its gradient.",
    basic=False,
    torch="RMSprop",
    averages={"square_avg": SQUARE},
    is_adaptive=True,
)
def rmsprop(g: Floats, mean: Floats, square: Floats, beta: float, steps: int) -> None:
    for k in range(g.size):
        square[k] = settle(0.99 * square[k] + (1 - 0.99) * g[k] * g[k])
        g[k] /= math.sqrt(square[k]) + 1e-8


_direct = switch([each.direct for each in OPTIMIZERS.values()])


@inlined
def step_and_prune(w: float, step: float, pull: float) -> float:
    """TensorFlow Playground's L1. A pruned weight is −0, which tells it from one that merely starts at 0."""
    if w == 0.0:
        return w if math.copysign(1.0, w) < 0.0 else settle(w - step)
    stepped = w - step
    pulled = stepped - math.copysign(pull, w)
    return -0.0 if stepped * pulled < 0.0 else settle(pulled)


@compiled
def update(
    hyper: Hyperparameters,
    start: int,
    count: int,
    rate: float,
    parameters: Floats,
    gradient: Floats,
    targets: int,
    moments: Floats,
    steps: int,
) -> None:
    """Move `count` parameters from `start` on. The gradient comes in summed over the targets, and is used up."""
    w, g = flat(matrix(parameters, start, 1, count)), flat(matrix(gradient, start, 1, count))
    free, penalised = flat(matrix(hyper.free, start, 1, count)), flat(matrix(hyper.penalised, start, 1, count))
    mean, square = flat(matrix(moments, start, 1, count)), flat(matrix(moments, parameters.size + start, 1, count))
    share, l1, l2 = 1.0 / targets, hyper.l1, hyper.l2

    if hyper.clip > 0.0:
        for k in range(count):
            g[k] = g[k] * share if free[k] else 0.0
        length = math.sqrt(dot(matrix(g, 0, 1, count), 0, g))
        share = min(1.0, hyper.clip / (length + 1e-6))
    for k in range(count):
        g[k] = g[k] * share + l2 * penalised[k] * w[k] if free[k] else 0.0

    _direct(hyper.optimizer, g, mean, square, hyper.momentum, steps)

    if hyper.prunes:
        for k in range(count):
            if free[k]:
                w[k] = step_and_prune(w[k], rate * g[k], rate * l1 * penalised[k])
        return
    for k in range(count):
        w[k] = settle(w[k] - rate * g[k]) if free[k] else w[k]
    if l1 > 0.0:
        for k in range(count):
            pull = rate * l1 * penalised[k] * free[k]
            w[k] = 0.0 if abs(w[k]) <= pull else w[k] - math.copysign(pull, w[k])
