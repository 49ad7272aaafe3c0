#!/usr/bin/env python3
"""Prints the man page of the built `tumble` or `tumbled` that it is given, from that program's --help."""
import re
import subprocess
import sys
from pathlib import Path

Rows = list[tuple[str, str]]

PURPOSES = {"tumble": "make, check, watch and steer Tumble games", "tumbled": "serve a Tumble game"}
# What --help does not say.
SECTIONS: dict[str, dict[str, Rows]] = {
    "tumble": {
        "EXIT STATUS": [("0", "success"), ("1", "the command ran, and found or met a failure"),
                        ("2", "a file or an argument was refused")],
    },
    "tumbled": {
        "SIGNALS": [("SIGTERM, SIGINT, SIGHUP", "drain and exit; a second signal ends the wait")],
        "ENVIRONMENT": [("TUMBLE_*", "each option; a flag overrides it, and it overrides the config file"),
                        ("NOTIFY_SOCKET, WATCHDOG_USEC", "set by systemd, which is told of readiness and health"),
                        ("AGONES_SDK_HTTP_PORT", "set by Agones, whose sidecar is told of the same, and of players")],
        "FILES": [("/etc/tumble/server.json", "the config of tumbled.service"),
                  ("share/tumble/course/course.json", "under the installation's prefix: the world, if none is named")],
        "EXIT STATUS": [("0", "after a drain"), ("2", "a file, a setting or an address was refused")],
    },
}


def output(*words: str) -> str:
    return subprocess.run(words, check=True, capture_output=True, text=True).stdout


def roff(text: str) -> str:
    text = text.replace("\\", r"\e").replace("-", r"\-")
    return r"\&" * text.startswith((".", "'")) + re.sub(r"[^\0-~]", lambda found: rf"\[u{ord(found[0]):04X}]", text)


def read_row(line: str) -> tuple[str, str]:
    """A long flag has only one space before its help, so its placeholder is known by its capitals."""
    found = re.fullmatch(r" +(--\S+(?: [A-Z]\S*)?|\S.*?(?=  )|\S+) +(.*)", line)
    return (found[1], found[2]) if found else (line.strip(), "")


def table(rows: Rows) -> list[str]:
    return [line for term, meaning in rows for line in (".TP", rf"\fB{roff(term)}\fR", roff(meaning))]


def body(paragraphs: list[str]) -> list[str]:
    lines = []
    for paragraph in map(str.splitlines, paragraphs):
        if all(line.startswith(" ") for line in paragraph):
            lines += table([read_row(line) for line in paragraph])
        else:
            lines += [".PP", *map(roff, paragraph)]
    return lines[1:] if lines[:1] == [".PP"] else lines


def read_help(*words: str) -> tuple[str, list[str]]:
    usage, *paragraphs = output(*words, "--help").strip().split("\n\n")
    return rf"\fB{roff(usage.removeprefix('usage: '))}\fR", paragraphs


def page(program: str) -> list[str]:
    name = Path(program).name
    usage, paragraphs = read_help(program)
    lines = [f'.TH {name.upper()} 1 "" "Tumble {output(program, "--version").split()[1]}"',
             ".SH NAME", rf"{name} \- {PURPOSES[name]}", ".SH SYNOPSIS", usage, ".SH DESCRIPTION"]
    if name == "tumbled":
        lines += [*body(paragraphs[:-1]), ".SH OPTIONS", *body(paragraphs[-1:])]
    else:
        lines += [*body(paragraphs), ".SH COMMANDS"]
        for command, _ in map(read_row, paragraphs[0].splitlines()):
            usage, details = read_help(program, command)
            lines += [f".SS {roff(command)}", usage, ".PP", *body(details)]
    for title, rows in SECTIONS[name].items():
        lines += [f".SH {title}", *table(rows)]
    other, = set(PURPOSES) - {name}
    return [*lines, ".SH SEE ALSO", f".BR {other} (1),", "and the manual in share/doc/tumble under the same prefix."]


if __name__ == "__main__":
    print("\n".join(page(str(Path(sys.argv[1]).resolve()))))
