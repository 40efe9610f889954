package dwarf

import (
	"bytes"
	"debug/dwarf"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"math/bits"
	"strconv"

	"github.com/zeebo/xxh3"

	"bindiff/internal/part"
)

// A printer takes the rows of a record. With yield it writes them as text. Without, it only hashes
// them, which is many times faster; as one walk drives both, rows differ exactly when digests do.
type printer struct {
	yield   func(part.Row, error) bool
	stopped bool
	digest  uint64

	buf    []byte
	fields []part.Field
}

// digestOf returns the hash of what write prints.
func digestOf(write func(*printer)) uint64 {
	var p printer
	write(&p)
	return p.sum()
}

// rowsOf is the view of what write prints.
func rowsOf(write func(*printer)) part.Rows {
	return func(yield func(part.Row, error) bool) { write(&printer{yield: yield}) }
}

// sum returns the hash of all that was printed, and starts afresh.
func (p *printer) sum() uint64 {
	digest := xxh3.HashSeed(p.buf, p.digest)
	p.buf, p.digest = p.buf[:0], 0
	return digest
}

// end finishes a row.
func (p *printer) end() {
	if p.yield == nil {
		if p.buf = append(p.buf, '\n'); len(p.buf) > 4096 {
			p.digest = p.sum()
		}
		return
	}
	row := part.Row{Text: string(p.buf), Fields: p.fields}
	p.stopped = p.stopped || !p.yield(row, nil)
	p.buf, p.fields = p.buf[:0], nil
}

// endAs finishes a row about the named thing.
func (p *printer) endAs(key string) {
	if p.yield != nil {
		p.stopped = p.stopped || !p.yield(part.Row{Key: key, Text: string(p.buf), Fields: p.fields}, nil)
		p.buf, p.fields = p.buf[:0], nil
		return
	}
	p.end()
}

// fail ends the rows with an error, after a row for the hash of the bytes that were not understood.
func (p *printer) fail(err error, unread uint64) {
	p.buf, p.fields = p.buf[:0], nil
	start := p.word("unreadable ")
	p.hash(unread)
	p.mark(start, part.Content)
	p.end()
	if p.yield != nil && !p.stopped {
		p.yield(part.Row{}, err)
	}
	p.stopped = true
}

// word prints fixed text, and returns where the next item starts.
func (p *printer) word(text string) int {
	p.buf = append(p.buf, text...)
	return len(p.buf)
}

// mark gives a role to what was printed since start.
func (p *printer) mark(start int, role part.Role) {
	if p.yield != nil {
		p.fields = append(p.fields, part.Field{Start: start, End: len(p.buf), Role: role})
	}
}

// advise sets the advice of the last field.
func (p *printer) advise(advice string) {
	if p.yield != nil {
		p.fields[len(p.fields)-1].Advice = advice
	}
}

// hashed takes v and reports true if the printer only hashes.
func (p *printer) hashed(v uint64) bool {
	if p.yield == nil {
		p.buf = binary.LittleEndian.AppendUint64(p.buf, v)
	}
	return p.yield == nil
}

func (p *printer) number(v uint64) {
	if !p.hashed(v) {
		p.buf = strconv.AppendUint(p.buf, v, 10)
	}
}

func (p *printer) signed(v int64) {
	if !p.hashed(uint64(v)) {
		p.buf = strconv.AppendInt(p.buf, v, 10)
	}
}

func (p *printer) hex(v uint64) {
	if !p.hashed(v) {
		p.buf = strconv.AppendUint(append(p.buf, "0x"...), v, 16)
	}
}

// hash prints a digest that stands for something too long to show.
func (p *printer) hash(v uint64) {
	if !p.hashed(v) {
		p.buf = fmt.Appendf(p.buf, "#%010x", v>>24)
	}
}

func (p *printer) data(data []byte) {
	if p.hashed(uint64(len(data))) {
		p.buf = append(p.buf, data...)
	} else {
		p.buf = hex.AppendEncode(p.buf, data)
	}
}

func (p *printer) text(text []byte) {
	if p.buf = append(p.buf, text...); p.yield == nil {
		p.buf = append(p.buf, 0)
	}
}

// field prints text in a role.
func (p *printer) field(text []byte, role part.Role) {
	start := len(p.buf)
	p.text(text)
	p.mark(start, role)
}

func (p *printer) tag(tag dwarf.Tag) {
	if !p.hashed(uint64(tag)) {
		p.word(tagName(tag))
	}
}

func (p *printer) attr(attr dwarf.Attr) {
	if !p.hashed(uint64(attr)) {
		p.word(attrName(attr))
	}
}

// address prints an address as a symbol and an offset. One that no symbol holds, such as a string
// literal's, is told only by its section.
func (p *printer) address(t *symbolTable, address uint64) {
	at := t.find(address)
	if at == nil || discarded(address) {
		p.hex(address)
		return
	}
	p.place(t, at)
	if at.index > 0 && address != at.start {
		p.word("+")
		p.number(address - at.start)
	}
}

// threadLocal prints the variable at an offset of the thread-local block.
func (p *printer) threadLocal(t *symbolTable, off uint64) {
	if at := holder(t.threadLocals, off); at != nil {
		p.place(t, at)
		p.word("+")
		p.number(off - at.start)
	} else {
		p.word("thread-local")
	}
}

func (p *printer) place(t *symbolTable, at *place) {
	if !p.hashed(at.hash) {
		p.word(t.name(at))
	}
}

// holdsPath reports whether a name can depend on the build directory, as clang's names for lambdas
// do. Such a name is always shown and never part of a hash, so that the cause can be told.
func holdsPath(name []byte) bool {
	for at := 0; ; at++ {
		slash := bytes.IndexByte(name[at:], '/')
		if slash < 0 {
			return false
		}
		// Go's package paths and C++'s "operator/" have a letter before each slash.
		if at += slash; at == 0 || bytes.IndexByte([]byte(" \"'=:(<[,."), name[at-1]) >= 0 {
			return true
		}
	}
}

// mix folds a number into a running hash.
func mix(hash, v uint64) uint64 {
	high, low := bits.Mul64(hash^0x9e3779b97f4a7c15, v^0xd1b54a32d192ed03)
	return high ^ low + bits.RotateLeft64(hash, 23) + v
}

func tagName(tag dwarf.Tag) string {
	const gnuCallSite, gnuCallSiteParameter = 0x4109, 0x410a
	switch {
	case tag == gnuCallSite:
		return "GNUCallSite"
	case tag == gnuCallSiteParameter:
		return "GNUCallSiteParameter"
	case tag > dwarf.TagImmutableType:
		return fmt.Sprintf("Tag%#x", uint32(tag))
	}
	return tag.String()
}

func attrName(attr dwarf.Attr) string {
	switch {
	case attr == attrMIPSLinkageName:
		return dwarf.AttrLinkageName.String()
	case attr > dwarf.AttrLoclistsBase:
		return fmt.Sprintf("Attr%#x", uint32(attr))
	}
	return attr.String()
}
