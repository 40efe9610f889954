package diff

import (
	"slices"

	"bindiff/diff/report"
	"bindiff/internal/part"
)

const (
	// A section is compared in this many slices for its picture.
	regionSlices = 32
	// Beyond this many sections, or this many bytes of an image, there is no picture.
	mostRegions    = 512
	largestPicture = 1 << 20
)

// illustrate gives a node what a page can draw: where a binary differs, or two images.
func (c *comparison) illustrate(f *frame, r *result) {
	a, b := f.sides[0], f.sides[1]
	if regions := b.opened.Regions; len(regions) <= mostRegions && len(a.opened.Regions) > 0 {
		for _, region := range regions {
			before := part.Blob(part.Zeros(0))
			if i := slices.IndexFunc(a.opened.Regions, func(o part.Region) bool { return o.Name == region.Name }); i >= 0 {
				before = part.Window(a.blob, a.opened.Regions[i].Off, a.opened.Regions[i].Len)
			}
			after := part.Window(b.blob, region.Off, region.Len)
			r.node.Regions = append(r.node.Regions, report.Region{Name: cleanText(region.Name), Size: after.Size(), Differing: differingSlices(before, after)})
		}
	}
	if a.opened.Picture == "" || b.opened.Picture == "" || max(a.blob.Size(), b.blob.Size()) > largestPicture {
		return
	}
	left, errLeft := part.Read(a.blob, 0, a.blob.Size())
	right, errRight := part.Read(b.blob, 0, b.blob.Size())
	if errLeft == nil && errRight == nil {
		r.node.Pictures = []report.Picture{{MediaType: a.opened.Picture, Data: slices.Clone(left)}, {MediaType: b.opened.Picture, Data: slices.Clone(right)}}
	}
}

// differingSlices returns the ranges of after that before has neither at the same distance from its
// start nor at the same distance from its end.
func differingSlices(before, after part.Blob) (ranges [][2]int64) {
	step := after.Size()/regionSlices + 1
	for off := int64(0); off < after.Size(); off += step {
		slice := part.Window(after, off, step)
		same, _ := part.Equal(part.Window(before, off, slice.Size()), slice)
		if shift := before.Size() - after.Size(); !same && shift != 0 {
			same, _ = part.Equal(part.Window(before, off+shift, slice.Size()), slice)
		}
		switch last := len(ranges) - 1; {
		case same:
		case last >= 0 && ranges[last][1] == off:
			ranges[last][1] = off + slice.Size()
		default:
			ranges = append(ranges, [2]int64{off, off + slice.Size()})
		}
	}
	return ranges
}
