package pdf

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"bindiff/extract/internal/kit/cursor"
	"bindiff/extract/internal/kit/sheet"
	"bindiff/internal/part"
)

// PostScript is a document from groff or dvips, which cut their text into pieces for kerning. A page
// is a program, and these two always use the same few procedures. Any other PostScript is text.
var PostScript = part.Format{
	Name:    "postscript",
	Summary: "PostScript from groff or dvips: the text of each page, apart from its drawing and fonts",
	Sniff: func(head []byte, _ part.Blob) bool {
		return bytes.HasPrefix(head, []byte("%!PS-Adobe-")) && creatorOf(head) != ""
	},
	Open:    openPostScript,
	Textual: true,
}

// creatorOf returns "groff", "dvips" or nothing.
func creatorOf(head []byte) string {
	_, creator, _ := bytes.Cut(head[:min(len(head), part.HeadSize)], []byte("\n%%Creator: "))
	for name := range dialects {
		if bytes.HasPrefix(creator, []byte(name)) {
			return name
		}
	}
	return ""
}

// A dialect sets the text of one procedure call, and reports whether it was one that only does that.
type dialect func(t *postScriptText, operator byte, operands []value) bool

var dialects = map[string]dialect{"groff": setGroff, "dvips": setDvips}

type postScriptText struct {
	typesetter
	gap  float64 // groff: since the last letter
	step float64 // dvips: the last step to the right, which later ones repeat
}

func (t *postScriptText) addCodes(data []byte) {
	text, _ := (&characterMap{}).decode(data)
	t.add(text)
}

// setGroff knows the procedures A to T, in fours: they show a string after no move, a move along
// the line, across it, along and across, and to a point. Within each four, the second widens spaces
// by a number before the string, the third all letters, and the fourth both. groff uses these to
// make a kern of a space, and a space of a gap between letters.
func setGroff(t *postScriptText, operator byte, operands []value) bool {
	const spaceWidth, narrowestSpace = 2.5, 1.5 // points, in a font of 10
	text := slices.IndexFunc(operands, func(v value) bool { return v.text[0] == '(' })
	if operator < 'A' || operator > 'T' || text < 0 {
		return false
	}
	switch move := (operator - 'A') / 4; move {
	case 1:
		t.gap += realFromEnd(operands, 1)
	case 2, 3:
		t.endLine()
	case 4:
		t.moveTo(realFromEnd(operands, 1))
		t.gap = spaceWidth
	}
	var afterSpace, afterLetter float64
	if (operator-'A')&1 != 0 {
		afterSpace = realFromEnd(operands[:min(text, 1)], 1)
	}
	if (operator-'A')&2 != 0 {
		afterLetter = realFromEnd(operands[:text], 1)
	}
	data, _ := stringBytes(operands[text].text)
	for letter := range slices.Chunk(data, 1) {
		if letter[0] == ' ' {
			t.gap += spaceWidth + afterSpace + afterLetter
			continue
		}
		if t.gap > narrowestSpace {
			t.space()
		}
		t.addCodes(letter)
		t.gap = afterLetter
	}
	return true
}

// setDvips knows the procedures a to y. They show a string, if there is one, and then move: a and y
// to a point, b and w by a step, c to k by about the last step, l to t by a kern, x across the line.
func setDvips(t *postScriptText, operator byte, operands []value) bool {
	const narrowestSpace = 12 // pixels, at 600 to the inch
	if operator < 'a' || operator > 'y' || operator == 'u' || operator == 'v' {
		return false
	}
	if len(operands) > 0 && operands[0].text[0] == '(' {
		data, _ := stringBytes(operands[0].text)
		t.addCodes(data)
	}
	if operator == 'b' {
		t.step = realFromEnd(operands, 1)
	}
	switch {
	case operator == 'a', operator == 'y':
		t.moveTo(realFromEnd(operands, 1))
		t.space()
	case operator >= 'b' && operator <= 'k' && t.step > narrowestSpace, operator == 'w' && realFromEnd(operands, 1) > narrowestSpace:
		t.space()
	}
	return true
}

type postScript struct {
	set     dialect
	program [][]byte // the lines that are in no page or font
	pages   []part.Extent
	fonts   []part.Extent
	metrics []part.Extent // dvips: the widths of the glyphs in use
}

// fontDefinition is how dvips ends the widths of a font.
var fontDefinition = regexp.MustCompile(`([0-9.]+)\s+/(\S+)\s+rf`)

func openPostScript(blob part.Blob, env part.Env) (*part.Opened, error) {
	data, err := part.ReadAll(blob, env)
	if err != nil {
		return nil, err
	}
	creator := creatorOf(data)
	ps := &postScript{set: dialects[creator]}
	if env.Raw() {
		return &part.Opened{}, nil // compared as text
	}
	if err := ps.split(data, cursor.NewBudget(env.Limits())); err != nil {
		return nil, err
	}
	parts := []part.Part{{Key: "program", Rows: sheet.Rows(env, func(s *sheet.Sheet) error {
		for _, line := range ps.program {
			s.Add(string(bytes.TrimSuffix(line, []byte("\n"))))
		}
		for _, at := range ps.metrics {
			for _, font := range fontDefinition.FindAllSubmatch(data[at.Off:at.End()], -1) {
				s.Addf("font %s at size %s", font[2], font[1])
			}
		}
		return nil
	})}}
	for i, at := range ps.pages {
		content, key := data[at.Off:at.End()], "page "+strconv.Itoa(i+1)
		view := func(text bool) part.Rows {
			return sheet.Rows(env, func(s *sheet.Sheet) error { return ps.writePage(s, content, text) })
		}
		parts = append(parts,
			part.Part{Key: key + " text", Command: "ps2ascii {}", Reads: []part.Extent{at}, Rows: view(true)},
			part.Part{Key: key + " drawing", Reads: []part.Extent{at}, Role: part.Content, Rows: view(false)})
	}
	var subsets []subset
	for _, at := range ps.fonts {
		subsets = append(subsets, type1Subset(data[at.Off:at.End()]))
	}
	parts = append(parts, subsetsPart(env, subsets), sheet.Layout(env, blob, part.Whole(blob), "spacing and setting of the text", ""))
	return &part.Opened{Generator: creator, Parts: parts}, nil
}

// split finds pages and fonts by the comments of the Document Structuring Conventions. Comments
// themselves, which hold the dates, stay in the program.
func (ps *postScript) split(data []byte, budget cursor.Budget) error {
	var open *[]part.Extent // whose last extent is growing
	var off int64
	for line := range bytes.Lines(data) {
		starts := func(comment string) bool { return bytes.HasPrefix(line, []byte(comment)) }
		off += int64(len(line))
		switch {
		case starts("%%Page:"):
			open, ps.pages = &ps.pages, append(ps.pages, part.Extent{Off: off})
		case starts("%%BeginFont:") && open == nil:
			open, ps.fonts = &ps.fonts, append(ps.fonts, part.Extent{Off: off})
		case open == nil && bytes.Contains(line, []byte("@start /F")):
			before, _, _ := bytes.Cut(line, []byte("@start /F"))
			open, ps.metrics = &ps.metrics, append(ps.metrics, part.Extent{Off: off - int64(len(line)), Len: int64(len(line))})
			line = before
		case starts("%%Trailer"), starts("%%EndFont") && open == &ps.fonts, starts("%%EndProlog") && open == &ps.metrics:
			open = nil
		case open != nil:
			(*open)[len(*open)-1].Len += int64(len(line))
			if open == &ps.fonts || !starts("%") {
				continue
			}
		}
		ps.program = append(ps.program, line)
		if err := budget.Spend(1); err != nil {
			return err
		}
	}
	return nil
}

// type1Subset knows a font by its name and the lines of its encoding, which dvips cuts to the glyphs in use.
func type1Subset(program []byte) subset {
	name, glyphs := "font", sha256.New()
	for line := range bytes.Lines(program) {
		if words := strings.Fields(string(line[:min(len(line), 100)])); len(words) > 1 && words[0] == "/FontName" {
			name = strings.TrimPrefix(words[1], "/")
		} else if len(words) > 1 && words[0] == "dup" {
			glyphs.Write(line)
		}
	}
	return subset{name: name, key: fmt.Sprintf("%s with glyphs %.6x", name, glyphs.Sum(nil)), program: func() ([]byte, error) { return program, nil }}
}

// writePage shows either the text of a page or all its other calls.
func (ps *postScript) writePage(s *sheet.Sheet, content []byte, text bool) error {
	t, p := &postScriptText{}, newParser(content)
	if text {
		t.s = s
	}
	var operands []value
	for token := p.token(); token != ""; token = p.token() {
		switch {
		case token[0] == '%': // shown in the program
			continue
		case !isOperator(token) && len(operands) < mostOperands:
			operands = append(operands, value{text: token})
			continue
		case len(token) == 1 && ps.set(t, token[0], operands):
		case !text:
			s.Add(operationText(token, operands))
		}
		operands = operands[:0]
	}
	if t.endLine(); len(operands) > 0 && !text {
		s.Add(operationText("", operands))
	}
	return p.Err()
}
