//go:build !amd64 || purego

package compress

const canFold = false

func fold(*[foldSize]byte, []byte, *[2]uint64) { panic("compress: this processor cannot fold") }
