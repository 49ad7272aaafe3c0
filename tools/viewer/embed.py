"""Writes C that holds files, as the list that embedded.h describes: embed.py SYMBOL OUTPUT FILE..."""
import sys
from pathlib import Path


def source(symbol: str, files: list[Path]) -> str:
    lines = ['#include "tools/viewer/embedded.h"']
    for number, file in enumerate(files):
        lines.append(f"static const unsigned char file{number}[] = {{{','.join(map(str, file.read_bytes()))}}};")
    rows = [f'{{"{file.name}", file{number}, sizeof file{number}}}' for number, file in enumerate(files)]
    return "\n".join([*lines, f"const EmbeddedFile {symbol}[] = {{{', '.join(rows)}, {{0}}}};", ""])


if __name__ == "__main__":
    Path(sys.argv[2]).write_text(source(sys.argv[1], [Path(name) for name in sys.argv[3:]]))
