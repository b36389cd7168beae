"""`nnsim export`: a figure, an animation, a model or a CSV file, by the ending of its name."""

from pathlib import Path

import click

from nnsim.analysis import families
from nnsim.cli.console import progress_bar, tell
from nnsim.cli.options import model_options
from nnsim.errors import NnsimError

VIEWS = (*(name for name, view in families.VIEWS.items() if view.has_figure and view.in_command), "window")
_PICTURES = (".png", ".svg", ".pdf", ".gif")
# For each ending, the views that it can hold besides the default.
_ENDINGS = {
    **dict.fromkeys(_PICTURES, VIEWS),
    ".onnx": (),
    ".py": (),
    ".csv": ("boundary", "loss"),
    ".md": ("walkthrough",),
}


@click.command()
@click.argument("source")
@click.argument("out")
@model_options
@click.option("--view", type=click.Choice(VIEWS), help="What a figure shows.  [default: boundary, or draw]")
@click.option("--framework", type=click.Choice(["numpy", "torch"]), help="For a .py file.  [default: numpy]")
@click.option("--scale", type=float, help="Pixels for each point, in a PNG or a GIF.  [default: 2 and 1]")
@click.option("--blanks", is_flag=True, help="With --view walkthrough and a .pdf: the worksheet, not its answer key.")
@click.option("--stages", metavar="A,B", help="On a worksheet or its key.  [default: forward,loss,backward,update]")
@click.option("--width", metavar="12cm", help="Of a figure, in cm, mm, in, pt or px. Its height follows.")
@click.option("--type-size", type=float, metavar="POINTS", help="Of a figure's legend and labels.  [default: 9]")
def command(
    source: str,
    out: str,
    model: str | None,
    form: str | None,
    view: str | None,
    framework: str | None,
    scale: float | None,
    blanks: bool,
    stages: str | None,
    width: str | None,
    type_size: float | None,
) -> None:
    """Write OUT, which needs no display.

    \b
    .png .svg .pdf  a figure of a view
    .gif            that view during training
    .onnx .py       the network, with its features and scaling
    .csv            the points with predictions or, with --view loss, the loss history
    .md             the walkthrough's answer key
    """
    ending = Path(out).suffix.lower()
    if ending not in _ENDINGS:
        raise NnsimError(f"Cannot tell what to write to “{out}”. Its name must end in {', '.join(_ENDINGS)}.")
    is_worksheet = ending == ".md" or (ending, view) == (".pdf", "walkthrough")  # where the family has worksheets
    misfits = {
        f"--view {view}": view and view not in _ENDINGS[ending],
        "--framework": framework and ending != ".py",
        "--scale": scale is not None and ending not in (".png", ".gif"),
        "--blanks": blanks and (ending, view) != (".pdf", "walkthrough"),
        "--stages": stages is not None and not is_worksheet,
        "--width": width is not None and (is_worksheet or ending not in _PICTURES),
        "--type-size": type_size is not None and (is_worksheet or ending not in _PICTURES),
    }
    for option in filter(misfits.get, misfits):
        raise NnsimError(f"{option} does not go with this {ending} file. See nnsim export --help.")

    from nnsim.files.atomic import check_not_a_source
    from nnsim.files.source import open_source
    from nnsim.files.training_setup import Setup

    check_not_a_source(out, source)
    document, report = open_source(source, setup=Setup(model=model, form=form))
    if families.family_of(document.experiment).worksheets is None and ending == ".pdf":
        is_worksheet = blanks or stages is not None
    tell(report.notices)
    kinds = {".onnx": "onnx", ".py": framework or "numpy", ".csv": "history" if view == "loss" else "points"}
    if ending in kinds:
        from nnsim.files.exports.kinds import EXPORTS

        EXPORTS[kinds[ending]].write(document.experiment, out)
    elif is_worksheet:
        from nnsim.ui.figures.headless import headless_frame, write_worksheet

        chosen = None if stages is None else [name.strip().lower() for name in stages.split(",")]
        write_worksheet(headless_frame(document), out, not blanks, chosen)
    else:
        from nnsim.ui.figures.headless import headless_frame, write_figure
        from nnsim.ui.figures.page import Page, typed_width

        page = Page(None if width is None else typed_width(width), type_size)
        with progress_bar("Drawing") as progress:
            write_figure(headless_frame(document), out, view, scale, page, progress)
