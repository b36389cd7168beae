"""The script that puts the Linux bundle in a user's menu."""

import re
import subprocess
import sys

import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="The script is for Linux")


@pytest.fixture
def data(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "data"))
    return tmp_path / "data"


@pytest.fixture
def install(script, tmp_path, data):
    def install(name, *arguments):
        if not (tmp_path / name).exists():
            script("bundle").add_desktop_files(tmp_path / name)
        return subprocess.run([tmp_path / name / "install.sh", *arguments], cwd="/", capture_output=True, text=True)

    return install


@pytest.mark.parametrize("name", ["nnsim", "l'école à côté", 'a "b" $c `d` \\e & f'])
def test_the_menu_entry_starts_the_program_wherever_it_lies(install, data, tmp_path, name):
    assert install(name).returncode == 0
    entry = (data / "applications" / "nnsim.desktop").read_text("utf-8")
    (quoted,) = re.findall(r'^Exec="((?:[^"`$\\]|\\.)*)" %f$', entry.replace("\\\\", "\\"), re.MULTILINE)
    assert re.sub(r"\\(.)", r"\1", quoted) == str(tmp_path / name / "nnsim")
    assert "MimeType=application/x-nnsim;" in entry
    assert 'pattern="*.nnsim"' in (data / "mime" / "packages" / "nnsim.xml").read_text()


def test_removing_leaves_nothing_of_nnsim(install, data):
    install("nnsim")
    assert len(list(data.rglob("nnsim.*"))) == 4
    assert install("nnsim", "--remove").returncode == 0
    assert not list(data.rglob("*nnsim*"))


@pytest.mark.parametrize(("words", "says"), [(["100% sure"], "Move or rename"), (["nnsim", "--help"], "Usage")])
def test_a_refusal_says_why_and_installs_nothing(install, data, words, says):
    result = install(*words)
    assert result.returncode
    assert says in result.stderr
    assert not data.exists()
