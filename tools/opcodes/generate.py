#!/usr/bin/env python3
"""Writes the opcode tables of extract/internal/program/arch/opcodes from what llvm-mc prints.

Usage: generate.py amdgpu|thumb OUTPUT.gz. The Go package describes the format.
"""

import gzip
import re
import sys
from collections.abc import Iterator
from pathlib import Path

import amdgpu
import thumb
from encoding import Field, Target
from learn import Table, learn

NUMBER = re.compile(r"(-?0x[0-9a-f]+|(?<![0-9a-z])-[0-9]+|[0-9]+)")


def counting(first: str, second: str) -> list[str | tuple[int, int, bool]]:
    """Cuts a text into what the next value's has too, and numbers: their start, step, and if they are hex."""
    old, new = NUMBER.split(first), NUMBER.split(second)
    if old[::2] != new[::2]:
        return [first]
    parts: list[str | tuple[int, int, bool]] = []
    for a, b in zip(old, new):
        base = 16 if "0x" in a + b else 10
        parts.append(a if a == b else (int(a, base), int(b, base) - int(a, base), base == 16))
    return parts if nth(parts, 0) == first else [first]  # as digits of "-0.5" or "2.000" would not


def runs(field: Field, table: Table) -> Iterator[str]:
    """Writes a table as runs of values whose texts differ only in numbers that count evenly."""
    values, i = field.values(), 0
    while i < len(values):
        first, end = values[i], i + 1
        if first in table:
            parts = counting(table[first], table.get(first + 1, ""))
            while end < len(values) and table.get(values[end]) == nth(parts, values[end] - first):
                end += 1
            marked = "".join(p if isinstance(p, str) else f"<{p[0]} {p[1]} {'x' if p[2] else 'd'}>" for p in parts)
            yield f"run\t{first}\t{values[end - 1]}\t{marked if end > i + 1 else table[first]}\n"
        i = end


def nth(parts: list[str | tuple[int, int, bool]], n: int) -> str:
    return "".join(p if isinstance(p, str) else format(p[0] + n * p[1], "#x" if p[2] else "d") for p in parts)


def ranges(field: Field) -> str:
    """Writes a field's bits as the lowest bit and the width of each stretch."""
    stretches: list[list[int]] = []
    for bit in field.bits:
        if stretches and stretches[-1][0] == bit + 1:
            stretches[-1] = [bit, stretches[-1][1] + 1]
        else:
            stretches.append([bit, 1])
    return " ".join(f"{low} {width}" for low, width in stretches)


def write(targets: list[Target]) -> str:
    tables: dict[str, int] = {}
    forms: dict[tuple[int, str], list[str]] = {}
    for target in targets:
        numbers: dict[int, int] = {}  # of the tables, by identity
        learnt = learn(target)
        for form in learnt:
            columns = [f"{form.mask:x}", f"{form.value:x}", str(form.size)]
            for part in form.parts:
                if isinstance(part, str):
                    columns += [part] if part else []
                    continue
                field, table = part
                if id(table) not in numbers:
                    numbers[id(table)] = tables.setdefault("".join(runs(field, table)), len(tables))
                columns.append(f"${numbers[id(table)]} {ranges(field)}")
            forms.setdefault((-form.mask.bit_count(), "\t".join(columns)), []).append(target.name)
        print(f"{target.name}: {len(learnt)} forms", file=sys.stderr)
    lines = ["table\n" + table for table in tables]
    lines += [f"form\t{' '.join(names)}\t{columns}\n" for (_, columns), names in sorted(forms.items())]
    return "".join(lines)


def main() -> None:
    sets = {"amdgpu": amdgpu.TARGETS, "thumb": thumb.TARGETS}
    if len(sys.argv) != 3 or sys.argv[1] not in sets:
        sys.exit(__doc__)
    Path(sys.argv[2]).write_bytes(gzip.compress(write(sets[sys.argv[1]]).encode(), mtime=0))


if __name__ == "__main__":
    main()
