package gradients

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gpugen/gpugen/gen"
	"github.com/gpugen/gpugen/gen_test/internal/workspace"
	"github.com/gpugen/gpugen/internal/testenv"
)

var (
	firstSeed    = flag.Uint64("seed", 0, "the first program's seed; the others follow")
	programCount = flag.Int("programs", (len(steps)+2)/3, "how many programs to run; by default, enough to have each kind of step")
	stepCount    = flag.Int("steps", 3, "how many steps a program has")
	deviceNames  = flag.String("devices", "cpu", "the `names` of the devices, separated by commas")
	batch        = flag.Int("batch", 100, "how many programs go to a package")
	keep         = flag.String("keep", "", "leave the sources and the binary of each batch in this `folder`")
)

func TestGradientsAgreeWithDifferences(t *testing.T) {
	count, batchSize := *programCount, max(*batch, 1)
	if testing.Short() {
		count = min(count, 3)
	}
	for done := 0; done < count; done += batchSize {
		runBatch(t, *firstSeed+uint64(done), min(batchSize, count-done), *stepCount, *deviceNames)
	}
}

// Each launch costs a run of g++, so this takes one program.
func TestOnTheEmulator(t *testing.T) {
	if testing.Short() {
		t.Skip("it builds many entry points")
	}
	testenv.NeedCXX(t)
	runBatch(t, 10, 1, 3, "emulator")
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func runBatch(t *testing.T, first uint64, count, length int, devices string) {
	root := t.TempDir()
	if *keep != "" {
		root = filepath.Join(*keep, fmt.Sprint(first))
		must(t, os.RemoveAll(root))
	}
	w, err := workspace.New(root)
	must(t, err)
	dir := filepath.Join(w.Dir, "batch")
	must(t, os.Mkdir(dir, 0o777))
	var list strings.Builder
	for seed := first; seed < first+uint64(count); seed++ {
		name := fmt.Sprint("k", seed)
		must(t, os.WriteFile(filepath.Join(dir, name+".go"), []byte(Source(seed, name, length)), 0o666))
		fmt.Fprintf(&list, "\t\t{Name: %q, Plain: %[1]s, Gradient: K%dGrad},\n", name, seed)
	}
	must(t, os.WriteFile(filepath.Join(dir, "main.go"), fmt.Appendf(nil, mainFile, &list), 0o666))
	packages, err := gen.Generate(gen.Config{Dir: dir, SkipPTX: true})
	must(t, err)
	for _, d := range packages[0].Diagnostics {
		if !d.Warning {
			t.Error(d.Format(dir))
		}
	}
	if packages[0].Failed() {
		return
	}
	// Optimising takes most of the time of a build.
	binary := filepath.Join(dir, "batch")
	must(t, w.Run("go", "build", "-gcflags=-N -l -dwarf=false", "-ldflags=-s -w", "-o", binary, dir))
	output, err := exec.Command(binary, "-devices", devices).CombinedOutput()
	if t.Logf("%s", output); err != nil {
		t.Errorf("seeds from %d: %v", first, err)
	}
}

const mainFile = `package main

import (
	_ "github.com/gpugen/gpugen/gen_test/emulator"
	"github.com/gpugen/gpugen/gen_test/gradients/kit"
)

func main() {
	kit.Main([]kit.Kernel[ModelHost]{
%s	})
}
`
