package wasm

import (
	"testing"

	"bindiff/internal/parttest"
)

func FuzzOpen(f *testing.F) { parttest.Fuzz(f, Format) }

func TestCallsAreResolved(t *testing.T) {
	d := parttest.Show(t, Format, parttest.Side(t, Format, "code", 1))
	d.Expect(t, "functions", "call extra\n", "call env.outside\n", "func (i32) -> (i32)\n")
	d.Expect(t, "declarations", "export run: run\n", "global 0: i32, mutable 1, i32.const ")
	d.Expect(t, "data", "built 2023-11-14")
	d.Expect(t, "custom producers", "processed-by Debian clang: 19.")
}

func TestOpcodeNumbers(t *testing.T) {
	for op, want := range map[int]string{0x1f: "try_table", 0x28: "i32.load", 0x44: "f64.const", 0x7c: "i64.add", 0xa7: "i32.wrap_i64", 0xc4: "i64.extend32_s", 0xd2: "ref.func"} {
		if got, _ := lookUp(op, 0); got.name != want {
			t.Errorf("%#x is %q, want %q", op, got.name, want)
		}
	}
}

func TestUnknownInstructionLeavesHex(t *testing.T) {
	parttest.Show(t, Format, []byte(magic+"\x0a\x07\x01\x05\x00\x01\xc5\x2a\x0b")).Expect(t, "functions", "nop\nundecoded c52a0b\n")
}
