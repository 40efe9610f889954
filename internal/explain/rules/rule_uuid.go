package rules

import "bindiff/internal/explain/scan"

// A UUID on both sides, with "-" or "_" between its groups.
var uuidRule = rule{
	name: "uuid", apply: (*Reader).uuid,
	matches: []string{`id="⟦123e4567-e89b-42d3-a456-426614174000¦9f1c2d3e-0a1b-4c5d-8e9f-a0b1c2d3e4f5⟧"`},
	rejects: []string{"⟦123e4567-e89b-42d3-a456-426614174000¦none⟧"},
}

func (r *Reader) uuid() bool {
	const length = 36
	for back := min(r.backOver(func(c byte) bool { return scan.IsHex(c) || c == '-' || c == '_' }), length-1); back >= 0; back-- {
		if left, right := r.from(back); isUUID(left) && isUUID(right) {
			return r.accept(back, left[:length], right[:length], randomID)
		}
	}
	return false
}

func isUUID(text string) bool {
	const layout = "xxxxxxxx-xxxx-xxxx-xxxx-xxxxxxxxxxxx"
	for i := range len(layout) {
		c := scan.ByteAt(text, i)
		if isSeparator := c == '-' || c == '_'; layout[i] == '-' && !isSeparator || layout[i] == 'x' && !scan.IsHex(c) {
			return false
		}
	}
	return true
}
