package macho

import (
	"debug/macho"
	"encoding/binary"
	"fmt"
	"strings"

	"bindiff/extract/internal/kit/header"
	"bindiff/internal/part"
)

// The structures are those of Apple's <mach-o/loader.h>. Commands are known here by their names.

const requiredByLoader = 1 << 31

// commandName names a load command, whose numbers run from 1.
func commandName(number uint32) string {
	names := strings.Fields(`SEGMENT SYMTAB SYMSEG THREAD UNIXTHREAD LOADFVMLIB IDFVMLIB IDENT FVMFILE PREPAGE DYSYMTAB
		LOAD_DYLIB ID_DYLIB LOAD_DYLINKER ID_DYLINKER PREBOUND_DYLIB ROUTINES SUB_FRAMEWORK SUB_UMBRELLA SUB_CLIENT SUB_LIBRARY
		TWOLEVEL_HINTS PREBIND_CKSUM LOAD_WEAK_DYLIB SEGMENT_64 ROUTINES_64 UUID RPATH CODE_SIGNATURE SEGMENT_SPLIT_INFO
		REEXPORT_DYLIB LAZY_LOAD_DYLIB ENCRYPTION_INFO DYLD_INFO LOAD_UPWARD_DYLIB VERSION_MIN_MACOSX VERSION_MIN_IPHONEOS
		FUNCTION_STARTS DYLD_ENVIRONMENT MAIN DATA_IN_CODE SOURCE_VERSION DYLIB_CODE_SIGN_DRS ENCRYPTION_INFO_64 LINKER_OPTION
		LINKER_OPTIMIZATION_HINT VERSION_MIN_TVOS VERSION_MIN_WATCHOS NOTE BUILD_VERSION DYLD_EXPORTS_TRIE DYLD_CHAINED_FIXUPS`)
	if i := number&^requiredByLoader - 1; i < uint32(len(names)) {
		return "LC_" + names[i]
	}
	return fmt.Sprintf("command %#x", number)
}

func cpuNames() map[uint64]string {
	return map[uint64]string{
		uint64(macho.Cpu386): "i386", uint64(macho.CpuAmd64): "x86_64", uint64(macho.CpuArm): "arm",
		uint64(macho.CpuArm64): "arm64", uint64(macho.CpuPpc): "ppc", uint64(macho.CpuPpc64): "ppc64", 0x200000c: "arm64_32",
	}
}

func headerFields(word int) []header.Field {
	fields := []header.Field{
		header.Bits("magic", 4), header.Named("CPU", 4, cpuNames()), header.Bits("CPU subtype", 4),
		header.Named("type", 4, map[uint64]string{1: "object", 2: "executable", 4: "core", 6: "library", 8: "bundle", 10: "debug symbols"}),
		header.Derived("commands", 4), header.Derived("commands size", 4), header.Bits("flags", 4),
	}
	if word == 8 {
		fields = append(fields, header.Unused("reserved", 4))
	}
	return fields
}

// version is X.Y.Z, packed as 16, 8 and 8 bits.
func version(name string, role part.Role) header.Field {
	return header.Field{Name: name, Size: 4, Role: role, Form: func(data []byte, order binary.ByteOrder) string {
		v := order.Uint32(data)
		return fmt.Sprintf("%d.%d.%d", v>>16, v>>8&0xff, v&0xff)
	}}
}

// counts is a run of 32-bit offsets and counts.
func counts(names ...string) []header.Field {
	fields := make([]header.Field, len(names))
	for i, name := range names {
		fields[i] = header.Derived(name, 4)
	}
	return fields
}

func segmentFields(word int) []header.Field {
	return []header.Field{
		header.Text("name", 16), header.Address("address", word), header.Address("size", word), header.Derived("offset", word),
		header.Derived("stored", word), header.Bits("most access", 4), header.Bits("access", 4), header.Derived("sections", 4),
		header.Bits("flags", 4),
	}
}

func sectionFields(word int) []header.Field {
	fields := []header.Field{
		header.Text("name", 16), header.Text("segment", 16), header.Address("address", word), header.Derived("size", word),
		header.Derived("offset", 4), header.Derived("alignment", 4), header.Derived("relocations at", 4),
		header.Derived("relocations", 4), header.Bits("flags", 4), header.Derived("first indirect", 4), header.Number("stub size", 4),
	}
	if word == 8 {
		fields = append(fields, header.Unused("reserved", 4))
	}
	return fields
}

var toolNames = map[uint64]string{1: "clang", 2: "swift", 3: "ld", 4: "lld"}

func toolFields() []header.Field {
	return []header.Field{
		header.Named("tool", 4, toolNames).As(part.Producer),
		version("version", part.Producer),
	}
}

// commandFields returns the fields that follow a command's number and size. A first field called
// "name at" means that the command ends with a string.
func commandFields(name string) []header.Field {
	switch strings.TrimPrefix(name, "LC_") {
	case "SEGMENT":
		return segmentFields(4)
	case "SEGMENT_64":
		return segmentFields(8)
	case "SYMTAB":
		return counts("offset", "symbols", "names at", "names size")
	case "DYSYMTAB":
		return counts("first local", "local", "first defined", "defined", "first undefined", "undefined", "contents at", "contents",
			"modules at", "modules", "references at", "references", "indirect at", "indirect",
			"external relocations at", "external relocations", "local relocations at", "local relocations")
	case "LOAD_DYLIB", "ID_DYLIB", "LOAD_WEAK_DYLIB", "REEXPORT_DYLIB", "LAZY_LOAD_DYLIB", "LOAD_UPWARD_DYLIB":
		return append(counts("name at"), header.Time("time stamp", 4), version("version", part.Linking), version("compatible", part.Linking))
	case "LOAD_DYLINKER", "ID_DYLINKER", "RPATH", "DYLD_ENVIRONMENT", "SUB_FRAMEWORK", "SUB_UMBRELLA", "SUB_CLIENT", "SUB_LIBRARY":
		return counts("name at")
	case "UUID":
		return []header.Field{header.Bytes("UUID", 16).As(part.BuildID)}
	case "CODE_SIGNATURE", "SEGMENT_SPLIT_INFO", "FUNCTION_STARTS", "DATA_IN_CODE", "DYLIB_CODE_SIGN_DRS",
		"LINKER_OPTIMIZATION_HINT", "DYLD_EXPORTS_TRIE", "DYLD_CHAINED_FIXUPS":
		return counts("offset", "size")
	case "DYLD_INFO":
		return counts("rebase at", "rebase", "bind at", "bind", "weak bind at", "weak bind", "lazy bind at", "lazy bind", "exports at", "exports")
	case "ENCRYPTION_INFO", "ENCRYPTION_INFO_64":
		return append(counts("offset", "size"), header.Number("system", 4))
	case "VERSION_MIN_MACOSX", "VERSION_MIN_IPHONEOS", "VERSION_MIN_TVOS", "VERSION_MIN_WATCHOS":
		return []header.Field{version("minimum", part.Producer), version("SDK", part.Producer)}
	case "BUILD_VERSION":
		return []header.Field{
			header.Named("platform", 4, map[uint64]string{1: "macOS", 2: "iOS", 3: "tvOS", 4: "watchOS", 6: "Mac Catalyst", 7: "iOS simulator"}),
			version("minimum", part.Producer), version("SDK", part.Producer), header.Derived("tools", 4),
		}
	case "MAIN":
		return []header.Field{header.Address("entry point", 8), header.Number("stack size", 8)}
	case "SOURCE_VERSION":
		return []header.Field{header.Bits("version", 8)}
	}
	return nil
}
