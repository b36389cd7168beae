"""Where nnsim keeps what it remembers. The folders may be missing, read-only or damaged."""

from pathlib import Path

import platformdirs


def settings_folder() -> Path:
    return platformdirs.user_config_path("nnsim", appauthor=False)


def state_folder() -> Path:
    """For the log and for copies of unsaved work."""
    return platformdirs.user_state_path("nnsim", appauthor=False)
