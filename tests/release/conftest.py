import shutil

import pytest

from release import servers
from release.making import unpacked_site, week
from sitegen.api.build import build
from support import needs


@pytest.fixture(scope="session")
def light(tmp_path_factory):
    """Templates with a stand-in for plotly, whose 5 MB would be most of the work in each test."""
    folder = tmp_path_factory.mktemp("light")
    (folder / "assets").mkdir()
    (folder / "assets" / "plotly.min.js").write_text("// stand-in\n")
    return folder


@pytest.fixture(scope="session")
def made(tmp_path_factory, light):
    """Sites that tests only read. `second` lacks the first week, as if built in a fresh checkout."""
    folder = tmp_path_factory.mktemp("made")
    first, second = (week(folder / "snapshots", number) for number in (0, 1))
    snapshots = {
        "first": [first],
        "second": [second],
        "both": [first, second],
        "other": [week(folder / "others", seed=9)],
        "draft": [week(folder / "drafts", 1, frozen=False, seed=7)],
    }
    for name, folders in snapshots.items():
        build(*folders, site=folder / name, templates=light)
    return folder


@pytest.fixture
def site(made, tmp_path):
    """A copy of the site of two weeks."""
    return shutil.copytree(made / "both", tmp_path / "site")


@pytest.fixture(scope="session")
def ssh_environment(tmp_path_factory):
    needs("sshd", "ssh", "ssh-keygen")
    with servers.sshd(tmp_path_factory.mktemp("sshd")) as environment:
        yield environment


@pytest.fixture(scope="session")
def s3_environment(tmp_path_factory):
    with servers.s3_server(tmp_path_factory.mktemp("s3")) as environment:
        yield environment


@pytest.fixture(scope="session")
def _nginx(tmp_path_factory):
    needs("nginx")
    folder = tmp_path_factory.mktemp("nginx")
    with servers.nginx(folder, tmp_path_factory.getbasetemp()) as url:
        yield url, folder / "access.log"


@pytest.fixture
def web(_nginx, tmp_path_factory, monkeypatch):
    """Gives the URL of any temporary folder; `web.fetched()` is what was sent since it was last called."""
    url, log = _nginx
    monkeypatch.setenv("no_proxy", "127.0.0.1")

    def address(folder):
        return f"{url}/{folder.relative_to(tmp_path_factory.getbasetemp()).as_posix()}/"

    def fetched():
        lines = log.read_text().splitlines()
        log.write_text("")
        return [line.removeprefix("200 ") for line in lines if line.startswith("200 ")]

    address.fetched = fetched
    return address


@pytest.fixture
def old_site(tmp_path):
    return unpacked_site("first_version", tmp_path)
