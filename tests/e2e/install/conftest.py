import shutil

import pytest
from support import BUILD, ROOT
from support.machine import passing_machine, run


@pytest.fixture(scope="session", autouse=True)
def unsanitised():
    if "KFLOW_SANITIZE:BOOL=ON" in (BUILD / "CMakeCache.txt").read_text():
        pytest.skip("a sanitised build is not for installing")


@pytest.fixture(scope="session")
def prefix(tmp_path_factory):
    prefix = tmp_path_factory.mktemp("installed") / "my prefix"
    run("cmake", "--install", BUILD, "--prefix", prefix, "--strip", umask=0o022)
    return prefix


@pytest.fixture(scope="session")
def deb(tmp_path_factory):
    """Made under a umask that lets nobody else in, which must not reach the package."""
    if not shutil.which("dpkg-shlibdeps"):
        pytest.skip("a .deb needs dpkg-dev")
    folder = tmp_path_factory.mktemp("package")
    run("cpack", "-G", "DEB", "-B", folder, cwd=BUILD, umask=0o077)
    [package] = folder.glob("*.deb")
    return package


@pytest.fixture(scope="module")
def machine(deb):
    """Has the package installed, and neither the checkout nor the build."""
    with passing_machine() as machine:
        machine.as_root("dpkg", "--install", deb)
        machine.hide(BUILD)
        machine.hide(ROOT)
        yield machine
