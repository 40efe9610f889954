// Package bitcode opens LLVM bitcode far enough to tell strings, such as paths, from code. Records
// are shown as numbers, by function, with names and strings as text. Offsets, indexes and the
// module's hash are left to the layout.
package bitcode

import (
	"bytes"
	"cmp"
	"fmt"
	"strings"

	"bindiff/extract/internal/kit/cursor"
	"bindiff/extract/internal/kit/sheet"
	"bindiff/internal/part"
)

const (
	magic        = "BC\xc0\xde"
	wrapperMagic = "\xde\xc0\x17\x0b" // Apple's targets put a header before the stream
)

// Format is an LLVM module, as Clang and rustc write it for link-time optimisation.
var Format = part.Format{
	Name:    "bitcode",
	Summary: "LLVM bitcode: strings, globals and metadata, and each function's records",
	Sniff: func(head []byte, _ part.Blob) bool {
		return bytes.HasPrefix(head[streamStart(head):], []byte(magic))
	},
	Open: open,
}

func streamStart(data []byte) int {
	const offsetAt = 8
	c := cursor.Little(data)
	if string(c.Bytes(4)) != wrapperMagic {
		return 0
	}
	return c.At(c.At(offsetAt).U32()).Pos()
}

// The blocks.
const (
	blockInfo           = 0
	moduleBlock         = 8
	attributeGroupBlock = 10
	constantsBlock      = 11
	functionBlock       = 12
	identificationBlock = 13
	valueNamesBlock     = 14
	metadataBlock       = 15
	attachmentBlock     = 16
	typesBlock          = 17
	summaryBlock        = 20
	stringTableBlock    = 23
	fullSummaryBlock    = 24
	symbolTableBlock    = 25
)

// The codes of records, by block.
const (
	moduleVariable, moduleFunction, moduleComdat, moduleAlias, moduleIFunc = 7, 8, 12, 14, 15
	moduleNamesOffset, moduleHash                                          = 13, 17
	constantInteger, constantString, constantCString                       = 4, 8, 9
	metadataComposite, metadataStrings, metadataIndexOffset, metadataIndex = 18, 35, 38, 39
	typeArray                                                              = 11
	functionLocationAgain, functionLocation                                = 33, 35
)

type function struct {
	name string
	body block
}

type file struct {
	top       []block
	names     []byte // the string table
	functions []function
	generator string
	budget    cursor.Budget
	// The sizes of the module's strings, and of those that are paths. Other records repeat them.
	stringSizes, pathSizes map[uint64]bool
}

func open(blob part.Blob, env part.Env) (*part.Opened, error) {
	data, err := part.ReadAll(blob, env)
	if err != nil {
		return nil, err
	}
	f := &file{budget: cursor.NewBudget(env.Limits()), stringSizes: map[uint64]bool{}, pathSizes: map[uint64]bool{}}
	end, err := f.readTop(data)
	for _, b := range f.top {
		if err == nil && b.id == moduleBlock {
			err = f.readModule(b)
		}
	}
	if err != nil {
		return nil, err
	}
	keys := make([]string, len(f.functions))
	for i := range keys {
		keys[i] = f.functions[i].name
	}
	return &part.Opened{Code: part.VirtualMachine, Generator: f.generator, Parts: []part.Part{
		{Key: "module", Command: "llvm-bcanalyzer -dump {}", Rows: sheet.Rows(env, f.writeTop)},
		{Key: "metadata", Role: part.DebugText, Rows: sheet.Rows(env, f.writeMetadata)},
		{Key: "code", Records: func() (*part.Records, error) {
			table := part.Table{Key: "functions", Noun: "function", Role: part.Code, Reordered: part.CodeOrder, Display: part.Separate, Unit: "record"}
			table, err := sheet.Table(env, table, keys, func(s *sheet.Sheet, i int) error { return f.write(s, f.functions[i].body) })
			return &part.Records{Tables: []part.Table{table}}, err
		}},
		sheet.Layout(env, blob, part.Span(0, end), "offsets, indexes and hash", ""),
	}}, nil
}

// readTop finds the outermost blocks, and returns where the last one ends.
func (f *file) readTop(data []byte) (end int64, err error) {
	const width, smallestBlock = 2, 96
	start := streamStart(data) + len(magic)
	r := &bitReader{block: &block{offset: start, data: data[start:]}}
	for end = int64(start); r.left() >= smallestBlock && r.fixed(width) == enterBlock; end = int64(start) + r.pos/8 {
		r.enter(func(b block) error {
			f.top = append(f.top, b)
			return cmp.Or(f.budget.Spend(1), f.readOuter(b))
		})
	}
	// Alignment, such as the wrapper's, follows from the length.
	if rest := data[end:]; r.err == nil && len(rest) < 16 && part.IsZero(rest) {
		end = int64(len(data))
	}
	return end, r.err
}

func (f *file) readOuter(b block) error {
	if b.id != stringTableBlock && b.id != identificationBlock {
		return nil
	}
	return b.walk(func(rec record) {
		if b.id == stringTableBlock {
			f.names = rec.blob
		} else if text, ok := asText(rec.operands); ok && rec.code == 1 {
			f.generator = generatorOf(text)
		}
	}, nil)
}

// generatorOf reads an identification such as "LLVM19.1.7" or "LLVM19.1.7-rust-1.85.0-stable".
func generatorOf(identification string) string {
	if _, rust, ok := strings.Cut(identification, "-rust-"); ok {
		return "rustc " + strings.TrimSuffix(rust, "-stable")
	}
	return strings.Replace(identification, "LLVM", "LLVM ", 1)
}

// readModule names the functions, whose bodies come in the order of their declarations.
func (f *file) readModule(module block) error {
	const isDeclaration = 4
	var defined []string
	return module.walk(func(rec record) {
		if rec.code == moduleFunction && len(rec.operands) > isDeclaration && rec.operands[isDeclaration] == 0 && f.budget.Spend(1) == nil {
			defined = append(defined, f.name(rec.operands))
		}
	}, func(b block) error {
		switch b.id {
		case functionBlock:
			name := fmt.Sprintf("function %d", len(f.functions)+1)
			if len(defined) > 0 {
				name, defined = cmp.Or(defined[0], name), defined[1:]
			}
			f.functions = append(f.functions, function{name, b})
			return f.budget.Spend(2)
		case constantsBlock:
			return b.walk(f.noteString, nil)
		case metadataBlock:
			return b.walk(f.noteCompiler, nil)
		}
		return nil
	})
}

// name is the name that a record starts with, as an offset and a size in the string table.
func (f *file) name(operands []uint64) string {
	const longest = 4096
	if size := uint64(len(f.names)); len(operands) < 2 || operands[0] > size || operands[1] > size-operands[0] {
		return ""
	}
	return sheet.Abridge(string(f.names[operands[0]:][:operands[1]]), longest)
}

func (f *file) noteString(rec record) {
	if rec.code != constantString && rec.code != constantCString {
		return
	}
	size := uint64(len(rec.operands))
	if rec.code == constantCString {
		size++
	}
	f.stringSizes[size] = true
	if text, ok := asText(rec.operands); ok && (strings.HasPrefix(text, "/") || strings.HasPrefix(text[1:], `:\`)) {
		f.pathSizes[size] = true
		f.pathSizes[uint64(len(strings.TrimSuffix(text, "\x00")))] = true
	}
}

func (f *file) noteCompiler(rec record) {
	if rec.code != metadataStrings || strings.HasPrefix(f.generator, "rustc") {
		return
	}
	for text := range metadataTexts(rec) {
		if before, version, ok := strings.Cut(text, "clang version "); ok && len(before) < 32 {
			version, _, _ = strings.Cut(version, " ")
			f.generator = before + "clang version " + sheet.Abridge(version, 32)
			return
		}
	}
}
