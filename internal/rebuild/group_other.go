//go:build !unix

package rebuild

import (
	"errors"
	"os/exec"
)

// runAsGroup is never reached: Start refuses these systems.
func runAsGroup(*exec.Cmd) error { return errors.ErrUnsupported }
