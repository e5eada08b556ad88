package language

import (
	"embed"
	"io/fs"
	"slices"
	"testing"

	"github.com/gpugen/gpugen/rt/arr"
	"github.com/gpugen/gpugen/suites/check"
)

//go:embed faults.go geometry/geometry.go
var sources embed.FS

func TestFaults(t *testing.T) {
	const n = 700
	library, err := fs.Sub(sources, "geometry")
	check.OK(t, err)
	line := func(name string) string { return check.Line(t, sources, name) }
	for _, c := range []struct {
		hazard     hazard
		good, bad  int
		line, text string
	}{
		{quotient, 3, 0, line("quotient"), "divide by zero"},
		{remainder, 4, 0, line("remainder"), "divide by zero"},
		{narrowQuotient, 255, 256, line("narrow quotient"), "divide by zero"},
		{negativeShift, 70, -1, line("shift"), "negative shift"},
		{localRead, 2, 3, line("local read"), "[3] with length 3"},
		{localRead, 0, 1 << 32, line("local read"), "[4294967296] with length 3"},
		{unsignedRead, 2, -1, line("unsigned read"), "[18446744073709551615] with length 3"},
		{localWrite, 2, -1, line("local write"), "[-1]"},
		{tableRead, 7, 8, line("table read"), "[8] with length 8"},
		{arrayRead, n - 1, n, line("array read"), "[700] with length 700"},
		{arrayRead, 0, -1 << 40, line("array read"), "[-1099511627776] with length 700"},
		{matrixRead, 0, 1, line("matrix read"), "[1] with length 1 on axis 1"},
		{explicit, 12, 13, line("panic"), `panic: 100% unlucky "13"`},
		{inMethod, 2, 0, line("method"), "divide by zero"},
		{inLoop, 2, 0, line("loop"), "divide by zero"},
		{inLibrary, 1, 0, check.Line(t, library, "in a library"), "divide by zero"},
		{emptyFirst, 1, 0, line("first"), "[0] with length 0"},
	} {
		t.Run(c.line, func(t *testing.T) {
			good := slices.Repeat([]int{c.good}, n)
			oneBad := slices.Clone(good)
			oneBad[n-43] = c.bad
			for _, xs := range [][]int{oneBad, slices.Repeat([]int{c.bad}, n)} {
				_, err := Risky(t.Context(), c.hazard, xs)
				check.Fault(t, err, "risky", c.line, c.text)
			}
			_, err := ScalarRisk(t.Context(), c.hazard, c.bad, good)
			check.Fault(t, err, "scalarRisk", c.line, c.text)

			// The device is still usable, and the fault is forgotten.
			got, err := Risky(t.Context(), c.hazard, good)
			check.OK(t, err)
			want, err := ScalarRisk(t.Context(), c.hazard, c.good, good)
			check.OK(t, err)
			check.Same(t, want, risk(c.hazard, c.good, arr.FromSlice(good)))
			check.Equal(t, got, slices.Repeat([]int{want}, n))
		})
	}
}

func TestTheCompilerAddsNoFault(t *testing.T) {
	got, err := Guarded(t.Context(), []int{0, 50, 0, -4}, 0, 0, 99)
	check.OK(t, err)
	check.Equal(t, got, []int{0, 52, 0, -29})

	got, err = Guarded(t.Context(), nil, 0, 5, 99)
	check.OK(t, err)
	check.Equal(t, got, nil)

	got, err = Guarded(t.Context(), []int{0, 2000}, 30, 2, 1)
	check.OK(t, err)
	check.Equal(t, got, []int{20, 4023})
}
