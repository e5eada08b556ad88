package fingerprint

// This file finds what can change a declaration's meaning while its text stays the same.
// It looks at the files of all builds alike, so that a digest does not depend on the build.

import (
	"go/ast"
	"go/doc"
	"go/token"
	"path"
	"slices"
	"strconv"
	"strings"
)

// imports gives the name and path of each import that the declaration may use.
func (d *declaration) imports(packageNames map[string]string) (used []string) {
	qualifiers := map[string]bool{".": true}
	for node := range ast.Preorder(d.compiled()) {
		if selector, ok := node.(*ast.SelectorExpr); ok {
			if id, ok := selector.X.(*ast.Ident); ok && d.source.isOuter(id) {
				qualifiers[id.Name] = true
			}
		}
	}
	for _, spec := range d.source.Imports {
		importPath, _ := strconv.Unquote(spec.Path.Value) // a malformed one does not compile
		name, known := packageNames[importPath]
		if spec.Name != nil {
			name = spec.Name.Name
		} else if !known {
			name = plainName(importPath)
		}
		if qualifiers[name] {
			used = append(used, name+" "+importPath)
		}
	}
	slices.Sort(used)
	return used
}

func plainName(importPath string) string { return path.Base(importPath) }

// sees reports whether another declaration is there whenever the package of d is built with it.
func (d *declaration) sees(other *declaration) bool {
	return d.source.isTest() || !other.source.isTest()
}

// hiddenBuiltins gives the predeclared names in d that its package declares anew.
func (f *Folder) hiddenBuiltins(d *declaration) (hidden []string) {
	for _, id := range identifiers(d.compiled()) {
		if doc.IsPredeclared(id.Name) && slices.ContainsFunc(f.declarations[d.source.Name.Name+"."+id.Name], d.sees) {
			hidden = append(hidden, id.Name)
		}
	}
	return hidden
}

// embeddingTypes returns the names of the types that embed others or are embedded.
func embeddingTypes(reached []*declaration) map[string]bool {
	names := map[string]bool{}
	for _, d := range reached {
		for _, id := range embeddedIn(d.compiled()) {
			names[d.ident.Name], names[id.Name] = true, true
		}
	}
	// A type that is declared as another has its fields, and an alias is the other.
	for grown := true; grown; {
		grown = false
		for _, d := range reached {
			spec, ok := d.node.(*ast.TypeSpec)
			if !ok {
				continue
			}
			if other := typeNameOf(spec.Type); other != nil && !doc.IsPredeclared(other.Name) && names[other.Name] != names[spec.Name.Name] {
				names[other.Name], names[spec.Name.Name], grown = true, true, true
			}
		}
	}
	return names
}

func embeddedIn(root ast.Node) (names []*ast.Ident) {
	for node := range ast.Preorder(root) {
		if fields, ok := node.(*ast.StructType); ok {
			for _, field := range fields.Fields.List {
				if id := typeNameOf(field.Type); id != nil && field.Names == nil {
					names = append(names, id)
				}
			}
		}
	}
	return names
}

// typeNameOf returns the T of *pkg.T[A], or nil for a type that has no name.
func typeNameOf(t ast.Expr) *ast.Ident {
	switch t := ast.Unparen(t).(type) {
	case *ast.Ident:
		return t
	case *ast.SelectorExpr:
		return t.Sel
	case *ast.StarExpr:
		return typeNameOf(t.X)
	case *ast.IndexExpr:
		return typeNameOf(t.X)
	case *ast.IndexListExpr:
		return typeNameOf(t.X)
	}
	return nil
}

// competingMethods gives the methods of a type that takes part in embedding. A new one could hide a promoted field or method.
func (g digester) competingMethods(d *declaration) (methods []string) {
	if d.token != token.TYPE || !g.embedding[d.ident.Name] {
		return nil
	}
	for name, found := range g.declarations {
		if strings.HasPrefix(name, d.name+".") && slices.ContainsFunc(found, d.sees) {
			methods = append(methods, name)
		}
	}
	slices.Sort(methods)
	return methods
}

// writers gives the declarations that may change a variable, which is a table only while none but an init does.
func (f *Folder) writers(table *declaration) (names []string) {
	if table.token != token.VAR {
		return nil
	}
	for _, s := range f.sources {
		for _, d := range s.declarations {
			if s.Name.Name == table.source.Name.Name && f.mayChange(d, table.ident.Name) {
				names = append(names, d.name)
				if d.name == s.Name.Name+".init" {
					// It fills the table, and its name does not tell it from others.
					names = append(names, strings.Join(tokens(f.fset, d.node), " "))
				}
			}
		}
	}
	slices.Sort(names)
	return names
}

func (f *Folder) mayChange(d *declaration, variable string) bool {
	for node := range ast.Preorder(d.node) {
		for _, place := range f.placesExposedBy(node) {
			if id := rootOf(place); id != nil && id.Name == variable && d.source.isOuter(id) {
				return true
			}
		}
	}
	return false
}

func (f *Folder) placesExposedBy(node ast.Node) []ast.Expr {
	switch node := node.(type) {
	case *ast.SelectorExpr:
		if f.pointerMethods[node.Sel.Name] {
			return []ast.Expr{node.X}
		}
	case *ast.CallExpr:
		// The method of another package may take a pointer.
		if method, ok := node.Fun.(*ast.SelectorExpr); ok && !f.valueMethods[method.Sel.Name] {
			return []ast.Expr{method.X}
		}
	}
	return PlacesPlainlyExposedBy(node)
}

// PlacesPlainlyExposedBy returns what a node assigns, slices or addresses. It leaves out the receivers of methods, which take types to judge.
func PlacesPlainlyExposedBy(node ast.Node) []ast.Expr {
	switch node := node.(type) {
	case *ast.AssignStmt:
		return node.Lhs
	case *ast.IncDecStmt:
		return []ast.Expr{node.X}
	case *ast.RangeStmt:
		return []ast.Expr{node.Key, node.Value}
	case *ast.SliceExpr:
		return []ast.Expr{node.X}
	case *ast.UnaryExpr:
		if node.Op == token.AND {
			return []ast.Expr{node.X}
		}
	}
	return nil
}

// rootOf returns the x of x.field[i], or nil.
func rootOf(place ast.Expr) *ast.Ident {
	switch place := place.(type) {
	case *ast.Ident:
		return place
	case *ast.ParenExpr:
		return rootOf(place.X)
	case *ast.SelectorExpr:
		return rootOf(place.X)
	case *ast.IndexExpr:
		return rootOf(place.X)
	}
	return nil
}
