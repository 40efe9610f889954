// Package extract recognises a blob's format by its content and takes the blob apart.
package extract

import (
	"bindiff/extract/internal/ar"
	"bindiff/extract/internal/compress"
	"bindiff/extract/internal/cpio"
	"bindiff/extract/internal/debian"
	"bindiff/extract/internal/distro"
	"bindiff/extract/internal/sums"
	"bindiff/extract/internal/tar"
	"bindiff/extract/internal/gpu"
	"bindiff/internal/part"
)

// formats is tried in order, so a narrower format stands before a wider one.
var formats = []part.Format{
	// Compression.
	distro.Alpine,
	compress.XZ.Format(),
	compress.Gzip.Format(),
	compress.Zstd.Format(),
	compress.Bzip2.Format(),
	compress.LZ4.Format(),
	compress.Lzip.Format(),
	compress.LZMA.Format(),

	// Packages.
	ar.Deb,

	// Archives.
	cpio.Format,
	tar.Format,
	ar.Format,

	// Executable code.

	// GPU code.
	gpu.Bundle,
	gpu.OffloadBinary,
	gpu.Fatbin,
	gpu.PTX,

	// Bytecode.

	// Documents and data.

	// Disk and boot images, some of which have no magic at their start.

	// Debian control files and checksum lists.
	distro.PackageInfo,
	distro.MTree,
	distro.GemChecksums,
	debian.Changes,
	debian.Source,
	debian.Buildinfo,
	debian.Control,
	sums.Format,

	// Structured text.
}

// Formats returns the table of formats.
func Formats() []part.Format { return formats }
