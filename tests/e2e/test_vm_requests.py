"""Requests for a VM that are refused before anything boots."""

import subprocess

import pytest
from support.vm import Session, equip


@pytest.fixture
def inputs(tmp_path):
    folder = tmp_path / "inputs"
    folder.mkdir()
    (folder / "kernel").write_bytes(bytes(0x202) + b"HdrS")  # only the magic of a bzImage
    (tmp_path / "private").write_text("not an input")
    return folder


@pytest.fixture
def vm(kflow, inputs):
    with Session(equip(kflow), {"Kernel": {"Path": f"{inputs}/kernel"}}, [inputs]) as session:
        yield session


def test_only_the_users_inputs_can_be_named(vm, inputs):
    (inputs / "link").symlink_to("../private")
    (inputs / "modules.order").write_text("../private.ko\n")
    (inputs.parent / "private.ko").write_text("not an input")
    for path in ["../private", "link", "absent", "."]:
        source = {"Path": f"{inputs}/{path}"}
        for fields in [
            {"Kernel": source},
            {"Image": source},
            {"Modules": [source]},
            {"Files": [{"Name": "x", **source}]},
        ]:
            assert "not a file that the user gave" in vm.run(**fields)["error"]
    listed = vm.run(Modules=[{"Path": f"{inputs}/modules.order"}])
    assert "not a file that the user gave" in listed["error"]
    assert "layer" in vm.run(Kernel={"Layer": "../..", "Path": "private"})["error"]


def test_mistakes_are_named(vm, inputs):
    (inputs / "notes").write_text("no kernel")
    for fields, words in [
        ({"Command": []}, "Command is empty"),
        ({"Arch": "riscv"}, "amd64"),
        ({"Kernel": {"Path": f"{inputs}/notes"}}, "arch/x86/boot/bzImage"),
        ({"Cpus": 0}, "Cpus must be from 1 to 64"),
        ({"Memory": 1 << 40}, "Memory must be from 64"),
        ({"Time": -1}, "Time must be from 0"),
        ({"Cmdline": "a\nb"}, "one line"),
        ({"Cmdline": "a" * 5000}, "longer than"),
        ({"StopOn": ["("]}, "StopOn"),
        ({"Devices": ["hostdev"]}, "virtio-rng"),
        ({"Files": [{"Name": "x"}]}, "either a Path or a Text"),
        ({"Shares": {"home": "/"}}, "Shares"),
    ]:
        assert words in vm.run(**fields)["error"]


def test_an_image_may_not_name_other_files(vm, inputs):
    private = str(inputs.parent / "private")
    for name, options, words in [
        ("backed", ["-f", "qcow2", "-F", "raw", "-b", private], "names a backing or data file"),
        ("split", ["-f", "qcow2", "-o", f"data_file={private}.data"], "backing or data file"),
        ("foreign", ["-f", "vmdk"], "neither raw nor qcow2"),
    ]:
        subprocess.run(["qemu-img", "create", "-q", *options, inputs / name, "1M"], check=True)
        assert words in vm.run(Image={"Path": str(inputs / name)})["error"]
