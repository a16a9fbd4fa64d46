"""Inputs that no test holds in the form that a target takes.

Each function is named after its target, and runs in the folder of the built targets.
"""

import json
import stat
import struct
import subprocess
from pathlib import Path

CODE = "/* Doc. */\nstatic int x(int a)\n{\n\tif (a)\n\t\treturn 1;\n\n\treturn 0;\n}\n"
ID = "1" * 40
SCHEMA = {
    "type": "object",
    "required": ["a"],
    "properties": {
        "a": {"type": "string", "enum": ["x", "y"], "default": "x"},
        "b": {"type": "array", "items": {"type": "object", "properties": {"c": {}}}},
        "n": {"type": "integer", "minimum": 0, "maximum": 9, "description": "A number"},
    },
}


def crash():
    names = ("_RNvXC4demoNtB2_4ItemNtB2_4Show4show", "_RINvC4demo3getRShE", "_RNCNvCs1a_4demo3run0")
    reports = [
        f"WARNING: CPU: 0 PID: 1 at a.rs:1 {name}+0x1/0x9\nRIP: 0010:{name}+0x1/0x9\n"
        f"Call Trace:\n {name}+0x1/0x9 a.rs:1\n do_syscall_64+0x1/0x9\n"
        for name in names
    ]
    mail = "From: a@x\nSubject: s\nContent-Type: multipart/mixed; boundary=b\n\n--b\n"
    return [*reports, f"{mail}Content-Transfer-Encoding: quoted-printable\n\n{reports[0]}--b--\n"]


def definition_table():
    return [bytes([at]) + b"\xff" * size for at in range(0, 256, 4) for size in (1, 4)]


def edit():
    olds = ("\tif (a)\n\t\treturn 1;\n", "if (a)\n    return 1;", "4:\tif (a)\n5:\t\treturn 1;\n")
    files = (CODE, CODE.replace("\n", "\r\n"), CODE * 2)
    return [f"{old}\0if (!a)\n    return 2;\n\0{file}" for old in olds for file in files]


def grepper():
    expressions = (r"return [0-9]+;$", r"^\s*(if|for)\b.*\(a\)", r"[[:alpha:]_]{2,5}|x?\<a\>", "é.")
    attributes = '*.c diff=cpp\n[attr]m -diff\n"a/**" m !text\nb.c binary\n'
    return [f"{each}\n{CODE}{end}" for each in expressions for end in ("", attributes, "é\0")]


def import_():
    row = "{0}/{0} 2026/09/19 00:34 {1} a\n1m2s {2}:\n{{}}\nTokens:\ninput: 5\noutput: 3\n".format
    return [row(0, "flow", "Results") + row(1, "llm", "Reply") + "LLM Calls Summary\n"]


def index():
    blob = struct.pack("<20sIQ", b"", 8, 3)
    trigrams = b"".join(struct.pack("<III", key, 0, 1) for key in (0x616263, 0x626364, 1 << 24))
    listing = struct.pack("<III20sIIHH", 1, 1, 4, b"", 0, 0, 0, 0o100644)
    return [struct.pack("<II", 1, 3) + blob + bytes(4) + trigrams + bytes(8), listing + bytes(48)]


def kbuild():
    kconfig = (
        'config A\n\ttristate "a"\n\tdepends on (B || C=m) && N > 2\n\tselect D if !E\n'
        'config D\n\tbool\nconfig C\n\ttristate "c"\n\timply D\nconfig N\n\tint "n"\n\tdefault 4\n'
        'menu "m"\n\tvisible if C\nchoice\n\tprompt "p"\n\tdefault E\n'
        'config B\n\tbool "b"\nconfig E\n\tbool "e"\nendchoice\nendmenu\n'
    )
    calls = (
        "addsuffix .o,a",
        "filter %.o,a.o b",
        "filter-out a,a b",
        "notdir a/b",
        "or $(x),a",
        "and $(CONFIG_B),a",
    )
    guard = "#if IS_ENABLED(CONFIG_A) && !defined(CONFIG_E)\n\nint a;\n#endif\n"
    return [f"{guard}obj-$(CONFIG_A) += $({call})\n{kconfig}" for call in calls]


def mcp_lines():
    def line(method, params, **more):
        return json.dumps({"jsonrpc": "2.0", "method": method, "params": params, **more}) + "\n"

    hello = line("initialize", {"protocolVersion": "2025-06-18", "capabilities": {}}, id=0)
    hello += line("notifications/initialized", {}) + line("tools/list", {}, id="l")
    cancel = line("notifications/cancelled", {"requestId": 1}) + line("ping", {}, id=2)
    for name in "anz":
        params = {"name": name, "arguments": {"A": 1}, "_meta": {"progressToken": 7}}
        yield hello + line("tools/call", params, id=1)
        yield hello + line("tools/call", params, id=1) + cancel


def mcp_tools():
    fields = {
        "a-b": {"anyOf": [{"type": "string"}, {"type": "null"}]},
        "r": {"$ref": "#/$defs/r"},
        "t": {"type": ["integer", "null"], "const": 1},
        "o": {"allOf": [SCHEMA], "oneOf": [SCHEMA]},
    }
    odd = {"type": "object", "properties": fields, "$defs": {"r": {"$ref": "#"}}}
    content = [{"type": "text", "text": "t"}, {"type": "resource", "resource": {"uri": "u"}}]
    for schema in (SCHEMA, odd):
        tools = [{"name": name, "inputSchema": schema, "outputSchema": schema} for name in "t."]
        yield json.dumps({"tools": tools, "content": content, "structuredContent": {"a": "x"}})


def patch():
    header = "diff --git a/f b/f\n--- a/f\n+++ b/f\n"
    diffs = (
        header + "@@ -1,3 +1,3 @@\n a\n-b\n+x\n a\n",
        header + "@@ -6,2 +6,2 @@\n a\n-c\n\\ No newline at end of file\n+d\n",
        "--- a/d/f\n+++ b/d/f\n@@ -1,2 +1 @@\n a\r\n-b\r\n",
        "diff --git a/f b/g\nold mode 100644\nnew mode 100755\nrename from f\nrename to g\n",
        "diff --git a/n b/n\nnew file mode 100644\n--- /dev/null\n+++ b/n\n@@ -0,0 +1 @@\n+n\n",
        f"diff --git a/b b/b\nnew file mode 100644\nindex {'0' * 40}..{ID}\nGIT binary patch\n"
        "literal 2\nJcmZQz1ONa700IC2\n\nliteral 0\nHcmV?d00001\n\n",
    )
    mail = f"From {ID} Mon Sep 17 00:00:00 2001\nFrom: A <a@example.org>\nSubject: [PATCH] x\n\n"
    return [*diffs, *(f"{mail}Why.\n---\n{diff}" for diff in diffs)]


def patch_delta():
    return [b"\x0a\x06\x91\x02\x04\x02ab"]


def plugin_description():
    return [json.dumps([{"name": "t", "timeout": 5, "arguments": SCHEMA, "results": SCHEMA}])]


def plugin_note():
    """This machine's ELF header, one segment, another's note and kflow's."""
    with Path("fuzz-plugin-note").open("rb") as program:
        header = program.read(32) + struct.pack("<QQIHHHHHH", 64, 0, 0, 64, 56, 1, 0, 0, 0)
    notes = struct.pack("<III4sI", 4, 4, 3, b"GNU", 0) + struct.pack(
        "<III8sII", 6, 8, 1, b"kflow", 1, 1
    )
    return [header + struct.pack("<IIQQQQQQ", 4, 4, 120, 0, 0, len(notes), len(notes), 4) + notes]


def search():
    return ['"use after" free* -x OR y', "2024-02-29T10:00:00+01:00", "2024-02-29", "3d", "1h30m"]


def tree():
    entries = (
        ("100644", "f"),
        ("120000", "l"),
        ("160000", "m"),
        ("40000", "a"),
        ("40000", "40000 a"),
    )
    folder = b"".join(f"{mode} {name}\0".encode() + bytes.fromhex(ID) for mode, name in entries)
    manifest = "\0".join(("kflow tree 1", ID, "100644", ID, "a/b", "0", "", "c", ""))
    return [folder, folder[folder.index(b"40000 40000") :], manifest]


def tree_diff():
    rules = ("*.c diff=cpp\n", '[attr]m -diff\n"a/**" m\n', "*.[ch] binary\n")
    parts = [(each, CODE, CODE.replace("return 1", "return 2")) for each in rules]
    return [
        "".join(part.ljust(len(CODE)) for part in each) + end
        for each in parts
        for end in ("", "\n")
    ]


def vm_guest():
    def frame(kind, payload=b""):
        return struct.pack("<II", kind, len(payload)) + payload

    def entry(mode, words):
        return frame(15, struct.pack("<qqII", 1, 1, mode | 0o644, 0) + words)

    def spelt(message):
        return b"\xc0" + b"".join(
            bytes((0xF4 | b >> 6, 0xF8 | b >> 3 & 7, 0xF8 | b & 7)) for b in message
        )

    data, leave = frame(10, b"data"), frame(16)
    messages = [entry(stat.S_IFDIR, b"d\0\0"), entry(stat.S_IFREG, b"f\0\0"), data]
    messages += [entry(stat.S_IFLNK, b"l\0f\0"), leave, leave]
    return [b"".join(messages), b"[    1.5] text\r\n".join(map(spelt, messages))]


def vm_request():
    files = [{"Name": "a", "Text": "t"}, {"Name": "b", "Path": "p"}]
    request = {"Kernel": {"Path": "k"}, "Command": ["a"], "Files": files, "StopOn": ["^BUG"]}
    more = {"Modules": [{"Path": "m"}], "Load": ["m"], "Env": ["A=b"], "Cmdline": "a", "Time": 1.5}
    images = [magic.ljust(512, b"\0") for magic in (b"QFI\xfb\0\0\0\3", b"KDMV")]
    return [json.dumps(request), json.dumps(request | more), *images]


def reply():
    """Each provider's turn with thoughts, words and a call: whole, and as a stream."""

    def stream(*events):
        return "".join(f"data: {json.dumps(event)}\n\n" for event in events)

    usage = {"input_tokens": 5, "output_tokens": 3, "prompt_tokens": 5, "completion_tokens": 3}
    function = {"name": "t", "arguments": '{"A": 1}'}
    message = {"content": "w", "reasoning_content": "r"}
    message["tool_calls"] = [{"index": 0, "id": "c", "function": function}]
    chat = {"choices": [{"message": message, "delta": message, "finish_reason": "tool_calls"}]}
    items = [
        {"type": "reasoning", "summary": [{"text": "r"}], "encrypted_content": "e"},
        {"type": "message", "content": [{"type": "output_text", "text": "w"}]},
        {"type": "function_call", "call_id": "c", **function},
    ]
    openai = {"status": "completed", "output": items, "usage": usage}
    blocks = [
        {"type": "thinking", "thinking": "r", "signature": "s"},
        {"type": "text", "text": "w"},
        {"type": "tool_use", "id": "c", "name": "t", "input": {}},
    ]
    anthropic = {"content": blocks, "stop_reason": "tool_use", "usage": usage}
    parts = [
        {"text": "r", "thought": True},
        {"text": "w"},
        {"functionCall": {"name": "t", "args": {}}},
    ]
    gemini = {"candidates": [{"content": {"parts": parts}, "finishReason": "STOP"}]}
    vectors = {"data": [{"index": 0, "embedding": [0.5]}], "embeddings": [{"values": [0.5]}]}

    yield from map(json.dumps, (chat, openai, anthropic, gemini, vectors))
    yield stream(chat, chat | {"usage": usage}) + "data: [DONE]\n\n"
    yield stream(gemini, gemini | {"usageMetadata": {"promptTokenCount": 5}})
    yield stream(
        *({"type": "response.output_item.done", "item": item} for item in items),
        {"type": "response.completed", "response": openai},
    )
    yield stream(
        {"type": "message_start", "message": {"content": [], "usage": usage}},
        *(
            {"type": "content_block_start", "index": i, "content_block": b}
            for i, b in enumerate(blocks)
        ),
        {"type": "content_block_delta", "index": 2, "delta": {"partial_json": '{"A": 1}'}},
        {"type": "message_delta", "delta": {"stop_reason": "tool_use"}, "usage": usage},
        {"type": "message_stop"},
    )


def console():
    """Pairs of like crashes, and frames in the target itself, which stands for the kernel."""
    report = Path(__file__).parents[2].joinpath("docs/demo/repair/report.txt").read_text()
    for old, new in (("_peek", "_poke"), ("Read", "Write"), ("use-after-free", "out-of-bounds")):
        yield report + report.replace(old, new)

    listing = subprocess.check_output(["nm", "--print-size", "fuzz-console"], text=True)
    for _, size, _, name in (line.split() for line in listing.splitlines() if " kf_c" in line):
        frame = f"{name}+0x20/{int(size, 16):#x}"
        lines = (f"WARNING: CPU: 0 PID: 1 at a.c:1 {frame}", f"RIP: 0010:{frame}", "Call Trace:")
        lines += (f" {frame}", f" {frame} [module]")
        yield "".join(f"<4>[    1.000000] {line}\n" for line in lines) * 2


def dataset():
    date, diff = "2024-01-31T10:00:00Z", patch()[0]
    mail = {"message_id": "m@x", "from_addr": "A <a@x>", "date": date, "subject": "[PATCH] x"}
    mails = [mail | {"body": diff}, {"from": "b@x", "subject": "Re: x", "body": "Why?"}]
    versions = [
        {"version": 2, "subject": each, "diff": diff, "discussion": mails}
        for each in ("[PATCH] x", "y")
    ]
    crash = {"crash_report": "BUG: x", "c_reproducer": "c", "syz_reproducer": "s"}
    fix = {"hash": ID, "title": "x", "date": date, "patch_diff": patch()[-1]}
    flat = {"fix_commit_hash": ID, "final_patch_diff": diff, "first_crash_date": date, **crash}
    full = {"crashes": [crash], "fix_commits": [fix], "discussions": [{"messages": mails}]}
    for line in (
        flat | {"patch_evolution": versions},
        flat
        | {"patch_evolution": json.dumps(versions), "title": "\ud800", "fix_date": float("nan")},
        full | {"patch_versions": versions},
    ):
        yield json.dumps({"bug_id": "1", **line})


def names():
    specs = ("fs/*.c", ":(glob,icase)**/[a-o]pen.?", ":!fs/", ":/fs/../fs", ":(literal,top)fs")
    return [
        *(f"{spec}\nfs/open.c" for spec in specs),
        '"A, B" <a@x> (maintainer)\nA <b@x> <a@x>\n# remark\nB <c@x> C <d@x>\n',
        f"https://x/a.git/commit/?h=m&amp;id={ID}\nhttps://x/bug?extid=1",
        '\n#include "../c.h"\n#include <linux/d.h>\n.incbin "e"\n#define TRACE_INCLUDE_FILE f\n',
        "\nobj-$(CONFIG_A) += a.o b/ \\\n\t$(src)/c.o\ninclude $(srctree)/d/$(E)\n",
    ]


def review():
    """A series with a cover letter, and replies that give tags."""
    tags = f'Fixes: {ID[:12]} ("x")\nCc: stable@vger.kernel.org\nTested-by: A B <a@example.org>\n'
    credit = "Reported-by: syzbot+1a@syzkaller.appspotmail.com\n"
    credit += (
        "Closes: https://syzkaller.appspot.com/bug?extid=1a\nSigned-off-by: A B <a@example.org>\n"
    )
    checkpatch = "WARNING:LONG_LINE: too long\n#9: FILE: f:2:\n+x\n"

    def mail(subject, body):
        return (
            f"From {ID} Mon Sep 17 00:00:00 2001\nFrom: A B <a@example.org>\nTo: b@example.org\n"
            f"Message-ID: <{len(body)}@x>\nSubject: {subject}\n\n{body}\n"
        )

    rest = f"---\nv2: more\n f | 2 +-\n\n{patch()[0]}"
    fix = mail("[PATCH net v2 1/2] net: fix a leak", f"Why.\n\n{tags}{credit}{rest}")
    other = mail("[PATCH net v2 2/2] net: tidy", f"Why.\n{checkpatch}{rest}")
    cover = mail("[PATCH net v2 0/2] net: two", "Changes in v2:\n- more\n")
    return [fix, other, cover + fix + other, other + mail("Re: net: tidy", f"> Why.\n{tags}")]


revise = review
