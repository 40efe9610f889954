package diff_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"bindiff/diff"
	"bindiff/diff/report"
	"bindiff/internal/parttest"
)

// twoVersions runs a script in a/ and in b/, with $v set to each side's version.
func twoVersions(left, right, script string) string {
	const helpers = `pack() { o=$1; shift; tar --sort=name --mtime=@0 --owner=0 --group=0 -caf "$o" "$@"; }
		zipped() { o=$1; shift; find "$@" -exec touch -d 2020-01-01 {} +; find "$@" -type f | sort | zip -qX "$o" -@; }`
	return fmt.Sprintf("%s\nbuild() {\n%s\n}\n(cd a; side=a v=%s; build)\n(cd b; side=b v=%s; build)", helpers, script, left, right)
}

const debScript = `mkdir -p t/DEBIAN t/usr/share/doc/d
	printf 'Package: d\nVersion: %s\nArchitecture: all\nMaintainer: N <n@example.org>\nDepends: d-data (= %s)\nDescription: d\n' $v $v >t/DEBIAN/control
	echo "d $v" >t/usr/share/doc/d/about
	eval "${extra-}"
	SOURCE_DATE_EPOCH=1700000000 dpkg-deb --root-owner-group -b t p >/dev/null`

func expectVersions(t *testing.T, r *report.Report, left, right string) {
	t.Helper()
	if r.Versions == nil || *r.Versions != (report.Versions{Left: left, Right: right}) {
		t.Errorf("the versions are %v, not %s and %s", r.Versions, left, right)
	}
}

func verdictWith(t *testing.T, r *report.Report, allow string) report.Verdict {
	t.Helper()
	allowList(t, allow).Apply(r)
	return r.Verdict
}

func TestPackagesStateTheirVersions(t *testing.T) {
	parttest.NeedTool(t, "zip")
	parttest.NeedTool(t, "dpkg-deb")
	for name, script := range map[string]string{
		"deb":    debScript,
		"npm":    `mkdir package; echo "{\"name\":\"d\",\"version\":\"$v\"}" >package/package.json; pack p.tgz package; mv p.tgz p`,
		"crate":  `mkdir d-$v; printf '[package]\r\nname = "d"\r\nversion = "%s"\r\n' $v >d-$v/Cargo.toml; pack p d-$v`,
		"sdist":  `mkdir d-$v; printf 'Name: d\nVersion: %s\n\nVersion: 9.9\n' $v >d-$v/PKG-INFO; pack p d-$v`,
		"wheel":  `mkdir d-$v.dist-info; printf 'Name: d\nVersion: %s\n' $v >d-$v.dist-info/METADATA; zipped p.zip d-$v.dist-info; mv p.zip p`,
		"jar":    `mkdir META-INF; printf 'Manifest-Version: 1.0\r\nImplementation-Version: %s\r\n' $v >META-INF/MANIFEST.MF; zipped p.zip META-INF; mv p.zip p`,
		"nuget":  `printf '\357\273\277<package><metadata><version>%s</version></metadata></package>\n' $v >d.nuspec; zipped p.zip d.nuspec; mv p.zip p`,
		"arch":   `printf 'pkgname = d\npkgver = %s\n' $v >.PKGINFO; pack p .PKGINFO`,
		"gem":    `printf 'name: d\nversion: !ruby/object:Gem::Version\n  version: %s\n' $v | gzip -n >metadata.gz; pack p metadata.gz`,
		"conda":  `mkdir info; echo "{\"version\": \"$v\"}" >info/index.json; pack p info`,
		"folder": `mkdir p; echo "{\"version\":\"$v\"}" >p/package.json; touch -d 2020-01-01 p/package.json p`,
		"names":  `mkdir -p boot lib/$v; echo "Linux $v" >boot/vmlinuz-$v; seq 9 >lib/$v/m; pack p boot lib`,
	} {
		t.Run(name, func(t *testing.T) {
			r := compareScripted(t, twoVersions("1.2.3", "1.2.4", script), "p", diff.DefaultOptions())
			expectVersions(t, r, "1.2.3", "1.2.4")
			expect(t, r, "version")
			if r.Findings[0].Fix != "" || len(r.Notable) > 0 {
				t.Errorf("two releases got the advice %q and the notable changes %v", r.Findings[0].Fix, r.Notable)
			}
		})
	}
}

func TestOneReleaseIsNotTwo(t *testing.T) {
	parttest.NeedTool(t, "zip")
	const jar = `mkdir META-INF; printf 'Manifest-Version: 1.0\nBundle-Version: %s\n' $v >META-INF/MANIFEST.MF; zipped p.zip META-INF; mv p.zip p`
	for name, script := range map[string]string{
		"the build's time":     twoVersions("1.0.0.202401011200", "1.0.0.202402021300", jar),
		"the revision":         twoVersions("1.0+g1a2b3c4", "1.0+g9f8e7d6", jar),
		"a bundled package":    twoVersions("1.0", "1.1", jar+`; mv p lib.jar; echo x >main; pack p lib.jar main`),
		"a dated folder":       twoVersions("2024.01.02", "2024.03.04", `mkdir out-$v; seq 9 >out-$v/f; pack p out-$v`),
		"another interpreter":  twoVersions("3.11", "3.12", `mkdir python$v; seq 9 >python$v/f; pack p python$v`),
		"one of several names": twoVersions("1.0", "1.1", `echo $v >lib-$v.txt; seq 3 >x; seq 4 >y; pack p lib-$v.txt x y`),
	} {
		t.Run(name, func(t *testing.T) {
			if r := compareScripted(t, script, "p", diff.DefaultOptions()); r.Versions != nil || slices.Contains(causeSet(r), "version") {
				t.Errorf("taken for two releases:\n%s", outline(t, r))
			}
		})
	}
}

func TestRebuildOfTheSameSource(t *testing.T) {
	parttest.NeedTool(t, "dpkg-deb")
	extra := `extra='[ $side = b ] || echo binNMU | gzip -n >t/usr/share/doc/d/changelog.Debian.amd64.gz'` + "\n"
	r := compareScripted(t, extra+twoVersions("1.1-1+b1", "1.1-1", debScript), "p", diff.DefaultOptions())
	expect(t, r, "version")
	if !strings.Contains(fmt.Sprint(r.Findings), "binNMU") {
		t.Errorf("no binNMU in %v", r.Findings)
	}
	extra = `extra='echo "built in /build/$side$side/d-1.1/src" >t/usr/share/doc/d/log'` + "\n"
	expect(t, compareScripted(t, extra+twoVersions("1.1-1+b1", "1.1-1", debScript), "p", diff.DefaultOptions()), "build-path version")
	expect(t, compareScripted(t, extra+twoVersions("1.1-1", "1.2-1", debScript), "p", diff.DefaultOptions()), "content version")
}

func TestWhatLikelyFollowsIsNotAllowedWithItsCause(t *testing.T) {
	parttest.NeedTool(t, "dpkg-deb")
	r := compareScripted(t, twoVersions("1.0", "1.1", debScript), "p", diff.DefaultOptions())
	if r.Likely == 0 || verdictWith(t, r, "version *") != report.Different {
		t.Errorf("a version in a text passed with the version, and %d differences likely follow", r.Likely)
	}
	if verdictWith(t, r, "version *\ncontent *") != report.Allowed {
		t.Error("its own cause does not allow what likely follows")
	}

	const manifest = `mkdir package; printf '{"version":"%s","dependencies":{"x":"%s"}}' $v $DEPENDS >package/package.json; pack p package`
	r = compareScripted(t, "DEPENDS=5.0.0\n"+twoVersions("1.0.0", "1.0.1", manifest), "p", diff.DefaultOptions())
	if verdictWith(t, r, "version *") != report.Allowed {
		t.Errorf("the version alone is not allowed:\n%s", outline(t, r))
	}
	r = compareScripted(t, twoVersions("1.0.0", "1.0.1", "DEPENDS=$v; "+manifest), "p", diff.DefaultOptions())
	if verdictWith(t, r, "version *") != report.Different {
		t.Error("a dependency that changed like the version passed with it")
	}
}

func TestExcludedVersionIsNoFinding(t *testing.T) {
	options := diff.DefaultOptions()
	options.Exclude = []string{"*package.json"}
	r := compareScripted(t, twoVersions("1.0", "1.1", `mkdir d; echo "{\"version\":\"$v\"}" >d/package.json; pack p d`), "p", options)
	if r.Verdict != report.Hidden || r.Versions != nil {
		t.Errorf("the verdict is %s, with the versions %v", r.Verdict, r.Versions)
	}
}

func TestVersionedNamesPair(t *testing.T) {
	script := twoVersions("15", "16", `mkdir t; cd t
		for f in libLLVM-$v.so.1 libz.so.$v vmlinuz-6.1.0-$v-amd64 page$v.html; do seq -f "$side%g" 50 >$f; done
		for f in 1 2 3 4 5; do echo $f >same$f; done; pack ../p *`)
	var paired []string
	for _, node := range compareScripted(t, script, "p", diff.DefaultOptions()).Root.Walk() {
		if node.File && node.Diff != nil {
			paired = append(paired, node.Source1+" "+node.Source2)
		}
	}
	want := []string{"libLLVM-15.so.1 libLLVM-16.so.1", "libz.so.15 libz.so.16", "vmlinuz-6.1.0-15-amd64 vmlinuz-6.1.0-16-amd64"}
	if !slices.Equal(paired, want) {
		t.Errorf("paired %q, want %q", paired, want)
	}
}

func TestGeneratedTextLikelyFollowsItsTool(t *testing.T) {
	script := twoVersions("1.9.1", "1.9.4", `printf '<!-- Generated by Doxygen %s -->\nsame\nlayout of %s\n' $v $side >page
		echo "text of $side" >other; pack p page ${FILES-}`)
	r := compareScripted(t, script, "p", diff.DefaultOptions())
	expect(t, r, "toolchain")
	if r.Likely != 1 || verdictWith(t, r, "toolchain *") != report.Different {
		t.Errorf("%d differences likely follow, and the verdict is %s", r.Likely, r.Verdict)
	}
	expect(t, compareScripted(t, "FILES=other\n"+script, "p", diff.DefaultOptions()), "content toolchain")
}
