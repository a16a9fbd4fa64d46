"""What the .deb declares, and what its kflow says when something optional is missing."""

import json
import re
from pathlib import Path

import pytest
from support.install import elf_files, readelf
from support.machine import ordinary_user, run


@pytest.fixture
def user(machine):
    with ordinary_user(machine) as user:
        yield user


def relations(deb, *fields):
    text = ",".join(run("dpkg-deb", "--field", deb, field).stdout for field in fields)
    return {choice.split()[0] for choice in re.split("[,|]", text)}


def owners(file):
    lines = run("dpkg-query", "--search", f"*/{file}").stdout.splitlines()
    return {name for line in lines for name in re.findall(r"[^ ,:]+", line.split(": ")[0])}


def test_it_depends_on_every_library_that_is_linked_or_loaded(deb, tmp_path):
    run("dpkg-deb", "--extract", deb, tmp_path)
    names = rb"(?<=\0)lib[\w.+-]+\.so\.[\d.]+(?=\0)"
    libraries = {
        name for elf in elf_files(tmp_path) for name in re.findall(names, elf.read_bytes())
    }
    assert b"libcurl.so.4" in libraries and "libcurl" not in readelf(
        tmp_path / "usr/bin/kflow", "-d"
    )

    depends = relations(deb, "Depends")
    needed = [name.decode() for name in libraries] + ["bin/bwrap", "bin/git"]
    assert [file for file in needed if not owners(file) & depends] == []


def test_its_files_are_roots_and_everyone_can_read_them(deb):
    rows = [line.split() for line in run("dpkg-deb", "--contents", deb).stdout.splitlines()]
    assert {row[1] for row in rows} == {"root/root"}
    assert {row[0] for row in rows} == {"drwxr-xr-x", "-rwxr-xr-x", "-rw-r--r--"}


def test_zsh_finds_the_completion(user):
    script = "autoload compinit && compinit -D && print $_comps[kflow]"
    assert user("zsh", "-fc", script).stdout == "_kflow\n"


def test_doctor_names_packages_that_the_package_names(deb, machine, user):
    programs = ["bin/qemu-system-*", "bin/qemu-img", "sbin/mkfs.ext4", "bin/flex", "bin/pahole"]
    with machine.lacking(*programs, "libexec/kflow/guest-*"):
        checks = json.loads(user("kflow", "doctor", "--json").stdout)
    faults = {check["Name"]: check["Detail"] for check in checks if not check["Works"]}

    advised = {name for text in faults.values() for name in re.findall(r"install ([\w-]+)", text)}
    assert {"qemu-system-x86", "qemu-utils", "e2fsprogs", "flex", "dwarves"} <= advised
    assert advised <= relations(deb, "Recommends", "Suggests")
    assert "one that was built with" in faults["guest program for amd64"]
    assert [text for text in faults.values() if "bootstrap" in text] == []


def test_a_missing_libvirt_driver_is_named(machine, user):
    with machine.lacking("lib/*/libvirt_driver_qemu.so"):
        assert "install libvirt-daemon-system" in user("kflow", "doctor").stdout


def test_a_missing_guest_kernel_comes_with_a_way_to_get_one(user):
    if list(Path("/boot").glob("vmlinuz-*")):
        pytest.skip("this machine has a kernel in /boot")
    done = user("kflow", "tool", "doctor-toolchain", "--sandbox", "vm", status=1)
    assert f"into {user.home}/.cache/kflow/guest-kernel with `dpkg -x`" in done.stdout


@pytest.mark.parametrize("missing", ["bin/pkg-config", "lib/*/pkgconfig/jansson.pc"])
def test_a_plugins_makefile_names_what_it_lacks(machine, user, missing):
    user("kflow", "plugin", "new", "hello")
    with machine.lacking(missing):
        done = user("make", "-C", "hello", status=2)
    assert "install pkg-config and libjansson-dev" in done.stderr


def test_purging_leaves_nothing(deb, machine):
    def traces():
        return machine.as_root("find", "/usr", "-maxdepth", "4", "-regex", ".*/_?kflow[^/]*").stdout

    assert "/usr/bin/kflow" in traces()
    machine.as_root("dpkg", "--purge", "kflow")
    left = [path for path in traces().splitlines() if not path.startswith("/usr/local/")]
    machine.as_root("dpkg", "--install", deb)
    assert left == []
