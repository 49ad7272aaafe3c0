"""`tumble schema`, and the files in docs/ that it writes."""
import json
import re
import subprocess

import pytest

from harness import ROOT, TUMBLE
from lua_harness import Outcome

FILES = {"markdown": "reference.md", "json": "world.schema.json", "lua": "tumble.d.lua"}


def schema(form):
    return subprocess.run([TUMBLE, "schema", "--format", form], capture_output=True, text=True, check=True).stdout


@pytest.mark.parametrize("form", FILES)
def test_the_files_in_docs_are_not_stale(form):
    fresh = schema(form) == (ROOT / "docs" / FILES[form]).read_text()
    assert fresh, "run: build/tumble schema --write docs"


def test_the_json_schema_knows_every_key_of_the_shipped_worlds():
    whole = json.loads(schema("json"))
    assert set(re.findall(r"#/definitions/(\w+)", json.dumps(whole))) <= set(whole["definitions"])
    for path in (ROOT / "configs" / "examples").glob("*.json"):
        world = json.loads(path.read_text())
        assert set(world) <= set(whole["properties"])
        objects = world["objects"] + world.get("storage", [])
        for item in objects:
            assert set(item) <= set(whole["definitions"][item["class"]]["properties"]), path.name
            objects += item.get("children", [])


def test_the_loader_accepts_every_default_that_the_json_schema_gives():
    definitions = json.loads(schema("json"))["definitions"]
    classes = set(definitions["object"]["properties"]["class"]["enum"]) - {"Include"}
    objects = [{"class": name, key: row["default"]} for name in sorted(classes)
               for key, row in definitions[name]["properties"].items() if "default" in row]
    outcome = Outcome([], 1, storage=objects)
    assert len(objects) > 100 and outcome.status == 0, outcome.errors


def test_the_stubs_are_lua():
    outcome = Outcome([], 1, storage=[{"class": "ModuleScript", "source": schema("lua")}])
    assert (outcome.status, outcome.errors) == (0, "")
