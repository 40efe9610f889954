package extract

import (
	"slices"
	"strings"

	"bindiff/extract/internal/data/pkix"
	"bindiff/extract/internal/pkg/release"
	"bindiff/internal/part"
)

// Release returns the version that an opened blob states, itself or in a manifest that it holds. Like
// Unpack, it reports no damage.
func Release(opened *part.Opened, env part.Env) part.Edition {
	return releaseWithin(opened, env, 1)
}

// releaseWithin looks so many archives further down for a manifest.
func releaseWithin(opened *part.Opened, env part.Env, depth int) part.Edition {
	if opened.Release.Version != "" || opened.Wrapper {
		return opened.Release
	}
	found := findManifests(opened)
	for _, file := range found.manifests {
		if stated := file.manifest.Release(file.Key, readMember(file.Part, env)); stated.Version != "" {
			return stated
		}
	}
	if found.holder == nil || depth == 0 {
		return part.Edition{}
	}
	blob, _ := found.holder.Member(env)
	if blob == nil {
		return part.Edition{}
	}
	defer part.Release(blob)
	if inner := Unpack(blob, env); inner != nil {
		return releaseWithin(inner, env, depth-1)
	}
	return part.Edition{}
}

type manifestFile struct {
	part.Part
	manifest *release.Manifest
	rank     int
	inFolder bool // it lies in a folder, which has to be the one that holds the whole package
}

// manifestFiles is where a container may state its version.
type manifestFiles struct {
	manifests []manifestFile // the most trusted first
	holder    *part.Part     // an archive that holds one
}

func findManifests(opened *part.Opened) (found manifestFiles) {
	top, oneFolder := "", true
	for i := range opened.Len() {
		p := opened.At(i)
		if p.Member == nil {
			continue
		}
		if release.HoldsManifest(p.Key) {
			found.holder = new(p)
		}
		folder, rest, _ := strings.Cut(p.Key, "/")
		oneFolder = oneFolder && (top == "" || top == folder)
		top = folder
		if manifest, rank := release.ManifestAt(p.Key); manifest != nil {
			found.manifests = append(found.manifests, manifestFile{p, manifest, rank, false})
		} else if !oneFolder {
			continue
		} else if manifest, rank := release.ManifestAt(rest); manifest != nil {
			found.manifests = append(found.manifests, manifestFile{p, manifest, rank, true})
		}
	}
	// Several of a kind describe what is bundled, as in a jar with its dependencies.
	ofKind := map[int]int{}
	for _, file := range found.manifests {
		ofKind[file.rank]++
	}
	found.manifests = slices.DeleteFunc(found.manifests, func(file manifestFile) bool {
		return ofKind[file.rank] > 1 || file.inFolder && !oneFolder
	})
	slices.SortFunc(found.manifests, func(a, b manifestFile) int { return a.rank - b.rank })
	return found
}

func readMember(member part.Part, env part.Env) []byte {
	blob, err := member.Member(env)
	if err != nil {
		return nil
	}
	defer part.Release(blob)
	return readSmall(Decompress(blob, env))
}

// readSmall returns the content of a blob, or nil if it is too large for a manifest or unreadable.
func readSmall(blob part.Blob) []byte {
	if blob.Size() > release.Largest {
		return nil
	}
	content, _ := part.Read(blob, 0, blob.Size())
	return content
}

// MayHaveTraits reports whether a file's key alone says that FileTraits is worth its decoding.
func MayHaveTraits(key string) bool {
	return release.TraitsReader(key) != nil || pkix.NamesCredentials(key)
}

// FileTraits returns the traits of a manifest, an install script, or a file of certificates or keys.
func FileTraits(key string, blob part.Blob, env part.Env) []part.Trait {
	if read := release.TraitsReader(key); read != nil {
		return read(readSmall(Decompress(blob, env)))
	}
	if head, _ := Head(blob); pkix.NamesCredentials(key) || pkix.StartsCredentials(head) {
		return pkix.Credentials(key, readSmall(blob))
	}
	return nil
}

// WithoutVersions returns a file's name with a mark in place of each version in it.
func WithoutVersions(name string) string { return release.WithoutVersions(name) }

// VersionsIn returns the versions that a file's name may state for its package.
func VersionsIn(name string) []string { return release.VersionsIn(name) }

// IsChangelog reports whether a file is, by its name, a list of a project's changes.
func IsChangelog(name string) bool { return release.IsChangelog(name) }
