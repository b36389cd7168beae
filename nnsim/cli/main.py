"""The `nnsim` command. Nothing heavy is imported until a command runs, so that help comes at once."""

import contextlib
import gc
import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module

import click

from nnsim.cli.options import model_options
from nnsim.errors import NnsimError

# Each is a module in this folder, whose `command` is a click command.
COMMANDS = {
    "train": "Train a network without a display.",
    "predict": "Print a saved network's predictions for a table or pictures, as CSV.",
    "export": "Write a figure, an animation, a model or a CSV file.",
    "lessons": "List the built-in lessons.",
    "check": "Check students' files against a lesson's goals, as CSV.",
}
_CONTEXT = {"help_option_names": ["-h", "--help"], "max_content_width": 100}
# What shells report for a program that SIGINT or SIGPIPE ended.
_INTERRUPTED, _PIPE_CLOSED = 130, 141


class _WindowCommand(click.Command):
    def format_usage(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        formatter.write_usage(ctx.command_path, "[OPTIONS] [SOURCE]")
        formatter.write_usage(ctx.command_path, "COMMAND [ARGUMENTS]", prefix="   or: ")

    def format_epilog(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands (each has its own --help)"):
            formatter.write_dl(list(COMMANDS.items()))


@click.command(cls=_WindowCommand)
@click.argument("source", required=False)
@click.option("--lesson", metavar="NAME_OR_FILE", help="Open a lesson.")
@model_options
@click.version_option(package_name="nnsim", message="nnsim %(version)s")
def _window(source: str | None, lesson: str | None, model: str | None, form: str | None) -> int:
    """Open the neural-network simulator.

    SOURCE is a .nnsim file, a table, a set of pictures, a TensorFlow Playground link, or a built-in data set such as
    xor, spiral, iris or mnist.
    """
    if (source is not None or model or form) and lesson is not None:
        raise click.UsageError("A lesson brings its own data, so give either SOURCE or --lesson.")
    if source is not None:
        from nnsim.files.source import source_kind

        source_kind(source)  # a mistyped name is better told here than in a window
    # Once PySide is loaded, it reads the source of each module that is imported. So what needs no Qt comes first.
    for name in ("analysis.dense.family", "files.experiment_file"):
        import_module(f"nnsim.{name}")
    from nnsim.ui.launch import run_window

    return run_window(source, lesson, model, form)


def _dispatch(arguments: list[str]) -> int:
    command, name = _window, "nnsim"
    if arguments and arguments[0] in COMMANDS:
        command, name = import_module(f"nnsim.cli.{arguments[0]}").command, f"nnsim {arguments.pop(0)}"
    try:
        with command.make_context(name, arguments, **_CONTEXT) as context:  # type: ignore[arg-type]
            return int(command.invoke(context) or 0)
    except click.exceptions.Exit as ending:
        return ending.exit_code
    except click.ClickException as error:
        click.echo(f"Error: {error.format_message()}\nSee {name} --help.", err=True)
        return error.exit_code


def run(arguments: Sequence[str]) -> int:
    """Run a command line, and give its exit status."""
    try:
        status = _dispatch(list(arguments))
        if sys.stdout:  # a windowed program has none
            sys.stdout.flush()
        return status
    except KeyboardInterrupt, click.Abort:
        click.echo("Interrupted.", err=True)
        return _INTERRUPTED
    except BrokenPipeError:
        return _PIPE_CLOSED
    except NnsimError as error:
        cause = str(error)
    except MemoryError:
        cause = "There is not enough memory. Try fewer rows, fewer inputs or a smaller network."
    except OSError as error:
        cause = f"{error.strerror or error}{f': {error.filename}' if error.filename else ''}."
    click.echo(f"Error: {cause}", err=True)
    return 1


def main() -> None:
    gc.set_threshold(200_000)  # imports make many lasting objects, and searching those for cycles slows a launch
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # What goes to a file or a pipe is UTF-8 everywhere, so that no name is lost to the system's code page.
            stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="replace")
    status = run(sys.argv[1:])
    if sys.stdout:
        try:
            sys.stdout.flush()
        except OSError:
            # Python flushes once more as it exits, and would print a traceback.
            with contextlib.suppress(OSError):
                os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    sys.exit(status)
