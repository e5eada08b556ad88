package emulator

import (
	"errors"
	"strings"
	"testing"
	"unsafe"

	"github.com/gpugen/gpugen/internal/bundle"
	"github.com/gpugen/gpugen/internal/driver"
)

func wantError(t *testing.T, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Errorf("got %v, want an error with %q", err, text)
	}
}

func TestStreamsAreOrderedOnlyByEvents(t *testing.T) {
	r := newRig(t, defaults)
	x := r.upload(7)
	r.must(r.sync())
	other := r.newStream()
	r.must(r.Launch(other, r.function("increment"), 1, 1, 0, []uint64{x}))
	r.expect(x, 7)
	r.must(r.Await(r.stream, r.record(other)))
	r.expect(x, 8)
}

func TestUploadReadsWhenItRuns(t *testing.T) {
	r := newRig(t, defaults)
	x, host := r.alloc(1), r.pinned(1)
	r.must(r.Upload(r.stream, x, unsafe.Pointer(&host[0]), 4))
	host[0] = 5
	r.expect(x, 5)
	wantError(t, r.Upload(r.stream, x, unsafe.Pointer(new(int32)), 4), "not all pinned")
}

func TestUseAfterFree(t *testing.T) {
	r := newRig(t, defaults)
	x := r.zeros(1)
	r.must(r.Free(r.stream, x))
	wantError(t, r.Free(r.stream, x), "not allocated")
	r.launch("increment", 1, 1, x)
	wantError(t, r.sync(), "freed")
}

func TestUsage(t *testing.T) {
	r := newRig(t, defaults)
	r.alloc(3)
	r.must(r.Free(r.stream, r.alloc(100)))
	if _, err := r.Alloc(r.stream, memoryBytes); !errors.Is(err, driver.ErrOutOfMemory) {
		t.Errorf("got %v, want out of memory", err)
	}
	if usage, err := r.Usage(); err != nil || usage.Allocated != 12 {
		t.Errorf("got %+v and %v, want 12 bytes allocated", usage, err)
	}
}

func TestCopies(t *testing.T) {
	r, peer := newRig(t, defaults), newRig(t, defaults)
	from, to := r.upload(1, 2, 3, 4, 5, 6), r.zeros(4)
	r.must(r.Copy(r.stream, driver.Rows{Ptr: to, Pitch: 8}, driver.Rows{Ptr: from, Pitch: 12}, 8, 2))

	far := peer.alloc(4)
	peer.must(peer.Await(peer.stream, r.record(r.stream)))
	peer.must(peer.CopyPeer(peer.stream, far, r.Device, to, 16))
	peer.expect(far, 1, 2, 4, 5)

	r.must(r.Zero(r.stream, to, 17))
	wantError(t, r.sync(), "out-of-bounds copy of 17 bytes")
}

func TestGraphRunsOnlyWhenLaunched(t *testing.T) {
	r := newRig(t, defaults)
	x := r.zeros(1)
	r.must(r.BeginCapture(r.stream))
	r.launch("increment", 1, 1, x)
	_, err := r.Alloc(r.stream, 4)
	wantError(t, err, "capturing")
	g, err := r.EndCapture(r.stream, 0)
	r.must(err)
	r.expect(x, 0)
	r.must(errors.Join(r.LaunchGraph(r.stream, g), r.LaunchGraph(r.stream, g), r.DestroyGraph(g)))
	r.expect(x, 2)
}

func TestLaunchLimits(t *testing.T) {
	r := newRig(t, defaults)
	f, words := r.function("increment"), []uint64{r.zeros(1)}
	wantError(t, r.Launch(r.stream, f, 0, 1, 0, words), "0 blocks")
	wantError(t, r.Launch(r.stream, f, 1, 257, 0, words), "257 threads")
	wantError(t, r.Launch(r.stream, f, 1, 1, 0, nil), "0 arguments")
	wantError(t, r.Launch(r.stream, f, 1, 1, 49<<10, words), "shared memory")
	wantError(t, r.AllowShared(f, 228<<10), "shared memory")
	r.must(r.AllowShared(f, 49<<10))
	r.must(r.Launch(r.stream, f, 1, 1, 49<<10, words))
	r.expect(words[0], 1)
}

func TestOnlyTheUsedKernelIsBuilt(t *testing.T) {
	r := newRig(t, defaults)
	var err error
	r.module, err = r.LoadModule(bundle.Join("", []bundle.Part{
		{Name: "types", Text: "typedef unsigned long long u64;"},
		{Name: "good", Needs: []string{"types"}, Text: `extern "C" __global__ void good(u64 x) { *(int*)x = 3; }`},
		{Name: "bad", Text: `extern "C" __global__ void bad() { undeclared(); }`},
	}))
	r.must(err)
	x := r.alloc(1)
	r.launch("good", 1, 1, x)
	r.expect(x, 3)
	_, _, err = r.Function(r.module, "bad")
	wantError(t, err, "undeclared")
	_, _, err = r.Function(r.module, "absent")
	wantError(t, err, "no function absent")
}

func TestBadSettings(t *testing.T) {
	t.Setenv("GPUGEN_EMULATOR_ARCH", "70")
	_, err := envDriver{}.Open(0)
	wantError(t, err, `GPUGEN_EMULATOR_ARCH is "70", want 75, 80 or 90`)
	_, err = envDriver{}.Open(deviceCount)
	wantError(t, err, "no device 2")
}

func TestLibrariesLayOutTheirOwnSharedMemory(t *testing.T) {
	r := newRig(t, defaults)
	var err error
	r.module, err = r.LoadModule(bundle.Join("", []bundle.Part{
		{Name: "slots", Text: "template <int N> __device__ int& slot() { __shared__ int v; return v; }"},
		{Name: "left", Needs: []string{"slots"}, Text: `extern "C" __global__ void left(int* x) { *x = slot<0>() = 1; }`},
		{Name: "right", Needs: []string{"slots"}, Text: `extern "C" __global__ void right(int* x) { *x = slot<1>() = 1; }`},
		{Name: "both", Needs: []string{"slots"}, Text: `extern "C" __global__ void both(int* x) {
			slot<0>() = 20, slot<1>() = 3;
			__syncthreads();
			*x = slot<0>() + slot<1>();
		}`},
	}))
	r.must(err)
	x := r.alloc(1)
	for _, name := range []string{"left", "right", "both"} {
		r.launch(name, 1, 1, x)
	}
	r.expect(x, 23)
}
