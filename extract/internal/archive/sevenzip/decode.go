package sevenzip

import (
	"fmt"
	"hash/crc32"
	"io"
	"strings"

	"bindiff/extract/internal/codec"
	"bindiff/extract/internal/codec/filter"
	"bindiff/extract/internal/codec/lzma"
	"bindiff/extract/internal/kit/header"
	"bindiff/internal/part"
)

// methodNames are from 7-Zip's Methods.txt.
var methodNames = map[string]string{
	"\x00": "Copy", "\x03": "Delta", "\x0a": "ARM64", "\x0b": "RISCV", "\x21": "LZMA2", "\x03\x01\x01": "LZMA",
	"\x03\x03\x01\x03": "BCJ", "\x03\x03\x01\x1b": "BCJ2", "\x03\x03\x02\x05": "PPC", "\x03\x03\x04\x01": "IA64",
	"\x03\x03\x05\x01": "ARM", "\x03\x03\x07\x01": "ARMT", "\x03\x03\x08\x05": "SPARC", "\x03\x04\x01": "PPMd",
	"\x04\x01\x08": "Deflate", "\x04\x01\x09": "Deflate64", "\x04\x02\x02": "BZip2", "\x04\xf7\x11\x01": "Zstandard",
	"\x06\xf1\x07\x01": "AES",
}

var filters = map[string]filter.Kind{
	"Delta": filter.Delta, "BCJ": filter.X86, "PPC": filter.PowerPC, "IA64": filter.IA64, "ARM": filter.ARM,
	"ARMT": filter.ARMThumb, "SPARC": filter.SPARC, "ARM64": filter.ARM64, "RISCV": filter.RISCV,
}

func (c *coder) name() string {
	if name, ok := methodNames[c.method]; ok {
		return name
	}
	return fmt.Sprintf("%x", c.method)
}

var decoders = map[string]codec.Decoder{"Copy": codec.Stored, "Deflate": codec.Deflate, "BZip2": codec.Bzip2, "Zstandard": codec.Zstd}

// decoder returns nil for a coder that is not supported.
func (c *coder) decoder() codec.Decoder {
	name, option := c.name(), uint32(header.Uint(c.properties, le))
	switch kind, isFilter := filters[name]; {
	case c.inputs != 1:
		return nil
	case kind == filter.Delta:
		return codec.Filter(kind, option&0xff+1)
	case isFilter:
		return codec.Filter(kind, option)
	case name == "LZMA" && len(c.properties) == lzma.HeaderSize:
		return codec.RawLZMA(c.properties)
	case name == "LZMA2" && len(c.properties) == 1:
		return codec.RawLZMA2(c.properties[0])
	}
	return decoders[name]
}

// methods names a folder's coders, with their properties.
func (f *folder) methods() string {
	words := make([]string, len(f.coders))
	for i, c := range f.coders {
		words[i] = strings.TrimSuffix(fmt.Sprintf("%s:%x", c.name(), c.properties), ":")
	}
	return strings.Join(words, " ")
}

// obstacle says why the folder cannot be decoded, or is empty.
func (f *folder) obstacle() string {
	obstacle := ""
	for _, c := range f.coders {
		if c.name() == "AES" {
			return "encrypted data is compared as bytes"
		} else if c.decoder() == nil {
			obstacle = "data compressed with " + c.name() + " is compared as bytes"
		}
	}
	return obstacle
}

// decode returns the output of a coder in a folder that has no obstacle. Each output feeds at most
// one coder and the last feeds none, so the chain from that ends.
func (f *folder) decode(index int, stored part.Blob, d part.Decoder) (out part.Blob, err error) {
	c := &f.coders[index]
	if c.source >= 0 {
		if stored, err = f.decode(c.source, stored, d); err != nil {
			return part.Zeros(0), err
		}
	}
	if c.name() == "Copy" {
		return stored, nil
	}
	return d.Decode(c.size, func(w io.Writer) error {
		_, err := c.decoder()(w, stored, c.size, d.Limits())
		return err
	})
}

// verify checks data against its size and checksum.
func verify(data part.Blob, want stream) error {
	if data.Size() != want.size {
		return fmt.Errorf("the data has %d bytes, not %d", data.Size(), want.size)
	}
	if want.crc == noCRC {
		return nil
	}
	sum := crc32.NewIEEE()
	if err := part.Copy(sum, data); err != nil {
		return err
	}
	if int64(sum.Sum32()) != want.crc {
		return fmt.Errorf("the data has the CRC %08x, not %08x", sum.Sum32(), want.crc)
	}
	return nil
}
