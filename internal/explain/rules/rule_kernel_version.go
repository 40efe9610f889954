package rules

import (
	"strings"

	"bindiff/internal/explain/scan"
)

// What uname -v prints, behind the label that Autoconf's log gives it.
var kernelVersionRule = rule{
	name: "kernel-version", apply: (*Reader).kernelVersion,
	matches: []string{"uname -v = #⟦1 SMP Debian 6.1.76-1¦101-Ubuntu SMP⟧"},
	rejects: []string{"uname -v = unknown; depth = ⟦1¦2⟧"},
}

func (r *Reader) kernelVersion() bool {
	inValue := func(c byte) bool { return c >= ' ' && c != ';' && c != '"' }
	_, start, found := strings.Cut(r.equalBefore(ContextBytes), "uname -v = ")
	if !found || scan.Span(start, 0, inValue) < len(start) {
		return false
	}
	value := func(text string) string { return strings.TrimRight(text[:scan.Span(text, 0, inValue)], " ") }
	left, right := r.from(len(start))
	return r.accept(len(start), value(left), value(right), host)
}
