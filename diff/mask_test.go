package diff_test

import (
	"regexp"
	"testing"

	"bindiff/diff"
	"bindiff/diff/report"
	"bindiff/internal/parttest"
)

func TestMasksHideOnlyWhatTheInputHolds(t *testing.T) {
	parttest.NeedTool(t, "gcc")
	parttest.NeedTool(t, "sqlite3")
	const makers = `
program() { echo "const char *v = \"commit $2 build $3\"; int main(void) { return $4; }" | gcc -xc -O2 ${5-} -o $1/f -; }
database() { sqlite3 $1/f "create table t(v); insert into t values($2)"; }
`
	const hashes, numbers = `[0-9a-f]{7,}`, `[0-9]+`
	for name, c := range map[string]struct {
		script, mask string
		want         report.Verdict
	}{
		"a hash in a string":        {"program a 1234abc 1 0; program b 9876fed 1 0", hashes, report.Hidden},
		"a number in a string":      {"program a x 17 0; program b x 18 0", numbers, report.Hidden},
		"a long operand":            {"program a x 1 0x12345678; program b x 1 0x12345679", hashes, report.Different},
		"a short operand":           {"program a x 5 5; program b x 6 6", numbers, report.Different},
		"a hash in a cell":          {`database a "'at 1234abc'"; database b "'at 9876fed'"`, hashes, report.Hidden},
		"a blob shown as its hash":  {`database a "cast(printf('%.400c', 'x') as blob)"; database b "cast(printf('%.400c', 'y') as blob)"`, hashes, report.Different},
		"an integer in a cell":      {"database a 5; database b 6", numbers, report.Different},
		"a type beside a hash":      {"program a 1234abc 1 '(int)0' -g; program b 9876fed 1 '(  int  )0; typedef int t; t u __attribute__((unused))' -g", hashes, report.Different},
		"an entry beside the match": {"program a 1234abc 1 0; program b 9876fed 1 0; printf '\\1' | dd of=b/f bs=1 seek=24 conv=notrunc status=none", hashes, report.Different},
	} {
		t.Run(name, func(t *testing.T) {
			options := diff.DefaultOptions()
			options.Masks = []*regexp.Regexp{regexp.MustCompile(c.mask)}
			if r := compareScripted(t, makers+c.script, "f", options); r.Verdict != c.want {
				t.Errorf("the verdict is %s, want %s\n%s", r.Verdict, c.want, outline(t, r))
			}
		})
	}
}
