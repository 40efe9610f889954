package cause

// A ByteChange is a changed range of a hex view. Left and Right start with Before and end with
// After bytes of equal context.
type ByteChange struct {
	Left, Right   []byte
	Before, After int
	Long          bool // the range was too long to hand over whole
}

type byteEvidence struct{}

// Bytes gives the next changed range of a hex view. The slices are not kept.
func (a *Analyzer) Bytes(ByteChange) { a.blame(a.view.Role, spot{}, 1) }

func (a *Analyzer) finishBytes() {}
