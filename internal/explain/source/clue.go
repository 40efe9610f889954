package source

import (
	"cmp"
	"io"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"bindiff/diff/report"
	"bindiff/internal/explain/facts"
)

// An input is something that a build can take from its surroundings. Several together are a set.
type input uint32

const (
	clock input = 1 << iota
	fileTimes
	folder
	home
	host
	user
	kernel
	jobs
	locale
	fileOrder
	hashOrder
	chance
	address
	revision
	owners
	modes
	tools

	anyInput = ^input(0)
)

// inputsOfCause lists the causes for which lines are sought. Any input may lie behind the last three.
var inputsOfCause = map[report.Cause]input{
	report.Timestamp: clock, report.FileMTime: fileTimes, report.Locale: locale | clock,
	report.BuildPath: folder | home, report.BuildHost: host | user | kernel | jobs | home,
	report.FileOrder: fileOrder, report.LinkOrder: fileOrder,
	report.LineOrder: fileOrder | hashOrder, report.ItemOrder: fileOrder | hashOrder,
	report.TempName: chance, report.RandomID: chance, report.MemoryAddress: address,
	report.VCSRevision: revision, report.FileOwner: owners, report.FileMode: modes,
	report.Toolchain: tools, report.ToolPath: tools,
	report.Content: anyInput, report.Code: anyInput, report.FileSet: anyInput,
}

// inputsOfVariation is by the names in report.Finding.Variations.
var inputsOfVariation = map[string]input{
	"path": folder, "time": clock | fileTimes, "zone": clock | fileTimes, "locale": locale | clock | fileOrder, "umask": modes,
	"user": user | owners, "home": home, "host": host, "jobs": jobs, "none": chance | hashOrder | address | clock,
}

// A clue is what the report says of one place of a finding.
type clue struct {
	inputs input
	guess  bool // the cause says nothing of the inputs

	output  string   // the path of the innermost file that differs
	outputs []string // the last names of that file, of those around it, and of the member that a file list names
	setting string   // the place's path, tool and line, for cues that apply only to some outputs

	value, otherValue string   // what differs, on the left and on the right
	before, after     string   // the rest of its line
	isListing         bool     // that line is from a listing, and not in the file as it stands
	neighbours        []string // unchanged lines, the nearest first
	symbols           []string // the function or variable that it is in
	sourceFile        string   // as debug information gives it
	sourceLine        int
}

func (c *clue) line() string { return c.before + c.value + c.after }

// isAboutOrder reports whether the lines in the diff only moved, so that their text is data and not the fault.
func (c *clue) isAboutOrder() bool { return c.inputs&^(fileOrder|hashOrder) == 0 }

// cluesOf returns a clue for each of a finding's first places.
func cluesOf(r *report.Report, f *report.Finding, sides [2]facts.Facts) []*clue {
	const mostPlaces = 6
	inputs, sought := inputsOfCause[f.Cause]
	if !sought {
		return nil
	}
	var varied input
	for _, name := range f.Variations {
		varied |= inputsOfVariation[name]
	}
	var clues []*clue
	for _, place := range f.Places[:min(len(f.Places), mostPlaces)] {
		c := &clue{inputs: inputs, value: place.Left, otherValue: place.Right, sourceFile: place.File, sourceLine: place.Line}
		nodes := nodesAlong(r.Root, place.Path)
		c.readNames(nodes, place)
		c.readDiff(nodes[len(nodes)-1].Diff, place.Item)
		c.setting = strings.Join(append(namesWithin(r.Root.Source1, place.Path), place.Item, f.Generator, c.line()), " > ")
		c.narrow(varied)
		c.narrow(c.statedInputs(sides))
		if f.Cause == report.BuildPath && !homeFolder.MatchString(c.value+" "+c.otherValue) {
			c.narrow(folder)
		}
		c.guess = c.inputs == anyInput
		clues = append(clues, c)
	}
	return clues
}

// namesWithin returns the input's last name and the names below it, without the folders that the input lies in.
func namesWithin(input string, below []string) []string {
	names := []string{path.Base(input)}
	for _, name := range below {
		names = append(names, report.NameWithin(input, name))
	}
	return names
}

// narrow keeps the inputs that other evidence points to as well, if there are any.
func (c *clue) narrow(likely input) {
	if c.inputs&likely != 0 {
		c.inputs &= likely
	}
}

// statedInputs returns the inputs whose facts the two values hold.
func (c *clue) statedInputs(sides [2]facts.Facts) (stated input) {
	left, right := sides[0], sides[1]
	for in, values := range map[input][2]string{
		folder: {left.Path, right.Path}, home: {left.Home, right.Home}, host: {left.Host, right.Host},
		user: {left.User, right.User}, kernel: {left.Kernel, right.Kernel},
	} {
		known := values[0] != "" && values[1] != "" && values[0] != values[1]
		if known && overlaps(c.value, values[0]) && overlaps(c.otherValue, values[1]) {
			stated |= in
		}
	}
	if left.Jobs != right.Jobs && c.value == strconv.Itoa(left.Jobs) && c.otherValue == strconv.Itoa(right.Jobs) {
		stated |= jobs
	}
	return stated
}

// overlaps reports whether a value holds a fact, or is the start of one, as the differing part of a path is.
func overlaps(value, fact string) bool {
	return strings.Contains(value, fact) || len(value) > 1 && strings.HasPrefix(fact, value)
}

// nodesAlong returns the root and the nodes on a path, as far as they are in the report.
func nodesAlong(root *report.Node, names []string) []*report.Node {
	nodes := []*report.Node{root}
	for _, name := range names {
		children := nodes[len(nodes)-1].Details
		at := slices.IndexFunc(children, func(n *report.Node) bool { return n.Source1 == name })
		if at < 0 {
			break
		}
		nodes = append(nodes, children[at])
	}
	return nodes
}

var (
	symbolName = regexp.MustCompile(`^[\w.:/$<>*]+(?:\(.*)?$`)
	homeFolder = regexp.MustCompile(`/(?:home|root|Users)`)
	// ownWords matches the views in which the words beside a value are bindiff's, and not the build's.
	ownWords = regexp.MustCompile(`^(?:DWARF|file list|readelf|functions|headers|metadata|stat )`)
)

func (c *clue) readNames(nodes []*report.Node, place report.Place) {
	var views []string
	for i, node := range nodes {
		if node.File || i == 0 {
			c.output, views = node.Source1, nil
			c.outputs = append(c.outputs, path.Base(node.Source1))
		} else {
			views = append(views, node.Source1)
		}
	}
	slices.Reverse(c.outputs)
	c.isListing = slices.ContainsFunc(views, ownWords.MatchString)
	if len(nodes[len(nodes)-1].Members) > 0 && place.Item != "" {
		c.outputs = append(c.outputs, path.Base(place.Item))
		return
	}
	// A view's own name says nothing, but the records below it are named after functions and variables.
	for _, name := range append(views[min(1, len(views)):], place.Item) {
		if name, _, _ = strings.Cut(name, " ("); symbolName.MatchString(name) {
			name, _, _ = strings.Cut(name, "(")
			words := slices.Collect(wordsIn(strings.TrimSuffix(name, ".str")))
			c.symbols = append(c.symbols, words[max(0, len(words)-1):]...)
		}
	}
}

// readDiff finds the line that holds the value, and the unchanged lines around it.
func (c *clue) readDiff(d *report.Diff, item string) {
	const mostBytes, reach, mostNeighbours = 256 << 10, 8, 6
	if d == nil || d.Text == nil || d.Hex {
		return
	}
	text, _ := io.ReadAll(io.NewSectionReader(d.Text, 0, mostBytes)) // what could be read will do
	rows := strings.Split(string(text), "\n")
	find := func(sign, wanted string) int {
		return slices.IndexFunc(rows, func(row string) bool { return strings.HasPrefix(row, sign) && strings.Contains(row[1:], wanted) })
	}
	at := find("-", cmp.Or(c.value, item))
	if at < 0 {
		if at = find("-", ""); at < 0 {
			return
		}
	}
	if c.value != "" && strings.Contains(rows[at][1:], c.value) {
		c.before, c.after, _ = strings.Cut(rows[at][1:], c.value)
	} else if added := slices.IndexFunc(rows[at:], func(row string) bool { return strings.HasPrefix(row, "+") }); added >= 0 {
		c.splitAtChange(rows[at][1:], rows[at+added][1:])
	}
	const mostContext = 200
	c.before, c.after = c.before[max(0, len(c.before)-mostContext):], c.after[:min(len(c.after), mostContext)]
	for distance := 1; distance <= reach; distance++ {
		for _, i := range []int{at - distance, at + distance} {
			unchanged := 0 <= i && i < len(rows) && strings.HasPrefix(rows[i], " ")
			if unchanged && strings.TrimSpace(rows[i]) != "" && len(c.neighbours) < mostNeighbours {
				c.neighbours = append(c.neighbours, strings.TrimSpace(rows[i][:min(len(rows[i]), mostContext)]))
			}
		}
	}
}

// splitAtChange takes the whole words in which two lines differ as the value, unless one is known.
func (c *clue) splitAtChange(left, right string) {
	shorter, start, end := min(len(left), len(right)), 0, 0
	for start < shorter && left[start] == right[start] {
		start++
	}
	for start > 0 && wordBytes[left[start-1]] {
		start--
	}
	for end < shorter-start && left[len(left)-1-end] == right[len(right)-1-end] {
		end++
	}
	for end > 0 && wordBytes[left[len(left)-end]] {
		end--
	}
	c.before, c.after = left[:start], left[len(left)-end:]
	if c.value == "" {
		c.value, c.otherValue = left[start:len(left)-end], right[start:len(right)-end]
	}
}
