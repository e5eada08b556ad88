package program

// wholeArray reports whether there may be one more operation that only Grid allows, and counts it.
func (g *generator) wholeArray() bool { return g.level == grid && !g.regular && g.launch() }

func (g *generator) permuted(t *typ) *node {
	if !g.wholeArray() {
		return nil
	}
	if t.name == vecOf(intType).name && g.chance(50) {
		return g.histogram(t)
	}
	if g.chance(30) {
		return g.scattered(t)
	}
	op, source := g.operator(t.elem, true), pullOf(g.rank(), t.elem)
	defaults := &node{text: "$", children: []*node{g.operand(op, t)}, typ: t}
	return g.let(t, defaults, func(into string) *node {
		dared := g.dares()
		target := g.elementFunctionBy(plain("($, bool)", indexOf(t.rank)), indexOf(source.rank), func() *node {
			keep := pick(g, code("true"), g.test())
			if dared {
				return code("$, $", g.nearlyInto(into, t.rank), keep)
			}
			slot := indexBy(t.rank, func(k int) *node { return g.below("max(" + axis(into, t.rank, k) + ", 1)") })
			return code("$, $.Len() > 0 && $", slot, into, keep)
		})
		return code("arr.Permute($, $, $, $)", into, g.operand(op, source), target, op.function(t.elem))
	})
}

func (g *generator) histogram(t *typ) *node {
	source, bins := pullOf(g.rank(), g.integerType()), pick(g, 1, 7, 100, 20000)
	if g.dares() {
		return code("arr.Histogram($, $)", bins, g.expr(source))
	}
	return code("arr.Histogram($, arr.Map($, func(e $) uint16 { return uint16(e) % $ }))", bins, g.expr(source), source.elem, bins)
}

// scattered writes a function of the index, so that it does not matter which of several writes wins.
func (g *generator) scattered(t *typ) *node {
	index, source := indexOf(t.rank), g.sourceType(1)
	return g.let(t, g.expr(t), func(into string) *node {
		dared := g.dares()
		slot := g.elementFunctionBy(index.name, source.elem, func() *node {
			if dared {
				return g.nearlyInto(into, t.rank)
			}
			return g.indexInto(into, t.rank)
		})
		slots := code("arr.Map(arr.Take($, $.Len()*3), $)", g.expr(source), into, slot)
		call := g.let(t, &node{text: "$", children: []*node{slots}, typ: vecOf(index)}, func(slots string) *node {
			return code("arr.Scatter($, $, arr.Map($, $))", into, slots, slots, g.elementFunction(t.elem, index))
		})
		return call
	})
}

func (g *generator) filtered(t *typ) *node {
	if t.rank > 1 || !g.wholeArray() {
		return nil
	}
	return code("arr.Filter($, $)", g.expr(pullOf(g.rank(), t.elem)), g.elementFunction(boolType, t.elem))
}

func (g *generator) expanded(t *typ) *node {
	if t.rank > 1 || g.inLoop || !g.wholeArray() {
		return nil
	}
	source, dared := g.sourceType(1), g.dares()
	size := g.elementFunctionBy("int", source.elem, func() *node {
		if dared {
			return code("$ % 4", g.nearby(intType))
		}
		return g.upTo(4)
	})
	return code("arr.Expand($, $, $)", g.expr(source), size, g.elementFunction(t.elem, source.elem, intType))
}
