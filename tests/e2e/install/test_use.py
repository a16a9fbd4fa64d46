"""An ordinary user works with a kflow from the package, and with one from a deleted clone."""

import json
import shutil
from pathlib import Path

import pytest
from support import ROOT
from support.machine import ordinary_user, run
from support.plugins import SOURCES
from support.repo import Repo
from support.vm import distribution_kernel

CODE = "int tunnel_open(void)\n{\n\treturn 1;\n}\n"
MULTIARCH = "lib/x86_64-linux-gnu"


@pytest.fixture(scope="module")
def package_user(machine):
    with ordinary_user(machine) as user:
        yield user


def stage_for_a_distribution(user, build):
    settings = ["-DCMAKE_INSTALL_PREFIX=/opt/my kflow", f"-DCMAKE_INSTALL_LIBDIR={MULTIARCH}"]
    user("cmake", build, *settings)
    user("cmake", "--build", build)
    user("cmake", "--install", build, env={"DESTDIR": user.home / "stage"})


@pytest.fixture(scope="module")
def clone_user():
    """Has installed the last commit into ~/.local, where kflow keeps its data too."""
    if not (ROOT / ".git").exists():
        pytest.skip("this copy of kflow is not a git repository")
    with ordinary_user() as user:
        origin, checkout = user.home / "kflow.git", user.home / "my checkout"
        run("git", "clone", "--bare", ROOT.as_uri(), origin)
        user.own(origin)
        user("git", "clone", origin.as_uri(), checkout)
        # Without the optimiser it takes half the time. The package has the usual build.
        user(checkout / "bootstrap", "install", ".local", env={"CMAKE_BUILD_TYPE": "None"})
        stage_for_a_distribution(user, checkout / "build")
        user("rm", "-rf", origin, checkout)
        user.env["PATH"] = f"{user.home}/.local/bin:{user.env['PATH']}"
        yield user


@pytest.fixture(params=["package", "clone"])
def user(request):
    return request.getfixturevalue(f"{request.param}_user")


def test_a_patch_is_triaged(user):
    repo = Repo.create(user.home / "linux")
    repo.commit({"net/tunnel.c": CODE, "net/Makefile": "obj-y += tunnel.o\n"})
    repo.commit({"net/tunnel.c": CODE.replace("1", "2")})
    (user.home / "fix.patch").write_text(repo.git("format-patch", "-1", "--stdout"))
    repo.git("reset", "--hard", "HEAD~")
    user.own(repo.path)
    user.own(user.home / "fix.patch")

    done = user("kflow", "run", "patch-triage", "--src", "linux", "--patch", "fix.patch", "--json")

    outputs = json.loads(done.stdout)
    assert outputs["WorthFuzzing"] and outputs["FocusSymbols"] == ["tunnel_open"]
    assert "tunnel_open" in user("kflow", "export", "last", "--format", "html", "-o", "-").stdout
    assert (user.home / ".local/share/kflow/trajectories.db").stat().st_mode & 0o077 == 0


def test_every_flow_finds_its_tools_and_prompts(user):
    flows = json.loads(user("kflow", "flows", "--json").stdout)
    assert {"patch-triage", "repair", "review"} < {flow["name"] for flow in flows}
    assert [flow for flow in flows if "error" in flow] == []


def test_a_new_plugin_is_built_and_called(user):
    user("kflow", "plugin", "new", "hello")
    user("make", "-C", "hello", "test", "install")
    answer = user("kflow", "tool", "hello", '{"Name": "Tux"}').stdout
    assert json.loads(answer) == {"Greeting": "Hello, Tux!"}


def test_a_vm_boots(user):
    kernel, cache = distribution_kernel(), user.home / ".cache/kflow"
    user("mkdir", "-p", cache)
    shutil.copytree(kernel.parents[1], cache / "guest-kernel", symlinks=True)
    user("kflow", "plugin", "new", "vm")
    user("tee", "vm/vm.c", input=(SOURCES / "vm.c").read_text())
    user("make", "-C", "vm", "install")
    request = {"Request": {"Command": ["cat", "/proc/cmdline"], "Side": "none"}}

    done = user("kflow", "tool", "vm-sandbox", "--sandbox", "vm", json.dumps(request))

    reply = json.loads(done.stdout)["Reply"]
    assert reply["Status"] == 0 and reply["Sandbox"].startswith("vm ("), reply
    assert "cryptomgr.notests" in reply["Output"]


def test_the_man_page_is_found(user):
    assert "kflow run" in user("man", "kflow").stdout


def test_a_staged_multiarch_kflow_builds_plugins_where_it_lies(clone_user):
    prefix = clone_user.home / "stage/opt/my kflow"
    search = {"PKG_CONFIG_PATH": prefix / MULTIARCH / "pkgconfig"}
    found = clone_user("pkg-config", "--variable=plugindir", "kflow", env=search).stdout
    assert Path(found.strip().replace("\\", "")).resolve() == prefix / "lib/kflow/plugins"
    assert not (prefix / "lib/pkgconfig").exists()

    clone_user(prefix / "bin/kflow", "plugin", "new", "staged")
    made = clone_user("make", "-C", "staged", "test").stdout
    assert "my\\ kflow" in made and "ok: " in made
