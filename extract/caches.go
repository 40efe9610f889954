package extract

import (
	"slices"
	"strings"
)

// leftBehind are the files, and with a final "/" the folders, in which installing or building leaves a
// cache, a log or the machine's identity.
var leftBehind = []string{
	"/etc/machine-id", "/var/lib/dbus/machine-id", "/var/lib/systemd/random-seed", "/var/lib/random-seed",
	"/var/log/", "/var/cache/", "/var/lib/apt/lists/", "/var/lib/dnf/", "/var/lib/yum/",
	"/var/lib/dpkg/status-old", "/var/lib/dpkg/available-old", "/var/lib/dpkg/diversions-old",
	"/root/.cache/", "/root/.npm/", "/node_modules/.cache/", "/.pytest_cache/", "/.mypy_cache/", "/.doctrees/", "/autom4te.cache/",
	"/config.log", "/.ninja_log", "/.ninja_deps", "/CMakeFiles/CMakeOutput.log", "/CMakeFiles/CMakeConfigureLog.yaml",
}

// IsBuildCache reports whether a path, which starts with "/", leads to or through a file that a
// build leaves behind and that should not ship.
func IsBuildCache(path string) bool {
	return slices.ContainsFunc(leftBehind, func(place string) bool {
		return strings.Contains(path+"/", strings.TrimSuffix(place, "/")+"/")
	})
}
