package opt

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/gpugen/gpugen/gen/internal/ir"
	"github.com/gpugen/gpugen/gen/internal/ir/irtest"
	"github.com/gpugen/gpugen/gen/internal/target"
)

// TestPasses runs each pass alone, on the files in the folder of testdata that has its name.
func TestPasses(t *testing.T) {
	folders, err := os.ReadDir("testdata")
	if err != nil {
		t.Fatal(err)
	}
	passes := slices.Concat(Portable, GPU)
	for _, folder := range folders {
		t.Run(folder.Name(), func(t *testing.T) {
			at := slices.IndexFunc(passes, func(p Pass) bool { return p.Name == folder.Name() })
			if at < 0 {
				t.Fatal("no pass has this name")
			}
			from := ir.Arrays
			if at > 0 {
				from = passes[at-1].Leaves
			}
			irtest.Run(t, filepath.Join("testdata", folder.Name()), from, passes[at].Leaves, passes[at].alone)
		})
	}
}

// alone runs the pass, and returns its remarks and refusals.
func (p Pass) alone(k *ir.Kernel) (notes []irtest.Note) {
	u := &Unit{Kernel: k, Machine: target.GPU(1024, 48<<10)}
	p.run(u)
	for _, remark := range u.Remarks {
		notes = append(notes, irtest.Note{Pos: remark.Pos, Text: remark.Text})
	}
	for _, refusal := range u.Refusals {
		notes = append(notes, irtest.Note{Pos: refusal.Pos, Text: "refused: " + refusal.Cause})
	}
	return notes
}
