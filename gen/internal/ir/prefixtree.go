package ir

// A prefixTree holds, in a fixed room, enough of a thread's scan to go back without starting again.
//
// Positions are numbers in base 2^bits. Level l has a node for each digit: the total of that group of
// 2^(bits*l) elements and of those before it in their group of the next level. Only the latest such
// group is kept. A result is the combination of one node from each level, so it is as accurate as a
// pairwise sum, and the same whatever was read before. To read every result in reverse computes each
// element once for each level in use.
type prefixTree struct {
	*Builder
	nodes   *Value
	combine func(left, right []*Value) []*Value
}

// treeBits trades room for time: wide elements get fewer nodes, in more levels.
func treeBits(fields []Kind) int {
	if StructSize(fields) <= 16 {
		return 4
	}
	return 2
}

// treeNodes is the room for a tree over any number of elements.
func treeNodes(fields []Kind) int { return 64 / treeBits(fields) << treeBits(fields) }

func (t prefixTree) bits() *Value  { return t.Integer(U64, int64(treeBits(t.nodes.Fields))) }
func (t prefixTree) radix() *Value { return t.Int(1 << treeBits(t.nodes.Fields)) }

func (t prefixTree) digit(position *Value) *Value {
	return t.Binary(And, position, t.Binary(Sub, t.radix(), t.Int(1)))
}

// resumeAt returns the first element that must be inserted before result j is read, when count elements have been.
func (t prefixTree) resumeAt(count, j *Value) *Value {
	return t.Choose(t.Binary(Le, count, j), func() []*Value { return []*Value{count} }, func() []*Value {
		// The levels below the highest digit that differs hold another group than j's.
		differing := t.Binary(Or, t.Binary(Xor, j, t.Binary(Sub, count, t.Int(1))), t.Int(1))
		highest := t.Binary(Sub, t.Call("math/bits.Len64", []Kind{I64}, t.Convert(U64, differing))[0], t.Int(1))
		lost := t.Convert(U64, t.Binary(And, highest, t.Int(-treeBits(t.nodes.Fields))))
		return []*Value{t.Select(t.Binary(Lt, differing, t.radix()), count, t.Binary(Shl, t.Binary(Shr, j, lost), lost))}
	})[0]
}

// climb carries a total from level 0 upwards. At each level, visit gets the position's node and digit,
// and the digits above. It returns the next total, and whether to go on.
func (t prefixTree) climb(position *Value, total []*Value, visit func(node, digit, above *Value, total []*Value) ([]*Value, *Value)) []*Value {
	level, rest, own := t.Ranged(Range{0, int64(treeNodes(t.nodes.Fields))}), t.NewValue(I64), t.Params(Kinds(total)...)
	done := t.Open()
	var results [][]*Value
	t.Loop(append([]*Value{level, rest}, own...), append([]*Value{t.Int(0), position}, total...), func(loop *Instr) {
		digit, above := t.digit(rest), t.Binary(Shr, rest, t.bits())
		next, goesOn := visit(t.Binary(Add, level, digit), digit, above, own)
		t.If(t.Unary(Not, goesOn), func() {
			results = append(results, next)
			t.Exit(done)
		})
		t.Continue(loop, append([]*Value{t.Binary(Add, level, t.radix()), above}, next...)...)
	})
	return t.Close(done).MergeAll(results)
}

// after puts the node before the given one in front of total, unless alone.
func (t prefixTree) after(node, alone *Value, total []*Value) []*Value {
	return t.Choose(alone, func() []*Value { return total }, func() []*Value {
		return t.combine(t.Peek(t.nodes, t.Binary(Sub, node, t.Int(1))), total)
	})
}

// insert adds element j, which is x.
func (t prefixTree) insert(j *Value, x []*Value) {
	t.climb(j, x, func(node, digit, _ *Value, total []*Value) ([]*Value, *Value) {
		total = t.after(node, t.Binary(Eq, digit, t.Int(0)), total)
		t.Store(t.nodes, node, total)
		return total, t.Binary(Eq, digit, t.Binary(Sub, t.radix(), t.Int(1)))
	})
}

// result returns result j of the scan.
func (t prefixTree) result(j *Value) []*Value {
	return t.climb(j, t.Peek(t.nodes, t.digit(j)), func(node, digit, above *Value, total []*Value) ([]*Value, *Value) {
		alone := t.Binary(Or, t.Binary(Lt, node, t.radix()), t.Binary(Eq, digit, t.Int(0)))
		return t.after(node, alone, total), t.Binary(Lt, t.Int(0), above)
	})
}
