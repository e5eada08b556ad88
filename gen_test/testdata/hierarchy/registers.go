package hierarchy

import "github.com/gpugen/gpugen/rt/arr"

// The accumulators of these kernels would not fit in shared memory. Each thread reads only those that it wrote.

const sumsEach = 64

func ofBlock[T any](xs arr.Vec[T]) arr.Vec[T] { return arr.Force(arr.ToPush[arr.Block](xs)) }

func accumulated(xs arr.Vec[int32], piece, steps int) arr.Vec[[sumsEach]int32] {
	sums := ofBlock(arr.Generate(256, func(i int) [sumsEach]int32 { return [sumsEach]int32{int32(i + piece)} }))
	for s := range steps {
		tile := ofBlock(arr.Take(arr.Drop(xs, s*sumsEach), sumsEach))
		sums = ofBlock(arr.Map(sums, func(own [sumsEach]int32) [sumsEach]int32 {
			for k := range own {
				own[k] += tile.At(k)
			}
			return own
		}))
	}
	return sums
}

//gpugen:kernel block=256
func wideSums(xs arr.Vec[int32], steps int) arr.Push[arr.Grid, int32] {
	return arr.Distribute(2, func(piece int) arr.Push[arr.Block, int32] {
		sums := accumulated(xs, piece, steps)
		return arr.ThreadDistribute[arr.Block](256, func(thread int) arr.Push[arr.Thread, int32] {
			own := sums.At(thread)
			return arr.ToPush[arr.Thread](arr.Generate(sumsEach, func(k int) int32 { return own[k] }))
		})
	})
}

// manySums skips some steps, so its accumulators pass through a branch too.
//
//gpugen:kernel block=256
func manySums(xs arr.Vec[int32], steps int) arr.Push[arr.Grid, int32] {
	return arr.Distribute(2, func(piece int) arr.Push[arr.Block, int32] {
		sums := ofBlock(arr.Generate(256*sumsEach, func(i int) int32 { return int32(i + piece) }))
		for s := range steps {
			if s%3 == piece {
				continue
			}
			tile := ofBlock(arr.Take(arr.Drop(xs, s*sumsEach), sumsEach))
			sums = ofBlock(arr.MapIndexed(sums, func(i int, sum int32) int32 { return 3*sum + tile.At(i/256) }))
		}
		return arr.ToPush[arr.Block](sums)
	})
}
