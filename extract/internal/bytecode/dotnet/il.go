package dotnet

import (
	"encoding/binary"
	"fmt"
	"strconv"
	"strings"
	"sync"

	"bindiff/extract/internal/kit/cursor"
	"bindiff/extract/internal/kit/sheet"
	"bindiff/internal/part"
)

// The instructions (ECMA-335, partition III) in the order of their opcodes. After a colon comes the
// operand: 1, 4, 8 a signed number of that many bytes; u, v an unsigned one of 1, 2; j, J a branch of
// 1, 4; f, d a float of 4, 8; t a token; S the table of a switch.
const (
	instructionSet = `nop break ldarg.0 ldarg.1 ldarg.2 ldarg.3 ldloc.0 ldloc.1 ldloc.2 ldloc.3 stloc.0 stloc.1 stloc.2 stloc.3
ldarg.s:u ldarga.s:u starg.s:u ldloc.s:u ldloca.s:u stloc.s:u ldnull ldc.i4.m1 ldc.i4.0 ldc.i4.1 ldc.i4.2 ldc.i4.3 ldc.i4.4
ldc.i4.5 ldc.i4.6 ldc.i4.7 ldc.i4.8 ldc.i4.s:1 ldc.i4:4 ldc.i8:8 ldc.r4:f ldc.r8:d - dup pop jmp:t call:t calli:t ret
br.s:j brfalse.s:j brtrue.s:j beq.s:j bge.s:j bgt.s:j ble.s:j blt.s:j bne.un.s:j bge.un.s:j bgt.un.s:j ble.un.s:j blt.un.s:j
br:J brfalse:J brtrue:J beq:J bge:J bgt:J ble:J blt:J bne.un:J bge.un:J bgt.un:J ble.un:J blt.un:J switch:S
ldind.i1 ldind.u1 ldind.i2 ldind.u2 ldind.i4 ldind.u4 ldind.i8 ldind.i ldind.r4 ldind.r8 ldind.ref
stind.ref stind.i1 stind.i2 stind.i4 stind.i8 stind.r4 stind.r8 add sub mul div div.un rem rem.un and or xor shl shr shr.un neg not
conv.i1 conv.i2 conv.i4 conv.i8 conv.r4 conv.r8 conv.u4 conv.u8 callvirt:t cpobj:t ldobj:t ldstr:t newobj:t castclass:t isinst:t
conv.r.un - - unbox:t throw ldfld:t ldflda:t stfld:t ldsfld:t ldsflda:t stsfld:t stobj:t
conv.ovf.i1.un conv.ovf.i2.un conv.ovf.i4.un conv.ovf.i8.un conv.ovf.u1.un conv.ovf.u2.un conv.ovf.u4.un conv.ovf.u8.un
conv.ovf.i.un conv.ovf.u.un box:t newarr:t ldlen ldelema:t
ldelem.i1 ldelem.u1 ldelem.i2 ldelem.u2 ldelem.i4 ldelem.u4 ldelem.i8 ldelem.i ldelem.r4 ldelem.r8 ldelem.ref
stelem.i stelem.i1 stelem.i2 stelem.i4 stelem.i8 stelem.r4 stelem.r8 stelem.ref ldelem:t stelem:t unbox.any:t - - - - - - - - - - - - -
conv.ovf.i1 conv.ovf.u1 conv.ovf.i2 conv.ovf.u2 conv.ovf.i4 conv.ovf.u4 conv.ovf.i8 conv.ovf.u8 - - - - - - -
refanyval:t ckfinite - - mkrefany:t - - - - - - - - - ldtoken:t conv.u2 conv.u1 conv.i conv.ovf.i conv.ovf.u
add.ovf add.ovf.un mul.ovf mul.ovf.un sub.ovf sub.ovf.un endfinally leave:J leave.s:j stind.i conv.u`

	prefix      = 0xfe
	prefixedSet = `arglist ceq cgt cgt.un clt clt.un ldftn:t ldvirtftn:t - ldarg:v ldarga:v starg:v ldloc:v ldloca:v stloc:v
localloc - endfilter unaligned.:u volatile. tail. initobj:t constrained.:t cpblk initblk no.:u rethrow - sizeof:t refanytype readonly.`
)

var instructions = sync.OnceValues(func() (plain, prefixed []string) {
	return strings.Fields(instructionSet), strings.Fields(prefixedSet)
})

// A body is a method's header, instructions and exception clauses (II.25.4).
type body struct {
	flags, stack int
	locals       token
	code         []byte
	clauses      []clause
}

type clause struct {
	kind, tryAt, tryLength, handlerAt, handlerLength uint64
	catches                                          token // or, for a filter, its offset
}

func readBody(c *cursor.Cursor) body {
	const formatMask, tiny, moreSections = 3, 2, 0x08
	start := c.Pos()
	if first := c.At(start).U8(); first&formatMask == tiny {
		return body{stack: 8, code: c.Bytes(c.U8() >> 2)}
	}
	flags, stack, size, locals := c.U16(), c.U16(), c.U32(), token(c.Uint(4))
	c.Bytes(start + 4*(flags>>12) - c.Pos())
	b := body{flags: flags & 0xfff &^ (formatMask | moreSections), stack: stack, locals: locals, code: c.Bytes(size)}
	for more := flags&moreSections != 0; more && c.OK(); {
		c.Bytes((start - c.Pos()) & 3)
		more = b.readSection(c)
	}
	return b
}

// readSection reads a table of exception clauses, and reports whether another follows.
func (b *body) readSection(c *cursor.Cursor) bool {
	const fat, more = 0x40, 0x80
	kind, size := c.U8(), int(c.Uint(3))
	offset, length, clauseSize := 4, 4, 24
	if kind&fat == 0 {
		offset, length, clauseSize, size = 2, 1, 12, size&0xff
	}
	for range c.Count(size/clauseSize, clauseSize) {
		b.clauses = append(b.clauses, clause{c.Uint(offset), c.Uint(offset), c.Uint(length), c.Uint(offset), c.Uint(length), token(c.Uint(4))})
	}
	return kind&more != 0
}

// writeBody shows a method. Branches count bytes, since an instruction's size does not depend on
// what it refers to.
func (m *metadata) writeBody(s *sheet.Sheet, b body) {
	s.Mark(part.Code, fmt.Sprintf("stack %d, flags %#x, locals %s", b.stack, b.flags, m.name(b.locals)))
	for c := cursor.Little(b.code); c.More(); {
		start := c.Pos()
		if m.writeInstruction(s, c); !c.OK() {
			s.Mark(part.Code, "not decoded:")
			s.Hex(part.Code, b.code[start:])
		}
	}
	for _, k := range b.clauses {
		what := fmt.Sprintf("kind %d (%d)", k.kind, k.catches)
		if k.kind == 0 {
			what = "catch " + m.name(k.catches)
		}
		s.Mark(part.Code, fmt.Sprintf("try at %d for %d, %s at %d for %d", k.tryAt, k.tryLength, what, k.handlerAt, k.handlerLength))
	}
}

func (m *metadata) writeInstruction(s *sheet.Sheet, c *cursor.Cursor) {
	set, prefixed := instructions()
	op := c.U8()
	if op == prefix {
		set, op = prefixed, c.U8()
	}
	if op >= len(set) || set[op] == "-" {
		c.Failf("unknown opcode %#x", op)
		return
	}
	name, operand, _ := strings.Cut(set[op], ":")
	switch operand {
	case "":
		s.Mark(part.Code, name)
	case "S":
		s.Mark(part.Code, name)
		for i := range c.Count(c.U32(), 4) {
			s.Mark(part.Code, fmt.Sprintf("  case %d %+d", i, c.Int(4)))
		}
	case "t":
		s.Put(m.withToken(name, token(c.Uint(4))))
	default:
		s.Mark(part.Code, name+" "+number(c, operand[0]))
	}
}

// withToken leaves a string to the text rules, which know dates and paths.
func (m *metadata) withToken(name string, t token) part.Row {
	if t.table() != tUserString {
		return part.Row{}.Mark(part.Code, name+" "+m.name(t))
	}
	c := m.heap("#US", uint32(t.row()))
	text := c.Bytes(compressed(c) &^ 1) // without the last byte, which only says whether it is ASCII
	return part.Row{}.Mark(part.Code, name).Add(" " + sheet.UTF16(text, binary.LittleEndian))
}

func number(c *cursor.Cursor, kind byte) string {
	switch kind {
	case 'u':
		return strconv.Itoa(c.U8())
	case 'v':
		return strconv.Itoa(c.U16())
	case 'j':
		return fmt.Sprintf("%+d", c.Int(1))
	case 'J':
		return fmt.Sprintf("%+d", c.Int(4))
	case 'f':
		return sheet.Float32(uint32(c.Uint(4)))
	case 'd':
		return sheet.Float64(c.Uint(8))
	}
	return strconv.FormatInt(c.Int(int(kind-'0')), 10)
}
