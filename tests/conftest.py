"""Every test runs without a display, and with settings and state folders of its own."""

import os

import platformdirs
import pytest

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")


@pytest.fixture(autouse=True)
def own_folders(tmp_path_factory, monkeypatch):
    home = tmp_path_factory.mktemp("home")
    monkeypatch.setattr(platformdirs, "user_config_path", lambda *_, **__: home / "settings")
    monkeypatch.setattr(platformdirs, "user_state_path", lambda *_, **__: home / "state")
    monkeypatch.setenv("XDG_CONFIG_HOME", str(home / "settings"))
    monkeypatch.setenv("XDG_STATE_HOME", str(home / "state"))
    return home
