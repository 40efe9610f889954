package diff

import (
	"path"
	"regexp"
	"strings"

	"bindiff/extract"
	"bindiff/internal/part"
)

var anyNumber = regexp.MustCompile(`[0-9]+`)

// pairByVersionlessName pairs leftover files whose names differ only in a version. It reads no
// content, so it goes before pairing by similarity.
func (m *matcher) pairByVersionlessName() {
	if m.c.RenameSimilarity == 0 {
		return
	}
	rel := m.f.releases
	if rel != nil {
		m.pairUniquely(func(side int, name string) string {
			for _, spelling := range rel.spellings {
				name = strings.ReplaceAll(name, spelling[side], "\x00")
			}
			return name
		})
	}
	m.pairUniquely(func(_ int, name string) string { return extract.WithoutVersions(name) })
}

// pairByArchiveName pairs leftover files that are named after their archives, whose names hold
// different versions: demo-1.0/README in demo-1.0.tar, or pkg-demo-1.0.tar.zst in demo-1.0.conda.
func (m *matcher) pairByArchiveName() {
	if m.f.isDirectory() || m.c.RenameSimilarity == 0 {
		return
	}
	m.pairBy(func(side int, p part.Part) partKey {
		archive := m.f.sides[side].Name()
		stem := strings.TrimSuffix(archive, path.Ext(archive))
		before, after, found := strings.Cut(p.Key, stem)
		if !found || !strings.ContainsAny(stem, "0123456789") || !p.File || m.c.excludesFile(&p) {
			return partKey{}
		}
		return partKey{before + "\x00" + after, 'm'}
	})
}

// pairByNumberlessName pairs what is left of two releases by its names without any number, as in
// doc/libllvm15/copyright.
func (m *matcher) pairByNumberlessName() {
	if m.c.RenameSimilarity > 0 && m.f.releases != nil {
		m.pairUniquely(func(_ int, name string) string { return anyNumber.ReplaceAllString(name, "\x00") })
	}
}

// pairUniquely pairs the leftover files that are the only ones on their sides with some form of a name.
func (m *matcher) pairUniquely(form func(side int, name string) string) {
	if len(m.left[0]) == 0 || len(m.left[1]) == 0 {
		return
	}
	type class struct{ count, at [2]int32 }
	classes := map[string]class{}
	for side := range m.left {
		for at, i := range m.left[side] {
			if p := m.part(side, i); p.File && !m.c.excludesFile(&p) {
				name := form(side, p.Key)
				found := classes[name]
				found.count[side]++
				found.at[side] = int32(at)
				classes[name] = found
			}
		}
	}
	for _, found := range classes {
		if found.count == [2]int32{1, 1} {
			m.join(int(found.at[0]), int(found.at[1]), 0)
		}
	}
	m.compact()
}

func (m *matcher) countFiles(side int) (files int) {
	opened := m.f.sides[side].opened
	for i := range opened.Len() {
		if opened.At(i).File {
			files++
		}
	}
	return files
}
