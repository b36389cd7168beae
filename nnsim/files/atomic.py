"""Writing a file so that it is either whole or not there."""

import contextlib
import os
import secrets
import shutil
from collections.abc import Iterator
from pathlib import Path

from nnsim.errors import NnsimError

PathLike = str | os.PathLike[str]


def checked_path(path: PathLike) -> Path:
    """With ~ expanded. A name like ~draft, which is nobody's home, stays as it is."""
    if not isinstance(path, str | os.PathLike) or "\0" in str(path):
        raise NnsimError(f"{path!r} is not a file's name.")
    return Path(os.path.expanduser(path))  # noqa: PTH111


@contextlib.contextmanager
def replacing(path: PathLike) -> Iterator[Path]:
    """A scratch file to write, which takes the place of `path` only if all goes well."""
    target = Path(os.path.realpath(checked_path(path)))
    scratch = target.parent / f".nnsim-{secrets.token_hex(6)}.part"
    try:
        if target.exists() and not target.is_file():
            raise NnsimError(f"Cannot write “{target.name or target}”: it is a folder or a device, not a file.")
        if target.exists() and not os.access(target, os.W_OK):
            raise NnsimError(f"Cannot write “{target.name}”: it is read-only.")
        scratch.touch(exist_ok=False)
        if target.is_file():
            shutil.copymode(target, scratch)
        yield scratch
        with scratch.open("rb+") as file:
            os.fsync(file.fileno())
        scratch.replace(target)
    except OSError as error:
        raise NnsimError(f"Cannot write “{target.name}” in {target.parent}: {error.strerror or error}.") from error
    finally:
        with contextlib.suppress(OSError):
            scratch.unlink()
