package dir

import (
	"fmt"
	"io/fs"
	"os/user"
	"strconv"
	"sync"

	"bindiff/extract/internal/kit/listing"
	"bindiff/internal/part"
)

const statCommand = "stat {}"

// system is what the operating system knows of a file beyond fs.FileInfo.
type system struct {
	mode         listing.Mode
	uid, gid     uint32
	links        uint64
	major, minor uint32
	sparse       bool
	unallocated  bool // it has no blocks at all
}

func metadata(path string, info fs.FileInfo, options *Options) []part.Part {
	var views []part.Part
	if options.Metadata {
		views = append(views, part.Part{Key: statCommand, Rows: statRows(info)})
		if links := systemOf(info).links; links > 1 && !info.IsDir() {
			row := part.Property("links", part.Attributes, links)
			views = append(views, part.Part{Key: "hard links", Command: statCommand, Rows: part.RowsOf(row)})
		}
	}
	if options.Attributes {
		rows := part.Lazy(func() ([]part.Row, error) { return attributeRows(path) })
		views = append(views, part.Part{Key: "extended attributes", Command: "getfattr {}", Role: part.Attributes, Rows: rows})
	}
	return views
}

// statRows is the two lines of stat's output that a build decides.
func statRows(info fs.FileInfo) part.Rows {
	return part.Lazy(func() ([]part.Row, error) {
		s := systemOf(info)
		return []part.Row{
			accessRow(access{s.mode, s.uid, s.gid}),
			part.Property("Modify", part.MTime, info.ModTime().UTC().Format("2006-01-02 15:04:05.000000000 -0700")).
				Advise(`Clamp the times before comparing: find . -newermt "@$SOURCE_DATE_EPOCH" -exec touch -h -d "@$SOURCE_DATE_EPOCH" {} +`),
		}, nil
	})
}

type access struct {
	mode     listing.Mode
	uid, gid uint32
}

// accessRows caches rows, as a tree has few distinct ones and each costs two look-ups of names.
var accessRows sync.Map

func accessRow(a access) part.Row {
	if cached, ok := accessRows.Load(a); ok {
		row, _ := cached.(part.Row)
		return row
	}
	owner, group := "UNKNOWN", "UNKNOWN"
	if u, err := user.LookupId(strconv.FormatUint(uint64(a.uid), 10)); err == nil {
		owner = u.Username
	}
	if g, err := user.LookupGroupId(strconv.FormatUint(uint64(a.gid), 10)); err == nil {
		group = g.Name
	}
	row := part.Keyed("Access").Add("Access: (").Mark(part.Mode, fmt.Sprintf("%04o/%s", uint32(a.mode&0o7777), a.mode)).
		Add(")  ").Mark(part.Owner, fmt.Sprintf("Uid: (%5d/%8s)   Gid: (%5d/%8s)", a.uid, owner, a.gid, group))
	accessRows.Store(a, row)
	return row
}
