"""The code is laid out as docs/architecture.md says, and the core knows nothing about kernels."""

import json
import re

from support import ROOT

PAGE = (ROOT / "docs" / "architecture.md").read_text()
ROWS = re.findall(r"^\| `(core/\w+|sandbox)` \|.*\|(.*)\|$", PAGE, re.M)

OF_KERNELS = re.compile(
    r"K[ACM]SAN|UBSAN|lockdep|Kconfig|Kbuild|defconfig|vmlinux|bzImage|MAINTAINERS|checkpatch"
    r"|\"CONFIG_|syzbot|syzkaller|reproducer|kernel\.org|KF_LORE|rdinit|Call Trace"
    r"|\b(arch|drivers|scripts|Documentation)/"
)
# The formats that the page owns up to.
EXCEPTIONS = {
    "core/workspace/patch/remote.c",
    "core/cli/import.c",
    "core/viewer/web/console.js",
}


def sources(folder):
    """The code of each file, without its comments."""
    for path in sorted((ROOT / folder).rglob("*")):
        if path.suffix in (".c", ".h", ".js"):
            code = re.sub(r"(?s:/\*\s.*?\*/)|(?m:(^|\s)// .*)", "", path.read_text())
            yield str(path.relative_to(ROOT)), code


def included_folders(code):
    """Such as "model", or "lib/mbox" for a library of the plugins'."""
    return set(re.findall(r'#include "((?:lib/)?\w+)/', code))


def test_the_page_has_every_folder():
    folders = {f"core/{path.parent.name}" for path in ROOT.glob("core/*/*.c")}
    assert {folder for folder, _ in ROWS} == folders | {"sandbox"}


def test_dependencies_point_one_way():
    names = [folder.removeprefix("core/") for folder, _ in ROWS]
    strays = []
    for place, (folder, uses) in enumerate(ROWS):
        listed = names[place:] if "All below" in uses else re.findall("`(.*?)`", uses)
        for path, code in sources(folder):
            extra = included_folders(code) - {"base", names[place], *listed}
            strays += [f"{path} includes {name}" for name in extra]
    assert strays == []


def test_the_core_knows_nothing_about_kernels():
    assert {path for path, code in sources("core") if OF_KERNELS.search(code)} == EXCEPTIONS


def test_the_core_names_no_tool_but_the_one_that_ends_an_agent(kflow):
    tools = {tool["name"] for tool in json.loads(kflow("tools", "--json").stdout)}
    quoted = {word for _, code in sources("core") for word in re.findall(r'"([\w-]+)"', code)}
    assert quoted & tools == {"set-results"}
