#!/usr/bin/env python3
"""Joins what the client needs into one object file, in which only the header's functions are global.

Both forms of the library are made of it, so a game may have its own `world_create` or `log_write` with either.
"""
import argparse
import subprocess

from client_header import read_interface


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--output", required=True)
    parser.add_argument("--prefix", default="", help="what the compiler puts before the name of a symbol")
    parser.add_argument("--objcopy", help="without it, the linker is taken to be Apple's, which does that job itself")
    parser.add_argument("--libraries", nargs="+", required=True, help="each before those that it uses")
    parser.add_argument("compiler", nargs="+")
    options = parser.parse_args()
    symbols = [options.prefix + name for name in read_interface().functions]
    flags = [f"-Wl,-u,{symbol}" for symbol in symbols]
    if not options.objcopy:
        flags += [f"-Wl,-exported_symbol,{symbol}" for symbol in symbols]
    subprocess.run([*options.compiler, "-r", "-nostdlib", "-o", options.output, *flags, *options.libraries], check=True)
    if options.objcopy:
        kept = [f"--keep-global-symbol={symbol}" for symbol in symbols]
        subprocess.run([options.objcopy, *kept, options.output], check=True)


if __name__ == "__main__":
    main()
