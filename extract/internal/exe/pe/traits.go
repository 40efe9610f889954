package pe

import (
	"debug/pe"
	"slices"
	"strings"

	"bindiff/internal/part"
)

// protections are the DLL characteristics that harden an image.
var protections = []struct {
	bit        int64
	name, loss string
}{
	{pe.IMAGE_DLLCHARACTERISTICS_DYNAMIC_BASE, "ASLR", "its address is no longer randomized (ASLR)"},
	{pe.IMAGE_DLLCHARACTERISTICS_HIGH_ENTROPY_VA, "high entropy", "high-entropy addresses are off"},
	{pe.IMAGE_DLLCHARACTERISTICS_NX_COMPAT, "DEP", "its data is now executable (no DEP)"},
	{pe.IMAGE_DLLCHARACTERISTICS_GUARD_CF, "CFG", "Control Flow Guard is off"},
}

// traits returns how an image is hardened, and what the views of its directories say that it needs
// and offers.
func (f *file) traits(directories []part.Part) part.Traits {
	return func(yield func(part.Trait) bool) {
		var traits []part.Trait
		for _, p := range protections {
			if f.optional.Int("DLL characteristics")&p.bit != 0 {
				traits = append(traits, part.Trait{Kind: part.Protection, Name: p.name, Value: p.loss})
			}
		}
		for _, view := range directories {
			switch view.Key {
			case directoryNames[pe.IMAGE_DIRECTORY_ENTRY_IMPORT], directoryNames[pe.IMAGE_DIRECTORY_ENTRY_DELAY_IMPORT]:
				traits = appendImports(traits, view.Rows)
			case directoryNames[pe.IMAGE_DIRECTORY_ENTRY_EXPORT]:
				traits = appendExports(traits, view.Rows)
			}
		}
		slices.Values(traits)(yield)
	}
}

// appendImports reads the rows of walker.library: a DLL, whose case does not matter, and indented
// below it what is taken from it.
func appendImports(traits []part.Trait, rows part.Rows) []part.Trait {
	for row := range rows {
		if row.Text == row.Key {
			traits = append(traits, part.Trait{Kind: part.Dependency, Name: strings.ToLower(row.Key)})
		} else if strings.HasPrefix(row.Text, " ") {
			traits = append(traits, part.Trait{Kind: part.Import, Name: row.Key})
		}
	}
	return traits
}

func appendExports(traits []part.Trait, rows part.Rows) []part.Trait {
	for row := range rows {
		if name, ok := strings.CutPrefix(row.Key, "export "); ok {
			traits = append(traits, part.Trait{Kind: part.Export, Name: name})
		}
	}
	return traits
}
