"""--patch with a URL or a Message-ID."""

import pytest
from support.kernel_services import CHALLENGE, FileHost, Lore
from support.lives import AUTHOR, diff, mail, patch, reply


@pytest.fixture
def lore(kflow, repo):
    repo.commit({"fs/demo/read.c": "{\n}\n", "mm/core.c": "{\n}\n"})
    mails = [
        patch("o/ne", 1, change=diff("first();")),
        reply("why", 2, "o/ne", "Why?"),
        mail("cover", 3, AUTHOR, "[PATCH v2 0/2] demo: fixes", "Better.", "o/ne"),
        patch("a", 3, "PATCH v2 1/2", change=diff("second();"), below="o/ne cover"),
        patch(
            "b", 3, "PATCH v2 2/2", "mm: b", change=diff("b();", "mm/core.c"), below="o/ne cover"
        ),
    ]
    with Lore(mails) as archive:
        kflow.env["KFLOW_LORE"] = archive.url
        kflow.cwd = repo.path
        yield archive


def read(kflow, name, status=0):
    return kflow("tool", "read-patch-diff", "--patch", name, "{}", status=status)


def test_the_version_that_is_named(kflow, lore):
    lore.faults = [(429, {"Retry-After": "0"}, "")]
    first = read(kflow, "<o/ne@example.org>")
    assert "first" in first.stdout and "second" not in first.stdout
    for name in ("a@example.org", f"{lore.url}/r/why@example.org"):
        text = read(kflow, name).stdout
        assert "second();" in text and "b();" in text and "first" not in text


def test_any_other_url(kflow, lore):
    with FileHost() as host:
        host.content = diff("plain();").encode()
        assert "plain();" in read(kflow, f"{host.url}/fix.diff").stdout


def test_what_cannot_be_had(kflow, lore):
    missing = read(kflow, "none@example.org", 2)
    assert "no mail with this Message-ID" in missing.stdout + missing.stderr
    lore.faults = [CHALLENGE]
    blocked = read(kflow, f"{lore.url}/all/a@example.org/T/#u", 1)
    assert "blocked" in blocked.stdout + blocked.stderr
    read(kflow, "out/fix@2.patch", 2)
    read(kflow, "fix@2.patch", 2)
    assert len(lore.log) == 2
