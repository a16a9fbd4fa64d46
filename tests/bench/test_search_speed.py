"""grepper and its index on the Linux tree, beside git grep, ripgrep and codesearch."""

import contextlib
import functools
import json
import os
import random
import re
import select
import shutil
import signal
import statistics
import subprocess
import time
from pathlib import Path

import pytest
from support.cli import Kflow
from support.repo import GIT_ENV, Repo
from support.search import index_folder

WHOLE_TREE = r"""
xive_provision_queue
l2tp_session_get_by_ifname
nft_trans_elem_set
hci_conn_hash_lookup_ba
no_such_function_anywhere
CONFIG_KASAN_HW_TAGS
unregister_netdevice: waiting for
kmalloc
rcu_read_lock
struct sk_buff \*skb
l2tp_(tunnel|session)_register
ext4_(get|put)_group_(desc|info)
sock_orphan|sk_common_release|inet_csk_prepare_forced_close
(spin|mutex)_(un)?lock.*->ioctl_lock
^int tcp_v4_rcv\(
^static .* nf_tables_newrule\(
^struct io_ring_ctx \{
^#define\s+MAX_SKB_FRAGS
^config USB_GADGET$
\bput_pid_ns\b
\<vma_merge\(
EXPORT_SYMBOL(_GPL)?\(skb_clone\)
SYSCALL_DEFINE[0-9]\(io_uring_\w+
\.release\s*=\s*\w+_sock_release
->sk_user_data\s*=
obj-\$\(CONFIG_L2TP\w*\)
\w+_get_unless_zero\(&\w+->ref\)
WARN_ON(_ONCE)?\(.*skb->len
[Uu]se.after.free
TODO|FIXME
""".strip().split("\n")
# The index cannot help with these. They count in the mean all the same.
WITHOUT_TRIGRAMS = [".", "^$", "@~", "[0-9]{40}", r"^\s{30}[A-Z]{25}\b", r"[a-z]{45}\("]
WITH_PATH = [
    ("kfree", "mm/slub.c"),
    (".", "mm/slub.c"),
    ("sock_put", "net/l2tp"),
    (r"mutex_(lock|unlock)\(", "fs/ext4"),
    (r"struct page \*", "include/linux"),
    ("usb_submit_urb", "drivers"),
    ("refcount_t", "*.h"),
    ("unsafe", "*.rs"),
]
# A peer that takes longer is counted at this, which can only lower kflow's ratios.
PATIENCE = 5


def median_ms(function):
    """Of up to 15 runs, as many as start within 0.6 s."""
    times = []
    while len(times) < 15 and sum(times) < 0.6:
        start = time.perf_counter()
        function()
        times.append(time.perf_counter() - start)
    return statistics.median(times) * 1000


@pytest.fixture(scope="module")
def place(tmp_path_factory):
    folder = tmp_path_factory.mktemp("search")
    yield folder
    shutil.rmtree(folder)


def start_peer(command, linux, place):
    # git is at its fastest in the C locale.
    env = GIT_ENV | {"LC_ALL": "C", "CSEARCHINDEX": str(place / "csearchindex")}
    quiet = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    return subprocess.Popen(command, cwd=linux.path, env=env, **quiet)


def finish(process, patience=600):
    """Drains its output. Returns its status, and the peak MB of it or any child."""
    deadline = time.monotonic() + patience
    with process.stdout as pipe:
        while (left := deadline - time.monotonic()) > 0:
            if select.select([pipe], [], [], left)[0] and not os.read(pipe.fileno(), 1 << 20):
                break
        else:
            process.kill()
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    return process.returncode, usage.ru_maxrss / 1000


def start_kflow(kflow, *args):
    return kflow.start("tool", *args, stdin=subprocess.DEVNULL, stderr=subprocess.DEVNULL)


def cost(start):
    began = time.perf_counter()
    status, megabytes = finish(start())
    assert status == 0
    return time.perf_counter() - began, megabytes


@pytest.fixture(scope="module")
def built(linux, place):
    """A kflow with the index, and the seconds and MB that it and cindex took."""
    kflow = Kflow(place / "home", place)
    linux.git("grep", "-q", "to warm the page cache", check=False)
    theirs = cost(lambda: start_peer(["cindex", "."], linux, place))
    ours = cost(lambda: start_kflow(kflow, "index-tree", "--src", linux))
    os.sync()
    return kflow, ours, theirs


def test_building(built, place):
    kflow, ours, theirs = built
    sizes = {file: file.stat().st_size / 1e6 for file in index_folder(kflow).iterdir()}
    content = sum(size for file, size in sizes.items() if file.suffix == ".content")
    index = sum(sizes.values()) - content

    print(f"\nindex-tree: {ours[0]:.1f} s, {ours[1]:.0f} MB at most", end=", ")
    print(f"{index:.0f} MB beside {content:.0f} MB of content")
    print(f"cindex: {theirs[0]:.1f} s, {theirs[1]:.0f} MB at most", end=", ")
    print(f"{(place / 'csearchindex').stat().st_size / 1e6:.0f} MB")
    assert ours[0] < 2 * theirs[0] and ours[1] < theirs[1] and index <= 200


def ask(session, call):
    print(json.dumps(call), file=session.stdin, flush=True)
    return session.stdout.readline()


def peer_commands(expression, path, linux):
    """Their dialects lack \\<, and each has its own way to name paths."""
    perl = expression.replace(r"\<", r"\b")
    glob = path.startswith("*")
    files = re.escape(path[1:]) + "$" if glob else re.escape(f"{linux}/{path}")
    return {
        "git grep": ["git", "grep", "-E", "-n", "-p", "-C1", "-e", expression, "--", path or "."],
        "rg": ["rg", "--no-ignore", "-n", "-C1", "-e", perl]
        + (["-g", path, "."] if glob else [path or "."]),
        "csearch": ["csearch", "-n", *(["-f", files] if path else []), "--", perl],
    }


def measure(kflow, session, linux, place, expression, path):
    call = {"Expression": expression, "PathPrefix": path}
    answer = json.loads(ask(session, call))
    assert "Output" in answer or answer["error"].startswith("no matches"), answer

    def run(start, statuses):
        assert finish(start(), PATIENCE)[0] in statuses, call

    args = "grepper", "--src", linux, json.dumps(call)
    row = {
        "in a run": median_ms(lambda: ask(session, call)),
        "process": median_ms(lambda: run(lambda: start_kflow(kflow, *args), ["error" in answer])),
    }
    for name, command in peer_commands(expression, path, linux).items():
        start = functools.partial(start_peer, command, linux, place)
        row[name] = median_ms(functools.partial(run, start, [0, 1, -signal.SIGKILL]))
    return row, "[Output truncated" in answer.get("Output", "")


def print_means(title, rows):
    means = {name: statistics.geometric_mean(row[name] for row in rows) for name in rows[0]}
    ratios = [means["git grep"] / means[name] for name in ("in a run", "process")]
    print("".join(f"{mean:10.1f}" for mean in means.values()), f" {title} ({len(rows)}):", end=" ")
    print(f"{ratios[0]:.0f} and {ratios[1]:.1f} times faster than git grep")
    return ratios


def test_searching(built, linux, place):
    kflow = built[0]
    searches = [(expression, "") for expression in WHOLE_TREE + WITHOUT_TRIGRAMS] + WITH_PATH
    rows, complete = {}, []

    print("\nms: in a run, process, git grep, rg, csearch; * if grepper stops at 500 lines")
    with kflow.start("tool", "grepper", "--src", linux, "-") as session:
        for search in searches:
            rows[search], cut = measure(kflow, session, linux, place, *search)
            complete += [] if cut or search[1] else [rows[search]]
            print("".join(f"{ms:10.1f}" for ms in rows[search].values()), " *"[cut], *search)

    whole = [row for (_, path), row in rows.items() if not path]
    in_a_run, as_a_process = print_means("geometric mean, whole tree", whole)
    print_means("those of them that print all", complete)
    print_means("with a path", [rows[search] for search in WITH_PATH])
    assert in_a_run >= 40 and as_a_process >= 10
    assert not [search for search, row in rows.items() if row["process"] > row["git grep"]]


def test_the_first_search_after_a_commit_of_100_files(built, linux, place):
    clone = Repo(place / "clone")
    linux.git("clone", "-q", "--shared", "--no-checkout", ".", clone)
    clone.git("read-tree", "HEAD")
    paths = random.Random(1).sample(linux.git("ls-files", "*.c").split(), 100)
    clone.write({path: (linux.path / path).read_bytes() + b"int newly_added;\n" for path in paths})
    clone.git("add", "-f", *paths)
    clone.git("commit", "-q", "-m", "Change 100 files")

    times = []
    for _ in range(2):
        start = time.perf_counter()
        answer = built[0].tool("grepper", {"Expression": r"int newly_added;"}, "--src", clone)
        times.append(time.perf_counter() - start)
        assert answer["Output"].count(":int newly_added;") == 100

    print(f"\nafter a commit of 100 files: {times[0]:.3f} s, then {times[1]:.3f} s")
    assert times[0] < 1


def private_megabytes(pid):
    """What a process has to itself: mapped files are shared, but their page tables are not."""
    status = Path(f"/proc/{pid}/status").read_text()
    return sum(map(int, re.findall(r"(?:RssAnon|VmPTE):\s*(\d+)", status))) / 1000


def test_memory_of_200_runs(built, linux):
    with contextlib.ExitStack() as stack:
        sessions = [
            stack.enter_context(built[0].start("tool", "grepper", "--src", linux, "-"))
            for _ in range(200)
        ]
        for expression in WHOLE_TREE[::3]:
            for session in sessions:
                print(json.dumps({"Expression": expression}), file=session.stdin, flush=True)
            assert len({session.stdout.readline() for session in sessions}) == 1
        workers = [
            Path(f"/proc/{session.pid}/task/{session.pid}/children").read_text().strip()
            for session in sessions
        ]
        total = sum(map(private_megabytes, workers))

    print(f"\n200 workers that have searched: {total:.0f} MB beside the files that they share")
    assert total < 200 * 8
