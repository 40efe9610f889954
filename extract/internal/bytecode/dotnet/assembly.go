package dotnet

import (
	"cmp"
	"fmt"
	"slices"

	"bindiff/extract/internal/kit/cursor"
	"bindiff/extract/internal/kit/sheet"
	"bindiff/internal/part"
)

// An Image is what an assembly needs to know of the PE file that holds it.
type Image struct {
	Blob          part.Blob
	Header        int64                           // the relative address of the CLI header
	Locate        func(address int64) part.Extent // the bytes from there to the end of their section
	Linker        byte                            // the major version in the optional header
	Deterministic bool                            // the debug directory says that the file's IDs are hashes
}

// An Assembly is the managed part of a PE file.
type Assembly struct {
	Views   []part.Part
	Members []part.Part
	// Claimed is what the parts show, with references resolved. The image accounts for its stored form.
	Claimed   []part.Extent
	Generator string
	OnlyIL    bool // any machine code in the file is a stub for the loader
}

type assembly struct {
	Image
	*metadata
	file     *cursor.Cursor
	resolved []part.Extent // what the views show with references resolved
	bodies   map[token]body
	initial  map[token][]byte // the data of each FieldRVA
}

// at returns a cursor at a relative address.
func (a *assembly) at(address int64) *cursor.Cursor {
	at := a.Locate(address)
	if at.Len <= 0 {
		a.file.Failf("address %#x is in no section", address)
	}
	return a.file.At(int(at.Off))
}

// directory reads an address and a size, and returns a cursor on those bytes.
func (a *assembly) directory(header *cursor.Cursor) *cursor.Cursor {
	address, size := int64(header.Uint(4)), header.U32()
	if size == 0 {
		return a.file.At(0).Sub(0)
	}
	return a.at(address).Sub(size)
}

// take returns the bytes that a cursor has left, and where they are.
func take(c *cursor.Cursor) ([]byte, part.Extent) {
	start := c.Pos()
	return c.Rest(), c.Since(start)
}

// Open reads the CLI header (II.25.3.3) and all that it leads to. After an error nothing is claimed.
func Open(image Image, env part.Env) (Assembly, error) {
	const headerSize, onlyIL, nativeEntry = 72, 0x01, 0x10
	data, err := part.ReadAll(image.Blob, env)
	if err != nil {
		return Assembly{}, err
	}
	a := &assembly{Image: image, file: cursor.Little(data), bodies: map[token]body{}, initial: map[token][]byte{}}
	header := a.at(image.Header).Sub(headerSize)
	_, headerAt := take(header.Fork())
	_, runtime := header.U32(), fmt.Sprintf("%d.%d", header.U16(), header.U16())
	root, rootAt := take(a.directory(header))
	flags, entry := header.Uint(4), token(header.Uint(4))
	resources := a.directory(header)
	_, signatureAt := take(a.directory(header))
	if !a.file.OK() {
		return Assembly{}, a.file.Err()
	}
	budget := cursor.NewBudget(env.Limits())
	if a.metadata, err = readMetadata(root, budget); err != nil {
		return Assembly{}, fmt.Errorf("metadata at offset %d: %w", rootAt.Off, err)
	}
	a.resolved = []part.Extent{headerAt, rootAt}
	a.readBodies(&budget)
	a.readInitialData()
	members := a.resourceParts(resources)
	if !a.file.OK() {
		return Assembly{}, a.file.Err()
	}
	entryPoint := part.Property("entry point", part.Content, a.name(entry))
	if flags&nativeEntry != 0 {
		entryPoint = part.Keyed("entry point").Add("entry point: ").MarkField(part.Field{Role: part.Derived, Address: true}, fmt.Sprintf("%#x", entry))
	}
	if signatureAt.Len > 0 {
		members = append(members, sheet.Stored("strong name signature", image.Blob, signatureAt, part.Signature))
	}
	for _, member := range members {
		a.resolved = append(a.resolved, member.Shows...)
	}
	headerView := part.Part{Key: ".NET header", Rows: part.RowsOf(
		part.Property("runtime", part.Producer, fmt.Sprintf("%s, %q", runtime, a.version)),
		part.Property("flags", part.Content, fmt.Sprintf("%#x", flags)),
		entryPoint)}
	return Assembly{
		Views: append([]part.Part{headerView}, a.views(env)...), Members: members, Claimed: withPadding(a.resolved, data),
		Generator: generator(image.Linker), OnlyIL: flags&onlyIL != 0,
	}, nil
}

// generator names the compiler by the linker version that it gives itself.
func generator(linker byte) string {
	const csharp, visualBasic = 48, 80
	if linker == csharp || linker == visualBasic {
		return "Roslyn"
	}
	return ".NET compiler"
}

// withPadding sorts extents, and joins those that overlap or have only alignment between them.
func withPadding(extents []part.Extent, data []byte) (joined []part.Extent) {
	const alignment = 8
	slices.SortFunc(extents, func(a, b part.Extent) int { return cmp.Compare(a.Off, b.Off) })
	for _, e := range extents {
		if len(joined) > 0 {
			last := &joined[len(joined)-1]
			if end := last.End(); e.Off <= end || e.Off-end < alignment && part.IsZero(data[end:e.Off]) {
				last.Len = max(end, e.End()) - last.Off
				continue
			}
		}
		joined = append(joined, e)
	}
	return joined
}

func (a *assembly) readBodies(budget *cursor.Budget) {
	const codeType = 3 // in ImplFlags; zero is IL
	for _, t := range a.rows(tMethodDef) {
		if address := a.get(t, "RVA"); address != 0 && a.get(t, "ImplFlags")&codeType == 0 {
			c := a.at(int64(address))
			start := c.Pos()
			a.bodies[t] = readBody(c)
			a.resolved = append(a.resolved, c.Since(start))
			c.Keep(budget, 1+len(a.bodies[t].clauses))
		}
	}
}

// readInitialData finds the bytes that static arrays start with. Data of unknown size, or that is not
// in the file, is left to the image.
func (a *assembly) readInitialData() {
	for _, t := range a.rows(tFieldRVA) {
		at := a.Locate(int64(a.get(t, "RVA")))
		c := a.file.Fork().At(int(at.Off)).Sub(int(at.Len))
		if data := c.Bytes(a.fieldSize(token(a.get(t, "Field")))); len(data) > 0 {
			a.initial[t] = data
			a.resolved = append(a.resolved, c.Since(int(at.Off)))
		}
	}
}

func (a *assembly) fieldSize(field token) int {
	if !a.has(field) {
		return 0
	}
	c := cursor.Little(a.blob(a.get(field, "Signature"))).At(1)
	if element := c.U8(); element != elementValueType {
		return primitives[element].size
	}
	for _, child := range a.children[readTypeToken(c)] {
		if child.table() == tClassLayout {
			return int(a.get(child, "Size"))
		}
	}
	return 0
}

// resourceParts returns the embedded resources, each of which is its size and its bytes.
func (a *assembly) resourceParts(resources *cursor.Cursor) (parts []part.Part) {
	for _, t := range a.rows(tManifestResource) {
		if token(a.get(t, "Scope")).row() != 0 {
			continue // it lies in another file
		}
		c := resources.At(resources.Pos() + int(a.get(t, "Offset")))
		start, size := c.Pos(), c.U32()
		a.resolved = append(a.resolved, c.Since(start))
		_, at := take(c.Sub(size))
		extents := []part.Extent{at}
		name := sheet.Abridge(a.text(a.get(t, "Name")), longestName)
		parts = append(parts, part.Part{Key: "resource " + name, Reads: extents, Shows: extents, Member: part.Stored(part.Join(a.Blob, extents))})
	}
	return parts
}

func (a *assembly) views(env part.Env) []part.Part {
	v := &view{metadata: a.metadata, blobRole: part.Content, special: a.special, below: a.writeBelow}
	records := func(table part.Table, number int) (part.Table, error) {
		tokens := a.rows(number)
		keys := make([]string, len(tokens))
		for i, t := range tokens {
			keys[i] = a.name(t)
		}
		return sheet.Table(env, table, keys, func(s *sheet.Sheet, i int) error {
			v.write(s, tokens[i])
			return nil
		})
	}
	return []part.Part{
		{Key: ".NET metadata", Shape: part.Tree, Rows: sheet.Rows(env, v.writeOthers)},
		{Key: ".NET code", Command: "pedump {}", Records: func() (*part.Records, error) {
			types, typesErr := records(part.Table{Key: "types", Noun: "type", Reordered: part.CodeOrder, Display: part.Separate}, tTypeDef)
			methods, err := records(part.Table{Key: "methods", Noun: "method", Reordered: part.CodeOrder, Display: part.Separate}, tMethodDef)
			return &part.Records{Tables: []part.Table{types, methods}}, cmp.Or(typesErr, err)
		}},
	}
}

func (a *assembly) special(t token, column string) (text string, field part.Field, ok bool) {
	switch column {
	case "Module.Mvid":
		if field.Role = part.BuildID; !a.Deterministic {
			field = part.Field{Role: part.Derived, Alone: part.RandomID} // Mono's is a hash, and does not say so
		}
		return a.guid(a.get(t, "Mvid")), field, true
	case "MethodDef.RVA", "FieldRVA.RVA":
		_, decoded := a.bodies[t]
		if address := a.get(t, "RVA"); address != 0 && !decoded && a.initial[t] == nil {
			text = fmt.Sprintf("%#x", address)
		}
		return text, part.Field{Role: part.Derived, Address: true}, true
	case "ManifestResource.Offset":
		return "", field, true
	case "CustomAttribute.Value":
		return a.attributeValue(t), field, true
	case "Constant.Value":
		return a.constantValue(t), field, true
	}
	return "", field, false
}

func (a *assembly) writeBelow(s *sheet.Sheet, t token) {
	if b, ok := a.bodies[t]; ok {
		a.writeBody(s, b)
	}
	s.Hex(part.Content, a.initial[t])
}
