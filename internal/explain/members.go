package explain

import (
	"slices"
	"strings"

	"bindiff/diff/report"
	"bindiff/internal/explain/scan"
)

// NoteMembers tells each listing's node which files its causes concern. Findings does so too, but is
// not given what only likely follows, which the gate still judges file by file.
func NoteMembers(located []Located) {
	for _, l := range located {
		noteMembers(l)
	}
}

// noteMembers tells a listing's node which files each of its causes concerns.
func noteMembers(l Located) {
	if l.Node == nil {
		return
	}
	var all []report.Members
	var unnamed []report.Cause
	var seen []*evidence
	for _, o := range l.Observations {
		if o.more == nil || len(o.more.members.names) == 0 {
			unnamed = append(unnamed, o.Cause)
		} else if !slices.Contains(seen, o.more) {
			seen = append(seen, o.more)
			set := &o.more.members
			members := report.Members{Cause: o.Cause, More: set.overflow, Folder: printable(set.folder)}
			for _, name := range set.names {
				members.Names = append(members.Names, printable(name))
			}
			all = append(all, members)
		}
	}
	l.Node.Members = slices.DeleteFunc(all, func(m report.Members) bool { return slices.Contains(unnamed, m.Cause) })
}

// A memberSet names files of a listing: the first ones, and the folder that holds all the others.
type memberSet struct {
	names    []string
	overflow bool
	folder   string // empty, or ends in "/"
}

func (m *memberSet) add(name string) {
	switch {
	case len(m.names) < maxMembers && name != "":
		m.names = append(m.names, strings.Clone(name))
	case !m.overflow:
		m.overflow, m.folder = true, strings.Clone(name[:strings.LastIndexByte(name, '/')+1])
	case !strings.HasPrefix(name, m.folder):
		shared := m.folder[:scan.CommonPrefix(name, m.folder)]
		m.folder = shared[:strings.LastIndexByte(shared, '/')+1]
	}
}
