//go:build !amd64 || purego

package lzma

func (d *decoder) runFastest(end int, inputEnd uint32) error { return d.runPortable(end, inputEnd) }
