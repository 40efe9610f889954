package main

import (
	"fmt"
	"os"
	"path/filepath"
)

// checkOutputs refuses to write over an input, or over a file that lies in one.
func (c *config) checkOutputs() error {
	inputs := []string{c.loadExisting, c.batch, c.notes}
	if c.build == "" { // its argument names what the copies of this folder will hold
		inputs = append(inputs, c.paths...)
	}
	for _, name := range []string{"left-facts", "right-facts"} {
		inputs = append(inputs, c.flags.Lookup(name).Value.String())
	}
	if err := checkOutput("write-allow", c.writeAllow, inputs); err != nil { // it may renew the file of --allow
		return err
	}
	inputs = append(inputs, c.allow)
	for _, o := range append(c.outputs(), output{name: "profile", path: c.profile}) {
		if err := checkOutput(o.name, o.path, inputs); err != nil {
			return err
		}
	}
	return nil
}

func checkOutput(flag, output string, inputs []string) error {
	target, err := filepath.EvalSymlinks(output)
	if output == "" || output == "-" || err != nil { // a new file loses nothing
		return nil
	}
	if target, err = filepath.Abs(target); err != nil {
		return err
	}
	for _, input := range inputs {
		info, err := os.Stat(input)
		if err != nil || !info.IsDir() && !info.Mode().IsRegular() { // such as /dev/null
			continue
		}
		for name := target; name != filepath.Dir(name); name = filepath.Dir(name) {
			if other, err := os.Stat(name); err == nil && os.SameFile(info, other) {
				return fmt.Errorf("--%s %s would overwrite the input %s", flag, output, input)
			}
		}
	}
	return nil
}
