"""The manual's examples run, and its links lead somewhere."""

import re
import shlex
from pathlib import Path

import pytest

from nnsim.cli.main import run

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / "docs" / page).read_text("utf-8"), re.DOTALL)


def test_the_python_example_runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (example,) = blocks("commands.md", "python")
    exec(example, {})
    assert (tmp_path / "xor.nnsim").exists()


def test_the_example_of_the_other_families_runs():
    (example,) = blocks("families.md", "python")
    exec(example, names := {})
    assert names["trained"].epoch == 60


def test_the_examples_on_pictures_run(qapp, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (commands,), (example,) = blocks("pictures.md", "sh"), blocks("pictures.md", "python")
    assert [run(shlex.split(line)[1:]) for line in commands.splitlines()] == [0] * commands.count("\n")
    exec(example, {})


def test_the_example_commands_run_one_after_another(qapp, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (example,) = blocks("commands.md", "sh")
    assert [run(shlex.split(line)[1:]) for line in example.splitlines()] == [0] * example.count("\n")
    assert "predicted class" in capsys.readouterr().out


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_to_a_file_leads_to_one(page):
    links = re.findall(r'(?:\]\(|src=")(?!http|#)([^)"#]+)', page.read_text("utf-8"))
    assert [link for link in links if not (page.parent / link).exists()] == []
