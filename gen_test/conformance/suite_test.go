package conformance

import (
	"testing"

	_ "github.com/gpugen/gpugen/gen_test/emulator"
	"github.com/gpugen/gpugen/internal/testenv"
)

func TestReference(t *testing.T) { Run(t, "reference") }

func TestCPU(t *testing.T) { Run(t, "cpu") }

func TestEmulator(t *testing.T) {
	testenv.NeedCXX(t)
	Run(t, "emulator")
}

func TestCUDA(t *testing.T) {
	testenv.NeedGPU(t)
	testenv.NeedNVRTC(t)
	Run(t, "cuda")
}

func TestEmulatorWithoutPools(t *testing.T) {
	testenv.NeedCXX(t)
	name := WithoutPools("emulator")
	Run(t, name)
	copyBothWays(newRig(t, name+":0"), newRig(t, name+":1"))
}

func TestCUDAWithoutPools(t *testing.T) {
	testenv.NeedGPU(t)
	testenv.NeedNVRTC(t)
	Run(t, WithoutPools("cuda"))
}

func TestPlainAllocationsAreReused(t *testing.T) {
	testenv.NeedCXX(t)
	p := newProbe()
	p.lacksPools = true
	r := newRig(t, "probe")
	for n := 100_000; n < 100_020; n++ {
		same(r, get(Scale(r.ctx, 2, ramp(n, 1)))(r), ramp(n, 2)...)
	}
	if blocks := p.live["plain block"]; blocks != 2 {
		t.Errorf("there are %d allocations, want one for the inputs and one for the results", blocks)
	}
}

func TestTwoDevices(t *testing.T) {
	testenv.NeedCXX(t)
	first, second := newRig(t, "emulator:0"), newRig(t, "emulator:1")
	copyBothWays(first, second)
	xs := up[float32](first, 1, 2)
	holds(second, get(ScaleOn(second.ctx, second.s, 3, up[float32](second, 1)))(second), 3)
	second.fails(errorOf(ScaleOn(second.ctx, second.s, 1, xs)), "array is on emulator:0", "stream is on emulator:1")
}
