"""The activation functions. Each takes a summing junction a and gives the output φ(a) and the slope φ′(a)."""

import math

from nnsim.engine.compiler import compiled, flat, inlined, matrix
from nnsim.engine.elementary import SINE_RANGE, exponentials, log1p, sine_and_cosine
from nnsim.engine.names import LEAK, TIE, Activation, Floats


@inlined
def step(a: float) -> tuple[float, float]:
    return (1.0 if a > TIE else 0.0), 0.0


@inlined
def sigmoid(a: float) -> tuple[float, float]:
    """1 / (1 + e⁻ᵃ), arranged so that the exponential never overflows."""
    e, _ = exponentials(-abs(a))
    larger = 1.0 / (1.0 + e)
    smaller = e * larger
    return (larger if a >= 0.0 else smaller), larger * smaller


@inlined
def tanh(a: float) -> tuple[float, float]:
    _, e_minus_1 = exponentials(-2.0 * abs(a))
    y = math.copysign(e_minus_1 / (2.0 + e_minus_1), a)
    return y, 1.0 - y * y


@inlined
def relu(a: float) -> tuple[float, float]:
    return (0.0, 0.0) if a <= 0.0 else (a, 1.0)


@inlined
def leaky_relu(a: float) -> tuple[float, float]:
    return (a, 1.0) if a > 0.0 else (LEAK * a, LEAK)


@inlined
def elu(a: float) -> tuple[float, float]:
    e, e_minus_1 = exponentials(-abs(a))
    return (a, 1.0) if a > 0.0 else (e_minus_1, e)


@inlined
def softplus(a: float) -> tuple[float, float]:
    """ln(1 + eᵃ), which is max(a, 0) + ln(1 + e^−|a|)."""
    e, _ = exponentials(-abs(a))
    return relu(a)[0] + log1p(e), sigmoid(a)[0]


@inlined
def silu(a: float) -> tuple[float, float]:
    gate, gate_slope = sigmoid(a)
    return a * gate, gate + a * gate_slope


@inlined
def gelu(a: float) -> tuple[float, float]:
    """½a(1 + tanh u) with u = √(2/π)(a + 0.044715a³), which is a · sigmoid(2u)."""
    b = 30.0 if a > 30.0 else -30.0 if a < -30.0 else a  # beyond ±30 the gate is 0 or 1, and a³ may overflow
    scale = 2.0 * math.sqrt(2.0 / math.pi)
    gate, gate_slope = sigmoid(scale * (b + 0.044715 * b * b * b))
    return a * gate, gate + b * gate_slope * scale * (1.0 + 3 * 0.044715 * b * b)


@inlined
def softmax(a: Floats, y: Floats, scratch: Floats) -> None:
    """eᵃ / Σeᵃ down each column. Subtracting the column's largest a changes nothing and avoids overflow."""
    neurons, samples = a.shape
    largest = total = matrix(scratch, 0, 1, samples)
    for j in range(neurons):
        for s in range(samples):
            largest[0, s] = a[j, s] if j == 0 or a[j, s] > largest[0, s] else largest[0, s]
    for j in range(neurons):
        for s in range(samples):
            y[j, s] = a[j, s] - largest[0, s]
    values = flat(y)
    for k in range(values.size):
        values[k] = exponentials(values[k])[0]
    for j in range(neurons):
        for s in range(samples):
            total[0, s] = y[j, s] + (total[0, s] if j else 0.0)
    for j in range(neurons):
        for s in range(samples):
            y[j, s] /= total[0, s]


@compiled
def activate(kind: int, sums: Floats, outputs: Floats, slopes: Floats) -> None:
    """Fill a layer's outputs and slopes from its sums, all (neurons, samples).

    Each activation has a loop of its own, because a choice inside the loop would stop its vectorisation.
    """
    a, y, slope = flat(sums), flat(outputs), flat(slopes)
    if kind == Activation.tanh:
        for k in range(a.size):
            y[k], slope[k] = tanh(a[k])
    elif kind == Activation.sigmoid:
        for k in range(a.size):
            y[k], slope[k] = sigmoid(a[k])
    elif kind == Activation.relu:
        for k in range(a.size):
            y[k], slope[k] = relu(a[k])
    elif kind == Activation.identity:
        for k in range(a.size):
            y[k], slope[k] = a[k], 1.0
    elif kind == Activation.step:
        for k in range(a.size):
            y[k], slope[k] = step(a[k])
    elif kind == Activation.leaky_relu:
        for k in range(a.size):
            y[k], slope[k] = leaky_relu(a[k])
    elif kind == Activation.elu:
        for k in range(a.size):
            y[k], slope[k] = elu(a[k])
    elif kind == Activation.softplus:
        for k in range(a.size):
            y[k], slope[k] = softplus(a[k])
    elif kind == Activation.silu:
        for k in range(a.size):
            y[k], slope[k] = silu(a[k])
    elif kind == Activation.gelu:
        for k in range(a.size):
            y[k], slope[k] = gelu(a[k])
    elif kind == Activation.sine:
        for k in range(a.size):
            y[k], slope[k] = sine_and_cosine(a[k])
        for k in range(a.size):
            if abs(a[k]) > SINE_RANGE:
                y[k], slope[k] = math.sin(a[k]), math.cos(a[k])
    else:
        softmax(sums, outputs, slopes)
        for k in range(a.size):
            slope[k] = y[k] * (1.0 - y[k])  # ∂yⱼ/∂aⱼ only; the losses add the terms between neurons
