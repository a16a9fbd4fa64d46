"""What a plugin cannot do. Each attempt is aimed at something that the test itself has made."""

import contextlib
import json
import socket
import subprocess

import pytest
from support import KFLOW
from support.plugins import SOURCES, install_plugin

# `env` stands in for a debugger, under which a plugin is not confined.
UNCONFINED = ("--under", "env")
KEY = {"OPENAI_API_KEY": "made-up-key"}

WITHOUT_LANDLOCK = """
    #include <errno.h>
    #include <seccomp.h>
    #include <sys/syscall.h>
    #include <unistd.h>
    int main(int argc, char **argv)
    {
        scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ALLOW);

        seccomp_rule_add(filter, SCMP_ACT_ERRNO(ENOSYS), SYS_landlock_create_ruleset, 0);
        return seccomp_load(filter) || execv(argv[1], argv + 1);
    }
"""


def install_probe(kflow, **macros):
    defines = "".join(f"#define {name} {value}\n" for name, value in macros.items())
    install_plugin(kflow, "probe", defines + (SOURCES / "probe.c").read_text())


def outcomes(kflow, attempts, *args, **options):
    calls = [{"Act": act, "Target": str(target)} for act, target in attempts]
    return [answer["Outcome"] for answer in kflow.tools("probe", calls, *args, **options)]


@pytest.fixture
def secret(tmp_path):
    path = tmp_path / "secret"
    path.write_text("mine")
    return path


@pytest.fixture
def attempts(tmp_path, secret):
    """Acts and their targets, each of which works for an ordinary process."""
    with (
        socket.create_server(("127.0.0.1", 0)) as tcp,
        socket.create_server(str(tmp_path / "s"), family=socket.AF_UNIX) as unix,
    ):
        yield [
            *((act, secret) for act in ("read", "write", "chmod", "touch", "empty", "truncate")),
            ("remove", secret),
            ("list", tmp_path),
            ("create", tmp_path / "new"),
            ("symlink", tmp_path / "link"),
            ("tcp", tcp.getsockname()[1]),
            ("unix", unix.getsockname()),
            ("exec", tmp_path / "missing"),
            ("engine-file", "environ"),
            ("engine-file", "cmdline"),
            ("variable", "OPENAI_API_KEY"),
            *((act, "") for act in ("fork", "limit", "shared-memory", "engine-memory")),
            *((act, "") for act in ("signal", "signal-thread", "signal-by-fcntl")),
        ]


def test_all_that_is_undeclared_fails(kflow, attempts, secret):
    install_probe(kflow)
    confined = outcomes(kflow, attempts, env=KEY)
    assert [attempt for attempt, got in zip(attempts, confined, strict=True) if got == "ok"] == []
    assert secret.read_text() == "mine"

    assert outcomes(kflow, attempts, *UNCONFINED, env=KEY) == ["ok"] * len(attempts)


def test_a_constructor_is_confined_too(kflow, attempts, secret):
    words = [json.dumps(str(word)) for attempt in attempts for word in attempt]
    install_probe(kflow, EARLY=", ".join(words))

    facts = kflow.tool("probe-facts", {}, env=KEY)

    assert len(facts["Early"]) == len(attempts) and "ok" not in facts["Early"]
    assert secret.read_text() == "mine" and not (secret.parent / "new").exists()


def test_a_worker_inherits_nothing(kflow, secret):
    install_probe(kflow)
    facts = kflow.tool("probe-facts", {}, env=KEY)
    assert facts == {"Early": [], "Environment": [], "Capable": False}

    with contextlib.ExitStack() as files:
        fds = [files.enter_context(secret.open()).fileno() for _ in range(9)]
        assert outcomes(kflow, [("descriptor", max(fds))], pass_fds=fds) == ["EBADF"]


def test_cache_and_data_are_the_plugins_own(kflow):
    install_probe(kflow, NEEDS="KFLOW_NEEDS_CACHE | KFLOW_NEEDS_DATA")
    facts = kflow.tool("probe-facts", {})
    cache, data = facts["Cache"], facts["Data"]
    assert cache == f"{kflow.home}/cache/plugins/probe"
    assert data == f"{kflow.home}/data/plugins/probe"

    allowed = [("create", f"{cache}/a"), ("create", f"{data}/a"), ("remove", f"{data}/a")]
    denied = [("create", f"{cache}/../a"), ("list", f"{data}/.."), ("symlink", f"{cache}/b")]
    assert outcomes(kflow, allowed + denied) == ["ok"] * 3 + ["EACCES", "EACCES", "EPERM"]


def test_shared_folders_do_not_open_a_plugins_own(kflow):
    private = kflow.home / "data" / "plugins" / "other"
    private.mkdir(parents=True)
    install_probe(kflow, NEEDS="KFLOW_NEEDS_CACHE | KFLOW_NEEDS_DATA | KFLOW_NEEDS_SHARED")
    facts = kflow.tool("probe-facts", {})
    assert facts["Cache"] == f"{kflow.home}/cache/shared"
    assert facts["Data"] == f"{kflow.home}/data/shared"

    attempts = [("create", f"{facts['Data']}/a"), ("list", private)]
    assert outcomes(kflow, attempts) == ["ok", "EACCES"]


def test_a_reader_gets_the_objects_and_not_the_checkout(kflow, repo):
    commit = repo.commit({"file": "text"})
    stored = repo.path / ".git" / "objects" / commit[:2] / commit[2:]
    attempts = [
        ("read", stored),
        ("write", stored),
        ("create", stored.parent / "new"),
        ("read", repo.path / "file"),
        ("read", repo.path / ".git" / "config"),
    ]
    install_probe(kflow)
    assert outcomes(kflow, attempts, "--src", repo) == ["EACCES"] * 5
    install_probe(kflow, NEEDS="KFLOW_NEEDS_EDIT")
    assert outcomes(kflow, attempts, "--src", repo) == ["ok"] + ["EACCES"] * 4


def test_inputs_are_readable_once_the_user_has_given_them(kflow, tmp_path, secret):
    (tmp_path / "mail").mkdir()
    (tmp_path / "mail" / "one").write_text("")
    (tmp_path / "mail" / "out").symlink_to(secret)
    calls = [
        {"Act": "read", "Target": f"{tmp_path}/mail/one"},
        {"Act": "list", "Input": "mail"},
        {"Act": "read", "Target": f"{tmp_path}/mail/one"},
        {"Act": "read", "Target": f"{tmp_path}/mail/out"},
        {"Act": "write", "Input": "mail/one"},
    ]

    def got():
        return [answer["Outcome"] == "ok" for answer in kflow.tools("probe", calls)]

    install_probe(kflow)
    assert not any(got())
    install_probe(kflow, NEEDS="KFLOW_NEEDS_INPUTS")
    assert got() == [False, True, True, False, False]


def test_build_products_are_readable_with_the_sandbox(kflow):
    product = kflow.home / "cache" / "sandbox" / "layers" / "vmlinux"
    product.parent.mkdir(parents=True)
    product.write_text("")
    install_probe(kflow, NEEDS="KFLOW_NEEDS_SANDBOX")
    attempts = [("read", product), ("write", product), ("list", product.parent.parent)]
    assert outcomes(kflow, attempts) == ["ok", "EACCES", "EACCES"]


def test_the_promised_libraries_work(kflow):
    packages = ("glib-2.0", "libpcre2-8", "sqlite3", "libdw")
    plugin = install_plugin(kflow, "libraries", packages=packages)
    works = {"Works": dict.fromkeys(["glib", "pcre2", "sqlite", "libdw"], True)}
    assert kflow.tools("libraries", [{"Binary": str(plugin)}] * 2) == [works, works]


def test_without_landlock_nothing_runs_unless_the_user_insists(kflow, tmp_path):
    wrapper = tmp_path / "without-landlock"
    subprocess.run(
        ["cc", "-xc", "-", "-o", wrapper, "-lseccomp"],
        input=WITHOUT_LANDLOCK,
        text=True,
        check=True,
    )
    install_probe(kflow)

    def try_to_fork(**env):
        command = [wrapper, KFLOW, "tool", "probe", '{"Act": "fork"}']
        return subprocess.run(command, env=kflow.env | env, text=True, capture_output=True)

    cold = try_to_fork()
    insisted = try_to_fork(KFLOW_NO_LANDLOCK="1")
    for refused in (cold, try_to_fork()):
        assert refused.returncode == 1 and refused.stderr.count("without Landlock") == 1
    assert json.loads(insisted.stdout) == {"Outcome": "EPERM"}
    assert "all your files" in insisted.stderr
