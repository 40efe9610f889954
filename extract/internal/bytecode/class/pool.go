package class

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"bindiff/extract/internal/kit/cursor"
	"bindiff/extract/internal/kit/sheet"
	"bindiff/internal/part"
)

// Tags of constants (JVMS 4.4).
const (
	tagUtf8            = 1
	tagInteger         = 3
	tagFloat           = 4
	tagLong            = 5
	tagDouble          = 6
	tagClass           = 7
	tagString          = 8
	tagField           = 9
	tagMethod          = 10
	tagInterfaceMethod = 11
	tagNameAndType     = 12
	tagMethodHandle    = 15
	tagMethodType      = 16
	tagDynamic         = 17
	tagInvokeDynamic   = 18
	tagModule          = 19
	tagPackage         = 20
)

var constantSizes = [...]int{
	tagInteger: 4, tagFloat: 4, tagLong: 8, tagDouble: 8, tagClass: 2, tagString: 2, tagField: 4, tagMethod: 4,
	tagInterfaceMethod: 4, tagNameAndType: 4, tagMethodHandle: 3, tagMethodType: 2, tagDynamic: 4,
	tagInvokeDynamic: 4, tagModule: 2, tagPackage: 2,
}

const (
	longestName = 2048     // of a member; any more is replaced by a hash
	poolBudget  = 64 << 20 // bytes of resolved text, which a real pool stays far below
)

type constant struct {
	tag             int
	body            []byte
	text            string
	resolved, begun bool
}

type pool struct {
	constants  []constant
	bootstraps [][]byte // a method handle's index, a count, and that many indexes
	called     []bool   // whether a constant names that bootstrap method
	spent      int
}

func readPool(c *cursor.Cursor) *pool {
	p := &pool{constants: make([]constant, c.Count(c.U16(), 1))}
	for i := 1; i < len(p.constants) && c.OK(); i++ {
		k := &p.constants[i]
		switch k.tag = c.U8(); {
		case k.tag == tagUtf8:
			k.body = c.Bytes(c.U16())
		case k.tag < len(constantSizes) && constantSizes[k.tag] > 0:
			k.body = c.Bytes(constantSizes[k.tag])
		default:
			c.Failf("constant %d has the unknown tag %d", i, k.tag)
		}
		if k.tag == tagLong || k.tag == tagDouble {
			i++
		}
	}
	return p
}

func (p *pool) readBootstraps(c *cursor.Cursor) {
	for range c.Count(c.U16(), 4) {
		start := c.Fork()
		c.U16()
		c.Bytes(2 * c.U16())
		p.bootstraps = append(p.bootstraps, start.Bytes(c.Pos()-start.Pos()))
	}
	p.called = make([]bool, len(p.bootstraps))
	if c.More() {
		c.Failf("BootstrapMethods has %d bytes too many", c.Left())
	}
}

// next reads an index and returns its constant. Zero stands for none.
func (p *pool) next(c *cursor.Cursor) string {
	if index := c.U16(); index != 0 {
		return p.text(c, index)
	}
	return "-"
}

// utf8 is text for an index that has to name a Utf8 constant.
func (p *pool) utf8(c *cursor.Cursor, index int) string {
	return p.typed(c, index, tagUtf8)
}

func (p *pool) typed(c *cursor.Cursor, index, tag int) string {
	if index < len(p.constants) && p.constants[index].tag != tag {
		c.Failf("constant %d has tag %d where %d is needed", index, p.constants[index].tag, tag)
		return ""
	}
	return p.text(c, index)
}

// text resolves a constant. Failures go to c, which has just read the index.
func (p *pool) text(c *cursor.Cursor, index int) string {
	if index >= len(p.constants) || p.constants[index].tag == 0 {
		c.Failf("there is no constant %d", index)
		return ""
	}
	k := &p.constants[index]
	switch {
	case k.resolved || !c.OK():
	case k.begun:
		c.Failf("constant %d refers to itself", index)
	default:
		k.begun = true
		k.text, k.resolved = p.resolve(c, k), true
		p.spend(c, len(k.text))
	}
	return k.text
}

func (p *pool) spend(c *cursor.Cursor, n int) {
	if p.spent += n; p.spent > poolBudget {
		c.Failf("the constants resolve to more than %d bytes", poolBudget)
	}
}

func (p *pool) resolve(c *cursor.Cursor, k *constant) string {
	body := cursor.Big(k.body)
	switch k.tag {
	case tagUtf8:
		quoted := strconv.Quote(string(k.body))
		return quoted[1 : len(quoted)-1]
	case tagInteger:
		return strconv.FormatInt(body.Int(4), 10)
	case tagLong:
		return strconv.FormatInt(body.Int(8), 10) + "L"
	case tagFloat:
		return float(float64(math.Float32frombits(uint32(body.Uint(4)))), 32, k.body) + "f"
	case tagDouble:
		return float(math.Float64frombits(body.Uint(8)), 64, k.body) + "d"
	case tagClass:
		return "class " + p.utf8(c, body.U16())
	case tagString:
		return `"` + p.utf8(c, body.U16()) + `"`
	case tagMethodType:
		return "type " + p.utf8(c, body.U16())
	case tagModule:
		return "module " + p.utf8(c, body.U16())
	case tagPackage:
		return "package " + p.utf8(c, body.U16())
	case tagNameAndType:
		return p.utf8(c, body.U16()) + ":" + p.utf8(c, body.U16())
	case tagMethodHandle:
		return fmt.Sprintf("handle %d %s", body.U8(), p.text(c, body.U16()))
	case tagDynamic, tagInvokeDynamic:
		call := p.bootstrap(c, body.U16())
		return constantKinds[k.tag] + p.typed(c, body.U16(), tagNameAndType) + " from " + call
	}
	owner := strings.TrimPrefix(p.typed(c, body.U16(), tagClass), "class ")
	return constantKinds[k.tag] + owner + "." + p.typed(c, body.U16(), tagNameAndType)
}

var constantKinds = [...]string{tagField: "field ", tagMethod: "", tagInterfaceMethod: "interface ", tagDynamic: "dynamic ", tagInvokeDynamic: ""}

func float(v float64, size int, bits []byte) string {
	if math.IsNaN(v) {
		return fmt.Sprintf("NaN(%x)", bits)
	}
	return strconv.FormatFloat(v, 'g', -1, size)
}

func (p *pool) bootstrap(c *cursor.Cursor, index int) string {
	if index >= len(p.bootstraps) {
		c.Failf("there is no bootstrap method %d", index)
		return ""
	}
	p.called[index] = true
	body := cursor.Big(p.bootstraps[index])
	method := p.text(c, body.U16())
	arguments := make([]string, body.U16())
	for i := range arguments {
		arguments[i] = p.text(c, body.U16())
		if p.spend(c, len(arguments[i])); !c.OK() {
			return ""
		}
	}
	return method + " [" + strings.Join(arguments, ", ") + "]"
}

// unused lists, sorted, what nothing so far has referred to. The compiler leaves such constants
// behind for classes whose constants it inlined.
func (p *pool) unused(c *cursor.Cursor) []part.Row {
	var texts []string
	// Names come last: most of the unused ones belong to other unused constants.
	for _, names := range []bool{false, true} {
		for i := range p.constants {
			if k := &p.constants[i]; k.tag != 0 && !k.resolved && (k.tag == tagUtf8) == names {
				texts = append(texts, p.text(c, i))
			}
		}
	}
	for i, called := range p.called {
		if !called {
			texts = append(texts, "bootstrap "+sheet.Abridge(p.bootstrap(c, i), longestName))
		}
	}
	slices.Sort(texts)
	rows := make([]part.Row, len(texts))
	for i, text := range texts {
		rows[i].Text = text
	}
	return rows
}
