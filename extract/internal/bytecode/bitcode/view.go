package bitcode

import (
	"encoding/binary"
	"fmt"
	"iter"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"bindiff/extract/internal/kit/sheet"
	"bindiff/internal/part"
)

var blockNames = map[int]string{
	moduleBlock: "module", 9: "attributes", attributeGroupBlock: "attribute groups", constantsBlock: "constants",
	identificationBlock: "identification", valueNamesBlock: "value names", metadataBlock: "metadata", attachmentBlock: "metadata attachments",
	typesBlock: "types", 18: "use lists", summaryBlock: "ThinLTO summary", 21: "operand bundle tags", 22: "metadata kinds",
	fullSummaryBlock: "LTO summary", 26: "synchronisation scopes",
}

var recordNames = map[int]map[int]string{
	moduleBlock: {
		1: "version", 2: "triple", 3: "data layout", 4: "assembly", 5: "section", moduleVariable: "variable", moduleFunction: "function",
		moduleComdat: "comdat", moduleAlias: "alias", moduleIFunc: "ifunc", 16: "source file",
	},
	constantsBlock: {1: "of type", 2: "null", 3: "undef", constantInteger: "integer", 6: "float", 7: "aggregate", constantString: "string", constantCString: "C string"},
	typesBlock:     {7: "integer", typeArray: "array", 19: "name", 20: "struct", 21: "function"},
	functionBlock: {
		1: "blocks", 2: "binop", 3: "cast", 10: "ret", 11: "br", 12: "switch", 13: "invoke", 15: "unreachable", 16: "phi", 19: "alloca", 20: "load",
		26: "extractvalue", 27: "insertvalue", 28: "cmp", 29: "select", 34: "call", 43: "getelementptr", 44: "store",
		functionLocation: "location", functionLocationAgain: "same location",
	},
}

func (f *file) writeTop(s *sheet.Sheet) error {
	for _, b := range f.top {
		if err := f.writeBlock(s, b); err != nil {
			return err
		}
	}
	return nil
}

func (f *file) writeMetadata(s *sheet.Sheet) error {
	for _, module := range f.top {
		err := module.walk(nil, func(b block) error {
			if module.id != moduleBlock || b.id != metadataBlock {
				return nil
			}
			return f.write(s, b)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// writeBlock shows a block under its name, unless another view has it or it only indexes others.
func (f *file) writeBlock(s *sheet.Sheet, b block) (err error) {
	const inModule = 2 // the depth of a module's own blocks
	switch {
	case b.id == stringTableBlock, b.id == symbolTableBlock:
	case b.depth == inModule && (b.id == functionBlock || b.id == metadataBlock || b.id == valueNamesBlock && f.names != nil):
	default:
		name, ok := blockNames[b.id]
		if !ok {
			name = "block " + strconv.Itoa(b.id)
		}
		s.Mark(roleOf(b, record{}), name)
		s.Nest(func() { err = f.write(s, b) })
	}
	return err
}

func (f *file) write(s *sheet.Sheet, b block) error {
	return b.walk(func(rec record) { f.writeRecord(s, b, rec) }, func(inner block) error { return f.writeBlock(s, inner) })
}

// roleOf is the role of a record's numbers.
func roleOf(b block, rec record) part.Role {
	switch b.id {
	case identificationBlock:
		return part.Producer
	case metadataBlock, attachmentBlock, valueNamesBlock, summaryBlock, fullSummaryBlock:
		return part.DebugInfo
	case functionBlock:
		if rec.code == functionLocation || rec.code == functionLocationAgain {
			return part.DebugInfo
		}
	}
	return part.Code
}

func (f *file) writeRecord(s *sheet.Sheet, b block, rec record) {
	name, ok := recordNames[b.id][rec.code]
	if !ok {
		name = "record " + strconv.Itoa(rec.code)
	}
	role := roleOf(b, rec)
	row := part.Row{}.Mark(role, name).Add(" ")
	is := func(block int, codes ...int) bool { return b.id == block && slices.Contains(codes, rec.code) }
	switch at := f.repeatedSize(b, rec); {
	case is(moduleBlock, moduleNamesOffset, moduleHash), is(metadataBlock, metadataIndexOffset, metadataIndex):
	case is(metadataBlock, metadataStrings):
		for text := range metadataTexts(rec) {
			s.Put(part.Row{}.Mark(part.DebugText, strconv.Quote(text)))
		}
	case is(moduleBlock, moduleVariable, moduleFunction, moduleComdat, moduleAlias, moduleIFunc) && f.name(rec.operands) != "":
		s.Put(withName(row, f.name(rec.operands)).Add(" ").Mark(role, numbers(rec.operands[2:])))
	case is(constantsBlock, constantString, constantCString):
		s.Put(f.withString(row, rec.operands))
	case at >= 0:
		row = row.Mark(role, numbers(rec.operands[:at])).Add(" ").Mark(part.Derived, numbers(rec.operands[at:at+1]))
		s.Put(row.Add(" ").Mark(role, numbers(rec.operands[at+1:])))
	default:
		s.Put(withOperands(row, role, rec, b.id == moduleBlock || b.id == identificationBlock || is(typesBlock, 19)))
		s.Hex(role, rec.blob)
	}
}

func withOperands(row part.Row, role part.Role, rec record, mayBeText bool) part.Row {
	text, isText := asText(rec.operands)
	switch {
	case !mayBeText || !isText || len(text) < 2:
		return row.Mark(role, numbers(rec.operands))
	case role == part.Producer:
		return row.Mark(role, strconv.Quote(text))
	}
	return row.Add(strconv.Quote(text))
}

// repeatedSize returns the place of an operand that only repeats the size of one of the module's
// strings, or -1. A string's type has its size; a path's is also in debug information and in Rust's slices.
func (f *file) repeatedSize(b block, rec record) int {
	const bitsOfComposite = 7
	switch n := len(rec.operands); {
	case b.id == typesBlock && rec.code == typeArray && n > 0 && f.stringSizes[rec.operands[0]]:
		return 0
	case b.id == constantsBlock && rec.code == constantInteger && n > 0 && rec.operands[0]%2 == 0 && f.pathSizes[rec.operands[0]/2]: // the low bit is the sign
		return 0
	case b.id == metadataBlock && rec.code == metadataComposite && n > bitsOfComposite && f.pathSizes[rec.operands[bitsOfComposite]/8]:
		return bitsOfComposite
	}
	return -1
}

// withString adds a constant's bytes. Rust's source locations start with the length of their path.
func (f *file) withString(row part.Row, operands []uint64) part.Row {
	const locationSize, lengthSize = 16, 8
	text, ok := asText(operands)
	switch {
	case !ok:
		return row.Mark(part.Code, numbers(operands))
	case len(text) == locationSize && f.pathSizes[binary.LittleEndian.Uint64([]byte(text))]:
		return row.Mark(part.Derived, fmt.Sprintf("%x", text[:lengthSize])).Add(" ").Mark(part.Code, fmt.Sprintf("%x", text[lengthSize:]))
	}
	return row.Add(strconv.Quote(text))
}

// contentName is how rustc names a constant after a hash of its bytes, or of its module.
var contentName = regexp.MustCompile(`^(alloc_|anon\.)[0-9a-f]{32}`)

func withName(row part.Row, name string) part.Row {
	if hashed := contentName.FindString(name); hashed != "" {
		return row.Mark(part.Derived, hashed).Add(name[len(hashed):])
	}
	return row.Add(strconv.Quote(name))
}

func numbers(operands []uint64) string {
	var text []byte
	for _, v := range operands {
		text = append(strconv.AppendUint(text, v, 10), ' ')
	}
	return strings.TrimSuffix(string(text), " ")
}

// asText reads operands as bytes, if there are any and all fit.
func asText(operands []uint64) (string, bool) {
	text := make([]byte, len(operands))
	for i, v := range operands {
		if text[i] = byte(v); v > 0xff {
			return "", false
		}
	}
	return string(text), len(text) > 0
}

// metadataTexts yields the strings of a record whose blob has all their lengths, and then their bytes.
func metadataTexts(rec record) iter.Seq[string] {
	return func(yield func(string) bool) {
		if len(rec.operands) < 2 || rec.operands[1] > uint64(len(rec.blob)) {
			yield(string(rec.blob))
			return
		}
		lengths, texts := &bitReader{block: &block{data: rec.blob[:rec.operands[1]]}}, rec.blob[rec.operands[1]:]
		for range rec.operands[0] {
			n := min(lengths.variable(6), uint64(len(texts)))
			if lengths.err != nil || !yield(string(texts[:n])) {
				return
			}
			texts = texts[n:]
		}
	}
}
