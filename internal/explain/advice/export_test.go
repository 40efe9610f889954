package advice

import "slices"

// ToolFixes returns the text of every row that is for a tool.
func ToolFixes() (fixes []string) {
	for _, row := range slices.Concat(compilerFixes, linkerlessFixes, packerFixes, debianFixes) {
		fixes = append(fixes, row.fix)
	}
	return fixes
}
