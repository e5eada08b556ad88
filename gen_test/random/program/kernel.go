package program

import (
	"math/rand/v2"
	"slices"
)

// New returns the program of a seed.
func New(seed uint64) *Program {
	p := &Program{Seed: seed, body: code(""), directive: code("")}
	g := &generator{Rand: rand.New(rand.NewPCG(seed, 0)), program: p, nodes: 90, elementDepth: 1}
	g.level, g.launches, g.risky = grid, 1+g.IntN(3), g.chance(30)
	g.palette = []*typ{g.newType(), g.newType(), pick(g, intType, g.newType())}
	p.risky = g.risky
	if g.chance(15) {
		p.directive = code(" block=$", pick(g, 32, 64, 96, 128, 256))
		p.directive.role = statement
	}
	pick(g, slices.Concat(
		times(4, g.elementKernel), times(1, g.scalarKernel), times(2, g.proofKernel), times(4, g.skeletonKernel),
		times(3, g.pushKernel), times(2, g.nestKernel), times(3, g.rowKernel), times(3, g.controlKernel),
		times(1, g.branchKernel), times(2, g.pipelineKernel), times(3, g.fusionKernel), times(1, g.chainKernel))...)()
	for _, v := range g.scope {
		if (!v.used || v.mutable || g.sharing && g.chance(20)) && v.typ.class != function {
			g.addResult(g.shrinkable(v.typ, code(v.use())))
		}
	}
	return p
}

func (g *generator) addResult(value *node) {
	g.program.results = append(g.program.results, &node{role: result, text: "$", children: []*node{value}, typ: value.typ})
}

// elementKernel is one map with a long function.
func (g *generator) elementKernel() {
	g.elementDepth, g.launches = 3+g.IntN(2), g.IntN(2)
	t := pullOf(g.rank(), g.element())
	g.addResult(g.shrinkable(t, pick(g, g.mapped, g.mapped, g.zipped)(t)))
}

// scalarKernel mostly runs on the host.
func (g *generator) scalarKernel() {
	g.depth, g.launches = 4, 0
	t := g.element()
	g.addResult(g.shrinkable(t, g.inlineCall(t)))
}

// skeletonKernel is one operation straight on the inputs, since a skeleton takes other paths for
// plain loads and for each width of element.
func (g *generator) skeletonKernel() {
	elem := pick(g, pick(g, integerTypes...), pick(g, floatTypes...), pick(g, otherTypes...), g.element())
	if length := pick(g, 3, 5, 9, 17); g.chance(12) && len(elem.parts) == 0 {
		elem = arrayOf(plain("[$]$", length, elem), length, elem)
	}
	g.palette, g.launches, g.elementDepth = []*typ{elem}, 1, g.IntN(2)
	t := pullOf(pick(g, 1, 1, 1, 2, 2, 3), elem)
	value := g.apply("skeleton", t, rule{4, g.scanned}, rule{4, g.foldedInner}, rule{4, g.segmented}, rule{5, g.permuted},
		rule{3, g.filtered}, rule{3, g.sorted}, rule{2, g.expanded}, rule{4, g.stencil}, rule{1, g.viewed},
		rule{2, func(t *typ) *node {
			return code("arr.Replicate($, $)", indexBy(t.rank, func(int) *node { return code("1") }), g.folded(elem))
		}})
	g.addResult(g.shrinkable(t, value))
}

func (g *generator) pushKernel() {
	g.depth = 3
	g.addResult(g.expr(pushOf(grid, g.element())))
}

func (g *generator) nestKernel() {
	g.depth, g.elementDepth = g.IntN(3), 2
	t := pullOf(1+g.IntN(2), g.element())
	g.addResult(g.shrinkable(t, g.byRows(t)))
}

// controlKernel has branches and loops on the host.
func (g *generator) controlKernel() {
	g.depth = 3
	g.program.body = g.statements(1 + g.IntN(3))
	g.depth = 1
	g.addResult(g.expr(g.arrayType()))
}

func (g *generator) pipelineKernel() {
	g.depth = 1
	g.program.body = join([]*node{asStatement(g.arrayDeclaration()), g.statements(g.IntN(2))}, "")
	for range 1 + g.IntN(2) {
		g.depth = 2 + g.IntN(2)
		g.addResult(g.expr(pick(g, g.arrayType(), g.arrayType(), g.element())))
	}
}

// fusionKernel is short steps that read each other's results, often more than once.
func (g *generator) fusionKernel() {
	rank := pick(g, 1, 1, 2)
	g.sharing, g.launches, g.elementDepth = true, 2+g.IntN(3), g.IntN(2)
	g.newParam(pullOf(rank, g.element()))
	var steps []*node
	for range 3 + g.IntN(4) {
		t, step := g.sourceType(rank), g.pullArray
		switch g.IntN(10) {
		case 0, 1:
			t, step = t.elem, g.folded
		case 2:
			t, step = vecOf(t.elem), g.foldedInner
		case 3, 4, 5:
			step = pick(g, g.mapped, g.zipped)
		case 6:
			step = pick(g, g.scanned, g.computed)
		}
		if value := step(t); value != nil {
			steps = append(steps, asStatement(g.define(t, g.shrinkable(t, value), false)))
		}
	}
	g.program.body = join(steps, "")
	t := pullOf(rank, g.element())
	g.addResult(g.shrinkable(t, g.zipped(t)))
}

// rowKernel makes several passes over each row, as softmax does, which a team of threads can keep on chip.
func (g *generator) rowKernel() {
	elem, result := g.element(), pick(g, g.element(), vecOf(g.element()), vecOf(g.element()))
	rows := code("arr.Rows($)", g.newParam(pullOf(2, elem)).use())
	if g.chance(25) {
		rows = g.pieces(elem, 4, 33, 64, 300)
	}
	outer := g.place
	g.enterPiece(thread)
	g.detached, g.sharing, g.launches, g.elementDepth = g.chance(75), true, 0, 1+g.IntN(2)
	row := g.bind(g.name("v"), vecOf(elem))
	var steps []*node
	for i := range 2 + g.IntN(3) {
		g.depth = 0
		t, step := g.sourceType(1), pick(g, g.mapped, g.mapped, g.zipped, g.viewed)
		switch {
		case g.chance(25):
			step = g.scannedRow
		case i%2 == 0 && g.chance(30):
			steps = append(steps, asStatement(g.refolded(t.elem)))
			continue
		case i%2 == 0:
			t, step = t.elem, func(t *typ) *node { return g.fold(t, "", 1, t) }
		}
		steps = append(steps, asStatement(g.define(t, g.shrinkable(t, step(t)), false)))
	}
	var last *node
	if result.class == pull {
		last = code("return $\n", g.shrinkable(result, g.mapped(result)))
	} else {
		last = g.body(result, len(outer.scope), false)
	}
	g.restore(outer)

	g.sharing = false
	mapped := code("arr.Map($, func($ $) $ {\n$$})", rows, row.name, row.typ, result, join(steps, ""), last)
	if result.class == pull {
		g.addResult(g.shrinkable(pullOf(2, result.elem), code("arr.FromRows($)", mapped)))
	} else if op := g.operator(result, false); g.chance(30) && op.tamed("x") == "x" {
		g.addResult(g.shrinkable(vecOf(result), code("arr.ScanL1($, $)", mapped, op.function(result))))
	} else {
		g.addResult(g.shrinkable(vecOf(result), mapped))
	}
}

func (g *generator) scannedRow(t *typ) *node {
	g.launches = 1
	defer func() { g.launches = 0 }()
	return g.scanned(t)
}

// refolded folds inside a loop and a branch, each time with the last total in reach.
func (g *generator) refolded(t *typ) *node {
	total, start, turns, test, outer := g.name("v"), g.shallow(t), g.turns(), g.test(), g.place
	g.inLoop = true
	last := g.bind(g.name("v"), t)
	last.regular = false
	fold := g.fold(t, "", 1, t)
	g.restore(outer)
	g.regular = false
	defer func() { g.regular = outer.regular }()
	return code("var $ $ = $\nfor range ($) {\nif $ := $; $ {\n_ = $\n$ = $\n}\n}\n$",
		total, t, start, turns, last.name, total, code("($)", test), last.name, total, fold, g.define(t, code(total), false))
}

// branchKernel makes its result in one of two ways, so that each may write straight to the destination.
func (g *generator) branchKernel() {
	g.depth, g.launches = 2, 3
	t := pullOf(g.rank(), g.element())
	g.addResult(g.shrinkable(t, code("func() $ {\nif $ {\nreturn arr.Compute($)\n}\nreturn arr.Compute($)\n}()", t, g.test(), g.expr(t), g.expr(t))))
}

// chainKernel reads each of several lazy arrays three times, until the compiler stores some of them.
// It must not then report the fault of an element that nothing reads.
func (g *generator) chainKernel() {
	g.risky = g.chance(70)
	g.program.risky, g.elementDepth, g.launches = g.risky, 2, 0
	t := vecOf(g.integerType())
	first := g.expr(t)
	if g.risky {
		check := mayFault(t.elem, code("kit.Must(e != $, e)", 1+g.IntN(6)))
		first = code("arr.Map($, func(e $) $ { return $ })", first, t.elem, t.elem, check)
	}
	step := code("func(xs $) $ {\nreturn arr.MapIndexed(xs, func(i int, x $) $ {\nreturn ($)(x, kit.At(xs, i+$), kit.At(xs, i*$))\n})\n}",
		t, t, t.elem, t.elem, g.elementFunction(t.elem, t.elem, t.elem, t.elem), g.IntN(3), 1+g.IntN(2))
	g.addResult(g.shrinkable(t, code("arr.Take(kit.Times($, arr.Take($, 50), $), $)", 3+g.IntN(3), first, step, pick(g, 1, 2, 50))))
}

func times(n int, kernel func()) []func() { return slices.Repeat([]func(){kernel}, n) }
