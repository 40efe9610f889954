// Package extract recognises a blob's format by its content and takes the blob apart.
package extract

import (
	"bindiff/extract/internal/android"
	"bindiff/extract/internal/ar"
	"bindiff/extract/internal/boot"
	"bindiff/extract/internal/class"
	"bindiff/extract/internal/compress"
	"bindiff/extract/internal/cpio"
	"bindiff/extract/internal/debian"
	"bindiff/extract/internal/disk"
	"bindiff/extract/internal/distro"
	"bindiff/extract/internal/elf"
	"bindiff/extract/internal/ext"
	"bindiff/extract/internal/fat"
	"bindiff/extract/internal/font"
	"bindiff/extract/internal/gettext"
	"bindiff/extract/internal/gpu"
	"bindiff/extract/internal/haskell"
	"bindiff/extract/internal/iso9660"
	"bindiff/extract/internal/jsondoc"
	"bindiff/extract/internal/macho"
	"bindiff/extract/internal/manifest"
	"bindiff/extract/internal/nar"
	"bindiff/extract/internal/oci"
	"bindiff/extract/internal/pdf"
	"bindiff/extract/internal/pe"
	"bindiff/extract/internal/picture"
	"bindiff/extract/internal/pkix"
	"bindiff/extract/internal/pyc"
	"bindiff/extract/internal/rdata"
	"bindiff/extract/internal/rpm"
	"bindiff/extract/internal/sevenzip"
	"bindiff/extract/internal/sphinx"
	"bindiff/extract/internal/sqlite"
	"bindiff/extract/internal/squashfs"
	"bindiff/extract/internal/sums"
	"bindiff/extract/internal/tar"
	"bindiff/extract/internal/utf16text"
	"bindiff/extract/internal/wasm"
	"bindiff/extract/internal/xmldoc"
	"bindiff/extract/internal/zip"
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
	rpm.Format,

	// Archives.
	cpio.Format,
	oci.Archive,
	tar.Format,
	ar.Format,
	zip.Format,
	sevenzip.Format,
	nar.Format,

	// Executable code.
	elf.Format,
	pe.Format,
	pe.Object,
	macho.Format,
	macho.Universal,

	// GPU code.
	gpu.Bundle,
	gpu.OffloadBinary,
	gpu.Fatbin,
	gpu.PTX,

	// Bytecode.
	class.Format,
	pyc.Format,
	android.Dex,
	android.XML,
	wasm.Format,
	haskell.Format,

	// Documents and data.
	gettext.Format,
	sphinx.Format,
	picture.PNG,
	picture.JPEG,
	pdf.Format,
	sqlite.Format,
	font.Format,
	pkix.DER,
	rdata.Object,
	rdata.Database,

	// Disk and boot images, some of which have no magic at their start.
	squashfs.Format,
	boot.DeviceTree,
	boot.UImage,
	iso9660.Format,
	ext.Format,
	fat.Format,
	disk.GPT,
	disk.MBR,

	// Debian control files and checksum lists.
	distro.PackageInfo,
	distro.MTree,
	distro.GemChecksums,
	debian.Changes,
	debian.Source,
	debian.Buildinfo,
	debian.Control,
	sums.Format,
	manifest.Jar,
	manifest.Record,

	// Structured text.
	oci.Document,
	manifest.CondaPaths,
	jsondoc.Format,
	xmldoc.Format,
	utf16text.Format,
	pkix.PEM,
}

// Formats returns the table of formats.
func Formats() []part.Format { return formats }
