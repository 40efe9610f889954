package elfview

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"fmt"
	"strconv"

	"bindiff/internal/elffile"
	"bindiff/internal/elftext"
	"bindiff/internal/part"
)

const (
	processorAttributes = elf.SHT_LOPROC + 3 // on ARM and RISC-V
	maxAttributes       = 1 << 20
)

// attributes prints build attributes (Addenda to the ABI for the Arm Architecture, chapter 3),
// whose layout RISC-V and GNU share.
func (p *printer) attributes() {
	processor := p.f.Machine == elf.EM_ARM || p.f.Machine == elf.EM_RISCV
	for i := range p.f.Sections {
		s := &p.f.Sections[i]
		if s.Type != elf.SHT_GNU_ATTRIBUTES && (!processor || s.Type != processorAttributes) {
			continue
		}
		data, err := part.Read(p.f.Blob, s.Extent.Off, min(s.Extent.Len, maxAttributes))
		p.note(err)
		if data, ok := bytes.CutPrefix(data, []byte("A")); !ok || !p.vendorAttributes(data) {
			p.note(elffile.Problem{Off: s.Extent.Off, Text: "the build attributes are malformed"})
		}
	}
}

// attributeData is the unread rest of a list of attributes. Past its end it yields zeros.
type attributeData []byte

func (d *attributeData) number() uint64 {
	value, n := binary.Uvarint(*d)
	if n <= 0 {
		n = len(*d)
	}
	*d = (*d)[n:]
	return value
}

func (d *attributeData) text() string {
	text, rest, _ := bytes.Cut(*d, []byte{0})
	*d = rest
	return string(text)
}

// block splits off a block whose size, which counts its header, follows the first skip bytes.
func (d *attributeData) block(order binary.ByteOrder, skip int) (attributeData, bool) {
	if len(*d) < skip+4 {
		return nil, false
	}
	size := int64(order.Uint32((*d)[skip:]))
	if size < int64(skip+4) || size > int64(len(*d)) {
		return nil, false
	}
	body := (*d)[skip+4 : size]
	*d = (*d)[size:]
	return body, true
}

func (p *printer) vendorAttributes(data attributeData) bool {
	for len(data) > 0 {
		scopes, ok := data.block(p.f.Order, 0)
		if !ok {
			return false
		}
		vendor := scopes.text()
		p.line("Attribute Section: " + vendor)
		for len(scopes) > 0 {
			scope := scopes[0]
			list, ok := scopes.block(p.f.Order, 1)
			if !ok {
				return false
			}
			p.attributeScope(scope, &list)
			for len(list) > 0 {
				p.line("  Tag_" + p.attribute(vendor, &list))
			}
		}
	}
	return true
}

func (p *printer) attributeScope(scope byte, list *attributeData) {
	const file, section = 1, 2
	switch scope {
	case file:
		p.line("File Attributes")
		return
	case section:
		p.text("Section Attributes:")
	default:
		p.text("Symbol Attributes:")
	}
	for index := list.number(); index != 0; index = list.number() {
		p.textf(" %d", index)
	}
	p.endLine()
}

// attribute reads one attribute and returns "name: value".
func (p *printer) attribute(vendor string, d *attributeData) string {
	tag, text := d.number(), ""
	switch {
	case tag == 32:
		return fmt.Sprintf("compatibility: flag = %d, vendor = %s", d.number(), d.text())
	case vendor == "aeabi":
		text = armAttribute(tag, d)
	case vendor == "riscv":
		text = riscvAttribute(tag, d)
	case vendor == "gnu":
		text = gnuAttribute(p.f.Machine, tag, d)
	}
	switch {
	case text != "":
		return text
	case tag%2 == 1:
		return fmt.Sprintf(`unknown_%d: "%s"`, tag, d.text())
	}
	return fmt.Sprintf("unknown_%d: %d (%#[2]x)", tag, d.number())
}

func armAttribute(tag uint64, d *attributeData) string {
	switch name, values := elftext.ARMAttribute(tag); {
	case name == "":
		return ""
	case name == "nodefaults":
		d.number()
		return name + ": True"
	case values == nil:
		return name + `: "` + d.text() + `"`
	default:
		return name + ": " + values.Or(d.number(), "??? (%d)")
	}
}

func riscvAttribute(tag uint64, d *attributeData) string {
	switch tag {
	case 4:
		return fmt.Sprintf("RISCV_stack_align: %d-bytes", d.number())
	case 5:
		return `RISCV_arch: "` + d.text() + `"`
	case 6:
		return "RISCV_unaligned_access: " + elftext.Names{0: "No unaligned access", 1: "Unaligned access"}[d.number()]
	case 8, 10, 12:
		return "RISCV_priv_spec" + elftext.Names{10: "_minor", 12: "_revision"}[tag] + ": " + strconv.FormatUint(d.number(), 10)
	}
	return ""
}

func gnuAttribute(m elf.Machine, tag uint64, d *attributeData) string {
	power := m == elf.EM_PPC || m == elf.EM_PPC64
	switch {
	case power && tag == 4:
		value := d.number()
		return "GNU_Power_ABI_FP: " +
			[...]string{"unspecified hard/soft float", "hard float", "soft float", "single-precision hard float"}[value&3] + ", " +
			[...]string{"unspecified", "128-bit IBM", "64-bit", "128-bit IEEE"}[value>>2&3] + " long double"
	case power && tag == 8:
		return "GNU_Power_ABI_Vector: " + [...]string{"unspecified", "generic", "AltiVec", "SPE"}[d.number()&3]
	case power && tag == 12:
		return "GNU_Power_ABI_Struct_Return: " + [...]string{"unspecified", "r3/r4", "memory", "???"}[d.number()&3]
	case m == elf.EM_S390 && tag == 8:
		return "GNU_S390_ABI_Vector: " + elftext.Names{0: "any", 1: "software", 2: "hardware"}.Or(d.number(), "??? (%d)")
	}
	return ""
}
