"""Asks Kbuild itself what it would compile, by dry runs of make in a folder of its own."""

import os
import re
import shutil
import subprocess

COMPILE = re.compile(r" -c -o (\S+)\.o (\S+\.[cS])\b")
DESCENT = re.compile(r"Makefile\.build obj=(\S+)")

# Each run of make asks the compiler the same hundred questions. This asks gcc each of them once.
REMEMBERING_GCC = """#!/bin/sh
case " $* " in *" -x c /dev/null -o "*) ;; *) exec gcc "$@" ;; esac
key=$0
for word; do case $word in */*) ;; *) key=$key$word ;; esac; done
[ ${#key} -lt 250 ] || exec gcc "$@"
[ ! -e "$key.yes" ] || exit 0
gcc "$@" && : >"$key.yes"
"""


class Kbuild:
    def __init__(self, linux, out):
        self.source, self.out = linux.path, out
        # Even a dry run enters it, for objtool.
        (out / "tools").mkdir(parents=True, exist_ok=True)
        self.compiler = out / "gcc"
        self.compiler.write_text(REMEMBERING_GCC)
        self.compiler.chmod(0o755)

    def _command(self, *args):
        return [
            "make",
            "-C",
            str(self.source),
            f"O={self.out}",
            "ARCH=x86_64",
            f"CC={self.compiler}",
            *args,
        ]

    def make(self, *args):
        done = subprocess.run(self._command("-s", *args), capture_output=True, text=True)
        assert done.returncode == 0, done.stderr

    def use_defconfig(self, options):
        """defconfig, `scripts/config --enable` for each option, and olddefconfig."""
        config, saved = self.out / ".config", self.out / "defconfig.saved"
        if not saved.exists():
            self.make("defconfig")
            shutil.copy(config, saved)
        shutil.copy(saved, config)
        edits = [word for option in options for word in ("--enable", option)]
        script = [self.source / "scripts/config", "--file", config, "--keep-case"]
        subprocess.run(script + edits, check=True)
        self.make("olddefconfig", "syncconfig")

    def compiled(self, *goals):
        """Maps each source that the goals would compile to its object and its Makefile's folder."""
        sources, folders = {}, {"."}
        command = self._command("--dry-run", "--keep-going", *goals)
        with subprocess.Popen(
            command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
        ) as make:
            for line in make.stdout:
                folders.update(DESCENT.findall(line))
                for stem, source in COMPILE.findall(line):
                    folder = os.path.dirname(stem.split("/../")[0] + "/" * ("/../" in stem))
                    while folder and folder not in folders:
                        folder = os.path.dirname(folder)
                    path = os.path.relpath(self.out / source, self.source)
                    sources[path] = stem, folder
        return sources

    def includes(self, stem, path):
        """Whether the real preprocessor reads PATH for an object."""
        self.make(f"{stem}.i")
        marks = re.findall(r'(?m)^# 1 "(.*)"', (self.out / f"{stem}.i").read_text(errors="replace"))
        return any(os.path.normpath(mark) == str(self.source / path) for mark in marks)


def enable_configs(kflow, linux, path):
    """What patch-triage gives for a line that is added to the top of a file."""
    context = (linux.path / path).read_bytes().splitlines(keepends=True)[:3]
    head = (
        f"--- a/{path}\n+++ b/{path}\n@@ -1,{len(context)} +1,{len(context) + 1} @@\n+int added;\n"
    )
    patch = kflow.cwd / "change.patch"
    patch.write_bytes(b" ".join([head.encode(), *context]))
    return kflow.run("patch-triage", "--src", linux, "--patch", patch)["EnableConfigs"]
