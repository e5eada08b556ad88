//go:build linux && !android && (amd64 || arm64) && !gpugen_nocuda

package cuda

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"testing"
	"unsafe"

	"github.com/gpugen/gpugen/internal/driver"
	"github.com/gpugen/gpugen/internal/engine"
	"github.com/gpugen/gpugen/internal/testenv"
)

func compile(t *testing.T, source string, flags ...string) {
	t.Helper()
	testenv.NeedCXX(t)
	command := exec.Command("g++", append(flags, "-x", "c++", "-")...)
	command.Stdin = strings.NewReader(source)
	if out, err := command.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
}

func useLibrary(t *testing.T, name string) {
	previous := start
	t.Cleanup(func() { start = previous })
	start = sync.OnceValue(func() error { return load(name) })
}

// useStandIn puts testdata/driver.cc, less one function, in the place of NVIDIA's library.
func useStandIn(t *testing.T, initResult int, without *proc, flags ...string) {
	text, err := os.ReadFile("testdata/driver.cc")
	if err != nil {
		t.Fatal(err)
	}
	source := string(text)
	for _, p := range procs {
		if p != without && !strings.Contains(source, " "+p.symbol+"(") {
			source += fmt.Sprintf("extern \"C\" int %s() { return 0; }\n", p.symbol)
		}
	}
	library := filepath.Join(t.TempDir(), "standin.so")
	compile(t, source, append(flags, "-shared", "-fPIC", "-o", library, fmt.Sprintf("-DINIT_RESULT=%d", initResult))...)
	useLibrary(t, library)
}

func useFile(t *testing.T, contents string) {
	library := filepath.Join(t.TempDir(), libraryName)
	if err := os.WriteFile(library, []byte(contents), 0o666); err != nil {
		t.Fatal(err)
	}
	useLibrary(t, library)
}

// useGPUs has the stand-in report one GPU for each digit, of that major compute capability.
func useGPUs(t *testing.T, digits string) {
	useStandIn(t, 0, nil, "-DGPUS="+strconv.Quote(digits))
}

func TestOldGPUsAreLeftOut(t *testing.T) {
	useGPUs(t, "6879")
	t.Setenv("GPUGEN_DEVICE", "auto")
	devices, err := engine.Devices()
	if err != nil || len(devices) != 2 || devices[0].Name() != "cuda:1" || devices[1].Name() != "cuda:3" {
		t.Errorf("got %d devices and error %v, want cuda:1 and cuda:3", len(devices), err)
	}
	for _, d := range devices {
		if err := d.Close(); err != nil {
			t.Error(err)
		}
	}
	if _, err := engine.Open("cuda"); err == nil || !strings.Contains(err.Error(), "Stand-in 600") {
		t.Errorf("got error %v, want one that names the GPU", err)
	}
}

func TestMemoryIsAllocatedWithoutPools(t *testing.T) {
	useStandIn(t, 0, nil)
	d, err := driver.Open(cudaDriver{}, 0)
	if err != nil {
		t.Fatal(err)
	}
	ptr, err := d.Alloc(1, 1024)
	usage, usageErr := d.Usage()
	if err := errors.Join(err, usageErr, d.Free(1, ptr), d.Close()); err != nil || ptr != 0xa110c00 || usage.Allocated != 1024 {
		t.Errorf("got address %#x, usage %+v and error %v", ptr, usage, err)
	}
}

func TestTheWatchdogIsNamed(t *testing.T) {
	useStandIn(t, 702, nil)
	if err := start(); !errors.Is(err, driver.ErrContextLost) || !strings.Contains(err.Error(), "watchdog") {
		t.Errorf("got error %v", err)
	}
}

func TestAutoTakesTheCPUOnlyWithoutAGPU(t *testing.T) {
	const driverMismatch = 803
	for _, c := range []struct {
		machine       string
		install       func(*testing.T)
		device, error string
	}{
		{"no driver", func(t *testing.T) { useLibrary(t, "libgpugen-absent.so") }, "cpu", ""},
		{"empty library", func(t *testing.T) { useFile(t, "") }, "cpu", ""},
		{"damaged library", func(t *testing.T) { useFile(t, "\x7fELF") }, "", "file too short"},
		{"old GPU first", func(t *testing.T) { useGPUs(t, "6899") }, "cuda:1", ""},
		{"old GPUs only", func(t *testing.T) { useGPUs(t, "67") }, "", "Stand-in 600 has compute capability 6.1, and gpugen needs 7.5 or newer"},
		{"no GPU", func(t *testing.T) { useStandIn(t, errorNoDevice, nil) }, "cpu", ""},
		{"toolkit's stub", func(t *testing.T) { useStandIn(t, errorStubLibrary, nil) }, "cpu", ""},
		{"GPU", func(t *testing.T) { useStandIn(t, 0, nil) }, "cuda:0", ""},
		{"broken driver", func(t *testing.T) { useStandIn(t, driverMismatch, nil) }, "", "cuInit: CUDA_ERROR_OF_THE_TEST (803)"},
		{"old driver", func(t *testing.T) { useStandIn(t, 0, cuMemFreeAsync) }, "", "too old: it lacks cuMemFreeAsync"},
	} {
		t.Run(c.machine, func(t *testing.T) {
			c.install(t)
			d, err := engine.Open("auto")
			if c.error != "" {
				if err == nil || !strings.Contains(err.Error(), c.error) || !strings.Contains(err.Error(), "GPUGEN_DEVICE=cpu") {
					t.Fatalf("got error %v, want one with %q and the remedy", err, c.error)
				}
			} else if err != nil || d.Name() != c.device {
				t.Fatalf("got %s and error %v, want %s", d.Name(), err, c.device)
			}
		})
	}
}

func openStandIn(t *testing.T) driver.Device {
	useStandIn(t, 0, nil)
	d, err := cudaDriver{}.Open(0)
	if err != nil {
		t.Fatal(err)
	}
	return d
}

// launchWith makes the launch that the stand-in expects for n parameters.
func launchWith(d driver.Device, n int) error {
	words := make([]uint64, n)
	for i := range words {
		words[i] = ^uint64(n * i)
	}
	return d.Launch(driver.Stream(n+4), driver.Function(n), n+1, n+2, n+3, words)
}

func TestLaunchesArriveWholeFromAnyThreadDuringCollections(t *testing.T) {
	d := openStandIn(t)
	var wg sync.WaitGroup
	for id := range 64 {
		wg.Go(func() {
			for turn := range 200 {
				if err := launchWith(d, (id*200+turn)%(driver.MaxWords+1)); err != nil {
					t.Error(err)
					return
				}
				if runtime.Gosched(); turn == 3*id {
					runtime.GC()
				}
			}
		})
	}
	wg.Wait()
	if err := d.Launch(0, 0, 0, 0, 0, nil); !isCode(err, errorInvalidValue) {
		t.Errorf("a launch that the driver refuses gave error %v", err)
	}
}

func TestAnotherContextOnTheThreadIsPutBack(t *testing.T) {
	d := openStandIn(t)
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	const theirs = 0xbeef
	cuCtxSetCurrent.raw(theirs)
	if err := launchWith(d, 3); err != nil {
		t.Error(err)
	}
	var current uintptr
	if cuCtxGetCurrent.raw(uintptr(unsafe.Pointer(&current))); current != theirs {
		t.Errorf("the context is now %#x, want %#x", current, theirs)
	}
}
