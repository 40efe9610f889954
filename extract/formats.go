// Package extract recognises a blob's format by its content and takes the blob apart.
package extract

import (
	"bindiff/extract/internal/archive/ar"
	"bindiff/extract/internal/archive/asar"
	"bindiff/extract/internal/archive/cpio"
	"bindiff/extract/internal/archive/gresource"
	"bindiff/extract/internal/archive/nar"
	"bindiff/extract/internal/archive/pyinstaller"
	"bindiff/extract/internal/archive/rcc"
	"bindiff/extract/internal/archive/sevenzip"
	"bindiff/extract/internal/archive/tar"
	"bindiff/extract/internal/archive/zip"
	"bindiff/extract/internal/bytecode/android"
	"bindiff/extract/internal/bytecode/beam"
	"bindiff/extract/internal/bytecode/bitcode"
	"bindiff/extract/internal/bytecode/class"
	"bindiff/extract/internal/bytecode/dotnet"
	"bindiff/extract/internal/bytecode/haskell"
	"bindiff/extract/internal/bytecode/pyc"
	"bindiff/extract/internal/bytecode/rustmeta"
	"bindiff/extract/internal/bytecode/wasm"
	"bindiff/extract/internal/codec/compress"
	"bindiff/extract/internal/data/btf"
	"bindiff/extract/internal/data/font"
	"bindiff/extract/internal/data/gettext"
	"bindiff/extract/internal/data/jsondoc"
	"bindiff/extract/internal/data/pdb"
	"bindiff/extract/internal/data/pdf"
	"bindiff/extract/internal/data/picture"
	"bindiff/extract/internal/data/pkix"
	"bindiff/extract/internal/data/rdata"
	"bindiff/extract/internal/data/serial"
	"bindiff/extract/internal/data/sphinx"
	"bindiff/extract/internal/data/sqlite"
	"bindiff/extract/internal/data/utf16text"
	"bindiff/extract/internal/data/xmldoc"
	"bindiff/extract/internal/disk/boot"
	"bindiff/extract/internal/disk/ext"
	"bindiff/extract/internal/disk/fat"
	"bindiff/extract/internal/disk/hexfile"
	"bindiff/extract/internal/disk/iso9660"
	"bindiff/extract/internal/disk/partition"
	"bindiff/extract/internal/disk/squashfs"
	"bindiff/extract/internal/disk/verity"
	"bindiff/extract/internal/exe/elf"
	"bindiff/extract/internal/exe/gpu"
	"bindiff/extract/internal/exe/macho"
	"bindiff/extract/internal/exe/pe"
	"bindiff/extract/internal/payload"
	"bindiff/extract/internal/pkg/debian"
	"bindiff/extract/internal/pkg/distro"
	"bindiff/extract/internal/pkg/manifest"
	"bindiff/extract/internal/pkg/oci"
	"bindiff/extract/internal/pkg/rpm"
	"bindiff/extract/internal/pkg/sums"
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
	asar.Format,
	rcc.Format,
	gresource.Format,
	pyinstaller.Package,
	pyinstaller.Modules,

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
	android.Resources,
	wasm.Format,
	beam.Format,
	haskell.Format,
	bitcode.Format,
	rustmeta.Format,

	// Debug information.
	dotnet.PortablePDB,
	pdb.Format,
	btf.Format,

	// Documents and data.
	gettext.Format,
	sphinx.Format,
	picture.PNG,
	picture.JPEG,
	pdf.Format,
	pdf.PostScript,
	sqlite.Format,
	font.Format,
	pkix.DER,
	rdata.Object,
	rdata.Database,
	serial.Pickle,
	serial.Storable,
	serial.OCaml,

	// Disk and boot images, some of which have no magic at their start.
	squashfs.Format,
	boot.DeviceTree,
	boot.UImage,
	verity.Format,
	hexfile.Intel,
	hexfile.Motorola,
	iso9660.Format,
	ext.Format,
	fat.Format,
	partition.GPT,
	partition.MBR,

	// Debian control files and checksum lists.
	distro.PackageInfo,
	distro.MTree,
	distro.GemChecksums,
	debian.Changes,
	debian.Source,
	debian.Buildinfo,
	debian.Control,
	debian.Changelog,
	sums.Format,
	sums.Lone,
	manifest.Jar,
	manifest.Record,

	// Structured text.
	oci.Document,
	manifest.CondaPaths,
	jsondoc.Format,
	xmldoc.Format,
	utf16text.Format,
	pkix.PEM,

	// Whatever else holds payloads.
	payload.Carrier,
}

// Formats returns the table of formats.
func Formats() []part.Format { return formats }
