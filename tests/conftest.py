import pytest
from support import DEV_CACHE, SHARED
from support.cli import Kflow
from support.repo import Repo


@pytest.fixture
def kflow(tmp_path):
    home = tmp_path / "home"
    home.mkdir()
    return Kflow(home, cwd=tmp_path)


@pytest.fixture
def repo(tmp_path):
    """An empty repository."""
    return Repo.create(tmp_path / "repo")


@pytest.fixture(scope="session")
def linux():
    """The distribution's Linux source as one commit. Never write to it."""
    path = DEV_CACHE / "linux"
    assert path.is_dir(), "run ./bootstrap linux first"
    return Repo(path)


@pytest.fixture(scope="session")
def shared():
    """Public data that is kept beside the checkout, where there is any."""
    if not SHARED.is_dir():
        pytest.skip(f"{SHARED} is absent")
    return SHARED
