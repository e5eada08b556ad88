// Package mixtures tests features in combination: each kernel takes a matrix and a number, and must agree with plain Go.
package mixtures

import "github.com/gpugen/gpugen/rt/arr"

type (
	vec = arr.Vec[int]
	mat = arr.Mat[int]
)

func sum(xs vec) int { return arr.Fold(xs, 0, arr.Add) }

// digest depends on every element and its place.
func digest(xs vec) int {
	return sum(arr.MapIndexed(xs, func(i, x int) int { return (2*i + 1) * x }))
}

func eachRow(m mat, f func(vec) vec) vec { return arr.Flatten(arr.FromRows(arr.Map(arr.Rows(m), f))) }

//gpugen:kernel
func scanOfScan(m mat, n int) vec {
	return eachRow(m, func(row vec) vec { return arr.ScanR(arr.ScanL1(row, arr.Max), n, arr.Add) })
}

//gpugen:kernel
func scanReadTwice(m mat, n int) vec {
	return eachRow(m, func(row vec) vec {
		sums, total := arr.ScanLTotal(row, n, arr.Add)
		return arr.ZipWith(sums, arr.Reverse(sums), func(a, b int) int { return 3*a - b + total })
	})
}

//gpugen:kernel
func foldAfterEarlyReturn(m mat, n int) vec {
	return arr.MapIndexed(arr.Rows(m), func(i int, row vec) int {
		if i == n || row.Len() == 0 {
			return -1
		}
		return arr.Fold1(row, arr.Min) + sum(row)
	})
}

//gpugen:kernel
func foldInLoopInThread(m mat, n int) vec {
	return arr.Map(arr.Rows(m), func(row vec) (total int) {
		for turn := range n {
			total += digest(arr.Drop(row, turn))
			//gpugen:ignore lazy-loop
			row = arr.Reverse(row)
		}
		return total
	})
}

//gpugen:kernel
func loopsBetweenFolds(m mat, n int) vec {
	return eachRow(m, func(row vec) vec {
		hash := sum(row)
		for i := range row.Len() {
			hash = 31*hash + row.At(i)
		}
		front := sum(arr.Take(row, hash&7+n))
		mixed := arr.Map(row, func(x int) int { return x ^ hash + front })
		least := arr.Fold(mixed, 0, arr.Min)
		return arr.Map(mixed, func(x int) int { return x - least })
	})
}

//gpugen:kernel
func foldOfFoldsOfFolds(m mat, n int) vec {
	rows := arr.Rows(m)
	return arr.Map(rows, func(a vec) int {
		return arr.Fold(arr.Map(rows, func(b vec) int { return sum(arr.ZipWith(a, b, arr.Mul)) }), n, arr.Max)
	})
}

//gpugen:kernel
func nestFeedsEverything(m mat, n int) vec {
	digests := arr.Map(arr.Rows(m), digest)
	slots := arr.Permute(arr.Replicate(3, n), digests, func(i int) (int, bool) { return i % 3, i != 1 }, arr.Add)
	odd := arr.Filter(digests, func(x int) bool { return x&1 == 1 })
	all := digest(slots) + digest(odd) + digest(arr.Sort(digests)) + sum(digests)
	return arr.Map(arr.ScanL1(digests, arr.Add), func(x int) int { return x + all })
}

//gpugen:kernel
func nestUsesDeviceScalar(m mat, n int) vec {
	top := arr.Fold(m, n, arr.Max)
	width := top&3 + 1
	return eachRow(m, func(row vec) vec {
		near := sum(arr.Map(arr.Take(row, width), func(x int) int { return top - x }))
		return arr.Map(row, func(x int) int { return x*near + sum(row) })
	})
}

//gpugen:kernel
func nestInHostLoop(m mat, n int) vec {
	for range n {
		m = arr.Transpose(arr.FromRows(arr.Map(arr.Rows(m), func(row vec) vec {
			least := arr.Fold(row, 0, arr.Min)
			return arr.ScanL1(arr.Map(row, func(x int) int { return x - least }), arr.Add)
		})))
	}
	return arr.Flatten(m)
}

//gpugen:kernel
func segmentsInThread(m mat, n int) vec {
	return eachRow(m, func(row vec) vec {
		offsets := arr.Generate(4, func(k int) int { return min(k*n, row.Len()) })
		scanned := arr.ScanSeg(row, offsets, arr.Add)
		return arr.Map(arr.FoldSeg(row, offsets, 1, arr.Add), func(x int) int { return x + digest(scanned) })
	})
}

//gpugen:kernel
func matricesInThread(m mat, n int) vec {
	return arr.Generate(n, func(k int) int {
		scaled := arr.Map(m, func(x int) int { return x * k })
		return digest(arr.FoldInner(arr.Transpose(arr.ScanR1(scaled, arr.Add)), k, arr.Max))
	})
}

//gpugen:kernel
func threadLoopCarriesArray(m mat, n int) vec {
	return arr.Map(arr.Rows(m), func(row vec) int {
		a, b := arr.Compute(arr.Take(row, 6)), arr.Compute(arr.Take(arr.Reverse(row), 6))
		for range n {
			prevA, prevB := a, b
			a, b = prevB, arr.Compute(arr.Generate(prevB.Len(), func(i int) int { return prevA.At(i) + 2*prevB.At(prevB.Len()-1-i) }))
		}
		return digest(a) - digest(b)
	})
}

//gpugen:kernel
func permuteKeepsItsDefaults(m mat, n int) vec {
	xs := arr.Compute(arr.Map(arr.Flatten(m), func(x int) int { return x + 1 }))
	for turn := range n {
		before := xs
		after := arr.Permute(before, before, func(i int) (int, bool) { return i / 2, i%3 != turn }, arr.Add)
		xs = arr.Compute(arr.ZipWith(after, arr.Reverse(before), arr.Add))
	}
	twice := arr.Scatter(xs, arr.Iota(min(n, xs.Len())), arr.Take(arr.Reverse(xs), n))
	return arr.Permute(twice, twice, func(i int) (int, bool) { return twice.Len() - 1 - i, true }, arr.Max)
}

//gpugen:kernel
func scalarsRoundHostLoop(m mat, n int) vec {
	xs, best, at := arr.Flatten(m), 0, -1
	for turn := range n {
		xs = arr.ScanL1(xs, arr.Max)
		if total := sum(arr.Drop(xs, turn)); total%3 != 0 {
			best, at = best+total, turn
		}
		if best%5 == 4 {
			break
		}
	}
	return arr.Generate(at+2, func(i int) int { return best + i })
}

//gpugen:kernel
func eitherSource(m mat, n int) vec {
	xs, op := arr.Flatten(m), arr.Add[int]
	if sum(xs)&1 == 0 {
		xs, op = arr.Iota(n), arr.Max[int]
	} else if n > 2 {
		xs = arr.Sort(xs)
	}
	return arr.Stencil(arr.ScanL(xs, n, op), arr.Mirror, func(w arr.Window[int, int]) int { return w.At(-2) + 3*w.At(1) })
}

//gpugen:kernel
func stencilOfNest(m mat, n int) vec {
	sums := arr.Map(arr.Rows(m), digest)
	return arr.Stencil(sums, arr.Constant[int](sum(sums)), func(w arr.Window[int, int]) int {
		return w.At(-1) + sum(arr.Map(arr.Iota(n), func(k int) int { return k * w.At(1) }))
	})
}

//gpugen:kernel
func expandRows(m mat, n int) vec {
	return arr.Expand(arr.Rows(m), func(row vec) int { return min(sum(row)&3+n, row.Len()) }, func(row vec, j int) int {
		return row.At(j) + digest(row)
	})
}

//gpugen:kernel
func sortByFold(m mat, n int) vec {
	order := arr.SortBy(arr.Iota(m.Shape()[0]), func(i int) int { return sum(arr.Rows(m).At(i)) % (n + 2) })
	yes, no := arr.Partition(order, func(i int) bool { return digest(arr.Rows(m).At(i)) > n })
	return arr.Force(arr.Append(arr.ToPush[arr.Grid](no), arr.ToPush[arr.Grid](yes)))
}

//gpugen:kernel
func forceOnTheHost(m mat, n int) vec {
	few := arr.Take(arr.Flatten(m), 40)
	a := arr.Force(arr.ToPush[arr.Thread](few))
	b := arr.Force(arr.ToPush[arr.Warp](arr.Reverse(a)))
	c := arr.Force(arr.ToPush[arr.Block](arr.ScanL(b, n, arr.Add)))
	return arr.Force(arr.SeqDistribute(n, func(k int) arr.Push[arr.Grid, int] {
		return arr.ToPush[arr.Grid](arr.Map(c, func(x int) int { return x + k }))
	}))
}
