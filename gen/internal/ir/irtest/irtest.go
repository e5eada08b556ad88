// Package irtest tests passes from IR text to IR text.
//
// A test is a txtar file. Its comment states the claim, and it has these sections:
//
//	in      a kernel, as [ir.Parse] reads it
//	out     the kernel after the pass, or the word "unchanged"
//	notes   what the pass has to say, if anything, each note after its line in section "in"
//
// "go test -update" rewrites the last two.
package irtest

import (
	"bytes"
	"flag"
	"fmt"
	"go/token"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/diff"
	"golang.org/x/tools/txtar"

	"github.com/gpugen/gpugen/gen/internal/ir"
)

var update = flag.Bool("update", false, "rewrite what the tests from IR text to IR text expect")

// Note is something that a pass says of a place in a kernel.
type Note struct {
	Pos  token.Pos
	Text string
}

// Run runs pass on each txtar file in dir, as a subtest. It checks the kernel at stage from before, and at stage to after.
func Run(t *testing.T, dir string, from, to ir.Stage, pass func(*ir.Kernel) []Note) {
	t.Helper()
	paths, _ := filepath.Glob(filepath.Join(dir, "*.txtar"))
	if len(paths) == 0 {
		t.Fatalf("%s has no tests", dir)
	}
	for _, path := range paths {
		t.Run(strings.TrimSuffix(filepath.Base(path), ".txtar"), func(t *testing.T) {
			want, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			archive := txtar.Parse(want)
			if len(archive.Comment) == 0 || len(archive.Files) == 0 || archive.Files[0].Name != "in" {
				t.Fatalf(`%s must start with its claim and the section "in"`, path)
			}
			archive.Files = append(archive.Files[:1], outcome(t, string(archive.Files[0].Data), from, to, pass)...)
			switch got := txtar.Format(archive); {
			case bytes.Equal(got, want):
			case !*update:
				t.Errorf("if this is right, run with -update:\n%s", diff.Diff(path, want, "got", got))
			default:
				if err := os.WriteFile(path, got, 0o666); err != nil {
					t.Fatal(err)
				}
			}
		})
	}
}

// outcome returns the sections that follow "in".
func outcome(t *testing.T, text string, from, to ir.Stage, pass func(*ir.Kernel) []Note) []txtar.File {
	fset := token.NewFileSet()
	k := parse(t, fset, text, from)
	before, notes := ir.Print(k), pass(k)
	after := ir.Print(k)
	if err := ir.Check(k, to); err != nil {
		t.Fatalf("after the pass: %v, in\n%s", err, after)
	}
	if after == before {
		after = "unchanged\n"
	}
	sections := []txtar.File{{Name: "out", Data: []byte(after)}}
	var said []byte
	for _, note := range notes {
		said = fmt.Appendf(said, "%d: %s\n", fset.Position(note.Pos).Line, note.Text)
	}
	if said != nil {
		sections = append(sections, txtar.File{Name: "notes", Data: said})
	}
	return sections
}

// Parse returns the kernel in text, which must be right at the given stage.
func Parse(t *testing.T, text string, stage ir.Stage) *ir.Kernel {
	t.Helper()
	return parse(t, token.NewFileSet(), text, stage)
}

func parse(t *testing.T, fset *token.FileSet, text string, stage ir.Stage) *ir.Kernel {
	t.Helper()
	k, err := ir.Parse(fset, "in", text)
	if err == nil {
		err = ir.Check(k, stage)
	}
	if err != nil {
		t.Fatal(err)
	}
	return k
}
