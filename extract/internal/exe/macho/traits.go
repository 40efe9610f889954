package macho

import (
	"debug/macho"
	"slices"

	"bindiff/internal/part"
)

// traits returns how a file is hardened, and what its lists of imports and exports hold.
func (f *file) traits(linking []part.Part) part.Traits {
	return func(yield func(part.Trait) bool) {
		var traits []part.Trait
		protect := func(name, loss string) {
			traits = append(traits, part.Trait{Kind: part.Protection, Name: name, Value: loss})
		}
		flags := uint32(f.header.Int("flags"))
		if flags&macho.FlagPIE != 0 {
			protect("PIE", "it is no longer position-independent (PIE)")
		}
		if flags&macho.FlagAllowStackExecution == 0 {
			protect("NX", "it now has an executable stack")
		}
		for _, library := range f.libraries {
			traits = append(traits, part.Trait{Kind: part.Dependency, Name: library})
		}
		kinds := map[string]part.TraitKind{"imports": part.Import, "exports": part.Export}
		for _, list := range linking {
			for row := range list.Rows {
				traits = append(traits, part.Trait{Kind: kinds[list.Key], Name: sourceName(row.Key)})
				if row.Key == "___stack_chk_fail" {
					protect("stack protector", "the stack protector is gone")
				}
			}
		}
		slices.Values(traits)(yield)
	}
}
