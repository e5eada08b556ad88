package stencils

import (
	"embed"
	"slices"
	"testing"

	"github.com/gpugen/gpugen/rt/arr"
	"github.com/gpugen/gpugen/suites/algebra"
	"github.com/gpugen/gpugen/suites/check"
)

//go:embed stencils.go
var sources embed.FS

var edges = []edge{clamp, mirror, wrap, zero, constant, own}

func (e edge) String() string {
	return [...]string{"clamp", "mirror", "wrap", "zero", "constant", "own"}[e]
}

// fold brings a coordinate into an axis of length n, a step at a time.
func (e edge) fold(at, n int) int {
	for at < 0 || at >= n {
		switch {
		case e == wrap && at < 0:
			at += n
		case e == wrap:
			at -= n
		case e == mirror && n > 1 && at < 0:
			at = -at
		case e == mirror && n > 1:
			at = 2*(n-1) - at
		default:
			at = max(0, min(at, n-1))
		}
	}
	return at
}

// read returns the element at an index that may lie outside the array.
func (e edge) read(data []int32, shape, index []int) int32 {
	flat, outside := 0, false
	for axis, n := range shape {
		flat = flat*n + e.fold(index[axis], n)
		outside = outside || index[axis] < 0 || index[axis] >= n
	}
	switch {
	case outside && e == zero:
		return 0
	case outside && e == constant:
		return constantValue
	case outside && e == own:
		return int32(index[0]+7*index[len(index)-1]) - data[flat]
	}
	return data[flat]
}

func components[I arr.Index](i I) []int {
	return check.Table(arr.Rank[I](), func(k int) int { return arr.Axis(i, k) })
}

func hashByLoop[I arr.Index](xs arr.Dense[I, int32], e edge, offsets []I) []int32 {
	shape := components(xs.Shape)
	index, want := make([]int, len(shape)), make([]int32, len(xs.Data))
	for _, offset := range offsets {
		steps := components(offset)
		for k := range want {
			for axis, rest := len(shape)-1, k; axis >= 0; axis-- {
				index[axis], rest = rest%shape[axis]+steps[axis], rest/shape[axis]
			}
			want[k] = 31*want[k] + e.read(xs.Data, shape, index)
		}
	}
	return want
}

func noise(k int) int32 { return int32(check.Noise(k)) }

func lineTest(e edge) func(*testing.T, int) {
	return func(t *testing.T, n int) {
		xs := check.Array(n, noise)
		got, err := Line(t.Context(), xs.Data, e)
		check.OK(t, err)
		check.Equal(t, got, hashByLoop(xs, e, lineOffsets[:]))
	}
}

func planeTest(e edge) func(*testing.T, arr.Ix2) {
	return func(t *testing.T, shape arr.Ix2) {
		xs := check.Array(shape, noise)
		got, err := Plane(t.Context(), xs, e)
		check.OK(t, err)
		check.Dense(t, got, shape, hashByLoop(xs, e, planeOffsets[:]))
	}
}

func testCube(t *testing.T, shape arr.Ix3) {
	xs := check.Array(shape, noise)
	got, err := Cube(t.Context(), xs)
	check.OK(t, err)
	check.Dense(t, got, shape, hashByLoop(xs, mirror, cubeOffsets[:]))
}

var planeShapes = []arr.Ix2{{0, 4}, {4, 0}, {1, 1}, {1, 9}, {9, 1}, {2, 2}, {4, 6}, {33, 31}, {21, 128}, {19, 257}}

func TestEveryBoundary(t *testing.T) {
	check.Each(t, edges, func(t *testing.T, e edge) {
		check.Each(t, []int{0, 1, 2, 3, 9, 5003}, lineTest(e))
		check.Each(t, planeShapes, planeTest(e))
	})
}

func TestRank1(t *testing.T) { check.Each(t, check.Lengths(), lineTest(mirror)) }

func TestRank2(t *testing.T) {
	// The first has more rows than the second axis of a CUDA grid can count.
	check.Each(t, []arr.Ix2{{70001, 2}, {2, 70001}, {check.Long() / 4000, 1000}}, planeTest(wrap))
}

func TestRank3(t *testing.T) {
	check.Each(t, []arr.Ix3{{0, 2, 2}, {1, 1, 1}, {2, 2, 2}, {40, 1, 3}, {13, 14, 35}, {11, 9, 128}}, testCube)
}

func TestRank4(t *testing.T) {
	check.Each(t, []arr.Ix4{{2, 0, 2, 2}, {1, 1, 1, 1}, {2, 3, 4, 5}, {10, 5, 11, 68}}, func(t *testing.T, shape arr.Ix4) {
		xs := check.Array(shape, noise)
		got, err := Four(t.Context(), xs)
		check.OK(t, err)
		check.Dense(t, got, shape, hashByLoop(xs, wrap, fourOffsets[:]))
	})
}

func TestVersions(t *testing.T) {
	check.Versions(t, []check.Sizes{
		{"packed_width": 0, "lanes": 1}, {"packed_width": 0, "lanes": 64}, {"packed_width": 1 << 30, "lanes": 8},
	}, func(t *testing.T) {
		check.Each(t, []int{40, 9001}, lineTest(own))
		check.Each(t, []arr.Ix2{{20, 12}, {21, 128}, {19, 257}}, planeTest(own))
		testCube(t, arr.Ix3{11, 9, 32})
	})
}

func TestInPlaceAndUnaligned(t *testing.T) {
	s := check.Stream(t)
	xs := check.Array(20011, noise)
	want := hashByLoop(xs, clamp, lineOffsets[:])
	check.Each(t, []int{0, 1, 2}, func(t *testing.T, skew int) {
		view, other := check.View(t, s, xs.Data, skew), check.View(t, s, xs.Data, 1)
		check.OK(t, LineInto(t.Context(), s, other, view, clamp))
		check.Equal(t, check.Download(t, other), want)
		check.OK(t, LineInto(t.Context(), s, view, view, clamp))
		check.Equal(t, check.Download(t, view), want)
	})
}

func TestFusedBlurOfBytes(t *testing.T) {
	check.Each(t, planeShapes, func(t *testing.T, shape arr.Ix2) {
		xs := check.Array(shape, func(k int) uint8 { return uint8(check.Noise(k)) })
		got, err := Blur(t.Context(), xs)
		check.OK(t, err)
		check.Dense(t, got, shape, check.Table(len(xs.Data), func(k int) uint8 {
			sum := 0
			for tap := range 25 {
				y, x := clamp.fold(k/shape[1]+tap/5-2, shape[0]), clamp.fold(k%shape[1]+tap%5-2, shape[1])
				sum += int(xs.Data[y*shape[1]+x])
			}
			return uint8(sum / 25)
		}))
	})
}

func TestDirectionAndRadiusBeyondTheData(t *testing.T) {
	next, _, err := NextAndSum(t.Context(), []float32{10, 20, 30})
	check.OK(t, err)
	check.Equal(t, next, []float32{20, 30, 0})

	_, sums, err := NextAndSum(t.Context(), []float32{1, 2})
	check.OK(t, err)
	check.Equal(t, sums, [][2]float32{{11, 10}, {10, 11}})
}

func TestStencil2KeepsEachArraysOwnEdge(t *testing.T) {
	check.Each(t, []arr.Ix2{{1, 1}, {3, 0}, {20, 128}, {23, 70}, {20, 75}}, func(t *testing.T, shape arr.Ix2) {
		xs, ys := check.Array(shape, algebra.AffineAt), check.Array(shape, noise)
		x := func(r, c int) algebra.Affine {
			if r < 0 || c >= xs.Shape[1] {
				return algebra.Seed()
			}
			return xs.Data[r*xs.Shape[1]+c]
		}
		rows, columns := shape[0], shape[1]
		got, err := TwoInputs(t.Context(), xs, ys)
		check.OK(t, err)
		check.Dense(t, got, arr.Ix2{rows, columns}, check.Table(rows*columns, func(k int) algebra.Affine {
			r, c := k/columns, k%columns
			f := algebra.Then(x(r-1, c), x(r, c+2))
			f.B += uint32(wrap.read(ys.Data, ys.Shape[:], []int{r + 1, c + 1}) + int32(3*r+c))
			return f
		}))
	})
}

func TestFaults(t *testing.T) {
	const n = 5003
	xs := slices.Repeat([]int32{4}, n)
	got, err := Inside(t.Context(), xs, n-1)
	check.OK(t, err)
	check.Equal(t, got, append(slices.Repeat([]int32{25}, n-1), -1))

	_, err = Inside(t.Context(), xs, n)
	check.Fault(t, err, check.Line(t, sources, "boundary"), "[5003] with length 5003")

	xs[n/2] = 0
	_, err = Inside(t.Context(), xs, n-1)
	check.Fault(t, err, check.Line(t, sources, "window"), "divide by zero")
}
