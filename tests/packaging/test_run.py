"""The set-up script, in a checkout of its own where no command is really run."""

import ast
import importlib.util
import runpy
import subprocess
import sys
import threading
from pathlib import Path
from types import SimpleNamespace

import pytest

SCRIPT = Path(__file__).parents[2] / "packaging" / "run.py"
EVERYTHING = ["venv", "install .", "compile"]


class Computer:
    """Stands in for all that the script starts, and notes it."""

    def __init__(self, run):
        self.run, self.steps, self.calls = run, [], []
        self.outcomes = {}  # a step's exit status, or an exception that cuts it off
        self.missing, self.programs, self.root = [], {"apt-get", "sudo"}, False

    def call(self, command, **options):
        words = [str(word) for word in command]
        step = " ".join(word for word in [Path(words[0]).stem, *words[1:]] if word not in ("python", "-m", "-P"))
        if "--clear" in words:
            step = "venv"
            self.run.program("python").parent.mkdir(parents=True, exist_ok=True)
            self.run.program("python").touch()
            (self.run.ROOT / ".venv" / "nnsim.json").unlink(missing_ok=True)
        elif "--editable" in words:
            step = f"install {words[-1]}"
        elif self.run.COMPILE in words:
            step = "compile"
        elif "sh" in words:
            step = "system"
            self.missing = self.missing if step in self.outcomes else []
        self.steps.append(step)
        self.calls.append((words, options))
        if isinstance(outcome := self.outcomes.get(step, 0), BaseException):
            raise outcome
        return outcome

    def start(self, *arguments):
        """The steps that this start took. Its exit status is left in `status`."""
        self.steps, self.calls = [], []
        try:
            self.status = self.run.main(arguments)
        except SystemExit as end:
            self.status = end.code
        return self.steps


@pytest.fixture
def computer(tmp_path):
    spec = importlib.util.spec_from_file_location("run", SCRIPT)
    run = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(run)
    run.ROOT = tmp_path / "checkout"
    run.ROOT.mkdir()
    (run.ROOT / "pyproject.toml").write_text("[project]")
    (run.ROOT / ".python-version").write_text("3.14\n")
    run.__file__ = str(tmp_path / "lock")
    (tmp_path / "lock").touch()
    computer = Computer(run)
    run.subprocess = SimpleNamespace(call=computer.call)
    run.os = SimpleNamespace(environ={}, isatty=lambda _: True, execv=lambda _, words: sys.exit(computer.call(words)))
    run.shutil = SimpleNamespace(which=lambda name: name if name in computer.programs else None)
    run.is_usable, run.is_root, run.missing_for_qt = lambda: True, lambda: computer.root, lambda: computer.missing
    return computer


def test_the_first_start_sets_up_and_later_ones_only_pass_their_arguments_on(computer):
    assert computer.start() == [*EVERYTHING, "nnsim"]
    computer.outcomes["nnsim train test"] = 3
    assert computer.start("train", "test") == ["nnsim train test"]
    assert computer.status == 3


def test_the_set_up_keeps_standard_output_for_results(computer, capsys):
    computer.start()
    assert [options["stdout"] for _, options in computer.calls[:-1]] == [sys.stderr] * 3
    assert not capsys.readouterr().out


def test_the_tools_for_development_are_installed_once_and_kept_up_to_date(computer):
    computer.start()
    assert computer.start("test", "-k", "spiral") == ["install .[dev]", "compile", "pytest -k spiral"]
    assert computer.calls[-1][1] == {"cwd": computer.run.ROOT, "env": {"QT_QPA_PLATFORM": "offscreen"}}
    assert computer.start("benchmark", "window") == ["tests.benchmarks window"]
    (computer.run.ROOT / "pyproject.toml").write_text("[project]\nname = 'changed'")
    assert computer.start() == ["install .[dev]", "compile", "nnsim"]


def test_the_tools_for_the_bundle_are_installed_when_first_needed_and_join_the_others(computer):
    computer.start("test")
    scripts = computer.run.ROOT / "packaging"
    assert computer.start("bundle") == ["install .[bundle,dev]", "compile", str(scripts / "bundle.py")]
    assert computer.start("smoke", "other.zip") == [f"{scripts / 'smoke.py'} other.zip"]
    assert computer.start("test") == ["pytest"]


def test_the_environment_gets_the_projects_python_where_that_is_installed(computer):
    (computer.run.ROOT / ".python-version").write_text("3.99\n")
    assert Path(computer.run.base_python()).is_file()
    computer.programs.add("python3.99")
    computer.start()
    assert computer.calls[0][0][:3] == ["python3.99", "-m", "venv"]


def test_a_moved_checkout_gets_a_new_environment(computer, tmp_path):
    computer.start()
    computer.run.ROOT = computer.run.ROOT.rename(tmp_path / "moved")
    assert computer.start() == [*EVERYTHING, "nnsim"]


@pytest.mark.parametrize(("name", "remains"), [("nnsim.json", '{"roo'), ("nnsim.json", "3"), ("python", None)])
def test_a_damaged_environment_is_made_anew(computer, name, remains):
    computer.start()
    if remains is None:
        computer.run.program(name).unlink()
    else:
        (computer.run.ROOT / ".venv" / name).write_text(remains)
    assert computer.start() == [*EVERYTHING, "nnsim"]


@pytest.mark.parametrize(("usable", "steps"), [(True, EVERYTHING[1:]), (False, EVERYTHING)])
def test_an_environment_made_by_hand_is_kept_if_it_works(computer, usable, steps):
    computer.call(["python", "--clear"])
    computer.run.is_usable = lambda: usable
    assert computer.start() == [*steps, "nnsim"]


@pytest.mark.parametrize(("step", "again"), [("install .", EVERYTHING), ("compile", ["compile"])])
def test_a_set_up_that_was_cut_off_is_done_again(computer, step, again):
    computer.outcomes[step] = KeyboardInterrupt()
    assert (computer.start()[-1], computer.status) == (step, 130)
    computer.outcomes.clear()
    assert computer.start() == [*again, "nnsim"]


def test_a_failed_installation_says_so_and_is_tried_again(computer):
    computer.outcomes["install ."] = 1
    assert computer.start() == EVERYTHING[:2]
    assert "installation failed" in computer.status
    computer.outcomes.clear()
    assert computer.start() == [*EVERYTHING[1:], "nnsim"]


def test_a_second_start_waits_for_the_set_up_under_way(computer):
    second = threading.Thread(target=computer.start)
    with computer.run.alone():
        second.start()
        second.join(0.1)
        assert not computer.steps
    second.join()
    assert computer.steps == [*EVERYTHING, "nnsim"]


def test_lint_runs_every_check_and_fails_if_one_does(computer):
    checks = ["ruff check .", "ruff format --check .", "mypy", "lint-imports"]
    assert (computer.start("lint")[3:], computer.status) == (checks, 0)
    computer.outcomes[checks[0]] = 1
    assert (computer.start("lint"), computer.status) == (checks, 1)


def test_a_crash_after_the_last_test_is_a_failure(computer):
    computer.outcomes["pytest"] = -11
    computer.start("test")
    assert computer.status == 139


@pytest.mark.parametrize(("root", "prefix"), [(True, []), (False, ["sudo"])])
def test_missing_libraries_are_installed_through_sudo_when_not_root(computer, root, prefix):
    computer.start()
    computer.missing, computer.root = ["libEGL.so.1", "a font"], root
    assert computer.start() == ["system", "nnsim"]
    command = "apt-get update; apt-get install -y --no-install-recommends libegl1 fonts-dejavu-core"
    assert computer.calls[0][0] == [*prefix, "sh", "-c", command]


def test_without_sudo_the_one_command_is_printed_and_nnsim_still_starts(computer, capsys):
    computer.missing, computer.programs = ["libEGL.so.1"], {"dnf"}
    assert computer.start() == [*EVERYTHING, "nnsim"]
    assert """sudo sh -c "dnf install -y 'libEGL.so.1()(64bit)'"\n""" in capsys.readouterr().err


def test_a_refused_password_is_not_asked_for_at_every_start(computer, capsys):
    computer.missing, computer.outcomes["system"] = ["libxcb-cursor.so.0"], 1
    assert "system" in computer.start()
    capsys.readouterr()
    assert computer.start() == ["nnsim"]
    assert "libxcb-cursor0" in capsys.readouterr().err


def test_an_unknown_system_is_told_the_libraries_names(computer, capsys):
    computer.missing, computer.programs = ["libGL.so.1", "a font"], {"sudo"}
    assert "system" not in computer.start()
    assert "libGL.so.1, a font." in capsys.readouterr().err


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux needs system libraries")
def test_a_library_that_cannot_be_loaded_and_a_lack_of_fonts_are_noticed(tmp_path):
    find = runpy.run_path(str(SCRIPT))["missing_for_qt"]
    find.__globals__.update(QT_LIBRARIES=["libm.so.6", "libnothing.so.1"], FONT_FOLDERS=[tmp_path])
    assert find() == ["libnothing.so.1", "a font"]
    (tmp_path / "Sans.ttf").touch()
    assert find() == ["libnothing.so.1"]


def test_on_windows_nnsim_runs_from_the_scripts_folder_and_is_waited_for(computer):
    computer.run.sys, computer.run.os = SimpleNamespace(platform="win32"), None
    assert computer.run.launch(["my data.csv"]) == 0
    python = computer.run.ROOT / ".venv" / "Scripts" / "python.exe"
    assert computer.calls[0][0] == [str(python), "-P", "-m", "nnsim", "my data.csv"]


def test_a_python_without_ensurepip_is_told_what_to_install(computer, monkeypatch):
    monkeypatch.setitem(sys.modules, "ensurepip", None)
    assert not computer.start()
    assert f"apt-get install python3.{sys.version_info.minor}-venv" in computer.status


def test_an_old_python_reads_the_script_and_is_told_that_it_is_too_old():
    ast.parse(SCRIPT.read_bytes(), feature_version=(3, 7))
    code = "import runpy, sys; sys.version_info = (3, 13, 0); runpy.run_path(sys.argv[1])"
    result = subprocess.run([sys.executable, "-c", code, SCRIPT], capture_output=True, text=True)
    assert result.returncode == 1
    assert result.stderr.startswith("nnsim needs Python 3.14 or newer")
