package release

import (
	"cmp"
	"encoding/json"
	"encoding/xml"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"

	"bindiff/internal/part"
)

// This file reads each kind of manifest. One that cannot be parsed states nothing.

// fields holds the values of each field of a document, by its name in lower case.
type fields map[string][]string

// readFields reads lines of a name, a separator and a value, up to the first empty line. An indented
// line continues the one before it.
func readFields(text, separator string) fields {
	found := fields{}
	paragraph, _, _ := strings.Cut(strings.TrimLeft(text, "\n"), "\n\n")
	for line := range strings.SplitSeq(strings.NewReplacer("\n ", "", "\n\t", "").Replace(paragraph), "\n") {
		if name, value, ok := strings.Cut(line, separator); ok {
			name = strings.ToLower(strings.TrimSpace(name))
			found[name] = append(found[name], strings.TrimSpace(value))
		}
	}
	return found
}

func (f fields) first(name string) string { return cmp.Or(f[name]...) }

// require adds a dependency that is written as a name and then a constraint: "libc6 (>= 2.34)".
func (s *statement) require(dependency string) {
	dependency = strings.TrimSpace(dependency)
	end := strings.IndexAny(dependency+" ", " (<>=!~;[")
	s.add(part.Dependency, dependency[:end], dependency[end:])
}

var binNMU = regexp.MustCompile(`\+b[0-9]+$`)

// Debian returns the release that a Debian version stands for.
func Debian(version string) part.Edition {
	release := part.Edition{Version: version}
	if source := binNMU.ReplaceAllString(version, ""); source != version {
		release.Rebuild, release.Source = "binNMU", source
	}
	return release
}

// debianControl reads deb-control(5).
func debianControl(text string) (s statement) {
	f := readFields(text, ":")
	if f.first("package") == "" || f.first("architecture") == "" {
		return s
	}
	s.release = Debian(f.first("version"))
	s.release.Field = "Version:"
	for _, name := range []string{"pre-depends", "depends", "recommends"} {
		for dependency := range strings.FieldsFuncSeq(f.first(name), func(r rune) bool { return r == ',' || r == '|' }) {
			s.require(dependency)
		}
	}
	return s
}

// packageInfo reads the .PKGINFO of Alpine and Arch.
func packageInfo(text string) (s statement) {
	f := readFields(strings.ReplaceAll(text, "\n\n", "\n"), " = ")
	s.release = part.Edition{Version: f.first("pkgver"), Field: "pkgver"}
	for _, dependency := range f["depend"] {
		s.require(dependency)
	}
	return s
}

// pythonMetadata reads Python's core metadata, as in wheels and source distributions.
func pythonMetadata(text string) (s statement) {
	f := readFields(text, ":")
	s.release = part.Edition{Version: withoutStamp(f.first("version")), Field: "Version:"}
	for _, dependency := range f["requires-dist"] {
		s.require(dependency)
	}
	return s
}

func jarManifest(text string) (s statement) {
	f := readFields(text, ":")
	version := cmp.Or(f.first("implementation-version"), f.first("bundle-version"))
	version, _, _ = strings.Cut(version, " ") // Ant builds often add the date
	s.release = part.Edition{Version: withoutStamp(version), Field: "-Version:"}
	for jar := range strings.FieldsSeq(f.first("class-path")) {
		s.add(part.Dependency, jar, "")
	}
	return s
}

func mavenProperties(text string) statement {
	return statement{release: part.Edition{Version: withoutStamp(readFields(text, "=").first("version")), Field: "version="}}
}

// RubyGems writes a specification's YAML in one layout.
var (
	gemVersion    = regexp.MustCompile(`(?m)^version: !ruby/object:Gem::Version\n +version: '?([^'\n]+)`)
	gemDependency = regexp.MustCompile(`(?m)^- !ruby/object:Gem::Dependency\n  name: (.+)\n(?:  .*\n)*?  type: :runtime$`)
	gemExtensions = regexp.MustCompile(`(?m)^extensions:\n((?:- .*\n)+)`)
)

func gemSpecification(text string) (s statement) {
	if found := gemVersion.FindStringSubmatch(text); found != nil {
		s.release = part.Edition{Version: withoutStamp(found[1]), Field: "version:"}
	}
	for _, found := range gemDependency.FindAllStringSubmatch(text, -1) {
		s.add(part.Dependency, found[1], "")
	}
	if found := gemExtensions.FindStringSubmatch(text); found != nil {
		for line := range strings.Lines(found[1]) {
			s.add(part.Script, strings.TrimPrefix(line, "- "), "")
		}
	}
	return s
}

func condaIndex(text string) (s statement) {
	var index struct {
		Version string   `json:"version"`
		Depends []string `json:"depends"`
	}
	_ = json.Unmarshal([]byte(text), &index)
	s.release = part.Edition{Version: index.Version, Field: `"version"`}
	for _, dependency := range index.Depends {
		s.require(dependency)
	}
	return s
}

// npmScripts are those that npm runs when it installs a package from a registry.
var npmScripts = []string{"preinstall", "install", "postinstall"}

func npmManifest(text string) (s statement) {
	var manifest struct {
		Version      string            `json:"version"`
		Scripts      map[string]string `json:"scripts"`
		Dependencies map[string]string `json:"dependencies"`
		Optional     map[string]string `json:"optionalDependencies"`
		Peers        map[string]string `json:"peerDependencies"`
	}
	_ = json.Unmarshal([]byte(text), &manifest) // which still fills in the others if one field has another type
	s.release = part.Edition{Version: withoutStamp(manifest.Version), Field: `"version"`}
	for _, name := range npmScripts {
		if command, ok := manifest.Scripts[name]; ok {
			s.add(part.Script, name, command)
		}
	}
	for _, table := range []map[string]string{manifest.Dependencies, manifest.Optional, manifest.Peers} {
		for _, name := range slices.Sorted(maps.Keys(table)) {
			s.add(part.Dependency, name, table[name])
		}
	}
	return s
}

// cargoNeeds holds dependencies, each a version or a table with one.
type cargoNeeds struct {
	Dependencies map[string]any `toml:"dependencies"`
	Build        map[string]any `toml:"build-dependencies"`
}

func cargoManifest(text string) (s statement) {
	var manifest struct {
		Package map[string]any        `toml:"package"`
		Targets map[string]cargoNeeds `toml:"target"`
		cargoNeeds
	}
	if _, err := toml.Decode(text, &manifest); err != nil {
		return s
	}
	version, _ := manifest.Package["version"].(string)
	s.release = part.Edition{Version: withoutStamp(version), Field: "version"}
	if script, ok := manifest.Package["build"].(string); ok {
		s.add(part.Script, script, "")
	}
	s.requireCrates(manifest.cargoNeeds)
	for _, target := range slices.Sorted(maps.Keys(manifest.Targets)) {
		s.requireCrates(manifest.Targets[target])
	}
	return s
}

func (s *statement) requireCrates(needs cargoNeeds) {
	for _, table := range []map[string]any{needs.Dependencies, needs.Build} {
		for _, name := range slices.Sorted(maps.Keys(table)) {
			version, _ := table[name].(string)
			if details, ok := table[name].(map[string]any); ok {
				version, _ = details["version"].(string)
			}
			s.add(part.Dependency, name, version)
		}
	}
}

// nuspec reads the manifest of a NuGet package.
func nuspec(text string) (s statement) {
	type dependency struct {
		ID      string `xml:"id,attr"`
		Version string `xml:"version,attr"`
	}
	var manifest struct {
		Version string       `xml:"metadata>version"`
		Plain   []dependency `xml:"metadata>dependencies>dependency"`
		Grouped []dependency `xml:"metadata>dependencies>group>dependency"`
	}
	_ = xml.Unmarshal([]byte(text), &manifest)
	s.release = part.Edition{Version: withoutStamp(strings.TrimSpace(manifest.Version)), Field: "<version>"}
	for _, needed := range slices.Concat(manifest.Plain, manifest.Grouped) {
		s.add(part.Dependency, needed.ID, needed.Version)
	}
	return s
}
