from typing import NamedTuple

import pytest

from nnsim.cli.main import run


class Outcome(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture
def command(capsys, tmp_path, monkeypatch):
    """Runs a command line, split at spaces, in an empty folder."""
    monkeypatch.chdir(tmp_path)

    def call(line):
        return Outcome(run(line.split()), *capsys.readouterr())

    return call
