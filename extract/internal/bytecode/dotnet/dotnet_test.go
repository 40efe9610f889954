package dotnet_test

import (
	"bytes"
	"testing"

	"bindiff/extract/internal/bytecode/dotnet"
	"bindiff/extract/internal/exe/pe"
	"bindiff/internal/part"
	"bindiff/internal/parttest"
)

// Assemblies are fuzzed as PE files, whose samples they are among.
func FuzzOpen(f *testing.F) { parttest.Fuzz(f, dotnet.PortablePDB) }

// The expected names and instructions are those that monodis shows.
func TestAssembly(t *testing.T) {
	d := parttest.Show(t, pe.Format, parttest.Side(t, pe.Format, "code-mono", 1))
	d.Expect(t, "methods",
		"  call [mscorlib]System.Console::Beep(): void static\n  ldarg.0\n  callvirt [mscorlib]System.String::get_Length(): int32\n  ldc.i4.3\n  cgt\n  ret\n",
		"  ldstr \"hello\"\n", "catch [mscorlib]System.Exception at ", "ldfld P`1<!0>::<Value>k__BackingField: !0\n")
	d.Expect(t, "types", `Name="Value"`, "GenericParam Number=0 Flags=0x0 Name=\"T\"\n", "      010000000200000003000000040000000500000006000000\n")
	d.Expect(t, ".NET metadata", `Value=("built 2023-11-14 22:13:20" 0000)`)
	if got := d.Bodies["resource note.txt"]; got != "hello\n" || d.Opened.Code != part.VirtualMachine {
		t.Errorf("the resource is %q, and the code of kind %d", got, d.Opened.Code)
	}
}

func TestDamagedMetadataIsLeftToTheImage(t *testing.T) {
	data := bytes.Replace(parttest.Side(t, pe.Format, "code-mono", 0), []byte("BSJB"), []byte("BSJ?"), 1)
	d := parttest.Show(t, pe.Format, data)
	if d.ExpectError(t, "does not start with BSJB"); d.Bodies["headers"] == "" || d.Opened.Code != part.Processor {
		t.Errorf("the parts are %q", d.Labels)
	}
}

func TestPortablePDB(t *testing.T) {
	embedded := parttest.Show(t, pe.Format, parttest.Side(t, pe.Format, "path-roslyn", 0)).Bodies["embedded PDB"]
	for _, data := range [][]byte{parttest.Side(t, dotnet.PortablePDB, "path", 0), []byte(embedded)} {
		parttest.Show(t, dotnet.PortablePDB, data).Expect(t, "tables",
			`Document Name="/tmp/build/first/p.cs"`, `Imports=(1 "System")`, "language: C#\n", `reference "System.Private.CoreLib.dll"`)
	}
}
