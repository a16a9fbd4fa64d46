"""What the build tools make of their arguments, on a tree whose Makefile only echoes them."""

import shutil

import pytest
from support.flows import write_flow

MAKEFILE = """\
olddefconfig:
\t@echo 'CONFIG_CC_VERSION_TEXT="$(ARCH) $(CC)"' >>$(O)/.config
%config:
\t@echo CONFIG_FROM_$@=y >$(O)/.config
"""


@pytest.fixture
def configure(kflow, repo):
    repo.commit({"Makefile": MAKEFILE, "Kconfig": ""})
    return lambda *calls: kflow.tools("kernel-configure", calls, "--src", repo, "--sandbox", "jail")


def test_chooses_what_a_fragment_goes_over(configure):
    cases = {
        "": "defconfig",
        "CONFIG_KASAN=y": "defconfig",
        "CONFIG_PRINTK=y": "tinyconfig",
        "# base: allnoconfig\nCONFIG_PRINTK=y": "allnoconfig",
        "# Automatically generated file; DO NOT EDIT.\nCONFIG_PRINTK=y": "",
    }
    answers = configure(*({"KernelConfig": text} for text in cases))
    assert [answer["BaseConfig"] for answer in answers] == list(cases.values())
    assert "KASAN" in answers[0]["Sanitizers"]


@pytest.fixture
def folder(tmp_path):
    """A cross compiler in a folder of the user's."""
    folder = tmp_path / "cross"
    (folder / "bin").mkdir(parents=True)
    for name in ("gcc", "ld"):
        shutil.copy("/bin/true", folder / "bin" / f"aarch64-linux-{name}")
    return folder


def test_a_flow_shows_the_sandbox_its_compiler_folder(kflow, repo, configure, folder):
    flow = """
        inputs: {Compiler: program}
        outputs: [CompilerVersion]
        steps: [{action: kernel-configure, with: {KernelConfig: CONFIG_ARM64=y}}]
    """
    options = ["--src", repo, "--sandbox", "jail", "--compiler", f"./{folder.name}"]
    version = kflow.run(write_flow(kflow, flow), *options)["CompilerVersion"]
    assert version == f"arm64 {folder}/bin/aarch64-linux-gcc"


def test_finds_a_compiler_by_folder_or_version_line(kflow, configure, folder):
    cross = {"Compiler": str(folder), "KernelConfig": "CONFIG_ARM64=y"}
    assert "sandbox.folders" in configure(cross)[0]["error"]

    kflow.configure(f"sandbox: {{folders: [{folder}]}}")
    by_folder, by_line = configure(cross, {"Compiler": "gcc (Debian 3.2.0-14) 3.2.0, GNU ld 2.40"})
    assert by_folder["CompilerVersion"] == f"arm64 {folder}/bin/aarch64-linux-gcc"
    assert f"CROSS_COMPILE={folder}/bin/aarch64-linux-" in by_folder["Make"]
    assert by_line["CompilerVersion"] == "x86_64 gcc"


def test_names_the_cause_of_bad_arguments(configure):
    cases = [
        ({"KernelConfig": "/boot/config"}, "sets no option"),
        ({"KernelConfig": "CONFIG_A=y\nCONFIG_B y\n"}, "line 2 is not of the form"),
        ({"KernelConfig": "CONFIG_ARM64=y", "TargetArch": "amd64"}, "KernelConfig is for arm64"),
        ({"TargetArch": "vax"}, "none of amd64"),
        ({"Compiler": "gcc-0"}, "no compiler 'gcc-0'"),
        ({"Compiler": "gcc; true", "BaseConfig": "clean"}, "BaseConfig must be"),
        ({"Side": "base"}, "no parent"),
    ]
    for answer, (_, message) in zip(configure(*(call for call, _ in cases)), cases, strict=True):
        assert message in answer["error"]
