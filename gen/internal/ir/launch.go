package ir

import "slices"

// IsSingle reports whether in is a launch of one thread.
func (in *Instr) IsSingle() bool { return in.Op == Map && in.Extents()[0].IsInt(1) }

// Count returns how many indices a parallel operation's source has, or at most has.
func (b *Builder) Count(in *Instr) *Value {
	extents := in.Extents()
	switch in.Op {
	case FoldSegments, ScanSegments, Expand:
		return extents[1]
	case Permute, Nest:
		return extents[0]
	}
	count := extents[0]
	for _, extent := range extents[1:] {
		count = b.Binary(Mul, count, extent)
	}
	return count
}

// Copied returns the array whose first elements a Map stores unchanged, or nil.
func (in *Instr) Copied() *Value {
	if in.Op != Map || len(in.Results) != 1 || len(in.Blocks) != 2 {
		return nil
	}
	source, sink := in.Block(Source), in.Block(Sink)
	load, store := source.Instrs[0], sink.Instrs[0]
	if len(source.Instrs) == 2 && load.Op == Load && in.IsOwnIndex(source, load.Args[1]) && slices.Equal(load.Results, source.Yields()) &&
		len(sink.Instrs) == 2 && store.Op == Store && in.IsOwnIndex(sink, store.Args[1]) && slices.Equal(store.Args[2:], sink.Params[1:]) {
		return load.Args[0]
	}
	return nil
}

// IsOwnIndex reports whether index is the flat index that one of the Map's blocks is called with.
func (in *Instr) IsOwnIndex(block *Block, index *Value) bool {
	return index == block.Params[0] || in.IsSingle() && index.IsInt(0)
}

// Stream describes an index that follows a function block's own: it is Offset + k, or Offset - k
// if Backward, whenever Guard holds. Neighbouring calls then touch neighbouring memory.
type Stream struct {
	Offset, Guard *Value
	Backward      bool
	// Steps computes the index from k, whether or not Guard holds.
	Steps []*Instr
}

// StreamOf analyses an index in a function block. It builds the offset and the guard with b, from
// values outside the block.
func StreamOf(b *Builder, function *Block, index *Value) (Stream, bool) {
	k := function.Params[0]
	outside := func(v *Value) bool { return !function.Contains(v.Home()) }
	steps, ok := Slice([]*Value{index}, func(v *Value) bool { return v == k || outside(v) }, func(in *Instr) bool {
		return in.Speculable() || in.Op == Quot || in.Op == Mod
	})
	if !ok {
		return Stream{}, false
	}
	a := affineAnalysis{Builder: b, outside: outside, forms: map[*Value]*affine{k: {b.Int(0), []multiple{{unknown{of: k}, b.Int(1)}}}}}
	for _, in := range steps {
		a.forms[in.Results[0]] = a.step(in)
	}
	form := a.form(index)
	if form == nil {
		return Stream{}, false
	}
	s, follows := Stream{Offset: form.offset, Guard: b.Boolean(true), Steps: steps}, false
	for _, m := range form.multiples {
		switch {
		case m.unknown == unknown{of: k}:
			follows, s.Backward = m.factor.IsInt(1) || m.factor.IsInt(-1), m.factor.IsInt(-1)
		case !b.MayCancel(m.factor):
			return Stream{}, false
		default:
			// The rows of the array are as long as the rows that are walked.
			s.Guard = b.Binary(And, s.Guard, b.Binary(Eq, m.factor, b.Int(0)))
		}
	}
	return s, follows
}

// An affine value is an offset plus multiples of unknowns. The offset and the factors are the same for every k.
type affine struct {
	offset    *Value
	multiples []multiple
}

type multiple struct {
	unknown
	factor *Value
}

// An unknown is the block's index, or a quotient.
type unknown struct{ of, by *Value }

type affineAnalysis struct {
	*Builder
	outside func(*Value) bool
	// forms holds nil for a value that is not affine.
	forms map[*Value]*affine
}

func (a *affineAnalysis) form(v *Value) *affine {
	if f, known := a.forms[v]; known || !v.IsConst() && !a.outside(v) {
		return f
	}
	return &affine{offset: v}
}

func (a *affineAnalysis) step(in *Instr) *affine {
	if invariant := Hoist(a.Builder, in.Results[0], a.outside); invariant != nil {
		return &affine{offset: invariant}
	}
	if in.Results[0].Kind != I64 || len(in.Args) != 2 {
		return nil
	}
	x, y := a.form(in.Args[0]), a.form(in.Args[1])
	if x == nil || y == nil {
		return nil
	}
	zero := &affine{offset: a.Int(0)}
	quotient := &affine{a.Int(0), []multiple{{unknown{in.Args[0], in.Args[1]}, a.Int(1)}}}
	switch {
	case in.Op == Add:
		return a.plus(x, y, a.Int(1))
	case in.Op == Sub:
		return a.plus(x, y, a.Int(-1))
	case in.Op == Mul && x.multiples == nil:
		return a.plus(zero, y, x.offset)
	case y.multiples != nil:
		return nil
	case in.Op == Mul:
		return a.plus(zero, x, y.offset)
	case in.Op == Quot:
		return quotient
	case in.Op == Mod:
		return a.plus(x, quotient, a.Unary(Neg, y.offset))
	}
	return nil
}

// plus returns x + y*factor.
func (a *affineAnalysis) plus(x, y *affine, factor *Value) *affine {
	add := func(v, w *Value) *Value { return a.Binary(Add, v, a.times(w, factor)) }
	sum := &affine{add(x.offset, y.offset), slices.Clone(x.multiples)}
	for _, m := range y.multiples {
		at := slices.IndexFunc(sum.multiples, func(other multiple) bool { return other.unknown == m.unknown })
		if at < 0 {
			at, sum.multiples = len(sum.multiples), append(sum.multiples, multiple{m.unknown, a.Int(0)})
		}
		sum.multiples[at].factor = add(sum.multiples[at].factor, m.factor)
	}
	return sum
}

// times multiplies term by term, so that terms of opposite sign stay in sight.
func (a *affineAnalysis) times(x, y *Value) *Value {
	if x.IsConst() || y.IsConst() {
		return a.Binary(Mul, x, y)
	}
	form := a.Builder.form(x)
	product := a.Binary(Mul, y, a.Integer(I64, form.constant))
	for _, t := range form.terms {
		product = a.Binary(Add, product, a.Binary(Mul, a.Binary(Mul, t.atom, y), a.Integer(I64, t.factor)))
	}
	return product
}

// Scratch returns a builder whose instructions belong to no kernel.
func (k *Kernel) Scratch() *Builder { return NewBuilder(k, &Block{}) }

// IndexedPass returns the parallel operation at whose own index a load reads, or nil.
func IndexedPass(load *Instr) *Instr {
	function := load.Args[1].Owner
	if function == nil || function.Parent == nil || !function.Parent.Op.IsParallel() || function != function.Parent.Blocks[0] {
		return nil
	}
	return function.Parent
}
