package ir

// Simpler returns the better name for two integers that are equal: a constant, or the one with the tighter bound, or else the older.
func Simpler(x, y *Value) *Value {
	switch {
	case x.IsConst() && !y.IsConst():
		return x
	case y.IsConst() && !x.IsConst(), y.Range.High < x.Range.High, y.Range.High == x.Range.High && y.ID < x.ID:
		return y
	}
	return x
}

// unify records the equalities that follow if cond has the given truth, so that a [Copier] uses one value for each.
func (b *Builder) unify(cond *Value, truth bool) {
	if cond.Def == nil {
		return
	}
	switch op, args := cond.Def.Op, cond.Def.Args; {
	case op == Not:
		b.unify(args[0], !truth)
	case op == And && truth, op == Or && !truth:
		b.unify(args[0], truth)
		b.unify(args[1], truth)
	case op == Eq && truth && b.mayRename(args[0]) && b.mayRename(args[1]):
		x, y := b.leader(args[0]), b.leader(args[1])
		if Simpler(x, y) == y {
			x, y = y, x
		}
		if x != y {
			Remember(b, b.leaders, y, x)
		}
	}
}

// mayRename leaves out indices, counters and remainders that equal a constant, since passes know those by their form.
func (b *Builder) mayRename(v *Value) bool {
	return v.Kind == I64 && (v.Def != nil || v.Owner == b.Body)
}

// leader returns the value that stands for all those that checks have shown to equal v.
func (b *Builder) leader(v *Value) *Value {
	for b.leaders[v] != nil {
		v = b.leaders[v]
	}
	return v
}
