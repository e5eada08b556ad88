package random

import (
	"go/types"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/gpugen/gpugen/gen_test/random/program"
)

func TestSeedGivesOneWellTypedProgram(t *testing.T) {
	for _, programs := range batches(100) {
		for name, p := range programs {
			if err := typeCheck(p.Source(name), p.Twin(name)); err != nil {
				t.Fatalf("seed %d: %v\n%s", p.Seed, err, p.Source(name))
			}
			if again := program.New(p.Seed).Source(name); again != p.Source(name) {
				t.Fatalf("seed %d gives two programs", p.Seed)
			}
		}
	}
}

func TestProgramsUseTheWholeVocabulary(t *testing.T) {
	files, err := filepath.Glob("kit/*.go")
	must(t, err)
	var library []byte
	for _, file := range files {
		text, err := os.ReadFile(file)
		must(t, err)
		library = append(library, text...)
	}
	imports, err := loadImports()
	must(t, err)
	scope, unused := imports["github.com/gpugen/gpugen/rt/arr"].Scope(), map[string]bool{}
	for _, name := range scope.Names() {
		if f, ok := scope.Lookup(name).(*types.Func); ok && f.Exported() {
			unused[name] = true
		}
	}
	mention, source := regexp.MustCompile(`arr\.(\w+)`), string(library)
	for seed := uint64(0); len(unused) > 0; seed++ {
		if seed == 3000 {
			t.Fatalf("no program uses %v", unused)
		}
		for _, match := range mention.FindAllStringSubmatch(source, -1) {
			delete(unused, match[1])
		}
		source = program.New(seed).Source("k0")
	}
}

func TestShrinkingKeepsOnlyTheCause(t *testing.T) {
	hasCause := func(p *program.Program) bool { return strings.Contains(p.Source("k0"), "arr.Reverse(") }
	oracle := func(programs []*program.Program) (fails []bool, _ error) {
		for _, p := range programs {
			fails = append(fails, hasCause(p))
		}
		return fails, nil
	}
	for seed, found := uint64(0), 0; found < 2; seed++ {
		if p := program.New(seed); hasCause(p) && len(p.Source("k0")) > 2000 {
			found++
			p, err := shrink(p, 100, oracle)
			must(t, err)
			if source := p.Source("k0"); !hasCause(p) || len(source) > 600 || typeCheck(source) != nil {
				t.Errorf("seed %d shrinks to\n%s", seed, source)
			}
		}
	}
}
