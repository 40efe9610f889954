// Package gimple reads the sections in which GCC keeps code for link-time optimisation. Their grammar
// changes with each release, but all are a stream of LEB128 words followed by a table of strings.
// A longer path moves the strings behind it, and so changes the words that hold their offsets.
//
// So each word is given to the engine with two readings: as a number, and as a reference to a string.
// Two words are equal if either reading is. Any other change is still a change.
package gimple

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/zeebo/xxh3"

	"bindiff/extract/internal/codec"
	"bindiff/extract/internal/codec/compress"
	"bindiff/extract/internal/kit/cursor"
	"bindiff/extract/internal/kit/sheet"
	"bindiff/internal/part"
)

// The tables of a section's records.
const (
	streamTable = iota
	stringTable
)

// summaries are the sections in which passes note what they found in the code.
var summaries = []string{".inline", ".ipa_modref", ".ipa_sra", ".jmpfuncs", ".profile", ".pureconst"}

type section struct {
	words   []byte
	strings [][]byte
	movable map[uint64]int // by the number that refers to it, the index of each string behind a path
}

// Parts shows a section, given its name without the seed. It returns nil for the few that are plain
// tables for the linker.
func Parts(key string, blob part.Blob, at part.Extent, order binary.ByteOrder, env part.Env) []part.Part {
	_, name, _ := strings.Cut(key, "lto_")
	if name == ".lto" || strings.HasSuffix(name, "symtab") {
		return nil
	}
	extents, stored := []part.Extent{at}, part.Window(blob, at.Off, at.Len)
	layout := sheet.Compressed(env, blob, extents, "compressed form")
	layout.Key = key + " layout"
	return []part.Part{{Key: key, Reads: extents, Records: func() (*part.Records, error) {
		data, err := decompress(stored, env)
		return read(data, order).records(key, name, env), err
	}}, layout}
}

// decompress returns the stored bytes themselves along with any error.
func decompress(stored part.Blob, env part.Env) ([]byte, error) {
	data, err := part.ReadAll(stored, env)
	decoder := codec.Zlib
	switch {
	case compress.Sniff(data) == compress.Zstd:
		decoder = codec.Zstd
	case len(data) < 2 || data[0] != 0x78 || binary.BigEndian.Uint16(data)%31 != 0:
		return data, err
	}
	decoded, err := (&codec.Buffer{Limits: env.Limits()}).Decode(decoder, data)
	if err != nil {
		return data, err
	}
	return decoded, nil
}

// read splits a section. One without a table of strings is all words.
func read(data []byte, order binary.ByteOrder) *section {
	c := cursor.New(data, order)
	_, size := c.U32(), c.U32()
	s := &section{words: c.Bytes(c.Left() - size), movable: map[uint64]int{}}
	for start, behindPath := c.Pos(), false; c.More(); {
		if behindPath {
			s.movable[uint64(c.Pos()-start+1)] = len(s.strings) // 0 is no string
		}
		text := c.Take(c.Uleb())
		s.strings = append(s.strings, text)
		behindPath = behindPath || bytes.Contains(text, []byte("/"))
	}
	if !c.OK() {
		return &section{words: data}
	}
	return s
}

// eachWord yields the bytes of each word.
func (s *section) eachWord(yield func([]byte) bool) {
	start := 0
	for i, b := range s.words {
		if b < 0x80 || i == len(s.words)-1 {
			if !yield(s.words[start : i+1]) {
				return
			}
			start = i + 1
		}
	}
}

// reference gives both readings of a word.
func (s *section) reference(word []byte) part.Ref {
	hash := xxh3.Hash(word)
	ref := part.Ref{Table: -1, Offset: int64(hash), Literal: uint32(hash) | 1}
	value, n := binary.Uvarint(word)
	if n != len(word) {
		return ref
	}
	if i, ok := s.movable[value]; ok {
		ref.Table, ref.Index, ref.Offset = stringTable, int32(i), 0
	} else if i, rest, ok := s.packedFile(value); ok {
		ref.Table, ref.Index, ref.Offset = stringTable, int32(i), rest
	}
	return ref
}

// packedFile looks for a source file in a word of packed bits. A location in another file than the
// last starts with the bits 0, 1, 1. Then come a bit each for a new line, column and (from GCC 13)
// discriminator; a bit that says whether the offset of the folder follows; and that of the file.
// The longest reading wins. rest stands for the word's other bits.
func (s *section) packedFile(word uint64) (index int, rest int64, found bool) {
	const newFile, newFileBits = 0b110, 3
	longest := 0
	for start := 0; word>>start != 0 && len(s.movable) > 0; start++ {
		if word>>start&(1<<newFileBits-1) != newFile {
			continue
		}
		for _, flags := range [...]int{2, 3} {
			at := start + newFileBits + flags + 1
			if hasFolder := word>>(at-1)&1 != 0; hasFolder {
				_, at = packedNumber(word, at)
			}
			offset, end := packedNumber(word, at)
			if i, ok := s.movable[offset]; ok && end-at > longest && isFileName(s.strings[i]) {
				others := fmt.Sprint(at, word&(1<<at-1), word>>end)
				index, rest, found, longest = i, int64(xxh3.HashString(others)>>1), true, end-at
			}
		}
	}
	return index, rest, found
}

// packedNumber reads groups of three bits, each with a fourth that says whether another follows.
func packedNumber(word uint64, at int) (n uint64, end int) {
	const group, more = 4, 8
	for shift := 0; ; shift += group - 1 {
		bits := word >> at & (1<<group - 1)
		n |= bits &^ more << shift
		if at += group; bits&more == 0 {
			return n, at
		}
	}
}

func isFileName(text []byte) bool {
	return bytes.HasSuffix(text, []byte{0}) && bytes.ContainsAny(text, "./")
}

func (s *section) records(key, name string, env part.Env) *part.Records {
	stream := part.Table{Key: "functions", Noun: "function", Role: part.Code, Display: part.Separate, Unit: "word", Len: 1}
	if strings.HasPrefix(name, ".") {
		stream = part.Table{Key: key, Noun: "stream", Role: part.Content, Len: 1}
	}
	switch {
	case name == ".icf": // hashes of the functions and constants
		stream.Role = part.Derived
	case slices.Contains(summaries, name):
		stream.Role = part.DebugInfo
	}
	stream.Record = func(int) part.Record {
		record := part.Record{Key: name}
		for word := range s.eachWord {
			record.Refs = append(record.Refs, s.reference(word))
		}
		return record
	}
	stream.Rows = func(_ int, nameOf func(part.Ref) string) part.Rows {
		return sheet.Rows(env, func(out *sheet.Sheet) error {
			for word := range s.eachWord {
				if ref := s.reference(word); ref.Table == stringTable {
					out.Add(nameOf(ref))
				} else {
					out.Addf("%x", word)
				}
			}
			return nil
		})
	}
	text := func(i int) string { return strconv.Quote(string(s.strings[i])) }
	texts := part.Table{
		Key: key + " strings", Noun: "string", Len: len(s.strings),
		Record: func(i int) part.Record { return part.Record{Key: strconv.Itoa(i), Digest: xxh3.Hash(s.strings[i])} },
		Title:  func(i int) string { return sheet.Abridge(text(i), 80) },
		Rows:   func(i int, _ func(part.Ref) string) part.Rows { return part.RowsOf(part.Row{Text: text(i)}) },
	}
	return &part.Records{Tables: []part.Table{streamTable: stream, stringTable: texts}}
}
