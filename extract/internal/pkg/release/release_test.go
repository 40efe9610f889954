package release

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"bindiff/internal/part"
)

var samples = []struct{ key, text, version, traits string }{
	{"control", "Package: d\nVersion: 1:2.0-1+b1\nArchitecture: all\nDepends: a (>= 1),\n b | c\n", "1:2.0-1+b1", "a=(>= 1) b= c="},
	{"control", "Source: d\nBuild-Depends: a\n\nPackage: d\nArchitecture: any\nDepends: b\n", "", ""},
	{".PKGINFO", "# made by abuild\npkgname = d\npkgver = 1.2-r3\n\ndepend = so:libc.so>=1\n", "1.2-r3", "so:libc.so=>=1"},
	{"d-1.dist-info/METADATA", "Name: d\nVersion: 1.0.dev20240101\nRequires-Dist: a[x]>=2\n\nRequires-Dist: prose\n", "1.0", "a=[x]>=2"},
	{"META-INF/MANIFEST.MF", "Manifest-Version: 1.0\nImplementation-Version: 3.\n 1 May 5 2024\nClass-Path: a.jar\n", "3.1", "a.jar="},
	{"META-INF/maven/g/a/pom.properties", "#Created by Maven\nversion=1.4-SNAPSHOT\n", "1.4-SNAPSHOT", ""},
	{"package.json", `{"version":"1.0.0","scripts":{"install":"make","test":"t"},"peerDependencies":[],"dependencies":{"a":"^1"}}`, "1.0.0", "!install=make a=^1"},
	{"Cargo.toml", "[package]\nversion = \"0.2.1\"\nbuild = \"build.rs\"\n[dependencies.a]\nversion = \"1\"\n[target.unix.dependencies]\nb = \"2\"\n", "0.2.1", "!build.rs= a=1 b=2"},
	{"info/index.json", `{"version":"2024.1","depends":["python >=3.8"]}`, "2024.1", "python=>=3.8"},
	{"d.nuspec", `<package><metadata><version>2.0</version><dependencies><group><dependency id="a" version="1"/></group></dependencies></metadata></package>`, "2.0", "a=1"},
	{"metadata.gz", "version: !ruby/object:Gem::Version\n  version: '1.0'\ndependencies:\n" +
		"- !ruby/object:Gem::Dependency\n  name: rake\n  type: :development\n- !ruby/object:Gem::Dependency\n  name: a\n  type: :runtime\n" +
		"extensions:\n- ext/extconf.rb\n", "1.0", "a= !ext/extconf.rb="},
}

func TestManifests(t *testing.T) {
	for _, sample := range samples {
		for _, text := range []string{sample.text, "\ufeff" + strings.ReplaceAll(sample.text, "\n", "\r\n")} {
			manifest, _ := ManifestAt(sample.key)
			var traits []string
			for _, trait := range TraitsReader("bundled/" + sample.key)([]byte(text)) {
				traits = append(traits, fmt.Sprint(map[part.TraitKind]string{part.Script: "!"}[trait.Kind], trait.Name, "=", trait.Value))
			}
			if version := manifest.Release(sample.key, []byte(text)).Version; version != sample.version || strings.Join(traits, " ") != sample.traits {
				t.Errorf("%q states %q and %q", text, version, traits)
			}
		}
	}
}

func TestVersionsInNames(t *testing.T) {
	for name, want := range map[string][]string{
		"lib/modules/6.1.0-58-amd64/e1000.ko": {"6.1.0-58"},
		"demo-v1.2rc1/README":                 {"1.2rc1"},
		"d_1.0-1+b1_all.deb":                  {"1.0-1+b1"},
		"libz.so.1.3":                         {"1.3"},
		"python3.11/os.py":                    nil,
		"out-2024.01.02/f":                    nil,
	} {
		if got := VersionsIn(name); !slices.Equal(got, want) {
			t.Errorf("%s states %q, not %q", name, got, want)
		}
	}
}

func FuzzManifests(f *testing.F) {
	for _, sample := range samples {
		f.Add(sample.key, []byte(sample.text))
	}
	f.Fuzz(func(t *testing.T, key string, content []byte) {
		if read := TraitsReader(key); read != nil && slices.ContainsFunc(read(content), func(trait part.Trait) bool { return trait.Name == "" }) {
			t.Error("a trait has no name")
		}
		for _, version := range VersionsIn(key) {
			if !strings.Contains(key, version) {
				t.Errorf("%q is not in %q", version, key)
			}
		}
	})
}
