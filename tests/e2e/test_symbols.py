"""The symboliser, on a tiny program that is laid out and built like a kernel."""

import re
import subprocess

import pytest
from support import BUILD

DRIVER = BUILD / "libexec" / "tests" / "symbols-driver"
SOURCES = {
    "include/demo.h": """void sink(int);
static inline __attribute__((always_inline)) void inner(void)
{
	sink(1);
}
static inline __attribute__((always_inline)) void middle(void)
{
	inner();
}
""",
    "init/main.c": """#include "demo.h"
static __attribute__((used)) void twin(void) { sink(2); }
void outer(void)
{
	middle();
	sink(3);
}
""",
    "fs/demo.c": """void sink(int value);
static __attribute__((used)) void twin(void)
{
	sink(4);
	sink(5); sink(6); sink(7); sink(8); sink(9);
}
void sink(int value) { (void)value; }
""",
    "drivers/demo-mod.c": '#include "demo.h"\nvoid in_module(void)\n{\n\tinner();\n}\n',
}


def output(*command, **options):
    return subprocess.run(command, check=True, capture_output=True, **options).stdout.decode()


class Kernel:
    def __init__(self, folder, compiler):
        for name, text in SOURCES.items():
            (folder / "src" / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / "src" / name).write_text(text)
        self.build = folder / "build"
        self.build.mkdir()
        compile = [compiler, "-g", "-O0", "-fno-pie", "-I../src/include"]
        link = ["-nostdlib", "-static", "-Wl,-e,outer", "-o", "vmlinux"]
        output(*compile, *link, "../src/init/main.c", "../src/fs/demo.c", cwd=self.build)
        output(*compile, "-c", "../src/drivers/demo-mod.c", "-o", "demo-mod.ko", cwd=self.build)

    def frames(self, name, file="vmlinux"):
        """What a stack trace shows for the first call in each function of that name."""
        listing = output("objdump", "-d", "--no-show-raw-insn", file, cwd=self.build)
        symbols = output("nm", "-nS", "--defined-only", file, cwd=self.build)
        starts = [int(line.split()[0], 16) for line in symbols.splitlines()]
        for start, size in re.findall(rf"(?m)^(\w+) (\w+) . {name}$", symbols):
            code = listing.partition(f"{start} <{name}>:")[2]
            after_call = re.search(r"\t(?:call|bl)\b.*\n *(\w+):", code)[1]
            start = int(start, 16)
            end = next((s for s in starts if s > start), start + int(size, 16))
            yield f"{name}+{int(after_call, 16) - start:#x}/{end - start:#x}"

    def rewrite(self, text, *files):
        return output(DRIVER, *(files or ["vmlinux"]), input=text.encode(), cwd=self.build)


@pytest.fixture(scope="module", params=["gcc", "clang"])
def kernel(request, tmp_path_factory):
    return Kernel(tmp_path_factory.mktemp(request.param), request.param)


def test_inlined_functions_get_lines_of_their_own(kernel):
    (frame,) = kernel.frames("outer")
    expected = (
        "[ 1.000000]  inner include/demo.h:4 [inline]\r\n"
        "[ 1.000000]  middle include/demo.h:8 [inline]\r\n"
        f"[ 1.000000]  {frame} init/main.c:5\r\n"
    )
    assert kernel.rewrite(f"[ 1.000000]  {frame}\r\n") == expected
    assert kernel.rewrite(expected) == expected


def test_the_program_counter_is_not_a_return_address(kernel):
    (frame,) = kernel.frames("outer")
    rewritten = kernel.rewrite(f"RIP: 0010:{frame}")
    assert f"RIP: 0010:{frame} init/main.c:" in rewritten and "demo.h:4" not in rewritten


def test_static_functions_of_one_name_differ_in_size(kernel):
    first, second = kernel.frames("twin")
    assert kernel.rewrite(f" {second}\n {first}\n") == (
        f" {second} fs/demo.c:4\n {first} init/main.c:2\n"
    )


def test_modules(kernel):
    (frame,) = kernel.frames("in_module", "demo-mod.ko")
    line = f" {frame} [demo_mod]\n"
    expected = f" inner include/demo.h:4 [inline]\n {frame} drivers/demo-mod.c:4 [demo_mod]\n"
    assert kernel.rewrite(line, "vmlinux", "demo-mod.ko") == expected
    assert kernel.rewrite(line) == line


def test_what_it_cannot_place_stays(kernel):
    (frame,) = kernel.frames("outer")
    text = f"hello\n ? {frame}\n unknown+0x1/0x9\n outer+0x1/0x2\n outer+0xffff/0xfffff\n"
    assert kernel.rewrite(text) == text
    output("strip", "--strip-debug", "vmlinux", "-o", "stripped", cwd=kernel.build)
    assert kernel.rewrite(f" {frame}\n", "stripped") == f" {frame}\n"


def test_a_file_that_is_not_elf(kernel):
    with pytest.raises(subprocess.CalledProcessError) as failure:
        kernel.rewrite("", "../src/init/main.c")
    assert b"cannot read the symbols of ../src/init/main.c" in failure.value.stderr
