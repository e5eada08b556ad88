package program

// grouped calls one of the functions that group, join or search by key.
func (g *generator) grouped(t *typ) *node {
	if t.rank > 1 {
		return nil
	}
	switch {
	case t.elem.isInteger() && g.chance(60):
		if positions := pick(g, g.runs, g.searched, g.joinedByKey)(); positions != nil {
			return code("arr.Map($, func(e int) $ { return $(e) })", positions, t.elem, t.elem)
		}
		return nil
	case !g.wholeArray():
		return nil
	case t.elem.isOrdered() && g.chance(30):
		return code("arr.Unique($)", g.expr(t))
	}
	return pick(g, g.reducedByKey, g.reducedByFunction)(t)
}

// keyType returns a number, a bool, or a pair of those.
func (g *generator) keyType() *typ {
	return pick(g, g.orderedType(), g.orderedType(), boolType, pairOf(g.orderedType(), pick(g, boolType, g.orderedType())))
}

func (g *generator) runs() *node {
	if !g.wholeArray() {
		return nil
	}
	return code("arr.Runs($)", g.expr(vecOf(g.keyType())))
}

// searched needs no sorted array, since every device takes the same steps.
func (g *generator) searched() *node {
	keys := vecOf(g.keyType())
	return g.let(vecOf(intType), g.expr(keys), func(sorted string) *node {
		return code("arr.Map($, func(e $) int { return arr.Search($, e) })", g.expr(keys), keys.elem, sorted)
	})
}

// joinedByKey keeps one side short, since all keys may be equal.
func (g *generator) joinedByKey() *node {
	if g.inLoop || !g.wholeArray() {
		return nil
	}
	keys := vecOf(g.keyType())
	left, right := g.expr(keys), g.expr(keys)
	if g.chance(50) {
		left = code("arr.Take($, 5)", left)
	} else {
		right = code("arr.Take($, 5)", right)
	}
	return code("arr.Map(arr.Join($, $), func(e arr.Pair[int, int]) int { return 100003*e.First + e.Second })", left, right)
}

func (g *generator) reducedByKey(t *typ) *node {
	op, key := g.operator(t.elem, true), g.keyType()
	return g.let(t, &node{text: "$", children: []*node{g.operand(op, t)}, typ: t}, func(values string) *node {
		return code("func(_ $, totals $) $ { return totals }(arr.ReduceByKey(arr.MapIndexed($, $), $, $))",
			vecOf(key), t, t, values, g.elementFunction(key, intType, t.elem), values, op.function(t.elem))
	})
}

// reducedByFunction has a hash that some classes share.
func (g *generator) reducedByFunction(t *typ) *node {
	op, row := g.operator(t.elem, true), pairOf(intType, t.elem)
	class := g.elementFunction(intType, intType, t.elem)
	rows := code("arr.MapIndexed($, func(i int, e $) $ { return ${First: $(i, e) % 64, Second: e} })", g.operand(op, t), t.elem, row, row, class)
	hash := plain("func(e $) uint64 { return uint64(e.First / 2) }", row)
	equal := plain("func(a, b $) bool { return a.First == b.First }", row)
	merge := plain("func(a, b $) $ { return ${First: a.First, Second: $} }", row, row, row, op.apply("a.Second", "b.Second"))
	return code("arr.Map(arr.ReduceFunc($, $, $, $), func(e $) $ { return e.Second })", rows, hash, equal, merge, row, t.elem)
}
