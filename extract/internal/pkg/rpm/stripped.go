package rpm

import (
	"bytes"
	"errors"
	"fmt"
	"strconv"

	"bindiff/extract/internal/codec/compress"
	"bindiff/extract/internal/kit/header"
	"bindiff/extract/internal/kit/listing"
	"bindiff/internal/part"
)

// RPM 6, and any package with a file over 4 GiB, has a stripped cpio archive as its payload. An entry
// there is only a magic number and the index of a file in the header, which gives its name and size.

const (
	strippedMagic = "07070X"
	strippedSize  = 16 // of the magic, eight hex digits and padding
)

// strippedParts returns the payload and its files, and keeps the decoded payload.
func (r *rpm) strippedParts(f *files, env part.Env) ([]part.Part, error) {
	at, stored := []part.Extent{r.payload}, part.Window(r.blob, r.payload.Off, r.payload.Len)
	whole := part.Part{Key: "payload", Reads: at, Shows: at, Role: part.Derived}
	r.decoded = stored
	head, _ := part.Read(stored, 0, min(stored.Size(), 16)) // reading the entries reports a failure
	var err error
	if method := compress.Sniff(head); method != nil {
		var decoded compress.Decoded
		if decoded, err = method.Store(env, stored); err == nil && decoded.End < stored.Size() {
			err = errors.New("bytes follow the compressed payload")
		}
		r.decoded, whole.Encoding = decoded.Data, part.RowsOf(decoded.Encoding...)
	}
	// The files are members of their own, so the payload's content is only its hash.
	whole.Member = func(part.Decoder) (part.Blob, error) {
		summary, err := header.Summary(r.decoded)
		return part.FromBytes([]byte(summary + "\n")), err
	}
	members, entriesErr := f.unpack(r.decoded)
	if err = errors.Join(err, entriesErr); err != nil {
		whole.Role = part.Content
	}
	return append(members, whole), err
}

// unpack returns the files of a stripped archive.
func (f *files) unpack(archive part.Blob) (members []part.Part, err error) {
	in, links := part.ReadAhead{Blob: archive}, f.hardLinks()
	for off, entries := int64(0), 0; entries <= f.count; entries++ {
		entry, err := in.Read(off, strippedSize)
		if err != nil || !bytes.HasPrefix(entry, []byte(strippedMagic)) {
			return members, errors.Join(err, checkTrailer(&in, off))
		}
		index, err := strconv.ParseUint(string(entry[len(strippedMagic):][:8]), 16, 31)
		if err != nil || int(index) >= f.count {
			return members, fmt.Errorf("the payload's entry at offset %d is of no file in the header", off)
		}
		e, at := f.entry(int(index)), part.Extent{Off: off + strippedSize}
		member := listing.File(e.Name)
		if group := links[f.inode(int(index))]; e.Mode.Type() == listing.Regular && group != nil {
			// Of several names for one file, the last has the data.
			if group.names = append(group.names, member.Key); len(group.names) < group.count {
				off = at.Off
				continue
			}
			member.Aliases = group.names[:len(group.names)-1]
		}
		if e.Mode.Type() == listing.Regular || e.Mode.Type() == listing.Symlink {
			if at.Len = e.Size; at.Len < 0 || at.Len > archive.Size()-at.Off {
				return members, fmt.Errorf("%s runs past the end of the payload", e.Name)
			}
			member.Member = part.Stored(part.Window(archive, at.Off, at.Len))
			members = append(members, member)
		}
		off = (at.End() + 3) &^ 3
	}
	return members, errors.New("the payload has more entries than the header has files")
}

// checkTrailer expects the full cpio entry that ends the archive, and then only zeros.
func checkTrailer(in *part.ReadAhead, off int64) error {
	const size = 110 + len("TRAILER!!!")
	trailer, _ := in.Read(off, int64(size)) // nil is no trailer
	end := off + int64(size)
	if !bytes.HasPrefix(trailer, []byte("070701")) || !bytes.HasSuffix(trailer, []byte("TRAILER!!!")) || end+in.ZeroRun(end) != in.Blob.Size() {
		return fmt.Errorf("the payload has neither an entry nor its end at offset %d", off)
	}
	return nil
}

// A linkGroup is the names of one file: how many there are, and those that the payload has had so far.
type linkGroup struct {
	count int
	names []string
}

// inode is 0 for a file without one, and for a ghost, which the payload leaves out.
func (f *files) inode(i int) int64 {
	const ghost = 1 << 6
	if inodes, flags := f.column("FILEINODES"), f.column("FILEFLAGS"); inodes != nil && (flags == nil || flags.numberAt(i)&ghost == 0) {
		return inodes.numberAt(i)
	}
	return 0
}

func (f *files) hardLinks() map[int64]*linkGroup {
	groups := map[int64]*linkGroup{}
	for i := range f.count {
		inode := f.inode(i)
		if groups[inode] == nil {
			groups[inode] = &linkGroup{}
		}
		groups[inode].count++
	}
	delete(groups, 0)
	return groups
}
