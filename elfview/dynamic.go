package elfview

import (
	"debug/elf"

	"bindiff/internal/elffile"
	"bindiff/internal/elftext"
)

func (p *printer) dynamic() {
	f, d := p.f, p.f.Dynamic()
	if d == nil || f.ProgByType(elf.PT_DYNAMIC) == nil {
		p.line("\nThere is no dynamic section in this file.")
		return
	}
	p.linef("\nDynamic section at offset %#x contains %s:", d.Extent.Off, entries(d.Len()))
	p.line("  Tag        Type                         Name/Value")
	for i := 0; i < d.Len() && p.err == nil; i++ {
		entry := d.At(i)
		tag := elftext.DynamicTag(f.Machine, entry.Tag)
		p.textf(" 0x%0*x (%s)", p.digits(), uint64(entry.Tag), tag)
		// A tag that overflows its column is followed by as much space as it overflows.
		gap := 35 - p.digits() - len(tag)
		p.spaces(max(gap, -gap, 1))
		p.line(elftext.DynamicValue(f, entry))
	}
}

func (p *printer) histograms() {
	d := p.f.Dynamic()
	if d == nil {
		return
	}
	if h := d.Hash(); h != nil {
		p.histogram("", h, func(symbol uint64) uint64 { return h.Chains.At(int(symbol)) })
	}
	if h := d.GNUHash(); h != nil && h.Chains.Len() > 0 {
		p.histogram("`.gnu.hash' ", h, func(symbol uint64) uint64 {
			if h.Chains.At(int(symbol)-int(h.FirstSymbol))&1 != 0 {
				return 0
			}
			return symbol + 1
		})
	}
}

// histogram counts the buckets of each length. next follows a chain, which ends at symbol 0.
func (p *printer) histogram(table string, h *elffile.Hash, next func(symbol uint64) uint64) {
	buckets, symbols := h.Buckets.Len(), 0
	if buckets == 0 {
		return
	}
	counts, longest := map[int]int{}, 0
	for i := range buckets {
		length := 0
		for symbol := h.Buckets.At(i); symbol != 0; symbol = next(symbol) {
			if length, symbols = length+1, symbols+1; symbols > h.Chains.Len() {
				p.note(elffile.Problem{Off: h.Extent.Off, Text: "the chains of a hash table overlap or loop"})
				return
			}
		}
		counts[length]++
		longest = max(longest, length)
	}
	noun := "buckets"
	if buckets == 1 {
		noun = "bucket"
	}
	p.linef("\nHistogram for %sbucket list length (total of %d %s):", table, buckets, noun)
	p.line(" Length  Number     % of total  Coverage")
	for length, covered := 0, 0; length <= longest && p.err == nil; length++ {
		p.textf("%7d  %-10d (%5.1f%%)", length, counts[length], float64(counts[length])*100/float64(buckets))
		if covered += length * counts[length]; length > 0 {
			p.textf("    %5.1f%%", float64(covered)*100/float64(symbols))
		}
		p.endLine()
	}
}
