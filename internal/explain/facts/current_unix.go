//go:build unix

package facts

import (
	"fmt"

	"golang.org/x/sys/unix"
)

func umaskAndKernel() (umask, kernel string) {
	mask := unix.Umask(0o077) // the only way to read it is to set it
	unix.Umask(mask)
	var system unix.Utsname
	if unix.Uname(&system) == nil {
		kernel = unix.ByteSliceToString(system.Release[:])
	}
	return fmt.Sprintf("%04o", mask), kernel
}
