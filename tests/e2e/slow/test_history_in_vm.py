"""Git reads the history in a VM as it does in the jail."""

import json

from support.vm import distribution_kernel, new_kflow


def test_blame_in_a_vm(tmp_path, repo):
    kflow = new_kflow(tmp_path)
    kflow.configure(json.dumps({"sandbox": {"guest_kernel": str(distribution_kernel())}}))
    repo.commit({"a.c": "int a;\n"})
    second = repo.commit({"a.c": "int a;\nint b;\n"})
    call = {"File": "a.c", "Start": 2, "End": 2}
    answer = kflow.tool("git-blame", call, "--src", repo, "--sandbox", "vm", timeout=900)
    assert answer.get("Output", "").startswith(second[:12]), answer
