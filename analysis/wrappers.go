package analysis

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"strings"

	"github.com/gpugen/gpugen/internal/fingerprint"
)

// GeneratedHeader is the first line of the Go and CUDA files that gpugen writes.
const GeneratedHeader = fingerprint.Header

// checkWrapperNames reports wrappers whose names are taken.
func checkWrapperNames(p *Package, kernels []Kernel) []Diagnostic {
	var found []Diagnostic
	owners := map[string]Kernel{}
	for _, k := range kernels {
		for _, name := range []string{k.Wrapper, k.Wrapper + "On", k.Wrapper + "Into"} {
			rival, taken := p.declaration(name)
			if other, ok := owners[name]; ok {
				rival, taken = Note{other.Func.Pos(), fmt.Sprintf("kernel %s has a wrapper of that name", other.Func.Name())}, true
			}
			if taken {
				found = append(found, Diagnostic{
					Pos: k.Func.Pos(), Code: CodeWrapperName, Notes: []Note{rival},
					Cause: fmt.Sprintf("kernel %s needs a wrapper named %s, but that name is taken", k.Func.Name(), name),
					Fix:   "choose another name with //gpugen:kernel name=X",
				})
				break
			}
			owners[name] = k
		}
	}
	return found
}

// declaration finds what a new top-level name would clash with or hide, outside generated files.
func (p *Package) declaration(name string) (Note, bool) {
	if types.Universe.Lookup(name) != nil {
		return Note{token.NoPos, name + " is predeclared in Go"}, true
	}
	if obj := p.Types.Scope().Lookup(name); obj != nil && !isGenerated(p.fileAt(obj.Pos())) {
		return Note{obj.Pos(), name + " is declared here"}, true
	}
	for fileScope := range p.Types.Scope().Children() {
		if fileScope.Lookup(name) != nil {
			return Note{fileScope.Pos(), "an import of this file declares " + name}, true
		}
	}
	return Note{}, false
}

func isGenerated(file *ast.File) bool {
	return file != nil && len(file.Comments) > 0 && strings.HasPrefix(file.Comments[0].List[0].Text, GeneratedHeader)
}
