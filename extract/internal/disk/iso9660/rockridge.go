package iso9660

import (
	"errors"
	"slices"
	"strconv"

	"bindiff/extract/internal/kit/header"
	"bindiff/extract/internal/kit/listing"
	"bindiff/internal/part"
)

// maxContinuations bounds the chain of areas that hold one record's entries.
const maxContinuations = 32

// readSystemUse reads the entries of the System Use Sharing Protocol (IEEE P1281), and clears them.
func (t *tree) readSystemUse(r *record, area []byte, depth int) {
	var next part.Extent
	for len(area) >= 4 && area[2] >= 4 && int(area[2]) <= len(area) {
		tag, body := string(area[:2]), area[4:area[2]]
		if tag == "CE" && len(body) == 24 {
			next = part.Extent{Off: takeBoth(body[:8])*sector + takeBoth(body[8:16]), Len: takeBoth(body[16:])}
		} else if !r.readEntry(tag, body) {
			r.Add(tag, part.Attributes, strconv.Quote(string(body)))
			clear(body)
		}
		clear(area[:3])
		area[3] ^= 1 // the entry's version
		area = area[4+len(body):]
	}
	if next.Len == 0 {
		return
	}
	more, err := part.Read(t.blob, next.Off, min(next.Len, sector))
	if depth == maxContinuations || next.Len > sector {
		err = errors.New("its Rock Ridge entries do not end")
	}
	if t.Fail(r.name, err); err != nil {
		return
	}
	more = slices.Clone(more)
	t.Show(next)
	t.readSystemUse(r, more, depth+1)
	r.Add("other continued bytes", part.Padding, header.Residue(more))
}

// readEntry reads and clears a Rock Ridge entry (IEEE P1282), if it knows it.
func (r *record) readEntry(tag string, body []byte) bool {
	const continued = 1
	switch {
	case tag == "PX" && (len(body) == 32 || len(body) == 40):
		r.readPOSIX(body)
	case tag == "PN" && len(body) == 16:
		r.Major, r.Minor = takeBoth(body[:8]), takeBoth(body[8:])
		if r.Major == 0 { // Linux's tools store a whole dev_t in the lower word
			r.Major, r.Minor = r.Minor>>8&0xfff, r.Minor&0xff|r.Minor>>20<<8
		}
	case tag == "NM" && len(body) > 1 && body[0] <= continued:
		r.longName = append(r.longName, body[1:]...)
		r.AddNumber("name continues", part.Derived, int64(body[0]), 0)
		clear(body)
	case tag == "SL" && len(body) > 0 && body[0] <= continued:
		r.AddNumber("link continues", part.Derived, int64(body[0]), 0)
		body[0] = 0
		r.readLink(body[1:])
	case tag == "TF" && len(body)%7 == 1 && body[0] < 0x80:
		r.readTimes(body)
	case tag == "CL" && len(body) == 8:
		r.moved = takeBoth(body) * sector
	case tag == "PL" && len(body) == 8:
		r.data.Off = takeBoth(body) * sector
	case tag == "RE" && len(body) == 0:
		r.relocated = true
	default:
		return false
	}
	return true
}

func (r *record) readPOSIX(body []byte) {
	mode := takeBoth(body[:8])
	if r.Mode = listing.Mode(mode & 0xffff); mode > 0xffff || r.Mode.Type() == 0 || r.Mode.String()[0] == '?' {
		r.Add("mode", part.Content, strconv.FormatInt(mode, 8))
	}
	r.AddNumber("links", part.Derived, takeBoth(body[8:16]), 1)
	r.UID, r.GID = takeBoth(body[16:24]), takeBoth(body[24:32])
	if len(body) > 32 {
		r.AddNumber("inode", part.Derived, takeBoth(body[32:]), 0)
	}
	if r.Mode.IsDevice() {
		r.AddNumber("size", part.Content, r.Size, 0)
	}
}

func (r *record) readLink(components []byte) {
	const continued, current, parent, root = 1, 2, 4, 8
	for len(components) >= 2 && int(components[1])+2 <= len(components) {
		flags, size := components[0], int(components[1])+2
		text, known := map[byte]string{0: "", continued: "", current: ".", parent: "..", root: "/"}[flags]
		if !known {
			return
		}
		if r.linkEnded {
			r.Link += "/"
		}
		r.Link += text + string(components[2:size])
		r.linkEnded = flags != continued && flags != root
		if flags == continued {
			r.Add("link split", part.Derived, strconv.Itoa(len(r.Link)))
		}
		clear(components[:size])
		components = components[size:]
	}
}

var timeNames = [7]string{"created", "modified", "accessed", "changed", "backed up", "expires", "effective"}

// readTimes shows the times that are not the record's own.
func (r *record) readTimes(body []byte) {
	const usual = 0b1110 // modified, accessed and changed
	flags, stamps := body[0], body[1:]
	r.AddNumber("times", part.MTime, int64(flags), usual)
	body[0] = 0
	for i, name := range timeNames {
		if flags>>i&1 == 0 || len(stamps) == 0 {
			continue
		}
		if when, exact := stampTime(stamps); !exact || !when.Equal(r.Time) {
			r.Add(name, part.MTime, stampText(stamps))
		}
		clear(stamps[:7])
		stamps = stamps[7:]
	}
}
