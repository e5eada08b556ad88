package analysis

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
)

// Constant reports whether a variable of the package counts as a constant, and returns its initialiser.
// Go has no constant arrays or structs, so an unexported one counts if its initialiser is constant
// and nothing can change it. A nil initialiser means the zero value.
func (p *Package) Constant(v *types.Var) (init ast.Expr, ok bool) {
	if why, _ := p.whyVariable(v); why != "" {
		return nil, false
	}
	return p.initialiser(v)
}

// whyVariable says why v does not count as a constant, and where that shows. It returns "" if v counts.
func (p *Package) whyVariable(v *types.Var) (string, token.Pos) {
	if why := whyNeverConstant(v); why != "" {
		return why, v.Pos()
	}
	if init, ok := p.initialiser(v); !ok || init != nil && !p.isConstant(init) {
		return "its initialiser is not constant", v.Pos()
	}
	if pos, changed := p.firstChange(v); changed {
		return "it is assigned, sliced or has its address taken", pos
	}
	return "", token.NoPos
}

// whyNeverConstant is the part of whyVariable that needs no source.
func whyNeverConstant(v *types.Var) string {
	_, scalar := v.Type().Underlying().(*types.Basic)
	switch {
	case scalar || !isElement(v.Type()):
		return "it is not an array or struct of numbers"
	case v.Exported():
		return "it is exported, so other packages can change it"
	}
	return ""
}

func (p *Package) initialiser(v *types.Var) (ast.Expr, bool) {
	spec, ok := p.syntaxOf(v).(*ast.ValueSpec)
	if !ok || len(spec.Values) != len(spec.Names) {
		return nil, ok && spec.Values == nil
	}
	return spec.Values[slices.IndexFunc(spec.Names, func(name *ast.Ident) bool { return p.Info.Defs[name] == v })], true
}

func (p *Package) isConstant(e ast.Expr) bool {
	switch e := ast.Unparen(e).(type) {
	case *ast.CompositeLit:
		return !slices.ContainsFunc(e.Elts, func(element ast.Expr) bool { return !p.isConstant(element) })
	case *ast.KeyValueExpr:
		return p.isConstant(e.Value)
	default:
		return p.Info.Types[e].Value != nil
	}
}

func (p *Package) firstChange(v *types.Var) (token.Pos, bool) {
	p.changedOnce.Do(func() {
		p.changed = tableChanges(p.Info, p.Files, func(*ast.File, *types.Var) bool { return true })
	})
	if pos, changed := p.changed[v.Pos()]; changed {
		return pos, true
	}
	return p.changeElsewhere(v)
}

// constEdit turns var x = 1 into a constant declaration, if nothing changes x.
func (p *Package) constEdit(v *types.Var) []textEdit {
	init, _ := p.initialiser(v)
	if v.Exported() || init == nil || p.Info.Types[init].Value == nil {
		return nil
	}
	if _, changed := p.firstChange(v); changed {
		return nil
	}
	spec := p.syntaxOf(v).(*ast.ValueSpec)
	for _, decl := range p.fileAt(v.Pos()).Decls {
		if decl, ok := decl.(*ast.GenDecl); ok && len(decl.Specs) == 1 && decl.Specs[0] == spec && len(spec.Names) == 1 {
			edits := []textEdit{{decl.TokPos, decl.TokPos + token.Pos(len("var")), "const"}}
			if _, basic := v.Type().(*types.Basic); basic && spec.Type == nil {
				// An untyped constant could change the meaning of its uses.
				edits = append(edits, textEdit{spec.Names[0].End(), spec.Names[0].End(), " " + v.Type().String()})
			}
			return edits
		}
	}
	return nil
}
