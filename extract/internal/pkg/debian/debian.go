// Package debian opens Debian's control files: .changes, .dsc and .buildinfo with the files that
// they list, and the control file of a binary package.
package debian

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"bindiff/extract/internal/pkg/release"
	"bindiff/extract/internal/pkg/sums"
	"bindiff/internal/part"
)

// The formats.
var (
	Changes   = format(kindChanges, part.Upload, "Debian uploads (.changes): each field, and the files listed", openListing)
	Source    = format(kindSource, part.Upload, "Debian source packages (.dsc): each field, and the files listed", openListing)
	Buildinfo = format(kindBuildinfo, part.Upload, "Debian build records (.buildinfo): each field, the environment, and the files listed", openListing)
	Control   = format(kindControl, part.SelfContained, "the control file of a Debian binary package: its fields", openControl)
)

func format(name string, kind part.Kind, summary string, open func(part.Blob, part.Env) (*part.Opened, error)) part.Format {
	sniff := func(head []byte, blob part.Blob) bool { return load(head, blob).kind() == name }
	return part.Format{Name: name, Kind: kind, Summary: summary, Sniff: sniff, Open: open, Textual: true}
}

// openListing opens a document that lists files.
func openListing(blob part.Blob, env part.Env) (*part.Opened, error) {
	d := loadWhole(blob)
	if d == nil {
		return nil, errors.New("the control file cannot be read")
	}
	opened := &part.Opened{Environment: d.environment(), Release: release.Debian(d.find("Version").value())}
	for _, f := range d.fields {
		opened.Parts = append(opened.Parts, fieldView(f, d.kind()))
	}
	if len(d.signature) > 0 {
		opened.Parts = append(opened.Parts, signatureView(d))
	}
	layout := layoutView(d)
	layout.Shows = part.Whole(blob) // together with the views above
	opened.Parts = append(opened.Parts, layout)

	var absent []string
	for _, name := range d.files() {
		file, err := sibling(env, name)
		if file != nil && opened.Environment == nil && strings.HasSuffix(name, buildinfoSuffix) {
			opened.Environment = Environment(file)
		}
		switch {
		case errors.Is(err, part.ErrHeld):
		case errors.Is(err, fs.ErrNotExist):
			absent = append(absent, name)
		default:
			member := func(part.Decoder) (part.Blob, error) { return file, err }
			opened.Parts = append(opened.Parts, part.Part{Key: name, File: true, External: true, Member: member})
			if IsPackage(name) {
				opened.Packages = append(opened.Packages, name)
			}
		}
	}
	if len(absent) > 0 {
		opened.Notes = append(opened.Notes, absentNote(absent))
	}
	return opened, nil
}

const buildinfoSuffix = ".buildinfo"

// IsPackage reports whether a listed file is a binary package.
func IsPackage(name string) bool {
	return slices.Contains([]string{".deb", ".udeb", ".ddeb"}, path.Ext(name))
}

// InspectDirectory takes a directory's build environment from its first .buildinfo file.
func InspectDirectory(opened *part.Opened, env part.Env) {
	for _, p := range opened.Parts {
		if opened.Environment != nil || !strings.HasSuffix(p.Key, buildinfoSuffix) {
			continue
		}
		if blob, err := p.Member(env); err == nil {
			opened.Environment = Environment(blob)
			part.Release(blob)
		}
	}
}

func sibling(env part.Env, name string) (part.Blob, error) {
	if strings.ContainsAny(name, `/\`) || name == "." || name == ".." {
		return nil, fs.ErrNotExist
	}
	return env.Sibling(name)
}

func absentNote(names []string) string {
	const named = 5
	note := "listed but not in this folder: " + strings.Join(names[:min(named, len(names))], ", ")
	if len(names) > named {
		note += fmt.Sprintf(" and %d more", len(names)-named)
	}
	return note
}

// openControl shows a binary package's control file whole, since its fields are few and short.
func openControl(blob part.Blob, _ part.Env) (*part.Opened, error) {
	return &part.Opened{Parts: []part.Part{sums.View("", blob, controlRow)}}, nil
}

func controlRow(line string) part.Row {
	name, value, found := strings.Cut(line, ": ")
	if !found || strings.ContainsAny(name, " \t") {
		return part.Row{Text: line}
	}
	row := part.Keyed(name).Add(name + ": ")
	switch strings.ToLower(name) {
	case "installed-size":
		return row.Mark(part.Total, value)
	case "build-ids":
		for i, id := range strings.Split(value, " ") {
			row = row.Add(" "[:min(i, 1)]).Mark(part.BuildID, id)
		}
		return row
	case "source": // it has a version if that is not the package's own, as after a binNMU
		if name, version, found := strings.Cut(value, " "); found {
			return row.Add(name).Mark(part.Version, " "+version)
		}
	case "built-using", "static-built-using":
		return row.Mark(part.Producer, value)
	}
	return row.Add(value)
}

// Environment returns the build environment that blob records, or nil unless it is a .buildinfo.
func Environment(blob part.Blob) []part.Fact { return loadWhole(blob).environment() }

func (d *document) environment() (facts []part.Fact) {
	if d.kind() != kindBuildinfo {
		return nil
	}
	for _, f := range d.fields {
		switch {
		case strings.EqualFold(f.name, "Environment"):
			for _, line := range f.lines {
				if name, value, found := strings.Cut(strings.TrimSpace(line), "="); found {
					facts = append(facts, part.Fact{Name: "Environment " + name, Value: unquote(value)})
				}
			}
		case strings.EqualFold(f.name, "Installed-Build-Depends"):
			for dependency := range strings.SplitSeq(f.value(), ",") {
				if name, version, _ := strings.Cut(strings.TrimSpace(dependency), " "); name != "" {
					facts = append(facts, part.Fact{Name: "Installed-Build-Depends " + name, Value: strings.Trim(version, "(= )")})
				}
			}
		case strings.HasPrefix(f.name, "Build-"):
			facts = append(facts, part.Fact{Name: f.name, Value: f.value()})
		}
	}
	return slices.Clip(facts)
}

// unquote undoes the quoting of deb-buildinfo(5).
func unquote(value string) string {
	value = strings.TrimSuffix(strings.TrimPrefix(value, `"`), `"`)
	return strings.NewReplacer(`\"`, `"`, `\\`, `\`).Replace(value)
}
