//go:build unix

package rebuild

import (
	"fmt"
	"os"
	"os/exec"
	"syscall"
	"time"
)

// runAsGroup runs a command in a session of its own, so that it cannot wait for the terminal and
// one signal reaches all its children.
func runAsGroup(command *exec.Cmd) error {
	command.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	command.Cancel = func() error { return syscall.Kill(-command.Process.Pid, syscall.SIGTERM) }
	command.WaitDelay = 2 * time.Second // for it to clean up
	if err := command.Start(); err != nil {
		return err
	}
	err := command.Wait()
	leader := command.Process.Pid
	_ = syscall.Kill(-leader, syscall.SIGKILL) // fails if none is left
	if !command.ProcessState.Exited() {
		// A faketime that was killed leaves these, and a later one with its process ID would not start.
		_ = os.Remove(fmt.Sprintf("/dev/shm/faketime_shm_%d", leader))
		_ = os.Remove(fmt.Sprintf("/dev/shm/sem.faketime_sem_%d", leader))
	}
	return err
}
