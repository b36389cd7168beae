"""A view during training, as a GIF."""

import math
from collections.abc import Generator, Iterator
from dataclasses import replace

import numpy as np

from nnsim.analysis.frame import Frame
from nnsim.analysis.timeline import Timeline
from nnsim.errors import NnsimError
from nnsim.files.atomic import PathLike, replacing
from nnsim.model.edits.weights import replay
from nnsim.model.experiment import Experiment
from nnsim.model.limits import Limit
from nnsim.model.training import obstacle
from nnsim.ui.figures.figure import Figure
from nnsim.ui.figures.page import Page

FRAMES, EPOCHS_AHEAD = 48, 200
_MILLISECONDS, _LAST_MILLISECONDS = 90, 1800
_PIXELS = Limit(6_000_000, "pixels in each picture of an animation")


def moments(frame: Frame) -> Iterator[Experiment | None]:
    """The run up to the experiment on show or, if there is none yet, the run to come. None stands for "still working".

    The moments lie closer together at the start, where most of the change happens.
    """
    experiment, timeline, latest = frame.experiment, frame.timeline, frame.latest
    if problem := obstacle(experiment):
        raise NnsimError(f"There is no training to animate. {problem.value}")
    end, shown = experiment.progress.updates, -1
    if not end:
        timeline, latest = Timeline.of(experiment), experiment
    elif timeline.start > 0:  # nothing else is known of the time before the first checkpoint
        yield replay(experiment)
    first, last = timeline.start, experiment.exact_epoch if end else EPOCHS_AHEAD
    for epoch in (first + (last - first) * np.linspace(0, 1, FRAMES) ** 2).tolist():
        moment = None
        for moment in timeline.replayed(epoch, latest):  # noqa: B007  (the last one is the result)
            yield None
        if moment and shown < moment.progress.updates < (end or math.inf):
            shown = moment.progress.updates
            if not end:
                timeline, latest = timeline.extended(moment, None, edited=False), moment
            yield moment
    if end:
        yield experiment


def write_animation(view: str, frame: Frame, path: PathLike, scale: float, page: Page) -> Generator[float]:
    """Yields the share that is done. Closing it early writes nothing."""
    from PIL import Image

    pictures: list[Image.Image] = []
    with Figure(view, frame, page) as figure:
        for moment in moments(frame):
            if moment is not None:
                past = (
                    frame.timeline if moment.progress.updates <= frame.latest.progress.updates else Timeline.of(moment)
                )
                figure.show(
                    replace(
                        frame,
                        experiment=moment,
                        latest=moment,
                        timeline=past,
                        view=frame.view.fitted(moment),
                        generation=-len(pictures) - 1,
                    )
                )
                image = figure.image(scale)
                _PIXELS.check(image.width() * image.height())
                picture = Image.frombuffer(
                    "RGB", (image.width(), image.height()), bytes(image.constBits()), "raw", "BGRX", 0, 1
                )
                pictures.append(picture.quantize(255, Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE))
            yield len(pictures) / (FRAMES + 3)
    durations = [_MILLISECONDS] * (len(pictures) - 1) + [_LAST_MILLISECONDS]
    with replacing(path) as scratch:
        pictures[0].save(
            scratch, "GIF", save_all=True, append_images=pictures[1:], duration=durations, loop=0, optimize=False
        )
