package main

import (
	"encoding/json"
	"errors"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"bindiff/internal/parttest"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"bindiff": main, "diffoscope": main})
}

// TestScripts runs testdata/script. Beside testscript's own commands, a script has:
//
//	needs TOOL...           skip, or in CI fail, without these
//	exits STATUS COMMAND... run a command that has to exit with this status
//	is-json FILE            check that a file is one JSON value
func TestScripts(t *testing.T) {
	root := parttest.Root(t)
	testscript.Run(t, testscript.Params{
		Dir: filepath.Join("testdata", "script"),
		Setup: func(env *testscript.Env) error {
			env.Setenv("EXAMPLE", filepath.Join(root, "testdata", "example"))
			env.Setenv("ROOT", root)
			env.Setenv("SAMPLES", filepath.Join(root, "testdata", "formats"))
			env.Values[envKey{}] = env.T()
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"needs": needs, "exits": exits, "is-json": isJSON},
	})
}

type envKey struct{}

func needs(ts *testscript.TestScript, _ bool, tools []string) {
	t, ok := ts.Value(envKey{}).(testing.TB)
	if !ok {
		ts.Fatalf("the script has no test")
	}
	for _, tool := range tools {
		parttest.NeedTool(t, tool)
	}
}

func exits(ts *testscript.TestScript, _ bool, args []string) {
	status, err := 0, ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		status, err = exit.ExitCode(), nil
	}
	if ts.Check(err); strconv.Itoa(status) != args[0] {
		ts.Fatalf("exit status %d, want %s", status, args[0])
	}
}

func isJSON(ts *testscript.TestScript, _ bool, args []string) {
	if !json.Valid([]byte(ts.ReadFile(args[0]))) {
		ts.Fatalf("%s is not JSON", args[0])
	}
}
