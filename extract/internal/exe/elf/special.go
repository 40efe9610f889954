package elf

import (
	"debug/elf"
	"strings"

	"bindiff/extract/internal/bytecode/gimple"
	"bindiff/extract/internal/exe/gpu"
	"bindiff/extract/internal/exe/provenance"
	"bindiff/extract/internal/program/dwarf"
	"bindiff/internal/part"
)

// A handler shows one kind of section. If it returns no parts, the section is left to the other views.
type handler struct {
	match func(*section) bool
	parts func(*file, *section) []part.Part
}

// handlers is tried in order on each section, before any other view.
var handlers = []handler{
	{named(".hip_fatbin", ".nv_fatbin", "__nv_relfatbin", ".llvm.offloading", ".gnu_debugdata"), (*file).memberParts},
	{named(".BTF", ".rmeta", ".llvm.lto"), (*file).memberParts},
	{named(".llvmbc"), (*file).bitcodeParts},
	{prefixed(gpu.BundleMagic), (*file).targetParts},
	{ofType(elf.SHT_NOTE), (*file).kernelMetadataParts},
	{prefixed(".nv.info", ".nv.callgraph", ".nv.capmerc.", ".nv.merc."), (*file).kernelInfoParts},
	{named(".comment", ".GCC.command.line", ".gnu.lto_.opts"), viewedAs(provenance.Tools)},
	{named(".modinfo"), viewedAs(provenance.ModuleInfo)},
	{named(goInfoName), (*file).goInfoParts},
	{named(altLinkName), viewedAs(provenance.AltLink)},
	{isLTO, (*file).ltoParts},
}

// specialParts takes and shows the sections that have a format of their own.
func (f *file) specialParts() []part.Part {
	parts := dwarf.Parts(f.takeDebugInfo(), f.env)
	for _, h := range handlers {
		for s := range f.free(h.match) {
			if shown := h.parts(f, s); len(shown) > 0 {
				f.take(s)
				parts = append(parts, shown...)
			}
		}
	}
	if signature, ok := provenance.ModuleSignature(f.Blob, f.SectionsExtent.End()); ok {
		parts = append(parts, signature)
	}
	return parts
}

// memberParts shows a section as a nested blob.
func (f *file) memberParts(s *section) []part.Part {
	extent := []part.Extent{s.Extent}
	return []part.Part{{
		Key: s.Name, Command: hexDumpCommand(s), Reads: extent, Shows: extent,
		Member: func(d part.Decoder) (part.Blob, error) { return f.Contents(s, d) },
	}}
}

// bitcodeParts shows the module that an object embeds. A linked file has those of all its objects, end to end.
func (f *file) bitcodeParts(s *section) []part.Part {
	if f.Type != elf.ET_REL {
		return nil
	}
	return f.memberParts(s)
}

// targetParts shows a section of an -fgpu-rdc object, which is the code for one target.
func (f *file) targetParts(s *section) []part.Part {
	parts := f.memberParts(s)
	parts[0].Key = gpu.Target(strings.TrimPrefix(s.Name, gpu.BundleMagic))
	return parts
}

// kernelMetadataParts shows a section of notes that holds nothing but AMDGPU metadata.
func (f *file) kernelMetadataParts(s *section) []part.Part {
	if f.Machine != elf.EM_AMDGPU {
		return nil
	}
	var documents []part.Extent
	for _, notes := range f.NoteTables() {
		for note, err := range notes.All() {
			if notes.Extent != s.Extent {
				break
			}
			if err != nil || note.Owner != gpu.MetadataOwner || note.Type != gpu.MetadataType {
				return nil
			}
			documents = append(documents, note.Desc)
		}
	}
	return recordsPart(s.Name, f.fold(holding(s.Extent)), nil, func() (tables []part.Table, _ error) {
		for _, at := range documents {
			data, err := part.ReadAll(f.Window(at), f.env)
			if err != nil {
				return tables, err
			}
			more, err := gpu.MetadataTables(data)
			if tables = append(tables, more...); err != nil {
				return tables, err
			}
		}
		return tables, nil
	})
}

// kernelInfoParts shows what a cubin says about its kernels' code, such as register counts and the
// offsets of exits. Like debug information, it follows only from a change in the code.
func (f *file) kernelInfoParts(s *section) []part.Part {
	if f.Machine != elf.EM_CUDA || isRelocs(s) {
		return nil
	}
	return []part.Part{f.hexPart(s, part.DebugInfo)}
}

// viewedAs is the handler for a small record. One that view cannot read is left to the other views.
func viewedAs(view func(data []byte) provenance.View) func(*file, *section) []part.Part {
	return func(f *file, s *section) []part.Part {
		if s.Extent.Len > provenance.MaxSize || s.Has(elf.SHF_COMPRESSED) {
			return nil
		}
		data, _ := part.Read(f.Blob, s.Extent.Off, s.Extent.Len) // nil gives an empty view
		p := view(data).Part(s.Name, s.Extent)
		if p.Shows == nil {
			return nil
		}
		p.Command = "readelf --wide --decompress --string-dump=" + s.Name + " {}"
		return []part.Part{p}
	}
}

func isLTO(s *section) bool {
	_, seed := provenance.LTOSeed(s.Name)
	return seed != ""
}

// ltoParts shows one of GCC's LTO sections under its name without the seed.
func (f *file) ltoParts(s *section) []part.Part {
	stem, _ := provenance.LTOSeed(s.Name)
	key := strings.TrimSuffix(stem, ".")
	if parts := gimple.Parts(key, f.Blob, s.Extent, f.Order, f.env); parts != nil {
		return parts
	}
	parts := f.memberParts(s)
	parts[0].Key = key
	return parts
}
