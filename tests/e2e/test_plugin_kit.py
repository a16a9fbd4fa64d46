"""What a plugin's author meets: the header, the template and the tutorial."""

import json
import re
import subprocess

import pytest
from support import BUILD, KFLOW, ROOT
from support.plugins import INCLUDE, SOURCES, install_plugin, tiny_plugin

HEADER = (INCLUDE / "kflow" / "plugin.h").read_text()
FROZEN = SOURCES / "abi-1"


def run(kflow, *command, env=None, **options):
    done = subprocess.run(
        command,
        cwd=kflow.cwd,
        env=kflow.env | (env or {}),
        text=True,
        capture_output=True,
        **options,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done


@pytest.mark.parametrize("language", [("-xc", "-std=c99"), ("-xc++", "-std=c++11")])
def test_the_header_compiles_alone(kflow, language):
    flags = ["-Wall", "-Wextra", "-pedantic", "-Werror", "-fsyntax-only", f"-I{INCLUDE}"]
    run(kflow, "clang", *language, *flags, "-", input="#include <kflow/plugin.h>\n")


def test_the_worker_exports_the_header_and_no_more(kflow):
    def declared(header):
        return set(re.findall(r"^KFLOW_API .*?(kflow_\w+)\(", header, re.MULTILINE))

    symbols = run(kflow, "nm", "-D", "--defined-only", BUILD / "libexec/kflow/worker").stdout
    exported = set(re.findall(r" (k(?:flow|f)_\w+)", symbols)) | {"kflow_plugin_tools"}
    assert exported == declared(HEADER) >= declared((FROZEN / "kflow/plugin.h").read_text())


def header_with_more_members(folder):
    text = HEADER
    for name in ("kflow_field", "kflow_tool"):
        text = text.replace(f"\n}} {name};", f"\nconst char *later[3];\n}} {name};")
    (folder / "kflow").mkdir()
    (folder / "kflow" / "plugin.h").write_text(text)
    return folder


@pytest.mark.parametrize("age", ["older", "newer"])
def test_a_plugin_built_against_another_header_works(kflow, repo, tmp_path, age):
    include = FROZEN if age == "older" else header_with_more_members(tmp_path)
    install_plugin(kflow, "veteran", include=include)
    repo.commit({"a": "text"})
    blob = repo.git("rev-parse", "HEAD:a").strip()

    answer, refusal = kflow.tools("veteran", [{"File": "a"}, {"File": "c"}], "--src", repo)
    [tool] = json.loads(kflow("tools", "--json", "veteran").stdout)

    assert answer == {"Text": "text", "Entries": [{"Path": "a", "Id": blob, "Mode": 0o100644}]}
    assert 'one of ["a","b"]' in refusal["error"]
    assert (tool["timeout"], tool["read_only"], tool["needs"]) == (42, True, ["read", "edit"])


def test_members_beyond_a_tools_size_are_not_read(kflow):
    members = ".size = offsetof(kflow_tool, flags), .timeout = 42"
    install_plugin(kflow, "short", tiny_plugin("short", members))
    assert json.loads(kflow("tools", "--json", "short").stdout)[0]["timeout"] == 300


def test_plugin_new_overwrites_nothing(kflow, tmp_path):
    (tmp_path / "taken").mkdir()
    assert "already exists" in kflow("plugin", "new", "taken", status=2).stderr
    assert "cannot name a tool" in kflow("plugin", "new", "../out", status=2).stderr
    assert "plugin new NAME" in kflow("plugin", "make", "x", status=2).stderr
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["home", "taken"]


def test_the_tutorial(kflow, repo):
    """Runs each `sh` block in one shell, and looks for each `text` block in what they print."""
    repo.commit({"lib/list.c": "int a;\n", "lib/tree.c": "/* TODO: balance */\n"})
    repo.commit({"lib/list.c": "int a;\n/* TODO: lock */\n/* TODO: free */\n"})
    (kflow.cwd / "linux").symlink_to(repo.path)
    page = (ROOT / "docs" / "plugin-tutorial.md").read_text()
    blocks = re.findall(r"^```(\w+)\n(.*?)^```$", page, re.MULTILINE | re.DOTALL)
    script = "".join(text for language, text in blocks if language == "sh")
    path = f"{KFLOW.parent}:{kflow.env['PATH']}"

    done = run(kflow, "sh", "-ec", script, env={"PATH": path})

    shown = [text for language, text in blocks if language == "text"]
    assert shown and [text for text in shown if text not in done.stdout] == []
    assert "warning" not in done.stderr
