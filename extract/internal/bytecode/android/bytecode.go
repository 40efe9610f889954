package android

import (
	"fmt"
	"strconv"
	"strings"
	"sync"

	"bindiff/extract/internal/kit/cursor"
	"bindiff/extract/internal/kit/sheet"
	"bindiff/internal/part"
)

// Each line is a list of operands and the instructions that have them, in the order of opcodes. The
// operands take up the bytes after the opcode, a letter each:
//
//	_ unused byte   n two 4-bit registers   N a 4-bit register and literal   v, V register of 8, 16 bits
//	1, 2, 4, 8 literal of that many bytes   j, J, W branch of 8, 16, 32 bits
//	s, t, f, m, p, h, c 16-bit index, as reference names them   S 32-bit string index
//	a count and register list around an index   r count and first register around an index
//
// const-string/jumbo is shown as const-string, because the choice depends on the string's number.
const instructionSet = `_ nop
n move
vV move/from16
_VV move/16
n move-wide
vV move-wide/from16
_VV move-wide/16
n move-object
vV move-object/from16
_VV move-object/16
v move-result move-result-wide move-result-object move-exception
_ return-void
v return return-wide return-object
N const/4
v2 const/16
v4 const
v2 const/high16 const-wide/16
v4 const-wide/32
v8 const-wide
v2 const-wide/high16
vs const-string
vS const-string
vt const-class
v monitor-enter monitor-exit
vt check-cast
nt instance-of
n array-length
vt new-instance
nt new-array
at filled-new-array
rt filled-new-array/range
vW fill-array-data
v throw
j goto
_J goto/16
_W goto/32
vW packed-switch sparse-switch
vvv cmpl-float cmpg-float cmpl-double cmpg-double cmp-long
nJ if-eq if-ne if-lt if-ge if-gt if-le
vJ if-eqz if-nez if-ltz if-gez if-gtz if-lez
1 - - - - - -
vvv aget* aput*
nf iget* iput*
vf sget* sput*
am invoke-virtual invoke-super invoke-direct invoke-static invoke-interface
1 -
rm invoke-virtual/range invoke-super/range invoke-direct/range invoke-static/range invoke-interface/range
1 - -
n neg-int not-int neg-long not-long neg-float neg-double int-to-long int-to-float int-to-double
n long-to-int long-to-float long-to-double float-to-int float-to-long float-to-double
n double-to-int double-to-long double-to-float int-to-byte int-to-char int-to-short
vvv +
n +/2addr
n2 add-int/lit16 rsub-int mul-int/lit16 div-int/lit16 rem-int/lit16 and-int/lit16 or-int/lit16 xor-int/lit16
vv1 add-int/lit8 rsub-int/lit8 mul-int/lit8 div-int/lit8 rem-int/lit8 and-int/lit8 or-int/lit8 xor-int/lit8
vv1 shl-int/lit8 shr-int/lit8 ushr-int/lit8
1 - - - - - - - - - - - - - - - - - - - - - - -
amp invoke-polymorphic
rmp invoke-polymorphic/range
ac invoke-custom
rc invoke-custom/range
vh const-method-handle
vp const-method-type`

type instruction struct{ name, operands string }

var instructions = sync.OnceValue(func() (set []instruction) {
	for line := range strings.Lines(instructionSet) {
		words := strings.Fields(line)
		for _, word := range words[1:] {
			for _, name := range expand(word) {
				set = append(set, instruction{name, words[0]})
			}
		}
	}
	return set
})

// expand spells out a family: "*" stands for each type of access, "+" for each binary operation.
func expand(word string) (names []string) {
	if stem, ok := strings.CutSuffix(word, "*"); ok {
		for _, kind := range [...]string{"", "-wide", "-object", "-boolean", "-byte", "-char", "-short"} {
			names = append(names, stem+kind)
		}
		return names
	}
	suffix, ok := strings.CutPrefix(word, "+")
	if !ok {
		return []string{word}
	}
	operations := strings.Fields("add sub mul div rem and or xor shl shr ushr")
	for _, kind := range [...]string{"int", "long", "float", "double"} {
		if kind == "float" {
			operations = operations[:5]
		}
		for _, operation := range operations {
			names = append(names, operation+"-"+kind+suffix)
		}
	}
	return names
}

// writeCode writes a code_item. Branches and tries count 16-bit units, as they are stored.
func (d *dex) writeCode(s *sheet.Sheet, c *cursor.Cursor) {
	s.Mark(part.Code, fmt.Sprintf("registers %d, in %d, out %d", c.U16(), c.U16(), c.U16()))
	tries, _, units := c.U16(), c.U32(), c.U32()
	file := c.At(0)
	for code := c.Sub(2 * units); code.More(); {
		if op := code.U8(); op != 0 || !writePayload(s, code) {
			s.Put(d.instruction(file, code, instructions()[op]))
		}
	}
	if tries == 0 {
		return
	}
	c.Bytes(units % 2 * 2)
	handlers := c.Pos() + 8*tries
	for range c.Count(tries, 8) {
		s.Mark(part.Code, fmt.Sprintf("try at %d for %d", c.U32(), c.U16()))
		handler := c.At(handlers + c.U16())
		count := int(handler.Sleb())
		for range handler.Count(max(count, -count), 2) {
			s.Mark(part.Code, fmt.Sprintf("  catch %s at %d", d.typeName(c, int(handler.Uleb())), handler.Uleb()))
		}
		if count <= 0 {
			s.Mark(part.Code, fmt.Sprintf("  catch all at %d", handler.Uleb()))
		}
	}
}

// writePayload writes the table of a switch or an array, if the nop just read starts one.
func writePayload(s *sheet.Sheet, c *cursor.Cursor) bool {
	header := c.At(c.Pos())
	kind, size := header.U8(), 0
	switch kind {
	case 1:
		size = 4 + 4*header.U16()
	case 2:
		size = 8 * header.U16()
	case 3:
		size = (header.U16()*header.U32() + 1) &^ 1
	default:
		return false
	}
	s.Mark(part.Code, [...]string{1: "packed-switch", "sparse-switch", "array"}[kind]+" data")
	c.U8()
	s.Nest(func() { s.Hex(part.Code, c.Bytes(header.Pos()-c.Pos()+size)) })
	return true
}

// instruction reads the operands at c. file reaches the indexes, which may lie after the code.
func (d *dex) instruction(file, c *cursor.Cursor, in instruction) part.Row {
	text := append(make([]byte, 0, 128), in.name...)
	number := func(prefix string, v int64) { text = strconv.AppendInt(append(text, prefix...), v, 10) }
	literal := ""
	for i := 0; i < len(in.operands); i++ {
		switch kind := in.operands[i]; kind {
		case '_':
			c.U8()
		case 'n', 'N':
			pair := int64(c.U8())
			if number(" v", pair&15); kind == 'n' {
				number(" v", pair>>4)
			} else {
				number(" ", pair<<56>>60)
			}
		case 'v':
			number(" v", int64(c.U8()))
		case 'V':
			number(" v", int64(c.U16()))
		case '1', '2', '4', '8':
			number(" ", c.Int(int(kind-'0')))
		case 'j', 'J', 'W':
			number(" by ", c.Int(1<<strings.IndexByte("jJW", kind)))
		case 'a', 'r':
			i++
			count, target, registers := c.U8(), c.U16(), c.U16()
			if kind == 'r' {
				number(" from v", int64(registers))
				number(" count ", int64(count))
			}
			for n := 0; kind == 'a' && n < count>>4; n++ {
				number(" v", int64((count&15<<16|registers)>>(4*n)&15))
			}
			text = append(append(text, ' '), d.reference(file, in.operands[i], target)...)
		case 's':
			literal = " " + d.reference(file, 's', c.U16())
		case 'S':
			literal = " " + d.reference(file, 's', c.U32())
		default:
			text = append(append(text, ' '), d.reference(file, kind, c.U16())...)
		}
	}
	return part.Row{}.Mark(part.Code, string(text)).Add(literal) // the text rules read strings
}
