package program

// proofKernel asks many questions about a few integers, under conditions on the same integers. So it
// tests what the compiler deduces from ranges and branches, and whether it remembers that sums wrap.
func (g *generator) proofKernel() {
	xs, ys := g.newParam(vecOf(intType)), g.newParam(vecOf(g.integerType()))
	g.newParam(intType)
	outer := g.place
	g.enterElement()
	i, x, y := g.bind(g.name("v"), intType), g.bind(g.name("v"), intType), g.name("v")
	g.bind(plain("int($)", y), intType)
	body := g.questions(3)
	g.restore(outer)

	t := vecOf(intType)
	g.addResult(g.shrinkable(t, code("arr.MapIndexed(arr.Zip(arr.Common($, $)), func($ int, e $) (answer int) {\n$, $ := e.First, e.Second\n_, _ = $, $\n$return answer\n})",
		xs.use(), ys.use(), i.name, pairOf(intType, ys.typ.elem), x.name, y, x.name, y, body)))
}

func (g *generator) questions(depth int) *node {
	defer g.restore(g.place)
	var list []*node
	for range 2 + g.IntN(2) {
		list = append(list, asStatement(g.question(depth)))
	}
	return &node{role: statement, text: "$", children: []*node{join(list, "")}}
}

func (g *generator) question(depth int) *node {
	switch n := g.IntN(12); {
	case n < 2:
		return g.define(intType, g.term(2), false)
	case n < 5 && depth > 0:
		return code("if $ {\n$}", g.relation(), g.questions(depth-1))
	case n < 6 && depth > 0:
		return code("if $ $ $ {\n$} else {\n$}", g.relation(), pick(g, "&&", "||"), g.relation(), g.questions(depth-1), g.questions(0))
	case n < 7 && depth > 0:
		defer g.restore(g.place)
		first, last, step := g.term(1), g.term(1), pick(g, [2]string{"<", "++"}, [2]string{"<=", "++"}, [2]string{"!=", "++"},
			[2]string{">", "--"}, [2]string{">=", "--"}, [2]string{"<", " += 2"}, [2]string{">", "++"})
		i := g.bind(g.name("v"), intType).name
		return code("for $, left := $, 3; $ $ $; $$ {\nif left--; left < 0 {\nbreak\n}\n$}", i, first, i, step[0], last, i, step[1], g.questions(depth-1))
	case n < 8:
		return code("if $ {\nreturn answer\n}", g.relation())
	case n < 9 && g.risky:
		array := g.program.params[0]
		return code("answer += $", code("$.At($)", array.name, g.term(1)))
	case n < 10:
		return code("answer = 5*answer + $", g.term(2))
	}
	return code("answer = 3*answer + int(kit.Bit($))", g.relation())
}

func (g *generator) relation() *node {
	a, b := g.term(g.IntN(3)), g.term(g.IntN(2))
	switch g.IntN(6) {
	case 0:
		return code("uint($) $ uint($)", a, g.comparison(), b)
	case 1, 2:
		return code("$ $ $", a, g.comparison(), pick(g, -1, 0, 0, 0, 1, 2, 3, 7, 255))
	}
	return code("$ $ $", a, g.comparison(), b)
}

func (g *generator) term(depth int) *node {
	if depth == 0 {
		if g.chance(15) {
			return g.shrinkable(intType, code(g.knownLength()))
		}
		return g.shrinkable(intType, code(g.find(func(v *variable) bool { return v.typ == intType }).use()))
	}
	a, small := g.term(depth-1), pick(g, 1, 1, 2, 2, 3, 4, 7, 8)
	var n *node
	switch g.IntN(12) {
	case 0, 1:
		n = code("($ $ $)", a, pick(g, "+", "-"), small)
	case 2, 3:
		n = code("($ $ $)", a, pick(g, "+", "-", "+", "-", "*", "&", "|", "^"), g.term(g.IntN(depth)))
	case 4, 5:
		n = code("($ $ $)", a, pick(g, "*", "/", "/", "%", "%", "&", "|", ">>", "<<"), small)
	case 6:
		n = code("($ $ max($, 1))", a, pick(g, "/", "%"), g.term(0))
	case 7:
		n = code("$($, $)", pick(g, "min", "max"), a, pick(g, g.term(0), code("$", small-2)))
	case 8:
		t := pick(g, integerTypes...)
		n = code("int($($) $ $)", t, a, pick(g, "+", "-", "*", "/", "%", ">>", "<<"), small)
	case 9:
		n = code("($ $ $)", a, pick(g, "+", "-", "*"), g.constant(intType))
	case 10:
		n = code("($*$ + $)", a, pick(g, g.term(0), code("$", small)), g.term(g.IntN(depth)))
	default:
		n = code("kit.Pick($ < $, $, $)", g.term(0), g.term(0), a, g.term(0))
	}
	return g.shrinkable(intType, n)
}
