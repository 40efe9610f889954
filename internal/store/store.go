// Package store keeps decoded data and diffs: in memory up to a budget, and past it in temporary
// files that cannot outlive the process. Nothing waits for memory.
package store

import (
	"context"
	"fmt"
	"os"
	"sync"
	"sync/atomic"

	"bindiff/internal/limits"
	"bindiff/internal/part"
	"bindiff/internal/pool"
)

// memoryBudget is how much data a store holds in memory. Spilling costs little more than touching
// fresh pages does, so it is small.
const memoryBudget = 64 << 20

// A Store is the shared state of one comparison's scopes.
type Store struct {
	ctx    context.Context // ends decoding
	limits limits.Limits
	pool   *pool.Pool

	memory, temp, decoded atomic.Int64
}

// New returns a store whose decoders stop when ctx is done.
func New(ctx context.Context, l limits.Limits, p *pool.Pool) *Store {
	return &Store{ctx: ctx, limits: l, pool: p}
}

// Decoded is how many bytes have been decoded so far.
func (s *Store) Decoded() int64 { return s.decoded.Load() }

// An Error is a failure of the temporary storage, such as a full disk. It is the machine's fault
// and not the input's, so it ends the comparison.
type Error struct{ Err error }

func (e *Error) Error() string {
	return fmt.Sprintf("temporary file in %s: %v (set TMPDIR to use another folder)", os.TempDir(), e.Err)
}

func (e *Error) Unwrap() error { return e.Err }

// A Scope owns data that is released together. It is safe for concurrent use.
type Scope struct {
	store  *Store
	budget int64 // the most of the store's memory that it may hold

	mu     sync.Mutex
	memory int64
	file   *tempFile
	blocks map[blockKey]*sharedBlock
}

// NewScope returns an empty scope.
func (s *Store) NewScope() *Scope { return &Scope{store: s, budget: memoryBudget} }

// NewLastingScope returns a scope for data that stays to the end, and so leaves most memory to others.
func (s *Store) NewLastingScope() *Scope { return &Scope{store: s, budget: memoryBudget / 4} }

// Close releases the scope's data.
func (s *Scope) Close() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.store.memory.Add(-s.memory)
	file := s.file
	s.memory, s.file, s.blocks = 0, nil, nil
	if file == nil {
		return nil
	}
	s.store.temp.Add(-file.Size())
	return file.Close()
}

// reserve takes n bytes of the memory budget, if they are there. A negative n gives bytes back.
func (s *Scope) reserve(n int64) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if total := s.store.memory.Add(n); n > 0 && (total > memoryBudget || s.memory+n > s.budget) {
		s.store.memory.Add(-n)
		return false
	}
	s.memory += n
	return true
}

// spill appends data to the scope's temporary file.
func (s *Scope) spill(data []byte) (part.Blob, error) {
	n := int64(len(data))
	file, err := s.tempFile()
	if err != nil {
		return nil, &Error{err}
	}
	if err := limits.Check(limits.TempSpace, "bytes of temporary space", s.store.temp.Add(n), s.store.limits.TempSpace); err != nil {
		s.store.temp.Add(-n)
		return nil, err
	}
	off := file.size.Add(n) - n
	if _, err := file.WriteAt(data, off); err != nil {
		return nil, &Error{err}
	}
	return part.Window(file, off, n), nil
}

func (s *Scope) tempFile() (*tempFile, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.file == nil {
		file, err := createNameless()
		if err != nil {
			return nil, err
		}
		s.file = &tempFile{File: file}
	}
	return s.file, nil
}

type tempFile struct {
	*os.File
	size atomic.Int64
}

func (f *tempFile) Size() int64 { return f.size.Load() }
