#!/usr/bin/env python3
"""Prints the raw bindings of client/tumble_client.h: client_bindings.py python|csharp"""
import re
import sys

from client_header import Interface, read_interface

NOTICE = "Generated from tumble_client.h by tools/client_bindings.py."
ARRAY = r"(.*)\[(\d+)\]"


def split_type(interface: Interface, kind: str) -> tuple[str, int]:
    """The type that it points to, and through how many pointers. An array counts as one."""
    base = re.sub(r"const|\*|\[\d+\]", "", kind).strip()
    return base if base == "TumbleClient" else interface.aliases.get(base, base), kind.count("*") + kind.count("[")


def python_type(interface: Interface, kind: str, is_member: bool) -> str:
    if is_member and (array := re.fullmatch(ARRAY, kind)):
        return f"{python_type(interface, array[1], True)} * {array[2]}"
    base, depth = split_type(interface, kind)
    if base in ("TumbleClient", "char"):
        name, depth = "c.c_void_p" if base == "TumbleClient" else "c.c_char_p", depth - 1
    else:
        name = "None" if base == "void" else base if base in interface.structs else f"c.c_{base.removesuffix('_t')}"
    return "c.POINTER(" * depth + name + ")" * depth


def python_lines(interface: Interface) -> list[str]:
    lines = [f'"""{NOTICE}"""', "import ctypes as c", "from typing import Any", ""]
    lines += [f"{name.removeprefix('TUMBLE_')} = {value}" for name, value in interface.constants.items()]
    for struct, members in interface.structs.items():
        lines += ["", "", f"class {struct}(c.Structure):", "    _fields_ = ["]
        lines += [f'        ("{name}", {python_type(interface, kind, True)}),' for name, kind in members] + ["    ]"]
    lines += ["", "", "# Each one's result, and then its parameters.", "FUNCTIONS: dict[str, list[Any]] = {"]
    for name, (result, parameters) in interface.functions.items():
        listed = ", ".join(python_type(interface, kind, False) for kind in [result, *parameters])
        line = f'    "{name}": [{listed}],'
        lines += [line] if len(line) <= 120 else [f'    "{name}": [', f"        {listed}", "    ],"]
    return lines + ["}"]


CSHARP_TYPES = dict(void="void", char="byte", int32_t="int", uint32_t="uint", int64_t="long", uint64_t="ulong")


def csharp_type(interface: Interface, kind: str) -> str:
    base, depth = split_type(interface, kind)
    return "ClientHandle" if base == "TumbleClient" else CSHARP_TYPES.get(base, base) + "*" * depth


def csharp_lines(interface: Interface) -> list[str]:
    lines = [f"// {NOTICE}", "#pragma warning disable 649, 8981", "using System.Runtime.InteropServices;", "",
             "namespace Tumble", "{"]
    for struct, members in interface.structs.items():
        lines += [f"    internal unsafe struct {struct}", "    {"]
        for name, kind in members:
            array = re.fullmatch(ARRAY, kind)
            declared = f"fixed {array[1]} {name}[{array[2]}]" if array else f"{csharp_type(interface, kind)} {name}"
            lines.append(f"        public {declared};")
        lines += ["    }", ""]
    lines += ["    internal static unsafe class Native", "    {"]
    lines += [f"        public const int {name.removeprefix('TUMBLE_')} = {value};"
              for name, value in interface.constants.items()]
    for name, (result, parameters) in interface.functions.items():
        # A safe handle is given back to the library as a plain pointer, since it is already closed by then.
        kinds = ["System.IntPtr"] if name == "tumble_destroy" else [csharp_type(interface, kind) for kind in parameters]
        listed = ", ".join(f"{kind} a{i}" for i, kind in enumerate(kinds))
        lines += ['        [DllImport("tumble-client", CallingConvention = CallingConvention.Cdecl)]',
                  f"        public static extern {csharp_type(interface, result)} {name}({listed});"]
    return lines + ["    }", "}"]


def main() -> None:
    writers = {"python": python_lines, "csharp": csharp_lines}
    if len(sys.argv) != 2 or sys.argv[1] not in writers:
        sys.exit(__doc__)
    print(*writers[sys.argv[1]](read_interface()), sep="\n")


if __name__ == "__main__":
    main()
