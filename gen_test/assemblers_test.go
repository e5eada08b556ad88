package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gpugen/gpugen/gen"
	"github.com/gpugen/gpugen/internal/bundle"
	"github.com/gpugen/gpugen/internal/nvrtc"
	"github.com/gpugen/gpugen/internal/nvrtc/pool"
	"github.com/gpugen/gpugen/internal/sm"
	"github.com/gpugen/gpugen/internal/testenv"
)

// A driver's compiler is the ptxas of its release, so what these accept, such drivers load.
func TestOldAndNewAssemblersAcceptThePTX(t *testing.T) {
	t.Parallel()
	libraries, assemblers := testenv.NeedPaths(t, "GPUGEN_TEST_NVRTCS"), findAssemblers(t)
	w := newWorkspace(t, "instructions")
	w.Architectures = nil
	kernels := withResidents(generateSuite(t, w, "instructions").Kernels)

	t.Run("bundle", func(t *testing.T) { assembleEachEntry(t, assemblers) })
	t.Run("runtime", func(t *testing.T) {
		for _, file := range []string{"fields.ptx", "loops.ptx"} {
			ptx, err := os.ReadFile(filepath.Join(w.Repo, "internal/engine", file))
			must(t, err)
			assemble(t, assemblers, string(ptx), 75)
		}
	})
	// Each release takes a minute, so this takes the oldest and the newest.
	for _, library := range slices.Compact([]string{libraries[0], libraries[len(libraries)-1]}) {
		compiler, err := nvrtc.Open(library)
		must(t, err)
		children := pool.Pool{Compiler: compiler, Timeout: gen.DefaultNVRTCTimeout}
		// Each row is an architecture of PTX, and the GPUs whose drivers may get it.
		for _, target := range []struct {
			arch    sm.Arch
			version string
			gpus    []sm.Arch
		}{{75, "8.0", []sm.Arch{75}}, {80, "8.0", []sm.Arch{80, 89}}, {90, "8.0", []sm.Arch{90, 120}}, {sm.Hopper, "8.0", []sm.Arch{sm.Hopper}}, {100, "8.6", []sm.Arch{100}}} {
			if !slices.Contains(compiler.Architectures(), target.arch) {
				continue
			}
			for _, kernel := range kernels {
				t.Run(fmt.Sprintf("nvrtc%s/%v/%s", compiler.Version(), target.arch, kernel.Name), func(t *testing.T) {
					t.Parallel()
					result, err := children.Compile(nvrtc.Request{Source: plainVersionPattern.ReplaceAllLiteralString(kernel.CUDA, ""), Arch: target.arch}, nil)
					must(t, err)
					ptx := bundle.WithUsage(result.PTX(), nil)
					if version := bundle.PTXVersion(ptx); version != target.version {
						t.Fatalf("the PTX declares version %s, want %s", version, target.version)
					}
					for _, gpu := range target.gpus {
						assemble(t, assemblers, ptx, gpu)
					}
				})
			}
		}
	}
}

// A tile's program stays on the stack until its loops are unrolled, and with it the address of the record of faults.
// See global in templates/ptx.cuh for what NVRTC then makes of that.
func TestNVRTCFinishesProductsThatCanFault(t *testing.T) {
	t.Parallel()
	libraries := testenv.NeedPaths(t, "GPUGEN_TEST_NVRTCS")
	w := newWorkspace(t, "faulting")
	w.Architectures = nil
	otherVersions := regexp.MustCompile(`(?s)extern "C" __global__ void __launch_bounds__\([^)]*\) \w+_(large|medium|wide|tall|map|blocks|subwarps|columns)\(.*?\n}\n`)
	for _, kernel := range generateSuite(t, w, "faulting").Kernels {
		source := otherVersions.ReplaceAllLiteralString(kernel.CUDA, "")
		if !strings.Contains(source, "_contract_small(") {
			t.Fatalf("%s has no tiles", kernel.Name)
		}
		for _, library := range libraries {
			compiler, err := nvrtc.Open(library)
			must(t, err)
			if _, err := (pool.Pool{Compiler: compiler, Timeout: time.Minute}).Compile(nvrtc.Request{Source: source, Arch: 90}, nil); err != nil {
				t.Errorf("NVRTC %s, kernel %s: %v", compiler.Version(), kernel.Name, err)
			}
		}
	}
}

// assembleEachEntry checks PTX as the runtime gives it to a driver: from a bundle, and one entry point at a time.
func assembleEachEntry(t *testing.T, assemblers []assembler) {
	data, err := os.ReadFile("../example/spmv/gpugen_gen.ptxz")
	must(t, err)
	images, err := bundle.Decode(string(data))
	must(t, err)
	for _, image := range images {
		ptx, err := image.PTX()
		must(t, err)
		entries, _ := image.Usage()
		if len(entries) < 2 {
			t.Fatalf("%s has the entry points %v, so there is nothing to leave out", image.Kernel, entries)
		}
		for _, usage := range entries {
			alone := bundle.OnlyEntry(ptx, usage.Entry)
			if strings.Count(alone, ".entry ") != 1 {
				t.Errorf("the PTX for %s has %d entry points", usage.Entry, strings.Count(alone, ".entry "))
			}
			assemble(t, assemblers, alone, image.Arch)
		}
	}
}

// The versions of gram that use no tensor cores add no kind of instruction, and would take most of the time.
var plainVersionPattern = regexp.MustCompile(`(?s)extern "C" __global__ void __launch_bounds__\([^)]*\) gram_(contract|map|fold)_.*?\n}\n`)

// Without optimisation, ptxas remarks that wgmma will be slow.
var remarkPattern = regexp.MustCompile(`(?m)^ptxas info .*wgmma.*\n`)

// An assembler is a ptxas program.
type assembler struct {
	path    string
	targets []string // such as "sm_75"
}

var targetPattern = regexp.MustCompile(`\bsm_\d+a?\b`)

func findAssemblers(t *testing.T) (found []assembler) {
	for _, path := range testenv.NeedPaths(t, "GPUGEN_TEST_PTXAS") {
		help, err := exec.Command(path, "--help").Output()
		must(t, err)
		found = append(found, assembler{path, targetPattern.FindAllString(string(help), -1)})
	}
	return found
}

// assemble gives ptx to each assembler that has the architecture. A warning fails too: it says that something is ignored.
func assemble(t *testing.T, assemblers []assembler, ptx string, arch sm.Arch) {
	t.Helper()
	target, path := fmt.Sprintf("sm_%v", arch), filepath.Join(t.TempDir(), "kernel.ptx")
	must(t, os.WriteFile(path, []byte(ptx), 0o666))
	assemblers = slices.DeleteFunc(slices.Clone(assemblers), func(a assembler) bool { return !slices.Contains(a.targets, target) })
	if len(assemblers) == 0 {
		t.Skipf("no ptxas has %s", target)
	}
	for _, a := range assemblers {
		output, err := exec.Command(a.path, "--opt-level=0", "--gpu-name="+target, "--output-file="+path+".cubin", path).CombinedOutput()
		if output = remarkPattern.ReplaceAll(output, nil); err != nil || len(output) > 0 {
			t.Errorf("%s: %v\n%s", a.path, err, strings.TrimSpace(string(output)))
		}
	}
}
