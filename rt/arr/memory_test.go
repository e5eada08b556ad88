package arr_test

import (
	"errors"
	"math"
	"testing"

	"github.com/gpugen/gpugen/internal/driver"
	"github.com/gpugen/gpugen/rt/arr"
)

// Asking Go for such an array would end the process, where a panic can be turned into a wrapper's error.
func TestEveryOperationRefusesTooLargeAnArray(t *testing.T) {
	const n = math.MaxInt / 8
	huge, one := arr.Iota(n), arr.Iota(1)
	tall := arr.Replicate(arr.Ix2{n, 1}, 1)
	ends := arr.FromSlice([]int{0, n})
	for name, operation := range map[string]func(){
		"Compute":   func() { arr.Compute(huge) },
		"Sort":      func() { arr.Sort(huge) },
		"FoldInner": func() { arr.FoldInner(tall, 0, arr.Add) },
		"FoldSeg":   func() { arr.FoldSeg(tall, arr.Iota(2), 0, arr.Add) },
		"ScanL1":    func() { arr.ScanL1(huge, arr.Add) },
		"ScanSeg":   func() { arr.ScanSeg(huge, ends, arr.Add) },
		"Histogram": func() { arr.Histogram(n, one) },
		"Scatter":   func() { arr.Scatter(huge, one, one) },
		"Expand":    func() { arr.Expand(one, func(int) int { return n }, func(_, j int) int { return j }) },
		"Stencil":   func() { arr.Stencil(huge, arr.Clamp, func(w arr.Window[int, int]) int { return w.At(0) }) },
		"FromRows":  func() { arr.FromRows(arr.Rows(tall)) },
		"Force":     func() { arr.Force(arr.ToPush[arr.Grid](huge)) },
	} {
		t.Run(name, func(t *testing.T) {
			defer func() {
				if err, _ := recover().(error); !errors.Is(err, driver.ErrOutOfMemory) {
					t.Errorf("got %v", err)
				}
			}()
			operation()
		})
	}
}
