package nvrtc_test

import (
	"errors"
	"os"
	"runtime"
	"strings"
	"testing"

	"github.com/gpugen/gpugen/internal/bundle"
	"github.com/gpugen/gpugen/internal/nvrtc"
)

const reverse = `extern "C" __global__ void reverse(float* xs) {
	__shared__ float tile[32];
	tile[threadIdx.x] = xs[threadIdx.x];
	__syncthreads();
	xs[threadIdx.x] = tile[31 - threadIdx.x];
}`

func compiler(t *testing.T) *nvrtc.Compiler {
	t.Helper()
	c, err := nvrtc.Load()
	if errors.Is(err, nvrtc.ErrUnavailable) && os.Getenv("GPUGEN_TEST_REQUIRE_TOOLS") != "1" {
		t.Skip(err)
	}
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func TestPTXHasTheOldestVersionAndNoLocalPath(t *testing.T) {
	c := compiler(t)
	ptx, err := c.PTX(reverse, 75)
	if err != nil {
		t.Fatal(err)
	}
	if !strings.Contains(ptx, ".entry reverse") || !strings.Contains(ptx, `"/_/gpugen_gen.cu"`) || strings.Contains(ptx, "\x00") {
		t.Errorf("unexpected PTX:\n%s", ptx)
	}
	if version := bundle.PTXVersion(ptx); version != "8.0" {
		t.Errorf("the PTX has version %q", version)
	}
}

// NVRTC recurses once for each term, which overflows the stack of a thread.
func TestADeepExpressionCompiles(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only on Linux does NVRTC get a stack of its own")
	}
	source := `extern "C" __global__ void k(int* xs) { const int x = xs[0]; xs[1] = x` + strings.Repeat(" | x", 60000) + "; }"
	if ptx, err := compiler(t).PTX(source, 75); err != nil || !strings.Contains(ptx, "st.global") {
		t.Errorf("got %v and:\n%s", err, ptx)
	}
}

func TestCubinReportsUsage(t *testing.T) {
	cubin, usages, err := compiler(t).Cubin(reverse, 90)
	if err != nil || !strings.HasPrefix(string(cubin), "\x7fELF") {
		t.Fatalf("got %d bytes, %v", len(cubin), err)
	}
	if len(usages) != 1 || usages[0].Entry != "reverse" || usages[0].Registers == 0 || usages[0].SharedBytes != 128 {
		t.Errorf("got %+v", usages)
	}
}

func TestErrorsNameTheirCause(t *testing.T) {
	c := compiler(t)
	_, err := c.PTX("int x = undeclared;", 75)
	if refusal, ok := errors.AsType[*nvrtc.CompileError](err); !ok || !strings.Contains(refusal.Log, "undeclared") {
		t.Errorf("bad source gave %v", err)
	}
	_, _, err = c.Cubin(strings.Replace(reverse, "tile[32]", "tile[1 << 20]", 1), 75)
	if refusal, ok := errors.AsType[*nvrtc.CompileError](err); !ok || !strings.Contains(refusal.Log, "too much shared") {
		t.Errorf("source that only the assembler refuses gave %v", err)
	}
	if _, err := c.PTX(reverse, 13); err == nil || !strings.Contains(err.Error(), "architecture 13") {
		t.Errorf("a bad architecture gave %v", err)
	}
}

func TestBestArchitectureIsNoNewerThanTheDevice(t *testing.T) {
	c := compiler(t)
	if arch, ok := c.BestArchitecture(91); arch != 90 || !ok {
		t.Errorf("got %d, %v", arch, ok)
	}
	if arch, ok := c.BestArchitecture(20); ok {
		t.Errorf("got %d for a device that is too old", arch)
	}
}
