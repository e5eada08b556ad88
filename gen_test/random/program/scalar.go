package program

import "slices"

func (g *generator) scalar(t *typ) *node {
	return g.apply("scalar", t,
		rule{30, g.ofItsClass}, rule{3, g.leaf}, rule{3, g.picked}, rule{4, g.inlineCall}, rule{3, g.selected},
		rule{2, g.lookedUp}, rule{6, g.called}, rule{1, g.repeated}, rule{1, g.helperCall}, rule{1, g.demanded},
		rule{6, g.indexed}, rule{8, g.folded}, rule{2, g.summed}, rule{2, g.sliced}, rule{2, g.readSlice})
}

func (g *generator) ofItsClass(t *typ) *node {
	switch t.class {
	case boolean:
		return g.condition(t)
	case signed, unsigned:
		return g.integer(t)
	case floating:
		return g.float(t)
	case complexNumber:
		return g.complex(t)
	}
	if t == affineType && g.chance(40) {
		return code(pick(g, "$.Then($)", "kit.Affine.Then($, $)", "kit.Same($.Then)($)"), g.expr(t), g.expr(t))
	}
	var parts []*node
	for _, p := range t.parts {
		if t.class == fixedArray {
			parts = append(parts, g.shallow(p.typ))
		} else if g.chance(85) {
			parts = append(parts, code("$: $", p.selector[1:], g.expr(p.typ)))
		}
	}
	return code("(${$})", t, join(parts, ", "))
}

func (g *generator) comparison() string { return pick(g, "<", "<=", ">", ">=", "==", "!=") }

func (g *generator) condition(t *typ) *node {
	var n *node
	switch operand := g.orderedType(); g.IntN(12) {
	case 0, 1, 2:
		return code("($ $ $)", g.expr(t), pick(g, "&&", "||"), g.expr(t))
	case 3:
		return code("(!$)", g.expr(t))
	case 4:
		operand = g.element()
		n = code("(($) $ ($))", g.expr(operand), pick(g, "==", "!="), g.expr(operand))
	case 5:
		n = code("($ $ $)", g.nearby(intType), g.comparison(), g.nearby(intType))
	case 6:
		n = code(pick(g, "math.IsNaN($)", "math.IsInf($, 0)", "math.IsInf($, -1)"), g.expr(float64Type))
	case 7:
		n = code("($&$ == 0)", g.expr(g.integerType()), pick(g, 1, 2, 3))
	case 8, 9:
		n = code("($ $ $)", g.expr(operand), g.comparison(), g.constant(operand))
	default:
		n = code("($ $ $)", g.expr(operand), g.comparison(), g.expr(operand))
	}
	if t != boolType {
		return code("$($)", t, n)
	}
	return n
}

// test is a condition that is safe in the header of a statement, where a brace would end it.
func (g *generator) test() *node {
	defer g.restore(g.place)
	g.depth = min(max(g.depth, 1), 2)
	return code("($)", g.expr(boolType))
}

func (g *generator) picked(t *typ) *node {
	if g.regular {
		return nil
	}
	return code("kit.Pick($, $, $)", g.test(), g.expr(t), g.expr(t))
}

// selected reads a field or an element.
func (g *generator) selected(t *typ) *node {
	holds := func(p part) bool { return p.typ.name == t.name }
	whole := g.element()
	if v := g.find(func(v *variable) bool { return slices.ContainsFunc(v.typ.parts, holds) }); v != nil {
		whole = v.typ
	}
	parts := slices.DeleteFunc(slices.Clone(whole.parts), func(p part) bool { return !holds(p) })
	switch {
	case len(parts) == 0:
		return nil
	case whole.class == fixedArray && g.chance(70):
		return g.elementOf(t, g.expr(whole), len(parts))
	}
	return code("$$", g.expr(whole), pick(g, parts...).selector)
}

// lookedUp reads a constant table.
func (g *generator) lookedUp(t *typ) *node {
	length, name := pick(g, 1, 2, 4, 5, 8, 19), g.global("Table")
	if table := arrayOf(plain("[$]$", length, t), length, t); g.chance(40) {
		g.declare(g.computedTable(name, table))
	} else {
		g.declare(code("var $ = $", name, g.constant(table)))
	}
	return g.elementOf(t, code(name), length)
}

func (g *generator) elementOf(t *typ, array *node, length int) *node {
	if g.dares() {
		return code("$[$]", array, g.nearlyBelow(plain("$", length)))
	}
	return code("$[$]", array, g.subscript(length))
}

func (g *generator) demanded(t *typ) *node {
	if !g.risky {
		return nil
	}
	if g.chance(40) {
		return code("kit.Report($ || $, $, $)", g.test(), g.test(), g.shallow(intType), g.expr(t))
	}
	return code("kit.Must($ || $, $)", g.test(), g.test(), g.expr(t))
}
