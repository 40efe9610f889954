"""Learns a target's instructions by changing one field at a time and seeing which text changes.

The result is a list of forms. A form is the instructions with some fixed bits, whose text is fixed
pieces and a piece for each other field. A value that changes more than its field's piece, as
register 15 turns "subs" into "cmp", gets a form of its own.
"""

import itertools
import re
from collections import Counter
from dataclasses import dataclass

from encoding import Field, Target
from llvm import LITERAL_MARK, Probe, disassemble

Span = tuple[int, int]  # of tokens; empty where text is only ever inserted
MNEMONIC: Span = (0, 1)
Table = dict[int, str]  # a field's text, by its value


@dataclass(frozen=True)
class Example:
    """One instruction, and the fields in which others may differ from it."""

    word: int
    size: int
    text: str
    fields: tuple[Field, ...]

    def probe(self, field: Field, value: int) -> Probe:
        return field.put(self.word, value), self.size

    def fixing(self, field: Field, value: int, text: str) -> "Example":
        return Example(field.put(self.word, value), self.size, text, tuple(f for f in self.fields if f != field))


@dataclass
class Operand:
    """A field's place in an example: the text before and after its piece."""

    example: Example
    field: Field
    before: str
    after: str

    def pieces(self, values: list[int], texts: dict[Probe, str]) -> Table:
        table: Table = {}
        for value in values:
            text = texts.get(self.example.probe(self.field, value), "")
            rest = text[len(self.before) :]
            if text.startswith(self.before) and rest.endswith(self.after):
                piece = rest[: len(rest) - len(self.after)]
                if " " in self.before or not piece[:1].strip():  # otherwise it lengthens the mnemonic
                    table[value] = piece
        return table


@dataclass
class Form:
    mask: int
    value: int
    size: int
    parts: list[str | tuple[Field, Table]]


def first_examples(target: Target) -> list[Example]:
    """Finds an instruction for each opcode."""
    examples: dict[tuple[int, int], Example] = {}
    for encoding in target.encodings:
        choices = itertools.product(*([field.put(0, value) for value in field.starts] for field in encoding.fields))
        operands = [sum(choice) for choice in choices]
        texts = disassemble(target, ((opcode | rest, encoding.size) for opcode in encoding.opcodes() for rest in operands))
        for opcode, rest in itertools.product(encoding.opcodes(), operands):
            text = texts.get((opcode | rest, encoding.size))
            if text and re.search(encoding.only, text):
                examples.setdefault((opcode, encoding.size), Example(opcode | rest, encoding.size, text, encoding.fields))
    return list(examples.values())


def changed(old: list[str], new: list[str]) -> Span:
    shorter = min(len(old), len(new))
    start = end = 0
    while start < shorter and old[start] == new[start]:
        start += 1
    while start + end < shorter and old[-1 - end] == new[-1 - end]:
        end += 1
    return start, len(old) - end


def overlap(a: Span, b: Span) -> bool:
    return a[0] < b[1] and b[0] < a[1]


def widen(spans: dict[Field, Span], changes: dict[Field, Counter[Span]]) -> None:
    """Adds to each field's span what its rarer values change, where no other field has that."""
    for field, seen in changes.items():
        others = [MNEMONIC, *(span for other, span in spans.items() if other != field)]
        for start, end in seen:
            wider = min(start, spans[field][0]), max(end, spans[field][1])
            if not any(overlap(wider, other) for other in others):
                spans[field] = wider


def entangled(spans: dict[Field, Span]) -> Field | None:
    """Returns the field to treat as part of the opcode, if some have no piece of their own."""
    tangled = [
        field
        for field, span in spans.items()
        if overlap(span, MNEMONIC) or any(overlap(span, spans[other]) for other in spans if other != field)
    ]
    return min(tangled, key=lambda field: (len(field.bits), spans[field][0] - spans[field][1]), default=None)


def study(target: Target, example: Example, texts: dict[Probe, str]) -> tuple[list[Operand] | None, list[Example]]:
    """Returns an example's operands in the order of its text, or None if it is no form, and further examples."""
    tokens = target.token.findall(example.text)
    variants: dict[Field, Table] = {}
    changes: dict[Field, Counter[Span]] = {}
    for field in example.fields:
        variants[field] = {value: text for value in field.sample() if (text := texts.get(example.probe(field, value)))}
        others = [text for text in variants[field].values() if text != example.text]
        if others:
            changes[field] = Counter(changed(tokens, target.token.findall(text)) for text in others)
    spans = {field: seen.most_common(1)[0][0] for field, seen in changes.items()}
    if split := entangled(spans):
        return None, [example.fixing(split, value, text) for value, text in variants[split].items()]
    widen(spans, changes)
    operands, exceptions = [], []
    for field, (start, end) in sorted(spans.items(), key=lambda item: item[1]):
        operands.append(Operand(example, field, "".join(tokens[:start]), "".join(tokens[end:])))
        usual = operands[-1].pieces(field.sample(), texts)
        exceptions += [example.fixing(field, value, text) for value, text in variants[field].items() if value not in usual]
    return operands, exceptions


def distinct(table: Table) -> Table:
    """Drops the values that read like a lower one, or like a literal."""
    has_literal = any(LITERAL_MARK in text for text in table.values())
    first: dict[str, int] = {}
    for value, text in table.items():
        if not (has_literal and "0x" in text):
            first.setdefault(text, value)
    return {value: text for text, value in first.items()}


def form_of(example: Example, operands: list[tuple[Operand, Table]]) -> Form:
    mask = (1 << max(32, 8 * example.size)) - 1 & ~sum(operand.field.mask for operand, _ in operands)
    if example.size == 2:
        mask &= ~0xFFFF
    form, done = Form(mask, example.word & mask, example.size, []), 0
    for operand, table in operands:
        form.parts += [example.text[done : len(operand.before)], (operand.field, table)]
        done = len(example.text) - len(operand.after)
    form.parts.append(example.text[done:])
    return form


def learn(target: Target) -> list[Form]:
    forms: dict[tuple[int, int], Form] = {}
    tables: dict[object, Table] = {}  # by how a field's sample reads, which tells its kind
    seen: set[Example] = set()
    examples = first_examples(target)
    while examples:
        seen.update(examples)
        texts = disassemble(target, (e.probe(field, value) for e in examples for field in e.fields for value in field.sample()))
        studied = [(example, *study(target, example, texts)) for example in examples]

        def kind(operand: Operand, texts: dict[Probe, str] = texts) -> object:
            return len(operand.field.bits), *operand.pieces(operand.field.sample(), texts).items()

        new = {key: operand for _, operands, _ in studied for operand in operands or [] if (key := kind(operand)) not in tables}
        full = disassemble(target, (o.example.probe(o.field, value) for o in new.values() for value in o.field.values()))
        tables |= {key: distinct(operand.pieces(operand.field.values(), full)) for key, operand in new.items()}
        for example, operands, _ in studied:
            if operands is not None:
                form = form_of(example, [(operand, tables[kind(operand)]) for operand in operands])
                forms.setdefault((form.mask, form.value), form)
        examples = list(dict.fromkeys(e for _, _, further in studied for e in further if e not in seen))
    # Where two forms hold a word, the one with more fixed bits was learnt from nearer to it.
    return sorted(forms.values(), key=lambda form: -form.mask.bit_count())
