package program

import (
	"bindiff/internal/elftext"
	"bindiff/internal/part"
)

// An Entry is an address that leads into the program from outside: where it starts, or an export.
type Entry struct {
	Name string
	Addr uint64
}

// EntryTable lists the code that the loader runs. Its addresses change with the layout, and so are
// compared by what lies there.
func (l *Layout) EntryTable(entries []Entry) part.Table {
	table := part.Table{Key: "entry points", Noun: "entry point", Command: "readelf --wide --file-header {}"}
	return l.leadingTo(table, len(entries), func(i int) Entry { return entries[i] })
}

// ExportTable lists what each of n exported functions and objects is. Another view shows their names.
func (l *Layout) ExportTable(n int, at func(i int) Entry) part.Table {
	return l.leadingTo(part.Table{
		Key: "targets of exports", Noun: "export", Origin: part.FromLinker, Display: part.ChangesOnly, Command: "readelf --wide --symbols {}",
	}, n, at)
}

func (l *Layout) leadingTo(table part.Table, n int, at func(i int) Entry) part.Table {
	table.Len, table.Role = n, part.Content
	table.Record = func(i int) part.Record {
		entry := at(i)
		return part.Record{Key: entry.Name, Refs: []part.Ref{l.Ref(entry.Addr)}}
	}
	table.Rows = func(i int, name func(part.Ref) string) part.Rows {
		entry := at(i)
		return part.RowsOf(part.Property(elftext.Demangle(entry.Name), part.Content, name(l.Ref(entry.Addr))))
	}
	return table
}
