package program

// statements leaves the variables that it declares in scope.
func (g *generator) statements(count int) *node {
	var list []*node
	for range count {
		list = append(list, g.statement())
	}
	return &node{role: statement, text: "$", children: []*node{join(list, "")}}
}

func (g *generator) statement() *node {
	g.depth--
	g.nodes--
	defer func() { g.depth++ }()
	rules := []rule{
		{6, g.declaration}, {1, g.functionDeclaration}, {3, g.tupleDeclaration}, {12, g.assignment}, {3, g.indirectAssignment},
		{3, g.jump}, {2, g.changedAfterStoring}, {1, g.panicking},
	}
	if g.depth >= 0 && g.nodes > 0 {
		rules = append(rules, rule{5, g.branch}, rule{2, g.switching}, rule{5, g.loop}, rule{[...]int{thread: 2, warp: 8, block: 8, grid: 2}[g.level], g.arrayLoop}, rule{2, g.patchLoop})
	}
	return &node{role: statement, text: "$\n", children: []*node{g.apply("statement", nil, rules...)}}
}

// nested returns the statements of a block, without its braces.
func (g *generator) nested() *node {
	defer g.restore(g.place)
	outer := len(g.scope)
	list := g.statements(g.IntN(2))
	if last := g.assignment(nil); last != nil {
		list = code("$$", list, asStatement(last))
	}
	// Else the block's own variables would be dead.
	for _, v := range g.scope[outer:] {
		if target := g.assignable(); target != nil && target != v && v.typ.isData() && !v.used {
			update := code("$ = $\n", target.name, g.stir(code(target.name), target.typ, digest(v.use(), v.typ)))
			update.role = statement
			list = code("$$", list, update)
		}
	}
	return list
}

func (g *generator) define(t *typ, value *node, mutable bool) *node {
	v := g.bind(g.name("v"), t)
	v.mutable, v.regular = mutable, v.regular && !mutable
	if g.chance(15) {
		return code("var $ $ = $\n_ = $", v.name, t, value, v.name)
	}
	return code("$ := $\n_ = $", v.name, value, v.name)
}

func (g *generator) declaration(*typ) *node {
	if g.chance(map[level]int{thread: 10, warp: 60, block: 60, grid: 60}[g.level]) {
		return g.arrayDeclaration()
	}
	t := g.element()
	return g.define(t, g.expr(t), g.chance(50))
}

func (g *generator) arrayDeclaration() *node {
	t := g.arrayType()
	if g.nesting > 0 {
		t = vecOf(t.elem)
	}
	g.depth++
	defer func() { g.depth-- }()
	if g.chance(75) {
		return g.define(t, g.expr(t), false)
	}
	return g.define(t, g.carried(t), true)
}

// carried returns an array that a host loop may carry. The loop computes it whole, so if it can
// fault, plain Go must compute it whole too.
func (g *generator) carried(t *typ) *node {
	if g.risky && g.level == grid {
		return code("arr.Compute($)", g.expr(t))
	}
	return g.expr(t)
}

// functionDeclaration makes a function that any level may call.
func (g *generator) functionDeclaration(*typ) *node {
	t, outer := functionOf(g.element(), g.element()), g.place
	g.level, g.regular, g.depth = thread, false, max(g.depth, 1)
	g.nesting++
	value := g.expr(t)
	g.restore(outer)
	return g.define(t, value, false)
}

// withState gives a branch or a loop something to change.
func (g *generator) withState(control func() *node) *node {
	if g.find(func(v *variable) bool { return v.mutable }) != nil && g.chance(80) {
		return control()
	}
	t := g.element()
	switch {
	case g.level == thread && len(t.parts) == 0 && g.chance(25):
		// A loop that writes to a variable this large at a run-time index keeps it in memory.
		rows := arrayOf(plain("[6]$", t), 6, t)
		t = pick(g, arrayOf(plain("[17]$", t), 17, t), arrayOf(plain("[3]$", rows), 3, rows), pairOf(uint8Type, arrayOf(plain("[20]$", t), 20, t)))
		return code("$\n$", g.define(t, code(zero(t)), true), asStatement(control()))
	case g.chance(20):
		return code("$\n$\n$", g.define(t, g.shallow(t), true), g.define(t, g.shallow(t), true), asStatement(control()))
	case g.level == grid && g.chance(60):
		t = g.arrayType()
		if g.nesting > 0 {
			t = vecOf(t.elem)
		}
		return code("$\n$", g.define(t, g.carried(t), true), asStatement(control()))
	}
	return code("$\n$", g.define(t, g.shallow(t), true), asStatement(control()))
}

func asStatement(n *node) *node { return &node{role: statement, text: "$\n", children: []*node{n}} }

func (g *generator) branch(*typ) *node {
	return g.withState(func() *node {
		switch g.IntN(5) {
		case 0:
			return code("if $ {\n$} else {\n$}", g.test(), g.nested(), g.nested())
		case 1:
			return code("if $ {\n$} else if $ {\n$}", g.test(), g.nested(), g.test(), g.nested())
		case 2:
			defer g.restore(g.place)
			t := g.orderedType()
			value, v := g.expr(t), g.bind(g.name("v"), t)
			return code("if $ := ($); $ $ $ {\n$}", v.name, value, v.name, g.comparison(), g.constant(t), g.nested())
		}
		return code("if $ {\n$}", g.test(), g.nested())
	})
}

func (g *generator) switching(*typ) *node {
	return g.withState(func() *node {
		tag, count := code(""), 2+g.IntN(2)
		tagged, otherwise := g.chance(60), g.IntN(count+1)
		if tagged {
			tag = code("($) & 7", g.expr(g.integerType()))
		}
		var clauses []*node
		for i := range count {
			label := code("default")
			if i != otherwise && tagged {
				label = code("case $, $", i, 7-i)
			} else if i != otherwise {
				label = code("case $", g.test())
			}
			end := code("")
			if i < count-1 && g.chance(25) {
				end = asStatement(code("fallthrough"))
			} else if g.chance(15) {
				end = code("if $ {\nbreak\n}\n$", g.test(), g.nested())
			}
			clauses = append(clauses, code("$:\n$$", label, g.nested(), end))
		}
		return code("switch $ {\n$}", tag, join(clauses, ""))
	})
}

func (g *generator) jump(*typ) *node {
	switch {
	case len(g.loops) > 0 && g.chance(30):
		return code("if $ {\n$ $\n}", g.test(), pick(g, "break", "continue"), pick(g, g.loops...))
	case len(g.loops) > 0 && g.chance(70):
		return code("if $ {\n$\n}", g.test(), pick(g, "break", "continue"))
	case g.returns != nil:
		return code("if $ {\nreturn $\n}", g.test(), g.expr(g.returns))
	}
	return nil
}

func (g *generator) panicking(*typ) *node {
	if !g.risky || g.returns == nil || !g.returns.isData() {
		return nil
	}
	return code("if $ && $ {\npanic(\"on purpose\")\n}", g.test(), g.test())
}
