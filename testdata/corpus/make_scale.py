#!/usr/bin/env python3
"""Build the pairs that show how time and memory grow: each CASE, and CASE-small at a tenth the size.

usage: make_scale.py DIR [CASE...]
"""

import gzip
import io
import lzma
import random
import subprocess
import sys
import tarfile
import zipfile
from collections.abc import Callable, Iterator
from pathlib import Path

MB = 1_000_000

# A maker writes one side (0 or 1) of a pair at some tenths of its full size.
Maker = Callable[[Path, int, int], None]


def noise(seed: int, megabytes: int) -> Iterator[bytes]:
    source = random.Random(seed)
    return (source.randbytes(MB) for _ in range(megabytes))


def text(path: Path, side: int, tenths: int) -> None:
    """1 GB of numbered lines, with an edit in every 10,000."""
    block = b"".join(b"@ line %05d of a log with fifty bytes in it\n" % i for i in range(10_000))
    edited = block.replace(b"line 05000 of a log", b"line 05000 of a file")
    with path.open("wb") as out:
        for n in range(200 * tenths):
            out.write((edited if side else block).replace(b"@", b"%06d" % n))


def unrelated(path: Path, side: int, tenths: int) -> None:
    """1 GB of random bytes."""
    with path.open("wb") as out:
        out.writelines(noise(side, 100 * tenths))


def inserted(path: Path, side: int, tenths: int) -> None:
    """1 GB of random bytes, with one more at the start."""
    with path.open("wb") as out:
        out.write(b"x" * side)
        out.writelines(noise(0, 100 * tenths))


def long_line(path: Path, side: int, tenths: int) -> None:
    """100 MB of statements without a newline, one of which changes."""
    with path.open("wb") as out:
        for n in range(50 * tenths):
            name = b"renamed" if side and n == 25 * tenths else b"v"
            out.write(b"var %s=0;" % name + b"".join(b"f%07d(%06d,a);" % (n, i) for i in range(10_500)))


def write_tar(path: Path, members: Iterator[tuple[str, bytes]]) -> None:
    with path.open("wb") as out:
        for name, data in members:
            header = tarfile.TarInfo(name)
            header.size = len(data)
            out.write(header.tobuf(tarfile.GNU_FORMAT) + data + bytes(-len(data) % 512))
        out.write(bytes(1024))


def members(path: Path, side: int, tenths: int) -> None:
    """A million small members, one in a thousand of which changes."""
    write_tar(path, ((f"dir{i // 1000}/file{i}", b"%d %d\n" % (i, side and i % 1000 == 0)) for i in range(100_000 * tenths)))


def renamed(path: Path, side: int, tenths: int) -> None:
    """20,000 members, all renamed and reordered, half of them edited too."""
    order = list(range(2000 * tenths))
    random.Random(side).shuffle(order)

    def content(i: int) -> bytes:
        return random.Random(i).randbytes(1024).hex("\n", 32).encode() + b"\nedited\n" * (side * (i % 2))

    write_tar(path, ((f"{'ab'[side]}/file{n}", content(i)) for n, i in enumerate(order)))


def symbols(path: Path, side: int, tenths: int) -> None:
    """A library that exports a million functions. An early one grows, so that the rest move."""
    def function(i: int) -> str:
        body = "nop\n" * (side and i == 10) + f"mov ${i}, %eax\nret\n"
        return f".globl function{i}\n.type function{i}, @function\nfunction{i}:\n{body}.size function{i}, .-function{i}\n"

    source = "".join(map(function, range(100_000 * tenths))) + '.section .note.GNU-stack,""\n'
    subprocess.run(["gcc", "-shared", "-nostdlib", "-x", "assembler", "-", "-o", path], input=source.encode(), check=True)


def nested(path: Path, side: int, tenths: int) -> None:
    """10 MB of random bytes in a tar.xz in a zip in a tar.gz."""
    write_tar(path, iter([("data", b"".join(noise(side, tenths)))]))
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as packed:
        packed.writestr(zipfile.ZipInfo("data.tar.xz"), lzma.compress(path.read_bytes(), preset=0), zipfile.ZIP_DEFLATED)
    write_tar(path, iter([("data.zip", archive.getvalue())]))
    path.write_bytes(gzip.compress(path.read_bytes(), mtime=0))


def changed(path: Path, side: int, tenths: int) -> None:
    """A zip of 300,000 small members, every one of which changes."""
    with zipfile.ZipFile(path, "w") as packed:
        for i in range(30_000 * tenths):
            packed.writestr(zipfile.ZipInfo(f"dir{i // 1000}/file{i}"), b"entry %d\nside %d\n" % (i, side), zipfile.ZIP_DEFLATED)


def deep(path: Path, side: int, tenths: int) -> None:
    """A tree 1,500 folders deep, with a changed file in each."""
    for level in range(150 * tenths):
        path.mkdir(exist_ok=True)
        (path / "file").write_text(f"level {level}\nside {side}\n")
        path /= "d"


MAKERS: dict[str, Maker] = {
    make.__name__.replace("_", "-"): make
    for make in (text, unrelated, inserted, long_line, members, changed, renamed, deep, symbols, nested)
}


def main(out: Path, cases: list[str]) -> None:
    for case in cases or MAKERS:
        for folder, tenths in ((out / f"{case}-small", 1), (out / case, 10)):
            if (folder / "entry").exists():
                continue
            for side, name in enumerate("ab"):
                (folder / name).mkdir(parents=True, exist_ok=True)
                MAKERS[case](folder / name / "input", side, tenths)
            (folder / "entry").write_text("input\n")
            print(folder)


if __name__ == "__main__":
    if len(sys.argv) < 2 or not MAKERS.keys() >= set(sys.argv[2:]):
        raise SystemExit(f"{__doc__}cases: {' '.join(MAKERS)}")
    main(Path(sys.argv[1]), sys.argv[2:])
