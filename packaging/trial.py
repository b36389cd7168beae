"""A new user's computer, for the smoke test: a read-only bundle, an empty home, and no Python."""

import contextlib
import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from layout import COMMAND, SYSTEM

PATIENCE = 300  # seconds; only so that a hang ends
_NOBODY = 65534


class Failure(Exception):
    """Something that a user would have seen go wrong."""


def expect(holds: object, otherwise: str) -> None:
    if not holds:
        raise Failure(otherwise)


def _ordinary_user() -> dict[str, Any]:
    """Options for subprocess. Nothing is read-only for root."""
    if sys.platform != "win32" and os.geteuid() == 0:
        return {"user": _NOBODY, "group": _NOBODY, "extra_groups": []}
    return {}


class Trial:
    def __init__(self, program: Path, home: Path) -> None:
        self.program, self.home = program, home
        self.documents, self.cache = home / "Mes données", home / "cache"
        for folder in (home, self.documents):
            folder.mkdir()
            if _ordinary_user():
                shutil.chown(folder, _NOBODY, _NOBODY)
        self.environment = {"HOME": str(home), "NNSIM_CACHE_DIR": str(self.cache), "PATH": str(home / "bin")}
        if SYSTEM == "windows":
            kept = ("SYSTEMROOT", "WINDIR", "TEMP", "TMP", "USERNAME", "PROCESSOR_ARCHITECTURE")
            self.environment |= {name: os.environ[name] for name in kept if name in os.environ}
            self.environment["USERPROFILE"] = str(home)
        else:
            self.environment["LANG"] = "C.UTF-8" if SYSTEM == "linux" else "en_US.UTF-8"

    def start(self, *arguments: str, cwd: Path | None = None, **options: Any) -> subprocess.Popen[bytes]:
        environment = self.environment | options.pop("env", {})
        command = [str(self.program), *arguments]
        return subprocess.Popen(command, cwd=cwd or self.documents, env=environment, **_ordinary_user(), **options)

    def run(self, *arguments: str, status: int = 0, **options: Any) -> str:
        """Run a command, and give what it printed."""
        with self.start(*arguments, stdout=subprocess.PIPE, stderr=subprocess.PIPE, **options) as process:
            try:
                output, errors = (text.decode(errors="replace") for text in process.communicate(timeout=PATIENCE))
            finally:
                process.kill()
        expect(
            process.returncode == status and "Traceback" not in errors,
            f"nnsim {' '.join(arguments)} ended with status {process.returncode}.\n{errors}",
        )
        return output

    def results(self, source: str, *options: str) -> dict[str, Any]:
        return dict(json.loads(self.run("train", source, *options, "--json")))

    def machine_code(self) -> dict[Path, int]:
        """The cached kernels, and when each was written."""
        return {file: file.stat().st_mtime_ns for file in self.cache.rglob("*.code")}


def _allow_writing(folder: Path, allowed: bool) -> None:
    for path in (folder, *folder.rglob("*")):
        if not path.is_symlink():
            mode = path.stat().st_mode
            path.chmod(mode | 0o200 if allowed else mode & ~0o222)


@contextlib.contextmanager
def unpacked(archive: Path) -> Iterator[Trial]:
    with tempfile.TemporaryDirectory(prefix="nnsim-smoke-") as name:
        scratch = Path(name)
        scratch.chmod(0o755)
        place = scratch / "Logiciels de l'école à côté"
        if SYSTEM == "linux":
            shutil.unpack_archive(archive, place, filter="data")
        elif SYSTEM == "macos":
            subprocess.run(["ditto", "-x", "-k", archive, place], check=True)
        else:
            shutil.unpack_archive(archive, place)
        _allow_writing(place, False)
        try:
            yield Trial(place / "nnsim" / COMMAND, scratch / "élève")
        finally:
            _allow_writing(place, True)
