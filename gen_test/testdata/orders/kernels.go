// Package orders tests sorts by compound keys and by comparisons, sorts of rows and segments, and selection.
package orders

import (
	"cmp"

	"github.com/gpugen/gpugen/rt/arr"
)

// A trade's key has a field that straddles two words, and one that does not count.
type trade struct {
	Key tradeKey
	ID  int32
}

type tradeKey struct {
	Open  bool
	Price float32
	_     int8
	Time  int64
}

//gpugen:kernel
func sortTrades(xs arr.Vec[trade]) arr.Vec[int32] {
	return arr.Map(arr.SortBy(xs, func(x trade) tradeKey { return x.Key }), func(x trade) int32 { return x.ID })
}

//gpugen:kernel
func bestTrades(xs arr.Vec[trade], k int) arr.Vec[trade] {
	return arr.TopK(xs, k, func(x trade) tradeKey { return x.Key })
}

// orderOfNames has a key that is too wide to move.
//
//gpugen:kernel
func orderOfNames(names arr.Vec[[9]int64]) arr.Vec[int] {
	return arr.SortBy(arr.Iota(names.Len()), names.At)
}

type hit struct {
	Score float32
	ID    int32
}

func hits(scores arr.Vec[float32]) arr.Vec[hit] {
	return arr.MapIndexed(scores, func(i int, score float32) hit { return hit{score, int32(i)} })
}

func scoreOf(h hit) float32 { return h.Score }

// sortHits compares by chance unless consistent is set.
//
//gpugen:kernel
func sortHits(scores arr.Vec[float32], consistent bool) arr.Vec[hit] {
	return arr.SortFunc(hits(scores), func(a, b hit) int {
		if consistent {
			return cmp.Compare(a.Score, b.Score)
		}
		return int((a.ID*40503 ^ b.ID) * 1103515245 >> 16)
	})
}

//gpugen:kernel
func sortSegments(scores arr.Vec[float32], offsets arr.Vec[int]) arr.Vec[hit] {
	return arr.SortSeg(hits(scores), offsets, scoreOf)
}

//gpugen:kernel
func sortRows(m arr.Mat[float32]) arr.Mat[float32] {
	return arr.FromRows(arr.Map(arr.Rows(m), arr.Sort))
}

// nearestToTotal compares by a value that each row computes for itself. Rows whose total is 7 compare by chance.
//
//gpugen:kernel
func nearestToTotal(m arr.Mat[int32]) arr.Mat[int32] {
	return arr.FromRows(arr.Map(arr.Rows(m), func(row arr.Vec[int32]) arr.Vec[int32] {
		total := arr.Sum(row)
		return arr.SortFunc(row, func(a, b int32) int {
			if total == 7 {
				return int((a*40503 ^ b) * 1103515245 >> 16)
			}
			return cmp.Compare(max(a-total, total-a), max(b-total, total-b))
		})
	}))
}

//gpugen:kernel
func topOfRows(m arr.Mat[float32], k int) arr.Mat[hit] {
	return arr.FromRows(arr.Map(arr.Rows(m), func(row arr.Vec[float32]) arr.Vec[hit] { return arr.TopK(hits(row), k, scoreOf) }))
}

//gpugen:kernel
func nth(xs arr.Vec[float64], n int) float64 { return arr.Nth(xs, n) }

//gpugen:kernel
func nthOfRows(m arr.Mat[int16], n int) arr.Vec[int16] {
	return arr.Map(arr.Rows(m), func(row arr.Vec[int16]) int16 { return arr.Nth(row, n) })
}

//gpugen:kernel
func nearest(db, queries arr.Mat[float32], k int) arr.Mat[hit] {
	return arr.FromRows(arr.Map(arr.Rows(queries), func(q arr.Vec[float32]) arr.Vec[hit] {
		return arr.TopK(hits(arr.Map(arr.Rows(db), func(row arr.Vec[float32]) float32 { return arr.Dot(row, q) })), k, scoreOf)
	}))
}

// medians has rows of many lengths, and some that never reach the selection.
//
//gpugen:kernel
func medians(xs arr.Vec[float32], offsets arr.Vec[int]) arr.Vec[float32] {
	return arr.Generate(offsets.Len()-1, func(s int) float32 {
		segment := arr.Slice(xs, offsets.At(s), offsets.At(s+1))
		if segment.Len() == 0 {
			return -1
		}
		return arr.Nth(segment, segment.Len()/2)
	})
}

// inThreads sorts five elements in registers, and up to a hundred in a loop.
//
//gpugen:kernel
func inThreads(m arr.Mat[float32], turns int) arr.Vec[[2]hit] {
	return arr.Map(arr.Rows(m), func(row arr.Vec[float32]) (found [2]hit) {
		found[0] = arr.Last(arr.TopK(arr.Take(hits(row), 5), 3, scoreOf))
		for turn := range turns {
			sorted := arr.SortBy(arr.Take(hits(row), 100), scoreOf)
			found[1].ID = 31*found[1].ID + sorted.At(turn%sorted.Len()).ID
		}
		return found
	})
}

// inLowestTerms never ends if it compares two zeros.
//
//gpugen:kernel
func inLowestTerms(xs arr.Vec[int32]) arr.Vec[int32] {
	return arr.SortFunc(xs, func(a, b int32) int {
		for a%2 == 0 && b%2 == 0 {
			a, b = a/2, b/2
		}
		return int(a - b)
	})
}
