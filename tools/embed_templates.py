#!/usr/bin/env python3
"""Prints the C source that apps/cli/templates.h declares: embed_templates.py FILE..."""
import sys
from pathlib import Path


def main() -> None:
    print('#include "apps/cli/templates.h"\n\nconst Template templates[] = {')
    for path in map(Path, sys.argv[1:]):
        escaped = "".join(f"\\{byte:03o}" for byte in path.read_bytes())
        print(f'    {{"{path.name}", "{escaped}"}},')
    print("    {0},\n};")


if __name__ == "__main__":
    main()
