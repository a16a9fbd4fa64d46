"""What `cmake --install` puts into a prefix."""

import json
import os
import shlex
from pathlib import Path

from support import BUILD, ROOT
from support.install import elf_files, files_below, readelf
from support.machine import ordinary_user, run


def test_it_has_all_that_the_build_tree_has(prefix):
    built = {
        Path(folder, name).relative_to(BUILD)
        for top in (
            "bin",
            "include",
            "lib/kflow/plugins",
            "lib/pkgconfig",
            "libexec/kflow",
            "share",
        )
        for folder, name in walk(BUILD / top)
    }
    assert Path("share/kflow/viewer/index.html") in built
    assert [path for path in built if not (prefix / path).is_file()] == []


def walk(top):
    for folder, below, names in os.walk(top, followlinks=True):
        # The distribution's kernel is not kflow's to install.
        below[:] = set(below) - {"guest-kernel"}
        yield from ((folder, name) for name in names if name != "guest-kernel")


def test_nothing_points_back_to_the_checkout_or_the_build(prefix):
    sources = [ROOT / top for top in ("core", "flows", "plugins", "prompts", "sandbox")]
    for path in files_below(prefix):
        assert not path.is_symlink()
        for folder in (*sources, BUILD):
            assert f"{folder}/".encode() not in path.read_bytes(), path
    for elf in elf_files(prefix):
        assert "PATH)" not in readelf(elf, "--dynamic"), elf


def test_no_file_names_bootstrap_but_the_manual(prefix):
    files = [path for path in files_below(prefix) if prefix / "share/doc" not in path.parents]
    assert [path for path in files if b"./bootstrap" in path.read_bytes()] == []


def test_everyone_can_read_it(prefix):
    modes = {(path.is_dir(), path.stat().st_mode & 0o7777) for path in prefix.rglob("*")}
    assert modes == {(True, 0o755), (False, 0o755), (False, 0o644)}


def test_pkg_config_finds_the_header(prefix):
    env = os.environ | {"PKG_CONFIG_PATH": str(prefix / "lib/pkgconfig")}
    flags = shlex.split(run("pkg-config", "--cflags", "kflow", env=env).stdout)
    used = run("cc", *flags, "-xc", "-E", "-", input="#include <kflow/plugin.h>\n").stdout
    assert f'"{prefix}/' in used


def test_a_link_to_the_program_finds_its_parts(prefix, kflow, tmp_path):
    (tmp_path / "kflow").symlink_to(prefix / "bin/kflow")
    [tool] = json.loads(run(tmp_path / "kflow", "tools", "--json", "grepper", env=kflow.env).stdout)
    assert tool["plugin"] == str(prefix / "lib/kflow/plugins/grepper.so")


def test_bootstrap_refuses_a_prefix_that_it_cannot_write_before_it_builds():
    with ordinary_user() as user:
        user("tee", "bootstrap", input=(ROOT / "bootstrap").read_text())
        user("mkdir", "no-sudo")
        user("ln", "-s", *(f"/usr/bin/{name}" for name in ("dirname", "realpath")), "no-sudo")
        done = user("/bin/bash", "bootstrap", "install", "/usr", env={"PATH": "no-sudo"}, status=1)
    assert "cannot write to /usr" in done.stderr and "~/.local" in done.stderr
