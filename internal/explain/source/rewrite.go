package source

import (
	"regexp"
	"strings"
)

// A rewrite returns a line as it should be, or unchanged if that takes thought.
type rewrite func(text string, lang language) string

// replace rewrites a line in which a pattern occurs once.
func replace(pattern, replacement string) rewrite {
	return func(text string, _ language) string {
		compiled := regexp.MustCompile(pattern)
		if len(compiled.FindAllString(text, 2)) != 1 {
			return text
		}
		return compiled.ReplaceAllString(text, replacement)
	}
}

// inShell are the languages in which a command's words stand as a shell reads them.
const inShell = makefile | shell | autoconf

// forShell spells shell text for a file, and for use as a replacement.
func forShell(text string, lang language) string {
	if lang == makefile {
		text = strings.ReplaceAll(text, "$", "$$")
	}
	return strings.ReplaceAll(text, "$", "$$")
}

func addFlags(program, flags string) rewrite {
	return func(text string, lang language) string {
		if lang&(inShell|cmake) == 0 {
			return text
		}
		return replace(`(^|[^\w.-])`+program+` `, "${1}"+program+" "+flags+" ")(text, lang)
	}
}

// epoch is the time that a build should record, in a shell's words.
const epoch = "@${SOURCE_DATE_EPOCH:-$(date +%s)}"

var (
	givenDate = regexp.MustCompile(`SOURCE_DATE_EPOCH|\s(?:-[a-z]*[dr]|--date|--reference)\b`)
	dateCall  = "(^\\s*@?|[`(;|&]\\s*|shell\\s+|!=\\s*)(?:(?:LC_ALL|LANG)=\\S+ +)*((?:/usr)?(?:/bin/)?date)(?: +-u\\b| +--utc\\b)?([\\s`)|;>]|$)"
)

// steadyDate uses the flags of GNU date.
func steadyDate(text string, lang language) string {
	if lang&inShell == 0 || givenDate.MatchString(text) {
		return text
	}
	return replace(dateCall, "${1}LC_ALL=C ${2} -u -d "+forShell(epoch, lang)+"${3}")(text, lang)
}

// steadyArchive gives GNU tar all the flags that it lacks, since the next finding would ask for them.
func steadyArchive(text string, lang language) string {
	if lang&inShell == 0 {
		return text
	}
	var missing []string
	for _, flag := range []string{"--sort=name", "--mtime=" + epoch, "--owner=0", "--group=0", "--numeric-owner", "--mode=go-w"} {
		if name, _, _ := strings.Cut(flag, "="); !strings.Contains(text, name) {
			missing = append(missing, flag)
		}
	}
	flags := forShell(strings.Join(missing, " "), lang)
	// Letters without a dash have to come first, so the flags go after the archive's name.
	if changed := replace(`(\btar +[a-zA-Z]*f +(?:\$\([^)]*\)|\S)+) `, "${1} "+flags+" ")(text, lang); changed != text {
		return changed
	}
	return replace(`(\btar) +-`, "${1} "+flags+" -")(text, lang)
}

func mapFolder(text string, lang language) string {
	folder := map[language]string{makefile: "$$(CURDIR)", shell: "$$PWD", cmake: "$${CMAKE_SOURCE_DIR}"}[lang]
	if folder == "" {
		return text
	}
	return replace(`([\s"=]-g(?:gdb)?[23]?)([\s"]|$)`, "${1} -ffile-prefix-map="+folder+"=.${2}")(text, lang)
}

// wrapCall puts text around each call that starts with the pattern, up to its closing bracket.
func wrapCall(start, before, after string) rewrite {
	return func(text string, _ language) string {
		var done strings.Builder
		pattern, rest := regexp.MustCompile(start), text
		for at := pattern.FindStringIndex(rest); at != nil; at = pattern.FindStringIndex(rest) {
			end := at[1]
			for ; openBrackets(rest[at[0]:end]) > 0; end++ {
				if end == len(rest) {
					return text
				}
			}
			done.WriteString(rest[:at[0]] + before + rest[at[0]:end] + after)
			rest = rest[end:]
		}
		return done.String() + rest
	}
}
