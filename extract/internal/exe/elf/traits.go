package elf

import (
	"debug/elf"
	"strings"

	"bindiff/internal/elffile"
	"bindiff/internal/part"
)

// traitsOf returns how a linked file is hardened, and what it needs and offers.
func traitsOf(f *elffile.File) part.Traits {
	return func(yield func(part.Trait) bool) {
		for _, trait := range append(protections(f), needs(f)...) {
			if !yield(trait) {
				return
			}
		}
		symbols := f.DynamicSymbols()
		for i := 1; symbols != nil && i < symbols.Len(); i++ {
			symbol := symbols.At(i)
			trait := part.Trait{Kind: part.Export, Name: symbols.Name(symbol)}
			switch {
			case symbol.Bind() == elf.STB_LOCAL || trait.Name == "":
				continue
			case symbol.Shndx == elf.SHN_ABS && symbol.Value == 0: // the name of a version
				continue
			case strings.HasPrefix(trait.Name, "__hip_cuid_"): // a made-up name that nobody links to
				continue
			case symbol.Shndx == elf.SHN_UNDEF || f.Versions().Of(i).Needed: // or a copy of another file's variable
				trait.Kind = part.Import
			}
			if !yield(trait) || trait.Name == stackGuard && !yield(stackProtector) {
				return
			}
		}
	}
}

// stackGuard is what code with a stack protector calls when the check fails.
const stackGuard = "__stack_chk_fail"

var stackProtector = protection("stack protector", "the stack protector is gone")

func protection(name, loss string) part.Trait {
	return part.Trait{Kind: part.Protection, Name: name, Value: loss}
}

func protections(f *elffile.File) (traits []part.Trait) {
	if stack := f.ProgByType(elf.PT_GNU_STACK); stack != nil && stack.Flags&elf.PF_X == 0 {
		traits = append(traits, protection("NX", "it now has an executable stack"))
	}
	if f.ProgByType(elf.PT_GNU_RELRO) != nil {
		traits = append(traits, protection("RELRO", "RELRO is gone"))
	}
	if f.Type == elf.ET_DYN {
		traits = append(traits, protection("PIE", "it is no longer position-independent (PIE)"))
	}
	if !hasWritableCode(f) {
		traits = append(traits, protection("W^X", "it now has a segment that is writable and executable"))
	}
	if !bindsLazily(f) {
		traits = append(traits, protection("BIND_NOW", "symbols are now bound lazily, without full RELRO"))
	}
	return traits
}

func hasWritableCode(f *elffile.File) bool {
	for _, segment := range f.Progs {
		if segment.Type == elf.PT_LOAD && segment.Flags&elf.PF_W != 0 && segment.Flags&elf.PF_X != 0 {
			return true
		}
	}
	return false
}

func bindsLazily(f *elffile.File) bool {
	dynamic := f.Dynamic()
	if dynamic == nil || dynamic.Len() == 0 {
		return false
	}
	_, tagged := dynamic.Value(elf.DT_BIND_NOW)
	flags, _ := dynamic.Value(elf.DT_FLAGS)
	moreFlags, _ := dynamic.Value(elf.DT_FLAGS_1)
	return !tagged && flags&uint64(elf.DF_BIND_NOW) == 0 && moreFlags&uint64(elf.DF_1_NOW) == 0
}

// needs returns the libraries that a file names, and the numbered versions that it asks of them.
func needs(f *elffile.File) (traits []part.Trait) {
	dynamic := f.Dynamic()
	for i := 0; dynamic != nil && i < dynamic.Len(); i++ {
		if entry := dynamic.At(i); entry.Tag == elf.DT_NEEDED {
			traits = append(traits, part.Trait{Kind: part.Dependency, Name: dynamic.Strings.String(entry.Val)})
		}
	}
	for _, need := range f.Versions().Needs {
		for _, version := range need.Names {
			if at := numberStart(version.Name); at > 0 {
				traits = append(traits, part.Trait{Kind: part.SymbolVersion, Name: version.Name[:at], Value: version.Name[at+1:]})
			}
		}
	}
	return traits
}

// numberStart returns where the "_" before the number is in GLIBC_2.29 or GNUTLS_3_4, or -1.
func numberStart(version string) int {
	for at := range len(version) - 1 {
		if version[at] == '_' && strings.ContainsAny(version[at+1:at+2], "0123456789") {
			return at
		}
	}
	return -1
}
