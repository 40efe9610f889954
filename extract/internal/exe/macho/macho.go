// Package macho opens the executables, libraries and object files of Apple's systems, and the
// universal files that bundle them. debug/macho gives only constants here: it hides most load
// commands, the loader's tables and the signature.
package macho

import (
	"cmp"
	"debug/macho"
	"encoding/binary"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"bindiff/extract/internal/exe/native"
	"bindiff/extract/internal/kit/cursor"
	"bindiff/extract/internal/kit/header"
	"bindiff/extract/internal/program"
	"bindiff/extract/internal/program/arch"
	"bindiff/internal/part"
)

// Format is the format of a Mach-O file for one CPU.
var Format = part.Format{
	Name:    "macho",
	Summary: "Mach-O files: load commands, UUID, symbols, imports, exports, code signature, code by function",
	Sniff:   func(head []byte, _ part.Blob) bool { _, word := identify(head); return word != 0 },
	Open:    open,
}

// identify returns the byte order and word size that the magic stands for, or a size of 0.
func identify(head []byte) (binary.ByteOrder, int) {
	for _, order := range [...]binary.ByteOrder{binary.LittleEndian, binary.BigEndian} {
		switch {
		case len(head) < 4:
		case order.Uint32(head) == macho.Magic32:
			return order, 4
		case order.Uint32(head) == macho.Magic64:
			return order, 8
		}
	}
	return binary.LittleEndian, 0
}

type file struct {
	blob  part.Blob
	env   part.Env
	image *native.File
	order binary.ByteOrder
	word  int

	header       *header.Header
	commands     map[string]*header.Header // the first of each name
	commandRows  []part.Row
	commandsRead part.Extent
	segments     []*header.Header
	sections     []section
	placed       []program.Section
	firstPC      uint64 // in LC_UNIXTHREAD
	linker       string
	libraries    []string

	symbols, names []byte
}

func open(blob part.Blob, env part.Env) (*part.Opened, error) {
	f := &file{blob: blob, env: env, commands: map[string]*header.Header{}}
	magic, _ := part.Read(blob, 0, 4) // the header's read reports a failure
	f.order, f.word = identify(magic)
	var err error
	if f.header, err = f.read(blob, 0, headerFields(f.word)); err != nil {
		return nil, fmt.Errorf("Mach-O header: %w", err)
	}
	f.image = native.NewFile(program.Program{
		Blob: blob, Arch: arch.ForMachO(macho.Cpu(f.header.Int("CPU"))), Order: f.order, WordSize: f.word,
		Absolute: macho.Type(f.header.Int("type")) == macho.TypeExec && f.header.Int("flags")&int64(macho.FlagPIE) == 0,
	}, env)
	commandsErr := f.readCommands()
	f.image.SetSections(f.placed)
	views := []part.Part{
		f.header.Part("header"),
		{Key: "load commands", Shows: []part.Extent{f.commandsRead}, Rows: part.RowsOf(f.commandRows...)},
	}
	symbols, symbolsErr := f.symbolParts()
	linking, linkingErr := f.linkingParts()
	signature, signatureErr := f.signatureParts()
	err = errors.Join(commandsErr, f.cutSection(), symbolsErr, linkingErr, f.readRelocations(), signatureErr)
	opened := f.image.Open(slices.Concat(views, symbols, linking), signature)
	opened.Traits = f.traits(linking)
	opened.Generator = cmp.Or(opened.Generator, f.linker)
	if uuid := f.commands["LC_UUID"]; uuid != nil {
		opened.ID = fmt.Sprintf("%x", uuid.Bytes("UUID"))
	}
	return opened, err
}

// base is the address of the file's header, which offsets in the loader's tables count from.
func (f *file) base() uint64 {
	for _, segment := range f.segments {
		if segment.Int("offset") == 0 && segment.Int("stored") > 0 {
			return header.Uint(segment.Bytes("address"), f.order)
		}
	}
	return 0
}

// linkingParts reads the loader's tables, and returns the views of the imports and exports.
func (f *file) linkingParts() ([]part.Part, error) {
	l := &linker{
		file: f, base: f.base(), budget: f.blob.Size() / 4,
		imports: map[string]string{}, exports: map[string]string{}, bound: map[uint64]bool{},
	}
	info := func(name string) part.Extent { return f.table("LC_DYLD_INFO", name+" at", name, 1) }
	var errs []error
	for _, table := range []struct {
		name string
		at   part.Extent
		read func(*cursor.Cursor)
	}{
		{"bindings", info("bind"), l.binds},
		{"lazy bindings", info("lazy bind"), l.binds},
		{"weak bindings", info("weak bind"), l.binds},
		{"rebases", info("rebase"), l.rebases},
		{"chained fixups", f.linkData("LC_DYLD_CHAINED_FIXUPS"), l.chains},
		{"export trie", info("exports"), l.exportTrie},
		{"export trie", f.linkData("LC_DYLD_EXPORTS_TRIE"), l.exportTrie},
		{"function starts", f.linkData("LC_FUNCTION_STARTS"), l.functionStarts},
	} {
		if err := f.decode(table.name, table.at, table.read); err != nil {
			errs = append(errs, err)
		} else {
			f.image.Derived(table.name, table.at)
		}
	}
	for _, command := range []string{"LC_DATA_IN_CODE", "LC_SEGMENT_SPLIT_INFO", "LC_LINKER_OPTIMIZATION_HINT"} {
		f.image.Derived(strings.ToLower(strings.ReplaceAll(command[len("LC_"):], "_", " ")), f.linkData(command))
	}
	f.image.Derived("indirect symbols", f.table("LC_DYSYMTAB", "indirect at", "indirect", 4))
	if main := f.commands["LC_MAIN"]; main != nil {
		f.image.AddEntry("entry point", l.base+uint64(main.Int("entry point")))
	}
	if f.firstPC != 0 {
		f.image.AddEntry("entry point", f.firstPC)
	}
	f.addInitializers(l.base)
	return []part.Part{nameList("imports", part.Linking, " from ", l.imports), nameList("exports", part.Exports, "", l.exports)}, errors.Join(errs...)
}

func nameList(key string, role part.Role, joiner string, details map[string]string) part.Part {
	return part.Part{Key: key, Role: role, Rows: func(yield func(part.Row, error) bool) {
		for _, name := range slices.Sorted(maps.Keys(details)) {
			if !yield(part.Keyed(name).Add(name+joiner+details[name]), nil) {
				return
			}
		}
	}}
}
