"""The defences of the installed programs and plugins, as readelf sees them."""

import platform
import re

import pytest
from support import BUILD
from support.install import elf_files, readelf
from support.machine import run


@pytest.fixture(scope="module")
def reports(prefix):
    """By name, for all but the guest programs, which are static and run only inside a VM."""
    options = ["--file-header", "--segments", "--dynamic", "--dyn-syms", "--notes"]
    files = [elf for elf in elf_files(prefix) if not elf.name.startswith("guest-")]
    assert {"kflow", "worker", "kflow-jail", "triage.so"} < {elf.name for elf in files}
    return {elf.name: readelf(elf, *options) for elf in files}


@pytest.mark.parametrize(
    "sign", [r"Type: +DYN", r"GNU_RELRO", r"\(FLAGS\) +BIND_NOW$"], ids=["pie", "relro", "now"]
)
def test_every_file_is_linked_with(reports, sign):
    assert [name for name, text in reports.items() if not re.search(sign, text, re.M)] == []


def test_no_memory_is_both_writable_and_executable(prefix):
    for elf in elf_files(prefix):
        segments = readelf(elf, "--segments")
        assert re.search(r"GNU_STACK.* RW ", segments) and " RWE " not in segments, elf


def test_stacks_have_canaries(reports):
    for name in ("kflow", "worker", "kflow-jail", "kflow-vm", "kflow-mail", "ingest.so"):
        assert "__stack_chk_fail" in reports[name], name


def test_the_c_library_checks_its_buffers(reports):
    if not re.search(r"CMAKE_BUILD_TYPE:\w+=\w*Rel", (BUILD / "CMakeCache.txt").read_text()):
        pytest.skip("only an optimised build is fortified")
    assert "printf_chk" in reports["kflow"]
    assert [name for name, text in reports.items() if re.search(r" v?s?n?printf@", text)] == []


@pytest.mark.skipif(platform.machine() != "x86_64", reason="knows only amd64's instructions")
def test_branch_targets_are_marked_and_large_frames_probed(prefix):
    code = run("objdump", "--disassemble", prefix / "bin/kflow").stdout
    assert code.count("endbr64") > 500
    assert re.search(r"sub +\$0x1000,%rsp\n.*(orq|movq) +\$0x0,\(%rsp\)", code)


@pytest.mark.skipif(platform.machine() != "x86_64", reason="knows only amd64's notes")
def test_only_the_code_that_switches_stacks_declines_a_shadow_stack():
    objects = BUILD / "core/base/CMakeFiles/kf_base.dir"
    assert "feature: IBT, SHSTK" in readelf(objects / "task.c.o", "--notes")
    assert "feature: IBT\n" in readelf(objects / "fiber.c.o", "--notes")
