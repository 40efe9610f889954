package diff

import (
	"cmp"
	"crypto"
	"fmt"
	"path"
	"slices"
	"strings"
	"sync"

	"bindiff/diff/report"
	"bindiff/extract"
	"bindiff/internal/explain"
	"bindiff/internal/part"
)

// A claim is a changed checksum that waits to be checked against the file it covers.
type claim struct {
	*observation
	at     *result
	folder string // where, in the container being searched, the file that makes the claim lies
}

// names returns what the claimed file may be called in the container, the likeliest first.
func (cl claim) names(side int) []fileDigest {
	stated := cmp.Or(cl.Claims[side], cl.Claims[1-side])
	if cl.folder == "." {
		return []fileDigest{{stated.File, stated.Hash}}
	}
	return []fileDigest{{path.Join(cl.folder, stated.File), stated.Hash}, {stated.File, stated.Hash}}
}

// checkClaims settles the changed checksums in r that cover files in the frame's container.
func (c *comparison) checkClaims(f *frame, r *result, changed []match) {
	var named, unnamed, tested []claim
	for _, child := range r.children {
		for route, o := range child.waiting(part.Digest) {
			cl := claim{o, route[len(route)-1], "."}
			if child.node.File {
				cl.folder = path.Dir(child.key)
			}
			if stated := cmp.Or(o.Claims[0], o.Claims[1]); stated != nil && stated.Covers != nil {
				tested = append(tested, cl)
			} else if stated != nil && stated.File == "" {
				unnamed = append(unnamed, cl)
			} else if stated != nil {
				named = append(named, cl)
			}
		}
	}
	ownsLedger := f.ledger != nil && f.ledger.owner == f
	if ownsLedger {
		named = judge(named, f.ledger.sums)
	}
	if len(named) > 0 {
		named = judge(named, c.findDigests(f, named, false))
	}
	if len(named) > 0 && ownsLedger {
		judge(named, c.findDigests(f, named, true))
	}
	if len(unnamed) > 0 {
		c.checkUnnamed(f, unnamed, changed)
	}
	for _, cl := range tested {
		cl.folded = c.coversMember(f, 0, cl.Claims[0]) && c.coversMember(f, 1, cl.Claims[1])
	}
}

// coversMember reports whether a side's claim, which may be nil, holds for one of the members.
func (c *comparison) coversMember(f *frame, side int, stated *part.Claim) (holds bool) {
	const mostTried = 1000 // images lie in small folders and on disks, not among the files of a system
	opened := f.sides[side].opened
	for i := 0; stated != nil && !holds && i < min(opened.Len(), mostTried); i++ {
		if member := opened.At(i); member.Member != nil {
			c.peek(f, side, member, func(blob part.Blob, _ part.Env) { holds = stated.Covers(blob) })
		}
	}
	return holds
}

// judge settles the claims whose files are among sums, and returns the others.
func judge(claims []claim, sums digests) []claim {
	return slices.DeleteFunc(claims, func(cl claim) bool {
		var actual [2][]string
		for side := range actual {
			for _, name := range cl.names(side) {
				actual[side] = append(actual[side], sums[name][side]...)
			}
		}
		if actual[0] == nil && actual[1] == nil {
			return false
		}
		cl.folded = true
		for side, stated := range cl.Claims {
			switch {
			case stated == nil && actual[side] != nil:
				cl.refute(fmt.Sprintf("the %s side has the file but no checksum for it", sideNames[side]))
			case stated != nil && actual[side] != nil && !slices.Contains(actual[side], stated.Hex):
				cl.refute(fmt.Sprintf("the %v of %s is wrong on the %s side", stated.Hash, stated.File, sideNames[side]))
			}
		}
		return true
	})
}

func (cl claim) refute(why string) {
	cl.folded, cl.Cause, cl.Variant, cl.Detail = false, report.Content, explain.WrongChecksum, cleanText(why)
	const shown = 8
	if len(cl.at.node.Comments) < shown {
		cl.at.comment("Wrong checksum: %s", why)
	}
}

// A fileSearch looks for claimed files in a container, and hashes them.
type fileSearch struct {
	wanted  map[string][]crypto.Hash
	folders map[string]bool // that lead to a wanted file
	mu      sync.Mutex
	sums    digests
}

// findDigests hashes the claimed files among the container's members, or with deep, among the
// members of those.
func (c *comparison) findDigests(f *frame, claims []claim, deep bool) digests {
	search := &fileSearch{wanted: map[string][]crypto.Hash{}, folders: map[string]bool{}, sums: digests{}}
	for _, cl := range claims {
		for _, name := range append(cl.names(0), cl.names(1)...) {
			if !slices.Contains(search.wanted[name.file], name.hash) {
				search.wanted[name.file] = append(search.wanted[name.file], name.hash)
			}
			for folder := path.Dir(name.file); strings.Trim(folder, "./") != ""; folder = path.Dir(folder) {
				search.folders[folder] = true
			}
		}
	}
	c.pool.Each(2, func(side int) {
		members := search.leads(f.sides[side].opened, "", deep)
		c.pool.Each(len(members), func(i int) {
			c.peek(f, side, members[i], func(blob part.Blob, env part.Env) { search.visit(side, members[i].Key, blob, env, deep) })
		})
	})
	return search.sums
}

// leads returns the members that are wanted or may hold a wanted file.
func (s *fileSearch) leads(opened *part.Opened, prefix string, deep bool) (members []part.Part) {
	for i := range opened.Len() {
		p := opened.At(i)
		if p.Member != nil && (deep || p.File && s.wanted[prefix+p.Key] != nil || p.External && s.folders[prefix+p.Key]) {
			members = append(members, p)
		}
		for _, p.Key = range p.Aliases {
			if !deep && s.wanted[prefix+p.Key] != nil {
				members = append(members, p)
			}
		}
	}
	return members
}

func (s *fileSearch) visit(side int, name string, blob part.Blob, env part.Env, deep bool) {
	_, isDirectory := blob.(part.Opener)
	if !deep && !isDirectory {
		hashes := s.wanted[name]
		env.Each(len(hashes), func(i int) {
			sum, _ := digest(blob, hashes[i]) // a file that cannot be read matches no claim
			s.mu.Lock()
			defer s.mu.Unlock()
			s.sums.add(fileDigest{name, hashes[i]}, side, sum)
		})
		return
	}
	opened, prefix := extract.Unpack(blob, env), name+"/"
	if deep {
		prefix = ""
	}
	if opened == nil {
		return
	}
	for _, member := range s.leads(opened, prefix, false) {
		if inner, err := member.Member(env); err == nil {
			s.visit(side, prefix+member.Key, inner, env, false)
			part.Release(inner)
		}
	}
}

// checkUnnamed folds the claims that name no file, if the ledger or a changed member has the stated
// hash: as it is stored, or failing that, decompressed.
func (c *comparison) checkUnnamed(f *frame, claims []claim, changed []match) {
	var found [2]sync.Map
	holds := func(cl claim) bool {
		for side, stated := range cl.Claims {
			if stated != nil {
				if _, ok := found[side].Load(stated.Hex); !ok {
					return false
				}
			}
		}
		cl.folded = true
		return true
	}
	hash := cmp.Or(claims[0].Claims[0], claims[0].Claims[1]).Hash
	if f.ledger != nil && f.ledger.owner == f {
		for _, sides := range f.ledger.sums {
			for side, sums := range sides {
				for _, sum := range sums {
					found[side].Store(sum, true)
				}
			}
		}
	}
	for _, decompress := range []bool{false, true} {
		if claims = slices.DeleteFunc(claims, holds); len(claims) == 0 {
			return
		}
		c.pool.Each(2*len(changed), func(task int) {
			side := task % 2
			member := f.pairing(changed[task/2], nil).parts[side]
			if member == nil || member.Member == nil {
				return
			}
			c.peek(f, side, *member, func(blob part.Blob, env part.Env) {
				if decompress {
					blob = extract.Decompress(blob, env)
				}
				sum, _ := digest(blob, hash)
				found[side].Store(sum, true)
			})
		})
	}
	_ = slices.DeleteFunc(claims, holds)
}
