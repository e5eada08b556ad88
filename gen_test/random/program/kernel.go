package program

import (
	"math/rand/v2"
	"slices"
)

// New returns the program of a seed.
func New(seed uint64) *Program {
	p := &Program{Seed: seed, body: code(""), directive: code(""), packing: newPacking(seed)}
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
		times(3, g.pushKernel), times(2, g.nestKernel), times(3, g.rowKernel), times(1, g.pairsKernel), times(3, g.controlKernel),
		times(1, g.branchKernel), times(2, g.pipelineKernel), times(3, g.fusionKernel), times(1, g.chainKernel), times(2, g.updateKernel),
		times(3, g.stepsKernel), times(3, g.intoFoldKernel), times(3, g.iterationKernel),
		times(3, g.lengthsKernel), times(2, g.sumKernel), times(3, g.bytesKernel), times(2, g.blocksKernel), times(3, g.axesKernel), times(3, g.productKernel), times(1, g.tensorKernel), times(1, g.convolutionKernel),
		times(1, g.piecewiseKernel), times(3, g.coordinatesKernel), times(2, g.totalsKernel))...)()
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
		check := code("kit.Must(e != $, e)", 1+g.IntN(6))
		first = code("arr.Map($, func(e $) $ { return $ })", first, t.elem, t.elem, check)
	}
	step := code("func(xs $) $ {\nreturn arr.MapIndexed(xs, func(i int, x $) $ {\nreturn ($)(x, kit.At(xs, i+$), kit.At(xs, i*$))\n})\n}",
		t, t, t.elem, t.elem, g.elementFunction(t.elem, t.elem, t.elem, t.elem), g.IntN(3), 1+g.IntN(2))
	g.addResult(g.shrinkable(t, code("arr.Take(kit.Times($, arr.Take($, 50), $), $)", 3+g.IntN(3), first, step, pick(g, 1, 2, 50))))
}

func times(n int, kernel func()) []func() { return slices.Repeat([]func(){kernel}, n) }
