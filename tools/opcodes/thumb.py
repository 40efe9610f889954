"""The layouts of Thumb instructions (Arm Architecture Reference Manual, "T32 Instruction Set Encoding").

A word has the first halfword in its upper 16 bits. In a pattern, o is the opcode and each r is a
register of a list. Any other letter is a field, whose capitals are its upper bits.
"""

import re

from encoding import Encoding, Field, Target

# Registers start out different and even, which suits pairs. Where one is unused it is all ones or zeros.
STARTS = {"d": (2, 15, 0), "n": (4, 15, 1, 0), "m": (6, 15, 0), "t": (0, 15), "u": (8, 15), "i": (4, 0), "j": (15, 31, 0), "s": (0, 16)}

PATTERNS = r"""
0000o iiiii mmm ddd
00010 iiiii mmm ddd
00011 oo mmm nnn ddd
001oo ddd iiiiiiii
010000 oooo mmm ddd
010001 0o d mmmm ddd
010001 00 o 1101 ooo
010001 10 d mmmm ddd
010001 11 o mmmm ooo
01001 ddd iiiiiiii
0101 ooo mmm nnn ddd
011oo iiiii nnn ddd
1000o iiiii nnn ddd
1001o ddd iiiiiiii
1010o ddd iiiiiiii
10110000 o iiiiiii
1011 o0i1 iiiii ddd
1011 o010 oo mmm ddd
1011 o10 r rrrrrrrr
10110110 oooooooo
10111110 iiiiiiii
10111111 oooooooo
1100 o ooo rrrrrrrr
1101 oooo iiiiiiii
11100 iiiiiiiiiii
1110100 oo0oo nnnn rrrrrrrrrrrrrrrr                  ; ^(ldm|stm|push|pop)
11101000 1101 nnnn 1111 0000 000o mmmm
11101000 110o nnnn tttt uuuu oooo mmmm
11101000 010o nnnn tttt dddd iiiiiiii
1110100 oo1oo nnnn tttt uuuu iiiiiiii                ; ^(ldrd|strd)
11101001 01111111 11101001 01111111
1110101 ooooo nnnn 0iii dddd ii oo mmmm
11110 i0 ooooo nnnn 0iii dddd iiiiiiii
11110 i10 o100 IIII 0iii dddd iiiiiiii
11110 i10 o0o0 nnnn 0iii dddd iiiiiiii
11110 011 0110 nnnn 0ooo dddd oo0 jjjjj
11110 011 ooo0 nnnn 0iii dddd ii0 jjjjj
11110 o oooo iiiiii 10o0o iiiiiiiiiii                ; ^b..\.w
11110 o iiiiiiiiii 1oo1o iiiiiiiiiii
11110 o iiiiiiiiii 11o0o iiiiiiiiii0
11110011 100o nnnn 1000 oooo ssssssss
11110011 111o 1111 1000 dddd ssssssss
11110011 10101111 10000ooo oooooooo                  ; ^(?!hint)
11110011 10111111 10001111 oooo oooo
11110111 1111 iiii 1010 iiiiiiiiiiii
1111100 ooooo 1111 tttt iiiiiiiiiiii
1111100 o1ooo nnnn tttt iiiiiiiiiiii
1111100 o0ooo nnnn tttt 1ooo iiiiiiii
1111100 o0ooo nnnn tttt 000000 ii mmmm
11111010 10o1 oooo 1111 dddd 10oo oooo               ; ^(clz|rev|rbit)
11111010 oooo nnnn 1111 dddd oooo mmmm               ; ^(?!clz|rev|rbit)
11111011 oooo nnnn uuuu dddd oooo mmmm
11101110 ooo o nnnn tttt 111o sss1 mmmm
11101100 010o uuuu tttt 111o ssss mmmm
111o1110 0Doo nnnn dddd 10oo NoM0 mmmm               ; ^v
111o1110 1D0o nnnn dddd 10oo NoM0 mmmm               ; ^v
111o1110 1D10 nnnn dddd 10oo NoM0 mmmm               ; ^v
111o1110 1D11 oooo dddd 10oo o1M0 mmmm               ; ^v
11101110 1D11 iiii dddd 10oo 0000 iiii               ; ^v
11101110 oooo nnnn tttt 10oo Noo1 0000               ; ^v
11101100 010o uuuu tttt 101o 00M1 mmmm               ; ^v
11101101 oD0o nnnn dddd 10oo iiiiiiii                ; ^v
1110110o oooo nnnn oooo 101o 00iiiiii                ; ^v(ldm|stm|push|pop)
111o1111 0Doo nnnn dddd oooo NoMo mmmm
111o1111 1D0o nnnn dddd oooo NoM0 mmmm
111o1111 1D10 nnnn dddd oooo NoM0 mmmm
11101111 1D11 nnnn dddd iiii NoM0 mmmm
11111111 1D11 oooo dddd 0ooo ooM0 mmmm
11111111 1D11 nnnn dddd 10oo NoM0 mmmm
11111111 1D11 oooo dddd 1100 0oM0 mmmm
111i1111 1D00 0iii dddd oooo 0oo1 iiii
111o1111 1Doo oiii dddd oooo ooM1 mmmm               ; , [dq].*#
11111001 oDo0 nnnn dddd oooo oooo mmmm
"""


def parse(line: str) -> Encoding:
    pattern, _, only = line.partition(";")
    pattern = pattern.replace(" ", "")

    def bits(letter: str) -> tuple[int, ...]:
        return tuple(31 - i for i, c in enumerate(pattern) if c == letter)

    letters = sorted(set(pattern.lower()) & set(STARTS))
    fields = [Field(bits(c.upper()) + bits(c), STARTS[c]) for c in letters]
    fields += [Field((bit,), (int(i in (1, 2, 3)),)) for i, bit in enumerate(reversed(bits("r")))]
    return Encoding(len(pattern) // 8, sum(1 << bit for bit in bits("1")), Field(bits("o")), tuple(fields), only.strip())


def to_bytes(word: int, size: int) -> bytes:
    return (word >> 16 | (word & 0xFFFF) << 16).to_bytes(4, "little")[:size]


def after(code: bytes) -> bytes:
    """Fills the block of an IT with an instruction that is in no table, to keep its conditions from the next."""
    is_it = code[1] == 0xBF and code[0] & 15 != 0
    return bytes.fromhex("aff3ff80") * 4 if is_it else b""


TARGETS = [
    Target(
        "thumb",
        [
            ["--print-imm-hex", "--triple=thumbv8.2a", "--mattr=+neon,+crypto,+crc,+fullfp16"],
            ["--print-imm-hex", "--triple=thumbv8m.main", "--mattr=+8msecext,+dsp"],
        ],
        [parse(line) for line in PATTERNS.strip().splitlines()],
        re.compile(r"(?:, | )?(?:[^ ,\[\]{}!]+|[\[{])|[\]}!]"),
        to_bytes,
        after,
    )
]
