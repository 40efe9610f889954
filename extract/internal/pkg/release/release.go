// Package release reads what a package says about itself in a file that is known by its name, such
// as package.json: its version, what it depends on, and what it runs when it is installed.
package release

import (
	"path"
	"regexp"
	"strings"

	"bindiff/internal/part"
)

// A statement is what one manifest says.
type statement struct {
	release part.Edition
	traits  []part.Trait
}

func (s *statement) add(kind part.TraitKind, name, value string) {
	if name = strings.TrimSpace(name); name != "" {
		s.traits = append(s.traits, part.Trait{Kind: kind, Name: name, Value: strings.TrimSpace(value)})
	}
}

// A Manifest is a kind of file in which a package describes itself.
type Manifest struct {
	pattern string // of its path from the top of the package, for path.Match
	read    func(text string) statement
}

// manifests is in the order in which to trust them, where a package has several.
var manifests = []Manifest{
	{"control", debianControl},
	{".PKGINFO", packageInfo},
	{"metadata.gz", gemSpecification},
	{"info/index.json", condaIndex},
	{"*.dist-info/METADATA", pythonMetadata},
	{"PKG-INFO", pythonMetadata},
	{"META-INF/MANIFEST.MF", jarManifest},
	{"META-INF/maven/*/*/pom.properties", mavenProperties},
	{"*.nuspec", nuspec},
	{"Cargo.toml", cargoManifest},
	{"package.json", npmManifest},
}

// Largest is the size of the largest manifest or script that is read.
const Largest = 4 << 20

// ManifestAt returns the kind of manifest that lies at a path from the top of a package, and how far
// down the order of trust it is. It returns nil for any other file.
func ManifestAt(key string) (*Manifest, int) {
	for i := range manifests {
		pattern := manifests[i].pattern
		if ending := pattern[strings.LastIndexByte(pattern, '*')+1:]; !strings.HasSuffix(key, ending) {
			continue
		}
		if matched, _ := path.Match(pattern, key); matched { // the patterns are well formed
			return &manifests[i], i
		}
	}
	return nil, 0
}

// Release returns the version that a manifest states.
func (m *Manifest) Release(key string, content []byte) part.Edition {
	release := m.read(clean(content)).release
	release.File = path.Base(key)
	return release
}

func clean(content []byte) string {
	return strings.ReplaceAll(strings.TrimPrefix(string(content), "\ufeff"), "\r\n", "\n")
}

// HoldsManifest reports whether a package keeps its manifest in the archive with this key, as
// Debian's, Alpine's and conda's do.
func HoldsManifest(key string) bool {
	return strings.HasPrefix(key, "control.tar") || strings.HasPrefix(key, "info-") && strings.HasSuffix(key, ".tar.zst")
}

// installScripts are those of dpkg, apk, pacman and conda, at the top of their archives.
var installScripts = regexp.MustCompile(
	`^((pre|post)(inst|rm)|\.(pre|post)-(install|upgrade|deinstall)|\.trigger|\.INSTALL|bin/\..+-(pre-link|post-link|pre-unlink)\.sh)$`)

// TraitsReader returns how to read the traits of the file with a key, or nil if it has none. A
// manifest counts in any folder, as bundled packages are installed too.
func TraitsReader(key string) func(content []byte) []part.Trait {
	if installScripts.MatchString(key) {
		return func(content []byte) []part.Trait {
			return []part.Trait{{Kind: part.Script, Name: path.Base(key), Value: string(content)}}
		}
	}
	for found := true; found; _, key, found = strings.Cut(key, "/") {
		if manifest, _ := ManifestAt(key); manifest != nil {
			return func(content []byte) []part.Trait { return manifest.read(clean(content)).traits }
		}
	}
	return nil
}
