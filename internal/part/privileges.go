package part

import (
	"strconv"
	"strings"
)

// Privileges returns the rights that a field of a row about a file gives to whoever runs it. For a
// Mode, which ends in the letters of ls or in octal, they are "setuid" and "setgid". For Attributes,
// they are the capabilities as the row spells them.
func Privileges(row *Row, field *Field) string {
	text := row.Text[field.Start:field.End]
	switch {
	case field.Role == Mode:
		return strings.Join(setIDBits(strings.TrimSpace(text)), " ")
	case field.Role == Attributes && (strings.Contains(text, capabilities) || strings.HasSuffix(row.Key, "security.capability")):
		return strings.TrimSpace(text)
	}
	return ""
}

// capabilities is in the name of Linux's attribute, security.capability, and of RPM's column.
const capabilities = "capabilit"

func setIDBits(mode string) (rights []string) {
	const letters = len("rwxrwxrwx")
	bits, _ := strconv.ParseUint(mode[strings.LastIndexByte(mode, '=')+1:], 8, 32) // 0 unless it is octal
	spelled := mode[max(0, len(mode)-letters):]
	if len(spelled) != letters || strings.Trim(spelled, "-rwxsStT") != "" {
		spelled = "---------"
	}
	if bits&0o4000 != 0 || strings.EqualFold(spelled[2:3], "s") {
		rights = append(rights, "setuid")
	}
	if bits&0o2000 != 0 || strings.EqualFold(spelled[5:6], "s") {
		rights = append(rights, "setgid")
	}
	return rights
}
