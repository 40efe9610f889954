package extract

import (
	"path"
	"strings"

	"bindiff/extract/internal/archive/dir"
	"bindiff/internal/elffile"
	"bindiff/internal/part"
)

// DebugFiles maps build IDs to the files that hold their debug information.
type DebugFiles map[string]part.Blob

// debugDepth is deep enough for .changes, .deb, data.tar, or for usr/lib/debug/.build-id/xx.
const debugDepth = 8

// FindDebugFiles indexes the debug files in a container. It opens only members whose names say that
// they lead to one, so a container without any costs no decoding.
func FindDebugFiles(container *part.Opened, env part.Env) DebugFiles {
	files := DebugFiles{}
	files.search(container, env, false, debugDepth)
	return files
}

// FindDebugFilesBeside indexes the debug packages that lie beside a package on disk.
func FindDebugFilesBeside(blob part.Blob, env part.Env) DebugFiles {
	files := DebugFiles{}
	disk, ok := blob.(part.OnDisk)
	if !ok {
		return files
	}
	stem, _, _ := strings.Cut(strings.TrimSuffix(env.Name(), path.Ext(env.Name())), "_")
	for _, name := range dir.Beside(blob) {
		if !strings.HasPrefix(name, stem) || !isDebugPackage(name) && path.Ext(name) != ".debug" {
			continue
		}
		if sibling, err := disk.Sibling(name); err == nil {
			files.add(name, sibling, env, true, debugDepth)
		}
	}
	return files
}

func isDebugPackage(name string) bool {
	return strings.Contains(name, "-dbg") || strings.Contains(name, "-debuginfo") || strings.Contains(name, "-debug-")
}

func (files DebugFiles) search(container *part.Opened, env part.Env, inDebugPackage bool, depth int) {
	for i := range container.Len() {
		p := container.At(i)
		name := path.Base(p.Key)
		onPath := p.External && (name == "usr" || name == "lib" || name == "debug" || name == ".debug" || strings.Contains(p.Label, ".build-id"))
		payload := inDebugPackage && (!p.File || strings.HasPrefix(name, "data.tar"))
		if p.Member == nil || !onPath && !payload && !isDebugPackage(name) && path.Ext(name) != ".debug" {
			continue
		}
		if blob, _ := p.Member(env); blob != nil {
			files.add(name, blob, env, inDebugPackage || isDebugPackage(name), depth)
		}
	}
}

func (files DebugFiles) add(name string, blob part.Blob, env part.Env, inDebugPackage bool, depth int) {
	defer part.Release(blob)
	if path.Ext(name) == ".debug" {
		if id := buildID(blob); id != "" && files[id] == nil {
			files[id] = blob
		}
	} else if opened := Unpack(blob, env); opened != nil && opened.Code == part.NoCode && depth > 0 {
		files.search(opened, env, inDebugPackage, depth-1)
	}
}

func buildID(blob part.Blob) string {
	file, err := elffile.Open(blob)
	if err != nil {
		return ""
	}
	id, _ := file.BuildID()
	return id
}
