// Package oci pairs the files of container images: OCI layouts and docker save archives. Their
// names are digests, so they are renamed by their function: manifest, config, layer 1.
package oci

import (
	"bytes"
	"cmp"
	"crypto"
	"fmt"
	"path"
	"slices"
	"strings"

	"bindiff/extract/internal/archive/tar"
	"bindiff/extract/internal/kit/listing"
	"bindiff/internal/part"
)

// Archive is an image in a tar file.
var Archive = part.Format{
	Name:    "oci",
	Summary: "OCI layouts (tar or directory) and docker save archives: manifests, configs and layers paired by function",
	Sniff:   func(head []byte, blob part.Blob) bool { return startsAsImage(head) && tar.Format.Sniff(head, blob) },
	Open: func(blob part.Blob, env part.Env) (*part.Opened, error) {
		opened, err := tar.Format.Open(blob, env)
		if opened != nil && opened.Len() <= maxFiles {
			for i := range opened.More {
				opened.Parts = append(opened.Parts, opened.MoreAt(i))
			}
			opened.More = 0
			arrange(opened, env)
		}
		return opened, err
	},
}

// maxFiles is far more than an image has.
const maxFiles = 20_000

// startsAsImage looks for a name that images use in the first tar headers.
func startsAsImage(head []byte) bool {
	for block := range slices.Chunk(head, 512) {
		if len(block) < 512 || string(block[257:262]) != "ustar" {
			continue
		}
		name, _, _ := bytes.Cut(block[:100], []byte{0})
		first, _, _ := strings.Cut(listing.Key(string(name)), "/")
		if slices.Contains([]string{"blobs", "oci-layout", "index.json", "manifest.json", "repositories"}, first) ||
			len(first) >= 64 && hashPattern().MatchString(first) {
			return true
		}
	}
	return false
}

// ArrangeDirectory pairs the files of a directory by function, if it is an OCI layout.
func ArrangeDirectory(opened *part.Opened, env part.Env) {
	has := func(key string) bool {
		return slices.ContainsFunc(opened.Parts, func(p part.Part) bool { return p.Key == key })
	}
	if !has("oci-layout") || !has("index.json") {
		return
	}
	var names []part.Row
	opened.Parts = flatten(opened.Parts, "", env)
	for _, p := range opened.Parts {
		names = append(names, part.Keyed(p.Key).Mark(part.Name, p.Key))
	}
	opened.Parts = slices.Insert(opened.Parts, 0, part.Part{Key: listing.Label, Shape: part.Listing, Rows: part.RowsOf(names...)})
	arrange(opened, env)
}

// flatten returns a directory's files, with those of blobs and its folders in their place.
func flatten(parts []part.Part, folder string, env part.Env) (files []part.Part) {
	for _, p := range parts {
		if !p.File {
			continue
		}
		if p.Key = path.Join(folder, p.Key); p.Key == "blobs" || folder == "blobs" {
			if inner := openDirectory(p, env); inner != nil {
				p.Member = part.Stored(part.Zeros(0)) // its metadata is still compared
				files = append(append(files, p), flatten(inner.Parts, p.Key, env)...)
				continue
			}
		}
		files = append(files, p)
	}
	return files
}

func openDirectory(p part.Part, env part.Env) *part.Opened {
	blob, _ := p.Member(env)
	if opener, ok := blob.(part.Opener); ok && opener.Kind() == part.Directory {
		if opened, err := opener.Open(env); err == nil {
			return opened
		}
	}
	return nil
}

func arrange(opened *part.Opened, env part.Env) {
	f := &functions{files: map[string]part.Part{}, env: env, names: map[string]string{}, order: map[string]int{}}
	var paths []string
	for _, p := range opened.Parts {
		if p.File {
			f.files[p.Key], paths = p, append(paths, p.Key)
		}
	}
	f.follow("index.json", "", 0)
	if f.followDocker(); len(f.names) == 0 {
		return
	}
	f.nameOldLayers(paths)
	slices.SortStableFunc(opened.Parts, func(a, b part.Part) int { return cmp.Compare(f.rank(a.Key), f.rank(b.Key)) })
	for i := range opened.Parts {
		p := &opened.Parts[i]
		if function, named := f.names[p.Key]; named && p.File {
			// The IDs of the old layout cannot be verified. As parts of the image, not files of their
			// own, they follow from any finding in it.
			p.Key, p.Label, p.File = function, function, p.External || !strings.HasPrefix(function, oldLayer)
		} else if p.Shape == part.Listing {
			p.Rows = f.rename(p.Rows)
		} else if p.Key == "repositories" && !p.External { // the tags of manifest.json again, with such IDs
			p.File, p.Role = false, part.Derived
		}
	}
	opened.DecodedDigests = []crypto.Hash{crypto.SHA256}
}

// rank puts the files that have a function after the others.
func (f *functions) rank(file string) int {
	if n, named := f.order[file]; named {
		return n + 1
	}
	return 0
}

// rename keys a file list by function. An order by digest is no finding, so rows are put in the
// order of their functions, and keep their position as a field.
func (f *functions) rename(rows part.Rows) part.Rows {
	return part.Lazy(func() ([]part.Row, error) {
		var all []part.Row
		var failure error
		for row, err := range rows {
			if failure = err; err != nil {
				break
			}
			if function, named := f.names[row.Key]; named {
				row = markDigests(row).Add(" ("+function+")").Mark(part.Derived, fmt.Sprintf(" [position=%d]", len(all)+1))
			}
			all = append(all, row)
		}
		slices.SortStableFunc(all, func(a, b part.Row) int { return cmp.Compare(f.rank(a.Key), f.rank(b.Key)) })
		for i := range all {
			all[i].Key = cmp.Or(f.names[all[i].Key], all[i].Key)
		}
		return all, failure
	})
}

// markDigests makes a row's name, and the target of a link, consequences. The documents that point
// to the file make the claim that the name is its digest.
func markDigests(row part.Row) part.Row {
	row.Fields = slices.Clone(row.Fields)
	for i, field := range row.Fields {
		if field.Role != part.Name {
			continue
		}
		row.Fields[i].Role, row.Fields[i].End = part.Derived, len(row.Text)
		if i+1 < len(row.Fields) {
			row.Fields[i].End = row.Fields[i+1].Start
		}
	}
	return row
}
