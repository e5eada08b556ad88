package operators

import (
	"math"

	"github.com/gpugen/gpugen/rt/arr"
	"github.com/gpugen/gpugen/rt/f32"
)

type higherMoments struct {
	n            int
	mean, m2, m3 float32
}

func pebay(a, b higherMoments, crossed float32) higherMoments {
	if a.n == 0 {
		return b
	}
	na, nb := float32(a.n), float32(b.n)
	n, d := na+nb, b.mean-a.mean
	return higherMoments{a.n + b.n, a.mean + d*nb/n, a.m2 + b.m2 + d*d*na*nb/n,
		a.m3 + b.m3 + d*d*d*na*nb*(na-nb)/(n*n) + crossed*d*(na*b.m2-nb*a.m2)/n}
}

func samples(xs floats) arr.Vec[higherMoments] {
	return arr.Map(xs, func(x float32) higherMoments { return higherMoments{1, x / 255, 0, 0} })
}

//gpugen:kernel
func skewness(xs floats) higherMoments {
	return arr.Fold1(samples(xs), func(a, b higherMoments) higherMoments { return pebay(a, b, 3) })
}

// Refused: not associative
//
//gpugen:kernel
func skewnessWithWrongFactor(xs floats) higherMoments {
	return arr.Fold1(samples(xs), func(a, b higherMoments) higherMoments { return pebay(a, b, 2) })
}

type weighted struct{ mean, weight float32 }

//gpugen:kernel
func weightedMean(xs arr.Vec[weighted]) weighted {
	return arr.Fold1(xs, func(a, b weighted) weighted {
		total := a.weight + b.weight
		return weighted{(a.mean*a.weight + b.mean*b.weight) / total, total}
	})
}

//gpugen:kernel
func weightedMeanSkippingEmpty(xs arr.Vec[weighted]) weighted {
	return arr.Fold(arr.Map(xs, func(x weighted) weighted { return weighted{x.mean, f32.Abs(x.weight)} }), weighted{}, func(a, b weighted) weighted {
		total := a.weight + b.weight
		if total == 0 {
			return weighted{}
		}
		return weighted{a.mean + (b.mean-a.mean)*b.weight/total, total}
	})
}

// Refused: not associative
//
//gpugen:kernel
func unweightedMeanOfMeans(xs floats) weighted {
	return arr.Fold1(arr.Map(xs, func(x float32) weighted { return weighted{x, 1} }),
		func(a, b weighted) weighted { return weighted{(a.mean + b.mean) / 2, a.weight + b.weight} })
}

// The decay of a run follows from its length.
//
//gpugen:kernel
func decayByCount(xs floats, rate float32) arr.Vec[weighted] {
	return arr.ScanL1(arr.Map(xs, func(x float32) weighted { return weighted{x, 1} }),
		func(a, b weighted) weighted {
			return weighted{a.mean*f32.Pow(rate, b.weight) + b.mean, a.weight + b.weight}
		})
}

// Refused: not associative
//
//gpugen:kernel
func decayByWrongCount(xs floats) arr.Vec[weighted] {
	return arr.ScanL1(arr.Map(xs, func(x float32) weighted { return weighted{x, 1} }),
		func(a, b weighted) weighted {
			return weighted{a.mean*f32.Pow(0.9999, a.weight) + b.mean, a.weight + b.weight}
		})
}

type event struct{ time, level float64 }

//gpugen:kernel
func decayByTimestamps(events arr.Vec[event], tau float64) arr.Vec[event] {
	return arr.ScanL1(events, func(a, b event) event { return event{b.time, a.level*math.Exp((a.time-b.time)/tau) + b.level} })
}

type attention struct{ top, sum, out float32 }

//gpugen:kernel
func flashAttention(scores, values floats) attention {
	return arr.Fold1(arr.ZipWith(scores, values, func(s, v float32) attention { return attention{s * 0.125, 1, v} }), func(a, b attention) attention {
		top := max(a.top, b.top)
		wa, wb := a.sum*f32.Exp(a.top-top), b.sum*f32.Exp(b.top-top)
		return attention{top, wa + wb, (a.out*wa + b.out*wb) / (wa + wb)}
	})
}

//gpugen:kernel
func softmaxWithFiniteMask(xs floats, visible int) softmax {
	return arr.Accumulate(arr.MapIndexed(xs, func(i int, x float32) float32 {
		if i >= visible {
			return -1e9
		}
		return x
	}), softmax{-1e30, 0}, func(a softmax, x float32) softmax { return mergeSoftmax(a, softmaxOf(x)) }, mergeSoftmax)
}

//gpugen:kernel
func logSumExpOfProbabilities(ps floats) float32 {
	return arr.Fold(arr.Map(ps, f32.Log), f32.Inf(-1), logAddExp)
}

// This is the norm of LAPACK, which cannot overflow.
//
//gpugen:kernel
func scaledNorm(xs doubles) [2]float64 {
	merge := func(a, b [2]float64) [2]float64 {
		if a[0] < b[0] {
			a, b = b, a
		}
		if b[0] == 0 {
			return a
		}
		return [2]float64{a[0], a[1] + b[1]*(b[0]/a[0])*(b[0]/a[0])}
	}
	return arr.Accumulate(xs, [2]float64{0, 1}, func(a [2]float64, x float64) [2]float64 { return merge(a, [2]float64{math.Abs(x), 1}) }, merge)
}

type drawdown struct{ low, high, worst float32 }

//gpugen:kernel
func maxDrawdown(prices floats) drawdown {
	return arr.Fold1(arr.Map(prices, func(p float32) drawdown { return drawdown{p, p, 0} }),
		func(a, b drawdown) drawdown {
			return drawdown{min(a.low, b.low), max(a.high, b.high), max(a.worst, b.worst, a.high-b.low)}
		})
}

type clamped struct{ shift, low, high int32 }

//gpugen:kernel
func clampsComposed(xs arr.Vec[int32]) arr.Vec[clamped] {
	return arr.ScanL1(arr.Map(xs, func(x int32) clamped { return clamped{x, math.MinInt16, math.MaxInt16} }), func(f, g clamped) clamped {
		apply := func(x int32) int32 { return min(max(x+g.shift, g.low), g.high) }
		return clamped{f.shift + g.shift, apply(f.low), apply(f.high)}
	})
}

//gpugen:kernel
func viterbi(steps arr.Vec[[2][2]float32]) [2][2]float32 {
	return arr.Fold(steps, [2][2]float32{{0, -1e30}, {-1e30, 0}}, func(a, b [2][2]float32) (c [2][2]float32) {
		for i := range 4 {
			c[i/2][i%2] = max(a[i/2][0]+b[0][i%2], a[i/2][1]+b[1][i%2])
		}
		return c
	})
}

//gpugen:kernel
func twoLeast(xs arr.Vec[int32]) [2]int32 {
	return arr.Accumulate(xs, [2]int32{math.MaxInt32, math.MaxInt32},
		func(a [2]int32, x int32) [2]int32 { return [2]int32{min(a[0], x), min(a[1], max(a[0], x))} },
		func(a, b [2]int32) [2]int32 { return [2]int32{min(a[0], b[0]), min(a[1], b[1], max(a[0], b[0]))} })
}

type fraction struct{ hits, tries int32 }

// The products overflow for large inputs, in a loop as well.
//
//gpugen:kernel
func bestRatio(xs arr.Vec[fraction]) fraction {
	return arr.Fold1(arr.Filter(xs, func(x fraction) bool { return x.tries > 0 }), func(a, b fraction) fraction {
		if b.hits*a.tries > a.hits*b.tries {
			return b
		}
		return a
	})
}

type adler struct{ a, b, n uint32 }

//gpugen:kernel
func adler32(text arr.Vec[byte]) adler {
	const base = 65521
	return arr.Accumulate(text, adler{1, 0, 0},
		func(s adler, c byte) adler {
			return adler{(s.a + uint32(c)) % base, (s.b + s.a + uint32(c)) % base, (s.n + 1) % base}
		},
		func(s, t adler) adler {
			return adler{(s.a + t.a + base - 1) % base, (s.b + t.b + t.n*((s.a+base-1)%base)%base) % base, (s.n + t.n) % base}
		})
}

//gpugen:kernel
func packedArgMax(xs floats) uint64 {
	return arr.Fold1(arr.MapIndexed(xs, func(i int, x float32) uint64 { return uint64(math.Float32bits(x))<<32 | uint64(i) }), func(a, b uint64) uint64 {
		if math.Float32frombits(uint32(b>>32)) > math.Float32frombits(uint32(a>>32)) {
			return b
		}
		return a
	})
}

// A wrong operator among many copies of one call is found.
//
// Refused: not associative
//
//gpugen:kernel
func manyOperators(xs ints) (total int) {
	ops := [...]func(a, b int) int{arr.Add[int], func(a, b int) int { return a + b + 1 }, func(a, _ int) int { return a }, func(_, b int) int { return b }, minus}
	for _, op := range ops {
		total += arr.Fold1(xs, op)
	}
	return total
}
