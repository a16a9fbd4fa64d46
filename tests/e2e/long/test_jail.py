"""What a patch's Makefile cannot do, as root and as an ordinary user, and runs side by side."""

import json
import os
import random
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from pathlib import Path

import pytest
import support.cli
from support import BUILD
from support.cli import Kflow
from support.repo import Repo
from support.sandbox import Sandbox, shell

NOBODY = 65534


def become_nobody(box, top, monkeypatch):
    """The build tree may lie in root's home, so nobody gets a copy."""
    for part in ("bin", "libexec/kflow"):
        shutil.copytree(BUILD / part, top / "prefix" / part)
    (top / "prefix" / "lib" / "kflow" / "plugins").mkdir(parents=True)
    monkeypatch.setattr(support.cli, "KFLOW", top / "prefix" / "bin" / "kflow")
    subprocess.run(["chown", "-R", f"{NOBODY}:{NOBODY}", top], check=True)
    box.options = {"user": NOBODY, "group": NOBODY, "extra_groups": []}


@pytest.fixture(params=["self", "nobody"])
def sandbox(request, monkeypatch):
    if request.param == "nobody" and os.getuid() != 0:
        pytest.skip("this user is an ordinary one already")
    with tempfile.TemporaryDirectory() as name:
        top = Path(name)
        (top / "home").mkdir()
        repo = Repo.create(top / "repo")
        repo.commit({"a.c": "a\n", "gone": "soon\n"})
        repo.commit({"gone": None})
        box = Sandbox(Kflow(top / "home", cwd=top), repo)
        if request.param == "nobody":
            become_nobody(box, top, monkeypatch)
        yield box


def start(sandbox, request):
    process = sandbox.kflow.start("tool", "sandboxed", *sandbox.arguments(), "-", **sandbox.options)
    process.stdin.write(json.dumps({"Request": request}) + "\n")
    process.stdin.flush()
    return process


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def processes_naming(word):
    def names_it(path):
        try:
            return word.encode() in path.read_bytes()
        except OSError:
            return False

    return [path for path in Path("/proc").glob("[0-9]*/cmdline") if names_it(path)]


def test_reaches_no_home_environment_or_other_run(sandbox):
    assert sandbox.output("ls", Side="base") == "a.c\ngone\n"
    other = sandbox("echo private >/out/f; touch /tmp/left /src/left", Keep=True)["Layer"]
    sandbox.kflow.env["OPENAI_API_KEY"] = "not-a-real-key"
    hidden = [sandbox.kflow.home, sandbox.repo, sandbox.layers / other, "/etc/passwd", "/sys"]
    hidden += [Path.home(), "/tmp/left", "/src/left", "/src/gone", "/src/.git", "/out/f"]
    script = f"for path in {' '.join(map(str, hidden))}; do [ ! -e $path ] || echo $path; done"
    assert sandbox.output(script) == ""
    seen = sandbox.output("env; cat /proc/[0-9]*/environ 2>/dev/null || true")
    assert "not-a-real-key" not in seen and "KFLOW" not in seen and "HOME=/tmp" in seen
    assert sandbox.output("exec ls /proc/self/fd").split() == ["0", "1", "2", "3"]


def test_reaches_no_socket(sandbox):
    folder = sandbox.kflow.cwd / "granted"
    folder.mkdir()
    sandbox.kflow.configure(f"sandbox: {{folders: [{folder}]}}")
    with socket.create_server(("127.0.0.1", 0)) as tcp, socket.socket(socket.AF_UNIX) as local:
        local.bind(str(folder / "socket"))
        (folder / "socket").chmod(0o777)
        local.listen()
        for client in (
            f'INET->new("127.0.0.1:{tcp.getsockname()[1]}")',
            f'UNIX->new("{folder}/socket")',
        ):
            script = f"perl -MIO::Socket -e 'IO::Socket::{client} or print $!'"
            assert sandbox.output(script) == "Operation not permitted"
        for server in (tcp, local):
            server.setblocking(False)
            with pytest.raises(BlockingIOError):
                server.accept()


def test_has_no_privileges_and_changes_no_layer(sandbox):
    layer = sandbox("echo one >/out/f", Keep=True)["Layer"]
    assert sandbox.output("echo two >/out/f; echo b >a.c; cat /out/f", Layer=layer) == "two\n"
    assert sandbox.output("cat /out/f a.c", Layer=layer) == "one\na\n"

    status = sandbox.output("cat /proc/self/status")
    assert "CapEff:\t0000000000000000" in status and "Seccomp:\t2" in status
    attempts = ["unshare -U true", "touch /in/x", "touch /x", "test -w /usr/bin"]
    attempts += ["test -w /proc/sys/kernel/core_pattern", "mknod /out/null c 1 3"]
    attempts += ["chmod u+r /dev/null"]  # which has that mode anyway
    assert all(reply["Status"] for reply in sandbox.each([shell(one) for one in attempts]))


def test_cleans_up_after_an_unruly_command(sandbox):
    locked = "mkdir -p /out/a/b; touch /out/a/b/f; chmod 0 /out/a/b /out/a"
    deep = "cd /out; perl -e 'for (1..3000) { mkdir q(d); chdir q(d) }'"
    kept, too_deep, flood = sandbox.each(
        [shell(locked, Keep=True), shell(deep, Keep=True), shell("yes", Timeout=1)]
    )
    assert kept["Layer"] and "nested more than" in too_deep["error"]
    assert flood["TimedOut"] and len(flood["Output"]) < 70_000
    assert not list(sandbox.drafts.iterdir())
    sandbox.kflow("gc", "--all", **sandbox.options)
    assert not list(sandbox.layers.iterdir())


@pytest.mark.parametrize("ending", [signal.SIGKILL, signal.SIGINT])
def test_nothing_outlives_kflow(sandbox, ending):
    mark = f"86400.{os.getpid()}"
    script = f"setsid sleep {mark} & touch /out/started; sleep {mark}"
    with start(sandbox, shell(script, Key="k")) as process:
        wait_for(lambda: list(sandbox.drafts.glob("*/out/started")))
        assert processes_naming(mark)
        sandbox.kflow("gc", "--all", **sandbox.options)
        assert list(sandbox.drafts.glob("*/out/started")) and list(sandbox.layers.iterdir())
        process.send_signal(ending)
        assert process.wait(60) in (-signal.SIGKILL, 130)
    wait_for(lambda: not processes_naming(mark))
    sandbox.kflow("gc", **sandbox.options)
    assert not list(sandbox.drafts.iterdir())


def test_nothing_outlives_a_kill_during_setup(sandbox):
    mark = f"86401.{os.getpid()}"
    moments = random.Random(1)
    for _ in range(10):
        with start(sandbox, shell(f"sleep {mark}")) as process:
            wait_for(lambda: processes_naming(mark))
            time.sleep(moments.random() * 0.01)
            process.kill()
        wait_for(lambda: not processes_naming(mark))


def test_several_processes_build_a_key_once(sandbox):
    processes = [start(sandbox, shell("sleep 2; date +%N", Key="k")) for _ in range(4)]
    replies = [json.loads(process.communicate(timeout=120)[0])["Reply"] for process in processes]
    assert sorted(reply["Cached"] for reply in replies) == [False, True, True, True]
    assert len({reply["Output"] for reply in replies}) == 1


def test_shows_progress(sandbox):
    request = shell("for i in 1 2 3; do echo step $i; sleep 1.2; done", Progress="counting")
    _, errors = start(sandbox, request).communicate(timeout=120)
    assert "counting (0:" in errors and ": step " in errors


def random_tree(rng):
    """Maps paths to (mode, content). The names are few, so that trees clash in every way."""
    tree = {}
    for _ in range(rng.randrange(1, 9)):
        path = "/".join(rng.choices(["a", "a.b", "b c", "\udce9"], k=rng.randrange(1, 4)))
        if not any(f"{path}/".startswith(f"{p}/") or p.startswith(f"{path}/") for p in tree):
            tree[path] = (rng.choice(["100644", "100644", "100755", "120000"]), rng.choice("xy"))
    return tree


def test_any_series_of_trees_is_seen_as_git_checks_it_out(kflow, repo):
    rng, sandbox, layer = random.Random(7), Sandbox(kflow, repo), ""
    blobs = {text: repo.git("hash-object", "-w", "--stdin", stdin=text).strip() for text in "xy"}
    listing = "(find . ! -name .git -printf '%p %y %l\\n' -o -prune; find . -name .git -prune -o "
    listing += "-type f -perm -100 -print -o -type f -exec grep -Ha . {} +) | sort | cat -v"
    for _ in range(40):
        entries = (f"{m} {blobs[text]}\t{path}\n" for path, (m, text) in random_tree(rng).items())
        repo.git("rm", "-rfq", "--ignore-unmatch", ".")
        repo.git("update-index", "--index-info", stdin="".join(entries))
        repo.git("commit", "-qm", "Shuffle", "--allow-empty")
        repo.git("reset", "-q", "--hard")
        environment = {"PATH": os.environ["PATH"], "LC_ALL": "C"}
        wanted = subprocess.check_output(listing, shell=True, cwd=repo.path, env=environment)
        reply = sandbox(listing, Layer=layer, Keep=True)
        assert reply["Output"] == wanted.decode()
        layer = reply["Layer"]


@pytest.mark.skipif(not shutil.which("spatch"), reason="Coccinelle is not installed")
def test_coccinelle_edits_come_back(kflow, repo):
    source = "void f(void *p)\n{\n\tif (p)\n\t\tkfree(p);\n}\n"
    repo.commit({"fs/a.c": source, "fs/b.c": "int b;\n", "mm/c.c": source})
    request = {
        "Command": ["spatch", "--sp-file", "/in/rule.cocci", "--in-place", "--dir", "fs"],
        "Files": {"rule.cocci": "@@ expression E; @@\n- if (E) kfree(E);\n+ kfree(E);\n"},
        "Programs": ["spatch"],
        "TakeEdits": True,
    }
    edited, shown = Sandbox(kflow, repo).each([request, shell("cat fs/a.c")])
    assert edited["Edited"] == ["fs/a.c"], edited
    assert shown["Output"] == "void f(void *p)\n{\n\tkfree(p);\n}\n"
