package program

// parted takes a part of an array, or joins two.
func (g *generator) parted(t *typ) *node {
	switch n := g.IntN(4); {
	case n == 0 && t.rank == 1:
		return code("arr.Chain($, $)", g.expr(t), g.shallow(t))
	case n == 1 && t.rank <= 2 && g.nesting == 0:
		name, along := "Plane", 0
		if t.rank == 1 {
			along = g.IntN(2)
			name = [...]string{"Row", "Col"}[along]
		}
		source := pullOf(t.rank+1, t.elem)
		return g.let(t, g.shrinkable(source, g.expr(source)), func(xs string) *node {
			if g.dares() {
				return code("arr.$($, $)", name, xs, g.nearlyBelow(axis(xs, source.rank, along)))
			}
			return code("arr.$(kit.NonEmpty($), $)", name, xs, g.below(plain("max($, 1)", axis(xs, source.rank, along))))
		})
	}
	bound := func(int) *node { return g.amount() }
	if !g.regular && g.dares() {
		return code("arr.Slice($, $, $)", g.expr(t), indexBy(t.rank, func(int) *node { return g.upTo(1) }), indexBy(t.rank, bound))
	}
	return code("kit.Crop($, $, $)", g.expr(t), indexBy(t.rank, func(int) *node { return g.upTo(3) }), indexBy(t.rank, bound))
}

// windowed folds windows, or maps a function over those or over columns.
func (g *generator) windowed(t *typ) *node {
	if t.rank > 1 || g.nesting > 1 || !g.launch() {
		return nil
	}
	elem := g.sourceType(1).elem
	switch op, n := g.operator(t.elem, false), g.IntN(5); {
	case n == 0:
		return code("arr.Map(arr.Windows($, $), $)", g.expr(vecOf(elem)), g.positive(9), g.pieceFunction(thread, t.elem, vecOf(elem)))
	case n == 1:
		return code("arr.Map(arr.Cols($), $)", g.expr(pullOf(2, elem)), g.pieceFunction(thread, t.elem, vecOf(elem)))
	case g.dares():
		return code("arr.Rolling($, $, $)", g.operand(op, t), g.upTo(20), op.function(t.elem))
	default:
		return code("arr.Rolling($, $, $)", g.operand(op, t), g.positive(pick(g, 4, 40, 40, 3000/(1+99*g.nesting))), op.function(t.elem))
	}
}

// exactly returns an array whose sums of products do not round.
func (g *generator) exactly(t *typ) *node {
	if t.elem.class == floating {
		return code("arr.Map($, kit.Small)", g.expr(t))
	}
	return g.expr(t)
}

func (g *generator) multiplied(t *typ) *node {
	if t.rank != 2 || !t.elem.isOrdered() || g.nesting > 0 || !g.launch() {
		return nil
	}
	if g.dares() {
		return code("arr.MatMul($, kit.Crop($, arr.Ix2{}, arr.Ix2{3, 3}))", g.exactly(t), g.exactly(t))
	}
	return code("arr.MatMul(kit.Factors($, $))", g.exactly(t), g.exactly(t))
}

// summed calls the folds that need no operator.
func (g *generator) summed(t *typ) *node {
	if !t.isOrdered() || g.level == thread && g.chance(60) || !g.launch() {
		return nil
	}
	switch {
	case t.isInteger() && g.chance(50):
		xs := g.expr(vecOf(g.orderedType()))
		if !g.dares() {
			xs = code("kit.NonEmpty($)", xs)
		}
		return code("$(arr.$($))", t, pick(g, "ArgMin", "ArgMax"), xs)
	case g.chance(50):
		return code("arr.Dot(arr.Common($, $))", g.exactly(vecOf(t)), g.exactly(vecOf(t)))
	}
	return code("arr.Sum($)", g.exactly(pullOf(g.arrayType().rank, t)))
}
