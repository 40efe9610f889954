package rpm

import (
	"fmt"
	"strings"

	"bindiff/internal/part"
)

// release is the package's [epoch:]version-release.
func (h *tagHeader) release() part.Edition {
	version := h.first("VERSION") + "-" + h.first("RELEASE")
	if epoch := h.number("EPOCH"); epoch != 0 {
		version = fmt.Sprint(epoch, ":", version)
	}
	return part.Edition{Version: version}
}

// scriptlets gives each script's tag, and its name in a spec file.
var scriptlets = [...][2]string{
	{"PRETRANS", "%pretrans"}, {"PREIN", "%pre"}, {"POSTIN", "%post"}, {"PREUN", "%preun"}, {"POSTUN", "%postun"},
	{"POSTTRANS", "%posttrans"}, {"TRIGGERSCRIPTS", "%trigger"}, {"FILETRIGGERSCRIPTS", "%filetrigger"},
	{"TRANSFILETRIGGERSCRIPTS", "%transfiletrigger"},
}

// traits yields the package's scripts, and what it requires of others than rpm itself.
func (h *tagHeader) traits(yield func(part.Trait) bool) {
	for _, scriptlet := range scriptlets {
		text := h.first(scriptlet[0] + "PROG") // "%post -p /sbin/ldconfig" has no other text
		if script := h.find(scriptlet[0]); script != nil {
			text += ": " + strings.Join(script.strings, "\n")
		}
		if text != "" && !yield(part.Trait{Kind: part.Script, Name: scriptlet[1], Value: strings.TrimPrefix(text, ": ")}) {
			return
		}
	}
	required := h.find("REQUIRENAME")
	if required == nil {
		return
	}
	for i, name := range required.strings {
		trait := part.Trait{Kind: part.Dependency, Name: name}
		if required.versions != nil {
			trait.Value = required.versions.strings[i]
		}
		if !strings.HasPrefix(name, "rpmlib(") && !yield(trait) {
			return
		}
	}
}
