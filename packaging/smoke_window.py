"""The smoke test's part in the real window, worked with the keyboard."""

import contextlib
import csv
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path

from PIL import Image
from screen import Screen, ending, wait_for
from trial import PATIENCE, Failure, Trial, expect

_FRAMES = 30  # different pictures that count as seeing it train


class Window:
    def __init__(self, screen: Screen, process: subprocess.Popen[bytes]) -> None:
        self.screen, self.process, self._started = screen, process, time.monotonic()

    def age(self) -> str:
        return f"{time.monotonic() - self._started:.1f} s"

    def await_title(self, part: str) -> None:
        wait_for(f"a window's title held “{part}”", lambda: part in self.screen.title(), self.process)

    def train(self) -> str:
        """Gives the time from the launch to the first update."""
        self.screen.press("space")
        self.await_title("*")  # the mark of unsaved work
        began, pictures = self.age(), set()

        def has_moved() -> bool:
            pictures.add(hash(self.screen.picture().tobytes()))
            return len(pictures) >= _FRAMES

        wait_for("the window showed training", has_moved, self.process)
        self.screen.press("space")
        return began

    def name_file(self, dialog: str, file: Path) -> None:
        wait_for(f"the dialog {dialog} opened", lambda: self.screen.title() == dialog, self.process)
        self.screen.press("ctrl+a")
        self.screen.xdotool("type", file.name)
        self.screen.press("Return")
        wait_for(f"{file.name} was written", file.exists, self.process)
        self.await_title("nnsim")


@contextlib.contextmanager
def _opened(trial: Trial, screen: Screen, picture: Path, *arguments: str, cwd: Path | None = None) -> Iterator[Window]:
    """Leaves a picture of the window as it was last, and closes it with Quit."""
    output = trial.home / "output.txt"
    with output.open("wb") as stream:
        process = trial.start(*arguments, cwd=cwd, env={"DISPLAY": screen.display}, stdout=stream, stderr=stream)
    with ending(process):
        try:
            window = Window(screen, process)
            window.await_title("nnsim")
            yield window
        finally:
            screen.picture().save(picture)
            print(output.read_text("utf-8", errors="replace"), end="")
        screen.press("ctrl+q")
        status = process.wait(PATIENCE)
    expect(status == 0, f"The window closed with status {status}.")
    expect(b"Traceback" not in output.read_bytes(), output.read_text("utf-8", errors="replace"))
    for log in trial.home.rglob("nnsim.log"):
        raise Failure(f"The window logged a fault:\n{log.read_text('utf-8')}")


def first_launch(trial: Trial, screen: Screen, pictures: Path) -> None:
    saved, figure = trial.documents / "from the window.nnsim", trial.documents / "figure from the window.png"
    with _opened(trial, screen, pictures / "first-launch.png") as window:
        print(f"First launch: window after {window.age()}, training after {window.train()}.")
        screen.press("ctrl+s")
        window.name_file("Save", saved)
        screen.press("ctrl+e")
        window.await_title("Export a figure")
        screen.press("Return")
        window.name_file("Export", figure)
    with Image.open(figure) as image:
        expect(image.getcolors(16) is None, "The figure that the window exported is blank.")
    results = trial.results(saved.name, "--epochs", "0")
    expect(results["epochs"] > 0, "The file that the window saved holds no training.")
    trial.run("export", saved.name, "history.csv", "--view", "loss")
    first = next(csv.DictReader((trial.documents / "history.csv").read_text("utf-8-sig").splitlines()))
    before = float(next(value for name, value in first.items() if "loss" in name))
    expect(results["train_loss"] < before, f"The loss went from {before} to {results['train_loss']}.")
    print(f"The window saved epoch {results['epochs']}, with the loss {results['train_loss']:.3f} from {before:.3f}.")


def later_launches(trial: Trial, screen: Screen, pictures: Path, lesson: dict[str, str]) -> None:
    """The saved file, from a working folder where nothing can be written, and then a lesson."""
    saved = trial.documents / "from the window.nnsim"
    with _opened(trial, screen, pictures / "second-launch.png", str(saved), cwd=trial.program.parent) as window:
        window.await_title(saved.stem)
        print(f"Second launch: window after {window.age()}, training after {window.train()}.")
        screen.press("ctrl+7")  # the walkthrough, which loads a font of its own
        screen.press("ctrl+s")
        wait_for("the file was saved again", lambda: "*" not in screen.title(), window.process)

    homework = trial.documents / "homework.nnsim"
    with _opened(trial, screen, pictures / "lesson.png", "--lesson", lesson["name"]) as window:
        window.await_title(lesson["title"])
        screen.press("ctrl+s")
        window.name_file("Save", homework)
    expect(homework.name in trial.run("check", lesson["name"], homework.name), "The homework was not checked.")
