"""Build the bundle that needs no Python, and its archive, in dist/."""

import os
import shutil
import subprocess
import sys
import tarfile
from pathlib import Path

from layout import ARCHIVE, DIST, FOLDER, ICON, NOTICES, PACKAGING, ROOT, SOURCE, SYSTEM, WORK
from PIL import Image
from PySide6.QtCore import Qt
from PySide6.QtGui import QImage, QPainter
from PySide6.QtSvg import QSvgRenderer

LARGEST_ARCHIVE = 200_000_000  # bytes
DRAWING = ROOT / "resources" / "icon.svg"


def stage_source() -> None:
    """Lay the package out as the wheel does. PyInstaller cannot follow an editable installation."""
    ignore = shutil.ignore_patterns("__pycache__")
    shutil.copytree(ROOT / "nnsim", SOURCE / "nnsim", ignore=ignore)
    shutil.copytree(ROOT / "resources", SOURCE / "nnsim" / "resources", ignore=ignore)
    shutil.copy(ROOT / "nnsim" / "__main__.py", SOURCE / "start.py")


def write_icon(file: Path) -> None:
    """As PNG, ICO or ICNS, by the ending. For the last two, Pillow adds the smaller sizes."""
    side = 1024 if file.suffix == ".icns" else 256
    image = QImage(side, side, QImage.Format.Format_ARGB32_Premultiplied)
    image.fill(Qt.GlobalColor.transparent)
    with QPainter(image) as painter:
        QSvgRenderer(str(DRAWING)).render(painter)
    image.convertTo(QImage.Format.Format_RGBA8888)
    Image.frombytes("RGBA", (side, side), bytes(image.constBits())).save(file)


def freeze() -> None:
    """Leaves the finished folder in dist/."""
    built = WORK / "dist"
    options = ["--noconfirm", "--log-level=WARN", f"--workpath={WORK}", f"--distpath={built}"]
    command = [sys.executable, "-P", "-m", "PyInstaller", *options, str(PACKAGING / "nnsim.spec")]
    if subprocess.call(command, cwd=WORK, env=os.environ | {"PYTHONPATH": str(PACKAGING)}):
        sys.exit("PyInstaller failed, for the reason above.")
    if SYSTEM == "macos":
        FOLDER.mkdir()
        (built / "nnsim.app").rename(FOLDER / "nnsim.app")
    else:
        (built / "nnsim").rename(FOLDER)
    shutil.copy(WORK / NOTICES, FOLDER)
    if SYSTEM == "linux":
        add_desktop_files(FOLDER)


def add_desktop_files(folder: Path) -> None:
    desktop = folder / "desktop"
    shutil.copytree(PACKAGING / "linux", desktop)
    (desktop / "install.sh").rename(folder / "install.sh").chmod(0o755)
    shutil.copy(DRAWING, desktop / "nnsim.svg")
    write_icon(desktop / "nnsim.png")


def _for_anyone(member: tarfile.TarInfo) -> tarfile.TarInfo:
    """Without the builder's name and umask."""
    member.uid, member.gid, member.uname, member.gname = 0, 0, "", ""
    member.mode = 0o755 if member.mode & 0o100 else 0o644
    return member


def pack(folder: Path, archive: Path, limit: int = LARGEST_ARCHIVE) -> int:
    """Gives the archive's size. One that is over the limit is not left behind."""
    if archive.suffix == ".gz":
        with tarfile.open(archive, "w:gz", compresslevel=6) as packed:
            packed.add(folder, folder.name, filter=_for_anyone)
    elif SYSTEM == "macos":  # zipfile would lose the links inside the app, and so break its signature
        subprocess.run(["ditto", "-c", "-k", "--keepParent", folder, archive], check=True)
    else:
        shutil.make_archive(str(archive.with_suffix("")), "zip", folder.parent, folder.name)
    size = archive.stat().st_size
    if size > limit:
        archive.unlink()
        sys.exit(f"The archive came to {size / 1e6:.1f} MB, over the limit of {limit / 1e6:g} MB. See {folder}.")
    return size


def main() -> None:
    if SYSTEM == "linux" and not shutil.which("objdump"):
        sys.exit("Building the bundle needs objdump. Install your system's package binutils.")
    for old in filter(Path.exists, (WORK, FOLDER)):
        shutil.rmtree(old)
    ARCHIVE.unlink(missing_ok=True)
    DIST.mkdir(exist_ok=True)
    print("Building the bundle. This takes a few minutes.", flush=True)
    stage_source()
    if SYSTEM != "linux":
        write_icon(ICON)
    freeze()
    size = pack(FOLDER, ARCHIVE)
    unpacked = sum(file.lstat().st_size for file in FOLDER.rglob("*") if file.is_file())
    print(f"{FOLDER}: {unpacked / 1e6:.0f} MB\n{ARCHIVE}: {size / 1e6:.0f} MB")


if __name__ == "__main__":
    main()
