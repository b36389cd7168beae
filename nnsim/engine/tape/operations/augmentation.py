"""Moving and turning pictures at random, so that training never sees quite the same one twice."""

import math

from nnsim.engine.compiling import lanes
from nnsim.engine.elementary import sine_and_cosine
from nnsim.engine.tape.layout import Chunk, Node, Operands
from nnsim.engine.tape.operations.elementwise import draw
from nnsim.engine.tape.recording import Signal, Tape, operation, require


def jitter(tape: Tape, label: str, x: Signal, shift: float, degrees: float) -> Signal:
    """In training, turn each picture about its middle and move it, each by a uniform amount up to these.

    A value between pixels is a mix of the four around it, and beyond the edge the edge goes on.
    """
    require(len(x.shape) == 3 and not x.has_gradient and math.isfinite(shift + degrees))
    (height, width, channels), angle = x.shape, math.radians(degrees)
    shape = {"height": height, "width": width, "channels": channels, "amount": shift, "angle": angle}
    return tape.record(JITTER, label, (x, tape.cell), x.shape, kept=3, **shape)  # type: ignore[arg-type]


def jitter_forward(node: Node, v: Operands, chunk: Chunk) -> None:
    height, width, channels = node.height, node.width, node.channels
    middle_down, middle_across, reach = (height - 1) / 2, (width - 1) / 2, 2.0 * chunk.is_training
    for n in range(len(v.y)):
        draw(v.kept, v.x2, n, chunk.key)
        x, y, draws = lanes(v.x, n), lanes(v.y, n), lanes(v.kept, n)
        for sample in range(x.shape[1]):
            lower, further = (
                reach * node.amount * (draws[0, sample] - 0.5),
                reach * node.amount * (draws[1, sample] - 0.5),
            )
            sine, cosine = sine_and_cosine(reach * node.angle * (draws[2, sample] - 0.5))
            for row in range(height):
                for column in range(width):
                    # Where in the picture this pixel comes from.
                    down, across = row - middle_down - lower, column - middle_across - further
                    r = min(max(middle_down + cosine * down - sine * across, 0.0), height - 1.0)
                    c = min(max(middle_across + sine * down + cosine * across, 0.0), width - 1.0)
                    top, left = int(r), int(c)
                    corner, below, beside = (
                        (top * width + left) * channels,
                        (r > top) * width * channels,
                        (c > left) * channels,
                    )
                    for at in range(corner, corner + channels):
                        upper = x[at, sample] + (c - left) * (x[at + beside, sample] - x[at, sample])
                        under = x[at + below, sample] + (c - left) * (
                            x[at + below + beside, sample] - x[at + below, sample]
                        )
                        y[(row * width + column) * channels + at - corner, sample] = upper + (r - top) * (under - upper)


def jitter_backward(node: Node, v: Operands, d: Operands, chunk: Chunk) -> None:
    """It comes before anything that learns."""


JITTER = operation("jitter", jitter_forward, jitter_backward)
