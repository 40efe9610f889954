package explain

// NoteMembers tells each listing's node which files its causes concern. Findings does so too, but is
// not given what only likely follows, which the gate still judges file by file.
func NoteMembers(located []Located) {
	for _, l := range located {
		noteMembers(l)
	}
}
