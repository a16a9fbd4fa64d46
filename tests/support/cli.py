"""Runs kflow as a user would, in a home of its own."""

import json
import os
import subprocess

from support import KFLOW


class Kflow:
    def __init__(self, home, cwd):
        self.home = home
        self.cwd = cwd
        # No key, proxy or setting of the developer's gets in.
        self.env = {
            "PATH": os.environ["PATH"],
            "HOME": str(home),
            "KFLOW_HOME": str(home),
            "KFLOW_NO_BACKGROUND": "1",
            "G_DEBUG": "fatal-criticals",
            "G_SLICE": "always-malloc",
            "ASAN_OPTIONS": "exitcode=99",
            "UBSAN_OPTIONS": "exitcode=99:print_stacktrace=1",
        }

    def start(self, *args, env=None, **options):
        options = {
            "cwd": self.cwd,
            "stdin": subprocess.PIPE,
            "stdout": subprocess.PIPE,
            "stderr": subprocess.PIPE,
            "text": True,
            **options,
        }
        return subprocess.Popen([KFLOW, *map(str, args)], env=self.env | (env or {}), **options)

    def __call__(self, *args, status=0, stdin="", timeout=120, **options):
        """Runs a command to its end and checks its exit status, unless that is None."""
        with self.start(*args, **options) as process:
            try:
                out, err = process.communicate(stdin, timeout)
            finally:
                process.kill()
        assert status in (None, process.returncode), f"exit {process.returncode}\n{out}\n{err}"
        return subprocess.CompletedProcess(args, process.returncode, out, err)

    def run(self, flow, *args, **options):
        """The outputs of a flow."""
        return json.loads(self("run", flow, "--json", *args, **options).stdout)

    def tool(self, name, arguments, *args, **options):
        """A tool's results, or {"error": ...}."""
        return self.tools(name, [arguments], *args, **options)[0]

    def tools(self, name, calls, *args, **options):
        """The same for several calls in one workspace."""
        lines = "".join(json.dumps(arguments) + "\n" for arguments in calls)
        done = self("tool", name, *args, "-", stdin=lines, status=None, **options)
        answers = [json.loads(line) for line in done.stdout.split("\n") if line]
        assert len(answers) == len(calls) and 0 <= done.returncode <= 2, done.stderr
        return answers

    def spans(self, run="last"):
        """A run's trajectory, in aflow's form."""
        return json.loads(self("export", run, "--format", "aflow").stdout)

    def configure(self, text):
        (self.home / "config").mkdir(exist_ok=True)
        (self.home / "config" / "config.yaml").write_text(text)
