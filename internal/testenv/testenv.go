// Package testenv tells tests what the machine offers.
//
// A test that lacks a tool is skipped, with the reason. When GPUGEN_TEST_REQUIRE_TOOLS is 1, as it
// is in CI, a missing g++ or NVRTC fails the test instead. Start reading at [NeedCXX].
package testenv

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/gpugen/gpugen/internal/driver"
	"github.com/gpugen/gpugen/internal/nvrtc"
)

// NeedCXX skips the test unless the host emulator can run: it needs Linux and g++.
func NeedCXX(t testing.TB) {
	t.Helper()
	if runtime.GOOS != "linux" {
		lack(t, "the emulator needs Linux")
	}
	if _, err := exec.LookPath("g++"); err != nil {
		lack(t, "the emulator needs g++: "+err.Error())
	}
}

// NeedNVRTC skips the test unless NVRTC can be loaded.
func NeedNVRTC(t testing.TB) {
	t.Helper()
	if _, err := nvrtc.Load(); err != nil {
		lack(t, err.Error())
	}
}

// NeedPaths returns the tools that an environment variable lists, as PATH does, or skips the test.
func NeedPaths(t testing.TB, variable string) []string {
	t.Helper()
	paths := filepath.SplitList(os.Getenv(variable))
	if len(paths) == 0 {
		lack(t, variable+" is not set; .ci/run shows how to install what it lists")
	}
	return paths
}

func lack(t testing.TB, reason string) {
	t.Helper()
	if os.Getenv("GPUGEN_TEST_REQUIRE_TOOLS") == "1" {
		t.Fatalf("%s (and GPUGEN_TEST_REQUIRE_TOOLS is set)", reason)
	}
	t.Skip(reason)
}

// NeedGPU skips the test unless there is a CUDA device. The test binary must link the CUDA driver,
// as any that imports rt does.
func NeedGPU(t testing.TB) {
	t.Helper()
	cuda, ok := driver.Lookup("cuda")
	if !ok {
		t.Skip("this build has no CUDA driver")
	}
	count, err := cuda.Count()
	if err != nil {
		t.Fatalf("the CUDA driver fails: %v", err)
	}
	if count == 0 {
		t.Skip("there is no CUDA device")
	}
}

// Shared returns a folder of outside test data, which is not part of the repository but may lie in the
// folder "shared" beside it. It skips the test if there is no "shared".
func Shared(t testing.TB, name string) string {
	t.Helper()
	root, err := os.Getwd()
	if err != nil {
		t.Fatal(err)
	}
	for filepath.Dir(root) != root && !exists(filepath.Join(root, "go.mod")) {
		root = filepath.Dir(root)
	}
	shared := filepath.Join(filepath.Dir(root), "shared")
	if !exists(shared) {
		t.Skipf("no outside test data: there is no %s", shared)
	}
	return filepath.Join(shared, name)
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return !os.IsNotExist(err)
}

// VectorsVariable names the folder of outside test vectors, which is not part of the repository.
const VectorsVariable = "GPUGEN_TEST_VECTORS"

// Vectors returns the contents of one file of outside test vectors, or skips the test.
func Vectors(t testing.TB, name string) []byte {
	t.Helper()
	dir := os.Getenv(VectorsVariable)
	if dir == "" {
		t.Skipf("no outside test vectors: %s is not set", VectorsVariable)
	}
	data, err := os.ReadFile(filepath.Join(dir, name))
	if os.IsNotExist(err) {
		t.Skipf("no outside test vectors: %v", err)
	}
	if err != nil {
		t.Fatal(err)
	}
	return data
}
