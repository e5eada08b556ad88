package program

func (g *generator) integer(t *typ) *node {
	return g.apply("integer", t,
		rule{10, g.arithmetic}, rule{4, g.quotient}, rule{4, g.shifted}, rule{2, g.negated}, rule{3, g.extreme},
		rule{4, g.fromInteger}, rule{2, g.fromFloat}, rule{2, g.bitCount}, rule{1, g.polynomial}, rule{6, g.nearby}, rule{1, g.decoded})
}

// binary sometimes makes one operand a constant.
func (g *generator) binary(t *typ, operator string) *node {
	switch g.IntN(6) {
	case 0:
		return code("($ $ $)", g.constant(t), operator, g.expr(t))
	case 1, 2:
		return code("($ $ $)", g.expr(t), operator, g.constant(t))
	}
	return code("($ $ $)", g.expr(t), operator, g.expr(t))
}

func (g *generator) arithmetic(t *typ) *node {
	return g.binary(t, pick(g, "+", "+", "-", "-", "*", "*", "&", "|", "^", "&^"))
}

func (g *generator) quotient(t *typ) *node {
	operator := pick(g, "/", "%")
	switch divisor := g.integerConstant(t); {
	case g.dares():
		return code("($ $ $)", g.expr(t), operator, g.expr(t))
	case divisor.Sign() != 0 && g.chance(45):
		return code("($ $ $)", g.expr(t), operator, divisor)
	}
	return code("($ $ "+pick(g, "kit.NonZero($)", "($ | 1)", "max($, 1)")+")", g.expr(t), operator, g.expr(t))
}

func (g *generator) shifted(t *typ) *node {
	operator, count := pick(g, "<<", ">>"), g.integerType()
	switch {
	case g.chance(40):
		return code("($ $ $)", g.expr(t), operator, pick(g, 0, 1, 2, 3, 7, t.bits-1, t.bits, 33, 70))
	case count.class == unsigned && g.chance(50):
		return code("($ $ $)", g.expr(t), operator, g.expr(count))
	case g.dares():
		return code("($ $ $)", g.expr(t), operator, g.expr(count))
	}
	return code("($ $ ($ & $))", g.expr(t), operator, g.expr(count), pick(g, 7, 31, 63, 127))
}

func (g *generator) negated(t *typ) *node { return code("($$)", pick(g, "-", "^"), g.expr(t)) }

func (g *generator) extreme(t *typ) *node {
	if g.chance(40) {
		return code("$($, $)", pick(g, "min", "max"), g.expr(t), g.constant(t))
	}
	if g.chance(20) {
		return code("$($, $, $)", pick(g, "min", "max"), g.expr(t), g.shallow(t), g.shallow(t))
	}
	return code("$($, $)", pick(g, "min", "max"), g.expr(t), g.expr(t))
}

func (g *generator) fromInteger(t *typ) *node {
	return code("$($)", t, g.expr(pick(g, g.integerType(), pick(g, integerTypes...))))
}

func (g *generator) fromFloat(t *typ) *node {
	low, high := limits(t)
	if t.class == unsigned {
		low.SetInt64(-1)
	}
	// A limit that rounds outwards becomes a power of two, and the floats below that are in range.
	return code("kit.Whole[$]($, $, $)", t, g.expr(g.floatType()), low, high)
}

func (g *generator) bitCount(t *typ) *node {
	bits := pick(g, 8, 16, 32, 64)
	operand := number(plain("uint$", bits), unsigned, bits)
	switch name := pick(g, "OnesCount", "LeadingZeros", "TrailingZeros", "Len", "Reverse", "RotateLeft", "Mul"); {
	case name == "RotateLeft":
		return code("$(bits.RotateLeft$($, $))", t, bits, g.expr(operand), g.shallow(intType))
	case name != "Mul":
		return code("$(bits.$$($))", t, name, bits, g.expr(operand))
	case bits >= 32:
		return code("func(high, low $) $ { return $(high ^ low>>1) }(bits.Mul$($, $))", operand, t, t, bits, g.expr(operand), g.expr(operand))
	}
	return nil
}

func (g *generator) polynomial(t *typ) *node {
	return code(pick(g, "kit.Horner($, $)", "kit.Horner(kit.Ordered($, $))"), g.expr(t), g.expr(t))
}

// nearby is the kind of arithmetic on indices and lengths that the compiler proves things about.
func (g *generator) nearby(t *typ) *node {
	if t != intType {
		return nil
	}
	term := func() *node {
		if length := g.knownLength(); length != "" && g.chance(30) {
			return code(length)
		}
		if g.chance(3) {
			return code(pick(g, `arr.Tunable("pinned", 3)`, `arr.Tunable("pinned", 3)`, "arr.MaxBlockSize()", "arr.MaxSharedBytes()"))
		}
		return g.shallow(intType)
	}
	switch g.IntN(7) {
	case 0:
		return term()
	case 1:
		return code("($ $ $)", term(), pick(g, "+", "-"), term())
	case 2:
		return code("($ - 1 - $)", term(), term())
	case 3:
		return code("($*$ + $)", term(), pick(g, 2, 3, -1, 32), term())
	case 4:
		return code("($ $ $)", term(), pick(g, "/", "%", "&", ">>", "^"), pick(g, 1, 2, 3, 4, 7))
	}
	return code("($ $ $)", term(), pick(g, "+", "-"), pick(g, 1, 1, 2, 5))
}
