"""Struct layouts, with the compiler as the judge, and the search of a config."""

import subprocess

import pytest

SOURCE = """
#include <stddef.h>
#include <stdio.h>
#include <string.h>
struct item { char tag; long value; };
typedef struct pad {
    char kind;
    unsigned low:3, high:9;
    union { int number; struct { short a, b; }; };
    struct item items[4];
    char text[];
} pad_t;
#define BITS(FIELD) do { \\
    pad_t p; memset(&p, 0, sizeof(p)); p.FIELD = ~p.FIELD; int first = -1, count = 0; \\
    for (int i = 0; i < 8 * (int)sizeof(p); i++) \\
        if (((char *)&p)[i / 8] >> i % 8 & 1 && !count++) first = i; \\
    printf("%s %d %d\\n", #FIELD, first, count); } while (0)
int main(void)
{
    BITS(kind); BITS(low); BITS(high); BITS(number); BITS(a); BITS(b);
    printf("items %zu %zu\\n", 8 * offsetof(pad_t, items), 32 * sizeof(struct item));
    printf("text %zu 0\\n", 8 * offsetof(pad_t, text));
}
"""
CONFIG = "CONFIG_KASAN=y\n# CONFIG_KASAN_INLINE is not set\nCONFIG_NR_CPUS=8\n"


def compile_program(kflow, *command):
    (kflow.cwd / "main.c").write_text(SOURCE)
    (kflow.cwd / "other.c").write_text("struct item { int only; } item;")
    subprocess.run([*command, "-o", "vmlinux", "main.c", "other.c"], cwd=kflow.cwd, check=True)


def layouts(kflow, repo, *calls):
    repo.commit({"README": ""})
    calls = [{"VmlinuxFile": "vmlinux", "Name": "pad"} | call for call in calls]
    return kflow.tools("codesearch-struct-layout", calls, "--src", repo)


def names(answer):
    return [field["Name"] for field in answer["Fields"]]


@pytest.mark.parametrize("compiler", ["gcc -gdwarf-4", "gcc -gdwarf-5", "clang -gdwarf-5"])
def test_layouts(kflow, repo, compiler):
    compile_program(kflow, *compiler.split())
    truth = subprocess.run([kflow.cwd / "vmlinux"], capture_output=True, text=True).stdout
    whole, by_typedef, inner, padding, other, absent = layouts(
        kflow,
        repo,
        {"Name": "struct pad"},
        {"Name": "pad_t"},
        {"FieldOffset": 8 + 2 * 16 + 9},
        {"Name": "item", "FieldOffset": 3},
        {"Name": "item", "ContextFile": "other.c"},
        {"Name": "nonesuch"},
    )
    lines = [f"{each['Name']} {each['OffsetBits']} {each['SizeBits']}" for each in whole["Fields"]]
    assert lines == truth.splitlines() and by_typedef == whole
    assert names(inner) == ["items", "items[2]", "items[2].value"] and names(other) == ["only"]
    assert padding["Remark"] == "That byte is padding." and "no struct" in absent["error"]


def test_without_a_build_or_debug_info(kflow, repo):
    compile_program(kflow, "gcc")
    stripped, none = layouts(kflow, repo, {}, {"VmlinuxFile": ""})
    assert "CONFIG_DEBUG_INFO" in stripped["error"] and "kernel-build" in none["error"]
    assert "codesearch-definition-source" in none["error"]


def test_searching_a_config(kflow, repo):
    repo.commit({"README": ""})
    (kflow.cwd / "saved").write_text("\ufeff" + CONFIG.replace("\n", "\r\n"))
    calls = [
        {"Query": "kasan", "KernelConfig": CONFIG},
        {"Query": "kasan", "ConfigFile": "saved"},
        {"Query": "SMP$", "KernelConfig": CONFIG},
        {"Query": "(", "KernelConfig": CONFIG},
        {"Query": "kasan"},
    ]
    text, saved, absent, bad, none = kflow.tools("kernel-config-grep", calls, "--src", repo)
    assert text == saved == {"Output": "CONFIG_KASAN=y\n# CONFIG_KASAN_INLINE is not set\n"}
    assert "This is a fragment" in absent["Output"] and "regular expression" in bad["error"]
    assert "kernel-configure" in none["error"]
