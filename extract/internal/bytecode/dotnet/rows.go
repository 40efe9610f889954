package dotnet

import (
	"encoding/binary"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"bindiff/extract/internal/kit/cursor"
	"bindiff/extract/internal/kit/sheet"
	"bindiff/internal/part"
)

// A view shows the rows of metadata as a tree.
type view struct {
	*metadata
	blobRole part.Role // of a blob that is shown as hex
	// special returns the text of a column that is more than its type says, as in "Module.Mvid". The
	// column is left out if that is empty.
	special func(t token, column string) (text string, field part.Field, ok bool)
	// below writes whatever a row points at outside the metadata.
	below func(s *sheet.Sheet, t token)
}

// rowRoles are for the tables whose rows hold nothing for the text rules to explain.
var rowRoles = map[int]part.Role{tMethodDef: part.Code, tParam: part.Code, tAssemblyRef: part.Content}

// write shows a row and those under it, but for methods, which are records of their own.
func (v *view) write(s *sheet.Sheet, t token) {
	l := &layouts()[t.table()]
	row := part.Row{Text: l.name}
	for i, col := range l.columns {
		text, field, ok := v.special(t, l.name+"."+col.name)
		if !ok {
			text, field = v.column(t, i)
		}
		switch {
		case text == "":
		case field.Role == part.Plain:
			row = row.Add(" " + col.name + "=" + text)
		default:
			row = row.Add(" "+col.name+"=").MarkField(field, text)
		}
	}
	if role, ok := rowRoles[t.table()]; ok && !slices.ContainsFunc(row.Fields, func(f part.Field) bool { return f.Address }) {
		row = part.Row{}.Mark(role, row.Text)
	}
	s.Put(row)
	s.Nest(func() {
		for _, child := range v.children[t] {
			if child.table() != tMethodDef {
				v.write(s, child)
			}
		}
		v.below(s, t)
	})
}

func (v *view) column(t token, i int) (string, part.Field) {
	col, cell := layouts()[t.table()].columns[i], v.cell(t, i)
	switch {
	case col.kind == run, col.kind == owner && v.has(token(cell)), cell == 0 && col.kind > long:
		return "", part.Field{}
	case col.kind <= long && strings.HasSuffix(col.name, "Flags"):
		return fmt.Sprintf("%#x", cell), part.Field{}
	case col.kind <= long:
		return strconv.FormatUint(uint64(cell), 10), part.Field{}
	case col.kind == stringIndex:
		return strconv.Quote(v.text(cell)), part.Field{}
	case col.kind == guidIndex:
		return v.guid(cell), part.Field{Role: v.blobRole}
	case col.name == "Signature":
		return strings.TrimPrefix(v.signature(t, v.name), ": "), part.Field{}
	case col.kind == blobIndex:
		return fmt.Sprintf("%x", v.blob(cell)), part.Field{Role: v.blobRole}
	}
	return v.name(token(cell)), part.Field{}
}

// shownWhereUsed are the tables whose rows mean nothing but what their names say.
var shownWhereUsed = map[int]bool{tTypeRef: true, tMemberRef: true, tStandAloneSig: true, tTypeSpec: true, tMethodSpec: true}

// writeOthers shows the rows that belong to no type.
func (v *view) writeOthers(s *sheet.Sheet) error {
	for table, l := range layouts() {
		if table == tTypeDef || table == tMethodDef || strings.HasSuffix(l.name, "Ptr") {
			continue
		}
		for _, t := range v.rows(table) {
			_, owned := v.parents[t]
			if !owned && (!shownWhereUsed[table] || len(v.children[t]) > 0) {
				v.write(s, t)
			}
		}
	}
	return nil
}

// attributeValue shows the strings that a custom attribute's arguments start with (II.23.3), which
// hold versions, revisions and dates, and the rest as hex.
func (m *metadata) attributeValue(t token) string {
	const prolog, void, null = 1, 0x01, 0xff
	data := m.blob(m.get(t, "Value"))
	constructor, c := token(m.get(t, "Type")), cursor.Little(data)
	if !m.has(constructor) || c.U16() != prolog {
		return fmt.Sprintf("%x", data)
	}
	parameters := cursor.Little(m.blob(m.get(constructor, "Signature"))).At(1)
	count, texts := compressed(parameters), ""
	for ok := parameters.U8() == void; ok && count > 0 && len(texts) < longestName; count-- {
		trial := c.Fork()
		if ok = parameters.U8() == elementString && trial.At(trial.Pos()).U8() != null; ok {
			text := trial.Bytes(compressed(trial))
			if ok = trial.OK(); ok {
				c, texts = trial, texts+strconv.Quote(string(text))+" "
			}
		}
	}
	return fmt.Sprintf("(%s%x)", texts, c.Rest())
}

func (m *metadata) constantValue(t token) string {
	data := m.blob(m.get(t, "Value"))
	if m.get(t, "Type") == elementString {
		return sheet.UTF16(data, binary.LittleEndian)
	}
	return fmt.Sprintf("(%x)", data)
}
