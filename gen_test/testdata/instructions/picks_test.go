package instructions

import (
	"testing"

	"github.com/gpugen/gpugen/rt/arr"
	"github.com/gpugen/gpugen/suites/check"
)

func TestIndicesIntoALocalArray(t *testing.T) {
	const key = 0x0123456789abcdef
	xs := check.Table(300, func(i int) uint32 { return uint32(check.Noise(i)) })
	for at := range uint(5) {
		got, err := HashWithKey(t.Context(), xs, key, at)
		check.OK(t, err)
		check.Same(t, got, hashWithKey(arr.FromSlice(xs), key, at))
	}
}
