package gpu

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"regexp"
	"strings"
	"sync"

	"github.com/zeebo/xxh3"

	"bindiff/extract/internal/program"
	"bindiff/internal/elftext"
	"bindiff/internal/limits"
	"bindiff/internal/part"
)

// PTX is NVIDIA's assembly language. It is compared kernel by kernel.
var PTX = part.Format{
	Name:    "ptx",
	Summary: "NVIDIA PTX assembly: the text of each kernel",
	Sniff:   sniffPTX,
	Open:    openPTX,
	Textual: true,
}

// sniffPTX looks for the two directives that must come first (PTX ISA, "PTX Module Directives").
func sniffPTX(head []byte, _ part.Blob) bool {
	expected := []string{".version ", ".target "}
	for line := range bytes.Lines(bytes.TrimPrefix(head, []byte("\ufeff"))) {
		if line = bytes.TrimSpace(line); len(line) == 0 || bytes.HasPrefix(line, []byte("//")) {
			continue
		}
		if !bytes.HasPrefix(line, []byte(expected[0])) {
			return false
		}
		if expected = expected[1:]; len(expected) == 0 {
			return true
		}
	}
	return false
}

// maxPTXPadding is how many NULs can follow the text in a fat binary: a terminator and alignment.
const maxPTXPadding = 16

func openPTX(blob part.Blob, env part.Env) (*part.Opened, error) {
	tail, err := part.Read(blob, max(0, blob.Size()-maxPTXPadding), min(blob.Size(), maxPTXPadding))
	if err != nil {
		return nil, err
	}
	text := part.Window(blob, 0, blob.Size()-int64(len(tail)-len(bytes.TrimRight(tail, "\x00"))))
	p := part.Part{Key: "PTX", Reads: part.Whole(text), Shows: part.Whole(text)}
	if env.Raw() {
		p.Role, p.Text = part.Code, func() io.Reader { return part.NewReader(text) }
	} else {
		p.Records = func() (*part.Records, error) { return ptxRecords(text, env.Limits()) }
	}
	return &part.Opened{Code: part.Processor, Parts: []part.Part{p}}, nil
}

// A ptxPiece is a run of lines: one function's definition, or what stands between two.
type ptxPiece struct {
	name   string
	at     part.Extent
	digest uint64
}

var ptxFunction = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:\.(?:visible|weak|extern)\s+)?\.(entry|func)\s+(?:\.attribute\(.*?\)+\s*)?(?:\([^)]*\)\s*)?([\w$%]+)`)
})

// A ptxSplitter sorts lines into kernels, other functions and the rest. Compilers start a function
// in the first column and end it there, with "}" or, if it is only declared, with ";".
type ptxSplitter struct {
	kernels, functions, rest []ptxPiece

	current ptxPiece
	into    *[]ptxPiece
	hash    xxh3.Hasher
	depth   int // of braces in the current function
}

func (s *ptxSplitter) cut(name string, into *[]ptxPiece) {
	if s.current.at.Len > 0 {
		s.current.digest = s.hash.Sum64()
		*s.into = append(*s.into, s.current)
	}
	s.current, s.into, s.depth = ptxPiece{name: name, at: part.Extent{Off: s.current.at.End()}}, into, 0
	s.hash.Reset()
}

func (s *ptxSplitter) add(line []byte) {
	if s.into == &s.rest && line[0] == '.' {
		if match := ptxFunction().FindSubmatch(line); match != nil && string(match[1]) == "entry" {
			s.cut(string(match[2]), &s.kernels)
		} else if match != nil {
			s.cut(string(match[2]), &s.functions)
		}
	}
	_, _ = s.hash.Write(line)
	s.current.at.Len += int64(len(line))
	if s.into == &s.rest {
		return
	}
	code, _, _ := bytes.Cut(line, []byte("//"))
	s.depth += bytes.Count(code, []byte("{")) - bytes.Count(code, []byte("}"))
	if s.depth <= 0 && bytes.ContainsAny(code, "};") {
		s.cut("after "+s.current.name, &s.rest)
	}
}

func ptxRecords(text part.Blob, l limits.Limits) (*part.Records, error) {
	s := &ptxSplitter{}
	s.cut("start", &s.rest)
	lines := part.NewReader(text)
	for {
		line, err := lines.ReadSlice('\n')
		if len(line) > 0 {
			s.add(line)
		}
		if errors.Is(err, io.EOF) {
			break
		}
		if err == nil || errors.Is(err, bufio.ErrBufferFull) {
			err = limits.Check(limits.Members, "functions", int64(len(s.kernels)+len(s.functions)), l.Members)
		}
		if err != nil {
			return nil, err
		}
	}
	s.cut("", nil)
	return &part.Records{Tables: []part.Table{
		ptxTable(text, s.kernels, part.Table{Key: "kernels", Noun: "kernel", Role: part.Code, Reordered: part.CodeOrder, Display: part.Separate}),
		ptxTable(text, s.functions, part.Table{Key: "functions", Noun: "function", Role: part.Code, Reordered: part.CodeOrder, Display: part.Separate}),
		ptxTable(text, s.rest, part.Table{Key: "directives", Noun: "group of directives"}),
	}}, nil
}

func ptxTable(text part.Blob, pieces []ptxPiece, t part.Table) part.Table {
	t.Len = len(pieces)
	t.Record = func(i int) part.Record {
		return part.Record{Key: program.StableName(pieces[i].name), Digest: pieces[i].digest, Place: uint64(i)}
	}
	t.Title = func(i int) string { return elftext.Demangle(pieces[i].name) }
	t.Rows = func(i int, _ func(part.Ref) string) part.Rows {
		return func(yield func(part.Row, error) bool) {
			lines := part.NewReader(part.Window(text, pieces[i].at.Off, pieces[i].at.Len))
			for {
				line, err := lines.ReadSlice('\n')
				if len(line) > 0 && !yield(ptxRow(strings.TrimSuffix(string(line), "\n")), nil) || err == io.EOF {
					return
				}
				if err != nil && !errors.Is(err, bufio.ErrBufferFull) {
					yield(part.Row{}, err)
					return
				}
			}
		}
	}
	return t
}

// ptxRow marks the lines in which the compiler names itself, and the IDs that it puts in names.
func ptxRow(line string) part.Row {
	for _, prefix := range []string{".version ", "// Compiler Build ID: ", "// Cuda compilation tools, ", "// Based on "} {
		if value, ok := strings.CutPrefix(line, prefix); ok {
			return part.Keyed(prefix).Add(prefix).Mark(part.Producer, value)
		}
	}
	return program.MarkName(part.Row{}, line)
}
