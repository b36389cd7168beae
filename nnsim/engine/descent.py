"""Gradient descent: the loops over rows, batches and epochs. Python calls the functions marked `kernel`.

Nothing here checks a shape or a bound. `machine` does that before each call.
"""

from nnsim.engine.chance import arrange, mix
from nnsim.engine.compiler import compiled, inlined, kernel, matrix
from nnsim.engine.losses import decide, total_loss
from nnsim.engine.names import AT_GOAL, AT_MISTAKE, Clock, Floats, Integers, Net, Rows, Rule, Watch
from nnsim.engine.optimizers import update
from nnsim.engine.propagation import backward, forward, gather, signal


@compiled
def judge(net: Net, rows: Rows, loss: int, start: int, samples: int, nothing: Integers) -> tuple[float, int]:
    """Pass one chunk of rows forward. Returns its summed loss and its mistakes, or 0 without targets."""
    last = net.sizes.size - 1
    gather(rows.x, nothing, start, samples, net.y, net.spare)
    forward(net, samples, 0.0, start)
    if not len(rows.t):
        return 0.0, 0
    gather(rows.t, nothing, start, samples, net.t, net.spare)
    a, y = signal(net, net.a, last, samples), signal(net, net.y, last, samples)
    mistakes = 0
    for s in range(samples if rows.labels.size else 0):
        mistakes += decide(net.activations[last], a, y, s) != rows.labels[start + s]
    t, scratch = matrix(net.t, 0, len(a), samples), signal(net, net.delta, last, samples)
    return total_loss(loss, net.activations[last], a, y, t, scratch), mistakes


@kernel
def survey(net: Net, rows: Rows, loss: int, sums: Floats, outputs: Floats, choices: Integers, clock: Integers) -> float:
    """Pass every row forward, and return the summed loss.

    Fills each row's choice of class, and `sums` and `outputs`, which are (neurons, rows) for as many of
    the network's last layers as they have room for.
    """
    last, count = net.sizes.size - 1, len(rows.x)
    skipped = net.first_neuron[last + 1] - len(sums)
    total = 0.0
    for start in range(0, count, net.chunk):
        if clock[Clock.cancelled.value]:
            break
        samples = min(net.chunk, count - start)
        total += judge(net, rows, loss, start, samples, clock[:0])[0]
        for layer in range(1, last + 1):
            a, y = signal(net, net.a, layer, samples), signal(net, net.y, layer, samples)
            first = net.first_neuron[layer] - skipped
            for j in range(len(a) if first >= 0 else 0):
                sums_kept = matrix(sums, (first + j) * count + start, 1, samples)
                outputs_kept = matrix(outputs, (first + j) * count + start, 1, samples)
                for s in range(samples):
                    sums_kept[0, s], outputs_kept[0, s] = a[j, s], y[j, s]
            for s in range(samples if layer == last else 0):
                choices[start + s] = decide(net.activations[last], a, y, s)
    return total


@inlined
def is_logged(epoch: int, sparseness: int) -> bool:
    """The log thins out as a run grows, to at most 64 entries for each doubling of the epoch."""
    stride = 1
    while stride <= epoch // 128 or (stride < sparseness and stride <= epoch // 4):
        stride *= 2
    return epoch % stride == 0


@inlined
def end_epoch(net: Net, rows: Rows, loss: int, watch: Watch, clock: Integers) -> None:
    """Write the log, and check the stop conditions."""
    epoch = clock[Clock.epoch.value]
    logged = is_logged(epoch, watch.sparseness)
    if not logged and watch.stop_loss < 0.0 and watch.stop_mistakes < 0.0:
        return
    entry = matrix(watch.log, clock[Clock.logged.value] * 5, 1, 5)
    entry[0, 0] = epoch
    for column in range(1, 5 if logged else 3, 2):
        part = rows if column == 1 else watch.test
        entry[0, column] = entry[0, column + 1] = 0.0
        for start in range(0, len(part.x), net.chunk):
            if clock[Clock.cancelled.value]:
                return
            total, mistakes = judge(net, part, loss, start, min(net.chunk, len(part.x) - start), clock[:0])
            entry[0, column] += total
            entry[0, column + 1] += mistakes
    clock[Clock.logged.value] += logged
    if 0.0 <= entry[0, 1] / len(rows.x) <= watch.stop_loss or entry[0, 2] <= watch.stop_mistakes:
        clock[Clock.stopped.value] = clock[Clock.stopped.value] or AT_GOAL


@kernel
def descend(
    net: Net,
    rows: Rows,
    rule: Rule,
    watch: Watch,
    moments: Floats,
    order: Integers,
    carried: Floats,
    clock: Integers,
    updates: int,
    until_mistake: bool,
) -> None:
    """Make a number of updates, going on from the place on the clock. Ends early if the log is full.

    With 0 updates, leave the next batch's summed gradient in `net.gradient` and change nothing.
    `carried` is scratch space for batches of more than one chunk.
    """
    last = net.sizes.size - 1
    for _ in range(max(updates, 1)):
        epoch, position = clock[Clock.epoch.value], clock[Clock.position.value]
        if clock[Clock.ordered_epoch.value] != epoch:
            arrange(order, rule.shuffle, rule.seed, epoch)
            clock[Clock.ordered_epoch.value] = epoch
        end = min(position + rule.batch, order.size)

        start = position
        while start < end:
            if clock[Clock.cancelled.value]:
                return
            samples = min(net.chunk, end - start)
            gather(rows.x, order, start, samples, net.y, net.spare)
            gather(rows.t, order, start, samples, net.t, net.spare)
            key = mix(mix(~rule.seed, clock[Clock.updates.value]), start) if rule.dropout else start
            forward(net, samples, rule.dropout, key)
            for s in range(samples if until_mistake else 0):
                a, y = signal(net, net.a, last, samples), signal(net, net.y, last, samples)
                if decide(net.activations[last], a, y, s) != rows.labels[order[start + s]]:
                    clock[Clock.stopped.value] = AT_MISTAKE
            backward(net, samples, rule.loss)
            if end - position > net.chunk:
                for k in range(carried.size):
                    net.gradient[k] += carried[k] if start > position else 0.0
                    carried[k] = net.gradient[k]
            start += samples
        if updates == 0:
            return

        clock[Clock.updates.value] += 1
        clock[Clock.optimizer_steps.value] += 1
        update(rule, net.parameters, net.gradient, end - position, moments, clock[Clock.optimizer_steps.value])
        clock[Clock.position.value] = end
        if end == order.size:
            clock[Clock.position.value] = 0
            clock[Clock.epoch.value] += 1
            end_epoch(net, rows, rule.loss, watch, clock)
        if clock[Clock.stopped.value] or clock[Clock.logged.value] == len(watch.log):
            return
