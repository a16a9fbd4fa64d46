"""The sandbox service on tiny trees. long/test_jail.py has what takes seconds."""

import json

import pytest
from support.plugins import SOURCES, install_plugin
from support.sandbox import Sandbox, shell

MAKEFILE = """\
all: /out/a.o /out/b.o
/out/%.o: %.c
\t@cp $< $@; echo made $*
"""


@pytest.fixture
def sandbox(kflow, repo):
    repo.commit({"Makefile": MAKEFILE, "a.c": "a1\n", "b.c": "b1\n", "d/e/f": "f\n"})
    return Sandbox(kflow, repo)


def test_runs_a_command_with_files_in_and_out(sandbox):
    reply = sandbox(
        "cat a.c /in/x/y; echo $V >&2; echo kept >/out/r; ln -s /etc/passwd /out/link; exit 3",
        Files={"x/y": "in\n"},
        Env={"V": "a b"},
        Read=["r", "link", "absent"],
    )
    assert (reply["Status"], reply["Output"]) == (3, "a1\nin\na b\n")
    assert (reply["Files"], reply["Layer"], reply["Sandbox"]) == ({"r": "kept\n"}, "", "jail")
    assert not list(sandbox.drafts.iterdir())


def test_sees_each_side_and_never_the_checkout(sandbox):
    sandbox.repo.commit({"a.c": "a2\n", "d/e/f": None, "b.c": None, "b.c/new": "n\n"})
    sandbox.repo.write({"a.c": "uncommitted\n"})
    listing = "find . -mindepth 1 | sort | xargs; cat a.c || true"
    sides = sandbox.each([shell(listing, Side=side) for side in ("base", "current", "none")])
    assert sides[0]["Output"] == "./Makefile ./a.c ./b.c ./d ./d/e ./d/e/f\na1\n"
    assert sides[1]["Output"] == "./Makefile ./a.c ./b.c ./b.c/new\na2\n"
    assert sides[2]["Output"].startswith("\ncat: ")
    assert len(list(sandbox.layers.iterdir())) == 1, "one export serves all three"


def test_a_changed_or_reverted_file_is_rebuilt_and_no_other(sandbox):
    def make(layer, command="make"):
        return sandbox(f"{command}; cat /out/a.o", Layer=layer, Keep=True)

    # Objects from a clock that ran ahead must not hide a change either.
    first = make("", "make -s >/dev/null; touch -d '+1 hour' /out/a.o")
    assert make(first["Layer"], "make -s 2>/dev/null")["Output"] == "a1\n"
    sandbox.repo.commit({"a.c": "a2\n"})
    second = make(first["Layer"], "make 2>/dev/null")
    assert second["Output"] == "made a\na2\n"
    sandbox.repo.commit({"a.c": "a1\n"})
    assert make(second["Layer"], "make 2>/dev/null")["Output"] == "made a\na1\n"


def test_a_change_stays_new_until_it_is_built(sandbox):
    built = sandbox("make", Keep=True)["Layer"]
    sandbox.repo.commit({"b.c": "b2\n"})
    idle = sandbox("cat /in/.changed", Layer=built, Keep=True)
    assert idle["Output"] == "b.c\n"
    assert sandbox.output("cat /in/.changed; make", Layer=idle["Layer"]) == "made b\n"


def test_a_key_caches_success_for_its_own_plugin(sandbox):
    source = '#define NAME "other"\n#define NEEDS KFLOW_NEEDS_SANDBOX\n'
    install_plugin(sandbox.kflow, "other", source + (SOURCES / "sandboxed.c").read_text())
    good, bad = shell("date +%N", Key="k"), shell("false", Key="k")
    absent, first, again, _, failed = sandbox.each(
        [good | {"CachedOnly": True}, good, good, bad, bad]
    )
    assert absent == {"Cached": False}
    assert again == first | {"Cached": True} and not first["Cached"]
    assert not failed["Cached"]

    other, edit = sandbox.each([good, shell("true", TakeEdits=True)], tool="other")
    assert not other["Cached"] and other["Layer"] != first["Layer"]
    assert "KFLOW_NEEDS_EDIT" in edit["error"]


def test_a_new_commit_starts_from_the_nearest_layer(sandbox):
    def build():
        return sorted(sandbox.output("make", Key="k", Nearest=True).splitlines())

    assert build() == ["made a", "made b"]
    sandbox.repo.commit({"a.c": "a2\n", "b.c": "b2\n"})
    assert build() == ["made a", "made b"]
    sandbox.repo.commit({"a.c": "a1\n", "b.c": "b1\n", "d/e/f": "g\n"})
    assert build() == ["make: Nothing to be done for 'all'."]


def test_files_resolve_through_a_stack(sandbox):
    lower = sandbox("mkdir d o; touch gone d/kept o/old", Folder="/out", Keep=True)["Layer"]
    names = ["gone", "d/kept", "o/old", "o/new", "up/passwd", "d"]
    script = "rm -r gone o; mkdir o; touch o/new; ln -s /etc up"
    reply = sandbox(script, Folder="/out", Layer=lower, Keep=True, Locate=names)
    assert reply["Paths"] == {
        "d/kept": f"{sandbox.layers}/{lower}/out/d/kept",
        "o/new": f"{sandbox.layers}/{reply['Layer']}/out/o/new",
    }
    assert (sandbox.layers / lower / "out" / "gone").exists()


def test_takes_changes_back_only_when_asked_and_successful(sandbox):
    change = (
        "echo a9 >a.c; touch Makefile; rm -r d b.c; mkdir d; ln -s ../a.c d/l; cp a.c x; chmod +x x"
    )
    show = shell("find . ! -type d -printf '%p %y %m\\n' | sort; cat a.c")
    before, _, _, unchanged, taken, after = sandbox.each(
        [
            show,
            shell(change),
            shell(change + "; false", TakeEdits=True),
            show,
            shell(change, TakeEdits=True),
            show,
        ]
    )
    assert unchanged["Output"] == before["Output"]
    assert taken["Edited"] == ["a.c", "b.c", "d/e/f", "d/l", "x"]
    assert after["Output"] == "./Makefile f 644\n./a.c f 644\n./d/l l 777\n./x f 755\na9\n"
    assert sandbox.repo.git("status", "--porcelain") == ""


def test_bounds_output_and_time(sandbox):
    cut, slow, missing = sandbox.each(
        [
            shell("seq 100000", OutputLimit=20),
            shell("sleep 100", Timeout=0.2, Keep=True),
            {"Command": ["no-such-program"]},
        ]
    )
    assert cut["Output"] == "1\n2\n3\n4\n5\n\n[588875 bytes are left out]\n99\n100000\n"
    assert (slow["TimedOut"], slow["Status"], slow["Layer"]) == (True, 124, "")
    assert missing["Status"] == 127


def test_refuses_bad_requests(sandbox, tmp_path):
    cases = [
        ({"Command": []}, "must name a program"),
        (shell("true", Comand=1), "Comand"),
        (shell("true", Files={"../x": ""}), "not a plain relative path"),
        (shell("true", Read=["/etc/passwd"]), "not a plain relative path"),
        (shell("true", Env={"A=B": ""}), "is no name"),
        (shell("x" * 200_000), "use Files"),
        (shell("true", Layer="../layers"), "is not in the cache"),
        (shell("true", Folders=[str(tmp_path)]), "sandbox.folders"),
        (shell("true", Programs=["no-such-program"]), "no program 'no-such-program'"),
        (shell("true", Nearest=True), "need a Key"),
        (shell("true", TakeEdits=True, Side="base"), "current Side"),
    ]
    for reply, (_, message) in zip(sandbox.each([r for r, _ in cases]), cases, strict=True):
        assert message in reply["error"]


def test_a_granted_folder_is_read_only_and_hides_kflow(sandbox, tmp_path):
    tool = tmp_path / "bin" / "checker"
    tool.parent.mkdir()
    tool.write_text("#!/bin/sh\necho checked\n")
    tool.chmod(0o755)
    sandbox.kflow.configure(f"sandbox: {{folders: [{tmp_path}]}}")
    script = f"checker; ls {sandbox.kflow.home}/cache; ! touch {tool} 2>/dev/null"
    assert sandbox.output(script, Programs=["checker"]) == "checked\n"


def test_says_why_there_is_no_jail(sandbox, tmp_path):
    bwrap = tmp_path / "bwrap"
    sandbox.options["env"] = {"PATH": str(tmp_path)}
    assert "install the package bubblewrap" in sandbox("true", Side="none")["error"]
    bwrap.write_text("#!/bin/sh\necho 'bwrap: No permissions to create new namespace'; exit 1\n")
    bwrap.chmod(0o755)
    error = sandbox("true", Side="none")["error"]
    assert "No permissions" in error and "user.max_user_namespaces" in error


def test_evicts_the_least_recently_used(sandbox):
    def fill(key, **fields):
        return sandbox("head -c 1000000 /dev/zero >/out/f", Key=key, **fields)

    sandbox.kflow.configure("sandbox: {cache_gb: 0.0025}")
    old, idle = fill("old")["Layer"], fill("idle")["Layer"]
    assert fill("old")["Cached"]
    new = fill("new")["Layer"]
    assert [(sandbox.layers / name).exists() for name in (old, idle, new)] == [True, False, True]

    (sandbox.layers / new / "layer.json").write_text('{"format": 99}')
    assert json.loads(sandbox.kflow("gc", "--json").stdout)["Removed"] == 1
    assert "Layers kept:    0" in sandbox.kflow("gc", "--all").stdout
    assert not list(sandbox.layers.iterdir())
