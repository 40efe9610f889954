// Package elfview prints ELF files as GNU readelf, nm, objdump and strings do under LC_ALL=C,
// without running them. Text is streamed, so a file of any size takes little memory.
package elfview

import (
	"errors"
	"fmt"
	"io"

	"bindiff/internal/elffile"
	"bindiff/internal/elftext"
	"bindiff/internal/part"
)

// A View is a way to print a file. Its value is the command whose output it equals.
type View string

// The views.
const (
	FileHeader     View = "readelf --wide --file-header"
	ProgramHeaders View = "readelf --wide --program-header"
	Sections       View = "readelf --wide --sections"
	Symbols        View = "readelf --wide --symbols"
	Relocs         View = "readelf --wide --relocs"
	Dynamic        View = "readelf --wide --dynamic"
	Notes          View = "readelf --wide --notes"
	Versions       View = "readelf --wide --version-info"
	// HexDump prints the sections named by Options.Section.
	HexDump View = "readelf --wide --decompress --hex-dump"
	Readelf View = "readelf -a -W"
	// Nm is nm -D for a file that has only dynamic symbols.
	Nm      View = "nm"
	Objdump View = "objdump -tT"
	// Strings accepts any file, not only ELF.
	Strings View = "strings --all --bytes=8"
)

// Options adjusts a view.
type Options struct {
	Name     string // the file's name, which Objdump prints
	Section  string // the name or number of the section that HexDump prints
	Demangle bool   // print C++ and Rust names as -C does
}

// Write prints a view of the file, which has the given size, to w. For a cut or inconsistent file
// it prints what can be read, and then returns an error that says what could not.
func Write(w io.Writer, file io.ReaderAt, size int64, view View, opts Options) error {
	if view == Strings {
		_, err := io.Copy(w, elftext.Strings(io.NewSectionReader(file, 0, size)))
		return err
	}
	printView := view.printer()
	if printView == nil {
		return fmt.Errorf("unknown view %q", view)
	}
	blob, ok := file.(part.Blob)
	if !ok || blob.Size() != size {
		blob = io.NewSectionReader(file, 0, size)
	}
	f, err := elffile.Open(blob)
	if err != nil {
		return err
	}
	p := &printer{output: output{w: w}, f: f, opts: opts, whole: view == Readelf}
	printView(p)
	if p.flush(); p.err != nil {
		return p.err
	}
	return errors.Join(f.Err(), p.problem)
}

func (v View) printer() func(*printer) {
	return map[View]func(*printer){
		FileHeader:     (*printer).fileHeader,
		ProgramHeaders: (*printer).programHeaders,
		Sections:       (*printer).sections,
		Symbols:        (*printer).symbols,
		Relocs:         (*printer).relocs,
		Dynamic:        (*printer).dynamic,
		Notes:          (*printer).notes,
		Versions:       (*printer).versions,
		HexDump:        (*printer).hexDump,
		Readelf:        (*printer).readelf,
		Nm:             (*printer).nm,
		Objdump:        (*printer).objdump,
	}[v]
}

// printer writes the views of one file.
type printer struct {
	output
	f       *elffile.File
	opts    Options
	whole   bool  // the view is a piece of readelf -a, which does not repeat the file header's facts
	problem error // the first thing that could not be read
}

func (p *printer) note(problem error) {
	if p.problem == nil {
		p.problem = problem
	}
}

func (p *printer) readelf() {
	p.fileHeader()
	p.sections()
	p.groups()
	p.programHeaders()
	p.dynamic()
	p.relocs()
	p.unwind()
	p.symbols()
	p.histograms()
	p.versions()
	p.notes()
	p.attributes()
}

// digits is the width of an address in hex.
func (p *printer) digits() int { return 2 * int(p.f.WordSize()) }

// byClass chooses between the texts for 32-bit and 64-bit files.
func (p *printer) byClass(text32, text64 string) string {
	if p.f.Is64 {
		return text64
	}
	return text32
}
