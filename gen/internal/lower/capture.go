package lower

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
)

func isLocal(v *types.Var) bool { return !v.IsField() && v.Parent() != v.Pkg().Scope() }

func declaredIn(v *types.Var, node ast.Node) bool {
	return node.Pos() <= v.Pos() && v.Pos() < node.End()
}

// capturesOf returns the outer variables that a literal mentions.
func (lw *Lowerer) capturesOf(literal *ast.FuncLit, info *types.Info) []*types.Var {
	captures, known := lw.captures[literal]
	if known {
		return captures
	}
	for node := range ast.Preorder(literal) {
		if name, ok := node.(*ast.Ident); ok {
			if v, ok := info.Uses[name].(*types.Var); ok && isLocal(v) && !declaredIn(v, literal) && !slices.Contains(captures, v) {
				captures = append(captures, v)
			}
		}
	}
	lw.captures[literal] = captures
	return captures
}

// sharedIn returns the variables of a function that a closure must capture by reference: those whose
// address is taken, those that a literal assigns to, and functions that may call themselves.
func (lw *Lowerer) sharedIn(decl *ast.FuncDecl, info *types.Info) map[*types.Var]bool {
	if lw.shared[decl] != nil {
		return lw.shared[decl]
	}
	shared := map[*types.Var]bool{}
	for node := range ast.Preorder(decl) {
		if operand := addressed(node, info); operand != nil {
			shared[rootVariable(operand, info)] = true
		}
		switch node := node.(type) {
		case *ast.FuncLit:
			for _, v := range assignedIn(node.Body, info) {
				shared[v] = shared[v] || !declaredIn(v, node)
			}
		case *ast.AssignStmt:
			if literal, ok := node.Rhs[0].(*ast.FuncLit); ok && node.Tok == token.ASSIGN {
				v := rootVariable(node.Lhs[0], info)
				shared[v] = shared[v] || slices.Contains(lw.capturesOf(literal, info), v)
			}
		}
	}
	lw.shared[decl] = shared
	return shared
}

// addressed returns the operand whose address node may take, or nil.
func addressed(node ast.Node, info *types.Info) ast.Expr {
	switch node := node.(type) {
	case *ast.UnaryExpr:
		if node.Op == token.AND {
			return node.X
		}
	case *ast.SliceExpr:
		if t := info.TypeOf(node.X); !isSliceOrString(t) {
			return node.X
		}
	case *ast.SelectorExpr:
		if selection := info.Selections[node]; selection != nil && selection.Kind() == types.MethodVal {
			_, byPointer := types.Unalias(selection.Obj().(*types.Func).Signature().Recv().Type()).(*types.Pointer)
			if _, isPointer := selection.Recv().Underlying().(*types.Pointer); byPointer && !isPointer {
				return node.X
			}
		}
	}
	return nil
}

// assignedIn returns the variables that statements in node assign to, in whole or in part.
func assignedIn(node ast.Node, info *types.Info) []*types.Var {
	var assigned []*types.Var
	for node := range ast.Preorder(node) {
		var targets []ast.Expr
		switch node := node.(type) {
		case *ast.AssignStmt:
			targets = node.Lhs
		case *ast.IncDecStmt:
			targets = []ast.Expr{node.X}
		case *ast.RangeStmt:
			targets = []ast.Expr{node.Key, node.Value}
		}
		for _, target := range targets {
			if v := rootVariable(target, info); v != nil && !slices.Contains(assigned, v) {
				assigned = append(assigned, v)
			}
		}
	}
	return assigned
}

// rootVariable returns the existing variable that e is, or is a field or an element of, or nil.
func rootVariable(e ast.Expr, info *types.Info) *types.Var {
	switch e := e.(type) {
	case *ast.Ident:
		v, _ := info.Uses[e].(*types.Var)
		return v
	case *ast.ParenExpr:
		return rootVariable(e.X, info)
	case *ast.SelectorExpr:
		return rootVariable(e.X, info)
	case *ast.IndexExpr:
		return rootVariable(e.X, info)
	}
	return nil
}
