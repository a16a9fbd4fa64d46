"""The JSON Schema and the manual say what the checker does."""

import json
import re

import jsonschema
import yaml
from support import ROOT
from support.flows import write_flow

SCHEMA = json.loads((ROOT / "flows" / "flow.schema.json").read_text())
MANUAL = (ROOT / "docs" / "flows.md").read_text()
EXAMPLES = re.findall(r"^```yaml\n(name: .*?)^```", MANUAL, re.M | re.S)


def test_the_schema_takes_shipped_flows_and_the_examples():
    validator = jsonschema.Draft7Validator(SCHEMA)
    for text in [path.read_text() for path in (ROOT / "flows").glob("*.yaml")] + EXAMPLES:
        validator.validate(yaml.safe_load(text))
    assert not validator.is_valid({"steps": [{"loop": "unbounded", "steps": []}]})


def test_the_examples_have_no_mistakes(kflow):
    paths = [write_flow(kflow, text, text.split()[1]) for text in EXAMPLES]
    assert kflow("check", *paths).stdout.count(": ok") == len(EXAMPLES) > 3


def test_the_schema_has_the_keys_that_the_checker_takes(kflow):
    kinds = [option["$ref"].split("/")[-1] for option in SCHEMA["definitions"]["step"]["oneOf"]]
    steps = [{kind: None, "zzzzzzzzzzzz": None} for kind in kinds]
    report = kflow("check", write_flow(kflow, json.dumps({"steps": steps})), status=2).stderr
    taken = [set(keys.split(", ")) for keys in re.findall("the keys here are (.*)", report)]
    assert taken == [set(SCHEMA["definitions"][kind]["properties"]) for kind in kinds]
