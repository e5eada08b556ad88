// Package pull tests the functions that build pull arrays, at every rank.
package pull

import "github.com/gpugen/gpugen/rt/arr"

// A probe is what the element-wise functions give at one index.
type probe[I arr.Index] struct {
	generated, mirrored        I
	replicated, mapped         int32
	indexed, zipped, zipped3   int32
	first, second, third       int32
	gathered, moved, reshaped  int32
	flattened, stored, counted int32
}

func mirror[I arr.Index](i, shape I) I {
	return arr.IndexOf[I](func(k int) int { return arr.Axis(shape, k) - 1 - arr.Axis(i, k) })
}

// probeAll covers the extent that xs and ys have in common.
func probeAll[I arr.Index](xs, ys arr.Pull[I, int32], fill int32) arr.Pull[I, probe[I]] {
	triple := func(x int32) int32 { return 3 * x }
	opposite := func(i I) I { return mirror(i, xs.Shape()) }
	generated := arr.Generate(xs.Shape(), func(i I) I { return i })
	replicated := arr.Replicate(xs.Shape(), fill)
	mapped := arr.Map(ys, triple)
	indexed := arr.MapIndexed(ys, func(i I, y int32) int32 { return y + int32(arr.Axis(i, 0)) })
	left, right := arr.Common(xs, ys)
	fills, triples := arr.Common(replicated, mapped)
	zipped := arr.ZipWith(left, right, func(x, y int32) int32 { return x - y })
	zipped3 := arr.ZipWith3(left, right, fills, func(x, y, z int32) int32 { return x*z + y })
	first, second := arr.Unzip(arr.Zip(left, right))
	_, _, third := arr.Unzip3(arr.Zip3(left, right, triples))
	gathered := arr.Backpermute(xs, xs.Shape(), opposite)
	moved := arr.Transform(xs, xs.Shape(), opposite, triple)
	reshaped := arr.Reshape(arr.Iota(ys.Len()), ys.Shape())
	flattened := arr.Reshape(arr.Reverse(arr.Flatten(ys)), ys.Shape())
	stored := arr.Compute(zipped)
	return arr.Generate(zipped.Shape(), func(i I) probe[I] {
		return probe[I]{
			generated.At(i), opposite(i), replicated.At(i), mapped.At(i), indexed.At(i), zipped.At(i), zipped3.At(i),
			first.At(i), second.At(i), third.At(i), gathered.At(i), moved.At(i), int32(reshaped.At(i)),
			flattened.At(i), stored.At(i), int32(first.Len()),
		}
	})
}

//gpugen:kernel
func probe1(xs, ys arr.Vec[int32], fill int32) arr.Vec[probe[int]] { return probeAll(xs, ys, fill) }

//gpugen:kernel
func probe2(xs, ys arr.Mat[int32], fill int32) arr.Mat[probe[arr.Ix2]] { return probeAll(xs, ys, fill) }

//gpugen:kernel
func probe3(xs, ys arr.Cube[int32], fill int32) arr.Cube[probe[arr.Ix3]] {
	return probeAll(xs, ys, fill)
}

//gpugen:kernel
func probe4(xs, ys arr.Pull[arr.Ix4, int32], fill int32) arr.Pull[arr.Ix4, probe[arr.Ix4]] {
	return probeAll(xs, ys, fill)
}

//gpugen:kernel
func regroup(xs arr.Cube[int32], shape arr.Ix4) (arr.Pull[arr.Ix4, int32], arr.Ix3) {
	regrouped := arr.Reshape(arr.Transpose(xs), shape) // fault: reshape
	return regrouped, regrouped.Shape().Outer()
}

//gpugen:kernel
func gather(xs arr.Mat[int32], at arr.Vec[arr.Ix2]) arr.Vec[int32] {
	return arr.Backpermute(xs, at.Len(), func(k int) arr.Ix2 { return at.At(k) }) // fault: gather
}

//gpugen:kernel
func coordinates(shape arr.Ix2) arr.Mat[int32] {
	return arr.Generate(shape, func(i arr.Ix2) int32 { return int32(7*i[0] + i[1]) }) // fault: shape
}

// A cut chooses a function of vectors at run time.
type cut uint8

const (
	reverse cut = iota
	take
	drop
	swapAt
	swapHalves
	evens
	odds
	oddsMinusEvens
	everyNth
	swapPairs
	padTo
	ends
	reverseQuarters
	nestedViews
)

func backToFront(front, back arr.Vec[int32]) arr.Vec[int32] {
	return arr.Generate(front.Len()+back.Len(), func(i int) int32 {
		if i < back.Len() {
			return back.At(i)
		}
		return front.At(i - back.Len())
	})
}

//gpugen:kernel
func rearrange(c cut, xs arr.Vec[int32], n int) arr.Vec[int32] {
	switch c {
	case reverse:
		return arr.Reverse(xs)
	case take:
		return arr.Take(xs, n)
	case drop:
		return arr.Drop(xs, n)
	case swapAt:
		return backToFront(arr.SplitAt(xs, n))
	case swapHalves:
		return backToFront(arr.Halve(xs))
	case evens:
		return arr.Evens(xs)
	case odds:
		return arr.Odds(xs)
	case oddsMinusEvens:
		e, o := arr.Common(arr.EvenOdds(xs))
		return arr.ZipWith(o, e, func(a, b int32) int32 { return a - b })
	case everyNth:
		return arr.EveryNth(xs, n, 2) // fault: step
	case swapPairs:
		return arr.Unpairs(arr.Map(arr.Pairs(xs), func(p arr.Pair[int32, int32]) arr.Pair[int32, int32] {
			return arr.Pair[int32, int32]{First: p.Second, Second: p.First}
		}))
	case padTo:
		return arr.PadTo(xs, n, -1)
	case ends:
		return arr.Singleton(arr.First(xs) - arr.Last(xs)) // fault: ends
	case reverseQuarters:
		return arr.BinSplit(xs, 2, arr.Reverse) // fault: quarters
	}
	return arr.Take(arr.Odds(arr.Reverse(arr.Drop(xs, 1))), n)
}

//gpugen:kernel
func pieces(xs arr.Vec[int32], n int) (adjacent, strided arr.Mat[int32]) {
	return arr.FromRows(arr.SplitUp(xs, n)), arr.FromRows(arr.Coalesce(xs, n)) // fault: pieces
}

//gpugen:kernel
func reverseRows(m arr.Mat[int32]) (arr.Mat[int32], arr.Vec[int32]) {
	rows := arr.Rows(m)
	return arr.FromRows(arr.Map(rows, arr.Reverse)), arr.Map(rows, func(row arr.Vec[int32]) int32 { return int32(row.Len()) })
}

// churn keeps a hundred float64 values live.
func churn(x float64) (sum float64) {
	var live [100]float64
	for i := range live {
		live[i] = x + float64(i)
	}
	for range int(x) % 3 {
		for i := range live {
			live[i] += live[(i+37)%100]
		}
	}
	for _, v := range live {
		sum += v
	}
	return sum
}

//gpugen:kernel block=1024
func hungry(xs arr.Vec[float64]) arr.Vec[float64] { return arr.Map(xs, churn) }

//gpugen:kernel block=45
func oddBlock(xs arr.Vec[uint8]) arr.Vec[uint16] {
	return arr.Map(xs, func(x uint8) uint16 { return uint16(x) * 257 })
}
