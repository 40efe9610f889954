package program

import (
	"encoding/binary"
	"encoding/hex"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"bindiff/extract/internal/program/arch"
	"bindiff/internal/part"
)

func serially(n int, task func(int)) {
	for i := range n {
		task(i)
	}
}

// listingOf disassembles one function at 0x10000, with targets named by their addresses.
func listingOf(m *arch.Machine, order binary.ByteOrder, code []byte) string {
	layout := Program{
		Arch: m, Order: order, WordSize: 8, Symbols: []Symbol{{Addr: 0x10000, Size: uint32(len(code))}},
		Sections: []Section{{Kind: Code, Addr: 0x10000, Size: uint64(len(code)), Stored: part.Extent{Len: int64(len(code))}}},
		Blob:     part.FromBytes(code),
	}.Layout(serially)
	var text strings.Builder
	for _, table := range layout.Tables() {
		for i := range table.Len {
			if table.Record(i); table.Display == part.Never {
				continue
			}
			for row, err := range table.Rows(i, func(r part.Ref) string {
				if r.Table < 0 {
					return "?"
				}
				return strconv.FormatUint(layout.pieces[layout.tables[r.Table][r.Index]].addr+uint64(r.Offset), 16)
			}) {
				if err != nil {
					row.Text = err.Error()
				}
				text.WriteString(strings.TrimSpace(row.Text) + "; ")
			}
		}
	}
	return regexp.MustCompile(`\.L[0-9a-f]{4}`).ReplaceAllString(text.String(), ".L")
}

func TestListings(t *testing.T) {
	for _, c := range []struct {
		arch       *arch.Machine
		code, want string
	}{
		{arch.AMD64, "f30f1efa 488d0510000000 7405 e800010000 c3", "endbr64; lea 1001b(%rip),%rax; je .L; call 10112; .L:; ret; "},
		{arch.I386, "55 e800010000 c3", "push %ebp; call 10106; ret; "},
		// The page reaches its use only by the branch, past an epilogue that overwrites the register.
		{arch.ARM64, "130000b0 600000b4 f35341a9 c0035fd6 60420091", "adrp x19, 11010; cbz x0, .L; ldp x19, x20, [sp,#16]; ret; .L:; add x0, x19, #0x0  <11010>; "},
		{arch.ARM, "3e0000eb 1eff2fe1", "bl 10100; bx lr; "},
		{arch.RISCV64, "17150000 13050501 8280", "auipc x10,11010; mv x10,x10  <11010>; ret; "},
		{arch.PPC64, "01010048 2000804e", "bl 10100; blr; "},
		{arch.S390X, "c0e500000080 07fe", "brasl %r14,10100; br %r14; "},
		{arch.Loong64, "00000154 2400001a 8440c002 2000004c", "bl 10100; pcalau12i $a0, 11010; addi.d $a0, $a0, 0  <11010>; ret; "},
		{arch.Unknown, "01020304", ".word 0x04030201; "},
	} {
		code, _ := hex.DecodeString(strings.ReplaceAll(c.code, " ", ""))
		if got := listingOf(c.arch, pick[binary.ByteOrder](c.arch == arch.S390X, binary.BigEndian, binary.LittleEndian), code); got != c.want {
			t.Errorf("%s is listed as\n%q, want\n%q", c.code, got, c.want)
		}
	}
}

func FuzzListing(f *testing.F) {
	for i := range arch.All {
		f.Add(uint8(i), []byte("\x13\x00\x00\xb0\xe8\x00\x00\x00\x00\x62\xf1\x7c\x48\x10\x05"))
	}
	f.Fuzz(func(t *testing.T, i uint8, code []byte) {
		if listingOf(arch.All[int(i)%len(arch.All)], binary.LittleEndian, code) == "" && len(code) > 0 {
			t.Error("the code is not listed")
		}
	})
}
