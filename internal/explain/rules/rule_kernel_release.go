package rules

import (
	"strings"

	"bindiff/internal/explain/scan"
)

// What uname -r prints, behind a label such as "kernel" or "os".
var kernelReleaseRule = rule{
	name: "kernel-release", apply: (*Reader).kernelRelease,
	matches: []string{"os.version=⟦6.1.0-18-amd64¦5.10.0-21-amd64⟧"},
	rejects: []string{"/lib/kernel/⟦6.1.0-18-amd64¦6.1.0-19-amd64⟧/fs"},
}

func (r *Reader) kernelRelease() bool {
	back, left, right := r.token(scan.IsName)
	if !isKernelRelease(left) || !isKernelRelease(right) || isSlash(r.previous(back)) {
		return false
	}
	return r.cuedBy(kernelLabels, back, 2) && r.accept(back, left, right, host)
}

func isKernelRelease(text string) bool {
	number, flavour, _ := strings.Cut(text, "-")
	return scan.IsDigit(scan.ByteAt(number, 0)) && strings.Count(number, ".") == 2 && scan.Some(flavour, scan.IsLetter)
}

var kernelLabels = scan.Words("kernel os osvers system")
