package program

func (g *generator) updated(t *typ) *node {
	if g.level == grid && !g.wholeArray() {
		return nil
	}
	at := indexBy(t.rank, func(int) *node { return g.nearby(intType) })
	if g.dares() {
		return code("arr.Update($, $, kit.Corner($, $))", g.expr(t), at, g.expr(t), g.upTo(3))
	}
	return code("kit.Patch($, $, $)", g.expr(t), at, pick(g, g.expr, func(t *typ) *node { return code("kit.Corner($, $)", g.expr(t), g.upTo(5)) })(t))
}

// patchLoop updates an array at any level, with blocks that it reads from the array itself.
func (g *generator) patchLoop(*typ) *node {
	if g.inLoop || !g.launch() {
		return nil
	}
	t, xs, i := vecOf(g.element()), g.name("v"), g.name("v")
	patch := func() *node {
		part := pick(g, code("arr.Take(arr.Reverse($), $)", xs, g.upTo(4)), code("arr.Singleton(kit.At($, $+1))", xs, i), code("arr.Drop($, $)", xs, i))
		return asStatement(code("$ = kit.Patch($, $*$, $)", xs, xs, i, 1+g.IntN(3), part))
	}
	start, turns := g.bounded(t, g.level), g.turns()
	body := pick(g, patch(), code("$$", patch(), patch()), code("if $%2 == 0 {\n$}\n", i, patch()),
		code("if $%2 == 0 {\n$} else {\n$}\n$", i, patch(), patch(), patch()))
	loop := code("$ := arr.Force(arr.ToPush[$]($))\nfor $ := range ($) {\n$}", xs, g.level, start, i, turns, body)
	return code("$\n$", loop, g.define(t, code(xs), false))
}

// A shuffle writes statements that update a few arrays, rename them and read them at awkward times.
type shuffle struct {
	*generator
	array  *typ
	arrays []string
	// total depends on what has been read, and number is an int that the host knows.
	total, number string
	updates       int
}

// updateKernel has updates that may run in place only on some of the ways through its loops and branches.
func (g *generator) updateKernel() {
	g.risky, g.program.risky, g.depth, g.launches = false, false, 0, 0
	s := shuffle{generator: g, array: pullOf(pick(g, 1, 1, 2, 3), pick(g, g.integerType(), g.element())), total: g.name("v"), updates: 2 + g.IntN(3)}
	s.number = plain("int(uint($) % 5)", g.newParam(intType).use())
	body := []*node{code("$ := uint64(0)\n", s.total)}
	for i := range 2 + g.IntN(2) {
		start := code(g.newParam(s.array).use())
		if i > 0 && g.chance(30) {
			start = code("kit.Pick($ > 1, $, $)", s.number, start, s.any())
		} else if g.chance(35) {
			start = code("arr.Compute(kit.NonEmpty($))", start)
		}
		s.arrays = append(s.arrays, g.name("v"))
		body = append(body, code("$ := $\n_ = $\n", s.arrays[i], start, s.arrays[i]))
	}
	for s.updates > 0 {
		body = append(body, s.step(2))
	}
	g.program.body = join(body, "")
	g.addResult(g.shrinkable(s.array, code(s.arrays[0])))
	for _, array := range s.arrays[1:] {
		if g.chance(50) {
			g.addResult(g.shrinkable(s.array, code(array)))
		}
	}
	g.addResult(g.shrinkable(number("uint64", unsigned, 64), code(s.total)))
}

func (s *shuffle) any() string { return pick(s.generator, s.arrays...) }

func (s *shuffle) spot() string {
	return plain("kit.Spot[$]($+$)", indexOf(s.array.rank), s.number, s.IntN(3))
}

func (s *shuffle) condition() string {
	return pick(s.generator, plain("$%2 == 0", s.number), plain("$ > 1", s.number), plain("$%2 == 0", s.total))
}

func (s *shuffle) steps(depth int) *node {
	var steps []*node
	for range 1 + s.IntN(3) {
		steps = append(steps, s.step(depth))
	}
	return join(steps, "")
}

func (s *shuffle) step(depth int) *node {
	to, from := s.any(), s.any()
	switch choice := s.IntN(12); {
	case choice < 4 && s.updates > 0:
		return asStatement(s.update(to, pick(s.generator, to, to, to, from)))
	case choice < 6 && depth > 0:
		defer func(outer string) { s.number = outer }(s.number)
		i, turns := s.name("v"), s.number
		s.number = i
		jump := pick(s.generator, "", "", plain("if $ {\n$\n}\n", s.condition(), pick(s.generator, "break", "continue")))
		return asStatement(code("for $ := range $ {\n_ = $\n$$$}", i, turns, i, s.steps(depth-1), jump, s.step(0)))
	case choice < 8 && depth > 0:
		return asStatement(code("if $ {\n$} else {\n$}", s.condition(), s.steps(depth-1), s.step(0)))
	case choice == 8:
		return asStatement(code("$, $ = $, $", to, from, from, to))
	case choice == 9:
		return asStatement(code("$ = kit.Pick($, $, $)", to, s.condition(), from, s.any()))
	case choice == 10 && s.updates > 0:
		// The block is lazy, so it is read after the update.
		block := s.name("v")
		return asStatement(code("$ := kit.Corner($, 2)\n$\n$ = kit.Patch($, $, $)", block, from, s.update(from, from), to, to, s.spot(), block))
	}
	return asStatement(code("$ = 3*$ + $", s.total, s.total, digest(plain("kit.At($, $)", from, s.spot()), s.array.elem)))
}

func (s *shuffle) update(to, old string) *node {
	s.updates--
	count := pick(s.generator, "1", "3", s.number, plain("$.Len()/40", old), plain("$.Len()", old))
	switch choice := s.IntN(4); {
	case choice == 0:
		return code("$ = kit.Poke($, $, $, $+1)", to, old, s.any(), count, s.number)
	case choice == 1 && s.array.elem.isInteger():
		return code("$ = kit.Bump($, $, $, $, arr.Add)", to, old, s.any(), count, s.number)
	}
	return code("$ = kit.Patch($, $, kit.Corner($, $))", to, old, s.spot(), s.any(), count)
}
