package distro

import (
	"bytes"
	"strconv"
	"strings"

	"bindiff/extract/internal/pkg/sums"
	"bindiff/internal/part"
)

// MTree is a file list as bsdtar writes it for Arch's .MTREE: a full path and keywords on each line.
var MTree = part.Format{
	Name:    "mtree",
	Summary: "mtree file lists (Arch's .MTREE): each file's metadata, and digests checked against it",
	Textual: true,
	Sniff:   func(head []byte, _ part.Blob) bool { return bytes.HasPrefix(head, []byte("#mtree")) },
	Open: func(blob part.Blob, _ part.Env) (*part.Opened, error) {
		view := sums.View("", blob, mtreeRow)
		view.Shape = part.Listing
		return &part.Opened{Parts: []part.Part{view}}, nil
	},
}

var mtreeRoles = map[string]part.Role{
	"time": part.MTime, "size": part.Derived, "mode": part.Mode,
	"uid": part.Owner, "gid": part.Owner, "uname": part.Owner, "gname": part.Owner,
	"nlink": part.Attributes, "inode": part.Attributes, "flags": part.Attributes,
}

func mtreeRow(line string) part.Row {
	words := strings.Split(line, " ")
	if words[0] == "" || line[0] == '#' {
		return part.Row{Text: line}
	}
	// A /set line gives defaults to the lines below, and comes and goes as files are added.
	if line[0] == '/' {
		return part.Row{}.Mark(part.Derived, line)
	}
	file := unescape(words[0])
	row := sums.AddName(sums.About(file), words[0])
	for _, word := range words[1:] {
		keyword, value, _ := strings.Cut(word, "=")
		if hash := strings.TrimSuffix(keyword, "digest"); hash == "md5" || strings.HasPrefix(hash, "sha") {
			row = row.Add(" "+word[:len(word)-len(value)]).MarkField(sums.Digest(file, value), value)
		} else {
			row = row.Mark(mtreeRoles[keyword], " "+word)
		}
	}
	return row
}

// unescape undoes the octal escapes of a path.
func unescape(path string) string {
	var text []byte
	for i := 0; i < len(path); i++ {
		c := path[i]
		if c == '\\' && i+4 <= len(path) {
			if n, err := strconv.ParseUint(path[i+1:i+4], 8, 8); err == nil {
				c, i = byte(n), i+3
			}
		}
		text = append(text, c)
	}
	return string(text)
}
