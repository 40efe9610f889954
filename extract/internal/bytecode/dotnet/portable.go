package dotnet

import (
	"bytes"
	"encoding/hex"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"bindiff/extract/internal/kit/cursor"
	"bindiff/extract/internal/kit/sheet"
	"bindiff/internal/part"
)

// PortablePDB is the debug information of .NET, which is metadata with tables of its own.
var PortablePDB = part.Format{
	Name:    "portable-pdb",
	Summary: "portable PDB of .NET: source files, lines, scopes, Source Link and compiler options",
	Sniff: func(head []byte, _ part.Blob) bool {
		return bytes.HasPrefix(head, []byte(metadataMagic)) && bytes.Contains(head[:min(len(head), 256)], []byte("#Pdb\x00"))
	},
	Open: openPortable,
}

// Kinds of CustomDebugInformation.
const (
	sourceLink         = "CC110556-A091-4D38-9FEC-25AB9A351A6A"
	compilationOptions = "B5FEEC05-8CD0-4A83-96DA-466284BB4BD8"
	metadataReferences = "7E4D4708-096E-4C5C-AEDA-CB10BA6A740D"
)

const tCustomDebugInformation = 0x37

func openPortable(blob part.Blob, env part.Env) (*part.Opened, error) {
	data, err := part.ReadAll(blob, env)
	if err != nil {
		return nil, err
	}
	m, err := readMetadata(data, cursor.NewBudget(env.Limits()))
	if err != nil {
		return nil, err
	}
	if m.pdbID == nil {
		return nil, errors.New("the stream #Pdb is missing")
	}
	v := &view{metadata: m, blobRole: part.DebugInfo, special: m.debugColumn, below: m.writeCustom}
	return &part.Opened{ID: hex.EncodeToString(m.pdbID[:16]), Generator: m.compiler(), Parts: []part.Part{
		{Key: "header", Rows: part.RowsOf(
			part.Property("version", part.Producer, strconv.Quote(m.version)),
			part.Property("PDB GUID", part.BuildID, guidText(m.pdbID)),
			part.Property("stamp", part.BuildID, fmt.Sprintf("%x", m.pdbID[16:20])),
			part.Property("entry point", part.DebugInfo, fmt.Sprintf("%x", m.pdbID[20:])))},
		{Key: "tables", Role: part.DebugText, Rows: sheet.Rows(env, v.writeOthers)},
		sheet.Layout(env, blob, part.Whole(blob), "heaps and offsets", ""),
	}}, nil
}

func (m *metadata) compiler() string {
	for _, t := range m.rows(tCustomDebugInformation) {
		if m.guid(m.get(t, "Kind")) == compilationOptions {
			_, rest, _ := bytes.Cut(m.blob(m.get(t, "Value")), []byte("compiler-version\x00"))
			version := rest[:max(0, bytes.IndexAny(rest, "\x00+-"))]
			return strings.TrimSpace("Roslyn " + sheet.Abridge(string(version), 32))
		}
	}
	return ".NET compiler"
}

func (m *metadata) debugColumn(t token, column string) (text string, field part.Field, ok bool) {
	switch column {
	case "Document.Name":
		return m.name(t), field, true
	case "MethodDebugInformation.Document": // by number, so that a path is shown once
		return strconv.Itoa(token(m.get(t, "Document")).row()), part.Field{Role: part.DebugInfo}, true
	case "ImportScope.Imports":
		return m.imports(m.blob(m.get(t, "Imports"))), field, true
	case "CustomDebugInformation.Value":
		return "", field, true
	}
	return "", field, false
}

// importOperands gives what follows each kind of import: b is a blob that holds a name, n a number.
var importOperands = [...]string{1: "b", "nb", "n", "bb", "b", "bn", "bb", "bnb", "bn"}

func (m *metadata) imports(data []byte) string {
	var text strings.Builder
	for c := cursor.Little(data); c.More() && text.Len() < 64*longestName; {
		kind := compressed(c)
		if kind == 0 || kind >= len(importOperands) {
			return hex.EncodeToString(data)
		}
		fmt.Fprintf(&text, "(%d", kind)
		for _, operand := range importOperands[kind] {
			if n := compressed(c); operand == 'b' {
				fmt.Fprintf(&text, " %q", m.blob(uint32(n)))
			} else {
				fmt.Fprintf(&text, " %d", n)
			}
		}
		text.WriteString(")")
	}
	return text.String()
}

func (m *metadata) writeCustom(s *sheet.Sheet, t token) {
	if t.table() != tCustomDebugInformation {
		return
	}
	data := m.blob(m.get(t, "Value"))
	switch c := cursor.Little(data); m.guid(m.get(t, "Kind")) {
	case sourceLink:
		for line := range strings.SplitSeq(string(data), "\n") {
			s.Add(line)
		}
	case compilationOptions:
		for c.More() {
			s.Put(part.Property(string(c.CString()), part.Producer, string(c.CString())))
		}
	case metadataReferences:
		const flagsTimeAndSize, guid = 9, 16
		for c.More() {
			name := fmt.Sprintf("reference %q%s", c.CString(), c.CString())
			s.Put(part.Property(name, part.BuildID, fmt.Sprintf("%x %s", c.Bytes(flagsTimeAndSize), guidText(c.Bytes(guid)))))
		}
	default:
		s.Hex(part.DebugInfo, data)
	}
}
