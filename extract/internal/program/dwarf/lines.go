package dwarf

import (
	"path"
	"strings"

	"github.com/zeebo/xxh3"

	"bindiff/internal/part"
)

// A lineHeader is the start of a line program (DWARF 5, 6.2.4).
type lineHeader struct {
	encoding
	instructionSize, operations, isStatement uint64
	lineBase                                 int64
	lineRange, opcodeBase                    uint64
	operandCounts                            []byte
	tables, program                          reader
}

func (u *unit) readLineHeader() (*lineHeader, error) {
	all := u.file.sections[line].at(u.lineOffset)
	h := &lineHeader{encoding: u.encoding}
	h.program, h.offsetSize = all.contribution()
	r := &h.program
	if h.version = r.uint(2); h.version < 2 || h.version > 5 {
		r.Failf("version %d is not supported", h.version)
	}
	if h.version == 5 && (r.u8() != u.addressSize || r.u8() != 0) {
		r.Failf("its addresses are not like those of its unit")
	}
	size := r.uint(h.offsetSize)
	_ = r.done() // a failure passes to the tables
	h.tables = r.sub(size)
	r.start, r = r.pos(), &h.tables
	if h.instructionSize, h.operations = r.u8(), 1; h.version >= 4 {
		h.operations = r.u8()
	}
	h.isStatement, h.lineBase, h.lineRange, h.opcodeBase = r.u8(), int64(int8(r.u8())), r.u8(), r.u8()
	if h.lineRange == 0 || h.opcodeBase == 0 {
		r.Failf("the line range or the first special opcode is 0")
	}
	h.operandCounts = r.Take(h.opcodeBase - 1)
	return h, r.done()
}

// Columns of the directory and file tables.
const (
	columnPath = iota + 1
	columnDirectory
	columnTime
	columnSize
	columnMD5
)

type column struct{ content, form uint64 }

// printFileTable prints the directories and files that the unit's line program names.
func (u *unit) printFileTable(p *printer) error {
	h, err := u.readLineHeader()
	if err != nil {
		return err
	}
	p.word("  line program: version ")
	p.number(h.version)
	p.word(", parameters ")
	p.data(append([]byte{byte(h.instructionSize), byte(h.operations), byte(h.isStatement), byte(h.lineBase), byte(h.lineRange)}, h.operandCounts...))
	p.end()
	r := &h.tables
	directories := u.printPaths(p, h, []column{{columnPath, formString}}, nil)
	u.printPaths(p, h, []column{{columnPath, formString}, {columnDirectory, formUdata}, {columnTime, formUdata}, {columnSize, formUdata}}, directories)
	return r.done()
}

// printPaths prints the file table or, if directories is nil, the directory table. It returns the
// paths by their numbers. columns are those of the versions before 5, which does not store them.
func (u *unit) printPaths(p *printer, h *lineHeader, columns []column, directories [][]byte) [][]byte {
	r := &h.tables
	paths := [][]byte{nil} // before version 5, number 0 is implied
	count := ^uint64(0)
	if h.version >= 5 {
		paths, columns = paths[:0], make([]column, r.u8())
		for i := range columns {
			columns[i] = column{r.Uleb(), r.Uleb()}
		}
		count = r.Uleb()
	}
	for ; count > 0 && r.More(); count-- {
		if peek := *r; h.version < 5 && peek.u8() == 0 {
			*r = peek
			break
		}
		start := r.pos()
		name := u.printPath(p, h, columns, directories, len(paths) == 0)
		if paths = append(paths, name); r.pos() == start {
			r.Failf("a table of paths has rows without content")
		}
	}
	return paths
}

func (u *unit) printPath(p *printer, h *lineHeader, columns []column, directories [][]byte, first bool) (name []byte) {
	r := &h.tables
	if directories == nil {
		p.word("  directory")
	} else {
		p.word("  file")
	}
	for _, c := range columns {
		var v value
		h.readValue(r, c.form, &v)
		switch {
		case c.content == columnPath:
			name = u.text(r, &v)
			p.word(" ")
			// The sources may lie above the folder in which they are compiled.
			if directories == nil && (first || len(name) > 0 && strings.HasPrefix(u.directory, string(name)+"/")) {
				p.field(name, part.BuildPath)
			} else {
				p.field(name, part.DebugText)
			}
		case v.isString():
			p.word(" ")
			p.hash(xxh3.Hash(u.text(r, &v))) // clang can embed the source
		case c.content == columnDirectory:
			start := p.word(" in directory ")
			p.number(v.n)
			p.mark(start, part.Derived)
		case v.class == block:
			p.word(" with checksum ")
			p.data(r.s.data.Range(v.off, int64(v.n)))
		case c.content == columnTime && v.n != 0:
			start := p.word(" modified ")
			p.number(v.n)
			p.mark(start, part.Timestamp)
		case v.n != 0:
			p.word(" ")
			p.number(v.n)
		}
	}
	if directories == nil || p.yield == nil {
		p.end()
	} else {
		p.endAs(path.Base(string(name)))
	}
	return name
}

// loneLinePrograms lists the line programs of a file that has no units, as nvcc -lineinfo writes.
func (f *file) loneLinePrograms() (records []record) {
	for all := f.sections[line].at(0); len(f.units) == 0 && all.More(); {
		u := &unit{file: f, section: f.sections[line], lineOffset: uint64(all.pos())}
		u.addressSize = uint64(f.symbols.WordSize)
		all.contribution()
		end := all.pos()
		write := func(p *printer) {
			w := &walk{unit: u, r: &entryReader{reader: u.section.at(u.lineOffset)}, out: p, p: p}
			w.r.Fail(u.printFileTable(p))
			if w.lineProgram(); !w.r.OK() {
				p.fail(w.r.Err(), u.section.rawDigest(int64(u.lineOffset), end))
			}
			p.word("positions ")
			p.hash(w.positions)
			p.end()
		}
		records = append(records, record{digest: digestOf(write), write: write})
	}
	return records
}

// Opcodes of a line program (DWARF 5, 7.22).
const (
	lineExtended       = 0
	lineCopy           = 1
	lineAdvanceAddress = 2
	lineAdvanceLine    = 3
	lineSetFile        = 4
	lineSetColumn      = 5
	lineConstAdd       = 8
	lineFixedAdvance   = 9

	lineEndSequence = 1
	lineSetAddress  = 2
)

// A lineRun is the rows of a line program that describe one function.
type lineRun struct {
	w          *walk
	at         *place // nil outside all sections
	origin     uint64
	rows, hash uint64
	discarded  bool // the sequence is of code that the linker left out
	// The rows at one address wait for the next address: if the sequence ends there instead, they
	// lie at the end of a function, not at the start of the next.
	address, waiting, waitingHash uint64
}

func (run *lineRun) add(address, flags uint64) {
	if address != run.address {
		run.settle(run.address)
		run.address = address
	}
	run.waiting, run.waitingHash = run.waiting+1, mix(run.waitingHash, flags)
}

// settle counts the waiting rows towards the function that holds the given address.
func (run *lineRun) settle(inside uint64) {
	if run.waiting == 0 {
		return
	}
	if run.rows == 0 && discarded(run.address) {
		run.discarded = true
	}
	at := run.at
	if run.discarded {
		at = nil
	} else if at == nil || at.index < 0 || inside-at.start >= at.size {
		at = run.w.file.symbols.find(inside)
	}
	if inPadding := run.rows > 0 && at != nil && at.index < 0; at != run.at && !inPadding || run.rows == 0 {
		run.print()
		if run.at, run.origin = at, run.address; at != nil && at.index > 0 {
			run.origin = at.start
		}
	}
	run.rows, run.hash = run.rows+run.waiting, mix(mix(run.hash, run.address-run.origin), run.waitingHash)
	run.waiting, run.waitingHash = 0, 0
}

func (run *lineRun) endSequence(address uint64) {
	run.add(address, 0)
	run.settle(address - 1)
	run.print()
	*run = lineRun{w: run.w}
}

func (run *lineRun) print() {
	if run.rows == 0 {
		return
	}
	p := run.w.out
	p.word("line program for ")
	if run.at == nil {
		p.word("code that is left out")
	} else {
		p.place(run.w.file.symbols, run.at)
	}
	p.word(": ")
	p.number(run.rows)
	p.word(" rows ")
	p.hash(run.hash)
	p.end()
	run.rows, run.hash = 0, 0
}

// lineProgram runs the unit's line program, and prints a row for each function in it.
func (w *walk) lineProgram() {
	h, err := w.readLineHeader()
	if err != nil {
		w.r.Fail(err)
		return
	}
	r, run := &h.program, lineRun{w: w}
	var address, flags uint64 // flags hashes the opcodes since the last row that move nothing
	var lineNumber int64
	row := func() {
		run.add(address, flags)
		w.positions, flags = mix(w.positions, uint64(lineNumber)), 0
	}
	for r.More() {
		switch op := r.u8(); {
		case op >= h.opcodeBase:
			address += (op - h.opcodeBase) / h.lineRange * h.instructionSize
			lineNumber += h.lineBase + int64((op-h.opcodeBase)%h.lineRange)
			row()
		case op == lineCopy:
			row()
		case op == lineAdvanceAddress:
			address += r.Uleb() * h.instructionSize
		case op == lineAdvanceLine:
			lineNumber += r.Sleb()
		case op == lineSetFile, op == lineSetColumn:
			w.positions = mix(mix(w.positions, op), r.Uleb())
		case op == lineConstAdd:
			address += (255 - h.opcodeBase) / h.lineRange * h.instructionSize
		case op == lineFixedAdvance:
			address += r.uint(2)
		case op != lineExtended:
			flags = mix(flags, op)
			for range h.operandCounts[op-1] {
				flags = mix(flags, r.Uleb())
			}
		default:
			operands := r.sub(r.Uleb())
			switch op := operands.u8(); op {
			case lineEndSequence:
				run.endSequence(address)
				address, lineNumber = 0, 0
			case lineSetAddress:
				address = operands.uint(min(uint64(operands.Left()), 8))
			default:
				flags = xxh3.HashSeed(operands.Rest(), mix(flags, op))
			}
		}
	}
	run.settle(run.address)
	run.print()
	w.r.Fail(r.done())
}
