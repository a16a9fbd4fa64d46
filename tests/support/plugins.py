"""Builds plugins for tests, as a stranger would: with a C compiler and plugin.h."""

import functools
import hashlib
import os
import shutil
import subprocess

from support import BUILD, ROOT

INCLUDE = ROOT / "core" / "include"
SOURCES = ROOT / "tests" / "plugins"
CACHE = BUILD / "test-plugins"


@functools.cache
def package_flags(*packages):
    command = ["pkg-config", "--cflags", "--libs", "jansson", *packages]
    return subprocess.check_output(command, text=True).split()


def compile_once(source, include, packages):
    flags = ["-shared", "-fPIC", "-g", "-Wall", "-D_GNU_SOURCE", f"-I{include}"]
    key = repr([source, flags, packages, (include / "kflow" / "plugin.h").read_text()])
    built = CACHE / f"{hashlib.sha1(key.encode()).hexdigest()}.so"
    if not built.exists():
        CACHE.mkdir(exist_ok=True)
        partial = built.with_suffix(f".{os.getpid()}")
        command = ["cc", *flags, "-xc", "-", "-o", partial, *package_flags(*packages)]
        done = subprocess.run(command, input=source, text=True, capture_output=True)
        assert done.returncode == 0, done.stderr
        partial.rename(built)
    return built


def build_plugin(folder, name, source=None, packages=(), include=INCLUDE):
    """Leaves NAME.so in FOLDER, and returns FOLDER for KFLOW_PLUGIN_PATH.

    SOURCE is C text, by default that of tests/plugins/NAME.c. PACKAGES are pkg-config's names of
    further libraries.
    """
    source = source or (SOURCES / f"{name}.c").read_text()
    folder.mkdir(parents=True, exist_ok=True)
    shutil.copy(compile_once(source, include, tuple(packages)), folder / f"{name}.so")
    return folder


def install_plugin(kflow, name, source=None, **options):
    """The same, in a folder from which this kflow loads plugins from now on."""
    folder = build_plugin(kflow.home / "test-plugins", name, source, **options)
    kflow.env["KFLOW_PLUGIN_PATH"] = str(folder)
    return folder / f"{name}.so"


def tiny_plugin(name, members="", prelude=""):
    """The source of a plugin whose one tool returns {}. MEMBERS are further ones of its struct."""
    return f"""
        #include <kflow/plugin.h>
        {prelude}
        static json_t *run(kflow_call *call, const json_t *args) {{ return json_object(); }}
        static const kflow_tool tool = {{
            KFLOW_TOOL_INIT, .name = "{name}", .run = run, {members}
        }};
        KFLOW_PLUGIN(KFLOW_NEEDS_NOTHING, &tool);
    """
