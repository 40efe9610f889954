package listing

// A Mode is a file's type and permissions, with the bits of POSIX's st_mode. A mode without a type
// is a regular file's.
type Mode uint32

// The types of file.
const (
	FIFO        Mode = 0o010000
	CharDevice  Mode = 0o020000
	Directory   Mode = 0o040000
	BlockDevice Mode = 0o060000
	Regular     Mode = 0o100000
	Symlink     Mode = 0o120000
	Socket      Mode = 0o140000
)

// Type is the mode without its permissions.
func (m Mode) Type() Mode { return m & 0o170000 }

// IsDevice reports whether the file has device numbers.
func (m Mode) IsDevice() bool { return m.Type() == CharDevice || m.Type() == BlockDevice }

// String is the mode as ls shows it.
func (m Mode) String() string { return string(m.appendPermissions([]byte{m.letter()})) }

func (m Mode) letter() byte { return "-pc?d?b?-?l?s???"[m.Type()>>12] }

func (m Mode) appendPermissions(text []byte) []byte {
	// Indexed by the execute bit and twice the set-user-ID, set-group-ID or sticky bit.
	for i, execute := range [3]string{"-xSs", "-xSs", "-xTt"} {
		bits, special := m>>(6-3*i), m>>(11-i)&1
		text = append(text, "-r"[bits>>2&1], "-w"[bits>>1&1], execute[bits&1|special<<1])
	}
	return text
}
