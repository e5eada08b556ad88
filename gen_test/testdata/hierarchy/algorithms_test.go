package hierarchy

import (
	"embed"
	"slices"
	"testing"

	"github.com/gpugen/gpugen/rt/arr"
	"github.com/gpugen/gpugen/suites/algebra"
	"github.com/gpugen/gpugen/suites/check"
)

//go:embed algorithms.go push.go nested.go rows.go rowscans.go
var sources embed.FS

// pieceCounts ends with more pieces than the emulator keeps blocks resident.
var pieceCounts = []int{0, 1, 2, 67}

func sumOf(xs []int32) int32 { return check.FoldLeft(xs, 0, func(a, b int32) int32 { return a + b }) }

func inclusive(xs []affine) []affine { return check.ScanLeft(xs, algebra.Identity(), algebra.Then)[1:] }

func TestHalvingTreeSum(t *testing.T) {
	check.Each(t, pieceCounts, func(t *testing.T, pieces int) {
		xs := check.Table(pieces*treePiece, check.Small[int32])
		got, err := TreeSums(t.Context(), xs)
		check.OK(t, err)
		check.Equal(t, got, check.PerRow(xs, pieces, func(piece []int32) []int32 { return []int32{sumOf(piece)} }))
	})
	_, err := TreeSums(t.Context(), make([]int32, 700))
	check.Fault(t, err, check.Line(t, sources, "remainder"), "700 elements into pieces of 512")
}

func TestTunable(t *testing.T) {
	xs := check.Table(20011, check.Small[int32])
	expect := func(t *testing.T, piece, padding int) {
		sum, gotPiece, gotPadding, err := TunedSum(t.Context(), xs)
		check.OK(t, err)
		check.Same(t, sum, sumOf(xs))
		check.Same(t, [2]int{gotPiece, gotPadding}, [2]int{piece, padding})
	}
	expect(t, 128, 1)
	if !check.Device(t).IsGPU() {
		return
	}
	for _, piece := range []int{32, 2048} {
		check.Versions(t, []check.Sizes{{"piece": piece, "padding": 3}}, func(t *testing.T) { expect(t, piece, 3) })
	}
}

func TestSklanskyScan(t *testing.T) {
	check.Each(t, pieceCounts, func(t *testing.T, pieces int) {
		xs := check.Table(pieces<<scanDepth, algebra.AffineAt)
		got, err := SklanskyScans(t.Context(), xs)
		check.OK(t, err)
		check.Equal(t, got, check.PerRow(xs, pieces, inclusive))
	})
}

func TestBitonicSort(t *testing.T) {
	check.Each(t, pieceCounts, func(t *testing.T, pieces int) {
		xs := check.Table(pieces*sortPiece, func(i int) uint16 { return uint16(check.Noise(i)) })
		got, err := BitonicSorts(t.Context(), xs)
		check.OK(t, err)
		check.Equal(t, got, check.PerRow(xs, pieces, func(piece []uint16) []uint16 { return slices.Sorted(slices.Values(piece)) }))
	})
}

func testMatrixProducts(t *testing.T, dims [3]int) {
	rows, inner, columns := dims[0], dims[1], dims[2]
	a := check.Array(arr.Ix2{rows, inner}, check.Small[float32])
	b := check.Array(arr.Ix2{inner, columns}, func(k int) float32 { return check.Small[float32](-k) })
	want := check.Table(rows*columns, func(k int) (sum float32) {
		for j := range inner {
			sum += a.Data[k/columns*inner+j] * b.Data[j*columns+k%columns]
		}
		return sum
	})
	tiled, err := MatrixProduct(t.Context(), a, b)
	check.OK(t, err)
	check.Dense(t, tiled, arr.Ix2{rows, columns}, want)
	plain, err := PlainProduct(t.Context(), a, b)
	check.OK(t, err)
	check.Dense(t, plain, arr.Ix2{rows, columns}, want)
}

func TestMatrixProducts(t *testing.T) {
	check.Each(t, [][3]int{{0, 3, 2}, {2, 0, 3}, {1, 1, 1}, {16, 16, 16}, {33, 47, 18}, {2, 700, 3}}, testMatrixProducts)
}
