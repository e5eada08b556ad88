package fingerprint

import (
	"fmt"
	"go/ast"
	"go/token"
	"maps"
	"slices"
)

// sliceUses says where the slices of a variable go. It is a table only while they are read, and
// the code that decides that need be neither reached by a kernel nor mention the variable.
func (f *Folder) sliceUses(table *declaration) []string {
	if table.token != token.VAR {
		return nil
	}
	t := sliceTracer{f, map[string]bool{}, map[local]bool{}}
	for _, s := range f.sources {
		if s.Name.Name != table.source.Name.Name {
			continue
		}
		for _, d := range s.declarations {
			t.trace(d, func(node ast.Node) bool {
				sliced, ok := node.(*ast.SliceExpr)
				if !ok {
					return false
				}
				id := rootOf(sliced.X)
				return id != nil && id.Name == table.ident.Name && s.isOuter(id)
			})
		}
	}
	return slices.Sorted(maps.Keys(t.uses))
}

// A sliceTracer follows slices through local variables and the functions of their package, by name.
type sliceTracer struct {
	*Folder
	uses     map[string]bool
	followed map[local]bool
}

type local struct {
	in   *declaration
	name string
}

func (t sliceTracer) trace(d *declaration, isSlice func(ast.Node) bool) {
	ast.PreorderStack(d.node, nil, func(node ast.Node, outer []ast.Node) bool {
		if isSlice(node) {
			if use := t.use(d, node.(ast.Expr), outer); use != "" {
				t.uses[d.name+" "+use] = true
			}
		}
		return true
	})
}

func (t sliceTracer) follow(d *declaration, name string) {
	if v := (local{d, name}); !t.followed[v] {
		t.followed[v] = true
		t.trace(d, func(node ast.Node) bool { id, ok := node.(*ast.Ident); return ok && id.Name == name })
	}
}

// use describes what the nodes around a slice do with it. It returns "" if they only read or declare it.
func (t sliceTracer) use(d *declaration, slice ast.Expr, outer []ast.Node) string {
	parent, outer := outer[len(outer)-1], outer[:len(outer)-1]
	switch parent := parent.(type) {
	case *ast.Field, *ast.RangeStmt:
		return ""
	case *ast.SelectorExpr:
		if parent.Sel == slice { // a field of the same name
			return ""
		}
	case *ast.ParenExpr, *ast.SliceExpr:
		return t.use(d, parent.(ast.Expr), outer)
	case *ast.IndexExpr:
		if t.exposes(parent, outer) {
			return "changes an element"
		}
		return ""
	case *ast.AssignStmt:
		if i := slices.Index(parent.Rhs, slice); i >= 0 && i < len(parent.Lhs) {
			return t.keep(d, parent.Lhs[i])
		}
		return ""
	case *ast.ValueSpec:
		if i := slices.Index(parent.Values, slice); i >= 0 && i < len(parent.Names) {
			return t.keep(d, parent.Names[i])
		}
		return ""
	case *ast.CallExpr:
		return t.pass(d, parent, slices.Index(parent.Args, slice))
	}
	return "lets it go"
}

// exposes reports whether the nodes around an element assign, slice or address it or a part of it.
func (t sliceTracer) exposes(element ast.Expr, outer []ast.Node) bool {
	for _, parent := range slices.Backward(outer) {
		if slices.Contains(t.placesExposedBy(parent), element) {
			return true
		}
		if call, ok := parent.(*ast.CallExpr); ok {
			return call.Fun == element && t.placesExposedBy(call) != nil
		}
		part, ok := parent.(ast.Expr)
		if !ok || rootOf(part) != rootOf(element) {
			break
		}
		element = part
	}
	return false
}

func (t sliceTracer) keep(d *declaration, target ast.Expr) string {
	id, ok := target.(*ast.Ident)
	if !ok || d.source.isOuter(id) {
		return "lets it go"
	}
	t.follow(d, id.Name)
	return "keeps it in " + id.Name
}

func (t sliceTracer) pass(d *declaration, call *ast.CallExpr, position int) string {
	if id, ok := call.Fun.(*ast.Ident); ok {
		for _, callee := range t.declarations[d.source.Name.Name+"."+id.Name] {
			if function, ok := callee.node.(*ast.FuncDecl); ok {
				var parameters []*ast.Ident
				for _, field := range function.Type.Params.List {
					parameters = append(parameters, field.Names...)
				}
				if 0 <= position && position < len(parameters) {
					t.follow(callee, parameters[position].Name)
				}
			}
		}
	}
	return fmt.Sprint("passes it to ", tokens(t.fset, call.Fun), position)
}
