"""How an instruction set is described: where its fields lie, but not what their values mean."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache

# Fields of at most this many bits are tried with every value, for every opcode.
NARROW = 5


@dataclass(frozen=True)
class Field:
    """The bits of one operand or modifier."""

    bits: tuple[int, ...]  # the most significant first
    starts: tuple[int, ...] = (0,)  # the values to try, in this order, until an opcode decodes
    telling: tuple[int, ...] = ()  # values that tell one kind of operand from another
    reserved: tuple[int, ...] = ()  # values that mean nothing, and that llvm-mc cannot print

    @property
    def mask(self) -> int:
        return spread(self.bits, (1 << len(self.bits)) - 1)

    def put(self, word: int, value: int) -> int:
        return word & ~spread(self.bits, -1) | spread(self.bits, value)

    def sample(self) -> list[int]:
        """The values that are tried for every opcode."""
        size = 1 << len(self.bits)
        if len(self.bits) <= NARROW:
            return [value for value in range(size) if value not in self.reserved]
        usual = self.telling or (0, 3, size - 1, *(1 << i for i in range(len(self.bits))))
        return sorted({value for value in usual if value < size})

    def values(self) -> list[int]:
        """The values that are tried once for each kind of operand: all, unless it is a wide number."""
        size = 1 << len(self.bits)
        edges = {(1 << i) + step for i in range(len(self.bits) + 1) for step in range(-2, 3)}
        edges |= set(range(size - 256, size))  # masks, whose unused bits are ones
        return sorted({*range(min(size, 1 << 12)), *(value for value in edges if 0 <= value < size)} - set(self.reserved))


@cache
def spread(bits: tuple[int, ...], value: int) -> int:
    """Puts the low bits of a value at the given positions."""
    return sum((value >> i & 1) << bit for i, bit in enumerate(reversed(bits)))


@dataclass(frozen=True)
class Encoding:
    """Instructions that share a layout. Bits that are in no field and not in the opcode are fixed."""

    size: int  # in bytes, without a literal
    fixed: int
    opcode: Field
    fields: tuple[Field, ...]  # modifiers in the order in which they are printed
    only: str = ""  # a pattern for the instructions that are meant; the first encoding to match has them

    def opcodes(self) -> Iterator[int]:
        return (self.opcode.put(self.fixed, value) for value in range(1 << len(self.opcode.bits)))


@dataclass(frozen=True)
class Target:
    """A processor, and how to ask llvm-mc about it."""

    name: str
    flags: list[list[str]]  # for llvm-mc; a later list is for what the earlier ones reject
    encodings: list[Encoding]
    token: re.Pattern[str]  # cuts a text so that no two fields share a piece
    to_bytes: Callable[[int, int], bytes]  # a word of some size, as it lies in memory
    after: Callable[[bytes], bytes]  # what has to follow an instruction in llvm-mc's input
