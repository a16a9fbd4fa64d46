"""Universal Ctags as the judge of where functions are."""

import collections
import random
import re
import subprocess

Function = collections.namedtuple("Function", "name file line end")


def seeded_functions(linux, count=2000, files=1000, seed=1):
    """Drawn from all that ctags calls functions in seeded files, its misreadings included."""
    chance = random.Random(seed)
    paths = chance.sample(linux.git("ls-files", "*.c", "*.h").split(), files)
    options = ["--options=NONE", "--language-force=C", "--kinds-C=f", "--sort=no", "-x"]
    command = ["ctags", *options, "--_xformat=%N %F %n %e", *paths]
    text = subprocess.run(
        command, cwd=linux.path, capture_output=True, text=True, check=True
    ).stdout
    rows = [line.split(" ") for line in text.splitlines()]
    found = [Function(name, path, int(line), int(end or line)) for name, path, line, end in rows]
    return chance.sample(found, count)


def agrees(function, answer):
    """The same file, and source that has the line of the name and ends where ctags says."""
    lines = {int(number) for number in re.findall(r"(?m)^ *(\d+):\t", answer.get("SourceCode", ""))}
    is_cut = "[Cut here" in answer.get("SourceCode", "")
    ends = function.end in lines and (function.end + 1 not in lines or has_twin(answer, function))
    return answer.get("SourceFile") == function.file and function.line in lines and (ends or is_cut)


def has_twin(answer, function):
    return bool(re.search(rf"(?m)^ *{function.end + 1}:\t\s*#", answer["SourceCode"]))
