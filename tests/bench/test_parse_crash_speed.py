"""parse-crash takes time in proportion to the log, whatever is in it."""

import json
import subprocess
import time

import pytest
from support.crashes import USE_AFTER_FREE, stamped

MEGABYTE = 1 << 20
FILLERS = {
    "ordinary": "[   12.000345][   T71] demo 1-1: new high-speed device number 2 using demo_hcd\n",
    "near misses": "[   12.000345][   T71] demo: INFO: default fault handler, DEBUG on\n",
    "false starts": "[   12.000345][   T70] list_del corruption, but the kernel goes on\n",
    "one line": "fault [ 1 " * 8,
}


@pytest.mark.parametrize("name", FILLERS)
def test_time_is_linear(kflow, name):
    seconds = {}
    for megabytes in (6, 60):
        log = FILLERS[name] * (megabytes * MEGABYTE // len(FILLERS[name]))
        log += "\n" + stamped(USE_AFTER_FREE)
        call = json.dumps({"Log": log})
        start = time.perf_counter()
        answer = kflow("tool", "parse-crash", "-", stdin=call + "\n", timeout=600).stdout
        seconds[megabytes] = time.perf_counter() - start
        assert json.loads(answer)["Title"] == "KASAN: use-after-free Read in demo_read"

    start = time.perf_counter()
    subprocess.run(["grep", "-cE", "BUG:|WARNING:"], input=log.encode(), stdout=subprocess.PIPE)
    grep = time.perf_counter() - start
    print(f"{name}: {seconds[6]:.2f} s for 6 MB, {seconds[60]:.2f} s for 60; grep {grep:.2f} s")
    assert seconds[60] < 20 * seconds[6]
