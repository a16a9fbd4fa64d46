"""Which plugins kflow finds, which it skips, and what it remembers of them."""

import json
import os
import struct

from support.plugins import build_plugin, install_plugin, tiny_plugin

NOTE_NAME = b"\x01\0\0\0kflow\0\0\0"


def tools(kflow, **options):
    done = kflow("tools", "--json", **options)
    return {tool["name"]: tool for tool in json.loads(done.stdout)}, done.stderr


def with_note(plugin, abi, needs):
    before, after = plugin.read_bytes().split(NOTE_NAME)
    return before + NOTE_NAME + struct.pack("II", abi, needs) + after[8:]


def fields(*declarations):
    listed = ", ".join(f'KFLOW_FIELD({text}, "")' for text in declarations)
    return f".arguments = KFLOW_FIELDS({listed})"


def test_what_cannot_be_used_is_named_and_skipped(kflow):
    good = install_plugin(kflow, "good", tiny_plugin("good"))
    folder = good.parent
    sources = {
        "library": "int nothing_special;",
        "spaced": tiny_plugin("two words"),
        "dashed": tiny_plugin("dashed", fields('"a-b", KFLOW_INT')),
        "twice": tiny_plugin("twice", fields('"A", KFLOW_INT', '"A", KFLOW_BOOL')),
        "typed": tiny_plugin("typed", fields('"A", 77')),
        "uninit": tiny_plugin("uninit").replace("KFLOW_TOOL_INIT,", ""),
        "unlinked": tiny_plugin("unlinked", ".shape = gone", "json_t *gone();"),
        "dying": tiny_plugin(
            "dying", prelude="__attribute__((constructor)) void die(void) { abort(); }"
        ),
        "rival": tiny_plugin("good"),
    }
    for name, source in sources.items():
        build_plugin(folder, name, source)
    (folder / "future.so").write_bytes(with_note(good, 2, 0))
    (folder / "greedy.so").write_bytes(with_note(good, 1, 1 << 20))
    (folder / "foreign.so").write_bytes(good.read_bytes()[:18] + b"\x02\0" + good.read_bytes()[20:])
    (folder / "cut.so").write_bytes(good.read_bytes()[:1500])
    (folder / "text.so").write_text("INPUT(-lc)\n")
    (folder / "dangling.so").symlink_to("nowhere")
    os.mkfifo(folder / "pipe.so")
    (folder / "README").write_text("Not a plugin, and not called one.")

    found, warnings = tools(kflow)

    assert found["good"]["plugin"] == str(good) and "read-file" in found
    assert not found.keys() & sources.keys()
    for name, reason in {
        "library": "not a kflow plugin",
        "spaced": "'two words' cannot name a tool",
        "dashed": "'a-b' cannot name a field",
        "twice": "'A' is declared twice",
        "typed": "unknown type",
        "uninit": "lacks KFLOW_TOOL_INIT",
        "unlinked": "undefined symbol: gone",
        "dying": "SIGABRT",
        "rival": "duplicate name",
        "future": "ABI 2",
        "greedy": "newer kflow",
        "foreign": "another kind of machine",
        "cut": "",
        "text": "not a shared object",
        "dangling": "No such file",
        "pipe": "not a shared object",
    }.items():
        [line] = [line for line in warnings.splitlines() if f"/{name}.so: " in line]
        assert reason in line
    assert "README" not in warnings


def test_the_search_path(kflow, tmp_path):
    build_plugin(tmp_path, "here", tiny_plugin("good"))
    build_plugin(tmp_path / "sub", "rival", tiny_plugin("good"))
    build_plugin(kflow.home / "config" / "plugins", "mine", tiny_plugin("read-file"))

    found, warnings = tools(kflow, env={"KFLOW_PLUGIN_PATH": ":missing::"})
    assert "good" not in found, "an empty entry is not the current folder"
    assert f"{tmp_path}/missing" in warnings
    assert found["read-file"]["plugin"].endswith("config/plugins/mine.so")

    found, warnings = tools(kflow, env={"KFLOW_PLUGIN_PATH": "sub:sub/:sub/rival.so"})
    assert found["good"]["plugin"] == str(tmp_path / "sub" / "rival.so")
    assert "rival" not in warnings


def test_descriptions_are_cached_until_the_file_changes(kflow):
    # Its description differs in each process that loads it.
    source = tiny_plugin(
        "moody",
        ".description = pid",
        """#include <unistd.h>
        static char pid[16];
        __attribute__((constructor)) void note(void) { sprintf(pid, "%d", getpid()); }""",
    )
    install_plugin(kflow, "moody", source)

    def description():
        found, warnings = tools(kflow)
        assert not warnings
        return found["moody"]["description"]

    first = description()
    assert description() == first
    install_plugin(kflow, "moody", source)
    second = description()
    assert second != first

    entries = list((kflow.home / "cache" / "tools").iterdir())
    [entry] = [path for path in entries if "moody" in path.read_text()]
    for damaged in (entry.read_text().replace('"object"', "7"), "{\0"):
        entry.write_text(damaged)
        assert description().isdigit()
        assert json.loads(entry.read_text())["tools"][0]["arguments"]["type"] == "object"


def test_a_cache_that_cannot_be_written_does_no_harm(kflow):
    install_plugin(kflow, "good", tiny_plugin("good"))
    (kflow.home / "cache").write_text("a file where the folder should be")
    assert kflow("tool", "good").stdout == "{}\n"


def test_tools_shows_fields_and_needs(kflow):
    install_plugin(kflow, "veteran")
    text = kflow("tools", "veteran").stdout
    assert "File (string: a | b)  Which" in text
    assert "Weight (number, optional)" in text
    assert "Entries (list of object)  The tree\n            Path (string)" in text
    assert "Needs: read, edit" in text and "read-file" not in text
    assert "did you mean 'veteran'?" in kflow("tools", "vetran", status=2).stderr
