"""Asks llvm-mc how words read."""

import os
import re
import subprocess
from collections.abc import Iterable

from encoding import Target

LLVM_MC = os.environ.get("LLVM_MC", "llvm-mc-19")

# An AMDGPU instruction may take the next word as a constant. In the tables it reads as LITERAL_MARK.
LITERAL = (0x1235).to_bytes(4, "little")
LITERAL_MARK = "<literal>"

LINE = re.compile(r"^\t(.*?)\s*[;@] (?:.*\n\s*[;@] )?encoding: \[([0-9a-fx,]*)\]$", re.MULTILINE)
BATCH = 20000

Probe = tuple[int, int]  # a word and its size


def disassemble(target: Target, probes: Iterable[Probe]) -> dict[Probe, str]:
    """Returns the texts of the words that llvm-mc decodes and encodes again to the same bytes.

    That leaves out words with bits that the text does not account for.
    """
    codes = {probe: target.to_bytes(*probe) for probe in probes}
    texts: dict[Probe, str] = {}
    for flags in target.flags:
        asked = [code + target.after(code) for probe, code in codes.items() if probe not in texts]
        known: dict[bytes, str] = {}
        for start in range(0, len(asked), BATCH):
            known |= run(flags, asked[start : start + BATCH])
        for probe, code in codes.items():
            if code in known:
                texts.setdefault(probe, known[code])
            elif "0x1235" in known.get(code + LITERAL, ""):
                texts.setdefault(probe, known[code + LITERAL].replace("0x1235", LITERAL_MARK))
    return texts


def run(flags: list[str], codes: list[bytes]) -> dict[bytes, str]:
    """Returns the texts by encoding. A word on which llvm-mc stops is found by halving, and left out."""
    lines = "".join("[0x" + code.hex(" ").replace(" ", " 0x") + "]\n" for code in codes)
    command = [LLVM_MC, "--disassemble", "--show-encoding", *flags]
    quiet = os.environ | {"LLVM_DISABLE_SYMBOLIZATION": "1"}
    done = subprocess.run(command, input=lines, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True, check=False, env=quiet)
    if done.returncode < 0:
        half = len(codes) // 2
        return run(flags, codes[:half]) | run(flags, codes[half:]) if half else {}
    known: dict[bytes, str] = {}
    for text, encoding in LINE.findall(done.stdout):
        if "/*" not in text and "invalid" not in text.lower():  # its remarks on operands that cannot be
            code = bytes.fromhex(encoding.replace("0x", "").replace(",", ""))
            # With a comma before each register of a list, the first is like the others.
            known.setdefault(code, " ".join(text.split()).replace("{", "{, "))
    return known
