package report

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// A diffLifter takes the "unified_diff" strings out of a JSON report and leaves a number in the
// place of each. One of them can be larger than memory allows, and JSON libraries hold a whole
// string several times over.
type diffLifter struct {
	in       *bufio.Reader
	consumed int64 // bytes of input
	skeleton []byte
	texts    spool
	diffs    []liftedDiff
}

type liftedDiff struct {
	start, size    int64 // in texts
	added, removed int64
	// Where the diff ends in the skeleton and in the input, to translate the offset of an error.
	skeletonEnd, inputEnd int64
}

func newDiffLifter(r io.Reader) *diffLifter {
	return &diffLifter{in: bufio.NewReaderSize(r, 16<<10)}
}

// lift returns the input without its diffs. It leaves the syntax outside them to the JSON decoder.
func (l *diffLifter) lift() ([]byte, error) {
	if head, _ := l.in.Peek(3); string(head) == "\ufeff" {
		l.skip(3)
		l.skeleton = append(l.skeleton, "   "...)
	}
	inString, escaped := false, false
	for {
		window, err := l.window()
		if errors.Is(err, io.EOF) {
			return l.skeleton, nil
		} else if err != nil {
			return nil, err
		}
		if l.consumed == 0 && !strings.ContainsRune("{ \t\r\n", rune(window[0])) {
			return nil, fmt.Errorf("not a JSON report: it starts with %q", window[:min(len(window), 12)])
		}
		n, atDiff := 0, false
		for ; n < len(window) && !atDiff; n++ {
			switch c := window[n]; {
			case escaped:
				escaped = false
			case c == '\\':
				escaped = inString
			case c == '"' && !inString && endsInDiffKey(l.skeleton):
				atDiff = true
				continue
			case c == '"':
				inString = !inString
			case c-'0' < 10 && !inString && endsInDiffKey(l.skeleton):
				return nil, fmt.Errorf(`not a report: "unified_diff" at byte %d is a number`, l.consumed+int64(n))
			}
			l.skeleton = append(l.skeleton, window[n])
		}
		l.skip(n)
		if atDiff {
			if err := l.liftString(); err != nil {
				return nil, err
			}
		}
	}
}

func endsInDiffKey(text []byte) bool {
	const space = " \t\r\n"
	text, colon := bytes.CutSuffix(bytes.TrimRight(text, space), []byte(":"))
	text, key := bytes.CutSuffix(bytes.TrimRight(text, space), []byte(`"unified_diff"`))
	return colon && key && !bytes.HasSuffix(text, []byte(`\`))
}

// liftString decodes a string, whose opening quote has been read, into the spool.
func (l *diffLifter) liftString() error {
	diff := liftedDiff{start: l.texts.size()}
	last := byte('\n')
	write := func(text []byte) {
		if len(text) == 0 {
			return
		}
		if last == '\n' && text[0] == '+' {
			diff.added++
		} else if last == '\n' && text[0] == '-' {
			diff.removed++
		}
		last = text[len(text)-1]
		l.texts.write(text)
	}
	for {
		window, err := l.window()
		if errors.Is(err, io.EOF) {
			return fmt.Errorf("the report is cut short: it ends inside a diff, at byte %d", l.consumed)
		} else if err != nil {
			return err
		}
		n := 0
		for n < len(window) && window[n] != '"' && window[n] != '\\' {
			n++
		}
		write(window[:n])
		l.skip(n)
		if n == len(window) {
			continue
		}
		if window[n] == '"' {
			break
		}
		r, err := l.escape()
		if err != nil {
			return err
		}
		var encoded [utf8.UTFMax]byte
		write(utf8.AppendRune(encoded[:0], r))
	}
	l.skip(1)
	if last != '\n' {
		write([]byte("\n"))
	}
	l.skeleton = strconv.AppendInt(l.skeleton, int64(len(l.diffs)), 10)
	diff.size, diff.skeletonEnd, diff.inputEnd = l.texts.size()-diff.start, int64(len(l.skeleton)), l.consumed
	l.diffs = append(l.diffs, diff)
	return l.texts.err
}

// escape reads one escape sequence (RFC 8259, section 7).
func (l *diffLifter) escape() (rune, error) {
	text, _ := l.in.Peek(12)
	if len(text) >= 2 {
		if i := strings.IndexByte(`n"\/bfrt`, text[1]); i >= 0 {
			l.skip(2)
			return rune("\n\"\\/\b\f\r\t"[i]), nil
		}
	}
	first, ok := codeUnit(text)
	if !ok {
		return 0, fmt.Errorf("invalid JSON at byte %d: a broken escape in a diff", l.consumed)
	}
	second, _ := codeUnit(text[6:])
	if pair := utf16.DecodeRune(first, second); pair != utf8.RuneError {
		l.skip(12)
		return pair, nil
	}
	l.skip(6)
	return first, nil
}

func codeUnit(text []byte) (rune, bool) {
	if len(text) < 6 || text[0] != '\\' || text[1] != 'u' {
		return 0, false
	}
	unit, err := strconv.ParseUint(string(text[2:6]), 16, 16)
	return rune(unit), err == nil
}

// window returns the next bytes, at least one, without consuming them.
func (l *diffLifter) window() ([]byte, error) {
	if _, err := l.in.Peek(1); err != nil {
		return nil, err
	}
	return l.in.Peek(l.in.Buffered())
}

// skip consumes n bytes that have been peeked at.
func (l *diffLifter) skip(n int) {
	_, _ = l.in.Discard(n)
	l.consumed += int64(n)
}

// diff returns the diff with the given number, or nil if it is empty.
func (l *diffLifter) diff(number int) *Diff {
	if number < 0 || number >= len(l.diffs) || l.diffs[number].size == 0 {
		return nil
	}
	d := l.diffs[number]
	return &Diff{Text: io.NewSectionReader(&l.texts, d.start, d.size), Added: d.added, Removed: d.removed}
}

// explain words an error from decoding the skeleton in terms of the input.
func (l *diffLifter) explain(err error) error {
	if len(bytes.TrimSpace(l.skeleton)) == 0 {
		return errors.New("not a report: it is empty")
	}
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return fmt.Errorf("invalid JSON at byte %d: %w", l.inputOffset(syntax.Offset), err)
	}
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		key := wrong.Field[strings.LastIndexByte(wrong.Field, '.')+1:]
		return fmt.Errorf("not a report: unexpected %s for %q at byte %d", wrong.Value, key, l.inputOffset(wrong.Offset))
	}
	return fmt.Errorf("not a report: %w", err)
}

func (l *diffLifter) inputOffset(skeletonOffset int64) int64 {
	var lifted int64
	for _, d := range l.diffs {
		if d.skeletonEnd <= skeletonOffset {
			lifted = d.inputEnd - d.skeletonEnd
		}
	}
	return skeletonOffset + lifted
}

// spoolMemory is how many bytes a spool holds before it moves them to its file.
const spoolMemory = 8 << 20

// A spool is a growing run of bytes whose start moves to a temporary file.
type spool struct {
	file    *os.File
	spilled int64
	tail    []byte
	err     error // the first failure to write
}

func (s *spool) size() int64 { return s.spilled + int64(len(s.tail)) }

func (s *spool) write(p []byte) {
	if s.tail = append(s.tail, p...); len(s.tail) < spoolMemory {
		return
	}
	if s.file == nil && s.err == nil {
		if s.file, s.err = os.CreateTemp("", "bindiff-"); s.err == nil {
			_ = os.Remove(s.file.Name()) // Windows refuses, and leaves it to Close
		}
	}
	if s.err == nil {
		_, s.err = s.file.Write(s.tail)
	}
	s.spilled, s.tail = s.size(), s.tail[:0]
}

// ReadAt is only asked for bytes that have been written.
func (s *spool) ReadAt(p []byte, off int64) (int, error) {
	n := int(min(max(s.spilled-off, 0), int64(len(p))))
	if n > 0 {
		if read, err := s.file.ReadAt(p[:n], off); err != nil {
			return read, err
		}
	}
	return n + copy(p[n:], s.tail[max(off-s.spilled, 0):]), nil
}

func (s *spool) Close() error {
	if s.file == nil {
		return nil
	}
	err := s.file.Close()
	_ = os.Remove(s.file.Name())
	return err
}
