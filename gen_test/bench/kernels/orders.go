package kernels

import "github.com/gpugen/gpugen/rt/arr"

//gpugen:kernel
func argsort(xs arr.Vec[float32]) arr.Vec[int] { return arr.SortBy(arr.Iota(xs.Len()), xs.At) }

// Tick is one trade.
type Tick struct {
	Time   int64
	Symbol int32
	Price  float32
}

// TickAt has 44 random bits of time, and one of so many symbols.
func TickAt(i, symbols int) Tick {
	time := 1.7e18 + int64(Hash(i, 0))<<12 + int64(Hash(i, 3)>>20)
	return Tick{time, int32(Hash(i, 1) % uint32(max(symbols, 1))), float32(Hash(i, 2)%100000) / 128}
}

//gpugen:kernel
func ticks(n, symbols int) arr.Vec[Tick] {
	return arr.Generate(n, func(i int) Tick { return TickAt(i, symbols) })
}

//gpugen:kernel
func bySymbolAndTime(ticks arr.Vec[Tick]) arr.Vec[Tick] {
	return arr.SortBy(ticks, func(t Tick) arr.Pair[int32, int64] { return arr.Pair[int32, int64]{First: t.Symbol, Second: t.Time} })
}

// Quartiles describes the prices of one symbol.
type Quartiles struct {
	Symbol               int32
	Lower, Median, Upper float32
}

//gpugen:kernel
func priceQuartiles(ticks arr.Vec[Tick]) arr.Vec[Quartiles] {
	sorted := arr.SortBy(ticks, func(t Tick) arr.Pair[int32, float32] {
		return arr.Pair[int32, float32]{First: t.Symbol, Second: t.Price}
	})
	starts := arr.Runs(arr.Map(sorted, func(t Tick) int32 { return t.Symbol }))
	return arr.Generate(starts.Len()-1, func(k int) Quartiles {
		run := arr.Slice(sorted, starts.At(k), starts.At(k+1))
		n := run.Len()
		return Quartiles{run.At(0).Symbol, run.At(n / 4).Price, run.At(n / 2).Price, run.At(3 * n / 4).Price}
	})
}

// Hit is a score, and the index of what has it.
type Hit struct {
	Score float32
	Index int32
}

//gpugen:kernel
func bestHits(scores arr.Vec[float32], k int) arr.Vec[Hit] {
	hits := arr.MapIndexed(scores, func(i int, score float32) Hit { return Hit{score, int32(i)} })
	return arr.TopK(hits, k, func(h Hit) float32 { return h.Score })
}

//gpugen:kernel
func nearestRows(db arr.Mat[float32], query arr.Vec[float32], k int) arr.Vec[Hit] {
	return bestHits(arr.Map(arr.Rows(db), func(row arr.Vec[float32]) float32 { return arr.Dot(row, query) }), k)
}

//gpugen:kernel
func nearestRowsOfEach(db, queries arr.Mat[float32], k int) arr.Mat[Hit] {
	return arr.FromRows(arr.Map(arr.Rows(queries), func(query arr.Vec[float32]) arr.Vec[Hit] { return nearestRows(db, query, k) }))
}

//gpugen:kernel
func median(xs arr.Vec[float32]) float32 { return arr.Nth(xs, xs.Len()/2) }

//gpugen:kernel
func sortEachRow(m arr.Mat[float32]) arr.Mat[float32] {
	return arr.FromRows(arr.Map(arr.Rows(m), arr.Sort))
}

//gpugen:kernel
func sortEachSegment(xs arr.Vec[float32], offsets arr.Vec[int32]) arr.Vec[float32] {
	return arr.SortSeg(xs, offsets, func(x float32) float32 { return x })
}
