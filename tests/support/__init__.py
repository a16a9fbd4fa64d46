"""What the end-to-end tests and the benchmarks share."""

import os
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("KFLOW_BUILD_DIR", ROOT / "build")).resolve()
KFLOW = BUILD / "bin" / "kflow"
SHARED = ROOT.parent / "shared"
DEV_CACHE = Path(
    os.environ.get("KFLOW_DEV_CACHE")
    or Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "kflow-dev"
)
