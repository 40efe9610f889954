//go:build !purego

package compress

import "golang.org/x/sys/cpu"

var canFold = cpu.X86.HasPCLMULQDQ

// fold adds the first foldSize bytes of data to state, and folds the others into it. The length of
// data is a multiple of foldSize, and at least twice that.
//
//go:noescape
func fold(state *[foldSize]byte, data []byte, factors *[2]uint64)
