package pdb

import (
	"bytes"
	"encoding/hex"
	"fmt"
	"regexp"

	"bindiff/extract/internal/kit/cursor"
	"bindiff/internal/part"
)

// A recordKind describes the fields that a CodeView record starts with, by their sizes. A negative
// size is an address or an offset into a stream, which is left to the layout.
type recordKind struct {
	name   string
	fields []int
}

const (
	compilerSymbol = 0x113c
	address        = -6 // an offset and a section
)

var (
	procedure = []int{-12, 16, address, 1}
	variable  = []int{4, address}
	reference = []int{4, -4, 2}
)

// The names are those of Microsoft's cvinfo.h.
var symbolKinds = map[int]recordKind{
	0x0006: {"S_END", nil}, 0x1012: {"S_FRAMEPROC", []int{26}}, 0x1101: {"S_OBJNAME", []int{4}},
	0x1102: {"S_THUNK32", []int{-12, address, 3}}, 0x1103: {"S_BLOCK32", []int{-8, 4, address}}, 0x1105: {"S_LABEL32", []int{address, 1}},
	0x1107: {"S_CONSTANT", []int{6}}, 0x1108: {"S_UDT", []int{4}}, 0x1111: {"S_REGREL32", []int{10}},
	0x110c: {"S_LDATA32", variable}, 0x110d: {"S_GDATA32", variable}, 0x110e: {"S_PUB32", variable},
	0x1112: {"S_LTHREAD32", variable}, 0x1113: {"S_GTHREAD32", variable},
	0x110f: {"S_LPROC32", procedure}, 0x1110: {"S_GPROC32", procedure}, 0x1146: {"S_LPROC32_ID", procedure}, 0x1147: {"S_GPROC32_ID", procedure},
	0x1125: {"S_PROCREF", reference}, 0x1126: {"S_DATAREF", reference}, 0x1127: {"S_LPROCREF", reference},
	0x112c: {"S_TRAMPOLINE", []int{4, -12}}, 0x1136: {"S_SECTION", []int{4, -8, 4}}, 0x1137: {"S_COFFGROUP", []int{-4, 4, address}},
	0x1138: {"S_EXPORT", []int{4}}, 0x1139: {"S_CALLSITEINFO", []int{address, 6}}, compilerSymbol: {"S_COMPILE3", []int{22}},
	0x113d: {"S_ENVBLOCK", []int{1}}, 0x113e: {"S_LOCAL", []int{6}},
	0x1141: {"S_DEFRANGE_REGISTER", []int{4, address}}, 0x1142: {"S_DEFRANGE_FRAMEPOINTER_REL", []int{4, address}},
	0x1143: {"S_DEFRANGE_SUBFIELD_REGISTER", []int{8, address}}, 0x1145: {"S_DEFRANGE_REGISTER_REL", []int{8, address}},
	0x114c: {"S_BUILDINFO", []int{4}}, 0x114d: {"S_INLINESITE", []int{-8, 4}}, 0x1153: {"S_FILESTATIC", []int{4, -4, 2}},
	0x115e: {"S_HEAPALLOCSITE", []int{address, 6}},
}

var typeKinds = map[int]recordKind{
	0x1001: {"LF_MODIFIER", []int{6}}, 0x1002: {"LF_POINTER", []int{8}}, 0x1008: {"LF_PROCEDURE", []int{12}}, 0x1009: {"LF_MFUNCTION", []int{24}},
	0x1201: {"LF_ARGLIST", nil}, 0x1203: {"LF_FIELDLIST", nil}, 0x1503: {"LF_ARRAY", []int{10}},
	0x1504: {"LF_CLASS", []int{18}}, 0x1505: {"LF_STRUCTURE", []int{18}}, 0x1506: {"LF_UNION", []int{10}}, 0x1507: {"LF_ENUM", []int{12}},
	0x1601: {"LF_FUNC_ID", []int{8}}, 0x1602: {"LF_MFUNC_ID", []int{8}}, 0x1603: {"LF_BUILDINFO", nil}, 0x1605: {"LF_STRING_ID", []int{4}},
	0x1606: {"LF_UDT_SRC_LINE", []int{12}}, 0x1607: {"LF_UDT_MOD_SRC_LINE", []int{4, -4, 6}},
}

// pathHashes are the names that compilers make from a hash of the source file's path.
var pathHashes = regexp.MustCompile(`(\?A0x)[0-9a-fA-F]{1,8}|(<lambda_)[0-9a-f]{32}`)

// literalPrefix starts the symbol of a string literal, which is a hash of the program's own data.
const literalPrefix = "??_C@"

// eachRecord gives a row for each record: its kind, its numbers in hex, and its names.
func eachRecord(c *cursor.Cursor, kinds map[int]recordKind, put func(part.Row)) {
	for c.More() {
		record := c.Sub(c.U16())
		number := record.U16()
		kind, known := kinds[number]
		if !known {
			kind.name = fmt.Sprintf("record %#x", number)
		}
		var numbers []byte
		for _, size := range kind.fields {
			if field := record.Bytes(min(max(size, -size), record.Left())); size > 0 {
				numbers = append(numbers, field...)
			}
		}
		rest := record.Rest()
		if bytes.HasPrefix(rest, []byte(literalPrefix)) {
			continue
		}
		row := part.Row{Text: kind.name}
		if number == compilerSymbol {
			name, _, _ := bytes.Cut(rest, []byte{0})
			put(row.Add(" ").Mark(part.Producer, fmt.Sprintf("%s %x", name, numbers)))
			continue
		}
		put(withNames(row, numbers, rest))
	}
}

// withNames adds the rest of a record, in which any text before a zero byte is taken for a name.
// Padding is left out: zeros, or a count down such as f3 f2 f1.
func withNames(row part.Row, numbers, rest []byte) part.Row {
	const shortestName, firstPad = 2, 0xf1
	for pad := byte(firstPad); len(rest) > 0 && rest[len(rest)-1] == pad; pad++ {
		rest = rest[:len(rest)-1]
	}
	flush := func() {
		if len(numbers) > 0 {
			row = row.Add(" ").Mark(part.DebugInfo, hex.EncodeToString(numbers))
		}
		numbers = nil
	}
	const mostNames = 256 // a row's cost grows with the square of its fields
	for names := 0; !part.IsZero(rest); {
		piece, after, _ := bytes.Cut(rest, []byte{0})
		start := len(piece)
		for start > 0 && piece[start-1] >= ' ' && piece[start-1] < firstPad {
			start--
		}
		if rest = after; len(piece)-start < shortestName || names == mostNames {
			numbers = append(append(numbers, piece...), 0)
			continue
		}
		names++
		numbers = append(numbers, piece[:start]...)
		flush()
		row = row.Add(" " + quote(pathHashes.ReplaceAll(piece[start:], []byte("$1$2..."))))
	}
	flush()
	return row
}
