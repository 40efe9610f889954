package class

import (
	"fmt"
	"strconv"
	"strings"
	"sync"

	"bindiff/extract/internal/kit/cursor"
	"bindiff/extract/internal/kit/sheet"
	"bindiff/internal/part"
)

// An instruction is a name and, after a colon, its operands, a letter each:
//
//	k, c constant of 8, 16 bits   u unsigned byte   b, s signed 8, 16 bits   v local variable
//	i increment   j, J branch of 16, 32 bits   T, L the switches   W the wide prefix
//
// ldc_w is shown as ldc, because the choice depends on the constant's number alone.
const instructionSet = `nop aconst_null iconst_m1 iconst_0 iconst_1 iconst_2 iconst_3 iconst_4 iconst_5
lconst_0 lconst_1 fconst_0 fconst_1 fconst_2 dconst_0 dconst_1 bipush:b sipush:s ldc:k ldc:c ldc2_w:c
iload:v lload:v fload:v dload:v aload:v iload_0 iload_1 iload_2 iload_3 lload_0 lload_1 lload_2 lload_3
fload_0 fload_1 fload_2 fload_3 dload_0 dload_1 dload_2 dload_3 aload_0 aload_1 aload_2 aload_3
iaload laload faload daload aaload baload caload saload istore:v lstore:v fstore:v dstore:v astore:v
istore_0 istore_1 istore_2 istore_3 lstore_0 lstore_1 lstore_2 lstore_3 fstore_0 fstore_1 fstore_2 fstore_3
dstore_0 dstore_1 dstore_2 dstore_3 astore_0 astore_1 astore_2 astore_3
iastore lastore fastore dastore aastore bastore castore sastore pop pop2 dup dup_x1 dup_x2 dup2 dup2_x1 dup2_x2 swap
iadd ladd fadd dadd isub lsub fsub dsub imul lmul fmul dmul idiv ldiv fdiv ddiv irem lrem frem drem
ineg lneg fneg dneg ishl lshl ishr lshr iushr lushr iand land ior lor ixor lxor iinc:vi
i2l i2f i2d l2i l2f l2d f2i f2l f2d d2i d2l d2f i2b i2c i2s lcmp fcmpl fcmpg dcmpl dcmpg
ifeq:j ifne:j iflt:j ifge:j ifgt:j ifle:j if_icmpeq:j if_icmpne:j if_icmplt:j if_icmpge:j if_icmpgt:j if_icmple:j
if_acmpeq:j if_acmpne:j goto:j jsr:j ret:v tableswitch:T lookupswitch:L
ireturn lreturn freturn dreturn areturn return getstatic:c putstatic:c getfield:c putfield:c
invokevirtual:c invokespecial:c invokestatic:c invokeinterface:cuu invokedynamic:cuu
new:c newarray:u anewarray:c arraylength athrow checkcast:c instanceof:c monitorenter monitorexit
wide:W multianewarray:cu ifnull:j ifnonnull:j goto_w:J jsr_w:J`

var instructions = sync.OnceValue(func() []string { return strings.Fields(instructionSet) })

// A body is a method's bytecode. Branches are shown as a distance in instructions, and what other
// tables say about an offset is shown above its instruction, so an edit changes only nearby rows.
type body struct {
	*writer
	start    int              // the offset of the bytecode in the file
	ordinals []int32          // by bytecode offset: 1 + the number of instructions before, or 0 inside one
	notes    map[int][]string // by ordinal
	noted    int              // bytes in notes
	measured bool             // ordinals is complete
}

func (w *writer) code(c *cursor.Cursor) {
	w.s.Mark(part.Code, "stack "+strconv.Itoa(c.U16())+", locals "+strconv.Itoa(c.U16()))
	bytecode := c.Sub(c.U32())
	b := body{writer: w, start: bytecode.Pos(), ordinals: make([]int32, bytecode.Left()+1), notes: map[int][]string{}}
	var count int32
	for scan := bytecode.At(b.start); scan.More(); b.instruction(scan) {
		count++
		b.ordinals[scan.Pos()-b.start] = count
	}
	b.ordinals[len(b.ordinals)-1], b.measured = count+1, true

	for i := range c.Count(c.U16(), 8) {
		b.note(c, c.U16(), fmt.Sprintf("try %d", i))
		b.note(c, c.U16(), fmt.Sprintf("end try %d", i))
		b.note(c, c.U16(), fmt.Sprintf("catch %d ", i)+w.pool.next(c))
	}
	for range c.Count(c.U16(), 6) {
		b.attribute(w.pool.utf8(c, c.U16()), c.Sub(c.U32()))
	}
	for ordinal := 1; ordinal <= int(count)+1 && c.OK(); ordinal++ {
		for _, note := range b.notes[ordinal] {
			w.s.Mark(part.Code, "// "+note)
		}
		if bytecode.More() {
			b.instruction(bytecode)
		}
	}
}

func (b *body) attribute(name string, c *cursor.Cursor) {
	switch name {
	case "LineNumberTable":
		for range c.Count(c.U16(), 4) {
			b.lines = strconv.AppendInt(append(b.lines, ' '), int64(b.ordinal(c.U16())), 10)
			b.lines = strconv.AppendInt(append(b.lines, ':'), int64(c.U16()), 10)
		}
	case "LocalVariableTable", "LocalVariableTypeTable":
		for range c.Count(c.U16(), 10) {
			from, length := c.U16(), c.U16()
			variable, slot := b.pool.next(c)+":"+b.pool.next(c), strconv.Itoa(c.U16())
			b.note(c, from, "local "+slot+" "+variable)
			b.note(c, from+length, "end local "+slot)
		}
	case "StackMapTable":
		offset := -1
		for range c.Count(c.U16(), 1) {
			delta, text := b.frame(c)
			offset += delta + 1
			b.note(c, offset, text)
		}
	default:
		b.writer.attribute(name, c)
	}
	if c.More() {
		c.Failf("%s has %d bytes too many", name, c.Left())
	}
}

// ordinal is the number of the instruction at a bytecode offset, or a negative number if none starts
// there. Tools that rewrite bytecode leave such offsets in the tables for debuggers.
func (b *body) ordinal(offset int) int {
	if offset < 0 || offset >= len(b.ordinals) || b.ordinals[offset] == 0 {
		return -1 - max(offset, -offset)
	}
	return int(b.ordinals[offset])
}

func (b *body) note(c *cursor.Cursor, offset int, text string) {
	ordinal := b.ordinal(offset)
	if ordinal < 0 {
		ordinal, text = int(b.ordinals[len(b.ordinals)-1]), text+" at offset "+strconv.Itoa(offset)
	}
	b.notes[ordinal] = append(b.notes[ordinal], text)
	if b.noted += len(text); b.noted > poolBudget {
		c.Failf("a method's tables resolve to more than %d bytes", poolBudget)
	}
}

// frame reads a stack map frame (JVMS 4.7.4).
func (b *body) frame(c *cursor.Cursor) (delta int, text string) {
	switch kind := c.U8(); {
	case kind < 64:
		return kind, "frame same"
	case kind < 128:
		return kind - 64, "frame same, stack" + b.types(c, 1)
	case kind < 247:
		c.Failf("unknown kind %d of stack map frame", kind)
		return 0, ""
	case kind == 247:
		return c.U16(), "frame same, stack" + b.types(c, 1)
	case kind < 251:
		return c.U16(), "frame chop " + strconv.Itoa(251-kind)
	case kind == 251:
		return c.U16(), "frame same"
	case kind < 255:
		return c.U16(), "frame append" + b.types(c, kind-251)
	}
	return c.U16(), "frame locals" + b.types(c, c.U16()) + ", stack" + b.types(c, c.U16())
}

func (b *body) types(c *cursor.Cursor, n int) string {
	var text strings.Builder
	simple := [...]string{"top", "int", "float", "double", "long", "null", "this"}
	for range c.Count(n, 1) {
		text.WriteByte(' ')
		switch tag := c.U8(); {
		case tag < len(simple):
			text.WriteString(simple[tag])
		case tag == 7:
			text.WriteString(sheet.Abridge(strings.TrimPrefix(b.pool.next(c), "class "), longestName/8))
		case tag == 8:
			text.WriteString("new@" + strconv.Itoa(b.ordinal(c.U16())))
		default:
			c.Failf("unknown type %d in a stack map frame", tag)
		}
	}
	return text.String()
}

// instruction reads one instruction, and shows it once the body has been measured.
func (b *body) instruction(c *cursor.Cursor) {
	at, width := c.Pos()-b.start, 1
	name, operands := opcode(c)
	if operands == "W" {
		name, operands = opcode(c)
		width = 2
	}
	if operands == "T" || operands == "L" {
		b.cases(c, at, name)
		return
	}
	literal := ""
	for _, kind := range operands {
		text := b.operand(c, kind, at, width)
		if strings.HasPrefix(text, `"`) || strings.Contains(text, " from ") {
			literal += " " + text // left to the text rules, which know dates and paths
		} else if b.measured {
			name += " " + text
		}
	}
	if b.measured {
		b.s.Put(part.Row{}.Mark(part.Code, name).Add(literal))
	}
}

func opcode(c *cursor.Cursor) (name, operands string) {
	op := c.U8()
	if op >= len(instructions()) {
		c.Failf("unknown opcode %d", op)
		return "", ""
	}
	name, operands, _ = strings.Cut(instructions()[op], ":")
	return name, operands
}

func (b *body) operand(c *cursor.Cursor, kind rune, at, width int) string {
	switch kind {
	case 'k':
		return b.pool.text(c, c.U8())
	case 'c':
		return b.pool.text(c, c.U16())
	case 'j':
		return b.branch(at, c.Int(2))
	case 'J':
		return b.branch(at, c.Int(4))
	case 'u', 'v':
		return strconv.FormatUint(c.Uint(width), 10)
	case 's':
		width = 2
	}
	return strconv.FormatInt(c.Int(width), 10)
}

func (b *body) branch(at int, distance int64) string {
	if !b.measured {
		return ""
	}
	if target := b.ordinal(at + int(distance)); target > 0 {
		return fmt.Sprintf("%+d", target-b.ordinal(at))
	}
	return fmt.Sprintf("%+d bytes", distance)
}

// cases reads a tableswitch or a lookupswitch.
func (b *body) cases(c *cursor.Cursor, at int, name string) {
	show := func(text string, distance int64) {
		if b.measured {
			b.s.Mark(part.Code, text+" "+b.branch(at, distance))
		}
	}
	c.Bytes(3 - at%4)
	show(name+" default", c.Int(4))
	if name == "lookupswitch" {
		for range c.Count(c.U32(), 8) {
			show(fmt.Sprintf("  case %d", c.Int(4)), c.Int(4))
		}
		return
	}
	low := int(c.Int(4))
	for i := range c.Count(int(c.Int(4))-low+1, 4) {
		show(fmt.Sprintf("  case %d", low+i), c.Int(4))
	}
}
