"""Kbuild judges kflow's facts on the distribution's Linux source, for amd64.

Set KFLOW_SEED for another sample.
"""

import os
import random
import re
from concurrent.futures import ThreadPoolExecutor

import pytest
from support.kbuild import Kbuild, enable_configs

SEED = int(os.environ.get("KFLOW_SEED", "2026"))
CASES = 200
WORKERS = min(os.cpu_count(), 8)


@pytest.fixture(scope="module")
def everything(linux, tmp_path_factory):
    kbuild = Kbuild(linux, tmp_path_factory.mktemp("allmodconfig"))
    kbuild.make("allmodconfig", "syncconfig")
    kbuild.make("prepare")
    sources = kbuild.compiled()
    assert len(sources) > 15000
    return kbuild, sources


def facts(kflow, linux, paths):
    answers = kflow.tools(
        "kbuild-facts", [{"File": p} for p in paths], "--src", linux, timeout=7200
    )
    return dict(zip(paths, answers, strict=True))


def builds(kflow, linux, kbuild, path, known):
    """Whether the present config compiles a file, perhaps as part of the one that kflow names."""
    unit = path
    while unit not in known:
        includer = facts(kflow, linux, [unit])[unit]["BuiltBy"]
        if not includer.endswith((".c", ".h")):
            break
        unit = includer
    folder = known[unit][1] if unit in known else unit.split("/")[0]
    sources = kbuild.compiled(f"{folder}/")
    return unit in sources and (unit == path or kbuild.includes(sources[unit][0], path))


def test_enable_configs_get_the_file_compiled(kflow, linux, everything, tmp_path):
    """A file can be built if allmodconfig compiles it. So that counts, and what kflow claims."""
    known = everything[1]
    kflow.tool("index-tree", {}, "--src", linux, timeout=3600)
    others = [":!tools", ":!scripts", ":!Documentation"]
    paths = linux.git("ls-files", "*.c", *others).split()
    random.Random(SEED).shuffle(paths)
    answers = facts(kflow, linux, paths[: 2 * CASES])
    cases = [p for p in answers if p in known or answers[p]["Compiled"] == "yes"][:CASES]

    options = {path: enable_configs(kflow, linux, path) for path in cases}

    def judge(worker):
        kbuild, wrong = Kbuild(linux, tmp_path / f"defconfig-{worker}"), []
        for path in cases[worker::WORKERS]:
            kbuild.use_defconfig(options[path])
            if builds(kflow, linux, kbuild, path, known):
                print(f"compiled: {path}", flush=True)
            else:
                print(f"MISSED: {path} with {options[path]}: {answers[path]}", flush=True)
                wrong.append(path)
        return wrong

    with ThreadPoolExecutor(WORKERS) as pool:
        missed = [path for wrong in pool.map(judge, range(WORKERS)) for path in wrong]
    print(f"seed {SEED}: {len(cases) - len(missed)} of {len(cases)} files are compiled")
    assert len(cases) == CASES and len(missed) <= CASES * 0.05


def test_nothing_that_allmodconfig_compiles_is_ruled_out(kflow, linux, everything):
    kbuild, known = everything
    kflow.tool("index-tree", {}, "--src", linux, timeout=3600)
    units = sorted(path for path in known if not path.startswith("../"))

    # A .c file that a unit names may stand under an #if, which the preprocessor then decides.
    includers = {}
    for line in linux.git("grep", "-E", r'^\s*#\s*include\s*["<].*\.c[">]').splitlines():
        unit, name = re.match(r'(.*?):.*?["<](.*?)[">]', line).groups()
        for path in name, os.path.join(os.path.dirname(unit), name):
            if unit in known and (linux.path / path).is_file():
                includers.setdefault(os.path.relpath(linux.path / path, linux.path), []).append(
                    unit
                )

    answers = facts(kflow, linux, sorted({*units, *includers}))
    ruled_out = [path for path, answer in answers.items() if answer["Compiled"] == "no"]
    wrong = [
        path
        for path in ruled_out
        if path in known or any(kbuild.includes(known[unit][0], path) for unit in includers[path])
    ]
    unsure = sum(answers[path]["Compiled"] == "not-certain" for path in units)
    print(f"{len(units)} units, {unsure} not certain; {len(includers)} included files")
    assert not wrong
