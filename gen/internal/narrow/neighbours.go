package narrow

import "github.com/gpugen/gpugen/gen/internal/ir"

// neighbours copies one function at a few neighbouring indices, which start at a multiple of their number, so that
// the copies share what they can. With j a multiple of 8, (j+5)/4 is (j+4)/4, (j+5)%4 is 1, and one entry serves both.
type neighbours struct {
	// together is a power of two.
	together int
	// multiples are the remainders that are known to be multiples of together.
	multiples map[*ir.Value]bool
	entries   map[entryKey]*ir.Value
}

type entryKey struct {
	load           *ir.Instr
	element, entry *ir.Value
}

func newNeighbours(together int) neighbours {
	return neighbours{together, map[*ir.Value]bool{}, map[entryKey]*ir.Value{}}
}

// share makes c one of the copiers, and returns it.
func (n neighbours) share(c *ir.Copier) *ir.Copier {
	b, first := c.Builder, c.Intercept
	c.Intercept = func(in *ir.Instr) bool {
		if first != nil && first(in) {
			return true
		}
		var result *ir.Value
		switch in.Op {
		case ir.Quot, ir.Mod:
			result = n.divide(b, in.Op, c.Value(in.Args[0]), c.Value(in.Args[1]))
		case ir.LoadEntry:
			key := entryKey{in, c.Value(in.Args[1]), c.Value(in.Args[2])}
			if key.entry.IsConst() && uint64(key.entry.Int()) < uint64(in.Entries().Count) {
				result = b.Load(c.Value(in.Args[0]), key.element)[in.Entries().Field(int(key.entry.Int()))]
				break
			}
			if n.entries[key] == nil {
				ir.Remember(b, n.entries, key, b.LoadEntry(c.Value(in.Args[0]), key.element, in.Entries(), key.entry))
			}
			result = n.entries[key]
		default:
			return false
		}
		c.Bind(in.Results, []*ir.Value{result})
		return true
	}
	return c
}

// divide rounds x down to a power of two that divides the divisor too. That keeps the quotient.
func (n neighbours) divide(b *ir.Builder, op ir.Op, x, divisor *ir.Value) *ir.Value {
	unit := n.together
	for unit > 1 && !isMultiple(divisor, unit) {
		unit /= 2
	}
	for atom, factor := range b.Terms(x) {
		if factor%int64(unit) != 0 && !n.multiples[atom] {
			return b.Binary(op, x, divisor)
		}
	}
	_, offset := b.SplitOffset(x)
	rest := b.Integer(ir.I64, offset&int64(unit-1))
	if op == ir.Mod && divisor.IsInt(int64(unit)) {
		return rest
	}
	rounded := b.Binary(ir.Sub, x, rest)
	if op == ir.Quot && rounded.Is(ir.Mul) && rounded.Def.Args[1] == divisor && rounded.Range.Low >= 0 {
		return rounded.Def.Args[0]
	}
	result := b.Binary(op, rounded, divisor)
	if op == ir.Quot {
		return result
	}
	if unit == n.together {
		n.multiples[result] = true
	}
	return b.Binary(ir.Add, result, rest)
}

// isMultiple reports whether a length is built as a multiple of a power of two.
func isMultiple(length *ir.Value, power int) bool {
	switch {
	case length.Is(ir.Mul):
		return isMultiple(length.Def.Args[0], power) || isMultiple(length.Def.Args[1], power)
	case length.Is(ir.Max):
		return isMultiple(length.Def.Args[0], power) && isMultiple(length.Def.Args[1], power)
	}
	return length.IsConst() && length.Int()%int64(power) == 0
}
