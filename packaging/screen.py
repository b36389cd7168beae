"""A virtual X screen with a window manager, a keyboard and a camera."""

import contextlib
import os
import shutil
import subprocess
import time
from collections.abc import Callable, Iterator

from PIL import Image, ImageGrab
from trial import PATIENCE, Failure, expect

# Each program's package on Debian and Ubuntu.
_PROGRAMS = {"Xvfb": "xvfb", "openbox": "openbox", "xdotool": "xdotool"}


def require_programs() -> None:
    missing = [program for program in _PROGRAMS if not shutil.which(program)]
    expect(
        not missing,
        f"Opening the window needs {', '.join(missing)}. On Debian and Ubuntu, run:\n"
        f"  sudo apt-get install {' '.join(_PROGRAMS[program] for program in missing)}",
    )


def wait_for[Found](what: str, look: Callable[[], Found], process: subprocess.Popen[bytes]) -> Found:
    """Look until there is something to see, unless the process that should bring it about ends first."""
    deadline = time.monotonic() + PATIENCE
    while not (found := look()):
        expect(process.poll() is None, f"The program ended with status {process.returncode} before {what}.")
        if time.monotonic() > deadline:
            raise Failure(f"Gave up waiting until {what}.")
        time.sleep(0.05)
    return found


@contextlib.contextmanager
def ending(process: subprocess.Popen[bytes]) -> Iterator[subprocess.Popen[bytes]]:
    with process:
        try:
            yield process
        finally:
            process.terminate()


class Screen:
    def __init__(self, display: str) -> None:
        self.display, self.environment = display, os.environ | {"DISPLAY": display}

    def xdotool(self, *arguments: str) -> str:
        result = subprocess.run(["xdotool", *arguments], env=self.environment, capture_output=True, timeout=PATIENCE)
        return result.stdout.decode(errors="replace").strip()

    def title(self) -> str:
        """Of the window that has the keyboard. A window is active a moment sooner, and would miss a key."""
        return self.xdotool("getwindowfocus", "-f", "getwindowname")

    def press(self, key: str) -> None:
        self.xdotool("key", key)

    def picture(self) -> Image.Image:
        return ImageGrab.grab(xdisplay=self.display)


@contextlib.contextmanager
def virtual_screen() -> Iterator[Screen]:
    quiet = subprocess.DEVNULL
    # With -displayfd, Xvfb takes a free display, and prints its number once it is ready.
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", "1366x768x24", "-nolisten", "tcp", "-noreset"]
    with ending(subprocess.Popen(command, stdout=subprocess.PIPE, stderr=quiet)) as server:
        number = server.stdout.readline().decode().strip() if server.stdout else ""
        expect(number, "Xvfb did not start.")
        screen = Screen(f":{number}")
        # Without a window manager, no window gets the keyboard.
        manager = subprocess.Popen(["openbox", "--sm-disable"], env=screen.environment, stdout=quiet, stderr=quiet)
        with ending(manager):
            wait_for("openbox was ready", lambda: screen.xdotool("get_num_desktops"), manager)
            yield screen
