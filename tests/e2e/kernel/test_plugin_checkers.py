"""The tutorial's second part, with the real sparse and spatch on the shared kernel."""

import re
import subprocess

from support import KFLOW, ROOT
from support.kernel import BUILD_TIMEOUT, CONFIG_FILE, share_builds


def test_the_page(kflow, linux):
    """Runs each `sh` block in one shell, and looks for each `text` block in what they print."""
    share_builds(kflow)
    (kflow.cwd / "linux").symlink_to(linux.path)
    (kflow.cwd / "kernel.config").symlink_to(CONFIG_FILE)
    (kflow.home / "config").mkdir()
    (kflow.home / ".config").mkdir()
    (kflow.home / ".config" / "kflow").symlink_to(kflow.home / "config")
    page = (ROOT / "docs" / "plugin-checkers.md").read_text()
    blocks = re.findall(r"^```(\w+)\n(.*?)^```$", page, re.MULTILINE | re.DOTALL)

    done = subprocess.run(
        ["sh", "-ec", "".join(text for language, text in blocks if language == "sh")],
        cwd=kflow.cwd,
        env=kflow.env | {"PATH": f"{KFLOW.parent}:{kflow.env['PATH']}"},
        text=True,
        capture_output=True,
        timeout=BUILD_TIMEOUT,
    )

    assert done.returncode == 0, done.stdout + done.stderr
    shown = [text for language, text in blocks if language == "text"]
    assert shown and [text for text in shown if text not in done.stdout] == []
    assert "[-W" not in done.stderr, "the compiler warns of the page's code"
    assert not (linux.path / "lib" / "greet.c").exists()

    first_run = re.search(r"^run (\w+): check$", done.stderr, re.MULTILINE)[1]
    assert "CHECK   /src/lib/greet.c" in kflow("show", first_run, "sparse", "sparse.log").stdout

    site = ["--src", "linux", "--patch", "greet.patch"]
    rename = "@@ expression E; @@\n- kfree(E)\n+ kvfree(E)\n"
    calls = [{"Rule": rule, "Path": "samples/kobject"} for rule in ("@@ nonsense", rename)]
    refusal, in_folder = kflow.tools("cocci", calls, *site)
    assert "spatch failed" in refusal["error"] and in_folder == {
        "Edited": ["samples/kobject/kset-example.c"]
    }

    kflow.configure("")
    inputs = ["--kernel-config", "kernel.config", "--checker", "sparse-next"]
    ungranted = kflow("run", "./check.yaml", *site, *inputs, status=None)
    assert ungranted.returncode != 0 and "sparse-next" in ungranted.stderr
