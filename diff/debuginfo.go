package diff

import (
	"slices"

	"bindiff/diff/report"
	"bindiff/internal/part"
)

func (r *result) wasRecompiled() bool {
	return r.holds(func(below *result) bool { return below.hiddenCode }) || r.has(func(o *observation) bool {
		return o.Cause == report.Code || o.Cause == report.LinkOrder || o.Cause == report.Toolchain
	})
}

// recompiledCode folds debug information that changed along with the code that it describes, which
// lies in the same file or in one with the same build IDs.
func recompiledCode(root *result) test {
	byID := map[buildID]bool{}
	withoutID := map[*result]bool{}
	for r := range root.all() {
		switch {
		case r.id.known():
			byID[r.id] = byID[r.id] || r.wasRecompiled()
		case r.isFile || r == root:
			withoutID[r] = r.wasRecompiled()
		}
	}
	return func(path []*result, _ *observation) outcome {
		path = inFile(path)
		return foldsIf(withoutID[path[0]] || slices.ContainsFunc(path, func(r *result) bool { return byID[r.id] }))
	}
}

// demoteIndirect makes a consequence of what a debug file says about code that is compared itself.
func demoteIndirect(root *result) {
	compared := map[buildID]bool{}
	for r := range root.all() {
		if r.id.known() && r.has(func(o *observation) bool { return o.Cause == report.Code && !o.indirect }) {
			compared[r.id] = true
		}
	}
	for r := range root.all() {
		if !compared[r.id] {
			continue
		}
		for _, o := range r.observed() {
			if o.indirect {
				o.Cause, o.Follows = "", part.DebugInfo
			}
		}
	}
}
