package zip

import (
	"bytes"
	"strings"

	"bindiff/internal/part"
)

// packer returns the build tool that a jar or a wheel says it was packed by, or "".
func (a *archive) packer(d part.Decoder) string {
	tool := ""
	for i := range a.entries {
		switch name := a.entries[i].record.name(); {
		case bytes.HasPrefix(name, []byte("META-INF/maven/")):
			return "Maven"
		case bytes.HasSuffix(name, []byte(".dist-info/WHEEL")):
			return headerValue(a.smallMember(i, d), "Generator")
		case string(name) == "META-INF/MANIFEST.MF":
			tool = jarPacker(a.smallMember(i, d))
		}
	}
	return tool
}

// jarPacker reads a manifest. Every common packer but Gradle says who created it, and the JDK's own
// gives only its version.
func jarPacker(manifest string) string {
	switch creator := headerValue(manifest, "Created-By"); {
	case headerValue(manifest, "Ant-Version") != "":
		return "Ant"
	case strings.Contains(creator, "Maven"):
		return "Maven"
	case creator == "" && manifest != "":
		return "Gradle"
	case creator != "" && creator[0] >= '0' && creator[0] <= '9':
		return "jar " + creator
	default:
		return creator
	}
}

// smallMember returns a member's text, or "" if it is large or damaged.
func (a *archive) smallMember(i int, d part.Decoder) string {
	const largest = 256 << 10
	if a.entries[i].size > largest {
		return ""
	}
	blob, err := a.member(i).Member(d)
	if err != nil {
		return ""
	}
	text, _ := part.Read(blob, 0, min(blob.Size(), largest))
	return string(text)
}

func headerValue(text, name string) string {
	for line := range strings.Lines(text) {
		if value, found := strings.CutPrefix(line, name+": "); found {
			return strings.TrimSpace(value)
		}
	}
	return ""
}
