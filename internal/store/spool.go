package store

import (
	"bytes"
	"sync"

	"bindiff/internal/part"
)

const (
	// spoolMemory is one spool's share of the memory budget: a stream longer than this spills
	// anyway, and should leave the rest to others.
	spoolMemory = 24 << 20
	firstPiece  = 1 << 10
	largePiece  = 1 << 20
	spillPiece  = 256 << 10 // also the shortest run of zeros that takes no space
)

var (
	spillBuffers = sync.Pool{New: func() any { return new([spillPiece]byte) }}
	zeros        [spillPiece]byte
)

// A Spool collects a stream into a blob.
type Spool struct {
	scope    *Scope
	expected int64
	spills   bool  // from the start
	size     int64 // of pieces
	pieces   []part.Blob
	tail     []byte            // the piece being filled
	buffer   *[spillPiece]byte // behind tail, once the spool has begun to spill
}

// NewSpool returns a spool for a stream of about the expected size, or -1.
func (s *Scope) NewSpool(expected int64) *Spool { return &Spool{scope: s, expected: expected} }

// Len is how many bytes have been written.
func (s *Spool) Len() int64 { return s.size + int64(len(s.tail)) }

func (s *Spool) Write(p []byte) (int, error) {
	total := len(p)
	for len(p) > 0 {
		if len(s.tail) == cap(s.tail) {
			if err := s.seal(); err != nil {
				return total - len(p), err
			}
			s.grow(int64(len(p)))
		}
		if s.buffer != nil && len(s.tail) == 0 && len(p) >= spillPiece {
			if err := s.spill(p[:spillPiece]); err != nil {
				return total - len(p), err
			}
			p = p[spillPiece:]
			continue
		}
		n := min(len(p), cap(s.tail)-len(s.tail))
		s.tail, p = append(s.tail, p[:n]...), p[n:]
	}
	return total, nil
}

// Blob ends the stream. On an error, it returns what was stored before it.
func (s *Spool) Blob() (part.Blob, error) {
	if unused := cap(s.tail) - len(s.tail); s.buffer == nil && unused > len(s.tail) {
		s.tail = bytes.Clone(s.tail)
		s.scope.reserve(-int64(unused))
	}
	err := s.seal()
	if s.buffer != nil {
		spillBuffers.Put(s.buffer)
		s.buffer = nil
	}
	return part.Concat(s.pieces...), err
}

func (s *Spool) grow(pending int64) {
	if s.buffer == nil {
		n := min(max(s.size, pending, firstPiece), largePiece)
		if s.size == 0 && s.expected > 0 {
			n = s.expected
		}
		if !s.spills && n <= spoolMemory-s.size && s.scope.reserve(n) {
			s.tail = make([]byte, 0, n)
			return
		}
		s.buffer, _ = spillBuffers.Get().(*[spillPiece]byte)
	}
	s.tail = s.buffer[:0]
}

func (s *Spool) seal() error {
	tail := s.tail
	s.tail = nil
	switch {
	case len(tail) == 0:
		return nil
	case s.buffer != nil:
		return s.spill(tail)
	}
	s.add(part.FromBytes(tail))
	return nil
}

func (s *Spool) spill(data []byte) error {
	if !bytes.Equal(data, zeros[:len(data)]) {
		piece, err := s.scope.spill(data)
		if err == nil {
			s.add(piece)
		}
		return err
	}
	hole := part.Zeros(len(data))
	if last := len(s.pieces) - 1; last >= 0 {
		if before, ok := s.pieces[last].(part.Zeros); ok {
			hole += before
			s.pieces, s.size = s.pieces[:last], s.size-before.Size()
		}
	}
	s.add(hole)
	return nil
}

func (s *Spool) add(piece part.Blob) {
	s.pieces = append(s.pieces, piece)
	s.size += piece.Size()
}
