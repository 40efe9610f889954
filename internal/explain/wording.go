package explain

import (
	"fmt"
	"slices"
	"strings"

	"bindiff/diff/report"
	"bindiff/internal/explain/variant"
)

// A wording is the title of a finding. Its fix is in package advice.
type wording struct {
	cause   report.Cause
	variant string
	title   string // "%s" stands for the count of files
	values  bool   // the title shows the two values, if they are the same everywhere
}

// wordings is in the order in which to act: versions, tools, the environment, and last what may only
// follow from those. Before all comes what makes the list incomplete, and after all what needs no fix.
var wordings = [...]wording{
	{report.Unexamined, "", "Part of the input was not examined", false},
	{report.Version, "", "The inputs are two releases", true},
	{report.Version, variant.Rebuild, "One input is a rebuild (binNMU) of the other", true},
	{report.Toolchain, "", "The tools or their flags differ", true},
	{report.DynamicLinking, variant.BuiltAgainst, "The builds had other versions of their libraries", true},
	{report.ToolPath, "", "A tool was found at different paths", true},
	{report.BuildPath, "", "The build directory was recorded", true},
	{report.Timestamp, "", "A date or time was recorded", true},
	{report.Timestamp, variant.TimeZone, "A time was written in the build's time zone", true},
	{report.Timestamp, variant.NextDay, "A date was recorded, and is one day off", true},
	{report.BuildHost, "", "The build's user, host or kernel was recorded", true},
	{report.BuildHost, variant.Home, "The builder's home folder was recorded", true},
	{report.BuildHost, variant.Jobs, "The builder's number of processors was recorded", true},
	{report.TempName, "", "A temporary file's name was recorded", true},
	{report.RandomID, "", "A random or generated ID was recorded", true},
	{report.MemoryAddress, "", "A memory address was printed", true},
	{report.VCSRevision, "", "A version-control revision differs", true},
	{report.VCSRevision, variant.Abbreviation, "A commit hash was abbreviated to different lengths", true},
	{report.Locale, "", "Text follows the build's language or encoding", true},
	{report.BuildCache, "", "A cache, log or machine identity was shipped", false},
	{report.LinkOrder, "", "The same code was linked in another order", false},
	{report.LineOrder, "", "The same lines are in another order", false},
	{report.LineOrder, variant.Collation, "The same lines were sorted under different locales", false},
	{report.ItemOrder, "", "The same items of a list are in another order", false},
	{report.ItemOrder, variant.Collation, "The same items were sorted under different locales", false},
	{report.ItemOrder, variant.Compiled, "Generated code uses the same strings in another order", false},
	{report.FileOrder, "", "Files are stored in another order", false},
	{report.FileOrder, variant.Collation, "Files were sorted under different locales", false},
	{report.FileMTime, "", "Modification times differ for %s", false},
	{report.FileMTime, variant.TimeZone, "Modification times are whole hours apart for %s", false},
	{report.FileOwner, "", "The owner differs for %s", true},
	{report.FileMode, "", "Permissions differ for %s", true},
	{report.FileAttributes, "", "Link counts, inodes or attributes differ for %s", false},
	{report.LineEndings, "", "Line endings differ", true},
	{report.Serialization, "", "Equal values were encoded differently", false},
	{report.Compression, "", "Equal content was compressed or packed differently", false},
	{report.Signature, "", "Signatures differ", false},
	{report.Padding, "", "Bytes differ that nothing uses", false},
	{report.Padding, variant.Formatting, "The formatting differs, and no value with it", false},
	{report.BuildID, "", "Only the build ID differs", true},
	{report.FileSet, "", "The builds do not hold the same files", false},
	{report.Exports, "", "Exported symbols came or went", false},
	{report.DynamicLinking, "", "Libraries are needed or searched for differently", true},
	{report.Code, "", "Machine code differs", false},
	{report.Code, variant.Bytecode, "Bytecode differs", false},
	{report.Content, variant.Damaged, "A file is damaged or could not be read", false},
	{report.Content, variant.WrongChecksum, "A checksum does not match what it covers", false},
	{report.Content, "", "Content differs for no reason that bindiff recognises", false},
	{report.Content, variant.Bookkeeping, "Sizes, offsets or indexes differ, with no cause beside them", false},
	{report.Content, variant.DebugOnly, "Line numbers or other data about the code differ, though its instructions do not", false},
	{report.Content, variant.UncheckedChecksum, "A checksum differs, and what it covers is not among the inputs", false},
	{report.BuildRecord, "", "The record of the build differs", false},
}

// rank returns the index of the group's wording.
func (g *group) rank() int {
	general := 0
	for i := range wordings {
		if w := &wordings[i]; w.cause == g.cause && w.variant == g.variant {
			return i
		} else if w.cause == g.cause && w.variant == "" {
			general = i
		}
	}
	return general
}

func (g *group) title() string {
	const longest = 70 // bytes of both values
	w := &wordings[g.rank()]
	title := strings.Replace(w.title, "%s", counted(g.count, "file"), 1)
	if g.cause == report.Code {
		return title + g.whichCode()
	}
	if l, r := squeeze(g.first.Left), squeeze(g.first.Right); w.values && g.oneValue && l != "" && r != "" && len(l)+len(r) <= longest {
		title += ": " + l + " -> " + r
	}
	return title
}

func (g *group) whichCode() (text string) {
	onGPU := !slices.Contains(g.targets, "")
	switch noun := g.nouns[0]; {
	case slices.Contains(g.nouns, ""):
	case onGPU:
		text = " in " + counted(g.count, "GPU kernel")
	case len(g.nouns) > 1:
		text = " in " + counted(g.count, "function")
	default:
		text = " in " + counted(g.count, noun)
	}
	if onGPU && len(g.targets) < maxNoted {
		text += ", for " + strings.Join(g.targets, " and ") + " only"
	}
	return text
}

func counted(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}
