package store

import (
	"cmp"
	"context"
	"errors"
	"io"
	"math"
	"sync/atomic"

	"github.com/zeebo/xxh3"

	"bindiff/internal/limits"
	"bindiff/internal/part"
)

// Decoder returns a decoder into the scope, which refuses any one result of more than allowance
// bytes. Zero allows any size.
func (s *Scope) Decoder(allowance int64) part.Decoder { return &decoder{s, allowance} }

type decoder struct {
	scope     *Scope
	allowance int64
}

func (d *decoder) Limits() limits.Limits        { return d.scope.store.limits }
func (d *decoder) Each(n int, task func(i int)) { d.scope.store.pool.Each(n, task) }

func (d *decoder) check(size int64) error {
	what := "decoded bytes"
	if d.allowance < d.Limits().DecodedBytes {
		what = "bytes decoded from so small a part of the input"
	}
	return limits.Check(limits.DecodedBytes, what, size, d.allowance)
}

func (d *decoder) Decode(size int64, fill func(io.Writer) error) (part.Blob, error) {
	if err := d.check(size); err != nil {
		return part.Zeros(0), err
	}
	return d.decode(d.scope.NewSpool(size), fill, new(atomic.Int64))
}

// decode runs fill, and charges what it writes to total.
func (d *decoder) decode(spool *Spool, fill func(io.Writer) error, total *atomic.Int64) (part.Blob, error) {
	w := &meteredWriter{decoder: d, spool: spool, total: total}
	fillErr := fill(w)
	blob, err := w.spool.Blob()
	// A library may hide the writer's error behind one of its own.
	return blob, cmp.Or(w.err, err, fillErr)
}

type meteredWriter struct {
	decoder *decoder
	spool   *Spool
	total   *atomic.Int64
	err     error
}

// runShare bounds a whole run as a multiple of one input's limit: two inputs, each of which may
// be decoded again for a debug file or a checksum. Allowances stop work long before it, in an
// order that does not depend on timing.
const runShare = 4

func (w *meteredWriter) Write(p []byte) (n int, err error) {
	store := w.decoder.scope.store
	w.err = cmp.Or(w.err, context.Cause(store.ctx), w.decoder.check(w.total.Add(int64(len(p)))),
		limits.Check(limits.DecodedBytes, "decoded bytes", store.decoded.Add(int64(len(p)))/runShare, store.limits.DecodedBytes))
	if w.err == nil {
		n, w.err = w.spool.Write(p)
	}
	return n, w.err
}

type blockKey struct {
	source   xxh3.Uint128
	settings string
	size     int64
}

type sharedBlock struct {
	source part.Blob
	done   chan struct{}
	blob   part.Blob
	err    error
}

var errAbandoned = errors.New("the block was not decoded")

func (d *decoder) DecodeBlocks(blocks []part.Block) (part.Blob, error) {
	var declared int64
	for _, block := range blocks {
		declared += min(max(block.Size, 0), math.MaxInt64-declared)
	}
	if err := d.check(declared); err != nil {
		return part.Zeros(0), err
	}
	var total atomic.Int64
	shared := make([]*sharedBlock, len(blocks))
	d.Each(len(blocks), func(i int) {
		var first bool
		if shared[i], first = d.scope.share(blocks[i]); first {
			defer close(shared[i].done)
			spool := d.scope.NewSpool(blocks[i].Size)
			spool.spills = declared > memoryBudget // its first blocks would only crowd out smaller data
			shared[i].blob, shared[i].err = d.decode(spool, blocks[i].Fill, &total)
		}
	})
	pieces := make([]part.Blob, 0, len(blocks))
	for _, block := range shared {
		select {
		case <-block.done:
		default:
			d.scope.store.pool.Wait(func() { <-block.done })
		}
		if pieces = append(pieces, block.blob); block.err != nil {
			return part.Concat(pieces...), block.err
		}
	}
	return part.Concat(pieces...), nil
}

// share returns the result that all equal blocks in the scope share, and whether it falls to the
// caller to decode it.
func (s *Scope) share(block part.Block) (*sharedBlock, bool) {
	fresh := &sharedBlock{source: block.Source, done: make(chan struct{}), blob: part.Zeros(0), err: errAbandoned}
	hash := xxh3.New()
	if part.Copy(hash, block.Source) != nil {
		return fresh, true // decoding reports the error
	}
	key := blockKey{hash.Sum128(), block.Settings, block.Size}
	s.mu.Lock()
	known := s.blocks[key]
	if known == nil {
		if s.blocks == nil {
			s.blocks = map[blockKey]*sharedBlock{}
		}
		s.blocks[key] = fresh
	}
	s.mu.Unlock()
	if known != nil {
		if equal, _ := part.Equal(known.source, block.Source); equal {
			return known, false
		}
	}
	return fresh, true
}
