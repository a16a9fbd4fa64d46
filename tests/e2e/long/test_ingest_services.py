"""ingest over HTTP. Every service is a stand-in, and no run is left with a public one."""

import gzip
import time
from types import SimpleNamespace

import pytest
from support.kernel_services import CHALLENGE, Cgit, FileHost, Lore, Patchwork, Syzbot
from support.lives import (
    AUTHOR,
    BUG,
    CRASH,
    CRASH_TITLE,
    HASH,
    TITLE,
    diff,
    dump,
    ingest,
    mail,
    mbox,
    outline,
    patch,
    query,
    record,
    reply,
    report,
    source_flags,
)

LONG_ID = "f" * 40
VERSIONS = [
    patch("one", 1, bug=None),
    reply("why", 2, "one", "Which lock?"),
    mail("cover", 3, AUTHOR, "[PATCH v2 0/1] demo: a fix", "Better now."),
    patch("two", 3, "PATCH v2 1/1", bug=None, below="cover"),
    reply("how", 4, "cover", "And the writers?", subject="[PATCH v2 0/1] demo: a fix"),
]
COMMIT = (
    f"From {HASH} Mon Sep 17 00:00:00 2001\nFrom: {AUTHOR}\nDate: Fri, 5 Jan 2024 00:00:00 +0000\n"
    f"Subject: {TITLE}\n\nAs merged.\n---\n 1 file changed\n\n{diff('merged();')}"
)


@pytest.fixture
def net(kflow):
    with Syzbot() as syzbot, Lore() as lore, Patchwork() as patchwork, Cgit() as cgit:
        lore.mails = [report(), *VERSIONS]
        cgit.patches["bpf/bpf", HASH] = COMMIT
        syzbot.texts = {"1": CRASH, "2": "int main() {}", "3": "read(0)"}
        crash = {
            "crash-report-link": "/text?tag=CrashReport&x=1",
            "c-reproducer": "/text?tag=ReproC&amp;x=2",
            "syz-reproducer": "/text?tag=ReproSyz&x=3",
        }
        link = f"{cgit.url}/torvalds/linux.git/commit/?id={HASH}"
        syzbot.bugs[BUG] = {
            "title": CRASH_TITLE,
            "id": LONG_ID,
            "first-crash": "2023-12-30T10:00:00.5Z",
            "fix-commits": [{"title": TITLE, "hash": HASH, "link": link}],
            "discussions": [f"{lore.url}/all/report@example.org/T/"],
            "crashes": [{"title": CRASH_TITLE}, crash],
        }
        flags = ["--lore", lore.url, "--patchwork", patchwork.url, "--cgit", cgit.url]
        flags += ["--pause", "0.001"]
        yield SimpleNamespace(
            syzbot=syzbot,
            lore=lore,
            patchwork=patchwork,
            cgit=cgit,
            fixed=f"{syzbot.url}/upstream/fixed",
            flags=flags,
            ingest=lambda *urls: ingest(kflow, *urls, flags=flags),
            fail=lambda url, status: (
                kflow("run", "ingest", *source_flags([url]), *flags, status=status).stderr
            ),
        )


def shown(kflow, name=BUG):
    return kflow.tool("show-bug", {"Id": name})


def test_a_whole_life_from_the_dashboard(kflow, net):
    assert net.ingest(net.fixed)["Bugs"] == 1
    bug = shown(kflow, LONG_ID)
    assert (bug["Id"], bug["CrashReport"], bug["Reported"]) == (BUG, CRASH, "2023-12-30T10:00:00Z")
    assert [each["Text"] for each in bug["Reproducers"]] == ["int main() {}", "read(0)"]
    assert outline(bug["Versions"]) == ["v1 one: why", "v2 two: how"]
    assert (bug["Fix"]["Description"], bug["Fix"]["Diff"]) == ("As merged.", diff("merged();"))
    trees = [path.partition(".git")[0] for _, path in net.cgit.log]
    assert trees == ["/torvalds/linux", "/netdev/net", "/netdev/net-next", "/bpf/bpf"]
    assert not net.patchwork.log

    before, requests = dump(kflow), len(net.syzbot.log)
    assert net.ingest(net.fixed)["ChangedBugs"] == 0
    assert len(net.syzbot.log) == requests + 1
    net.ingest(f"{net.syzbot.url}/bug?extid={BUG}")
    assert dump(kflow) == before


def test_patchwork_supplies_what_lore_lacks(kflow, net):
    net.lore.mails = [report()]
    reviews = [reply(f"review{n}", 2, "one", f"Point {n} is wrong.") for n in range(5)]
    others = [[patch(f"other{n}", 1, title=f"{TITLE} file {n}", bug=None)] for n in range(4)]
    net.patchwork.patches = [*others, [patch("one", 1, bug=None), *reviews]]
    assert net.ingest(net.fixed)["Mails"] == 7
    assert outline(shown(kflow)["Versions"]) == ["v1 one: review0 review1 review2 review3 review4"]


def test_each_service_as_a_source(kflow, net):
    net.lore.mails.append(patch("a/b%c", 9, title="demo: odd id"))
    net.patchwork.patches = [[patch(f"listed{n}", 1, title=f"demo: {n}")] for n in range(6)]
    for url, member, count in [
        (f"{net.lore.url}/r/why@example.org", "NewMails", 2),
        (f"{net.lore.url}/demo/a%2Fb%25c@example.org/T/#u", "NewMails", 1),
        (f"{net.lore.url}/all/?q=s%3A%22a+fix%22", "NewMails", 2),
        (f"{net.patchwork.url}/project/demo/patch/listed3@example.org/", "NewMails", 1),
        (f"{net.patchwork.url}/api/1.2/patches/", "NewMails", 5),
        (f"{net.cgit.url}/bpf/bpf.git/commit/?id={HASH}", "NewCommits", 1),
    ]:
        assert net.ingest(url)[member] == count, url


def test_the_stated_rate_is_kept(kflow, net):
    net.syzbot.rate = (2, 1)
    net.ingest(net.fixed)
    assert [status for status, _ in net.syzbot.log] == [200, 200, 429, 200, 200, 200]
    assert shown(kflow)["CrashReport"] == CRASH


def test_a_request_a_second_by_default(kflow, net):
    start = time.monotonic()
    urls = [f"{net.lore.url}/all/{name}@example.org/" for name in ("one", "two")]
    ingest(kflow, *urls, flags=net.flags[:-2])
    assert time.monotonic() - start >= 1


def test_retry_after_and_passing_errors(net):
    net.lore.faults = [(503, {"Retry-After": "0.3"}, ""), (502, {}, "")]
    start = time.monotonic()
    assert net.ingest(f"{net.lore.url}/all/one@example.org/")["Mails"] == 2
    assert time.monotonic() - start >= 0.3

    net.lore.faults = [(429, {"Retry-After": "86400"}, "")]
    assert "limits the rate" in net.fail(f"{net.lore.url}/all/two@example.org/", 1)


def test_a_bot_page_is_reported_and_tried_again_next_time(kflow, net):
    for extid in ("1" * 20, "2" * 20, "3" * 20):
        net.syzbot.bugs[extid] = net.syzbot.bugs[BUG] | {"id": extid * 2, "title": extid}
    net.lore.faults = [CHALLENGE] * 100
    counts = net.ingest(net.fixed)
    assert (counts["Bugs"], counts["Mails"], counts["Broken"]) == (4, 0, 0)
    assert counts["Unanswered"] and "blocked" in counts["Notes"][0]
    assert len(net.lore.log) == 3
    assert "blocked" in net.fail(f"{net.lore.url}/all/one@example.org/", 1)

    net.lore.faults = []
    assert net.ingest(net.fixed)["Unanswered"] == 0
    assert len(shown(kflow)["Versions"]) == 2


def test_what_syzbot_refuses(net):
    net.syzbot.faults = [None, (307, {"Location": "/login"}, ""), CHALLENGE]
    counts = net.ingest(net.fixed)
    assert (counts["Bugs"], counts["Broken"]) == (0, 1)
    assert "status 500" in net.fail(f"{net.syzbot.url}/bug?extid=abc", 1)
    assert "not found" in net.fail(f"{net.lore.url}/all/none@example.org/", 2)
    net.syzbot.bugs = {}
    assert net.ingest(net.fixed)["Broken"] == 0


def test_a_service_can_be_turned_off(kflow, net):
    net.flags += ["--lore", "", "--patchwork", "", "--cgit", ""]
    net.ingest(net.fixed)
    assert not net.lore.log and not net.cgit.log and not net.patchwork.log
    assert (shown(kflow)["Fix"]["Hash"], shown(kflow)["Fix"]["Diff"]) == (HASH, "")


@pytest.mark.parametrize("most", [None, 100])
def test_a_file_is_downloaded(kflow, net, most):
    with FileHost() as host:
        host.most = most
        host.content = gzip.compress(
            "".join(record(bug_id=f"{n:020}") for n in range(300)).encode()
        )
        assert net.ingest(f"{host.url}/bugs.jsonl.gz")["Bugs"] == 300
        assert len(host.log) > 2 if most else len(host.log) == 2


def test_a_download_that_breaks_off_keeps_whole_mails(kflow, net):
    with FileHost() as host:
        host.most = 300_000
        mails = [patch(f"n{n}", 1, text="Long. " * 9000, bug=None) for n in range(20)]
        host.content = mbox(mails).encode()
        host.faults = [None, *[(500, {}, "")] * 3]
        assert "status 500" in net.fail(f"{host.url}/blob", 1)
        assert query(kflow, "SELECT count(*), min(diff) FROM messages") == [(5, diff())]
        assert net.ingest(f"{host.url}/blob")["NewMails"] == 15
