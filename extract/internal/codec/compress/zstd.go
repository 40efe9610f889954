package compress

import (
	"bytes"
	"cmp"
	"io"
	"math/bits"
	"sync"

	"github.com/klauspost/compress/zstd"

	"bindiff/internal/limits"
	"bindiff/internal/part"
)

// Zstd is the format of RFC 8878.
var Zstd = &Method{
	Name:     "zstd",
	summary:  "Zstandard frames: content, window, checksum, skippable frames",
	suffixes: []string{".zst", "", ".zstd", "", ".tzst", ".tar"},
	sniff:    func(head []byte) bool { return isZstdFrame(afterSkippable(head)) },
	decode: func(s *stream, w io.Writer) error {
		return s.frames(isZstdFrame, func(first bool) error { return decodeZstdFrame(s, w, first) })
	},
}

func isZstdFrame(head []byte) bool { return bytes.HasPrefix(head, []byte("\x28\xb5\x2f\xfd")) }

const zstdLargestBlock = 128 << 10

// The library keeps twice the window unless it is told to save memory, which costs it a move of the
// whole window for each megabyte. So only large windows go to the frugal decoders.
var zstdDecoders, frugalZstdDecoders sync.Pool

func decodeZstdFrame(s *stream, w io.Writer, first bool) error {
	start := s.end
	var header zstd.Header
	if err := header.Decode(s.peek(zstd.HeaderMaxSize)); err != nil {
		return s.locate(start, err)
	}
	raw, err := s.next(int64(header.HeaderSize))
	if err != nil {
		return err
	}
	window := int64(header.WindowSize)
	if header.SingleSegment {
		window = int64(min(header.FrameContentSize, 1<<62))
	}
	if first {
		describeZstd(s, &header, window)
	}
	if header.DictionaryID != 0 {
		return errorAt(start, "the frame needs dictionary %d, which is not in the file", header.DictionaryID)
	}
	if err := limits.Check(limits.DecoderWindow, "bytes of window", window, s.limits.DecoderWindow); err != nil {
		return err
	}
	bound, scanErr := skipZstdBlocks(s)
	if header.HasCheckSum && scanErr == nil {
		scanErr = s.skip(4)
	}
	if header.HasFCS && scanErr == nil && header.FrameContentSize > uint64(bound) {
		return errorAt(start, "the frame declares more content than its blocks can hold")
	}
	// The library allocates the declared window, so declare no more than the blocks can fill.
	if exponent := bits.Len64(uint64(max(bound, zstdLargestBlock))); !header.SingleSegment && window > 1<<exponent {
		raw, window = bytes.Clone(raw), 1<<exponent
		raw[5] = byte(exponent-10) << 3
	}
	body := start + int64(len(raw))
	frame := part.Concat(part.FromBytes(raw), part.Window(s.src, body, s.end-body))
	return cmp.Or(s.locate(start, runZstd(w, frame, window > 32<<20)), scanErr)
}

func describeZstd(s *stream, header *zstd.Header, window int64) {
	s.setting("checksum", either(header.HasCheckSum, "XXH64", "none"))
	s.add(part.Property("size in header", part.Encoding, either(header.HasFCS, "yes", "no")).
		Advise("Give zstd its input in the same way in every build: always a file, or always a pipe."))
	role := part.Encoding
	if header.HasFCS {
		role = part.Derived // an encoder that knows the size shrinks the window to fit
	}
	s.add(part.Property("window", role, byteSize(window)).
		Advise("Give zstd the same level in every build, and unset ZSTD_CLEVEL."))
}

// ZstdFrameSize measures the frame that src starts with, without decoding it.
func ZstdFrameSize(src part.Blob) (int64, error) {
	s := &stream{src: src}
	var header zstd.Header
	if err := header.Decode(s.peek(zstd.HeaderMaxSize)); err != nil {
		return 0, s.locate(0, err)
	}
	s.end = int64(header.HeaderSize)
	_, err := skipZstdBlocks(s)
	if header.HasCheckSum && err == nil {
		err = s.skip(4)
	}
	return s.end, err
}

// skipZstdBlocks moves past a frame's blocks (3.1.1.2), and returns the most that they can hold.
func skipZstdBlocks(s *stream) (bound int64, err error) {
	const runLength, compressed = 1, 2
	for last := false; !last && err == nil; {
		var header []byte
		if header, err = s.next(3); err != nil {
			break
		}
		size := int64(header[0]>>3) | int64(header[1])<<5 | int64(header[2])<<13
		last = header[0]&1 != 0
		switch header[0] >> 1 & 3 {
		case runLength:
			bound, size = bound+size, 1
		case compressed:
			bound += zstdLargestBlock
		default:
			bound += size
		}
		err = s.skip(size)
	}
	return bound, err
}

func runZstd(w io.Writer, frame part.Blob, frugal bool) (err error) {
	pool := &zstdDecoders
	if frugal {
		pool = &frugalZstdDecoders
	}
	decoder, found := pool.Get().(*zstd.Decoder)
	if !found {
		decoder, err = zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecoderLowmem(frugal),
			zstd.WithDecoderMaxWindow(1<<41), zstd.WithDecoderMaxMemory(1<<62))
		if err != nil {
			return err
		}
	}
	defer pool.Put(decoder)
	if err = decoder.Reset(part.NewReader(frame)); err == nil {
		_, err = decoder.WriteTo(w)
	}
	return cmp.Or(err, decoder.Reset(nil))
}
