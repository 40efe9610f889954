package pdf

import (
	"bytes"
	"encoding/hex"
	"regexp"
	"strconv"
)

// A Type 1 font is PostScript whose second half is encrypted, and holds each glyph's outline and the
// subroutines that outlines share (Adobe Type 1 Font Format, chapters 2 and 7).

// A fontItem is a piece of a font that does not depend on which other glyphs a subset has.
type fontItem struct {
	name string
	data []byte
}

var (
	encodingLine = regexp.MustCompile(`(?m)^dup ([0-9]+) ?(/[^ ]+) put\r?\n`)
	// outlineStart is "dup 5 12 RD " or "/comma 72 RD ", before that many bytes.
	outlineStart = regexp.MustCompile(`(dup [0-9]+|/[^ \r\n/]+) ([0-9]{1,6}) (?:RD|-\|) `)
	outlineEnd   = regexp.MustCompile(`^ ?(?:NP|ND|\||\|-|noaccess put|noaccess def)[\r\n]`)
	itemCount    = regexp.MustCompile(`(/Subrs|/CharStrings) [0-9]+`)
)

// type1Items takes a font apart into its codes, glyphs, subroutines and the rest. It returns nil for
// any other kind of font.
func type1Items(program []byte) (items []fontItem) {
	clearText, encrypted, found := bytes.Cut(program, []byte("currentfile eexec"))
	if !found {
		return nil
	}
	private, trailer := decryptPrivate(bytes.TrimLeft(encrypted, " \r\n"))
	for _, line := range encodingLine.FindAllSubmatch(clearText, -1) {
		items = append(items, fontItem{"code " + string(line[1]), line[2]})
	}
	rest := encodingLine.ReplaceAll(clearText, nil)
	for {
		at := outlineStart.FindSubmatchIndex(private)
		if at == nil {
			break
		}
		size, _ := strconv.Atoi(string(private[at[4]:at[5]]))
		name, end := string(private[at[2]:at[3]]), min(at[1]+size, len(private))
		if outline := decrypt(private[at[1]:end], outlineKey); !isStub(name, outline) {
			items = append(items, fontItem{name, outline})
		}
		rest, private = append(rest, private[:at[0]]...), private[end:]
		private = private[len(outlineEnd.Find(private)):]
	}
	rest = itemCount.ReplaceAll(append(rest, private...), []byte("$1"))
	return append(items, fontItem{"dictionaries", append(rest, trailer...)})
}

// isStub matches a subroutine that only returns, which stands in for one that the subset does not use.
func isStub(name string, outline []byte) bool { return name[0] != '/' && string(outline) == "\x0b" }

// decryptPrivate returns the encrypted half, which may be written in hex, and the text after it.
func decryptPrivate(text []byte) (private, trailer []byte) {
	data, ends := text, []int(nil) // ends is where in text each byte of hex ends
	if _, err := hex.DecodeString(string(text[:min(4, len(text))])); err == nil {
		data, ends = unhex(text)
	}
	private = decrypt(data, privateKey)
	const last = "closefile"
	if at := bytes.LastIndex(private, []byte(last)); at >= 0 {
		private = private[:min(at+len(last)+1, len(private))]
	}
	end := min(len(private)+randomBytes, len(data))
	if ends != nil && end > 0 {
		end = ends[end-1]
	}
	return private, bytes.TrimLeft(text[end:], "\r\n")
}

// unhex decodes lines of hex, up to anything else.
func unhex(text []byte) (data []byte, ends []int) {
	for at := 0; at+2 <= len(text); {
		if text[at] == '\n' || text[at] == '\r' {
			at++
			continue
		}
		longer, err := hex.AppendDecode(data, text[at:at+2])
		if err != nil {
			break
		}
		at += 2
		data, ends = longer, append(ends, at)
	}
	return data, ends
}

const (
	privateKey  = 55665
	outlineKey  = 4330
	randomBytes = 4 // that encrypted data starts with
)

func decrypt(data []byte, key uint16) []byte {
	plain := make([]byte, len(data))
	for i, b := range data {
		plain[i], key = b^byte(key>>8), (uint16(b)+key)*52845+22719
	}
	return plain[min(randomBytes, len(plain)):]
}
