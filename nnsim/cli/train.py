"""`nnsim train`: train without a display."""

import json
import math
import os
import re
from dataclasses import asdict, replace
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from nnsim.analysis.families import family_of
from nnsim.cli.console import check_output_is_none_of, progress_bar, tell
from nnsim.cli.options import model_options, table_options, taken_request
from nnsim.errors import NnsimError
from nnsim.model.notation import brief, counted, percent

if TYPE_CHECKING:
    from nnsim.files.tables.importing import Report
    from nnsim.model.experiment import Experiment


def _sizes(_context: click.Context, _option: click.Parameter, text: str | None) -> tuple[int, ...] | None:
    if text is None:
        return None
    if text.strip().lower() in ("", "0", "none"):
        return ()
    if not re.fullmatch(r" *[1-9][0-9]{0,8} *(, *[1-9][0-9]{0,8} *)*", text):
        raise click.BadParameter(f"“{text}” is not a list of layer sizes like 8,8. For no hidden layer, give 0.")
    return tuple(map(int, text.split(",")))


def _check_output(output: str) -> None:
    """Before training, which may take long."""
    if not output.lower().endswith(".nnsim"):
        raise NnsimError(f"The name to save under must end in .nnsim, and “{output}” does not.")
    file = Path(output).expanduser()
    if not file.parent.is_dir():
        raise NnsimError(f"Cannot write “{file.name}”: there is no folder {file.parent}.")
    if file.is_dir() or not os.access(file if file.exists() else file.parent, os.W_OK):
        raise NnsimError(f"Cannot write “{file.name}” in {file.parent}: it is a folder, or read-only.")


def _unused_name(file: Path) -> Path:
    return next(other for number in count(2) if not (other := file.with_stem(f"{file.stem} ({number})")).exists())


def _results(experiment: Experiment, report: Report) -> dict[str, Any]:
    from nnsim.files.training_setup import model_name
    from nnsim.model.evaluation import assess

    dataset, columns = experiment.dataset, experiment.dataset.input_columns
    features = experiment.encoding.features
    used = (columns[f.column].name if f.kind == "is" else f.title(columns) for f in features)
    counts = {name: int((dataset.labels == label).sum()) for label, name in enumerate(dataset.classes)}
    assessment, family = assess(experiment), family_of(experiment)
    measured, findings = asdict(assessment.metrics), family.health.examine(assessment).findings
    metrics = {name: value for name, value in measured.items() if name in experiment.task.measures.__members__}
    return {
        "task": dataset.task,
        "rows": len(dataset),
        "train_rows": dataset.train_count,
        "test_rows": dataset.test_count,
        "scored_test_rows": experiment.scored_count,
        "validation_rows": dataset.validation_count,
        "scored_validation_rows": experiment.validated_count,
        "split": dataset.split_by,
        "skipped_rows": report.skipped_rows,
        "filled_cells": report.filled_cells,
        "targets": [column.name for column in dataset.target_columns],
        "inputs": list(dict.fromkeys(used)),
        "features": experiment.encoding.titles(dataset),
        "standardised": experiment.encoding.input_scale is not None,
        "classes": counts or None,
        "model": model_name(experiment),
        "parameters": int(experiment.network.parameters.size),
        **family.narrator.facts(experiment),
        "learning_rate": experiment.settings.learning_rate,
        "epochs": experiment.epoch,
        "updates": experiment.progress.updates,
        # JSON has no infinity.
        **{name: None if value is None or not math.isfinite(value) else value for name, value in metrics.items()},
        "findings": [{"key": f.key, "title": f.title, "cause": f.cause, "remedy": f.remedy.title} for f in findings],
    }


def _summary(results: dict[str, Any]) -> str:
    def some(names: list[str]) -> str:
        return ", ".join(names[:20]) + (f" and {len(names) - 20:,} more" if len(names) > 20 else "")

    filled = f", {counted(results['filled_cells'], 'gap')} filled" if results["filled_cells"] else ""
    lines = {
        "Task": f"{results['task']} of {some(results['targets'])}",
        "Rows": f"{results['rows']:,} used, {results['skipped_rows']:,} skipped" + filled,
        "Inputs": some(results["inputs"]) + (" (standardised)" if results["standardised"] else ""),
        "Classes": ", ".join(f"{name} ({rows:,})" for name, rows in (results["classes"] or {}).items()),
        "Pictures": "×".join(map(str, results.get("image", ()))),
        "Network": ", ".join(results["layers"])
        if "layers" in results
        else f"{'-'.join(map(str, results['shape']))} ({', '.join(results['activations'])})",
        "Epochs": f"{results['epochs']:,}",
    }
    for title, part in (("Training", "train"), ("Validation", "validation"), ("Test", "test")):
        if part == "validation" and not results["validation_rows"]:
            continue
        loss, accuracy = results[f"{part}_loss"], results[f"{part}_accuracy"]
        figures = [counted(results[f"{part}_rows"], "row")]
        if part != "train" and results[f"scored_{part}_rows"] < results[f"{part}_rows"]:
            figures.append(f"{results[f'scored_{part}_rows']:,} never learnt from")
        if part == "test" and results["split"] == "column":
            figures[0] += f" that the {'table' if results['inputs'] else 'set'} marks"
        figures += [] if loss is None else [f"loss {brief(loss, 4)}"]
        figures += [] if accuracy is None else [f"accuracy {percent(accuracy)}"]
        lines[title] = ", ".join(figures)
    found = [("Health", f"{f['title']}. {f['cause']} To try: {f['remedy']}.") for f in results["findings"]]
    width = max(map(len, lines)) + 2
    return "\n".join(f"{title:<{width}}{text}" for title, text in [*lines.items(), *found] if text)


@click.command()
@click.argument("source")
@model_options
@table_options
@click.option(
    "--degree", type=int, metavar="N", help="Add all powers and products of the inputs up to this, 6 at most."
)
@click.option(
    "--standardise/--no-standardise", default=None, help="Scale the inputs.  [default: a table's, and no others]"
)
@click.option("--hidden", metavar="8,8", callback=_sizes, help="Neurons in each hidden layer, or 0.  [default: 8,8]")
@click.option(
    "--activation", metavar="NAME", help="Of the hidden layers, such as relu, sigmoid or gelu.  [default: tanh]"
)
@click.option("--optimizer", metavar="NAME", help="Such as sgd, momentum or rmsprop.  [default: adam]")
@click.option("--learning-rate", type=float, metavar="X", help="The size of a step.  [default: 0.01]")
@click.option("--half-life", type=float, metavar="X", help="The epochs in which the rate halves.  [default: 0, never]")
@click.option("--momentum", type=float, metavar="X", help="For momentum, nesterov and adam.  [default: 0.9]")
@click.option("--clip", type=float, metavar="X", help="The greatest length of a gradient.  [default: 0, no limit]")
@click.option("--batch-size", type=int, metavar="N", help="Rows for each update.  [default: 32]")
@click.option("--l2", type=float, metavar="X", help="The L2 penalty on the weights.  [default: 0]")
@click.option("--shift", type=float, metavar="PIXELS", help="Move each training picture at random, by up to this.")
@click.option("--turn", type=float, metavar="DEGREES", help="Turn each training picture at random, by up to this.")
@click.option("--epochs", type=click.IntRange(0), default=100, metavar="N", help="0 only evaluates.  [default: 100]")
@click.option("--test-fraction", type=float, metavar="X", help="The share of rows held out.  [default: 0.2]")
@click.option(
    "--validation-fraction", type=float, metavar="X", help="A further share, to make choices by.  [default: 0]"
)
@click.option("--seed", type=int, metavar="N", help="For the points, split, weights and order.  [default: 0]")
@click.option("-o", "--output", metavar="OUT.nnsim", help="Save the trained experiment.")
@click.option("--json", "as_json", is_flag=True, help="Print the results as one JSON object.")
def command(source: str, epochs: int, output: str | None, as_json: bool, **options: Any) -> None:
    """Train a network without a display.

    SOURCE is a .nnsim file, a table, a set of pictures, a TensorFlow Playground link, or a built-in data set such as
    xor, spiral, iris or mnist. Pictures get layers and settings that suit them, and --hidden gives their dense layers.
    A file or a link keeps its own network and settings, except where an option is given.
    Without --hidden, a table with many inputs and classes gets one layer of 128 ReLU neurons, at a rate of 0.003.
    """
    from nnsim.analysis.notices import leak_text
    from nnsim.files.atomic import check_not_a_source, is_same_file, stamp_of
    from nnsim.files.experiment_file import table_source, write_document
    from nnsim.files.source import open_source
    from nnsim.files.training_setup import Setup
    from nnsim.model.training import train

    if output is not None:
        _check_output(output)
    check_output_is_none_of([source])
    stamp = stamp_of(source) if is_same_file(output, source) else ""
    request = taken_request(options)
    with progress_bar("Reading") as progress:
        document, report = open_source(source, request, Setup(**options), progress)
    family_of(document.experiment)
    if output is not None:
        check_not_a_source(output, table_source(document.experiment))
    tell(report.notices)
    if epochs and (run := document.recording) and run.latest is not document.experiment:
        tell([f"It was saved rewound from epoch {run.latest.epoch:,}, so a new run goes on from the earlier epoch."])
    with progress_bar("Training") as progress:
        trained = train(document.experiment, epochs, lambda done: progress(done / epochs))
    if trained.epoch < document.experiment.epoch + epochs:
        tell([f"Stopped at epoch {trained.epoch:,}, where the experiment's own stop condition was met."])
    tell(filter(None, [leak_text(trained, "row")]))
    if output is not None:
        result = replace(document.with_experiment(trained), view=document.view.covered())
        if stamp and stamp_of(output) not in ("", stamp):
            write_document(result, beside := _unused_name(Path(output).expanduser()))
            raise NnsimError(f"“{output}” was changed during training, so it is kept. The result is in “{beside}”.")
        write_document(result, output)
    results = _results(trained, report)
    click.echo(json.dumps(results) if as_json else _summary(results))
