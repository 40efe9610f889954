package diff

import (
	"fmt"
	"io/fs"
	"path"
	"sync"
	"sync/atomic"

	"bindiff/diff/report"
	"bindiff/extract"
	"bindiff/internal/explain"
	"bindiff/internal/limits"
	"bindiff/internal/part"
	"bindiff/internal/store"
)

// A frame is a pair of blobs under comparison, with what they inherit from those around them.
type frame struct {
	parent *frame // nil for the frame above the arguments
	name   string // within the parent, which for a file on disk is less than its label
	sides  [2]*side
	scope  *store.Scope
	depth  int   // containers opened around and including this one
	span   int64 // progress that has not been handed to members

	archives int     // those of the containers that are archives, within one input file
	crowd    float64 // this frame's share of limits.Crowd
	detail   float64 // this frame's fraction of limits.DetailBytes

	files    report.Tally    // that the blobs hold, once they have been compared
	mixed    bool            // the sides are in different formats
	payloads map[string]bool // the keys of the parts that the blobs' own generator did not write
	searched bool            // nothing of the blobs is understood but their payloads
	head     []byte          // the first bytes of the right side, if its format is also text

	words           func() inputWords   // of the blobs; set if there are masks
	findHashedNames func() *hashedNames // set if the frame's own files may have any

	role      part.Role
	advice    string
	generator string
	builds    *explain.Builds
	releases  *releases    // nil unless the blobs lie in two releases
	ledger    *ledger      // where files below leave their digests, or nil
	decided   *atomic.Bool // set if only the verdict is wanted: whether a difference has been found
}

// A side is one blob of a frame. It is the part.Env that the blob's format sees.
type side struct {
	part.Decoder
	c      *comparison
	frame  *frame
	index  int
	label  string
	blob   part.Blob
	absent bool // there is no such member, and blob is empty
	opened *part.Opened

	// share and weight are how much of the input the blob came from, as a fraction and in bytes.
	share, weight float64

	debugFiles func() extract.DebugFiles
	mu         sync.Mutex
	borrowed   []part.Blob // files on disk, to release with the frame
}

// enter returns the frame for a pair of members. The caller leaves it.
func (c *comparison) enter(parent *frame, pair *pairing) *frame {
	first := pair.first()
	f := &frame{
		parent: parent, name: first.Name(), scope: c.store.NewScope(), depth: parent.depth, span: pair.span,
		archives: parent.archives, crowd: pair.crowd, detail: pair.detail, generator: parent.generator, builds: parent.builds, releases: parent.releases, decided: parent.decided,
	}
	if first.External {
		f.name = first.Key
	}
	f.role, f.advice = parent.inherited(first)
	if parent.payloads[first.Key] {
		f.generator = ""
	}
	if len(c.Masks) > 0 {
		f.words = sync.OnceValue(func() inputWords { return readWords(f.blobs()) })
	}
	for i, member := range pair.parts {
		s := &side{c: c, frame: f, index: i, label: pair.label(i), blob: part.Zeros(0), absent: member == nil, share: 1}
		s.Decoder = f.scope.Decoder(s.inherit(parent.sides[i], member))
		s.debugFiles = sync.OnceValue(s.findDebugFiles)
		f.sides[i] = s
	}
	return f
}

// inherited returns the role and advice that hold for one of the frame's parts.
func (f *frame) inherited(p *part.Part) (part.Role, string) {
	if p.Role == part.Plain && p.Advice == "" {
		return f.role, f.advice
	}
	return p.Role, p.Advice
}

func (c *comparison) leave(f *frame) {
	for _, s := range f.sides {
		part.Release(s.blob)
		for _, blob := range s.borrowed {
			part.Release(blob)
		}
	}
	if err := f.scope.Close(); err != nil {
		c.abort(&store.Error{Err: err})
	}
}

// inherit sets the side's share of the input, and returns how many bytes it may decode. Each member
// gets its part of the limit, so that a bomb is refused from its declared sizes, whatever order the
// work is done in.
func (s *side) inherit(parent *side, member *part.Part) int64 {
	const ordinaryRatio = 32 // one layer of compression may always gain this much
	limit := s.c.limits.DecodedBytes
	if parent == nil || member == nil || member.External {
		return limit
	}
	stored, fraction := float64(parent.blob.Size()), 1.0
	if member.Reads != nil && stored > 0 {
		fraction = min(1, float64(totalLength(member.Reads))/stored)
	}
	s.share, s.weight = parent.share*fraction, parent.weight*fraction
	allowed := max(float64(limit)*s.share, s.weight*limits.Expansion, stored*fraction*ordinaryRatio, part.HeadSize)
	return int64(min(allowed, float64(limit)))
}

func totalLength(extents []part.Extent) (total int64) {
	for _, e := range extents {
		total += e.Len
	}
	return total
}

func (f *frame) blobs() [2]part.Blob { return [2]part.Blob{f.sides[0].blob, f.sides[1].blob} }

// machine is what runs the opened blobs, of which one may be empty.
func (f *frame) machine() part.Machine { return max(f.sides[0].opened.Code, f.sides[1].opened.Code) }

func (f *frame) isRoot() bool { return f.parent != nil && f.parent.parent == nil }

// outer returns the same side of the enclosing frame, or nil.
func (s *side) outer() *side { return s.frame.parent.sides[s.index] }

func (s *side) Name() string    { return path.Base(s.label) }
func (s *side) Raw() bool       { return s.c.Raw }
func (s *side) Role() part.Role { return s.frame.role }

func (s *side) Sibling(name string) (part.Blob, error) {
	disk, ok := s.blob.(part.OnDisk)
	if !ok {
		return nil, part.ErrHeld
	}
	blob, err := disk.Sibling(name)
	if err == nil {
		s.borrow(blob)
	}
	for outer := s.outer(); outer != nil; outer = outer.outer() {
		if outer.holds(name) {
			return blob, part.ErrHeld
		}
	}
	return blob, err
}

// holds reports whether the side's own comparison covers a file beside its members.
func (s *side) holds(name string) bool {
	if _, isDirectory := s.blob.(part.Opener); isDirectory {
		return true
	}
	for i := range s.opened.Len() {
		if p := s.opened.At(i); p.File && p.Key == name {
			return true
		}
	}
	return false
}

func (s *side) borrow(blob part.Blob) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.borrowed = append(s.borrowed, blob)
}

func (s *side) ByID(id string) (part.Blob, error) {
	for outer := s; outer != nil && s.c.DebugFiles != DebugFilesNone; outer = outer.outer() {
		if outer == s && !s.frame.isRoot() {
			continue
		}
		if blob := outer.debugFiles()[id]; blob != nil {
			s.borrow(blob)
			return blob, nil
		}
	}
	return nil, fmt.Errorf("debug file for %s: %w", id, fs.ErrNotExist)
}

func (s *side) findDebugFiles() extract.DebugFiles {
	env := detached{s}
	files := extract.DebugFiles{}
	if _, isDirectory := s.blob.(part.Opener); s.frame.isRoot() && !isDirectory && s.c.DebugFiles == DebugFilesBeside {
		files = extract.FindDebugFilesBeside(s.blob, env)
	}
	if s.opened != nil && s.opened.Code == part.NoCode {
		for id, blob := range extract.FindDebugFiles(s.opened, env) {
			files[id] = blob
		}
	}
	return files
}

// detached is the Env for blobs that are only searched. It finds nothing outside them, so that one
// search cannot start another.
type detached struct{ *side }

func (detached) Sibling(string) (part.Blob, error) { return nil, part.ErrHeld }
func (detached) ByID(string) (part.Blob, error)    { return nil, fs.ErrNotExist }
