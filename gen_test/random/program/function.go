package program

import (
	"slices"
	"strings"
)

func (g *generator) enterLiteral() {
	g.scope = slices.DeleteFunc(slices.Clone(g.scope), func(v *variable) bool { return v.mutable })
	g.returns, g.loops = nil, nil
}

// enterElement starts a function that one thread runs for each element.
func (g *generator) enterElement() {
	g.enterLiteral()
	g.depth = max(g.elementDepth-g.nesting, 0)
	g.level, g.regular = thread, false
	g.nesting++
}

// enterPiece starts a function whose results must all have one length.
func (g *generator) enterPiece(l level) {
	g.enterLiteral()
	for i, v := range g.scope {
		outside := *v
		outside.regular = true
		g.scope[i] = &outside
	}
	g.depth = max(g.depth, 2-g.nesting)
	g.level, g.regular = l, true
	g.nesting++
}

func (g *generator) elementFunction(result *typ, params ...*typ) *node {
	defer g.restore(g.place)
	g.enterElement()
	return g.literalFunction(result, params...)
}

func (g *generator) pieceFunction(l level, result *typ, params ...*typ) *node {
	defer g.restore(g.place)
	g.enterPiece(l)
	return g.literalFunction(result, params...)
}

// elementFunctionBy is elementFunction for a result that must keep a promise.
func (g *generator) elementFunctionBy(results string, param *typ, body func() *node) *node {
	defer g.restore(g.place)
	g.enterElement()
	v := g.bind(g.name("v"), param)
	return code("func($ $) $ {\nreturn $\n}", v.name, param, results, body())
}

func (g *generator) literalFunction(result *typ, params ...*typ) *node {
	return code("func$", g.signatureAndBody(result, params, g.depth > 1 && g.chance(60)))
}

func (g *generator) signatureAndBody(result *typ, params []*typ, long bool) *node {
	defer g.restore(g.place)
	g.enterLiteral()
	outer := len(g.scope)
	var list []string
	for _, t := range params {
		list = append(list, g.bind(g.name("v"), t).name+" "+t.name)
	}
	return code("($) $ {\n$}", strings.Join(list, ", "), result, g.body(result, outer, long))
}

// body makes its result depend on the variables from g.scope[outer] on.
func (g *generator) body(result *typ, outer int, long bool) *node {
	g.regular = g.regular && !result.isData()
	if !g.regular {
		g.returns = result
	}
	statements := code("")
	if long {
		statements = g.statements(1 + g.IntN(1+g.depth))
	}
	value := g.expr(result)
	for _, v := range g.scope[outer:] {
		if result.isData() && (!v.used || v.mutable) && (v.typ.isData() || v.typ.class == pull && (g.level != grid || g.launch())) {
			value = g.shrinkable(result, g.stir(value, result, digest(v.use(), v.typ)))
		}
	}
	return code("$return $\n", statements, value)
}

// inlineCall puts statements inside an expression.
func (g *generator) inlineCall(t *typ) *node {
	if g.depth < 1 {
		return nil
	}
	return code("func$()", g.signatureAndBody(t, nil, true))
}

// helperCall calls a new top-level function.
func (g *generator) helperCall(t *typ) *node {
	name, params := g.global("Helper"), []*typ{g.element(), t}
	call := code("$($, $)", name, g.expr(params[0]), g.shallow(params[1]))

	defer g.restore(g.place)
	g.scope, g.detached = nil, true
	g.declare(code("func $$", name, g.signatureAndBody(t, params, true)))
	return call
}

func (g *generator) functionValue(t *typ) *node {
	if g.chance(35) {
		return g.picked(t)
	}
	return g.literalFunction(t.elem, t.params...)
}

func (g *generator) called(t *typ) *node {
	f := g.find(func(v *variable) bool { return v.typ.class == function })
	if f == nil {
		return nil
	}
	call := code("$($)", f.use(), g.expr(f.typ.params[0]))
	if f.typ.elem.name == t.name {
		return call
	}
	return code("func(e $) $ { return $ }($)", f.typ.elem, t, g.convert("e", f.typ.elem, t), call)
}

func (g *generator) repeated(t *typ) *node {
	return code("kit.Times($, $, $)", g.IntN(4), g.expr(t), g.literalFunction(t, t))
}
