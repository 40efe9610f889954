package elffile

import (
	"bytes"
	"debug/elf"
	"encoding/hex"
	"iter"

	"bindiff/internal/paged"
	"bindiff/internal/part"
)

// NoteBuildID is the type of the build ID among the notes owned by "GNU".
const NoteBuildID = 3

const (
	noteHeaderSize = 12
	maxOwner       = 4096
)

// Notes is a section or segment of notes.
type Notes struct {
	Extent  part.Extent
	Section *Section // nil for a segment
	align   int64
	f       *File
}

// Note is one note. Its description can be large, so it is given as an extent of the file.
type Note struct {
	Owner  string // up to its first NUL
	Name   []byte // the whole name field
	Type   uint32
	Desc   part.Extent
	Extent part.Extent // the whole note, with its padding
}

// NoteTables returns the note sections, or the note segments of a file without section headers or
// a core file.
func (f *File) NoteTables() []Notes {
	var tables []Notes
	for i := range f.Sections {
		if s := &f.Sections[i]; s.Type == elf.SHT_NOTE && f.Type != elf.ET_CORE {
			tables = append(tables, Notes{s.Extent, s, noteAlign(s.Addralign), f})
		}
	}
	if len(tables) > 0 {
		return tables
	}
	for _, p := range f.Progs {
		if p.Type == elf.PT_NOTE {
			tables = append(tables, Notes{p.Extent, nil, noteAlign(p.Align), f})
		}
	}
	return tables
}

func noteAlign(declared uint64) int64 {
	if declared == 8 {
		return 8
	}
	return 4
}

// All yields the notes, and then an error if the rest is not a note.
func (t Notes) All() iter.Seq2[Note, error] {
	return func(yield func(Note, error) bool) {
		data := t.f.pages(t.Extent)
		for off := int64(0); off < t.Extent.Len; {
			note, err := t.parse(data, off)
			if !yield(note, err) || err != nil {
				return
			}
			off += note.Extent.Len
		}
	}
}

func (t Notes) parse(data *paged.Blob, off int64) (Note, error) {
	start, room := t.Extent.Off+off, t.Extent.Len-off
	if room < noteHeaderSize {
		return Note{}, Problem{start, "a note's header is cut short"}
	}
	c := cursor{t.f, data.Range(off, noteHeaderSize)}
	nameSize, descSize, typ := int64(c.u32()), int64(c.u32()), c.u32()
	descOff := (noteHeaderSize + nameSize + t.align - 1) &^ (t.align - 1)
	if nameSize > maxOwner || descOff+descSize > room {
		return Note{}, Problem{start, "a note runs past the end of its section"}
	}
	name := data.Range(off+noteHeaderSize, nameSize)
	owner, _, _ := bytes.Cut(name, []byte{0})
	return Note{
		Owner: string(owner), Name: name, Type: typ,
		Desc:   part.Extent{Off: start + descOff, Len: descSize},
		Extent: part.Extent{Off: start, Len: min(room, (descOff+descSize+t.align-1)&^(t.align-1))},
	}, nil
}

// maxBuildID is far above the 8 to 32 bytes that linkers write.
const maxBuildID = 1024

// BuildID returns the GNU build ID in hex and where it is stored, or "".
func (f *File) BuildID() (string, part.Extent) {
	for _, notes := range f.NoteTables() {
		for note, err := range notes.All() {
			if err != nil || note.Owner != "GNU" || note.Type != NoteBuildID || note.Desc.Len > maxBuildID {
				continue
			}
			if id, err := part.Read(f.Blob, note.Desc.Off, note.Desc.Len); err == nil {
				return hex.EncodeToString(id), note.Desc
			}
		}
	}
	return "", part.Extent{}
}
