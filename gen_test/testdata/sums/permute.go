package sums

import "github.com/gpugen/gpugen/rt/arr"

// A spread says where a permute's n elements go: in turn to the given number of bins, which are stride slots apart.
type spread struct{ n, bins, stride int }

// permuteEach returns the bins alone.
func permuteEach[T any](s spread, x T, op func(T, T) T) arr.Vec[T] {
	var zero T
	slots := arr.Permute(arr.Replicate(s.bins*s.stride, zero), arr.Replicate(s.n, x), func(i int) (int, bool) { return i % s.bins * s.stride, true }, op)
	return arr.EveryNth(slots, s.stride, 0)
}

//gpugen:kernel
func binFloats(s spread, x float32) arr.Vec[float32] { return permuteEach(s, x, arr.Add) }

//gpugen:kernel
func binComplex(s spread, x float32) arr.Vec[complex64] {
	return permuteEach(s, complex(x, -x), arr.Add)
}

// tally has a hardware atomic for each field.
type tally struct {
	sum   float32
	count int
}

//gpugen:kernel
func binTallies(s spread, x float32) arr.Vec[tally] {
	return permuteEach(s, tally{x, 1}, func(a, b tally) tally { return tally{a.sum + b.sum, a.count + b.count} })
}

// binMoments has a field that takes a compare-and-swap.
//
//gpugen:kernel
func binMoments(s spread, x float32) arr.Vec[moments] {
	return permuteEach(s, momentsOf(x), moments.merge)
}

// leader sums the values of the greatest rank. Its fields depend on each other, so it takes locks.
type leader struct {
	rank int32
	sum  float32
}

func (a leader) merge(b leader) leader {
	switch {
	case a.rank > b.rank:
		return a
	case a.rank < b.rank:
		return b
	}
	return leader{a.rank, a.sum + b.sum}
}

//gpugen:kernel
func binLeaders(s spread, x float32) arr.Vec[leader] {
	return permuteEach(s, leader{1, x}, leader.merge)
}

// lateFavourite first fills any cache with other slots, and then sends every other element to slot 0.
//
//gpugen:kernel
func lateFavourite(periods, slots int, x float32) float32 {
	const period, others = 1 << 15, 1 << 14
	target := func(i int) (int, bool) {
		if i%2 == 0 && i%period >= others {
			return 0, true
		}
		return 1 + i%(slots-1), true
	}
	return arr.First(arr.Permute(arr.Replicate(slots, float32(0)), arr.Replicate(periods*period, x), target, arr.Add))
}
