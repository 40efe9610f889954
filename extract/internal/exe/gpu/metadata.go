package gpu

import (
	"bytes"
	"errors"
	"fmt"
	"strings"

	"github.com/vmihailenco/msgpack/v5"
	"github.com/vmihailenco/msgpack/v5/msgpcode"
	"github.com/zeebo/xxh3"

	"bindiff/internal/elftext"
	"bindiff/internal/part"
)

// The note that holds an AMDGPU code object's metadata as MessagePack (LLVM's AMDGPU user guide,
// "Code Object V3 and Above Metadata").
const (
	MetadataOwner = "AMDGPU"
	MetadataType  = 32
)

const (
	kernelsKey       = "amdhsa.kernels"
	maxMetadataDepth = 16
)

// A document is a place in MessagePack data. It is walked value by value, as decoding it into maps
// would lose the order of keys and where each value lies.
type document struct {
	*msgpack.Decoder
	data []byte
	rest *bytes.Reader
}

func newDocument(data []byte) *document {
	rest := bytes.NewReader(data)
	return &document{msgpack.NewDecoder(rest), data, rest}
}

func (d *document) pos() int { return len(d.data) - d.rest.Len() }

// text reads a string without copying it.
func (d *document) text() ([]byte, error) {
	n, err := d.DecodeBytesLen()
	if err != nil || n < 0 || n > d.rest.Len() {
		return nil, errors.Join(errors.New("a string is expected"), err)
	}
	start := d.pos()
	d.rest.Reset(d.data[start+n:])
	return d.data[start : start+n], nil
}

// walk reads one value and calls visit for each scalar in it, with the keys and indexes that lead
// there. The path is valid only during the call.
func (d *document) walk(path []byte, depth int, visit func(path []byte, value any)) error {
	code, err := d.PeekCode()
	isMap := msgpcode.IsFixedMap(code) || code == msgpcode.Map16 || code == msgpcode.Map32
	isArray := msgpcode.IsFixedArray(code) || code == msgpcode.Array16 || code == msgpcode.Array32
	var value any
	var n int
	switch {
	case err != nil:
	case depth > maxMetadataDepth || msgpcode.IsExt(code):
		err = errors.New("a value is nested too deeply or is an extension")
	case isMap:
		value = "{}"
		n, err = d.DecodeMapLen()
	case isArray:
		value = "[]"
		n, err = d.DecodeArrayLen()
	case msgpcode.IsString(code) || msgpcode.IsBin(code):
		value, err = d.text()
	default:
		value, err = d.DecodeInterface()
	}
	if err == nil && n == 0 {
		visit(path, value)
	}
	for i := 0; i < n && err == nil; i++ {
		var key []byte
		if isArray {
			key = fmt.Appendf(nil, "[%d]", i)
		} else if key, err = d.text(); err != nil {
			break
		}
		err = d.walk(append(path, key...), depth+1, visit)
	}
	return err
}

// A metadataItem is one kernel's map, or another value of the top-level map.
type metadataItem struct {
	name string
	data []byte
}

func splitMetadata(d *document) (kernels, others []metadataItem, err error) {
	pairs, err := d.DecodeMapLen()
	for ; pairs > 0 && err == nil; pairs-- {
		var key []byte
		if key, err = d.text(); err != nil {
			break
		}
		into, count := &others, 1
		if string(key) == kernelsKey {
			into = &kernels
			count, err = d.DecodeArrayLen()
		}
		for ; count > 0 && err == nil; count-- {
			start, name := d.pos(), string(key)
			err = d.walk(nil, 0, func(path []byte, value any) {
				if text, ok := value.([]byte); ok && into == &kernels && string(path) == ".name" {
					name = string(text)
				}
			})
			*into = append(*into, metadataItem{name, d.data[start:d.pos()]})
		}
	}
	if err == nil && d.rest.Len() > 0 {
		err = errors.New("data follows the map")
	}
	return kernels, others, err
}

// MetadataTables returns the tables for the description of a metadata note: a record for each
// kernel, with its register counts and arguments, and one for each other key.
func MetadataTables(data []byte) ([]part.Table, error) {
	d := newDocument(data)
	kernels, others, err := splitMetadata(d)
	if err != nil {
		return nil, fmt.Errorf("AMDGPU metadata at offset %d: %w", d.pos(), err)
	}
	return []part.Table{
		metadataTable(kernels, part.Table{Key: "kernel metadata", Noun: "kernel", Unit: "value", Role: part.Code, Display: part.Separate}),
		metadataTable(others, part.Table{Key: "metadata", Noun: "key", Role: part.Producer}),
	}, nil
}

func metadataTable(items []metadataItem, t part.Table) part.Table {
	t.Len = len(items)
	t.Record = func(i int) part.Record { return part.Record{Key: items[i].name, Digest: xxh3.Hash(items[i].data)} }
	t.Title = func(i int) string { return elftext.Demangle(items[i].name) }
	t.Rows = func(i int, _ func(part.Ref) string) part.Rows {
		return part.Lazy(func() (rows []part.Row, err error) {
			var prefix []byte
			if t.Display != part.Separate {
				prefix = []byte(items[i].name)
			}
			err = newDocument(items[i].data).walk(prefix, 0, func(path []byte, value any) {
				if text, ok := value.([]byte); ok {
					value = string(text)
				}
				name := strings.TrimPrefix(string(path), ".")
				rows = append(rows, part.Keyed(name).Add(fmt.Sprint(name, ": ", value)))
			})
			return rows, err
		})
	}
	return t
}
