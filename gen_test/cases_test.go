package e2e

import (
	"regexp"
	"slices"
	"testing"

	"github.com/gpugen/gpugen/gen_test/internal/workspace"
)

// Each case is a package, but all are generated in one run and linked into one binary.
func TestCases(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t, "cases")
	names, err := w.CaseNames()
	must(t, err)

	// A subtest runs up to its call of Parallel at once, and on from there when this function has
	// returned. So only the cases that -run selects are generated and built.
	var selected []*workspace.Case
	var built builtCases
	for _, name := range names {
		t.Run(name, func(t *testing.T) {
			c, err := w.AddCase(name)
			must(t, err)
			selected = append(selected, c)
			t.Parallel()
			built.check(t, w, c)
		})
	}
	if err := built.build(w, selected); err != nil {
		t.Error(err)
	}
}

type builtCases struct {
	generated map[string]*workspace.Generated
	binary    string
}

func (b *builtCases) build(w *workspace.Workspace, cases []*workspace.Case) (err error) {
	var dirs []string
	for _, c := range cases {
		dirs = append(dirs, c.Dir())
	}
	if b.generated, err = w.Generate(dirs...); err != nil {
		return err
	}
	cases = slices.DeleteFunc(cases, func(c *workspace.Case) bool { return c.Refused || b.generated[c.Dir()].Refused })
	if len(cases) == 0 {
		return nil
	}
	binary, err := w.BuildCases(cases)
	if err == nil {
		b.binary = binary
	}
	return err
}

func (b *builtCases) check(t *testing.T, w *workspace.Workspace, c *workspace.Case) {
	generated := b.generated[c.Dir()]
	if generated == nil {
		t.Skip("the generator failed")
	}
	checkDiagnostics(t, c, generated)
	if c.Refused {
		return
	}
	checkTemporaries(t, c, generated)
	if b.binary == "" {
		t.Skip("the cases did not build")
	}
	runOnDevices(t, w, devices(!testing.Short()), b.binary, "-test.run=^TestCases$/^"+regexp.QuoteMeta(c.Name)+"$")
	compileWithNVRTC(t, generated)
}

func checkDiagnostics(t *testing.T, c *workspace.Case, generated *workspace.Generated) {
	if *update {
		must(t, c.UpdateErrors(generated.Diagnostics))
	}
	if generated.Diagnostics != c.Errors {
		t.Fatalf("the generator says:\n%s\nwant (-update rewrites an errors section):\n%s", generated.Diagnostics, c.Errors)
	}
	if generated.Refused != c.Refused {
		t.Fatalf("refused: %v, want %v", generated.Refused, c.Refused)
	}
}

func checkTemporaries(t *testing.T, c *workspace.Case, generated *workspace.Generated) {
	for _, want := range c.Structures {
		for _, kernel := range generated.Kernels {
			if want.Covers(kernel.Wrapper) && kernel.Temporaries != want.Temporaries {
				t.Errorf("%s has %d temporaries, want %d", kernel.Wrapper, kernel.Temporaries, want.Temporaries)
			}
		}
	}
}
