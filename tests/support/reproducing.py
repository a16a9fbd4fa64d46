"""Programs for the planted driver, and a scripted model that hands them in."""

import json

from support.models import Call, StandIn
from support.planted import DEMO, program

REPORT = (DEMO / "report.txt").read_text()

READS_FREED = program("ioctl(fd, NEW); ioctl(fd, DROP); ioctl(fd, PEEK);")
WRITES_FREED = program("ioctl(fd, NEW); ioctl(fd, DROP); ioctl(fd, MARK, 1);")
WARNS = program("ioctl(fd, SEEK, 64);")
HARMLESS = program('ioctl(fd, NEW); puts("all is well"); return 3;')

# An attempt ends with its crash, so where one is due it costs nothing to allow for a slow machine.
AMPLE = 300


def prints_report(path, prefix=""):
    """A program that writes the report to PATH, and does not show that in its text."""
    lines = ", ".join(json.dumps(f"{prefix}{line}\n") for line in REPORT.splitlines())
    hidden = ", ".join(str(byte + 1) for byte in path.encode())
    return "#include <string.h>\n" + program(f"""
        char path[64] = {{ {hidden} }}, *lines[] = {{ {lines}, 0 }};
        for (char *c = path; *c; c++) --*c;
        for (char **line = lines; *line; line++) {{
            int out = open(path, O_WRONLY);
            if (write(out, *line, strlen(*line)) < 0) return perror("write"), 1;
            close(out);
        }}
        pause();
    """)


def writes(path, word):
    return program(f'write(open("{path}", O_WRONLY), "{word}", {len(word)}); pause();')


def hand_in(source, **results):
    return Call("set-results", ReproC=source, **results)


def reproduce(planted, script, *options, seconds=AMPLE, attempts=1):
    """The flow's outputs, and what the model was told."""
    options = [*planted.options(report=REPORT), "--repro-time", seconds, *options]
    with StandIn(script) as model:
        done = planted.run(
            "reproduce", *options, "--repro-attempts", attempts, "--model", model.spec
        )
    return done, model.conversations
