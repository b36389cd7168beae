"""The convolutional family: what it learns by default, its window while it trains flat out, and opening pictures."""

import json
import shutil
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

import nnsim
from nnsim.files.source import open_source
from nnsim.files.training_setup import Setup
from tests.benchmarks.features import timed
from tests.benchmarks.window import RUNS, frame_figures, in_own_process, pass_time, resident_megabytes, summary
from tests.pictures import idx_bytes, mnist_pixels, pen_points, write_folder

EPOCHS = {"mnist": 10, "digits": 30, "fashion": 10, "strokes": 100}
# For each workload: the data, and the views to bring forward.
WORKLOADS = {
    "`mnist`": ("mnist",),
    "`digits`": ("digits",),
    "`mnist` without convolution": ("dense",),
    "2,000 colour pictures of 64×64": ("colour",),
    **{
        f"`mnist` with {view}": ("mnist", view)
        for view in ("walkthrough", "health", "pictures", "hidden", "confusion", "compare")
    },
}


def accuracies():
    print("| Data | Epochs | Test pictures right, over seeds 0 to 9: worst, second worst, mean |\n|---|---|---|")
    for name, epochs in EPOCHS.items():
        runs = (open_source(name, setup=Setup(seed=seed)).document.experiment for seed in range(10))
        found = sorted(nnsim.evaluate(nnsim.train(run, epochs)).test_accuracy for run in runs)
        print(f"| `{name}` | {epochs} | {found[0]:.1%}, {found[1]:.1%}, {np.mean(found):.1%} |", flush=True)


def experiment_of(name):
    from nnsim.model.convolutional.presets import experiment_for_pictures

    if name == "colour":
        rng = np.random.default_rng(0)
        return experiment_for_pictures(
            nnsim.Dataset.images(rng.integers(256, size=(2000, 3, 64, 64), dtype=np.uint8), rng.integers(5, size=2000))
        )
    return nnsim.open("mnist", model="dense") if name == "dense" else nnsim.open(name)


def stroke_times(user):
    """Milliseconds from each move of the pen until the outputs have been painted for it."""
    from tests.ui.user import LEFT

    pad, canvas, times = user.view("draw").pad, user.view("network").canvas, []
    painted, paint = [], canvas.paint
    canvas.paint = lambda painter: (paint(painter), painted.append(time.perf_counter()))
    first, *points = pen_points("8", pad.room())
    user.press(pad, first)
    for point in points:
        painted.clear()
        began = time.perf_counter()
        user.move(pad, point, LEFT)
        pass_time(0.02)
        times.append((painted[0] - began) * 1000)
    user.release(pad, points[-1])
    return times


def measure(name):
    from nnsim.ui.kit.application import application

    application()
    from nnsim.ui.launch import smooth_running
    from tests.ui.user import User

    data, *views = WORKLOADS[name]
    experiment, found = experiment_of(data), {}
    nnsim.train(experiment, 1)  # loads the engine
    epochs = max(1, round(1 / timed(lambda: nnsim.train(experiment, 1))))
    pace = 3 * epochs * experiment.updates_per_epoch / timed(lambda: nnsim.train(experiment, 3 * epochs))
    with smooth_running():
        user = User(experiment, size=(1366, 740), speed=0)
        for view in views:
            user.view(view)
            user.session.adjust(pinned=experiment if view == "compare" else None, walk=11)
        user.settle()

        def note(frame):
            if frame.assessment and frame.assessment.metrics.test_accuracy > 0.95:
                found.setdefault("95%", time.perf_counter() - began)

        began = time.perf_counter()
        user.session.changed.connect(note)
        user.keys("Space")
        pass_time(1)
        found |= frame_figures(user, 4)
        found["share"] = found.pop("updates a second") / pace
        if not views:
            found["stroke"] = max(stroke_times(user))
        found["memory"] = resident_megabytes() if sys.platform == "linux" else float("nan")
        user.quit()
    return found if name == "`mnist`" else {key: value for key, value in found.items() if key != "95%"}


def opening():
    pixels, labels = mnist_pixels(10_000)
    print("\n| Opening | Seconds |\n|---|---|")
    with tempfile.TemporaryDirectory() as name:
        home = Path(name)
        photos = pixels.repeat(4, 1).repeat(4, 2)[..., None] // np.array([1, 2, 3], np.uint8)
        sources = {
            "10,000 PNG files of 28×28": write_folder(home / "small", pixels, labels),
            "The same in a zip": shutil.make_archive(home / "small", "zip", home / "small"),
            "10,000 colour JPEG files of 112×112": write_folder(home / "photos", photos, labels, "jpg"),
            "10,000 pictures as IDX": home / "images-idx3-ubyte",
            "As .npz": home / "set.npz",
            "As a CSV table": home / "set.csv",
        }
        (home / "images-idx3-ubyte").write_bytes(idx_bytes(pixels))
        (home / "labels-idx1-ubyte").write_bytes(idx_bytes(labels))
        np.savez_compressed(home / "set.npz", x=pixels, y=labels)
        np.savetxt(home / "set.csv", np.column_stack([labels, pixels.reshape(len(labels), -1)]), "%d", ",")
        for title, source in sources.items():
            print(
                f"| {title} | {timed(lambda source=source: open_source(source, setup=Setup(form='images'))):.1f} |",
                flush=True,
            )


def main():
    accuracies()
    print(f"\nThe median of {RUNS} runs, with the worst in brackets. Times are in milliseconds\n")
    print("| Workload | Frames/s | Frame, 99th | Epochs/s | Stroke | To 95% (s) | Memory (MB) |\n" + "|---" * 7 + "|")
    for name in WORKLOADS:
        runs = [in_own_process(name, module=__spec__.name) for _ in range(RUNS)]
        cells = [
            summary(runs, "frames a second", ".0f", min),
            summary(runs, "99th", ".0f"),
            summary(runs, "share", ".0%", min),
        ]
        cells += [summary(runs, "stroke", ".0f"), summary(runs, "95%", ".1f"), summary(runs, "memory", ".0f")]
        print(f"| {name} | {' | '.join(cells)} |", flush=True)
    opening()


if __name__ == "__main__":
    print(json.dumps(measure(sys.argv[1])))
