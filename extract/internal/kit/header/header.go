// Package header describes a fixed-size binary header once, both to read its fields and to show
// them without loss.
package header

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"math"
	"slices"
	"strconv"

	"bindiff/internal/part"
)

// A Form writes a field's bytes as text. Different bytes of one length give different text.
type Form func(data []byte, order binary.ByteOrder) string

// A Field is a run of a header's bytes.
type Field struct {
	Name    string
	Size    int
	Form    Form
	Role    part.Role
	Advice  string
	Address bool // as in part.Field
}

// As returns the field with a role.
func (f Field) As(role part.Role) Field {
	f.Role = role
	return f
}

// Advise returns the field with a fix for a change in it.
func (f Field) Advise(advice string) Field {
	f.Advice = advice
	return f
}

// Number is an unsigned integer of 1, 2, 4 or 8 bytes, shown in decimal.
func Number(name string, size int) Field {
	return Field{Name: name, Size: size, Role: part.Content, Form: func(data []byte, order binary.ByteOrder) string {
		return strconv.FormatUint(Uint(data, order), 10)
	}}
}

// Address is a place in a binary or in its memory, shown in hex.
func Address(name string, size int) Field {
	f := Bits(name, size).As(part.Derived)
	f.Address = true
	return f
}

// Derived is a Number that follows from the rest: a size, a count or an offset.
func Derived(name string, size int) Field { return Number(name, size).As(part.Derived) }

// Bits is an unsigned integer shown in hex.
func Bits(name string, size int) Field {
	return Field{Name: name, Size: size, Role: part.Content, Form: func(data []byte, order binary.ByteOrder) string {
		return fmt.Sprintf("%#x", Uint(data, order))
	}}
}

// Named is a Number that stands for one of some names.
func Named(name string, size int, names map[uint64]string) Field {
	return Field{Name: name, Size: size, Role: part.Content, Form: func(data []byte, order binary.ByteOrder) string {
		return Name(names, Uint(data, order))
	}}
}

// Name is the name of a number, or the number if it has none.
func Name[N uint64 | uint32 | uint16 | uint8](names map[N]string, n N) string {
	if name, ok := names[n]; ok {
		return name
	}
	return strconv.FormatUint(uint64(n), 10)
}

// Time is a count of seconds since 1970.
func Time(name string, size int) Field {
	return Field{Name: name, Size: size, Role: part.Timestamp, Form: func(data []byte, order binary.ByteOrder) string {
		return UnixTime(int64(Uint(data, order)))
	}}
}

// Text is a string filled up with NULs.
func Text(name string, size int) Field { return Padded(name, size, 0) }

// Padded is a string filled up with the given byte.
func Padded(name string, size int, fill byte) Field {
	return Field{Name: name, Size: size, Form: func(data []byte, _ binary.ByteOrder) string {
		return strconv.Quote(string(bytes.TrimRight(data, string(rune(fill)))))
	}}
}

// Bytes is opaque data, shown in hex.
func Bytes(name string, size int) Field {
	return Field{Name: name, Size: size, Role: part.Content, Form: func(data []byte, _ binary.ByteOrder) string {
		return hex.EncodeToString(data)
	}}
}

// Opaque is long data that no reader would study, such as boot code, shown as its Summary.
func Opaque(name string, size int) Field {
	return Field{Name: name, Size: size, Role: part.Content, Form: func(data []byte, _ binary.ByteOrder) string {
		return SummaryOf(data)
	}}
}

// Unused is data that is normally zero.
func Unused(name string, size int) Field {
	return Field{Name: name, Size: size, Role: part.Padding, Form: func(data []byte, _ binary.ByteOrder) string {
		if text := Residue(data); text != "" {
			return text
		}
		return "zeros"
	}}
}

// Uint reads an unsigned integer of up to 8 bytes.
func Uint(data []byte, order binary.ByteOrder) uint64 {
	var n uint64
	for i, b := range data {
		if order == binary.BigEndian {
			n = n<<8 | uint64(b)
		} else {
			n |= uint64(b) << (8 * i)
		}
	}
	return n
}

// Checked is the role of a checksum that the format has verified or found wrong.
func Checked(correct bool) part.Role {
	if correct {
		return part.Derived
	}
	return part.BadChecksum
}

// A Layout is the fields of a header, end to end.
type Layout struct {
	Order  binary.ByteOrder
	Fields []Field
}

// Little is the layout of a little-endian header.
func Little(fields ...Field) Layout { return Layout{binary.LittleEndian, fields} }

// Big is the layout of a big-endian header.
func Big(fields ...Field) Layout { return Layout{binary.BigEndian, fields} }

// Size is the length of the header.
func (l Layout) Size() int64 {
	var size int64
	for _, field := range l.Fields {
		size += int64(field.Size)
	}
	return size
}

// Read reads the header at off.
func (l Layout) Read(blob part.Blob, off int64) (*Header, error) {
	data, err := part.Read(blob, off, l.Size())
	if err != nil {
		return nil, err
	}
	return &Header{layout: l, Data: data, At: part.Extent{Off: off, Len: l.Size()}}, nil
}

// A Header is a layout with its bytes. Asking for a field that the layout lacks is a bug, and panics.
type Header struct {
	layout Layout
	Data   []byte
	At     part.Extent
}

func (h *Header) find(name string) (index, off int) {
	for i, field := range h.layout.Fields {
		if field.Name == name {
			return i, off
		}
		off += field.Size
	}
	panic("header has no field " + name)
}

// Bytes returns a field's bytes.
func (h *Header) Bytes(name string) []byte {
	i, off := h.find(name)
	return h.Data[off : off+h.layout.Fields[i].Size]
}

// Int returns a field's value. One that does not fit is the largest int64.
func (h *Header) Int(name string) int64 {
	return int64(min(Uint(h.Bytes(name), h.layout.Order), math.MaxInt64))
}

// Zeroed returns a copy of the header's bytes with a field cleared, as checksums cover them.
func (h *Header) Zeroed(name string) []byte {
	i, off := h.find(name)
	data := slices.Clone(h.Data)
	clear(data[off : off+h.layout.Fields[i].Size])
	return data
}

// SetRole changes a field's role in this header alone.
func (h *Header) SetRole(name string, role part.Role) {
	i, _ := h.find(name)
	h.layout.Fields = slices.Clone(h.layout.Fields)
	h.layout.Fields[i].Role = role
}

// Rows shows the header, a row a field, with prefix before each name.
func (h *Header) Rows(prefix string) []part.Row {
	rows := make([]part.Row, len(h.layout.Fields))
	data := h.Data
	for i, field := range h.layout.Fields {
		rows[i] = part.Property(prefix+field.Name, field.Role, field.Form(data[:field.Size], h.layout.Order)).Advise(field.Advice)
		rows[i].Fields[0].Address = field.Address
		data = data[field.Size:]
	}
	return rows
}

// Part is the view of the header, under the given key.
func (h *Header) Part(key string) part.Part {
	return part.Part{Key: key, Shows: []part.Extent{h.At}, Rows: part.RowsOf(h.Rows("")...)}
}
