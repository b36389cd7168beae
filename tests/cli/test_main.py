import io
import os
import subprocess
import sys
import types
from importlib.metadata import version
from pathlib import Path

import pytest

from nnsim.cli import console
from nnsim.cli.main import COMMANDS


def test_help_lists_every_command_and_the_version_is_the_packages(command):
    assert all(f"\n  {name} " in command("--help").out for name in COMMANDS)
    assert command("--version") == (0, f"nnsim {version('nnsim')}\n", "")


@pytest.mark.parametrize("arguments", [["--help"], ["train", "--help"], ["predict", "--help"], ["export", "--help"]])
def test_help_imports_nothing_heavy(arguments):
    done = subprocess.run([sys.executable, "-X", "importtime", "-m", "nnsim", *arguments], capture_output=True)
    assert b"Usage: nnsim" in done.stdout and b"numpy" not in done.stderr and b"PySide6" not in done.stderr


@pytest.mark.parametrize(("line", "call"), [("", (None, None)), ("iris", ("iris", None)), ("--lesson a", (None, "a"))])
def test_anything_but_a_command_opens_the_window(command, monkeypatch, line, call):
    calls = []
    launch = types.SimpleNamespace(run_window=lambda *arguments: calls.append(arguments) or 7)
    monkeypatch.setitem(sys.modules, "nnsim.ui.launch", launch)
    assert (command(line).status, calls) == (7, [(*call, None, None)])


@pytest.mark.parametrize("line", ["trian", "trian iris", "iris --lesson a", "--colour"])
def test_a_mistyped_line_opens_no_window(command, monkeypatch, line):
    monkeypatch.setitem(sys.modules, "nnsim.ui.launch", None)
    status, _, err = command(line)
    assert status != 0 and err.startswith("Error: ")


def test_an_interruption_is_one_word_and_saves_nothing(command, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr("nnsim.model.training.Run.advance", interrupt)
    assert command("train moons -o out.nnsim") == (130, "", "Interrupted.\n")
    assert not Path("out.nnsim").exists()


@pytest.mark.skipif(sys.platform == "win32", reason="Windows reports a closed pipe as an invalid argument")
def test_a_closed_pipe_ends_the_command_quietly():
    reading, writing = os.pipe()
    os.close(reading)
    done = subprocess.run([sys.executable, "-m", "nnsim", "--help"], stdout=writing, stderr=subprocess.PIPE)
    os.close(writing)
    assert (done.returncode, done.stderr) == (141, b"")


@pytest.mark.parametrize("terminal", [True, False])
def test_only_a_terminal_gets_a_progress_bar(command, monkeypatch, terminal):
    stream = io.StringIO()
    stream.isatty = lambda: terminal
    with monkeypatch.context() as patch:
        patch.setattr(console, "_PATIENCE", 0)
        patch.setattr(sys, "stderr", stream)
        command("train moons --epochs 5")
    assert ("100%" in stream.getvalue()) == bool(stream.getvalue()) == terminal
