package sums

import (
	"math/rand/v2"
	"os"
	"os/exec"
	"testing"

	"github.com/gpugen/gpugen/rt/arr"
	"github.com/gpugen/gpugen/suites/check"
)

// GPUGEN_VERIFY is read when the program starts, so the test runs itself again.
func TestVerifyAcceptsALongSoftmax(t *testing.T) {
	if os.Getenv("GPUGEN_VERIFY") == "" {
		child := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
		child.Env = append(os.Environ(), "GPUGEN_VERIFY=1")
		if out, err := child.CombinedOutput(); err != nil {
			t.Fatalf("%v\n%s", err, out)
		}
		return
	}
	random := rand.New(rand.NewPCG(1, 2))
	shares, err := Softmax(t.Context(), check.Array(arr.Ix2{1, 1_000_000}, func(int) float32 { return 3 * float32(random.NormFloat64()) }))
	check.OK(t, err)
	sum := 0.0
	for _, share := range shares.Data {
		sum += float64(share)
	}
	check.Near(t, sum, 1, tolerance)
}
