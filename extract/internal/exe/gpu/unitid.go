package gpu

import "strings"

// unitIDPrefixes start the symbols that clang ends with a hash of a HIP compilation unit's ID.
var unitIDPrefixes = []string{"__hip_cuid_", "__hip_fatbin_wrapper_", "__hip_fatbin_", "__hip_gpubin_handle_"}

// UnitID splits a symbol's name before the hash of a compilation unit's ID. The hash is empty for
// any other name.
func UnitID(name string) (stem, hash string) {
	if !strings.HasPrefix(name, "__hip_") {
		return name, ""
	}
	for _, prefix := range unitIDPrefixes {
		if hash, ok := strings.CutPrefix(name, prefix); ok && len(hash) <= 16 && strings.Trim(hash, "0123456789abcdef") == "" {
			return prefix, hash
		}
	}
	return name, ""
}

// UnitIDAdvice is the fix for a compilation unit's ID that differs.
const UnitIDAdvice = "clang derives a HIP compilation unit's ID from its path and options, and -ffile-prefix-map does not help. " +
	"Pass -cuid=STRING, with a different, stable string for each source file."
