"""libtumble-client as a game's build meets it: its symbols, its header and what is installed."""
import ctypes
import json
import re
import socket
import subprocess
import sys
import time

import pytest

from harness import BUILD, ROOT, floor
from install_harness import needs_a_plain_library
from operating_harness import serve_game
from test_network import CRATES, until

sys.path.insert(0, str(ROOT / "tools"))
import client_header  # noqa: E402

SHARED, STATIC = BUILD / "client/libtumble-client.so", BUILD / "client/libtumble-client.a"
INTERFACE = client_header.read_interface()
# What the library may call besides ENet, libsodium and Lua, which run on all three systems.
ISO_C = """abort calloc free malloc realloc qsort bsearch strtod strtol strtoll strtoul strtoull time fclose ferror
    fopen fputs fread fwrite stderr snprintf vsnprintf memchr memcmp memcpy memmove memset strchr strcmp strcpy strcspn
    strerror strlen strncmp strpbrk strrchr strspn strstr tolower toupper isalnum isalpha iscntrl isdigit isgraph
    islower ispunct isspace isupper isxdigit""".split()
ISO_MATHS = """ceil copysign fabs floor fmax fmin fmod frexp ldexp llrint llround lrint lround modf nearbyint nextafter
    remainder rint round sqrt trunc""".split()
IN_WINDOWS_TOO = """bind connect freeaddrinfo getaddrinfo getsockname getsockopt inet_ntop nanosleep pthread_create
    pthread_detach pthread_once recvfrom sendto setsockopt socket strnlen""".split()
BEHIND_IFDEF = ["sendmmsg", "clock_gettime", "close", "poll"]
GLIBC_ALIAS = r"^__isoc\d\d_(\w+)|^__(\w+)_chk$|^(fopen)64$"
# How compilers and the GNU C library spell errno, assert, ctype.h, string functions and their own checks.
TOOLCHAIN = r"_GLOBAL_OFFSET_TABLE_|__(errno_location|assert_fail|ctype_\w+|stack_chk_\w+|cpu_\w+|cxa_finalize" \
    r"|gmon_start__|popcount\w+|aarch64_\w+|(a|t|ub)san_\w+)|_ITM_\w+|bcmp|stpcpy|_?(set|long)jmp|__tls_get_addr"


def output(*words, **more):
    done = subprocess.run(list(map(str, words)), capture_output=True, text=True, timeout=120, **more)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def symbols(library, *flags):
    lines = output("nm", "--portability", *flags, *(["--dynamic"] if library == SHARED else []), library).splitlines()
    return {line.split()[0].split("@")[0] for line in lines if not line.endswith(":")}


@pytest.mark.parametrize("library", [SHARED, STATIC], ids=["shared", "static"])
def test_it_exports_its_header_and_nothing_else(library):
    assert symbols(library, "--defined-only", "--extern-only") == set(INTERFACE.functions)


@pytest.mark.parametrize("library", [SHARED, STATIC], ids=["shared", "static"])
def test_it_calls_nothing_that_windows_or_macos_lacks(library):
    known = {*ISO_C, *ISO_MATHS, *(name + "f" for name in ISO_MATHS), *IN_WINDOWS_TOO, *BEHIND_IFDEF}
    called = {re.sub(GLIBC_ALIAS, r"\1\2\3", name) for name in symbols(library, "-u")}
    assert "enet_host_service" in called
    others = rf"(enet|sodium|crypto|randombytes|lua|luaL|luaopen)_\w+|{TOOLCHAIN}"
    assert [name for name in sorted(called - known) if not re.fullmatch(others, name)] == []


def test_it_has_no_variables_of_its_own():
    table = output("objdump", "--syms", STATIC)
    writable = re.findall(r" O (?!\.data\.rel\.ro)\.t?(?:data|bss)\S*\s+\w+\s+(?:\.hidden )?(\S+)", table)
    assert " O .rodata" in table and [name for name in writable if not name.startswith(("__", ".", "once"))] == []


def test_every_function_that_may_allocate_is_guarded():
    source = "".join(file.read_text() for file in (ROOT / "client").rglob("*.c"))
    changing = {name for name, (_, parameters) in INTERFACE.functions.items() if parameters[:1] == ["TumbleClient *"]}
    assert changing - set(re.findall(r"GUARD\w*\(client, (\w+)", source)) == {"tumble_destroy", "tumble_wait"}


def test_all_that_it_links_frees_through_base_memory():
    """Or else a block would stay on its client's list, and be freed twice."""
    libraries = [*BUILD.glob("client/libclient*.a"), *BUILD.glob("script/*.a"), *BUILD.glob("proto/*.a"),
                 *BUILD.glob("world/*.a"), *BUILD.glob("physics/*.a"), BUILD / "base/libbase.a",
                 *(BUILD / f"net/lib{name}.a" for name in ("net", "udp", "admission"))]
    callers = re.findall(r"([\w.]+)\.c\.o: +U free$", output("nm", "-A", "-u", *libraries), flags=re.M)
    assert set(callers) == {"api_lookup", "block_set", "memory"}


def test_running_out_of_memory_at_any_time_closes_the_client_and_frees_all(serve, tmp_path):
    output("ninja", "-C", BUILD, "tests/starved-client")
    local = {"class": "LocalScript", "name": "Busy", "source": "while true do local t = {task.wait(), {}} end"}
    server = serve_game(serve, tmp_path, objects=[*CRATES[1:], {"class": "RemoteEvent", "name": "Echo"}, local])
    assert int(output(BUILD / "tests/starved-client", server.game)) > 50


def test_the_header_is_strict_c99_and_c_plus_plus():
    for language, standard in ("c", "c99"), ("c++", "c++11"):
        output("gcc", "-x", language, f"-std={standard}", "-Wall", "-Wextra", "-pedantic-errors", "-Werror",
               "-fsyntax-only", ROOT / "client/tumble_client.h")


def test_luajit_reads_the_ffi_header_and_lays_it_out_as_the_compiler_does():
    members = [(struct, name) for struct, fields in INTERFACE.structs.items() for name, _ in fields]
    lua = f"""local ffi = require("ffi")
        ffi.cdef(io.open([[{BUILD}/client/tumble_client_ffi.h]]):read("*a"))
        for line in io.lines() do print(ffi.offsetof(line:match("(%S+) (%S+)"))) end"""
    offsets = output("luajit", "-e", lua, input="".join(f"{struct} {name}\n" for struct, name in members)).split()
    assert list(map(int, offsets)) == [offset for struct in INTERFACE.structs
                                       for offset in client_header.offsets(INTERFACE, struct, 8)[:-1]]
    checks = "".join(f'_Static_assert(__builtin_offsetof({struct}, {name}) == {offset}, "");\n'
                     for (struct, name), offset in zip(members, offsets))
    output("gcc", "-x", "c", "-fsyntax-only", "-include", ROOT / "client/tumble_client.h", "-", input=checks)


@pytest.mark.parametrize("pointer_bytes", [4, 8])
def test_a_struct_that_may_grow_does_not_end_in_padding(pointer_bytes):
    for struct, fields in INTERFACE.structs.items():
        if fields[0][0] == "size":
            size, _ = client_header.measure(INTERFACE, struct, pointer_bytes)
            assert client_header.offsets(INTERFACE, struct, pointer_bytes)[-1] == size, struct


C_TYPES = dict(int32_t=ctypes.c_int32, uint32_t=ctypes.c_uint32, uint64_t=ctypes.c_uint64, TumbleId=ctypes.c_uint64,
               float=ctypes.c_float, double=ctypes.c_double, void=None)


def call(library, name, *arguments):
    result, parameters = INTERFACE.functions[name]
    function = library[name]
    function.restype, *function.argtypes = (C_TYPES.get(kind, ctypes.c_void_p) for kind in (result, *parameters))
    return function(*arguments)


def some_argument(kind, number):
    """Numbers are all `number`, and structs are zero but for their `size`."""
    if kind in C_TYPES:
        return number % 2 ** 64 if kind == "TumbleId" else number
    if kind == "const char *":
        return b"nothing"
    struct = kind.removeprefix("const ").removesuffix(" *")
    has_size = INTERFACE.structs.get(struct, [("", "")])[0][0] == "size"
    return (ctypes.c_uint32 * 64)(client_header.measure(INTERFACE, struct, 8)[0] if has_size else 0)


@needs_a_plain_library
@pytest.mark.parametrize("number", [0, 1, 7])
@pytest.mark.parametrize("address", [b"nowhere", None, "silent"])
def test_a_client_without_a_world_finds_nothing_in_it(address, number):
    library = ctypes.CDLL(str(SHARED))
    with socket.socket(type=socket.SOCK_DGRAM) as silent:
        silent.bind(("127.0.0.1", 0))
        client = call(library, "tumble_connect", b"%s:%d" % (b"127.0.0.1", silent.getsockname()[1])
                      if address == "silent" else address, None)
        results = {name: call(library, name, client, *(some_argument(kind, number) for kind in parameters[1:]))
                   for name, (_, parameters) in INTERFACE.functions.items()
                   if parameters and "TumbleClient" in parameters[0] and name != "tumble_destroy"}
        call(library, "tumble_destroy", client)
    about_the_connection = {"poll", "state", "close_reason", "close_text", "stat", "set_action"}
    assert {name.removeprefix("tumble_") for name, result in results.items() if result} <= about_the_connection
    state = "TUMBLE_CONNECTING" if address == "silent" else "TUMBLE_CLOSED"
    assert results["tumble_state"] == INTERFACE.constants[state]


@needs_a_plain_library
def test_a_name_of_null_finds_nothing_and_a_string_has_its_length(serve, tmp_path):
    """An event's name may be NULL, and games pass that on."""
    world = tmp_path / "world.json"
    world.write_text(json.dumps({"version": 1, "objects": [floor(attributes={"sign": "Grüß"})]}))
    library, value = ctypes.CDLL(str(SHARED)), (ctypes.c_uint32 * 64)()
    client = call(library, "tumble_connect", serve("--world", world).game.encode(), None)

    def find_the_floor():
        while call(library, "tumble_poll", client, time.monotonic(), value):
            pass
        return call(library, "tumble_find", client, call(library, "tumble_workspace", client), b"Floor")

    found = until(find_the_floor)
    assert call(library, "tumble_attribute", client, found, b"sign", value) == 4 and value[:2] == [4, 6]
    for name, (_, parameters) in INTERFACE.functions.items():
        if "const char *" in parameters[1:]:
            arguments = [{"TumbleId": found, "const char *": None}.get(kind, some_argument(kind, 1))
                         for kind in parameters[1:]]
            assert not call(library, name, client, *arguments), name
    call(library, "tumble_destroy", client)


def test_all_that_a_release_promised_is_still_there():
    promised = (ROOT / "client/abi.txt").read_text().splitlines()
    assert len(promised) > 100 and sorted(set(promised) - set(client_header.abi_lines(INTERFACE))) == []
