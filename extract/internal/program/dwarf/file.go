package dwarf

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"

	"bindiff/extract/internal/kit/cursor"
	"bindiff/internal/paged"
	"bindiff/internal/part"
)

// A kind is a debug section that this package reads.
type kind int

const (
	info kind = iota
	types
	abbrev
	str
	lineStr
	strOffsets
	addr
	line
	ranges
	rnglists
	loc
	loclists
	macro
	macinfo
	frame
	aranges
	pubnames
	pubtypes
	gnuPubnames
	gnuPubtypes
	names
	gdbIndex
	cuIndex
	tuIndex
	kinds
)

var sectionNames = [kinds]string{
	".debug_info", ".debug_types", ".debug_abbrev", ".debug_str", ".debug_line_str", ".debug_str_offsets", ".debug_addr",
	".debug_line", ".debug_ranges", ".debug_rnglists", ".debug_loc", ".debug_loclists", ".debug_macro", ".debug_macinfo",
	".debug_frame", ".debug_aranges", ".debug_pubnames", ".debug_pubtypes", ".debug_gnu_pubnames", ".debug_gnu_pubtypes",
	".debug_names", ".gdb_index", ".debug_cu_index", ".debug_tu_index",
}

// A flavour is one of the separate sets of debug sections that a file can hold.
type flavour struct{ label, prefix, suffix string }

var flavours = []flavour{{"DWARF", "", ""}, {"split DWARF", "", ".dwo"}, {"LTO DWARF", ".gnu.debuglto_", ""}}

// kindOf tells which section of this flavour has the given name.
func (v flavour) kindOf(name string) (kind, bool) {
	if rest, ok := strings.CutPrefix(name, ".zdebug_"); ok {
		name = ".debug_" + rest
	}
	if !strings.Contains(name, "debug_") && name != sectionNames[gdbIndex] {
		return 0, false
	}
	for k, plain := range sectionNames {
		if kind(k) >= cuIndex { // a package's indexes have no suffix
			if name == plain && v.suffix != "" {
				return kind(k), true
			}
		} else if name == v.prefix+plain+v.suffix {
			return kind(k), true
		}
	}
	return 0, false
}

// A source is one flavour's sections as they are stored. A relocatable object can have several of
// a kind, which are joined as a linker would.
type source struct {
	flavour
	input    *Input
	env      part.Env
	pieces   [kinds][]Section
	contents func() (*[kinds]part.Blob, error)
}

// findSource returns the sections of a flavour, or nil if there are none.
func findSource(in *Input, env part.Env, v flavour) *source {
	src, found := &source{flavour: v, input: in, env: env}, false
	for _, s := range in.Sections {
		if k, ok := v.kindOf(s.Name); ok {
			src.pieces[k], found = append(src.pieces[k], s), true
		}
	}
	if !found {
		return nil
	}
	src.contents = sync.OnceValues(src.decode)
	return src
}

// decode decompresses, relocates and joins the sections.
func (src *source) decode() (*[kinds]part.Blob, error) {
	var blobs [kinds]part.Blob
	var errs [kinds]error
	src.env.Each(int(kinds), func(k int) {
		pieces := make([]part.Blob, len(src.pieces[k]))
		for i, s := range src.pieces[k] {
			blob, err := s.Content()
			if err != nil {
				errs[k] = cmp.Or(errs[k], fmt.Errorf("%s: %w", s.Name, err))
			}
			if pieces[i] = blob; blob == nil {
				pieces[i] = part.Zeros(0)
			}
		}
		blobs[k] = part.Concat(pieces...)
	})
	return &blobs, errors.Join(errs[:]...)
}

// A file is one flavour of debug information, ready to be read.
type file struct {
	src      *source
	sections [kinds]*section
	budget   atomic.Int64
	symbols  *symbolTable
	// alt is the file to which dwz moved what several files share, or nil if it is not at hand.
	alt *file
	// regrouped says that dwz has moved entries out of their units, and incomplete that some of them
	// are in a file that is not at hand.
	regrouped, incomplete bool

	units      []*unit // of .debug_info, then of .debug_types
	infoUnits  int
	abbrevs    cache[uint64, *abbrevTable]
	identities cache[*unit, *identities]
}

const (
	stringCache = 16 << 20 // strings are read in no order
	otherCache  = 1 << 20
	// maxRereading is how many times its size a file may cause to be read. C++ with long names
	// reaches about ten.
	maxRereading = 500
	minBudget    = 16 << 20
)

// open decodes the sections and finds the units.
func (src *source) open() (*file, error) {
	blobs, err := src.contents()
	f := &file{src: src, symbols: readSymbols(src.input.Program())}
	f.abbrevs.limit, f.identities.limit = maxCachedAbbrevs, maxCachedEntries
	f.budget.Store(minBudget)
	for k, blob := range blobs {
		cacheSize := int64(otherCache)
		if kind(k) == str {
			cacheSize = stringCache
		}
		s := &section{name: src.prefix + sectionNames[k] + src.suffix, size: blob.Size(), budget: &f.budget}
		order := f.symbols.Order
		if kind(k) == gdbIndex {
			order = binary.LittleEndian
		}
		s.data = paged.New(blob, cacheSize)
		s.all = cursor.Paged(func(off int) ([]byte, error) { return s.data.From(int64(off)), nil }, clamp(uint64(s.size)), order)
		if kind(k) > types { // the units are read from end to end
			s.read = make([]atomic.Uint64, s.size/64+1)
		}
		f.sections[k] = s
		f.budget.Add(s.size * maxRereading)
	}
	return f, err
}

// openAlt opens the supplementary file, if the same side has it.
func (f *file) openAlt() {
	if f.src.input.Supplement == nil {
		return
	}
	f.regrouped, f.incomplete = true, true
	in := f.src.input.Supplement()
	if in == nil {
		return
	}
	if src := findSource(in, f.src.env, f.src.flavour); src != nil {
		if alt, err := src.open(); err == nil && alt.findUnits() == nil {
			f.alt, f.incomplete = alt, false
		}
	}
}

// A cache holds values up to a total weight, and forgets them all when it is full.
type cache[K comparable, V interface{ weight() int }] struct {
	mu           sync.Mutex
	held         map[K]V
	total, limit int
}

func (c *cache[K, V]) get(key K, build func() V) V {
	c.mu.Lock()
	value, ok := c.held[key]
	c.mu.Unlock()
	if ok {
		return value
	}
	value = build()
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.held == nil || c.total > c.limit {
		c.held, c.total = map[K]V{}, 0
	}
	c.held[key] = value
	c.total += value.weight()
	return value
}
