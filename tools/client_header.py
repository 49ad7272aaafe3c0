#!/usr/bin/env python3
"""Prints client/tumble_client.h in another form: client_header.py ffi|def|abi|ts

ffi  the header without its preprocessor lines, for an FFI
def  the list of exports that a Windows DLL is linked with
abi  a line for each thing that built programs rely on, as in client/abi.txt
ts   its constants, layouts and functions as WebAssembly has them, for sdk/js
"""
import re
import sys
from dataclasses import dataclass, field
from pathlib import Path

HEADER = Path(__file__).resolve().parent.parent / "client" / "tumble_client.h"
PLAIN_TYPES = dict(char=1, uint8_t=1, int32_t=4, uint32_t=4, float=4, int64_t=8, uint64_t=8, double=8)


@dataclass
class Interface:
    """Types are written as in C, without the name: `const char *`, `float[3]`."""

    aliases: dict[str, str] = field(default_factory=dict)
    constants: dict[str, int] = field(default_factory=dict)
    structs: dict[str, list[tuple[str, str]]] = field(default_factory=dict)  # each member's name and type
    functions: dict[str, tuple[str, list[str]]] = field(default_factory=dict)  # the result and the parameters


def declarations() -> str:
    text = re.sub(r"^#ifdef .*?^#endif\n", "", HEADER.read_text(encoding="utf-8"), flags=re.M | re.S)
    return re.sub(r"\n{3,}", "\n\n", re.sub(r"^#.*\n", "", text, flags=re.M)).rstrip() + "\n"


def name_and_type(declaration: str) -> tuple[str, str]:
    match = re.fullmatch(r"([\w *]+?) ?(\w+)(\[\d+\])?", declaration.strip())
    if not match:
        raise ValueError(f"{HEADER}: not a plain declaration: {declaration}")
    return match[2], match[1] + (match[3] or "")


def members(body: str) -> list[tuple[str, str]]:
    found = []
    for line in body.split(";")[:-1]:
        first, *others = line.split(",")
        found.append(name_and_type(first))
        base = re.split(r" ?[*\[]", found[-1][1])[0]
        found += [name_and_type(base + other) for other in others]
    return found


def read_interface() -> Interface:
    """Refuses whatever is not of the few forms that the header may use."""
    code = " ".join(re.sub(r"/\*.*?\*/", "", declarations(), flags=re.S).split())
    interface = Interface()
    for statement in (each.strip() for each in re.findall(r"((?:[^;{]|\{.*?\})+);", code)):
        if match := re.fullmatch(r"enum \{(.*)\}", statement):
            for name, value in (entry.split("=") for entry in match[1].split(",") if entry.strip()):
                interface.constants[name.strip()] = int(value)
        elif match := re.fullmatch(r"typedef struct (\w+) \{(.*)\} \1", statement):
            interface.structs[match[1]] = members(match[2])
        elif match := re.fullmatch(r"typedef ([\w ]+) (\w+)", statement):
            interface.aliases[match[2]] = match[1]
        elif match := re.fullmatch(r"([\w *]+)\( ?(.*)\)", statement):
            name, result = name_and_type(match[1])
            parameters = [] if match[2] == "void" else [name_and_type(each)[1] for each in match[2].split(",")]
            interface.functions[name] = (result, parameters)
        else:
            raise ValueError(f"{HEADER}: not a plain declaration: {statement}")
    return interface


def measure(interface: Interface, kind: str, pointer_bytes: int) -> tuple[int, int]:
    """A type's size and alignment."""
    if match := re.fullmatch(r"(.*)\[(\d+)\]", kind):
        size, alignment = measure(interface, match[1], pointer_bytes)
        return size * int(match[2]), alignment
    if kind.endswith("*"):
        return pointer_bytes, pointer_bytes
    if kind in interface.structs:
        alignment = max(measure(interface, each, pointer_bytes)[1] for _, each in interface.structs[kind])
        end = offsets(interface, kind, pointer_bytes)[-1]
        return end + -end % alignment, alignment
    size = PLAIN_TYPES[interface.aliases.get(kind, kind)]
    return size, size


def offsets(interface: Interface, struct: str, pointer_bytes: int) -> list[int]:
    """Where each member begins, and then where the last one ends."""
    places = [0]
    for _, kind in interface.structs[struct]:
        size, alignment = measure(interface, kind, pointer_bytes)
        places[-1] += -places[-1] % alignment
        places.append(places[-1] + size)
    return places


def abi_lines(interface: Interface) -> list[str]:
    """Offsets and sizes are those with pointers of 64 bits."""
    lines = [f"type {name}: {meaning}" for name, meaning in interface.aliases.items()]
    lines += [f"constant {name}: {value}" for name, value in interface.constants.items()]
    for struct, fields in interface.structs.items():
        lines += [f"member {struct}.{name}: {kind} at {offset}"
                  for (name, kind), offset in zip(fields, offsets(interface, struct, 8)) if name != "reserved"]
        if fields[0][0] != "size":
            lines.append(f"size {struct}: {measure(interface, struct, 8)[0]}")
    return lines + [f"function {name}: {result} ({', '.join(parameters)})"
                    for name, (result, parameters) in interface.functions.items()]


def typescript_lines(interface: Interface) -> list[str]:
    def kind_of(kind: str) -> str:
        if kind == "void":
            return "void"
        return "bigint" if interface.aliases.get(kind, kind).endswith("64_t") else "number"

    lines = ["// Generated from tumble_client.h by tools/client_header.py."]
    lines += [f"export const {name.removeprefix('TUMBLE_')} = {value};" for name, value in interface.constants.items()]
    for struct, fields in interface.structs.items():
        places = ", ".join(f"{name}: {offset}" for (name, _), offset in zip(fields, offsets(interface, struct, 4)))
        lines.append(f"export const {struct} = {{ BYTES: {measure(interface, struct, 4)[0]}, {places} }} as const;")
    lines.append("export interface Functions {")
    for name, (result, parameters) in interface.functions.items():
        listed = ", ".join(f"a{i}: {kind_of(each)}" for i, each in enumerate(parameters))
        lines.append(f"    {name}({listed}): {kind_of(result)};")
    return lines + ["}"]


def main() -> None:
    if sys.argv[1:] == ["ffi"]:
        print(declarations(), end="")
    elif sys.argv[1:] == ["def"]:
        print("EXPORTS", *read_interface().functions, sep="\n")
    elif sys.argv[1:] == ["abi"]:
        print(*abi_lines(read_interface()), sep="\n")
    elif sys.argv[1:] == ["ts"]:
        print(*typescript_lines(read_interface()), sep="\n")
    else:
        sys.exit(__doc__)


if __name__ == "__main__":
    main()
