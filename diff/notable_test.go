package diff_test

import (
	"slices"
	"strings"
	"testing"

	"bindiff/diff"
	"bindiff/diff/report"
	"bindiff/internal/parttest"
)

func notableLines(r *report.Report) (lines []string) {
	for _, n := range r.Notable {
		lines = append(lines, strings.TrimPrefix(strings.Join(n.Path, " > ")+" ["+n.Kind+"] "+n.Text, " "))
	}
	return lines
}

func TestNotableChanges(t *testing.T) {
	const choose = `choose() { if [ $side = a ]; then echo "$1"; else echo "$2"; fi; }` + "\n"
	for _, test := range []struct {
		name, tool, script string
		want               []string
	}{
		{"hardening", "gcc", `echo 'int main(int n,char**v){char b[99];return __builtin_puts(__builtin_strcpy(b,*v));}' >m.c
			gcc -O1 -U_FORTIFY_SOURCE m.c -o p $(choose '-fstack-protector-all -pie -Wl,-z,relro,-z,now' '-fno-stack-protector -no-pie -Wl,-z,norelro,-z,lazy,-z,execstack')`,
			[]string{"[hardening] Hardening was lost: symbols are now bound lazily, without full RELRO; it now has an executable stack; " +
				"it is no longer position-independent (PIE); RELRO is gone; the stack protector is gone", "[imports] "}},
		{"hardening gained", "gcc", `echo 'int main(){}' >m.c; gcc m.c -o p $(choose -Wl,-z,norelro,-z,execstack -Wl,-z,relro)`, nil},
		{"symbols", "gcc", `choose 'int old(){return 1;}' 'double exp(double);int getentropy();int new(double x){return exp(x)+getentropy();}' >l.c
			echo 'int puts();int kept(){return puts("");}' >>l.c; gcc -fno-builtin -shared -fPIC l.c -o p -Wl,--as-needed -lm`,
			[]string{"[symbol-version] Now needs GLIBC_2.29 (was 2.", "[dependencies] 1 dependency added: libm.so.6",
				"[exports] 1 export added: new", "[exports] 1 export removed: old", "[imports] 2 imports added: exp, getentropy"}},
		{"npm", "tar", `mkdir d; choose '{"dependencies":{"x":"1"}}' '{"scripts":{"test":"t","postinstall":"node a.js"},"dependencies":{"x":"2","y":"*"}}' >d/package.json; pack p d`,
			[]string{"d/package.json [install-script] 1 install script added: postinstall (node a.js)",
				"d/package.json [dependencies] 1 dependency added: y", "d/package.json [dependencies] 1 dependency changed: x 1 -> 2"}},
		{"deb scripts", "dpkg-deb", `extra='printf "#!/bin/sh\necho $side\n" | tee t/DEBIAN/$(choose prerm postinst) >t/DEBIAN/postrm; echo "exit $side" >>t/DEBIAN/postrm
			[ $side = a ] || seq 99 >>t/DEBIAN/postinst; chmod 755 t/DEBIAN/p*'` + "\n" + debScript,
			[]string{"1 install script added: postinst", "1 install script removed: prerm", "./postrm [install-script] 1 install script changed: postrm",
				"[files] 1 file added: postinst", "[files] 1 file removed: prerm"}},
		{"setuid", "tar", `echo x >tool; chmod $(choose 755 4755) tool; pack p tool`, []string{"file list [privileges] 1 file gained privileges: tool (setuid)"}},
		{"certificates", "openssl", `make() { openssl req -x509 -newkey ed25519 -nodes -subj "/CN=$1" -keyout $2 -out $3 2>/dev/null; }
			mkdir d; make "Root $side" unused d/trusted; [ $side = a ] || make Extra d/own.key unused; pack p d`,
			[]string{"[credentials] 1 credential added: private key in d/own.key", "d/trusted [credentials] 1 credential added: certificate of Root b",
				"d/trusted [credentials] 1 credential removed: certificate of Root a", "[files] 1 file added: d/own.key"}},
	} {
		t.Run(test.name, func(t *testing.T) {
			parttest.NeedTool(t, test.tool)
			got := notableLines(compareScripted(t, choose+twoVersions("1", "1", test.script), "p", diff.DefaultOptions()))
			if !slices.EqualFunc(got, test.want, strings.Contains) {
				t.Errorf("got:\n%s\nwant:\n%s", strings.Join(got, "\n"), strings.Join(test.want, "\n"))
			}
		})
	}
}
