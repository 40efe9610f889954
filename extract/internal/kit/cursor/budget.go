package cursor

import "bindiff/internal/limits"

// A Budget bounds the objects that a parser keeps, since one byte of input can stand for an object
// of a hundred. It charges them against the limit on bytes to parse.
type Budget struct{ spent, limit int64 }

// objectCost is the number of bytes that an object is charged as.
const objectCost = 64

// NewBudget returns a budget with nothing spent.
func NewBudget(l limits.Limits) Budget { return Budget{limit: l.ParseBytes} }

// Spend charges n objects, and returns a *limits.Exceeded once there are too many.
func (b *Budget) Spend(n int) error {
	b.spent += int64(n) * objectCost
	return limits.Check(limits.ParseBytes, "bytes' worth of objects", b.spent, b.limit)
}

// Keep charges n objects to a budget, and fails once there are too many.
func (c *Cursor) Keep(b *Budget, n int) {
	if err := b.Spend(n); err != nil {
		c.Failf("%w", err)
	}
}
