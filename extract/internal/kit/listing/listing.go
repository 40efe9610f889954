// Package listing makes the file list that every container shows, in diffoscope's layout.
package listing

import (
	"strconv"
	"strings"
	"time"

	"bindiff/internal/part"
)

// Label names the view and is its key, so that archives in different formats pair their lists.
const Label = "file list"

// An Entry is a file's metadata.
type Entry struct {
	Name         string // as stored
	Mode         Mode
	HardLink     bool  // Link is another name of the same file
	Grouped      bool  // Extra names its group of hard links, so which one holds the data follows from their order
	Links        int64 // the link count, or 0 if the format has none
	UID, GID     int64
	User, Group  string // shown beside the numbers if not empty
	Size         int64
	Major, Minor int64     // shown instead of Size for a device
	Time         time.Time // shown in UTC, to the microsecond unless it is finer
	Link         string    // the target of a symbolic or hard link
	Extra        []Attribute
	Signs        bool // the file is there only because the archive is signed
}

// An Attribute is a further property of a file, shown after its name as "[name=value]".
type Attribute struct {
	Name, Value string
	Role        part.Role
}

// Advice holds a format's fixes for the fields of its file list. Any may be empty.
type Advice struct{ Time, Owner, Mode, Attributes, Order string }

// View is the file list of n entries. The caller sets Reads and Shows.
func View(n int, entry func(i int) (Entry, error), advice Advice) part.Part {
	return Streamed(n, func() func(int) (Entry, error) { return entry }, advice)
}

// Streamed is View for entries that are read with some state: start runs before each pass.
func Streamed(n int, start func() func(i int) (Entry, error), advice Advice) part.Part {
	rows := func(yield func(part.Row, error) bool) {
		entry := start()
		for i := range n {
			e, err := entry(i)
			if err != nil {
				yield(part.Row{}, err)
				return
			}
			if !yield(e.Row(&advice), nil) {
				return
			}
		}
	}
	return part.Part{Key: Label, Shape: part.Listing, Advice: advice.Order, Rows: rows}
}

// File is the member for the file with the given stored name. The caller adds the body, Reads and
// Shows.
func File(name string) part.Part {
	key := Key(name)
	return part.Part{Key: key, Label: name, File: true}
}

// StoredFile is File for content that lies verbatim at the given place in blob.
func StoredFile(name string, blob part.Blob, at part.Extent) part.Part {
	file := File(name)
	file.Reads = []part.Extent{at}
	file.Shows = file.Reads
	file.Member = func(part.Decoder) (part.Blob, error) { return part.Window(blob, at.Off, at.Len), nil }
	return file
}

// Key is the Part.Key of a stored name: the path without a leading "./" or "/" or a trailing "/".
func Key(name string) string {
	if name == "/" {
		return name
	}
	name = strings.Trim(name, "/")
	for strings.HasPrefix(name, "./") {
		name = strings.TrimLeft(name[2:], "/")
	}
	if name == "" {
		return "."
	}
	return name
}

// Row is the entry's line in the file list.
func (e *Entry) Row(advice *Advice) part.Row {
	var storage [160]byte
	text := storage[:0]
	fields := make([]part.Field, 0, 8)
	// field marks text[start:]. Columns include their padding, so a wider value changes one field.
	field := func(start int, role part.Role, advice string) {
		fields = append(fields, part.Field{Start: start, End: len(text), Role: role, Advice: advice})
	}

	if e.HardLink {
		text = append(text, 'h')
	} else {
		text = append(text, e.Mode.letter())
	}
	if e.Grouped {
		field(0, part.Derived, "")
	} else {
		field(0, part.Content, "")
	}
	text = e.Mode.appendPermissions(text)
	field(1, part.Mode, advice.Mode)

	start := len(text) + 1
	text = appendColumn(append(text, ' '), e.Links, 3)
	field(start, part.Attributes, advice.Attributes)

	start = len(text) + 1
	text = appendOwner(append(text, ' '), e.User, e.UID)
	text = appendOwner(append(text, ' '), e.Group, e.GID)
	field(start, part.Owner, advice.Owner)

	start = len(text) + 1
	if e.Mode.IsDevice() {
		text = appendColumn(append(text, ' '), e.Major, 4)
		text = appendColumn(append(text, ','), e.Minor, 3)
		field(start, part.Content, "")
	} else {
		text = appendColumn(append(text, ' '), e.Size, 8)
		field(start, part.Derived, "")
	}

	start = len(text) + 1
	text = AppendTime(append(text, ' '), e.Time)
	field(start, part.MTime, advice.Time)

	key := Key(e.Name)
	start = len(text) + 1
	text = append(append(text, ' '), e.Name...)
	if family := Family(key); family != "" {
		key = family
		field(start, part.BuildID, "")
	} else if e.Signs {
		field(start, part.Signature, "")
	} else {
		field(start, part.Name, "")
	}

	if e.Link != "" {
		start = len(text)
		if e.HardLink {
			text = append(text, " link to "...)
		} else {
			text = append(text, " -> "...)
		}
		text = append(text, e.Link...)
		if e.Grouped && e.HardLink {
			field(start, part.Derived, "")
		} else if Family(e.Link) != "" {
			field(len(text)-len(e.Link), part.BuildID, "")
		}
	}
	for _, extra := range e.Extra {
		start = len(text)
		text = append(text, " ["+extra.Name+"="+extra.Value+"]"...)
		field(start, extra.Role, advice.of(extra.Role))
	}
	return part.Row{Key: key, Text: string(text), Fields: fields}
}

func (a *Advice) of(role part.Role) string {
	switch role {
	case part.MTime:
		return a.Time
	case part.Attributes:
		return a.Attributes
	}
	return ""
}

// AppendTime appends t as the file list shows it. The zero time is shown as the Unix epoch.
func AppendTime(text []byte, t time.Time) []byte {
	if t.IsZero() {
		t = time.Unix(0, 0)
	}
	t = t.UTC()
	// time has a fast path for RFC 3339, which differs from the layout wanted in two letters.
	text = t.AppendFormat(text, time.RFC3339)
	text[len(text)-len("T15:04:05Z")], text[len(text)-1] = ' ', '.'
	fraction, scale := t.Nanosecond(), 100_000_000
	if fraction%1000 == 0 {
		fraction, scale = fraction/1000, scale/1000
	}
	for ; scale > 0; scale /= 10 {
		text = append(text, byte('0'+fraction/scale%10))
	}
	return text
}

func appendOwner(text []byte, name string, id int64) []byte {
	if name == "" {
		return appendColumn(text, id, 8)
	}
	var storage [24]byte
	number := append(strconv.AppendInt(append(storage[:0], '('), id, 10), ')')
	text = appendSpaces(append(text, name...), 8-len(name))
	return append(appendSpaces(text, max(1, 8-len(number))), number...)
}

func appendColumn(text []byte, n int64, width int) []byte {
	var storage [20]byte
	number := strconv.AppendInt(storage[:0], n, 10)
	return append(appendSpaces(text, width-len(number)), number...)
}

func appendSpaces(text []byte, n int) []byte {
	return append(text, "        "[:max(0, n)]...)
}
