"""Measuring whole processes."""

import re
import statistics
import subprocess
import time
from pathlib import Path


def seconds(function, repeats=5):
    """The median, after one run to warm the caches."""
    times = []
    for _ in range(repeats + 1):
        start = time.perf_counter()
        function()
        times.append(time.perf_counter() - start)
    return statistics.median(times[1:])


def peak_megabytes(kflow, *args):
    """Of kflow alone: the kernel's own figure for a child would include its workers."""
    peak = 0
    with kflow.start(*args, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        while process.poll() is None:
            found = re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_text())
            peak = max(peak, int(found[1]) if found else 0)
    assert process.returncode == 0
    return peak / 1000
