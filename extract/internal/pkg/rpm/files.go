package rpm

import (
	"crypto"
	"strconv"
	"time"

	"bindiff/extract/internal/kit/listing"
	"bindiff/internal/part"
)

var advice = listing.Advice{
	Time:  "Set SOURCE_DATE_EPOCH, and define %clamp_mtime_to_source_date_epoch 1 (in RPM 4.20 and later, %build_mtime_policy clamp_to_source_date_epoch).",
	Owner: "Set the owners with %defattr or %attr.",
	Mode:  "Set the permissions with %defattr or %attr.",
}

// A column is a tag that has a value for each file, and how the list shows that.
type column struct {
	name    string
	numeric bool
	show    func(e *listing.Entry, t *tag, i int)
}

// attribute shows a value after the name, unless it is the usual one.
func attribute(name string, role part.Role, usual string) func(*listing.Entry, *tag, int) {
	return func(e *listing.Entry, t *tag, i int) {
		if value := t.text(i); value != usual {
			e.Extra = append(e.Extra, listing.Attribute{Name: name, Value: value, Role: role})
		}
	}
}

func showSize(e *listing.Entry, t *tag, i int) {
	if e.Size = t.numberAt(i); e.Mode.IsDevice() {
		attribute("size", part.Content, "0")(e, t, i)
	}
}

var columns = []column{
	{"FILEMODES", true, func(e *listing.Entry, t *tag, i int) {
		if e.Mode = listing.Mode(t.numberAt(i) & 0xffff); e.Mode.Type() == 0 || e.Mode.String()[0] == '?' || t.numberAt(i) > 0xffff {
			attribute("mode", part.Content, "")(e, t, i)
		}
	}},
	{"FILESIZES", true, showSize},
	{"LONGFILESIZES", true, showSize},
	{"FILERDEVS", true, func(e *listing.Entry, t *tag, i int) {
		if e.Major, e.Minor = t.numberAt(i)>>8, t.numberAt(i)&0xff; !e.Mode.IsDevice() {
			attribute("device number", part.Content, "0")(e, t, i)
		}
	}},
	{"FILEMTIMES", true, func(e *listing.Entry, t *tag, i int) { e.Time = time.Unix(t.numberAt(i), 0) }},
	{"FILELINKTOS", false, func(e *listing.Entry, t *tag, i int) { e.Link = t.text(i) }},
	{"FILEUSERNAME", false, func(e *listing.Entry, t *tag, i int) { e.User = t.text(i) }},
	{"FILEGROUPNAME", false, func(e *listing.Entry, t *tag, i int) { e.Group = t.text(i) }},
	{"FILEFLAGS", true, attribute("flags", part.Attributes, "0")},
	{"FILEVERIFYFLAGS", true, attribute("verify", part.Attributes, "4294967295")},
	{"FILEDEVICES", true, attribute("device", part.Attributes, "1")},
	{"FILEINODES", true, func(e *listing.Entry, t *tag, i int) { attribute("inode", part.Derived, strconv.Itoa(i+1))(e, t, i) }},
	{"FILELANGS", false, attribute("language", part.Attributes, "")},
	{"FILECAPS", false, attribute("capabilities", part.Attributes, "")},
	{"FILECOLORS", true, attribute("color", part.Derived, "0")},
	{"FILECLASS", true, attribute("class", part.Derived, "0")},
	{"FILEMIMEINDEX", true, attribute("media type", part.Derived, "0")},
	{"FILEDEPENDSX", true, attribute("first dependency", part.Derived, "0")},
	{"FILEDEPENDSN", true, attribute("dependencies", part.Derived, "0")},
	{"FILESIGNATURES", false, attribute("signature", part.Signature, "")},
}

// files are the tags of the header that describe its files.
type files struct {
	count                 int
	names, folders, index *tag
	sums                  *tag
	hash                  crypto.Hash
	columns               []*tag // as columns, or nil
}

func readFiles(h *tagHeader) *files {
	f := &files{hash: crypto.MD5}
	if hash := hashes[h.number("FILEDIGESTALGO")]; hash != 0 {
		f.hash = hash
	}
	if f.names = h.find("BASENAMES"); f.names == nil || f.names.strings == nil {
		return f
	}
	f.count, f.names.shownIn, f.folders = f.names.count, "the file list", h.find("DIRNAMES")
	take := func(name string, numeric bool) *tag {
		t := h.find(name)
		if t == nil || t.count != f.count || t.kind == typeBinary || t.isNumeric() != numeric {
			return nil
		}
		t.shownIn = "the file list"
		return t
	}
	f.index, f.sums = take("DIRINDEXES", true), take("FILEDIGESTS", false)
	for _, c := range columns {
		f.columns = append(f.columns, take(c.name, c.numeric))
	}
	return f
}

func (f *files) name(i int) string {
	if f.index == nil {
		return f.names.text(i)
	}
	if folder := uint64(f.index.numberAt(i)); f.folders != nil && folder < uint64(len(f.folders.strings)) {
		return f.folders.strings[folder] + f.names.text(i)
	}
	return "<folder " + f.index.text(i) + ">/" + f.names.text(i)
}

// column returns the tag of one of the columns, or nil.
func (f *files) column(name string) *tag {
	for c, t := range f.columns {
		if columns[c].name == name {
			return t
		}
	}
	return nil
}

func (f *files) entry(i int) listing.Entry {
	entry := listing.Entry{Name: f.name(i)}
	for c, t := range f.columns {
		if t != nil {
			columns[c].show(&entry, t, i)
		}
	}
	return entry
}

func (f *files) list() part.Part {
	return listing.View(f.count, func(i int) (listing.Entry, error) { return f.entry(i), nil }, advice)
}

func (f *files) digests() part.Part {
	return part.Part{Key: "file digests", Rows: func(yield func(part.Row, error) bool) {
		for i := 0; f.sums != nil && i < f.count; i++ {
			sum, name := f.sums.text(i), f.name(i)
			claim := &part.Claim{File: listing.Key(name), Hash: f.hash, Hex: sum}
			if sum != "" && !yield(part.Keyed(claim.File).MarkField(part.Field{Role: part.Digest, Claim: claim}, sum+"  "+name), nil) {
				return
			}
		}
	}}
}
