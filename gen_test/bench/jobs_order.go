//go:build bench

package bench

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"github.com/gpugen/gpugen/gen_test/bench/kernels"
	"github.com/gpugen/gpugen/rt"
	"github.com/gpugen/gpugen/rt/arr"
)

func orderJobs() []Job {
	tickDims := fixed([]int{1 << 26, 5000}, []int{5001, 7})
	return []Job{
		{
			Name: "argsort", Task: "argsort", Dims: fixed([]int{1 << 26}, []int{5001}), Goal: Goal{Eager, 1},
			prepare: func(w *workspace, d []int) trial {
				out := alloc[int](w, d[0])
				return unary(w, kernels.ArgsortInto, out, w.units(d[0], 0), numbers(out))
			},
			want: func(d []int) Answer {
				at := unitsByRank(0, d[0], positions(d[0]))
				return pointwise(d[0], func(rank int) float64 { return float64(at[rank]) })
			},
		}, {
			Name: "multikey_sort", Task: "multikey_sort", Dims: tickDims, Goal: Goal{Eager, 1.5},
			prepare: func(w *workspace, d []int) trial {
				out := alloc[kernels.Tick](w, d[0])
				return unary(w, kernels.BySymbolAndTimeInto, out, w.ticks(d), sampled(out, tickFields))
			},
			want: func(d []int) Answer {
				at := ticksOf(d, func(a, b kernels.Tick) int { return cmp.Compare(a.Time, b.Time) }).byRank(positions(d[0]))
				return pointwiseFields(d[0], func(rank int) []float64 { return tickFields(kernels.TickAt(at[rank], d[1])) })
			},
		}, {
			Name: "quartiles", Task: "quartiles", Dims: tickDims, Goal: Goal{Eager, 1.5},
			prepare: func(w *workspace, d []int) trial {
				out := alloc[kernels.Quartiles](w, d[1])
				return unary(w, kernels.PriceQuartilesInto, out, w.ticks(d), sampled(out, func(q kernels.Quartiles) []float64 {
					return []float64{float64(q.Symbol), float64(q.Lower), float64(q.Median), float64(q.Upper)}
				}))
			},
			want: wantQuartiles,
		},
		topJob("top_10", 10, 0.45),
		topJob("top_1000", 1000, 0.22),
		{
			Name: "median", Task: "median", Dims: fixed([]int{1 << 26}, []int{5001}), Goal: Goal{Eager, 1},
			prepare: func(w *workspace, d []int) trial {
				out := allocScalar[float32](w)
				return unary(w, kernels.MedianInto, out, w.units(d[0], 0), scalar(out, oneField))
			},
			want: func(d []int) Answer { return scalars(unit(unitsByRank(0, d[0], []int{d[0] / 2})[d[0]/2], 0)) },
		}, {
			Name: "knn_one", Task: "knn_one", Dims: fixed([]int{1 << 20, 128, 10}, []int{501, 12, 10}), Goal: Goal{Eager, 1.3}, margin: rounding,
			prepare: func(w *workspace, d []int) trial {
				db, query, out := w.matrix(d[0], d[1]), w.units(d[1], 1), alloc[kernels.Hit](w, d[2])
				return trial{func() error { return kernels.NearestRowsInto(w.ctx, w.stream, out, db, query, d[2]) }, []result{sampled(out, scoreField)}}
			},
			want: func(d []int) Answer { return wantNearest(d, 0) },
		}, {
			Name: "knn_batch", Task: "knn_batch", Dims: fixed([]int{1 << 20, 128, 10, 256}, []int{501, 12, 10, 5}), Goal: Goal{Eager, 1.5}, margin: rounding,
			prepare: prepareNearestOfEach,
			want:    func(d []int) Answer { return append(wantNearest(d, 0), wantNearest(d, d[3]-1)...) },
		},
		rowSortJob("sort_rows_32", 32),
		rowSortJob("sort_rows_1K", 1<<10),
		rowSortJob("sort_rows_64K", 1<<16),
		{
			Name: "sort_skewed", Task: "sort_segments", Dims: fixed([]int{1 << 24, powerLaw}, []int{5001, powerLaw}), Goal: Goal{CUB, 1},
			prepare: func(w *workspace, d []int) trial {
				offsets, _ := w.offsets(d[0], powerLaw)
				xs, out := w.units(d[0], 0), alloc[float32](w, d[0])
				return trial{func() error { return kernels.SortEachSegmentInto(w.ctx, w.stream, out, xs, offsets) }, []result{numbers(out)}}
			},
			want: func(d []int) Answer {
				offsets := powerLawOffsets(d[0])
				return wantSortedSegments(d[0], func(i int) (from, to int) {
					next, _ := slices.BinarySearch(offsets, int32(i+1))
					return int(offsets[next-1]), int(offsets[next])
				})
			},
		},
	}
}

func topJob(name string, k int, goal float64) Job {
	return Job{
		Name: name, Task: "top", Dims: fixed([]int{1 << 26, k}, []int{5001, k}), Goal: Goal{Copy, goal},
		prepare: func(w *workspace, d []int) trial {
			xs, out := w.units(d[0], 0), alloc[kernels.Hit](w, k)
			return trial{func() error { return kernels.BestHitsInto(w.ctx, w.stream, out, xs, k) }, []result{sampled(out, scoreField)}}
		},
		want: func(d []int) Answer {
			var ranks []int
			for _, i := range positions(k) {
				ranks = append(ranks, d[0]-1-i)
			}
			at := unitsByRank(0, d[0], ranks)
			return pointwise(k, func(i int) float64 { return unit(at[d[0]-1-i], 0) })
		},
	}
}

func rowSortJob(name string, length int) Job {
	return Job{
		Name: name, Task: "sort_segments", Dims: fixed([]int{1 << 26, length}, []int{2 * length, length}), Goal: Goal{CUB, 1},
		prepare: func(w *workspace, d []int) trial {
			out := alloc[float32](w, arr.Ix2{d[0] / length, length})
			return unary(w, kernels.SortEachRowInto, out, w.matrix(d[0]/length, length), numbers(out))
		},
		want: func(d []int) Answer {
			return wantSortedSegments(d[0], func(i int) (from, to int) { return i - i%length, i - i%length + length })
		},
	}
}

func (w *workspace) ticks(d []int) *rt.Vec[kernels.Tick] {
	a, err := kernels.TicksOn(w.ctx, w.stream, d[0], d[1])
	return own(w, a, err)
}

func tickFields(t kernels.Tick) []float64 {
	return []float64{float64(t.Time), float64(t.Symbol), float64(t.Price)}
}

// scoreField leaves out the index: peers break ties as they like.
func scoreField(h kernels.Hit) []float64 { return []float64{float64(h.Score)} }

// prepareNearestOfEach answers with the first query's hits and the last's, since plain loops over all would take too long.
func prepareNearestOfEach(w *workspace, d []int) trial {
	db, flat, out := w.matrix(d[0], d[1]), w.units(d[3]*d[1], 1), alloc[kernels.Hit](w, arr.Ix2{d[3], d[2]})
	if w.err != nil {
		return trial{}
	}
	queries, err := rt.Reshape(flat, arr.Ix2{d[3], d[1]})
	w.ok(err)
	row := func(i int) result {
		return func(ctx context.Context) (Answer, error) { return sampled(out.Slice(i, i+1), scoreField)(ctx) }
	}
	return trial{func() error { return kernels.NearestRowsOfEachInto(w.ctx, w.stream, out, db, queries, d[2]) }, []result{row(0), row(d[3] - 1)}}
}

func wantNearest(d []int, query int) Answer {
	const parts = 64
	weights, scores := make([]float64, d[1]), make([]float64, d[0])
	for j := range weights {
		weights[j] = unit(query*d[1]+j, 1)
	}
	var wg sync.WaitGroup
	for part := range parts {
		wg.Go(func() {
			for i := part * d[0] / parts; i < (part+1)*d[0]/parts; i++ {
				for j, weight := range weights {
					scores[i] += weight * unit(i*d[1]+j, 0)
				}
			}
		})
	}
	wg.Wait()
	slices.Sort(scores)
	return pointwise(d[2], func(i int) float64 { return scores[d[0]-1-i] })
}

func wantQuartiles(d []int) Answer {
	b := ticksOf(d, func(a, b kernels.Tick) int { return cmp.Compare(a.Price, b.Price) })
	ranksOf := func(symbol int) []int {
		start, n := b.starts[symbol], b.starts[symbol+1]-b.starts[symbol]
		return []int{start + n/4, start + n/2, start + 3*n/4}
	}
	var ranks []int
	for _, symbol := range positions(d[1]) {
		ranks = append(ranks, ranksOf(symbol)...)
	}
	at := b.byRank(ranks)
	return pointwiseFields(d[1], func(symbol int) []float64 {
		fields := []float64{float64(symbol)}
		for _, rank := range ranksOf(symbol) {
			fields = append(fields, float64(kernels.TickAt(at[rank], d[1]).Price))
		}
		return fields
	})
}

func wantSortedSegments(n int, segmentOf func(i int) (from, to int)) Answer {
	ranks := map[[2]int][]int{}
	for _, i := range positions(n) {
		from, to := segmentOf(i)
		ranks[[2]int{from, to}] = append(ranks[[2]int{from, to}], i-from)
	}
	at := map[int]int{}
	for segment, wanted := range ranks {
		for rank, i := range unitsByRank(segment[0], segment[1], wanted) {
			at[segment[0]+rank] = i
		}
	}
	return pointwise(n, func(i int) float64 { return unit(at[i], 0) })
}

// A bucketing finds the elements of a few ranks in a stable sort, by sorting only the buckets that hold them.
type bucketing struct {
	from, to int
	// bucket gives the leading part of an element's key, and compare orders the elements of one bucket.
	bucket  func(i int) int
	compare func(i, j int) int
	starts  []int
}

func newBucketing(from, to, buckets int, bucket func(i int) int, compare func(i, j int) int) bucketing {
	starts := make([]int, buckets+1)
	for i := from; i < to; i++ {
		starts[bucket(i)+1]++
	}
	for b := range buckets {
		starts[b+1] += starts[b]
	}
	return bucketing{from, to, bucket, compare, starts}
}

// byRank returns the index of the element of each rank.
func (b bucketing) byRank(ranks []int) map[int]int {
	bucketOf := func(rank int) int {
		after, _ := slices.BinarySearch(b.starts, rank+1)
		return after - 1
	}
	needed, members := make([]bool, len(b.starts)), make([][]int, len(b.starts))
	for _, rank := range ranks {
		needed[bucketOf(rank)] = true
	}
	for i := b.from; i < b.to; i++ {
		if bucket := b.bucket(i); needed[bucket] {
			members[bucket] = append(members[bucket], i)
		}
	}
	var wg sync.WaitGroup
	for _, indices := range members {
		if len(indices) > 1 {
			wg.Go(func() { slices.SortFunc(indices, func(i, j int) int { return cmp.Or(b.compare(i, j), i-j) }) })
		}
	}
	wg.Wait()
	at := map[int]int{}
	for _, rank := range ranks {
		at[rank] = members[bucketOf(rank)][rank-b.starts[bucketOf(rank)]]
	}
	return at
}

func unitsByRank(from, to int, ranks []int) map[int]int {
	buckets := min((to-from)/64+1, 1<<16)
	bucket := func(i int) int { return int(unit(i, 0) * float64(buckets)) }
	return newBucketing(from, to, buckets, bucket, func(i, j int) int { return cmp.Compare(unit(i, 0), unit(j, 0)) }).byRank(ranks)
}

func ticksOf(d []int, compare func(a, b kernels.Tick) int) bucketing {
	symbol := func(i int) int { return int(kernels.TickAt(i, d[1]).Symbol) }
	return newBucketing(0, d[0], d[1], symbol, func(i, j int) int { return compare(kernels.TickAt(i, d[1]), kernels.TickAt(j, d[1])) })
}
