package imported

import (
	"regexp"
	"strings"
	"sync"

	"bindiff/internal/part"
)

// A pattern gives roles to the groups of a line. A group of role Name is also the row's key.
type pattern struct {
	compiled func() *regexp.Regexp
	hint     string // a line without this cannot match
	roles    []part.Role
}

func newPattern(hint, expression string, roles ...part.Role) pattern {
	return pattern{sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) }), hint, roles}
}

const permissions = `^([-dlbcpsh?])([-rwxsStTa]{6,9})`

var (
	listPatterns = []pattern{
		newPattern(":", permissions+` +(\d+) +(.+?) +(\d+|\d+, *\d+) (\d{4}-\d\d-\d\d [\d:.]+) (.+?)/?(?: -> (.*))?$`,
			part.Content, part.Mode, part.Attributes, part.Owner, part.Derived, part.MTime, part.Name, part.Plain),
		newPattern(":", permissions+` +(\d\.\d \w+) +(\d+) (\S\S) (\S{4}) (\d\d-\w{3}-\d\d \d\d:\d\d) (.+?)/?$`,
			part.Content, part.Mode, part.Encoding, part.Derived, part.Derived, part.Encoding, part.MTime, part.Name),
		newPattern(" bytes", `^(Zip file size: .*|\d+ files?, \d+ bytes uncompressed.*)$`, part.Derived),
		newPattern("", `^(.+)$`, part.Name),
	}
	statPatterns = []pattern{
		newPattern("Uid:", `^Access: \((.*?)\) +Uid: (.*)$`, part.Mode, part.Owner),
		newPattern("Modify:", `^Modify: (.*)$`, part.MTime),
		newPattern("Links:", `Links: (\d+)`, part.Attributes),
		newPattern("Size:", `^( *Size: .*)$`, part.Derived),
	}
	linkPatterns = []pattern{
		newPattern("[", `\((?:NEEDED|RPATH|RUNPATH|SONAME)\).*\[(.*)\]`, part.Linking),
		newPattern("Name: ", `^( *\w+:) +Name: (\S+)(.*)$`, part.Derived, part.Linking, part.Derived),
		everything,
	}
	notePatterns = []pattern{newPattern("Build ID: ", `Build ID: (\w+)`, part.BuildID)}
	// textPatterns mark the checksums, sizes and IDs that lists of files are known to hold.
	textPatterns = []pattern{
		newPattern(" ", `^ ?([0-9a-f]{32,128})(?: (\d+)(?: \S+ \S+)?)? [ *]?\S+$`, part.Total, part.Total),
		newPattern(",sha", `,sha\d+=([\w-]+),(\d+)\r?$`, part.Total, part.Total),
		newPattern("-Digest: ", `^SHA-?\d+-Digest: (.*)$`, part.Total),
		newPattern("Installed-Size: ", `^Installed-Size: (\d+)$`, part.Total),
		newPattern("Build-Ids: ", `^Build-Ids: (.*)$`, part.BuildID),
		newPattern("moddate:", `^moddate: +(\w+) \((.*)\)$`, part.Derived, part.Timestamp),
		newPattern("files sz", `^files sz (\d+)$`, part.Derived),
		newPattern("original size", `compressed data.*, original size modulo 2\^32 (\d+)`, part.Derived),
	}
	everything = newPattern("", `^(.*)$`, part.Derived)
)

// mark returns the row of a line, with the fields of the first pattern that matches it.
func mark(line string, patterns []pattern) part.Row {
	row := part.Row{Text: line}
	for _, p := range patterns {
		if !strings.Contains(line, p.hint) {
			continue
		}
		groups := p.compiled().FindStringSubmatchIndex(line)
		if groups == nil {
			continue
		}
		for i, role := range p.roles {
			start, end := groups[2*i+2], groups[2*i+3]
			if start < 0 {
				continue
			}
			row.Fields = append(row.Fields, markBuildID(&row, part.Field{Start: start, End: end, Role: role}))
		}
		break
	}
	return row
}

// markBuildID keys a row by a field that is a name, and tells a name that is made from a build ID.
func markBuildID(row *part.Row, field part.Field) part.Field {
	if field.Role == part.Name {
		row.Key = strings.TrimPrefix(row.Text[field.Start:field.End], "./")
		if strings.Contains(row.Key, ".build-id/") {
			field.Role = part.BuildID
		}
	}
	return field
}

var address = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`#.*|\b[0-9a-f]+ <.*>|-?0x[0-9a-f]+\(%rip\)|\b0x[0-9a-f]{4,}\b`)
})

// instruction returns a line of objdump's disassembly without its addresses, or "" for any other line.
func instruction(line string) string {
	_, text, found := strings.Cut(line, "\t")
	if !found || strings.HasPrefix(text, "\t") || strings.Contains(text, "nop") || strings.HasPrefix(text, "xchg   %ax,%ax") {
		return ""
	}
	return strings.TrimSpace(address().ReplaceAllString(text, ""))
}
