import shutil
import struct

import pytest

SOURCE = (
    "\ufeff#include <pthread.h>\r\n"
    "static void *run(void *p) { return p; }\r\n"
    "int main(void) { pthread_t t; pthread_create(&t, 0, run, 0); return getpid() < 0; }\r\n"
)


@pytest.mark.parametrize(
    ("arch", "compiler", "machine"),
    [
        ("amd64", "x86_64-linux-gnu-gcc", 62),
        ("386", "i686-linux-gnu-gcc", 3),
        ("arm64", "aarch64-linux-gnu-gcc", 183),
        ("arm", "arm-linux-gnueabihf-gcc", 40),
    ],
)
def test_builds_a_static_program_outside_any_repository(kflow, arch, compiler, machine):
    if not shutil.which(compiler):
        pytest.skip(f"{compiler} is not installed")
    built = kflow.tool("repro-build", {"ReproC": SOURCE, "ReproArch": arch}, "--sandbox", "jail")
    layer = kflow.home / "cache" / "sandbox" / "layers" / built["Layer"]
    program = (layer / "out" / built["Program"]).read_bytes()
    assert struct.unpack_from("<H", program, 18) == (machine,)
    assert b"/ld-linux" not in program[:4096]


def test_an_error_is_a_result(kflow):
    built = kflow.tool("repro-build", {"ReproC": "int main() { return x; }"}, "--sandbox", "jail")
    assert not built["Built"] and "repro.c:1:21: error: 'x' undeclared" in built["Errors"]
