"""kbuild-facts, and what triage makes of such facts, on a small tree."""

import pytest
from support.models import Call, StandIn

CODE = "int f(void)\n{\n\treturn 1;\n}\n"
GUARDED = "int a;\n#ifdef CONFIG_MAC\nint b;\n#elif IS_ENABLED(CONFIG_TUNNEL)\nint c;\n#endif\n"
INLINE = "static inline int inner(void) { return 1; }\n#define OUTER() inner()\n"
OPTIONS = """
menuconfig NET
	bool "Networking"
if NET
config TUNNEL
	tristate "Tunnels"
	select HELPER
endif
config HELPER
	tristate
config COMPILE_TEST
	bool "Compile all"
config BOARD
	tristate "A board"
	depends on ARM64 || COMPILE_TEST
config MAC
	bool "A Mac"
	depends on PPC
config X86_32
	def_bool !64BIT
source "arch/$(SRCARCH)/Kconfig"
"""
DRIVERS = """
obj-$(CONFIG_BOARD) += board.o
obj-$(CONFIG_MAC) += mac.o borrowed.o included.o linked.o
obj-$(CONFIG_HELPER) += helper.o
"""
TREE = {
    "Kconfig": OPTIONS,
    "Kbuild": "obj-y += drivers/ mm/\nobj-$(CONFIG_NET) += net/\n",
    "arch/x86/Kconfig": "config ARCH_HAS_SYSCALL_WRAPPER\n\tdef_bool y\n",
    "arch/arm64/Kconfig": "config ARM64\n\tdef_bool y\n",
    "drivers/Makefile": DRIVERS,
    "drivers/mac.c": '#include "mac.h"\n' + CODE,
    "drivers/mac.h": CODE,
    "net/Makefile": "obj-$(CONFIG_TUNNEL) += tun.o\ntun-y := core.o ../drivers/borrowed.o\n",
    "net/core.c": '#include "other.h"\n#include "../drivers/included.c"\n'
    "int user(void)\n{\n\treturn OUTER();\n}\n",
    "mm/Makefile": "obj-y += a.o\n",
    "mm/a.c": GUARDED + CODE,
    "mm/b.h": '// #include "../drivers/orphan.c"\n#ifndef CONFIG_NET\nint e;\n#endif\n',
    "net/other.h": '#include "../mm/b.h"\n',
    "include/linux/a.h": INLINE + "#ifdef CONFIG_X86_32\nint d;\n#endif\n",
    "arch/x86/vdso/fake.h": "#define CONFIG_X86_32 1\n",
} | {
    f"drivers/{name}.c": CODE
    for name in ["board", "borrowed", "included", "linked", "helper", "orphan"]
}


@pytest.fixture
def tree(repo):
    (repo.path / "mm").mkdir()
    (repo.path / "mm/link.c").symlink_to("../drivers/linked.c")
    repo.commit(TREE)
    return repo


def triage(kflow, tree, *edits):
    tree.commit({path: TREE.get(path, "").replace(old, new) for path, old, new in edits})
    return kflow.tool("triage-rules", {}, "--src", tree)


def test_files_and_lines(kflow, tree):
    tunnel = ["NET", "TUNNEL"]
    cases = [
        ({"File": "mm/a.c"}, "yes", []),
        ({"File": "./net/core.c"}, "yes", tunnel),
        ({"File": "drivers/helper.c"}, "yes", tunnel),
        ({"File": "drivers/borrowed.c"}, "yes", tunnel),
        ({"File": "drivers/included.c"}, "yes", tunnel),
        ({"File": "drivers/board.c"}, "yes", ["COMPILE_TEST", "BOARD"]),
        ({"File": "drivers/board.c", "TargetArch": "arm64"}, "yes", ["BOARD"]),
        ({"File": "drivers/mac.c"}, "no", []),
        ({"File": "drivers/mac.h"}, "no", []),
        ({"File": "drivers/linked.c"}, "not-certain", []),
        ({"File": "drivers/orphan.c"}, "not-certain", []),
        ({"File": "drivers/mac.c", "TargetArch": "riscv"}, "not-certain", ["MAC"]),
        ({"File": "mm/a.c", "Line": 3}, "no", []),
        ({"File": "mm/a.c", "Line": 5}, "yes", tunnel),
        ({"File": "mm/b.h", "Line": 3}, "not-certain", []),
        ({"File": "include/linux/a.h", "Line": 4}, "not-certain", []),
    ]
    wrong = [{"File": "mm/b.c"}, {"File": "mm/a.c", "Line": 99}]
    answers = kflow.tools("kbuild-facts", [case[0] for case in cases] + wrong, "--src", tree)
    for (question, *expected), answer in zip(cases, answers, strict=False):
        assert [answer["Compiled"], answer["EnableConfigs"]] == expected, question
    assert "depends on PPC" in answers[7]["Reason"]
    assert "mm/b.c" in answers[-2]["error"] and "10 lines" in answers[-1]["error"]


def test_the_cache_follows_the_tree_and_survives_damage(kflow, tree):
    def compiled():
        return kflow.tool("kbuild-facts", {"File": "drivers/mac.c"}, "--src", tree)["Compiled"]

    assert compiled() == "no"
    stored = list(kflow.home.glob("cache/shared/kbuild/*"))
    for path in stored:
        path.write_bytes(b"\xff" * 40 + path.read_bytes()[40:])
    assert stored and compiled() == "no"
    tree.commit({"mm/Makefile": "obj-y += ../drivers/mac.o\n"})
    assert compiled() == "yes"
    tree.commit({"mm/Makefile": "", "Kconfig": OPTIONS.replace("PPC", "NET").replace("\n", "\r\n")})
    assert compiled() == "yes"
    tree.commit({"Kconfig": OPTIONS + "config NEW\n\tconjure MAC\n"})
    assert compiled() == "not-certain"


@pytest.mark.parametrize(
    ("edits", "settled"),
    [
        ([("drivers/mac.c", "1", "2"), ("drivers/mac.h", "1", "2")], True),
        ([("mm/a.c", "int b;", "long b;")], True),
        ([("mm/a.c", "int a;\n", "int a;\n#if 0\nint z;\n#endif\n")], True),
        ([("mm/a.c", "int a;\n", "#ifdef CONFIG_MAC\nint a;\n#endif\n")], False),
        ([("mm/a.c", "ifdef CONFIG_MAC", "ifndef CONFIG_MAC")], False),
        ([("drivers/board.c", "1", "2")], False),
        ([("drivers/mac.c", "1", "2"), ("Kconfig", "A Mac", "The Mac")], False),
    ],
)
def test_rules_settle_what_is_never_compiled(kflow, tree, edits, settled):
    answer = triage(kflow, tree, *edits)
    assert answer["Settled"] == settled
    assert ("no config compiles" in answer["Reasoning"]) == settled


def test_symbols_have_addresses_and_options_have_dependencies(kflow, tree):
    added = "void kfree(void *p) {}\nSYSCALL_DEFINE0(frob) {}\nint a;"
    answer = triage(kflow, tree, ("include/linux/a.h", "1", "2"), ("mm/a.c", "int a;", added))
    assert answer["FocusSymbols"] == ["__x64_sys_frob", "user"]
    assert answer["EnableConfigs"] == ["NET", "TUNNEL"]
    assert "Too common to aim at: kfree" in answer["Reasoning"]


@pytest.mark.parametrize("rules", ["true", "false"])
def test_the_model_gets_facts_and_a_diff_that_fits(kflow, tree, rules):
    long = {"mm/long.c": "int filler;\n" * 900, "include/linux/a.h": INLINE.replace("1", "2")}
    tree.commit(long | {"net/core.c": TREE["net/core.c"].replace("OUTER()", "-OUTER()")})
    verdict = {"WorthFuzzing": True, "Reasoning": "Sockets.", "EnableConfigs": ["TUNNEL"]}
    script = [
        Call("set-results", **verdict, FocusSymbols=["inner"]),
        Call("set-results", **verdict, FocusSymbols=["user"]),
        Call("set-results", NeedsKMSAN=False, KMSANReasoning="No memory."),
    ]
    with StandIn(script) as model:
        options = ["--diff-limit", 3000, "--use-rules", rules, "--model", model.spec]
        outputs = kflow.run("patch-triage", "--src", tree, *options)

    facts, diff = model.conversations[0].prompt.split("The patch:")
    assert "net/core.c: the change is compiled if NET && TUNNEL" in facts
    assert "int user(void)\n{\n\treturn -OUTER();\n}" in facts
    assert len(diff) < 3100 and "+\treturn -OUTER();" in diff
    assert f"{900 - diff.count('+int filler;')} more lines of this file's diff" in diff
    assert "static inline" in model.conversations[1].answers[0]["error"]
    assert outputs["EnableConfigs"] == ["NET", "TUNNEL"]
