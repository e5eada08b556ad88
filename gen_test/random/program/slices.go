package program

import "strings"

// sliceOf returns the name of the slice that a parameter arrives as, or "" if it arrives as an array.
func (p *Program) sliceOf(v *variable) string {
	if v.typ.class != pull || v.typ.rank > 1 || p.isPacked() || choice(p.Seed, v.name+"slice", 2) == 0 {
		return ""
	}
	return v.name + "Slice"
}

// sliced moves a slice s about two local arrays, writes through it, and reads what is left.
func (g *generator) sliced(t *typ) *node {
	length := pick(g, 2, 3, 6, 20)
	var steps []*node
	for range 2 + g.IntN(4) {
		steps = append(steps, asStatement(code(g.sliceStep())))
	}
	last := pick(g, "kit.Element(s, k)", "kit.Element(a[:], k)", "a[uint(k)%uint(len(a))]", "kit.At(arr.FromSlice(s), k)")
	if t.isInteger() {
		last += plain(" + $($)", t, pick(g, "len(s)", "cap(s)", "slices.Index(s, x)", "kit.Bit(slices.Equal(s, b[1:]))", "kit.Rank(s, y)"))
	}
	return code("func(x, y $, i, j, k int) $ {\na, b := [$]${x, y}, [...]${y, x, y}\ns := a[:]\n_, _ = s, b\n$return $\n}($, $, $, $, $)",
		t, t, length, t, t, join(steps, ""), last, g.expr(t), g.shallow(t), g.nearby(intType), g.upTo(length), g.nearby(intType))
}

func (g *generator) sliceStep() string {
	if g.dares() {
		return pick(g, "s = s[j:]", "s = s[:j]", "s = s[i&1 : j]", "s = s[:1:j]", "s[j] = y", "s = a[1:j]")
	}
	return pick(g,
		"s = kit.Cut(s, i, j)", "s = kit.Cut(a[:], j, k)", "s = s[:cap(s)]", "s = s[len(s)/2:]", "s = s[:len(s)/2:len(s)]",
		"if i&1 == 0 {\ns = b[:]\n}", "if j == 1 {\ns = nil\n}", "x, y = kit.Element(s, i), x",
		"copy(s, b[:])", "k += copy(a[j:], s)", "copy(s, a[j:])", "copy(a[1:], a[:])", "clear(kit.Cut(s, k, i))", "slices.Reverse(s)",
		"for n := range s {\ns[n], x = x, s[n]\n}", "for len(s) > j {\ns[0], y = y, s[0]\ns = s[1:]\n}",
		"for n, e := range slices.Backward(s) {\nif n < i {\nbreak\n}\ns[len(s)-1-n] = e\n}",
		"if len(s) > 0 {\nkit.Swap(&s[uint(i)%uint(len(s))], &b[uint(k)%3])\n}")
}

// readSlice reads a slice parameter.
func (g *generator) readSlice(t *typ) *node {
	v := g.find(func(v *variable) bool { return strings.HasPrefix(v.name, "p") && g.program.sliceOf(v) != "" })
	if v == nil {
		return nil
	}
	s := code("kit.Cut($, $, $)", g.program.sliceOf(v), g.nearby(intType), g.upTo(5))
	if g.dares() {
		s = code("$[$:][:$]", g.program.sliceOf(v), code("kit.Same($)", g.nearlyBelow(v.name+".Len()")), g.upTo(2))
	}
	return code("func(_ $, e $) $ { return $ }($, kit.Element($, $))", v.typ, v.typ.elem, t, g.convert("e", v.typ.elem, t), v.use(), s, g.nearby(intType))
}

// decoded calls the standard library on the bytes of a number.
func (g *generator) decoded(t *typ) *node {
	word := number("uint64", unsigned, 64)
	if g.dares() {
		return code("func(quotient, rest uint64) $ { return $(quotient ^ rest) }(bits.Div64($, $, $))", t, t, g.shallow(word), g.expr(word), g.shallow(word))
	}
	return code("$(kit.$($, $))", t, pick(g, "Runes", "Reread", "Spell", "Wide"), g.expr(word), g.nearby(intType))
}

// computedTable declares a table whose values are moved into place at start-up.
func (g *generator) computedTable(name string, t *typ) *node {
	fill := plain("for i, x := range $ {\ntable[(i+$)%len(table)] = x\n}\n", "("+g.constant(t)+")", g.IntN(5))
	if g.chance(50) {
		return code("var $ = func() (table $) {\n$return\n}()", name, t, fill)
	}
	return code("var $ $\n\nfunc init() {\ntable := $[:]\n$}", name, t, name, fill)
}
