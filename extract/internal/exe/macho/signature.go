package macho

import (
	"bytes"
	"crypto"
	_ "crypto/sha1" //nolint:gosec // the hash of old code directories
	_ "crypto/sha256"
	_ "crypto/sha512"
	"fmt"
	"io"

	"bindiff/extract/internal/kit/cursor"
	"bindiff/extract/internal/kit/header"
	"bindiff/internal/part"
)

// The structures are those of cs_blobs.h in Apple's XNU. They are always big-endian.
const (
	signatureMagic     = 0xfade0cc0
	codeDirectoryMagic = 0xfade0c02
	maxSignatureBlobs  = 64
	blobHeaderSize     = 8
)

func slotName(slot int) string {
	const alternates = 0x1000
	if slot >= alternates && slot < alternates+5 {
		return fmt.Sprint("alternate code directory ", slot-alternates)
	}
	return header.Name(map[uint32]string{
		0: "code directory", 2: "requirements", 5: "entitlements", 7: "DER entitlements", 0x10000: "CMS signature",
	}, uint32(slot))
}

// signatureParts opens the embedded signature: an index, code directories and other blobs.
func (f *file) signatureParts() ([]part.Part, error) {
	at := f.linkData("LC_CODE_SIGNATURE")
	if at.Len == 0 {
		return nil, nil
	}
	data, err := part.ReadAll(part.Window(f.blob, at.Off, at.Len), f.env)
	c := cursor.Big(data)
	magic, size, count := c.Uint(4), c.U32(), c.U32()
	if err != nil || magic != signatureMagic || count > maxSignatureBlobs {
		return []part.Part{f.image.Member("code signature", at, part.Signature)}, err
	}
	index := part.Part{Key: "code signature"}
	rows, parts := []part.Row{part.Property("size", part.Derived, size)}, []part.Part(nil)
	for range count {
		name, off := slotName(c.U32()), c.U32()
		blob := c.At(off)
		kind, size := blob.Uint(4), blob.U32()
		if blob.Bytes(size - blobHeaderSize); !c.OK() {
			return nil, fmt.Errorf("code signature at offset %d: %w", at.Off, c.Err())
		}
		rows = append(rows, part.Keyed(name).Mark(part.Signature, fmt.Sprintf("%s (%#x)", name, kind)).
			Add(": ").Mark(part.Derived, fmt.Sprintf("%d bytes at %d", size, off)))
		start := at.Off + int64(off)
		index.Shows = append(index.Shows, part.Extent{Off: start, Len: blobHeaderSize})
		body := part.Extent{Off: start + blobHeaderSize, Len: int64(size - blobHeaderSize)}
		if kind == codeDirectoryMagic {
			parts = append(parts, part.Part{Key: name, Shows: []part.Extent{body}, Rows: part.Lazy(func() ([]part.Row, error) {
				return f.codeDirectory(data[off : off+size])
			})})
		} else {
			parts = append(parts, f.image.Member(name, body, part.Signature))
		}
	}
	index.Rows, index.Shows = part.RowsOf(rows...), append(index.Shows, part.Extent{Off: at.Off, Len: int64(c.Pos())})
	return append([]part.Part{index}, parts...), nil
}

// directoryLayout is the header of a code directory, which each version has made longer.
func directoryLayout(version uint32) header.Layout {
	own := func(f header.Field) header.Field { return f.As(part.Signature) }
	fields := []header.Field{
		own(header.Bits("version", 4)), own(header.Bits("flags", 4)), header.Derived("hashes at", 4), header.Derived("identifier at", 4),
		own(header.Number("special slots", 4)), header.Derived("pages", 4), header.Derived("signed size", 4),
		own(header.Number("hash size", 1)), own(header.Number("hash type", 1)), own(header.Number("platform", 1)),
		own(header.Number("page size, log 2", 1)), header.Unused("spare", 4),
	}
	for i, added := range [][]header.Field{
		{header.Derived("scatter at", 4)},
		{header.Derived("team at", 4)},
		{header.Unused("second spare", 4), header.Derived("long signed size", 8)},
		{header.Derived("code segment at", 8), header.Derived("code segment size", 8), own(header.Bits("code segment flags", 8))},
	} {
		if version >= 0x20100+0x100*uint32(i) {
			fields = append(fields, added...)
		}
	}
	return header.Big(fields...)
}

// codeDirectory shows a code directory. Its page hashes are a consequence if they are all right.
func (f *file) codeDirectory(data []byte) ([]part.Row, error) {
	unread := []part.Row{part.Property("content", part.Signature, header.SummaryOf(data))}
	h, err := directoryLayout(uint32(cursor.Big(data).At(blobHeaderSize).U32())).Read(part.FromBytes(data), blobHeaderSize)
	if err != nil {
		return unread, err
	}
	c := cursor.Big(bytes.Clone(data))
	hashes := c.At(int(h.Int("hashes at"))).Bytes(int(h.Int("pages") * h.Int("hash size")))
	identifier := c.At(int(h.Int("identifier at"))).CString()
	if !c.OK() {
		return unread, fmt.Errorf("code directory: %w", c.Err())
	}
	wrong, err := f.firstWrongPage(h, hashes)
	verdict := "all right"
	if wrong >= 0 {
		verdict = fmt.Sprintf("wrong from page %d", wrong)
	}
	rows := append(h.Rows(""), part.Property("identifier", part.Signature, string(identifier)),
		part.Property("page hashes", header.Checked(wrong < 0), header.SummaryOf(hashes)+", "+verdict))
	clear(hashes)
	clear(identifier)
	rest := bytes.Trim(c.At(int(h.At.End())).Rest(), "\x00")
	if len(rest) > 0 {
		rows = append(rows, part.Property("team and special slots", part.Signature, header.SummaryOf(rest)))
	}
	return rows, err
}

// firstWrongPage returns the first page whose hash is not the listed one, or -1.
func (f *file) firstWrongPage(h *header.Header, hashes []byte) (int, error) {
	const smallestHash, largestPage = 20, 30
	method, known := map[int64]crypto.Hash{1: crypto.SHA1, 2: crypto.SHA256, 3: crypto.SHA256, 4: crypto.SHA384}[h.Int("hash type")]
	size, shift := int(h.Int("hash size")), h.Int("page size, log 2")
	if !known || size < smallestHash || size > method.Size() || shift > largestPage {
		return 0, nil
	}
	signed, hash, buf := part.NewReader(part.Window(f.blob, 0, h.Int("signed size"))), method.New(), make([]byte, 32<<10)
	for page := 0; page*size < len(hashes); page++ {
		hash.Reset()
		if _, err := io.CopyBuffer(hash, io.LimitReader(signed, 1<<shift), buf); err != nil {
			return page, err
		}
		if !bytes.HasPrefix(hash.Sum(nil), hashes[page*size:][:size]) {
			return page, nil
		}
	}
	return -1, nil
}
