#!/usr/bin/env python3
"""Prints a method of Godot's TumbleConnection for each function of client/tumble_client.h, as C.

A struct is a Dictionary. What a function fills in is what its method returns, and null if the function gives 0."""
import re
from collections.abc import Iterator

from client_header import Interface, read_interface

# sdk/godot/extension has these by hand, or they have no use in a game that Godot runs.
BY_HAND = {"tumble_connect", "tumble_destroy", "tumble_follow", "tumble_mesh", "tumble_add_mesh", "tumble_poses",
           "tumble_remote_count", "tumble_remote_value", "tumble_path", "tumble_new_guest_secret"}
# The name that variants.h has for each type.
PLAIN = {"int32_t": "integer", "uint32_t": "integer", "uint64_t": "integer", "TumbleId": "integer", "float": "number",
         "double": "number", "const char *": "text", "float[2]": "pair", "float[3]": "vector",
         "const float[3]": "vector", "TumblePose": "pose", "TumbleValue": "any"}


def made_from(kind: str, place: str) -> str:
    if kind not in PLAIN:
        return f"from_{kind}(&{place})"
    return f"variant_of_{PLAIN[kind]}({'&' if kind in ('TumblePose', 'TumbleValue') else ''}{place})"


def read_into(kind: str, place: str, variant: str) -> str:
    if kind not in PLAIN:
        return f"to_{kind}(call, {variant}, &{place});"
    if kind.endswith("]"):
        return f"read_{PLAIN[kind]}(call, {variant}, {place});"
    return f"{place} = {'' if kind[0] in 'Tc' else f'({kind})'}read_{PLAIN[kind]}(call, {variant});"


def struct_lines(name: str, members: list[tuple[str, str]]) -> Iterator[str]:
    lists = {member for member, kind in members if kind == "const TumbleId *"}
    own = [(member, kind) for member, kind in members if member.removesuffix("_count") not in lists
           and member != "reserved" and (member, kind) != ("size", "uint32_t")]
    yield f"UNUSED static Variant from_{name}(const {name} *raw) {{"
    yield "    Variant all = variant_new(GDEXTENSION_VARIANT_TYPE_DICTIONARY);"
    yield from (f'    variant_put(&all, variant_of_text("{member}"), {made_from(kind, "raw->" + member)});'
                for member, kind in own)
    yield "    return all;\n}"
    yield f"UNUSED static void to_{name}(Call *call, const Variant *given, {name} *raw) {{"
    yield from ("    " + read_into(kind, f"raw->{member}", f'read_member(call, given, "{member}")')
                for member, kind in own)
    yield from (f'    raw->{member} = read_ids(call, read_member(call, given, "{member}"), &raw->{member}_count);'
                for member in sorted(lists))
    yield "}"


def method_lines(interface: Interface, name: str) -> Iterator[str]:
    result, parameters = interface.functions[name]
    arguments, given, filled, listed = [], 0, None, None
    yield f"static Variant method_{name}(Call *call) {{"
    for i, kind in enumerate(parameters):
        target = kind.removeprefix("const ").removesuffix(" *")
        variant, is_counted = f"call_argument(call, {given})", parameters[i + 1:] == ["uint32_t"]
        start = "{sizeof(" + target + ")}" if interface.structs.get(target, [("", "")])[0][0] == "size" else "{0}"
        if target == "TumbleClient":
            arguments.append("call->client")
        elif is_counted and kind == "const TumbleValue *":
            yield f"    uint32_t count = 0;\n    const TumbleValue *values = read_message(call, {variant}, &count);"
            arguments += ["values", "count"]
            break
        elif is_counted and re.fullmatch(r"Tumble\w+ \*", kind):
            listed = target
            break
        elif re.fullmatch(r"Tumble\w+ \*", kind):
            yield f"    {target} out = {start};"
            arguments.append("&out")
            filled = target
        else:
            by_pointer = kind not in PLAIN
            local = target if by_pointer else kind
            yield f"    float a{i}[3];" if kind.endswith("]") else f"    {local} a{i} = {start};"
            yield "    " + read_into(local, f"a{i}", variant)
            arguments.append("&" * by_pointer + f"a{i}")
            given += 1
    yield "    if (call->failed) return VARIANT_NIL;"
    call = f"{name}({', '.join(arguments)}"
    if listed:
        yield f"    uint32_t count = {call}, NULL, 0);\n    {listed} *items = call_take(call, count, sizeof *items);"
        yield f"    {call}, items, count);\n    Variant all = variant_new(GDEXTENSION_VARIANT_TYPE_ARRAY);"
        yield f"    for (uint32_t i = 0; i < count; i++) variant_append(&all, {made_from(listed, 'items[i]')});"
        yield "    return all;"
    elif filled:
        yield f"    return {call}) ? {made_from(filled, 'out')} : VARIANT_NIL;"
    else:
        yield f"    {call});\n    return VARIANT_NIL;" if result == "void" else \
            f"    return {made_from(result, call + ')')};"
    yield "}"


def main() -> None:
    interface = read_interface()
    names = [name for name in interface.functions if name not in BY_HAND]
    print("/* Generated from tumble_client.h by tools/godot_bindings.py. */")
    print('#include "sdk/godot/extension/methods.h"\n#define UNUSED __attribute__((unused))')
    for name, members in interface.structs.items():
        if name not in PLAIN and name != "TumbleMesh":
            print(*struct_lines(name, members), sep="\n")
    print("void read_options(Call *call, const Variant *given, TumbleOptions *raw) {")
    print("    to_TumbleOptions(call, given, raw);\n}")
    for name in names:
        print(*method_lines(interface, name), sep="\n")
    print("const Method generated_methods[] = {", *(f'    {{"{name}", method_{name}}},' for name in names), sep="\n")
    print("    {0},\n};\nconst Constant generated_constants[] = {")
    for name, value in interface.constants.items():
        print(f'    {{"{name.removeprefix("TUMBLE_")}", {value}}},')
    print("    {0},\n};")


if __name__ == "__main__":
    main()
