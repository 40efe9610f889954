"""The layouts of AMDGPU instructions (AMD's ISA manuals, "Microcode Formats").

A word has the first 32 bits of the instruction in its lower half. Image, typed-buffer, export and
interpolation instructions are left out, and so are the DPP forms of three words.
"""

import re

from encoding import Encoding, Field, Target
from llvm import LITERAL

VCC = 106
VGPR = 256
NO_REGISTER = (0x7C, 0x7D, 0x7F)  # "null" or "off", by generation
SCALARS = (0, 1, 2, 4, VCC, *NO_REGISTER, 0x7E)
SOURCES = (0, 1, 2, VCC, 0x7C, 129, 242, 248, 253, 254, 255, VGPR, VGPR + 1, VGPR + 4)


def bits(spec: str) -> tuple[int, ...]:
    """Reads "61 8 40:32" as bit 61, bit 8 and bits 40 down to 32."""
    stretches = [[int(n) for n in stretch.split(":")] for stretch in spec.split()]
    return tuple(bit for stretch in stretches for bit in range(stretch[0], stretch[-1] - 1, -1))


def plain(*specs: str) -> list[Field]:
    return [Field(bits(spec)) for spec in specs]


def scalar(spec: str, *starts: int) -> Field:
    return Field(bits(spec), starts or (0,), SCALARS)


def vector(spec: str, modifiers: str = "") -> Field:
    """A register of 8 bits, below the bits that modify it."""
    above = tuple(1 << 8 + i for i in range(len(bits(modifiers))))
    return Field(bits(f"{modifiers} {spec}"), (0,), (0, 1, 2, VCC, 129, 255, *above, *(bit | 242 for bit in above)))


def source(spec: str, modifiers: str = "") -> Field:
    """A register or constant, below the bits that modify it."""
    above = tuple(VGPR | 1 << 9 + i for i in range(len(bits(modifiers))))
    return Field(bits(f"{modifiers} {spec}"), (0, VGPR) if len(bits(spec)) > 8 else (0,), SOURCES + above)


def selector(spec: str) -> Field:
    """The part of a register that SDWA uses."""
    return Field(bits(spec), reserved=(7,))


def layout(size: int, top: str, opcode: str, fields: list[Field], only: str = "", fixed: int = 0) -> Encoding:
    """An encoding whose first word starts with the bits in top."""
    return Encoding(size, int(top, 2) << 32 - len(top) | fixed, Field(bits(opcode)), tuple(fields), only)


def scalar_alu(generation: int) -> list[Encoding]:
    counters = plain("15:10", "2:0", "9:4") if generation >= 11 else plain("15:14 3:0", "6:4", "13:8")
    destination, first, second = scalar("22:16"), source("7:0"), source("15:8")
    return [
        layout(4, "101111111", "22:16", counters, "^s_waitcnt "),
        layout(4, "101111111", "22:16", plain("15:0")),
        layout(4, "101111110", "22:16", [first, second]),
        layout(4, "101111101", "15:8", [destination, first]),
        layout(4, "1011", "27:23", [destination, *plain("5:0", "15:6")], "hwreg"),
        layout(4, "1011", "27:23", [destination, *plain("15:0")], "^s_.*(k_|waitcnt_|call|version|fork|subvector)"),
        layout(4, "10", "29:23", [destination, first, second]),
    ]


def scalar_memory(generation: int) -> list[Encoding]:
    registers = [scalar("12:6"), *plain("5:0")]
    offset = Field(bits("52:32"), (4, 0))
    if generation >= 10:
        return [layout(8, "111101", "25:18", [*registers, scalar("63:57", 0, *NO_REGISTER), offset, *plain("16", "14", "13")])]
    immediate, both = 1 << 17, 1 << 14
    return [
        layout(8, "110000", "25:18", [*registers, scalar("38:32"), *plain("16")]),
        layout(8, "110000", "25:18", [*registers, offset, *plain("16")], fixed=immediate),
        layout(8, "110000", "25:18", [*registers, scalar("63:57"), offset, *plain("16")], fixed=immediate | both),
    ]


def short_vector_alu(generation: int) -> list[Encoding]:
    """VOP1, VOPC and VOP2, each also with a second word for DPP and for SDWA."""
    encodings = []
    for top, opcode, has_destination, has_second in ("0111111", "16:9", True, False), ("0111110", "24:17", False, True), ("0", "30:25", True, True):
        destination = [vector("24:17")] * has_destination
        encodings.append(layout(4, top, opcode, [*destination, source("8:0"), *[vector("16:9")] * has_second]))
        lanes = [vector("39:32", "53:52"), *[vector("16:9", "55:54")] * has_second, *plain("48:40", "63:60", "59:56", "51", "50")]
        encodings.append(layout(8, top, opcode, destination + lanes, "row_mask", fixed=0xFA))
        if generation < 11:
            unused = Field(bits("44:43"), reserved=(3,))
            result = [*plain("45", "47:46"), selector("42:40"), unused] if has_destination else [Field(bits("47:40"), (0,), (0, 32, 128, 130, 128 + VCC))]
            selected = [vector("39:32", "55 53:51"), *[vector("16:9", "63 61:59")] * has_second, *result, selector("50:48"), selector("58:56")]
            encodings.append(layout(8, top, opcode, destination + selected, "_sel:", fixed=0xF9))
    return encodings


def long_vector_alu(generation: int) -> list[Encoding]:
    """VOP3P, whose layout depends on the instruction, and VOP3 with and without a scalar result."""
    top, packed = ("110101", "110011000") if generation >= 10 else ("110100", "110100111")
    destination, places = vector("7:0"), ("40:32", "49:41", "58:50")
    bare = [source(place) for place in places]
    negated = [source(place, f"{61 + i}") for i, place in enumerate(places)]
    modified = [source(place, f"{61 + i} {8 + i}") for i, place in enumerate(places)]
    # Matrices lie in vector registers, and llvm-mc cannot print anything else in their place.
    matrices, in_vectors = [vector("39:32", "59"), vector("48:41", "60")], 1 << 40 | 1 << 49
    broadcast = plain("10:8", "14:11", "63:61")
    halves = [*plain("13:11"), Field(bits("14 60:59"), (7, 0))]
    packing = halves + plain("63:61", "10:8", "15")
    return [
        layout(8, packed, "22:15", [destination, *matrices, bare[2], *broadcast], "^v_mfma", in_vectors),
        layout(8, packed, "22:16", [destination, vector("39:32"), vector("48:41"), bare[2], *packing], "^v_wmma", in_vectors),
        layout(8, packed, "22:15", [destination, *matrices, vector("57:50"), *broadcast], "^v_smfma", in_vectors | 1 << 58),
        layout(8, packed, "22:16", [destination, *modified, *halves, *plain("15")], "_mix"),
        layout(8, packed, "22:16", [destination, *bare, *packing], "^v_(?!s?mfma|wmma)"),
        layout(8, top, "25:16", [destination, scalar("14:8", VCC), *negated, *plain("15", "60:59")], r"^\S+ \S+, vcc"),
        layout(8, top, "25:16", [destination, *modified, *plain("14:11", "15", "60:59")], "^v_(?!pk_|s?mfma|wmma|dot|accvgpr|interp|.*_mix)"),
        layout(8, top, "25:16", [destination, *modified, *plain("14:11", "15", "60:59")], "_e64|^v_dot2_b?f16"),
    ]


def dual_vector_alu() -> Encoding:
    """VOPD. The lowest bit of the first result is in the opcode, since the second has its opposite."""
    fields = [*plain("63:57", "55:49"), source("8:0"), vector("16:9"), source("40:32"), vector("48:41")]
    return layout(8, "110010", "25:17 56", fields)


def shared_memory(generation: int) -> list[Encoding]:
    opcode, flags = ("25:18", plain("17")) if generation >= 10 else ("25:17", plain("16"))
    registers = [vector("63:56"), vector("39:32"), vector("47:40"), vector("55:48")]
    always_global = [Field(flags[0].bits, (0, 1))]
    return [
        layout(8, "110110", opcode, registers + plain("7:0", "15:8") + flags, "(read|write|xchg)2|2addr"),
        layout(8, "110110", opcode, registers + plain("15:0") + always_global),
    ]


def vector_memory(generation: int) -> list[Encoding]:
    """FLAT, which includes global and scratch memory, and MUBUF."""
    flat = [vector("63:56"), vector("39:32"), vector("47:40"), scalar("54:48", 0, *NO_REGISTER)]
    buffer = [vector("47:40"), vector("39:32"), *plain("52:48"), source("63:56"), *plain("11:0")]
    if generation >= 11:
        return [
            layout(8, "110111", "24:16 55 14", flat + plain("12:0", "15", "13")),
            layout(8, "111000", "25:18 55:53 14", buffer + plain("12", "13")),
        ]
    if generation == 10:
        return [
            layout(8, "110111", "24:18 16:13", flat + plain("11:0", "17", "12")),
            layout(8, "111000", "25:18 55 16 14:12", buffer + plain("54", "15")),
        ]
    return [
        layout(8, "110111", "24:18 55 16:13", flat + plain("12:0", "17", "25")),
        layout(8, "111000", "24:18 55 16 14:12", buffer + plain("17", "15")),
    ]


def target(name: str) -> Target:
    generation = int(name.removeprefix("gfx")[:-2])
    families = scalar_alu, scalar_memory, short_vector_alu, long_vector_alu, shared_memory, vector_memory
    encodings = [encoding for family in families for encoding in family(generation)]
    return Target(
        name,
        [["--triple=amdgcn-amd-amdhsa", f"--mcpu={name}"]],
        encodings + [dual_vector_alu()] * (generation >= 11),
        re.compile(r"(?:, | )?(?:[^ ,\[)]|\[[^]]*\])+|\)"),
        lambda word, size: word.to_bytes(size, "little"),
        lambda _: LITERAL,
    )


TARGETS = [target(name) for name in ("gfx803", "gfx900", "gfx906", "gfx908", "gfx90a", "gfx942", "gfx1012", "gfx1030", "gfx1150")]
