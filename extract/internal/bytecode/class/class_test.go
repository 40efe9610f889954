package class

import (
	"strings"
	"testing"

	"bindiff/internal/part"
	"bindiff/internal/parttest"
)

func FuzzOpen(f *testing.F) { parttest.Fuzz(f, Format) }

func TestMembersAreResolved(t *testing.T) {
	d := parttest.Show(t, Format, parttest.Side(t, Format, "code", 0))
	d.Expect(t, "class", "name: class Greeter\n", "SourceFile: Greeter.java\n")
	d.Expect(t, "methods", `@Ljava/lang/Deprecated;(since="2")`, "lookupswitch default +5\n    case 1 +1\n    case 2 +3\n",
		"// catch 0 class java/lang/Error\n", "ldc2_w 100000L\n", "invokestatic java/lang/String.valueOf:(J)Ljava/lang/String;\n")
}

func TestRenumberedPoolChangesNoOtherMethod(t *testing.T) {
	var second [2]string
	for side := range second {
		_, second[side], _ = strings.Cut(parttest.Show(t, Format, parttest.Side(t, Format, "code", side)).Bodies["methods"], "second:")
	}
	if second[0] == "" || second[0] != second[1] {
		t.Errorf("the unchanged method reads\n%s\nand\n%s", second[0], second[1])
	}
}

func TestConstantThatRefersToItself(t *testing.T) {
	const file = "\xca\xfe\xba\xbe\x00\x00\x00\x3d\x00\x02\x0f\x01\x00\x01" + "\x00\x00\x00\x01\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00"
	parttest.Show(t, Format, []byte(file)).ExpectError(t, "constant 1 refers to itself")
}

func TestUniversalBinaryIsNoClass(t *testing.T) {
	if parttest.Sniff(Format, []byte("\xca\xfe\xba\xbe\x00\x00\x00\x02\x01\x00\x00\x07")) {
		t.Error("a Mach-O header is taken for a class")
	}
}

func BenchmarkOpen(b *testing.B) {
	data, env := parttest.Side(b, Format, "code", 0), parttest.NewEnv(b, "Greeter.class")
	b.SetBytes(int64(len(data)))
	for b.Loop() {
		if _, err := Format.Open(part.FromBytes(data), env); err != nil {
			b.Fatal(err)
		}
	}
}
