package sevenzip

import (
	"unicode/utf16"

	"bindiff/extract/internal/kit/filesys"
	"bindiff/extract/internal/kit/header"
	"bindiff/extract/internal/kit/listing"
	"bindiff/internal/part"
)

// The IDs of the files' properties.
const (
	idEmptyStream = 0x0e
	idEmptyFile   = 0x0f
	idName        = 0x11
	idCreated     = 0x12
	idAccessed    = 0x13
	idModified    = 0x14
	idAttributes  = 0x15
)

type file struct {
	filesys.Entry
	noStream bool
}

// files reads the files' properties, each of which is a column.
func (r reader) files(count int) []file {
	files := make([]file, count)
	for id := r.U8(); id != idEnd && r.OK(); id = r.U8() {
		column := reader{r.Sub(r.count())}
		switch id {
		case idEmptyStream:
			for i, empty := range column.flags(count) {
				if files[i].noStream = empty; empty {
					files[i].Mode = listing.Directory
				}
			}
		case idEmptyFile:
			column.emptyFiles(files)
		case idName:
			column.expect(0) // the names are not stored elsewhere
			for i := range files {
				files[i].Name = column.name()
			}
		case idCreated, idAccessed, idModified, idAttributes:
			column.values(id, files)
		}
	}
	return files
}

func (r reader) emptyFiles(files []file) {
	var empty []*file
	for i := range files {
		if files[i].noStream {
			empty = append(empty, &files[i])
		}
	}
	for i, isFile := range r.flags(len(empty)) {
		if isFile {
			empty[i].Mode = listing.Regular
		}
	}
}

func (r reader) name() string {
	var chars []uint16
	for c := r.U16(); c != 0; c = r.U16() {
		chars = append(chars, uint16(c))
	}
	return string(utf16.Decode(chars))
}

func (r reader) values(id int, files []file) {
	defined := r.defined(len(files))
	r.expect(0)
	for i := 0; i < len(files) && r.OK(); i++ {
		switch f := &files[i]; {
		case !defined(i):
		case id == idAttributes:
			f.setAttributes(int64(r.Uint(4)))
		case id == idModified:
			f.Time = header.FileTime(r.Uint(8))
		case id == idCreated:
			f.Add("created", part.MTime, header.FileTime(r.Uint(8)).Format(header.PreciseTime))
		default:
			f.Add("accessed", part.MTime, header.FileTime(r.Uint(8)).Format(header.PreciseTime))
		}
	}
}

// setAttributes reads Windows's attributes, which may have a Unix mode in their upper half.
func (f *file) setAttributes(attributes int64) {
	const directory, archive, hasMode = 0x10, 0x20, 0x8000
	usual := int64(hasMode | archive)
	if f.Mode.Type() == listing.Directory {
		usual = hasMode | directory
	}
	if attributes&hasMode != 0 {
		f.Mode, attributes = listing.Mode(attributes>>16), attributes&0xffff
	}
	f.AddNumber("attributes", part.Mode, attributes, usual)
}
