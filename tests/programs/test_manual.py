"""The manual's links lead somewhere, and its recipes and first steps work as they are written."""
import json
import re
import shlex

import pytest

from harness import ROOT, TUMBLE
from test_network import WEB, run
from web_harness import fetch

DOCS = ROOT / "docs"
RECIPES = dict(re.findall(r"^## (.*?)\n(.*?)(?=^## |\Z)", (DOCS / "recipes.md").read_text(), re.S | re.M))
GOING_LIVE = RECIPES.pop("Go live on one rented server")


def blocks(text):
    """Each with its language, and the line before it."""
    return re.findall(r"([^\n]*)\n\n?```(\w+)\n(.*?)```", "\n" + text, re.S)


def anchor(heading):
    return re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")


def test_every_link_leads_to_a_file_and_a_heading_and_every_page_is_in_the_contents():
    broken, pages = [], sorted(DOCS.rglob("*.md"))
    for page in [ROOT / "README.md", ROOT / "CHANGELOG.md", *pages]:
        for name, heading in re.findall(r"\]\((?!http)([^)#\s]*)#?([^)\s]*)\)", page.read_text()):
            target = page.parent / name if name else page
            if not target.exists() or heading and heading not in map(anchor, re.findall("#+ (.*)", target.read_text())):
                broken.append(f"{page.name}: {name}#{heading}")
    assert broken == []
    contents = (DOCS / "README.md").read_text()
    assert [page.name for page in pages if f"({page.relative_to(DOCS)})" not in contents] == ["README.md"]


def cook(folder, recipe):
    assert run(TUMBLE, "new", folder).returncode == 0
    (folder / "coin.test.lua").unlink()
    for before, language, text in blocks(recipe):
        if language == "json":
            world = folder / "world.json"
            world.write_text(world.read_text().replace('"objects": [', '"objects": [' + text))
        elif "Save" in before:
            (folder / re.search("`(.*?)`", before)[1]).write_text(text)
        else:
            with (folder / "main.lua").open("a") as script:
                script.write(text)


@pytest.mark.parametrize("title", RECIPES)
def test_a_recipe_does_what_it_says(tmp_path, title):
    cook(tmp_path, RECIPES[title])
    (tmp_path / "a.test.lua").write_text((ROOT / f"tests/recipes/{anchor(title)}.test.lua").read_text())
    if title == "Run a shop":
        (tmp_path / "b.test.lua").write_text(blocks((DOCS / "guides/testing.md").read_text())[0][2])
    done = run(TUMBLE, "test", tmp_path)
    assert (done.returncode, done.stderr) == (0, ""), done.stdout


def test_the_config_for_going_live_serves_the_games_page_to_strangers(serve, tmp_path):
    assert run(TUMBLE, "new", tmp_path / "coins").returncode == 0
    config, = [text for _, language, text in blocks(GOING_LIVE) if language == "jsonc"]
    assert json.loads(config)["web"].startswith("0.0.0.0:")
    (tmp_path / "server.json").write_text(config.replace("/srv", str(tmp_path)))
    server = serve(tmp_path / "server.json", *WEB, "--data", tmp_path / "data.db")
    status, page = fetch(server.site, "/", Host="203.0.113.5:8080")[:2]
    assert status == 200 and b"play.js" in page


def test_the_first_steps_end_with_a_client_that_wins(installed, serve, tmp_path):
    folder, printed, address = tmp_path, "", None
    steps = blocks((DOCS / "getting-started.md").read_text()) + blocks((DOCS / "guides/client.md").read_text())[:2]
    for before, language, text in steps:
        named = re.findall(r"`(.*?)`", before)
        if language == "console":  # it needs root, or a public address
            assert text.startswith(("sudo meson install", "tumbled server.json --web"))
        elif language == "text":
            assert text.strip() in printed
        elif text.startswith("tumbled "):
            address = serve(*(folder / word for word in shlex.split(text)[1:]), *WEB).game
        elif language == "sh":
            *lines, folder = installed.output(text + "pwd", folder).splitlines()
            printed, folder = "\n".join(lines), tmp_path / folder
        elif "Save it as" in before:
            (folder / named[-1]).write_text(text.replace("127.0.0.1:7777", address))
        else:
            old = (folder / named[0]).read_text()
            new = old + text if "to the end of" in before else old.replace(named[1], f"{named[1]}\n{text}")
            (folder / named[0]).write_text(new)
    assert printed == "Runner wins"
