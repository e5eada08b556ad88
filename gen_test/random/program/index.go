package program

// axis spells the length of one axis of an array.
func axis(array string, rank, k int) string {
	if rank == 1 {
		return array + ".Len()"
	}
	return plain("$.Shape()[$]", array, k)
}

func indexFrom(components []*node) *node {
	if len(components) == 1 {
		return components[0]
	}
	return code("(arr.Ix${$})", len(components), join(components, ", "))
}

func indexBy(rank int, component func(k int) *node) *node {
	var components []*node
	for k := range rank {
		components = append(components, component(k))
	}
	return indexFrom(components)
}

// knownLength returns a length of some array in scope, or "".
func (g *generator) knownLength() string {
	v := g.find(func(v *variable) bool { return v.typ.class == pull && (v.regular || !g.regular) })
	if v == nil {
		return ""
	}
	return axis(v.name, v.typ.rank, g.IntN(v.typ.rank))
}

// upTo returns a number from 0 to most.
func (g *generator) upTo(most int) *node {
	if g.regular || g.chance(45) {
		return code("$", max(g.IntN(most+1), g.IntN(most+1)))
	}
	if g.chance(50) {
		return code("min(max($, 0), $)", g.shallow(intType), most)
	}
	return code("int(uint($) % $)", g.shallow(g.integerType()), most+1)
}

// positive returns a number from 1 to most.
func (g *generator) positive(most int) *node { return code("(1 + $)", g.upTo(most-1)) }

// length returns a length of the order of the inputs', or a short one inside an element or a piece.
func (g *generator) length() *node {
	switch length := g.knownLength(); {
	case g.level == thread:
		return g.upTo(6)
	case g.nesting == 0 && length != "" && g.chance(65):
		return code(length + pick(g, "", "", "", "/2", "+1", "*2"))
	}
	return g.upTo(pick(g, 3, 9, 70, 70, 300/(1+g.nesting)))
}

// shape has at most one long axis.
func (g *generator) shape(rank int) *node {
	long := g.IntN(rank)
	return indexBy(rank, func(k int) *node {
		if k == long {
			return g.length()
		}
		return g.upTo(pick(g, 2, 3, 12/rank))
	})
}

// amount returns any int, for the functions that clamp it.
func (g *generator) amount() *node {
	if g.regular || g.chance(40) {
		return g.length()
	}
	return g.nearby(intType)
}

// below returns an int from 0 up to length, which must be positive.
func (g *generator) below(length string) *node {
	if g.chance(50) {
		return code("min(max($, 0), $-1)", g.nearby(intType), length)
	}
	return code("int(uint($) % uint($))", g.shallow(g.integerType()), length)
}

// subscript returns an index of any integer type into a fixed array.
func (g *generator) subscript(length int) *node {
	switch t := g.integerType(); {
	case length&(length-1) == 0:
		return code("$&$", g.shallow(t), length-1)
	case t.class == unsigned:
		return code("$%$", g.shallow(t), length)
	}
	return g.below(plain("$", length))
}

// nearlyBelow is below with a slip that the compiler must not prove away.
func (g *generator) nearlyBelow(length string) *node {
	i := g.nearby(intType)
	if g.chance(30) {
		return i
	}
	return code(pick(g, "$ % max($, 1)", "min($, $-1)", "min(max($, 0), $)", "int(uint($) % uint($+1))", "min(max($, -1), $-1)"), i, length)
}

// indexInto returns an index that is in range for an array that is not empty.
func (g *generator) indexInto(array string, rank int) *node {
	return indexBy(rank, func(k int) *node { return g.below(axis(array, rank, k)) })
}

func (g *generator) nearlyInto(array string, rank int) *node {
	return indexBy(rank, func(k int) *node { return g.nearlyBelow(axis(array, rank, k)) })
}

// indexed reads one element of a pull array.
func (g *generator) indexed(t *typ) *node {
	v := g.find(func(v *variable) bool { return v.typ.class == pull && !v.mutable })
	if v == nil || g.chance(20) {
		if g.depth < 1 {
			return nil
		}
		return code("kit.At($, $)", g.expr(vecOf(t)), g.nearby(intType))
	}
	read := g.elementAt(v.use(), v.typ)
	if v.typ.elem.name == t.name {
		return read
	}
	return code("func(e $) $ { return $ }($)", v.typ.elem, t, g.convert("e", v.typ.elem, t), read)
}

func (g *generator) elementAt(array string, t *typ) *node {
	switch {
	case g.dares():
		if t.rank == 1 && g.chance(20) {
			return code("arr.$($)", pick(g, "First", "Last"), array)
		}
		return code("$.At($)", array, g.nearlyInto(array, t.rank))
	case t.rank > 1 || g.chance(30):
		return code("kit.At($, $)", array, indexBy(t.rank, func(int) *node { return g.nearby(intType) }))
	}
	guards := [][2]string{
		{"0 <= j && j < n", "j"}, {"uint(j) < uint(n)", "j"}, {"j > 0 && j <= n", "j-1"}, {"j >= 0 && j < n", "n-1-j"},
		{"j >= 0 && j < n/2", "2*j+1"}, {"!(j < -1 || j >= n-1)", "j+1"}, {"n > 0", "min(max(j, 0), n-1)"},
	}
	if g.dares() {
		guards = [][2]string{
			{"0 <= j && j <= n", "j"}, {"j < n", "j"}, {"j >= 0 && j < n", "j-1"}, {"j >= 0 && j < n", "n-j"},
			{"j >= 0 && j+1 < n", "j+1"}, {"j >= 0 && 2*j < n", "2*j+1"}, {"n > 0", "j%n"}, {"j >= 0 || j < n", "j"},
		}
	}
	guard := pick(g, guards...)
	return code("func(j, n int) (none $) {\nif $ {\nreturn $\n}\nreturn\n}($, $.Len())",
		t.elem, guard[0], code("$.At($)", array, guard[1]), g.nearby(intType), array)
}
