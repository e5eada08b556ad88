package program

import "slices"

func (g *generator) turns() *node {
	defer g.restore(g.place)
	g.regular = false
	if g.level == thread && !g.inLoop && g.nesting < 2 {
		return g.upTo(pick(g, 3, 5, 20))
	}
	return g.upTo(3)
}

func (g *generator) loop(*typ) *node {
	if len(g.loops) > 1 {
		return nil
	}
	return g.withState(func() *node {
		defer g.restore(g.place)
		header, first := g.loopHeader()
		label := g.name(labelPrefix)
		g.loops, g.inLoop = append(slices.Clip(g.loops), label), true
		return code("$:\nfor $ {\n$$}", label, header, first, g.nested())
	})
}

// loopHeader also returns the statements that must start the body.
func (g *generator) loopHeader() (header *node, first string) {
	i, counter, turns := g.name("v"), intType, g.turns()
	first = plain("_ = $\n", i)
	switch g.IntN(10) {
	case 0:
		counter = g.integerType()
		header = code("$ := range $($)", i, counter, turns)
	case 1:
		header = code("$ := ($); $ > 0; $--", i, turns, i, i)
	case 2:
		header = code("$, end := $, ($); $ <= end; $ += $", i, g.IntN(3)-1, turns, i, i, 1+g.IntN(2))
	case 3:
		header = code("$ := 1; $ < ($); $ *= 2", i, i, turns, i)
	case 4:
		header = code("$, end := 0, ($); ; $++", i, turns, i)
		first = plain("if $ >= end {\nbreak\n}\n", i)
	case 5:
		// The counter may wrap round.
		counter = g.integerType()
		header = code("$, left := ($), ($); left > 0 && $; $, left = $+1, left-1", i, g.shallow(counter), turns, g.test(), i, i)
	case 6:
		elem, x := g.element(), g.name("v")
		header = code("$, $ := range ($)", i, x, g.expr(arrayOf(plain("[3]$", elem), 3, elem)))
		first += plain("_ = $\n", g.bind(x, elem).name)
	case 7, 8:
		iterator := pick(g, "kit.Count($)", "kit.SkipOne(kit.Count($))", "kit.CountOn($)")
		if g.returns != nil && !g.returns.isData() {
			// A loop that goes on after a return would have to carry the result.
			iterator = "kit.Count($)"
		}
		header = code("$ := range "+iterator, i, turns)
	default:
		header = code("$ := range ($)", i, turns)
	}
	g.bind(i, counter)
	return header, first
}

// arrayLoop carries an array in the ways that every level allows: as a view, or stored with one length.
func (g *generator) arrayLoop(*typ) *node {
	if g.inLoop || !g.launch() {
		return nil
	}
	t, carried := vecOf(g.element()), g.name("v")
	var loop *node
	if !g.regular && g.chance(35) {
		step := pick(g, "arr.Drop($, 1)", "arr.Reverse(arr.Odds($))", "arr.Evens($)", "arr.Take(arr.Reverse($), 5)")
		loop = code("$ := $\nfor range ($) {\n$ = $\n}", carried, g.expr(t), g.upTo(4), carried, plain(step, carried))
	} else if g.chance(25) {
		// Below Grid, this loop must be unrolled.
		start := code("arr.Generate($, func(xs $) func(int) $ {\nreturn func(i int) $ { return kit.At(xs, i) }\n}($))",
			g.pieceLength(g.level), t, t.elem, t.elem, g.expr(t))
		loop = code("$ := $\nfor $.Len() > 2 {\nfront, back := arr.Common(arr.Halve($))\n$ = arr.Force(arr.ToPush[$](arr.ZipWith(front, back, $)))\n}",
			carried, code("arr.Compute($)", start), carried, carried, carried, g.level, g.elementFunction(t.elem, t.elem, t.elem))
	} else {
		start, turns, outer := g.bounded(t, g.level), g.turns(), g.place
		g.inLoop = true
		i, previous := g.bind(g.name("v"), intType), g.bind(g.name("v"), t)
		step := g.elementFunction(t.elem, intType, t.elem)
		g.restore(outer)
		loop = code("$ := arr.Force(arr.ToPush[$]($))\nfor $ := range ($) {\n_ = $\n$ := $\n$ = arr.Force(arr.ToPush[$](arr.MapIndexed($, $)))\n}",
			carried, g.level, start, i.name, turns, i.name, previous.name, carried, carried, g.level, previous.name, step)
	}
	return code("$\n$", loop, g.define(t, code(carried), false))
}
