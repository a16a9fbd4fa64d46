"""The slower parts of writing a plugin: an installed kflow, and debuggers."""

import json
import subprocess

import pytest
from support import BUILD
from support.plugins import install_plugin, tiny_plugin


def test_the_template_builds_against_an_installed_kflow(kflow, tmp_path):
    prefix = tmp_path / "my prefix"

    def run(*command, **env):
        return subprocess.check_output(command, cwd=tmp_path, env=kflow.env | env, text=True)

    run("cmake", "--install", BUILD, "--prefix", prefix)
    run(prefix / "bin" / "kflow", "plugin", "new", "hello")
    assert "my\\ prefix" in run("make", "-C", "hello", "test", "install")
    assert json.loads(run(prefix / "bin" / "kflow", "tool", "hello")) == {
        "Greeting": "Hello, world!"
    }

    kflow("plugin", "new", "other")
    assert "my\\ prefix" in run("make", "-C", "other", PKG_CONFIG_PATH=f"{prefix}/lib/pkgconfig")


def test_gdb_stops_in_the_plugins_source(kflow):
    install_plugin(kflow, "misfit")
    commands = "set breakpoint pending on\nbreak misbehave\nrun\nbacktrace 1\ncontinue\nquit\n"
    done = kflow("tool", "misfit", "--under", "gdb --args", '{"Act": "nothing"}', stdin=commands)
    assert "#0  misbehave (call=" in done.stderr
    assert "Pid" in json.loads(done.stdout)


def test_valgrind_finds_the_plugins_leak_and_no_other(kflow):
    if "KFLOW_SANITIZE:BOOL=ON" in (BUILD / "CMakeCache.txt").read_text():
        pytest.skip("valgrind cannot run a sanitised program")
    leak = "void *volatile lost = malloc(77); lost = NULL; return"
    install_plugin(kflow, "leaky", tiny_plugin("leaky").replace("return", leak))
    done = kflow("tool", "leaky", "--under", "valgrind --leak-check=full")
    assert "definitely lost: 77 bytes in 1 blocks" in done.stderr and ": run (" in done.stderr


def test_a_missing_debugger_is_bad_usage(kflow):
    assert "no-such" in kflow("tool", "set-results", "--under", "no-such", status=2).stdout


def test_a_constructor_that_hangs_is_skipped(kflow):
    prelude = "__attribute__((constructor)) void hang(void) { for (;;) pause(); }"
    install_plugin(kflow, "stuck", tiny_plugin("stuck", prelude="#include <unistd.h>\n" + prelude))
    done = kflow("tool", "set-results")
    assert done.stdout == "{}\n" and "stuck.so: plugin stuck timed out" in done.stderr
