package oci

import (
	"encoding/json"
	"fmt"
	"path"
	"strings"

	"bindiff/internal/part"
)

// maxIndexDepth bounds indexes that list indexes.
const maxIndexDepth = 8

const oldLayer = "old layer "

// functions names an image's files by what they are for, in the order in which they are reached.
type functions struct {
	files map[string]part.Part // by path
	env   part.Env
	names map[string]string // by path
	order map[string]int
}

// A descriptor points to a blob, and a document holds descriptors (OCI Image Format Specification).
type (
	descriptor struct {
		Digest   string
		Platform struct{ OS, Architecture, Variant string }
	}
	document struct {
		Manifests, Layers []descriptor
		Config            descriptor
	}
)

func (d descriptor) path() string { return "blobs/" + strings.Replace(d.Digest, ":", "/", 1) }

// read parses a file. One that is absent or damaged gives no names, and is compared like any other.
func (f *functions) read(file string, into any) bool {
	member := f.files[file].Member
	if member == nil {
		return false
	}
	blob, err := member(f.env)
	if err != nil || blob.Size() > largestDocument {
		return false
	}
	defer part.Release(blob)
	data, err := part.Read(blob, 0, blob.Size())
	return err == nil && json.Unmarshal(data, into) == nil
}

// name gives a file its function, and reports whether it had none.
func (f *functions) name(file, function string) bool {
	if _, named := f.names[file]; named {
		return false
	}
	f.names[file], f.order[file] = function, len(f.order)
	return true
}

// follow names the blobs that an index or a manifest points to.
func (f *functions) follow(file, prefix string, depth int) {
	var doc document
	if depth > maxIndexDepth || !f.read(file, &doc) {
		return
	}
	if doc.Config.Digest != "" {
		f.name(doc.Config.path(), prefix+"config")
	}
	for i, layer := range doc.Layers {
		f.name(layer.path(), fmt.Sprintf("%slayer %d", prefix, i+1))
	}
	seen := map[string]int{}
	for _, m := range doc.Manifests {
		inner := prefix
		if len(doc.Manifests) > 1 {
			platform := strings.Trim(m.Platform.OS+"-"+m.Platform.Architecture+"-"+m.Platform.Variant, "-")
			if seen[platform]++; platform == "" || seen[platform] > 1 {
				platform = strings.TrimSpace(fmt.Sprintf("%s image %d", platform, seen[platform]))
			}
			inner += platform + " "
		}
		if f.name(m.path(), inner+"manifest") {
			f.follow(m.path(), inner, depth+1)
		}
	}
}

// followDocker names what the manifest.json of docker save points to.
func (f *functions) followDocker() {
	var images []struct {
		Config string
		Layers []string
	}
	f.read("manifest.json", &images)
	for n, image := range images {
		prefix := ""
		if len(images) > 1 {
			prefix = fmt.Sprintf("image %d ", n+1)
		}
		if image.Config != "" {
			f.name(image.Config, prefix+"config")
		}
		for i, layer := range image.Layers {
			f.name(layer, fmt.Sprintf("%slayer %d", prefix, i+1))
		}
	}
}

// nameOldLayers names what docker save writes for old readers: for each layer a description, which
// knows its parent, alone or in a folder. paths is in the archive's order.
func (f *functions) nameOldLayers(paths []string) {
	files, children := map[string]string{}, map[string][]string{}
	for _, file := range paths {
		var layer struct{ ID, Parent string }
		_, named := f.names[file]
		if !named && hashPattern().MatchString(file) && f.read(file, &layer) && layer.ID != "" && files[layer.ID] == "" {
			files[layer.ID], children[layer.Parent] = file, append(children[layer.Parent], layer.ID)
		}
	}
	for n, queue := 1, children[""]; len(queue) > 0; n, queue = n+1, append(queue[1:], children[queue[0]]...) {
		function, file := fmt.Sprint(oldLayer, n), files[queue[0]]
		if path.Base(file) != "json" {
			f.name(file, function)
			continue
		}
		for _, name := range []string{"", "VERSION", "json", "layer.tar"} {
			f.name(path.Join(path.Dir(file), name), path.Join(function, name))
		}
	}
}
