package arch

import (
	"bytes"
	"encoding/binary"
)

// An opener is an instruction of some size that starts with the given bytes.
type opener struct {
	start string
	size  int
}

// StubStart returns where the PLT entry starts that refers to its slot from an offset of the code.
func (m *Machine) StubStart(code []byte, at int) int {
	for _, o := range m.stubOpeners {
		if at >= o.size && bytes.HasPrefix(code[at-o.size:], []byte(o.start)) {
			at -= o.size
		}
	}
	return at
}

// BlankStubIndex blanks the number by which a PLT entry names the relocation of its slot, given the
// place of that relocation. If the entry names another, the difference remains. Without a place, as
// for an entry that refers to no slot, any number is blanked.
func (m *Machine) BlankStubIndex(stub []byte, order binary.ByteOrder, place *uint32) {
	if m.stubIndex == nil {
		return
	}
	if index := m.stubIndex(stub); index != nil && place != nil {
		order.PutUint32(index, order.Uint32(index)-*place*max(m.stubIndexUnit, 1))
	} else {
		clear(index)
	}
}
