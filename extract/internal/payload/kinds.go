package payload

import (
	"encoding/binary"
	"errors"
	"io"
	"math/bits"

	"bindiff/extract/internal/archive/pyinstaller"
	"bindiff/extract/internal/archive/zip"
	"bindiff/extract/internal/codec"
	"bindiff/extract/internal/codec/compress"
	"bindiff/internal/deflate"
	"bindiff/internal/part"
)

var le, be = binary.LittleEndian, binary.BigEndian

// A kind is something that can be found.
type kind struct {
	suffix string // of its label
	magic  string
	// likely, if set, rejects a candidate by its first few hundred bytes, where its magic is weak.
	likely func(ahead []byte) bool
	// measure returns the payload whose magic lies at off.
	measure func(s *search, off int64) (found, bool)
	// trailer is how far before the end the magic usually lies, if it is not at the start.
	trailer int64
}

const zlibSuffix = ".zlib"

var kinds = []kind{
	{suffix: ".gz", magic: "\x1f\x8b\x08", measure: compressed(compress.Gzip)},
	{suffix: ".xz", magic: "\xfd7zXZ\x00", measure: compressed(compress.XZ)},
	{suffix: ".zst", magic: "\x28\xb5\x2f\xfd", measure: compressed(compress.Zstd)},
	{suffix: ".bz2", magic: "BZh", likely: is(compress.Bzip2), measure: compressed(compress.Bzip2)},
	{suffix: ".lz4", magic: "\x04\x22\x4d\x18", measure: compressed(compress.LZ4)},
	{suffix: ".lz4", magic: "\x02\x21\x4c\x18", measure: compressed(compress.LZ4)},
	{suffix: ".lz", magic: "LZIP", likely: is(compress.Lzip), measure: compressed(compress.Lzip)},
	{suffix: ".lzma", magic: "\x5d\x00\x00", likely: likelyLZMA, measure: compressed(compress.LZMA)},
	// A window of 32 KiB, at each of the four levels.
	{suffix: zlibSuffix, magic: "\x78\x01", likely: likelyZlib, measure: zlibStream},
	{suffix: zlibSuffix, magic: "\x78\x5e", likely: likelyZlib, measure: zlibStream},
	{suffix: zlibSuffix, magic: "\x78\x9c", likely: likelyZlib, measure: zlibStream},
	{suffix: zlibSuffix, magic: "\x78\xda", likely: likelyZlib, measure: zlibStream},

	{suffix: ".zip", magic: zip.EndMagic, trailer: 22, measure: zipArchive},
	{suffix: ".pkg", magic: pyinstaller.Magic, trailer: pyinstaller.CookieSize, measure: pyinstallerArchive},
	{suffix: ".tar", magic: "ustar", measure: sized(tarMagicAt, tarSize)},
	{suffix: ".cpio", magic: "07070", measure: sized(0, cpioSize)},
	{suffix: ".7z", magic: "7z\xbc\xaf\x27\x1c", measure: sized(0, sevenZipSize)},
	{suffix: ".squashfs", magic: "hsqs", measure: sized(0, squashfsSize)},
	{suffix: ".dtb", magic: "\xd0\x0d\xfe\xed", measure: sized(0, deviceTreeSize)},
	{suffix: ".png", magic: pngMagic, measure: sized(0, pngSize)},
	{suffix: ".elf", magic: "\x7fELF", measure: sized(0, elfSize)},
	{suffix: ".exe", magic: "MZ", likely: likelyPE, measure: sized(0, peSize)},
}

func is(m *compress.Method) func([]byte) bool {
	return func(ahead []byte) bool { return compress.Sniff(ahead) == m }
}

func compressed(m *compress.Method) func(*search, int64) (found, bool) {
	return func(s *search, off int64) (found, bool) {
		return s.stream(off, func(src part.Blob) (int64, int64, error) { return m.Measure(s, src, s.limits) })
	}
}

func zlibStream(s *search, off int64) (found, bool) {
	return s.stream(off, func(src part.Blob) (int64, int64, error) {
		before := s.decodeLeft
		stored, err := codec.Zlib(s, src, codec.Unknown, s.limits)
		return stored, before - s.decodeLeft, err
	})
}

// stream measures compressed data. One that decodes to more than the search may is taken to fill
// the rest of the blob, so that it meets the limits, and their messages, as a member.
func (s *search) stream(off int64, measure func(part.Blob) (stored, decoded int64, err error)) (found, bool) {
	stored, decoded, err := measure(s.from(off))
	if s.decodeLeft < 0 && decoded > 0 {
		return found{Extent: part.Extent{Off: off, Len: s.blob.Size() - off}}, true
	}
	return found{Extent: part.Extent{Off: off, Len: stored}, decoded: decoded}, err == nil && decoded > 0
}

// likelyZlib reports whether the start of a stream decodes.
func likelyZlib(ahead []byte) bool {
	const enough = 256
	r := deflate.Zlib(part.FromBytes(ahead[:min(len(ahead), enough)]))
	defer r.Release()
	_, err := io.CopyN(io.Discard, r, enough*enough)
	return err == nil || errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF)
}

// likelyLZMA is stricter than the format's own test, since the format has no checksum and a run of
// zeros is a valid stream of any length.
func likelyLZMA(ahead []byte) bool {
	const headerSize, leastSize = 13, 256
	if len(ahead) < headerSize+16 || compress.Sniff(ahead) != compress.LZMA {
		return false
	}
	dictionary, size := le.Uint32(ahead[1:]), le.Uint64(ahead[5:])
	return bits.OnesCount32(dictionary) == 1 && size >= leastSize && !part.IsZero(ahead[headerSize+2:headerSize+6])
}

func zipArchive(s *search, off int64) (found, bool) {
	at, ok := zip.Around(s.reads, off, s.limits)
	return found{Extent: at}, ok
}

func pyinstallerArchive(s *search, off int64) (found, bool) {
	at, ok := pyinstaller.Around(s.reads, off)
	return found{Extent: at}, ok
}
