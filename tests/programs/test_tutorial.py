"""Follows docs/tutorial.md as it is written, with a temporary installation and free ports."""
import re
import shlex

from harness import ROOT
from test_network import WEB

# Each block with the paragraph before it.
STEPS = re.findall(r"([^\n]*)\n\n```(\w+)\n(.*?)```", (ROOT / "docs/tutorial.md").read_text(), re.S)


def test_the_tutorial_ends_with_a_client_that_wins(installed, serve, tmp_path):
    folder, printed, address = tmp_path, "", None
    for before, language, text in STEPS:
        named = re.findall(r"`(.*?)`", before)
        if language == "console":
            assert text.startswith("sudo meson install")
        elif language == "text":
            assert text.strip() in printed
        elif text.startswith("tumbled "):
            address = serve(*(folder / word for word in shlex.split(text)[1:]), *WEB).game
        elif language == "sh":
            *lines, folder = installed.output(text + "pwd", folder).splitlines()
            printed, folder = "\n".join(lines), tmp_path / folder
        elif "Save it as" in before:
            (folder / named[0]).write_text(text.replace("127.0.0.1:7777", address))
        else:
            old = (folder / named[0]).read_text()
            new = old + text if "to the end of" in before else old.replace(named[1], f"{named[1]}\n{text}")
            (folder / named[0]).write_text(new)
    assert printed == "Runner wins"
