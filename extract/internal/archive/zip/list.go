package zip

import (
	"bytes"
	"encoding/hex"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"bindiff/extract/internal/kit/header"
	"bindiff/extract/internal/kit/listing"
	"bindiff/internal/part"
)

var systems = map[uint8]string{0: "fat", 3: "unix", 7: "mac", 10: "ntfs", 11: "mvs", 14: "vfat", 19: "darwin"}

// A row is a file's entry in the list. It shows all of the file's headers but the method, the
// checksum and the stored size, which its member accounts for.
type row struct{ listing.Entry }

func (r *row) add(name string, role part.Role, value string) {
	r.Extra = append(r.Extra, listing.Attribute{Name: name, Value: value, Role: role})
}

func (r *row) addNumber(name string, role part.Role, n int) {
	if n != 0 {
		r.add(name, role, "0x"+strconv.FormatInt(int64(n), 16))
	}
}

func (a *archive) listed(i int) (listing.Entry, error) {
	e := &a.entries[i]
	r := &row{listing.Entry{Name: string(e.record.name()), Size: e.size, Extra: make([]listing.Attribute, 0, 4)}}
	r.Signs = isSignature(r.Name) || r.Name == "META-INF/MANIFEST.MF" && a.isAndroid
	version, system := e.record.madeBy()
	r.add("by", part.Producer, header.Name(systems, uint8(system))+" "+versionText(version))
	r.setMode(e.record.external())
	r.setTime(e.record.dosTime())
	r.addNumber("flags", part.Encoding, e.record.flags()&^flagsOfMethod)
	r.addNumber("text", part.Derived, e.record.internal())
	r.addNumber("disk", part.Content, e.record.disk())
	r.addExtras("", e.record.extra(), e.centralZip64)
	if comment := e.record.comment(); len(comment) > 0 {
		r.add("comment", part.Plain, strconv.Quote(string(comment)))
	}
	if e.state != located {
		wide, _ := e.record.wide()
		r.add("unopened", part.Content, fmt.Sprintf("%d bytes at offset %d, header %x", wide[1], wide[2], []byte(e.record[6:20])))
		return r.Entry, nil
	}
	if !e.decodable() {
		r.add("crc", part.Derived, fmt.Sprintf("%08x", e.record.crc()))
	}
	if e.previous != int32(i-1) {
		r.add("stored after", part.Order, a.nameOf(e.previous))
	}
	local, err := part.Read(a.blob, e.local, e.data.Off-e.local)
	if err == nil {
		r.addLocal(e, local)
	}
	return r.Entry, err
}

func (a *archive) nameOf(i int32) string {
	if i < 0 {
		return "nothing"
	}
	return strconv.Quote(string(a.entries[i].record.name()))
}

func versionText(version int) string {
	return strconv.Itoa(version/10) + "." + strconv.Itoa(version%10)
}

// setMode reads the external attributes: a Unix mode in the upper half, and MS-DOS flags.
func (r *row) setMode(external uint32) {
	const dosDirectory = 0x10
	r.Mode = listing.Mode(external >> 16)
	usual := false
	switch r.Mode.Type() {
	case listing.Regular, listing.Symlink:
		usual = uint16(external) == 0 && r.Mode != listing.Regular
	case listing.Directory:
		usual = uint16(external) == dosDirectory && r.Mode != listing.Directory
	default:
		r.Mode &^= r.Mode.Type()
		if strings.HasSuffix(r.Name, "/") {
			r.Mode |= listing.Directory
		}
	}
	if !usual && external != 0 {
		r.add("attributes", part.Mode, "0x"+strconv.FormatUint(uint64(external), 16))
	}
}

func (r *row) setTime(stamp uint32) {
	var exact bool
	if r.Time, exact = header.DOSTime(stamp); !exact {
		r.add("dos time", part.MTime, fmt.Sprintf("%#08x", stamp))
	}
}

// addLocal adds whatever the local header (4.3.7) and the descriptor say that the central one does not.
func (r *row) addLocal(e *entry, local []byte) {
	if shared := local[4:14]; !bytes.Equal(shared, e.record.sharedFields()) {
		if !bytes.Equal(shared[:6], e.record.sharedFields()[:6]) {
			r.add("local version, flags and method", part.Encoding, hex.EncodeToString(shared[:6]))
		}
		if stamp := le.Uint32(shared[6:]); stamp != e.record.dosTime() {
			when, _ := header.DOSTime(stamp)
			r.add("local time", part.MTime, fmt.Sprintf("%s (%#08x)", when.Format(time.DateTime), stamp))
		}
	}
	r.addLocalSizes(e, local[14:26])
	name, extra := local[localSize:][:le.Uint16(local[26:])], local[localSize+int(le.Uint16(local[26:])):]
	if !bytes.Equal(name, e.record.name()) {
		r.add("local name", part.Content, strconv.Quote(string(name)))
	}
	if !bytes.Equal(extra, e.record.extra()) {
		r.addExtras("local ", extra, e.localZip64)
		if len(extra) == 0 {
			r.add("local extra", part.Encoding, "none")
		}
	}
	if e.record.flags()&flagDescriptor != 0 && e.descriptor != 16 {
		r.add("descriptor bytes", part.Encoding, strconv.Itoa(int(e.descriptor)))
	}
}

// addLocalSizes shows the checksum and sizes, unless they are the central header's or, with a
// descriptor, zero.
func (r *row) addLocalSizes(e *entry, local []byte) {
	usual := []byte(e.record[16:28])
	if e.record.flags()&flagDescriptor != 0 {
		usual = make([]byte, len(usual))
	}
	if bytes.Equal(local, usual) {
		return
	}
	role := part.Derived
	var words []string
	for i, right := range []int64{int64(e.record.crc()), e.data.Len, e.size} {
		value := le.Uint32(local[4*i:])
		switch {
		case int64(value) == right:
			words = append(words, "same")
			continue
		case value != 0 && value != math.MaxUint32:
			role = part.BadChecksum
		}
		words = append(words, fmt.Sprintf("%#x", value))
	}
	r.add("local crc and sizes", role, strings.Join(words, ","))
}

// centralZip64 names the values that the zip64 field holds. The values show elsewhere.
func (e *entry) centralZip64(data []byte) string {
	if first := findExtra(e.record.extra(), extraZip64); !bytes.Equal(first, data) {
		return hex.EncodeToString(data)
	}
	var words []string
	for i, name := range []string{"size", "stored size", "offset"} {
		if le.Uint32(e.record[wideFields[i]:]) == math.MaxUint32 {
			words = append(words, name)
		}
	}
	if _, rest := e.record.wide(); len(rest) > 0 {
		words = append(words, e.localZip64(rest))
	}
	return strings.Join(words, ",")
}

func (e *entry) localZip64(data []byte) string {
	if bytes.Equal(data, le.AppendUint64(le.AppendUint64(nil, uint64(e.size)), uint64(e.data.Len))) {
		return "sizes"
	}
	return hex.EncodeToString(data)
}
