package moves

import (
	"github.com/gpugen/gpugen/rt/arr"
	"github.com/gpugen/gpugen/suites/algebra"
)

// skip is the target of an element that goes nowhere.
const skip = -100

func combine[T any](defaults, xs arr.Vec[T], targets arr.Vec[int], op func(T, T) T) arr.Vec[T] {
	target := func(i int) (int, bool) { return targets.At(i), targets.At(i) != skip }
	return arr.Permute(defaults, xs, target, op) // fault: target
}

//gpugen:kernel
func addInt32(defaults, xs arr.Vec[int32], targets arr.Vec[int]) arr.Vec[int32] {
	return combine(defaults, xs, targets, arr.Add)
}

//gpugen:kernel
func addInt8(defaults, xs arr.Vec[int8], targets arr.Vec[int]) arr.Vec[int8] {
	return combine(defaults, xs, targets, arr.Add)
}

//gpugen:kernel
func addInt16(defaults, xs arr.Vec[int16], targets arr.Vec[int]) arr.Vec[int16] {
	return combine(defaults, xs, targets, arr.Add)
}

//gpugen:kernel
func multiplyFloats(defaults, xs arr.Vec[float32], targets arr.Vec[int]) arr.Vec[float32] {
	return combine(defaults, xs, targets, arr.Mul)
}

// twoLeast is too wide for one atomic, and its fields depend on each other.
type twoLeast struct{ first, second float64 }

func (a twoLeast) merge(b twoLeast) twoLeast {
	if b.first < 0 {
		panic("negative value") // fault: operator
	}
	return twoLeast{min(a.first, b.first), min(max(a.first, b.first), a.second, b.second)}
}

//gpugen:kernel
func keepTwoLeast(defaults, xs arr.Vec[twoLeast], targets arr.Vec[int]) arr.Vec[twoLeast] {
	return combine(defaults, xs, targets, twoLeast.merge)
}

// A score takes locks, and its sum rounds.
type score struct {
	count  int64
	sum    float64
	newest int32
	best   float32
}

func (a score) merge(b score) score {
	if b.best > a.best || b.best == a.best && b.newest > a.newest {
		a.best, a.newest = b.best, b.newest
	}
	return score{a.count + b.count, a.sum + b.sum, a.newest, a.best}
}

//gpugen:kernel
func keepBest(defaults, xs arr.Vec[score], targets arr.Vec[int]) arr.Vec[score] {
	return combine(defaults, xs, targets, score.merge)
}

// A cluster's fields combine one by one, each with an atomic of its own.
type cluster struct {
	sums            [8]float32
	least, greatest int32
	seen            uint64
}

func (c cluster) merge(d cluster) cluster {
	for i, s := range d.sums {
		c.sums[i] += s
	}
	return cluster{c.sums, min(c.least, d.least), max(c.greatest, d.greatest), c.seen | d.seen}
}

//gpugen:kernel
func mergeClusters(defaults, xs arr.Vec[cluster], targets arr.Vec[int]) arr.Vec[cluster] {
	return combine(defaults, xs, targets, cluster.merge)
}

// pool keeps the greatest value of each 2 by 3 patch of all planes, over defaults that are computed.
//
//gpugen:kernel
func pool(xs arr.Cube[float64], shape arr.Ix2) arr.Mat[float64] {
	patch := func(i arr.Ix3) (arr.Ix2, bool) { return arr.Ix2{i[1] / 2, i[2] / 3}, true }
	return arr.Permute(arr.Replicate(shape, -1000.0), xs, patch, arr.Max) // fault: patch
}

//gpugen:kernel
func scatter(defaults arr.Vec[algebra.Mixed], indices arr.Vec[int], xs arr.Vec[algebra.Mixed]) arr.Vec[algebra.Mixed] {
	return arr.Scatter(defaults, indices, xs) // fault: index
}

//gpugen:kernel
func plot(canvas arr.Mat[uint8], at arr.Vec[arr.Ix2], ink arr.Vec[uint8]) arr.Mat[uint8] {
	return arr.Scatter(canvas, at, ink) // fault: pixel
}

//gpugen:kernel
func scatterOne(at int) arr.Vec[int] {
	return arr.Scatter(arr.Singleton(5), arr.Singleton(at), arr.Singleton(9)) // fault: one
}

//gpugen:kernel
func countBytes(xs arr.Mat[uint8]) arr.Vec[int] { return arr.Histogram(256, xs) }

//gpugen:kernel
func count(bins int, xs arr.Vec[int32]) arr.Vec[int] {
	return arr.Histogram(bins, xs) // fault: bin
}
