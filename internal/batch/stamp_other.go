//go:build !unix

package batch

// changeTime is not known here, which leaves a stamp with the size and the time of modification.
func changeTime(string, bool) int64 { return 0 }
