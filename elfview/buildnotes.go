package elfview

import (
	"bytes"
	"debug/elf"
	"fmt"

	"bindiff/internal/elffile"
	"bindiff/internal/elftext"
	"bindiff/internal/part"
)

// Build attribute notes are those of Fedora's "Toolchain Watermark" specification, which annobin
// writes. The name holds an attribute, and the description the addresses that it applies to.

const openAttribute, functionAttribute = 0x100, 0x101

func isBuildAttribute(n elffile.Note) bool {
	return (n.Type == openAttribute || n.Type == functionAttribute) && len(n.Name) > 4 && bytes.HasPrefix(n.Name, []byte("GA"))
}

// buildAttribute decodes the name: "GA", the kind of value, the attribute and the value.
func buildAttribute(name []byte) string {
	const stackProtector, positionIndependence = 2, 7
	kind, id, value := name[2], name[3], bytes.TrimSuffix(name[4:], []byte{0})
	title, known := elftext.Names{
		1: "<version>", stackProtector: "<stack prot>", 3: "<relro>", 4: "<stack size>", 5: "<tool>", 6: "<ABI>",
		positionIndependence: "<PIC>", 8: "<short enum>",
	}[uint64(id)]
	if !known {
		own, rest, _ := bytes.Cut(name[3:], []byte{0})
		title, value = string(own)+":", bytes.TrimSuffix(rest, []byte{0})
	}
	switch title = string(name[:3]) + title; kind {
	case '+':
		return title + "true"
	case '!':
		return title + "false"
	case '*':
		var number uint64
		for i, b := range value {
			number |= uint64(b) << (8 * i)
		}
		return title + map[byte]elftext.Names{
			stackProtector:       {0: "off", 1: "on", 2: "all", 3: "strong", 4: "explicit"},
			positionIndependence: {0: "static", 1: "pic", 2: "PIC", 3: "pie", 4: "PIE"},
		}[id].Or(number, "%#x")
	}
	return title + string(value)
}

// buildRegions remembers the last region of each type, which a note without one repeats.
type buildRegions struct {
	last    map[uint32][2]uint64
	symbols map[regionStart]int
}

type regionStart struct {
	addr     uint64
	function bool
}

func (p *printer) buildRegion(r *buildRegions, n elffile.Note) string {
	desc, _ := part.Read(p.f.Blob, n.Desc.Off, min(n.Desc.Len, 17)) // the note is known to be in the file
	var region [2]uint64
	switch len(desc) {
	case 0:
		if region = r.last[n.Type]; region[1] <= region[0] {
			return "    Applies to region from " + cHex(region[0])
		}
		return fmt.Sprintf("    Applies to region from %s to %s", cHex(region[0]), cHex(region[1]))
	case 4:
		region[0] = uint64(p.f.Order.Uint32(desc))
	case 8:
		region = [2]uint64{uint64(p.f.Order.Uint32(desc)), uint64(p.f.Order.Uint32(desc[4:]))}
	case 16:
		region = [2]uint64{p.f.Order.Uint64(desc), p.f.Order.Uint64(desc[8:])}
	default:
		return elftext.NoteDescription(p.f, n)
	}
	r.last[n.Type] = region
	text := "    Applies to region from " + cHex(region[0])
	if region[1] != 0 {
		text += " to " + cHex(region[1])
	}
	if name := p.regionSymbol(r, regionStart{region[0], n.Type == functionAttribute}); name != "" {
		text += " (" + name + ")"
	}
	return text
}

// regionSymbol names a function's region by the function, and any other by a label.
func (p *printer) regionSymbol(r *buildRegions, start regionStart) string {
	table := p.f.StaticSymbols()
	if table == nil {
		return ""
	}
	if r.symbols == nil {
		r.symbols = map[regionStart]int{}
		for i := table.Len() - 1; i > 0; i-- {
			if s := table.At(i); s.NameOff != 0 {
				r.symbols[regionStart{s.Value, s.Type() == elf.STT_FUNC}] = i
			}
		}
	}
	return table.Name(table.At(r.symbols[start]))
}
