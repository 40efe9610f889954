"""Prints this interpreter's line of opcodes.txt: its version, then NAME:kind for each opcode.

Kinds: c constant, n name, v local, f cell or free variable, i number; none for no operand.
Run it with each version: for v in 3.7 ... 3.14; do python$v opcodes.py; done >opcodes.txt
"""
import opcode
import sys


def describe(op: int) -> str:
    name = opcode.opname[op]
    if name.startswith(("<", "INSTRUMENTED_")):
        return "-"
    kinds = {"c": opcode.hasconst, "n": opcode.hasname, "v": opcode.haslocal, "f": opcode.hasfree}
    for kind, ops in kinds.items():
        if op in ops:
            return f"{name}:{kind}"
    return f"{name}:i" if op in getattr(opcode, "hasarg", range(opcode.HAVE_ARGUMENT, 256)) else name


print(f"3.{sys.version_info.minor}", " ".join(map(describe, range(256))).rstrip(" -"))
