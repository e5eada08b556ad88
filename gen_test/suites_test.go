package e2e

import (
	"slices"
	"testing"

	"github.com/gpugen/gpugen/gen_test/internal/workspace"
)

// mainSuites are those that short mode runs, and that CI has the time to run on the emulator. make emulator runs all.
var mainSuites = []string{"folds", "language", "products", "programs", "runtime", "scans", "stencils", "updates"}

func TestSuites(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t, "suites")
	suites, err := w.Suites()
	must(t, err)
	for _, suite := range suites {
		t.Run(suite, func(t *testing.T) {
			t.Parallel()
			isMain := slices.Contains(mainSuites, suite)
			if testing.Short() && namedDevice == "" && !isMain {
				t.Skip("building every suite takes minutes; make test FULL=1 does")
			}
			generated := generateSuite(t, w, suite)
			binary, err := w.Build(suite)
			must(t, err)
			runOnDevices(t, w, devices(!testing.Short() && isMain), binary, "-test.run="+*suiteRun, "-test.skip="+*suiteSkip)
			compileWithNVRTC(t, generated)
		})
	}
}

// The go command ignores testdata, and the suites compile only once they are generated.
func TestSuitesPassLint(t *testing.T) {
	if *staticcheck == "" {
		t.Skip("make lint runs this")
	}
	w := newWorkspace(t, "suites")
	suites, err := w.Suites()
	must(t, err)
	for _, suite := range suites {
		generateSuite(t, w, suite)
		// With -keep, the files are then those that TestSuites has compiled, which the go command remembers.
		must(t, w.LinkDrivers(suite))
	}
	generateSuite(t, w, "faulting") // has kernels, and no tests
	if err := w.Run("go", "vet", "./..."); err != nil {
		t.Error(err)
	}
	must(t, w.Run(*staticcheck, "./..."))
}

func generateSuite(t *testing.T, w *workspace.Workspace, suite string) *workspace.Generated {
	t.Helper()
	outcomes, err := w.Generate(suite)
	must(t, err)
	generated := outcomes[suite]
	if generated.Refused {
		t.Fatalf("the generator refuses the suite:\n%s", generated.Diagnostics)
	}
	return generated
}
