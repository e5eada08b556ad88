package boundary

import (
	"errors"
	"math"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/gpugen/gpugen/rt"
	"github.com/gpugen/gpugen/rt/arr"
	"github.com/gpugen/gpugen/rt/half"
	"github.com/gpugen/gpugen/suites/check"
)

// uniform is noise from -1 to 1.
func uniform(i int) float32 { return float32(check.Noise(i)%2001)/1000 - 1 }

func newWeights(width, hidden int) WeightsHost {
	seed := 0
	matrix := func(rows, cols int) arr.Dense[arr.Ix2, half.BF16] {
		seed += rows * cols
		scale := float32(2 / math.Sqrt(float64(cols)))
		return check.Array(arr.Ix2{rows, cols}, func(k int) half.BF16 { return half.ToBF16(scale * uniform(seed+k)) })
	}
	gains := check.Table(2*width, func(i int) float32 { return 1 + uniform(i)/2 })
	return WeightsHost{
		AttentionNorm: gains[:width], FeedNorm: gains[width:], Epsilon: 1e-5,
		Q: matrix(width, width), K: matrix(width, width), V: matrix(width, width), Out: matrix(width, width),
		Gate: matrix(hidden, width), Up: matrix(hidden, width), Down: matrix(width, hidden),
	}
}

// newCache is full of noise, which no position may read before it is written.
func newCache(positions, width int) CacheHost {
	shape := arr.Ix2{positions, width}
	return CacheHost{Keys: check.Array(shape, uniform), Values: check.Array(shape, func(k int) float32 { return uniform(-k) })}
}

// A plainLayer is the layer in float64 loops.
type plainLayer struct {
	WeightsHost
	keys, values [][]float64
}

func (l *plainLayer) normalised(x []float64, gain []float32) []float64 {
	scale := 1 / math.Sqrt(dot64(x, x)/float64(len(x))+float64(l.Epsilon))
	return check.Table(len(x), func(i int) float64 { return x[i] * scale * float64(gain[i]) })
}

func dot64(xs, ys []float64) (sum float64) {
	for i, x := range xs {
		sum += x * ys[i]
	}
	return sum
}

func times(w arr.Dense[arr.Ix2, half.BF16], x []float64) []float64 {
	y := make([]float64, w.Shape[0])
	for k, weight := range w.Data {
		y[k/len(x)] += float64(weight.Float32()) * x[k%len(x)]
	}
	return y
}

func rotated(x []float64, pos int) []float64 {
	for i := 0; i < len(x); i += 2 {
		sin, cos := math.Sincos(float64(pos) * math.Pow(10000, -float64(i%headDim)/headDim))
		x[i], x[i+1] = x[i]*cos-x[i+1]*sin, x[i+1]*cos+x[i]*sin
	}
	return x
}

func (l *plainLayer) next(x []float64) []float64 {
	pos, h := len(l.keys), l.normalised(x, l.AttentionNorm)
	l.keys, l.values = append(l.keys, rotated(times(l.K, h), pos)), append(l.values, times(l.V, h))
	q, mixed := rotated(times(l.Q, h), pos), make([]float64, len(x))
	for head := 0; head < len(x); head += headDim {
		total := 0.0
		for at, key := range l.keys {
			share := math.Exp(dot64(q[head:head+headDim], key[head:]) / math.Sqrt(headDim))
			total += share
			for i := head; i < head+headDim; i++ {
				mixed[i] += share * l.values[at][i]
			}
		}
		for i := head; i < head+headDim; i++ {
			mixed[i] /= total
		}
	}
	plus := func(xs, ys []float64) []float64 {
		return check.Table(len(xs), func(i int) float64 { return xs[i] + ys[i] })
	}
	x = plus(x, times(l.Out, mixed))
	h = l.normalised(x, l.FeedNorm)
	gate, up := times(l.Gate, h), times(l.Up, h)
	return plus(x, times(l.Down, check.Table(len(gate), func(i int) float64 { return gate[i] / (1 + math.Exp(-gate[i])) * up[i] })))
}

func near(t *testing.T, what string, got []float32, want []float64) {
	t.Helper()
	for i, x := range want {
		if !(math.Abs(float64(got[i])-x) <= 1e-3) {
			t.Fatalf("%s[%d] is %v, want %v", what, i, got[i], x)
		}
	}
}

func TestLlamaLayer(t *testing.T) {
	const width, hidden, positions, tokens = 2 * headDim, 72, 6, 4
	ctx, s := t.Context(), check.Stream(t)
	host, stale, first := newWeights(width, hidden), newCache(positions, width), check.Table(width, uniform)
	plain, want := plainLayer{WeightsHost: host}, check.Convert[float64](first)
	for range tokens {
		want = plain.next(want)
	}
	w := upload(t, s, host)
	decodes := func(t *testing.T, run func(c *CacheDevice, x *rt.Vec[float32]) error) {
		c, x := upload(t, s, stale), check.Upload(t, s, first)
		check.OK(t, run(c, x))
		near(t, "x", check.Download(t, x), want)
		got, err := c.Download(ctx)
		check.OK(t, err)
		near(t, "Keys", got.Keys.Data, slices.Concat(plain.keys...))
		near(t, "Values", got.Values.Data, slices.Concat(plain.values...))
		check.Equal(t, got.Keys.Data[tokens*width:], stale.Keys.Data[tokens*width:])
	}
	t.Run("Into", func(t *testing.T) {
		decodes(t, func(c *CacheDevice, x *rt.Vec[float32]) (err error) {
			for pos := range tokens {
				err = errors.Join(err, DecodeInto(ctx, s, x, c, w, c, x, pos))
			}
			return err
		})
	})
	t.Run("Graph", func(t *testing.T) {
		graph, err := s.Device().Record(ctx, func(*rt.Stream) error { return nil })
		check.OK(t, err)
		defer graph.Free()
		decodes(t, func(c *CacheDevice, x *rt.Vec[float32]) error { return generate(ctx, s, graph, w, c, x, tokens) })
	})
	t.Run("InPlace", func(t *testing.T) {
		if !s.Device().IsGPU() {
			t.Skip("only a GPU traces its launches")
		}
		c, other, x, y := upload(t, s, stale), upload(t, s, stale), check.Upload(t, s, first), check.Upload(t, s, first)
		steps := func(dst *CacheDevice) int64 {
			var count atomic.Int64
			defer rt.Trace(func(rt.Event) { count.Add(1) })()
			check.OK(t, errors.Join(DecodeInto(ctx, s, y, dst, w, c, x, 0), s.Sync(ctx)))
			return count.Load()
		}
		if apart, inPlace := steps(other), steps(c); inPlace != apart-2 {
			t.Errorf("a call takes %d steps in place, and %d where it must copy both arrays of the cache", inPlace, apart)
		}
	})
	c := upload(t, s, stale)
	x := check.Upload(t, s, first)
	check.Fault(t, errors.Join(DecodeInto(ctx, s, x, c, w, c, x, positions), s.Sync(ctx)), "llama.go")
}

// BenchmarkLlamaLayer has the sizes of a model of 7 billion weights, half way through a context of 4096.
func BenchmarkLlamaLayer(b *testing.B) {
	const width, hidden, positions, pos = 4096, 11008, 4096, 2047
	ctx, s := b.Context(), check.Stream(b)
	w, c := upload(b, s, newWeights(width, hidden)), upload(b, s, newCache(positions, width))
	x, y := check.Upload(b, s, check.Table(width, uniform)), check.Upload(b, s, make([]float32, width))
	step := func(s *rt.Stream) error { return DecodeInto(ctx, s, y, c, w, c, x, pos) }
	graph, err := s.Device().Record(ctx, step)
	check.OK(b, err)
	defer graph.Free()
	time := func(name string, call func() error) {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				check.OK(b, errors.Join(call(), s.Sync(ctx)))
			}
		})
	}
	time("Into", func() error { return step(s) })
	time("Launch", func() error { return graph.Launch(ctx, s) })
	time("UpdateAndLaunch", func() error { return errors.Join(graph.Update(ctx, step), graph.Launch(ctx, s)) })
}
