package primitive

import (
	"go/ast"
	"go/parser"
	"go/token"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// functionsIn returns the declarations in the files that match a pattern, by name.
func functionsIn(t *testing.T, pattern string) map[string][]*ast.FuncDecl {
	paths, _ := filepath.Glob(pattern)
	functions := map[string][]*ast.FuncDecl{}
	for _, path := range slices.DeleteFunc(paths, func(path string) bool { return strings.HasSuffix(path, "_test.go") }) {
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.SkipObjectResolution)
		if err != nil {
			t.Fatal(err)
		}
		for _, decl := range file.Decls {
			if function, ok := decl.(*ast.FuncDecl); ok {
				functions[function.Name.Name] = append(functions[function.Name.Name], function)
			}
		}
	}
	return functions
}

// A second function or method of the same name would silently be lowered as the primitive.
func TestEachNamesOneFunctionOfArr(t *testing.T) {
	declared := functionsIn(t, "../../rt/arr/*.go")
	for name := range Table {
		if len(declared[name]) != 1 {
			t.Errorf("package arr declares %s %d times", name, len(declared[name]))
		}
	}
}

func TestEachHasItsRule(t *testing.T) {
	var rules []string
	for node := range ast.Preorder(functionsIn(t, "../../gen/internal/lower/primitive.go")["primitive"][0]) {
		if clause, ok := node.(*ast.CaseClause); ok {
			for _, name := range clause.List {
				rules = append(rules, strings.Trim(name.(*ast.BasicLit).Value, `"`))
			}
		}
	}
	slices.Sort(rules)
	if want := slices.Sorted(maps.Keys(Table)); !slices.Equal(rules, want) {
		t.Errorf("lowering has rules for\n%v, but the primitives are\n%v", rules, want)
	}
}
