package rebuild

import (
	"context"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"time"
)

// A system is what this machine offers for varying a build. Each tool is tried before it is relied on.
type system struct {
	faketime  bool
	namespace []string  // the command that enters new host-name and mount namespaces, or nil
	locales   [2]string // for the first build and for a varied one
	zones     [2]string
	gaveUp    string // the tools that the build failed with
}

func probeSystem(ctx context.Context, vary []Variation) system {
	s := system{locales: chooseLocales(ctx), zones: chooseZones()}
	if slices.Contains(vary, Time) {
		s.faketime = canFakeTime(ctx)
	}
	if slices.Contains(vary, Host) || slices.Contains(vary, User) {
		s.namespace = chooseNamespace(ctx)
	}
	return s
}

// ask returns what a program prints, or "" if it is missing or fails.
func ask(ctx context.Context, words ...string) string {
	out, err := exec.CommandContext(ctx, words[0], words[1:]...).Output()
	if err != nil {
		return ""
	}
	return strings.TrimSpace(string(out))
}

// canFakeTime goes through the shell as a build does: macOS keeps faketime's library out of its own programs.
func canFakeTime(ctx context.Context) bool {
	seconds, err := strconv.ParseInt(ask(ctx, "faketime", "-f", "+2d", shell, "-c", "date +%s"), 10, 64)
	return err == nil && time.Until(time.Unix(seconds, 0)) > 24*time.Hour
}

func chooseNamespace(ctx context.Context) []string {
	const trial = `hostname trial && mount --bind /etc/passwd /etc/passwd && unshare --user --map-user=1 --map-group=1 id -u`
	for _, enter := range [][]string{
		{"unshare", "--uts", "--mount"}, // root stays root this way
		{"unshare", "--user", "--map-root-user", "--uts", "--mount"},
	} {
		if ask(ctx, append(slices.Clone(enter), shell, "-c", trial)...) == "1" {
			return enter
		}
	}
	return nil
}

// plainLocale is the locale that every system has.
const plainLocale = "C"

// chooseLocales prefers for the varied build a language with other month names, decimal mark and order of letters.
func chooseLocales(ctx context.Context) [2]string {
	installed := strings.Fields(ask(ctx, "locale", "-a"))
	find := func(prefixes ...string) string {
		for _, prefix := range prefixes {
			for _, name := range installed {
				language, encoding, _ := strings.Cut(name, ".")
				if strings.HasPrefix(language, prefix) && (encoding == "utf8" || encoding == "UTF-8") {
					return language + ".UTF-8"
				}
			}
		}
		return plainLocale
	}
	first := find("C", "en_US")
	installed = slices.DeleteFunc(installed, func(name string) bool { return strings.HasPrefix(name, strings.TrimSuffix(first, "UTF-8")) })
	return [2]string{first, find("fr_", "de_", "es_", "")}
}

// chooseZones returns zones 26 hours apart, so that the local date always differs.
func chooseZones() [2]string {
	if _, err := os.Stat("/usr/share/zoneinfo/Etc/GMT-14"); err != nil {
		return [2]string{"GMT+12", "GMT-14"} // POSIX's form, which needs no database
	}
	return [2]string{"Etc/GMT+12", "Etc/GMT-14"}
}

func (s *system) hasTools() bool { return s.faketime || s.namespace != nil }

func (s *system) toolNames() string {
	var names []string
	if s.faketime {
		names = append(names, "faketime")
	}
	if s.namespace != nil {
		names = append(names, "namespaces")
	}
	return strings.Join(names, " and ")
}

func (s *system) giveUpTools() {
	s.gaveUp = s.toolNames()
	s.faketime, s.namespace = false, nil
}

// shortcomings says which of the variations fall short here, and why.
func (s *system) shortcomings(vary []Variation) []string {
	noFaketime, noNamespace := "faketime is missing or has no effect here", "unshare cannot make a user namespace here"
	if s.gaveUp != "" {
		noFaketime = "the build failed with " + s.gaveUp
		noNamespace = noFaketime
	}
	var notes []string
	for _, v := range vary {
		switch {
		case v == Time && !s.faketime:
			notes = append(notes, "time: the builds were only moments apart, as "+noFaketime)
		case v == Locale && s.locales[1] == plainLocale:
			notes = append(notes, "locale: the language was the same, as no other is installed")
		case v == User && s.namespace == nil:
			notes = append(notes, "user: only $USER, $LOGNAME and whoami changed, as "+noNamespace)
		case v == Host && s.namespace == nil:
			notes = append(notes, "host: only $HOSTNAME, hostname and uname -n changed, as "+noNamespace)
		}
	}
	return notes
}
