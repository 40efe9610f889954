//go:build unix

package batch

import "golang.org/x/sys/unix"

// changeTime returns when a file's inode last changed. Builds clamp the time of modification, but
// cannot set this one.
func changeTime(path string, followLink bool) int64 {
	stat := unix.Lstat
	if followLink {
		stat = unix.Stat
	}
	var status unix.Stat_t
	if stat(path, &status) != nil {
		return 0
	}
	return status.Ctim.Nano()
}
