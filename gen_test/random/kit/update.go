package kit

import "github.com/gpugen/gpugen/rt/arr"

// Corner returns at most the first n elements of xs on each axis.
func Corner[I arr.Index, T any](xs arr.Pull[I, T], n int) arr.Pull[I, T] {
	return arr.Generate(arr.IndexOf[I](func(k int) int { return min(arr.Axis(xs.Shape(), k), n) }), xs.At)
}

// Patch is arr.Update for any index and any block, which it moves and cuts until it fits.
func Patch[I arr.Index, T any](xs arr.Pull[I, T], at I, part arr.Pull[I, T]) arr.Pull[I, T] {
	part, _ = arr.Common(part, xs)
	places := arr.IndexOf[I](func(k int) int { return arr.Axis(xs.Shape(), k) - arr.Axis(part.Shape(), k) + 1 })
	return arr.Update(xs, Inside(at, places), part)
}

// Spot returns the index whose components are all i.
func Spot[I arr.Index](i int) I { return arr.IndexOf[I](func(int) int { return i }) }

// Poke scatters over up to n places of xs. Each gets the element of from that is shift further on.
func Poke[I arr.Index, T any](xs, from arr.Pull[I, T], n, shift int) arr.Pull[I, T] {
	places := arr.Generate(min(n, xs.Len()), func(i int) I { return Inside(Spot[I](3*i+shift), xs.Shape()) })
	return arr.Scatter(xs, places, arr.Map(places, func(at I) T {
		return At(from, arr.IndexOf[I](func(k int) int { return arr.Axis(at, k) + shift }))
	}))
}

// Bump combines up to n elements of from into xs.
func Bump[I arr.Index, T any](xs, from arr.Pull[I, T], n, shift int, op func(T, T) T) arr.Pull[I, T] {
	return arr.Permute(xs, arr.Take(arr.Flatten(from), n), func(i int) (at I, ok bool) {
		if xs.Len() == 0 {
			return at, false
		}
		return Inside(Spot[I](i/2+shift), xs.Shape()), true
	}, op)
}
