package gimple

import (
	"encoding/binary"
	"testing"

	"bindiff/internal/part"
	"bindiff/internal/parttest"
)

// asFormat offers a section as a file of its own.
var asFormat = part.Format{
	Sniff: func([]byte, part.Blob) bool { return true },
	Open: func(blob part.Blob, env part.Env) (*part.Opened, error) {
		return &part.Opened{Parts: Parts(".gnu.lto_f.1", blob, part.Whole(blob)[0], binary.LittleEndian, env)}, nil
	},
}

// build makes a section whose strings are a folder, a file and a name.
func build(folder string, words ...uint64) []byte {
	table := "\x00" + string(rune(len(folder)+1)) + folder + "\x00" + "\x06gun.c\x00" + "\x01x"
	data := binary.LittleEndian.AppendUint32(make([]byte, 4), uint32(len(table)))
	for _, word := range words {
		data = binary.AppendUvarint(data, word)
	}
	return append(data, table...)
}

func FuzzOpen(f *testing.F) {
	f.Add(build("/build", 1, 17, 0x1467bc905f000000))
	f.Fuzz(func(t *testing.T, data []byte) { parttest.Open(t, asFormat, data, parttest.NewEnv(t, "input")) })
}

// The packed words are locations that GCC 12 wrote in folders of 28 and 42 characters.
func TestWordsThatFollowThePath(t *testing.T) {
	const short, long = "/build/a-folder-of-28-chars.", "/build/another-folder-with-42-characters.."
	for _, c := range []struct {
		name        string
		left, right uint64
		same        bool
	}{
		{"the offset of a string", 39, 53, true},
		{"a number that is an offset on one side", 39, 39, true},
		{"a location", 0x1467bc905f000000, 0x1467bcbc5f000000, true},
		{"a location in another line", 0x1467bc905f000000, 0x1477bcbc5f000000, false},
		{"the offset of another string", 39, 46, false},
		{"another number", 100, 114, false},
	} {
		reading := func(folder string, word uint64) part.Ref {
			return read(build(folder), binary.LittleEndian).reference(binary.AppendUvarint(nil, word))
		}
		l, r := reading(short, c.left), reading(long, c.right)
		if same := l.Literal == r.Literal || l.Table == r.Table && l.Index == r.Index && l.Offset == r.Offset; same != c.same {
			t.Errorf("%s reads as %+v and %+v", c.name, l, r)
		}
	}
}
