package tar

import (
	"bytes"
	"errors"
	"strconv"
	"strings"

	"github.com/zeebo/xxh3"

	"bindiff/internal/limits"
	"bindiff/internal/part"
)

// GNU tar's manual describes the four forms of sparse file under "Storing Sparse Files".

const (
	sparsePrefix    = "GNU.sparse."
	sparseEntrySize = 24
)

var errSparseMap = errors.New("the sparse file's map is corrupt")

// A sparseMap says where in the file the stored bytes lie.
type sparseMap struct {
	numbers []int64 // an offset and a length for each run of data
	stored  xxh3.Hasher
}

func (s *sparseMap) record(data []byte) { _, _ = s.stored.Write(data) } // a hash takes all

func (s *sparseMap) addDecimal(text string) error {
	n, err := strconv.ParseUint(text, 10, 62)
	if err != nil {
		return errSparseMap
	}
	s.numbers = append(s.numbers, int64(n))
	return nil
}

// readSparseMap sets m.sparse and the file's real size and name, if the file is sparse.
func (r *reader) readSparseMap(m *member) (err error) {
	if m.header.kind() == kindSparse {
		err = r.readOldMap(m)
	} else if m.Mode.Type() != 0 && m.data.Len == m.Size {
		err = r.readPaxMap(m)
	}
	if err != nil || m.sparse == nil {
		return err
	}
	var end, stored int64
	numbers := m.sparse.numbers
	for ; len(numbers) >= 2; numbers = numbers[2:] {
		if numbers[0] < end || numbers[1] < 0 || numbers[0] > m.Size || numbers[1] > m.Size-numbers[0] {
			return errSparseMap
		}
		end, stored = numbers[0]+numbers[1], stored+numbers[1]
	}
	if len(numbers) > 0 || stored != m.data.Len || m.Size < 0 {
		return errSparseMap
	}
	return nil
}

func (r *reader) checkMapSize(m *member) error {
	return limits.Check(limits.ParseBytes, "bytes of sparse map", 8*int64(len(m.sparse.numbers)), r.limits.ParseBytes)
}

// readOldMap reads entries from the header and from as many further blocks as each one's flag asks.
func (r *reader) readOldMap(m *member) (err error) {
	m.sparse, m.Size = new(sparseMap), m.header.number(gnuRealSizeField)
	m.sparse.record(m.header.bytes(gnuRealSizeField))
	for entries := m.header.bytes(gnuSparseField); ; m.data.Off += blockSize {
		m.sparse.record(entries)
		for ; len(entries) >= sparseEntrySize; entries = entries[sparseEntrySize:] {
			off, offOK := parseNumber(entries[:12])
			n, lengthOK := parseNumber(entries[12:sparseEntrySize])
			if !offOK || !lengthOK {
				return errSparseMap
			}
			if entries[0] != 0 {
				m.sparse.numbers = append(m.sparse.numbers, off, n)
			}
		}
		if err := r.checkMapSize(m); err != nil || entries[0] == 0 {
			return err
		}
		if entries, err = r.Read(m.data.Off, blockSize); err != nil {
			return err
		}
	}
}

func (r *reader) readPaxMap(m *member) (err error) {
	inData := false
	for i := range m.extensions {
		for _, record := range m.extensions[i].records {
			key, found := strings.CutPrefix(record.key, sparsePrefix)
			if !found {
				continue
			}
			if m.sparse == nil {
				m.sparse = new(sparseMap)
			}
			m.sparse.record([]byte(key + "=" + record.value + "\n"))
			switch key {
			case "name":
				m.Name = record.value
			case "major":
				inData = record.value == "1"
			case "size", "realsize":
				if m.Size, err = strconv.ParseInt(record.value, 10, 63); err != nil {
					return errSparseMap
				}
			case "offset", "numbytes", "map":
				for number := range strings.SplitSeq(record.value, ",") {
					if err := m.sparse.addDecimal(number); err != nil {
						return err
					}
				}
			}
		}
	}
	if inData {
		return r.readDataMap(m)
	}
	return nil
}

// readDataMap reads the lines before the data: the number of runs, then two numbers for each.
func (r *reader) readDataMap(m *member) error {
	s := m.sparse
	s.numbers = nil
	done := func() bool { return len(s.numbers) > 0 && int64(len(s.numbers)) == 1+2*s.numbers[0] }
	var pending []byte
	for !done() {
		if m.data.Len < blockSize || len(pending) > blockSize {
			return errSparseMap
		}
		data, err := r.Read(m.data.Off, blockSize)
		if err = errors.Join(err, r.checkMapSize(m)); err != nil {
			return err
		}
		s.record(data)
		m.data = part.Extent{Off: m.data.Off + blockSize, Len: m.data.Len - blockSize}
		for pending = append(pending, data...); !done(); {
			line, rest, found := bytes.Cut(pending, []byte("\n"))
			if !found {
				break
			}
			if err := s.addDecimal(string(line)); err != nil {
				return err
			}
			pending = rest
		}
	}
	s.numbers = s.numbers[1:]
	return nil
}

// expand returns a sparse member's content, whose holes take no space.
func (m *member) expand(archive part.Blob) part.Blob {
	var pieces []part.Blob
	end, from := int64(0), m.data.Off
	for numbers := m.sparse.numbers; len(numbers) > 0; numbers = numbers[2:] {
		run := part.Window(archive, from, numbers[1])
		pieces = append(pieces, part.Zeros(numbers[0]-end), run)
		if run.Size() < numbers[1] {
			return part.Concat(pieces...) // the archive is cut
		}
		end, from = numbers[0]+numbers[1], from+numbers[1]
	}
	return part.Concat(append(pieces, part.Zeros(m.Size-end))...)
}
