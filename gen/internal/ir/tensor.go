package ir

// Factor is the type of the operands of a Contract that runs on tensor cores.
//
// Such a Contract adds the products of one load for each operand. Its extents are followed by a [Layout] of the
// left operand and one of the right, which say again what the blocks' indices are, for the instructions that need no blocks.
type Factor uint8

// FactorNone marks an ordinary Contract.
const (
	FactorNone Factor = iota
	FactorF16
	FactorBF16
	FactorI8
)

func (f Factor) String() string { return [...]string{"none", "f16", "bf16", "i8"}[f] }

// Kind returns the kind that an operand is stored as.
func (f Factor) Kind() Kind {
	if f == FactorI8 {
		return I8
	}
	return U16
}

type factorField Factor

func (f *factorField) isZero() bool { return Factor(*f) == FactorNone }
func (f *factorField) text() string { return "=" + Factor(*f).String() }
func (f *factorField) parse(s *scanner) {
	*f = factorField(named(s.expect("="), "a factor", FactorI8+1))
}

// A Layout places a batch of matrices in an array, as lines of adjacent elements. The lines run [Along] one index.
type Layout struct{ Array, Offset, LineStride, MatrixStride *Value }

// Indices lists the values that stand among the arguments.
func (l Layout) Indices() []*Value { return []*Value{l.Offset, l.LineStride, l.MatrixStride} }

// Layout returns that of the Left or the Right operand of a Contract on tensor cores.
func (in *Instr) Layout(role Role) Layout {
	const extents, each = 4, 3
	indices := in.Extents()[extents:]
	if role == Right {
		indices = indices[each:]
	}
	return Layout{in.Block(role).Yields()[0].Def.Args[0], indices[0], indices[1], indices[2]}
}

func contractTypes(in *Instr) bool {
	indices := len(in.Args) - len(in.Results)
	if in.Factor == FactorNone {
		return indices == 4
	}
	loads := func(role Role) bool {
		yields := in.Block(role).Yields()
		return len(yields) == 1 && yields[0].Is(Load) && yields[0].Kind == in.Factor.Kind()
	}
	return indices == 10 && loads(Left) && loads(Right)
}
