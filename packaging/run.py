"""Set nnsim up in .venv if need be, and start it.

    python3 packaging/run.py [ARGUMENTS]              nnsim itself
    python3 packaging/run.py test [PYTEST ARGUMENTS]  the tests, with no display
    python3 packaging/run.py lint                     ruff, mypy and import-linter
    python3 packaging/run.py benchmark [ARGUMENTS]    the benchmarks
    python3 packaging/run.py bundle                   build the bundle that needs no Python, in dist/
    python3 packaging/run.py smoke [ARCHIVE]          try the built bundle as a user would

This file uses only the standard library, and only syntax that Python 3.6 reads, so that an old Python gets
as far as being told that it is too old.
"""

import contextlib
import ctypes
import hashlib
import importlib.util
import json
import os
import shlex
import shutil
import subprocess
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

if sys.version_info < (3, 14):
    sys.exit(
        f"nnsim needs Python 3.14 or newer, and this is {sys.version.split()[0]}. "
        "Install a newer one, from python.org for example, and run this command with it."
    )

ROOT = Path(__file__).resolve().parent.parent
# The commands for developers, each with the extra of pyproject.toml that it needs.
EXTRAS = {"test": "dev", "lint": "dev", "benchmark": "dev", "bundle": "bundle", "smoke": "bundle"}
COMPILE = "import nnsim; nnsim.Network.engine.load(); nnsim.ConvNet.engine.load()"

# What Qt's wheels load but do not bring along: each library's package on Debian and on Arch.
# dnf and zypper find a package by the name of its library.
QT_LIBRARIES = {
    "libEGL.so.1": ("libegl1", "libglvnd"),
    "libGL.so.1": ("libgl1", "libglvnd"),
    "libglib-2.0.so.0": ("libglib2.0-0", "glib2"),
    "libfontconfig.so.1": ("libfontconfig1", "fontconfig"),
    "libdbus-1.so.3": ("libdbus-1-3", "dbus"),
    "libxkbcommon-x11.so.0": ("libxkbcommon-x11-0", "libxkbcommon-x11"),
    "libxcb-cursor.so.0": ("libxcb-cursor0", "xcb-util-cursor"),
    "libxcb-icccm.so.4": ("libxcb-icccm4", "xcb-util-wm"),
    "libxcb-image.so.0": ("libxcb-image0", "xcb-util-image"),
    "libxcb-keysyms.so.1": ("libxcb-keysyms1", "xcb-util-keysyms"),
    "libxcb-randr.so.0": ("libxcb-randr0", "libxcb"),
    "libxcb-render-util.so.0": ("libxcb-render-util0", "xcb-util-renderutil"),
    "libxcb-shape.so.0": ("libxcb-shape0", "libxcb"),
    "libxcb-xinerama.so.0": ("libxcb-xinerama0", "libxcb"),
    "libxcb-xfixes.so.0": ("libxcb-xfixes0", "libxcb"),
}
FONT = "a font"
FONT_FOLDERS = ("/usr/share/fonts", "/usr/local/share/fonts", "~/.local/share/fonts", "~/.fonts")
# For each package manager, its arguments to install, and a font's package.
INSTALLERS = {
    "apt-get": ("install -y --no-install-recommends", "fonts-dejavu-core"),
    "dnf": ("install -y", "dejavu-sans-fonts"),
    "zypper": ("--non-interactive install", "dejavu-fonts"),
    "pacman": ("-S --needed --noconfirm", "ttf-dejavu"),
}


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def succeeds(*command: str | Path) -> bool:
    """Run a step of the set-up. Its output goes to standard error, as standard output is for nnsim's results."""
    try:
        return subprocess.call(command, stdout=sys.stderr, cwd=ROOT) == 0
    except OSError as error:
        say(f"Cannot run {command[0]}: {error.strerror}.")
        return False


def program(name: str) -> Path:
    return ROOT / ".venv" / (f"Scripts/{name}.exe" if sys.platform == "win32" else f"bin/{name}")


def can_load(library: str) -> bool:
    try:
        ctypes.CDLL(library)
    except OSError:
        return False
    return True


def missing_for_qt() -> list[str]:
    if sys.platform != "linux":
        return []
    has_font = any(any(Path(folder).expanduser().rglob("*.[ot]t[fc]")) for folder in FONT_FOLDERS)
    return [library for library in QT_LIBRARIES if not can_load(library)] + ([] if has_font else [FONT])


def install_command(missing: Sequence[str]) -> str | None:
    """The shell command that installs them, for root. None on a system with an unknown package manager."""
    manager = next(filter(shutil.which, INSTALLERS), None)
    if manager is None:
        return None
    arguments, font = INSTALLERS[manager]
    names = {FONT: font}
    for library, (debian, arch) in QT_LIBRARIES.items():
        names[library] = {"apt-get": debian, "pacman": arch}.get(manager, f"{library}()(64bit)")
    command = f"{manager} {arguments} {shlex.join(dict.fromkeys(names[name] for name in missing))}"
    # One broken source of packages fails the update, but need not stop the installation.
    return f"apt-get update; {command}" if manager == "apt-get" else command


def is_root() -> bool:
    return sys.platform != "win32" and os.geteuid() == 0


def provide_for_qt(tried: Sequence[str]) -> list[str]:
    """Install what Qt needs from the system, unless just that was `tried` before. Returns what is still missing."""
    missing = missing_for_qt()
    command = install_command(missing) if missing else None
    if command and missing != list(tried) and (is_root() or shutil.which("sudo")):
        say(f"Installing system libraries for the window: {command}")
        # Without a terminal, nobody could type a password.
        sudo = [] if is_root() else ["sudo"] if os.isatty(0) else ["sudo", "-n"]
        succeeds(*sudo, "sh", "-c", command)
        missing = missing_for_qt()
    if missing and command:
        command = command if is_root() else f'sudo sh -c "{command}"'
        say(f"The window needs system libraries that are missing. To install them, run:\n  {command}")
    elif missing:
        say(f"The window needs these, which your system's package manager can install: {', '.join(missing)}.")
    return missing


def read_state() -> dict[str, Any]:
    """What earlier set-ups did. Nothing is known about an environment that somebody else made."""
    try:
        return dict(json.loads((ROOT / ".venv" / "nnsim.json").read_bytes()))
    except FileNotFoundError:
        return {}
    except (ValueError, TypeError):
        return {"unsound": True}


def note(**facts: object) -> None:
    (ROOT / ".venv" / "nnsim.json").write_text(json.dumps(read_state() | facts), encoding="utf-8")


@contextlib.contextmanager
def alone() -> Iterator[None]:
    """Wait for any other set-up, which would look like one that was cut off. The lock ends with its process."""
    with Path(__file__).open("rb") as file:
        if sys.platform == "win32":
            import msvcrt

            file.seek(2**30)  # past the end, because nobody else can read a locked byte
            for _ in range(360):  # each try gives up after ten seconds
                with contextlib.suppress(OSError):
                    msvcrt.locking(file.fileno(), msvcrt.LK_LOCK, 1)
                    break
        else:
            import fcntl

            with contextlib.suppress(OSError):  # some network drives have no locks
                fcntl.flock(file, fcntl.LOCK_EX)
        yield


def is_usable() -> bool:
    check = [str(program("python")), "-P", "-c", "import annotationlib, pip"]  # annotationlib is new in Python 3.14
    try:
        return subprocess.run(check, capture_output=True).returncode == 0
    except OSError:
        return False


def base_python() -> str:
    """The version in .python-version, if it is installed: a newer one would have to compile some libraries."""
    version = (ROOT / ".python-version").read_text("utf-8").strip()
    is_running = version == f"{sys.version_info.major}.{sys.version_info.minor}"
    # The environment's own Python cannot clear the folder that it runs from.
    own = getattr(sys, "_base_executable", sys.executable)
    return own if is_running else shutil.which(f"python{version}") or own


def make_environment() -> None:
    if not all(map(importlib.util.find_spec, ("venv", "ensurepip"))):
        package = f"python{sys.version_info.major}.{sys.version_info.minor}-venv"
        sys.exit(
            "This Python lacks venv or ensurepip, so it cannot make a virtual environment. "
            f"On Debian and Ubuntu, run:\n  sudo apt-get install {package}"
        )
    say("Setting nnsim up in .venv. This takes a few minutes, once.")
    if not succeeds(base_python(), "-m", "venv", "--clear", ROOT / ".venv"):
        sys.exit(f"Cannot make a virtual environment in {ROOT}. Is the folder read-only, or the disk full?")


def install(extras: Sequence[str], project: str) -> None:
    say("Installing nnsim's libraries" + (" and the tools for development." if extras else "."))
    # If pip is cut off, half a library may be left, which it would later take for a whole one.
    note(root=str(ROOT), compiled=False, unsound=True)
    pip = ["-m", "pip", "install", "--disable-pip-version-check", "--prefer-binary", "--quiet"]
    if not succeeds(program("python"), *pip, "--editable", f".[{','.join(extras)}]" if extras else "."):
        note(unsound=False)
        sys.exit("The installation failed, for the reason above. It needs the internet. Run this command to try again.")
    note(project=project, extras=list(extras), unsound=False)


def set_up(extra: str | None) -> None:
    """Do whatever has not been done yet, which is usually nothing."""
    state, project = read_state(), hashlib.sha256((ROOT / "pyproject.toml").read_bytes()).hexdigest()
    # An environment holds its own path in many files, so it does not survive a move.
    spoilt = state.get("unsound") or state.get("root", str(ROOT)) != str(ROOT) or not program("python").exists()
    extras = sorted({*state.get("extras", []), *([extra] if extra else [])})
    if spoilt or state.get("project") != project or extras != state.get("extras", []):
        if spoilt or not is_usable():
            make_environment()
        install(extras, project)
        state = read_state()
    missing = provide_for_qt(state.get("missing", []))
    if missing != state.get("missing", []):
        note(missing=missing)
    if not state.get("compiled"):
        say("Compiling the engine.")
        if not succeeds(program("python"), "-c", COMPILE):
            sys.exit("The engine did not compile, for the reason above. Delete .venv to set up afresh.")
        note(compiled=True)


def develop(command: str, arguments: Sequence[str]) -> int:
    python = str(program("python"))
    if command == "test":
        offscreen = os.environ | {"QT_QPA_PLATFORM": "offscreen"}
        return subprocess.call([python, "-m", "pytest", *arguments], cwd=ROOT, env=offscreen)
    if command == "benchmark":
        return subprocess.call([python, "-m", "tests.benchmarks", *arguments], cwd=ROOT)
    if command in ("bundle", "smoke"):
        return subprocess.call([python, str(ROOT / "packaging" / f"{command}.py"), *arguments])
    checks = [
        [python, "-m", "ruff", "check", "."],
        [python, "-m", "ruff", "format", "--check", "."],
        [python, "-m", "mypy"],  # pyproject.toml makes it strict, and names the source
        [str(program("lint-imports"))],
    ]
    failures = [check for check in checks if subprocess.call(check, cwd=ROOT)]
    return 1 if failures else 0


def launch(arguments: Sequence[str]) -> int:
    # With -P, a user's own numpy.py in the current folder is not taken for the library.
    command = [str(program("python")), "-P", "-m", "nnsim", *arguments]
    if sys.platform != "win32":  # there, exec gives the prompt back before nnsim ends
        os.execv(command[0], command)
    return subprocess.call(command)


def main(arguments: Sequence[str]) -> int:
    extra = EXTRAS.get(arguments[0]) if arguments else None
    try:
        with alone():
            set_up(extra)
        status = develop(arguments[0], arguments[1:]) if extra else launch(arguments)
    except KeyboardInterrupt:
        return 130
    except OSError as error:
        sys.exit(f"Cannot start nnsim: {error}. Delete .venv to set up afresh.")
    return status if status >= 0 else 128 - status  # as a shell reports a crash


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
