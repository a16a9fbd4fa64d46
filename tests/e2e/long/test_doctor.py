"""kflow doctor, on the machine that the tests have set up."""

import json

from support.models import StandIn


def test_doctor_says_what_works_and_how_to_mend_the_rest(kflow):
    with StandIn(["ok"]) as model:
        kflow.configure(f"models: {{default: '{model.spec}'}}\nfallbacks: {{core: 'gemini:some'}}")
        done = kflow("doctor", "--json", "--ask", timeout=600)
    checks = {check["Name"]: check for check in json.loads(done.stdout)}

    for name in ("trajectories", "plugins", "jail", "libvirt", "gcc", "model for default"):
        assert checks[name]["Works"], checks[name]
    assert "KVM" in checks and all(check["Detail"] for check in checks.values())
    assert not checks["fallback for core"]["Works"]
    assert "GEMINI_API_KEY" in checks["fallback for core"]["Detail"]
