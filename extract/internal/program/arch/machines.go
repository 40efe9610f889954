package arch

import (
	"debug/elf"
	"debug/macho"
	"debug/pe"
)

// The machines: a row here, and a file with the functions that the row names.
var (
	AMD64 = add(Machine{
		Name: "amd64", ELF: ids(elf.EM_X86_64), PE: pe.IMAGE_FILE_MACHINE_AMD64, MachO: ids(macho.CpuAmd64), StubSize: 16,
		ByteCoded: true, size: x86(64).size, decode: x86(64).decode, references: x86(64).references, padding: x86(64).isPadding,
		stubOpeners: []opener{{"\x41\xbb", 6}, {"\xf3\x0f\x1e\xfa", 4}}, stubIndex: x86(64).stubIndex, // MOV to R11D, ENDBR64
	})
	I386 = add(Machine{
		Name: "i386", ELF: ids(elf.EM_386), PE: pe.IMAGE_FILE_MACHINE_I386, MachO: ids(macho.Cpu386), StubSize: 16,
		ByteCoded: true, size: x86(32).size, decode: x86(32).decode, references: x86(32).references, padding: x86(32).isPadding,
		stubOpeners: []opener{{"\xb9", 5}, {"\xf3\x0f\x1e\xfb", 4}}, stubIndex: x86(32).stubIndex, // MOV to ECX, ENDBR32
	})
	ARM64 = add(Machine{
		Name: "arm64", ELF: ids(elf.EM_AARCH64), PE: pe.IMAGE_FILE_MACHINE_ARM64, MachO: ids(macho.CpuArm64), StubSize: 16,
		decode: decodeARM64, references: (*Scan).arm64, padding: oneOf(0xd503201f),
		stubOpeners: []opener{{"\x5f\x24\x03\xd5", 4}}, // BTI C
	})
	ARM = add(Machine{
		Name: "arm", ELF: ids(elf.EM_ARM), MachO: ids(macho.CpuArm),
		decode: decodeARM, references: (*Scan).arm, padding: oneOf(0xe320f000, 0xd4d4d4d4),
		stubOpeners: []opener{{"\x78\x47", 4}}, // BX PC, for callers in Thumb code
	})
	Thumb = add(Machine{
		Name: "thumb", PE: pe.IMAGE_FILE_MACHINE_ARMNT,
		size: thumbSize, reader: thumbReader, references: (*Scan).thumb, padding: oneOf(0xbf00, 0xd4d4),
	})
	RISCV64 = add(Machine{
		Name: "riscv64", ELF: ids(elf.EM_RISCV), PE: pe.IMAGE_FILE_MACHINE_RISCV64, StubSize: 16,
		size: riscvSize, decode: decodeRISCV, references: (*Scan).riscv, padding: oneOf(0x13, 0x01),
	})
	PPC64 = add(Machine{
		Name: "ppc64", ELF: ids(elf.EM_PPC64, elf.EM_PPC), MachO: ids(macho.CpuPpc64, macho.CpuPpc), StubSize: 16,
		size: ppcSize, decode: decodePPC64, references: (*Scan).ppc64, padding: oneOf(0x60000000),
	})
	S390X = add(Machine{
		Name: "s390x", ELF: ids(elf.EM_S390), StubSize: 32,
		size: s390xSize, decode: decodeS390X, references: (*Scan).s390x, padding: oneOf(0x0707),
		stubIndex: s390xStubIndex, stubIndexUnit: 24,
	})
	Loong64 = add(Machine{
		Name: "loong64", ELF: ids(elf.EM_LOONGARCH), PE: pe.IMAGE_FILE_MACHINE_LOONGARCH64, StubSize: 16,
		decode: decodeLoong64, references: (*Scan).loong64, padding: oneOf(0x03400000),
	})
	AMDGPU = add(Machine{
		Name: "amdgpu", ELF: ids(elf.EM_AMDGPU), GPU: true,
		reader: amdReader, references: (*Scan).amdgpu, padding: oneOf(amdNop, amdCodeEnd),
	})
	CUDA = add(Machine{Name: "cuda", ELF: ids(elf.EM_CUDA), GPU: true, size: cudaSize})

	// Unknown stands for every other machine. Its code is shown as words.
	Unknown = add(Machine{Name: "unknown", StubSize: 16})
)

// All lists the machines.
var All []*Machine

func add(m Machine) *Machine {
	All = append(All, &m)
	return &m
}

func ids[T any](ids ...T) []T { return ids }
