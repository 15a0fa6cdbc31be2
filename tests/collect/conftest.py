import datetime

import pytest

from collect.lab import Lab, Wwpdb


@pytest.fixture
def lab(tmp_path):
    (tmp_path / "my lab").mkdir()
    return Lab(tmp_path / "my lab")


@pytest.fixture
def wwpdb(tmp_path):
    return Wwpdb(tmp_path / "wwpdb")


@pytest.fixture
def quick_retries(monkeypatch):
    monkeypatch.setattr("sitegen.common.web.FIRST_PAUSE", 0.01)
    monkeypatch.setattr("sitegen.collect.asking.FIRST_POLL", 0.01)


@pytest.fixture
def set_clock(monkeypatch):
    def set_to(time):
        monkeypatch.setattr("sitegen.collect.clock.now", lambda: datetime.datetime.fromisoformat(f"{time}Z"))

    return set_to
