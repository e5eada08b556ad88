package program

// seeded calls a function of arr that takes an array, a seed and an operator.
func (g *generator) seeded(name string, source *typ) *node {
	op := g.operator(source.elem, false)
	return code("arr.$($, $, $)", name, g.operand(op, source), g.operand(op, source.elem), op.function(source.elem))
}

// fold calls one of the forms of Fold or of FoldInner, as suffix says.
func (g *generator) fold(t *typ, suffix string, rank int, elem *typ) *node {
	source, op := pullOf(rank, elem), g.operator(elem, false)
	switch n := g.IntN(10); {
	case n < 3 && op.neutral != "":
		from := g.sourceType(rank)
		step := plain("func(a $, x $) $ {\nb := f(x)\nb = $\nreturn $\n}", elem, from.elem, elem, op.tamed("b"), op.apply("a", "b"))
		return code("arr.Accumulate$($, $, func(f $) $ {\nreturn $\n}($), $)", suffix, g.expr(from), op.neutral,
			functionOf(elem, from.elem), functionOf(elem, elem, from.elem), step, g.elementFunction(elem, from.elem), op.function(elem))
	case n < 8:
		return g.seeded("Fold"+suffix, source)
	case !g.dares():
		return code("arr.Fold1$(kit.NonEmpty($), $)", suffix, g.operand(op, source), op.function(elem))
	}
	return code("arr.Fold1$($, $)", suffix, g.operand(op, source), op.function(elem))
}

func (g *generator) folded(t *typ) *node {
	unread := g.find(func(v *variable) bool { return v.typ.class == pull && !v.used && v.nesting == g.nesting })
	if g.level == thread && unread == nil && g.chance(75) || !g.launch() {
		return nil
	}
	return g.fold(t, "", g.arrayType().rank, t)
}

func (g *generator) foldedInner(t *typ) *node {
	if t.rank == 4 || !g.launch() {
		return nil
	}
	return g.fold(t, "Inner", t.rank+1, t.elem)
}

func (g *generator) scanned(t *typ) *node {
	if !g.launch() {
		return nil
	}
	if t.rank == 1 && (t.elem.isOrdered() || t.elem.class == complexNumber) && g.chance(25) {
		return g.recurrence(t)
	}
	if g.chance(50) {
		return g.seeded(pick(g, "ScanL", "ScanR"), t)
	}
	op := g.operator(t.elem, false)
	return code("arr.$($, $)", pick(g, "ScanL1", "ScanR1"), g.operand(op, t), op.function(t.elem))
}

func (g *generator) segmented(t *typ) *node {
	if g.regular || !g.launch() {
		return nil
	}
	op := g.operator(t.elem, false)
	operand := g.operand(op, t)
	operand = &node{text: "$", children: []*node{operand}, typ: t}
	return g.let(t, operand, func(xs string) *node {
		offsets := g.offsets(axis(xs, t.rank, t.rank-1))
		var call *node
		switch {
		case g.dares():
			return code("arr.Fold1Seg($, $, $)", xs, offsets, op.function(t.elem))
		case g.chance(15):
			row := axis(xs, t.rank, t.rank-1)
			return code("arr.Fold1Seg($, arr.EveryNth(arr.Iota($+1), $, $), $)", xs, row, g.positive(40), g.upTo(2), op.function(t.elem))
		case g.chance(50):
			call = code("arr.ScanSeg($, $, $)", xs, offsets, op.function(t.elem))
		default:
			call = code("arr.FoldSeg($, $, $, $)", xs, offsets, g.operand(op, t.elem), op.function(t.elem))
		}
		return call
	})
}

// offsets rise and stay inside a row, unless they are dared.
func (g *generator) offsets(row string) (offsets *node) {
	if g.chance(50) {
		offsets = code("arr.Generate($, func(step, start int) func(int) int {\nreturn func(k int) int { return start + k*step/2 }\n}($, $))",
			g.upTo(pick(g, 4, 40)), g.upTo(pick(g, 3, 200)), g.upTo(3))
	} else {
		t := g.integerType()
		offsets = code("arr.OffsetsOf(arr.Map(arr.Take($, 60), func(e $) int { return int(e & $) }))", g.shallow(vecOf(t)), t, pick(g, 1, 3, 67))
	}
	if g.dares() {
		return offsets
	}
	t := pick(g, intType, int32Type, uint32Type)
	return code("arr.Map($, func(e int) $ { return $(min(e, $)) })", offsets, t, t, row)
}
