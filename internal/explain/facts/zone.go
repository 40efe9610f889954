package facts

import (
	"strings"
	"time"
	_ "time/tzdata" // a zone's name must mean the same where the system has no zone files
)

// Location returns the build's zone. Like the C library, it takes an unknown one for UTC.
func (f Facts) Location() *time.Location {
	name := strings.TrimPrefix(f.Zone, ":")
	if _, inDatabase, found := strings.Cut(name, "zoneinfo/"); found {
		name = inDatabase
	}
	if location, err := time.LoadLocation(name); err == nil && location != time.Local {
		return location
	}
	// A POSIX rule such as "JST-9" is read as the footer of a zone file without transitions (RFC 8536).
	const oneType, oneNameByte = "\x00\x00\x00\x01", "\x00\x00\x00\x01"
	const unusedBytes, typeAndNameBytes = 15 + 4*4, 6 + 1
	block := "TZif2" + strings.Repeat("\x00", unusedBytes) + oneType + oneNameByte + strings.Repeat("\x00", typeAndNameBytes)
	location, err := time.LoadLocationFromTZData(name, []byte(block+block+"\n"+name+"\n"))
	if err != nil {
		return time.UTC
	}
	return location
}
