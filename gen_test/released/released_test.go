// Package released tests that what the first release, commit 68c37e7, wrote to disk still opens.
// That commit made the tuning file, the CUDA file and the bundle in testdata: never write them again.
package released

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gpugen/gpugen/gen"
	"github.com/gpugen/gpugen/gen_test/internal/workspace"
	"github.com/gpugen/gpugen/internal/bundle"
	"github.com/gpugen/gpugen/internal/sm"
	"github.com/gpugen/gpugen/internal/testenv"
)

func TestTuningFile(t *testing.T) {
	w := generate(t, "tuned")
	must(t, w.Run("go", "test", "-vet=off", "./tuned"))
}

func TestBundleOpensWhole(t *testing.T) {
	data := read(t, "testdata/bundled/double.ptxz")
	images := decode(t, data)
	source, err := bundle.Extract(read(t, "testdata/bundled/double.cu"), "double")
	must(t, err)
	for capability, target := range map[int]string{75: "sm_75", 89: "sm_75", 90: "sm_90", 120: "sm_90"} {
		image, found := images.Best("double", bundle.Key(source), capability)
		if !found {
			t.Fatalf("no PTX for compute capability %d", capability)
		}
		ptx, err := image.PTX()
		must(t, err)
		if bundle.PTXVersion(ptx) != "8.5" || !strings.Contains(ptx, ".target "+target) || !strings.Contains(ptx, ".entry double_map_map") {
			t.Errorf("for compute capability %d, got:\n%s", capability, ptx)
		}
	}
	if len(images) != 2 || !slices.Equal(decode(t, string(images.Encode())), images) {
		t.Error("the bundle changes when it is written again")
	}
}

// The old PTX records no usage, and declares the version of the NVRTC that wrote it.
func TestOldPTXIsMeasuredByCheckAndReplacedByGenerate(t *testing.T) {
	testenv.NeedNVRTC(t)
	w := generate(t, "bundled")
	source, err := bundle.Extract(read(t, w.Dir, "bundled/gpugen_gen.cu"), "double")
	must(t, err)
	images := decode(t, read(t, "testdata/bundled/double.ptxz"))
	for i := range images {
		images[i].Key = bundle.Key(source) // as if the kernel's CUDA had not changed since
	}
	path := filepath.Join(w.Dir, "bundled/gpugen_gen.ptxz")
	must(t, os.WriteFile(path, images.Encode(), 0o666))

	config := gen.Config{Dir: w.Dir, Patterns: []string{"./bundled"}}
	packages, err := gen.Check(config)
	must(t, err)
	if p := packages[0]; p.Failed() || len(p.Kernels[0].Usage) < 2 || p.Kernels[0].Usage[0].Registers == 0 {
		t.Errorf("check gave %+v", p)
	}

	_, err = gen.Generate(config)
	must(t, err)
	for _, arch := range []sm.Arch{75, 90} {
		image, _ := decode(t, read(t, path)).Find("double", bundle.Key(source), arch)
		ptx, err := image.PTX()
		must(t, err)
		if usage, _ := image.Usage(); len(usage) == 0 || bundle.PTXVersion(ptx) != "8.0" || image.HasCubin() != (arch == 90) {
			t.Errorf("for architecture %d, generate left PTX %s with usage %v", arch, bundle.PTXVersion(ptx), usage)
		}
	}
}

// generate returns a module with one folder of testdata, generated without PTX.
func generate(t *testing.T, dir string) *workspace.Workspace {
	t.Helper()
	w, err := workspace.New(t.TempDir())
	must(t, err)
	must(t, os.CopyFS(filepath.Join(w.Dir, dir), os.DirFS(filepath.Join("testdata", dir))))
	outcomes, err := w.Generate(dir)
	must(t, err)
	if outcomes[dir].Refused {
		t.Fatal(outcomes[dir].Diagnostics)
	}
	return w
}

func decode(t *testing.T, data string) bundle.Bundle {
	t.Helper()
	images, err := bundle.Decode(data)
	must(t, err)
	return images
}

func read(t *testing.T, path ...string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(path...))
	must(t, err)
	return string(data)
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
