"""Sandboxed commands in a VM. Under emulation each takes a boot, so there are few."""

import json
import os
from pathlib import Path

import pytest
from support.kernel import edit
from support.vm import distribution_kernel, new_kflow, small_kernel


@pytest.fixture
def kflow(tmp_path):
    kflow = new_kflow(tmp_path)
    kflow.configure(json.dumps({"sandbox": {"guest_kernel": str(distribution_kernel())}}))
    return kflow


def run(kflow, kind, *options, **request):
    options = ["--sandbox", kind, *options]
    answer = kflow.tool("vm-sandbox", {"Request": request}, *options, timeout=1800)
    return answer.get("Reply") or pytest.fail(answer["error"])


def test_an_object_is_compiled(kflow, linux, tmp_path):
    built, _ = small_kernel(kflow, linux)
    marker = 'const char kflow_marker[] = "made in a VM";\n'
    patch = tmp_path / "patch"
    patch.write_text(edit(linux, {"lib/ctype.c": ("const unsigned", f"{marker}const unsigned")}))
    # Kbuild's own command for it. Going through make would take minutes under emulation.
    script = "eval \"$(sed -n '1s/^[^=]*= //p' lib/.ctype.o.cmd)\""
    reply = run(
        kflow,
        "vm",
        *["--src", linux, "--patch", patch],
        Command=["sh", "-ec", script],
        Folder="/out",
        Layer=built["Layer"],
        Keep=True,
        Locate=["lib/ctype.o"],
        Timeout=1500,
    )
    assert reply["Status"] == 0 and reply["Sandbox"].startswith("vm ("), reply
    assert b"made in a VM" in Path(reply["Paths"]["lib/ctype.o"]).read_bytes()


def test_only_a_layer_comes_out(kflow, tmp_path):
    place = {"Side": "none", "Folder": "/out"}
    first = "mkdir old new; touch gone kept old/a new/b"
    second = "rm -r old; mkdir old; touch old/c"
    layer = ""
    for script in [first, second]:
        layer = run(kflow, "jail", Command=["sh", "-ec", script], Layer=layer, Keep=True, **place)
        layer = layer["Layer"]

    tools = tmp_path / "tools"
    tools.mkdir()
    (tools / "granted").write_text("granted\n")
    (tmp_path / "private").write_text("")
    config = {"guest_kernel": str(distribution_kernel()), "folders": [str(tools)]}
    kflow.configure(json.dumps({"sandbox": config}))
    script = f"""
        echo old/*; read -r line <{tools}/granted; echo $line
        [ -e {tmp_path}/private ] || [ -e {kflow.home} ] || echo no other files
        (: >{tools}/new) 2>/dev/null || echo read-only
        while read -r name _; do case $name in *:) echo $name; esac; done </proc/net/dev
        rm -r gone new; mkdir new; echo data >new/d; chmod 750 new/d; touch -d @1000 new/d
        ln -s new/d link
        exit 7
    """
    reply = run(kflow, "vm", Command=["sh", "-c", script], Layer=layer, Keep=True, **place)
    assert (reply["Status"], reply["Output"]) == (
        7,
        "old/c\ngranted\nno other files\nread-only\nlo:\n",
    )
    assert os.listdir(tools) == ["granted"]

    listing = ["sh", "-c", "find . ! -type d | sort; cat link; stat -c '%a %Y' new/d"]
    after = run(kflow, "jail", Command=listing, Layer=reply["Layer"], **place)
    assert after["Output"].split() == [
        "./kept",
        "./link",
        "./new/d",
        "./old/c",
        "data",
        "750",
        "1000",
    ]
