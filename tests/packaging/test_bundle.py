"""The parts of the bundle's build that need no PyInstaller. The smoke test tries the whole."""

import random
import tarfile
from importlib import metadata
from pathlib import Path

import pytest
from PIL import Image

from nnsim.analysis import families
from nnsim.cli.main import COMMANDS

ROOT = Path(__file__).parents[2]


def test_the_modules_that_are_imported_by_name_are_collected(script):
    views = {f"nnsim.ui.{entry.home.rpartition('.')[0]}" for entry in families.VIEWS.values() if entry.home}
    assert {"nnsim", *views, *(f"nnsim.cli.{name}" for name in COMMANDS)} <= set(script("contents").own_modules(ROOT))


def test_what_is_only_installed_for_development_stays_out(script):
    excluded = set(script("contents").excluded_modules())
    assert {"pytest", "sklearn", "onnxruntime", "PySide6.QtQuick", "readline"} <= excluded
    assert excluded.isdisjoint({"nnsim", "numba", "PIL", "google", "latex2mathml", "PySide6", "PySide6.QtSvg"})


@pytest.mark.parametrize(
    ("name", "is_kept"),
    [
        ("PySide6/Qt/plugins/platforms/libqxcb.so", True),
        ("PySide6/Qt/plugins/platforms/libqvnc.so", False),
        ("PySide6\\plugins\\platforms\\qoffscreen.dll", True),
        ("PySide6\\plugins\\imageformats\\qjpeg.dll", True),
        ("PySide6\\translations\\qt_de.qm", False),
        ("PySide6/Qt/lib/QtQuick.framework/Versions/A/QtQuick", False),
    ],
)
def test_unused_parts_of_qt_stay_out_on_every_platform(script, name, is_kept):
    assert bool(script("contents").without_unused([(name, "", "BINARY")])) == is_kept


def test_a_library_is_kept_only_if_something_kept_loads_it_and_the_desktop_may_lack_it(script):
    links = {
        "Qt/plugins/libqxcb.so": ["libQt6Gui.so.6", "libc.so.6"],
        "Qt/lib/libQt6Gui.so.6": ["libxcb-cursor.so.0", "libfontconfig.so.1"],
        "libxcb-cursor.so.0": ["libQt6Gui.so.6"],
        "libfontconfig.so.1": ["libbrotlidec.so.1"],
        "libbrotlidec.so.1": [],
        "libgtk-3.so.0": [],
    }
    kept = script("contents").without_orphans([(name, name, "BINARY") for name in links], links.get)
    assert [name for name, _, _ in kept] == list(links)[:3]


def test_a_pythons_own_expat_is_kept_and_the_desktops_is_not(script, monkeypatch, tmp_path):
    monkeypatch.setattr("sys.base_prefix", str(tmp_path))
    entries = [("pyexpat.so", "pyexpat.so", "EXTENSION"), ("libexpat.so.1", "/lib/libexpat.so.1", "BINARY")]

    def kept():
        return script("contents").without_orphans(entries, lambda _file: ["libexpat.so.1"])

    assert kept() == entries[:1]
    (own := tmp_path / "lib" / "libexpat.so.1").parent.mkdir()
    own.touch()
    assert kept()[1][1] == str(own)


def test_every_library_has_a_licence_to_pass_on(script):
    sections = dict(map(script("notices").distribution_section, script("contents").needed_distributions()))
    assert "Redistribution and use" in sections[f"numpy {metadata.version('numpy')}"]
    assert "LGPL" in sections[f"shiboken6 {metadata.version('shiboken6')}"]
    assert not any(title.startswith("pytest") for title in sections)


def test_a_library_with_no_licence_stops_the_build(script, tmp_path):
    (tmp_path / "METADATA").write_text("Name: mystery\nVersion: 1\n")
    with pytest.raises(SystemExit, match=r"mystery .* no licence text"):
        script("notices").distribution_section(metadata.PathDistribution(tmp_path))


def test_a_font_gives_its_own_copyright_and_licence(script):
    statement = script("notices").font_statement(ROOT / "resources" / "fonts" / "Inter-Regular.otf")
    assert "The Inter Project Authors" in statement
    assert "Open Font License" in statement


@pytest.mark.parametrize("kind", ["png", "ico", "icns"])
def test_the_icon_is_drawn_in_each_platforms_format(script, tmp_path, kind):
    script("bundle").write_icon(tmp_path / f"icon.{kind}")
    with Image.open(tmp_path / f"icon.{kind}") as icon:
        assert icon.format == kind.upper()
        small = icon.convert("RGBA").resize((32, 32), Image.Resampling.NEAREST)
    assert small.getpixel((0, 0))[3] == 0
    assert small.getpixel((16, 2)) == (0x4F, 0x46, 0xE5, 255)


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "nnsim").mkdir(mode=0o700)
    (tmp_path / "nnsim" / "data").write_bytes(random.Random(0).randbytes(5000))
    return tmp_path / "nnsim"


def test_the_archive_holds_one_folder_that_anyone_can_read(script, folder):
    archive = folder.with_suffix(".tar.gz")
    assert script("bundle").pack(folder, archive) == archive.stat().st_size
    with tarfile.open(archive) as packed:
        assert [(m.name, m.mode, m.uname) for m in packed] == [("nnsim", 0o755, ""), ("nnsim/data", 0o644, "")]


@pytest.mark.parametrize("ending", [".tar.gz", ".zip"])
def test_an_archive_over_the_limit_fails_the_build_and_is_removed(script, folder, ending):
    with pytest.raises(SystemExit, match="over the limit"):
        script("bundle").pack(folder, folder.with_suffix(ending), limit=4000)
    assert not folder.with_suffix(ending).exists()


def test_the_smoke_test_says_what_to_install(script, monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(script("trial").Failure, match="apt-get install xvfb openbox xdotool"):
        script("screen").require_programs()
