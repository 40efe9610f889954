// Package facts holds what is known about one build: where, when and by whom it was run. It reads and
// writes facts files, and takes the facts of the running process.
package facts

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"
)

// Facts describes one build. A fact that is not known is zero.
type Facts struct {
	Path      string    // the folder in which it ran
	Time, End time.Time // when it started and ended
	Host      string
	User      string
	Home      string // the user's folder
	Zone      string // as in TZ: "Europe/Paris", "JST-9"
	Locale    string // as in LC_ALL: "fr_CH.UTF-8"
	Umask     string // in octal: "0022"
	Jobs      int    // how many processors it saw
	Kernel    string // as uname -r prints it
	Revision  string // the commit that it built
}

// A key is one line of a facts file.
type key struct {
	name  string
	field func(*Facts) any // a *string, a *time.Time or an *int
}

var keys = []key{
	{"path", func(f *Facts) any { return &f.Path }},
	{"time", func(f *Facts) any { return &f.Time }},
	{"end", func(f *Facts) any { return &f.End }},
	{"host", func(f *Facts) any { return &f.Host }},
	{"user", func(f *Facts) any { return &f.User }},
	{"home", func(f *Facts) any { return &f.Home }},
	{"zone", func(f *Facts) any { return &f.Zone }},
	{"locale", func(f *Facts) any { return &f.Locale }},
	{"umask", func(f *Facts) any { return &f.Umask }},
	{"jobs", func(f *Facts) any { return &f.Jobs }},
	{"kernel", func(f *Facts) any { return &f.Kernel }},
	{"revision", func(f *Facts) any { return &f.Revision }},
}

// get returns the key's value as a file spells it, or "" if it is not known.
func (k key) get(f *Facts) string {
	switch field := k.field(f).(type) {
	case *string:
		return *field
	case *time.Time:
		if !field.IsZero() {
			return field.Format(time.RFC3339)
		}
	case *int:
		if *field > 0 {
			return strconv.Itoa(*field)
		}
	}
	return ""
}

func (k key) set(f *Facts, value string) (err error) {
	switch field := k.field(f).(type) {
	case *string:
		if k.name == "umask" && strings.Trim(value, "01234567") != "" {
			return errors.New("an octal number such as 0022")
		}
		*field = value
	case *time.Time:
		// RFC 3339 allows small letters, and the space that `date --rfc-3339` writes.
		*field, err = time.Parse(time.RFC3339, strings.ToUpper(strings.Replace(value, " ", "T", 1)))
		if err != nil {
			return errors.New("a time with its zone, such as 2024-12-19T00:24:00Z")
		}
	case *int:
		*field, err = strconv.Atoi(value)
		if err != nil || *field < 1 {
			return errors.New("a number above 0")
		}
	}
	return nil
}

// String returns the facts file that states f.
func (f Facts) String() string {
	var file strings.Builder
	for _, k := range keys {
		if value := k.get(&f); value != "" && !strings.ContainsAny(value, "\r\n") {
			fmt.Fprintf(&file, "%s=%s\n", k.name, value)
		}
	}
	return file.String()
}

// Or returns f, with each fact that it lacks taken from other. The times go together.
func (f Facts) Or(other Facts) Facts {
	if f.HasTime() {
		other.Time, other.End = time.Time{}, time.Time{}
	}
	for _, k := range keys {
		if value := k.get(&other); value != "" && k.get(&f) == "" {
			_ = k.set(&f, value) // a bad value stays unknown
		}
	}
	return f
}

// HasTime reports whether the start or the end is known.
func (f Facts) HasTime() bool { return !f.Time.IsZero() || !f.End.IsZero() }
