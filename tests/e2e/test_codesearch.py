"""The codesearch tools on a small tree that is written like the kernel."""

import textwrap

import pytest
from support.repo import Repo

TREE = {
    "include/linux/pad.h": """\
/* SPDX-License-Identifier: GPL-2.0 */

#define PAD_SIZE(n) \\
	((n) * 8)

/**
 * struct pad - somewhere to write
 * @len: bytes in use,
 *	without the NUL
 * @ops: what it can do
 */
struct pad {
	int len;
	const struct pad_ops *ops;
	u8 flags; /* PAD_* */
} __packed;

struct pad_ops {
	int (*read)(struct pad *pad);
};

enum pad_state {
	PAD_IDLE, /* nobody has it */
	PAD_BUSY,
};

extern int pad_count;
/* Callers hold pad_lock. */
int pad_read(struct pad *pad);
#ifndef CONFIG_PAD
static inline int pad_read(struct pad *pad) { return 0; }
#endif
""",
    "fs/pad.c": """\
#include <linux/pad.h>

static DEFINE_MUTEX(pad_lock);
int pad_count __read_mostly;

#ifdef CONFIG_SMP
static int helper(void) { return 1; }
#else
static int helper(void) { return 2; }
#endif

int __sched
pad_read(struct pad *pad) __must_hold(&pad_lock)
{
	pad_count++;
	return pad->ops->read(pad) + helper() + pad->len;
}
EXPORT_SYMBOL(pad_read);

SYSCALL_DEFINE1(scribble, int, fd)
{
	/* pad_read() is no use here */
	return pad_count;
}
""",
    "drivers/slate.c": """\
struct slate { int len; };

static int helper(struct slate *slate)
{
	int pad_count = slate->len;

	return pad_count + find_pad()->len;
}

static const struct pad_ops slate_ops = {
	.read = pad_read,
};

void slate_init(void) { helper(NULL); }
""",
    "arch/x86/lib/wipe.S": "SYM_FUNC_START(wipe)\n\tret\nSYM_FUNC_END(wipe)\n",
    "arch/arm64/lib/wipe.c": "void wipe(void) { }\n",
    "tools/pad.c": "struct pad { char text[9]; };\nint pad_read(void) { return pad_read(); }\n",
    "README": "pad_read\n",
}


@pytest.fixture(scope="module")
def tree(tmp_path_factory):
    repo = Repo.create(tmp_path_factory.mktemp("tree"))
    repo.commit(TREE)
    return repo


def ask(kflow, repo, tool, *calls):
    calls = [{"Name": call} if isinstance(call, str) else call for call in calls]
    return kflow.tools(f"codesearch-{tool}", calls, "--src", repo)


def place(answer):
    numbers = [int(line.partition(":")[0]) for line in answer["SourceCode"].splitlines()]
    return answer["SourceFile"], numbers[0], numbers[-1]


def references(answer):
    keys = ["SourceFile", "SourceLine", "ReferencingEntityName", "ReferenceKind"]
    return [tuple(each[key] for key in keys) for each in answer["References"]]


def test_a_files_index(kflow, tree):
    calls = [{"SourceFile": name} for name in ("fs/pad.c", "include/linux/pad.h", "README")]
    code, header, text = ask(kflow, tree, "file-index", *calls)
    assert [f"{each['Kind']} {each['Name']}" for each in code["Entities"] + header["Entities"]] == [
        *["global_variable pad_lock", "global_variable pad_count", "function helper"],
        *["function pad_read", "function __do_sys_scribble", "macro PAD_SIZE", "struct pad"],
        *["struct pad_ops", "enum pad_state", "function pad_read"],
    ]
    assert "neither C nor assembly" in text["error"]


def test_definitions(kflow, tree):
    header = "include/linux/pad.h"
    cases = [
        ("pad_read", ("fs/pad.c", 12, 17)),
        ("pad_read.isra.0+0x1f/0x40", ("fs/pad.c", 12, 17)),
        ({"Name": "pad_read", "ContextFile": header}, (header, 31, 31)),
        ({"Name": "pad_read", "ContextFile": "./drivers/slate.c"}, ("fs/pad.c", 12, 17)),
        ({"Name": "helper", "ContextFile": "drivers/slate.c"}, ("drivers/slate.c", 3, 8)),
        ({"Name": "helper", "ContextFile": "fs/pad.c"}, ("fs/pad.c", 6, 9)),
        *[(name, ("fs/pad.c", 20, 24)) for name in ("scribble", "sys_scribble")],
        ("__x64_sys_scribble", ("fs/pad.c", 20, 24)),
        ("struct pad *", (header, 12, 16)),
        ("pad->ops", (header, 14, 14)),
        ("PAD_SIZE", (header, 3, 4)),
        ("PAD_BUSY", (header, 24, 24)),
        ("pad_count", ("fs/pad.c", 4, 4)),
        ("wipe", ("arch/x86/lib/wipe.S", 1, 3)),
        ({"Name": "wipe", "TargetArch": "arm64"}, ("arch/arm64/lib/wipe.c", 1, 1)),
    ]
    answers = ask(kflow, tree, "definition-source", *[call for call, _ in cases])
    assert [place(answer) for answer in answers] == [expected for _, expected in cases]
    assert answers[0]["OtherFiles"] == [header, "tools/pad.c"]
    assert "   8:\t#else\n" in answers[5]["SourceCode"]


def test_mistakes_say_what_to_do(kflow, tree):
    calls = ["len", "pad::size", "pad_.*", {"Name": "pad", "ContextFile": "../x.c"}]
    field, member, pattern, outside = ask(kflow, tree, "definition-source", *calls)
    assert "STRUCT::len" in field["error"] and member["error"] == "pad has no field size"
    assert "grepper takes patterns" in pattern["error"] and "../x.c" in outside["error"]


def test_comments(kflow, tree):
    names = ["pad_read", "pad::len", "pad::flags", "PAD_IDLE", "PAD_BUSY", "PAD_SIZE", "pad"]
    *others, whole = ask(kflow, tree, "definition-comment", *names)
    assert [(each["Kind"], each["Comment"]) for each in others] == [
        ("function", "/* Callers hold pad_lock. */"),
        ("field", "@len: bytes in use,\n *\twithout the NUL"),
        ("field", "/* PAD_* */"),
        ("enumerator", "/* nobody has it */"),
        ("enumerator", ""),
        ("macro", ""),
    ]
    assert whole["Comment"].startswith("/**\n * struct pad - ") and whole["Comment"].endswith("*/")


def test_references(kflow, tree):
    helper = {"Name": "helper", "ContextFile": "fs/pad.c", "IncludeSnippetLines": 1}
    tag = {"Name": "struct pad_ops", "SourceTreePrefix": "drivers"}
    calls = ["pad_read", "pad_count", helper, "helper", tag]
    function, variable, own, both, struct = ask(kflow, tree, "find-references", *calls)
    assert references(function) == [
        ("drivers/slate.c", 11, "slate_ops", "takes-address-of"),
        ("fs/pad.c", 18, "", "uses"),
    ]
    assert function["References"][0]["StoredIn"] == "pad_ops::read"
    assert references(variable) == [
        ("fs/pad.c", 15, "pad_read", "writes"),
        ("fs/pad.c", 23, "__do_sys_scribble", "reads"),
    ]
    assert references(own) == [("fs/pad.c", 16, "pad_read", "calls")]
    assert own["References"][0]["SourceSnippet"].startswith("  15:\t\tpad_count++;\n  16:")
    assert [each[2] for each in references(both)] == ["slate_init", "pad_read"]
    assert references(struct) == [("drivers/slate.c", 10, "slate_ops", "uses")]


def test_a_fields_references_follow_the_types(kflow, tree):
    names = ["pad_ops::read", "pad::len", "pad::flags", "pad::size"]
    operation, length, unused, absent = ask(kflow, tree, "find-references", *names)
    assert unused["References"] == [] and absent["error"] == "pad has no field size"
    assert references(operation) == [
        ("drivers/slate.c", 11, "slate_ops", "writes"),
        ("fs/pad.c", 16, "pad_read", "calls"),
    ]
    assert not any("Unsure" in each for each in operation["References"])
    found = [(each["SourceLine"], "Unsure" in each) for each in length["References"]]
    assert found == [(16, False), (7, True)]


def test_long_answers_say_that_they_are_cut(kflow, repo):
    repo.commit({"a.c": "void f(void)\n{\n" + "\tf();\n" * 2000 + "}\n"})
    (found,) = ask(kflow, repo, "find-references", "f")
    assert len(found["References"]) == 300 and found["TruncatedOutput"]
    (source,) = ask(kflow, repo, "definition-source", "f")
    assert source["SourceCode"].endswith("1000:\t\tf();\n[Cut here. It ends at line 2003.]\n")


def test_files_as_windows_saves_them(kflow, repo, tree):
    repo.commit({name: "\ufeff" + text.replace("\n", "\r\n") for name, text in TREE.items()})
    names = ["pad_read", "PAD_SIZE", "pad::len", "slate"]
    for tool in ("definition-source", "definition-comment", "find-references"):
        assert ask(kflow, repo, tool, *names) == ask(kflow, tree, tool, *names)


def test_edits_are_seen(kflow, tree):
    flow = """
        outputs: [Before, SourceCode, References]
        steps:
          - {action: codesearch-find-references, with: {Name: wipe}, as: {References: Before}}
          - action: codeeditor
            with: {SourceFile: fs/pad.c, CurrentCode: "EXPORT_SYMBOL(pad_read);",
                   NewCode: "void fresh(void) { wipe(); }"}
          - {action: codesearch-definition-source, with: {Name: fresh}}
          - {action: codesearch-find-references, with: {Name: wipe}}
    """
    (kflow.cwd / "edit.yaml").write_text(textwrap.dedent(flow))
    done = kflow.run("./edit.yaml", "--src", tree)
    assert done["SourceCode"] == "  18:\tvoid fresh(void) { wipe(); }\n"
    assert [each for each in done["References"] if each not in done["Before"]] == [
        {"ReferencingEntityKind": "function", "ReferencingEntityName": "fresh"}
        | {"ReferenceKind": "calls", "SourceFile": "fs/pad.c", "SourceLine": 18}
        | {"SourceSnippet": ""}
    ]


def test_the_source_of_a_crash(kflow, tree):
    report = """BUG: KASAN: use-after-free in helper+0x1/0x9 fs/pad.c:9
Read of size 1 at addr ffff888000e9f100 by task repro/33
Call Trace:
 helper+0x1/0x9 fs/pad.c:9
 gone+0x1/0x9 ../../etc/passwd.c:1
 pad_read+0x1/0x9 fs/moved.c:700
 __x64_sys_scribble+0x1/0x9

Freed by task 33:
 kfree+0x1/0x9 mm/slub.c:1
 slate_init+0x1/0x9
"""
    calls = [{"CrashReport": report}, {"CrashReport": "It hangs."}]
    found, nothing = kflow.tools("crash-source", calls, "--src", tree)
    assert [part.partition("\n")[0] for part in found["CrashSource"].split("\n\n")] == [
        "Crashed: helper in fs/pad.c, at line 9",
        "Called from: pad_read in fs/pad.c",
        "Called from: __do_sys_scribble in fs/pad.c",
        "Freed: slate_init in drivers/slate.c",
    ]
    assert "return 2;" in found["CrashSource"] and nothing == {"CrashSource": ""}
