package diff

import (
	"bufio"
	"iter"
	"strings"

	"github.com/zeebo/xxh3"

	"bindiff/internal/part"
)

// inputWords tells the numbers that two blobs hold as text from those that a view made up, such as
// a hash, an offset or an instruction's operand. It is a set of hashes of their printable words.
type inputWords map[uint64]struct{}

// tellingLength is how much text is unlikely to be in a binary by chance. A shorter word counts
// only along with what stands before or after it.
const tellingLength = 6

func readWords(blobs [2]part.Blob) inputWords {
	words := inputWords{}
	for _, blob := range blobs {
		scanner := bufio.NewScanner(part.NewReader(blob))
		scanner.Split(scanPrintable)
		for scanner.Scan() { // after an error fewer words are known, so less is masked
			text := scanner.Text()
			for start, end := range wordsIn(text) {
				for _, spelling := range withContext(text, start, end) {
					words[xxh3.HashString(spelling)] = struct{}{}
				}
			}
		}
	}
	return words
}

// hold reports whether the input has each word of text that overlaps the range.
func (words inputWords) hold(text string, from, to int) bool {
	for start, end := range wordsIn(text) {
		found := end <= from || start >= to
		for _, spelling := range withContext(text, start, end) {
			_, known := words[xxh3.HashString(spelling)]
			found = found || known
		}
		if !found {
			return false
		}
	}
	return true
}

// withContext returns the ways to widen a word to tellingLength, as far as the text allows.
func withContext(text string, start, end int) (spellings []string) {
	missing := max(0, tellingLength-(end-start))
	for before := range missing + 1 {
		if after := missing - before; start-before >= 0 && end+after <= len(text) {
			spellings = append(spellings, text[start-before:end+after])
		}
	}
	return spellings
}

// wordsIn yields the start and end of each run of letters and digits.
func wordsIn(text string) iter.Seq2[int, int] {
	return func(yield func(int, int) bool) {
		for start := 0; start < len(text); start++ {
			end := start
			for end < len(text) && isAlphanumeric(text[end]) {
				end++
			}
			if end > start && !yield(start, end) {
				return
			}
			start = end
		}
	}
}

// scanPrintable is a bufio.SplitFunc for runs of printable ASCII of at least tellingLength. It cuts
// a run that fills the scanner's buffer.
func scanPrintable(data []byte, atEOF bool) (advance int, run []byte, err error) {
	start := 0
	for i, c := range data {
		if c >= ' ' && c <= '~' {
			continue
		}
		if i-start >= tellingLength {
			return i, data[start:i], nil
		}
		start = i + 1
	}
	if len(data) > 0 && (atEOF || len(data)-start == bufio.MaxScanTokenSize) {
		return len(data), data[start:], nil
	}
	return start, nil, nil
}

// isNumber reports whether text is only digits in any base, and what views put around them.
func isNumber(text string) bool {
	return strings.Trim(strings.ToLower(strings.TrimPrefix(text, "-")), "0123456789abcdefx#$+., ") == ""
}
